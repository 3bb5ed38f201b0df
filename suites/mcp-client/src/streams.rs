//! What a client makes of a stream of events.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use plumbline::suite::{Stop, Subject};
use serde_json::{Value, json};

use crate::listener::Heard;
use crate::server::Turn;
use crate::visit::{Verdict, Visit, scripted};

/// How long a client gets to answer the server.
const PATIENCE: Duration = Duration::from_secs(2);
const RETRY: Duration = Duration::from_millis(400);
/// Timers may fire a little early.
const TOLERANCE: Duration = Duration::from_millis(50);
const LAST_EVENT: &str = "call/1";

/// Answers one method with a stream, on which `before` writes ahead of the reply.
fn streaming(
    method: &'static str,
    before: impl Fn(&mut Turn<'_>) + Sync,
) -> impl Fn(&mut Turn<'_>) -> bool + Sync {
    move |turn| {
        if turn.heard.method() == method {
            turn.open_stream();
            before(turn);
            turn.event(&turn.reply_with(turn.result()));
        }
        turn.heard.method() == method
    }
}

/// Comments, CRLF, data on several lines and with no space, and an event that arrives in two parts.
pub(crate) fn framing(subject: &mut Subject<'_>) -> Verdict {
    let frame = |turn: &mut Turn<'_>| {
        if turn.heard.method().starts_with("tools/") {
            let text = turn.watched(&turn.reply_with(turn.result()));
            turn.open_stream();
            turn.write(": a comment\r\n\r\ndata:{\r\n: another\r\nda");
            std::thread::sleep(Duration::from_millis(20));
            turn.write(&format!("ta: {}\r\n\r\n", &text[1..]));
        }
        turn.heard.method().starts_with("tools/")
    };
    scripted(subject, frame, |visit| {
        visit.completed("when the replies came in streams")
    })
}

/// Before the list comes a request under the id of the client's own.
pub(crate) fn matching(subject: &mut Subject<'_>) -> Verdict {
    let mislead = |turn: &mut Turn<'_>| {
        turn.event(&json!({ "jsonrpc": "2.0", "id": turn.heard.message["id"], "method": "ping" }));
    };
    scripted(subject, streaming("tools/list", mislead), |visit| {
        visit.completed("when a request under its own id came before its reply")
    })
}

/// Sends a request on the stream, and waits for its answer.
fn ask(turn: &mut Turn<'_>, id: &Value, method: &str) {
    let is_reply = |heard: &Heard| heard.verb == "POST" && heard.method().is_empty();
    let earlier = turn
        .server
        .state()
        .heard
        .iter()
        .filter(|heard| is_reply(heard))
        .map(|heard| heard.at)
        .max();
    turn.event(&json!({ "jsonrpc": "2.0", "id": id, "method": method }));
    turn.server.wait_for(PATIENCE, |heard| {
        is_reply(heard) && Some(heard.at) > earlier
    });
}

pub(crate) fn ping(subject: &mut Subject<'_>) -> Verdict {
    let ids = [json!(7001), json!("a-ping")];
    let pinging = streaming("tools/call", |turn| {
        ids.iter().for_each(|id| ask(turn, id, "ping"))
    });
    scripted(subject, pinging, |visit| {
        ids.iter().try_for_each(|id| {
            let result = visit
                .reply_to(id)
                .and_then(|reply| reply["result"].as_object());
            visit.demand(
                result.is_some_and(|result| result.keys().all(|name| name == "_meta")),
                "a ping got no empty result",
            )
        })
    })
}

pub(crate) fn notification(subject: &mut Subject<'_>) -> Verdict {
    let notify = |turn: &mut Turn<'_>| {
        turn.event(&json!({ "jsonrpc": "2.0", "method": "notifications/message", "params": { "level": "info", "data": "a log" } }));
        turn.event(
            &json!({ "jsonrpc": "2.0", "method": "notifications/plumbline/no-such-notification" }),
        );
    };
    scripted(subject, streaming("tools/list", notify), |visit| {
        visit.completed("after two notifications")
    })
}

pub(crate) fn roots(subject: &mut Subject<'_>) -> Verdict {
    let id = json!("the-roots");
    scripted(
        subject,
        streaming("tools/call", |turn| ask(turn, &id, "roots/list")),
        |visit| {
            if visit.of("initialize").any(|heard| {
                heard.message["params"]["capabilities"]
                    .get("roots")
                    .is_some()
            }) {
                return Err(Stop::skip("the client has roots"));
            }
            visit.demand(
                visit
                    .reply_to(&id)
                    .is_some_and(|reply| reply["error"]["code"] == -32601),
                "`roots/list` did not get -32601",
            )
        },
    )
}

/// Hangs up on the call after an event with an id, and gives the reply to a GET that names that id.
fn hanging_up(
    subject: &mut Subject<'_>,
    judge: impl FnOnce(&Visit, Option<Duration>) -> Verdict,
) -> Verdict {
    let owed = OnceLock::<(Value, Instant)>::new();
    let script = |turn: &mut Turn<'_>| match owed.get() {
        None if turn.heard.method() == "tools/call" => {
            owed.get_or_init(|| (turn.reply_with(turn.result()), Instant::now()));
            turn.open_stream();
            turn.write(&format!(
                "id: {LAST_EVENT}\nretry: {}\ndata:\n\n",
                RETRY.as_millis()
            ));
            true
        }
        Some((reply, _)) if turn.heard.header("last-event-id") == Some(LAST_EVENT) => {
            turn.open_stream();
            turn.write("id: call/2\n");
            turn.event(reply);
            true
        }
        _ => false,
    };
    scripted(subject, script, |visit| {
        let resumed = visit
            .heard
            .iter()
            .find(|heard| heard.header("last-event-id") == Some(LAST_EVENT));
        judge(
            visit,
            resumed
                .zip(owed.get())
                .map(|(resumed, (_, hung_up))| resumed.at - *hung_up),
        )
    })
}

pub(crate) fn resume(subject: &mut Subject<'_>) -> Verdict {
    hanging_up(subject, |visit, waited| {
        visit.demand(
            waited.is_some(),
            "the client did not resume the stream with `Last-Event-ID`",
        )?;
        visit.completed("when its reply came on the resumed stream")
    })
}

pub(crate) fn retry(subject: &mut Subject<'_>) -> Verdict {
    hanging_up(subject, |visit, waited| {
        let waited = waited.ok_or_else(|| Stop::skip("the client does not resume streams"))?;
        visit.demand(
            waited + TOLERANCE >= RETRY,
            "the client resumed before `retry` had passed",
        )
    })
}
