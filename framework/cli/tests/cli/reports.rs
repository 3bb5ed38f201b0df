//! One report, rendered many ways, merged and compared.

use serde_json::{Value, json};

use crate::claims;
use crate::servers::*;
use crate::support::*;

pub const HOSTILE: &str =
    "::error::</script><img src=x onerror=alert(1)>]]> ``` | *b* [l](x) ##[error] &amp; \u{202E}";
pub const RENDERINGS: [&str; 9] = [
    "--junit",
    "r.xml",
    "--markdown",
    "r.md",
    "--html",
    "r.html",
    "--badge",
    "r.svg",
    "--github",
];

fn wrong(id: &str) -> Value {
    with(case(id, "a"), json!({ "expect": { "output": "other" } }))
}

/// Hostile text in an id, a clause, a name, a reason, and a response that is not UTF-8. It leaves every rendering.
pub fn hostile_run() -> (Project, Ran) {
    let server = Mock::new(|_| {
        reply(
            200,
            "",
            [
                b"\x1B[2J\xFF\0\n::error::x\n```\n\xEF\xBF\xBF",
                HOSTILE.as_bytes(),
            ]
            .concat(),
        )
    });
    let request = json!({ "method": "GET", "path": "/", "expect": { "status": 200, "headers": { HOSTILE: "\u{1B}[31m\n::error::y" } } });
    let clauses = json!({ "clauses": [{ "id": HOSTILE, "level": "must", "text": HOSTILE }], "version": "</title>\"" });
    let mut project = Project::new(
        clauses,
        &[json!({ "id": HOSTILE, "clauses": [HOSTILE], "seam": "http", "requests": [request] })],
    );
    let ran = project.set("GITHUB_STEP_SUMMARY", "summary.md").run(
        &[
            &["--base", &server.base, "--name", HOSTILE, "-v"],
            &RENDERINGS[..],
        ]
        .concat(),
    );
    (project, ran.exits(1))
}

#[test]
fn hostile_text_stays_text_on_the_terminal_and_in_every_rendering() {
    let (project, ran) = hostile_run();
    let others = [
        &["list", "suite"][..],
        &["coverage", "suite"],
        &["diff", "report.json", "report.json"],
        &["history", "h", "--add", "report.json"],
    ];
    let terminal = others.iter().fold(ran.text.clone(), |text, args| {
        text + &project.plumbline(args).exits(0).text
    });
    assert!(!terminal.contains(['\u{1B}', '\0', '\u{202E}']) && !terminal.contains("##["));
    let commands: Vec<_> = terminal
        .lines()
        .filter(|line| line.trim_start().starts_with("::"))
        .collect();
    assert!(
        commands.len() == 1 && commands[0].starts_with("::error title=upper"),
        "{commands:?}"
    );

    let draft = project
        .plumbline(&["draft", "--input", "report.json", "--", HOSTILE])
        .exits(0)
        .stdout;
    for markdown in [project.read("r.md"), project.read("summary.md"), draft] {
        use pulldown_cmark::{Event, Options, Parser, Tag};
        let events: Vec<_> = Parser::new_ext(&markdown, Options::ENABLE_TABLES).collect();
        assert!(!events.iter().any(|event| matches!(
            event,
            Event::Html(_)
                | Event::InlineHtml(_)
                | Event::Code(_)
                | Event::Start(Tag::Link { .. } | Tag::Emphasis)
        )));
        let seen: String = events
            .iter()
            .filter_map(|event| {
                if let Event::Text(text) = event {
                    Some(text.as_ref())
                } else {
                    None
                }
            })
            .collect();
        assert!(
            seen.contains("</script><img src=x onerror=alert(1)>]]> ``` | *b* [l](x)")
                && !seen.contains('\u{1B}')
        );
    }
    let page = project.read("r.html");
    assert_eq!(
        (
            page.matches("</script>").count(),
            page.matches("<img").count()
        ),
        (2, 0)
    );
    assert!(
        !project.read("r.xml").contains(['\u{1B}', '\0', '\u{FFFF}'])
            && !project.read("r.xml").contains("<img")
    );
}

