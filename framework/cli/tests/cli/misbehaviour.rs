//! No false green: whatever a binding does, the guilty case is named and the others keep their verdicts.

use serde_json::{Value, json};

use crate::support::*;

/// The suspect stands in the middle of a pipelined batch, with one honest failure after it.
fn around(suspect: Value) -> Project {
    let mut cases: Vec<_> = (0..60)
        .map(|at| case(&format!("fine/{at}"), &format!("fine {at}")))
        .collect();
    cases.insert(17, suspect);
    cases.insert(
        25,
        with(
            case("honest", "x"),
            json!({ "clauses": ["U-2"], "expect": { "output": "y" } }),
        ),
    );
    let clauses = json!([{ "id": "U-1", "level": "must", "text": "One." }, { "id": "U-2", "level": "should", "text": "Two." }]);
    let mut project = Project::new(json!({ "clauses": clauses }), &cases);
    project.set("PLUMBLINE_TIMEOUT", "2");
    project
}

#[track_caller]
fn blames(project: &Project, ran: Ran, code: i32, result: &str) -> Ran {
    let suspect = (result != "pass").then(|| format!("suspect: {result}"));
    assert_eq!(
        ran.others(),
        suspect
            .into_iter()
            .chain(["honest: mismatch".to_owned()])
            .collect::<Vec<_>>(),
        "{}",
        ran.text
    );
    project.assert_nothing_is_left();
    ran.exits(code)
}

/// One test for each way in and misdeed: the exit code, and the suspect's result.
macro_rules! misdeeds {
    ($way:ident = $run:expr; $($name:ident: $input:literal => $code:literal $result:literal,)*) => {
        mod $way {
            use super::*;
            $(#[test]
            fn $name() {
                let (project, run): (_, fn(&Project) -> Ran) = (around(case("suspect", $input)), $run);
                blames(&project, run(&project), $code, $result);
            })*
        }
    };
}

misdeeds! { a_rust_binding_that = |project| project.harness(&[]);
    behaves_passes: "calm" => 0 "pass",
    panics_crashes: "panic" => 101 "crash",
    aborts_crashes: "abort" => 101 "crash",
    overflows_its_stack_crashes: "overflow" => 101 "crash",
    exits_with_0_crashes: "exit" => 101 "crash",
    hangs_times_out: "hang" => 101 "timeout",
    floods_its_output_times_out: "flood" => 101 "timeout",
    prints_passes: "print" => 0 "pass",
    reads_stdin_passes: "read" => 0 "pass",
    returns_its_own_error_is_unverifiable: "error" => 101 "unverifiable",
    is_wrong_once_is_flaky: "fickle" => 101 "flaky",
    leaves_a_child_crashes: "fork" => 101 "crash",
}

misdeeds! { an_adapter_that = |project| project.adapter(&["--timeout", "2"]);
    behaves_passes: "calm" => 0 "pass",
    panics_crashes: "panic" => 1 "crash",
    aborts_crashes: "abort" => 1 "crash",
    overflows_its_stack_crashes: "overflow" => 1 "crash",
    exits_with_0_crashes: "exit" => 1 "crash",
    hangs_times_out: "hang" => 1 "timeout",
    leaves_a_child_holding_its_pipes_crashes: "fork" => 1 "crash",
    floods_its_output_is_unverifiable: "flood" => 3 "unverifiable",
    prints_before_its_reply_is_unverifiable: "print" => 3 "unverifiable",
    prints_after_its_reply_is_unverifiable: "afterword" => 3 "unverifiable",
    replies_twice_is_unverifiable: "twice" => 3 "unverifiable",
    gives_the_wrong_id_is_unverifiable: "wrong-id" => 3 "unverifiable",
    gives_two_answers_is_unverifiable: "two-answers" => 3 "unverifiable",
    gives_no_answer_is_unverifiable: "no-answer" => 3 "unverifiable",
    gives_bad_base64_is_unverifiable: "not-base64" => 3 "unverifiable",
    gives_an_array_is_unverifiable: "array" => 3 "unverifiable",
    nests_too_deep_is_unverifiable: "nested" => 3 "unverifiable",
    reports_its_own_error_is_unverifiable: "error" => 3 "unverifiable",
    is_wrong_once_is_flaky: "fickle" => 3 "flaky",
    rejects_with_a_lone_surrogate_is_still_heard: "surrogate" => 1 "rejected-valid",
}

misdeeds! { a_command_that = |project| project.run(&["--command", &unruly_as("command"), "--reject-exit", "3", "--timeout", "2"]);
    behaves_passes: "calm" => 0 "pass",
    panics_crashes: "panic" => 1 "crash",
    aborts_crashes: "abort" => 1 "crash",
    exits_with_0_mismatches: "exit" => 1 "mismatch",
    hangs_times_out: "hang" => 1 "timeout",
    leaves_a_child_holding_its_pipes_crashes: "fork" => 1 "crash",
    floods_its_output_is_unverifiable: "flood" => 3 "unverifiable",
    is_wrong_once_is_flaky: "fickle" => 3 "flaky",
}

#[test]
fn a_crash_on_an_invalid_input_is_not_a_rejection() {
    let project = around(refusal("suspect", "panic"));
    blames(&project, project.harness(&[]), 101, "crash").says("the binding's last words");
    blames(&project, project.adapter(&[]), 1, "crash").says("the binding's last words");
    blames(
        &project,
        project.run(&["--command", &unruly_as("command"), "--reject-exit", "3"]),
        1,
        "crash",
    );
}

