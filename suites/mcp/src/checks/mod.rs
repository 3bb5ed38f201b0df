//! Each check, and the revisions that it runs under. Most rules need none, since the watcher sees every message.

mod asking;
mod authorization;
mod calls;
mod cancelling;
mod changes;
mod clients;
mod contract;
mod endpoint;
mod features;
mod hosts;
mod lifecycle;
mod lists;
mod logging;
mod messages;
mod mirroring;
mod sessions;
mod stateless;
mod streams;
mod tasks;
mod tokens;
mod tools;

use plumbline::suite::Check;
use plumbline_mcp_protocol::Revision::{self, July26, June25, March25, November25};

use crate::run::{Choice, Scope, run};

const fn of(first: Revision, last: Revision) -> Scope {
    Scope {
        revisions: first..=last,
        choice: Choice::Each,
        needs_own_session: false,
    }
}

const ALL: Scope = of(March25, July26);
const STATEFUL: Scope = of(March25, November25);
const STATELESS: Scope = of(July26, July26);

impl Scope {
    const fn newest(self) -> Self {
        Self {
            choice: Choice::Newest,
            ..self
        }
    }

    const fn first(self) -> Self {
        Self {
            choice: Choice::First,
            ..self
        }
    }

    const fn oldest(self) -> Self {
        Self {
            choice: Choice::Oldest,
            ..self
        }
    }

    const fn apart(self) -> Self {
        Self {
            needs_own_session: true,
            ..self
        }
    }
}

macro_rules! checks {
    ($($name:literal, $scope:expr => $check:path;)* ; $($whole:expr,)*) => {
        [$(($name, |subject| run(subject, &$scope, $check, messages::light_tour)),)* $($whole,)*]
    };
}

pub(crate) const CHECKS: [(&str, Check); 83] = checks! {
    "handshake", STATEFUL => lifecycle::handshake;
    "negotiation", STATEFUL.newest() => lifecycle::negotiation;
    "negotiation-newest", STATEFUL.newest() => lifecycle::negotiation_newest;
    "quiet-start", STATEFUL.newest() => lifecycle::quiet_start;
    "ping", STATEFUL => lifecycle::ping;
    "clean", ALL.first() => lifecycle::clean;
    "exit", ALL.oldest() => lifecycle::exit;
    "envelope", ALL => messages::envelope;
    "unknown-method", ALL => messages::unknown_method;
    "notification", ALL => messages::notification;
    "batch", of(March25, March25) => messages::batch;
    "tour", ALL => messages::tour;
    "early-tour", of(March25, March25) => messages::tour;
    "stateless-tour", STATELESS => messages::tour;
    "capabilities", ALL => lists::capabilities;
    "paging", ALL => lists::paging;
    "cursors", ALL => lists::cursors;
    "schemas", ALL => tools::schemas;
    "tool-names", of(November25, July26) => tools::names;
    "bad-input", ALL => tools::bad_input;
    "unknown-tool", ALL => tools::unknown;
    "unknown-tool-error", ALL => tools::unknown_as_error;
    "tool-failure", ALL => calls::failure;
    "output", of(June25, July26) => calls::output;
    "text-copy", of(June25, July26) => calls::text_copy;
    "progress", ALL => calls::progress;
    "cancel", STATEFUL.newest() => cancelling::cancel;
    "cancel-silence", STATELESS => cancelling::cancel;
    "cancel-ignored", ALL => cancelling::cancel_ignored;
    "resources", ALL => features::resources;
    "resource-missing", STATEFUL => features::missing_resource;
    "resource-unknown", STATELESS => features::missing_resource;
    "prompts", ALL => features::prompts;
    "prompt-errors", ALL => features::prompt_errors;
    "completion", ALL => features::completion;
    "log-level", ALL => logging::log_level;
    "list-changed", ALL.newest() => changes::list_changed;
    "subscription", STATELESS => changes::subscription;
    "discover", STATELESS => stateless::discover;
    "meta", STATELESS => stateless::required_meta;
    "unsupported-version", STATELESS => stateless::unsupported_version;
    "cache", STATELESS => stateless::cache;
    "log-opt-in", STATELESS => stateless::log_opt_in;
    "stateless", STATELESS => stateless::steady_lists;
    "tool-order", STATELESS => stateless::tool_order;
    "headers", STATELESS => mirroring::headers;
    "origin", ALL => endpoint::origin;
    "loopback", ALL.oldest() => endpoint::loopback;
    "version", of(June25, November25).apart() => endpoint::version;
    "version-default", STATEFUL => endpoint::version_default;
    "unknown-method-status", STATELESS => endpoint::unknown_method;
    "modern-only", STATELESS => endpoint::stateless_only;
    "session", STATEFUL.apart() => sessions::ending;
    "session-id", STATEFUL => sessions::id;
    "session-unique", STATEFUL.newest() => sessions::unique;
    "session-required", STATEFUL => sessions::required;
    "get", STATEFUL.apart() => streams::get;
    "event-ids", STATEFUL.apart() => streams::event_ids;
    "replay", STATEFUL.newest().apart() => streams::replay;
    "one-stream", STATEFUL.newest() => streams::one_stream;
    "stream-ends", ALL => streams::ending;
    "polling", of(November25, November25) => streams::any;
    "buffering", STATELESS => streams::any;
    "event-end", ALL => streams::any;
    "contract", ALL.first() => contract::offers;
    "contract-calls", ALL.newest() => contract::calls;
    "hosts", ALL.first() => hosts::hosts;
    "tool-works", ALL.newest() => calls::works;
    "capabilities-served", ALL => features::capabilities_served;
    "elicitation", of(June25, July26).newest() => asking::elicitation;
    "sampling", ALL.newest() => asking::sampling;
    "asking", STATELESS => asking::refusals;
    "early-asking", STATEFUL.newest() => asking::refusals;
    "resource-updates", ALL.newest() => changes::resource_updates;
    "log-filter", ALL.newest().apart() => logging::filter;
    "log-secrets", ALL.newest() => logging::secrets;
    "other-clients", ALL.newest() => clients::others;
    "large-request", ALL.newest() => clients::large_request;
    "overlap", ALL.newest() => clients::overlap;
    "isolation", ALL.newest() => clients::isolation;
    "tasks", of(November25, November25).apart() => tasks::life;
    "task-errors", of(November25, November25).apart() => tasks::errors;
    ;
    ("authorization", authorization::check),
};
