//! Self-checks of the codec and identity vectors: the suite's own codec re-derives each one.

use plumbline::suite::{Case, LoadedSuite, Seam};

use crate::codec;

/// The edges that CF-V0-019 names. Each needs a vector that declares it as its `edge`.
const EDGES: [&str; 24] = [
    "literals",
    "nesting",
    "array-order",
    "key-order",
    "key-prefix",
    "key-order-astral",
    "quote-and-backslash",
    "control-escapes",
    "raw-characters",
    "no-normalisation",
    "no-whitespace",
    "input-escapes",
    "top-level-scalar",
    "already-canonical",
    "duplicate-key",
    "duplicate-key-escaped",
    "invalid-utf8",
    "truncated-utf8",
    "bom",
    "unpaired-surrogate",
    "swapped-surrogates",
    "number-forbidden",
    "raw-control",
    "trailing-data",
];

pub(crate) fn check(suite: &LoadedSuite) -> Vec<String> {
    let vectors = || {
        suite
            .cases()
            .iter()
            .filter(|case| case.seam() != Seam::Runner)
    };
    let lost = EDGES
        .iter()
        .filter(|edge| !vectors().any(|case| case.declared()["edge"] == **edge));
    let wrong = vectors()
        .filter_map(|case| Some(format!("vector `{}`: {}", case.id(), fault(suite, &case)?)));
    lost.map(|edge| format!("the codec edge `{edge}` has no vector"))
        .chain(wrong)
        .collect()
}

fn fault(suite: &LoadedSuite, case: &Case) -> Option<String> {
    let bytes = |spelled: Option<_>| spelled.and_then(|spelled| suite.bytes(spelled));
    let input = bytes(case.input()).unwrap_or_default();
    if case.seam() == Seam::Codec && !EDGES.iter().any(|edge| case.declared()["edge"] == *edge) {
        return Some("it declares no known `edge`".to_owned());
    }
    let derived = codec::parse(&input).and_then(|value| match case.kind() {
        None => Ok(codec::encode(&value)),
        Some(kind) if codec::encode(&value).as_bytes() == input => Ok(codec::id(kind, &value)),
        Some(_) => Err("noncanonical"),
    });
    let recorded = if case.expect().rejected() {
        Err(case.declared()["label"].as_str().unwrap_or_default())
    } else {
        let output = || {
            String::from_utf8_lossy(&bytes(case.expect().output()).unwrap_or_default()).into_owned()
        };
        Ok(case.expect().value().map_or_else(output, str::to_owned))
    };
    (derived != recorded)
        .then(|| format!("it records {recorded:?}, but the suite's codec gives {derived:?}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stale_id_in_upstreams_readme_is_the_example_under_the_name_atlas() {
        let suite = crate::SUITE.load(&Default::default()).unwrap();
        let example = suite
            .cases()
            .iter()
            .find(|case| case.id() == "identity/frontier/spec-example")
            .unwrap();
        assert_eq!(
            example.expect().value(),
            Some(
                "frontier:sha256:dcae3d8420924649c4c5798a26ca6d3920e9e91e8e3d0a90f9773c85985fed9e"
            )
        );
        let renamed = String::from_utf8(suite.bytes(example.input().as_ref().unwrap()).unwrap())
            .unwrap()
            .replace("corvint", "atlas");
        assert_eq!(
            codec::in_domain("atlas-frontier/0", &renamed),
            "141826f8f017a9b2471252b1e32c75c3ea37c1c1e26de8e49cf80fe971f3fb7f"
        );
    }
}
