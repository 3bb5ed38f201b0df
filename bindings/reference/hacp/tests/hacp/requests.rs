//! The form of requests and answers.

use plumbline_hacp_reference::{Output, run};

#[test]
fn a_valid_chain_prints_an_empty_set_and_one_line_feed() {
    let request =
        br#"{"bundle": {"kind": "pre_start_stop", "records": []}, "entries": [], "context": {}}"#;
    let stdout = b"{\"diagnostics\":[]}\n".to_vec();
    assert_eq!(
        run(request),
        Output {
            stdout,
            stderr: Vec::new(),
            exit: 0
        }
    );
}

#[test]
fn a_malformed_request_exits_2_and_names_the_place() {
    for (request, hint) in [
        ("", "cannot read the input"),
        (r#"{"entries": []} {}"#, "cannot read the input"),
        ("[]", "`request` must be an object"),
        ("{}", "`request.entries` must be present"),
        (r#"{"entries": {}}"#, "`request.entries` must be an array"),
        (r#"{"entries": [], "id": 1}"#, "unknown member `id`"),
        (
            r#"{"entries": [{"role": "boss"}]}"#,
            "`request.entries[0].role` must be one of task_packet,",
        ),
        (
            r#"{"entries": [{"role": "task_packet", "path": "t"}]}"#,
            "`request.entries[0].record` must be present",
        ),
        (
            r#"{"entries": [], "bundle": {"kind": 1}}"#,
            "`request.bundle.kind` must be a string",
        ),
        (
            r#"{"entries": [], "context": {"revokedDecisionDigests": [1]}}"#,
            "Digests[0]` must be a string",
        ),
    ] {
        let output = run(request.as_bytes());
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.exit, output.stdout.len()), (2, 0), "{request}");
        assert!(message.contains(hint), "{request}: {message}");
    }
}
