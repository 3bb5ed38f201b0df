//! Whether a header has the value that a case expects.

use plumbline::tooling::secrets::cookies;

use crate::body::parameters;

/// Those whose values HTTP compares without regard to case.
const CASELESS: [&str; 8] = [
    "content-type",
    "content-encoding",
    "content-language",
    "transfer-encoding",
    "connection",
    "cache-control",
    "vary",
    "accept-ranges",
];

/// Parameters after `;` are free unless they are expected. Each expected cookie must be among those that are set.
pub(crate) fn fits(name: &str, wanted: &str, found: &str) -> bool {
    let is_caseless = CASELESS.contains(&name);
    let same =
        |one: &str, other: &str| one == other || is_caseless && one.eq_ignore_ascii_case(other);
    let fits = |wanted: &str, found: &str| {
        let [bare_wanted, bare_found] =
            [wanted, found].map(|value| value.split(';').next().unwrap_or_default().trim());
        let is_there = |(name, value): (String, &str)| {
            parameters(found).any(|other| other.0 == name && same(other.1, value))
        };
        same(bare_wanted, bare_found) && parameters(wanted).all(is_there)
    };
    match name {
        "set-cookie" => cookies(wanted)
            .into_iter()
            .all(|wanted| cookies(found).into_iter().any(|found| fits(wanted, found))),
        _ => fits(wanted, found),
    }
}
