//! Every settlement accounts for all of its escrow.

use std::collections::BTreeSet;

use num_bigint::BigUint;
use plumbline::suite::Stop;
use plumbline_claims::{Inquiry, Page};
use serde_json::Value;

use crate::fail;

const PAGE: u64 = 100;
const TEXTS: [&str; 7] = [
    "channelId",
    "agent",
    "miner",
    "pricePerGflop",
    "settlementKind",
    "settlementEvent",
    "marketKind",
];
/// Far past any real amount, and short enough to parse at once.
const MOST_DIGITS: usize = 200;

/// What unsettles the whole walk outranks a row that does not balance, so that waits for the end.
pub(crate) fn conservation(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let (mut channels, mut total, mut unbalanced) = (BTreeSet::new(), None, None);
    while total.is_none_or(|total| (channels.len() as u64) < total) {
        let offset = channels.len() as u64;
        let page = Page::read(inquiry, PAGE, offset)?;
        if *total.get_or_insert(page.total) != page.total {
            return Err(Stop::unverifiable(
                "the number of settlements changed during the walk",
            ));
        }
        page.fault.map_or(Ok(()), |fault| Err(fail(fault)))?;
        if page.rows.is_empty() && offset < page.total {
            return Err(fail(format!(
                "the page at offset {offset} is empty, yet says that there is more"
            )));
        }
        for row in page.rows {
            let balances =
                balances(&row).ok_or_else(|| Stop::unverifiable("a settlement is malformed"))?;
            if !channels.insert(row["channelId"].to_string()) {
                return Err(Stop::unverifiable("a channel came twice during the walk"));
            }
            unbalanced = unbalanced.or((!balances).then_some(row));
        }
    }
    match unbalanced {
        _ if channels.is_empty() => Err(Stop::unverifiable("there are no settlements")),
        _ if total != Some(channels.len() as u64) => Err(Stop::unverifiable(
            "there are more settlements than `total` says",
        )),
        Some(row) => Err(fail(format!(
            "the amounts of channel {} do not add up to its escrow",
            row["channelId"]
        ))),
        None => Ok(format!("all {} settlements balance", channels.len())),
    }
}

/// `None` if the row is malformed.
fn balances(row: &Value) -> Option<bool> {
    let is_whole = TEXTS.iter().all(|member| row[member].is_string())
        && ["settledBlock", "settledAt"]
            .iter()
            .all(|member| row[member].is_number())
        && row["cooperative"].is_boolean();
    let amount = |member: &str| {
        let digits = row[member].as_str().filter(|text| {
            text.len() <= MOST_DIGITS && text.bytes().all(|byte| byte.is_ascii_digit())
        });
        digits?.parse::<BigUint>().ok()
    };
    amount("aggregateGn").filter(|_| is_whole)?;
    Some(amount("minerPaid")? + amount("unusedEscrow")? + amount("burned")? == amount("escrow")?)
}
