//! What a fixture expects, and the one frontier document that fits it.

use anyhow::{Context, Result};
use plumbline::suite::{Case, Symbols};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::codec;
use crate::universe::words;

words! {
    Outcome { Result = "result", Error = "error", NoGuarantee = "no-output-guarantee", ForPeople = "for-people" }
    TestMode { Static = "STATIC", Dynamic = "DYNAMIC_CALLER_REPORTED" }
    ItemKind { Hunk = "HUNK_BASIS", Change = "INTENT_CHANGE", Test = "INTENT_TEST" }
    Likeness { SameUniverse = "same-universe", OtherUniverse = "other-universe" }
}

/// A case's `expect.custom`. An error's envelope is in `expect` itself.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Expected {
    pub outcome: Outcome,
    pub test_mode: TestMode,
    pub items: Vec<Item>,
    /// Stands for the items of a universe that is declared by `counts`.
    pub item_count: Option<usize>,
    pub envelope_sha256: Option<String>,
    pub relation: Option<Relation>,
}

/// How this case's document stands to another's.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Relation {
    pub to: String,
    pub is: Likeness,
}

/// An item, with symbols for the ids of hunks, evidence and claims.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Item {
    pub kind: ItemKind,
    pub subject: String,
    pub reasons: Vec<String>,
    pub related: Vec<String>,
    pub authority: String,
    pub resolution: String,
    pub action: String,
}

/// What a document takes from its universe.
pub(crate) struct Facts {
    pub scope: Value,
    /// The three digests and `tcqId`.
    pub inputs: Value,
    pub symbols: Symbols,
}

impl Expected {
    pub fn of(case: &Case) -> Result<Self> {
        Ok(Option::deserialize(case.expect().custom())?.unwrap_or_default())
    }
}

impl Facts {
    /// Well-formed facts of no real repository, for a candidate document.
    pub fn invented(symbols: Symbols) -> Self {
        let (digest, oid) = (codec::sha256, |name| codec::sha256(name)[..40].to_owned());
        let scope = json!({
            "baseRevision": oid("base"), "targetRevision": oid("target"), "objectFormat": "sha1", "patchSha256": digest("patch"),
            "excludedPath": crate::maps::SIDECAR, "intentPath": "docs/intent.md", "intentBlobOid": oid("intent"),
            "intentSpan": { "start": "0", "end": "64" }, "intentSpanSha256": digest("span"),
        });
        let inputs = json!({ "cemSha256": digest("cem"), "ocmSha256": digest("ocm"), "lrfSha256": digest("lrf"), "tcqId": format!("tcq:sha256:{}", digest("tcq")) });
        Self {
            scope,
            inputs,
            symbols,
        }
    }

    /// CF-V0-006.
    fn universe_id(&self) -> String {
        let scope = &self.scope;
        let intent = json!({ "blobOid": scope["intentBlobOid"], "path": scope["intentPath"], "span": scope["intentSpan"], "spanSha256": scope["intentSpanSha256"] });
        let mut preimage = json!({ "intent": intent });
        for key in [
            "baseRevision",
            "excludedPath",
            "objectFormat",
            "patchSha256",
            "targetRevision",
        ] {
            preimage[key] = scope[key].clone();
        }
        codec::id("universe", &preimage)
    }

    /// CF-V0-004, 005, 007, 017 to 020.
    pub fn document(&self, items: &[Item], test_mode: TestMode) -> Result<Value> {
        let universe_id = self.universe_id();
        let bound = |symbol: &String| {
            self.symbols
                .get(symbol)
                .with_context(|| format!("nothing says what the symbol `{symbol}` became"))
        };
        let item = |item: &Item| {
            let subject = if item.kind == ItemKind::Hunk {
                bound(&item.subject)?
            } else {
                &item.subject
            };
            let mut related = item.related.iter().map(bound).collect::<Result<Vec<_>>>()?;
            related.sort();
            Ok(json!({
                "id": codec::id("item", &json!({ "kind": item.kind, "subjectId": subject, "universeId": universe_id })),
                "kind": item.kind, "subjectId": subject, "reasons": item.reasons, "relatedIds": related,
                "authorityClass": item.authority, "resolutionClass": item.resolution, "nextAction": item.action,
            }))
        };
        let mut inputs = json!({ "policy": "strict-v0", "testMode": test_mode });
        for key in ["cemSha256", "lrfSha256", "ocmSha256", "tcqId"] {
            inputs[key] = self.inputs[key].clone();
        }
        let mut document = json!({
            "profile": "frontier/0", "frontierState": if items.is_empty() { "EMPTY" } else { "OPEN" }, "universeId": universe_id,
            "scope": self.scope, "inputs": inputs, "items": items.iter().map(item).collect::<Result<Vec<_>>>()?,
        });
        document["id"] = codec::id("frontier", &document).into();
        Ok(document)
    }
}

/// The complete document: canonical bytes and one newline.
pub(crate) fn framed(document: &Value) -> String {
    codec::encode(document) + "\n"
}

/// The id that a document's other members give.
pub(crate) fn true_id(document: &Value) -> Option<String> {
    let mut members = document.as_object()?.clone();
    members.remove("id");
    Some(codec::id("frontier", &members.into()))
}
