//! One case that did not pass, in full.

use std::collections::HashMap;

use super::{BAD, GOOD, UNSURE, paint};
use crate::base::escape::{line, shorten};
use crate::model::report::{CaseResult, Exchange, Run, Status};

const LOG_LINES: usize = 20;
const EXCHANGES_SHOWN: usize = 2;
const EXCHANGE_CHARACTERS: usize = 300;

/// A word for what happened to a case, in its colour.
pub fn label(case: &CaseResult) -> String {
    match case.status {
        _ if case.details().stale.is_some() => paint(BAD, "STALE"),
        Status::Pass => paint(GOOD, "pass"),
        Status::Skip => paint(UNSURE, "skip"),
        _ if case.baselined || case.is_unavailable() => paint(UNSURE, "known"),
        Status::Fail if case.gates => paint(BAD, "FAIL"),
        Status::Fail => paint(UNSURE, "advisory"),
        Status::Unverifiable if case.details().flaky => paint(UNSURE, "FLAKY"),
        Status::Unverifiable => paint(UNSURE, "UNVERIFIABLE"),
    }
}

/// Why a case did not pass, in a line.
pub fn headline(case: &CaseResult) -> String {
    let reason = line(case.details().reason.as_deref().unwrap_or_default());
    match case.details().kind {
        Some(kind) => format!("{kind}: {reason}"),
        None if case.status == Status::Unverifiable => format!("unverifiable: {reason}"),
        None => reason.into_owned(),
    }
}

/// Gathers the cases that did not pass for one and the same reason, in order of the first of each.
/// A case that cites the broken clause leads its group.
pub fn by_cause(cases: Vec<&CaseResult>) -> Vec<Vec<&CaseResult>> {
    let (mut groups, mut places) = (Vec::<Vec<&CaseResult>>::new(), HashMap::new());
    for case in cases {
        let seen = case
            .details()
            .attempts
            .last()
            .filter(|_| case.details().breaks.is_none())
            .map(|last| (&last.observed, &last.diff));
        let cause = (
            label(case),
            headline(case),
            &case.details().breaks,
            &case.details().stale,
            seen,
        );
        let at = *places.entry(cause).or_insert(groups.len());
        groups.resize_with(groups.len().max(at + 1), Vec::new);
        groups[at].push(case);
    }
    for group in &mut groups {
        group.sort_by_key(|case| {
            case.details()
                .breaks
                .as_ref()
                .is_some_and(|broken| !case.clauses.contains(broken))
        });
    }
    groups
}

/// The clause, the input, the diff, the log and the command that reruns the case.
pub fn failure(case: &CaseResult, run: &Run) -> String {
    let mut lines = Vec::new();
    let mut field = |name: &str, value: &str| lines.push(format!("  {name:<9}{}", line(value)));
    if let Some(stale) = &case.details().stale {
        field("baseline", stale);
        field("update", &run.bless);
    }
    case.details()
        .baseline_reason
        .iter()
        .for_each(|reason| field("known", reason));
    for clause in run.clauses_of(case) {
        field(
            "clause",
            &format!("{} ({}) {}", clause.id, clause.level, clause.text),
        );
        let section = clause
            .section
            .as_ref()
            .map(|section| format!(" ({section})"))
            .unwrap_or_default();
        clause
            .source
            .iter()
            .for_each(|source| field("spec", &format!("{source}{section}")));
        clause
            .effect
            .iter()
            .for_each(|effect| field("effect", effect));
    }
    case.details()
        .origin
        .iter()
        .for_each(|origin| field("from", origin));
    lines.extend(
        case.details()
            .input
            .iter()
            .flat_map(|input| field_lines("input", input)),
    );
    // The repeat ran alone, so its log belongs to this case.
    if let Some(attempt) = case
        .details()
        .attempts
        .iter()
        .rfind(|attempt| attempt.status != Status::Pass)
    {
        lines.extend(
            attempt
                .under
                .iter()
                .flat_map(|ways| field_lines("under", ways)),
        );
        if attempt.diff.is_none() && attempt.under.is_none() {
            let sides = [("expected", &attempt.expected), ("got", &attempt.observed)];
            lines.extend(
                sides.into_iter().filter_map(|(name, side)| {
                    Some(format!("  {name:<9}{}", line(side.as_ref()?)))
                }),
            );
        }
        lines.extend(block(
            "diff",
            attempt
                .diff
                .iter()
                .flat_map(|diff| diff.lines())
                .map(coloured),
        ));
        let marked = attempt.marked.iter().flat_map(|marked| marked.lines());
        lines.extend(block(
            "message",
            marked.map(|text| format!("| {}", line(text))),
        ));
        let exchanges: Vec<_> = run.evidence_of(attempt).collect();
        lines.extend(block(
            "requests",
            exchanges[exchanges.len().saturating_sub(if attempt.marked.is_some() {
                1
            } else {
                EXCHANGES_SHOWN
            })..]
                .iter()
                .flat_map(|exchange| brief(exchange)),
        ));
        let log: Vec<_> = attempt.log.lines().collect();
        lines.extend(block(
            "log",
            log[log.len().saturating_sub(LOG_LINES)..]
                .iter()
                .map(|text| format!("| {}", line(text))),
        ));
    }
    lines.extend(refusal_code(case).map(|code| {
        format!(
            "  {:<9}if that is how it refuses an input, add --reject-exit {code}",
            "help"
        )
    }));
    lines.extend(
        case.details()
            .rerun
            .iter()
            .map(|rerun| format!("  {:<9}{}", "rerun", line(rerun))),
    );
    let headline = Some(headline(case)).filter(|headline| !headline.is_empty());
    headline
        .map(|headline| format!("  {:<9}{headline}", "result"))
        .into_iter()
        .chain(lines)
        .collect::<Vec<_>>()
        .join("\n")
}

