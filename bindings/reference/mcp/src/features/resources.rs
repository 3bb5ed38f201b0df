//! The resources, and their template.

use crate::protocol::{Call, Core};
use crate::rpc::{self, Error, INVALID_PARAMS, Outcome, RESOURCE_NOT_FOUND};
use serde_json::{Value, json};
use std::sync::atomic::Ordering::Relaxed;

pub const WELCOME: &str = "reference://docs/welcome";
pub const NOTES: &str = "reference://notes";
pub const SQUARES: &str = "reference://squares/{number}";
const IMAGE: &str = "reference://images/pixel.png";
const EMPTY: &str = "reference://docs/empty%20page";

pub const WELCOME_TEXT: &str = "Welcome to the café.\n";
/// A PNG of one pixel.
pub const PIXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
pub const PLAIN: &str = "text/plain";
pub const PNG: &str = "image/png";

pub fn list() -> Vec<Value> {
    let rows = [
        (WELCOME, "welcome", PLAIN),
        (IMAGE, "pixel", PNG),
        (NOTES, "notes", PLAIN),
        (EMPTY, "empty", PLAIN),
    ];
    rows.map(|(uri, name, media_type)| json!({"uri": uri, "name": name, "mimeType": media_type}))
        .into()
}

pub fn templates() -> Vec<Value> {
    vec![json!({"uriTemplate": SQUARES, "name": "square", "mimeType": PLAIN})]
}

pub fn read(core: &Core, call: &Call) -> Outcome {
    let uri = rpc::string(&call.params, "uri")?;
    let missing = || {
        let code = if call.is_modern() {
            INVALID_PARAMS
        } else {
            RESOURCE_NOT_FOUND
        };
        Error::new(code, format!("there is no resource `{uri}`")).with(json!({"uri": uri}))
    };
    let text = match uri {
        _ if core.options.empty => return Err(missing()),
        IMAGE => return Ok(json!({"contents": [{"uri": uri, "mimeType": PNG, "blob": PIXEL}]})),
        WELCOME => WELCOME_TEXT.to_owned(),
        NOTES => format!("{} notes", core.notes.load(Relaxed)),
        EMPTY => String::new(),
        _ => square(uri).ok_or_else(missing)?.to_string(),
    };
    Ok(json!({"contents": [{"uri": uri, "mimeType": PLAIN, "text": text}]}))
}

fn square(uri: &str) -> Option<u64> {
    uri.strip_prefix(SQUARES.trim_end_matches("{number}"))?
        .parse::<u64>()
        .ok()?
        .checked_pow(2)
}
