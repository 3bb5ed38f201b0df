//! Whether a header has the value that a case expects.

use mediatype::{MediaType, ReadParams};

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

/// Parameters after `;` are free unless they are expected. Each expected cookie must be among those
/// that are set.
pub(crate) fn fits(name: &str, wanted: &str, found: &str) -> bool {
    if name == "set-cookie" {
        let is_set = |wanted| found.lines().any(|found| value_fits(wanted, found, false));
        return cookies(wanted).into_iter().all(is_set);
    }
    match (name, MediaType::parse(wanted), MediaType::parse(found)) {
        ("content-type", Ok(wanted), Ok(found)) => media_type_fits(&wanted, &found),
        _ => value_fits(wanted, found, CASELESS.contains(&name)),
    }
}

fn media_type_fits(wanted: &MediaType<'_>, found: &MediaType<'_>) -> bool {
    let is_there = |(name, wanted): (_, mediatype::Value<'_>)| {
        let wanted = wanted.unquoted_str();
        let found = found.get_param(name);
        found.is_some_and(|found| found.unquoted_str().eq_ignore_ascii_case(&wanted))
    };
    wanted.essence() == found.essence() && wanted.params().all(is_there)
}

fn value_fits(wanted: &str, found: &str, is_caseless: bool) -> bool {
    let same =
        |one: &str, other: &str| one == other || is_caseless && one.eq_ignore_ascii_case(other);
    let is_there = |(name, value): (&str, &str)| {
        parameters(found).any(|other| other.0.eq_ignore_ascii_case(name) && same(other.1, value))
    };
    same(bare(wanted), bare(found)) && parameters(wanted).all(is_there)
}

/// What stands before the first `;` of a header.
fn bare(value: &str) -> &str {
    value.split(';').next().unwrap_or_default().trim()
}

/// What follows each `;` of a header, with its value unquoted.
fn parameters(value: &str) -> impl Iterator<Item = (&str, &str)> {
    value.split(';').skip(1).map(|parameter| {
        let (name, value) = parameter.split_once('=').unwrap_or((parameter, ""));
        (name.trim(), value.trim().trim_matches('"'))
    })
}

/// Splits a case's list of cookies. A date has a comma too, so only one before `name=` counts.
fn cookies(listed: &str) -> Vec<&str> {
    let mut cookies = Vec::new();
    let mut start = 0;
    for (at, _) in listed.match_indices(", ") {
        let next = listed[at + 2..].split_once('=');
        if next.is_some_and(|(name, _)| !name.contains([' ', ';', ','])) {
            cookies.push(&listed[start..at]);
            start = at + 2;
        }
    }
    cookies.push(&listed[start..]);
    cookies
}
