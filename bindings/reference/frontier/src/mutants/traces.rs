//! Input text that leaks into the output, and files that are left behind.

use std::fs;
use std::io::Write;

use serde_json::json;

use super::call::{Call, parse_or_null};
use crate::analysis::{Analysis, analyze};
use crate::cli::Options;
use crate::json::Dialect;
use crate::output::{Format, Output};

fn analysis_text(call: Call, select: impl FnOnce(&Analysis) -> Vec<u8>) -> Option<String> {
    let analysis = analyze(&call.options()?.load(call.cwd).ok()?).ok()?;
    Some(String::from_utf8_lossy(&select(&analysis)).into_owned())
}

fn sources(analysis: &Analysis) -> Vec<u8> {
    let evidence = analysis
        .change
        .evidence
        .values()
        .map(|evidence| &evidence.blob[..]);
    let mut blobs: Vec<_> = evidence
        .chain(analysis.intent.claims.values().map(|claim| &claim.blob[..]))
        .collect();
    blobs.sort();
    blobs.dedup();
    blobs.concat()
}

fn changed_lines(analysis: &Analysis) -> Vec<u8> {
    let hunks = analysis.change.hunks.iter();
    hunks
        .flat_map(|hunk| hunk.patch.removed.iter().chain(&hunk.patch.added))
        .copied()
        .collect()
}

fn file_text(call: Call, select: impl FnOnce(Options) -> Option<String>) -> Option<String> {
    let options = call.options()?;
    let path = call.cwd.join(&options.root).join(select(options)?);
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned())
}

fn leak_in_result(call: Call, text: impl FnOnce() -> Option<String>) -> Output {
    call.with_json(|document| {
        if let Some(text) = text().filter(|text| !text.is_empty()) {
            document["detail"] = json!(text);
        }
    })
}

fn leak_in_error(call: Call, text: Option<String>) -> Output {
    call.with_output(|output| {
        if let Some(text) = text.filter(|_| output.exit == 2) {
            let mut envelope = parse_or_null(&output.stderr);
            envelope["detail"] = json!(text);
            output.stderr = Dialect::Frontier.document(&envelope);
        }
    })
}

pub(super) fn source_leaks_into_result(call: Call) -> Output {
    leak_in_result(call, || analysis_text(call, sources))
}

pub(super) fn diff_leaks_into_result(call: Call) -> Output {
    leak_in_result(call, || analysis_text(call, changed_lines))
}

pub(super) fn report_leaks_into_result(call: Call) -> Output {
    leak_in_result(call, || file_text(call, |options| options.report))
}

pub(super) fn command_leaks_into_error(call: Call) -> Output {
    leak_in_error(call, file_text(call, |options| options.command))
}

pub(super) fn report_leaks_into_error(call: Call) -> Output {
    leak_in_error(call, file_text(call, |options| options.report))
}

pub(super) fn diff_leaks_into_human_output(call: Call) -> Output {
    call.with_output(|output| {
        if call
            .options()
            .is_some_and(|options| options.format == Format::Human)
        {
            output.stdout.extend(
                analysis_text(call, changed_lines)
                    .unwrap_or_default()
                    .bytes(),
            );
        }
    })
}

/// Appends a line to a file under the root. Only a call that names a readable CEM does so, which
/// keeps a stray call from writing into whatever directory it ran in.
fn leave(call: Call, path: &str, when: impl FnOnce(&Output) -> bool) -> Output {
    let output = call.reference();
    let root = call
        .options()
        .map(|options| (call.cwd.join(options.root), options.cem));
    if let Some((root, cem)) = root
        && root.join(cem).is_file()
        && when(&output)
    {
        let path = root.join(path);
        // Like a real log, it does not let a failure to write change the result.
        let _ = path.parent().map(fs::create_dir_all);
        let _ = fs::File::options()
            .create(true)
            .append(true)
            .open(path)
            .and_then(|mut file| writeln!(file, "exit {}", output.exit));
    }
    output
}

pub(super) fn file_left_in_work_tree(call: Call) -> Output {
    leave(call, "frontier.log", |output| output.exit != 2)
}

pub(super) fn file_left_in_git_dir(call: Call) -> Output {
    leave(call, ".git/frontier-cache", |output| output.exit != 2)
}

pub(super) fn file_left_after_failure(call: Call) -> Output {
    leave(call, ".corvint/last-failure", |output| output.exit == 2)
}
