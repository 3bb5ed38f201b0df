//! Faults in settlements, offers and their paging.
//!
//! Conservation is judged on pages of 100 and paging on pages of 1 and 2. A paging fault keeps to one of those
//! sizes, so that it breaks one claim only.

use serde_json::{Value, json};

use super::Mutant;
use crate::data::ledger::SETTLEMENTS;
use crate::edit::{Edit, items, remove};
use crate::service::Answer;

const LIST_SETTLEMENTS: &str = "flop_list_settlements";
const LIST_OFFERS: &str = "flop_list_session_offers";

pub(super) fn mutants() -> Vec<Mutant> {
    let mut mutants = conservation();
    mutants.extend(paging("settlement-pagination", LIST_SETTLEMENTS));
    mutants.extend(paging("offer-pagination", LIST_OFFERS));
    mutants.extend(inputs());
    mutants
}

fn conservation() -> Vec<Mutant> {
    let mutant = |fault, edit| Mutant::new("settlement-conservation", fault, edit);
    vec![
        mutant("first-row-off-by-one", inflate(0, "unusedEscrow", 1)),
        mutant(
            "last-row-off-by-one",
            inflate(SETTLEMENTS.len() - 1, "minerPaid", 1),
        ),
        mutant("extra-burn", inflate(150, "burned", 1)),
        mutant("balanced-only-in-64-bits", inflate(120, "escrow", 1 << 64)),
        mutant(
            "ends-early",
            page(LIST_SETTLEMENTS, (100, 100), |page| {
                page["pagination"]["hasMore"] = json!(false)
            }),
        ),
        mutant(
            "never-ends",
            page(LIST_SETTLEMENTS, (100, 200), |page| {
                page["pagination"]["hasMore"] = json!(true)
            }),
        ),
        mutant(
            "empty-page-with-more",
            page(LIST_SETTLEMENTS, (100, 100), |page| {
                page["data"] = json!([])
            }),
        ),
    ]
}

fn paging(claim: &str, tool: &'static str) -> Vec<Mutant> {
    let mutant = |fault, edit| Mutant::new(claim, fault, edit);
    let start_from_zero = Edit::arguments(tool, |arguments| {
        if arguments["limit"] == 1 && arguments["offset"] == 1 {
            arguments["offset"] = json!(0);
        }
    });
    let one_row_more = Edit::arguments(tool, |arguments| {
        if arguments["limit"] == 2 {
            arguments["limit"] = json!(3);
        }
    });
    vec![
        mutant(
            "has-more-wrong",
            page(tool, (2, 0), |page| {
                page["pagination"]["hasMore"] = json!(false)
            }),
        ),
        mutant(
            "limit-not-echoed",
            page(tool, (1, 1), |page| page["pagination"]["limit"] = json!(20)),
        ),
        mutant(
            "offset-not-echoed",
            page(tool, (1, 1), |page| page["pagination"]["offset"] = json!(0)),
        ),
        // These two echo the request, so that only the rows give them away.
        mutant("offset-ignored", start_from_zero).and(page(tool, (1, 1), |page| {
            page["pagination"]["offset"] = json!(1)
        })),
        mutant("too-many-rows", one_row_more).and(page(tool, (2, 0), |page| {
            page["pagination"]["limit"] = json!(2)
        })),
    ]
}

fn inputs() -> Vec<Mutant> {
    let zero_means_default = Edit::arguments(LIST_SETTLEMENTS, |arguments| {
        if arguments["limit"] == 0 {
            remove(arguments, "limit");
        }
    });
    let selection = |fault, edit| Mutant::new("offer-miner-selection", fault, edit);
    vec![
        Mutant::new("invalid-limit", "zero-accepted", zero_means_default),
        selection(
            "filter-ignored",
            Edit::arguments(LIST_OFFERS, |arguments| remove(arguments, "miner")),
        ),
        selection(
            "filter-undeclared",
            Edit::listing(LIST_OFFERS, |listing| {
                remove(&mut listing["inputSchema"]["properties"], "miner");
                // The filter still works, so the schema must not forbid it.
                remove(&mut listing["inputSchema"], "additionalProperties");
            }),
        ),
    ]
}

/// Adds raw units to one amount of one settlement, on whichever page it appears.
fn inflate(index: usize, field: &'static str, extra: u128) -> Edit {
    Edit::value(LIST_SETTLEMENTS, move |page| {
        let row = items(&mut page["data"])
            .find(|row| row["channelId"] == SETTLEMENTS[index]["channelId"]);
        if let Some(row) = row
            && let Some(Ok(amount)) = row[field].as_str().map(str::parse::<u128>)
        {
            row[field] = json!((amount + extra).to_string());
        }
    })
}

/// Changes the page that is asked for with this limit and offset.
fn page(tool: &'static str, (limit, offset): (u64, u64), change: fn(&mut Value)) -> Edit {
    Edit::answer(tool, move |arguments, answer| {
        if let Answer::Json(page) = answer
            && arguments["limit"] == limit
            && arguments["offset"].as_u64().unwrap_or(0) == offset
        {
            change(page);
        }
    })
}
