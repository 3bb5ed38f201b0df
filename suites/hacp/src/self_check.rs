//! The suite's own checks: every digest is derived again, every chain builds, and every code is expected somewhere.

use plumbline::suite::{Case, LoadedSuite, Seam};
use serde_json::Value;

use crate::chain;
use crate::digest::{START_EVIDENCE, canonical, preimage, sha256};
use crate::role::Role;

pub(crate) fn check(suite: &LoadedSuite) -> Vec<String> {
    let fault = |case: &Case| {
        let fault = match case.seam() {
            Seam::Identifier => wrong_digest(suite, case)?,
            _ => chain::input(suite, case).err()?.to_string(),
        };
        Some(format!("case `{}`: {fault}", case.id()))
    };
    let cases = suite.cases().to_vec();
    let expected = |code: &String| {
        cases
            .iter()
            .filter_map(|case| case.expect().diagnostics())
            .any(|codes| codes.contains(code))
    };
    let unused = suite
        .definition()
        .codes()
        .iter()
        .filter(|code| !expected(code));
    cases
        .iter()
        .filter_map(fault)
        .chain(unused.map(|code| format!("no case expects `{code}`")))
        .collect()
}

fn wrong_digest(suite: &LoadedSuite, case: &Case) -> Option<String> {
    let input = case
        .input()
        .and_then(|input| suite.bytes(input))
        .unwrap_or_default();
    let input: Value = serde_json::from_slice(&input).unwrap_or_default();
    let hashed = match case.kind() {
        Some("envelope") => canonical(&input),
        Some("start-evidence") => preimage(START_EVIDENCE, &input),
        _ => preimage(
            Role::all()
                .find(|role| input["recordKind"] == role.record_kind())
                .map_or("", Role::kind),
            &input,
        ),
    };
    let agrees = case
        .declared()
        .get("hashed")
        .is_none_or(|written| *written == hashed)
        && case.expect().value() == Some(&sha256(&hashed));
    (!agrees).then(|| format!("the suite's own writer hashes {hashed}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn findings(change: fn(&mut Vec<Case>)) -> String {
        let mut suite = crate::SUITE.load(&Default::default()).unwrap();
        let mut cases = suite.cases().to_vec();
        cases
            .retain(|case| case.id().starts_with("canonical/") || case.id().starts_with("digest/"));
        change(&mut cases);
        suite.set_cases(cases).unwrap();
        check(&suite).join("\n")
    }

    #[test]
    fn each_self_check_can_fail() {
        assert!(findings(|_| {}).contains("no case expects `STOP_AFTER_WORK`"));
        assert!(!findings(|_| {}).contains("case `"));
        assert!(
            findings(|cases| cases[0].declared_mut()["remove"] = serde_json::json!(["T/nothing"]))
                .contains("no `/nothing`")
        );
        assert!(
            findings(|cases| cases
                .last_mut()
                .unwrap()
                .set_expect(serde_json::from_str(r#"{"value": "0"}"#).unwrap()))
            .contains("own writer hashes")
        );
    }
}
