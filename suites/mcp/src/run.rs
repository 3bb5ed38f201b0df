//! Runs a check under each revision that it applies to, and makes one result of them.

use std::ops::RangeInclusive;

use plumbline::report::{Kind, Status};
use plumbline::suite::{Level, Stop, Subject};
use plumbline_mcp_protocol::{Breach, Place, Revision};

use crate::options;
use crate::pool::Pool;
use crate::probe::{ONE_SESSION, Probe, UNSPOKEN, Verdict};
use crate::survey::{self, Fault, Opened, Spoken, Survey};

/// The case that cites this takes the breaches that many cases see.
const CATCH_ALL: &str = "MCP-SHAPE";

type Check = fn(&mut Probe<'_, '_>) -> Verdict;

/// Which of a server's revisions a check runs under, and in what conversation.
#[derive(Clone)]
pub(crate) struct Scope {
    pub revisions: RangeInclusive<Revision>,
    pub choice: Choice,
    /// It changes or ends its session, or opens streams in it, so over HTTP it gets one of its own.
    pub needs_own_session: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Choice {
    Each,
    /// For a check that takes time: the stateless revision, and the newest before it.
    Newest,
    First,
    Oldest,
}

impl Scope {
    fn of<'s>(&self, survey: &'s Survey) -> Vec<&'s Spoken> {
        let mut spoken: Vec<_> = survey
            .spoken
            .iter()
            .filter(|spoken| self.revisions.contains(&spoken.revision))
            .collect();
        match self.choice {
            Choice::Each => {}
            Choice::Newest => spoken.dedup_by_key(|spoken| spoken.revision.is_stateless()),
            Choice::First => spoken.truncate(1),
            Choice::Oldest => spoken = spoken.pop().into_iter().collect(),
        }
        spoken
    }
}

/// `tour` brings about the breaches that the catch-all case will report.
pub(crate) fn run(subject: &mut Subject<'_>, scope: &Scope, check: Check, tour: Check) -> Verdict {
    let (place, pool) = (options::place(subject)?, subject.shared().get::<Pool>());
    let survey = pool
        .survey(subject, &place)
        .map_err(|fault| report(subject, named(fault)).witnessed())?;
    let mut outcomes = Vec::new();
    for spoken in scope.of(&survey) {
        let faults = attempt(
            subject,
            (&place, &pool, &survey),
            spoken,
            scope,
            (check, tour),
        );
        let lost = faults
            .first()
            .filter(|fault| is_lost(&fault.stop))
            .map(|fault| subject.blame(&fault.stop));
        outcomes.push((spoken.version.as_str(), faults));
        if lost.is_some() {
            break;
        }
    }
    if outcomes.is_empty() {
        Err(Stop::skip(UNSPOKEN))
    } else {
        conclude(subject, outcomes)
    }
}

fn is_lost(stop: &Stop) -> bool {
    matches!(stop.kind(), Some(Kind::Crash | Kind::Timeout))
}

/// A failure that names no clause is that of a request with no reply.
fn named(fault: Fault) -> Fault {
    let clause = fault
        .stop
        .broken_clause()
        .unwrap_or("MCP-ANSWER")
        .to_owned();
    Fault {
        stop: fault.stop.breaking(&clause),
        ..fault
    }
}

/// Gives all that stands against a pass, the most telling first.
fn attempt(
    subject: &mut Subject<'_>,
    (place, pool, survey): (&Place, &Pool, &Survey),
    spoken: &Spoken,
    scope: &Scope,
    (check, tour): (Check, Check),
) -> Vec<Fault> {
    let is_own = scope.needs_own_session && place.url().is_some();
    let has_one_session = survey.is_solitary && place.url().is_some();
    if is_own && has_one_session {
        return vec![Stop::skip(ONE_SESSION).into()];
    }
    let kept = (!is_own)
        .then(|| pool.take(place, spoken.asked, false))
        .flatten();
    let mut opened =
        match kept.map_or_else(|| survey::open(place, spoken.asked, subject.timeout()), Ok) {
            Ok(opened) => opened,
            Err(fault) => return vec![named(fault)],
        };
    let Opened { line, breaches, .. } = &mut opened;
    let mut probe = Probe {
        subject,
        line,
        place,
        pool,
        survey,
        spoken,
        remembered: Vec::new(),
        common: breaches.clone(),
        is_spent: false,
    };
    let verdict = check(&mut probe);
    let remembered = std::mem::take(&mut probe.remembered);
    let own_breaches = std::mem::take(&mut probe.line.watcher.breaches);
    let own = verdict.err().map(|stop| named(Fault::on(probe.line, stop)));
    let is_alive = !probe.is_spent && !own.as_ref().is_some_and(|fault| is_lost(&fault.stop));
    let seen = witnessed(&mut probe, own_breaches, is_alive.then_some(tour));
    let is_spent = probe.is_spent;
    // Its opening was answered, whatever else was.
    subject.count_answer();
    line.session()
        .into_iter()
        .filter(|id| id.len() >= 8)
        .for_each(|id| subject.conceal(id));
    let failed = own
        .as_ref()
        .filter(|fault| fault.stop.status() != Status::Skip);
    if failed.is_some() {
        // So that the repeat asks again.
        pool.memos().retain(|key, _| !remembered.contains(key));
    }
    let is_spoiled = failed.is_some_and(|fault| {
        line.is_http() || is_lost(&fault.stop) || fault.stop.status() == Status::Unverifiable
    });
    if (is_own || is_spent || is_spoiled) && !has_one_session {
        line.tidy();
    } else {
        pool.give_back(subject, place, spoken.asked, opened);
    }
    let mut faults: Vec<_> = seen.into_iter().chain(own).collect();
    faults.sort_by_key(|fault| weight(subject, &fault.stop));
    faults
}

