//! Claims about models: the gateway's list, discovery, and the registry.

use std::collections::BTreeSet;

use chrono::{DateTime, TimeDelta};
use plumbline::suite::Stop;
use plumbline_claims::Inquiry;
use plumbline_http::Schema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{fail, shaped, some};

const PRICE_LIFE: TimeDelta = TimeDelta::milliseconds(120_000);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Discovered {
    model_name: String,
    served: bool,
    serving_miners: Vec<String>,
    online_miner_count: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Registered {
    model_hash: String,
}

fn discovery(inquiry: &mut Inquiry<'_, '_>) -> Result<Value, Stop> {
    inquiry.call("flop_discover_models", &json!({ "max_results": 1000 }))
}

fn price_sources(model: &Value) -> &[Value] {
    model["x-flop"]["price_sources"]
        .as_array()
        .map_or(&[], Vec::as_slice)
}

/// Upstream's own schema is in a package that we have not read, so this is the envelope and a model's four basic members.
pub(crate) fn contracts(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let text = json!({ "type": "string" });
    let model = json!({
        "type": "object", "required": ["id", "object", "created", "owned_by"],
        "properties": { "id": text, "object": { "const": "model" }, "created": { "type": "integer" }, "owned_by": text },
    });
    let schema = json!({
        "type": "object", "required": ["object", "data", "total_count", "links"],
        "properties": {
            "object": { "const": "list" }, "data": { "type": "array", "items": model },
            "total_count": { "type": "integer" }, "links": { "type": "object" },
        },
    });
    let list = inquiry.get("")?;
    Schema::new(&schema)
        .map_err(Stop::unverifiable)?
        .check(&list)
        .map_err(|fault| fail(format!("the model list is misshapen: {fault}")))?;
    Ok(format!(
        "{} models, each of the published structure",
        some::<Value>("the model list", &list["data"])?.len()
    ))
}

pub(crate) fn expiry(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let models: Vec<Value> = shaped("the model list", &inquiry.get("")?["data"])?;
    let sources: Vec<Value> = some(
        "the list of price sources",
        &models.iter().flat_map(price_sources).cloned().collect(),
    )?;
    for source in &sources {
        let time = |member: &str| {
            let parsed = source[member]
                .as_str()
                .and_then(|time| DateTime::parse_from_rfc3339(time).ok());
            parsed.ok_or_else(|| fail(format!("a price source's `{member}` is not a time")))
        };
        let life = time("expires_at")? - time("effective_at")?;
        if life != PRICE_LIFE {
            return Err(fail(format!(
                "a price lasts {} ms",
                life.num_milliseconds()
            )));
        }
    }
    Ok(format!("all {} prices last 120,000 ms", sources.len()))
}

pub(crate) fn registry(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let discovered: Vec<Registered> = some(
        "the list of discovered models",
        &discovery(inquiry)?["models"],
    )?;
    let registered: Vec<Registered> = some(
        "the registry",
        &inquiry.call("flop_trust_root", &json!({}))?["models"],
    )?;
    match discovered.iter().find(|model| {
        !registered
            .iter()
            .any(|known| known.model_hash == model.model_hash)
    }) {
        Some(model) => Err(fail(format!(
            "the discovered model {} is not registered",
            model.model_hash
        ))),
        None => Ok(format!(
            "all {} discovered models are registered",
            discovered.len()
        )),
    }
}

pub(crate) fn serving(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let discovery = discovery(inquiry)?;
    if discovery["availabilitySource"] != "gateway" {
        return Err(Stop::unverifiable(
            "discovery does not take its availability from the gateway",
        ));
    }
    let discovered: Vec<Discovered> = some("the list of discovered models", &discovery["models"])?;
    let offered: Vec<Value> = some("the model list", &inquiry.get("")?["data"])?;
    let pairs = |model: &Discovered, offer: &Value| {
        offer["id"]
            .as_str()
            .is_some_and(|id| id.to_lowercase() == model.model_name.to_lowercase())
    };
    for model in &discovered {
        let (offer, name) = (
            offered.iter().find(|offer| pairs(model, offer)),
            &model.model_name,
        );
        let miners = offer
            .into_iter()
            .flat_map(price_sources)
            .map(|source| shaped("a price source", &source["miner_address"]));
        let miners = Vec::from_iter(miners.collect::<Result<BTreeSet<String>, _>>()?);
        let mut listed = model.serving_miners.clone();
        listed.sort();
        let agreements = [
            ("served", model.served == offer.is_some()),
            ("servingMiners", listed == miners),
            ("onlineMinerCount", model.online_miner_count == miners.len()),
        ];
        if let Some((member, _)) = agreements.iter().find(|(_, agrees)| !agrees) {
            return Err(fail(format!(
                "`{member}` of {name} is not what the gateway shows"
            )));
        }
    }
    match offered
        .iter()
        .find(|offer| !discovered.iter().any(|model| pairs(model, offer)))
    {
        Some(offer) => Err(fail(format!(
            "the gateway's model {} is not discovered",
            offer["id"]
        ))),
        None => Ok(format!("the two agree on all {} models", discovered.len())),
    }
}
