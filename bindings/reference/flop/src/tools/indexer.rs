//! The indexer's statistics, and the three GraphQL queries that it recognises.

use serde_json::{Value, json};

use super::inputs::Kind::{Object, Text};
use super::inputs::{Arguments, optional, required};
use super::{Tool, tool};
use crate::data::ledger::{HTLCS, SETTLEMENTS};
use crate::data::{AGENTS, FLOP, LATEST_BLOCK, MINERS, VALIDATORS};
use crate::service::Answer;

pub(super) const TOOLS: &[Tool] = &[
    tool(
        "flop_get_stats",
        "Gives totals for the whole chain.",
        &[],
        |_| Answer::Json(json!({"stats": stats()})),
    ),
    tool(
        "flop_indexer_query",
        "Answers a few fixed GraphQL queries.",
        &[required("query", Text), optional("variables", Object)],
        query,
    ),
];

/// A query, and its data without a `data` wrapper.
type KnownQuery = (&'static str, fn() -> Value);

const QUERIES: [KnownQuery; 3] = [
    (
        "{ __schema { queryType { name } } }",
        || json!({"__schema": {"queryType": {"name": "Query"}}}),
    ),
    (
        r#"{ __type(name: "Stats") { fields { name } } }"#,
        stats_type,
    ),
    (
        "{ htlcs(limit: 1) { hashLock } }",
        || json!({"htlcs": [{"hashLock": HTLCS[0]["hashLock"]}]}),
    ),
];

fn query(arguments: &Arguments) -> Answer {
    let asked = compact(arguments.text("query"));
    match QUERIES.iter().find(|(known, _)| compact(known) == asked) {
        Some((_, data)) => Answer::Json(data()),
        None => {
            let known = QUERIES.map(|(known, _)| known).join("\n");
            Answer::Failure(format!(
                "The stand-in has no GraphQL engine. Send one of these queries:\n{known}"
            ))
        }
    }
}

/// Drops spacing and the optional leading keyword.
fn compact(query: &str) -> String {
    let query = query.trim_start();
    query
        .strip_prefix("query")
        .unwrap_or(query)
        .split_whitespace()
        .collect()
}

fn stats() -> Value {
    let transactions = SETTLEMENTS.len() + HTLCS.len();
    json!({
        "latestBlockNumber": LATEST_BLOCK,
        "totalBlocks": LATEST_BLOCK + 1,
        "tps": transactions as f64 / LATEST_BLOCK as f64,
        "activeHTLCs": 0,
        "totalHTLCs": HTLCS.len(),
        "proofs24h": SETTLEMENTS.len(),
        "activeOperators": MINERS.len(),
        "avgBlockTime": 1,
        "totalTransactions": transactions,
        "txVolume24h": transactions,
        "totalAccounts": AGENTS.len() + MINERS.len() + VALIDATORS.len(),
        "flopLocked": (MINERS.len() as u128 * 10_000 * FLOP).to_string(),
    })
}

/// The type has one field that `flop_get_stats` does not report.
fn stats_type() -> Value {
    let stats = stats();
    let names = stats
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, _)| name.as_str())
        .chain(["finality"]);
    json!({"__type": {"fields": names.map(|name| json!({"name": name})).collect::<Value>()}})
}
