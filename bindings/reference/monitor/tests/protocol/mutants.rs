//! The table of mutants as a whole.

use std::collections::BTreeSet;

use plumbline_monitor_reference::mutants::{
    HISTORY, LASTING, MEMORY, MUTANTS, Mutant, NEIGHBOURS, SHARING, TENANTS,
};
use serde_json::json;

use crate::harness::Target;
use crate::{
    delivery, filters, leases, monitors, publishing, release, retention, rpc, streams, strict,
    subscriptions, transport,
};

fn all_mutants() -> impl Iterator<Item = &'static Mutant> {
    [
        MUTANTS, LASTING, MEMORY, HISTORY, NEIGHBOURS, TENANTS, SHARING,
    ]
    .into_iter()
    .flatten()
}

#[test]
fn no_two_tables_share_a_name() {
    let names: BTreeSet<_> = all_mutants().map(|mutant| mutant.name).collect();
    assert_eq!(names.len(), all_mutants().count());
}

#[test]
fn every_mutant_has_a_witness() {
    let behaviours = [
        delivery::BEHAVIOURS,
        filters::BEHAVIOURS,
        leases::BEHAVIOURS,
        monitors::BEHAVIOURS,
        publishing::BEHAVIOURS,
        release::BEHAVIOURS,
        retention::BEHAVIOURS,
        rpc::BEHAVIOURS,
        streams::BEHAVIOURS,
        strict::BEHAVIOURS,
        subscriptions::BEHAVIOURS,
        transport::BEHAVIOURS,
    ];
    let witnessed: BTreeSet<_> = behaviours
        .into_iter()
        .flatten()
        .flat_map(|(_, exposed)| *exposed)
        .collect();
    assert_eq!(
        witnessed,
        MUTANTS.iter().map(|mutant| &mutant.name).collect()
    );
    assert_eq!(witnessed.len(), MUTANTS.len(), "two mutants share a name");
}

#[test]
fn every_statement_that_the_reference_can_meet_has_a_mutant() {
    let unmet_or_untestable = [25, 49, 76, 77, 80];
    let statements = (1..=84).filter(|number| !unmet_or_untestable.contains(number));
    let expected: BTreeSet<_> = statements.map(|number| format!("MP-{number:03}")).collect();
    assert_eq!(
        MUTANTS
            .iter()
            .map(|mutant| mutant.breaks.to_owned())
            .collect::<BTreeSet<_>>(),
        expected
    );
}

/// A mutant that failed at this would be caught by any check at all.
#[test]
fn every_mutant_serves_an_ordinary_client_and_survives_an_odd_one() {
    for mutant in all_mutants() {
        let site = Target {
            mutant: Some(mutant),
            strict: false,
        }
        .start();
        let monitor = site.monitor();
        let worker = monitor.worker("a");
        let seq = monitor.publish(json!({}));
        assert_eq!(worker.seqs("").last(), Some(&seq), "{}", mutant.name);
        assert_eq!(
            (worker.ack(seq + 1).status, worker.lease("claim").status),
            (200, 201),
            "{}",
            mutant.name
        );
        for path in [
            "/monitors",
            "/subscriptions",
            &monitor.path("/observations"),
            &worker.path("seek"),
        ] {
            assert_eq!(
                site.post(path, &monitor.token, json!([1])).status,
                400,
                "{}",
                mutant.name
            );
        }
    }
}
