//! Verifies an Obligation Closure Map against a verified change and the repository.

pub(crate) mod anchors;
mod javascript;
mod map;
mod requirements;
mod wording;

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::cem::{Change, Disposition};
use crate::failure::{OBJECT_UNAVAILABLE, Result, ensure};
use crate::git::{Blob, Commit, Repository};
use crate::grammar::{MIB, Span, is_word};
use crate::id::digest;
use crate::vocabulary::Reason;
use anchors::{AnchorKind, Anchors};
use map::{ClaimRecord, Map, Row};
pub(crate) use map::{Excerpt, SPEC};
use requirements::Requirement;

/// The requirements, and what a verified map links them to.
pub(crate) struct Intent {
    pub map_sha256: String,
    pub scope: Excerpt,
    /// By id. Every obligation's claims are among these.
    pub claims: BTreeMap<String, Claim>,
    /// In requirement order.
    pub obligations: Vec<Obligation>,
}

pub(crate) struct Claim {
    pub selector: String,
    pub kind: AnchorKind,
    pub anchor: Excerpt,
    pub blob: Blob,
}

pub(crate) struct Obligation {
    pub id: String,
    /// The requirement's line, with its prefix and its ending.
    pub line: String,
    /// If it is not linked, the reason that its item gives (CF-V0-011).
    pub unknown: Option<Reason>,
    pub hunk_ids: Vec<String>,
    pub claim_ids: Vec<String>,
}

impl Obligation {
    pub(crate) fn is_linked(&self) -> bool {
        self.unknown.is_none()
    }
}

pub(crate) fn verify(bytes: &[u8], change: &Change, repository: &mut Repository) -> Result<Intent> {
    let map = Map::parse(bytes)?;
    check_binding(&map, change, repository)?;

    let mut files = Files {
        repository,
        target: &change.target,
        seen: HashSet::new(),
        total_bytes: 0,
    };
    let intent_blob = files.read(&map.scope)?;
    let (span, requirements) = requirements::parse(&intent_blob)?;
    ensure(
        span == map.scope.span && has_digest(&intent_blob, &span, &map.scope.span_sha256),
        "intent-scope-mismatch",
    )?;
    check_bootstrap(&map.scope.path, change, files.repository)?;
    let claims = verify_claims(map.claims, &mut files)?;

    ensure(
        map.rows.len() == requirements.len(),
        "obligation-set-mismatch",
    )?;
    let supported = change
        .hunks
        .iter()
        .filter(|hunk| hunk.disposition == Disposition::Supported);
    let supported: HashSet<_> = supported.map(|hunk| &hunk.patch.id).collect();
    let rows = map.rows.into_iter().zip(&requirements);
    let obligations = rows
        .map(|(row, requirement)| verify_row(row, requirement, &supported, &claims))
        .collect::<Result<_>>()?;
    Ok(Intent {
        map_sha256: digest(bytes),
        scope: map.scope,
        claims,
        obligations,
    })
}

fn check_binding(map: &Map, change: &Change, repository: &mut Repository) -> Result<()> {
    ensure(
        map.cem_sha256 == change.map_sha256,
        "cem-map-digest-mismatch",
    )?;
    let target = repository
        .commit(&map.target_revision)?
        .ok_or(OBJECT_UNAVAILABLE)?;
    ensure(
        target.oid == map.target_revision && target.oid == change.target.oid,
        "target-mismatch",
    )?;
    ensure(
        map.patch_sha256 == change.patch_sha256,
        "cem-patch-digest-mismatch",
    )
}

/// Reads the files that the map names, within the size that they share.
struct Files<'a> {
    repository: &'a mut Repository,
    target: &'a Commit,
    seen: HashSet<String>,
    total_bytes: usize,
}

