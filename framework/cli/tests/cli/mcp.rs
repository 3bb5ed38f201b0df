//! The `mcp` and `mcp-client` suites: what they call, what a server gets to see, and what an author is shown.

use plumbline_mcp_reference::{Server, TOKEN};
use serde_json::json;

use crate::support::*;

pub fn run(flags: &[&str]) -> Ran {
    Project::empty().run_suite("mcp", flags)
}

pub fn over_stdio(flags: &str) -> String {
    format!("'{PLUMBLINE}' reference mcp --stdio {flags}")
}

#[test]
fn valid_arguments_go_only_to_a_tool_that_the_user_names() {
    let server = Server::start(0).unwrap();
    let calls = |tool: &str| {
        server
            .calls()
            .into_iter()
            .filter(|(name, _)| name == tool)
            .map(|(_, arguments)| arguments)
            .collect::<Vec<_>>()
    };
    run(&["--base", server.url()])
        .exits(0)
        .says("name one with --allow-tool");
    assert!(
        ["status", "append_note", "toggle", "slow"]
            .iter()
            .all(|tool| calls(tool).is_empty())
    );
    assert!(
        !calls("add").is_empty()
            && calls("add")
                .iter()
                .all(|arguments| !(arguments["a"].is_number() && arguments["b"].is_number()))
    );

    let named = [
        "--base",
        server.url(),
        "--only",
        "http/output",
        "--only",
        "http/bad-input",
        "--allow-tool",
    ];
    run(&[&named[..], &[r#"append_note={"note":"a, b"},status"#]].concat())
        .exits(0)
        .says("2 passed");
    assert_eq!(
        calls("append_note"),
        vec![json!({ "note": "a, b" }); 2],
        "once with a session and once without, and never with bad input"
    );
    run(&[&named[..], &["add={}"]].concat())
        .exits(3)
        .says("its arguments break its schema");
    run(&[&named[..], &["append_note"]].concat())
        .exits(3)
        .says("no arguments are invented");
    run(&[&named[..], &["add={a:1}"]].concat()).refuses(&["--allow-tool", "not one JSON object"]);
}

#[test]
#[cfg(unix)]
fn a_tool_that_does_not_say_that_its_world_is_closed_gets_no_bad_input() {
    let project = Project::empty();
    let unhinted = r#"sed -u 's/"openWorldHint":false/"title":"t"/g'"#;
    project.write(
        "server.sh",
        format!("tee -a heard | {} | {unhinted}", over_stdio("")),
    );
    let ran = project
        .run_suite(
            "mcp",
            &[
                "--stdio",
                "sh server.sh",
                "--only",
                "stdio/bad-input",
                "--only",
                "stdio/ping",
            ],
        )
        .exits(0);
    assert!(
        ran.case("stdio/bad-input")["status"] == "skip"
            && !project.read("heard").contains("tools/call")
    );
}

#[test]
#[cfg(unix)]
fn the_cases_share_a_few_processes_that_get_a_minimal_environment() {
    for (flags, starts) in [
        (["--stdio", "sh server.sh --stdio"], 5),
        (["--start", "sh server.sh --port {port}"], 1),
    ] {
        let mut project = Project::empty();
        project.set("PRIVATE", "x").write(
            "server.sh",
            format!("env >> environment; exec '{PLUMBLINE}' reference mcp \"$@\""),
        );
        project
            .run_suite("mcp", &flags)
            .exits(0)
            .says("0 failed")
            .says("2026-07-28, 2025-11-25, 2025-06-18, 2025-03-26");
        assert!(!project.read("environment").contains("PRIVATE"));
        assert_eq!(
            project
                .read("environment")
                .lines()
                .filter(|line| line.starts_with("PATH="))
                .count(),
            starts
        );
    }
}

#[test]
#[cfg(unix)]
fn a_server_that_dies_or_is_silent_fails_with_its_log() {
    let ran = run(&["--stdio", "sh -c 'echo broken >&2; exit 4'"])
        .exits(1)
        .says("(exit code 4)")
        .says("| broken")
        .says("0 passed");
    assert_eq!(ran.case("stdio/cursors")["kind"], "crash");
    assert_eq!(ran.case("stdio/cursors")["gates"], true);
    let ran = run(&[
        "--stdio",
        &over_stdio("--mutant ends-at-unknown-method"),
        "--only",
        "stdio/u*",
    ])
    .exits(1);
    assert_eq!(
        [
            &ran.case("stdio/unknown-method")["kind"],
            &ran.case("stdio/unknown-tool")["status"]
        ],
        ["crash", "pass"]
    );
    run(&["--stdio", "sleep 60", "--timeout", "0.2"])
        .exits(1)
        .says("got no reply in time")
        .says("0 passed");
    run(&["--stdio", "no-such-server"]).refuses(&["--stdio", "no such executable"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_server_that_cannot_run_twice_is_tested_in_its_newest_revision() {
    let ran = run(&[
        "--stdio",
        &format!("flock --nonblock --no-fork lock {}", over_stdio("")),
    ]);
    ran.exits(0)
        .says("revisions over stdio: 2026-07-28\n")
        .says("only its newest revision was tested");
}

#[test]
fn a_fault_that_many_cases_see_is_shown_once_with_its_place_marked() {
    let shown = Project::empty()
        .plumbline(&[
            "run",
            "mcp",
            "--stdio",
            &over_stdio("--mutant null-next-cursor"),
        ])
        .exits(1);
    let shown = shown
        .says("spec     https://")
        .says("effect   A peer that validates");
    let lines: Vec<_> = shown.stdout.lines().collect();
    let at = lines
        .iter()
        .position(|line| line.starts_with("  message"))
        .unwrap();
    let marked: String = lines[at]
        .chars()
        .zip(lines[at + 1].chars())
        .filter(|(_, mark)| *mark == '^')
        .map(|(text, _)| text)
        .collect();
    assert_eq!(
        (
            marked.as_str(),
            lines.iter().filter(|line| line.starts_with("FAIL")).count()
        ),
        ("null", 1)
    );
}

#[test]
fn a_fault_that_every_case_meets_hides_no_other() {
    let project = Project::empty();
    let gate = |flags: &str, more: &[&str]| {
        let server = format!("sh -c \"echo banner; exec {}\"", over_stdio(flags));
        project.run_suite(
            "mcp",
            &[&["--stdio", &server, "--baseline", "known.json"], more].concat(),
        )
    };
    gate("", &["--bless", "--reason", "a banner"])
        .exits(0)
        .says("2 failed (2 known)");
    let ran = gate("--mutant ping-says-pong", &[]).exits(1);
    assert_eq!(ran.case("stdio/ping")["status"], "fail");
}

#[test]
fn a_revision_can_be_pinned() {
    let pinned = |revision, flags| {
        run(&[
            "--stdio",
            &over_stdio(flags),
            "--revision",
            revision,
            "--only",
            "stdio/envelope",
        ])
    };
    pinned("2025-06-18", "")
        .exits(0)
        .says("revisions over stdio: 2025-06-18\n");
    pinned("2025-06-18", "--variant only-2025-03-26")
        .exits(3)
        .says("does not speak 2025-06-18");
    pinned("2025-06-19", "").refuses(&["--revision", "2025-06-18"]);
}

#[test]
fn a_header_reaches_a_guarded_server_and_no_output() {
    let (server, header) = (
        Server::start_guarded(0).unwrap(),
        format!("Authorization: Bearer {TOKEN}"),
    );
    run(&["--base", server.url(), "--only", "http/ping"])
        .exits(3)
        .says("give a token with --header");
    run(&[
        "--base",
        server.url(),
        "--only",
        "http/ping",
        "--only",
        "http/auth-*",
        "--header",
        &header,
    ])
    .exits(0)
    .says("6 passed");
    let flags = [
        "--base",
        server.url(),
        "--only",
        "http/ping",
        "--header",
        "X-Team: red, green-and-blue",
        "--header",
        "Authorization: Bearer expired-token",
    ];
    let ran = run(&flags).exits(3);
    let all = format!("{}{}", ran.text, ran.report);
    assert!(
        all.contains("[redacted]")
            && !all.contains("green-and-blue")
            && !all.contains("expired-token")
    );
    run(&["--base", server.url(), "--header", "no-colon-secret"])
        .refuses(&["--header", "Name: value"])
        .never_says("no-colon-secret");
}

#[test]
#[cfg(unix)]
fn a_server_is_taken_from_the_file_that_clients_read() {
    let (mut project, server) = (Project::empty(), Server::start_guarded(0).unwrap());
    let script = format!(
        "test \"$MODE\" = 'on call' && test -f here && exec {}",
        over_stdio("")
    );
    let servers = json!({ "mcpServers": {
        "local": { "command": "sh", "args": ["-c", script], "env": { "MODE": "${UNSET:-on call}" }, "cwd": "inside", "disabled": false },
        "remote": { "type": "http", "url": server.url(), "headers": { "Authorization": "Bearer ${GIVEN}" } },
        "old": { "type": "sse", "url": server.url() },
        "asks": { "command": "${input:path}" },
    } });
    project.set("GIVEN", TOKEN).write("inside/here", "");
    project.write(
        "mcp.json",
        format!("\u{FEFF}{servers:#}").replace('\n', "\r\n"),
    );
    let chosen = |name| {
        project.run_suite(
            "mcp",
            &["--config", "mcp.json", "--server", name, "--only", "*/ping"],
        )
    };
    chosen("local").exits(0).says("mcp 2.1.0, local: pass");
    chosen("remote").exits(0).says("1 passed").never_says(TOKEN);
    chosen("old").refuses(&["mcp.json, server `old`", "retired"]);
    chosen("asks").refuses(&["${input:path}", "PLUMBLINE_INPUT_PATH"]);
    chosen("locale").refuses(&["mcp.json", "`local`"]);
    project
        .run_suite("mcp", &["--config", "mcp.json"])
        .refuses(&["--server: asks, local, old, remote"]);
}

#[test]
#[ignore = "takes minutes"]
fn slow_no_mutant_of_the_server_survives() {
    Project::empty().plumbline(&["audit", "mcp"]).exits(0);
}

#[test]
fn no_mutant_of_the_client_survives() {
    Project::empty()
        .plumbline(&["audit", "mcp-client"])
        .exits(0);
}

#[test]
#[cfg(unix)]
fn a_client_that_never_connects_passes_nothing() {
    Project::empty()
        .run_suite("mcp-client", &["--command", "true"])
        .exits(3)
        .says("sent nothing to the URL")
        .says("0 passed");
}
