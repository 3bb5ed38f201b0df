//! A long, fixed sequence of deeds by the workers of two monitors, each held to a model of what
//! the statements say. It meets orders of deeds that no check was written for.

mod feeds;
mod leases;
mod monitors;

use plumbline::suite::{Stop, Subject, unique};
use serde_json::json;

use super::restarts::restartable;
use crate::api::{Api, Checked};
use feeds::Reader;
use leases::Topic;
use monitors::Monitor;

const STEPS: usize = 160;
const STEPS_BETWEEN_LOOKS: usize = 8;
/// The same names serve on both monitors.
const NAMES: [&str; 3] = ["one", "two", "three"];
const TOPICS: usize = 3;

/// The same numbers in every run, so that a failure repeats.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }
}

/// One monitor, and all that belongs to it.
struct Tenant {
    monitor: Monitor,
    readers: Vec<Reader>,
    topics: Vec<Topic>,
}

impl Tenant {
    /// Of its readers, the one at `onlooker` may not act.
    fn new(api: &mut Api<'_, '_>, id: &str, onlooker: usize) -> Result<Self, Stop> {
        let mut monitor = Monitor::new(api, id)?;
        let mut readers = Vec::new();
        for (at, name) in NAMES.iter().enumerate() {
            readers.push(Reader::new(api, &monitor, name, at != onlooker)?);
        }
        let topics = (0..TOPICS).map(|_| Topic::new(api, &mut monitor));
        Ok(Self {
            topics: topics.collect::<Result<_, _>>()?,
            monitor,
            readers,
        })
    }

    /// Neither another's owner nor a namesake of a reader has any right here.
    fn refuses(&self, api: &mut Api<'_, '_>, other: &Self) -> Checked {
        let owner = &other.monitor.handle.made["monitor"]["owner"];
        api.try_publish(&self.monitor.handle, json!({ "on_behalf_of": owner }))?
            .refuses("PROVENANCE_CEILING")?;
        let namesakes_token = other.readers[0].handle.token.as_deref();
        api.try_pull(&self.readers[0].handle.with(namesakes_token), "")?
            .refuses("UNAUTHORIZED")
            .map(drop)
    }

    /// One reader is retired at the start of the log, while all the others go to its end.
    fn leave_one_behind(&mut self, api: &mut Api<'_, '_>) -> Checked {
        let readings = self.monitor.readings.clone();
        self.readers[0].seek(api, readings[0])?;
        for topic in &mut self.topics {
            topic.free_from(0);
        }
        self.readers[0].retire(api, &mut self.monitor)?;
        self.monitor.catch_up(api)?;
        for reader in &mut self.readers[1..] {
            reader.seek(api, readings[readings.len() - 1])?;
        }
        self.readers[0].come_back(api, &self.monitor)?;
        self.readers[0].pull(api, &self.monitor, 2)
    }

    fn step(&mut self, api: &mut Api<'_, '_>, dice: &mut Dice) -> Checked {
        let who = dice.below(NAMES.len());
        let reader = &mut self.readers[who];
        let topic = &mut self.topics[dice.below(TOPICS)];
        let monitor = &mut self.monitor;
        let place = monitor.readings[dice.below(monitor.readings.len())];
        if !reader.is_active {
            return reader.come_back(api, monitor);
        }
        match dice.below(20) {
            0..3 => monitor.publish(api, "probe-1"),
            3 => monitor.pause_or_resume(api),
            4 => monitor.rename(api),
            5..8 => reader.pull(api, monitor, 1 + dice.below(4)),
            8..10 => reader.ack(api, place),
            10 => reader.seek(api, place),
            11 => reader.renew(api),
            12 => {
                for topic in &mut self.topics {
                    topic.free_from(who);
                }
                reader.retire(api, monitor)
            }
            13..17 => topic.claim(api, who, reader),
            _ => topic.use_lease(api, &self.readers, dice.below(4)),
        }
    }

    fn look(&mut self, api: &mut Api<'_, '_>) -> Checked {
        let mut active = 0;
        for reader in self.readers.iter_mut().filter(|reader| reader.is_active) {
            reader.pull(api, &self.monitor, 3)?;
            active += 1;
        }
        for topic in &mut self.topics {
            topic.look(api, &self.readers)?;
        }
        self.monitor.look(api, active)
    }

    /// Each lease is held, by as many workers as there are, when the monitor is retired.
    fn end(&mut self, api: &mut Api<'_, '_>) -> Checked {
        for reader in self.readers.iter_mut().filter(|reader| !reader.is_active) {
            reader.come_back(api, &self.monitor)?;
        }
        self.leave_one_behind(api)?;
        let workers = self.readers.iter().enumerate();
        let workers = workers.filter(|(_, reader)| reader.may_act).cycle();
        for (topic, (who, worker)) in self.topics.iter_mut().zip(workers) {
            topic.hand_to(api, &self.readers, who, worker)?;
        }
        // One worker now has two leases. Once the clock has moved, a renewal of both would show.
        for _ in 0..2 {
            std::thread::sleep(std::time::Duration::from_millis(10));
            self.topics[0].use_lease(api, &self.readers, 0)?;
        }
        self.look(api)?;
        self.monitor.retire(api)?;
        for topic in &self.topics {
            topic.is_freed(api, &self.readers)?;
        }
        Ok(())
    }
}

fn walk_on(api: &mut Api<'_, '_>, seed: u64, restarts: bool) -> Checked {
    let mut dice = Dice(seed);
    // One id begins with the other.
    let id = format!("c-{}", unique());
    let mut tenants = [
        Tenant::new(api, &id, 0)?,
        Tenant::new(api, &format!("{id}-2"), 1)?,
    ];
    tenants[0].refuses(api, &tenants[1])?;
    for step in 1..=STEPS {
        let during = |stop: Stop| stop.during(format!("at step {step}"));
        let tenant = &mut tenants[dice.below(2)];
        tenant.step(api, &mut dice).map_err(during)?;
        if step % STEPS_BETWEEN_LOOKS != 0 {
            continue;
        }
        if restarts && step % (2 * STEPS_BETWEEN_LOOKS) == 0 {
            api.client.restart()?;
            for reader in tenants.iter_mut().flat_map(|tenant| &mut tenant.readers) {
                reader.forget_deliveries();
            }
        }
        for tenant in &mut tenants {
            tenant.look(api).map_err(during)?;
        }
    }
    let [first, second] = &mut tenants;
    first.end(api)?;
    second.look(api)?;
    second.end(api)
}

pub(super) fn walk(subject: &mut Subject<'_>) -> Checked {
    walk_on(&mut super::neighbours::api(subject)?, 1, false)
}

pub(super) fn walk_with_restarts(subject: &mut Subject<'_>) -> Checked {
    let (api, _folder) = &mut restartable(subject, json!({}))?;
    walk_on(api, 2, true)
}
