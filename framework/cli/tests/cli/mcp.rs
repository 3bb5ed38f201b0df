//! The `mcp` suite: what it calls, and what a server gets to see.

use plumbline_mcp_reference::Server;

use crate::support::*;

fn run(flags: &[&str]) -> Ran {
    Project::empty().run_suite("mcp", flags)
}

#[test]
fn valid_arguments_go_only_to_a_read_only_tool_that_the_user_names() {
    let server = Server::start(0).unwrap();
    let called = |tool: &str| server.calls().into_iter().filter(|(name, _)| name == tool).count();
    run(&["--base", server.url()]).exits(0).says("13 passed").says("name a read-only one with --allow-tool");
    assert!(called("status") == 0 && called("add") > 0);
    assert!(server.calls().iter().all(|(_, arguments)| !(arguments["a"].is_number() && arguments["b"].is_number())));
    run(&["--base", server.url(), "--allow-tool", "status", "--allow-tool", "add"]).exits(0).says("15 passed");
    run(&["--base", server.url(), "--allow-tool", "append_note"]).exits(3).says("not marked read-only");
    assert_eq!((called("status"), called("append_note")), (2, 0));
}

#[test]
#[cfg(unix)]
fn a_server_is_started_with_a_minimal_environment_on_either_transport() {
    let mut project = Project::empty();
    project
        .set("PRIVATE", "x")
        .write("server.sh", format!("env > environment; exec '{PLUMBLINE}' reference mcp \"$@\""));
    for flags in [["--stdio", "sh server.sh --stdio"], ["--start", "sh server.sh --port {port}"]] {
        project.run_suite("mcp", &[&flags[..], &["--jobs", "1"]].concat()).exits(0).says("0 failed");
        assert!(project.read("environment").contains("PATH=") && !project.read("environment").contains("PRIVATE"));
    }
}

#[test]
#[cfg(unix)]
fn a_server_that_is_silent_or_dies_is_unverifiable_with_its_log() {
    run(&["--stdio", "sleep 60", "--timeout", "0.2"]).exits(3).says("got no reply in time").says("0 passed");
    run(&["--stdio", "sh -c 'echo broken >&2; exit 4'"]).exits(3).says("(exit code 4)").says("| broken");
    run(&["--stdio", "no-such-server"]).refuses(&["--stdio", "no such executable"]);
}

#[test]
fn no_mutant_survives() {
    Project::empty().plumbline(&["audit", "mcp"]).exits(0);
}
