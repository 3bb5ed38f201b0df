//! The rules for the steps that a case lists.

use std::collections::BTreeSet;

use super::{Checked, at, check_pointer, misplaced, refuse};
use crate::base::Error;
use crate::model::placeholders::{self, UNIQUE};
use crate::model::{Case, Seam, Step};

pub(super) fn check(case: &Case) -> Checked {
    let mut captured = BTreeSet::new();
    captured.insert(UNIQUE);
    for step in case.listed_steps() {
        let token = step
            .operation
            .as_ref()
            .or(step.path.as_ref())
            .unwrap_or(&case.id);
        check_keys(step, case.seam, token)?;
        placeholders::check_names(&step.templates(), &captured).map_err(at(token))?;
        for source in step.capture.values() {
            if case.seam != Seam::Http || !source.starts_with("header:") {
                check_pointer(source)?;
            }
        }
        if let Some(name) = step
            .secrets
            .iter()
            .find(|name| !step.capture.contains_key(*name))
        {
            return Err(at(name)(Error::unknown(
                "captured name",
                name,
                step.capture.keys(),
            )));
        }
        captured.extend(step.capture.keys().map(String::as_str));
    }
    Ok(())
}

fn check_keys(step: &Step, seam: Seam, token: &str) -> Checked {
    use Seam::{Call, Http};
    misplaced(
        seam,
        &[
            ("operation", step.operation.is_some(), &[Call]),
            ("params", step.params.is_some(), &[Call]),
            ("input", step.input.is_some(), &[Call]),
            ("method", step.method.is_some(), &[Http]),
            ("path", step.path.is_some(), &[Http]),
            ("headers", !step.headers.is_empty(), &[Http]),
            ("body", step.body.is_some(), &[Http]),
        ],
    )?;
    let missing = |key: &str| {
        refuse(
            token,
            format!("missing key `{key}`"),
            "add the key to the step",
        )
    };
    if seam == Call {
        return if step.operation.is_some() {
            Ok(())
        } else {
            missing("operation")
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
        refuse(
            method,
            format!("`{method}` is not a method"),
            "write it in capitals, as in GET",
        )
    } else if !path.starts_with('/') {
        refuse(
            path,
            format!("`{path}` is not a path"),
            "begin it with `/`; the server is named when the suite runs",
        )
    } else if step.expect.status.is_none() && !each_has_status {
        // Without it, an error page that happens to hold the right words would pass.
        refuse(
            token,
            "missing key `status`",
            "add it to `expect`, or to each outcome under `one_of`",
        )
    } else {
        Ok(())
    }
}
