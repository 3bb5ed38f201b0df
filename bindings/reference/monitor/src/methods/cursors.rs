//! Moving the committed cursor: forwards by ack, anywhere by seek.

use serde_json::{Value, json};

use super::delivery;
use crate::failure::{Code, Outcome};
use crate::fields::Fields;
use crate::hub::Caller;
use crate::journal::Journal;
use crate::message::{Reply, Request};
use crate::model::subscription::Subscription;
use crate::model::vocabulary::kind;

pub(crate) fn ack(caller: Caller, request: &Request) -> Outcome<Reply> {
    let Caller {
        subscription,
        mut journal,
        ..
    } = caller;
    subscription.last_heard = journal.now;
    commit(subscription, &journal, request.fields())
        .map(Reply::ok)
        .map_err(|failure| {
            journal.record_refusal_if_strict(failure, &subscription.subscriber, &request.body)
        })
}

fn commit(subscription: &mut Subscription, journal: &Journal, body: Fields) -> Outcome<Value> {
    let (requested, head) = (body.cursor("cursor")?, journal.head());
    if requested < subscription.cursor {
        let failure =
            Code::CURSOR_BACKWARDS.because("an ack cannot move the cursor back; seek instead");
        return Err(failure
            .with("cursor", subscription.cursor)
            .with("requested", requested)
            .with("head", head));
    }
    // `from` may have put the cursor beyond the head, and clamping must not pull it back.
    let cursor = requested.min(head + 1).max(subscription.cursor);
    subscription.cursor = cursor;
    let lag = delivery::lag(journal, subscription);
    let result =
        json!({ "subscription": subscription.id, "cursor": cursor, "head": head, "lag": lag });
    if !journal.options.strict {
        return Ok(result);
    }
    // Logging a refused ack moves `head` and `lag`, yet a repeated ack owes the same result (MP-038).
    let earlier = subscription
        .last_ack
        .take()
        .filter(|earlier| earlier["cursor"] == cursor);
    Ok(subscription
        .last_ack
        .insert(earlier.unwrap_or(result))
        .clone())
}

pub(crate) fn seek(caller: Caller, request: &Request) -> Outcome<Reply> {
    let Caller {
        subscription,
        mut journal,
        ..
    } = caller;
    subscription.last_heard = journal.now;
    let requested = request.fields().cursor("cursor")?;
    if requested < journal.log.floor() {
        return Err(delivery::cursor_expired(&journal));
    }
    let reason = request.fields().nonblank("reason")?;
    let (from, to) = (subscription.cursor, requested.min(journal.head() + 1));
    subscription.cursor = to;
    subscription.last_ack = None;
    let payload = json!({
        "subscription": subscription.id,
        "subscriber": subscription.subscriber,
        "seek": { "from": from, "to": to },
        "reason": reason,
    });
    journal.record(
        kind::SUBSCRIBED,
        &subscription.subscriber,
        Some(&subscription.id),
        payload,
    );
    Ok(Reply::ok(
        json!({ "subscription": subscription.id, "cursor": to }),
    ))
}
