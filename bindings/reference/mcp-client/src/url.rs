//! The little of URLs and forms that OAuth needs.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use std::net::IpAddr;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

pub fn escape(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

pub fn form(fields: &[(&str, &str)]) -> String {
    fields
        .iter()
        .map(|(name, value)| format!("{name}={}", escape(value)))
        .collect::<Vec<_>>()
        .join("&")
}

pub fn with_query(url: &str, fields: &[(&str, &str)]) -> String {
    format!(
        "{url}{}{}",
        if url.contains('?') { '&' } else { '?' },
        form(fields)
    )
}

/// A field of a URL's query, or of a form.
pub fn field(text: &str, name: &str) -> Option<String> {
    let query = text.split_once('?').map_or(text, |(_, query)| query);
    let value = query
        .split(['&', '#'])
        .find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?;
    Some(
        percent_decode_str(&value.replace('+', " "))
            .decode_utf8_lossy()
            .into(),
    )
}

/// The origin, and the path without a final slash.
pub fn split(url: &str) -> (&str, &str) {
    let url = url
        .split(['?', '#'])
        .next()
        .unwrap_or(url)
        .trim_end_matches('/');
    url.split_at(
        url.match_indices('/')
            .nth(2)
            .map_or(url.len(), |(at, _)| at),
    )
}

pub fn is_loopback(url: &str) -> bool {
    let Ok(uri) = url.parse::<ureq::http::Uri>() else {
        return false;
    };
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost"
        || host
            .parse()
            .is_ok_and(|address: IpAddr| address.is_loopback())
}
