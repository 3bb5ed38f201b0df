//! Tells a secret by where it stands: in a command line, a URL or a header.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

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
const NAMES: [&str; 15] = [
    "pat",
    "bearer",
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
pub(super) const SHORTEST_ALONE: usize = 4;
/// Where the name leaves doubt, a shorter value is more likely a setting, such as `lang=en-US`.
const SHORTEST_IN_DOUBT: usize = 6;
/// What a setting such as `AUTH` is given to say that there is no secret.
const SWITCHES: [&str; 5] = ["true", "false", "none", "null", "basic"];
/// How deep one command line may stand in another.
const DEEPEST: usize = 4;

/// A short value is a secret only after its label.
fn secret(label: &str, value: &str) -> Secret {
    let is_switch = SWITCHES.iter().any(|word| word.eq_ignore_ascii_case(value));
    let is_short = value.len() < SHORTEST_ALONE || is_switch;
    Secret::new(if is_short { label } else { "" }, value)
}

fn is_secrets_name(name: &str) -> bool {
    let last = name.rsplit(['-', '_', '.']).next().unwrap_or_default();
    // In `accessToken`, a capital begins the last word.
    let begins_word = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    let last = &last[last
        .as_bytes()
        .windows(2)
        .rposition(begins_word)
        .map_or(0, |at| at + 1)..];
    NAMES.iter().any(|known| known.eq_ignore_ascii_case(last))
}

pub(super) fn in_words(words: &[String]) -> Vec<Secret> {
    let mut found = Vec::new();
    let mut lines = vec![(words.to_vec(), 0)];
    while let Some((words, depth)) = lines.pop() {
        for pair in words.windows(2) {
            found.extend(after_flag(&pair[0], &pair[1]));
        }
        for word in &words {
            let inner = match word.split_once('=') {
                Some((flag, inner)) if flag.starts_with("--") => inner,
                _ => word,
            };
            // A line whose quote is not closed gets an error, which may repeat it.
            let closed_by = |quote| platform::split_words(&format!("{inner}{quote}"));
            let split = ["", "'", "\""].iter().find_map(closed_by);
            let split = split.unwrap_or_default();
            if depth < DEEPEST && split != [inner] {
                lines.push((split, depth + 1));
            }
            found.extend(in_word(word));
            // A shell would end the word at one of these.
            for part in word.split([';', '|', '&', '(', ')']) {
                found.extend(in_word(part));
            }
        }
    }
    found
}

/// In `--token VALUE` and `--user NAME:PASSWORD`.
fn after_flag(flag: &str, value: &str) -> Option<Secret> {
    if matches!(flag, "-u" | "--user") {
        let (user, password) = value.split_once(':')?;
        // One letter is a drive, as in `python -u C:\a.py`.
        return (user.len() != 1).then(|| secret(&format!("{user}:"), password));
    }
    let takes_secret = flag.starts_with('-') && !flag.contains('=') && is_secrets_name(flag);
    let is_secret = takes_secret && !value.starts_with("--") && !Path::new(value).is_file();
    is_secret.then(|| secret(&format!("{flag} "), value))
}

/// In `NAME=VALUE`, `Name: value`, and a URL's password and query.
pub(crate) fn in_word(word: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    if let Some((name, value)) = word.split_once(':')
        && is_name(name)
        && !value.starts_with("//")
    {
        found.extend(in_header(name, value.trim()));
    }
    let mut pairs = vec![word];
    if word.starts_with('-')
        && let Some((_flag, value)) = word.split_once('=')
    {
        pairs.push(value);
    }
    for rest in word.split("://").skip(1) {
        let url = rest.split_whitespace().next().unwrap_or_default();
        found.extend(in_authority(url));
        if let Some((_, query)) = url.split_once('?') {
            pairs.extend(query.split('&'));
        }
    }
    found.extend(pairs.into_iter().filter_map(in_pair));
    found
}

fn is_name(name: &str) -> bool {
    name.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

/// In what follows a URL's `://`.
fn in_authority(url: &str) -> Option<Secret> {
    let (credentials, _host) = url.split(['/', '?']).next()?.rsplit_once('@')?;
    Some(match credentials.split_once(':') {
        Some((user, password)) => secret(&format!("{user}:"), password),
        None => secret("://", credentials),
    })
}

/// In `NAME=VALUE`.
fn in_pair(pair: &str) -> Option<Secret> {
    let (name, value) = pair.split_once('=').filter(|(name, _)| is_name(name))?;
    let lower = name.to_ascii_lowercase().replace("author", "");
    let is_hinted =
        value.len() >= SHORTEST_IN_DOUBT && HINTS.iter().any(|hint| lower.contains(hint));
    (is_hinted || is_secrets_name(name)).then(|| secret(&format!("{name}="), value))
}

/// The password in Basic credentials, which a server may repeat once it has decoded them.
fn basic_password(credentials: &str) -> Option<Secret> {
    let decoded = String::from_utf8(STANDARD.decode(credentials).ok()?).ok()?;
    let (user, password) = decoded.split_once(':')?;
    Some(secret(&format!("{user}:"), password))
}

pub(crate) fn in_header(name: &str, value: &str) -> Vec<Secret> {
    let pair = |pair: &str| {
        let (name, value) = pair.trim().split_once('=')?;
        let value = value.trim_matches('"');
        let is_sure = value.len() >= SHORTEST_IN_DOUBT || is_secrets_name(name);
        let label = format!("{name}=");
        Some(if is_sure {
            secret(&label, value)
        } else {
            Secret::new(&label, value)
        })
    };
    match name.to_ascii_lowercase().as_str() {
        "set-cookie" => value
            .lines()
            .filter_map(|cookie| pair(cookie.split(';').next()?))
            .collect(),
        "cookie" => value.split(';').filter_map(pair).collect(),
        "authorization" | "proxy-authorization" => {
            let credentials = value.split_once(' ').map_or(value, |(_, rest)| rest.trim());
            let mut found = vec![Secret::new("", credentials)];
            found.extend(credentials.split(',').filter_map(pair));
            found.extend(basic_password(credentials));
            found
        }
        // These name a request or a place, and open nothing.
        "idempotency-key" | "surrogate-key" | "sec-websocket-key" => Vec::new(),
        _ if is_secrets_name(name) => vec![secret(&format!("{name}: "), value)],
        _ => Vec::new(),
    }
}
