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
    let replay_from = request.parameter("cursor").map(|text| parse_cursor("cursor", text)).transpose()?;
    let limit = number(request, "limit").map_or(DEFAULT_LIMIT, |limit| (limit as usize).clamp(1, MAX_LIMIT));
    let selection = begin_reading(&mut caller, request)?;
    let page = selection.page(&caller, start(&caller, replay_from)?, limit);
    if let (None, Some(last)) = (replay_from, page.last) {
        caller.subscription.delivered_through = caller.subscription.delivered_through.max(last);
    }

    let wait = Duration::from_secs_f64(number(request, "wait").unwrap_or(0.0).clamp(0.0, MAX_WAIT_SECONDS.into()));
    let wait_left = wait.saturating_sub(request.received.elapsed());
    let mut reply = Reply::ok(page.body);
    reply.headers.push(("x-mp-batch-type", "application/cloudevents-batch+json".into()));
    if page.last.is_none() && !wait_left.is_zero() {
        reply.sequel = Sequel::AskAgain { within: wait_left.min(keep_alive_interval(&caller)) };
    }
    Ok(reply)
}

/// One batch of a stream. Like a replay, it leaves no mark on what has been delivered.
pub(crate) fn stream(mut caller: Caller, request: &Request) -> Outcome<Reply> {
    let replay_from = match &request.last_event_id {
        Some(id) => Some(parse_cursor("Last-Event-ID", id)? + 1),
        None => request.parameter("cursor").map(|text| parse_cursor("cursor", text)).transpose()?,
    };
    let selection = begin_reading(&mut caller, request)?;
    let start = request.resume_at.map_or_else(|| start(&caller, replay_from), Ok)?;
    let page = selection.page(&caller, start, MAX_LIMIT);
    let sequel = Sequel::Events { resume_at: page.next.max(start), within: keep_alive_interval(&caller) };
    Ok(Reply { sequel, ..Reply::ok(page.body) })
}

/// How much the stored filters would deliver from the committed cursor on.
pub(crate) fn lag(journal: &Journal, subscription: &Subscription) -> usize {
    Selection { stored: subscription.terms.filters.clone(), inline: Filter::default() }.lag(journal, subscription)
}

fn number(request: &Request, name: &str) -> Option<f64> {
    request.parameter(name)?.parse().ok().filter(|number: &f64| !number.is_nan())
}

/// A reader that waits is not silent, so it is looked at again well before its silence would retire it.
fn keep_alive_interval(caller: &Caller) -> Duration {
    let seconds = caller.subscription.allowed_silence_seconds(caller.journal.monitor, caller.journal.options);
    Duration::from_secs(seconds.max(1).into()) / 4
}

fn begin_reading(caller: &mut Caller, request: &Request) -> Outcome<Selection> {
    let Caller { subscription, journal, .. } = caller;
    subscription.last_heard = journal.now;
    subscription.last_pull = Some(journal.now);
    let inline = Filter::inline(&request.query, || journal.known_types())?;
    let narrowed: Vec<_> = subscription.terms.filters.iter().map(|stored| stored.narrowed_by(&inline)).collect();
    // Of a union, it is enough that one alternative is left.
    match narrowed.first() {
        Some(Err(clash)) if narrowed.iter().all(Result::is_err) => Err(clash.clone()),
        _ => Ok(Selection { stored: narrowed.into_iter().flatten().collect(), inline }),
    }
}

fn start(caller: &Caller, replay_from: Option<u64>) -> Outcome<u64> {
    let Caller { subscription, journal, .. } = caller;
    let start = replay_from.unwrap_or(subscription.cursor);
    let is_expired = match replay_from {
        Some(cursor) => cursor < journal.log.floor(),
        // Release 0.1.3 lets a committed cursor skip ahead without a word.
        None => journal.options.strict && journal.log.has_overtaken(&subscription.monitor, start),
    };
    if is_expired {
        let relist = format!("monitors/state?id={}", subscription.monitor);
        return Err(cursor_expired(journal).with("requested", start).with("relist", relist));
    }
    Ok(start)
}

pub(crate) fn cursor_expired(journal: &Journal) -> Failure {
    let failure = Code::CURSOR_EXPIRED.because("this cursor is no longer retained; go on from `retention_floor`");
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
    fn since<'a>(&'a self, journal: &'a Journal, start: u64) -> impl Iterator<Item = &'a Observation> {
        journal.log.since(&journal.monitor.id, start).filter(|observation| {
            journal.monitor.settings.filter.matches(observation)
                && self.stored.iter().any(|filter| filter.matches(observation))
                && self.inline.matches(observation)
        })
    }

    fn lag(&self, journal: &Journal, subscription: &Subscription) -> usize {
        self.since(journal, subscription.cursor).take(MAX_LAG).count()
    }

    fn page(&self, caller: &Caller, start: u64, mut limit: usize) -> Page {
        let Caller { subscription, journal, .. } = caller;
        if journal.options.strict {
            let filters = self.stored.iter().chain([&journal.monitor.settings.filter]);
            limit = filters.filter_map(Filter::limit).fold(limit, usize::min);
        }
        let found: Vec<_> = self.since(journal, start).take(limit).collect();
        let mut observations: Vec<_> = found.iter().map(|observation| observation.to_json()).collect();
        let redelivered = found.partition_point(|observation| observation.seq <= subscription.delivered_through);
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
