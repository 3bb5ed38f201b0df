//! Ties a claim to the one unit that it points at.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::unit::Unit;
use super::{Diagnostic, execution_key, go, python};
use crate::failure::{EXHAUSTED, Result, ensure};
use crate::grammar::{MIB, Span};
use crate::id;
use crate::lexer::{Language, Source};
use crate::ocm::Claim;
use crate::ocm::anchors::AnchorKind;

const MAX_TOKENS_PER_FILE: usize = 100_000;
const MAX_UNITS_PER_FILE: usize = 10_000;
const MAX_UNITS: usize = 20_000;

/// A value, or the reason why TCQ abstains.
pub(super) type OrAbstention<T> = std::result::Result<T, Diagnostic>;

pub(super) struct Association {
    pub unit_id: String,
    /// The unit as the result lists it.
    pub unit: Value,
    pub execution_key: String,
    pub hygiene: Vec<Diagnostic>,
    /// Another unit of the file would be reported under the same name.
    pub key_is_shared: bool,
}

/// Scans each file once, however many claims point into it.
#[derive(Default)]
pub(super) struct Catalog {
    units_by_path: HashMap<String, OrAbstention<Vec<Unit>>>,
    total_units: usize,
    /// All the cases of a table share one body.
    body_digests: HashMap<(String, Span), String>,
}

impl Catalog {
    pub(super) fn associate(&mut self, claim: &Claim) -> Result<OrAbstention<Association>> {
        let path = &claim.anchor.path;
        let Some(language) = Language::of(path) else {
            return Ok(Err(Diagnostic::UnsupportedAnchorProfile));
        };
        if !self.units_by_path.contains_key(path) {
            self.scan(language, path, &claim.blob)?;
        }
        let units = self.units_by_path[path]
            .as_deref()
            .map_err(|&diagnostic| diagnostic);
        Ok(units.and_then(|units| {
            let unit = select(claim, units)?;
            let body_sha256 = self
                .body_digests
                .entry((path.clone(), unit.body.clone()))
                .or_insert_with(|| id::digest(&claim.blob[unit.body.clone()]));
            Ok(describe(claim, language, unit, body_sha256, units))
        }))
    }

    fn scan(&mut self, language: Language, path: &str, blob: &[u8]) -> Result<()> {
        ensure(blob.len() <= MIB, EXHAUSTED)?;
        let source = Source::scan(language, blob);
        ensure(source.tokens.len() <= MAX_TOKENS_PER_FILE, EXHAUSTED)?;
        let units = match language {
            Language::Go => go::units(path, &source),
            Language::Python => python::units(&source),
        };
        let count = units.as_ref().map_or(0, Vec::len);
        self.total_units += count;
        ensure(
            count <= MAX_UNITS_PER_FILE && self.total_units <= MAX_UNITS,
            EXHAUSTED,
        )?;
        self.units_by_path.insert(path.to_owned(), units);
        Ok(())
    }
}

fn select<'a>(claim: &Claim, units: &'a [Unit]) -> OrAbstention<&'a Unit> {
    let has_named_parent = |unit: &Unit| {
        let parent = unit.runtime_name.split_once('/').map(|(parent, _)| parent);
        parent.is_some_and(|parent| claim.selector.starts_with(&format!("test:{parent}/")))
    };
    let mut matches = units
        .iter()
        .filter(|unit| unit.anchors.contains(&claim.anchor.span))
        .filter(|unit| claim.kind != AnchorKind::GoCase || has_named_parent(unit));
    match (matches.next(), matches.next()) {
        (Some(unit), None) => Ok(unit),
        (Some(_), Some(_)) => Err(Diagnostic::ClaimAssociationAmbiguous),
        (None, _) => Err(Diagnostic::ClaimAssociationMissing),
    }
}

fn describe(
    claim: &Claim,
    language: Language,
    unit: &Unit,
    body_sha256: &str,
    units: &[Unit],
) -> Association {
    let execution_key = execution_key(&unit.runtime_name, &claim.anchor.path);
    let extractor = match language {
        Language::Go => "go-lexical/1",
        Language::Python => "python-ast/1",
    };
    let mut record = json!({
        "blobOid": claim.anchor.blob_oid,
        "bodySha256": body_sha256,
        "bodySpan": { "end": unit.body.end, "start": unit.body.start },
        "executionKeySha256": execution_key,
        "extractorProfile": extractor,
        "path": claim.anchor.path,
    });
    let unit_id = id::UNIT.of(&record);
    record["id"] = json!(unit_id);
    let hygiene = [
        unit.is_empty.then_some(Diagnostic::EmptyBody),
        unit.is_skipped.then_some(Diagnostic::UnconditionalSkip),
    ];
    Association {
        unit_id,
        unit: record,
        execution_key,
        hygiene: hygiene.into_iter().flatten().collect(),
        key_is_shared: units
            .iter()
            .filter(|other| other.runtime_name == unit.runtime_name)
            .count()
            > 1,
    }
}
