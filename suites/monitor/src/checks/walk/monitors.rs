//! What a monitor must be, after the deeds so far.

use plumbline::suite::Stop;
use serde_json::json;

use crate::api::{Api, Checked, Handle, RECORD, number};

pub(super) struct Monitor {
    pub handle: Handle,
    /// The numbers of its readings.
    pub readings: Vec<u64>,
    pub retirements: usize,
    /// It reads the records that are counted.
    witness: Handle,
    changes: usize,
    version: u64,
    is_paused: bool,
}

impl Monitor {
    pub fn new(api: &mut Api<'_, '_>) -> Result<Self, Stop> {
        let handle = api.monitor(json!({ "name": "version 1" }))?;
        let counted = ["configured", "subscription_retired"].map(|name| format!("{RECORD}{name}"));
        Ok(Self {
            witness: api.subscribe(&handle, json!({ "filter": { "types": counted } }))?,
            handle,
            readings: Vec::new(),
            retirements: 0,
            changes: 1,
            version: 1,
            is_paused: false,
        })
    }

    pub fn publish(&mut self, api: &mut Api<'_, '_>, subject: &str) -> Checked {
        let about = json!({ "subject": subject });
        if self.is_paused {
            let refused = api.try_publish(&self.handle, about)?;
            return refused.refuses("UNAVAILABLE").map(drop);
        }
        let new = number(&api.publish(&self.handle, about)?);
        demand!(Some(&new) > self.readings.last(), "a number did not rise");
        self.readings.push(new);
        Ok(())
    }

    pub fn pause_or_resume(&mut self, api: &mut Api<'_, '_>) -> Checked {
        let action = if self.is_paused { "resume" } else { "pause" };
        self.is_paused = !self.is_paused;
        self.changes += 1;
        api.post(&self.handle, action, json!({}))?.is(200).map(drop)
    }

    pub fn rename(&mut self, api: &mut Api<'_, '_>) -> Checked {
        self.version += 1;
        self.changes += 1;
        let patch = json!({ "patch": { "name": format!("version {}", self.version) } });
        api.post(&self.handle, "update", patch)?.is(200).map(drop)
    }

    pub fn retire(&self, api: &mut Api<'_, '_>) -> Checked {
        api.post(&self.handle, "retire", json!({}))?
            .is(200)
            .map(drop)
    }

    pub fn look(&self, api: &mut Api<'_, '_>, active_readers: usize) -> Checked {
        let name = format!("version {}", self.version);
        let settings = json!({ "name": name, "active": !self.is_paused });
        api.get(&self.handle, "")?.shows(200, &settings)?;
        let state = json!({
            "live": { "reason": self.is_paused.then_some("paused") },
            "counters": { "subscriptions_active?": active_readers + 1 },
        });
        api.get(&self.handle, "state")?.shows(200, &state)?;
        demand!(
            api.pull(&self.witness, "limit=200")?.observations.len()
                == self.changes + self.retirements,
            "the log has not one record for each change and each retirement"
        );
        Ok(())
    }
}