/// A breach counts in each case that cites its clause. Any other counts if it breaks a `must`, and
/// the catch-all case does not see it too. One fault thus leaves the other cases free to judge.
fn witnessed(probe: &mut Probe<'_, '_>, own: Vec<Breach>, tour: Option<Check>) -> Vec<Fault> {
    let cited = probe.subject.case().clauses();
    let cites = |rule: &str| cited.iter().any(|clause| clause == rule);
    let is_among = |all: &[Breach], one: &Breach| {
        all.iter()
            .any(|other| (other.rule, &other.what) == (one.rule, &one.what))
    };
    let mut counted = Vec::new();
    let mut strays = Vec::new();
    let common = probe.common.iter().map(|breach| (breach.clone(), true));
    for (breach, is_common) in common.chain(own.into_iter().map(|breach| (breach, false))) {
        let is_must = is_must(probe.subject, breach.rule);
        if cites(breach.rule) || is_must && cites(CATCH_ALL) {
            counted.push(breach);
        } else if is_must && !is_common {
            strays.push(breach);
        }
    }
    if let Some(tour) = tour.filter(|_| strays.iter().any(|stray| !is_among(&probe.common, stray)))
    {
        probe.is_spent |= tour(probe).is_err();
    }
    counted.extend(
        strays
            .into_iter()
            .filter(|stray| !is_among(&probe.common, stray)),
    );
    counted.iter().map(Fault::of).collect()
}

fn is_must(subject: &Subject<'_>, rule: &str) -> bool {
    subject
        .suite()
        .definition()
        .clauses()
        .iter()
        .any(|clause| clause.id == rule && clause.level == Level::Must)
}

/// Lower is more telling.
fn weight(subject: &Subject<'_>, stop: &Stop) -> u8 {
    let rule = stop.broken_clause().unwrap_or_default();
    match stop.status() {
        _ if stop.kind() == Some(Kind::Crash) => 0,
        Status::Fail if is_must(subject, rule) => {
            2 - u8::from(
                subject.case().clauses().iter().any(|cited| cited == rule) && rule != "MCP-ANSWER",
            )
        }
        Status::Unverifiable => 3,
        Status::Fail => 4,
        _ => 5,
    }
}

/// `outcomes` has what stood against a pass under each revision.
fn conclude(subject: &mut Subject<'_>, outcomes: Vec<(&str, Vec<Fault>)>) -> Verdict {
    let is_skip = |fault: &Fault| fault.stop.status() == Status::Skip;
    let Some(worst) = outcomes
        .iter()
        .flat_map(|(_, faults)| faults)
        .min_by_key(|fault| weight(subject, &fault.stop))
        .cloned()
    else {
        return Ok(());
    };
    let judged: Vec<_> = outcomes
        .iter()
        .filter(|(_, faults)| !faults.first().is_some_and(is_skip))
        .collect();
    if is_skip(&worst) {
        return if judged.is_empty() {
            Err(worst.stop)
        } else {
            Ok(())
        };
    }
    let sharing = judged.iter().filter(|(_, faults)| {
        faults
            .iter()
            .any(|fault| fault.stop.reason() == worst.stop.reason())
    });
    let versions: Vec<_> = sharing.map(|(version, _)| *version).collect();
    let mut reasons: Vec<_> = judged
        .iter()
        .flat_map(|(_, faults)| faults)
        .map(|fault| &fault.stop)
        .filter(|stop| stop.status() == Status::Fail)
        .map(Stop::reason)
        .collect();
    reasons.sort_unstable();
    reasons.dedup();
    // A baseline that lists one fault must excuse no other behind it, nor the same under another revision.
    let is_partial = versions.len() < judged.len();
    let pinned = (reasons.len() > 1 || is_partial)
        .then(|| format!("{}; under {}", reasons.join("; "), versions.join(", ")));
    let pinned = pinned.filter(|_| worst.stop.status() == Status::Fail);
    Err(report(subject, worst).under(versions.join(", "), pinned))
}

/// Makes a fault's exchanges the case's evidence.
pub(crate) fn report(subject: &mut Subject<'_>, fault: Fault) -> Stop {
    fault
        .evidence
        .into_iter()
        .for_each(|exchange| drop(subject.record(exchange)));
    fault.stop
}
