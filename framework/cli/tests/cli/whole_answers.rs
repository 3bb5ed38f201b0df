//! A baseline excuses one answer to one case, and nothing behind it.

use serde_json::{Value, json};

use crate::http_cases::http;
use crate::servers::{Mock, reply};
use crate::support::*;

const BASELINE: [&str; 2] = ["--baseline", "baseline.json"];
const BLESS: [&str; 5] = [
    "--baseline",
    "baseline.json",
    "--bless",
    "--reason",
    "known",
];

fn step(params: &str, expect: Value) -> Value {
    json!({ "operation": "echo", "params": params, "expect": expect })
}

fn call(id: &str, rest: Value) -> Value {
    with(
        json!({ "id": id, "clauses": ["U-1"], "seam": "call" }),
        rest,
    )
}

fn suite() -> Project {
    let same = |text: &str| step(text, json!({ "result": text }));
    let pointers =
        json!({ "json": { "/a": 1, "/b": 2 }, "absent": ["/c"], "forbidden": ["x1", "x2"] });
    Project::of(&[
        case("fine", "fine"),
        case("codec", "codec"),
        with(
            case("invalid", "invalid"),
            json!({ "expect": { "rejected": true } }),
        ),
        call(
            "steps",
            json!({ "steps": [same("s1"), same("s2"), same("s3")] }),
        ),
        call("pointers", step("p", pointers)),
    ])
}

fn traceback(file: &str, exception: &str) -> String {
    format!(
        "Traceback (most recent call last):\n  File \"{file}\", line {}\n    f()\n{exception}",
        file.len()
    )
}

/// Replies of which no two are the same answer, and none is right.
fn wrong_replies(key: &str) -> Vec<Value> {
    let mut replies = vec![
        json!({ "crashed": "RecursionError: too deep" }),
        json!({ "crashed": "NameError: too deep" }),
        json!({ "crashed": traceback("/a/b.py", "KeyError: 'a'") }),
        json!({ "crashed": traceback("/a/b.py", "KeyError: 'b'") }),
        json!({ "die": traceback("/a/b.py", "OSError: one") }),
        json!({ "die": traceback("/a/b.py", "OSError: two") }),
        json!({ "error": traceback("/a/b.py", "TypeError: one") }),
        json!({ "error": traceback("/a/b.py", "TypeError: two") }),
        json!({ "skipped": "not today" }),
    ];
    if key != "invalid" {
        replies.extend([
            json!({ "rejected": "too long" }),
            json!({ "rejected": "too short" }),
        ]);
        replies.push(json!({ "rejected": "too long", "code": "E1" }));
    }
    let long = |end: &str| format!("{}{end}", "x".repeat(3000));
    let answers = match key {
        "codec" | "invalid" => json!(["", "wrong", "wrong ", long("a"), long("b")]),
        "p" => json!([
            { "a": 0, "b": 2 }, { "a": 0, "b": 0 }, { "a": 0, "b": 2, "c": 0 }, { "a": 0, "b": 2, "d": "x1" },
            { "a": 1, "b": 2, "d": "x1" }, { "a": 1, "b": 2, "d": "x1 x2" },
        ]),
        _ => json!([null, "wrong", long("a"), long("b")]),
    };
    let member = if key.len() > 2 { "output" } else { "result" };
    replies.extend(
        answers
            .as_array()
            .unwrap()
            .iter()
            .map(|answer| json!({ member: answer })),
    );
    replies
}

fn right() -> Value {
    json!({ "invalid": { "rejected": "no" }, "p": { "result": { "a": 1, "b": 2 } } })
}

