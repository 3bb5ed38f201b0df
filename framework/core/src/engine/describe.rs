//! What a case sends, for people.

use crate::base::exact::Json;
use crate::base::{escape, json};
use crate::model::{Bytes, Case};
use crate::seams::script::LoadedSuite;

/// What a case sends, escaped, with each part cut to `most` bytes. An input of several lines, or a list of steps, stays on lines.
pub fn describe_input(case: &Case, suite: &LoadedSuite, most: usize) -> Option<String> {
    let is_alone = case.kind.is_none()
        && case.args.is_empty()
        && case.files.is_empty()
        && case.git.is_none()
        && case.declared.is_null()
        && case.operation.is_none();
    let call = |operation: &str, params: &Option<Json>| {
        format!(
            "{operation} {}",
            escape::excerpt(params.as_ref().map_or("{}", Json::as_str).as_bytes(), most)
        )
    };
    let show = |bytes: &Bytes| match suite.bytes(bytes) {
        Some(bytes) if bytes.is_empty() => "(empty)".to_owned(),
        Some(bytes) if is_alone => escape::lines(&bytes, most),
        Some(bytes) => escape::excerpt(&bytes, most),
        None => escape::shorten(&json::compact(bytes), most),
    };
    let listed = |name: &str, items: Vec<String>| {
        (!items.is_empty()).then(|| format!("{name}: {}", escape::shorten(&items.join(" "), most)))
    };
    let parts = [
        case.operation
            .as_ref()
            .map(|operation| call(operation, &case.params)),
        Some(
            case.steps
                .iter()
                .map(|step| call(&step.label(), &step.params) + "\n")
                .collect(),
        )
        .filter(|_| !case.steps.is_empty()),
        listed("kind", case.kind.iter().cloned().collect()),
        listed("args", case.args.iter().map(show).collect()),
        listed(
            "requests",
            case.requests
                .iter()
                .map(|step| step.label() + ";")
                .collect(),
        ),
        listed("files", case.files.keys().cloned().collect()),
        listed(
            "commits",
            case.git
                .iter()
                .flat_map(|git| &git.commits)
                .map(|commit| commit.name.clone())
                .collect(),
        ),
        listed(
            "declared",
            Some(&case.declared)
                .filter(|declared| !declared.is_null())
                .map(ToString::to_string)
                .into_iter()
                .collect(),
        ),
        case.input.as_ref().map(show),
    ];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join("; ")).filter(|text| !text.is_empty())
}
