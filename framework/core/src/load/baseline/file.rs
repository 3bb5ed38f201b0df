//! A baseline as its file spells it.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Deserialize;

use super::packed::Packed;
use crate::base::json::{Document, unique_map};
use crate::base::{Error, Result};
use crate::model::Contracts;
use crate::model::baseline::{Baseline, Entry, FORMAT, Recorded, Section, Term};
use crate::model::fingerprint::listed_id;

const FIRST_FORMAT: &str = "plumbline-baseline/1";

/// A baseline, or what differs from it under one label. Every list is sorted by id.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(rename = "Baseline"))]
pub(crate) struct BaselineFile {
    /// `plumbline-baseline/2`. A label has none.
    format: Option<String>,
    /// The suite's name.
    #[serde(default)]
    suite: String,
    /// The suite's version when this was recorded.
    #[serde(default)]
    suite_version: String,
    /// The profiles that it was blessed under.
    #[serde(default)]
    profiles: BTreeSet<String>,
    /// Known failures.
    #[serde(default)]
    failures: Vec<Entry>,
    /// Cases that are known to reach no conclusion.
    #[serde(default)]
    unverifiable: Vec<Entry>,
    /// Cases that may pass or fail.
    #[serde(default)]
    flaky: Vec<Entry>,
    /// Cases that skipped.
    #[serde(default)]
    skips: Vec<Entry>,
    /// More skips, in a list for each reason that many share.
    #[serde(default)]
    skipped: Vec<Packed>,
    /// The fingerprint of each case that the baseline has seen. One that no list names passed.
    #[serde(default, deserialize_with = "unique_map")]
    seen: BTreeMap<String, String>,
    /// Cases that the run may lack, or have in another form than the suite pins.
    #[serde(default)]
    absent: BTreeSet<String>,
    /// What the implementation offered, such as a server's tools.
    #[serde(default)]
    contract: Vec<Term>,
    /// What differs under each label.
    #[serde(default, deserialize_with = "unique_map")]
    labels: BTreeMap<String, BaselineFile>,
    /// In version 1: the fingerprint of each case that passed.
    #[serde(default, deserialize_with = "unique_map")]
    passes: BTreeMap<String, String>,
    /// In version 1: more passes.
    passed: Option<Packed>,
}

/// A side of a conflict may list a case twice.
pub(super) fn read(name: &str, text: &str, suite: &str, may_repeat: bool) -> Result<Baseline> {
    let document = Document::new(name, text.as_bytes())?;
    let format = match document.check_format(FIRST_FORMAT) {
        Ok(()) => FIRST_FORMAT,
        Err(_) => FORMAT,
    };
    let mut file: BaselineFile = document.parse(format)?;
    if file.suite != suite {
        let message = format!(
            "this is a baseline for the suite `{}`, not `{suite}`",
            file.suite
        );
        let help = "keep one baseline for each suite and binding";
        return Err(Error::new(message, help).at(document.place_of(0, "suite")));
    }
    let mut labels = BTreeMap::new();
    for (label, own) in std::mem::take(&mut file.labels) {
        if own.format.is_some() || !own.labels.is_empty() {
            let message = format!("the label `{label}` has `format` or `labels` of its own");
            return Err(Error::new(message, "remove it").at(document.place_of_last(&label)));
        }
        labels.insert(label, own.into_section(document, may_repeat)?);
    }
    Ok(Baseline {
        path: name.to_owned(),
        suite_version: file.suite_version.clone(),
        common: file.into_section(document, may_repeat)?,
        labels,
        label: None,
    })
}

impl BaselineFile {
    fn into_section(mut self, document: Document<'_>, may_repeat: bool) -> Result<Section> {
        let unpack = |key: &str, list: Packed| {
            list.entries().ok_or_else(|| {
                let message = format!("a list under `{key}` is damaged");
                let help = "restore the line; or remove it, and bless again";
                Error::new(message, help).at(document.place_of(0, key))
            })
        };
        for list in self.skipped {
            self.skips.extend(unpack("skipped", list)?);
        }
        let mut passes: Vec<_> = self.passes.into_iter().map(pass).collect();
        if let Some(list) = self.passed {
            passes.extend(unpack("passed", list)?);
        }
        let mut entries = Vec::new();
        let mut ids = HashSet::new();
        for (recorded, list) in [
            (Recorded::Fail, self.failures),
            (Recorded::Unverifiable, self.unverifiable),
            (Recorded::Flaky, self.flaky),
            (Recorded::Skip, self.skips),
            (Recorded::Pass, passes),
        ] {
            for mut entry in list {
                entry.recorded = recorded;
                let id = listed_id(&entry.id);
                let seen = self.seen.remove(&id);
                entry.fingerprint = entry.fingerprint.or(seen);
                // Two packed ids may share their short hash.
                let is_repeat = !ids.insert(id) && !may_repeat && !entry.id.starts_with('\0');
                let place = || document.place_of(0, &entry.id);
                check(&entry, is_repeat).map_err(|fault| fault.at(place()))?;
                entries.push(entry);
            }
        }
        entries.extend(self.seen.into_iter().map(pass));
        let mut contracts = Contracts::new();
        for Term { case, term, is } in self.contract {
            contracts.entry(case).or_default().insert(term, is);
        }
        Ok(Section {
            contracts,
            profiles: self.profiles,
            by_case: Vec::new(),
            orphans: entries,
            absent: self.absent,
        })
    }
}

fn pass((id, fingerprint): (String, String)) -> Entry {
    Entry {
        id,
        fingerprint: Some(fingerprint),
        ..Entry::default()
    }
}

fn check(entry: &Entry, is_repeat: bool) -> Result<()> {
    let (what, help) = if is_repeat {
        ("is listed twice", "keep one entry")
    } else if entry.recorded != Recorded::Pass && entry.reason.trim().is_empty() {
        ("has no reason", "say why it is accepted")
    } else if entry.recorded != Recorded::Unverifiable && entry.cause.is_some() {
        let what = "has a `cause`, which only an entry under `unverifiable` takes";
        (what, "remove it")
    } else if (entry.recorded == Recorded::Fail) != entry.kind.is_some() {
        let what = "must have a `kind` if, and only if, it is under `failures`";
        (what, "add or remove the key")
    } else {
        return Ok(());
    };
    Err(Error::new(format!("`{}` {what}", entry.id), help))
}
