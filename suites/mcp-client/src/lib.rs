//! Plumbline's suite for Model Context Protocol clients, of the revisions from 2025-03-26 to 2026-07-28.
//!
//! A [`Runner`](plumbline::Runner) gets one argument, the URL of a scripted server. It lists the tools, calls the first
//! with the defaults of its input schema, closes the connection, and exits with 0 if the call gave a result.

mod authorization;
mod listener;
mod opening;
mod server;
mod streams;
mod tools;
mod visit;

use plumbline::Suite;
use plumbline::suite::Check;

const CHECKS: [(&str, Check); 33] = [
    ("plain", opening::plain),
    ("patience", opening::patience),
    ("disconnect", opening::disconnect),
    ("no-tools", opening::no_tools),
    ("session-lost", opening::session_lost),
    ("session-end", opening::session_end),
    ("version-retry", opening::version_retry),
    ("framing", streams::framing),
    ("matching", streams::matching),
    ("ping", streams::ping),
    ("notification", streams::notification),
    ("roots", streams::roots),
    ("resume", streams::resume),
    ("retry", streams::retry),
    ("cursors", tools::cursors),
    ("output", tools::output),
    ("refs", tools::refs),
    ("invalid-header", tools::invalid_header),
    ("absent-type", tools::absent_type),
    ("unknown-type", tools::unknown_type),
    ("request-state", tools::request_state),
    ("input", tools::input),
    ("bearer", authorization::bearer),
    ("named-metadata", authorization::named_metadata),
    ("well-known", authorization::well_known),
    ("pkce", authorization::pkce),
    ("no-pkce", authorization::no_pkce),
    ("resource", authorization::resource),
    ("issuer", authorization::issuer),
    ("server-metadata", authorization::server_metadata),
    ("metadata-issuer", authorization::metadata_issuer),
    ("scope", authorization::scope),
    ("application-type", authorization::application_type),
];

/// The suite, for `plumbline::bind!`.
pub static SUITE: Suite = Suite::embedded(
    "mcp-client",
    plumbline::embed!("$CARGO_MANIFEST_DIR/$VECTORS"),
)
.checks(&CHECKS);