#[test]
fn every_rendering_gives_the_same_verdict_and_exit_code() {
    let unsettled = case("b", "error");
    for (last, verdict, exit, stops) in [
        (case("b", "b"), "pass", 0, [0, 0]),
        (wrong("b"), "fail", 1, [1, 0]),
        (unsettled, "incomplete", 3, [0, 1]),
    ] {
        let mut project = Project::of(&[case("a", "a"), last]);
        assert_eq!(
            project
                .set("GITHUB_STEP_SUMMARY", "summary.md")
                .adapter(&[])
                .exits(exit)
                .report["verdict"],
            verdict
        );
        for (flag, mark) in [
            ("--markdown", format!("# Plumbline: {verdict}\n")),
            ("--html", format!("<title>Plumbline: {verdict}<")),
            ("--badge", format!("upper: {verdict} ")),
        ] {
            assert!(
                project
                    .plumbline(&["report", "report.json", flag, "-"])
                    .exits(exit)
                    .stdout
                    .contains(&mark),
                "{flag}"
            );
        }
        let junit = project
            .plumbline(&["report", "report.json", "--junit", "-"])
            .exits(exit)
            .stdout;
        assert_eq!(
            ["<failure", "<error"].map(|element| junit.matches(element).count()),
            stops
        );
        let annotated = project
            .plumbline(&["report", "report.json", "--github"])
            .exits(exit)
            .stdout;
        assert!(
            project
                .read("summary.md")
                .starts_with(&format!("# Plumbline: {verdict}\n"))
                && annotated.contains("::error ") == (exit != 0)
        );
    }
}

#[test]
fn cargo_test_writes_the_markdown_and_the_step_summary_too() {
    let mut project = Project::of(&[case("a", "a"), wrong("b")]);
    project
        .set("PLUMBLINE_MARKDOWN", "r.md")
        .set("PLUMBLINE_GITHUB", "1")
        .set("GITHUB_STEP_SUMMARY", "");
    project
        .harness(&[])
        .refuses(&["GITHUB_STEP_SUMMARY is not set"]);
    project
        .set("GITHUB_STEP_SUMMARY", "summary.md")
        .harness(&[])
        .exits(101)
        .says("::error title=upper");
    assert!(
        project.read("r.md").contains("| b | FAIL |")
            && project.read("summary.md").contains("| b | FAIL |")
    );
}

fn timeless(report: &Value) -> Value {
    with(
        untimed(report),
        json!({ "started": null, "duration_ms": null }),
    )
}

#[test]
fn four_shards_merged_equal_the_unsharded_run_and_no_other_set_is_taken() {
    let project = Project::empty();
    let run = |file: &str, flags: &[&str]| {
        project
            .plumbline(
                &[
                    &["run", "jcs", "--binding", "json-canon", "--json", file],
                    flags,
                ]
                .concat(),
            )
            .exits(0)
    };
    run("whole", &[]);
    let shards = ["1", "2", "3", "4"];
    shards
        .iter()
        .for_each(|shard| _ = run(shard, &["--shard", &format!("{shard}/4")]));
    let merge = |files: &[&str]| project.plumbline(&[&["report"], files, &["--json"]].concat());
    assert_eq!(
        timeless(&merge(&["3", "1", "4", "2"]).exits(0).json()),
        timeless(&project.json("whole"))
    );

    merge(&["1", "2", "4"]).refuses(&["the shard 3/4 is missing"]);
    merge(&["1", "2", "3", "4", "2"]).refuses(&["overlap"]);
    merge(&["1", "2", "3", "4", "whole"]).refuses(&["overlap"]);
    run("other-profile", &["--shard", "4/4", "--only", "keys/*"]);
    merge(&["1", "2", "3", "other-profile"]).refuses(&["the shards differ"]);
    project.replace("4", "\"digest\": \"", "\"digest\": \"0");
    merge(&shards).refuses(&["two different digests"]);
}

