//! The call seam, through each way in; and tags.

use serde_json::json;

use crate::support::*;

/// Each line is an id, then the rest of a call case. It is text, since a `Value` would round its numbers.
fn calls(changes: serde_json::Value, lines: &[(&str, &str)]) -> Project {
    let project = Project::empty();
    project.write("suite/suite.json", definition(changes).to_string());
    let line = |(id, rest): &(&str, &str)| {
        format!("{{\"id\":\"{id}\",\"clauses\":[\"U-1\"],\"seam\":\"call\",{rest}}}\n")
    };
    project.write(
        "suite/cases/all.jsonl",
        lines.iter().map(line).collect::<String>(),
    );
    project
}

fn locked(lines: &[(&str, &str)]) -> Project {
    let project = calls(json!({}), lines);
    project
        .with_rust(&["counts", "swallows-a-throw"])
        .plumbline(&["lock", "suite"])
        .exits(0);
    project
}

fn as_command(project: &Project) -> Ran {
    project.run(&["--command", &unruly_as("command"), "--reject-exit", "3"])
}

#[test]
fn every_way_in_judges_calls_alike_and_exactly() {
    let project = locked(&[
        (
            "order",
            r#""operation":"echo","params":{"b":1.0,"a":1e400},"expect":{"result":{"a":10e399,"b":1}}"#,
        ),
        (
            "as-written",
            r#""operation":"echo","params":{"b":1.50,"a":"\ud800"},"compare":"bytes","expect":{"result":{"b":1.50,"a":"\ud800"}}"#,
        ),
        (
            "null",
            r#""operation":"echo","params":null,"expect":{"result":null}"#,
        ),
        (
            "big",
            r#""operation":"echo","params":9007199254740992,"expect":{"result":9007199254740993}"#,
        ),
        (
            "true",
            r#""operation":"echo","params":1,"expect":{"result":true}"#,
        ),
        (
            "pointers",
            r#""operation":"echo","params":{"a":[1]},"expect":{"json":{"/a/0":1.0},"absent":["/b"]}"#,
        ),
        (
            "huge",
            r#""operation":"echo","params":[18446744073709551617],"expect":{"json":{"/0":18446744073709551618}}"#,
        ),
        (
            "present",
            r#""operation":"echo","params":{"b":null},"expect":{"absent":["/b"]}"#,
        ),
        (
            "text",
            r#""operation":"echo","params":"a\nb","expect":{"contains":"a\n","matches":"(?m)^b$"}"#,
        ),
        ("any", r#""operation":"echo","expect":{"accepted":true}"#),
        (
            "not-any",
            r#""operation":"refuse","expect":{"accepted":true}"#,
        ),
        (
            "refused",
            r#""operation":"refuse","expect":{"rejected":true,"code":"E_NO"}"#,
        ),
        (
            "not-refused",
            r#""operation":"echo","expect":{"rejected":true}"#,
        ),
        (
            "thrown",
            r#""operation":"throw","expect":{"one_of":[{"rejected":true},{"accepted":true}]}"#,
        ),
        (
            "leak",
            r#""operation":"echo","params":["hush"],"expect":{"accepted":true,"forbidden":["hush"]}"#,
        ),
    ]);
    let failures = [
        "big: mismatch",
        "true: mismatch",
        "huge: mismatch",
        "present: mismatch",
        "not-any: rejected-valid",
        "not-refused: accepted-invalid",
        "thrown: crash",
        "leak: leak",
    ];
    let ran = project
        .adapter(&[])
        .exits(1)
        .says("differs at `/0`: expected 18446744073709551618, got 18446744073709551617");
    assert_eq!(ran.others(), failures);
    assert_eq!(as_command(&project).others(), failures);
    assert_eq!(project.harness(&[]).others(), failures);
    let mut project = project;
    assert_eq!(
        project
            .set("PLUMBLINE_IN_PROCESS", "1")
            .harness(&[])
            .others(),
        failures
    );
}

#[test]
fn what_is_not_json_is_never_an_answer() {
    let project = locked(&[(
        "nan",
        r#""operation":"say","params":"NaN","expect":{"accepted":true}"#,
    )]);
    assert_eq!(
        project.adapter(&[]).exits(3).others(),
        ["nan: unverifiable"]
    );
    assert_eq!(
        as_command(&project)
            .exits(3)
            .says("its output is not JSON")
            .others(),
        ["nan: unverifiable"]
    );
}

#[test]
fn an_adapter_lives_on_after_it_reports_a_crash_on_any_seam() {
    let project = Project::of(&[case("a", "throw"), case("b", "throw it"), case("c", "c")]);
    project
        .adapter(&["--baseline", "b.json", "--bless", "--reason", "known"])
        .exits(0);
    std::fs::remove_dir_all(project.path("pids"))
        .and_then(|()| std::fs::create_dir(project.path("pids")))
        .unwrap();
    assert_eq!(
        project
            .adapter(&["--baseline", "b.json", "-j", "1"])
            .exits(0)
            .others(),
        ["a: crash", "b: crash"]
    );
    assert_eq!(project.path("pids").read_dir().unwrap().count(), 1);
}

#[test]
fn steps_share_one_instance_that_no_other_case_has_touched() {
    let counting = r#""steps":[
        {"operation":"count","expect":{"result":{"count":1}}},
        {"operation":"count","capture":{"n":"/count","all":""}},
        {"operation":"echo","params":{"typed":"{{n}}","text":"<{{n}}> {{all}}","{{n}}":"{{unique}}"},
         "expect":{"json":{"/typed":2,"/text":"<2> {\"count\":2}","/2":"{{unique}}"}}}]"#
        .replace('\n', "");
    let wrong =
        r#""steps":[{"operation":"count"},{"operation":"count","expect":{"result":{"count":1}}}]"#;
    let lost = r#""steps":[{"operation":"count","capture":{"n":"/no"},"expect":{"accepted":true}},{"operation":"count"}]"#;
    let project = locked(&[
        ("first", &counting),
        ("again", &counting),
        ("wrong", wrong),
        ("lost", lost),
    ]);
    let ran = project
        .adapter(&["-j", "1"])
        .says("step 2 (count): the result differs at `/count`")
        .says("no `/no` to capture");
    assert_eq!(ran.others(), ["wrong: mismatch", "lost: mismatch"]);
    assert_eq!(
        project.harness(&["--test-threads", "1"]).others(),
        ran.others()
    );
    as_command(&project)
        .exits(3)
        .says("steps cannot share an instance");
    project
        .plumbline(&["explain", "suite", "first"])
        .exits(0)
        .says("`/count` is kept as n")
        .says("| echo {\"typed\"");
}

