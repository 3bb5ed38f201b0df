//! Units that version 1 of the catalogue format knew without being told, and so must go on knowing.

use crate::Units;

/// For a catalogue that declares no `units`, and for [`Quantity::new`](crate::Quantity::new).
pub(crate) fn units() -> Units {
    Units::general().with("FLOP", 10u64.pow(18), "base units")
}
