//! Who must hold a subject, after the deeds so far.

use plumbline::suite::{Stop, unique};
use serde_json::{Value, json};

use super::feeds::Reader;
use super::monitors::Monitor;
use crate::api::{Api, Checked};

const SECONDS: u32 = 600;

pub(super) struct Topic {
    subject: String,
    /// The holder's place among the readers.
    holder: Option<usize>,
    /// As it was last served.
    lease: Value,
    /// No statement says what a retirement does to the count.
    attempts: Option<u64>,
}

impl Topic {
    pub fn new(api: &mut Api<'_, '_>, monitor: &mut Monitor) -> Result<Self, Stop> {
        let subject = format!("subject-{}", unique());
        monitor.publish(api, &subject)?;
        Ok(Self {
            subject,
            holder: None,
            lease: Value::Null,
            attempts: Some(0),
        })
    }

    pub fn free_from(&mut self, who: usize) {
        if self.holder.take_if(|holder| *holder == who).is_some() {
            self.attempts = None;
        }
    }

    pub fn claim(&mut self, api: &mut Api<'_, '_>, who: usize, reader: &Reader) -> Checked {
        let answer = api.claim(&reader.handle, &self.subject, SECONDS)?;
        if !reader.may_act {
            return answer.refuses("CAPABILITY_MISSING").map(drop);
        }
        match self.holder {
            Some(holder) if holder == who => answer.shows(200, &json!({ "lease": self.lease }))?,
            Some(_) => {
                let holder = json!({ "holder": self.lease["holder"] });
                return answer.refuses_with("LEASE_HELD", &holder);
            }
            None => {
                let mut reply = answer.is(201)?;
                let counted = reply["lease"]["attempts"].as_u64();
                demand!(
                    self.attempts
                        .is_none_or(|earlier| counted == Some(earlier + 1)),
                    "`attempts` does not count each claim since the subject was last completed"
                );
                self.holder = Some(who);
                self.attempts = counted;
                self.lease = reply["lease"].take();
                reply
            }
        };
        Ok(())
    }

    /// The holder renews its lease, or ends it in one of three ways.
    pub fn use_lease(
        &mut self,
        api: &mut Api<'_, '_>,
        readers: &[Reader],
        choice: usize,
    ) -> Checked {
        let Some(holder) = self.holder else {
            return self.is_lost(api, readers);
        };
        // A reject at the limit may be final.
        let is_at_limit = self.attempts >= self.lease["delivery_count_limit"].as_u64();
        let mut action = ["renew", "release", "reject", "complete"][choice];
        if action == "reject" && is_at_limit {
            action = "complete";
        }
        let mut reply = api
            .lease(&readers[holder].handle, action, &self.subject)?
            .is(200)?;
        if action == "renew" {
            self.lease = reply["lease"].take();
            return Ok(());
        }
        self.holder = None;
        if action == "complete" {
            self.attempts = Some(0);
        }
        Ok(())
    }

    pub fn hand_to(
        &mut self,
        api: &mut Api<'_, '_>,
        readers: &[Reader],
        who: usize,
        worker: &Reader,
    ) -> Checked {
        if let Some(holder) = self.holder.take() {
            api.lease(&readers[holder].handle, "release", &self.subject)?
                .is(200)?;
        }
        self.claim(api, who, worker)
    }

    pub fn look(&mut self, api: &mut Api<'_, '_>, readers: &[Reader]) -> Checked {
        if self.holder.is_some() {
            let all = readers.iter().enumerate();
            for (who, worker) in all.filter(|(_, reader)| reader.is_active && reader.may_act) {
                self.claim(api, who, worker)?;
            }
        }
        Ok(())
    }

    /// No statement gives the code with which a retired monitor refuses.
    pub fn is_freed(&self, api: &mut Api<'_, '_>, readers: &[Reader]) -> Checked {
        if let Some(holder) = self.holder {
            let renewal = api.lease(&readers[holder].handle, "renew", &self.subject)?;
            demand!(
                renewal.response.status >= 400,
                "a lease outlasted its monitor's retirement"
            );
        }
        Ok(())
    }

    /// No worker can renew it.
    fn is_lost(&self, api: &mut Api<'_, '_>, readers: &[Reader]) -> Checked {
        for worker in readers
            .iter()
            .filter(|reader| reader.is_active && reader.may_act)
        {
            api.lease(&worker.handle, "renew", &self.subject)?
                .refuses("LEASE_LOST")?;
        }
        Ok(())
    }
}
