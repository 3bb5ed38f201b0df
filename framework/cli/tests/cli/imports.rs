//! Corpora that are read where they lie.

mod fetching;

use serde_json::{Value, json};

use crate::support::*;

const CORPUS: [&str; 2] = ["--corpus", "corpus"];

/// A suite of one import, locked on a corpus of these files. Its cases are codec cases unless it says otherwise.
pub fn mapped(import: Value, files: &[(&str, &str)]) -> Project {
    let project = unlocked(json!({}), import, files);
    project
        .plumbline(&["lock", "suite", "--corpus", "corpus"])
        .exits(0);
    project
}

pub fn unlocked(changes: Value, mut import: Value, files: &[(&str, &str)]) -> Project {
    let project = Project::empty();
    import["case"] = with(json!({ "seam": "codec" }), import["case"].take());
    let import = with(json!({ "clause": "U-1" }), import);
    project.write(
        "suite/suite.json",
        format!(
            "{:#}",
            definition(with(changes, json!({ "imports": [import] })))
        ),
    );
    files
        .iter()
        .for_each(|(path, text)| project.write(&format!("corpus/{path}"), text));
    project
}

/// Each case as `id status origin`.
pub fn outcomes(project: &Project) -> Vec<String> {
    let listed = project
        .plumbline(&["list", "suite", "--corpus", "corpus", "--json"])
        .exits(0)
        .json();
    let (ran, text) = (project.adapter(&CORPUS), |value: &Value| {
        value.as_str().unwrap().to_owned()
    });
    let cases = ran
        .cases()
        .iter()
        .zip(listed["suites"][0]["cases"].as_array().unwrap());
    cases
        .map(|(ran, listed)| {
            [&ran["id"], &ran["status"], &listed["origin"]]
                .map(text)
                .join(" ")
        })
        .collect()
}

fn paired() -> Project {
    let import = json!({
        "files": "t/**/*.in", "beside": { "out": "${@name}.out" }, "clause": "${@folder|or top}",
        "case": { "id": "${@stem}", "input": "${@content}" },
        "rules": [{ "like": { "@name": "n_*" }, "case": { "expect": { "rejected": true } } }, { "case": { "expect": { "output": "${out}" } } }],
    });
    let files = [
        ("t/a.in", "a"),
        ("t/a.out", "A"),
        ("t/x/b.1.in", "b"),
        ("t/x/b.1.out", "b"),
        ("t/x/n_c.in", "é"),
        ("t/._a.in", ""),
        ("README", ""),
    ];
    mapped(import, &files)
}

fn records() -> Value {
    json!({
        "files": "*.json", "read": "json", "records": "/*/tests/*",
        "case": { "id": "${../name}/${name}", "tags": "${tags?}", "input": "${prefix}${text}" },
        "rules": [
            { "only": ["note"], "ignore": "it is a comment" },
            { "is": { "off": true }, "case": { "disabled": "upstream has disabled it" } },
            { "has": ["any"], "case": { "expect": { "one_of": { "$each": "any", "$as": { "output": "${@record}" } } } } },
            { "has": ["out"], "case": { "expect": { "output": "${out}" } } },
        ],
    })
}

const RECORDS: &str = r#"[{"name": "g", "prefix": "p", "tests": [
    {"name": "one", "text": "a", "out": "PA", "tags": ["t"]},
    {"note": "no case"},
    {"name": "two", "prefix": "", "text": "b", "any": ["b", "B"]},
    {"name": "off", "text": "c", "off": true},
    {"name": "bad", "text": "d", "out": "d"}]}]"#;

fn examples(texts: &[(&str, &str)]) -> String {
    let example =
        |(given, due): &(&str, &str)| format!("````` example\n{given}\n.\n{due}\n`````\n\n");
    format!(
        "# Title\n\n```sh\n# no heading\n```\n\n## The rule ##\n\n{}",
        texts.iter().map(example).collect::<String>()
    )
}

pub fn markdown(text: &str) -> Project {
    let import = json!({
        "files": "spec.md", "read": "markdown", "clause": "${@section|slug}",
        "examples": { "fence": "example", "parts": ["given", "due"], "replace": { "→": "\t" } },
        "case": { "id": "${@number}", "input": "${given}", "expect": { "output": "${due}" } },
    });
    let waivers =
        json!([{ "check": "unused", "only": "*/replace/*", "reason": "not every text has a tab" }]);
    let project = unlocked(json!({ "waivers": waivers }), import, &[("spec.md", text)]);
    project
        .plumbline(&["lock", "suite", "--corpus", "corpus"])
        .exits(0);
    project
}

