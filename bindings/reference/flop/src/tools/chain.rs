//! Tools about the chain itself, its accounts and what it trusts.

use serde_json::{Value, json};

use super::inputs::Kind::{Integer, Text};
use super::inputs::{Arguments, MAX_INTEGER, required};
use super::{Tool, found, tool};
use crate::data::{self, AGENTS, CHAIN, FLOP, Hashed, LATEST_BLOCK, MINERS, VALIDATORS, models};
use crate::service::Answer;

pub(super) const TOOLS: &[Tool] = &[
    tool(
        "flop_health",
        "Names the chain and says whether it is reachable.",
        &[],
        health,
    ),
    tool(
        "flop_trust_root",
        "Gives the registered models and the audit settings.",
        &[],
        trust_root,
    ),
    tool(
        "flop_get_block",
        "Describes one block.",
        &[required("number", Integer(0, MAX_INTEGER))],
        block,
    ),
    tool(
        "flop_get_balance",
        "Gives an account's funds in raw units.",
        &[required("address", Text)],
        balance,
    ),
    tool(
        "flop_get_agent_card",
        "Describes the agent with this address.",
        &[required("agent_id", Text)],
        agent_card,
    ),
    tool(
        "flop_get_tcb_status",
        "Says which trusted hardware is accepted.",
        &[],
        tcb_status,
    ),
    tool(
        "flop_verify_tee_quote",
        "Only simulates checking a quote.",
        &[required("quote_hex", Text)],
        tee_quote,
    ),
    tool(
        "flop_generate_secrets",
        "Always refuses.",
        &[],
        generate_secrets,
    ),
];

fn health(_: &Arguments) -> Answer {
    Answer::Json(
        json!({"connected": true, "chain": CHAIN, "syncing": false, "peers": VALIDATORS.len()}),
    )
}

fn trust_root(_: &Arguments) -> Answer {
    let models: Vec<Value> = models::ALL
        .iter()
        .map(|model| json!({"modelHash": model.hash(), "modelName": model.name}))
        .collect();
    Answer::Json(json!({
        "version": 1,
        "snapshotHash": data::hash(Hashed::Snapshot, LATEST_BLOCK),
        "models": models,
        "evidenceParams": {"softTierSpotCheckRatePpm": data::SPOT_CHECK_RATE_PPM},
        "pouiCommittee": VALIDATORS,
        "source": CHAIN,
    }))
}

fn block(arguments: &Arguments) -> Answer {
    let number = arguments.integer_or("number", 0);
    let block = (number <= LATEST_BLOCK).then(|| {
        json!({
            "number": number,
            "hash": data::hash(Hashed::Block, number),
            "parentHash": number.checked_sub(1).map(|parent| data::hash(Hashed::Block, parent)),
            "timestamp": data::block_time_ms(number),
        })
    });
    found("block", block)
}

fn balance(arguments: &Arguments) -> Answer {
    let address = arguments.text("address");
    let exists = AGENTS
        .iter()
        .chain(&MINERS)
        .chain(&VALIDATORS)
        .any(|account| *account == address);
    found(
        "account",
        exists.then(|| json!({"address": address, "free": (500 * FLOP).to_string()})),
    )
}

fn agent_card(arguments: &Arguments) -> Answer {
    let id = arguments.text("agent_id");
    found(
        "agent",
        AGENTS
            .contains(&id)
            .then(|| json!({"agentId": id, "active": true})),
    )
}

fn tcb_status(_: &Arguments) -> Answer {
    Answer::Json(json!({"acceptedPlatforms": [], "simulated": true}))
}

fn tee_quote(_: &Arguments) -> Answer {
    Answer::Json(json!({
        "verified": false,
        "status": "unverified",
        "simulated": true,
        "teeType": "none",
        "details": "The stand-in examines no quotes.",
    }))
}

fn generate_secrets(_: &Arguments) -> Answer {
    Answer::Failure("The stand-in makes no secrets. Generate them on your own machine.".into())
}
