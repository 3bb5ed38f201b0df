//! The invented network. Nothing here depends on the clock or on earlier requests.

pub(crate) mod documents;
pub(crate) mod ledger;
pub(crate) mod models;
pub(crate) mod parameters;

pub(crate) const CHAIN: &str = "Plumbline stand-in (not the FLOP network)";
/// The chain stands still at this block, on 2026-01-01T00:00:00Z.
pub(crate) const LATEST_BLOCK: u64 = 5_000;
pub(crate) const NOW_MS: u64 = 1_767_225_600_000;
pub(crate) const PRICE_LIFETIME_MS: u64 = 120_000;
pub(crate) const SPOT_CHECK_RATE_PPM: u64 = 25_000;
/// Raw units in one FLOP.
pub(crate) const FLOP: u128 = 10u128.pow(18);

pub(crate) const AGENTS: [&str; 2] = ["5StandInAgentAsh", "5StandInAgentBirch"];
pub(crate) const MINERS: [&str; 3] = [
    "5StandInMinerCedar",
    "5StandInMinerDogwood",
    "5StandInMinerElm",
];
pub(crate) const VALIDATORS: [&str; 2] = ["5StandInValidatorFir", "5StandInValidatorGinkgo"];

/// What a hash names. It becomes the first byte, so that hashes of different things never collide.
pub(crate) enum Hashed {
    Block = 0xb1,
    Channel = 0xc4,
    Lock = 0x10,
    Model = 0x30,
    Snapshot = 0x55,
}

pub(crate) fn hash(kind: Hashed, number: u64) -> String {
    format!("0x{:02x}{number:062x}", kind as u8)
}

/// Blocks are one second apart.
pub(crate) fn block_time_ms(block: u64) -> u64 {
    NOW_MS - LATEST_BLOCK.saturating_sub(block) * 1000
}
