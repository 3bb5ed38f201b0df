//! The `protocol-params` document.

/// Name, value, unit and description, as they are written in the cells.
///
/// Several rows use another unit than the published claim does, for an equal amount. The `stand_in_` rows are no
/// FLOP parameters: they are there for their awkward cells.
const ROWS: [[&str; 4]; 23] = [
    [
        "stand_in_escaped_pipe",
        "7",
        "count",
        r"Either this \| or that",
    ],
    [
        "stand_in_backticked_pipe",
        "8",
        "count",
        "Written as `left | right`",
    ],
    [
        "stand_in_double_quoted",
        "\"false\"",
        "flag",
        "Keeps its YAML quotes",
    ],
    [
        "stand_in_single_quoted",
        "'30'",
        "'seconds'",
        "Keeps its YAML quotes in both cells",
    ],
    ["stand_in_formula", "VFY / 100", "FLOP", "Not a number"],
    [
        "stand_in_fraction",
        "-0.25",
        "fraction",
        "Signed, and below one",
    ],
    [
        "genesis_supply",
        "4_400_000_000",
        "FLOP",
        "Coins that exist at block zero",
    ],
    [
        "initial_block_reward",
        "96",
        "FLOP",
        "Paid for each block until the first halving",
    ],
    [
        "halving_interval_blocks",
        "63_072_000",
        "blocks",
        "Distance between halvings",
    ],
    ["max_halvings", "5", "count", "How often the reward halves"],
    [
        "floor_reward",
        "3",
        "FLOP",
        "Paid for each block after the last halving",
    ],
    [
        "miner_share_ppt",
        "750",
        "parts-per-thousand",
        "The miners' part of a reward",
    ],
    [
        "validator_share_ppt",
        "100",
        "parts-per-thousand",
        "The validators' part of a reward",
    ],
    [
        "agent_share_ppt",
        "100",
        "ppt",
        "The agents' part of a reward",
    ],
    [
        "staker_share_ppt",
        "50",
        "parts-per-thousand",
        "The stakers' part of a reward",
    ],
    [
        "gn_decay_factor_ppb",
        "1_000_000_000",
        "ppb",
        "Weight that past work keeps",
    ],
    [
        "validator_min_stake",
        "1_200_000",
        "FLOP",
        "Least that a validator stakes",
    ],
    [
        "validator_active_set_cap",
        "1_000",
        "validators",
        "Most validators active at once",
    ],
    [
        "min_miner_self_stake",
        "\"10_000\"",
        "FLOP",
        "Least that a miner stakes on itself",
    ],
    [
        "miner_stake_revocation_latency_blocks",
        "604_800",
        "blocks",
        "Wait before a miner's stake is free",
    ],
    [
        "soft_tier_spot_check_rate_ppm",
        "25_000",
        "ppm",
        "Part of `soft | unattested` work that is audited",
    ],
    [
        "channel_challenger_bond",
        "100_000_000_000_000_000_000",
        "base units",
        "Deposit for opening a dispute",
    ],
    [
        "slash_fraud_percent",
        "100",
        "percent",
        "Stake lost for fraud",
    ],
];

const PREAMBLE: &str = "\
---
id: protocol-params
title: Protocol parameters
type: reference
---

# Protocol parameters

This table belongs to a stand-in. It says nothing about the FLOP network.

| Name | Value | Unit | Decision | Description |
|---|---|---|---|---|
";

pub(crate) fn markdown() -> String {
    let rows = ROWS.map(|[name, value, unit, about]| {
        format!("| `{name}` | {value} | {unit} | D-1 | {about} |\n")
    });
    format!("{PREAMBLE}{}", rows.concat())
}
