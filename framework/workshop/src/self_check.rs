//! Checks that find a suite too weak, or at odds with itself, without running anything.

use std::collections::{BTreeMap, BTreeSet};

use plumbline::suite::{
    Bytes, Case, CorpusTotals, Definition, Expect, Level, Limit, LoadedSuite, Seam,
};
use plumbline::text::{Globs, sha256};
use serde::Serialize;

/// A weakness in a suite.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// The check that found it.
    pub check: &'static str,
    /// What is wrong, and what to do.
    pub message: String,
}

/// A suite with its cases read out, since each check goes over them.
struct Checked<'a> {
    loaded: &'a LoadedSuite,
    definition: &'a Definition,
    cases: Vec<Case>,
}

const UNUSED: &str = "unused";

type General = fn(&Checked<'_>) -> Vec<String>;

/// Runs the checks that every suite gets, then the suite's own.
/// It gives their findings and `more`, less any that are waived.
pub fn self_check(suite: &LoadedSuite, more: Vec<Finding>) -> Vec<Finding> {
    let general: [(&str, General); 9] = [
        (UNUSED, unused),
        ("demands", demands),
        ("clauses", clauses),
        ("capabilities", capabilities),
        ("profiles", profiles),
        ("digests", digests),
        ("limits", limits),
        ("canaries", canaries),
        ("neighbours", neighbours),
    ];
    let checked = Checked {
        loaded: suite,
        definition: suite.definition(),
        cases: suite.cases().to_vec(),
    };
    let found = general.map(|(check, run)| (check, run(&checked)));
    let mut findings = Vec::new();
    for (check, messages) in found.into_iter().chain([("suite", suite.own_findings())]) {
        for message in messages {
            findings.push(Finding { check, message });
        }
    }
    findings.extend(more);
    waive(findings, &checked)
}

/// A waiver that covers nothing is a finding itself, so that none outlives its cause.
fn waive(mut findings: Vec<Finding>, suite: &Checked<'_>) -> Vec<Finding> {
    let mut idle = Vec::new();
    let waivers = suite.definition.waivers();
    for waiver in waivers.iter().filter(|waiver| !waiver.is_of_wire()) {
        let only = Globs::new(&waiver.only);
        let before = findings.len();
        let is_about = |finding: &Finding| only.selects(subject_of(&finding.message));
        findings.retain(|finding| finding.check != waiver.check || !is_about(finding));
        if findings.len() == before {
            let message = format!(
                "a waiver for `{}` covers no finding: correct or remove it",
                waiver.check
            );
            idle.push(Finding {
                check: "waivers",
                message,
            });
        }
    }
    [findings, idle].concat()
}

/// A message names first what it is about.
fn subject_of(message: &str) -> &str {
    message.split('`').nth(1).unwrap_or_default()
}

/// The parts of a mapping that do nothing, and that no waiver covers.
pub(crate) fn unwaived_parts(totals: &CorpusTotals, definition: &Definition) -> Vec<String> {
    let mut parts = totals.unused.clone();
    for waiver in definition
        .waivers()
        .iter()
        .filter(|waiver| waiver.check == UNUSED)
    {
        let only = Globs::new(&waiver.only);
        parts.retain(|message| !only.selects(subject_of(message)));
    }
    parts
}

fn unused(suite: &Checked<'_>) -> Vec<String> {
    let totals = suite.loaded.corpus_totals();
    totals
        .map(|totals| totals.unused.clone())
        .unwrap_or_default()
}

fn demands(suite: &Checked<'_>) -> Vec<String> {
    let is_hollow = |case: &&Case| {
        let mut expectations = case.expectations().flat_map(Expect::with_alternatives);
        expectations.any(|expect| matches!(expect.matches(), Some("" | ".*" | "^" | "$" | "^.*")))
    };
    let fault = "has a `matches` that any answer fits: demand more, or use `accepted`";
    let hollow = suite.cases.iter().filter(is_hollow);
    let mut faults: Vec<_> = hollow
        .map(|case| format!("case `{}` {fault}", case.id()))
        .collect();
    for name in suite.loaded.idle_comparisons() {
        faults.push(format!(
            "comparison `{name}` is never used: name it with `compare`, or remove it"
        ));
    }
    for (name, pointer) in suite.loaded.idle_pointers() {
        faults.push(format!("comparison `{name}` has a rule at {pointer}, where nothing is expected: correct or remove it"));
    }
    faults
}

fn clauses(suite: &Checked<'_>) -> Vec<String> {
    let cases = suite.cases.iter();
    let available = cases.filter(|case| case.unavailable().is_none());
    let cited: BTreeSet<_> = available.flat_map(Case::clauses).collect();
    let faults = suite.definition.clauses().iter().filter_map(|clause| {
        let fault = match (&clause.excluded, cited.contains(&clause.id)) {
            (None, false) if clause.level == Level::Must => {
                "is a must with no case: add one, or give it `excluded` with the reason"
            }
            (Some(reason), _) if reason.trim().is_empty() => "is excluded with no reason: give one",
            (Some(_), true) => "is excluded, yet a case cites it: remove `excluded`",
            _ => return None,
        };
        Some(format!("clause `{}` {fault}", clause.id))
    });
    faults.collect()
}

fn capabilities(suite: &Checked<'_>) -> Vec<String> {
    let required: BTreeSet<_> = suite.cases.iter().flat_map(Case::requires).collect();
    let mut faults = Vec::new();
    for capability in suite.definition.capabilities() {
        let mut add = |fault| faults.push(format!("capability `{}` {fault}", capability.id));
        if capability.reason.trim().is_empty() {
            add("has no reason: say why an implementation may lack it");
        }
        if !required.contains(&capability.id) {
            add("has no case: require it in one, or remove it");
        }
    }
    faults
}

fn profiles(suite: &Checked<'_>) -> Vec<String> {
    let mut faults = Vec::new();
    for profile in suite.definition.profiles() {
        let id = &profile.id;
        let mut add =
            |fault| faults.push(format!("in profile `{id}`, {fault}: correct or remove it"));
        for glob in profile.include.iter().chain(&profile.exclude) {
            let matcher = Globs::new([glob]);
            if !suite.cases.iter().any(|case| matcher.matches(case.id())) {
                add(format!("`{glob}` matches no case"));
            }
        }
        for tag in profile.tags.iter().chain(&profile.exclude_tags) {
            if !suite.cases.iter().any(|case| case.tags().contains(tag)) {
                add(format!("no case has the tag `{tag}`"));
            }
        }
    }
    faults
}

fn digests(suite: &Checked<'_>) -> Vec<String> {
    let mut faults = Vec::new();
    for case in &suite.cases {
        let outputs = case.expect().with_alternatives().map(|expect| {
            let output = expect.output().or(expect.stdout());
            ("sha256", expect.sha256(), output)
        });
        let input = ("input_sha256", case.input_sha256(), case.input());
        for (key, digest, bytes) in outputs.chain([input]) {
            if let Some((digest, bytes)) = digest.zip(bytes)
                && let Some(actual) = suite.loaded.bytes(bytes).map(sha256)
                && actual != digest
            {
                let id = case.id();
                let fault = format!("`{key}` does not match its bytes, which hash to {actual}");
                faults.push(format!("case `{id}`: {fault}: correct one of them"));
            }
        }
    }
    faults
}

fn limits(suite: &Checked<'_>) -> Vec<String> {
    let faults = |limit| faults_of_limit(suite, limit);
    suite.definition.limits().iter().flat_map(faults).collect()
}

fn faults_of_limit(suite: &Checked<'_>, limit: &Limit) -> Vec<String> {
    let id = &limit.id;
    let past = limit.value.saturating_add(1);
    let probes = |at: u64| {
        suite.cases.iter().filter(move |case| {
            case.limit()
                .is_some_and(|probe| probe.id == *id && probe.at == at)
        })
    };
    let sent = |case: &Case| {
        compact(&(
            case.input(),
            case.args(),
            case.files(),
            case.git(),
            case.declared(),
            case.params(),
            case.listed_steps(),
        ))
    };
    let mut faults = Vec::new();
    if probes(limit.value).any(|within| probes(past).any(|beyond| sent(within) == sent(beyond))) {
        faults.push(format!(
            "limit `{id}` has cases at N and N+1 that send the same: make one larger"
        ));
    }
    for (at, is_allowed, wanted) in [
        (limit.value, true, "N that is accepted"),
        (past, false, "N+1 that may be refused"),
    ] {
        let fits = |case: &Case| {
            case.check().is_some() || case.expect().accepts(suite.definition) == is_allowed
        };
        if !probes(at).any(fits) {
            let key = format!(r#""limit": {{"id": "{id}", "at": {at}}}"#);
            faults.push(format!(
                "limit `{id}` has no case at {wanted}: add one with {key}"
            ));
        }
    }
    faults
}

fn canaries(suite: &Checked<'_>) -> Vec<String> {
    let mut faults = Vec::new();
    for case in &suite.cases {
        for canary in case.canaries() {
            for fault in faults_of_canary(suite, case, canary) {
                faults.push(format!("case `{}`: canary `{canary}` {fault}", case.id()));
            }
        }
    }
    faults
}

fn faults_of_canary(suite: &Checked<'_>, case: &Case, canary: &String) -> Vec<&'static str> {
    let holds = |bytes: &Bytes| {
        let resolved = suite.loaded.bytes(bytes).unwrap_or_default();
        memchr::memmem::find(&resolved, canary.as_bytes()).is_some()
    };
    let in_bytes = |bytes: &Bytes| holds(bytes) || bytes.leaves().into_iter().any(holds);
    let quoted = compact(canary);
    let in_json = |text: String| text.contains(&quoted[1..quoted.len() - 1]);

    let mut faults = Vec::new();
    let structured = compact(&(case.declared(), case.params(), case.listed_steps()));
    let is_planted = case.sent_bytes().any(in_bytes)
        || case.files().keys().any(|path| path.contains(canary))
        || in_json(structured);
    if !is_planted {
        faults.push("is planted nowhere: put it in what the case sends");
    }
    if !case.expect().forbidden().contains(canary) {
        faults.push("is not asserted absent: add it to `expect.forbidden`");
    }
    let mut demanded = case.expect().with_alternatives().map(|expect| {
        (
            expect.value(),
            expect.code(),
            expect.diagnostics(),
            expect.symbols(),
            expect.custom(),
        )
    });
    if case.expected_bytes().any(in_bytes) || demanded.any(|demands| in_json(compact(&demands))) {
        faults.push("is in the case's own expectation, so no answer can pass: remove it there");
    }
    faults
}

fn compact(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a case is JSON")
}

/// Without a neighbour, an implementation that refuses everything would satisfy a clause.
fn neighbours(suite: &Checked<'_>) -> Vec<String> {
    fn topics(case: &Case) -> impl Iterator<Item = (Seam, Option<&str>, &String)> {
        let asked = case.kind().or(case.operation());
        let clauses = case.clauses().iter();
        clauses.map(move |clause| (case.seam(), asked, clause))
    }
    let cases = || suite.cases.iter();
    let mut accepted: BTreeMap<_, BTreeSet<&[String]>> = BTreeMap::new();
    for case in cases().filter(|case| case.is_acceptance(suite.definition)) {
        for topic in topics(case) {
            accepted.entry(topic).or_default().insert(case.requires());
        }
    }
    let mut faults = Vec::new();
    for case in cases().filter(|case| case.is_refusal(suite.definition)) {
        let needs = topics(case).filter_map(|topic| accepted.get(&topic));
        let is_required = |capability| case.requires().contains(capability);
        if !needs.flatten().any(|needs| needs.iter().all(is_required)) {
            faults.push(format!(
                "case `{}` is a refusal with no accepted neighbour: add a {} case that cites `{}`, \
                 is accepted, and requires no more",
                case.id(),
                case.seam(),
                case.clauses()[0]
            ));
        }
    }
    faults
}
