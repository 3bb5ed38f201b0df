//! Whether a header has the value that a case expects.

use mediatype::{MediaType, ReadParams};

/// Lists whose items may come in any order and any case.
const SETS: [&str; 7] = [
    "accept-ranges",
    "access-control-allow-headers",
    "access-control-expose-headers",
    "cache-control",
    "connection",
    "content-language",
    "vary",
];
/// The same, but a method's case matters.
const SETS_OF_METHODS: [&str; 2] = ["allow", "access-control-allow-methods"];
/// Lists in any case, whose order is that in which they were applied.
const CODINGS: [&str; 2] = ["content-encoding", "transfer-encoding"];
/// Directives between semicolons, each of which changes what the whole allows.
const POLICIES: [&str; 3] = [
    "content-security-policy",
    "content-security-policy-report-only",
    "strict-transport-security",
];

/// Only what HTTP leaves free may differ. A media type, a disposition and a cookie may also have
/// parameters besides those that are expected.
pub(crate) fn fits(name: &str, wanted: &str, found: &str) -> bool {
    let alike = |read: fn(&str) -> Vec<String>| read(wanted) == read(found);
    match name {
        "set-cookie" => {
            let is_set = |wanted| found.lines().any(|found| value_fits(wanted, found, false));
            cookies(wanted).into_iter().all(is_set)
        }
        "content-type" => match (MediaType::parse(wanted), MediaType::parse(found)) {
            (Ok(wanted), Ok(found)) => media_type_fits(&wanted, &found),
            _ => value_fits(wanted, found, true),
        },
        "content-disposition" => value_fits(wanted, found, false),
        _ if SETS.contains(&name) => alike(|list| sorted(items(&list.to_ascii_lowercase(), ','))),
        _ if SETS_OF_METHODS.contains(&name) => alike(|list| sorted(items(list, ','))),
        _ if CODINGS.contains(&name) => alike(|list| items(&list.to_ascii_lowercase(), ',')),
        _ if POLICIES.contains(&name) => alike(|list| items(list, ';')),
        _ => wanted.trim() == found.trim(),
    }
}

/// The items of a list, less the space around each and less those that are empty.
fn items(list: &str, separator: char) -> Vec<String> {
    let items = list.split(separator).map(str::trim);
    items
        .filter(|item| !item.is_empty())
        .map(str::to_owned)
        .collect()
}

fn sorted(mut items: Vec<String>) -> Vec<String> {
    items.sort_unstable();
    items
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
