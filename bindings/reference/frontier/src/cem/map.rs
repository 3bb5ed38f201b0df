//! Reads a `cem/0.2` map, as far as it can be checked without a repository.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::failure::{Code, Result, ensure};
use crate::grammar::{
    MAX_PATH_BYTES, SIDECAR, Span, array, closed, integer, is_digest, is_oid, is_path, string,
};
use crate::id;
use crate::json::Dialect;
use crate::patch::{LineRange, MAX_HUNKS};
use crate::vocabulary::Reason;

pub(crate) const SPEC: &str = "cem/0.2";
pub(super) const INVALID: Code = "invalid-field";
const MAX_EVIDENCE: usize = 4_096;
const MAX_BASES: usize = 32;
const RELATIONS: [&str; 7] = [
    "specification",
    "decision",
    "test-claim",
    "implementation",
    "call-site",
    "dependency",
    "incident",
];

pub(crate) struct Map {
    pub(super) base_revision: String,
    pub(super) patch_sha256: String,
    pub(super) evidence: Vec<EvidenceRecord>,
    pub(super) hunks: Vec<HunkRecord>,
}

pub(super) struct EvidenceRecord {
    pub id: String,
    pub blob_oid: String,
    pub path: String,
    pub span: Span,
    pub span_sha256: String,
    /// A wrong id is reported only after the repository has been consulted.
    pub is_sealed: bool,
}

pub(super) struct HunkRecord {
    pub id: String,
    pub path: String,
    pub old_range: LineRange,
    pub new_range: LineRange,
    pub disposition: Disposition,
    pub bases: BTreeSet<Basis>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Disposition {
    Supported,
    /// With the reason that its item gives (CF-V0-009).
    Unknown(Reason),
    WhitespaceOnly,
    LineEndingOnly,
}

/// Ordered as LRF lists its edges.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Basis {
    pub evidence_id: String,
    pub relation: String,
}

impl Map {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        let root = Dialect::Upstream.parse(bytes).map_err(|_| "invalid-json")?;
        ensure(root.is_object(), "not-an-object")?;
        ensure(
            root.get("spec").ok_or("missing-field")? == SPEC,
            "unsupported-spec",
        )?;
        closed(
            &root,
            &[
                "spec",
                "baseRevision",
                "patchSha256",
                "excludedPath",
                "evidence",
                "hunks",
            ],
            INVALID,
        )?;
        let base_revision = string(&root["baseRevision"], is_oid, INVALID)?;
        let patch_sha256 = string(&root["patchSha256"], is_digest, INVALID)?;
        ensure(root["excludedPath"] == SIDECAR, "invalid-excluded-path")?;
        let evidence = array(&root["evidence"], MAX_EVIDENCE, INVALID)?
            .iter()
            .map(evidence)
            .collect::<Result<_>>()?;
        let hunks = array(&root["hunks"], MAX_HUNKS, INVALID)?
            .iter()
            .map(hunk)
            .collect::<Result<_>>()?;
        let map = Self {
            base_revision,
            patch_sha256,
            evidence,
            hunks,
        };
        map.check_citations()?;
        Ok(map)
    }

    fn check_citations(&self) -> Result<()> {
        let listed: BTreeSet<_> = self.evidence.iter().map(|record| &record.id).collect();
        let bases = self.hunks.iter().flat_map(|hunk| &hunk.bases);
        let cited: BTreeSet<_> = bases.map(|basis| &basis.evidence_id).collect();
        ensure(
            listed.len() == self.evidence.len() && cited.is_subset(&listed),
            INVALID,
        )?;
        ensure(cited.len() == listed.len(), "orphan-evidence")
    }
}

fn evidence(value: &Value) -> Result<EvidenceRecord> {
    closed(
        value,
        &["id", "blobOid", "path", "span", "spanSha256"],
        INVALID,
    )?;
    Ok(EvidenceRecord {
        id: string(&value["id"], |id| id::EVIDENCE.is_well_formed(id), INVALID)?,
        blob_oid: string(&value["blobOid"], is_oid, INVALID)?,
        path: path(&value["path"])?,
        span: span(&value["span"])?,
        span_sha256: string(&value["spanSha256"], is_digest, INVALID)?,
        is_sealed: id::EVIDENCE.seals(value),
    })
}

fn hunk(value: &Value) -> Result<HunkRecord> {
    closed(
        value,
        &[
            "id",
            "path",
            "oldRange",
            "newRange",
            "disposition",
            "reason",
            "basis",
        ],
        INVALID,
    )?;
    let hunk = HunkRecord {
        id: string(&value["id"], |id| id::HUNK.is_well_formed(id), INVALID)?,
        path: path(&value["path"])?,
        old_range: line_range(&value["oldRange"])?,
        new_range: line_range(&value["newRange"])?,
        disposition: disposition(value)?,
        bases: bases(&value["basis"])?,
    };
    match hunk.disposition {
        Disposition::Supported => ensure(!hunk.bases.is_empty(), "unsupported-without-basis")?,
        _ => ensure(hunk.bases.is_empty(), INVALID)?,
    }
    Ok(hunk)
}

fn disposition(hunk: &Value) -> Result<Disposition> {
    Ok(
        match hunk["disposition"]
            .as_str()
            .zip(hunk["reason"].as_str())
            .ok_or(INVALID)?
        {
            ("supported", "evidence-backed") => Disposition::Supported,
            ("unknown", "no-evidence") => Disposition::Unknown(Reason::HunkNoEvidence),
            ("unknown", "insufficient-evidence") => {
                Disposition::Unknown(Reason::HunkInsufficientEvidence)
            }
            ("unknown", "conflicting-evidence") => {
                Disposition::Unknown(Reason::HunkConflictingEvidence)
            }
            ("mechanical", "whitespace-only") => Disposition::WhitespaceOnly,
            ("mechanical", "line-ending-only") => Disposition::LineEndingOnly,
            _ => return Err(INVALID),
        },
    )
}

fn bases(value: &Value) -> Result<BTreeSet<Basis>> {
    let mut bases = BTreeSet::new();
    for basis in array(value, MAX_BASES, INVALID)? {
        closed(basis, &["evidenceId", "relation"], INVALID)?;
        let evidence_id = string(
            &basis["evidenceId"],
            |id| id::EVIDENCE.is_well_formed(id),
            INVALID,
        )?;
        let relation = string(
            &basis["relation"],
            |relation| RELATIONS.contains(&relation),
            INVALID,
        )?;
        ensure(
            bases.insert(Basis {
                evidence_id,
                relation,
            }),
            INVALID,
        )?;
    }
    Ok(bases)
}

fn path(value: &Value) -> Result<String> {
    let path = string(
        value,
        |path| (1..=MAX_PATH_BYTES).contains(&path.len()),
        INVALID,
    )?;
    ensure(is_path(&path), "path-traversal")?;
    Ok(path)
}

fn span(value: &Value) -> Result<Span> {
    closed(value, &["start", "end"], INVALID)?;
    let span = integer(&value["start"], INVALID)?..integer(&value["end"], INVALID)?;
    ensure(!span.is_empty(), INVALID)?;
    Ok(span)
}

fn line_range(value: &Value) -> Result<LineRange> {
    closed(value, &["start", "count"], INVALID)?;
    Ok(LineRange {
        start: integer(&value["start"], INVALID)?,
        count: integer(&value["count"], INVALID)?,
    })
}
