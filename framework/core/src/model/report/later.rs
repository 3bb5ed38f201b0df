//! Reads a report that a later release wrote.
//! The types that it shares with `suite.json` refuse unknown keys there.

use serde::{Deserialize, Deserializer};

use crate::model::Seam;

/// Serde shows a flattened struct only the keys that it names.
#[derive(Deserialize)]
struct KnownKeys<T> {
    #[serde(flatten)]
    known: T,
}

pub(super) fn one<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<T, D::Error> {
    KnownKeys::deserialize(from).map(|read| read.known)
}

pub(super) fn each<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<Vec<T>, D::Error> {
    let items = Vec::<KnownKeys<T>>::deserialize(from)?;
    Ok(items.into_iter().map(|read| read.known).collect())
}

pub(super) fn seams<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Seam>, D::Error> {
    let names = Vec::<String>::deserialize(from)?;
    Ok(names.iter().filter_map(|name| Seam::bound(name)).collect())
}
