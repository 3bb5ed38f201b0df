//! Mistakes in moving and reading the cursor.

use super::tamper::{
    after, pull_cursor, rehearse, set_field, set_parameter, subscription, unlogged,
    with_subscription,
};
use crate::failure::Code;
use crate::fields::parse_cursor;
use crate::handler::handle;
use crate::hub::Hub;
use crate::message::{Reply, Request};
use crate::model::vocabulary::kind;
use crate::routes::Action::*;

pub(super) fn pull_commits(hub: &mut Hub, request: Request) -> Reply {
    let is_replay = pull_cursor(&request).is_some();
    commit_page_if(hub, request, !is_replay)
}

pub(super) fn replay_commits(hub: &mut Hub, request: Request) -> Reply {
    let is_replay = pull_cursor(&request).is_some();
    commit_page_if(hub, request, is_replay)
}

fn commit_page_if(hub: &mut Hub, request: Request, applies: bool) -> Reply {
    after(
        hub,
        request,
        if applies { &[Pull] } else { &[] },
        |hub, request, page| {
            if let (Some(subscription), Some(next)) =
                (subscription(hub, request), page["next"].as_u64())
            {
                subscription.cursor = next;
            }
        },
    )
}

/// Pulls from where `misread` puts the committed cursor, but reports the true cursor and lag.
fn pull_from(hub: &mut Hub, request: Request, misread: impl FnOnce(u64) -> u64) -> Reply {
    if request.action != Pull {
        return handle(hub, request);
    }
    let truth = rehearse(hub, &request);
    if truth.refusal.is_some() {
        return handle(hub, request);
    }
    let mut reply = with_subscription(
        hub,
        request,
        &[Pull],
        |it| &mut it.cursor,
        |cursor| *cursor = misread(*cursor),
    );
    for key in ["cursor", "lag"] {
        reply.body[key] = truth.body[key].clone();
    }
    reply
}

pub(super) fn ignores_the_cursor(hub: &mut Hub, request: Request) -> Reply {
    let floor = hub.store.log.floor();
    pull_from(hub, request, |_| floor)
}

/// Reads a cursor as the last seq delivered, and so skips the observation at it.
pub(super) fn cursor_off_by_one(hub: &mut Hub, mut request: Request) -> Reply {
    if let Some(cursor) = pull_cursor(&request).filter(|cursor| *cursor >= hub.store.log.floor()) {
        set_parameter(&mut request, "cursor", Some(cursor.saturating_add(1)));
    }
    pull_from(hub, request, |cursor| cursor + 1)
}

pub(super) fn ack_rewinds(hub: &mut Hub, request: Request) -> Reply {
    if request.action == Ack
        && rehearse(hub, &request).refusal == Some(Code::CURSOR_BACKWARDS)
        && let Some(subscription) = subscription(hub, &request)
    {
        subscription.cursor = 0;
    }
    handle(hub, request)
}

/// Demands that an ack move the cursor, so that a retry fails.
pub(super) fn repeated_ack_is_refused(hub: &mut Hub, request: Request) -> Reply {
    let requested = request.fields().cursor("cursor").ok();
    let is_repeat = subscription(hub, &request)
        .is_some_and(|subscription| Some(subscription.cursor) == requested);
    with_subscription(
        hub,
        request,
        if is_repeat { &[Ack] } else { &[] },
        |it| &mut it.cursor,
        |cursor| *cursor += 1,
    )
}

/// Falls back on the committed cursor when it cannot read the one given.
pub(super) fn accepts_any_cursor(hub: &mut Hub, mut request: Request) -> Reply {
    request
        .query
        .retain(|(key, value)| key != "cursor" || parse_cursor(key, value).is_ok());
    if request.action == Ack
        && request.fields().cursor("cursor").is_err()
        && let Some(subscription) = subscription(hub, &request)
    {
        set_field(&mut request, "cursor", subscription.cursor);
    }
    handle(hub, request)
}

pub(super) fn seek_is_unlogged(hub: &mut Hub, request: Request) -> Reply {
    unlogged(hub, request, &[Seek], kind::SUBSCRIBED)
}

/// Still refuses a malformed or expired cursor, but reads from the committed one.
pub(super) fn ignores_replay_cursor(hub: &mut Hub, mut request: Request) -> Reply {
    if pull_cursor(&request).is_some() && rehearse(hub, &request).refusal.is_none() {
        set_parameter(&mut request, "cursor", None);
    }
    handle(hub, request)
}

pub(super) fn expired_cursor_skips_ahead(hub: &mut Hub, mut request: Request) -> Reply {
    if let Some(cursor) = pull_cursor(&request) {
        set_parameter(
            &mut request,
            "cursor",
            Some(cursor.max(hub.store.log.floor())),
        );
    }
    handle(hub, request)
}

/// Starts as if cursors had only ever been kept in memory.
pub(super) fn acks_lost_on_restart(hub: &mut Hub) {
    for subscription in hub.store.subscriptions.values_mut() {
        subscription.cursor = 0;
    }
}

pub(super) fn seek_needs_no_reason(hub: &mut Hub, mut request: Request) -> Reply {
    if request.action == Seek && request.fields().nonblank("reason").is_err() {
        set_field(&mut request, "reason", "unspecified");
    }
    handle(hub, request)
}

/// Works the counter out from the retained log, of which a compaction may have left nothing.
pub(super) fn sequence_restarts_after_compaction(hub: &mut Hub) {
    let log = &mut hub.store.log;
    if log.records.is_empty() {
        log.last_seq = 0;
        log.compacted_through = 0;
        log.dropped_through.clear();
    }
}
