//! Turns a response's bytes into text, as its headers declare.

use std::io::{self, BufRead, Read};

use encoding_rs::{Encoding, UTF_8};
use flate2::bufread::{MultiGzDecoder, ZlibDecoder};
use mediatype::{MediaType, ReadParams, names};
use plumbline::suite::Headers;

fn coding(headers: &Headers) -> String {
    let coding = headers.get("content-encoding");
    let coding = coding.map_or("identity", |coding| coding.trim());
    coding.to_ascii_lowercase()
}

/// Undoes the `Content-Encoding`. One that is not known is left as it is, and [`decode`] then
/// refuses it.
pub(crate) fn inflated<'a>(
    headers: &Headers,
    mut body: impl BufRead + 'a,
) -> io::Result<Box<dyn Read + 'a>> {
    Ok(match coding(headers).as_str() {
        "gzip" | "x-gzip" if !body.fill_buf()?.is_empty() => Box::new(MultiGzDecoder::new(body)),
        "deflate" if !body.fill_buf()?.is_empty() => Box::new(ZlibDecoder::new(body)),
        _ => Box::new(body),
    })
}

/// `None` unless the bytes are text in the declared charset, which by default is UTF-8.
pub(crate) fn decode(headers: &Headers, bytes: &[u8]) -> Option<String> {
    if bytes.is_empty() {
        return Some(String::new());
    }
    if !["identity", "", "gzip", "x-gzip", "deflate"].contains(&coding(headers).as_str()) {
        return None;
    }
    let mut encoding = UTF_8;
    // JSON is always UTF-8, and has no `charset` (RFC 8259, section 11).
    if let Some(kind) = headers.get("content-type")
        && let Ok(kind) = MediaType::parse(kind)
        && kind.subty != names::JSON
        && kind.suffix != Some(names::JSON)
        && let Some(label) = kind.get_param(names::CHARSET)
    {
        encoding = Encoding::for_label(label.unquoted_str().as_bytes())?;
    }
    let text = encoding.decode_without_bom_handling_and_without_replacement(bytes)?;
    Some(text.into())
}
