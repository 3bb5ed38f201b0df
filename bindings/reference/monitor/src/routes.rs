//! The methods, and their names in each binding.

use percent_encoding::percent_decode_str;

pub(crate) const BASE_PATH: &str = "/mp/v0";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Discover,
    List,
    Get,
    State,
    Create,
    Update,
    Pause,
    Resume,
    RetireMonitor,
    Publish,
    Subscribe,
    Pull,
    Stream,
    Ack,
    Seek,
    RenewSubscription,
    RetireSubscription,
    Claim,
    RenewLease,
    Complete,
    Release,
    Reject,
    Compact,
    Snapshot,
    Rpc,
    Preflight,
    Unknown,
}

/// HTTP method, path (`*` stands for an id), JSON-RPC method.
const ROUTES: &[(Action, &str, &str, Option<&str>)] = &[
    (
        Action::Discover,
        "GET",
        "/discover",
        Some("monitors/discover"),
    ),
    (Action::List, "GET", "/monitors", Some("monitors/list")),
    (Action::Get, "GET", "/monitors/*", Some("monitors/get")),
    (
        Action::State,
        "GET",
        "/monitors/*/state",
        Some("monitors/state"),
    ),
    (Action::Create, "POST", "/monitors", Some("monitors/create")),
    (
        Action::Update,
        "POST",
        "/monitors/*/update",
        Some("monitors/update"),
    ),
    (
        Action::Pause,
        "POST",
        "/monitors/*/pause",
        Some("monitors/pause"),
    ),
    (
        Action::Resume,
        "POST",
        "/monitors/*/resume",
        Some("monitors/resume"),
    ),
    (
        Action::RetireMonitor,
        "POST",
        "/monitors/*/retire",
        Some("monitors/retire"),
    ),
    (
        Action::Publish,
        "POST",
        "/monitors/*/observations",
        Some("monitors/publish"),
    ),
    (
        Action::Subscribe,
        "POST",
        "/subscriptions",
        Some("feeds/subscribe"),
    ),
    (
        Action::Pull,
        "GET",
        "/subscriptions/*/pull",
        Some("feeds/pull"),
    ),
    (Action::Stream, "GET", "/subscriptions/*/stream", None),
    (
        Action::Ack,
        "POST",
        "/subscriptions/*/ack",
        Some("feeds/ack"),
    ),
    (
        Action::Seek,
        "POST",
        "/subscriptions/*/seek",
        Some("feeds/seek"),
    ),
    (
        Action::RenewSubscription,
        "POST",
        "/subscriptions/*/renew",
        Some("feeds/renew"),
    ),
    (
        Action::RetireSubscription,
        "POST",
        "/subscriptions/*/retire",
        Some("feeds/retire"),
    ),
    (
        Action::Claim,
        "POST",
        "/subscriptions/*/leases/claim",
        Some("leases/claim"),
    ),
    (
        Action::RenewLease,
        "POST",
        "/subscriptions/*/leases/renew",
        Some("leases/renew"),
    ),
    (
        Action::Complete,
        "POST",
        "/subscriptions/*/leases/complete",
        Some("leases/complete"),
    ),
    (
        Action::Release,
        "POST",
        "/subscriptions/*/leases/release",
        Some("leases/release"),
    ),
    (
        Action::Reject,
        "POST",
        "/subscriptions/*/leases/reject",
        Some("leases/reject"),
    ),
    (Action::Compact, "POST", "/admin/compact", None),
    (Action::Snapshot, "GET", "/admin/snapshot", None),
    (Action::Rpc, "POST", "/rpc", None),
];

/// The action that an HTTP request names, and the id in its path, which is empty if there is none.
pub(crate) fn by_path(method: &str, path: &str) -> (Action, String) {
    if method == "OPTIONS" {
        return (Action::Preflight, String::new());
    }
    let found = path.strip_prefix(BASE_PATH).and_then(|path| {
        let mut candidates = ROUTES.iter().filter(|route| route.1 == method);
        candidates.find_map(|&(action, _, pattern, _)| Some((action, capture(pattern, path)?)))
    });
    let (action, id) = found.unwrap_or((Action::Unknown, ""));
    (
        action,
        percent_decode_str(id).decode_utf8_lossy().into_owned(),
    )
}

pub(crate) fn by_rpc_method(method: &str) -> Option<Action> {
    ROUTES
        .iter()
        .find(|route| route.3 == Some(method))
        .map(|route| route.0)
}

fn capture<'a>(pattern: &str, path: &'a str) -> Option<&'a str> {
    let Some((before, after)) = pattern.split_once('*') else {
        return (pattern == path).then_some("");
    };
    path.strip_prefix(before)?
        .strip_suffix(after)
        .filter(|id| !id.contains('/'))
}
