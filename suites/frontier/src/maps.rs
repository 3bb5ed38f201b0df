//! Writes the CEM and the OCM of a blueprint, and learns what each symbol stands for.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use plumbline::suite::{Repository, Symbols};
use serde_json::{Value, json};

use crate::blueprint::Blueprint;
use crate::codec::{compact, sealed, sha256};
use crate::universe::{OcmProfile, Universe};

pub(crate) const SIDECAR: &str = ".corvint/change.cem.json";

pub(crate) fn span(range: &Range<usize>) -> Value {
    json!({ "start": range.start, "end": range.end })
}

pub(crate) fn id_of(record: &Value) -> String {
    record["id"].as_str().unwrap_or_default().to_owned()
}

pub(crate) struct Maps<'a> {
    pub universe: &'a Universe,
    pub blueprint: &'a Blueprint,
    pub repository: &'a Repository,
    pub symbols: Symbols,
}

impl Maps<'_> {
    /// In the layout of upstream's producer.
    pub fn cem(&mut self, base: &str, patch: &str) -> Result<String> {
        let found = patch_hunks(patch)?;
        ensure!(
            found.len() == self.blueprint.hunks.len(),
            "the patch has {} hunks, not {}",
            found.len(),
            self.blueprint.hunks.len()
        );
        let (mut evidence, mut hunks) = (Vec::<Value>::new(), Vec::new());
        for (hunk, found) in self.blueprint.hunks.iter().zip(found) {
            let mut basis = Vec::new();
            for cited in &hunk.bases {
                let known = evidence.iter().position(|record| {
                    record["path"] == cited.path && record["span"] == span(&cited.span)
                });
                if known.is_none() {
                    evidence.push(sealed(
                        "evidence",
                        None,
                        self.locate(&self.blueprint.base, &cited.path, &cited.span)?,
                    ));
                }
                let id = id_of(&evidence[known.unwrap_or(evidence.len() - 1)]);
                basis.push(json!({ "evidenceId": id, "relation": "specification" }));
                self.symbols.insert(cited.symbol.clone(), id);
            }
            self.symbols.insert(hunk.symbol.clone(), id_of(&found));
            let path = if found["newPath"].is_null() {
                &found["oldPath"]
            } else {
                &found["newPath"]
            };
            hunks.push(json!({
                "id": found["id"], "path": path, "oldRange": found["oldRange"], "newRange": found["newRange"],
                "disposition": hunk.disposition, "reason": hunk.reason, "basis": self.ordered(basis),
            }));
        }
        let mut cem = json!({
            "spec": self.universe.cem_profile, "baseRevision": base, "patchSha256": sha256(patch), "excludedPath": SIDECAR,
            "evidence": self.ordered(evidence), "hunks": self.ordered(hunks),
        });
        cem.sort_all_objects();
        Ok(format!("{cem:#}\n"))
    }

    fn ordered(&self, mut items: Vec<Value>) -> Vec<Value> {
        if self.universe.cem_reversed {
            items.reverse();
        }
        items
    }

    pub fn intent(&self) -> Result<Value> {
        let (files, path) = (&self.blueprint.target, &self.blueprint.intent_path);
        let start = files[path]
            .find("## Requirements\n")
            .context("the intent has no requirements")?;
        self.locate(files, path, &(start..files[path].len()))
    }

    pub fn ocm(&mut self, target: &str, cem: &str, patch: &str) -> Result<String> {
        let mut claims = Vec::new();
        for (_, claim) in self.blueprint.claims() {
            let mut record = self.locate(&self.blueprint.target, &claim.path, &claim.anchor)?;
            (record["extractor"], record["selector"]) = (
                "corvint-test-claim/1".into(),
                claim.selector.as_str().into(),
            );
            let record = sealed("claim", None, record);
            self.symbols.insert(claim.symbol.clone(), id_of(&record));
            claims.push(record);
        }
        claims.sort_by_key(id_of);
        let obligations = self.blueprint.obligations.iter().map(|obligation| {
            json!({
                "id": obligation.id,
                "disposition": if obligation.unknown.is_some() { "unknown" } else { "linked" },
                "reason": obligation.unknown.as_deref().unwrap_or("change-and-test-linked"),
                "hunkIds": self.sorted_ids(obligation.hunks.iter().map(|(symbol, _)| symbol)),
                "claimIds": self.sorted_ids(obligation.claims.iter().map(|claim| &claim.symbol)),
            })
        });
        let mut ocm = json!({
            "spec": "ocm/0.1-experimental", "targetRevision": target, "intentScope": self.intent()?,
            "cem": { "mapSha256": sha256(cem), "patchSha256": sha256(patch) },
            "claims": claims, "obligations": obligations.collect::<Vec<_>>(),
        });
        if self.universe.ocm_profile == OcmProfile::TiedToOldCem {
            ocm["cem"]["spec"] = "cem/0.1".into();
        }
        Ok(compact(&ocm) + "\n")
    }

    fn sorted_ids<'s>(&self, symbols: impl Iterator<Item = &'s String>) -> Vec<&String> {
        let mut ids: Vec<_> = symbols.map(|symbol| &self.symbols[symbol]).collect();
        ids.sort();
        ids
    }

    /// The four members with which every record points into a file.
    fn locate(
        &self,
        files: &BTreeMap<String, String>,
        path: &str,
        range: &Range<usize>,
    ) -> Result<Value> {
        let content = files[path].as_bytes();
        Ok(
            json!({ "path": path, "blobOid": self.repository.blob_id(content)?, "span": span(range), "spanSha256": sha256(&content[range.clone()]) }),
        )
    }
}

/// The sealed preimage of each hunk. No line that we write begins like a header.
fn patch_hunks(patch: &str) -> Result<Vec<Value>> {
    let range = |text: &str| {
        let (start, count) = text.split_once(',').unwrap_or((text, "1"));
        anyhow::Ok(json!({ "start": start.parse::<u64>()?, "count": count.parse::<u64>()? }))
    };
    let mut hunks = Vec::new();
    for file in patch.split("diff --git ").skip(1) {
        let path = |marker: &str| file.lines().find_map(|line| line.strip_prefix(marker));
        let (old_path, new_path) = (path("--- a/"), path("+++ b/"));
        for hunk in file.split("@@ -").skip(1) {
            let (header, body) = hunk.split_once('\n').context("a hunk has no body")?;
            let (old, new) = header
                .split(" @@")
                .next()
                .and_then(|ranges| ranges.split_once(" +"))
                .context("a hunk has no ranges")?;
            let preimage = json!({ "contentSha256": sha256(body), "oldPath": old_path, "newPath": new_path, "oldRange": range(old)?, "newRange": range(new)? });
            hunks.push(sealed("hunk", None, preimage));
        }
    }
    Ok(hunks)
}
