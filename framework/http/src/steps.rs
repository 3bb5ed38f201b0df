//! Runs the `requests` of an http case.

use plumbline::report::Kind;
use plumbline::suite::{Check, LoadedSuite, Step, Stop, Subject};
use plumbline::tooling::placeholders::{Captured, UNIQUE, VARIABLE, names_in};
use plumbline::tooling::{Document, Node, Spelling, escape, first_difference};
use plumbline::{Error, Json};
use serde_json::{Value, json};

use crate::transport::encode;
use crate::{Client, Request, Response, Schema, headers, unique};

/// What runs an http case.
pub const CHECK: (&str, Check) = ("http", check);

/// Finds a bad schema when the suite loads, and not when its case runs.
pub fn prepare(suite: &LoadedSuite) -> Result<(), Error> {
    for case in suite.cases() {
        for written in case
            .requests
            .iter()
            .filter_map(|step| step.expect.schema.as_ref())
        {
            // One with a `{{name}}` for a number is no schema until it is filled in.
            let check = |schema: Value| match names_in(&schema.to_string()).next() {
                Some(_) => Schema::check_keywords(&schema),
                None => Schema::written(&schema).map(drop),
            };
            schema(suite, written)
                .and_then(check)
                .map_err(|fault| fault.at(format!("case `{}`", case.id)))?;
        }
    }
    Ok(())
}

fn schema(suite: &LoadedSuite, written: &Value) -> Result<Value, Error> {
    let Some(path) = written.as_str() else {
        return Ok(written.clone());
    };
    let missing = || {
        Error::new(
            format!("the suite has no file `{path}`"),
            "give a schema, or its path from the suite's folder",
        )
    };
    Document::new(&suite.place_of(path), suite.file(path).ok_or_else(missing)?)?.parse_bare()
}

fn check(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let (suite, case) = (subject.suite(), subject.case());
    let mut values = Values(Captured::default());
    values.0.insert(UNIQUE, Json::of(&unique()?)?);
    for name in names_in(&json!([case.requests, case.expect.forbidden]).to_string()) {
        if let Some(variable) = name.strip_prefix(VARIABLE) {
            values.0.insert(name, Json::of(&subject.secret(variable)?)?);
        }
    }
    let mut client = Client::start(
        subject,
        if case.declared.is_null() {
            json!({})
        } else {
            (*case.declared).clone()
        },
    )?;
    for (at, step) in case.requests.iter().enumerate() {
        client.subject().forbid(
            case.expect
                .forbidden
                .iter()
                .map(|text| values.text(text))
                .collect(),
        );
        let taken = client.send(values.request(step)?).and_then(|response| {
            let body = Node::parse(&response.text).ok();
            // Secrets are noted before any failure can show them.
            let captured = values.capture(step, &response, body.as_ref(), client.subject());
            values
                .judge(suite, step, &response, body.as_ref())
                .and(captured)
        });
        taken.map_err(|stop| {
            stop.during(format!(
                "request {} ({} {})",
                at + 1,
                step.method,
                step.path
            ))
        })?;
    }
    Ok(())
}

struct Values(Captured);

impl Values {
    fn text(&self, text: &str) -> String {
        self.0.in_text(text, str::to_owned)
    }

    fn request(&self, step: &Step) -> Result<Request, Error> {
        // A path that is all one captured value, such as a `Location`, is already encoded.
        let whole = step
            .path
            .strip_prefix('/')
            .and_then(|rest| self.0.whole(rest)?.parse::<String>().ok());
        let path = whole
            .filter(|location| location.starts_with('/'))
            .unwrap_or_else(|| self.0.in_text(&step.path, encode));
        let request = match (
            &step.body,
            step.exact_body(),
            Request::new(&step.method, path),
        ) {
            (Some(Value::String(text)), _, request) => request.body(self.text(text)),
            (_, Some(body), request) => request
                .header("content-type", "application/json")
                .body(self.0.in_json(&body)?.as_str()),
            (_, None, request) => request,
        };
        Ok(step.headers.iter().fold(request, |request, (name, value)| {
            request.header(name, self.text(value))
        }))
    }