impl Files<'_> {
    fn read(&mut self, excerpt: &Excerpt) -> Result<Blob> {
        let (oid, blob) = self
            .repository
            .file(self.target, &excerpt.path)?
            .ok_or(OBJECT_UNAVAILABLE)?;
        ensure(oid == excerpt.blob_oid, OBJECT_UNAVAILABLE)?;
        if self.seen.insert(oid) {
            self.total_bytes += blob.len();
        }
        ensure(
            blob.len() <= 4 * MIB && self.total_bytes <= 16 * MIB,
            OBJECT_UNAVAILABLE,
        )?;
        Ok(blob)
    }
}

fn has_digest(blob: &[u8], span: &Span, sha256: &str) -> bool {
    blob.get(span.clone())
        .is_some_and(|bytes| digest(bytes) == sha256)
}

/// A change that creates its own intent cannot offer evidence for it.
fn check_bootstrap(path: &str, change: &Change, repository: &mut Repository) -> Result<()> {
    if repository.entry(&change.base, path)?.is_some() {
        return Ok(());
    }
    let mut hunks = change
        .hunks
        .iter()
        .filter(|hunk| hunk.patch.path() == path)
        .peekable();
    let is_declared = hunks.peek().is_some()
        && hunks.all(|hunk| matches!(hunk.disposition, Disposition::Unknown(_)));
    ensure(is_declared, "bootstrap-intent-not-unknown")
}

fn verify_claims(records: Vec<ClaimRecord>, files: &mut Files) -> Result<BTreeMap<String, Claim>> {
    let mut anchors_by_path = HashMap::new();
    let mut claims = BTreeMap::new();
    for ClaimRecord {
        id,
        selector,
        anchor,
    } in records
    {
        let blob = files.read(&anchor)?;
        let kind = anchors_by_path
            .entry(anchor.path.clone())
            .or_insert_with(|| Anchors::extract(&anchor.path, &blob))
            .find(&selector, &anchor.span, &blob)
            .filter(|_| has_digest(&blob, &anchor.span, &anchor.span_sha256))
            .ok_or("claim-not-reextractable")?;
        claims.insert(
            id,
            Claim {
                selector,
                kind,
                anchor,
                blob,
            },
        );
    }
    Ok(claims)
}

fn verify_row(
    row: Row,
    requirement: &Requirement,
    supported: &HashSet<&String>,
    claims: &BTreeMap<String, Claim>,
) -> Result<Obligation> {
    ensure(row.id == requirement.id, "obligation-order-mismatch")?;
    let unknown = if row.disposition == "unknown" {
        ensure(
            row.hunk_ids.is_empty() && row.claim_ids.is_empty(),
            "invalid-unknown",
        )?;
        Some(unknown_reason(&row.reason).ok_or("invalid-unknown")?)
    } else {
        let is_linked = row.disposition == "linked" && row.reason == "change-and-test-linked";
        ensure(
            is_linked && !row.hunk_ids.is_empty() && !row.claim_ids.is_empty(),
            "invalid-linked",
        )?;
        None
    };
    ensure(
        row.hunk_ids.iter().all(|id| supported.contains(id)),
        "unknown-hunk-reference",
    )?;
    for id in &row.claim_ids {
        let claim = claims.get(id).ok_or("unknown-claim-reference")?;
        let mut anchor_words =
            claim.blob[claim.anchor.span.clone()].split(|&byte| !is_word(byte) && byte != b'-');
        ensure(
            anchor_words.any(|word| word == row.id.as_bytes()),
            "claim-obligation-mismatch",
        )?;
    }
    Ok(Obligation {
        id: row.id,
        line: requirement.line.to_owned(),
        unknown,
        hunk_ids: row.hunk_ids,
        claim_ids: row.claim_ids,
    })
}

fn unknown_reason(reason: &str) -> Option<Reason> {
    match reason {
        "unassessed" => Some(Reason::ObligationUnassessed),
        "no-test-claim" => Some(Reason::ObligationNoTestClaim),
        "insufficient-evidence" => Some(Reason::ObligationInsufficientEvidence),
        "conflicting-evidence" => Some(Reason::ObligationConflictingEvidence),
        _ => None,
    }
}
