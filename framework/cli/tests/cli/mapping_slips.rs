//! Each file and record of a corpus ends in one visible place, and each part of a mapping does something.

use serde_json::{Value, json};

use crate::imports::{mapped, markdown, outcomes, unlocked};
use crate::support::*;

const LOCK: [&str; 4] = ["lock", "suite", "--corpus", "corpus"];
const RECORDS: &str = r#"[{"text":"a","answer":"A"},{"text":"b","answer":"B"},{"note":"x"}]"#;

fn import(case: Value, more: Value) -> Value {
    let usual =
        json!({ "id": "${@index}", "input": "${text}", "expect": { "output": "${answer}" } });
    let rules = json!([{ "has": ["note"], "ignore": "only a note" }, {}]);
    with(
        json!({ "files": "*.json", "read": "json", "case": with(usual, case), "rules": rules }),
        more,
    )
}

#[test]
fn lock_gives_totals_that_add_up_and_a_run_says_what_was_left_out() {
    let files = [
        ("a.json", RECORDS),
        ("old.json", "[]"),
        ("b.JSON", RECORDS),
        (".c.json", RECORDS),
    ];
    let project = unlocked(
        json!({}),
        import(json!({}), json!({ "except": ["old.*"] })),
        &files,
    );
    project.plumbline(&LOCK).exits(0)
        .says("4 files: 1 read, 1 left out by `except` or `list`, 2 that the mapping does not read (.c.json, b.JSON)")
        .says("3 records: 2 mapped to 2 cases, 1 ignored (only a note)");
    project
        .adapter(&LOCK[2..])
        .exits(0)
        .says("leaves out 1 record: only a note");
}

#[test]
fn lock_refuses_each_part_of_a_mapping_that_does_nothing() {
    let none = || json!({});
    let rules =
        |first: Value| json!({ "rules": [{ "has": ["note"], "ignore": "a note" }, first, {}] });
    for (case, more, complaint) in [
        (json!({ "input": "$text" }), none(), "write `${text}`"),
        (json!({ "input": "{text}" }), none(), "write `${text}`"),
        (
            json!({ "input": "text" }),
            none(),
            "sends the same for every record",
        ),
        (
            json!({ "expect": { "accepted": true, "output": "${answre?}" } }),
            none(),
            "`imports/0/answre` is a name that no record has",
        ),
        (
            json!({ "title": "${titel|or none}" }),
            none(),
            "`imports/0/titel`",
        ),
        (
            none(),
            rules(json!({ "has": ["eror"], "case": { "expect": { "rejected": true } } })),
            "`imports/0/rules/1` decides no record",
        ),
        (
            none(),
            json!({ "rules": [{ "has": ["note"], "ignore": "a note" }, { "lacks": ["skp"] }] }),
            "`imports/0/skp`",
        ),
        (
            none(),
            json!({ "except": ["gone.json"] }),
            "leaves out no file",
        ),
        (
            none(),
            json!({ "beside": { "out": "${@name}.out" } }),
            "is never read",
        ),
    ] {
        let import = import(case, more);
        let files = [("a.json", RECORDS)];
        unlocked(none(), import.clone(), &files)
            .plumbline(&LOCK)
            .refuses(&[complaint, "waivers"]);
        let waived =
            json!({ "waivers": [{ "check": "unused", "only": "imports/0/*", "reason": "meant" }] });
        unlocked(waived, import, &files).plumbline(&LOCK).exits(0);
    }
}

