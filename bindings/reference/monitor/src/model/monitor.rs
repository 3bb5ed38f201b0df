//! A source of observations.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::settings::Settings;
use super::time::Time;
use super::token::Digest;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Monitor {
    pub id: String,
    pub owner: String,
    pub capabilities: Vec<String>,
    /// What a subscriber may have without showing a token.
    pub default_grant: Vec<String>,
    pub attested: bool,
    pub settings: Settings,
    pub phase: Phase,
    pub version: u64,
    pub created: Time,
    pub updated: Time,
    pub owner_token: Digest,
    pub subscribe_token: Option<Digest>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Phase {
    Live,
    Paused,
    Retired,
}

impl Phase {
    /// The `live` object.
    pub fn to_json(self) -> Value {
        json!({ "value": self == Phase::Live, "reason": (self != Phase::Live).then_some(self) })
    }
}

impl Monitor {
    pub fn has_human_owner(&self) -> bool {
        self.owner.starts_with("human:")
    }

    /// Whether `token` is the owner token or the subscribe token.
    pub fn trusts(&self, token: Option<&str>) -> bool {
        self.owner_token.admits(token)
            || self
                .subscribe_token
                .as_ref()
                .is_some_and(|digest| digest.admits(token))
    }

    pub fn is_visible_to(&self, token: Option<&str>) -> bool {
        match self.settings.visibility.as_str() {
            "public" => true,
            "shared" => self.trusts(token),
            _ => self.owner_token.admits(token),
        }
    }

    pub fn to_json(&self, head: u64) -> Value {
        let mut json = json!(self.settings);
        json["id"] = json!(self.id);
        json["owner"] = json!(self.owner);
        json["capabilities"] = json!(self.capabilities);
        json["default_grant"] = json!(self.default_grant);
        json["attested"] = json!(self.attested);
        json["active"] = json!(self.phase == Phase::Live);
        json["version"] = json!(self.version);
        json["created"] = json!(self.created.to_string());
        json["updated"] = json!(self.updated.to_string());
        json["head"] = json!(head);
        json
    }
}
