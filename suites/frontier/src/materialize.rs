//! Turns a blueprint into a real repository, real maps, and the command line that names them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use plumbline::suite::{Invocation, Repository, Scratch};
use serde_json::json;

use crate::blueprint::Blueprint;
use crate::codec::{compact, sha256};
use crate::document::Facts;
use crate::maps::{Maps, SIDECAR};
use crate::universe::{Place, Revision, Sidecar, Tuple, Universe, spell};
use crate::{lrf, tcq};

/// A universe on disk.
pub(crate) struct World {
    pub scratch: Scratch,
    pub invocation: Invocation,
    pub facts: Facts,
    /// The file that `--ocm` names.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    pub ocm: PathBuf,
}

pub(crate) fn materialize(universe: &Universe, blueprint: &Blueprint) -> Result<World> {
    let scratch = Scratch::new()?;
    // The inputs lie in the sibling, so that an error which repeats their path gives itself away.
    let (root, sibling) = (
        scratch.path().join("repository"),
        scratch
            .path()
            .join(format!("sibling{}", universe.canary(Place::Sibling))),
    );
    let repository = Repository::init(&root, universe.object_format)?;
    let base = repository.commit(
        "base",
        blueprint
            .base
            .iter()
            .map(|(path, content)| (path.as_str(), Some(content.as_bytes()))),
    )?;
    let changed = blueprint
        .base
        .iter()
        .filter(|(path, content)| blueprint.target.get(*path) != Some(content));
    let mut target = repository.commit(
        "target",
        changed.map(|(path, _)| {
            (
                path.as_str(),
                blueprint.target.get(path).map(String::as_bytes),
            )
        }),
    )?;
    let patch = patch(&root, &base, &target)?;

    let mut maps = Maps {
        universe,
        blueprint,
        repository: &repository,
        symbols: Default::default(),
    };
    let cem = maps.cem(&base, &patch)?;
    if universe.sidecar != Sidecar::Absent {
        let committed = if universe.sidecar == Sidecar::Forged {
            format!("{cem}\n")
        } else {
            cem.clone()
        };
        target = repository.commit("sidecar", [(SIDECAR, Some(committed.as_bytes()))])?;
    }
    let ocm = maps.ocm(&target, &cem, &patch)?;
    let tuple = tcq::Tuple::new(universe, blueprint, &target);
    let dynamic = Some(&tuple).filter(|_| universe.dynamic_tuple == Tuple::Complete);
    let facts = facts(
        &maps,
        dynamic,
        [&base, &target],
        [&patch, &cem, &ocm].map(sha256),
    )?;

    let tuple = [
        ("command", compact(&tuple.command) + "\n"),
        ("observation", compact(&tuple.observation) + "\n"),
        ("report", tuple.report),
    ];
    let given = tuple.into_iter().filter(|(name, _)| {
        universe.dynamic_tuple == Tuple::Complete || spell(universe.dynamic_tuple).contains(name)
    });
    let mut args = Vec::new();
    fs::create_dir(&sibling)?;
    for (name, content) in [("cem", cem), ("ocm", ocm)].into_iter().chain(given) {
        fs::write(sibling.join(name), content)?;
        args.extend([
            format!("--{name}"),
            sibling.join(name).display().to_string(),
        ]);
    }
    for (flag, declared, revision) in [
        ("--expected-base", universe.expected_base, base),
        ("--target", universe.target, target),
    ] {
        match declared {
            Revision::Matching => args.extend([flag.to_owned(), revision]),
            Revision::Mismatched => {
                args.extend([flag.to_owned(), repository.commit("another", [])?])
            }
            Revision::Missing => {}
        }
    }
    args.extend((!universe.human_mode).then(|| "--json".to_owned()));
    if universe.sibling_repository {
        fs::rename(root.join(".git"), sibling.join(".git"))?;
        fs::write(
            root.join(".git"),
            format!("gitdir: {}\n", sibling.join(".git").display()),
        )?;
    }
    Ok(World {
        scratch,
        invocation: Invocation::new(root, args),
        facts,
        ocm: sibling.join("ocm"),
    })
}

/// libgit2 and Git print the same patch for plain edits and deletions, which are all that we make.
fn patch(root: &Path, base: &str, target: &str) -> Result<String> {
    let repository = git2::Repository::open(root)?;
    let tree = |commit: &str| repository.revparse_single(commit)?.peel_to_tree();
    let mut options = git2::DiffOptions::new();
    let diff = repository.diff_tree_to_tree(
        Some(&tree(base)?),
        Some(&tree(target)?),
        Some(options.id_abbrev(u16::try_from(base.len())?)),
    )?;
    let mut patch = Vec::new();
    for file in 0..diff.deltas().len() {
        patch.extend_from_slice(
            &git2::Patch::from_diff(&diff, file)?
                .context("a changed file has no patch")?
                .to_buf()?,
        );
    }
    Ok(String::from_utf8(patch)?)
}

fn facts(
    maps: &Maps<'_>,
    tuple: Option<&tcq::Tuple>,
    [base, target]: [&str; 2],
    [patch, cem, ocm]: [String; 3],
) -> Result<Facts> {
    let intent = maps.intent()?;
    let (start, end) = (&intent["span"]["start"], &intent["span"]["end"]);
    let lrf_inputs = json!([
        "cem/0.2",
        cem,
        "canonical-derived",
        base,
        target,
        patch,
        SIDECAR,
        "ocm/0.1-experimental",
        ocm,
        intent["path"],
        intent["blobOid"],
        start,
        end,
        intent["spanSha256"],
    ]);
    let tcq = tcq::result(
        maps,
        tuple,
        json!({ "baseRevision": base, "targetRevision": target, "ocmSha256": ocm }),
    )?;
    Ok(Facts {
        scope: json!({
            "baseRevision": base, "targetRevision": target, "objectFormat": maps.universe.object_format, "patchSha256": patch,
            "excludedPath": SIDECAR, "intentPath": intent["path"], "intentBlobOid": intent["blobOid"],
            "intentSpan": { "start": start.to_string(), "end": end.to_string() }, "intentSpanSha256": intent["spanSha256"],
        }),
        inputs: json!({
            "cemSha256": cem, "ocmSha256": ocm, "lrfSha256": sha256(lrf::result(maps.blueprint, &maps.symbols, lrf_inputs)), "tcqId": tcq["id"],
        }),
        symbols: maps.symbols.clone(),
    })
}

/// Every directory and file below a folder, with each file's bytes.
pub(crate) fn snapshot(folder: &Path) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    let (mut found, mut pending) = (BTreeMap::new(), vec![folder.to_owned()]);
    while let Some(path) = pending.pop() {
        let kind = path.symlink_metadata()?.file_type();
        if kind.is_dir() {
            pending.extend(
                path.read_dir()?
                    .map(|entry| Ok(entry?.path()))
                    .collect::<Result<Vec<_>>>()?,
            );
        }
        found.insert(
            path.strip_prefix(folder)?.to_owned(),
            if kind.is_file() {
                fs::read(&path)?
            } else {
                Vec::new()
            },
        );
    }
    Ok(found)
}
