//! One case that did not pass, in full.

use std::collections::HashMap;

use super::{BAD, GOOD, UNSURE, paint, tail};
use crate::base::escape::{line, shorten};
use crate::model::report::{Attempt, CaseResult, Exchange, Kind, Run, Status};

const LOG_LINES: usize = 20;
const FAULTS_SHOWN: usize = 10;
const EXCHANGES_SHOWN: usize = 2;
const EXCHANGE_CHARACTERS: usize = 300;

/// A word for what happened to a case, in its colour.
pub fn label(case: &CaseResult) -> String {
    if case.details().stale.is_some() {
        return paint(BAD, "STALE");
    }
    match case.status {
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

/// What shows that a case did not pass for the same cause as another. One wrong answer, such as
/// `false`, may have many causes, so it shows nothing.
fn cause_of(case: &CaseResult) -> Option<String> {
    let details = case.details();
    let exception = details
        .attempts
        .last()
        .and_then(|last| last.answer.as_ref());
    match details.kind {
        None => Some(headline(case)),
        Some(_) if details.breaks.is_some() => Some(headline(case)),
        Some(Kind::Crash) => exception.cloned(),
        Some(_) => None,
    }
}

/// Gathers the cases that did not pass for one and the same cause, in order of the first of each.
/// A case that cites the broken clause leads its group.
pub fn by_cause(cases: Vec<&CaseResult>) -> Vec<Vec<&CaseResult>> {
    let mut groups: Vec<Vec<&CaseResult>> = Vec::new();
    let mut places = HashMap::new();
    for case in cases {
        let details = case.details();
        let mut at = groups.len();
        if let Some(cause) = cause_of(case) {
            let key = (cause, label(case), &details.breaks, &details.stale);
            at = *places.entry(key).or_insert(at);
        }
        groups.resize_with(groups.len().max(at + 1), Vec::new);
        groups[at].push(case);
    }
    let is_bystander = |case: &mut &CaseResult| {
        let broken = case.details().breaks.as_ref();
        broken.is_some_and(|broken| !case.clauses.contains(broken))
    };
    for group in &mut groups {
        let bystanders: Vec<_> = group.extract_if(.., is_bystander).collect();
        group.extend(bystanders);
    }
    groups
}

/// The clause, the input, the diff, the log and the command that reruns the case.
pub fn failure(case: &CaseResult, run: &Run) -> String {
    let details = case.details();
    let mut lines = Vec::new();
    let headline = headline(case);
    if !headline.is_empty() {
        lines.push(row("result", &headline));
    }
    if let Some(stale) = &details.stale {
        lines.extend([field("baseline", stale), field("update", &run.bless)]);
    }
    if let Some(reason) = &details.baseline_reason {
        lines.push(field("known", reason));
    }
    for clause in run.clauses_of(case) {
        let text = format!("{} ({}) {}", clause.id, clause.level, clause.text);
        lines.push(field("clause", &text));
        let under = details
            .attempts
            .last()
            .and_then(|last| last.under.as_deref());
        let mut revisions = under.into_iter().flat_map(|ways| ways.split(", "));
        let wording = revisions.find_map(|revision| clause.revisions.get(revision));
        let source = wording.map(|own| &own.source).or(clause.source.as_ref());
        match (source, &clause.section) {
            (Some(source), Some(part)) => lines.push(field("spec", &format!("{source} ({part})"))),
            (Some(source), None) => lines.push(field("spec", source)),
            (None, _) => {}
        }
        if let Some(effect) = &clause.effect {
            lines.push(field("effect", effect));
        }
    }
    if let Some(origin) = &details.origin {
        lines.push(field("from", origin));
    }
    if let Some(input) = &details.input {
        lines.extend(field_lines("input", input));
    }
    // The repeat ran alone, so its log belongs to this case.
    let mut attempts = details.attempts.iter();
    if let Some(attempt) = attempts.rfind(|attempt| attempt.status != Status::Pass) {
        lines.extend(attempt_lines(attempt, run));
    }
    if let Some(code) = refusal_code(case) {
        let help = format!("if that is how it refuses an input, add --reject-exit {code}");
        lines.push(row("help", &help));
    }
    if let Some(rerun) = &details.rerun {
        lines.push(field("rerun", rerun));
    }
    lines.join("\n")
}

fn attempt_lines(attempt: &Attempt, run: &Run) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(arguments) = &attempt.arguments {
        lines.push(field("args", arguments));
    }
    if let Some(ways) = &attempt.under {
        lines.extend(field_lines("under", ways));
    } else if attempt.diff.is_none() {
        for (name, side) in [("expected", &attempt.expected), ("got", &attempt.observed)] {
            if let Some(side) = side {
                lines.push(field(name, side));
            }
        }
    }
    if let Some(diff) = &attempt.diff {
        lines.extend(block("diff", diff.lines().map(coloured).collect()));
    }
    let further = attempt
        .answer
        .iter()
        .flat_map(|answer| answer.lines().skip(1));
    let further = further
        .take(FAULTS_SHOWN)
        .map(|fault| line(fault).into_owned());
    lines.extend(block("also", further.collect()));
    let mut most_exchanges = EXCHANGES_SHOWN;
    if let Some(marked) = &attempt.marked {
        lines.extend(block("message", marked.lines().map(barred).collect()));
        most_exchanges = 1;
    }
    let exchanges: Vec<_> = run.evidence_of(attempt).collect();
    let mut requests = Vec::new();
    for exchange in tail(&exchanges, most_exchanges) {
        requests.extend(brief(exchange));
    }
    lines.extend(block("requests", requests));
    let log: Vec<_> = attempt.log.lines().map(barred).collect();
    lines.extend(block("log", tail(&log, LOG_LINES).to_vec()));
    lines
}

/// The exit code of a command that crashed, if nobody has said with which code it refuses.
fn refusal_code(case: &CaseResult) -> Option<u8> {
    let rerun = case.details().rerun.as_ref()?;
    let attempt = case.details().attempts.last()?;
    let is_unsaid = rerun.contains(" --command ") && !rerun.contains(" --reject-exit ");
    if !is_unsaid || attempt.kind != Some(Kind::Crash) {
        return None;
    }
    let code = attempt.observed.as_ref()?.strip_prefix("exit code ")?;
    code.parse().ok()
}

/// A named value. One of several lines is set behind a bar, so that no line of it passes for ours.
pub fn field_lines(name: &str, value: &str) -> Vec<String> {
    if !value.contains('\n') {
        return vec![field(name, value)];
    }
    let shown = |text: &str| match text.strip_suffix(' ') {
        Some(text) => barred(text) + "<U+0020>",
        None => barred(text).trim_end().to_owned(),
    };
    let mut lines: Vec<_> = value.lines().map(shown).collect();
    if !value.ends_with('\n') && !value.ends_with(" bytes)") {
        lines.push("(no final newline)".to_owned());
    }
    block(name, lines)
}

/// The same, with no styles.
pub fn plain_failure(case: &CaseResult, run: &Run) -> String {
    anstream::adapter::strip_str(&failure(case, run)).to_string()
}

/// A request and its response, a line each.
fn brief(exchange: &Exchange) -> [String; 2] {
    let short = |text: &str| line(&shorten(text.trim(), EXCHANGE_CHARACTERS)).into_owned();
    let method = line(&exchange.method);
    let url = short(&exchange.url);
    let request = format!("> {method} {url} {}", short(&exchange.body));
    let answer = short(exchange.error.as_ref().unwrap_or(&exchange.response));
    let response = match exchange.status {
        Some(status) => format!("< {status} {answer}"),
        None => format!("< {answer}"),
    };
    [request.trim_end().to_owned(), response]
}

/// The text must be escaped already.
fn row(name: &str, text: &str) -> String {
    format!("  {name:<9}{text}")
}

fn field(name: &str, value: &str) -> String {
    row(name, &line(value))
}

fn barred(text: &str) -> String {
    format!("| {}", line(text))
}

/// Rows of which only the first has the name.
fn block(name: &str, mut lines: Vec<String>) -> Vec<String> {
    for (at, text) in lines.iter_mut().enumerate() {
        *text = row(if at == 0 { name } else { "" }, text);
    }
    lines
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
