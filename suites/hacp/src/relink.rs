//! Points a record at its antecedents again, so that one fault does not break every link after it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::digest::{START_EVIDENCE, seal};
use crate::role::Role::{
    self, Context, Decision, Finding, Packet, Receipt, Report, Response, Stop,
};

pub(crate) type Chain = BTreeMap<Role, Value>;

/// The record of this role with its antecedents' stored values copied in, and not yet sealed.
/// `None` if it, or a record that it needs, is absent.
pub(crate) fn linked(role: Role, chain: &Chain) -> Option<Value> {
    let get = |role| chain.get(&role);
    let link = |record: &Value, id: &str| json!({ "id": record[id], "digest": record["digest"] });
    let request = |kind: &str, record: &Value, id: &str| json!({ "kind": kind, "id": record[id], "digest": record["digest"] });
    let of_finding = || get(Finding).map(|finding| request("review_finding", finding, "findingId"));
    let on_packet = || {
        get(Packet).map(
            |packet| json!({ "packetId": packet["packetId"], "packetDigest": packet["digest"] }),
        )
    };

    let mut record = get(role)?.clone();
    let copied = match role {
        Packet | Stop => return None,
        Finding => on_packet()?,
        Decision => merged(on_packet()?, &json!({ "decisionRequest": of_finding()? })),
        Response => merged(
            on_packet()?,
            &json!({ "decisionRequest": request("stop_response", get(Stop)?, "stopId") }),
        ),
        Receipt => {
            let (decision, _) = (get(Decision)?, get(Finding)?);
            json!({ "decisionId": decision["decisionId"], "decisionDigest": decision["digest"], "decisionRequest": decision["decisionRequest"] })
        }
        Context => json!({
            "decision": link(get(Decision)?, "decisionId"),
            "consumptionReceipt": link(get(Receipt)?, "receiptId"),
            "successorInvocationId": get(Receipt)?["claim"]["successorInvocationId"],
        }),
        Report => {
            let receipt = json!({ "consumptionReceiptId": get(Receipt)?["receiptId"], "consumptionReceiptDigest": get(Receipt)?["digest"] });
            if let Some(start) = record.get_mut("startEvidence") {
                *start = merged(start.take(), &receipt);
            }
            let links = json!({ "decision": link(get(Decision)?, "decisionId"), "continuationContext": link(get(Context)?, "contextId") });
            let packet = get(Packet).map(
                |packet| json!({ "packetId": packet["packetId"], "loopCounter": packet["loopPolicy"]["counter"] }),
            );
            let finding = of_finding().map(|request| json!({ "decisionRequest": request }));
            [Some(receipt), packet, finding]
                .iter()
                .flatten()
                .fold(links, merged)
        }
    };
    Some(merged(record, &copied))
}

/// Relinks and reseals every record but the one that holds the fault.
pub(crate) fn relink_around(target: Option<Role>, chain: &mut Chain) {
    for role in Role::all().filter(|role| Some(*role) != target) {
        if let Some(mut record) = linked(role, chain) {
            seal_start(&mut record);
            seal(role.kind(), &mut record);
            chain.insert(role, record);
        }
    }
}

pub(crate) fn seal_start(record: &mut Value) {
    if let Some(start) = record.get_mut("startEvidence") {
        seal(START_EVIDENCE, start);
    }
}

fn merged(mut record: Value, members: &Value) -> Value {
    if let (Some(record), Some(members)) = (record.as_object_mut(), members.as_object()) {
        record.extend(members.clone());
    }
    record
}
