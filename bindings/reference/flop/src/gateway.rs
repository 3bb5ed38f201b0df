//! The gateway's list of the models that somebody serves.

use serde_json::{Value, json};

use crate::data::models::{self, CONTEXT_LENGTH, Model};
use crate::data::{NOW_MS, PRICE_LIFETIME_MS};

pub(crate) fn model_list() -> Value {
    let data: Vec<Value> = models::ALL
        .iter()
        .filter(|model| model.is_served())
        .map(entry)
        .collect();
    json!({"object": "list", "total_count": data.len(), "data": data, "links": {"next": null}})
}

fn entry(model: &Model) -> Value {
    let (id, price) = (model.name.to_lowercase(), model.token_price.to_string());
    json!({
        "id": id,
        "object": "model",
        "created": NOW_MS / 1000 - 86_400,
        "owned_by": "stand-in",
        "name": model.name,
        "canonical_slug": id,
        "context_length": CONTEXT_LENGTH,
        "architecture": {"input_modalities": ["text"], "output_modalities": ["text"], "modality": "text->text"},
        "default_parameters": null,
        "links": {"details": "/v1/models"},
        "per_request_limits": {"prompt_tokens": CONTEXT_LENGTH, "completion_tokens": 1024},
        "pricing": {"prompt": price, "completion": price, "input_cache_read": "0"},
        "supported_parameters": ["max_tokens", "temperature"],
        "supported_voices": null,
        "top_provider": {"context_length": CONTEXT_LENGTH, "max_completion_tokens": 1024, "is_moderated": false},
        "x-flop": {"registry_model": model.hash(), "registry_version": "1", "price_sources": price_sources(model)},
    })
}

/// The first miner has renewed its price, so there are more sources than distinct miners.
fn price_sources(model: &Model) -> Vec<Value> {
    let miners = model
        .miners
        .iter()
        .map(|miner| (miner, 1))
        .chain(model.miners.first().map(|miner| (miner, 2)));
    (0..)
        .zip(miners)
        .map(|(index, (miner, version))| {
            let effective_ms = 7_125 * index;
            json!({
                "miner_address": miner,
                "version": version,
                "source": "miner",
                "effective_at": time_after_start(effective_ms),
                "expires_at": time_after_start(effective_ms + PRICE_LIFETIME_MS),
            })
        })
        .collect()
}

/// Counts from a minute before [`NOW_MS`], so that every price lasts across midnight.
fn time_after_start(ms: u64) -> String {
    let (hour, minute) = match ms / 60_000 {
        0 => ("2025-12-31T23", 59),
        minutes => ("2026-01-01T00", minutes - 1),
    };
    format!("{hour}:{minute:02}:{:02}.{:03}Z", ms / 1000 % 60, ms % 1000)
}
