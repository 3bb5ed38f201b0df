//! What a subscription must be given, after the deeds so far.

use std::collections::BTreeSet;

use plumbline::suite::Stop;
use serde_json::{Value, json};

use super::monitors::Monitor;
use crate::api::{Api, Checked, Handle, READING, handle, number};

pub(super) struct Reader {
    pub handle: Handle,
    pub may_act: bool,
    pub is_active: bool,
    terms: Value,
    cursor: u64,
    /// These must be flagged when they come again.
    delivered: BTreeSet<u64>,
    /// Nothing after this may be flagged.
    highest: u64,
}

impl Reader {
    pub fn new(
        api: &mut Api<'_, '_>,
        monitor: &Monitor,
        name: &str,
        may_act: bool,
    ) -> Result<Self, Stop> {
        let capabilities = &["observe", "act"][..=usize::from(may_act)];
        let terms = json!({ "subscriber": name, "capabilities": capabilities, "filter": { "types": [READING] } });
        let handle = api.subscribe(&monitor.handle, terms.clone())?;
        Ok(Self {
            cursor: handle.first_cursor().as_u64().unwrap_or_default(),
            handle,
            may_act,
            is_active: true,
            terms,
            delivered: BTreeSet::new(),
            highest: 0,
        })
    }

    /// Only the strict checks demand that they are remembered for longer.
    pub fn forget_deliveries(&mut self) {
        self.delivered.clear();
    }

    pub fn pull(&mut self, api: &mut Api<'_, '_>, monitor: &Monitor, limit: usize) -> Checked {
        if limit == 1 {
            // It must leave nothing behind.
            api.pull(&self.handle, "subjects=none")?;
        }
        let page = api.pull(&self.handle, &format!("limit={limit}"))?;
        let due = &monitor.readings[monitor.readings.partition_point(|at| *at < self.cursor)..];
        demand!(
            page.cursor == self.cursor,
            "a cursor is not where its owner left it"
        );
        demand!(
            page.numbers() == due[..limit.min(due.len())] && page.lag == due.len() as u64,
            "a pull did not give, or count, the readings from the cursor on"
        );
        for reading in &page.observations {
            let at = number(reading);
            let is_flagged = reading["redelivered"] == true;
            let is_repeat = !self.delivered.insert(at);
            demand!(is_flagged || !is_repeat, "a repeat was not flagged");
            demand!(
                !is_flagged || at <= self.highest,
                "a first delivery was flagged"
            );
            self.highest = self.highest.max(at);
        }
        Ok(())
    }

    pub fn ack(&mut self, api: &mut Api<'_, '_>, cursor: u64) -> Checked {
        let answer = api.ack(&self.handle, cursor)?;
        if cursor < self.cursor {
            return answer.refuses("CURSOR_BACKWARDS").map(drop);
        }
        self.cursor = cursor;
        answer.shows(200, &json!({ "cursor": cursor })).map(drop)
    }

    pub fn seek(&mut self, api: &mut Api<'_, '_>, cursor: u64) -> Checked {
        if cursor >= self.cursor {
            return self.ack(api, cursor);
        }
        self.cursor = cursor;
        let back = json!({ "cursor": cursor, "reason": "conformance" });
        api.post(&self.handle, "seek", back)?.is(200).map(drop)
    }

    fn replace_token(&mut self, api: &mut Api<'_, '_>, token: Option<&str>) -> Checked {
        let old = self.handle.clone();
        self.handle = old.with(token);
        api.try_pull(&old, "")?.refuses("UNAUTHORIZED").map(drop)
    }

    pub fn renew(&mut self, api: &mut Api<'_, '_>) -> Checked {
        let renewed = api.renew(&self.handle)?;
        self.replace_token(api, renewed.token.as_deref())
    }

    pub fn retire(&mut self, api: &mut Api<'_, '_>, monitor: &mut Monitor) -> Checked {
        self.is_active = false;
        monitor.retirements += 1;
        api.post(&self.handle, "retire", json!({}))?
            .is(200)
            .map(drop)
    }

    pub fn come_back(&mut self, api: &mut Api<'_, '_>, monitor: &Monitor) -> Checked {
        api.try_pull(&self.handle, "")?.refuses("NOT_FOUND")?;
        let answer = api.try_subscribe(&monitor.handle, self.terms.clone())?;
        let again = handle(answer, "subscriptions", "subscription", "token")?;
        demand!(
            again.id == self.handle.id,
            "subscribing again gave another id"
        );
        self.is_active = true;
        self.forget_deliveries();
        self.replace_token(api, again.token.as_deref())
    }
}
