//! `--corpus`: a corpus in upstream's canonical format, checked by HA-100 to HA-114 and turned into cases.

use std::collections::BTreeSet;
use std::path::Path;

use plumbline::Error;
use plumbline::suite::{Case, Clause, Level, LoadedSuite, Options, Target};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::relink::{Chain, relink_around};
use crate::role::{Branch, Bundle, Member, Role, stop_bundles_share_antecedents};
use crate::root::{Checked, Refused, Root, parse};
use crate::{exchange, shape};

const MANIFEST: &str = "manifest.json";
pub(crate) const VALID: &str = "HA-115";
const INVALID: &str = "HA-116";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Manifest {
    fixture_inventory: Vec<Listed>,
    expected_valid_bundles: Vec<Bundle>,
    expected_invalid: Vec<Negative>,
}

#[derive(Deserialize)]
struct Listed {
    path: String,
    schema: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Negative {
    case_id: String,
    expected_codes: Vec<String>,
    context: Trusted,
    path: Option<String>,
    schema: String,
    base_bundle: Option<Branch>,
    replace_record_path: String,
    omitted_record_paths: Vec<String>,
    records: Vec<Member>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Trusted {
    revoked_decision_digests: Vec<String>,
}

/// A negative case's entries, and the role around which they are relinked, if they are.
struct Plan {
    members: Vec<Member>,
    relink_around: Option<Option<Role>>,
}

pub(crate) fn prepare(suite: &mut LoadedSuite, options: &Options) -> Result<Option<Target>, Error> {
    let Some(dir) = options.get("corpus") else {
        return Ok(None);
    };
    let help = "DIR holds manifest.json, valid/ and invalid/; the suite's page lists the codes";
    replace_cases(suite, Path::new(dir))
        .map_err(|Refused(fault)| Error::new(fault, help).at(dir))?;
    Ok(None)
}

pub(crate) fn replace_cases(suite: &mut LoadedSuite, dir: &Path) -> Checked {
    plumbline::io::protect(dir);
    let root = Root::open(dir, "MANIFEST_")?;
    let manifest = parse(MANIFEST, &root.read(MANIFEST)?)?;
    shape::canonical_manifest(suite.definition().codes())
        .admits(&manifest)
        .map_err(|at| root.refuse("SCHEMA_INVALID", format!("at `{at}`")))?;
    let manifest = Manifest::deserialize(manifest)?;
    manifest.check_bundles(&root)?;
    let plans = manifest
        .expected_invalid
        .iter()
        .map(|case| manifest.plan(case, &root))
        .collect::<Checked<Vec<_>>>()?;
    manifest.check_files(&root)?;

    let mut cases = Vec::new();
    for bundle in &manifest.expected_valid_bundles {
        let plan = Plan {
            members: bundle.records.clone(),
            relink_around: None,
        };
        cases.push(case(
            &format!("valid/{}", bundle.kind.name()),
            VALID,
            &input(&root, &plan, Some(bundle.kind), &[])?,
            &[],
        )?);
    }
    for (negative, plan) in manifest.expected_invalid.iter().zip(&plans) {
        let input = input(
            &root,
            plan,
            negative.base_bundle,
            &negative.context.revoked_decision_digests,
        )?;
        cases.push(case(
            &format!("invalid/{}", negative.case_id),
            INVALID,
            &input,
            &negative.expected_codes,
        )?);
    }
    set_cases(suite, cases).map(|()| suite.digest_cases())
}

pub(crate) fn set_cases(suite: &mut LoadedSuite, cases: Vec<Case>) -> Checked {
    suite.definition_mut().set_clauses(vec![
        Clause::new(
            VALID,
            Level::Must,
            "A valid bundle, under an empty context, yields no code.",
        ),
        Clause::new(
            INVALID,
            Level::Must,
            "A negative case yields exactly its expected codes.",
        ),
    ]);
    suite
        .set_cases(cases)
        .map_err(|fault| Refused(fault.to_string()))
}

pub(crate) fn case(id: &str, clause: &str, input: &str, codes: &[String]) -> Checked<Case> {
    let expect = json!({ "exit": u8::from(!codes.is_empty()), "diagnostics": codes });
    let case = json!({ "id": id, "clauses": [clause], "seam": "runner", "check": "given-chain", "input": input, "expect": expect });
    Ok(Case::deserialize(case)?)
}

impl Manifest {
    /// HA-101 to HA-106.
    fn check_bundles(&self, root: &Root) -> Checked {
        let bundles = &self.expected_valid_bundles;
        root.distinct(
            bundles.iter().map(|bundle| bundle.kind.name()),
            "DUPLICATE_BUNDLE",
        )?;
        root.distinct(
            self.fixture_inventory.iter().map(|file| &file.path),
            "DUPLICATE_INVENTORY_PATH",
        )?;
        let members = || bundles.iter().flat_map(|bundle| &bundle.records);
        for Member { role, path } in members() {
            let listed = self
                .fixture_inventory
                .iter()
                .any(|file| file.path == *path && file.schema == role.schema());
            root.demand(listed, "BUNDLE_PATH_INVALID", path)?;
        }
        for Listed { path, .. } in &self.fixture_inventory {
            root.demand(
                members().any(|member| member.path == *path),
                "UNCOVERED_VALID_FIXTURE",
                path,
            )?;
        }
        root.demand(
            stop_bundles_share_antecedents(bundles),
            "SHARED_ANTECEDENT_INVALID",
            "the two stop bundles differ",
        )?;
        root.distinct(
            self.expected_invalid.iter().map(|case| &case.case_id),
            "DUPLICATE_CASE_ID",
        )
    }

    /// HA-107 to HA-111.
    fn plan(&self, case: &Negative, root: &Root) -> Checked<Plan> {
        let id = &case.case_id;
        let Some(base) = self
            .expected_valid_bundles
            .iter()
            .find(|bundle| Some(bundle.kind) == case.base_bundle)
        else {
            root.distinct(
                case.records.iter().map(|member| member.role.name()),
                "EXPLICIT_DUPLICATE",
            )?;
            root.distinct(
                case.records.iter().map(|member| &member.path),
                "EXPLICIT_DUPLICATE",
            )?;
            case.records
                .iter()
                .try_for_each(|member| root.check_safe(&member.path))?;
            let target = case
                .records
                .iter()
                .find(|member| member.path.starts_with("invalid/"));
            return Ok(Plan {
                members: case.records.clone(),
                relink_around: Some(target.map(|member| member.role)),
            });
        };
        let mut plan = Plan {
            members: base.records.clone(),
            relink_around: None,
        };
        if let Some(path) = &case.path {
            root.check_safe(path)?;
            let replaced = plan
                .members
                .iter_mut()
                .find(|member| member.path == case.replace_record_path);
            let replaced = replaced.ok_or_else(|| root.refuse("REPLACEMENT_TARGET_INVALID", id))?;
            root.demand(
                case.schema == replaced.role.schema(),
                "REPLACEMENT_KIND_INVALID",
                id,
            )?;
            replaced.path.clone_from(path);
            plan.relink_around = Some(Some(replaced.role));
        } else {
            case.omitted_record_paths
                .iter()
                .try_for_each(|path| root.check_safe(path))?;
        }
        for path in &case.omitted_record_paths {
            let omitted = base
                .records
                .iter()
                .find(|member| member.path == *path && *path != case.replace_record_path);
            let omitted = omitted.ok_or_else(|| root.refuse("OMISSION_INVALID", id))?;
            plan.members.retain(|member| member.role != omitted.role);
        }
        Ok(plan)
    }

    /// HA-112 and HA-113.
    fn check_files(&self, root: &Root) -> Checked {
        let explicit = self
            .expected_invalid
            .iter()
            .flat_map(|case| &case.records)
            .map(|member| member.path.as_str());
        let replacements = self
            .expected_invalid
            .iter()
            .filter_map(|case| case.path.as_deref());
        let invalid: BTreeSet<_> = replacements
            .chain(explicit.filter(|path| path.starts_with("invalid/")))
            .collect();
        let valid = self
            .fixture_inventory
            .iter()
            .map(|file| file.path.as_str())
            .collect();
        for (folder, listed, code) in [
            ("valid", valid, "VALID_FILE_INVENTORY_MISMATCH"),
            ("invalid", invalid, "INVALID_FILE_INVENTORY_MISMATCH"),
        ] {
            let found = root.walk(folder)?;
            let found = found
                .iter()
                .filter(|(path, kind)| kind.is_file() && path.ends_with(".json"));
            root.same_paths(
                &found.map(|(path, _)| path.as_str()).collect(),
                &listed,
                code,
            )?;
        }
        Ok(())
    }
}

/// Loads a plan's records (HA-114), and relinks them in memory.
fn input(
    root: &Root,
    plan: &Plan,
    declared: Option<Branch>,
    revoked: &[String],
) -> Checked<String> {
    let (mut chain, mut texts) = (Chain::new(), Vec::new());
    for Member { role, path } in &plan.members {
        let text = root.read(path)?;
        let record: Value = parse(path, &text)?;
        root.demand(
            record["recordKind"] == role.record_kind(),
            "ROLE_KIND_MISMATCH",
            path,
        )?;
        chain.insert(*role, record);
        texts.push(text);
    }
    let mut relinked = chain.clone();
    plan.relink_around
        .into_iter()
        .for_each(|target| relink_around(target, &mut relinked));
    let entry = |(member, text): (&Member, String)| {
        let record = &relinked[&member.role];
        (
            member.clone(),
            if *record == chain[&member.role] {
                text
            } else {
                exchange::unsorted(record)
            },
        )
    };
    let entries: Vec<_> = plan.members.iter().zip(texts).map(entry).collect();
    Ok(exchange::input(
        declared.map(|kind| (kind.name(), plan.members.as_slice())),
        &entries,
        revoked,
    ))
}
