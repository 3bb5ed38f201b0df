//! The `mcp` suite against two published servers, each judged by its committed baseline.

use crate::support::*;

fn file(name: &str) -> String {
    repository()
        .join(".ci/mcp")
        .join(name)
        .display()
        .to_string()
}

fn server(name: &str) -> String {
    file(&format!(
        "node_modules/@modelcontextprotocol/server-{name}/dist/index.js"
    ))
}

#[test]
#[ignore = "needs `npm ci` in .ci/mcp"]
fn server_everything_over_http_matches_its_baseline() {
    let start = format!(
        "node -r '{}' '{}' streamableHttp",
        file("loopback.cjs"),
        server("everything")
    );
    let judged = [
        "--timeout",
        "60",
        "--baseline",
        &file("server-everything.json"),
    ];
    let flags = [
        &["--start", &start, "--allow-tool", "get-structured-content"],
        &judged[..],
    ]
    .concat();
    Project::empty()
        .run_suite("mcp", &flags)
        .exits(0)
        .says("known)");
}

#[test]
#[ignore = "needs `npm ci` in .ci/mcp"]
fn server_memory_over_stdio_matches_its_baseline() {
    let project = Project::empty();
    let start = format!(
        "env MEMORY_FILE_PATH='{}' node '{}'",
        project.path("memory").display(),
        server("memory")
    );
    let judged = ["--timeout", "60", "--baseline", &file("server-memory.json")];
    let flags = [
        &[
            "--stdio",
            &start,
            "--allow-tool",
            "read_graph,search_nodes,open_nodes",
        ],
        &judged[..],
    ]
    .concat();
    project.run_suite("mcp", &flags).exits(0).says("known)");
}
