//! Answers a test runner's requests for cases and for the gate.

use std::collections::HashMap;

use anyhow::Result;
use plumbline::Error;
use plumbline::driver::{Environment, Gated, Stepwise};
use plumbline::io::lock_folder;
use plumbline::report::{self, CaseResult, ProblemKind, Report, Run, Status, Verdict};
use plumbline::suite::LoadedSuite;
use plumbline::text::line;
use serde::{Deserialize, Serialize};

use super::line::Line;

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "lowercase")]
enum Asked {
    Case {
        case: usize,
        /// The next line answers the plan's `request`.
        #[serde(default)]
        answered: bool,
    },
    Gate {
        /// Cases that the user selected, and that this process may not have been asked for.
        #[serde(default)]
        also: Vec<usize>,
    },
    Close,
}

#[derive(Serialize)]
#[serde(tag = "op", rename = "plan")]
struct Plan<'a> {
    suite: &'a str,
    name: &'a str,
    bless: bool,
    cases: Vec<PlannedCase<'a>>,
}

#[derive(Serialize)]
struct PlannedCase<'a> {
    id: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    skip: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    known: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    request: Option<String>,
}

/// What becomes of one of the host's tests.
#[derive(Serialize)]
#[serde(tag = "op", rename = "verdict")]
struct Outcome {
    status: Shown,
    #[serde(skip_serializing_if = "String::is_empty")]
    message: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    summary: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Shown {
    Pass,
    Fail,
    Skip,
    /// It did not pass, and that stops nothing.
    Known,
}

impl Outcome {
    fn new(status: Shown, message: String) -> Self {
        Self {
            status,
            message,
            summary: String::new(),
        }
    }
}

pub(super) struct Session<'a> {
    line: &'a Line,
    suite: &'a LoadedSuite,
    run: Stepwise<'a>,
    environment: Environment,
    is_blessing: bool,
    /// For each case of the plan, its index in the suite.
    cases: Vec<usize>,
    /// For each case of the suite, what its own test showed.
    shown: Vec<Option<Shown>>,
    /// Why each case has failed that has. A runner's retry does not undo that.
    failed: HashMap<usize, String>,
    /// No case has run since the gate did.
    is_gated: bool,
}

impl<'a> Session<'a> {
    pub fn new(
        line: &'a Line,
        suite: &'a LoadedSuite,
        run: Stepwise<'a>,
        environment: Environment,
        is_blessing: bool,
    ) -> Self {
        Self {
            line,
            suite,
            cases: run.selected().collect(),
            shown: vec![None; suite.cases().len()],
            run,
            environment,
            is_blessing,
            failed: HashMap::new(),
            is_gated: true,
        }
    }

    pub fn serve(mut self, name: &str) -> Result<()> {
        let ids: Vec<_> = self.suite.cases().ids().collect();
        let planned = |case: &usize| PlannedCase {
            id: ids[*case],
            skip: self.run.harmless_skip(*case),
            known: self.run.known_failure(*case),
            request: self.run.request(*case),
        };
        let suite = self.suite.definition().name();
        let cases = self.cases.iter().map(planned).collect();
        self.line.send(&Plan {
            suite,
            name,
            bless: self.is_blessing,
            cases,
        })?;
        while let Some(asked) = self.line.receive()? {
            let outcome = match asked {
                Asked::Case { case, answered } => self.case(case, answered)?,
                Asked::Gate { also } => self.gate(&also)?,
                Asked::Close if self.is_gated => Outcome::new(Shown::Pass, String::new()),
                Asked::Close => self.conclude(false)?,
            };
            if !self.line.is_abandoned() {
                self.line.send_text(&outcome)?;
            }
        }
        Ok(())
    }

    fn index_of(&self, case: usize) -> Result<usize, Error> {
        let unknown = || {
            Error::new(
                format!("the plan has no case {case}"),
                "count its cases from 0",
            )
        };
        self.cases.get(case).copied().ok_or_else(unknown)
    }

    fn case(&mut self, case: usize, is_answered: bool) -> Result<Outcome> {
        let case = self.index_of(case)?;
        if is_answered {
            self.line.take_early_reply();
        }
        let outcome = match self.failed.get(&case) {
            Some(earlier) => Outcome::new(Shown::Fail, format!("on its first attempt: {earlier}")),
            None => outcome_of(self.run.run(case), self.is_blessing),
        };
        self.line.forget_early_reply();
        if outcome.status == Shown::Fail {
            self.failed
                .entry(case)
                .or_insert_with(|| outcome.message.clone());
        }
        // A runner takes a timeout for the failure that it was told to expect, so the gate tells.
        let is_unshown = self.line.is_abandoned() && self.run.known_failure(case).is_some();
        self.shown[case] = Some(if is_unshown {
            Shown::Known
        } else {
            outcome.status
        });
        self.is_gated = false;
        Ok(outcome)
    }

