//! Writes down the LRF result that a blueprint was designed to give. It compares no words.

use plumbline::suite::Symbols;
use serde_json::{Value, json};

use crate::blueprint::{Blueprint, Edge};
use crate::codec::compact;

/// The complete canonical document, given its 14 `inputs`.
pub(crate) fn result(blueprint: &Blueprint, symbols: &Symbols, inputs: Value) -> String {
    let (mut results, mut issues) = (Vec::new(), Vec::new());
    let mut add = |[kind, subject, relation]: [&str; 3],
                   mut edges: Vec<(&String, Edge)>,
                   needs_candidate: bool| {
        edges.sort_by_key(|(id, _)| *id);
        for (object, Edge(outcome, issue)) in &edges {
            results.push(json!([
                kind,
                subject,
                object,
                relation,
                "producer-declared",
                outcome
            ]));
            issues.extend(issue.map(|issue| json!([kind, subject, object, relation, issue])));
        }
        if needs_candidate && !edges.iter().any(|(_, edge)| *edge == Edge::CANDIDATE) {
            issues.push(json!([
                "ocm-obligation",
                subject,
                "",
                relation,
                "no-material-hunk"
            ]));
        }
    };
    for hunk in &blueprint.hunks {
        let edges = hunk
            .bases
            .iter()
            .map(|basis| (&symbols[&basis.symbol], basis.edge));
        add(
            ["cem-basis", &symbols[&hunk.symbol], "specification"],
            edges.collect(),
            false,
        );
    }
    for obligation in blueprint
        .obligations
        .iter()
        .filter(|obligation| obligation.unknown.is_none())
    {
        let edges = obligation
            .hunks
            .iter()
            .map(|(symbol, edge)| (&symbols[symbol], *edge));
        add(
            ["ocm-hunk", &obligation.id, "requirement-hunk"],
            edges.collect(),
            true,
        );
    }
    compact(&json!({ "inputs": inputs, "issues": issues, "profile": "lrf/0", "results": results }))
        + "\n"
}
