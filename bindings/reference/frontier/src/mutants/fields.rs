//! Mistakes in a result's fields and ids.

use serde_json::{Value, json};

use super::call::Call;
use crate::document::{Document, TestMode};
use crate::id::{self, digest};
use crate::output::Output;

fn zeros(prefix: &str) -> String {
    format!("{prefix}{}", "0".repeat(64))
}

fn with_universe(call: Call, edit: impl FnOnce(&mut Value, &Document)) -> Output {
    call.with_ids(|document, _, _| {
        let mut preimage = document.scope.universe_preimage();
        edit(&mut preimage, document);
        document.seal_under(id::UNIVERSE.of(&preimage));
    })
}

pub(super) fn test_mode_always_static(call: Call) -> Output {
    call.with_document(|document, _, _| document.inputs.test_mode = TestMode::Static)
}

pub(super) fn static_tcq_id_is_placeholder(call: Call) -> Output {
    call.with_document(|document, _, request| {
        if request.tuple.is_none() {
            document.inputs.tcq_id = zeros(id::TCQ.prefix);
        }
    })
}

pub(super) fn stop_decision_emitted(call: Call) -> Output {
    call.with_json(|document| document["stopDecision"] = json!("CONTINUE"))
}

pub(super) fn open_called_needs_widening(call: Call) -> Output {
    call.with_json(|document| {
        if document["frontierState"] == "OPEN" {
            document["frontierState"] = json!("NEEDS_WIDENING");
        }
    })
}

pub(super) fn policy_unversioned(call: Call) -> Output {
    call.with_document(|document, _, _| document.inputs.policy = "strict".to_owned())
}

pub(super) fn universe_binds_cem(call: Call) -> Output {
    with_universe(call, |preimage, document| {
        preimage["cemSha256"] = json!(document.inputs.cem_sha256)
    })
}

pub(super) fn universe_preimage_flat(call: Call) -> Output {
    with_universe(call, |preimage, document| *preimage = json!(document.scope))
}

pub(super) fn item_id_ignores_universe(call: Call) -> Output {
    call.with_ids(|document, _, _| {
        for item in &mut document.items {
            item.id = id::ITEM.of(&json!({ "kind": item.kind, "subjectId": item.subject_id }));
        }
        document.id = id::FRONTIER.of_record(json!(document));
    })
}

pub(super) fn map_digests_swapped(call: Call) -> Output {
    call.with_document(|document, _, _| {
        std::mem::swap(
            &mut document.inputs.cem_sha256,
            &mut document.inputs.ocm_sha256,
        );
    })
}

pub(super) fn ocm_digest_omits_lf(call: Call) -> Output {
    call.with_document(|document, _, request| {
        document.inputs.ocm_sha256 = digest(request.ocm.trim_ascii_end())
    })
}

pub(super) fn lrf_digest_omits_lf(call: Call) -> Output {
    call.with_document(|document, analysis, _| {
        document.inputs.lrf_sha256 = digest(analysis.relevance.document.trim_ascii_end());
    })
}

pub(super) fn empty_related_ids_omitted(call: Call) -> Output {
    call.with_json(|document| {
        let items = document["items"].as_array_mut().into_iter().flatten();
        for item in items.filter_map(Value::as_object_mut) {
            item.retain(|_, member| *member != json!([]));
        }
    })
}

pub(super) fn placeholder_id(call: Call) -> Output {
    call.with_ids(|document, _, _| document.id = zeros(id::FRONTIER.prefix))
}

pub(super) fn document_without_lf(call: Call) -> Output {
    call.with_output(|output| {
        if output.stdout.starts_with(b"{") && !call.is_verify() {
            output.stdout.pop();
        }
    })
}

/// Stands for a hash map whose seed, and so whose order, changes with the process.
pub(super) fn output_varies_by_process(call: Call) -> Output {
    call.with_document(|document, _, _| {
        let salted = format!("{}{}", document.inputs.tcq_id, std::process::id());
        document.inputs.tcq_id = id::TCQ.of_encoded(salted.as_bytes());
    })
}

pub(super) fn output_depends_on_root_path(call: Call) -> Output {
    call.with_document(|document, analysis, request| {
        let root = request.root.as_os_str().as_encoded_bytes();
        document.inputs.lrf_sha256 = digest(&[root, &analysis.relevance.document].concat());
    })
}