#[test]
fn merged_shards_keep_their_evidence_and_show_when_nothing_ran() {
    let server = Mock::new(|asked| reply(200, "", json!({ "n": asked.target }).to_string()));
    let project = claims::catalogue(
        &server,
        json!({}),
        &["aa", "bb", "cc", "dd"].map(claims::claim),
    );
    for shard in ["1", "2"] {
        project.plumbline(&[
            "run",
            "catalogue.json",
            "--shard",
            &format!("{shard}/2"),
            "--json",
            shard,
        ]);
    }
    let merged = project
        .plumbline(&["report", "1", "2", "--json"])
        .exits(1)
        .json()["runs"][0]
        .clone();
    for case in merged["cases"].as_array().unwrap() {
        let cited =
            &merged["evidence"][case["attempts"][1]["evidence"][0].as_u64().unwrap() as usize - 1];
        assert!(
            cited["url"]
                .as_str()
                .unwrap()
                .ends_with(case["id"].as_str().unwrap())
        );
    }
    let project = Project::new(
        json!({ "capabilities": [{ "id": "x", "reason": "r" }] }),
        &[with(case("a", "a"), json!({ "requires": ["x"] }))],
    );
    for shard in ["1", "2"] {
        project.write(
            shard,
            project
                .adapter(&["--shard", &format!("{shard}/2")])
                .exits(0)
                .report
                .to_string(),
        );
    }
    project
        .plumbline(&["report", "1", "2"])
        .exits(3)
        .says("no case passed or failed");
}

#[test]
fn a_report_with_only_the_least_members_opens_and_its_verdict_is_the_gates() {
    let project = Project::empty();
    let failed =
        json!({ "id": "k", "clauses": ["J"], "status": "fail", "kind": "mismatch", "reason": "r" });
    let report = |cases| json!({ "format": "plumbline-report/1", "verdict": "pass", "runs": [{ "suite": { "name": "s", "version": "1", "digest": "d" }, "binding": { "name": "b", "version": "1" }, "cases": cases }] });
    project.write("least", report(json!([failed])).to_string());
    project
        .plumbline(&[&["report", "least"], &RENDERINGS[..8]].concat())
        .exits(1);
    project
        .plumbline(&["report", "least", "--json", "least"])
        .refuses(&["an input"]);
    project.write("twice", report(json!([failed, failed])).to_string());
    project
        .plumbline(&["report", "twice"])
        .refuses(&["twice: the case `k` is listed twice"]);
}

#[test]
fn diff_lists_regressions_fixes_and_new_and_removed_cases() {
    let project = Project::of(&[
        case("broken", "a"),
        wrong("mended"),
        case("gone", "a"),
        case("same", "a"),
    ]);
    project.write("old", project.adapter(&[]).report.to_string());
    project.set_suite(
        json!({}),
        &[
            wrong("broken"),
            case("mended", "a"),
            case("fresh", "a"),
            case("same", "a"),
        ],
    );
    project.write("new", project.adapter(&[]).report.to_string());
    let changes = project
        .plumbline(&["diff", "old", "new", "--json"])
        .exits(1)
        .says("broken (pass -> fail)")
        .json()["runs"][0]["changes"]
        .clone();
    let ids: Value = changes
        .as_object()
        .unwrap()
        .iter()
        .map(|(change, cases)| {
            (
                change.clone(),
                cases
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|case| case["id"].clone())
                    .collect::<Value>(),
            )
        })
        .collect();
    assert_eq!(
        ids,
        json!({ "regressions": ["broken"], "fixes": ["mended"], "new": ["fresh"], "removed": ["gone"] })
    );
    project
        .plumbline(&["diff", "new", "new"])
        .exits(0)
        .says("no change");
}

#[test]
fn completions_know_the_suites_own_options() {
    for shell in ["bash", "zsh", "fish"] {
        Project::empty()
            .plumbline(&["completions", shell])
            .exits(0)
            .says("admin-token");
    }
}
