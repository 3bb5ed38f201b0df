//! Checks that find a suite too weak, or at odds with itself, without running anything.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::{Globs, json, sha256_hex};
use crate::model::{Bytes, Case, Contents, Level};
use crate::seams::script::LoadedSuite;

/// A weakness in a suite.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Finding {
    /// The check that found it.
    pub check: &'static str,
    /// What is wrong, and what to do.
    pub message: String,
}

type General = fn(&Contents) -> Vec<String>;

/// Runs the checks that every suite gets, then the suite's own. It gives their findings and `more`, less any that are waived.
pub fn self_check(suite: &LoadedSuite, more: Vec<Finding>) -> Vec<Finding> {
    let general: [(&str, General); 7] = [
        ("clauses", clauses),
        ("capabilities", capabilities),
        ("profiles", profiles),
        ("digests", digests),
        ("limits", limits),
        ("canaries", canaries),
        ("neighbours", neighbours),
    ];
    let own = suite.script.self_check.map(|run| ("suite", run(suite)));
    let found = general
        .into_iter()
        .map(|(check, run)| (check, run(&suite.contents)))
        .chain(own);
    let findings = found.flat_map(|(check, messages)| {
        messages
            .into_iter()
            .map(move |message| Finding { check, message })
    });
    waive(findings.chain(more).collect(), &suite.contents)
}

