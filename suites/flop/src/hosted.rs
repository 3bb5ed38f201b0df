//! Claims about single tools of the hosted server.

use plumbline::suite::Stop;
use plumbline_claims::Inquiry;
use serde_json::{Map, Number, Value, json};

use crate::{fail, shaped, some};

const AUDITED_PPM: u64 = 25_000;
const OFFERS: &str = "flop_list_session_offers";

pub(crate) fn audit_rate(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let root = inquiry.call("flop_trust_root", &json!({}))?;
    let rate: Number = shaped(
        "the trust root's audit rate",
        &root["evidenceParams"]["softTierSpotCheckRatePpm"],
    )?;
    if rate.as_u64() == Some(AUDITED_PPM) {
        Ok(format!("{rate} ppm"))
    } else {
        Err(fail(format!("the rate is {rate} ppm, not {AUDITED_PPM}")))
    }
}

pub(crate) fn stats_fields(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let stats: Map<String, Value> = shaped(
        "the statistics",
        &inquiry.call("flop_get_stats", &json!({}))?["stats"],
    )?;
    if stats.is_empty() {
        return Err(Stop::unverifiable("there are no statistics"));
    }
    let schema = inquiry.call(
        "flop_indexer_query",
        &json!({ "query": r#"{ __type(name: "Stats") { fields { name } } }"# }),
    )?;
    let fields: Vec<Value> = some("the list of the type's fields", &schema["__type"]["fields"])?;
    match stats
        .keys()
        .find(|key| !fields.iter().any(|field| field["name"] == **key))
    {
        Some(key) => Err(fail(format!("`{key}` is not a field of the type Stats"))),
        None => Ok(format!(
            "all {} keys are fields of the type Stats",
            stats.len()
        )),
    }
}

pub(crate) fn simulated(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let verdict = inquiry.call("flop_verify_tee_quote", &json!({ "quote_hex": "0x00" }))?;
    shaped::<bool>("the verifier's answer", &verdict["verified"])?;
    let due = [
        ("verified", json!(false)),
        ("status", json!("unverified")),
        ("simulated", json!(true)),
    ];
    match due.iter().find(|(member, due)| verdict[member] != *due) {
        Some((member, due)) => Err(fail(format!(
            "`{member}` is {}, not {due}",
            verdict[member]
        ))),
        None => Ok("unverified, and marked as simulated".to_owned()),
    }
}

pub(crate) fn read_only(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let tools = inquiry.tools()?;
    match tools
        .iter()
        .find(|tool| !tool.is_read_only() || tool.name() == "flop_run_session")
    {
        _ if tools.is_empty() => Err(Stop::unverifiable("the server lists no tools")),
        Some(tool) => Err(fail(format!("`{}` is hosted, and may write", tool.name()))),
        None => Ok(format!("all {} tools are read-only", tools.len())),
    }
}

pub(crate) fn offer_filter(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let tool = inquiry
        .tools()?
        .into_iter()
        .find(|tool| tool.name() == OFFERS);
    let tool =
        tool.ok_or_else(|| Stop::unverifiable(format!("the server does not list `{OFFERS}`")))?;
    if tool.0["inputSchema"]["properties"]["miner"]["type"] != "string" {
        return Err(fail(format!("`{OFFERS}` takes no string `miner`")));
    }
    let miner = inquiry.placeholder("miner")?;
    let offers: Vec<Value> = some(
        "the list of that miner's offers",
        &inquiry.call(OFFERS, &json!({ "miner": "$miner", "limit": 1 }))?["data"],
    )?;
    let miners = offers
        .iter()
        .map(|offer| shaped("an offer's miner", &offer["miner"]))
        .collect::<Result<Vec<String>, _>>()?;
    match miners.iter().all(|found| *found == miner) {
        true => Ok(format!("every offer returned is of {miner}")),
        false => Err(fail("an offer of another miner was returned")),
    }
}
