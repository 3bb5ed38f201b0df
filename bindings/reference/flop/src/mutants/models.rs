//! Disagreements between discovery, the trust root and the gateway.

use serde_json::{Value, json};

use super::Mutant;
use crate::data::MINERS;
use crate::edit::{Edit, items, push, retain};

/// The last served model, which has two miners.
const SERVED: &str = "StandIn/Crake-3B";
/// The last model of all, which discovery shows only when asked for more than its default.
const UNSERVED: &str = "StandIn/Lapwing-12B";

pub(super) fn mutants() -> Vec<Mutant> {
    let serving = |fault, edit| Mutant::new("model-serving", fault, edit);
    vec![
        Mutant::new(
            "model-registry",
            "last-model-unregistered",
            Edit::value("flop_trust_root", |root| {
                retain(&mut root["models"], |model| model["modelName"] != UNSERVED)
            }),
        ),
        serving("served-denied", discovered(SERVED, "served", json!(false))),
        serving(
            "served-invented",
            discovered(UNSERVED, "served", json!(true)),
        ),
        serving(
            "wrong-miner",
            discovered(SERVED, "servingMiners", json!([MINERS[1], MINERS[2]])),
        ),
        serving(
            "miner-for-unserved-model",
            discovered(UNSERVED, "servingMiners", json!([MINERS[0]])),
        ),
        serving(
            "count-off-by-one",
            discovered(SERVED, "onlineMinerCount", json!(3)),
        ),
        serving(
            "gateway-model-undiscovered",
            Edit::model_list(add_unknown_model),
        ),
    ]
}

fn discovered(name: &'static str, field: &'static str, wrong: Value) -> Edit {
    Edit::value("flop_discover_models", move |discovery| {
        if let Some(model) =
            items(&mut discovery["models"]).find(|model| model["modelName"] == name)
        {
            model[field] = wrong.clone();
        }
    })
}

fn add_unknown_model(list: &mut Value) {
    let mut model = list["data"][0].clone();
    for field in ["id", "name", "canonical_slug"] {
        model[field] = json!("standin/unknown");
    }
    push(&mut list["data"], model);
    list["total_count"] = json!(items(&mut list["data"]).count());
}
