//! Turns a near miss of one record into an edit of a chain that ends with it, so that no later record repeats its fault.

use plumbline::report::Kind;
use plumbline::suite::{Bytes, Case, NearMiss, Stop};
use plumbline::text::Globs;
use plumbline::{Error, Json, Outcome};
use serde_json::{Value, json};

use crate::exchange;

const MISSHAPEN: &str = "SCHEMA_VALIDATION_FAILED";

/// The members that some other rule reads too. What it makes of a misshapen one is left open.
const READ: [&str; 26] = [
    "?/recordKind",
    "?/digest*",
    "T/loopPolicy",
    "T/loopPolicy/ceiling",
    "T/loopPolicy/counter",
    "?/packet*",
    "?/decisionRequest*",
    "?/decision",
    "?/decision/*",
    "?/decisionId",
    "R/decisionDigest*",
    "D/createdAt",
    "D/approvedSuccessorScope*",
    "R/claim",
    "R/claim/claimedAt",
    "R/claim/permittedScope*",
    "R/singleConsumerBasis",
    "R/singleConsumerBasis/receiptExpiresAt",
    "*/successorInvocationId",
    "*/consumptionReceipt*",
    "A/continuationContext*",
    "A/startEvidence",
    "A/startEvidence/digest*",
    "A/startEvidence/*At",
    "A/returnedAt",
    "A/loopCounter",
];
/// Upstream aborts, and prints no set, if one of these is absent.
const REACHED_INTO: [&str; 8] = [
    "?/decisionRequest",
    "T/loopPolicy",
    "D/digest",
    "R/claim",
    "R/claim/permittedScope",
    "C/decision",
    "C/consumptionReceipt",
    "A/decision",
];

pub(crate) fn seal(case: &mut Case, miss: &NearMiss) -> Result<(), Error> {
    let record = case.declared()["entries"]
        .as_array()
        .and_then(|entries| entries.last()?.as_str());
    let (Some(record), Some(Bytes::Text(changed))) = (record, case.input().cloned()) else {
        return Err(Error::new(
            "the case names no record",
            "end `declared.entries` with the record that is its `input`",
        ));
    };
    let place = format!("{record}{}", miss.pointer);
    case.set_input(None);
    match changed
        .parse::<Json>()?
        .pointer(&miss.pointer)
        .and_then(|value| value.parse::<Value>().ok())
    {
        Some(value) => case.declared_mut()["set"] = json!({ &place: value }),
        None => case.declared_mut()["remove"] = json!([place]),
    }
    static GLOBS: std::sync::LazyLock<[Globs; 2]> =
        std::sync::LazyLock::new(|| [Globs::new(READ), Globs::new(REACHED_INTO)]);
    let [is_read, is_reached_into] = GLOBS.each_ref().map(|globs| globs.matches(&place));
    if is_read {
        let may_abort =
            ["type", "null"].contains(&miss.rule) || miss.rule == "absent" && is_reached_into;
        let open = json!({ "among": MISSHAPEN, "may_abort": may_abort });
        let expect = json!({ "exit": case.expect().exit(), "custom": open });
        case.set_expect(serde_json::from_value(expect).expect("it is an expectation"));
    }
    Ok(())
}

/// Demands a refusal that names the misshapen record, whatever else it names.
pub(crate) fn judge(case: &Case, outcome: &Outcome) -> Result<(), Stop> {
    let (open, codes) = (&case.expect().custom(), exchange::codes(outcome));
    let has_aborted = codes.is_empty()
        && outcome.stdout.trim_ascii().is_empty()
        && outcome.exit.is_some_and(|exit| exit != 0);
    match outcome.exit {
        _ if has_aborted && open["may_abort"] == true => Ok(()),
        Some(1) if codes.iter().any(|code| open["among"] == **code) => Ok(()),
        None => Err(Stop::fail(Kind::Crash, "it was ended by a signal")),
        Some(0) => Err(Stop::fail(Kind::AcceptedInvalid, "it exited with 0")),
        Some(exit) => Err(Stop::fail(
            Kind::WrongDiagnostic,
            format!(
                "it exited with {exit} and [{}], not with 1 and {MISSHAPEN} among them",
                codes.join(", ")
            ),
        )),
    }
}
