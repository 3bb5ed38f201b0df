//! The one log that all monitors share.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::observation::Observation;
use super::vocabulary::kind;

type Subjects = BTreeMap<String, BTreeSet<String>>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Log {
    /// In order of seq.
    pub records: Vec<Observation>,
    pub last_seq: u64,
    pub compacted_through: u64,
    /// For each monitor, the highest of its seqs that compaction has dropped.
    pub dropped_through: BTreeMap<String, u64>,
    /// For each monitor, the subjects that it has published. Compaction leaves them (MP-084). They are kept under
    /// either release, so that a state file can pass from one to the other.
    #[serde(default)]
    pub subjects: Subjects,
}

impl Log {
    pub fn append(&mut self, observation: Observation) -> u64 {
        self.last_seq = observation.seq;
        note_subject(&mut self.subjects, &observation);
        self.records.push(observation);
        self.last_seq
    }

    pub fn has_published(&self, monitor: &str, subject: &str) -> bool {
        self.subjects
            .get(monitor)
            .is_some_and(|subjects| subjects.contains(subject))
    }

    /// Adds the subjects of the retained records, for a state file that is older than their list.
    pub fn recover_subjects(&mut self) {
        self.records
            .iter()
            .for_each(|record| note_subject(&mut self.subjects, record));
    }

    /// A monitor's observations from `start` on, inclusive.
    pub fn since<'a>(
        &'a self,
        monitor: &'a str,
        start: u64,
    ) -> impl DoubleEndedIterator<Item = &'a Observation> {
        let first = self
            .records
            .partition_point(|observation| observation.seq < start);
        self.records[first..]
            .iter()
            .filter(move |observation| observation.monitor == monitor)
    }

    pub fn head(&self, monitor: &str) -> u64 {
        let retained = self
            .since(monitor, 0)
            .next_back()
            .map(|observation| observation.seq);
        retained
            .or_else(|| self.dropped_through.get(monitor).copied())
            .unwrap_or(0)
    }

    pub fn floor(&self) -> u64 {
        if self.last_seq == 0 {
            0
        } else {
            self.compacted_through + 1
        }
    }

    /// Whether a reader of `monitor` at `cursor` has lost something to compaction.
    pub fn has_overtaken(&self, monitor: &str, cursor: u64) -> bool {
        self.dropped_through
            .get(monitor)
            .is_some_and(|&dropped| cursor <= dropped)
    }

    /// Drops everything up to and including `upto_seq`, and returns how many records that was.
    pub fn compact(&mut self, upto_seq: u64) -> usize {
        // A floor beyond the end would put future observations under it.
        self.compacted_through = upto_seq.min(self.last_seq).max(self.compacted_through);
        let count = self
            .records
            .partition_point(|observation| observation.seq <= upto_seq);
        self.dropped_through.extend(
            self.records
                .drain(..count)
                .map(|dropped| (dropped.monitor, dropped.seq)),
        );
        count
    }
}

/// A protocol type makes no subject claimable, even if the owner published it.
fn note_subject(subjects: &mut Subjects, record: &Observation) {
    if let Some(subject) = record
        .subject
        .as_ref()
        .filter(|_| !kind::ALL.contains(&record.kind.as_str()))
    {
        subjects
            .entry(record.monitor.clone())
            .or_default()
            .insert(subject.clone());
    }
}
