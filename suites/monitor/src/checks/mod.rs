//! The checks, by topic. A case names one by its function's name.

mod access;
mod cursors;
mod envelope;
mod filters;
mod lasting;
mod lease_table;
mod leases;
mod monitors;
mod neighbours;
mod publishing;
mod reading;
mod refusals;
mod release;
mod restarts;
mod retention;
mod served;
mod streaming;
mod strict;
mod subscriptions;
mod tokens;
mod transport;
mod walk;

use plumbline::suite::Check;

macro_rules! checks {
    ($($topic:ident: $($check:ident),+;)+) => {
        pub(crate) const ALL: &[(&str, Check)] = &[$($((stringify!($check), $topic::$check)),+),+];
    };
}

checks! {
    access: wrong_token, owner_only, default_grant, admin_is_closed, admin_needs_its_token, private_is_unlisted,
        private_by_default, shared, attestation, registration;
    cursors: pull_commits_nothing, ack_backwards, ack_repeats, ack_advances, other_traffic, cursor_type,
        inclusive, redelivered, seek, replay, limit, wait, from, lag, woken, page_sizes, cursor_table;
    envelope: rpc_envelope;
    lease_table: non_holders, actions, expiry, silent_holder;
    filters: unknown_key, unknown_type, head_ignores_filter, inline_narrows, by_type, by_other_keys;
    leases: needs_act, race, claim_repeats, overdue, complete, renew_extends, release, freed_by_retirement,
        attempts;
    monitors: lifecycle, honest_state, configuration_vocabulary, ids, logged, liveness, state_follows_log;
    lasting: monitor_changes, token_changes, second_deadlines, outlast_compaction;
    neighbours: other_monitor, other_subscription, other_deadlines, other_wait, two_waits, quiet_time;
    restarts: restart, of_monitors, of_attestation, of_subscriptions, of_leases, of_deadlines, of_compaction;
    publishing: agent_src, cloud_event, sequence, identity, refusal_is_logged, vocabulary, correction, ceiling,
        machine_as_human, defaults, forged_provenance;
    reading: of_subscription, of_monitor, inline, narrowing, validity;
    refusals: provenance_table, every_refused_publish, vocabulary_table, unknown_things, foreigners;
    release: takeover, name_in_use, dead_letter_is_final, claims_are_scoped, what_is_published,
        subjects_outlast_compaction;
    retention: expired_cursor, committed_cursor_expires, floor_everywhere;
    served: monitor_as_given, monitor_defaults, observation_as_given, subscription_as_given, discovery,
        state_as_published;
    streaming: stream, stream_start, stream_end;
    strict: records_are_modest, every_refusal_is_logged, update_vocabulary, union_and_limit, first_delivery,
        from_earliest, complete_repeats, dead_letter, state_is_emitted, never_pulled, deliveries_last;
    subscriptions: silence, kept_alive, token_is_replaced;
    tokens: subscription_routes, owner_routes, admin_routes, visibility, grants;
    transport: discover, schemas, errors, foreign_origin, allowed_origin, foreign_host, oversized_body;
    walk: walk, walk_with_restarts;
}
