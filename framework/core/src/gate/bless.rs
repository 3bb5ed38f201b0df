//! Records a run in its baseline.

use std::collections::HashSet;

use super::excuses::Excuses;
use super::layout;
use super::standing::{Standing, standing, telling_attempts, unjudged_answer};
use crate::base::output::Output;
use crate::base::{Error, Result, count, disk, steady};
use crate::load::baseline::{destination, open, shown};
use crate::model::baseline::{Baseline, Entry, Recorded, Section, cause_in};
use crate::model::fingerprint::listed_id;
use crate::model::report::{CaseResult, Run, Status};
use crate::model::{Contents, Selector, Settings};

/// In the reason of a skip, what comes before the reason that the case had as a failure.
const BEFORE: &str = "; as a failure: ";

/// Records a run over any earlier baseline, writes the file, and gives what the run is now judged
/// against.
pub(super) fn bless(
    run: &mut Run,
    suite: &Contents,
    settings: &Settings,
) -> Result<Option<Baseline>> {
    if settings.prune && !run.selection.is_empty() {
        let message = "nothing was written: pruning would forget cases outside the selection";
        return Err(Error::new(message, "prune in a run of all the cases"));
    }
    let path = destination(settings)?;
    let output = Output::updating(path)?;
    // Another shard may have blessed since this run began.
    let _lock = disk::lock_folder(path)?;
    let earlier = open(settings, suite, &run.profile)?;
    let is_conclusive = |case: &CaseResult| {
        matches!(case.status, Status::Pass | Status::Fail) || settings.flaky && case.details().flaky
    };
    if !run.cases.iter().any(is_conclusive) {
        let warning = "the baseline was not written, since no case passed or failed";
        run.warnings.push(warning.to_owned());
        return Ok(earlier);
    }
    let mut baseline = earlier.unwrap_or_default();
    baseline.path = shown(path);
    baseline.label.clone_from(&settings.label);
    let is_first = baseline
        .sections()
        .all(|section| section.profiles.is_empty());
    if settings.label.is_none() || baseline.suite_version.is_empty() {
        baseline.suite_version.clone_from(&run.suite.version);
    }
    let (section, common) = match &settings.label {
        Some(label) => (
            baseline.labels.entry(label.clone()).or_default(),
            Some(&baseline.common),
        ),
        None => (&mut baseline.common, None),
    };
    check_profile(section, run, suite).map_err(|fault| fault.at(shown(path)))?;
    let mut recorder = Recorder {
        suite,
        settings,
        common,
        excuses: Excuses::new(&settings.excuses, &suite.cases),
        unsteady: Vec::new(),
    };
    section.profiles.insert(run.profile.id.clone());
    section.by_case.resize(run.cases.len(), None);
    for (case, (result, slot)) in run.cases.iter().zip(&mut section.by_case).enumerate() {
        recorder.record(case, result, slot);
    }
    recorder
        .check_reasons(section)
        .map_err(|fault| fault.at(shown(path)))?;
    recorder.account_for_absent(section, is_first);
    for (case, terms) in &run.contracts {
        section.contracts.insert(case.clone(), terms.clone());
        if common.is_some_and(|common| common.contracts.get(case) == Some(terms)) {
            section.contracts.remove(case);
        }
    }
    run.warnings.extend(recorder.warnings());

    output.write_json_text(&layout::text(&baseline, &run.suite.name))?;
    let path = &baseline.path;
    let warning = format!("this run was recorded in {path}; review and commit it");
    run.warnings.push(warning);
    Ok(Some(baseline))
}

/// One case may rightly pass under one profile and fail under another that compares otherwise.
fn check_profile(section: &Section, run: &Run, suite: &Contents) -> Result<()> {
    let blessed = section
        .profiles
        .iter()
        .filter_map(|id| suite.definition.profile(Some(id)).ok());
    for other in blessed.filter(|other| other.comparisons != run.profile.comparisons) {
        let selector = Selector::of(&other);
        let mut cases = run.cases.iter().zip(suite.cases.outlines());
        if cases.any(|(result, (id, case))| result.selected() && selector.selects(id, case)) {
            let message = format!(
                "it was blessed under the profile `{}`, which compares otherwise",
                other.id
            );
            return Err(Error::new(
                message,
                "bless this profile in another file, or with --label",
            ));
        }
    }
    Ok(())
}

struct Recorder<'a> {
    suite: &'a Contents,
    settings: &'a Settings,
    /// Under a label: the entries that hold without it.
    common: Option<&'a Section>,
    excuses: Excuses<'a>,
    /// The cases that could not be recorded.
    unsteady: Vec<String>,
}

