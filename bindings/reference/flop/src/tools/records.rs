//! Tools that page through the ledger or look one record up in it.

use serde_json::{Value, json};

use super::inputs::Kind::{Integer, Text};
use super::inputs::{Arguments, Input, MAX_INTEGER, optional, required};
use super::{Tool, found, tool};
use crate::data::ledger::{HTLCS, OFFERS, SETTLEMENTS};
use crate::service::Answer;

const LIMIT: Input = optional("limit", Integer(1, 100));
const OFFSET: Input = optional("offset", Integer(0, MAX_INTEGER));
const MODEL: Input = optional("model", Text);
const MINER: Input = optional("miner", Text);
const HASH_LOCK: Input = required("hash_lock", Text);

pub(super) const TOOLS: &[Tool] = &[
    tool(
        "flop_list_settlements",
        "Pages through settled channels, newest first.",
        &[
            LIMIT,
            OFFSET,
            MODEL,
            MINER,
            optional("sku", Text),
            optional("agent", Text),
            optional("tier", Text),
        ],
        settlements,
    ),
    tool(
        "flop_list_session_offers",
        "Pages through the miners' open offers.",
        &[
            LIMIT,
            OFFSET,
            MODEL,
            MINER,
            optional("min_expiry", Integer(0, MAX_INTEGER)),
        ],
        offers,
    ),
    tool(
        "flop_list_swaps",
        "Lists payments made under a hash lock.",
        &[],
        |arguments| page(HTLCS.iter(), arguments),
    ),
    tool(
        "flop_get_compute_channel",
        "Describes one channel.",
        &[required("channel_id", Text)],
        channel,
    ),
    tool(
        "flop_check_session",
        "Says whether an owner has let a delegate act for it.",
        &[required("owner", Text), required("delegate", Text)],
        session,
    ),
    tool(
        "flop_check_htlc",
        "Describes the payment under a hash lock.",
        &[HASH_LOCK],
        htlc,
    ),
    tool(
        "flop_get_inference_receipt",
        "Says what a hash lock paid for.",
        &[HASH_LOCK],
        receipt,
    ),
    tool(
        "flop_get_result",
        "Gives a task's output.",
        &[required("task_id", Text)],
        task_result,
    ),
];

fn settlements(arguments: &Arguments) -> Answer {
    page(
        matching(
            &SETTLEMENTS,
            &["model", "miner", "sku", "agent", "tier"],
            arguments,
        ),
        arguments,
    )
}

fn offers(arguments: &Arguments) -> Answer {
    let min_expiry = Some(arguments.integer_or("min_expiry", 0));
    let offers = matching(&OFFERS, &["model", "miner"], arguments);
    page(
        offers.filter(|offer| offer["expiry"].as_u64() >= min_expiry),
        arguments,
    )
}

/// The rows that agree with each filter that was given. A filter is named after its field.
fn matching<'a>(
    rows: &'a [Value],
    filters: &[&str],
    arguments: &Arguments,
) -> impl Iterator<Item = &'a Value> {
    rows.iter().filter(move |row| {
        filters.iter().all(|field| {
            arguments
                .optional_text(field)
                .is_none_or(|wanted| row[field] == wanted)
        })
    })
}

fn page<'a>(rows: impl Iterator<Item = &'a Value>, arguments: &Arguments) -> Answer {
    let (limit, offset) = (
        arguments.count_or("limit", 20),
        arguments.count_or("offset", 0),
    );
    let rows: Vec<&Value> = rows.collect();
    let data: Vec<_> = rows.iter().skip(offset).take(limit).collect();
    let has_more = offset + data.len() < rows.len();
    Answer::Json(json!({
        "data": data,
        "pagination": {"total": rows.len(), "limit": limit, "offset": offset, "hasMore": has_more},
    }))
}

fn channel(arguments: &Arguments) -> Answer {
    found(
        "channel",
        SETTLEMENTS
            .iter()
            .find(|row| row["channelId"] == arguments.text("channel_id"))
            .cloned(),
    )
}

/// An agent has a session with each miner that it has settled with.
fn session(arguments: &Arguments) -> Answer {
    let (owner, delegate) = (arguments.text("owner"), arguments.text("delegate"));
    let exists = SETTLEMENTS
        .iter()
        .any(|row| row["agent"] == owner && row["miner"] == delegate);
    found(
        "session",
        exists.then(|| json!({"owner": owner, "delegate": delegate, "active": true})),
    )
}

fn htlc(arguments: &Arguments) -> Answer {
    found("hash lock", find_htlc(arguments.text("hash_lock")).cloned())
}

fn receipt(arguments: &Arguments) -> Answer {
    let receipt = find_htlc(arguments.text("hash_lock")).map(|htlc| {
        json!({
            "hashLock": htlc["hashLock"],
            "miner": htlc["recipient"],
            "model": htlc["model"],
            "paid": htlc["amount"],
        })
    });
    found("receipt", receipt)
}

fn task_result(arguments: &Arguments) -> Answer {
    let result = find_htlc(arguments.text("task_id"))
        .map(|htlc| json!({"taskId": htlc["hashLock"], "status": "done", "output": "No model produced this text."}));
    found("task", result)
}

fn find_htlc(lock: &str) -> Option<&'static Value> {
    HTLCS.iter().find(|htlc| htlc["hashLock"] == lock)
}
