//! Mistakes in which calls are accepted, and in how the others fail.

use std::mem;

use super::call::{Call, finish, parse_or_null};
use crate::analysis::{Request, analyze, check_revisions_given, evaluate};
use crate::cli::Options;
use crate::failure::{INTERNAL, INVALID_INPUT, UNSUPPORTED_CONTEXT};
use crate::output::{Format, Output, publish};

fn base_in_cem(request: &Request) -> String {
    parse_or_null(&request.cem)["baseRevision"]
        .as_str()
        .unwrap_or_default()
        .to_owned()
}

fn target_in_ocm(request: &Request) -> String {
    parse_or_null(&request.ocm)["targetRevision"]
        .as_str()
        .unwrap_or_default()
        .to_owned()
}

pub(super) fn old_profile_reaches_verifier(call: Call) -> Output {
    call.computing(|options| {
        let request = options.load(call.cwd)?;
        let analysis = match analyze(&request) {
            Err(UNSUPPORTED_CONTEXT) => {
                check_revisions_given(&request).and_then(|()| evaluate(&request))
            }
            outcome => outcome,
        };
        publish(&analysis?.document()?, options.format)
    })
}

pub(super) fn missing_base_inferred(call: Call) -> Output {
    call.with_request(|request| {
        if request.expected_base.is_empty() {
            request.expected_base = base_in_cem(request);
        }
    })
}

pub(super) fn missing_target_inferred(call: Call) -> Output {
    call.with_request(|request| {
        if request.target.is_empty() {
            request.target = target_in_ocm(request);
        }
    })
}

pub(super) fn map_base_trusted(call: Call) -> Output {
    call.with_request(|request| {
        let claimed = base_in_cem(request);
        if !request.expected_base.is_empty() && !claimed.is_empty() {
            request.expected_base = claimed;
        }
    })
}

pub(super) fn map_target_trusted(call: Call) -> Output {
    call.with_request(|request| {
        let claimed = target_in_ocm(request);
        if !request.target.is_empty() && !claimed.is_empty() {
            request.target = claimed;
        }
    })
}

fn drop_partial_tuple(options: &mut Options) {
    if options.command.is_none() || options.observation.is_none() || options.report.is_none() {
        (options.command, options.observation, options.report) = (None, None, None);
    }
}

pub(super) fn partial_tuple_ignored(call: Call) -> Output {
    call.with_options(drop_partial_tuple)
}

pub(super) fn human_mode_ignores_partial_tuple(call: Call) -> Output {
    call.with_options(|options| {
        if options.format == Format::Human {
            drop_partial_tuple(options);
        }
    })
}

pub(super) fn human_mode_exits_zero(call: Call) -> Output {
    let is_human = call
        .options()
        .is_some_and(|options| options.format == Format::Human);
    if is_human {
        open_exits_zero(call)
    } else {
        call.reference()
    }
}

pub(super) fn open_exits_zero(call: Call) -> Output {
    call.with_output(|output| {
        if output.exit == 1 {
            output.exit = 0;
        }
    })
}

pub(super) fn failure_exits_one(call: Call) -> Output {
    call.with_output(|output| output.exit = output.exit.min(1))
}

pub(super) fn revisions_checked_before_profile(call: Call) -> Output {
    call.computing(|options| {
        let request = options.load(call.cwd)?;
        match finish(&request, options.format) {
            Err(UNSUPPORTED_CONTEXT) => {
                check_revisions_given(&request).and(Err(UNSUPPORTED_CONTEXT))
            }
            outcome => outcome,
        }
    })
}

pub(super) fn target_required_before_base(call: Call) -> Output {
    if call
        .options()
        .is_some_and(|options| options.target.is_empty())
    {
        call.translating(&["expected-base-required"], "target-required")
    } else {
        call.reference()
    }
}

pub(super) fn verifier_code_translated(call: Call) -> Output {
    call.translating(
        &[
            "base-revision-mismatch",
            "target-mismatch",
            "excluded-artifact-mismatch",
        ],
        INVALID_INPUT,
    )
}

pub(super) fn tcq_code_translated(call: Call) -> Output {
    call.translating(
        &["invalid-command", "invalid-observation", "invalid-junit"],
        INTERNAL,
    )
}

pub(super) fn envelope_on_stdout(call: Call) -> Output {
    call.with_output(|output| {
        if output.exit == 2 {
            mem::swap(&mut output.stdout, &mut output.stderr);
        }
    })
}

pub(super) fn envelope_without_lf(call: Call) -> Output {
    call.with_output(|output| {
        output.stderr.pop();
    })
}