    /// Asked for with no case at all, the gate runs every one.
    fn gate(&mut self, also: &[usize]) -> Result<Outcome> {
        let mut owed: Vec<_> = also
            .iter()
            .map(|case| self.index_of(*case))
            .collect::<Result<_, _>>()?;
        if owed.is_empty() && self.shown.iter().all(Option::is_none) {
            owed.clone_from(&self.cases);
        }
        for case in owed {
            if self.shown[case].is_none() && !self.line.is_abandoned() {
                self.run.run(case);
            }
        }
        self.conclude(true)
    }

    fn conclude(&mut self, is_gate: bool) -> Result<Outcome> {
        let Gated { run, refusal, .. } = self.run.gate()?;
        self.is_gated = true;
        // A filter that leaves the gate out leaves out what is wrong with the whole.
        let is_whole = is_gate || run.selection.is_empty();
        let mut faults = Vec::from_iter(refusal.map(|refusal| refusal.to_string()));
        for problem in &run.problems {
            let is_told = problem.kind == ProblemKind::NotBlessed;
            if !is_told && (is_whole || problem.kind == ProblemKind::NothingRan) {
                faults.push(line(&problem.message).into_owned());
            }
        }
        let cases = run.cases.iter().zip(&self.shown);
        let unshown = cases.filter(|(case, shown)| {
            case.verdict() != Verdict::Pass && **shown != Some(Shown::Fail)
        });
        let unshown: Vec<_> = unshown.map(|(case, _)| case).collect();
        faults.extend(failures(&unshown, &run));

        let mut summary = vec![report::plain_summary(&run)];
        if faults.is_empty() && run.verdict != Verdict::Pass {
            summary.push("the filter left out the test `gate`, which would fail".to_owned());
        }
        let report = Report::new(vec![run], Vec::new());
        summary.extend(self.environment.annotate(&report)?);
        self.write(report)?;
        Ok(Outcome {
            status: if faults.is_empty() {
                Shown::Pass
            } else {
                Shown::Fail
            },
            message: faults.join("\n"),
            summary: summary.join("\n"),
        })
    }

    /// Each binding has a process of its own, so each replaces only its own run in the report.
    fn write(&self, own: Report) -> Result<(), Error> {
        let Some(path) = self.environment.json_path() else {
            return self.environment.write(&own);
        };
        let _lock = lock_folder(path)?;
        let earlier = path.is_file().then(|| std::fs::read(path).ok()).flatten();
        let earlier = earlier.and_then(|bytes| serde_json::from_slice::<Report>(&bytes).ok());
        let mut runs = earlier.map(|report| report.runs).unwrap_or_default();
        let names = |run: &Run| (run.suite.name.clone(), run.binding.name.clone());
        runs.retain(|run| names(run) != names(&own.runs[0]));
        runs.extend(own.runs);
        self.environment.write(&Report::new(runs, Vec::new()))
    }
}

fn failures(cases: &[&CaseResult], run: &Run) -> Vec<String> {
    const MOST_SHOWN: usize = 20;
    let shown =
        |case: &&CaseResult| format!("{}\n{}", line(&case.id), report::plain_failure(case, run));
    let mut failures: Vec<_> = cases.iter().take(MOST_SHOWN).map(shown).collect();
    if cases.len() > MOST_SHOWN {
        failures.push(format!("and {} more", cases.len() - MOST_SHOWN));
    }
    failures
}

/// Under a bless no case fails by itself. The gate then shows what could not be recorded.
fn outcome_of(run: &Run, is_blessing: bool) -> Outcome {
    let case = &run.cases[0];
    let was_not_run = case.details().obstacle.is_some();
    let known = case.details().baseline_reason.as_deref();
    match case.status {
        _ if case.verdict() != Verdict::Pass && !is_blessing => {
            Outcome::new(Shown::Fail, report::plain_failure(case, run))
        }
        Status::Pass => Outcome::new(Shown::Pass, String::new()),
        Status::Skip | Status::Unverifiable if was_not_run => {
            Outcome::new(Shown::Skip, report::headline(case))
        }
        _ => Outcome::new(
            Shown::Known,
            known.map_or_else(|| report::headline(case), |reason| line(reason).into()),
        ),
    }
}
