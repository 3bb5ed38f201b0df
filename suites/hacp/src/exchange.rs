//! What a runner reads on stdin, and what it must print.

use plumbline::Outcome;
use plumbline::report::Kind;
use plumbline::suite::{Invocation, Scratch, Stop, Subject};
use serde_json::{Value, json};

use crate::role::Member;

/// A runner's input. Records are JSON text, so that a user's own reach the runner unaltered.
pub(crate) fn input(
    bundle: Option<(&str, &[Member])>,
    entries: &[(Member, String)],
    revoked: &[String],
) -> String {
    let listed = |member: &Member| json!({ "role": member.role.name(), "path": member.path });
    let bundle = bundle
        .map(|(kind, members)| json!({ "kind": kind, "records": members.iter().map(listed).collect::<Vec<_>>() }));
    let entry = |(member, record): &(Member, String)| {
        format!(
            r#"{{"role":"{}","path":{},"record":{record}}}"#,
            member.role.name(),
            json!(member.path)
        )
    };
    let entries = entries.iter().map(entry).collect::<Vec<_>>().join(",");
    format!(
        r#"{{"bundle":{},"entries":[{entries}],"context":{}}}"#,
        json!(bundle),
        json!({ "revokedDecisionDigests": revoked })
    )
}

/// JSON with its members in descending order, so that a validator which does not sort them cannot pass.
pub(crate) fn unsorted(value: &Value) -> String {
    let Value::Object(members) = value else {
        return value.to_string();
    };
    let mut members: Vec<_> = members
        .iter()
        .map(|(name, value)| format!("{}:{}", json!(name), unsorted(value)))
        .collect();
    members.sort_by(|a, b| b.cmp(a));
    format!("{{{}}}", members.join(","))
}

pub(crate) fn validate(
    subject: &mut Subject<'_>,
    input: impl Into<Vec<u8>>,
) -> Result<Outcome, Stop> {
    let scratch = Scratch::new()?;
    subject.run(Invocation::new::<String>(scratch.path(), []).input(input))
}

/// The codes as printed; none if the output is not as it should be.
pub(crate) fn codes(outcome: &Outcome) -> Vec<String> {
    let printed: Value = serde_json::from_slice(&outcome.stdout).unwrap_or_default();
    serde_json::from_value(printed["diagnostics"].clone()).unwrap_or_default()
}

/// Demands the case's exact set, sorted and with no repeat.
pub(crate) fn judge(subject: &Subject<'_>, outcome: &Outcome) -> Result<(), Stop> {
    match subject.case() {
        case if case.expect().custom().is_null() => subject.judge(case.expect(), outcome)?,
        case => crate::near_miss::judge(case, outcome)?,
    }
    let codes = codes(outcome);
    if codes.is_sorted_by(|a, b| a < b) {
        return Ok(());
    }
    Err(Stop::fail(
        Kind::WrongDiagnostic,
        format!(
            "the codes are not sorted and distinct: {}",
            codes.join(", ")
        ),
    ))
}

/// A case whose input is already a runner's.
pub(crate) fn check_given(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let outcome = validate(subject, subject.input())?;
    judge(subject, &outcome)
}
