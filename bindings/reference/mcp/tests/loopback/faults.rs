//! Mutants show their faults, where the reference does not.

use crate::client::{Client, MODERN};
use crate::{LEGACY, PING, tasks};
use plumbline_mcp_reference::{Server, TOKEN, mutants::MUTANTS};
use serde_json::{Value, json};

/// What `observe` sees must be steady on the reference, and differ on each mutant.
fn assert_shown(names: &[&str], observe: impl Fn(&Server) -> Value) {
    let sound = observe(&Server::start(0).unwrap());
    assert_eq!(observe(&Server::start(0).unwrap()), sound);
    for name in names {
        let mutant = MUTANTS.iter().find(|mutant| mutant.name == *name).unwrap();
        assert_ne!(observe(&mutant.start(0).unwrap()), sound, "{name}");
    }
}

#[test]
fn faulty_questions_show_in_both_eras() {
    let forms = [
        "form-with-nested-object",
        "url-mode-undeclared",
        "form-without-schema",
    ];
    let samples = [
        "sampling-system-role",
        "sampling-tools-undeclared",
        "sampling-without-max-tokens",
    ];
    for revision in [LEGACY, MODERN] {
        for (tool, names) in [("confirm", forms), ("summarize", samples)] {
            assert_shown(&names, |server| {
                let capabilities = json!({"elicitation": {}, "sampling": {}});
                let client = Client::declaring(server, revision, capabilities);
                client.call(tool, json!({})).next_with_id()
            });
        }
    }
}

#[test]
fn faults_of_tasks_show() {
    let names = [
        "task-result-does-not-wait",
        "task-result-unrelated",
        "cancelled-task-completes",
        "newest-task-unlisted",
        "tasks-share-id",
        "task-without-created-at",
        "ended-task-cancellable",
        "task-list-not-served",
    ];
    assert_shown(&names, |server| {
        let client = Client::open(server, LEGACY);
        let send =
            |method, params: &Value| client.request(method, params.clone()).last()["result"].take();
        let first = tasks::start(&client, "slow");
        send("tasks/cancel", &first);
        let second = tasks::start(&client, "slow");
        let result = send("tasks/result", &second);
        let cancelled = send("tasks/get", &first);
        json!([
            first == second,
            result["content"],
            result["_meta"].is_object(),
            cancelled["status"],
            cancelled["createdAt"].is_string(),
            send("tasks/cancel", &second).is_null(),
            send("tasks/list", &json!({}))["tasks"]
                .as_array()
                .map(Vec::len),
        ])
    });
}

#[test]
fn faults_of_a_changed_contract_show() {
    let names = [
        "echo-removed",
        "echo-argument-renamed",
        "echo-needs-more",
        "large-request-refused",
    ];
    assert_shown(&names, |server| {
        let arguments = json!({"message": "x".repeat(300_000)});
        Client::open(server, LEGACY).call("echo", arguments).last()
    });
}

#[test]
fn faults_in_what_a_client_is_told_show() {
    let names = [
        "log-level-ignored",
        "logs-authorization",
        "subscribers-never-told",
        "unsubscribe-ignored",
        "told-without-subscribing",
    ];
    assert_shown(&names, |server| {
        let mut client = Client::open(server, LEGACY);
        client.headers += &format!("Authorization: Bearer {TOKEN}\r\n");
        let params = json!({"uri": "reference://notes", "level": "error"});
        let mut told = Vec::new();
        for method in [
            "logging/setLevel",
            "resources/subscribe",
            "resources/unsubscribe",
            "ping",
        ] {
            let mut stream = client.call("append_note", json!({"note": "one"}));
            told.extend(std::iter::from_fn(|| stream.next_message()));
            client.request(method, params.clone());
        }
        told.into()
    });
}

#[test]
fn faults_of_isolation_show() {
    assert_shown(
        &["new-session-ends-others", "delete-ends-all-sessions"],
        |server| {
            let first = Client::open(server, LEGACY);
            Client::open(server, LEGACY).send("DELETE /mcp", "", "");
            first.send("POST /mcp", "", PING).status.into()
        },
    );
}
