//! Claiming work.

use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::client::text;
use crate::harness::Target;

behaviours! {
    strict in [false, true];
    leases_need_act: ["leases-without-act"],
    one_of_many_claims_wins: ["both-claimants-win"],
    a_repeated_claim_returns_the_lease: ["repeated-claim-is-refused", "lease-lacks-acquire-time"],
    an_overdue_lease_is_lost: ["leases-never-expire", "former-holder-completes", "lease-expiry-is-unlogged"],
    completing_erases_the_lease: ["lease-never-completes"],
    renew_extends_and_release_frees: ["renew-does-not-extend", "release-keeps-the-lease", "lease-actions-are-unlogged"],
    retiring_frees_but_pausing_does_not: ["retiring-keeps-leases", "pausing-frees-leases"],
    the_fifth_reject_makes_a_dead_letter: [],
    only_the_holder_renews: ["rival-renews-the-lease"],
    any_non_empty_subject_is_claimable: [],
    retiring_spares_other_monitors_leases: ["retiring-frees-every-monitors-leases"],
    the_log_tells_of_a_dead_letter: ["reject-record-lacks-dead-letter"],
}

fn leases_need_act(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    for action in ["claim", "renew", "complete", "release", "reject"] {
        assert_eq!(
            monitor
                .reader()
                .lease(action)
                .refuses(403, "CAPABILITY_MISSING")["capabilities"],
            json!(["observe"])
        );
        monitor
            .worker("a")
            .post(&format!("leases/{action}"), json!({}))
            .refuses(400, "INVALID");
    }
}

fn one_of_many_claims_wins(target: Target) {
    let site = target.start();
    // Each on a monitor of its own, since subjects are shared by all.
    let workers: Vec<_> = (0..8).map(|_| site.monitor().worker("a")).collect();
    let answers: Vec<_> = thread::scope(|scope| {
        let claims: Vec<_> = workers
            .iter()
            .map(|worker| scope.spawn(|| worker.lease("claim")))
            .collect();
        claims
            .into_iter()
            .map(|claim| claim.join().unwrap())
            .collect()
    });
    let (won, lost): (Vec<_>, Vec<_>) =
        answers.into_iter().partition(|answer| answer.status == 201);
    assert_eq!(won.len(), 1);
    for answer in lost {
        assert_eq!(
            answer.refuses(409, "LEASE_HELD")["holder"],
            won[0].body["lease"]["holder"]
        );
    }
}

fn a_repeated_claim_returns_the_lease(target: Target) {
    let site = target.start();
    let worker = site.monitor().worker("a");
    let first = worker.lease("claim").is(201);
    let time = &first["lease"]["renew_time"];
    let lease = json!({
        "subject": "job", "holder": format!("sub:{}", worker.id), "lease_duration_seconds": 900, "attempts": 1,
        "lease_transitions": 0, "delivery_count_limit": 5, "acquire_time": time, "renew_time": time,
    });
    assert_eq!(
        (&first["lease"], &first["idempotent"]),
        (&lease, &json!(false))
    );
    assert_eq!(
        worker.lease("claim").is(200),
        json!({ "lease": lease, "expires": first["expires"], "idempotent": true })
    );
}

fn an_overdue_lease_is_lost(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let (a, b) = (monitor.worker("a"), monitor.worker("b"));
    a.post(
        "leases/claim",
        json!({ "subject": "job", "lease_duration_seconds": 1 }),
    )
    .is(201);
    thread::sleep(Duration::from_millis(1050));
    let lease = b.lease("claim").is(201)["lease"].take();
    assert_eq!(
        (&lease["attempts"], &lease["lease_transitions"]),
        (&json!(2), &json!(1))
    );
    assert_eq!(
        a.lease("complete").refuses(409, "LEASE_LOST")["holder"],
        lease["holder"]
    );
    assert_eq!(
        monitor.logged_actions("lease"),
        ["claim", "expired", "claim"]
    );
}

fn completing_erases_the_lease(target: Target) {
    let site = target.start();
    let worker = site.monitor().worker("a");
    for _ in 0..2 {
        assert_eq!(worker.lease("claim").is(201)["lease"]["attempts"], 1);
        assert_eq!(worker.lease("complete").is(200)["ok"], true);
    }
}

fn renew_extends_and_release_frees(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let (a, b) = (monitor.worker("a"), monitor.worker("b"));
    let claimed = a.lease("claim").is(201);
    let renewed = a
        .post(
            "leases/renew",
            json!({ "subject": "job", "lease_duration_seconds": 2000 }),
        )
        .is(200);
    assert!(text(&renewed["expires"]) > text(&claimed["expires"]));
    b.lease("release").refuses(409, "LEASE_LOST");
    assert_eq!(a.lease("release").is(200)["dead_letter"], false);
    b.lease("claim").is(201);
    assert_eq!(
        monitor.logged_actions("lease"),
        ["claim", "renew", "release", "claim"]
    );
}

fn retiring_frees_but_pausing_does_not(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let (a, b, outsider) = (
        monitor.worker("a"),
        monitor.worker("b"),
        site.monitor().worker("c"),
    );
    a.lease("claim").is(201);
    monitor.post("pause", json!({})).is(200);
    b.lease("claim").refuses(409, "LEASE_HELD");
    a.post("retire", json!({})).is(200);
    b.lease("claim").is(201);
    monitor.post("retire", json!({})).is(200);
    outsider.lease("claim").is(201);
}

fn the_fifth_reject_makes_a_dead_letter(target: Target) {
    let site = target.start();
    let worker = site.monitor().worker("a");
    for attempt in 1..=5 {
        assert_eq!(worker.lease("claim").is(201)["lease"]["attempts"], attempt);
        assert_eq!(worker.lease("reject").is(200)["dead_letter"], attempt == 5);
    }
}

fn only_the_holder_renews(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let holder = monitor.worker("a").lease("claim").is(201)["lease"]["holder"].take();
    assert_eq!(
        monitor
            .worker("b")
            .lease("renew")
            .refuses(409, "LEASE_LOST")["holder"],
        holder
    );
}

fn any_non_empty_subject_is_claimable(target: Target) {
    let site = target.start();
    let worker = site.monitor().worker("a");
    assert_eq!(
        ["", " "].map(|subject| worker
            .post("leases/claim", json!({ "subject": subject }))
            .status),
        [400, 201]
    );
}

fn retiring_spares_other_monitors_leases(target: Target) {
    let site = target.start();
    let worker = site.monitor().worker("a");
    worker.lease("claim").is(201);
    site.monitor().post("retire", json!({})).is(200);
    worker.lease("complete").is(200);
}

fn the_log_tells_of_a_dead_letter(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let worker = monitor.worker("a");
    for _ in 0..5 {
        worker.lease("claim").is(201);
        worker.lease("reject").is(200);
    }
    assert_eq!(monitor.records("lease")[9]["dead_letter"], true);
}
