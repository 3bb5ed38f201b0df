//! Tools about models, their miners and their prices.

use serde_json::{Value, json};

use super::inputs::Kind::{Integer, Text};
use super::inputs::{Arguments, Input, optional, required};
use super::{Tool, found, tool};
use crate::data::MINERS;
use crate::data::ledger::SETTLEMENTS;
use crate::data::models::{self, CONTEXT_LENGTH, Model};
use crate::service::Answer;

const MODEL_HASH: Input = required("model_hash", Text);
const MODEL_ID: Input = required("model_id", Text);

pub(super) const TOOLS: &[Tool] = &[
    tool(
        "flop_discover_models",
        "Lists models and their miners.",
        &[optional("max_results", Integer(1, 1000))],
        discover,
    ),
    tool(
        "flop_get_model_info",
        "Describes one model.",
        &[MODEL_ID],
        model_info,
    ),
    tool(
        "flop_get_model_pricing",
        "Gives one model's price.",
        &[MODEL_ID],
        model_pricing,
    ),
    tool(
        "flop_compare_pricing",
        "Lists the prices of the served models.",
        &[],
        compare_pricing,
    ),
    tool(
        "flop_list_providers",
        "Lists miners and their models.",
        &[],
        providers,
    ),
    tool(
        "flop_find_best_miner",
        "Picks a miner for a model.",
        &[MODEL_HASH],
        best_miner,
    ),
    tool(
        "flop_get_poui_leaderboard",
        "Ranks miners by settled channels.",
        &[],
        leaderboard,
    ),
    tool(
        "flop_estimate_cost",
        "Prices a prompt, at one token for each character.",
        &[
            MODEL_HASH,
            required("prompt_length", Integer(1, CONTEXT_LENGTH)),
        ],
        |arguments| estimate(arguments, "prompt_length"),
    ),
    tool(
        "flop_estimate_inference_cost",
        "Prices a number of input tokens.",
        &[
            MODEL_HASH,
            required("input_tokens", Integer(1, CONTEXT_LENGTH)),
        ],
        |arguments| estimate(arguments, "input_tokens"),
    ),
];

fn discover(arguments: &Arguments) -> Answer {
    let models: Vec<Value> = models::ALL
        .iter()
        .take(arguments.count_or("max_results", 10))
        .map(description)
        .collect();
    Answer::Json(
        json!({"models": models, "totalMatches": models::ALL.len(), "availabilitySource": "gateway"}),
    )
}

fn model_info(arguments: &Arguments) -> Answer {
    found(
        "model",
        models::find(arguments.text("model_id")).map(description),
    )
}

fn model_pricing(arguments: &Arguments) -> Answer {
    found("model", models::find(arguments.text("model_id")).map(price))
}

fn compare_pricing(_: &Arguments) -> Answer {
    Answer::Json(
        json!({"prices": models::ALL.iter().filter(|model| model.is_served()).map(price).collect::<Value>()}),
    )
}

fn providers(_: &Arguments) -> Answer {
    let providers = MINERS.map(|miner| {
        let served = models::ALL
            .iter()
            .filter(|model| model.miners.contains(&miner));
        json!({"miner": miner, "models": served.map(Model::hash).collect::<Value>()})
    });
    Answer::Json(json!({"providers": providers}))
}

fn best_miner(arguments: &Arguments) -> Answer {
    let choice = models::find(arguments.text("model_hash"))
        .and_then(|model| Some(json!({"modelHash": model.hash(), "miner": model.miners.first()?})));
    found("served model", choice)
}

fn leaderboard(_: &Arguments) -> Answer {
    let mut standings = MINERS.map(|miner| {
        (
            miner,
            SETTLEMENTS
                .iter()
                .filter(|row| row["miner"] == miner)
                .count(),
        )
    });
    standings.sort_by_key(|(_, settled)| std::cmp::Reverse(*settled));
    let leaderboard =
        standings.map(|(miner, settled)| json!({"miner": miner, "settledChannels": settled}));
    Answer::Json(json!({"leaderboard": leaderboard}))
}

fn estimate(arguments: &Arguments, size_input: &str) -> Answer {
    let tokens = arguments.integer_or(size_input, 1);
    let estimate = models::find(arguments.text("model_hash")).map(|model| {
        let cost = model.token_price * u128::from(tokens);
        json!({"modelHash": model.hash(), "tokens": tokens, "cost": cost.to_string()})
    });
    found("model", estimate)
}

fn description(model: &Model) -> Value {
    json!({
        "modelHash": model.hash(),
        "modelName": model.name,
        "served": model.is_served(),
        "servingMiners": model.miners,
        "onlineMinerCount": model.miners.len(),
    })
}

fn price(model: &Model) -> Value {
    json!({"modelHash": model.hash(), "pricePerToken": model.token_price.to_string()})
}
