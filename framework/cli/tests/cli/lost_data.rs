//! No command destroys an input, another writer's work, or its own results.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::json;

use crate::claims::{catalogue, claim};
use crate::servers::*;
use crate::support::*;

const OUTPUTS: [&str; 5] = ["--json", "--junit", "--markdown", "--html", "--badge"];

#[test]
fn a_report_that_follows_an_output_flag_is_not_replaced() {
    let project = Project::of(&[case("a", "a")]);
    project
        .adapter(&["--baseline", "b.json", "--bless"])
        .exits(0);
    let (report, baseline) = (project.read("report.json"), project.read("b.json"));
    project.write("a.json", &report);
    for flag in &OUTPUTS[1..] {
        project
            .plumbline(&["report", flag, "a.json", "report.json"])
            .refuses(&["would write over a report"]);
    }
    project
        .plumbline(&["report", "report.json", "--json", "b.json"])
        .refuses(&["would write over a baseline"]);
    Ran::of(
        project
            .command(unruly(), &[])
            .env("PLUMBLINE_JSON", "b.json"),
    )
    .refuses(&["would write over a baseline"]);
    assert_eq!(
        [project.read("a.json"), project.read("b.json")],
        [report, baseline]
    );
    for flag in OUTPUTS.iter().flat_map(|flag| [flag; 2]) {
        project
            .plumbline(&["report", "report.json", flag, &flag[2..]])
            .exits(0);
    }
}

