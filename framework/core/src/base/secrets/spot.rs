//! Tells a secret by where it stands: in a command line, a URL or a header.

use std::path::Path;

use super::Secret;
use crate::base::platform;

/// A name that has one of these in it may be a secret's.
const HINTS: [&str; 7] = [
    "key",
    "token",
    "secret",
    "pass",
    "auth",
    "credential",
    "cookie",
];
/// A name that ends in one of these words surely is.
const NAMES: [&str; 13] = [
    "key",
    "apikey",
    "token",
    "secret",
    "pass",
    "passwd",
    "password",
    "passphrase",
    "auth",
    "authorization",
    "credential",
    "credentials",
    "cookie",
];
/// Hiding anything shorter wherever it stands would garble other text.
pub(super) const SHORTEST_ALONE: usize = 6;
/// How deep one command line may stand in another.
const DEEPEST: usize = 4;

fn secret(label: &str, value: &str) -> Secret {
    Secret::new(
        if value.len() < SHORTEST_ALONE {
            label
        } else {
            ""
        },
        value,
    )
}

fn is_secrets_name(name: &str) -> bool {
    name.to_ascii_lowercase()
        .rsplit(['-', '_', '.'])
        .next()
        .is_some_and(|last| NAMES.contains(&last))
}

pub(super) fn in_words(words: &[String]) -> Vec<Secret> {
    let (mut found, mut lines) = (Vec::new(), vec![(words.to_vec(), 0)]);
    while let Some((words, depth)) = lines.pop() {
        for pair in words.windows(2) {
            let [flag, value] = [pair[0].as_str(), &pair[1]];
            if matches!(flag, "-u" | "--user") {
                // One letter is a drive, as in `python -u C:\a.py`.
                found.extend(
                    value
                        .split_once(':')
                        .filter(|(user, _)| user.len() != 1)
                        .map(|(user, password)| secret(&format!("{user}:"), password)),
                );
            } else if flag.starts_with('-')
                && !flag.contains('=')
                && is_secrets_name(flag)
                && !Path::new(value).is_file()
            {
                found
                    .extend((!value.starts_with("--")).then(|| secret(&format!("{flag} "), value)));
            }
        }
        for word in &words {
            let inner = word
                .strip_prefix("--")
                .and_then(|rest| rest.split_once('='))
                .map_or(word.as_str(), |(_, inner)| inner);
            // A line whose quote is not closed gets an error, which may repeat it.
            let split = ["", "'", "\""]
                .iter()
                .find_map(|end| platform::split_words(&format!("{inner}{end}")))
                .unwrap_or_default();
            lines.extend((depth < DEEPEST && split != [inner]).then(|| (split, depth + 1)));
            found.extend(in_word(word));
        }
    }
    found
}

/// In `NAME=VALUE`, `Name: value`, and a URL's password and query.
pub(crate) fn in_word(word: &str) -> Vec<Secret> {
    let is_name = |name: &str| {
        name.bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    let mut found = Vec::new();
    if let Some((name, value)) = word
        .split_once(':')
        .filter(|(name, value)| is_name(name) && value.starts_with(' '))
    {
        found.extend(in_header(name, value.trim()));
    }
    let urls = word
        .split("://")
        .skip(1)
        .filter_map(|rest| rest.split_whitespace().next());
    for url in urls.clone() {
        let credentials = url
            .split(['/', '?'])
            .next()
            .and_then(|authority| Some(authority.rsplit_once('@')?.0));
        found.extend(credentials.map(|both| {
            both.split_once(':')
                .map_or(secret("://", both), |(user, password)| {
                    secret(&format!("{user}:"), password)
                })
        }));
    }
    let queries = urls
        .filter_map(|url| Some(url.split_once('?')?.1))
        .flat_map(|query| query.split('&'));
    let after_flag = word
        .strip_prefix('-')
        .and_then(|rest| Some(rest.split_once('=')?.1));
    for (name, value) in [word]
        .into_iter()
        .chain(after_flag)
        .chain(queries)
        .filter_map(|pair| pair.split_once('='))
    {
        let lower = name.to_ascii_lowercase().replace("author", "");
        let is_hinted =
            value.len() >= SHORTEST_ALONE && HINTS.iter().any(|hint| lower.contains(hint));
        found.extend(
            (is_name(name) && (is_hinted || is_secrets_name(name)))
                .then(|| secret(&format!("{name}="), value)),
        );
    }
    found
}

pub(crate) fn in_header(name: &str, value: &str) -> Vec<Secret> {
    let pair = |pair: &str| {
        let (name, value) = pair.trim().split_once('=')?;
        Some(secret(&format!("{name}="), value.trim_matches('"')))
    };
    match name.to_ascii_lowercase().as_str() {
        "set-cookie" => value
            .lines()
            .filter_map(|cookie| pair(cookie.split(';').next()?))
            .collect(),
        "cookie" => value.split(';').filter_map(pair).collect(),
        "authorization" | "proxy-authorization" => {
            let credentials = value
                .split_once(' ')
                .map_or(value, |(_, credentials)| credentials.trim());
            credentials
                .split(',')
                .filter_map(pair)
                .chain([Secret::new("", credentials)])
                .collect()
        }
        // These name a request or a place, and open nothing.
        "idempotency-key" | "surrogate-key" | "sec-websocket-key" => Vec::new(),
        name if is_secrets_name(name) && value.len() >= SHORTEST_ALONE => {
            vec![Secret::new("", value)]
        }
        _ => Vec::new(),
    }
}
