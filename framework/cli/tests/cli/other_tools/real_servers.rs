//! Python's own HTTP server: behind TLS with a private authority, and slow to warm up.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use crate::http_cases::{get, http};
use crate::support::*;

const SERVER: &str = r#"
import http.server, os, ssl, sys, time
began, mode = time.time(), sys.argv[1]
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        cold = time.time() < began + 1 and mode != "tls"
        self.send_response(404 if mode == "rootless" and self.path == "/" else 503 if cold else 200)
        self.send_header("content-length", "0")
        self.end_headers()
server = http.server.HTTPServer(("127.0.0.1", int(os.environ.get("PORT", 0))), Handler)
if mode == "tls":
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("leaf.pem", "leaf.key")
    server.socket = context.wrap_socket(server.socket, server_side=True)
print(server.server_port, flush=True)
server.serve_forever()
"#;

const CERTIFICATES: &str =
    "new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'
$new -subj /CN=authority -keyout ca.key -out ca.pem &&
$new -subj /CN=leaf -keyout leaf.key -out leaf.pem -CA ca.pem -CAkey ca.key \
    -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";

fn project() -> Project {
    let project = Project::of(&[http(json!([with(get(json!({})), json!({ "path": "/a" }))]))]);
    project.write("server.py", SERVER);
    project
}

#[test]
#[ignore = "needs Python and openssl"]
fn https_succeeds_with_a_private_authority_and_says_why_not_without_it() {
    let project = project();
    Ran::of(&mut project.command("sh", &["-c", CERTIFICATES])).exits(0);
    let mut server = project
        .command("python3", &["server.py", "tls"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let port = BufReader::new(server.stdout.take().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    project.write("authorities/ours.pem", project.read("ca.pem"));
    let rows = [
        ("SSL_CERT_FILE", "ca.pem", "127.0.0.1", 0, "1 passed"),
        ("SSL_CERT_DIR", "authorities", "127.0.0.1", 0, "1 passed"),
        ("CURL_CA_BUNDLE", "ca.pem", "127.0.0.1", 0, "1 passed"),
        (
            "OTHER",
            "ca.pem",
            "127.0.0.1",
            3,
            "name its certificate in SSL_CERT_FILE",
        ),
        (
            "SSL_CERT_FILE",
            "ca.pem",
            "localhost",
            3,
            "not valid for name \"localhost\"",
        ),
        (
            "SSL_CERT_FILE",
            "ca.key",
            "127.0.0.1",
            3,
            "has no certificate",
        ),
    ];
    let runs = rows.map(|(variable, value, host, ..)| {
        let base = format!("https://{host}:{port}");
        let mut command = project.command(PLUMBLINE, &["run", "suite", "--base", &base]);
        for inherited in ["SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE"] {
            command.env_remove(inherited);
        }
        Ran::of(command.env(variable, value))
    });
    server.kill().and_then(|()| server.wait()).unwrap();
    for (ran, (.., exit, said)) in runs.into_iter().zip(rows) {
        ran.exits(exit).says(said);
    }
}

#[test]
#[ignore = "needs Python"]
fn a_server_that_is_started_gets_no_case_until_it_is_ready() {
    let project = project();
    project
        .run(&["--start", "python3 server.py warming"])
        .exits(0);
    project
        .run(&["--start", "python3 server.py rootless"])
        .exits(1)
        .says("--start 'python3 server.py rootless' --only h");
    project
        .run(&[
            "--start",
            "python3 server.py rootless",
            "--ready",
            "/health",
        ])
        .exits(0);
    project
        .run(&[
            "--start",
            "python3 server.py rootless",
            "--ready",
            "/",
            "--timeout",
            "1",
        ])
        .refuses(&["GET / got 404"]);
}