#[test]
fn has_sees_a_group_only_when_it_is_asked_to_and_no_record_sees_another() {
    let group = r#"{"skip":true,"tests":{"one":{"text":"a"},"title":{"text":"b","skip":true,"title":"b"}}}"#;
    let import = |rules: Value| {
        let case = json!({ "id": "${@key}", "title": "${title?}", "input": "${text}", "expect": { "accepted": true } });
        json!({ "files": "*.json", "read": "json", "records": "/tests/*", "case": case, "rules": rules })
    };
    let own =
        import(json!([{ "has": ["skip"], "case": { "disabled": "off" } }, { "has": ["../skip"] }]));
    assert_eq!(
        outcomes(&mapped(own, &[("a.json", group)])),
        ["one pass a.json:1", "title skip a.json:1"]
    );
    unlocked(
        json!({}),
        import(json!([{ "has": ["skip"] }])),
        &[("a.json", group)],
    )
    .plumbline(&LOCK)
    .refuses(&["write `../skip`"]);
    unlocked(
        json!({}),
        import(json!([])),
        &[("a.json", r#"{"tests":{},"tests":{"a":{"text":"a"}}}"#)],
    )
    .plumbline(&LOCK)
    .refuses(&["`tests` is given twice"]);
}

#[test]
fn an_example_is_found_wherever_it_stands() {
    let text = "# S\n```example\na→\n.\nA→\n```\n  ```example\n  b\n  .\n  B\n  ```\n\
                > ```example\n> c\n> .\n> C\n> ```\n1.  ```example\n    d\n    .\n    D\n    ```\n";
    let project = markdown(text);
    project.plumbline(&LOCK).exits(0).says("4 records");
    project.adapter(&LOCK[2..]).exits(0).says("4 passed");
    project.write("corpus/spec.md", format!("```js\nunclosed\n{text}"));
    project
        .plumbline(&LOCK)
        .refuses(&["not closed before the example"]);
}

fn in_parallel_folders() -> Project {
    let import = json!({
        "files": "in/**/*.txt", "beside": { "out": "/out/${@stem}.txt" },
        "case": { "id": "${@stem}", "input": "${@content}", "expect": { "output": "${out}" } },
    });
    mapped(import, &[("in/a.txt", "a"), ("out/a.txt", "A")])
}

#[test]
fn an_answer_with_no_input_is_found_in_a_parallel_folder() {
    for widow in ["out/b.txt", "out/deep/b.txt"] {
        let project = in_parallel_folders();
        project.write(&format!("corpus/{widow}"), "B");
        project.plumbline(&LOCK).refuses(&[widow, "is missing"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_or_folder_whose_name_is_not_utf8_is_refused() {
    use std::os::unix::ffi::OsStrExt;
    for name in [&b"caf\xE9.txt"[..], b"caf\xE9/b.txt"] {
        let project = in_parallel_folders();
        let path = project
            .path("corpus/in")
            .join(std::ffi::OsStr::from_bytes(name));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, "b").unwrap();
        project.plumbline(&LOCK).refuses(&["not UTF-8"]);
    }
}

#[test]
fn a_huge_binary_input_is_refused_before_it_is_spelled_out() {
    let project = in_parallel_folders();
    project.write("corpus/in/a.txt", vec![0xFF; 33 << 20]);
    project
        .plumbline(&LOCK)
        .refuses(&["in/a.txt", "past the limit of 32 MiB", "`except`"]);
}

#[test]
fn a_variable_is_forbidden_in_a_case_with_no_steps_too() {
    let call = json!({
        "id": "call", "clauses": ["U-1"], "seam": "call", "operation": "echo", "params": "is hunter22",
        "expect": { "accepted": true, "forbidden": ["{{env.WORD}}"] },
    });
    let codec = with(
        case("codec", "hunter22"),
        json!({ "expect": { "accepted": true, "forbidden": ["{{env.LOUD}}"] } }),
    );
    let mut project = Project::of(&[call, codec, case("fine", "a")]);
    assert_eq!(
        project.adapter(&[]).others(),
        ["call: unverifiable", "codec: unverifiable"]
    );
    project.set("WORD", "hunter22").set("LOUD", "HUNTER22");
    assert_eq!(project.adapter(&[]).others(), ["call: leak", "codec: leak"]);
}

#[test]
fn lock_refuses_a_check_that_no_rust_around_the_suite_names() {
    let project = Project::empty();
    project.write_suite(
        json!({}),
        &[with(case("a", "a"), json!({ "check": "round-trip" }))],
    );
    project
        .plumbline(&["lock", "suite"])
        .refuses(&["unknown check `round-trip`"]);
    project.write("Cargo.toml", "");
    project.write(
        "src/lib.rs",
        r#"const CHECKS: &[(&str, Check)] = &[("round-trip", f)];"#,
    );
    project.plumbline(&["lock", "suite"]).exits(0);
}