#[test]
fn paired_files_give_cases_whose_clause_is_their_folder() {
    let project = paired();
    assert_eq!(
        outcomes(&project),
        [
            "a pass t/a.in",
            "x/b.1 fail t/x/b.1.in",
            "x/n_c pass t/x/n_c.in"
        ]
    );
    let ran = project
        .adapter(&CORPUS)
        .says("from     t/x/b.1.in")
        .says("--corpus corpus")
        .never_says("not the pinned");
    assert_eq!(
        [&ran.case("a")["clauses"], &ran.case("x/n_c")["clauses"]],
        [&json!(["top"]), &json!(["x"])]
    );
}

#[test]
fn nested_records_inherit_from_their_group_in_json_and_in_yaml() {
    let expected = |file: &str| {
        [
            ("one pass", 2),
            ("two pass", 4),
            ("off skip", 5),
            ("bad fail", 6),
        ]
        .map(|(case, line)| format!("g/{case} {file}:{line}"))
    };
    let project = mapped(
        records(),
        &[(
            "a.json",
            &format!("\u{FEFF}{}", RECORDS.replace('\n', "\r\n")),
        )],
    );
    assert_eq!(outcomes(&project), expected("a.json"));
    project
        .plumbline(&["explain", "suite", "g/one", "--corpus", "corpus"])
        .says("from     a.json:2")
        .says("tags     t");
    let yaml = "- {name: g, prefix: &p p, tests: [\n  {name: one, text: a, out: PA, tags: [t]},\n  {note: *p},\n  {name: two, prefix: '', text: b, any: [b, B]},\n  {name: 'off', text: c, off: true},\n  {name: bad, text: d, out: d}]}\n";
    assert_eq!(
        outcomes(&mapped(
            with(records(), json!({ "files": "*.yml", "read": "yaml" })),
            &[("a.yml", yaml)]
        )),
        expected("a.yml")
    );
}

#[test]
fn lines_of_json_may_hold_hex_base64_paths_and_numbers_of_any_length() {
    let bytes = json!({ "id": "${@index}", "input": "${in|hex}", "expect": { "output": ["${out|base64}", "${more|file?}"] } });
    let lines = "{\"in\": \"61 62\", \"out\": \"QQ==\", \"more\": \"b.txt\"}\n\n{\"in\": \"ff\", \"out\": \"\"}\n";
    let project = mapped(
        json!({ "files": "d/*.jsonl", "read": "jsonl", "case": bytes }),
        &[("d/a.jsonl", lines), ("d/b.txt", "B")],
    );
    assert_eq!(
        outcomes(&project),
        ["0 pass d/a.jsonl:1", "1 fail d/a.jsonl:3"]
    );
    let call = json!({ "id": "${@key}", "seam": "call", "operation": "echo", "params": "${a}", "expect": { "result": "${b|json}" } });
    let numbers = r#"{"same": {"a": 1e400, "b": "10e399"}, "near": {"a": 18446744073709551617, "b": "18446744073709551618"}}"#;
    let project = mapped(
        json!({ "files": "n.json", "read": "json", "records": "/*", "case": call }),
        &[("n.json", numbers)],
    );
    assert_eq!(
        outcomes(&project),
        ["same pass n.json:1", "near fail n.json:1"]
    );
}

#[test]
fn a_folder_may_be_a_case_and_a_list_may_choose_or_tag() {
    let import = json!({
        "files": "c/*/", "list": "c/all", "tags_from": { "new": "c/new" }, "beside": { "in": "in", "out": "out", "error": "error" },
        "case": { "id": "${@name}", "input": "${in}" },
        "rules": [{ "has": ["error"], "case": { "expect": { "rejected": true } } }, { "case": { "expect": { "output": "${out}" } } }],
    });
    let files = [
        ("c/all", "a/\r\n\r\n./b/\r\n"),
        ("c/new", "b/"),
        ("c/a/in", "a"),
        ("c/a/out", "A"),
        ("c/b/in", "é"),
        ("c/b/error", ""),
        ("c/draft/x", ""),
    ];
    let project = mapped(import, &files);
    assert_eq!(outcomes(&project), ["a pass c/a/", "b pass c/b/"]);
    assert_eq!(
        project
            .adapter(&["--corpus", "corpus", "--tag", "new"])
            .others(),
        ["a: skip"]
    );
    std::fs::remove_dir_all(project.path("corpus/c/a")).unwrap();
    project
        .adapter(&CORPUS)
        .refuses(&["it lists `c/a/`, which is missing"]);
}

