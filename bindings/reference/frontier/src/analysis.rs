//! One computation, its stages in the order in which they may fail (CF-V0-021).

use std::path::PathBuf;

use crate::cem::{self, Change};
use crate::document::{DecimalSpan, Document, Inputs, POLICY, PROFILE, Scope, State, TestMode};
use crate::failure::{INVALID_INPUT, Result, UNSUPPORTED_CONTEXT, ensure};
use crate::git::{Location, Repository};
use crate::grammar::{MIB, SIDECAR};
use crate::items;
use crate::json::Dialect;
use crate::lrf::{self, Relevance};
use crate::ocm::{self, Intent};
use crate::tcq::{self, Qualification, Tuple};

const RETIRED_CEM: &str = "cem/0.1";

pub(crate) struct Request {
    pub root: PathBuf,
    pub cem: Vec<u8>,
    pub ocm: Vec<u8>,
    pub expected_base: String,
    pub target: String,
    pub tuple: Option<Tuple>,
}

/// The verified maps, and what LRF and TCQ make of them (CF-V0-002).
pub(crate) struct Analysis {
    pub change: Change,
    pub intent: Intent,
    pub relevance: Relevance,
    pub qualification: Qualification,
}

pub(crate) fn analyze(request: &Request) -> Result<Analysis> {
    check_sizes(request)?;
    check_profiles(request)?;
    check_revisions_given(request)?;
    evaluate(request)
}

fn check_sizes(request: &Request) -> Result<()> {
    ensure(
        !request.cem.is_empty() && !request.ocm.is_empty(),
        INVALID_INPUT,
    )?;
    ensure(request.cem.len() <= 4 * MIB, "map-unavailable")?;
    ensure(request.ocm.len() <= MIB, "map-too-large")
}

/// CF-V0-001. A map that does not parse is left for the verifier to name.
fn check_profiles(request: &Request) -> Result<()> {
    let peek = |map| Dialect::Upstream.parse(map).unwrap_or_default();
    let retired = peek(&request.cem)["spec"] == RETIRED_CEM
        || peek(&request.ocm)["cem"]["spec"] == RETIRED_CEM;
    ensure(!retired, UNSUPPORTED_CONTEXT)
}

pub(crate) fn check_revisions_given(request: &Request) -> Result<()> {
    ensure(!request.expected_base.is_empty(), "expected-base-required")?;
    ensure(!request.target.is_empty(), "target-required")
}

pub(crate) fn evaluate(request: &Request) -> Result<Analysis> {
    let location = Location::find(&request.root)?;
    let map = cem::Map::parse(&request.cem)?;
    let mut repository = Repository::open(location)?;
    let change = cem::verify(
        map,
        &request.cem,
        &request.expected_base,
        &request.target,
        &mut repository,
    )?;
    let intent = ocm::verify(&request.ocm, &change, &mut repository)?;
    let relevance = lrf::evaluate(&change, &intent)?;
    tcq::check_sizes(&request.cem, &request.ocm, request.tuple.as_ref())?;
    let qualification = tcq::qualify(&change, &intent, request.tuple.as_ref(), &mut repository)?;
    Ok(Analysis {
        change,
        intent,
        relevance,
        qualification,
    })
}

impl Analysis {
    pub(crate) fn document(&self) -> Result<Document> {
        let mut document = Document {
            inputs: self.inputs(),
            items: items::derive(self)?,
            profile: PROFILE.to_owned(),
            scope: self.scope(),
            frontier_state: State::Open,
            id: String::new(),
            universe_id: String::new(),
        };
        document.seal();
        Ok(document)
    }

    fn inputs(&self) -> Inputs {
        Inputs {
            cem_sha256: self.change.map_sha256.clone(),
            lrf_sha256: crate::id::digest(&self.relevance.document),
            ocm_sha256: self.intent.map_sha256.clone(),
            policy: POLICY.to_owned(),
            tcq_id: self.qualification.id.clone(),
            test_mode: if self.qualification.is_dynamic {
                TestMode::DynamicCallerReported
            } else {
                TestMode::Static
            },
        }
    }

    fn scope(&self) -> Scope {
        let (change, intent) = (&self.change, &self.intent.scope);
        Scope {
            base_revision: change.base.oid.clone(),
            excluded_path: SIDECAR.to_owned(),
            intent_blob_oid: intent.blob_oid.clone(),
            intent_path: intent.path.clone(),
            intent_span: DecimalSpan {
                end: intent.span.end.to_string(),
                start: intent.span.start.to_string(),
            },
            intent_span_sha256: intent.span_sha256.clone(),
            object_format: change.base.format().name().to_owned(),
            patch_sha256: change.patch_sha256.clone(),
            target_revision: change.target.oid.clone(),
        }
    }
}