#[test]
fn no_output_changes_a_file_that_its_command_reads() {
    let server = Mock::always(200, r#"{"n":1}"#);
    let project = catalogue(&server, json!({}), &[claim("aa")]);
    project.set_suite(json!({}), &[case("a", "A")]);
    for (path, text) in [
        ("tool.sh", "cat"),
        ("config", "-"),
        ("skips", "a"),
        ("docs/api.md", "aa is one\n\nbb is one"),
    ] {
        project.write(path, text);
    }
    project.write("more.json", json!([claim("bb")]).to_string());
    project
        .plumbline(&["new", "suite", "mapped", "--kind", "import"])
        .exits(0);
    project.copy_in(&project.path("mapped/corpus"), "corpus");
    project
        .run(&["--command", "cat", "--baseline", "b.json", "--bless"])
        .exits(0);
    project
        .plumbline(&["history", "runs", "--add", "report.json"])
        .exits(0);
    project
        .plumbline(&["run", "catalogue.json", "--record", "tape", "--no-last-run"])
        .exits(0);
    let commands: [(&[&str], &[&str]); 7] = [
        (
            &[
                "run",
                "suite",
                "--command",
                "sh tool.sh --with=config",
                "--baseline",
                "b.json",
            ],
            &["tool.sh", "config", "b.json", "suite/suite.json"],
        ),
        (
            &["run", "suite", "--command", "sh -c 'sh tool.sh'"],
            &["tool.sh", "suite/cases/all.jsonl"],
        ),
        (
            &[
                "run",
                "suite",
                "--command",
                "cat",
                "--baseline",
                "b.json",
                "--bless",
                "--skip-list",
                "skips",
            ],
            &["skips"],
        ),
        (
            &[
                "run",
                "catalogue.json",
                "--no-last-run",
                "--claims",
                "more.json",
                "--sources",
                "docs",
            ],
            &["catalogue.json", "more.json", "docs/api.md"],
        ),
        (
            &["run", "catalogue.json", "--replay", "tape"],
            &["tape/exchange-1.json"],
        ),
        (
            &["run", "mapped", "--corpus", "corpus"],
            &["corpus/letters.json"],
        ),
        (
            &[
                "report",
                "report.json",
                "--history",
                "runs",
                "--html",
                "/dev/null",
            ],
            &["report.json", "runs/index.json"],
        ),
    ];
    let (mut random, before) = (fastrand::Rng::with_seed(8785), contents(&project.path("")));
    let elsewhere = tempfile::tempdir().unwrap();
    for (command, inputs) in commands {
        for input in inputs {
            let link = elsewhere.path().join(random.u64(..).to_string());
            std::os::unix::fs::symlink(project.path(input), &link).unwrap();
            for spelling in [
                PathBuf::from(input),
                format!("./suite/../{input}").into(),
                link,
            ] {
                let flag = std::iter::repeat_with(|| random.choice(OUTPUTS).unwrap())
                    .find(|flag| !command.contains(flag))
                    .unwrap();
                project
                    .plumbline(&[command, &[flag, spelling.to_str().unwrap()]].concat())
                    .refuses(&["an input of this command"]);
            }
        }
        project.plumbline(command).exits(0);
    }
    for command in ["list", "check", "coverage", "audit"] {
        project.plumbline(&[command, "mapped"]).exits(0);
    }
    assert!(contents(&project.path("")) == before);
}

#[test]
fn an_output_that_names_an_open_stream_is_appended_to_it() {
    let project = Project::of(&[case("a", "a")]);
    project.adapter(&[]).exits(0);
    std::os::unix::fs::symlink("/dev/stdout", project.path("link")).unwrap();
    for ending in [
        "link >>log",
        "/dev/stderr 2>>log",
        "/dev/fd/3 3>>log",
        "log >>log",
    ] {
        project.write("log", "earlier\n");
        Ran::of(&mut project.command(
            "sh",
            &[
                "-c",
                &format!("'{PLUMBLINE}' report report.json --badge {ending}"),
            ],
        ))
        .exits(0);
        assert!(project.read("log").starts_with("earlier\n<svg"), "{ending}");
    }
}

#[test]
fn shards_that_bless_one_baseline_at_once_keep_each_others_entries() {
    let cases: Vec<_> = (0..12).map(|at| case(&format!("c{at}"), "A")).collect();
    let project = Project::of(&cases);
    let flags = [
        "run",
        "suite",
        "--command",
        "sh -c 'sleep 0.1; cat'",
        "--baseline",
        "b.json",
        "--bless",
        "--shard",
    ];
    let start = |shard| {
        project
            .command(PLUMBLINE, &[&flags[..], &[shard]].concat())
            .stdout(Stdio::null())
            .spawn()
    };
    for shard in ["1/3", "2/3", "3/3"].map(start) {
        assert!(shard.unwrap().wait().unwrap().success());
    }
    assert_eq!(
        project.json("b.json")["seen"].as_object().unwrap().len(),
        12
    );
}

fn dated(project: &Project, day: usize, names: &[&str]) -> String {
    let (mut report, file) = (
        project.json("report.json"),
        format!("{day}{}.json", names.concat()),
    );
    let run = with(
        report["runs"][0].take(),
        json!({ "started": format!("{}-01-01T00:00:00.000Z", 2000 + day) }),
    );
    report["runs"] = names
        .iter()
        .map(|name| {
            with(
                run.clone(),
                json!({ "binding": { "name": name, "version": "1" } }),
            )
        })
        .collect();
    project.write(&file, report.to_string());
    file
}

#[test]
fn a_history_keeps_every_report_that_is_added() {
    let project = Project::of(&[case("a", "a")]);
    project.adapter(&[]).exits(0);
    for names in [["x", "y"], ["x", "z"]] {
        project
            .plumbline(&["history", "runs", "--add", &dated(&project, 0, &names)])
            .exits(0);
    }
    assert_eq!(contents(&project.path("runs")).len(), 3);

    let files = [1, 2, 3, 4].map(|day| dated(&project, day, &["x"]));
    let add = |file: &String| {
        project
            .command(PLUMBLINE, &["history", "runs", "--add", file])
            .stdout(Stdio::null())
            .spawn()
    };
    files
        .each_ref()
        .map(add)
        .into_iter()
        .for_each(|adding| assert!(adding.unwrap().wait().unwrap().success()));
    assert_eq!(
        project.json("runs/index.json")["entries"]
            .as_array()
            .unwrap()
            .len(),
        7
    );

    project.replace(&files[0], "\"status\":\"pass\"", "\"status\":\"fail\"");
    project
        .plumbline(&["history", "runs", "--add", &files[0]])
        .refuses(&["another run"]);
}

#[test]
fn an_index_holds_a_large_suite_with_long_ids() {
    let cases: Vec<_> = (0..1001)
        .map(|at| case(&format!("{at:0200}"), "a"))
        .collect();
    let project = Project::of(&cases);
    project.adapter(&["--name", &"n".repeat(1900)]).exits(0);
    for day in 0..3 {
        project.replace(
            "report.json",
            "\"started\": \"2",
            &format!("\"started\": \"{}", day + 3),
        );
        project
            .plumbline(&["history", "runs", "--add", "report.json"])
            .exits(0)
            .never_says("leaves out");
        project.replace(
            "report.json",
            &format!("\"started\": \"{}", day + 3),
            "\"started\": \"2",
        );
    }
    let index = project.read("runs/index.json");
    assert!(index.len() > 4_000_000);
    let server = Mock::new(move |_| reply(200, "", &index));
    assert_eq!(
        project
            .plumbline(&["history", &server.base, "--json"])
            .exits(0)
            .json()["runs"]
            .as_array()
            .unwrap()
            .len(),
        3
    );
}

#[test]
fn what_an_interrupted_write_or_another_program_leaves_in_a_suite_is_no_part_of_it() {
    let project = Project::of(&[case("a", "a")]);
    let manifest = project.read("suite/manifest.json");
    for name in [
        ".tmpAb12Cd",
        ".plumbline-draft-x",
        ".DS_Store",
        "cases/._all.jsonl",
        "cases/all.jsonl~",
        "__pycache__/a.pyc",
    ] {
        project.write(&format!("suite/{name}"), "\0");
    }
    std::os::unix::fs::symlink("me@host.1", project.path("suite/.#suite.json")).unwrap();
    project.adapter(&[]).exits(0);
    project.plumbline(&["lock", "suite"]).exits(0);
    assert_eq!(project.read("suite/manifest.json"), manifest);

    let mut pinned = project.json("suite/manifest.json");
    pinned["files"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "path": ".DS_Store", "sha256": plumbline::text::sha256("\0") }));
    project.write("suite/manifest.json", pinned.to_string());
    project.adapter(&[]).exits(0);
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_run_or_costs_no_other() {
    let project = Project::of(&[case("a", "A")]);
    for flags in [
        ["--junit", "results/", "--html", "i.html"],
        ["--junit", "out/j.xml", "--html", "out"],
        ["--junit", "/proc/j.xml", "--html", "i.html"],
    ] {
        project
            .run(&[&["--command", "sh -c 'touch ran; cat'"], &flags[..]].concat())
            .exits(2);
        assert!(!project.path("ran").exists(), "{flags:?}");
    }
    project
        .run(&[
            "--command",
            "cat",
            "--junit",
            "/dev/full",
            "--html",
            "i.html",
        ])
        .exits(2);
    assert!(project.path("i.html").exists());
}

#[test]
fn a_closed_stderr_changes_no_verdict() {
    let project = Project::of(&[case("a", "a")]);
    let adapter = unruly_as("adapter");
    for (words, exit) in [
        (&["run", "suite", "--adapter", &adapter, "--trace"][..], 0),
        (&["run", "nothing"], 2),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(
            project
                .command(PLUMBLINE, words)
                .stdout(Stdio::null())
                .stderr(writer)
                .status()
                .unwrap()
                .code(),
            Some(exit)
        );
    }
}

#[test]
fn a_report_is_not_refused_for_its_size() {
    let project = Project::empty();
    project.write("big.json", "{]");
    fs::File::options()
        .write(true)
        .open(project.path("big.json"))
        .unwrap()
        .set_len(300 << 20)
        .unwrap();
    project
        .plumbline(&["report", "big.json"])
        .exits(2)
        .never_says("past the limit");
}