/// The exit code of a command that crashed, if nobody has said with which code it refuses.
fn refusal_code(case: &CaseResult) -> Option<u8> {
    case.details()
        .rerun
        .as_ref()
        .filter(|rerun| rerun.contains(" --command ") && !rerun.contains(" --reject-exit "))?;
    let attempt = case
        .details()
        .attempts
        .last()
        .filter(|attempt| attempt.kind == Some(crate::model::report::Kind::Crash))?;
    attempt
        .observed
        .as_ref()?
        .strip_prefix("exit code ")?
        .parse()
        .ok()
}

/// A named value. One of several lines is set behind a bar, so that no line of it passes for ours.
pub fn field_lines(name: &str, value: &str) -> Vec<String> {
    if !value.contains('\n') {
        return block(name, [line(value).into_owned()].into_iter()).collect();
    }
    let unended = (!value.ends_with('\n') && !value.ends_with(" bytes)"))
        .then(|| "(no final newline)".to_owned());
    let shown = value.lines().map(|text| match text.strip_suffix(' ') {
        Some(text) => format!("| {}<U+0020>", line(text)),
        None => format!("| {}", line(text)).trim_end().to_owned(),
    });
    block(name, shown.chain(unended)).collect()
}

/// The same, with no styles.
pub fn plain_failure(case: &CaseResult, run: &Run) -> String {
    anstream::adapter::strip_str(&failure(case, run)).to_string()
}

/// A request and its response, a line each.
fn brief(exchange: &Exchange) -> [String; 2] {
    let short = |text: &str| line(&shorten(text.trim(), EXCHANGE_CHARACTERS)).into_owned();
    let status = exchange
        .status
        .map(|status| format!("{status} "))
        .unwrap_or_default();
    [
        format!(
            "> {} {} {}",
            line(&exchange.method),
            short(&exchange.url),
            short(&exchange.body)
        )
        .trim_end()
        .to_owned(),
        format!(
            "< {status}{}",
            short(exchange.error.as_ref().unwrap_or(&exchange.response))
        ),
    ]
}

fn block(name: &str, lines: impl Iterator<Item = String>) -> impl Iterator<Item = String> {
    lines
        .enumerate()
        .map(move |(at, text)| format!("  {:<9}{text}", if at == 0 { name } else { "" }))
}

fn coloured(text: &str) -> String {
    match text.chars().next() {
        Some('-') => paint(GOOD, line(text)),
        Some('+') => paint(BAD, line(text)),
        // A context line is a binding's text, which must not be first on the line.
        Some(' ') if text.contains(|character| !matches!(character, ' ' | '^')) => {
            format!("={}", line(&text[1..]))
        }
        _ => line(text).into_owned(),
    }
}
