//! Mistakes in serving pages and streams.

use serde_json::Value;

use super::tamper::{after, pull_cursor, set_parameter, subscription};
use crate::fields::cursor_of;
use crate::handler::handle;
use crate::hub::Hub;
use crate::message::{Reply, Request, Sequel};
use crate::routes::Action::*;

pub(super) fn ignores_limit(hub: &mut Hub, mut request: Request) -> Reply {
    set_parameter(&mut request, "limit", Some(u64::MAX));
    handle(hub, request)
}

pub(super) fn replay_ignores_limit(hub: &mut Hub, request: Request) -> Reply {
    if pull_cursor(&request).is_some() {
        ignores_limit(hub, request)
    } else {
        handle(hub, request)
    }
}

pub(super) fn ignores_wait(hub: &mut Hub, mut request: Request) -> Reply {
    set_parameter(&mut request, "wait", None);
    handle(hub, request)
}

pub(super) fn server_wide_head(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Pull, Ack], |hub, _, body| {
        body["head"] = hub.store.log.last_seq.into()
    })
}

/// Reports the highest seq that the reader's filter matches.
pub(super) fn head_follows_the_filter(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Pull], |hub, request, page| {
        if let Some(subscription) = hub.store.subscriptions.get(&request.target) {
            let log = hub.store.log.since(&subscription.monitor, 0);
            let mut matching = log.filter(|record| {
                subscription
                    .terms
                    .filters
                    .iter()
                    .any(|it| it.matches(record))
            });
            page["head"] = matching.next_back().map_or(0, |record| record.seq).into();
        }
    })
}

pub(super) fn lag_counts_other_monitors(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Pull, Ack], |hub, _, body| {
        subtract_cursor_from(hub.store.log.last_seq, body)
    })
}

pub(super) fn lag_by_subtraction(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Pull, Ack], |_, _, body| {
        subtract_cursor_from(body["head"].as_u64().unwrap_or(0), body)
    })
}

fn subtract_cursor_from(head: u64, body: &mut Value) {
    body["lag"] = (head + 1)
        .saturating_sub(cursor_of(&body["cursor"]).unwrap_or(0).max(1))
        .into();
}

pub(super) fn constant_lag(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Pull, Ack], |_, _, body| {
        body["lag"] = 0.into()
    })
}

pub(super) fn stream_stops_after_one_batch(hub: &mut Hub, request: Request) -> Reply {
    // A layer has no memory, so it leaves itself this note in the position of the stream.
    const FINISHED: u64 = u64::MAX;
    if request.resume_at == Some(FINISHED) {
        return Reply::ok(Value::Null);
    }
    let mut reply = handle(hub, request);
    if let Sequel::Events { resume_at, .. } = &mut reply.sequel
        && reply.body["observations"].get(0).is_some()
    {
        *resume_at = FINISHED;
    }
    reply
}

pub(super) fn stream_ignores_last_event_id(hub: &mut Hub, request: Request) -> Reply {
    handle(
        hub,
        Request {
            last_event_id: None,
            ..request
        },
    )
}

pub(super) fn stream_commits(hub: &mut Hub, request: Request) -> Reply {
    after(hub, request, &[Stream], |hub, request, page| {
        if let (Some(subscription), Some(next)) =
            (subscription(hub, request), page["next"].as_u64())
        {
            subscription.cursor = subscription.cursor.max(next);
        }
    })
}
