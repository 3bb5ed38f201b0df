//! Runs the `requests` of an http case.

use std::collections::BTreeMap;

use plumbline::Error;
use plumbline::report::Kind;
use plumbline::suite::{Check, LoadedSuite, Step, Stop, Subject};
use plumbline::tooling::{Document, escape};
use serde_json::{Value, json};

use crate::transport::{encode, plain};
use crate::{Client, Request, Response, Schema, unique};

/// What runs an http case.
pub const CHECK: (&str, Check) = ("http", check);

/// Finds a bad schema when the suite loads, and not when its case runs.
pub fn prepare(suite: &LoadedSuite) -> Result<(), Error> {
    for case in suite.cases() {
        for written in case.requests.iter().filter_map(|step| step.expect.schema.as_ref()) {
            schema(suite, written).map_err(|fault| fault.at(format!("case `{}`", case.id)))?;
        }
    }
    Ok(())
}

fn schema(suite: &LoadedSuite, written: &Value) -> Result<Schema, Error> {
    let schema = match written.as_str() {
        Some(path) => {
            let missing = || {
                Error::new(
                    format!("the suite has no file `{path}`"),
                    "give a schema, or its path from the suite's folder",
                )
            };
            Document::new(&suite.place_of(path), suite.file(path).ok_or_else(missing)?)?.parse_bare()?
        }
        None => written.clone(),
    };
    Schema::written(&schema)
}

fn check(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let (suite, case) = (subject.suite(), subject.case());
    let mut values = Values(BTreeMap::from([("unique".to_owned(), json!(unique()?))]));
    let written = json!(case.requests).to_string();
    for name in written.split("{{env.").skip(1).filter_map(|rest| Some(rest.split_once("}}")?.0)) {
        values.0.insert(format!("env.{name}"), subject.secret(name)?.into());
    }
    let mut client =
        Client::start(subject, if case.declared.is_null() { json!({}) } else { (*case.declared).clone() })?;
    for (at, step) in case.requests.iter().enumerate() {
        let taken = client.send(values.request(step)).and_then(|response| {
            // Secrets are noted before any failure can show them.
            let captured = values.capture(step, &response, client.subject());
            values.judge(suite, step, &response).and(captured)
        });
        taken.map_err(|stop| stop.during(format!("request {} ({} {})", at + 1, step.method, step.path)))?;
    }
    Ok(())
}

struct Values(BTreeMap<String, Value>);

impl Values {
    /// Each name is replaced once, so that a captured value is never itself read as a name.
    fn text(&self, text: &str, spell: fn(&str) -> String) -> String {
        let mut pieces = text.split("{{");
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |filled, piece| {
            let known = piece.split_once("}}").and_then(|(name, rest)| Some(spell(&plain(self.0.get(name)?)) + rest));
            filled + &known.unwrap_or_else(|| format!("{{{{{piece}"))
        })
    }

    /// A string that is just one name takes that value's type too.
    fn json(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => {
                let whole = text.strip_prefix("{{").and_then(|rest| self.0.get(rest.strip_suffix("}}")?));
                whole.cloned().unwrap_or_else(|| self.text(text, str::to_owned).into())
            }
            Value::Array(items) => items.iter().map(|item| self.json(item)).collect(),
            Value::Object(members) => members.iter().map(|(name, member)| (name.clone(), self.json(member))).collect(),
            other => other.clone(),
        }
    }

    fn request(&self, step: &Step) -> Request {
        // A path that is all one captured value, such as a `Location`, is already encoded.
        let path = match step.path.strip_prefix("/{{").and_then(|rest| self.0.get(rest.strip_suffix("}}")?)?.as_str()) {
            Some(location) if location.starts_with('/') => location.to_owned(),
            _ => self.text(&step.path, encode),
        };
        let request = match (&step.body, Request::new(&step.method, path)) {
            (Some(Value::String(text)), request) => request.body(self.text(text, str::to_owned)),
            (Some(body), request) => request.json(&self.json(body)),
            (None, request) => request,
        };
        step.headers
            .iter()
            .fold(request, |request, (name, value)| request.header(name, self.text(value, str::to_owned)))
    }

    fn capture(&mut self, step: &Step, response: &Response, subject: &Subject<'_>) -> Result<(), Stop> {
        let mut missing = None;
        for (name, source) in &step.capture {
            let found = match source.strip_prefix("header:") {
                Some(header) => response.headers.get(&header.to_ascii_lowercase()).map(|value| json!(value)),
                None => response.json().ok().and_then(|body| body.pointer(source).cloned()),
            };
            missing = missing.or(found.is_none().then_some(source));
            found.iter().filter(|_| step.secrets.contains(name)).for_each(|secret| subject.conceal(plain(secret)));
            self.0.extend(found.map(|value| (name.clone(), value)));
        }
        missing.map_or(Ok(()), |source| Err(mismatch(format!("the reply has no `{source}` to capture"))))
    }

    fn judge(&self, suite: &LoadedSuite, step: &Step, response: &Response) -> Result<(), Stop> {
        let expect = &step.expect;
        response.demand_status(expect.status.allowed())?;
        for (name, written) in &expect.headers {
            let (wanted, found) = (self.text(written, str::to_owned), response.headers.get(&name.to_ascii_lowercase()));
            if !found.is_some_and(|found| *found == wanted || found.split(';').next().map(str::trim) == Some(&wanted)) {
                return Err(self.differs(&format!("the header `{name}`"), written, found.cloned()));
            }
        }
        if expect.json.is_empty() && expect.absent.is_empty() && expect.schema.is_none() {
            return Ok(());
        }
        let body = response.json()?;
        for (pointer, written) in &expect.json {
            let found = body.pointer(pointer);
            if !found.is_some_and(|found| is_same(found, &self.json(written))) {
                return Err(self.differs(&format!("`{pointer}`"), &written.to_string(), found.map(Value::to_string)));
            }
        }
        if let Some(pointer) = expect.absent.iter().find(|pointer| body.pointer(pointer).is_some()) {
            return Err(mismatch(format!("the reply has `{pointer}`, which must be absent")));
        }
        let Some(written) = &expect.schema else { return Ok(()) };
        schema(suite, written)?.check(&body).map_err(|fault| mismatch(format!("the reply breaks its schema: {fault}")))
    }

    /// What is new on each attempt goes back to its name, so that a baseline can pin the rest.
    fn differs(&self, what: &str, written: &str, found: Option<String>) -> Stop {
        const SHORTEST_FRESH: usize = 8;
        let fresh =
            self.0.iter().map(|(name, value)| (name, plain(value))).filter(|(_, text)| text.len() >= SHORTEST_FRESH);
        let found = fresh.fold(found.unwrap_or_else(|| "absent".to_owned()), |found, (name, text)| {
            found.replace(&text, &format!("{{{{{name}}}}}"))
        });
        mismatch(format!("{what} is {}, not {}", escape::shorten(&found, 200), escape::shorten(written, 200)))
    }
}

fn mismatch(reason: String) -> Stop {
    Stop::fail(Kind::Mismatch, reason)
}

/// Equality in which `1` and `1.0` are one number.
pub fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() != b.is_f64() => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(name, a)| b.get(name).is_some_and(|b| is_same(a, b)))
        }
        _ => a == b,
    }
}
