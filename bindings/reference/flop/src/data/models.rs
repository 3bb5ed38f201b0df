//! The model registry, and who serves what.

use super::{Hashed, MINERS, hash};

pub(crate) const CONTEXT_LENGTH: u64 = 8192;

pub(crate) struct Model {
    number: u64,
    /// Mixed case, while the gateway's ids are lower case.
    pub name: &'static str,
    /// Raw units for one token, in or out.
    pub token_price: u128,
    pub miners: &'static [&'static str],
}

/// More than discovery returns by default, and the first is not served.
pub(crate) static ALL: [Model; 12] = [
    model(1, "StandIn/Auk-1B", &[]),
    model(2, "StandIn/Bittern-2B", &[MINERS[2], MINERS[0], MINERS[1]]),
    model(3, "StandIn/Crake-3B", &[MINERS[1], MINERS[0]]),
    model(4, "StandIn/Dunlin-4B", &[]),
    model(5, "StandIn/Egret-5B", &[]),
    model(6, "StandIn/Fulmar-6B", &[]),
    model(7, "StandIn/Godwit-7B", &[]),
    model(8, "StandIn/Heron-8B", &[]),
    model(9, "StandIn/Ibis-9B", &[]),
    model(10, "StandIn/Jacana-10B", &[]),
    model(11, "StandIn/Knot-11B", &[]),
    model(12, "StandIn/Lapwing-12B", &[]),
];

const fn model(number: u64, name: &'static str, miners: &'static [&'static str]) -> Model {
    Model {
        number,
        name,
        token_price: number as u128 * 1_000_000_000_000,
        miners,
    }
}

impl Model {
    pub fn hash(&self) -> String {
        hash(Hashed::Model, self.number)
    }

    pub fn is_served(&self) -> bool {
        !self.miners.is_empty()
    }
}

pub(crate) fn find(hash_or_name: &str) -> Option<&'static Model> {
    ALL.iter()
        .find(|model| model.hash() == hash_or_name || model.name.eq_ignore_ascii_case(hash_or_name))
}

/// Every model with each of its miners.
pub(crate) fn servings() -> impl Iterator<Item = (&'static Model, &'static str)> + Clone {
    ALL.iter()
        .flat_map(|model| model.miners.iter().map(move |miner| (model, *miner)))
}
