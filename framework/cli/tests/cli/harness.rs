//! The `cargo test` harness: its trials, libtest's flags, and the mistakes that would otherwise be green.

use serde_json::json;

use crate::support::*;

fn project() -> Project {
    let deep = with(case("b/deep", "d"), json!({ "requires": ["deep"] }));
    Project::new(
        json!({ "capabilities": [{ "id": "deep", "reason": "depth is optional" }] }),
        &[case("a/one", "x"), case("a/two", "y"), deep],
    )
}

fn trials(ran: &Ran) -> Vec<String> {
    let lines = ran
        .stdout
        .lines()
        .filter_map(|line| line.strip_prefix("test upper::unruly::"));
    lines
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect()
}

#[test]
fn every_case_is_a_trial_in_a_stable_order_and_a_skip_gives_its_reason() {
    let expected = [
        "a/one ... ok",
        "a/two ... ok",
        "b/deep ... ignored (needs `deep`: depth is optional)",
        "gate ... ok",
    ];
    for flags in [
        &[][..],
        &["--nocapture"],
        &["--no-capture"],
        &["--test-threads", "4"],
        &["--include-ignored"],
        &["--show-output", "--color", "never"],
    ] {
        assert_eq!(
            trials(&project().harness(flags).exits(0).says("skips by reason")),
            expected,
            "{flags:?}"
        );
    }
}

#[test]
fn a_failure_shows_its_clause_input_diff_and_a_command_that_reruns_it() {
    let mut project = project();
    let ran = project
        .set("UNRULY_BUG", "y=Y\u{200B}")
        .harness(&[])
        .exits(101)
        .says("failures by clause")
        .never_says("\u{1b}");
    let ran = ran
        .says("U-1 (must) Letters become capitals.")
        .says("input    y")
        .says("- Y\n")
        .says("+ Y<U+200B>");
    let rerun = ran.case("a/two")["rerun"]
        .as_str()
        .unwrap()
        .strip_prefix("cargo test -p fixture -- ")
        .unwrap();
    assert_eq!(
        trials(
            &project
                .harness(&rerun.split(' ').collect::<Vec<_>>())
                .exits(101)
        ),
        ["a/two ... FAILED"]
    );
}