#[test]
fn however_a_blessed_answer_changes_the_gate_fails() {
    let mut random = fastrand::Rng::with_seed(4);
    let project = suite();
    for _ in 0..8 {
        let mut blessed = right();
        // A step that gives no answer ends its case, and the later ones are not asked.
        blessed["s1"] = json!({ "result": "wrong" });
        for key in ["codec", "invalid", "s3", "p"] {
            blessed[key] = random.choice(wrong_replies(key)).unwrap();
        }
        let _ = std::fs::remove_file(project.path("baseline.json"));
        project.dictate(blessed.clone()).adapter(&BLESS).exits(0);
        project.adapter(&BASELINE).exits(0);
        for key in ["codec", "invalid", "s1", "s2", "s3", "p"] {
            let mut others = wrong_replies(key);
            others.retain(|other| *other != blessed[key]);
            let other = random.choice(others).unwrap();
            let changed = with(blessed.clone(), json!({ key: other }));
            let ran = project.dictate(changed).adapter(&BASELINE);
            assert!(
                matches!(ran.code, Some(1 | 3)),
                "{key}: {} became {other}",
                blessed[key]
            );
        }
    }
}

#[test]
fn each_pair_of_near_answers_is_told_apart() {
    let rejected = || json!({ "rejected": "no" });
    let mut pairs = vec![[json!({ "s3": rejected() }), json!({ "s1": rejected() })]];
    for key in ["codec", "p"] {
        for pair in wrong_replies(key).windows(2) {
            pairs.push([json!({ key: pair[0] }), json!({ key: pair[1] })]);
        }
    }
    let project = suite();
    for [blessed, other] in pairs {
        project
            .dictate(with(right(), blessed.clone()))
            .adapter(&BLESS)
            .exits(0);
        let ran = project
            .dictate(with(right(), other.clone()))
            .adapter(&BASELINE);
        assert!(matches!(ran.code, Some(1 | 3)), "{blessed} became {other}");
    }
}

#[test]
fn a_crash_is_known_wherever_it_is_thrown() {
    let project = suite();
    for member in ["crashed", "die", "error"] {
        let thrown = |file, address| {
            let exception = format!("TypeError: <A object at {address}> from {file}");
            with(
                right(),
                json!({ "codec": { member: traceback(file, &exception) } }),
            )
        };
        project
            .dictate(thrown("/home/a/b.py", "0x7f0011223344"))
            .adapter(&BLESS)
            .exits(0);
        project
            .dictate(thrown("/srv/work/lib/b.py", "0x55aabbccddee"))
            .adapter(&BASELINE)
            .exits(0);
    }
}

#[test]
fn a_panic_is_pinned_by_its_message_with_a_backtrace_or_in_process() {
    let mut project = Project::of(&[case("fine", "a"), case("dies", "panic")]);
    project
        .set("PLUMBLINE_BLESS", "1")
        .set("PLUMBLINE_REASON", "known")
        .harness(&[])
        .exits(0);
    project
        .set("PLUMBLINE_BLESS", "0")
        .set("RUST_BACKTRACE", "full")
        .harness(&[])
        .exits(0);
    project
        .set("UNRULY_WORDS", ", revised")
        .harness(&[])
        .exits(101)
        .says("panicked: the binding's last words, revised (at ");
    project
        .set("PLUMBLINE_IN_PROCESS", "1")
        .harness(&[])
        .exits(101);
    project.set("UNRULY_WORDS", "").harness(&[]).exits(0);
}

