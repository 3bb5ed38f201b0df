//! Plumbline's suite for the FLOP network's documented claims, as zkasuran's flop-lab chose them.
//!
//! It runs against a [`Service`](plumbline::Service) that serves `/v1/models` and `/mcp`, and asks
//! the real network only with `--live`.

mod generate;
mod hosted;
mod models;
mod parameters;
mod settlements;
mod table;

use std::sync::LazyLock;

use plumbline::report::Kind;
use plumbline::suite::{LoadedSuite, Options, Stop, SuiteOption, Target};
use plumbline::{Error, Suite};
use plumbline_claims::{self as claims, ClaimCheck, Setup, Units};
use serde::de::DeserializeOwned;
use serde_json::Value;

const CHECKS: [(&str, ClaimCheck); 11] = [
    ("contracts", models::contracts),
    ("expiry", models::expiry),
    ("registry", models::registry),
    ("serving", models::serving),
    ("settlements", settlements::conservation),
    ("audit", hosted::audit_rate),
    ("graphql", hosted::stats_fields),
    ("simulated", hosted::simulated),
    ("hosted-read-only", hosted::read_only),
    ("offer-miner-filter", hosted::offer_filter),
    ("catalog-parameter", parameters::agree),
];

static UNITS: LazyLock<Units> =
    LazyLock::new(|| Units::general().with("FLOP", 10u64.pow(18), "base units"));

const LIVE: SuiteOption = SuiteOption::switch(
    "live",
    "Ask the real FLOP network, in place of the bundled stand-in",
);
const MCP: SuiteOption = SuiteOption::new("mcp", "URL", "Ask this hosted MCP server");

const OPTIONS: [SuiteOption; 12] = {
    let [
        requests,
        _,
        endpoint,
        pace,
        allow_spend,
        _,
        claims,
        record,
        replay,
    ] = claims::OPTIONS;
    let class = SuiteOption::new(
        "class",
        "RISK",
        "Run only the claims of this risk: read-only or spends-test-funds",
    );
    let gateway = SuiteOption::new(
        "gateway",
        "URL",
        "Ask this gateway; give the full URL of its model list",
    );
    let max_flop = SuiteOption::new(
        "max-flop",
        "AMOUNT",
        "The ceiling on spending; nothing is ever spent",
    );
    [
        requests,
        class,
        endpoint,
        pace,
        allow_spend,
        claims,
        record,
        replay,
        LIVE,
        gateway,
        MCP,
        max_flop,
    ]
};

/// The suite, for `plumbline::bind!`.
pub static SUITE: Suite = claims::suite(Suite::embedded(
    "flop",
    plumbline::embed!("$CARGO_MANIFEST_DIR/$VECTORS"),
))
.prepare(prepare, &OPTIONS)
.commands(&generate::COMMANDS);

fn prepare(suite: &mut LoadedSuite, options: &Options) -> Result<Option<Target>, Error> {
    let setup = Setup::new(&CHECKS)
        .live_only_with("live")
        .spending_under("max-flop");
    setup
        .endpoint_option("gateway", options)
        .endpoint_option("mcp", options)
        .apply(suite, options)
}

fn fail(reason: impl std::fmt::Display) -> Stop {
    Stop::fail(Kind::Mismatch, reason)
}

/// A reply of another shape settles nothing.
fn shaped<T: DeserializeOwned>(what: &str, value: &Value) -> Result<T, Stop> {
    T::deserialize(value)
        .map_err(|fault| Stop::unverifiable(format!("{what} has an unexpected shape: {fault}")))
}

/// Nor does an empty list.
fn some<T: DeserializeOwned>(what: &str, list: &Value) -> Result<Vec<T>, Stop> {
    Some(shaped::<Vec<T>>(what, list)?)
        .filter(|items| !items.is_empty())
        .ok_or_else(|| Stop::unverifiable(format!("{what} is empty")))
}
