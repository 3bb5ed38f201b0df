//! What a case demands, in words.

use plumbline::suite::{Expect, LoadedSuite};
use plumbline::tooling::escape::{excerpt, shorten};
use serde_json::json;

/// One for each key but `one_of`, each cut to `most` bytes.
pub fn demands(expect: &Expect, suite: &LoadedSuite, most: usize) -> Vec<String> {
    let spelled = |key: &str| match key {
        "output" => expect.output.as_ref(),
        "stdout" => expect.stdout.as_ref(),
        "stderr" => expect.stderr.as_ref(),
        _ => None,
    };
    let members = json!(expect).as_object().cloned().unwrap_or_default();
    let demand = |(key, value): (String, serde_json::Value)| match spelled(&key).and_then(|bytes| suite.bytes(bytes)) {
        Some(bytes) => format!("{key} {}", excerpt(&bytes, most)),
        None if key == "rejected" => "a rejection".to_owned(),
        None => format!("{key} {}", shorten(&value.to_string(), most)),
    };
    members.into_iter().filter(|(key, _)| key != "one_of").map(demand).collect()
}
