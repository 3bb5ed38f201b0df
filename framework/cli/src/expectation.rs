//! What a case demands, in words.

use plumbline::Json;
use plumbline::suite::{Case, Expect, LoadedSuite};
use plumbline::text::{lines, shorten};
use serde_json::{Value, json};

/// A phrase for each key but `one_of`, each cut to `most` bytes.
pub fn demands(expect: &Expect, suite: &LoadedSuite, most: usize) -> Vec<String> {
    let mut members = json!(expect).as_object().cloned().unwrap_or_default();
    members.retain(|key, _| key != "one_of");
    let demand = |(key, value): (String, Value)| {
        let spelled = match key.as_str() {
            "output" => expect.output(),
            "stdout" => expect.stdout(),
            "stderr" => expect.stderr(),
            _ => None,
        };
        if let Some(bytes) = spelled.and_then(|bytes| suite.bytes(bytes)) {
            return format!("{key} {}", lines(&bytes, most));
        }
        match key.as_str() {
            "accepted" => "any answer".to_owned(),
            "rejected" => "a rejection".to_owned(),
            "result" => {
                let result = expect.result().map_or("", Json::as_str);
                format!("{key} {}", shorten(result, most))
            }
            "json" => {
                let placed = |(pointer, value)| format!("{value} at `{pointer}`");
                let values: Vec<_> = expect.json().iter().map(placed).collect();
                shorten(&values.join(", "), most)
            }
            _ => format!("{key} {}", shorten(&value.to_string(), most)),
        }
    };
    members.into_iter().map(demand).collect()
}

/// The outcomes that `one_of` allows, as one phrase.
pub fn alternatives(expect: &Expect, suite: &LoadedSuite, most: usize) -> String {
    let phrase = |allowed| demands(allowed, suite, most).join("; ");
    let outcomes: Vec<_> = expect.one_of().iter().map(phrase).collect();
    outcomes.join(", or ")
}

/// What each step of a case demands, and what it keeps.
pub fn steps(case: &Case, suite: &LoadedSuite, most: usize) -> Vec<String> {
    let described = case.listed_steps().iter().map(|step| {
        let mut parts = demands(step.expect(), suite, most);
        let outcomes = alternatives(step.expect(), suite, most);
        if !outcomes.is_empty() {
            parts.push(outcomes);
        }
        for (name, pointer) in step.capture() {
            parts.push(format!("`{pointer}` is kept as {name}"));
        }
        if parts.is_empty() {
            parts.push("any answer".to_owned());
        }
        format!("{}: {}", step.label(), parts.join("; "))
    });
    described.collect()
}