#[test]
fn examples_in_markdown_keep_their_lines_and_their_section() {
    let project = markdown(&examples(&[("# a→b\n```", "# A\tB\n```"), ("c", "c")]));
    assert_eq!(
        outcomes(&project),
        ["1 pass spec.md:9", "2 fail spec.md:17"]
    );
    assert_eq!(
        project.adapter(&CORPUS).case("2")["clauses"],
        json!(["the-rule"])
    );
}

#[test]
fn a_corpus_that_is_not_whole_is_refused_with_the_cause() {
    let refused = |project: Project, file: &str, text: Option<&str>, words: &[&str]| {
        let file = format!("corpus/{file}");
        text.map_or_else(
            || std::fs::remove_file(project.path(&file)).unwrap(),
            |text| project.write(&file, text),
        );
        project.adapter(&CORPUS).refuses(words);
    };
    let of_records = || mapped(records(), &[("a.json", RECORDS)]);
    refused(
        of_records(),
        "a.json",
        Some(&RECORDS.replace("\"any\"", "\"anny\"")),
        &["a.json:4", "unknown record", "anny"],
    );
    refused(
        of_records(),
        "a.json",
        Some(&RECORDS.replace("\"text\": \"d\",", "")),
        &["a.json:6", "needs `text`"],
    );
    refused(
        of_records(),
        "a.json",
        Some(&RECORDS.replace("\"d\"}", "4}")),
        &["a.json:6", "no valid case"],
    );
    refused(
        of_records(),
        "b.json",
        Some(RECORDS),
        &["b.json:2", "duplicate case `g/one`", "a.json:2"],
    );
    refused(
        of_records(),
        "b.json",
        Some("[{}]"),
        &["b.json:1", "finds no `tests`"],
    );
    refused(
        of_records(),
        "b.json",
        Some("[\n{,"),
        &["b.json:2", "correct the JSON"],
    );
    refused(of_records(), "a.json", Some("[]"), &["a.json", "no record"]);
    refused(
        of_records(),
        "a.json",
        None,
        &["is not here: the folder is empty"],
    );
    refused(
        paired(),
        "t/a.out",
        None,
        &["t/a.in", "paired file `t/a.out` is missing"],
    );
    refused(
        paired(),
        "t/x/b.1.in",
        None,
        &["b.1.out", "paired with is missing"],
    );
    let spec = examples(&[("a", "A")]);
    refused(
        markdown(&spec),
        "spec.md",
        Some(&spec.replace(".\n", "")),
        &["spec.md:9", "has 1 of its parts"],
    );
    refused(
        markdown(&spec),
        "spec.md",
        Some(spec.trim_end().trim_end_matches('`')),
        &["spec.md:9", "never closed"],
    );
    paired()
        .adapter(&["--corpus", "suite"])
        .refuses(&["matches `t/**/*.in`", "holds manifest.json"]);
    paired()
        .adapter(&["--corpus", "nowhere"])
        .refuses(&["no such folder"]);
    paired()
        .adapter(&[])
        .refuses(&["is not here", "--corpus DIR"]);
}

#[test]
fn a_slip_in_a_mapping_is_found_with_no_corpus() {
    for (changes, complaint) in [
        (
            json!({ "case": { "id": "${@nam}" } }),
            "did you mean `@name`",
        ),
        (json!({ "case": { "id": "${a|hx}" } }), "did you mean `hex`"),
        (json!({ "case": { "id": "${a" } }), "is not closed"),
        (json!({ "files": "../*.json" }), "no plain path"),
        (
            json!({ "read": "file" }),
            "`records` is a JSON Pointer into",
        ),
        (json!({ "beside": { "a": "${a}" } }), "uses a paired file"),
    ] {
        unlocked(json!({}), with(records(), changes), &[])
            .plumbline(&["lock", "suite"])
            .refuses(&[complaint, "suite.json:"]);
    }
}

