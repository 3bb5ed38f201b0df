//! Reads an `ocm/0.1-experimental` map, as far as it can be checked without a repository.

use serde_json::Value;

use crate::failure::{Code, Result, ensure};
use crate::grammar::{
    Span, array, closed, integer, is_ascending, is_digest, is_label, is_oid, is_path,
    is_requirement_id, string,
};
use crate::id::{self, Scheme};
use crate::json::Dialect;

pub(crate) const SPEC: &str = "ocm/0.1-experimental";
pub(super) const MAX_OBLIGATIONS: usize = 256;
const MAX_CLAIMS: usize = 512;
const MAX_REFERENCES: usize = 64;
const NOT_AN_OBJECT: Code = "invalid-object";

pub(super) struct Map {
    pub target_revision: String,
    pub cem_sha256: String,
    pub patch_sha256: String,
    pub scope: Excerpt,
    pub claims: Vec<ClaimRecord>,
    pub rows: Vec<Row>,
}

/// A span of a file at the target.
pub(crate) struct Excerpt {
    pub path: String,
    pub blob_oid: String,
    pub span: Span,
    pub span_sha256: String,
}

pub(super) struct ClaimRecord {
    pub id: String,
    pub selector: String,
    pub anchor: Excerpt,
}

pub(super) struct Row {
    pub id: String,
    pub disposition: String,
    pub reason: String,
    pub hunk_ids: Vec<String>,
    pub claim_ids: Vec<String>,
}

impl Map {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        let root = Dialect::Upstream.parse(bytes).map_err(|_| "invalid-json")?;
        ensure(
            Dialect::Upstream.document(&root) == bytes,
            "noncanonical-map",
        )?;
        closed(
            &root,
            &[
                "spec",
                "targetRevision",
                "intentScope",
                "cem",
                "claims",
                "obligations",
            ],
            NOT_AN_OBJECT,
        )?;
        ensure(root["spec"] == SPEC, "unsupported-spec")?;
        let target_revision = string(&root["targetRevision"], is_oid, "invalid-target-revision")?;
        let cem = &root["cem"];
        closed(cem, &["mapSha256", "patchSha256"], NOT_AN_OBJECT)?;
        Ok(Self {
            target_revision,
            cem_sha256: string(&cem["mapSha256"], is_digest, "invalid-cem-digest")?,
            patch_sha256: string(&cem["patchSha256"], is_digest, "invalid-cem-digest")?,
            scope: scope(&root["intentScope"])?,
            claims: claims(&root["claims"])?,
            rows: rows(&root["obligations"])?,
        })
    }
}

fn scope(value: &Value) -> Result<Excerpt> {
    closed(
        value,
        &["path", "blobOid", "span", "spanSha256"],
        NOT_AN_OBJECT,
    )?;
    let path = string(&value["path"], is_path, "invalid-path")?;
    let blob_oid = string(&value["blobOid"], is_oid, "invalid-intent-blob")?;
    excerpt(value, path, blob_oid)
}

fn excerpt(value: &Value, path: String, blob_oid: String) -> Result<Excerpt> {
    let span = &value["span"];
    closed(span, &["start", "end"], NOT_AN_OBJECT)?;
    let span =
        integer(&span["start"], "invalid-integer")?..integer(&span["end"], "invalid-integer")?;
    ensure(!span.is_empty(), "invalid-span")?;
    let span_sha256 = string(&value["spanSha256"], is_digest, "invalid-span-digest")?;
    Ok(Excerpt {
        path,
        blob_oid,
        span,
        span_sha256,
    })
}

fn claims(value: &Value) -> Result<Vec<ClaimRecord>> {
    let mut claims: Vec<ClaimRecord> = Vec::new();
    for claim in array(value, MAX_CLAIMS, "invalid-claims")? {
        closed(
            claim,
            &[
                "id",
                "extractor",
                "path",
                "blobOid",
                "selector",
                "span",
                "spanSha256",
            ],
            NOT_AN_OBJECT,
        )?;
        let id = string(
            &claim["id"],
            |id| id::CLAIM.is_well_formed(id),
            "fabricated-claim-id",
        )?;
        ensure(
            claims.last().is_none_or(|last| last.id < id),
            "duplicate-or-unsorted-claims",
        )?;
        ensure(
            claim["extractor"] == "corvint-test-claim/1",
            "invalid-claim-extractor",
        )?;
        let path = string(&claim["path"], is_path, "invalid-path")?;
        let blob_oid = string(&claim["blobOid"], is_oid, "invalid-claim-blob")?;
        let selector = string(
            &claim["selector"],
            |text| is_label(text, 1_024),
            "invalid-selector",
        )?;
        let anchor = excerpt(claim, path, blob_oid)?;
        ensure(id::CLAIM.seals(claim), "fabricated-claim-id")?;
        claims.push(ClaimRecord {
            id,
            selector,
            anchor,
        });
    }
    Ok(claims)
}

fn rows(value: &Value) -> Result<Vec<Row>> {
    let mut rows: Vec<Row> = Vec::new();
    for row in array(value, MAX_OBLIGATIONS, "invalid-obligations")? {
        closed(
            row,
            &["id", "disposition", "reason", "hunkIds", "claimIds"],
            NOT_AN_OBJECT,
        )?;
        let id = string(
            &row["id"],
            |id| is_requirement_id(id.as_bytes()),
            "invalid-obligation-id",
        )?;
        ensure(
            rows.iter().all(|earlier| earlier.id != id),
            "duplicate-obligation",
        )?;
        rows.push(Row {
            id,
            disposition: string(&row["disposition"], |_| true, "invalid-field")?,
            reason: string(&row["reason"], |_| true, "invalid-field")?,
            hunk_ids: references(&row["hunkIds"], &id::HUNK)?,
            claim_ids: references(&row["claimIds"], &id::CLAIM)?,
        });
    }
    Ok(rows)
}

fn references(value: &Value, scheme: &Scheme) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for id in array(value, MAX_REFERENCES, "invalid-reference-array")? {
        ids.push(string(
            id,
            |id| scheme.is_well_formed(id),
            "invalid-reference-id",
        )?);
    }
    ensure(is_ascending(&ids), "duplicate-or-unsorted-reference")?;
    Ok(ids)
}
