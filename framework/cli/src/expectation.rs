//! What a case demands, in words.

use plumbline::Json;
use plumbline::suite::{Case, Expect, LoadedSuite};
use plumbline::text::{lines, shorten};
use serde_json::json;

/// One for each key but `one_of`, each cut to `most` bytes.
pub fn demands(expect: &Expect, suite: &LoadedSuite, most: usize) -> Vec<String> {
    let spelled = |key: &str| match key {
        "output" => expect.output(),
        "stdout" => expect.stdout(),
        "stderr" => expect.stderr(),
        _ => None,
    };
    let members = json!(expect).as_object().cloned().unwrap_or_default();
    let demand = |(key, value): (String, serde_json::Value)| match spelled(&key)
        .and_then(|bytes| suite.bytes(bytes))
    {
        Some(bytes) => format!("{key} {}", lines(&bytes, most)),
        None if key == "accepted" => "any answer".to_owned(),
        None if key == "result" => format!(
            "{key} {}",
            shorten(expect.result().map_or("", Json::as_str), most)
        ),
        None if key == "json" => {
            let values: Vec<_> = expect
                .json()
                .iter()
                .map(|(pointer, value)| format!("{value} at `{pointer}`"))
                .collect();
            shorten(&values.join(", "), most)
        }
        None if key == "rejected" => "a rejection".to_owned(),
        None => format!("{key} {}", shorten(&value.to_string(), most)),
    };
    members
        .into_iter()
        .filter(|(key, _)| key != "one_of")
        .map(demand)
        .collect()
}

/// What each step of a case demands, and what it keeps.
pub fn steps(case: &Case, suite: &LoadedSuite, most: usize) -> Vec<String> {
    let described = case.listed_steps().iter().map(|step| {
        let outcomes: Vec<_> = step
            .expect()
            .one_of()
            .iter()
            .map(|allowed| demands(allowed, suite, most).join("; "))
            .collect();
        let kept = step
            .capture()
            .iter()
            .map(|(name, pointer)| format!("`{pointer}` is kept as {name}"));
        let mut parts = demands(step.expect(), suite, most);
        parts.extend(
            [outcomes.join(", or ")]
                .into_iter()
                .filter(|part| !part.is_empty())
                .chain(kept),
        );
        format!(
            "{}: {}",
            step.label(),
            if parts.is_empty() {
                "any answer".to_owned()
            } else {
                parts.join("; ")
            }
        )
    });
    described.collect()
}
