//! What a host's JSON parser decides for every library built on it.

use plumbline::Capabilities;

pub(crate) fn serde_json() -> Capabilities {
    Capabilities::of(["strict-syntax"])
        .lacks(
            "refuses-duplicates",
            "serde_json keeps the last duplicate, so the library never sees two",
        )
        .lacks("deep-nesting", "serde_json stops at 128 levels")
}
