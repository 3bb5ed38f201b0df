//! Derives the canonical patch: Git's own output, with every setting that shapes it pinned.

use super::process::{Process, TIMED_OUT};
use super::{Commit, Location};
use crate::failure::{Result, ensure};
use crate::grammar::{MIB, SIDECAR};

const MAX_PATCH_BYTES: usize = 8 * MIB;
const UNKNOWN_OPTION: i32 = 129;

const DIFF: [&str; 14] = [
    "diff",
    "--full-index",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-renames",
    "--no-indent-heuristic",
    "--diff-algorithm=myers",
    "--unified=3",
    "--inter-hunk-context=0",
    "--src-prefix=a/",
    "--dst-prefix=b/",
    "--ignore-submodules=none",
    "--end-of-options",
];

/// Git before 2.41 has no `--attr-source`, but without a work tree it reads no `.gitattributes`.
const AS_BARE: [&str; 3] = ["--bare", "-c", "core.bare=true"];

pub(super) fn canonical_patch(
    location: &Location,
    base: &Commit,
    target: &Commit,
) -> Result<Vec<u8>> {
    let exclusion = format!(":(exclude){SIDECAR}");
    let operands = [base.oid.as_str(), &target.oid, "--", ".", &exclusion];
    let diff = |options: &[&str]| run(location, &[options, &DIFF, &operands].concat());

    let (mut status, mut patch) =
        diff(&[&format!("--attr-source={}", base.format().empty_tree())])?;
    if status == Some(UNKNOWN_OPTION) {
        // `core.worktree` would keep a work tree, and its attributes, in play.
        let (_, is_bare) = run(
            location,
            &[&AS_BARE[..], &["rev-parse", "--is-bare-repository"]].concat(),
        )?;
        ensure(is_bare == b"true\n", "unsupported-repository-attributes")?;
        (status, patch) = diff(&AS_BARE)?;
    }
    ensure(status == Some(0), "git-diff-failed")?;
    Ok(patch)
}

fn run(location: &Location, args: &[&str]) -> Result<(Option<i32>, Vec<u8>)> {
    Process::spawn(location, args)?
        .finish(MAX_PATCH_BYTES)
        .map_err(|code| {
            if code == TIMED_OUT {
                "git-diff-timeout"
            } else {
                code
            }
        })
}
