//! Which fault breaks which clause.

use super::Fault::{self, Around, Hears, Omits, Reads, Says, Sends, Skips};
use super::{Mutant, authorization, exchanges, messages};
use crate::connection::{SESSION, VERSION};
use crate::transport::Request;

/// Every mutant, grouped by clause.
pub const MUTANTS: &[Mutant] = &[
    mutant("latin-1", "MCP-UTF8", Sends(exchanges::latin_1)),
    mutant(
        "no-jsonrpc-member",
        "MCP-ENVELOPE",
        Says(messages::no_jsonrpc_member),
    ),
    mutant(
        "result-with-null-error",
        "MCP-ENVELOPE",
        Says(messages::result_with_null_error),
    ),
    mutant(
        "reply-id-as-string",
        "MCP-REPLY-ID",
        Says(messages::reply_id_as_string),
    ),
    mutant(
        "matches-by-id-alone",
        "MCP-CLIENT-MATCHING",
        Around(exchanges::matches_by_id_alone),
    ),
    mutant(
        "answers-notifications",
        "MCP-NOTIFICATION",
        Around(exchanges::answers_notifications),
    ),
    mutant(
        "no-client-version",
        "MCP-SHAPE",
        Says(messages::no_client_version),
    ),
    mutant("null-cursor", "MCP-SHAPE", Says(messages::null_cursor)),
    mutant("reuses-id", "MCP-REQUEST-ID", Around(exchanges::reuses_id)),
    mutant(
        "assumes-tools",
        "MCP-AGREED",
        Hears(messages::assumes_tools),
    ),
    mutant("refuses-ping", "MCP-PING", Says(messages::refuses_ping)),
    mutant(
        "ignores-ping",
        "MCP-PING",
        Skips(|it| it.message().get("result").is_some()),
    ),
    mutant(
        "no-initialized",
        "MCP-CLIENT-OPENING",
        Skips(is_initialized),
    ),
    mutant(
        "lists-before-result",
        "MCP-CLIENT-PATIENCE",
        Around(exchanges::lists_before_result),
    ),
    mutant(
        "accepts-any-revision",
        "MCP-CLIENT-DISCONNECT",
        Hears(messages::accepts_any_revision),
    ),
    mutant(
        "accepts-only-json",
        "MCP-CLIENT-ACCEPT",
        Sends(exchanges::accepts_only_json),
    ),
    mutant(
        "reads-only-json",
        "MCP-CLIENT-STREAMS",
        Around(exchanges::reads_only_json),
    ),
    mutant(
        "first-data-line-only",
        "MCP-CLIENT-STREAMS",
        Around(exchanges::first_data_line_only),
    ),
    mutant(
        "initialized-without-session",
        "MCP-CLIENT-SESSION",
        Omits(SESSION, is_initialized),
    ),
    mutant(
        "gives-up-on-404",
        "MCP-CLIENT-SESSION-LOST",
        Around(exchanges::gives_up_on_404),
    ),
    mutant(
        "keeps-lost-session",
        "MCP-CLIENT-SESSION-LOST",
        Around(exchanges::keeps_lost_session),
    ),
    mutant(
        "no-delete",
        "MCP-CLIENT-SESSION-END",
        Skips(|it| it.verb == "DELETE"),
    ),
    mutant(
        "no-version-header",
        "MCP-CLIENT-VERSION",
        Omits(VERSION, |it| !it.is_modern()),
    ),
    mutant(
        "sends-offered-version",
        "MCP-CLIENT-VERSION-AGREED",
        Sends(exchanges::sends_offered_version),
    ),
    mutant(
        "never-resumes",
        "MCP-CLIENT-RESUME",
        Reads(|event| event.id = None),
    ),
    mutant(
        "no-last-event-id",
        "MCP-CLIENT-RESUME",
        Omits("last-event-id", |_| true),
    ),
    mutant(
        "ignores-retry",
        "MCP-CLIENT-RETRY",
        Reads(|event| event.retry = None),
    ),
    mutant(
        "no-method-header",
        "MCP-CLIENT-HEADERS",
        Omits("mcp-method", |it| !it.calls("server/discover")),
    ),
    mutant(
        "no-name-header",
        "MCP-CLIENT-HEADERS",
        Omits("mcp-name", |_| true),
    ),
    mutant(
        "no-param-headers",
        "MCP-CLIENT-HEADERS",
        Omits("mcp-param-", |_| true),
    ),
    mutant(
        "percent-encodes-headers",
        "MCP-CLIENT-HEADERS",
        Sends(exchanges::percent_encodes_headers),
    ),
    mutant(
        "keeps-invalid-tool",
        "MCP-CLIENT-HEADERS",
        Hears(messages::keeps_invalid_tool),
    ),
    mutant(
        "capabilities-only-once",
        "MCP-CLIENT-META",
        Says(messages::capabilities_only_once),
    ),
    mutant(
        "accepts-any-result-type",
        "MCP-CLIENT-RESULT-TYPE",
        Hears(messages::accepts_any_result_type),
    ),
    mutant(
        "demands-result-type",
        "MCP-CLIENT-RESULT-TYPE",
        Around(exchanges::demands_result_type),
    ),
    mutant(
        "drops-request-state",
        "MCP-CLIENT-INPUT",
        Says(messages::drops_request_state),
    ),
    mutant(
        "invents-request-state",
        "MCP-CLIENT-INPUT",
        Says(messages::invents_request_state),
    ),
    mutant(
        "retries-under-same-id",
        "MCP-CLIENT-INPUT",
        Around(exchanges::retries_under_same_id),
    ),
    mutant(
        "no-version-retry",
        "MCP-CLIENT-VERSION-RETRY",
        Hears(messages::no_version_retry),
    ),
    mutant(
        "empty-cursor-ends",
        "MCP-CLIENT-CURSORS",
        Hears(messages::empty_cursor_ends),
    ),
    mutant(
        "escapes-cursor",
        "MCP-CLIENT-CURSORS",
        Says(messages::escapes_cursor),
    ),
    mutant(
        "fractional-progress-token",
        "MCP-CLIENT-TOKENS",
        Says(messages::fractional_progress_token),
    ),
    mutant(
        "cancels-unsent-request",
        "MCP-CLIENT-TOKENS",
        Around(exchanges::cancels_unsent_request),
    ),
    mutant(
        "trusts-output",
        "MCP-CLIENT-OUTPUT",
        Hears(messages::trusts_output),
    ),
    mutant(
        "fetches-refs",
        "MCP-CLIENT-REFS",
        Around(exchanges::fetches_refs),
    ),
    mutant(
        "roots-wrong-code",
        "MCP-CLIENT-ROOTS",
        Says(messages::roots_wrong_code),
    ),
    mutant(
        "token-in-query",
        "MCP-CLIENT-BEARER",
        Sends(authorization::token_in_query),
    ),
    mutant(
        "delete-without-token",
        "MCP-CLIENT-BEARER",
        Omits("authorization", |it| it.verb == "DELETE"),
    ),
    mutant(
        "ignores-challenge",
        "MCP-CLIENT-DISCOVERY",
        Around(authorization::ignores_challenge),
    ),
    mutant(
        "root-metadata-first",
        "MCP-CLIENT-DISCOVERY",
        Around(authorization::root_metadata_first),
    ),
    mutant("no-pkce", "MCP-CLIENT-PKCE", Sends(authorization::no_pkce)),
    mutant(
        "assumes-pkce",
        "MCP-CLIENT-PKCE",
        Hears(authorization::assumes_pkce),
    ),
    mutant(
        "authorizes-without-resource",
        "MCP-CLIENT-RESOURCE",
        Sends(authorization::authorizes_without_resource),
    ),
    mutant(
        "redeems-without-resource",
        "MCP-CLIENT-RESOURCE",
        Sends(authorization::redeems_without_resource),
    ),
    mutant(
        "ignores-issuer",
        "MCP-CLIENT-ISSUER",
        Around(authorization::ignores_issuer),
    ),
];

const fn mutant(name: &'static str, breaks: &'static str, fault: Fault) -> Mutant {
    Mutant {
        name,
        breaks,
        fault,
    }
}

fn is_initialized(request: &Request) -> bool {
    request.calls("notifications/initialized")
}
