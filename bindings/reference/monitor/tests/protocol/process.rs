//! Flags, the program, and starting and stopping.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread;

use plumbline_monitor_reference::{Options, Release, Server};
use serde_json::json;

use crate::client::{bearer, send};
use crate::harness::DEFAULT;

const PROGRAM: &str = env!("CARGO_BIN_EXE_plumbline-monitor-reference");

fn parse(line: &str) -> Result<Options, String> {
    Options::from_args(
        &line
            .split_whitespace()
            .map(String::from)
            .collect::<Vec<_>>(),
    )
}

#[test]
fn flags_take_either_form() {
    let expected = Options {
        port: 0,
        host: "::1".into(),
        state: Some("s.json".into()),
        allow_admin: true,
        admin_token: Some("a".into()),
        registration_token: Some("r".into()),
        retire_after_mute: 9,
        allow_origin: vec!["o".into(), "p".into()],
        allow_host: vec!["h".into()],
        max_body: 5,
        release: Release::V0_2_0,
        strict: true,
    };
    let line = "--port=0 --host=::1 --state=s.json --allow-admin=a --registration-token=r --retire-after-mute=9 \
                --allow-origin=o,p --allow-host=h --max-body=5 --release=0.2.0 --strict";
    assert_eq!(parse(line).unwrap(), expected);
    assert_eq!(
        parse(&format!("serve {}", line.replace('=', " "))).unwrap(),
        expected
    );
}

#[test]
fn defaults_are_those_of_upstream() {
    let options = parse("--allow-admin --strict").unwrap();
    assert_eq!((options.host.as_str(), options.port), ("127.0.0.1", 8130));
    assert_eq!(
        options,
        Options {
            allow_admin: true,
            strict: true,
            ..Options::default()
        }
    );
}

#[test]
fn bad_usage_names_the_flag() {
    for line in [
        "--typo",
        "stray",
        "--port",
        "--port 70000",
        "--state --strict",
        "--strict=1",
        "--allow-admin=",
        "--release 0.3",
    ] {
        let flag = line.split([' ', '=']).next().unwrap();
        assert!(parse(line).unwrap_err().contains(flag), "{line}");
    }
    let output = Command::new(PROGRAM).arg("--typo").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("usage:"));
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn the_program_announces_itself_and_its_state_survives_a_kill() {
    let folder = tempfile::tempdir().unwrap();
    for status in [201, 409] {
        let mut command = Command::new(PROGRAM);
        command
            .args([
                "serve",
                "--port",
                "0",
                "--allow-admin",
                "--state",
                "state.json",
            ])
            .current_dir(folder.path());
        let mut running = Running(command.stdout(Stdio::piped()).spawn().unwrap());
        let mut lines = BufReader::new(running.0.stdout.take().unwrap())
            .lines()
            .map(Result::unwrap);
        let (first, second) = (lines.next().unwrap(), lines.next().unwrap());
        let base = first
            .strip_prefix("listening ")
            .unwrap()
            .split_once("/mp/v0,")
            .unwrap()
            .0;
        send(
            base,
            "GET",
            "/admin/snapshot",
            &bearer(second.strip_prefix("admin token ").unwrap()),
            "",
        )
        .is(200);
        send(base, "POST", "/monitors", "", r#"{"id":"m1"}"#).is(status);
    }
}

#[test]
fn a_taken_port_is_an_error() {
    let site = DEFAULT.start();
    let port = site
        .server
        .base()
        .rsplit(':')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    let error = Server::start(Options {
        port,
        ..Options::default()
    })
    .unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::AddrInUse);
}

#[test]
fn many_servers_run_side_by_side_and_share_nothing() {
    let sites: Vec<_> = (0..48).map(|_| DEFAULT.start()).collect();
    thread::scope(|scope| {
        for site in sites {
            scope.spawn(move || {
                assert_eq!(
                    site.monitor_with(json!({ "id": "m1" })).publish(json!({})),
                    2
                )
            });
        }
    });
}
