//! What holds of every exchange of a check: what was given comes back as it was, wherever it is served.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::api::{Checked, number};
use crate::fit::{fit, same};

/// The observations that a check has published, by their ids.
#[derive(Default)]
pub(crate) struct Echoes(HashMap<String, Value>);

impl Echoes {
    /// For a request that succeeded.
    pub fn check(&mut self, what: &str, asked: &str, reply: &Value) -> Checked {
        let asked: Value = serde_json::from_str(asked).unwrap_or_default();
        let filter = asked.get("patch").unwrap_or(&asked)["filter"]
            .as_object()
            .into_iter()
            .flatten();
        // An empty list is no constraint, and a server may leave it out.
        let filter: Value = filter
            .filter(|(_, value)| **value != json!([]))
            .map(|(key, value)| (key, value.clone()))
            .collect();
        for holder in ["monitor", "subscription"]
            .into_iter()
            .filter(|holder| reply[holder]["filter"].is_object())
        {
            fit(what, reply, &json!({ holder: { "filter": filter } }))?;
        }
        if let Some(id) = reply["observation"]["id"].as_str() {
            let or_empty = |given: &Value| {
                if given.is_object() {
                    given.clone()
                } else {
                    json!({})
                }
            };
            let mut data = or_empty(&asked["data"]);
            // The server writes these itself.
            data.as_object_mut().into_iter().for_each(|data| {
                data.retain(|name, _| !["provenance", "tags"].contains(&name.as_str()))
            });
            data["tags?"] = or_empty(&asked["tags"]);
            fit(what, reply, &json!({ "observation": { "data": data } }))?;
            self.0.insert(id.to_owned(), reply["observation"].clone());
        }
        reply["observations"]
            .as_array()
            .into_iter()
            .flatten()
            .try_for_each(|served| self.served(what, served))
    }

    pub fn served(&self, what: &str, observation: &Value) -> Checked {
        demand!(
            observation["sequence"] == format!("{:020}", number(observation)),
            "{what}: a `sequence` is not its observation's id"
        );
        let published = observation["id"].as_str().and_then(|id| self.0.get(id));
        published.map_or(Ok(()), |published| {
            same(what, published, observation, &["redelivered"])
        })
    }
}