#[test]
fn a_death_that_no_replay_repeats_makes_the_run_incomplete() {
    let project = around(case("suspect", "brittle"));
    blames(&project, project.adapter(&[]), 3, "pass")
        .says("`suspect` was the first unanswered case");
    std::fs::remove_file(project.path("happened-once")).unwrap();
    blames(&project, project.harness(&["--skip", "gate"]), 101, "pass")
        .says("`suspect` was the first unanswered case");
}

#[test]
fn output_after_the_very_last_reply_is_noticed() {
    let ran = Project::of(&[case("first", "a"), case("last", "afterword")])
        .adapter(&["--jobs", "1"])
        .exits(3);
    assert_eq!(ran.others(), ["last: unverifiable"]);
}

#[test]
fn a_failure_caused_by_an_earlier_case_is_flaky_even_when_the_gate_runs_alone() {
    let project = Project::of(&[case("poison", "poison"), case("victim", "victim")]);
    assert_eq!(
        project
            .harness(&["--test-threads", "1"])
            .exits(101)
            .others(),
        ["victim: flaky"]
    );
    project
        .harness(&["--test-threads", "1", "--exact", "upper::unruly::gate"])
        .exits(101)
        .says("victim");
}

/// Each start leaves a pid, so the number of starts bounds the number of timeouts waited for.
#[test]
fn an_adapter_that_dies_or_hangs_on_every_case_is_given_up_on() {
    for (misdeed, kind, most_starts) in [("hang", "timeout", 14), ("abort", "crash", 40)] {
        let mut project = Project::of(
            &(0..500)
                .map(|at| case(&format!("case/{at}"), "a"))
                .collect::<Vec<_>>(),
        );
        let ran = project
            .set("UNRULY_ALWAYS", misdeed)
            .adapter(&["--timeout", "0.5", "--jobs", "2"])
            .exits(1)
            .says("not attempted");
        assert!(ran.others().iter().any(|result| result.ends_with(kind)));
        assert_eq!(ran.others().len(), 500);
        assert!(std::fs::read_dir(project.path("pids")).unwrap().count() <= most_starts);
        project.assert_nothing_is_left();
    }
}

#[test]
fn a_long_run_of_crashes_does_not_cost_the_other_cases_their_verdicts() {
    let cases: Vec<_> = (0..60)
        .map(|at| {
            case(
                &format!("case/{at}"),
                if at < 30 { "abort" } else { "fine" },
            )
        })
        .collect();
    let ran = Project::of(&cases).adapter(&["--jobs", "1"]).exits(1);
    assert_eq!(
        ran.others(),
        (0..30)
            .map(|at| format!("case/{at}: crash"))
            .collect::<Vec<_>>()
    );
}

#[test]
fn more_failures_than_get_a_worker_each_are_still_all_repeated() {
    let cases: Vec<_> = (0..530)
        .map(|at| {
            with(
                case(&format!("case/{at}"), "a"),
                json!({ "expect": { "output": "b" } }),
            )
        })
        .collect();
    let ran = Project::of(&cases).adapter(&[]).exits(1);
    assert!(ran.cases().iter().all(|case| case["status"] == "fail" && case["attempts"].as_array().unwrap().len() == 2));
}

#[cfg(target_os = "linux")]
#[test]
fn no_process_outlives_an_interrupt() {
    use std::os::unix::process::ExitStatusExt;
    let (adapter, command) = (unruly_as("adapter"), unruly_as("command"));
    let ways: [(std::path::PathBuf, &[&str]); 3] = [
        (unruly(), &[]),
        (PLUMBLINE.into(), &["run", "suite", "--adapter", &adapter]),
        (PLUMBLINE.into(), &["run", "suite", "--command", &command]),
    ];
    for ((program, args), (name, number)) in ways
        .iter()
        .flat_map(|way| [(way, ("INT", 2)), (way, ("TERM", 15))])
    {
        let project = Project::of(&[case("stuck", "fork hang")]);
        let mut child = project.command(program, args).spawn().unwrap();
        assert!(eventually(|| project.path("forked").exists()));
        Ran::of(&mut project.command("sh", &["-c", &format!("kill -{name} {}", child.id())]))
            .exits(0);
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        project.assert_nothing_is_left();
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_worker_dies_when_the_run_is_killed_outright() {
    let project = Project::of(&[case("stuck", "hang")]);
    let mut child = project.command(unruly(), &[]).spawn().unwrap();
    assert!(eventually(|| std::fs::read_dir(project.path("pids"))
        .unwrap()
        .count()
        == 2));
    std::thread::sleep(std::time::Duration::from_millis(200));
    child.kill().unwrap();
    child.wait().unwrap();
    project.assert_nothing_is_left();
}

#[test]
fn a_scripted_check_cannot_pass_without_an_answer_or_over_a_crash() {
    let scripted =
        |name: &str| json!({ "id": name, "clauses": ["U-1"], "seam": "codec", "check": name });
    let ran = Project::of(&["asks-nothing", "panics", "swallows", "restarts"].map(scripted))
        .harness(&[])
        .exits(101);
    assert_eq!(
        ran.others(),
        [
            "asks-nothing: unverifiable",
            "panics: unverifiable",
            "swallows: crash"
        ]
    );
}

#[test]
fn in_process_a_panic_is_still_a_crash_and_an_exit_is_not_green() {
    let mut project = around(case("suspect", "panic"));
    project.set("PLUMBLINE_IN_PROCESS", "1");
    blames(&project, project.harness(&[]), 101, "crash");
    assert_eq!(std::fs::read_dir(project.path("pids")).unwrap().count(), 1);
    project
        .set("UNRULY_ALWAYS", "exit")
        .harness(&[])
        .exits(1)
        .says("ended the process");
}
