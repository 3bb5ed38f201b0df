//! Turns a response's bytes into text, as its headers declare.

use std::io::{BufRead, Read};

use encoding_rs::{Encoding, UTF_8};
use flate2::bufread::{MultiGzDecoder, ZlibDecoder};
use mediatype::{MediaType, ReadParams, names};
use plumbline::suite::Headers;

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
    let kind = headers
        .get("content-type")
        .and_then(|kind| MediaType::parse(kind).ok());
    let encoding = match kind
        .as_ref()
        .and_then(|kind| kind.get_param(names::CHARSET))
    {
        Some(label) => Encoding::for_label(label.unquoted_str().as_bytes())?,
        None => UTF_8,
    };
    encoding
        .decode_without_bom_handling_and_without_replacement(bytes)
        .map(Into::into)
}
