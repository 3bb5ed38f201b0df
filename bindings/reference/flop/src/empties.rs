//! Stand-ins that give a check nothing to judge, to show that it does not pass on nothing.

use std::io;

use serde_json::{Value, json};

use crate::edit::{self, Edit, items, remove, retain};
use crate::server::Server;
use crate::service::Answer;

/// A stand-in on which the data that one check needs is empty or absent, for every claim that uses the check.
#[derive(Clone, Debug)]
pub struct Empty {
    /// `empty-` and then the check's name.
    pub name: String,
    /// The check that can conclude nothing.
    pub check: String,
    edits: Vec<Edit>,
}

impl Empty {
    /// Serves this variant on 127.0.0.1. Port 0 means any free port.
    pub fn start(&self, port: u16) -> io::Result<Server> {
        edit::serve(port, &self.edits)
    }
}

/// One variant for each check other than `unavailable`.
///
/// FLOP's own harness passes `graphql` on empty statistics, and a purely structural `contracts` passes an empty list.
pub fn all() -> Vec<Empty> {
    let no_settlements = || no_rows("flop_list_settlements");
    let no_offers = || no_rows("flop_list_session_offers");
    vec![
        empty("contracts", [Edit::model_list(no_gateway_models)]),
        empty("expiry", [Edit::model_list(no_price_sources)]),
        empty(
            "audit",
            [Edit::value("flop_trust_root", |root| {
                root["evidenceParams"] = json!({})
            })],
        ),
        empty(
            "registry",
            [Edit::value("flop_discover_models", no_discovered_models)],
        ),
        empty(
            "serving",
            [
                Edit::model_list(no_gateway_models),
                Edit::value("flop_discover_models", no_discovered_models),
            ],
        ),
        empty("settlements", [no_settlements()]),
        empty("pagination", [no_settlements(), no_offers()]),
        empty(
            "bad-input",
            [Edit::tool_list(|tools| {
                retain(tools, |tool| tool["name"] != "flop_list_settlements")
            })],
        ),
        empty(
            "graphql",
            [Edit::value("flop_get_stats", |value| {
                value["stats"] = json!({})
            })],
        ),
        empty(
            "simulated",
            [Edit::value("flop_verify_tee_quote", |verdict| {
                *verdict = Value::Null
            })],
        ),
        empty(
            "hosted-read-only",
            [Edit::tool_list(|tools| *tools = json!([]))],
        ),
        empty("offer-miner-filter", [no_offers()]),
        empty("catalog-parameter", [Edit::parameter_rows(|_| None)]),
        empty("probe", every_tool_answers_null()),
    ]
}

fn empty(check: &str, edits: impl Into<Vec<Edit>>) -> Empty {
    Empty {
        name: format!("empty-{check}"),
        check: check.into(),
        edits: edits.into(),
    }
}

fn no_gateway_models(list: &mut Value) {
    list["data"] = json!([]);
    list["total_count"] = json!(0);
}

fn no_price_sources(list: &mut Value) {
    items(&mut list["data"]).for_each(|model| model["x-flop"]["price_sources"] = json!([]));
}

fn no_discovered_models(discovery: &mut Value) {
    discovery["models"] = json!([]);
    discovery["totalMatches"] = json!(0);
}

fn no_rows(tool: &'static str) -> Edit {
    Edit::value(tool, |page| {
        page["data"] = json!([]);
        page["pagination"]["total"] = json!(0);
        page["pagination"]["hasMore"] = json!(false);
    })
}

/// The output schemas go too: `null` would break them, and that would be a conclusion.
fn every_tool_answers_null() -> [Edit; 2] {
    [
        Edit::tool_list(|tools| items(tools).for_each(|tool| remove(tool, "outputSchema"))),
        Edit::every_answer(|_, _, answer| {
            if !matches!(answer, Answer::Failure(_)) {
                *answer = Answer::Json(Value::Null);
            }
        }),
    ]
}
