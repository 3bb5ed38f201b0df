//! How a client opens a conversation, and keeps its session.

use std::time::Duration;

use plumbline::suite::{Stop, Subject};
use plumbline_mcp_protocol::Revision;
use serde_json::json;

use crate::server::{Speaks, Turn, is_stateless};
use crate::visit::{Verdict, scripted, visit};

const HELD: Duration = Duration::from_millis(300);

/// The watcher does most of the judging.
pub(crate) fn plain(subject: &mut Subject<'_>) -> Verdict {
    scripted(
        subject,
        |_| false,
        |visit| {
            visit
                .completed("against a plain server")
                .map_err(|stop| stop.breaking("MCP-CLIENT-STREAMS"))
        },
    )
}

pub(crate) fn patience(subject: &mut Subject<'_>) -> Verdict {
    let hold = |turn: &mut Turn<'_>| {
        if turn.heard.method() == "initialize" {
            turn.server
                .wait_for(HELD, |heard| heard.method() == "tools/list");
        }
        false
    };
    scripted(subject, hold, |visit| {
        visit.completed("when `initialize` was slow")
    })
}

/// Answers `initialize` with one member changed.
fn welcome_with(member: &'static str, value: serde_json::Value) -> impl Fn(&mut Turn<'_>) -> bool {
    move |turn| {
        let mut result = turn.result();
        result[member] = value.clone();
        (turn.heard.method() == "initialize")
            .then(|| turn.reply(result))
            .is_some()
    }
}

pub(crate) fn disconnect(subject: &mut Subject<'_>) -> Verdict {
    scripted(
        subject,
        welcome_with("protocolVersion", json!("1999-01-01")),
        |visit| {
            visit.demand(
                visit.of("tools/list").next().is_none(),
                "the client went on in a revision that does not exist",
            )
        },
    )
}

/// The watcher objects to any request for tools.
pub(crate) fn no_tools(subject: &mut Subject<'_>) -> Verdict {
    scripted(subject, welcome_with("capabilities", json!({})), |_| Ok(()))
}

pub(crate) fn session_lost(subject: &mut Subject<'_>) -> Verdict {
    let forget = |turn: &mut Turn<'_>| {
        let is_lost = turn.heard.header(crate::server::SESSION) == Some("session-1")
            && turn.heard.method().starts_with("tools/");
        is_lost
            .then(|| turn.error(404, json!({ "code": -32001, "message": "No such session" })))
            .is_some()
    };
    scripted(subject, forget, |visit| {
        visit.demand(
            visit.of("initialize").count() > 1,
            "the client did not initialize again after 404",
        )
    })
}

pub(crate) fn session_end(subject: &mut Subject<'_>) -> Verdict {
    scripted(
        subject,
        |_| false,
        |visit| {
            visit.demand(
                visit.heard.iter().any(|heard| heard.verb == "DELETE"),
                "the client left its session without DELETE",
            )
        },
    )
}

/// The first stateless request is refused, and any revision is served after it.
pub(crate) fn version_retry(subject: &mut Subject<'_>) -> Verdict {
    let refuse_once = |turn: &mut Turn<'_>| {
        let is_first = turn.is_stateless
            && turn
                .server
                .state()
                .heard
                .iter()
                .filter(|heard| is_stateless(heard))
                .count()
                == 1;
        !turn.admit()
            || is_first
                .then(|| turn.refuse_version(&Revision::ALL))
                .is_some()
    };
    visit(subject, Speaks::All, refuse_once, |visit| {
        match visit.heard.iter().any(is_stateless) {
            true => visit.completed("after -32022 named the supported versions"),
            false => Err(Stop::skip("the client does not speak 2026-07-28")),
        }
    })
}
