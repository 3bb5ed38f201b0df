//! Who says so, and how much that may be trusted (principle P1).

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::monitor::Monitor;
use super::vocabulary::{ORIGIN, TIER, VERIFICATION};
use crate::failure::{Code, Outcome};
use crate::fields::Fields;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Provenance {
    pub actor: String,
    pub origin: String,
    pub tier: String,
    pub verification: String,
    pub attested: bool,
    pub on_behalf_of: Option<String>,
    pub source_ref: Option<String>,
    pub rule: Option<String>,
    #[serde(rename = "wasDerivedFrom")]
    pub derived_from: Vec<Value>,
    pub supersedes: Option<Value>,
}

impl Provenance {
    pub fn new(
        actor: &str,
        origin: &str,
        tier: &str,
        verification: &str,
        monitor: &Monitor,
    ) -> Provenance {
        Provenance {
            actor: actor.into(),
            origin: origin.into(),
            tier: tier.into(),
            verification: verification.into(),
            attested: monitor.attested,
            on_behalf_of: None,
            source_ref: None,
            rule: None,
            derived_from: Vec::new(),
            supersedes: None,
        }
    }

    /// What a publish declares, with defaults filled in, if the monitor may declare it.
    pub fn declared(body: Fields, monitor: &Monitor) -> Outcome<Provenance> {
        let tier = body.word("tier", TIER)?;
        let origin = body.word("origin", ORIGIN)?;
        let verification = body.word("verification", VERIFICATION)?;
        let actor = body.text("actor")?.unwrap_or(&monitor.owner);
        let origin = origin.unwrap_or_else(|| default_origin(actor, monitor));
        let (usual_tier, usual_verification) = match origin {
            "agent" => ("unverified", "unverified"),
            "human" => ("measured", "reported"),
            _ => ("measured", "machine_verified"),
        };
        let (tier, verification) = (
            tier.unwrap_or(usual_tier),
            verification.unwrap_or(usual_verification),
        );
        let mut provenance = Provenance::new(actor, origin, tier, verification, monitor);
        provenance.on_behalf_of = body.text("on_behalf_of")?.map(String::from);
        provenance.check_ceiling(monitor)?;

        provenance.source_ref = body
            .text("source_ref")?
            .or(body.text("subject")?)
            .map(String::from);
        provenance.rule = body.text("rule")?.map(String::from);
        provenance.derived_from = references(body, "wasDerivedFrom")?;
        provenance.supersedes = body.read(
            "supersedes",
            "an object with strings `source` and `id`",
            reference,
        )?;
        Ok(provenance)
    }

    fn check_ceiling(&self, monitor: &Monitor) -> Outcome<()> {
        let claims_human = self.origin == "human";
        // Tier `src` is left out, as it cannot get this far without origin `human`.
        let claims_the_top =
            claims_human || matches!(self.verification.as_str(), "human_verified" | "certified");
        let is_machine = origin_of(&self.actor).is_some_and(|origin| origin != "human");
        if self
            .on_behalf_of
            .as_ref()
            .is_some_and(|principal| *principal != monitor.owner)
        {
            Err(Code::PROVENANCE_CEILING
                .because("`on_behalf_of` can name only the monitor's owner"))
        } else if self.tier == "src" && !claims_human {
            Err(Code::TIER_NOT_ASSERTABLE.because("tier `src` needs origin `human`"))
        } else if claims_the_top && !monitor.has_human_owner() {
            Err(Code::PROVENANCE_CEILING
                .because("this level of provenance needs a monitor with a human owner"))
        } else if claims_human && is_machine && self.on_behalf_of.is_none() {
            Err(Code::PROVENANCE_CEILING
                .because("to take origin `human`, name the owner in `on_behalf_of`"))
        } else {
            Ok(())
        }
    }

    pub fn to_json(&self) -> Value {
        let mut json = json!(self);
        json["wasAttributedTo"] = json!(self.on_behalf_of.as_ref().unwrap_or(&self.actor));
        json
    }
}

/// The origin that an actor's prefix suggests, if the prefix is a recognised one.
pub(crate) fn origin_of(actor: &str) -> Option<&'static str> {
    match actor.split_once(':')?.0 {
        "human" | "user" => Some("human"),
        "hook" | "webhook" => Some("webhook"),
        "probe" => Some("probe"),
        "system" => Some("system"),
        "agent" => Some("agent"),
        _ => None,
    }
}

/// A name alone never makes an actor human: the owner must be one too.
pub(crate) fn default_origin(actor: &str, monitor: &Monitor) -> &'static str {
    origin_of(actor)
        .filter(|origin| *origin != "human" || monitor.has_human_owner())
        .unwrap_or("agent")
}

pub(crate) fn references(body: Fields, key: &str) -> Outcome<Vec<Value>> {
    let expected = "an array of objects with strings `source` and `id`";
    Ok(body
        .read(key, expected, |value| {
            value.as_array()?.iter().map(reference).collect()
        })?
        .unwrap_or_default())
}

fn reference(value: &Value) -> Option<Value> {
    (value["source"].is_string() && value["id"].is_string()).then(|| value.clone())
}
