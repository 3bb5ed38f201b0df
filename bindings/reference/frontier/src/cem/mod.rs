//! Verifies a Change Evidence Map against the repository.

mod map;
mod mechanical;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::failure::{Result, ensure};
use crate::git::{Blob, Commit, Repository};
use crate::grammar::{SIDECAR, Span, count_lines, occurs_once};
use crate::id::digest;
use crate::patch::{self, MAX_LINES, PatchHunk};
pub(crate) use map::{Basis, Disposition, Map, SPEC};
use map::{EvidenceRecord, HunkRecord, INVALID};

/// A change whose map has been verified.
pub(crate) struct Change {
    pub base: Commit,
    pub target: Commit,
    pub map_sha256: String,
    pub patch_sha256: String,
    /// In patch order.
    pub hunks: Vec<Hunk>,
    /// By id. Every basis names one of these.
    pub evidence: BTreeMap<String, Evidence>,
}

pub(crate) struct Hunk {
    pub patch: PatchHunk,
    pub disposition: Disposition,
    pub bases: BTreeSet<Basis>,
}

pub(crate) struct Evidence {
    pub path: String,
    pub blob: Blob,
    blob_oid: String,
    span: Span,
}

impl Evidence {
    pub(crate) fn cited(&self) -> &[u8] {
        &self.blob[self.span.clone()]
    }
}

pub(crate) fn verify(
    map: Map,
    map_bytes: &[u8],
    expected_base: &str,
    target: &str,
    repository: &mut Repository,
) -> Result<Change> {
    let base = repository.resolve(expected_base)?;
    ensure(base.oid == map.base_revision, "base-revision-mismatch")?;
    let target = repository.resolve(target)?;
    check_sidecars(map_bytes, &base, &target, repository)?;

    let patch = repository.patch(&base, &target)?;
    ensure(digest(&patch) == map.patch_sha256, "patch-digest-mismatch")?;
    let patch_hunks = patch::parse(&patch)?;
    check_patched_files(&patch_hunks, &base, &target, repository)?;
    let hunks = pair_hunks(patch_hunks, map.hunks)?;

    let evidence = map
        .evidence
        .into_iter()
        .map(|record| read_evidence(record, &base, repository));
    let evidence: BTreeMap<_, _> = evidence.collect::<Result<_>>()?;
    for Hunk {
        patch, disposition, ..
    } in &hunks
    {
        ensure(
            mechanical::is_proven(*disposition, &patch.removed, &patch.added),
            "unproven-mechanical",
        )?;
    }
    for evidence in evidence.values() {
        check_drift(evidence, &target, repository)?;
    }
    Ok(Change {
        base,
        target,
        map_sha256: digest(map_bytes),
        patch_sha256: map.patch_sha256,
        hunks,
        evidence,
    })
}

/// The patch leaves the sidecar out, so nothing but the map itself may be committed there.
fn check_sidecars(
    map_bytes: &[u8],
    base: &Commit,
    target: &Commit,
    repository: &mut Repository,
) -> Result<()> {
    let at_base = repository.entry(base, SIDECAR)?;
    ensure(
        at_base.is_none_or(|entry| entry.is_plain()),
        "excluded-path-not-file",
    )?;
    let Some(entry) = repository.entry(target, SIDECAR)? else {
        return Ok(());
    };
    ensure(
        entry.is_plain() && *repository.blob(&entry.oid)? == *map_bytes,
        "excluded-artifact-mismatch",
    )
}

/// Reading both sides of each file re-hashes what Git has just compared.
fn check_patched_files(
    hunks: &[PatchHunk],
    base: &Commit,
    target: &Commit,
    repository: &mut Repository,
) -> Result<()> {
    for path in hunks.iter().map(PatchHunk::path).collect::<BTreeSet<_>>() {
        let before = repository.file(base, path)?;
        ensure(
            before.is_none_or(|(_, blob)| count_lines(&blob) <= MAX_LINES),
            "too-many-lines",
        )?;
        repository.file(target, path)?;
    }
    Ok(())
}

fn pair_hunks(patch_hunks: Vec<PatchHunk>, records: Vec<HunkRecord>) -> Result<Vec<Hunk>> {
    let in_patch: HashMap<_, _> = patch_hunks.iter().map(|hunk| (&hunk.id, hunk)).collect();
    let mut mapped = HashMap::new();
    for record in records {
        let hunk = in_patch.get(&record.id).ok_or(INVALID)?;
        let agrees = record.path == hunk.path()
            && record.old_range == hunk.old_range
            && record.new_range == hunk.new_range;
        ensure(
            agrees && mapped.insert(record.id.clone(), record).is_none(),
            INVALID,
        )?;
    }
    let pair = |patch: PatchHunk| {
        let record = mapped.remove(&patch.id).ok_or("uncited-hunk")?;
        Ok(Hunk {
            patch,
            disposition: record.disposition,
            bases: record.bases,
        })
    };
    patch_hunks.into_iter().map(pair).collect()
}

fn read_evidence(
    record: EvidenceRecord,
    base: &Commit,
    repository: &mut Repository,
) -> Result<(String, Evidence)> {
    let (blob_oid, blob) = repository
        .file(base, &record.path)?
        .filter(|(oid, blob)| *oid == record.blob_oid && record.span.end <= blob.len())
        .ok_or("evidence-unavailable")?;
    let evidence = Evidence {
        path: record.path,
        blob,
        blob_oid,
        span: record.span,
    };
    ensure(
        record.is_sealed && digest(evidence.cited()) == record.span_sha256,
        "fabricated-evidence-id",
    )?;
    Ok((record.id, evidence))
}

/// Evidence survives if its file is untouched, or still holds the cited bytes in one place.
fn check_drift(evidence: &Evidence, target: &Commit, repository: &mut Repository) -> Result<()> {
    let survives = repository
        .file(target, &evidence.path)?
        .is_some_and(|(oid, blob)| {
            oid == evidence.blob_oid || occurs_once(evidence.cited(), &blob)
        });
    ensure(survives, "evidence-drift")
}
