//! Reading the log, by pull or by stream. Reading never moves the cursor.

use std::time::Duration;

use serde_json::{Value, json};

use crate::failure::{Code, Failure, Outcome};
use crate::fields::parse_cursor;
use crate::hub::Caller;
use crate::journal::Journal;
use crate::message::{Reply, Request, Sequel};
use crate::model::filter::Filter;
use crate::model::observation::Observation;
use crate::model::subscription::Subscription;

pub(crate) const DEFAULT_LIMIT: usize = 50;
pub(crate) const MAX_LIMIT: usize = 200;
pub(crate) const MAX_WAIT_SECONDS: u32 = 50;
const MAX_LAG: usize = 1000;

pub(crate) fn pull(mut caller: Caller, request: &Request) -> Outcome<Reply> {
    let replay_from = request
        .parameter("cursor")
        .map(|text| parse_cursor("cursor", text))
        .transpose()?;
    let limit = number(request, "limit")
        .map_or(DEFAULT_LIMIT, |limit| (limit as usize).clamp(1, MAX_LIMIT));
    note_reading(&mut caller);
    let selection = Selection::narrowed(
        caller.subscription,
        inline_filter(&caller.journal, request)?,
    )?;
    let start = replay_from.unwrap_or(caller.subscription.cursor);
    check_retained(&caller, start, replay_from.is_some())?;
    let page = selection.page(&caller, start, limit);
    if let (None, Some(last)) = (replay_from, page.last) {
        caller.subscription.delivered_through = caller.subscription.delivered_through.max(last);
    }

    let wait = Duration::from_secs_f64(
        number(request, "wait")
            .unwrap_or(0.0)
            .clamp(0.0, MAX_WAIT_SECONDS.into()),
    );
    let wait_left = wait.saturating_sub(request.received.elapsed());
    let mut reply = Reply::ok(page.body);
    reply.headers.push((
        "x-mp-batch-type",
        "application/cloudevents-batch+json".into(),
    ));
    if page.last.is_none() && !wait_left.is_zero() {
        reply.sequel = Sequel::AskAgain {
            within: wait_left.min(keep_alive_interval(&caller)),
        };
    }
    Ok(reply)
}

/// Opens a stream, or reads its next batch. Like a replay, a batch leaves no mark on what has been delivered.
pub(crate) fn stream(mut caller: Caller, request: &Request) -> Outcome<Reply> {
    let named_start = match &request.last_event_id {
        Some(id) => Some(parse_cursor("Last-Event-ID", id)? + 1),
        None => request
            .parameter("cursor")
            .map(|text| parse_cursor("cursor", text))
            .transpose()?,
    };
    note_reading(&mut caller);
    let (selection, strict) = (
        Selection::stored(caller.subscription),
        caller.journal.options.strict,
    );
    let within = keep_alive_interval(&caller);
    let Some(position) = request.resume_at else {
        let Caller {
            subscription,
            journal,
            ..
        } = caller;
        if !strict && let Some(first) = selection.since(&journal, subscription.cursor).next() {
            // Upstream counts the first waiting observation as handed out, wherever the stream starts.
            subscription.delivered_through = subscription.delivered_through.max(first.seq);
        }
        // The floor is left to the first batch, so that an expired start is told as an event.
        let sequel = Sequel::Events {
            resume_at: named_start.unwrap_or(subscription.cursor),
            within,
        };
        return Ok(Reply {
            sequel,
            ..Reply::ok(json!({}))
        });
    };
    // Upstream reads every batch as a replay, so even a new subscription's cursor 0 is under the floor.
    check_retained(&caller, position, !strict || named_start == Some(position))?;
    let page = selection.page(&caller, position, MAX_LIMIT);
    Ok(Reply {
        sequel: Sequel::Events {
            resume_at: page.next.max(position),
            within,
        },
        ..Reply::ok(page.body)
    })
}

/// How much the stored filters would deliver from the committed cursor on.
pub(crate) fn lag(journal: &Journal, subscription: &Subscription) -> usize {
    Selection::stored(subscription).lag(journal, subscription)
}

fn number(request: &Request, name: &str) -> Option<f64> {
    request
        .parameter(name)?
        .parse()
        .ok()
        .filter(|number: &f64| !number.is_nan())
}

/// A reader that waits is not silent, so it is looked at again well before its silence would retire it.
fn keep_alive_interval(caller: &Caller) -> Duration {
    let seconds = caller
        .subscription
        .allowed_silence_seconds(caller.journal.monitor, caller.journal.options);
    Duration::from_secs(seconds.max(1).into()) / 4
}

