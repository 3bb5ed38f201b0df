//! What a case sends, for people.

use crate::base::{escape, json};
use crate::model::{Bytes, Case};
use crate::seams::script::LoadedSuite;

/// What a case sends, escaped, with each part cut to `most` bytes.
pub fn describe_input(case: &Case, suite: &LoadedSuite, most: usize) -> Option<String> {
    let show = |bytes: &Bytes| match suite.bytes(bytes) {
        Some(bytes) if bytes.is_empty() => "(empty)".to_owned(),
        Some(bytes) => escape::excerpt(&bytes, most),
        None => escape::shorten(&json::compact(bytes), most),
    };
    let listed = |name: &str, items: Vec<String>| {
        (!items.is_empty()).then(|| format!("{name}: {}", escape::shorten(&items.join(" "), most)))
    };
    let parts = [
        listed("kind", case.kind.iter().cloned().collect()),
        listed("args", case.args.iter().map(show).collect()),
        listed("requests", case.requests.iter().map(|step| format!("{} {};", step.method, step.path)).collect()),
        listed("files", case.files.keys().cloned().collect()),
        listed("commits", case.git.iter().flat_map(|git| &git.commits).map(|commit| commit.name.clone()).collect()),
        listed(
            "declared",
            Some(&*case.declared).filter(|declared| !declared.is_null()).map(ToString::to_string).into_iter().collect(),
        ),
        case.input.as_ref().map(show),
    ];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join("; ")).filter(|text| !text.is_empty())
}