/// A waiver that covers nothing is a finding itself, so that none outlives its cause.
fn waive(mut findings: Vec<Finding>, suite: &Contents) -> Vec<Finding> {
    let mut idle = Vec::new();
    for waiver in suite
        .definition
        .waivers
        .iter()
        .filter(|waiver| !waiver.is_of_wire())
    {
        let (only, before) = (Globs::new(&waiver.only), findings.len());
        // A message names first what it is about.
        let is_about =
            |finding: &Finding| only.selects(finding.message.split('`').nth(1).unwrap_or_default());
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

fn clauses(suite: &Contents) -> Vec<String> {
    let cited: BTreeSet<&String> = suite
        .cases
        .iter()
        .filter(|case| case.unavailable.is_none())
        .flat_map(|case| &*case.clauses)
        .collect();
    let faults = suite.definition.clauses.iter().filter_map(|clause| {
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

fn capabilities(suite: &Contents) -> Vec<String> {
    let required: BTreeSet<&String> = suite.cases.iter().flat_map(|case| &case.requires).collect();
    let mut faults = Vec::new();
    for capability in &suite.definition.capabilities {
        if capability.reason.trim().is_empty() {
            faults.push(format!(
                "capability `{}` has no reason: say why an implementation may lack it",
                capability.id
            ));
        }
        if !required.contains(&capability.id) {
            faults.push(format!(
                "capability `{}` has no case: require it in one, or remove it",
                capability.id
            ));
        }
    }
    faults
}

fn profiles(suite: &Contents) -> Vec<String> {
    let mut faults = Vec::new();
    for profile in &suite.definition.profiles {
        for glob in profile.include.iter().chain(&profile.exclude) {
            let matcher = Globs::new([glob]);
            if !suite.cases.iter().any(|case| matcher.matches(&case.id)) {
                faults.push(format!(
                    "in profile `{}`, `{glob}` matches no case: correct or remove it",
                    profile.id
                ));
            }
        }
        for tag in profile.tags.iter().chain(&profile.exclude_tags) {
            if !suite.cases.iter().any(|case| case.tags.contains(tag)) {
                faults.push(format!(
                    "in profile `{}`, no case has the tag `{tag}`: correct or remove it",
                    profile.id
                ));
            }
        }
    }
    faults
}

fn digests(suite: &Contents) -> Vec<String> {
    let mut faults = Vec::new();
    for case in &suite.cases {
        let outputs = case.expect.with_alternatives().map(|expect| {
            (
                "sha256",
                &expect.sha256,
                expect.output.as_ref().or(expect.stdout.as_ref()),
            )
        });
        for (key, digest, bytes) in
            outputs.chain([("input_sha256", &case.input_sha256, case.input.as_ref())])
        {
            let (Some(digest), Some(bytes)) = (&**digest, bytes) else {
                continue;
            };
            if let Some(actual) = suite
                .bytes(bytes)
                .map(sha256_hex)
                .filter(|actual| actual != digest)
            {
                faults.push(format!(
                    "case `{}`: `{key}` does not match its bytes, which hash to {actual}: correct one of them",
                    case.id
                ));
            }
        }
    }
    faults
}

fn limits(suite: &Contents) -> Vec<String> {
    let mut faults = Vec::new();
    for limit in &suite.definition.limits {
        let sent_at = |at: u64| {
            let probes = move |case: &&Case| {
                case.limit
                    .as_ref()
                    .is_some_and(|probe| probe.id == limit.id && probe.at == at)
            };
            suite.cases.iter().filter(probes).map(|case| {
                (
                    &case.input,
                    &case.args,
                    &case.files,
                    &case.git,
                    &case.declared,
                    &case.requests,
                )
            })
        };
        if sent_at(limit.value)
            .any(|sent| sent_at(limit.value.saturating_add(1)).any(|past| past == sent))
        {
            faults.push(format!(
                "limit `{}` has cases at N and N+1 that send the same: make one larger",
                limit.id
            ));
        }
        for (at, name, allowed) in [
            (limit.value, "N", true),
            (limit.value.saturating_add(1), "N+1", false),
        ] {
            let probes = |case: &&Case| {
                case.limit
                    .as_ref()
                    .is_some_and(|probe| probe.id == limit.id && probe.at == at)
            };
            let fits = |case: &Case| {
                case.check.is_some()
                    || if allowed {
                        case.expect.accepts(&suite.definition)
                    } else {
                        !case.expect.accepts(&suite.definition)
                    }
            };
            if !suite.cases.iter().filter(probes).any(fits) {
                let outcome = if allowed {
                    "is accepted"
                } else {
                    "may be refused"
                };
                faults.push(format!(
                    "limit `{0}` has no case at {name} that {outcome}: add one with \"limit\": {{\"id\": \"{0}\", \"at\": {at}}}",
                    limit.id
                ));
            }
        }
    }
    faults
}

fn canaries(suite: &Contents) -> Vec<String> {
    let mut faults = Vec::new();
    for (case, canary) in suite
        .cases
        .iter()
        .flat_map(|case| case.canaries.iter().map(move |canary| (case, canary)))
    {
        let mut fault =
            |what: &str| faults.push(format!("case `{}`: canary `{canary}` {what}", case.id));
        let in_bytes = |bytes: &Bytes| {
            let holds = |bytes: &Bytes| {
                suite
                    .bytes(bytes)
                    .is_some_and(|bytes| memchr::memmem::find(&bytes, canary.as_bytes()).is_some())
            };
            let mut found = holds(bytes);
            bytes.each_leaf(&mut |leaf| found |= holds(leaf));
            found
        };
        let quoted = json::compact(canary);
        let in_json = |text: String| text.contains(&quoted[1..quoted.len() - 1]);
        let in_paths = case.files.keys().any(|path| path.contains(canary));
        if !(case.sent_bytes().any(in_bytes)
            || in_paths
            || in_json(json::compact(&(
                &case.declared,
                &case.requests,
                &case.params,
                &case.steps,
            ))))
        {
            fault("is planted nowhere: put it in what the case sends");
        }
        if !case.expect.forbidden.contains(canary) {
            fault("is not asserted absent: add it to `expect.forbidden`");
        }
        let mut demanded = case.expect.with_alternatives().map(|expect| {
            (
                &expect.value,
                &expect.code,
                &expect.diagnostics,
                &expect.symbols,
                &expect.custom,
            )
        });
        if case.expected_bytes().any(in_bytes)
            || demanded.any(|demands| in_json(json::compact(&demands)))
        {
            fault("is in the case's own expectation, so no answer can pass: remove it there");
        }
    }
    faults
}

/// Without a neighbour, an implementation that refuses everything would satisfy a clause.
fn neighbours(suite: &Contents) -> Vec<String> {
    let mut accepted: BTreeMap<_, BTreeSet<&[String]>> = BTreeMap::new();
    for case in suite
        .cases
        .iter()
        .filter(|case| case.is_acceptance(&suite.definition))
    {
        for clause in &*case.clauses {
            accepted
                .entry((
                    case.seam,
                    case.kind.as_ref().or(case.operation.as_ref()),
                    clause,
                ))
                .or_default()
                .insert(&case.requires);
        }
    }
    let lonely = suite
        .cases
        .iter()
        .filter(|case| case.is_refusal(&suite.definition))
        .filter(|case| {
            let mut needs = case
                .clauses
                .iter()
                .filter_map(|clause| {
                    accepted.get(&(
                        case.seam,
                        case.kind.as_ref().or(case.operation.as_ref()),
                        clause,
                    ))
                })
                .flatten();
            !needs.any(|needs| {
                needs
                    .iter()
                    .all(|capability| case.requires.contains(capability))
            })
        });
    lonely
        .map(|case| {
            format!(
                "case `{}` is a refusal with no accepted neighbour: add a {} case that cites `{}`, is accepted, and requires no more",
                case.id, case.seam, case.clauses[0]
            )
        })
        .collect()
}
