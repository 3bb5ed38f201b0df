//! The part of a monitor that its owner can change.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::filter::{Filter, KnownTypes};
use super::vocabulary::{self, HORIZON, SOURCE_KIND, VISIBILITY};
use crate::failure::Outcome;
use crate::fields::Fields;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub name: String,
    pub description: Option<String>,
    pub source: Value,
    pub filter: Filter,
    pub horizon: String,
    pub visibility: String,
    pub types: Vec<String>,
    /// Stored and served, like the budget, but never acted on.
    pub rules: Vec<Value>,
    pub cadence: Value,
    pub ttl_seconds: Option<u32>,
    pub retire_after_mute_seconds: Option<u32>,
    pub budget: Option<Value>,
}

impl Settings {
    pub fn defaults(id: &str) -> Settings {
        Settings {
            name: id.into(),
            description: None,
            source: json!({ "kind": "log", "ref": id }),
            filter: Filter::default(),
            horizon: "event".into(),
            visibility: "private".into(),
            types: Vec::new(),
            rules: Vec::new(),
            cadence: json!({ "event_driven": true }),
            ttl_seconds: None,
            retire_after_mute_seconds: None,
            budget: None,
        }
    }

    /// Separate from [`Settings::patched`], because release 0.1.3 skips it on an update.
    pub fn check_source_and_types(patch: Fields) -> Outcome<()> {
        if let Some(source) = patch.get("source") {
            SOURCE_KIND.admit(&source["kind"])?;
            Fields(source).text("ref")?;
            Fields(source).object("settings")?;
        }
        patch
            .array("types")?
            .into_iter()
            .flatten()
            .try_for_each(|name| vocabulary::admit_type(name).map(drop))
    }

    /// A copy with `patch` applied. Its filter may name the `logged` types too.
    pub fn patched(&self, patch: Fields, logged: &[String]) -> Outcome<Settings> {
        let mut next = self.clone();
        replace(&mut next.horizon, patch.word("horizon", HORIZON)?);
        replace(&mut next.visibility, patch.word("visibility", VISIBILITY)?);
        replace(&mut next.types, patch.texts("types")?);
        let known = KnownTypes::with(next.types.iter().chain(logged));
        if let Some(rules) = patch.array("rules")? {
            next.rules = (1..)
                .zip(rules)
                .map(|(number, body)| rule(number, Fields(body), &known))
                .collect::<Outcome<_>>()?;
        }
        replace(
            &mut next.filter,
            patch
                .get("filter")
                .map(|filter| Filter::parse(filter, &known))
                .transpose()?,
        );
        replace(&mut next.name, patch.text("name")?);
        replace(&mut next.source, without_nulls(patch, "source")?);
        replace(&mut next.cadence, cadence(patch)?);

        // For the nullable settings, an explicit null clears.
        let mentions = |key| patch.0.get(key).is_some();
        if mentions("description") {
            next.description = patch.text("description")?.map(String::from);
        }
        if mentions("ttl_seconds") {
            next.ttl_seconds = patch.seconds("ttl_seconds")?;
        }
        if mentions("retire_after_mute_seconds") {
            next.retire_after_mute_seconds = patch.seconds("retire_after_mute_seconds")?;
        }
        if mentions("budget") {
            next.budget = budget(patch)?;
        }
        Ok(next)
    }
}

fn replace<T>(setting: &mut T, value: Option<impl Into<T>>) {
    if let Some(value) = value {
        *setting = value.into();
    }
}

/// The object under `key`, less its null members, which the schemas do not allow.
fn without_nulls(patch: Fields, key: &str) -> Outcome<Option<Value>> {
    Ok(patch.object(key)?.map(|object| {
        object
            .clone()
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .collect()
    }))
}

fn cadence(patch: Fields) -> Outcome<Option<Value>> {
    let cadence = without_nulls(patch, "cadence")?;
    if let Some(cadence) = cadence.as_ref().map(Fields) {
        cadence.seconds("heartbeat_seconds")?;
        cadence.text("schedule")?;
        cadence.flag("event_driven")?;
    }
    Ok(cadence)
}

fn budget(patch: Fields) -> Outcome<Option<Value>> {
    let budget = without_nulls(patch, "budget")?;
    if let Some(budget) = budget.as_ref().map(Fields) {
        budget.text("currency")?;
        budget.read("per_day", "a number", Value::as_f64)?;
    }
    Ok(budget)
}

/// A rule with the members that its schema requires filled in.
fn rule(number: usize, body: Fields, known: &KnownTypes) -> Outcome<Value> {
    let then = vocabulary::admit_rule_action(&body.0["then"])?;
    // A rule may wait for a type that nobody has published yet.
    let when = body
        .get("when")
        .map(|when| Filter::parse_with_any_types(when, known))
        .transpose()?;
    let id = body
        .text("id")?
        .map_or_else(|| format!("rule-{number}"), String::from);
    let mut rule = json!({ "id": id, "when": when.unwrap_or_default(), "then": then });
    for key in ["version", "reason"] {
        if let Some(text) = body.text(key)? {
            rule[key] = text.into();
        }
    }
    if let Some(rules) = body.texts("derived_from")? {
        rule["derived_from"] = rules.into();
    }
    Ok(rule)
}
