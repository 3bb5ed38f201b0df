//! Which fault breaks which clause.

use super::Fault::{self, Http, Linger, Reply, Stdio};
use super::{Mutant, exchanges, replies, streams};
use std::time::Duration;

/// Every mutant, grouped by clause.
pub const MUTANTS: &[Mutant] = &[
    mutant("no-server-version", "MCP-HANDSHAKE", Reply(replies::no_server_version)),
    mutant("capabilities-as-list", "MCP-HANDSHAKE", Reply(replies::capabilities_as_list)),
    mutant("agrees-to-any-revision", "MCP-NEGOTIATION", Reply(replies::agrees_to_any_revision)),
    mutant("no-jsonrpc-member", "MCP-ENVELOPE", Reply(replies::no_jsonrpc_member)),
    mutant("ping-id-as-string", "MCP-ENVELOPE", Reply(replies::ping_id_as_string)),
    mutant("error-with-null-result", "MCP-ENVELOPE", Reply(replies::error_with_null_result)),
    mutant("unknown-method-succeeds", "MCP-UNKNOWN-METHOD", Reply(replies::unknown_method_succeeds)),
    mutant("unknown-method-wrong-code", "MCP-UNKNOWN-METHOD", Reply(replies::unknown_method_wrong_code)),
    mutant("last-page-repeats-tool", "MCP-PAGING", Reply(replies::last_page_repeats_tool)),
    mutant("last-page-loops", "MCP-PAGING", Reply(replies::last_page_loops)),
    mutant("endless-empty-pages", "MCP-PAGING", Reply(replies::endless_empty_pages)),
    mutant("last-page-no-input-schema", "MCP-SCHEMAS", Reply(replies::last_page_no_input_schema)),
    mutant("last-page-wrong-dialect", "MCP-SCHEMAS", Reply(replies::last_page_wrong_dialect)),
    mutant("output-schema-untyped", "MCP-SCHEMAS", Reply(replies::output_schema_untyped)),
    mutant("accepts-missing-argument", "MCP-BAD-INPUT", Reply(replies::accepts_missing_argument)),
    mutant("accepts-wrong-type", "MCP-BAD-INPUT", Reply(replies::accepts_wrong_type)),
    mutant("echo-refusal-unflagged", "MCP-BAD-INPUT", Reply(replies::echo_refusal_unflagged)),
    mutant("unknown-tool-succeeds", "MCP-UNKNOWN-TOOL", Reply(replies::unknown_tool_succeeds)),
    mutant("unknown-tool-as-is-error", "MCP-UNKNOWN-TOOL-ERROR", Reply(replies::unknown_tool_as_is_error)),
    mutant("status-unstructured", "MCP-OUTPUT", Reply(replies::status_unstructured)),
    mutant("status-omits-member", "MCP-OUTPUT", Reply(replies::status_omits_member)),
    mutant("add-sum-as-string", "MCP-OUTPUT", Reply(replies::add_sum_as_string)),
    mutant("no-text-copy", "MCP-TEXT-COPY", Reply(replies::no_text_copy)),
    mutant("text-copy-is-prose", "MCP-TEXT-COPY", Reply(replies::text_copy_is_prose)),
    mutant("text-copy-differs", "MCP-TEXT-COPY", Reply(replies::text_copy_differs)),
    mutant("notification-gets-200", "MCP-HTTP-NOTIFICATION", Http(exchanges::notification_gets_200)),
    mutant("notification-gets-body", "MCP-HTTP-NOTIFICATION", Http(exchanges::notification_gets_body)),
    mutant("json-as-plain-text", "MCP-HTTP-CONTENT-TYPE", Http(exchanges::json_as_plain_text)),
    mutant("ping-without-content-type", "MCP-HTTP-CONTENT-TYPE", Http(exchanges::ping_without_content_type)),
    mutant("version-header-ignored", "MCP-HTTP-VERSION", Http(exchanges::version_header_ignored)),
    mutant("bad-version-gets-406", "MCP-HTTP-VERSION", Http(exchanges::bad_version_gets_406)),
    mutant("delete-keeps-session", "MCP-HTTP-SESSION", Http(exchanges::delete_keeps_session)),
    mutant("delete-gets-500", "MCP-HTTP-SESSION", Http(exchanges::delete_gets_500)),
    mutant("ended-session-gets-400", "MCP-HTTP-SESSION", Http(exchanges::ended_session_gets_400)),
    mutant("stdout-banner", "MCP-STDIO-CLEAN", Stdio(streams::stdout_banner)),
    mutant("stdout-json-log", "MCP-STDIO-CLEAN", Stdio(streams::stdout_json_log)),
    mutant("stdout-farewell", "MCP-STDIO-CLEAN", Stdio(streams::stdout_farewell)),
    mutant("outlives-stdin", "MCP-STDIO-EXIT", Linger(Duration::from_secs(55))),
];

const fn mutant(name: &'static str, breaks: &'static str, fault: Fault) -> Mutant {
    Mutant { name, breaks, fault }
}
