//! Known values for one small change, from its commits to its TCQ id.

use serde_json::json;

use crate::fixture::{digest, with_id};
use crate::scenarios::{CLEAN, TUPLE, gear_box};

const BASE: &str = "952fc1d1e919b77b675b178be7748dd5b9393a96";
const TARGET: &str = "92344634eb760e850a7b2dbbb5e473c0f9e3eae3";
const PATCH: &str = "0ad863ba0b2ba9540b052f0212d54f3237e66aa9554b1c3d8958ad0ac9ba0f24";
const HUNK: &str = "hunk:sha256:e55d1b343d1decde607ff8f78f7a12210fa6776746647a6a94cdca05af40d257";
const EVIDENCE: &str =
    "evidence:sha256:0f318b9c54b23dac0ff84d614b1b255e048cdf2403cb24751aa86b7ba0bf7ba6";
const CEM: &str = "4f803d4b5c953ad76db1e2ac5b1e514beadff0329c0c198c07333416654ded42";
const CLAIM: &str = "claim:sha256:0e5b09e6c261c44e870f734b7f2830c3ed3596d007a052f20496df12e158385c";
const OCM: &str = "f12505eee4b474d912df72890baee5c82fbe2f120f970f249f96fa03f95630b7";
const LRF: &str = "86b754c2ae2dfd1ecd321d8f770239ab581aac6950dced6f5ffa106d675dbfe4";
const UNIT: &str =
    "test-unit:sha256:9b6c7e7049370dfc04eae09be3592edf456c30996fdb5106634eaa66e480b6e7";
const TCQ: &str = "tcq:sha256:7870f29196c9783ab341189408134492925097e0093ce4001c676b4ca5ac49d7";

#[test]
fn every_known_value_is_reproduced() {
    let fixture = gear_box();
    let result = fixture.result("");
    assert_eq!(result["scope"]["baseRevision"], BASE);
    assert_eq!(result["scope"]["targetRevision"], TARGET);
    assert_eq!(result["scope"]["patchSha256"], PATCH);
    assert_eq!(result["items"][0]["relatedIds"], json!([HUNK]));
    assert_eq!(result["items"][1]["relatedIds"], json!([CLAIM]));
    assert_eq!(fixture.read_json("cem")["evidence"][0]["id"], EVIDENCE);
    let inputs = json!({
        "cemSha256": CEM,
        "ocmSha256": OCM,
        "lrfSha256": LRF,
        "tcqId": TCQ,
        "policy": "strict-v0",
        "testMode": "STATIC",
    });
    assert_eq!(result["inputs"], inputs);
}

/// The unit is not printed, so this rebuilds the TCQ result around its known id.
#[test]
fn a_passing_run_is_identified_by_its_unit_row_and_observation() {
    let fixture = gear_box();
    fixture.write_tuple(&[("test_g.py", "test_g", "PASSED")], CLEAN, 0);
    let observation = fixture.read_json("observation");
    let key = &observation["rows"][0]["executionKeySha256"];
    let tcq = json!({
        "profile": "tcq/0", "baseRevision": BASE, "targetRevision": TARGET, "ocmSha256": OCM,
        "commandId": observation["commandId"], "issues": [],
        "observation": {
            "commandId": observation["commandId"], "exitCode": 0, "id": observation["id"],
            "reportSha256": observation["report"]["sha256"],
        },
        "claims": [{
            "obligationId": "GEAR-BOX-001", "claimId": CLAIM, "authorityClass": "CALLER_REPORTED",
            "anchorProfile": "python-docstring/1", "associationState": "ASSOCIATED",
            "associationKind": "PYTHON_DOCSTRING_FUNCTION",
            "testUnitId": UNIT,
            "executionKeySha256": key,
            "hygieneState": "ELIGIBLE", "reportState": "PASSED", "reasons": [],
            "rowIds": [observation["rows"][0]["id"]], "relation": "test-report-matched-v0",
        }],
        "units": [{
            "id": UNIT,
            "blobOid": fixture.read_json("ocm")["claims"][0]["blobOid"],
            "path": "test_g.py",
            "bodySpan": { "start": 18, "end": 49 },
            "bodySha256": digest(&fixture.read("test_g.py")[18..49]),
            "executionKeySha256": key, "extractorProfile": "python-ast/1",
        }],
    });
    let inputs = &fixture.result(TUPLE)["inputs"];
    assert_eq!(
        inputs["tcqId"],
        with_id("tcq", "corvint-tcq/0\0", tcq)["id"]
    );
    assert_eq!(inputs["testMode"], "DYNAMIC_CALLER_REPORTED");
}