fn note_reading(caller: &mut Caller) {
    caller.subscription.last_heard = caller.journal.now;
    caller.subscription.last_pull = Some(caller.journal.now);
}

fn inline_filter(journal: &Journal, request: &Request) -> Outcome<Filter> {
    match request
        .fields()
        .get("filter")
        .filter(|_| request.is_rpc_call)
    {
        Some(filter) => Filter::parse(filter, &journal.known_types()),
        None => Filter::inline(&request.query, || journal.known_types()),
    }
}

fn check_retained(caller: &Caller, start: u64, is_replay: bool) -> Outcome<()> {
    let Caller {
        subscription,
        journal,
        ..
    } = caller;
    let is_expired = match is_replay {
        true => start < journal.log.floor(),
        // Release 0.1.3 lets a committed cursor skip ahead without a word.
        false => journal.options.strict && journal.log.has_overtaken(&subscription.monitor, start),
    };
    if is_expired {
        let relist = format!("monitors/state?id={}", subscription.monitor);
        return Err(cursor_expired(journal)
            .with("requested", start)
            .with("relist", relist));
    }
    Ok(())
}

pub(crate) fn cursor_expired(journal: &Journal) -> Failure {
    let failure = Code::CURSOR_EXPIRED
        .because("this cursor is no longer retained; go on from `retention_floor`");
    failure.with("retention_floor", journal.log.floor())
}

/// The filters that one read must pass, besides the monitor's own.
struct Selection {
    /// Alternatives.
    stored: Vec<Filter>,
    inline: Filter,
}

struct Page {
    body: Value,
    /// The seq of its last observation.
    last: Option<u64>,
    next: u64,
}

impl Selection {
    fn stored(subscription: &Subscription) -> Selection {
        Selection {
            stored: subscription.terms.filters.clone(),
            inline: Filter::default(),
        }
    }

    fn narrowed(subscription: &Subscription, inline: Filter) -> Outcome<Selection> {
        let narrowed: Vec<_> = subscription
            .terms
            .filters
            .iter()
            .map(|stored| stored.narrowed_by(&inline))
            .collect();
        // Of a union, it is enough that one alternative is left.
        match narrowed.first() {
            Some(Err(clash)) if narrowed.iter().all(Result::is_err) => Err(clash.clone()),
            _ => Ok(Selection {
                stored: narrowed.into_iter().flatten().collect(),
                inline,
            }),
        }
    }

    fn since<'a>(
        &'a self,
        journal: &'a Journal,
        start: u64,
    ) -> impl Iterator<Item = &'a Observation> {
        journal
            .log
            .since(&journal.monitor.id, start)
            .filter(|observation| {
                journal.monitor.settings.filter.matches(observation)
                    && self.stored.iter().any(|filter| filter.matches(observation))
                    && self.inline.matches(observation)
            })
    }

    fn lag(&self, journal: &Journal, subscription: &Subscription) -> usize {
        self.since(journal, subscription.cursor)
            .take(MAX_LAG)
            .count()
    }

    fn page(&self, caller: &Caller, start: u64, mut limit: usize) -> Page {
        let Caller {
            subscription,
            journal,
            ..
        } = caller;
        if journal.options.strict {
            let filters = self
                .stored
                .iter()
                .chain([&journal.monitor.settings.filter, &self.inline]);
            limit = filters.filter_map(Filter::limit).fold(limit, usize::min);
        }
        let found: Vec<_> = self.since(journal, start).take(limit).collect();
        let mut observations: Vec<_> = found
            .iter()
            .map(|observation| observation.to_json())
            .collect();
        let redelivered =
            found.partition_point(|observation| observation.seq <= subscription.delivered_through);
        for observation in &mut observations[..redelivered] {
            observation["redelivered"] = true.into();
        }
        let last = found.last().map(|observation| observation.seq);
        let next = last.unwrap_or_else(|| journal.head()) + 1;
        let mut body = json!({
            "subscription": subscription.id,
            "monitor": subscription.monitor,
            "cursor": subscription.cursor,
            "next": next,
            "head": journal.head(),
            "lag": self.lag(journal, subscription),
            "retention_floor": journal.log.floor(),
            "redelivered": redelivered,
        });
        body["observations"] = observations.into();
        Page { body, last, next }
    }
}
