//! The closed shapes of upstream's two manifests.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::digest::{KINDS, canonical, domain};
use crate::role::{Branch, Role};

#[derive(Clone)]
pub(crate) enum Shape {
    /// One of these values.
    Among(Vec<Value>),
    Text(fn(&str) -> bool),
    /// A name that ends in `?` is optional.
    Object(Vec<(&'static str, Shape)>),
    /// At least, and at most, so many distinct items.
    List(usize, usize, Box<Shape>),
    /// One item or more, which may repeat.
    Repeatable(Box<Shape>),
    Tuple(Vec<Shape>),
    Either(Vec<Shape>),
}

use Shape::{Among, Either, List, Object, Repeatable, Text, Tuple};

impl Shape {
    /// On a misfit, the JSON Pointer to it.
    pub fn admits(&self, value: &Value) -> Result<(), String> {
        let demand = |fits: bool| if fits { Ok(()) } else { Err(String::new()) };
        let inside = |key: &dyn std::fmt::Display, shape: &Self, value| {
            shape
                .admits(value)
                .map_err(|below| format!("/{key}{below}"))
        };
        match (self, value) {
            (Among(values), _) => demand(
                values
                    .iter()
                    .any(|allowed| canonical(allowed) == canonical(value)),
            ),
            (Text(fits), Value::String(text)) => demand(fits(text)),
            (Object(shapes), Value::Object(members)) => {
                if let Some(unknown) = members.keys().find(|key| {
                    !shapes
                        .iter()
                        .any(|(name, _)| name.trim_end_matches('?') == *key)
                }) {
                    return Err(format!("/{unknown}"));
                }
                shapes.iter().try_for_each(|(name, shape)| {
                    match members.get(name.trim_end_matches('?')) {
                        Some(member) => inside(&name.trim_end_matches('?'), shape, member),
                        None if name.ends_with('?') => Ok(()),
                        None => Err(format!("/{name}")),
                    }
                })
            }
            (List(least, most, shape), Value::Array(items)) => {
                let distinct =
                    items.iter().map(canonical).collect::<BTreeSet<_>>().len() == items.len();
                demand(distinct && (*least..=*most).contains(&items.len()))?;
                items
                    .iter()
                    .enumerate()
                    .try_for_each(|(at, item)| inside(&at, shape, item))
            }
            (Repeatable(shape), Value::Array(items)) if !items.is_empty() => items
                .iter()
                .enumerate()
                .try_for_each(|(at, item)| inside(&at, shape, item)),
            (Tuple(shapes), Value::Array(items)) if shapes.len() == items.len() => shapes
                .iter()
                .zip(items)
                .enumerate()
                .try_for_each(|(at, (shape, item))| inside(&at, shape, item)),
            (Either(shapes), _) => demand(shapes.iter().any(|shape| shape.admits(value).is_ok())),
            _ => demand(false),
        }
    }
}

const COMMIT: Shape = Text(|text| is_hex(text, 40));
const HASH: Shape = Text(|text| is_hex(text, 64));
const CORPUS_PATH: Shape = Text(|text| is_path(text, "valid/") || is_path(text, "invalid/"));
const RECORDS_PATH: Shape = Text(|text| is_path(text, "records/"));
const INTENT: &str = "independent_production_plus_cross_validation";

fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits
        && text
            .bytes()
            .all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
}

fn is_made_of(text: &str, marks: &[u8]) -> bool {
    !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || marks.contains(&byte))
}

fn is_path(text: &str, folder: &str) -> bool {
    text.strip_prefix(folder)
        .and_then(|rest| rest.strip_suffix(".json"))
        .is_some_and(|stem| is_made_of(stem, b"._/-"))
}

fn is(value: impl Into<Value>) -> Shape {
    Among(vec![value.into()])
}

fn at_least(least: usize, item: Shape) -> Shape {
    List(least, usize::MAX, Box::new(item))
}

fn schema_name() -> Shape {
    Among(Role::all().map(|role| role.schema().into()).collect())
}

fn bundle(branch: Branch, path: impl Fn(Role) -> Shape) -> Shape {
    let records = branch
        .roles()
        .iter()
        .map(|role| Object(vec![("role", is(role.name())), ("path", path(*role))]));
    Object(vec![
        ("id", is(branch.name())),
        ("kind", is(branch.name())),
        ("records", Tuple(records.collect())),
    ])
}

