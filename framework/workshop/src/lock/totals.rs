//! Says where each file and record of a corpus ended.

use std::collections::BTreeSet;
use std::path::Path;

use plumbline::suite::CorpusTotals;
use plumbline::text::count;

const FILES_NAMED: usize = 3;

pub(super) fn lines(root: &Path, totals: &CorpusTotals) -> Vec<String> {
    let is_left_out = |path: &String| {
        let mut folders = path.match_indices('/').map(|(at, _)| &path[..=at]);
        totals.left_out.contains(path) || folders.any(|folder| totals.left_out.contains(folder))
    };
    let mut unread = files_in(root, &[]);
    unread.retain(|path| !totals.read.contains(path));
    let (left_out, mut unmatched): (Vec<_>, Vec<_>) = unread.into_iter().partition(is_left_out);
    let all = count(totals.read.len() + left_out.len() + unmatched.len(), "file");
    let mut files = format!("{all}: {} read", totals.read.len());
    if !left_out.is_empty() {
        files += &format!(", {} left out by `except` or `list`", left_out.len());
    }
    if !unmatched.is_empty() {
        // One that lies among the tests is the likeliest to be a test.
        let folder = |path: &String| path.rsplit_once('/').map(|(folder, _)| folder.to_owned());
        let of_tests: BTreeSet<_> = totals.read.iter().map(folder).collect();
        unmatched.sort_by_cached_key(|path| !of_tests.contains(&folder(path)));
        let named = unmatched[..unmatched.len().min(FILES_NAMED)].join(", ");
        let more = if unmatched.len() > FILES_NAMED {
            ", …"
        } else {
            ""
        };
        files += &format!(
            ", {} that the mapping does not read ({named}{more})",
            unmatched.len()
        );
    }

    let ignored: usize = totals.ignored.values().sum();
    let all = count(totals.mapped + ignored, "record");
    let mut records = format!(
        "{all}: {} mapped to {}",
        totals.mapped,
        count(totals.cases, "case")
    );
    for (reason, number) in &totals.ignored {
        records += &format!(", {number} ignored ({reason})");
    }
    vec![files, records]
}

/// From the root, in order. It follows no link, and enters neither `.git` nor a folder of these
/// names.
pub(super) fn files_in(root: &Path, passed_by: &[&str]) -> Vec<String> {
    let mut files = Vec::new();
    let mut pending = vec![String::new()];
    while let Some(folder) = pending.pop() {
        for entry in root
            .join(&folder)
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
        {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name == ".git" || passed_by.contains(&name.as_str()) {
                continue;
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                pending.push(format!("{folder}{name}/"));
            } else if !entry.path().is_dir() {
                files.push(format!("{folder}{name}"));
            }
        }
    }
    files.sort_unstable();
    files
}