#[test]
fn an_authors_slips_are_told_from_the_corpuss_faults() {
    let lock = |changes: Value, corpus: &[&str]| {
        let import = json!({ "files": "t/*.json", "read": "json", "case": { "id": "a", "input": "${text}", "expect": { "accepted": true } } });
        let project = unlocked(
            json!({}),
            with(import, changes),
            &[("t/a.json", r#"[{"text":"a","error":1}]"#)],
        );
        project.plumbline(&[&["lock", "suite"], corpus].concat())
    };
    lock(json!({}), &CORPUS).exits(0);
    lock(json!({ "case": { "id": "${txet}" } }), &CORPUS).refuses(&["did you mean `text`"]);
    lock(json!({ "rules": [{ "has": ["eror"] }] }), &CORPUS).refuses(&["did you mean `error`"]);
    lock(json!({}), &["--corpus", "corpus/t"]).exits(0);
    lock(json!({}), &["--corpus", "."]).refuses(&["is it ./corpus?"]);
    lock(json!({}), &[]).refuses(&["is not here"]);
}

#[test]
fn neither_a_listed_file_nor_an_answer_under_another_name_is_dropped_in_silence() {
    let case =
        json!({ "id": "${@name}", "input": "${@content}", "expect": { "output": "${out}" } });
    let import = json!({ "files": "*_in.a", "beside": { "out": "${@name|before _in}_out.txt" }, "case": case });
    let files = [
        ("x_in.a", ""),
        ("x_out.txt", ""),
        ("y_in.b", ""),
        ("y_out.txt", ""),
        ("all", "x_in.a\ny_in.b\n"),
    ];
    let lock = |changes| {
        unlocked(json!({}), with(import.clone(), changes), &files)
            .plumbline(&["lock", "suite", "--corpus", "corpus"])
    };
    lock(json!({})).refuses(&["y_out.txt", "paired with is missing"]);
    lock(json!({ "list": "all" })).refuses(&["`y_in.b`, which `files` does not match"]);
    lock(json!({ "list": "all", "files": "*_in.*" })).exits(0);
}

#[test]
fn check_gives_the_digest_that_lock_gave_and_tells_of_another_corpus() {
    let project = paired();
    let checked = || project.plumbline(&["check", "suite", "--corpus", "corpus", "--json"]);
    let digest = checked().never_says("not the pinned").json()["suites"][0]["digest"].take();
    project
        .plumbline(&["lock", "suite", "--corpus", "corpus"])
        .says(digest.as_str().unwrap());
    project.write("corpus/t/a.in", "A");
    checked().says("not the pinned");
}

#[test]
fn a_new_adapter_has_the_operations_that_a_mapping_names() {
    let case = json!({ "id": "${@name}", "seam": "call", "expect": { "accepted": true } });
    let rules = json!([{ "case": [{ "operation": "search" }] }]);
    let project = mapped(
        json!({ "files": "*", "case": case, "rules": rules }),
        &[("a", "")],
    );
    project
        .plumbline(&["new", "adapter", "--lang", "python", "--suite", "suite"])
        .exits(0);
    assert!(project.read("adapter.py").contains("def on_search("));
}

#[test]
fn a_baseline_follows_cases_that_an_insertion_renumbers_and_the_digest_follows_the_corpus() {
    let numbered: Vec<_> = (0..30).map(|at| at.to_string()).collect();
    let mut texts: Vec<_> = numbered
        .iter()
        .map(|text| (text.as_str(), text.as_str()))
        .collect();
    texts.insert(9, ("wrong", "wrong"));
    let (project, judged) = (
        markdown(&examples(&texts)),
        ["--corpus", "corpus", "--baseline", "b.json"],
    );
    let before = project
        .adapter(&[&judged[..], &["--bless", "--reason", "known"]].concat())
        .exits(0)
        .report["runs"][0]["suite"]
        .clone();
    texts.insert(2, ("new", "NEW"));
    project.write("corpus/spec.md", examples(&texts));
    let ran = project
        .adapter(&judged)
        .exits(0)
        .says("not the pinned one")
        .says("new cases that need no action\n        - 3\n");
    let after = &ran.report["runs"][0]["suite"];
    assert_eq!(
        (ran.others(), &ran.case("11")["baseline_reason"]),
        (vec!["11: mismatch".to_owned()], &json!("known"))
    );
    assert!(
        before["digest"] != after["digest"]
            && before["corpus"]["pinned"] == true
            && after["corpus"]["pinned"] == false
    );
    texts[5].1 = "regressed";
    project.write("corpus/spec.md", examples(&texts));
    project.adapter(&judged).exits(1);
}

#[test]
fn under_cargo_test_a_binding_names_its_corpus_and_is_told_of_it() {
    let case = json!({ "id": "a", "seam": "call", "operation": "context", "expect": { "result": [null, true] } });
    let mut project = mapped(json!({ "files": "a", "case": case }), &[("a", "")]);
    project.harness(&[]).refuses(&["`corpus` in the binding"]);
    let corpus = project.path("corpus").display().to_string();
    project
        .set("UNRULY_CORPUS", &corpus)
        .harness(&[])
        .exits(0)
        .says("1 passed");
}
