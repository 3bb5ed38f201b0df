//! The rules for an external bundle, HA-200 and HA-202 to HA-217, in their order.

use plumbline::report::{Kind, Run};
use plumbline::suite::{Case, Stop, Subject};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::digest::sha256;
use crate::role::{Bundle, Member, Role, stop_bundles_share_antecedents};
use crate::root::{Checked, Refused, Root, parse};
use crate::{corpus, exchange, shape};

pub(crate) const MANIFEST: &str = "external-bundle-manifest.json";
const RECORDS: &str = "records";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Manifest {
    fixture_inventory: Vec<Listed>,
    bundles: Vec<Bundle>,
}

#[derive(Deserialize)]
struct Listed {
    path: String,
    schema: String,
    sha256: String,
}

/// HA-200.
pub(crate) fn check_layout(root: &Root) -> Checked {
    let fits = match root.list("")?.as_slice() {
        [(manifest, file), (records, folder)] => {
            manifest == MANIFEST && file.is_file() && records == RECORDS && folder.is_dir()
        }
        _ => false,
    };
    root.demand(
        fits,
        "ROOT_LAYOUT_INVALID",
        format!("the root must hold just {MANIFEST} and {RECORDS}/"),
    )
}

/// `validate` runs one case against the user's validator.
pub(crate) fn check(
    root: &Root,
    manifest: &Value,
    pins: &Value,
    validate: &dyn Fn(Case) -> Checked<Run>,
) -> Checked {
    shape::external_manifest()
        .admits(manifest)
        .map_err(|at| root.refuse("MANIFEST_SCHEMA_INVALID", format!("at `{at}`")))?;
    for (member, code) in [
        ("manifestSha256", "PACKAGE_PIN_MISMATCH"),
        ("recordSchemaSha256", "PACKAGE_SCHEMA_PIN_MISMATCH"),
        ("semanticValidatorSha256", "PACKAGE_VALIDATOR_PIN_MISMATCH"),
    ] {
        root.demand(
            manifest["conformancePackage"][member] == pins[member],
            code,
            member,
        )?;
    }
    let manifest = Manifest::deserialize(manifest)?;
    manifest.check_lists(root)?;
    manifest.check_tree(root)?;

    let (mut started, mut stopped) = (Vec::new(), Vec::new());
    for Bundle { kind, records } in &manifest.bundles {
        let mut entries = Vec::new();
        for member in records {
            let text = root.read(&member.path)?;
            let pinned = manifest
                .listed(member)
                .is_some_and(|file| file.sha256 == sha256(&text));
            root.demand(pinned, "FILE_DIGEST_MISMATCH", &member.path)?;
            let record = parse(&member.path, &text)?;
            match member.role {
                Role::Report => {
                    started.push(record["startEvidence"]["successorInvocationId"].clone())
                }
                Role::Stop => stopped.push(record["successorInvocationId"].clone()),
                _ => {}
            }
            entries.push((member.clone(), text));
        }
        let mut case = corpus::case(
            kind.name(),
            corpus::VALID,
            &exchange::input(Some((kind.name(), records)), &entries, &[]),
            &[],
        )?;
        case.set_check("valid-bundle");
        let result = validate(case)?.cases.remove(0);
        match (result.details().kind, &result.details().reason) {
            (_, None) => {}
            (Some(Kind::RejectedValid), Some(codes)) => {
                return Err(root.refuse("BUNDLE_INVALID", format!("{}:{codes}", kind.name())));
            }
            (_, Some(reason)) => {
                return Err(Refused(format!(
                    "the validator gave no answer on {}: {reason}",
                    kind.name()
                )));
            }
        }
    }
    let shared = started
        .iter()
        .any(|invocation| stopped.contains(invocation));
    root.demand(
        !shared,
        "CROSS_BUNDLE_STOP_AFTER_WORK",
        "one invocation both starts and stops",
    )
}

/// HA-216. The reason of a failure is the set of codes, as JSON.
pub(crate) fn check_bundle(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let outcome = exchange::validate(subject, subject.input())?;
    match exchange::codes(&outcome) {
        codes if codes.is_empty() => {
            exchange::judge(subject, &outcome).map_err(|stop| stop.of_kind(Kind::Mismatch))
        }
        codes => Err(Stop::fail(Kind::RejectedValid, json!(codes))),
    }
}

impl Manifest {
    fn listed(&self, member: &Member) -> Option<&Listed> {
        self.fixture_inventory
            .iter()
            .find(|file| file.path == member.path && file.schema == member.role.schema())
    }

    /// HA-206 to HA-210.
    fn check_lists(&self, root: &Root) -> Checked {
        root.distinct(
            self.fixture_inventory.iter().map(|file| &file.path),
            "DUPLICATE_INVENTORY_PATH",
        )?;
        for Bundle { records, .. } in &self.bundles {
            root.distinct(
                records.iter().map(|member| &member.path),
                "BUNDLE_DUPLICATE",
            )?;
            for member in records {
                root.demand(
                    self.listed(member).is_some(),
                    "BUNDLE_INVENTORY_MISMATCH",
                    &member.path,
                )?;
            }
        }
        for Listed { path, .. } in &self.fixture_inventory {
            let used = self
                .bundles
                .iter()
                .flat_map(|bundle| &bundle.records)
                .any(|member| member.path == *path);
            root.demand(used, "UNCOVERED_INVENTORY", path)?;
        }
        root.demand(
            stop_bundles_share_antecedents(&self.bundles),
            "SHARED_ANTECEDENT_INVALID",
            "the two stop bundles differ",
        )
    }

    /// HA-211 to HA-213.
    fn check_tree(&self, root: &Root) -> Checked {
        let found = root.walk(RECORDS)?;
        for (path, kind) in &found {
            root.demand(!kind.is_symlink(), "PATH_SYMLINK", path)?;
            root.demand(
                kind.is_file() && path.ends_with(".json"),
                "RECORDS_LAYOUT_INVALID",
                path,
            )?;
        }
        let listed = self
            .fixture_inventory
            .iter()
            .map(|file| file.path.as_str())
            .collect();
        root.same_paths(
            &found.iter().map(|(path, _)| path.as_str()).collect(),
            &listed,
            "FILE_INVENTORY_MISMATCH",
        )
    }
}
