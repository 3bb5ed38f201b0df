//! Runs a case that has no check of its own. Each step sends, expects and captures, whatever its
//! seam.

use std::hash::{BuildHasher, RandomState};

use serde_json::{Value, json};

use super::materialize::{self, Workplace};
use crate::base::exact::Json;
use crate::model::placeholders::{BRACES, Captured, UNIQUE, VARIABLE, names_in};
use crate::model::report::{Kind, Status};
use crate::model::{Seam, Step};
use crate::seams::script::{Stop, Subject, Tried, Values};
use crate::seams::{Reply, Server};

/// Twelve hex digits that no other attempt or run has used, for names on a shared server.
pub fn unique() -> String {
    format!("{:012x}", RandomState::new().hash_one(()) >> 16)
}

pub(super) fn take_all(subject: &mut Subject<'_>) -> Tried {
    let case = subject.case();
    let mut stepper = Stepper {
        captured: known_beforehand(subject)?,
        workplace: Workplace::build(case, &subject.suite().contents)?,
        server: None,
        subject,
    };
    if case.seam == Seam::Http {
        let options = match &case.declared {
            Value::Null => json!({}),
            declared => declared.clone(),
        };
        stepper.server = Some(stepper.subject.start(options)?);
    }
    // A wrong answer does not end the case, so that a known one cannot hide those after it.
    let mut taken = Vec::new();
    for (at, step) in case.steps().iter().enumerate() {
        let reply = stepper.send(step, at == 0);
        let (tried, can_go_on) = match reply {
            Ok(reply) => stepper.judge(step, &reply),
            Err(stop) => (Err(stop.in_place_of(&step.expect)), false),
        };
        taken.push(tried.map_err(|stop| match case.seam {
            _ if stop.status() == Status::Skip => stop,
            Seam::Http => stop.during(format!("request {} ({})", at + 1, step.label())),
            _ if case.steps.is_empty() => stop,
            _ => stop.during(format!("step {} ({})", at + 1, step.label())),
        }));
        if !can_go_on {
            break;
        }
    }
    Stop::all(taken)
}

/// The values of `{{unique}}`, which only a case that lists its steps has, and of each
/// `{{env.NAME}}`.
fn known_beforehand(subject: &Subject<'_>) -> Result<Captured, Stop> {
    let case = subject.case();
    let mut captured = Captured::default();
    let forbidden = || {
        case.expect
            .with_alternatives()
            .flat_map(|expect| &expect.forbidden)
    };
    if !case.listed_steps().is_empty()
        || forbidden().any(|text| names_in(text).any(|name| name == BRACES))
    {
        captured = Captured::of_braces();
    }
    if !case.listed_steps().is_empty() {
        captured.insert(UNIQUE, Json::of(&unique())?);
    }
    let templates = case.listed_steps().iter().map(Step::templates);
    for text in templates.chain(forbidden().cloned()) {
        for name in names_in(&text) {
            if let Some(variable) = name.strip_prefix(VARIABLE) {
                captured.insert(name, Json::of(&subject.secret(variable)?)?);
            }
        }
    }
    Ok(captured)
}

struct Stepper<'s, 'a> {
    subject: &'s mut Subject<'a>,
    workplace: Workplace,
    server: Option<Server>,
    captured: Captured,
}

impl Stepper<'_, '_> {
    /// It also says whether the later steps have all that they need from this one.
    fn judge(&mut self, step: &Step, reply: &Reply) -> (Tried, bool) {
        let mut expect = step.expect.clone();
        let of_case = &self.subject.case().expect.forbidden;
        expect.forbidden.extend_from_slice(of_case);
        // Secrets are noted before any failure can show them. The expectation knows only what came
        // before it.
        let before = self.captured.clone();
        let kept = self.capture(step, reply);
        let values = Values {
            symbols: &self.workplace.symbols,
            captured: &before,
        };
        let judged = self.subject.messenger.judge(&expect, reply, values);
        let can_go_on = kept.is_ok() && judged.as_ref().err().is_none_or(Stop::is_failure);
        (Stop::all([judged, kept]), can_go_on)
    }

    fn capture(&mut self, step: &Step, reply: &Reply) -> Tried {
        let mut kept = Ok(());
        for (name, source) in &step.capture {
            let Some(value) = self.find(source, reply) else {
                let what = match self.server {
                    Some(_) => "the reply",
                    None => "the result",
                };
                let reason = format!("{what} has no `{source}` to capture");
                kept = kept.and(Err(Stop::fail(Kind::Mismatch, reason)));
                continue;
            };
            if step.secrets.contains(name) {
                self.subject.conceal(value.plain());
            }
            self.captured.insert(name, value);
        }
        kept
    }

    fn send(&mut self, step: &Step, is_first: bool) -> Result<Reply, Stop> {
        let Some(server) = &self.server else {
            let suite = &self.subject.suite().contents;
            let request = match self.workplace.job(self.subject.case(), suite)? {
                Some(job) => job,
                None => materialize::request(step, suite, &self.captured, is_first)?,
            };
            return self.subject.ask(request);
        };
        let request = materialize::http_request(step, server.base(), &self.captured)?;
        let exchange = server.send(&request, self.subject.limits(), None);
        Ok(Reply::Response(Box::new(self.subject.receive(exchange)?)))
    }

    fn find(&self, source: &str, reply: &Reply) -> Option<Json> {
        let pointer = self.captured.in_pointer(source);
        match (reply, source.strip_prefix("header:")) {
            (Reply::Result(result), _) => result.pointer(&pointer).map(Json::compact),
            (Reply::Response(response), None) => {
                let body = Json::read(&response.text).ok()?;
                body.pointer(&pointer).map(Json::compact)
            }
            (Reply::Response(response), Some(name)) => {
                let value = response.headers.get(&name.to_ascii_lowercase())?;
                Json::of(&value.replace('\n', ", ")).ok()
            }
            _ => None,
        }
    }
}