#[test]
fn a_check_can_call_and_cannot_swallow_a_crash() {
    let project = locked(&[
        ("a", r#""check":"counts""#),
        ("b", r#""check":"counts""#),
        ("c", r#""check":"swallows-a-throw""#),
    ]);
    assert_eq!(
        project.harness(&["--test-threads", "1"]).others(),
        ["c: crash"]
    );
}

#[test]
fn the_hello_gives_the_profile_and_the_folder_and_takes_the_operations() {
    let cases = [
        ("a", r#""operation":"echo","expect":{"accepted":true}"#),
        (
            "b",
            r#""operation":"context","expect":{"result":["v2",false]}"#,
        ),
    ];
    let mut project = calls(
        json!({ "profiles": [{ "id": "v2" }], "default_profile": "v2", "operations": ["echo", "context"] }),
        &cases,
    );
    project.plumbline(&["lock", "suite"]).exits(0);
    project.harness(&[]).exits(0).says(", profile v2: pass");
    let hello = |name| {
        json!({ "protocol": 1, "name": "n", "version": "1", "seams": ["call"], "operations": [name] }).to_string()
    };
    let ran = project
        .set("UNRULY_HELLO", &hello("echo"))
        .adapter(&["--trace"])
        .exits(0);
    ran.says(r#""profile":"v2""#)
        .says(r#"suite"}"#)
        .says(r#""fresh":true"#)
        .says("the binding has no operation `context`");
    project
        .set("UNRULY_HELLO", &hello("ecko"))
        .adapter(&[])
        .refuses(&["did you mean `echo`"]);
}

#[test]
fn a_call_case_that_checks_less_than_it_says_is_refused() {
    for (case, complaint) in [
        (r#""expect":{"result":1}"#, "lacks `operation`"),
        (r#""operation":"a""#, "would pass on any answer"),
        (
            r#""operation":"a","expect":{"output":"a"}"#,
            "`output` means nothing to the call seam",
        ),
        (
            r#""operation":"a","expect":{"accepted":true,"rejected":true}"#,
            "a rejection has no output",
        ),
        (r#""operation":"a","expect":{"json":{"a":1}}"#, "write `/a`"),
        (
            r#""operation":"a","expect":{"matches":"("}"#,
            "invalid regular expression",
        ),
        (
            r#""operation":"a","compare":"jsno","expect":{"result":1}"#,
            "did you mean `json`",
        ),
        (
            r#""operation":"a","compare":"json","expect":{"accepted":true}"#,
            "`compare` has no",
        ),
        (r#""steps":[{"operation":"a"}]"#, "would pass on any answer"),
        (
            r#""steps":[{"operation":"a","expect":{"accepted":true}}],"expect":{"result":1}"#,
            "beside `steps`",
        ),
        (
            r#""steps":[{"operation":"a","params":"{{id}}","expect":{"accepted":true}}]"#,
            "unknown captured name `id`",
        ),
    ] {
        calls(json!({}), &[("a", case)])
            .plumbline(&["lock", "suite"])
            .refuses(&[complaint, "all.jsonl:1"]);
    }
}

#[test]
fn the_audit_tries_degenerate_callers() {
    let project = locked(&[
        (
            "a",
            r#""operation":"echo","params":1,"expect":{"result":1}"#,
        ),
        ("b", r#""operation":"count","expect":{"accepted":true}"#),
    ]);
    let audit = project
        .plumbline(&[
            "audit",
            "suite",
            "--adapter",
            &unruly_as("adapter"),
            "--json",
        ])
        .exits(1)
        .json();
    let fates: Vec<_> = audit["mutants"]
        .as_array()
        .unwrap()
        .iter()
        .map(|mutant| format!("{} {}", mutant["name"], mutant["result"]))
        .collect();
    assert_eq!(
        fates,
        [
            r#""reject-all (call)" "caught""#,
            r#""echo (call)" "survived""#,
            r#""constant (call)" "survived""#
        ]
    );
}

#[test]
fn tags_and_skip_select_and_a_typo_in_either_is_refused() {
    let tagged = |id, tags| with(case(id, "a"), json!({ "tags": tags }));
    let profiles = json!([{ "id": "quick", "tags": ["core"], "exclude_tags": ["slow"] }]);
    let cases = [
        tagged("a/1", json!(["core"])),
        tagged("a/2", json!(["core", "slow"])),
        tagged("b", json!([])),
    ];
    let project = Project::new(json!({ "profiles": profiles }), &cases);
    assert_eq!(
        project.adapter(&["--tag", "slow"]).others(),
        ["a/1: skip", "b: skip"]
    );
    assert_eq!(
        project.adapter(&["--skip", "a/*"]).others(),
        ["a/1: skip", "a/2: skip"]
    );
    assert_eq!(
        project.adapter(&["--profile", "quick"]).others(),
        ["a/2: skip", "b: skip"]
    );
    project
        .adapter(&["--tag", "cor"])
        .refuses(&["did you mean `core`"]);
    project
        .adapter(&["--skip", "zzzzzz"])
        .refuses(&["--skip zzzzzz"])
        .never_says("did you mean");
    project
        .adapter(&["--skip", "*"])
        .refuses(&["leave no case"]);
}
