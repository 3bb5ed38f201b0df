//! Mutants that add a sensible-looking rule which HACP does not have.

use std::cmp::Ordering;

use serde_json::Value;

use super::Mutant;
use crate::Output;
use crate::chain::{A, At, Chain, D, E, F, P, Part, R, S, T};
use crate::condition::Condition::{self, Differ, Instants, IsNot, NotWithin, When};
use crate::records::PROFILE_ID;
use crate::rules::{APPROVAL, DECIDED, EXPIRES, RETURNED, decision_is_revoked};

const APPROVED: At = At(D, "approvedSuccessorScope");

#[rustfmt::skip]
pub fn all() -> Vec<Mutant> {
    vec![
        refusing("unrequested-scope", &[D, T], "SCOPE_EXPANSION",
            NotWithin(APPROVED, At(T, "requestedScope"))),
        refusing("denied-scope", &[D], "SCOPE_EXPANSION",
            When(|chain| approves_any_of(chain, At(D, "deniedAuthority")))),
        refusing("forbidden-scope", &[D, T], "SCOPE_EXPANSION",
            When(|chain| approves_any_of(chain, At(T, "forbiddenEffects")))),
        refusing("work-outside-scope", &[A, R], "SCOPE_EXPANSION",
            NotWithin(At(A, "attemptedWork"), At(R, "claim.permittedScope"))),
        refusing("response-before-decision", &[P, D], "CLAIM_START_CHRONOLOGY_INVALID",
            Instants(At(P, "createdAt"), Ordering::is_lt, DECIDED)),
        refusing("stop-after-refusal", &[S, D], "NON_APPROVAL_DECISION",
            IsNot(At(D, "decision"), APPROVAL)),
        refusing("stop-after-revocation", &[S, D], "REVOCATION_STATUS_REJECTED",
            When(decision_is_revoked)),
        refusing("unneeded-decision", &[F], "DECISION_REQUEST_MISMATCH",
            When(|chain| chain.get(At(F, "humanDecisionRequired")) == Some(&Value::Bool(false)))),
        refusing("unlisted-profile", &[T], "SCHEMA_VALIDATION_FAILED",
            When(|chain| !chain.items(At(T, "profileRefs")).contains(&PROFILE_ID.into()))),
        refusing("other-time-source", &[E, R], "START_EVIDENCE_BINDING_MISMATCH",
            Differ(At(E, "timeSource"), At(R, "singleConsumerBasis.trustedTimeSource"))),
        // The freedom to return late belongs to the order of instants, hence the other clause.
        Mutant {
            breaks: "HA-TIME",
            ..refusing("return-after-expiry", &[A, R], "EXPIRED_RECEIPT",
                Instants(EXPIRES, Ordering::is_lt, RETURNED))
        },
    ]
}

fn refusing(
    what: &str,
    needs: &'static [Part],
    code: &'static str,
    condition: Condition,
) -> Mutant {
    Mutant::new(format!("refuses-{what}"), "HA-UNCHECKED", move |trial| {
        let refuses =
            needs.iter().all(|&part| trial.chain.has(part)) && condition.holds(&trial.chain);
        Output::verdict(trial.codes().chain(refuses.then_some(code)).collect())
    })
}

fn approves_any_of(chain: &Chain, list: At) -> bool {
    chain
        .items(list)
        .iter()
        .any(|item| chain.items(APPROVED).contains(item))
}