#[test]
fn a_known_status_hides_no_header_member_or_later_request() {
    let expect = json!({ "status": 201, "headers": { "x-word": "a" }, "json": { "/n": 1 }, "schema": { "required": ["m"] } });
    let get = |path, expect: &Value| json!({ "method": "GET", "path": path, "expect": expect });
    let fine = with(
        http(json!([get("/", &json!({ "status": 200 }))])),
        json!({ "id": "fine" }),
    );
    let project = Project::of(&[
        http(json!([
            get("/", &expect),
            get("/later", &json!({ "status": 200 }))
        ])),
        fine,
    ]);
    let run = |word: &'static str, body: &'static str, later: u16, flags: &[&str]| {
        let server = Mock::new(move |seen| {
            let status = if seen.target == "/later" { later } else { 200 };
            reply(status, &format!("x-word: {word}\r\n"), body)
        });
        project.run(&[&["--base", &server.base], flags].concat())
    };
    let body = r#"{"n":1,"m":0}"#;
    run("a", body, 200, &BLESS).exits(0);
    run("a", body, 200, &BASELINE).exits(0);
    run("b", body, 200, &BASELINE).exits(1);
    run("a", r#"{"n":2,"m":0}"#, 200, &BASELINE).exits(1);
    run("a", r#"{"n":1}"#, 200, &BASELINE).exits(1);
    run("a", body, 404, &BASELINE)
        .exits(1)
        .says("also     request 2 (GET /later)");
}

#[test]
fn another_case_under_a_known_id_is_not_excused_though_it_gets_the_same_answer() {
    let cases = |input: Value| {
        [
            case("fine", "a"),
            with(
                case("known", "b"),
                json!({ "input": input, "expect": { "output": "no" } }),
            ),
        ]
    };
    let project = Project::of(&cases(json!("b")));
    project.adapter(&BLESS).exits(0);
    project.set_suite(json!({}), &cases(json!({ "hex": "62" })));
    project
        .adapter(&BASELINE)
        .exits(0)
        .never_says("changed cases");
    project.set_suite(json!({}), &cases(json!("B")));
    project.adapter(&BASELINE).exits(1).says("another case");
}

#[test]
fn an_entry_that_says_too_little_excuses_nothing_until_it_is_blessed_again() {
    for (list, key) in [("failures", "observed"), ("unverifiable", "cause")] {
        let project = Project::of(&[
            case("fine", "a"),
            case("crash", "throw"),
            case("broken", "error"),
        ]);
        project.adapter(&BLESS).exits(0);
        let mut baseline = project.json("baseline.json");
        baseline[list][0]
            .as_object_mut()
            .unwrap()
            .remove(key)
            .unwrap();
        project.write("baseline.json", baseline.to_string());
        project
            .adapter(&BASELINE)
            .exits(1)
            .says("too little")
            .says("--bless");
        project.adapter(&BLESS[..3]).exits(0);
    }
}

#[test]
fn only_the_numbers_of_an_answer_that_varies_are_left_open() {
    let project = Project::of(&[case("fine", "a"), case("varies", "pid")]);
    project.adapter(&BLESS).exits(0);
    project.adapter(&BASELINE).exits(0);
    project
        .dictate(json!({ "pid": { "output": "none" } }))
        .adapter(&BASELINE)
        .exits(1);
}

#[test]
fn a_line_of_a_skip_list_that_is_an_id_names_no_other_case() {
    let wrong = |id| with(case(id, "a"), json!({ "expect": { "output": "b" } }));
    for (line, other) in [("x/1", "deep/x/1"), ("x/?", "x/1")] {
        let project = Project::of(&[case("fine", "a"), wrong(line), wrong(other)]);
        project.write("skips.txt", line);
        project
            .adapter(&[&BLESS[..3], &["--skip-list", "skips.txt"]].concat())
            .refuses(&["no reason", other]);
    }
}

#[test]
#[cfg(unix)]
fn an_answer_that_broke_the_comparison_is_pinned_too() {
    let comparison = json!({ "command": "sh -c 'grep [A-Z] || exit 9'" });
    let project = Project::new(
        json!({ "comparisons": { "own": comparison }, "compare": "own" }),
        &[case("a", "a"), case("b", "b")],
    );
    project
        .dictate(json!({ "b": { "output": "one" } }))
        .adapter(&BLESS)
        .exits(0)
        .says("1 unverifiable");
    project.adapter(&BASELINE).exits(0);
    project
        .dictate(json!({ "b": { "output": "two" } }))
        .adapter(&BASELINE)
        .exits(1);
}

#[test]
fn text_that_looks_like_plumblines_notation_excuses_only_itself() {
    let project = Project::of(&[case("a", "a"), case("b", "b")]);
    for (blessed, other) in [("<U+000A>", "\n"), ("n {varies}", "n 55"), ("(empty)", "")] {
        project
            .dictate(json!({ "b": { "output": blessed } }))
            .adapter(&BLESS)
            .exits(0);
        project
            .dictate(json!({ "b": { "output": other } }))
            .adapter(&BASELINE)
            .exits(1);
    }
}
