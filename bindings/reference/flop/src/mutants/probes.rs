//! Tools that fail their probe, by answering with `isError` or by breaking their output schema.

use serde_json::{Value, json};

use super::Mutant;
use crate::edit::{Edit, items, remove};
use crate::service::Answer;

/// Picks calls by their arguments.
type Calls = fn(&Value) -> bool;

const ALWAYS: Calls = |_| true;
const WITHOUT_ARGUMENTS: Calls = |arguments| *arguments == json!({});
const OVERVIEW: Calls = |arguments| arguments["id_or_path"] == "protocol-overview";
const WITHOUT_LIMIT: Calls = |arguments| arguments.get("limit").is_none();

/// Tools that answer with `isError`. Where another claim needs the tool, only calls like the probe's do.
const FAILING: [(&str, Calls); 26] = [
    ("flop_list_session_offers", WITHOUT_ARGUMENTS),
    ("flop_list_settlements", WITHOUT_ARGUMENTS),
    ("flop_indexer_query", |arguments| {
        arguments["query"]
            .as_str()
            .is_some_and(|query| query.contains("__schema"))
    }),
    ("flop_knowledge_search", WITHOUT_LIMIT),
    ("flop_knowledge_get", OVERVIEW),
    ("flop_list_swaps", ALWAYS),
    ("flop_get_poui_leaderboard", ALWAYS),
    ("flop_get_tcb_status", ALWAYS),
    ("flop_compare_pricing", ALWAYS),
    ("flop_list_providers", ALWAYS),
    ("flop_agent_pack_install", ALWAYS),
    ("flop_knowledge_manifest", ALWAYS),
    ("flop_get_balance", ALWAYS),
    ("flop_check_htlc", ALWAYS),
    ("flop_get_inference_receipt", ALWAYS),
    ("flop_check_session", ALWAYS),
    ("flop_get_compute_channel", ALWAYS),
    ("flop_get_block", ALWAYS),
    ("flop_get_result", ALWAYS),
    ("flop_find_best_miner", ALWAYS),
    ("flop_estimate_cost", ALWAYS),
    ("flop_estimate_inference_cost", ALWAYS),
    ("flop_get_model_info", ALWAYS),
    ("flop_get_model_pricing", ALWAYS),
    ("flop_agent_skill_get", ALWAYS),
    ("flop_explain_requirement", ALWAYS),
];

/// Tools whose probe makes the very call that other claims, placeholders or the opening read depend on. These keep
/// their value and declare a schema that it does not fit.
const SHARED: [&str; 6] = [
    "flop_health",
    "flop_trust_root",
    "flop_get_stats",
    "flop_discover_models",
    "flop_verify_tee_quote",
    "flop_agent_pack_manifest",
];

pub(super) fn mutants() -> Vec<Mutant> {
    let failing = FAILING
        .into_iter()
        .map(|(tool, calls)| failing(tool, calls));
    failing
        .chain(SHARED.map(unmet_schema))
        .chain(structured_content_faults())
        .collect()
}

fn failing(tool: &'static str, calls: Calls) -> Mutant {
    answering(tool, calls, "is-error", |answer| {
        *answer = Answer::Failure("A deliberate fault of the stand-in.".into())
    })
}

fn unmet_schema(tool: &'static str) -> Mutant {
    let add_structured_content = |answer: &mut Answer| {
        if let Answer::Json(value) = answer {
            *answer = Answer::Structured(value.take());
        }
    };
    answering(tool, ALWAYS, "schema-unmet", add_structured_content)
        .and(Edit::listing(tool, |listing| {
            listing["outputSchema"] = json!({"type": "object", "required": ["absent"]})
        }))
}

fn structured_content_faults() -> [Mutant; 4] {
    [
        misshapen(
            "flop_knowledge_get",
            OVERVIEW,
            "undeclared-member",
            |value| {
                value["concept"]["generated_by"] = json!("stand-in");
            },
        ),
        misshapen(
            "flop_knowledge_search",
            WITHOUT_LIMIT,
            "member-of-wrong-type",
            |value| {
                items(&mut value["results"])
                    .rev()
                    .take(1)
                    .for_each(|result| result["score"] = json!("high"));
            },
        ),
        misshapen(
            "flop_knowledge_manifest",
            ALWAYS,
            "required-member-missing",
            |value| remove(value, "concepts"),
        ),
        // MCP forbids this, although FLOP's own harness only calls it unverifiable.
        answering(
            "flop_explain_requirement",
            ALWAYS,
            "structured-content-missing",
            |answer| {
                if let Answer::Structured(value) = answer {
                    *answer = Answer::Json(value.take());
                }
            },
        ),
    ]
}

fn misshapen(tool: &'static str, calls: Calls, fault: &str, change: fn(&mut Value)) -> Mutant {
    answering(tool, calls, fault, move |answer| {
        if let Answer::Structured(value) = answer {
            change(value);
        }
    })
}

fn answering(
    tool: &'static str,
    calls: Calls,
    fault: &str,
    change: impl Fn(&mut Answer) + Send + Sync + 'static,
) -> Mutant {
    let edit = Edit::answer(tool, move |arguments, answer| {
        if calls(arguments) {
            change(answer);
        }
    });
    Mutant::new(
        &tool.replacen("flop", "mcp", 1).replace('_', "-"),
        fault,
        edit,
    )
}
