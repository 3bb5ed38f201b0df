//! Holds every reply to the schemas of the objects in it, and every error to its code's status.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use plumbline::suite::{LoadedSuite, Stop};
use plumbline_http::Schema;
use serde_json::{Value, json};

use crate::api::RECORD;

const KINDS: [&str; 6] = [
    "monitor",
    "observation",
    "subscription",
    "state",
    "lease",
    "error",
];

/// Compiled when first needed, since most of a short run would otherwise go on them.
fn schema(suite: &LoadedSuite, kind: &str) -> Result<&'static Schema, Stop> {
    static SCHEMAS: [OnceLock<Result<Schema, String>>; KINDS.len()] =
        [const { OnceLock::new() }; KINDS.len()];
    let compile = || {
        let mut schema: Value =
            serde_json::from_slice(suite.file("schemas.json").unwrap_or_default())
                .map_err(|fault| fault.to_string())?;
        schema["$ref"] = json!(format!("#/$defs/{kind}"));
        Schema::new(&schema)
    };
    let at = KINDS
        .iter()
        .position(|known| *known == kind)
        .ok_or_else(|| Stop::unverifiable(format!("there is no schema `{kind}`")))?;
    SCHEMAS[at]
        .get_or_init(compile)
        .as_ref()
        .map_err(|fault| Stop::unverifiable(format!("the suite's schemas are broken: {fault}")))
}

pub(crate) fn check(suite: &LoadedSuite, kind: &str, object: &Value) -> Result<(), Stop> {
    if kind == "observation" && object["type"] == format!("{RECORD}configured") {
        check(suite, "monitor", &object["data"]["payload"]["after"])?;
    }
    schema(suite, kind)?
        .check(object)
        .map_err(|fault| crate::api::fail(format!("the {kind} breaks its schema: {fault}")))
}

pub(crate) fn status_of(suite: &LoadedSuite, code: &Value) -> Result<Option<u16>, Stop> {
    let statuses: BTreeMap<String, u16> =
        serde_json::from_slice(suite.file("codes.json").unwrap_or_default())?;
    Ok(code.as_str().and_then(|code| statuses.get(code)).copied())
}

/// `bare` is the kind of a reply that is itself one object.
pub(crate) fn check_reply(
    suite: &LoadedSuite,
    status: u16,
    body: &Value,
    bare: Option<&str>,
) -> Result<(), Stop> {
    demand!(body.is_object(), "the reply is not an object");
    if status >= 400 {
        check(suite, "error", body)?;
        demand!(
            status_of(suite, &body["code"])? == Some(status),
            "the code {} came with the status {status}",
            body["code"]
        );
        demand!(
            body.get("limit_bytes").is_none_or(Value::is_u64),
            "`limit_bytes` is no whole number"
        );
        return Ok(());
    }
    bare.iter().try_for_each(|kind| check(suite, kind, body))?;
    for kind in ["monitor", "observation", "subscription", "lease"] {
        // Under the singular, some routes give only an id.
        let listed = body[format!("{kind}s")].as_array().into_iter().flatten();
        listed
            .chain(body.get(kind).filter(|object| object.is_object()))
            .try_for_each(|object| check(suite, kind, object))?;
    }
    Ok(())
}
