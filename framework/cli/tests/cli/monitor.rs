//! The `monitor` suite against servers that are already running, and servers that are not as they should be.

use serde_json::Value;

use crate::servers::*;
use crate::support::*;

fn run(base: &str, flags: &[&str]) -> Ran {
    Project::empty().run_suite("monitor", &[&["--base", base], flags].concat())
}

fn upstream(base: &str, flags: &[&str]) -> Ran {
    run(base, &[&["--profile", "upstream"], flags].concat())
}

#[test]
fn the_reference_passes_every_default_check_and_they_cover_71_statements() {
    let ran = Project::empty()
        .run_suite("monitor", &["--self"])
        .exits(0)
        .says("139 passed, 0 failed, 0 skipped");
    let passed = ran.cases().iter().filter(|case| case["status"] == "pass");
    let covered: std::collections::BTreeSet<_> = passed
        .flat_map(|case| case["clauses"].as_array().unwrap())
        .map(Value::to_string)
        .collect();
    assert_eq!(covered.len(), 71);
}

#[test]
fn with_retention_off_30_pass_and_only_c17_skips() {
    let server = Reference::start("monitor", &[]);
    assert!(
        server
            .first_line
            .starts_with(&format!("listening {}/mp/v0,", server.base))
    );
    upstream(&server.base, &[])
        .exits(0)
        .says("30 passed, 0 failed, 1 skipped")
        .says("the server has kept everything")
        .says("- C17");
}

#[test]
fn every_check_passes_twice_on_one_server_and_c17_needs_no_token_once_the_floor_has_risen() {
    let server = Reference::start(
        "monitor",
        &["--allow-admin=sesame", "--registration-token", "welcome"],
    );
    let registered = ["--registration-token", "welcome"];
    run(
        &server.base,
        &[&registered[..], &["--admin-token", "sesame"]].concat(),
    )
    .exits(0)
    .says("128 passed, 0 failed, 11 skipped");
    run(&server.base, &registered)
        .exits(0)
        .says("126 passed, 0 failed, 13 skipped");
}

#[test]
fn a_shard_never_compacts_a_server_that_it_shares() {
    let server = Reference::start("monitor", &["--allow-admin=sesame"]);
    let shards = ["1/2", "2/2"].map(|shard| {
        run(
            &server.base,
            &["--admin-token", "sesame", "--only", "C17", "--shard", shard],
        )
        .text
    });
    assert!(shards.concat().contains("other shards may be using it"));
    run(&server.base, &["--only", "C17"]).says("has kept everything");
}

#[test]
fn a_wrong_token_is_an_error_and_never_a_skip() {
    let server = Reference::start(
        "monitor",
        &["--allow-admin=sesame", "--registration-token", "welcome"],
    );
    let mut project = Project::empty();
    project
        .set("PLUMBLINE_REGISTRATION_TOKEN", "welcome")
        .set("PLUMBLINE_ADMIN_TOKEN", "guessed");
    let ran = project
        .run_suite("monitor", &["--base", &server.base, "--only", "C17"])
        .exits(3)
        .says("refuses the admin token");
    assert_eq!(ran.case("C17")["status"], "unverifiable");
    run(
        &server.base,
        &["--only", "C05", "--registration-token", "guessed"],
    )
    .exits(3)
    .says("give the right --registration-token");
}

#[test]
fn checks_on_given_subjects_take_turns_and_release_what_they_claim() {
    let server = Reference::start("monitor", &[]);
    for _ in 0..2 {
        upstream(&server.base, &["--subjects", "a,b,c"])
            .exits(0)
            .says("30 passed");
    }
}

#[test]
fn the_default_checks_demand_none_of_upstreams_departures_and_the_strict_ones_find_them() {
    let strict = format!("'{PLUMBLINE}' reference monitor --strict --port {{port}}");
    Project::empty()
        .run_suite("monitor", &["--start", &strict])
        .exits(0)
        .says("125 passed, 0 failed");
    let lax = Reference::start("monitor", &["--allow-admin=sesame"]);
    run(
        &lax.base,
        &[
            "--profile",
            "strict",
            "--only",
            "strict/*",
            "--admin-token",
            "sesame",
        ],
    )
    .exits(1)
    // Only a variant has the habit that `strict/never-pulled` finds.
    .says("1 passed, 10 failed");
}

#[test]
fn a_failure_keeps_its_requests_and_no_output_holds_a_token() {
    let project = Project::empty();
    let flags = [
        "--only",
        "C22",
        "--registration-token",
        "open/sesame",
        "--markdown",
        "r.md",
        "--html",
        "r.html",
        "--junit",
        "r.xml",
        "--trace",
    ];
    let mutant = "ignores-the-cursor";
    let ran = project
        .run_suite("monitor", &[&["--binding", mutant], &flags[..]].concat())
        .exits(1)
        .never_says("sesame");
    let evidence = ran.report["runs"][0]["evidence"].as_array().unwrap();
    let created: Value = serde_json::from_str(evidence[0]["response"].as_str().unwrap()).unwrap();
    assert_eq!(created["owner_token"], "[redacted]");
    assert!(
        evidence
            .iter()
            .filter_map(|exchange| exchange["headers"].get("authorization"))
            .all(|header| header == "Bearer [redacted]")
    );
    assert_eq!(
        ran.case("C22")["attempts"]
            .as_array()
            .unwrap()
            .iter()
            .map(|attempt| attempt["evidence"].as_array().unwrap().len())
            .sum::<usize>(),
        evidence.len()
    );
    assert!(
        ["report.json", "r.md", "r.html", "r.xml"]
            .iter()
            .all(|file| !project.read(file).contains("sesame"))
    );
}

#[test]
fn a_server_that_is_gone_stalls_or_speaks_no_json_never_hangs_or_passes() {
    let gone = Reference::start("monitor", &[]).base.clone();
    upstream(&gone, &[])
        .exits(3)
        .says("0 passed, 0 failed, 31 unverifiable");
    upstream(&Mock::new(|_| Vec::new()).base, &["--timeout", "0.3"])
        .exits(3)
        .says("no whole response within 300ms")
        .says("31 unverifiable");
    upstream(&Mock::always(200, "<html>").base, &[])
        .exits(1)
        .says("is not JSON")
        .says("0 passed, 31 failed");
    upstream(
        &Mock::always(500, r#"{"code":"INVALID","error":""}"#).base,
        &[],
    )
    .exits(1)
    .says("the server broke")
    .says("0 passed, 31 failed");
}

#[test]
#[ignore = "takes minutes"]
fn slow_no_mutant_survives() {
    Project::empty().plumbline(&["audit", "monitor"]).exits(0);
}
