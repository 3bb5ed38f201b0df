//! Wrong rows in the parameter table. Each keeps a comparable unit, since a foreign one would decide nothing.

use super::Mutant;
use crate::edit::Edit;

/// Parameter, fault, and the value and unit that its row gets.
const WRONG_ROWS: [[&str; 4]; 16] = [
    ["initial_block_reward", "halved", "48", "FLOP"],
    [
        "initial_block_reward",
        "one-raw-unit-more",
        "96.000000000000000001",
        "FLOP",
    ],
    [
        "halving_interval_blocks",
        "off-by-one",
        "63_072_001",
        "blocks",
    ],
    ["max_halvings", "off-by-one", "6", "count"],
    ["miner_share_ppt", "off-by-one", "751", "parts-per-thousand"],
    [
        "miner_share_ppt",
        "same-digits-other-scale",
        "75",
        "parts-per-thousand",
    ],
    [
        "validator_share_ppt",
        "off-by-one",
        "99",
        "parts-per-thousand",
    ],
    ["agent_share_ppt", "off-by-one", "101", "ppt"],
    ["staker_share_ppt", "off-by-one", "49", "parts-per-thousand"],
    [
        "validator_active_set_cap",
        "off-by-one",
        "1_001",
        "validators",
    ],
    ["min_miner_self_stake", "off-by-one", "\"9_999\"", "FLOP"],
    [
        "miner_stake_revocation_latency_blocks",
        "off-by-one",
        "604_799",
        "blocks",
    ],
    [
        "soft_tier_spot_check_rate_ppm",
        "off-by-one",
        "25_001",
        "ppm",
    ],
    [
        "channel_challenger_bond",
        "one-raw-unit-more",
        "100_000_000_000_000_000_001",
        "base units",
    ],
    ["slash_fraud_percent", "off-by-one", "99", "percent"],
    ["slash_fraud_percent", "negative", "-100", "percent"],
];

pub(super) fn mutants() -> Vec<Mutant> {
    WRONG_ROWS.into_iter().map(mutant).collect()
}

fn mutant([name, fault, value, unit]: [&'static str; 4]) -> Mutant {
    let edit = Edit::parameter_rows(move |row| {
        Some(match row.splitn(5, '|').collect::<Vec<_>>()[..] {
            [_, cell, _, _, rest] if cell.trim_matches([' ', '`']) == name => {
                format!("|{cell}| {value} | {unit} |{rest}")
            }
            _ => row.into(),
        })
    });
    Mutant::new(&format!("docs-{}", name.replace('_', "-")), fault, edit)
}
