//! Settlements, offers and hash locks, as the indexer reports them.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::models::{self, Model};
use super::{AGENTS, FLOP, Hashed, LATEST_BLOCK, block_time_ms, hash};

/// Newest first. Three pages of a hundred, the last one partial.
pub(crate) static SETTLEMENTS: LazyLock<Vec<Value>> = LazyLock::new(|| {
    (0..230)
        .zip(models::servings().cycle())
        .map(settlement)
        .collect()
});

/// The first offer is not from the newest settlement's miner, so filtering by that miner makes a difference.
pub(crate) static OFFERS: LazyLock<Vec<Value>> = LazyLock::new(|| {
    (0..5)
        .zip(models::servings().cycle().skip(1))
        .map(offer)
        .collect()
});

/// Each has paid for one finished task, whose id is the lock.
pub(crate) static HTLCS: LazyLock<Vec<Value>> =
    LazyLock::new(|| (0..3).zip(models::servings()).map(htlc).collect());

type Numbered = (u64, (&'static Model, &'static str));

fn settlement((age, (model, miner)): Numbered) -> Value {
    // From 1 to 40 FLOP: all too precise for a float, and over half too large for a u64.
    let escrow = u128::from(1 + age % 40) * FLOP + 111 + u128::from(age);
    let unused = escrow / 100;
    let cooperative = age % 7 != 6;
    let burned = if cooperative { 0 } else { escrow / 50 };
    let block = LATEST_BLOCK - 10 * age;
    json!({
        "channelId": hash(Hashed::Channel, block),
        "agent": agent(age),
        "miner": miner,
        "model": model.hash(),
        "sku": "standard",
        "tier": "soft",
        "pricePerGflop": if age % 3 == 0 { "1250000.5" } else { "1250000" },
        "settlementKind": if cooperative { "cooperative" } else { "timeout" },
        "settlementEvent": "ChannelSettled",
        "marketKind": "session",
        "settledBlock": block,
        "settledAt": block_time_ms(block),
        "cooperative": cooperative,
        "escrow": escrow.to_string(),
        "minerPaid": (escrow - unused - burned).to_string(),
        "unusedEscrow": unused.to_string(),
        "burned": burned.to_string(),
        "aggregateGn": (1_000 + age).to_string(),
        "disputeId": null,
    })
}

fn offer((index, (model, miner)): Numbered) -> Value {
    json!({
        "offerId": format!("offer-{index}"),
        "miner": miner,
        "model": model.hash(),
        "pricePerToken": model.token_price.to_string(),
        "expiry": LATEST_BLOCK + 100 * (index + 1),
    })
}

fn htlc((index, (model, miner)): Numbered) -> Value {
    json!({
        "hashLock": hash(Hashed::Lock, index),
        "sender": agent(index),
        "recipient": miner,
        "model": model.hash(),
        "amount": (model.token_price * 64).to_string(),
        "status": "claimed",
    })
}

fn agent(turn: u64) -> &'static str {
    AGENTS[turn as usize % AGENTS.len()]
}
