//! The materializer against a small example whose every value was computed apart from it.

use serde_json::json;

use crate::blueprint::{Blueprint, Edge, Evidence, Hunk, Obligation};
use crate::claims::{Claim, Diagnostic, PYTHON};
use crate::materialize::materialize;
use crate::universe::{Sidecar, Universe};

fn blueprint() -> Blueprint {
    let evidence = Evidence {
        symbol: "note".into(),
        path: "note.txt".into(),
        span: 0..13,
        edge: Edge::LEXICAL,
    };
    let claim = Claim {
        symbol: "claim".into(),
        path: "test_g.py".into(),
        selector: "test:test_g#doc".into(),
        anchor: 18..36,
        language: &PYTHON,
        runtime_name: "test_g".into(),
        body: 18..49,
        diagnostic: Some(Diagnostic::NotMatched),
    };
    let mut blueprint = Blueprint {
        base: [("gear.txt".into(), "idle\n".into())].into(),
        target: [("gear.txt".into(), "idle\ntorque\n".into())].into(),
        intent_path: "spec.md".into(),
        hunks: vec![Hunk {
            symbol: "hunk".into(),
            disposition: "supported",
            reason: "evidence-backed".into(),
            bases: vec![evidence],
        }],
        obligations: vec![Obligation {
            id: "GEAR-BOX-001".into(),
            unknown: None,
            hunks: vec![("hunk".into(), Edge::CANDIDATE)],
            claims: vec![claim],
        }],
    };
    blueprint.add_unchanged("note.txt", "torque limit\n");
    blueprint.add_unchanged(
        "spec.md",
        "## Requirements\n- `GEAR-BOX-001`: Cap torque.\n",
    );
    blueprint.add_unchanged(
        "test_g.py",
        "def test_g():\n    \"\"\"GEAR-BOX-001\"\"\"\n    assert 1\n",
    );
    blueprint
}

/// The TCQ id covers the unit's id.
#[test]
fn the_materializer_reproduces_every_value() {
    let facts = materialize(
        &Universe {
            sidecar: Sidecar::Absent,
            ..Universe::default()
        },
        &blueprint(),
    )
    .unwrap()
    .facts;
    assert_eq!(
        facts.scope["baseRevision"],
        "952fc1d1e919b77b675b178be7748dd5b9393a96"
    );
    assert_eq!(
        facts.scope["targetRevision"],
        "92344634eb760e850a7b2dbbb5e473c0f9e3eae3"
    );
    assert_eq!(
        facts.scope["patchSha256"],
        "0ad863ba0b2ba9540b052f0212d54f3237e66aa9554b1c3d8958ad0ac9ba0f24"
    );
    let symbols = json!({
        "hunk": "hunk:sha256:e55d1b343d1decde607ff8f78f7a12210fa6776746647a6a94cdca05af40d257",
        "note": "evidence:sha256:0f318b9c54b23dac0ff84d614b1b255e048cdf2403cb24751aa86b7ba0bf7ba6",
        "claim": "claim:sha256:0e5b09e6c261c44e870f734b7f2830c3ed3596d007a052f20496df12e158385c",
    });
    let inputs = json!({
        "cemSha256": "4f803d4b5c953ad76db1e2ac5b1e514beadff0329c0c198c07333416654ded42",
        "ocmSha256": "f12505eee4b474d912df72890baee5c82fbe2f120f970f249f96fa03f95630b7",
        "lrfSha256": "86b754c2ae2dfd1ecd321d8f770239ab581aac6950dced6f5ffa106d675dbfe4",
        "tcqId": "tcq:sha256:7870f29196c9783ab341189408134492925097e0093ce4001c676b4ca5ac49d7",
    });
    assert_eq!((json!(facts.symbols), facts.inputs), (symbols, inputs));
}
