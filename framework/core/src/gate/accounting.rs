//! Whether a run has all the cases that its suite pins and that its baseline has seen.

use std::collections::HashSet;

use crate::base::count;
use crate::model::baseline::{Baseline, Recorded};
use crate::model::fingerprint::listed_id;
use crate::model::import::Imported;
use crate::model::report::{Change, Problem, ProblemKind, Run, Status};

const IDS_LISTED: usize = 10;

pub(super) fn problems(
    run: &Run,
    corpus: Option<&Imported>,
    baseline: Option<&Baseline>,
) -> Vec<Problem> {
    let mut problems = Vec::new();
    let orphans = baseline.map(orphans).unwrap_or_default();
    if !orphans.is_empty() {
        let kind = ProblemKind::Orphan;
        let message = format!(
            "the baseline lists {} that the suite does not have: {}; {}",
            count(orphans.len(), "case"),
            listed(&orphans),
            restore_or_prune(run)
        );
        problems.push(Problem { kind, message });
    }
    if let Some(corpus) = corpus.filter(|corpus| !corpus.is_pinned) {
        let kind = ProblemKind::Lacking;
        let messages = match baseline {
            Some(baseline) => against_baseline(run, corpus, baseline, &orphans),
            None => Vec::from_iter(against_pins(run, corpus)),
        };
        problems.extend(
            messages
                .into_iter()
                .map(|message| Problem { kind, message }),
        );
    }
    problems
}

fn orphans(baseline: &Baseline) -> Vec<String> {
    let labelled = baseline.labelled();
    let mut ids = Vec::new();
    for entry in baseline.sections().flat_map(|section| &section.orphans) {
        if !labelled.is_some_and(|section| section.absent.contains(&listed_id(&entry.id))) {
            ids.push(entry.id.clone());
        }
    }
    ids
}

fn against_pins(run: &Run, corpus: &Imported) -> Option<String> {
    let bless = &run.bless;
    if !corpus.has_pinned_cases {
        return Some(format!(
            "the suite's manifest does not say which cases its corpus must have; run `plumbline \
             lock` with the right corpus or, to accept this one as it is: {bless}"
        ));
    }
    let ids: Vec<_> = corpus
        .lacking_for(&run.profile)
        .map(|pinned| pinned.to_string())
        .collect();
    (!ids.is_empty()).then(|| {
        format!(
            "the corpus lacks {} that the suite pins: {}; restore them or, to accept this corpus \
             as it is: {bless}",
            count(ids.len(), "case"),
            listed(&ids)
        )
    })
}

fn against_baseline(
    run: &Run,
    corpus: &Imported,
    baseline: &Baseline,
    orphans: &[String],
) -> Vec<String> {
    let mut messages = Vec::new();
    let mut changed = Vec::new();
    let mut has_new = false;
    for (case, result) in run.cases.iter().enumerate() {
        has_new |= result.change == Some(Change::New) && result.status != Status::Skip;
        let passed = baseline
            .entry(case)
            .is_some_and(|entry| entry.recorded == Recorded::Pass);
        if passed && result.change == Some(Change::Changed) {
            changed.push(result.id.to_string());
        }
    }
    if !changed.is_empty() {
        messages.push(format!(
            "the corpus has changed {} that the baseline has seen: {}; restore them or, if the \
             change is meant: {}",
            count(changed.len(), "case"),
            listed(&changed),
            run.bless
        ));
    }
    // Such a baseline has accepted this corpus only if it was blessed on all of it.
    let lists_no_absent = baseline
        .sections()
        .all(|section| section.profiles.is_empty());
    if lists_no_absent || !corpus.has_pinned_cases {
        messages.extend(against_pins(run, corpus).filter(|_| has_new));
        return messages;
    }
    let mut named: HashSet<_> = orphans
        .iter()
        .chain(&changed)
        .map(|id| listed_id(id))
        .collect();
    named.extend(
        baseline
            .sections()
            .flat_map(|section| &section.absent)
            .cloned(),
    );
    let unnamed = corpus
        .lacking_for(&run.profile)
        .filter(|pinned| !named.contains(&pinned.id));
    let ids: Vec<_> = unnamed.map(|pinned| pinned.to_string()).collect();
    if !ids.is_empty() {
        messages.push(format!(
            "the corpus lacks {} that the suite pins: {}; {}",
            count(ids.len(), "case"),
            listed(&ids),
            restore_or_prune(run)
        ));
    }
    messages
}

fn restore_or_prune(run: &Run) -> String {
    format!(
        "restore them or, if they are gone for good, add --prune (PLUMBLINE_PRUNE=1 under a test \
         runner) to: {}",
        run.bless
    )
}

fn listed(ids: &[String]) -> String {
    // Version 1 kept only a hash of most ids.
    let named = ids.iter().filter(|id| !id.starts_with('\0'));
    let named: Vec<_> = named.take(IDS_LISTED).map(String::as_str).collect();
    let separator = if named.iter().any(|id| id.contains(',')) {
        "; "
    } else {
        ", "
    };
    match (named.len(), ids.len() - named.len()) {
        (0, _) => "each passed or skipped".to_owned(),
        (_, 0) => named.join(separator),
        (_, more) => format!("{} and {more} more", named.join(separator)),
    }
}