pub(crate) fn canonical_manifest(codes: &[String]) -> Shape {
    let valid_path = |role: Role| {
        Among(
            [false, true]
                .iter()
                .filter_map(|stop| Some(format!("valid/{}.valid.json", role.file(*stop)?).into()))
                .collect(),
        )
    };
    let every_case = [
        ("caseId", Text(|id| !id.is_empty())),
        (
            "expectedCodes",
            at_least(1, Among(codes.iter().map(|code| json!(code)).collect())),
        ),
        (
            "context?",
            Object(vec![("revokedDecisionDigests?", at_least(0, HASH))]),
        ),
    ];
    let case = |own: &[(&'static str, Shape)]| Object([&every_case, own].concat());
    let base = (
        "baseBundle",
        Among(Branch::ALL.map(|branch| branch.name().into()).into()),
    );
    let member = Object(vec![
        (
            "role",
            Among(Role::all().map(|role| role.name().into()).collect()),
        ),
        ("path", CORPUS_PATH),
    ]);
    let forms = vec![
        case(&[
            ("path", CORPUS_PATH),
            ("schema", schema_name()),
            base.clone(),
            ("replaceRecordPath", CORPUS_PATH),
            ("omittedRecordPaths?", at_least(1, CORPUS_PATH)),
        ]),
        case(&[base, ("omittedRecordPaths", at_least(1, CORPUS_PATH))]),
        // An explicit case may repeat a member, which HA-111 then names.
        case(&[("records", Repeatable(Box::new(member)))]),
    ];
    let rulings = json!({
        "digestDomains": { "approvedBy": "Joe Feser", "approvedOn": "2026-09-07", "values": KINDS.map(domain) },
        "secondImplementationQualification": {
            "sourceIssue": "https://github.com/joefeser/hacp/issues/47",
            "candidatePromotion": INTENT,
            "fullRelease": "bidirectional_production_and_consumption",
        },
    });
    Object(vec![
        ("schema", is("hacp.v0_3_candidate.conformance_manifest.v3")),
        ("candidateStatus", is(true)),
        ("nonChainInventory", is(true)),
        ("sourcePacketCommit", COMMIT),
        ("regenerationBaseCommit", COMMIT),
        (
            "whoDecidesEvidence",
            Object(vec![
                ("reviewedHead", COMMIT),
                ("mergeCommit", COMMIT),
                ("inspectedMainAtPreparation", COMMIT),
            ]),
        ),
        ("ownerRulings", is(rulings)),
        (
            "fixtureInventory",
            at_least(
                7,
                Object(vec![("path", CORPUS_PATH), ("schema", schema_name())]),
            ),
        ),
        (
            "expectedValidBundles",
            List(
                3,
                3,
                Box::new(Either(
                    Branch::ALL.map(|branch| bundle(branch, valid_path)).into(),
                )),
            ),
        ),
        ("expectedInvalid", at_least(22, Either(forms))),
    ])
}

pub(crate) fn external_manifest() -> Shape {
    const SCHEMA_FILES: [&str; 8] = [
        "common-defs.schema.json",
        "task-packet.schema.json",
        "review-finding.schema.json",
        "human-decision.schema.json",
        "consumption-receipt.schema.json",
        "continuation-context.schema.json",
        "agent-report.schema.json",
        "stop-response.schema.json",
    ];
    let package = Object(vec![
        ("manifestSha256", HASH),
        (
            "schemaBaseUri",
            is("https://hacp.example/schemas/v0.3-candidate/"),
        ),
        (
            "recordSchemaSha256",
            Object(SCHEMA_FILES.map(|name| (name, HASH)).into()),
        ),
        ("semanticValidatorSha256", HASH),
        ("digestDomains", is(KINDS.map(domain).to_vec())),
    ]);
    let producer = Object(vec![
        (
            "implementationId",
            Text(|id| id.len() <= 128 && is_made_of(id, b"._:-")),
        ),
        (
            "sourceRepository",
            Text(|uri| uri.starts_with("https://") && is_made_of(uri, b"-._~:/?#[]@!$&'()*+,;=%")),
        ),
        ("sourceCommit", COMMIT),
        (
            "generatedAt",
            Text(|time| chrono::DateTime::parse_from_rfc3339(time).is_ok()),
        ),
    ]);
    let file = Object(vec![
        ("path", RECORDS_PATH),
        ("schema", schema_name()),
        ("sha256", HASH),
    ]);
    Object(vec![
        (
            "schema",
            is("hacp.v0_3_candidate.external_bundle_manifest.v1"),
        ),
        ("candidateStatus", is(true)),
        ("qualificationIntent", is(INTENT)),
        ("conformancePackage", package),
        ("producer", producer),
        ("fixtureInventory", List(11, 11, Box::new(file))),
        (
            "bundles",
            Tuple(
                Branch::ALL
                    .map(|branch| bundle(branch, |_| RECORDS_PATH))
                    .into(),
            ),
        ),
    ])
}
