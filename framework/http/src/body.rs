//! Turns a response's bytes into text, as its headers declare.

use std::collections::BTreeMap;
use std::io::{BufRead, Read};

use encoding_rs::{Encoding, UTF_8};
use flate2::bufread::{MultiGzDecoder, ZlibDecoder};
use plumbline::report::Exchange;

type Headers = BTreeMap<String, String>;

fn coding(headers: &Headers) -> String {
    headers.get("content-encoding").map_or_else(
        || "identity".to_owned(),
        |coding| coding.trim().to_ascii_lowercase(),
    )
}

/// Undoes the `Content-Encoding`. One that is not known is left as it is, and [`decode`] then refuses it.
pub(crate) fn inflated<'a>(
    headers: &Headers,
    mut body: impl BufRead + 'a,
) -> std::io::Result<Box<dyn Read + 'a>> {
    Ok(match coding(headers).as_str() {
        "gzip" | "x-gzip" if !body.fill_buf()?.is_empty() => Box::new(MultiGzDecoder::new(body)),
        "deflate" if !body.fill_buf()?.is_empty() => Box::new(ZlibDecoder::new(body)),
        _ => Box::new(body),
    })
}

/// `None` unless the bytes are text in the declared charset, which by default is UTF-8.
pub(crate) fn decode(headers: &Headers, bytes: &[u8]) -> Option<String> {
    let is_inflated =
        ["identity", "", "gzip", "x-gzip", "deflate"].contains(&coding(headers).as_str());
    if bytes.is_empty() || !is_inflated {
        return bytes.is_empty().then(String::new);
    }
    let charset = headers
        .get("content-type")
        .and_then(|kind| parameters(kind).find(|(name, _)| name == "charset"));
    let encoding = charset.map_or(Some(UTF_8), |(_, label)| {
        Encoding::for_label(label.as_bytes())
    })?;
    encoding
        .decode_without_bom_handling_and_without_replacement(bytes)
        .map(Into::into)
}

/// What follows each `;` of a header, with its name in lower case and its value unquoted.
pub(crate) fn parameters(value: &str) -> impl Iterator<Item = (String, &str)> {
    let split = |parameter| str::split_once(parameter, '=').unwrap_or((parameter, ""));
    value.split(';').skip(1).map(split).map(|(name, value)| {
        (
            name.trim().to_ascii_lowercase(),
            value.trim().trim_matches('"'),
        )
    })
}

/// What a check reads in place of bytes that are not text. It is neither empty, nor JSON, nor an event.
pub const NOT_TEXT: &str = "(bytes that are not the text that was declared)";

/// The body, for a check to read.
pub fn text_in(exchange: &Exchange) -> &str {
    if exchange.not_utf8 {
        NOT_TEXT
    } else {
        &exchange.response
    }
}

/// For display: UTF-8 as it is, and any other byte as in `<FF>`.
pub fn text_of(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("<{byte:02X}>")));
    }
    text
}
