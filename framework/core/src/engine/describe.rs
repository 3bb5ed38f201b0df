//! What a case sends, for people.

use crate::base::exact::Json;
use crate::base::{escape, json};
use crate::model::{Bytes, Case, Step};
use crate::seams::script::LoadedSuite;

/// What a case sends, escaped, with each part cut to `most` bytes. An input of several lines, or a
/// list of steps, stays on lines.
pub fn describe_input(case: &Case, suite: &LoadedSuite, most: usize) -> Option<String> {
    let is_alone = case.kind.is_none()
        && case.args.is_empty()
        && case.files.is_empty()
        && case.git.is_none()
        && case.declared.is_null()
        && case.operation.is_none();
    let call = |operation: &str, params: &Option<Json>| {
        let params = params.as_ref().map_or("{}", Json::as_str);
        format!("{operation} {}", escape::excerpt(params.as_bytes(), most))
    };
    let show = |bytes: &Bytes| match suite.bytes(bytes) {
        Some(bytes) if bytes.is_empty() => "(empty)".to_owned(),
        Some(bytes) if is_alone => escape::lines(&bytes, most),
        Some(bytes) => escape::excerpt(&bytes, most),
        None => escape::shorten(&json::compact(bytes), most),
    };
    let mut parts = Vec::new();
    if let Some(operation) = &case.operation {
        parts.push(call(operation, &case.params));
    }
    if !case.steps.is_empty() {
        let line = |step: &Step| call(&step.label(), &step.params) + "\n";
        parts.push(case.steps.iter().map(line).collect());
    }
    let mut list = |name: &str, items: Vec<String>| {
        if !items.is_empty() {
            let items = escape::shorten(&items.join(" "), most);
            parts.push(format!("{name}: {items}"));
        }
    };
    list("kind", case.kind.iter().cloned().collect());
    list("args", case.args.iter().map(show).collect());
    let requests = case.requests.iter().map(|step| step.label() + ";");
    list("requests", requests.collect());
    list("files", case.files.keys().cloned().collect());
    if let Some(git) = &case.git {
        let names = git.commits.iter().map(|commit| commit.name.clone());
        list("commits", names.collect());
    }
    if !case.declared.is_null() {
        list("declared", vec![case.declared.to_string()]);
    }
    parts.extend(case.input.as_ref().map(show));
    let text = parts.join("; ");
    (!text.is_empty()).then_some(text)
}