    fn capture(
        &mut self,
        step: &Step,
        response: &Response,
        body: Option<&Node<'_>>,
        subject: &Subject<'_>,
    ) -> Result<(), Stop> {
        let mut missing = None;
        for (name, source) in &step.capture {
            let found = match source.strip_prefix("header:") {
                Some(header) => response
                    .headers
                    .get(&header.to_ascii_lowercase())
                    .map(Json::of)
                    .transpose()?,
                None => body
                    .and_then(|body| body.pointer(&self.0.in_pointer(source)))
                    .map(Json::from),
            };
            let Some(found) = found else {
                missing = missing.or(Some(source));
                continue;
            };
            if step.secrets.contains(name) {
                subject.conceal(
                    found
                        .parse::<String>()
                        .unwrap_or_else(|_| found.to_string()),
                );
            }
            self.0.insert(name, found);
        }
        missing.map_or(Ok(()), |source| {
            Err(mismatch(format!("the reply has no `{source}` to capture")))
        })
    }

    fn judge(
        &self,
        suite: &LoadedSuite,
        step: &Step,
        response: &Response,
        body: Option<&Node<'_>>,
    ) -> Result<(), Stop> {
        let expect = &step.expect;
        response.demand_status(expect.status.allowed())?;
        for (name, written) in &expect.headers {
            let (lower, wanted) = (name.to_ascii_lowercase(), self.text(written));
            let found = response.headers.get(&lower);
            if !found.is_some_and(|found| headers::fits(&lower, &wanted, found)) {
                return Err(self.differs(&format!("the header `{name}`"), written, found.cloned()));
            }
        }
        if expect.json.is_empty() && expect.absent.is_empty() && expect.schema.is_none() {
            return Ok(());
        }
        let body = body.ok_or_else(|| {
            mismatch(format!(
                "the reply, of status {}, is not JSON",
                response.status
            ))
        })?;
        for (pointer, written) in step.exact_values() {
            let (found, wanted) = (
                body.pointer(&self.0.in_pointer(pointer)),
                self.0.in_json(&written)?,
            );
            if first_difference(Some(&Node::parse(wanted.as_str())?), found).is_some() {
                let found = found.map(shown);
                return Err(self.differs(
                    &format!("`{pointer}`"),
                    &shown(&Node::parse(written.as_str())?),
                    found,
                ));
            }
        }
        if let Some(pointer) = expect
            .absent
            .iter()
            .find(|pointer| body.pointer(&self.0.in_pointer(pointer)).is_some())
        {
            return Err(mismatch(format!(
                "the reply has `{pointer}`, which must be absent"
            )));
        }
        let Some(written) = &expect.schema else {
            return Ok(());
        };
        let filled = self
            .0
            .in_json(&Json::of(&schema(suite, written)?)?)?
            .parse()?;
        let value = response.json()?;
        Schema::written(&filled)?
            .check(&value)
            .map_err(|fault| mismatch(format!("the reply breaks its schema: {fault}")))?;
        Schema::check_applies(&filled, &value).map_err(Stop::unverifiable)
    }

    /// What is new on each attempt goes back to its name, so that a baseline can pin the rest.
    fn differs(&self, what: &str, written: &str, found: Option<String>) -> Stop {
        const SHORTEST_FRESH: usize = 8;
        let fresh = self
            .0
            .plain()
            .filter(|(_, text)| text.len() >= SHORTEST_FRESH);
        let found = fresh.fold(
            found.unwrap_or_else(|| "absent".to_owned()),
            |found, (name, text)| found.replace(&text, &format!("{{{{{name}}}}}")),
        );
        mismatch(format!(
            "{what} is {}, not {}",
            escape::shorten(&found, 200),
            escape::shorten(written, 200)
        ))
    }
}

/// In the one spelling that baselines pin, unless that would round a number.
fn shown(node: &Node<'_>) -> String {
    let mut value: Value = serde_json::from_str(node.text()).unwrap_or_default();
    value.sort_all_objects();
    let usual = value.to_string();
    let is_exact = first_difference(Some(node), Node::parse(&usual).ok().as_ref()).is_none();
    if is_exact {
        usual
    } else {
        node.spelled(Spelling::AsWritten)
    }
}

fn mismatch(reason: String) -> Stop {
    Stop::fail(Kind::Mismatch, reason)
}
