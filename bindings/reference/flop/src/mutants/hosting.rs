//! Faults in what the hosted server says about itself: its tools, audits, verifier and indexer.

use serde_json::{Value, json};

use super::Mutant;
use crate::edit::{Edit, push, remove, retain};

/// No claim calls this tool, so its annotations can change without stopping another check.
const UNPROBED: &str = "flop_generate_secrets";

pub(super) fn mutants() -> Vec<Mutant> {
    let boundary = |fault, edit| Mutant::new("hosted-session-boundary", fault, edit);
    let tee = |fault, edit| Mutant::new("simulated-tee-label", fault, edit);
    let indexer = |fault, edit| Mutant::new("indexer-stats-fields", fault, edit);
    vec![
        boundary(
            "run-session-hosted",
            Edit::tool_list(|tools| push(tools, run_session())),
        ),
        boundary(
            "tool-writes",
            Edit::listing(UNPROBED, |tool| {
                tool["annotations"]["readOnlyHint"] = json!(false)
            }),
        ),
        boundary(
            "hint-missing",
            Edit::listing(UNPROBED, |tool| remove(tool, "annotations")),
        ),
        Mutant::new("audit-rate", "off-by-one", audit_rate(25_001)),
        Mutant::new("audit-rate", "a-tenth", audit_rate(2_500)),
        tee("says-verified", tee_field("verified", json!(true))),
        tee("wrong-status", tee_field("status", json!("verified"))),
        tee("denies-simulating", tee_field("simulated", json!(false))),
        indexer(
            "extra-statistic",
            Edit::value("flop_get_stats", |value| {
                value["stats"]["moonPhase"] = json!(3)
            }),
        ),
        indexer(
            "field-missing-from-type",
            Edit::value("flop_indexer_query", drop_stats_field),
        ),
    ]
}

/// It claims to be read-only, so that only its name is wrong.
fn run_session() -> Value {
    json!({
        "name": "flop_run_session",
        "description": "A deliberate fault of the stand-in. It does nothing.",
        "inputSchema": {"type": "object"},
        "annotations": {"readOnlyHint": true},
    })
}

fn audit_rate(ppm: u64) -> Edit {
    Edit::value("flop_trust_root", move |root| {
        root["evidenceParams"]["softTierSpotCheckRatePpm"] = json!(ppm)
    })
}

fn tee_field(field: &'static str, wrong: Value) -> Edit {
    Edit::value("flop_verify_tee_quote", move |verdict| {
        verdict[field] = wrong.clone()
    })
}

fn drop_stats_field(data: &mut Value) {
    if let Some(fields) = data.pointer_mut("/__type/fields") {
        retain(fields, |field| field["name"] != "txVolume24h");
    }
}
