//! What a monitor must be, after the deeds so far.

use plumbline::suite::Stop;
use serde_json::json;

use crate::api::{Api, Checked, Handle, RECORD, number};

/// An update goes from one to the other, so that every second one undoes the last.
const NAMES: [&str; 2] = ["first", "second"];

pub(super) struct Monitor {
    pub handle: Handle,
    /// The numbers of its readings.
    pub readings: Vec<u64>,
    pub retirements: usize,
    /// It reads the records that are counted.
    witness: Handle,
    /// How many of them it has acknowledged.
    hidden: usize,
    /// It reads everything.
    browser: Handle,
    changes: usize,
    updates: usize,
    is_paused: bool,
}

impl Monitor {
    pub fn new(api: &mut Api<'_, '_>, id: &str) -> Result<Self, Stop> {
        let settings = json!({ "id": id, "name": NAMES[0], "owner": format!("agent:{id}") });
        let handle = api.monitor(settings)?;
        let counted = ["configured", "subscription_retired"].map(|name| format!("{RECORD}{name}"));
        let mut monitor = Self {
            witness: api.subscribe(&handle, json!({ "filter": { "types": counted } }))?,
            browser: api.subscribe(&handle, json!({}))?,
            handle,
            readings: Vec::new(),
            retirements: 0,
            hidden: 0,
            changes: 1,
            updates: 0,
            is_paused: false,
        };
        monitor.pause_or_resume(api)?;
        monitor.pause_or_resume(api)?;
        Ok(monitor)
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
        self.updates += 1;
        self.changes += 1;
        let patch = json!({ "patch": { "name": NAMES[self.updates % 2] } });
        let reply = api.post(&self.handle, "update", patch)?.is(200)?;
        let record = api.record(&self.witness, &reply["seq"])?;
        let diff = record["data"]["payload"]["diff"].to_string();
        demand!(
            diff.contains("name"),
            "the diff of an update leaves out a member that changed"
        );
        Ok(())
    }

    /// Its own two subscriptions go to the last reading, which hides records from them.
    pub fn catch_up(&mut self, api: &mut Api<'_, '_>) -> Checked {
        let last = self.readings[self.readings.len() - 1];
        let earlier = api.pull(&self.witness, "limit=200")?.numbers();
        self.hidden = earlier.iter().filter(|number| **number < last).count();
        for subscription in [&self.witness, &self.browser] {
            api.ack(subscription, last)?.is(200)?;
        }
        Ok(())
    }

    pub fn retire(&self, api: &mut Api<'_, '_>) -> Checked {
        api.post(&self.handle, "retire", json!({}))?
            .is(200)
            .map(drop)
    }

    pub fn look(&self, api: &mut Api<'_, '_>, active_readers: usize) -> Checked {
        let settings = json!({ "name": NAMES[self.updates % 2], "active": !self.is_paused });
        let head = api.get(&self.handle, "")?.shows(200, &settings)?["head"].take();
        let last = api.pull(&self.browser, &format!("cursor={head}&limit=1"))?;
        demand!(
            json!(last.numbers()) == json!([head]),
            "`head` is no number of this monitor's"
        );
        let state = json!({
            "live": { "reason": self.is_paused.then_some("paused") },
            "counters": { "subscriptions_active?": active_readers + 2 },
        });
        api.get(&self.handle, "state")?.shows(200, &state)?;
        demand!(
            api.pull(&self.witness, "limit=200")?.observations.len()
                == self.changes + self.retirements - self.hidden,
            "the log has not one record for each change and each retirement"
        );
        Ok(())
    }
}