impl Recorder<'_> {
    /// A result that says nothing of the implementation leaves the earlier entry in its slot.
    fn record(&mut self, case: usize, result: &CaseResult, slot: &mut Option<Entry>) {
        if result.is_unavailable() {
            *slot = None;
        }
        if !result.is_telling() || result.is_unavailable() {
            return;
        }
        let common = self.common.and_then(|common| common.entry(case));
        let Some(mut entry) = self.entry_for(result, slot.as_ref().or(common)) else {
            self.unsteady.push(result.id.to_string());
            return;
        };
        let written = self.suite.cases.at(case);
        entry.fingerprint = Some(self.suite.fingerprint(&written));
        // An imported id, such as an index, may have passed to a case that has nothing to do with it.
        let is_about_it = |earlier: &&Entry| !earlier.is_changed || written.origin.is_none();
        let own = slot.as_ref().filter(is_about_it);
        entry.reason = self.reason_for(result, entry.recorded, own, common.filter(is_about_it));
        let says_the_same = |common: &Entry| {
            common.recorded == entry.recorded
                && !common.is_changed
                && standing(result, common) == Standing::Listed
                && (common.reason == entry.reason || excuse_in(own).is_none())
        };
        *slot = (!common.is_some_and(says_the_same)).then_some(entry);
    }

    fn reason_for(
        &mut self,
        result: &CaseResult,
        recorded: Recorded,
        own: Option<&Entry>,
        common: Option<&Entry>,
    ) -> String {
        let of_skip = result.details().reason.as_deref().unwrap_or_default();
        match (recorded, own) {
            (Recorded::Pass, _) => String::new(),
            (Recorded::Skip, Some(own))
                if own.reason.starts_with(&format!("{of_skip}{BEFORE}")) =>
            {
                own.reason.clone()
            }
            (Recorded::Skip, _) => match excuse_in(own) {
                Some(earlier) => format!("{of_skip}{BEFORE}{earlier}"),
                None => of_skip.to_owned(),
            },
            _ => {
                let listed = self.excuses.reason_for(&result.id);
                let given = listed.or(self.settings.reason.as_ref()).map(String::as_str);
                excuse_in(own)
                    .or(given)
                    .or(excuse_in(common))
                    .unwrap_or_default()
                    .to_owned()
            }
        }
    }

    /// `None` if the result is not steady enough to be listed.
    fn entry_for(&self, result: &CaseResult, before: Option<&Entry>) -> Option<Entry> {
        let details = result.details();
        let mut entry = Entry {
            id: result.id.to_string(),
            recorded: result.status.into(),
            ..Entry::default()
        };
        let was_flaky = before.is_some_and(|before| before.recorded == Recorded::Flaky);
        let passed_or_failed =
            matches!(result.status, Status::Pass | Status::Fail) || details.flaky;
        match result.status {
            _ if passed_or_failed && (self.settings.flaky || was_flaky) => {
                entry.recorded = Recorded::Flaky;
            }
            Status::Fail => {
                entry.kind = details.kind;
                entry.observed = Some(pinned_answer(result, before)?);
            }
            Status::Unverifiable if !result.was_judged() => return None,
            Status::Unverifiable => {
                entry.cause = details.reason.as_deref().map(cause_in);
                entry.observed = unjudged_answer(result).cloned();
            }
            Status::Pass | Status::Skip => {}
        }
        Some(entry)
    }

    fn check_reasons(&self, section: &Section) -> Result<()> {
        let is_unexplained =
            |entry: &&Entry| entry.recorded != Recorded::Pass && entry.reason.trim().is_empty();
        let mut unexplained = section.entries().filter(is_unexplained);
        let Some(first) = unexplained.next().map(|entry| &entry.id) else {
            return Ok(());
        };
        let all = count(1 + unexplained.count(), "new failure");
        let message =
            format!("nothing was written: no reason is given for {all}, the first being `{first}`");
        let help = if self.settings.excuses.is_empty() {
            format!("say why they are accepted: {}", self.settings.hints.bless)
        } else {
            let note = self.excuses.needless().map(|note| format!("; {note}"));
            let note = note.unwrap_or_default();
            format!("add them to the skip list, or give a reason beside it{note}")
        };
        Err(Error::new(message, help))
    }

    /// A case that is gone may only show that the corpus is incomplete, so it is forgotten only by
    /// pruning. A first bless takes the corpus as it is.
    fn account_for_absent(&self, section: &mut Section, is_first: bool) {
        let prunes = self.settings.prune;
        let accepted = std::mem::take(&mut section.absent);
        let lacking = self.suite.corpus.iter().flat_map(|corpus| &corpus.lacking);
        for pinned in lacking {
            if prunes || is_first || pinned.is_changed || accepted.contains(&pinned.id) {
                section.absent.insert(pinned.id.clone());
            }
        }
        for orphan in self.common.iter().flat_map(|common| &common.orphans) {
            let id = listed_id(&orphan.id);
            if prunes || accepted.contains(&id) {
                section.absent.insert(id);
            }
        }
        if prunes {
            section.orphans.clear();
        }
        // Another case may have moved to the id of one that is gone.
        let taken: HashSet<_> = section
            .by_case
            .iter()
            .flatten()
            .map(|entry| listed_id(&entry.id))
            .collect();
        for orphan in &mut section.orphans {
            if taken.contains(&listed_id(&orphan.id)) {
                orphan
                    .id
                    .extend(["~", orphan.fingerprint.as_deref().unwrap_or_default()]);
            }
        }
    }

    fn warnings(&self) -> impl Iterator<Item = String> + use<> {
        let unsteady = self.unsteady.first().map(|first| {
            let cases = count(self.unsteady.len(), "case");
            format!(
                "{cases} cannot be blessed, being flaky, never attempted, or different on each \
                 attempt. The first is `{first}`. To let a case pass or fail, bless it alone with \
                 --flaky (PLUMBLINE_FLAKY=1 under a test runner)"
            )
        });
        self.excuses.needless().into_iter().chain(unsteady)
    }
}

/// The reason for which someone accepted a failure of the case.
fn excuse_in(entry: Option<&Entry>) -> Option<&str> {
    match entry?.recorded {
        Recorded::Pass => None,
        Recorded::Skip => Some(entry?.reason.split_once(BEFORE)?.1),
        _ => Some(&entry?.reason),
    }
}

/// What every attempt answered.
fn pinned_answer(result: &CaseResult, before: Option<&Entry>) -> Option<String> {
    let attempts = telling_attempts(result);
    if let Some(before) = before
        && !before.is_of_version_1()
        && attempts.iter().all(|attempt| before.pins(attempt))
    {
        return before.observed.clone();
    }
    let (first, last) = attempts.first().zip(attempts.last())?;
    let common = steady::common(first.whole_answer(), last.whole_answer());
    common.filter(|_| first.kind == last.kind)
}
