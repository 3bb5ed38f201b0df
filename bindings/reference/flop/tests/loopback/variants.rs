use std::collections::BTreeSet;

use plumbline_flop_reference::{Server, empties, mutants};
use serde_json::{Value, json};

use crate::client::Client;

/// The probes, and then the other calls that claims are checked with.
fn calls(good: &Server) -> Vec<(&'static str, Value)> {
    let mut client = Client::connect(good);
    let miner = &client.value("list_settlements", json!({"limit": 1}))["data"][0]["miner"];
    let mut calls = client.probes();
    calls.extend([
        ("knowledge_get", json!({"id_or_path": "protocol-params"})),
        ("discover_models", json!({"max_results": 1000})),
        (
            "indexer_query",
            json!({"query": r#"{ __type(name: "Stats") { fields { name } } }"#}),
        ),
        ("list_session_offers", json!({"miner": miner, "limit": 1})),
    ]);
    for (limit, offset) in [
        (0, 0),
        (1, 0),
        (1, 1),
        (2, 0),
        (100, 0),
        (100, 100),
        (100, 200),
    ] {
        let arguments = json!({"limit": limit, "offset": offset});
        calls.extend([
            ("list_settlements", arguments.clone()),
            ("list_session_offers", arguments),
        ]);
    }
    calls
}

fn replies(server: &Server, calls: &[(&str, Value)]) -> Vec<Value> {
    let mut client = Client::connect(server);
    let mut replies = vec![client.models(), client.rpc("tools/list", json!({}))];
    replies.extend(
        calls
            .iter()
            .map(|(tool, arguments)| client.call(tool, arguments.clone())),
    );
    replies
}

#[test]
fn every_variant_changes_at_least_one_reply() {
    let good = Server::start(0).unwrap();
    let calls = calls(&good);
    let expected = replies(&good, &calls);
    assert!(
        replies(&Server::start(0).unwrap(), &calls) == expected,
        "the faultless server varies by itself"
    );
    for mutant in mutants::all() {
        assert!(
            replies(&mutant.start(0).unwrap(), &calls) != expected,
            "{}",
            mutant.name
        );
    }
    for empty in empties::all() {
        assert!(
            replies(&empty.start(0).unwrap(), &calls) != expected,
            "{}",
            empty.name
        );
    }
}

#[test]
fn mutants_cover_58_claims_and_every_probe_among_them() {
    let claims: BTreeSet<String> = mutants::all()
        .into_iter()
        .map(|mutant| mutant.breaks)
        .collect();
    assert_eq!(claims.len(), 58);
    assert_eq!(
        claims
            .iter()
            .filter(|claim| claim.starts_with("docs-"))
            .count(),
        13
    );
    for (tool, _) in Client::connect(&Server::start(0).unwrap()).probes() {
        assert!(
            claims.contains(&format!("mcp-{}", tool.replace('_', "-"))),
            "{tool}"
        );
    }
}

#[test]
fn empties_cover_14_checks() {
    assert_eq!(
        empties::all()
            .into_iter()
            .map(|empty| empty.check)
            .collect::<BTreeSet<_>>()
            .len(),
        14
    );
}

#[test]
fn variant_names_are_unique() {
    let mutants = mutants::all().into_iter().map(|mutant| mutant.name);
    let mut seen = BTreeSet::new();
    for name in mutants.chain(empties::all().into_iter().map(|empty| empty.name)) {
        assert!(seen.insert(name.clone()), "{name}");
    }
}
