//! The `frontier/0` document (CF-V0-017, CF-V0-018) and the values derived from its content.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::id;
use crate::vocabulary::{Action, Authority, Kind, Reason, Resolution};

pub(crate) const PROFILE: &str = "frontier/0";
pub(crate) const POLICY: &str = "strict-v0";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Document {
    pub frontier_state: State,
    pub id: String,
    pub inputs: Inputs,
    pub items: Vec<Item>,
    pub profile: String,
    pub scope: Scope,
    pub universe_id: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum State {
    Empty,
    Open,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Inputs {
    pub cem_sha256: String,
    pub lrf_sha256: String,
    pub ocm_sha256: String,
    pub policy: String,
    pub tcq_id: String,
    pub test_mode: TestMode,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum TestMode {
    Static,
    DynamicCallerReported,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Scope {
    pub base_revision: String,
    pub excluded_path: String,
    pub intent_blob_oid: String,
    pub intent_path: String,
    pub intent_span: DecimalSpan,
    pub intent_span_sha256: String,
    pub object_format: String,
    pub patch_sha256: String,
    pub target_revision: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct DecimalSpan {
    pub end: String,
    pub start: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Item {
    pub authority_class: Authority,
    pub id: String,
    pub kind: Kind,
    pub next_action: Action,
    pub reasons: Vec<Reason>,
    pub related_ids: Vec<String>,
    pub resolution_class: Resolution,
    pub subject_id: String,
}

impl Document {
    /// Sets the state and every id from the rest of the document.
    pub(crate) fn seal(&mut self) {
        self.seal_under(id::UNIVERSE.of(&self.scope.universe_preimage()));
    }

    /// Sets the state and the ids that follow from a universe id.
    pub(crate) fn seal_under(&mut self, universe_id: String) {
        for item in &mut self.items {
            item.id = id::ITEM.of(&item.preimage(&universe_id));
        }
        self.universe_id = universe_id;
        self.frontier_state = if self.items.is_empty() {
            State::Empty
        } else {
            State::Open
        };
        self.id = id::FRONTIER.of_record(json!(self));
    }
}

impl Scope {
    /// CF-V0-006. The maps stay out, so that repairing one keeps the ids of the other items.
    pub(crate) fn universe_preimage(&self) -> Value {
        json!({
            "baseRevision": self.base_revision,
            "excludedPath": self.excluded_path,
            "intent": {
                "blobOid": self.intent_blob_oid,
                "path": self.intent_path,
                "span": self.intent_span,
                "spanSha256": self.intent_span_sha256,
            },
            "objectFormat": self.object_format,
            "patchSha256": self.patch_sha256,
            "targetRevision": self.target_revision,
        })
    }
}

impl Item {
    /// An item in normal form, still without its id. `None` if there is no reason, or if the
    /// reasons cannot appear together on this kind.
    pub(crate) fn new(
        kind: Kind,
        subject_id: &str,
        mut reasons: Vec<Reason>,
        mut related_ids: Vec<String>,
    ) -> Option<Self> {
        reasons.sort();
        reasons.dedup();
        related_ids.sort();
        related_ids.dedup();
        let (first, others) = reasons.split_first()?;
        let authority = first.authority(kind)?;
        // Only failed bases (CF-V0-010) and test claims (CF-V0-015) pool their reasons.
        let pools = kind != Kind::IntentChange && authority != Authority::None;
        if !others
            .iter()
            .all(|other| pools && other.authority(kind) == Some(authority))
        {
            return None;
        }
        Some(Self {
            authority_class: authority,
            id: String::new(),
            kind,
            next_action: first.action(),
            resolution_class: first.action().resolution(),
            reasons,
            related_ids,
            subject_id: subject_id.to_owned(),
        })
    }

    /// CF-V0-007.
    pub(crate) fn preimage(&self, universe_id: &str) -> Value {
        json!({ "kind": self.kind, "subjectId": self.subject_id, "universeId": universe_id })
    }
}