#[test]
fn filters_work_as_in_libtest() {
    let project = project();
    let names = |flags: &[&str]| {
        trials(&project.harness(flags).exits(0))
            .iter()
            .map(|trial| trial.split(' ').next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(names(&["a/"]), ["a/one", "a/two"]);
    assert_eq!(names(&["one", "gate"]), ["a/one", "gate"]);
    assert_eq!(
        names(&["--skip", "a/one", "--skip=deep"]),
        ["a/two", "gate"]
    );
    assert_eq!(names(&["--exact", "upper::unruly::a/two"]), ["a/two"]);
    assert_eq!(names(&["--ignored"]), ["b/deep"]);
    assert!(names(&["--exact", "a/two"]).is_empty());
    project
        .harness(&["nothing"])
        .exits(0)
        .says("4 filtered out");
    for only_skips in [&["deep"][..], &["--exact", "upper::unruly::b/deep"]] {
        project
            .harness(only_skips)
            .exits(101)
            .says("nothing was tested");
    }
}

#[test]
fn listing_runs_no_case_and_marks_skips_as_ignored() {
    let mut project = project();
    project.set("UNRULY_ALWAYS", "fickle");
    assert_eq!(
        project
            .harness(&["--list", "--format", "terse"])
            .exits(0)
            .stdout
            .lines()
            .count(),
        4
    );
    assert_eq!(
        project
            .harness(&["--list", "--format", "terse", "--ignored"])
            .exits(0)
            .stdout,
        "upper::unruly::b/deep: test\n"
    );
    assert!(!project.path("happened-once").exists());
}

#[test]
fn json_output_stays_json_though_the_binding_prints() {
    let ran = Project::of(&[case("noisy", "print")])
        .harness(&["--format", "json", "-Z", "unstable-options"])
        .exits(0);
    assert_eq!(
        ran.stdout
            .lines()
            .filter(|line| serde_json::from_str::<serde_json::Value>(line)
                .unwrap()
                .is_object())
            .count(),
        6
    );
}

#[test]
fn under_nextest_a_forced_skip_fails_and_blessing_is_refused() {
    let mut project = project();
    project
        .set("NEXTEST", "1")
        .harness(&["--exact", "upper::unruly::b/deep", "--ignored"])
        .exits(101)
        .says("cannot run");
    project
        .set("PLUMBLINE_BLESS", "1")
        .harness(&[])
        .refuses(&["nextest", "cargo test"]);
}

#[test]
fn no_binding_or_two_with_one_name_fail_and_say_how_to_mend_it() {
    let mut project = project();
    project
        .set("UNRULY_NAMES", "")
        .harness(&[])
        .refuses(&["no binding is registered", "plumbline::bind!"]);
    project
        .set("UNRULY_NAMES", "twin twin")
        .harness(&[])
        .refuses(&["two bindings", "`twin`", "main.rs:", "rename one"]);
    project
        .set("UNRULY_NAMES", "a::b")
        .harness(&[])
        .refuses(&["invalid binding name"]);
}

#[test]
fn a_run_of_only_skips_fails_the_gate() {
    let only = json!({ "id": "id", "clauses": ["U-1"], "seam": "identifier", "kind": "k", "input": "", "expect": { "value": "v" } });
    let project = Project::of(&[only]);
    let advice = "serve a seam, or declare a capability";
    assert_eq!(
        trials(&project.harness(&[]).exits(101).says(advice)),
        [
            "id ... ignored (the binding has no identifier seam)",
            "gate ... FAILED"
        ]
    );
    project
        .harness(&["--exact", "upper::unruly::gate"])
        .exits(101)
        .says(advice);
    project.adapter(&[]).exits(3).says(advice);
}

#[test]
fn bad_options_are_refused() {
    project()
        .harness(&["--test-threads", "0"])
        .refuses(&["--test-threads"]);
    for (name, value) in [
        ("PLUMBLINE_TIMEOUT", "soon"),
        ("PLUMBLINE_SHARD", "3/2"),
        ("PLUMBLINE_BLESS", "maybe"),
        ("PLUMBLINE_JOBS", "-1"),
    ] {
        project()
            .set(name, value)
            .harness(&[])
            .refuses(&[name, value]);
    }
}

#[test]
fn a_green_run_prints_just_what_libtest_mimic_does() {
    let off = with(case("é/off", "b"), json!({ "disabled": "for\tnow" }));
    let project = Project::of(&[case("a-longer-name", "a"), off]);
    project.harness(&["--logfile", "log"]).exits(0);
    let log = project.read("log");
    let (before_time, _) = log.split_once("finished in").unwrap();
    assert!(
        before_time.contains("ignored (for")
            && project
                .harness(&[])
                .exits(0)
                .stdout
                .starts_with(before_time),
        "{log}"
    );
}

#[test]
fn nocapture_shows_what_a_passing_case_prints_and_terse_goes_with_quiet() {
    let project = Project::of(&[case("a", "print")]);
    project.harness(&[]).exits(0).never_says("a stray line");
    for flag in ["--nocapture", "--no-capture"] {
        project.harness(&[flag]).exits(0).says("a stray line");
    }
    project
        .harness(&["-q", "--format", "terse"])
        .exits(0)
        .says("2 passed");
}

#[test]
#[cfg(unix)]
fn workers_run_under_cargos_target_runner() {
    let mut project = Project::of(&[case("a", "a")]);
    project.write("target/deps/keep", "");
    std::fs::copy(unruly(), project.path("target/deps/test")).unwrap();
    project.set("CARGO_MANIFEST_DIR", ".");
    let run = || project.reporting(project.command("env", &["target/deps/test"]));
    run().exits(0);
    project.write(
        ".cargo/config.toml",
        "[target.'cfg(unix)']\nrunner = ['env', 'UNRULY_BUG=a=under']\n",
    );
    run().exits(101).says("+ under");
}
