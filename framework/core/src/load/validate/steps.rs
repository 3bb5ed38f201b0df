//! The rules for the steps that a case lists.

use std::collections::BTreeSet;

use super::{Checked, at, check_pointer, misplaced, refuse};
use crate::base::Error;
use crate::model::placeholders::{self, BRACES, UNIQUE};
use crate::model::{Case, Seam, Step};

pub(super) fn check(case: &Case) -> Checked {
    let mut captured = BTreeSet::new();
    captured.extend([UNIQUE, BRACES]);
    for step in case.listed_steps() {
        let token = step.operation.as_ref().or(step.path.as_ref());
        let token = token.unwrap_or(&case.id);
        check_keys(step, case.seam, token)?;
        placeholders::check_names(&step.templates(), &captured).map_err(at(token))?;
        for source in step.capture.values() {
            if case.seam != Seam::Http || !source.starts_with("header:") {
                check_pointer(source)?;
            }
        }
        for name in &step.secrets {
            if !step.capture.contains_key(name) {
                let unknown = Error::unknown("captured name", name, step.capture.keys());
                return Err(at(name)(unknown));
            }
        }
        captured.extend(step.capture.keys().map(String::as_str));
    }
    Ok(())
}

fn check_keys(step: &Step, seam: Seam, token: &str) -> Checked {
    use Seam::{Call, Http};
    let keys: &[(&str, bool, &[Seam])] = &[
        ("operation", step.operation.is_some(), &[Call]),
        ("params", step.params.is_some(), &[Call]),
        ("input", step.input.is_some(), &[Call]),
        ("method", step.method.is_some(), &[Http]),
        ("path", step.path.is_some(), &[Http]),
        ("headers", !step.headers.is_empty(), &[Http]),
        ("body", step.body.is_some(), &[Http]),
    ];
    misplaced(seam, keys)?;
    let help = "add the key to the step";
    let missing = |key: &str| refuse(token, format!("missing key `{key}`"), help);
    if seam == Call {
        return match step.operation {
            Some(_) => Ok(()),
            None => missing("operation"),
        };
    }
    let Some(method) = &step.method else {
        return missing("method");
    };
    let Some(path) = &step.path else {
        return missing("path");
    };
    let alternatives = &step.expect.one_of;
    let each_has_status =
        !alternatives.is_empty() && alternatives.iter().all(|allowed| allowed.status.is_some());
    if method.is_empty() || !method.bytes().all(|byte| byte.is_ascii_uppercase()) {
        let message = format!("`{method}` is not a method");
        refuse(method, message, "write it in capitals, as in GET")
    } else if !path.starts_with('/') {
        let help = "begin it with `/`; the server is named when the suite runs";
        refuse(path, format!("`{path}` is not a path"), help)
    } else if step.expect.status.is_none() && !each_has_status {
        // Without it, an error page that happens to hold the right words would pass.
        let help = "add it to `expect`, or to each outcome under `one_of`";
        refuse(token, "missing key `status`", help)
    } else {
        Ok(())
    }
}
