//! Slips with reports and live services that would cost a file, a secret or a check.

use serde_json::json;

use crate::claims::{catalogue, claim, run};
use crate::servers::*;
use crate::support::*;

#[test]
fn json_before_an_input_does_not_replace_it() {
    let project = Project::of(&[case("a", "a")]);
    project.adapter(&[]).exits(0);
    let report = project.read("report.json");
    project.write("other.json", &report);
    project.write("claims.yaml", "mine");
    project
        .plumbline(&["run", "--json", "claims.yaml"])
        .refuses(&["looks like an input"]);
    project
        .plumbline(&["report", "--json", "other.json", "report.json"])
        .refuses(&["looks like an input"]);
    assert_eq!(
        [project.read("claims.yaml"), project.read("other.json")],
        ["mine", &report]
    );
    project
        .plumbline(&["report", "report.json", "--json", "other.json"])
        .exits(0);
    project
        .plumbline(&["report", "claims.yaml"])
        .refuses(&["this is not a report"]);
    project
        .plumbline(&["run", "claims.yml"])
        .refuses(&["no such file"]);
}

#[test]
fn a_misspelt_schema_keyword_is_refused_at_any_depth_but_a_property_may_have_any_name() {
    let server = Mock::always(200, r#"{"n": 1}"#);
    let ran = |inner| {
        let schema =
            json!({ "x-note": 1, "allOf": [{ "properties": { "n": inner, "requried": true } }] });
        run(
            &catalogue(
                &server,
                json!({}),
                &[with(
                    claim("aa"),
                    json!({ "check": "schema", "with": { "schema": schema } }),
                )],
            ),
            &[],
        )
    };
    ran(json!({ "minimum": 1, "const": 1 })).exits(0);
    ran(json!({ "minimun": 2 })).refuses(&["did you mean `minimum`"]);
}

#[test]
fn a_case_that_lacks_its_variable_cannot_be_blessed() {
    let (open, closed) = (
        Mock::always(200, r#"{"n": 1}"#),
        Mock::always(200, r#"{"n": 2}"#),
    );
    let endpoints = json!({ "open": { "url": open.base }, "closed": { "url": closed.base, "headers": { "Key": { "env": "KEY" } } } });
    let claims = ["open", "closed"].map(|name| with(claim(name), json!({ "endpoint": name })));
    let mut project = catalogue(&open, json!({ "endpoints": endpoints }), &claims);
    let bless = [
        "--baseline",
        "baseline.json",
        "--bless",
        "--reason",
        "known",
    ];
    run(project.set("KEY", "sesame"), &bless).exits(0);
    let pinned = project.read("baseline.json");
    run(project.set("KEY", ""), &bless)
        .exits(3)
        .says("the variable KEY is not set");
    assert_eq!(project.read("baseline.json"), pinned);
}

#[test]
fn a_secret_in_a_command_line_or_a_literal_authorization_reaches_no_report() {
    let project = Project::empty();
    let server = format!("env API_KEY=open-sesame '{PLUMBLINE}' reference mcp");
    for (flag, how) in [("--stdio", "--stdio"), ("--start", "--port {port}")] {
        let ran = project
            .run_suite(
                "mcp",
                &[flag, &format!("{server} {how}"), "--only", "*/handshake"],
            )
            .exits(0);
        assert_eq!(ran.report["runs"][0]["binding"]["name"], "plumbline");
        assert!(
            project.read("report.json").contains("API_KEY=[redacted]")
                && !project.read("report.json").contains("sesame")
        );
    }
    let server = Mock::always(200, r#"{"n": 1}"#);
    let endpoints = json!({ "api": { "url": server.base, "headers": { "Authorization": { "text": "Bearer sesame" } } } });
    let project = catalogue(&server, json!({ "endpoints": endpoints }), &[claim("aa")]);
    run(&project, &[]).exits(0).says("requests: 1");
    assert!(!project.read("report.json").contains("sesame"));
}

#[test]
fn a_base_that_repeats_the_path_is_understood_or_named() {
    let server = Mock::always(200, r#"{"n": 1}"#);
    let url = format!("{}/v1", server.base);
    let project = catalogue(
        &server,
        json!({ "endpoints": { "api": { "url": url } } }),
        &[claim("aa")],
    );
    for base in [&url, &server.base] {
        run(&project, &["--base", base]).exits(0);
    }
    assert_eq!(server.targets(), ["/v1/aa"; 2]);
    project
        .run_suite(
            "monitor",
            &["--base", &format!("{}/mp/v0", server.base), "--only", "C01"],
        )
        .exits(3)
        .says("leave that out");
}

#[test]
fn yaml_keeps_no_as_text_and_an_error_in_a_claim_names_its_own_line() {
    let server = Mock::always(200, r#"{"country": "NO"}"#);
    let project = Project::empty();
    let ran = |parameters: &str| {
        let text = format!(
            "format: plumbline-catalogue/1\nname: a\nversion: '1'\nbudget: 2\nendpoints: {{api: {{url: '{}'}}}}\nclaims:\n\
             - id: home\n  title: home\n  expected: home\n  kind: http\n  risk: read-only\n  check: value\n  \
             source: {{url: 'https://docs.example', path: home, measuredAt: '2026-01-01T00:00:00Z'}}\n  with: {parameters}\n",
            server.base
        );
        project.write("claims.yaml", text);
        project.run_suite("claims.yaml", &[])
    };
    ran("{json: {/country: NO}}").exits(0);
    ran("{jsno: {}}").refuses(&["claims.yaml:14", "did you mean `json`"]);
    ran("{json: {/a: 1, /a: 2}}")
        .refuses(&["keep one of the two"])
        .never_says("Policy");
}

#[test]
fn https_to_a_plain_server_is_unverifiable() {
    let server = Reference::start("flop", &[]);
    let base = server.base.replace("http:", "https:");
    Project::empty()
        .run_suite("monitor", &["--base", &base, "--only", "C01"])
        .exits(3)
        .says("no reply from the server");
}
