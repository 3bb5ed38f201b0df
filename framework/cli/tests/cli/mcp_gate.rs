//! What the `mcp` suite holds a server to beyond the spec, and the files that name a server.

use serde_json::json;

use crate::mcp::over_stdio;
use crate::support::*;

#[test]
fn a_baseline_holds_what_the_server_offers_and_the_advice_that_it_follows() {
    let project = Project::empty();
    let gate = |flags: &str, more: &[&str]| {
        let server = over_stdio(flags);
        let only = [
            "--only",
            "stdio/contract",
            "--only",
            "stdio/cursors",
            "--only",
            "stdio/hosts",
        ];
        project.run_suite(
            "mcp",
            &[
                &["--stdio", &server, "--baseline", "known.json"],
                &only[..],
                more,
            ]
            .concat(),
        )
    };
    gate("--mutant echo-removed", &["--bless"]).exits(0);
    gate("", &[]).exits(0);
    gate("", &["--bless"]).exits(0);
    for (mutant, change) in [
        ("echo-removed", "tool echo is gone"),
        ("echo-argument-renamed", "the argument `message` is gone"),
        ("echo-needs-more", "is newly required"),
        ("bad-cursor-starts-over", "used to pass"),
    ] {
        gate(&format!("--mutant {mutant}"), &[])
            .exits(1)
            .says(change);
    }
}

#[test]
fn a_request_for_roots_that_only_falls_within_a_call_is_not_held_against_the_tool() {
    let project = Project::empty();
    let gate = |variant: &str, more: &[&str]| {
        let server = over_stdio(&format!("--variant {variant}"));
        let flags = [
            "--stdio",
            &server,
            "--allow-tool",
            "echo",
            "--baseline",
            "known.json",
        ];
        let only = [
            "--only",
            "stdio/contract-calls",
            "--only",
            "stdio/early-asking",
        ];
        project.run_suite("mcp", &[&flags[..], &only, more].concat())
    };
    gate("asks-for-roots-once", &["--bless"]).exits(0);
    gate("pings-first", &[]).exits(0);
}

#[test]
fn what_a_host_refuses_is_reported_and_gates_only_under_strict() {
    let server = over_stdio("--mutant tool-name-with-dot");
    let run = |profile| {
        let only = ["--only", "stdio/hosts", "--only", "stdio/ping"];
        Project::empty().run_suite(
            "mcp",
            &[&["--stdio", &server, "--profile", profile], &only[..]].concat(),
        )
    };
    run("default")
        .exits(0)
        .says("refused by Claude Desktop")
        .says("rename it");
    run("strict").exits(1);
}

#[test]
#[cfg(unix)]
fn each_hosts_file_is_read_as_that_host_writes_it() {
    let script = format!(
        "test \"$A$B$C\" = 12 && test -f here && exec {}",
        over_stdio("")
    );
    let entry = |more| with(json!({ "command": "sh", "args": ["-c", script] }), more);
    let plain = entry(json!({ "env": { "A": "1", "B": 2 }, "alwaysAllow": [] }));
    let of_editor = entry(json!({
        "type": "stdio", "envFile": "${workspaceFolder}/.env", "env": { "B": "${input:b}", "C": null },
    }));
    let inputs = json!([{ "id": "b", "type": "promptString", "default": "2" }]);
    let project = Project::empty();
    project.write("here", "");
    project.write(".env", "# local\nexport A=\"1\"\nC=3\n");
    let here = project
        .path("")
        .canonicalize()
        .unwrap()
        .display()
        .to_string();
    let ping = |file| project.run_suite("mcp", &["--config", file, "--only", "stdio/ping"]);
    for (file, text) in [
        (
            ".vscode/mcp.json",
            format!("// mine\n{{\"inputs\": {inputs}, \"servers\": {{\"s\": {of_editor},}},}}"),
        ),
        (
            ".cursor/mcp.json",
            json!({ "mcpServers": { "s": plain } }).to_string(),
        ),
        (
            ".claude.json",
            json!({ "projects": { here: { "mcpServers": { "s": plain } } } }).to_string(),
        ),
        (
            "claude_desktop_config.json",
            json!({ "mcpServers": { "s": plain }, "preferences": {} }).to_string(),
        ),
    ] {
        project.write(file, text);
        ping(file).exits(0).says("1 passed");
    }
    let sandboxed = json!({ "servers": { "s": entry(json!({ "sandboxEnabled": true })) } });
    project.write("other.json", sandboxed.to_string());
    ping("other.json").refuses(&["`sandboxEnabled`"]);
}

#[test]
#[ignore = "needs the spec's text"]
fn with_the_spec_each_must_has_a_tested_clause_or_a_reason() {
    let spec = std::env::var("PLUMBLINE_MCP_SPEC").expect("PLUMBLINE_MCP_SPEC is not set");
    let coverage = |suite, text: &str| {
        Project::empty().plumbline(&["coverage", suite, "--sources", text, "--json"])
    };
    for revision in ["2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"] {
        for suite in ["mcp", "mcp-client"] {
            let found = coverage(suite, &format!("{spec}/{revision}/text")).json();
            let musts = &found["musts"];
            assert_eq!(
                [&musts["open"], &musts["without_case"]],
                [0, 0],
                "{suite} {revision}"
            );
            assert_eq!(found["faults"], json!([]), "{suite} {revision}");
            assert_ne!(musts["tested"], 0);
        }
    }
    coverage("mcp", &format!("{spec}/2025-03-26")).says("name the folder below this one");
}
