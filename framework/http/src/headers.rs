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

/// Parameters after `;` are free unless they are expected. Each expected cookie must be among those that are set.
pub(crate) fn fits(name: &str, wanted: &str, found: &str) -> bool {
    if name == "set-cookie" {
        return cookies(wanted)
            .all(|wanted| found.lines().any(|found| value_fits(wanted, found, false)));
    }
    match (name, MediaType::parse(wanted), MediaType::parse(found)) {
        ("content-type", Ok(wanted), Ok(found)) => media_type_fits(&wanted, &found),
        _ => value_fits(wanted, found, CASELESS.contains(&name)),
    }
}

fn media_type_fits(wanted: &MediaType<'_>, found: &MediaType<'_>) -> bool {
    let is_there = |(name, wanted): (_, mediatype::Value<'_>)| {
        found.get_param(name).is_some_and(|found| {
            found
                .unquoted_str()
                .eq_ignore_ascii_case(&wanted.unquoted_str())
        })
    };
    wanted.essence() == found.essence() && wanted.params().all(is_there)
}

fn value_fits(wanted: &str, found: &str, is_caseless: bool) -> bool {
    let same =
        |one: &str, other: &str| one == other || is_caseless && one.eq_ignore_ascii_case(other);
    let [bare_wanted, bare_found] =
        [wanted, found].map(|value| value.split(';').next().unwrap_or_default().trim());
    let is_there = |(name, value): (&str, &str)| {
        parameters(found).any(|other| other.0.eq_ignore_ascii_case(name) && same(other.1, value))
    };
    same(bare_wanted, bare_found) && parameters(wanted).all(is_there)
}

/// What follows each `;` of a header, with its value unquoted.
fn parameters(value: &str) -> impl Iterator<Item = (&str, &str)> {
    let pairs = value
        .split(';')
        .skip(1)
        .map(|parameter| parameter.split_once('=').unwrap_or((parameter, "")));
    pairs.map(|(name, value)| (name.trim(), value.trim().trim_matches('"')))
}

/// The cookies that a case lists with commas between them, though a date has one too.
fn cookies(listed: &str) -> impl Iterator<Item = &str> {
    let begins_one = |rest: &str| {
        rest.split_once('=')
            .is_some_and(|(name, _)| !name.contains([' ', ';', ',']))
    };
    let ends = listed
        .match_indices(", ")
        .map(|(at, _)| at)
        .filter(move |at| begins_one(&listed[at + 2..]));
    let mut start = 0;
    ends.chain([listed.len()])
        .map(move |end| &listed[std::mem::replace(&mut start, end + 2)..end])
}
