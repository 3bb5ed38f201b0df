//! One attempt at one claim, and the only ways in which it can ask the service.

mod reach;

use plumbline::report::Status;
use plumbline::suite::{Stop, Subject, locked};
use plumbline::text::{shorten, url_segment};
use plumbline_http::Response;
use plumbline_mcp_protocol::{Reply, Tool, plain};
use serde_json::{Map, Value, json};

use crate::catalogue::{Claim, Lookup, Read, leaves_endpoint, placeholder};
use crate::plan::Plan;
use crate::quantity::Units;
use crate::select;
use crate::state::{Common, State};

/// A check of one claim. On a pass, it says what it observed.
pub type ClaimCheck = fn(&mut Inquiry<'_, '_>) -> Result<String, Stop>;

/// What a claim's check is given. It can only read, and only from the catalogue's endpoints.
///
/// Transport trouble and a reply of the wrong shape come back as an unverifiable [`Stop`].
pub struct Inquiry<'s, 'a> {
    pub(crate) subject: &'s mut Subject<'a>,
    plan: &'a Plan,
    claim: &'a Claim,
    state: &'s mut State,
    way: reach::Way,
}

/// Makes one attempt at a claim. A failure counts only if its repeat fails for the same reason.
pub(crate) fn attempt<'a>(
    subject: &mut Subject<'a>,
    plan: &'a Plan,
    claim: &'a Claim,
    check: ClaimCheck,
) -> Result<(), Stop> {
    let common = subject.shared().get::<Common>();
    let state = &mut *locked(&common);
    let first_failure = state.first_failures.remove(&claim.id);
    if first_failure.is_some() {
        state.cache.clear();
    }

    let way = reach::Way::open(subject, plan, state, first_failure.is_some())?;
    let mut inquiry = Inquiry {
        subject,
        plan,
        claim,
        state,
        way,
    };
    inquiry.identify();
    let stop = match check(&mut inquiry) {
        Ok(observed) => {
            subject.keep(observed);
            return Ok(());
        }
        Err(stop) => stop,
    };
    let reason = stop.reason().to_owned();
    Err(match (stop.status(), first_failure) {
        (Status::Fail, None) => {
            state.first_failures.insert(claim.id.clone(), reason);
            stop
        }
        (Status::Fail, Some(first)) if reason != first => {
            Stop::unverifiable(format!("it failed for another reason: {reason}"))
        }
        (Status::Unverifiable, _) => stop.because(claim.with_need(&reason)),
        _ => stop,
    })
}

/// A successful read.
pub(crate) struct Reading {
    /// A tool's first text block, or the body.
    pub text: String,
    /// That text as JSON, or else as a string.
    pub value: Value,
}

impl Reading {
    pub fn of(text: String) -> Self {
        let value = serde_json::from_str(&text).unwrap_or_else(|_| json!(text));
        Self { text, value }
    }
}

impl<'a> Inquiry<'_, 'a> {
    /// The claim being checked.
    pub fn claim(&self) -> &'a Claim {
        self.claim
    }

    pub(crate) fn units(&self) -> &'a Units {
        &self.plan.catalogue.units
    }

    /// The JSON that the HTTP endpoint gives for a GET of `path`, which may be empty.
    pub fn get(&mut self, path: &str) -> Result<Value, Stop> {
        let read = Read {
            endpoint: None,
            path: Some(path),
            tool: None,
            args: &Map::new(),
        };
        Ok(self.read(read)?.value)
    }

    /// The value that a tool gives: its first text block, as JSON if it is that. `$name` arguments
    /// are filled in.
    pub fn call(&mut self, tool: &str, arguments: &Value) -> Result<Value, Stop> {
        let read = Read {
            endpoint: None,
            path: None,
            tool: Some(tool),
            args: &arguments.as_object().cloned().unwrap_or_default(),
        };
        Ok(self.read(read)?.value)
    }

    /// Every tool of the MCP endpoint.
    pub fn tools(&mut self) -> Result<Vec<Tool>, Stop> {
        self.tools_at(self.plan.catalogue.endpoint_for(None, true)?)
    }

    /// What a placeholder of the catalogue stands for now.
    pub fn placeholder(&mut self, name: &str) -> Result<Value, Stop> {
        let during = |stop: Stop| stop.during(format!("`${name}`"));
        let lookups = self.plan.catalogue.placeholders.get(name);
        for lookup in lookups.into_iter().flatten() {
            if let Some(value) = self.look_up(lookup).map_err(during)? {
                return Ok(value);
            }
        }
        let why = "the service has nothing to fill it with";
        Err(during(Stop::unverifiable(why)))
    }

    pub(crate) fn read(&mut self, read: Read<'_>) -> Result<Reading, Stop> {
        Ok(Reading::of(self.success(read)?.text))
    }

    /// A read that must succeed. A tool's first text block stands as the body.
    pub(crate) fn success(&mut self, read: Read<'_>) -> Result<Response, Stop> {
        let Some(tool) = read.tool else {
            let response = self.fetch(read)?;
            return match response.status {
                200..300 if response.is_text() => Ok(response),
                200..300 => Err(Stop::unverifiable(
                    "the body is not the text that its headers declare",
                )),
                status => Err(inconclusive(status)),
            };
        };
        let (_, reply) = self.call_tool(read, true)?;
        if reply.is_refusal() {
            let why = format!("`{tool}` gave an error: {}", complaint(&reply));
            return Err(Stop::unverifiable(why));
        }
        let Some(text) = reply.texts().next() else {
            return Err(Stop::unverifiable(format!("`{tool}` gave no text")));
        };
        Ok(Response::new(200, Default::default(), text.to_owned()))
    }

    /// A GET, whatever its status.
    pub(crate) fn fetch(&mut self, read: Read<'_>) -> Result<Response, Stop> {
        let mut segments = Vec::new();
        for segment in read.path.unwrap_or_default().split('/') {
            segments.push(match placeholder(segment) {
                Some(name) => url_segment(&plain(&self.placeholder(name)?)),
                None => segment.strip_prefix('$').unwrap_or(segment).to_owned(),
            });
        }
        let mut target = segments.join("/");
        if leaves_endpoint(&target) {
            let why = format!("`{target}` is not inside the endpoint");
            return Err(Stop::unverifiable(why));
        }
        for (at, (name, value)) in self.fill(read.args)?.iter().enumerate() {
            target.push(if at == 0 { '?' } else { '&' });
            target += &format!("{}={}", url_segment(name), url_segment(&plain(value)));
        }
        let endpoint = self.plan.catalogue.endpoint_for(read.endpoint, false)?;
        self.http(endpoint, &target)
    }

    /// Calls a tool only if it is listed, is read-only and, unless the check is of bad input, is
    /// given what it takes.
    pub(crate) fn call_tool(
        &mut self,
        read: Read<'_>,
        must_fit: bool,
    ) -> Result<(Tool, Reply), Stop> {
        let endpoint = self.plan.catalogue.endpoint_for(read.endpoint, true)?;
        let name = read.tool.unwrap_or_default();
        let not_called = |why: &str| Stop::unverifiable(format!("`{name}` was not called: {why}"));
        let mut listed = self.tools_at(endpoint)?;
        listed.retain(|tool| tool.name() == name);
        if !listed.iter().all(Tool::is_callable) {
            let why = "it is not marked read-only, or its name speaks of secrets";
            return Err(not_called(why));
        }
        let Some(tool) = listed.pop() else {
            return Err(not_called("the server does not list it"));
        };
        let arguments = Value::Object(self.fill(read.args)?);
        if must_fit && let Err(fault) = tool.check_arguments(&arguments) {
            return Err(not_called(&format!("the arguments do not fit: {fault}")));
        }
        let params = json!({ "name": name, "arguments": arguments });
        Ok((tool, self.rpc(endpoint, "tools/call", params)?))
    }

    fn tools_at(&mut self, endpoint: &str) -> Result<Vec<Tool>, Stop> {
        // A list that cannot be read breaks no claim about a tool.
        let inconclusive = |stop: Stop| match stop.status() {
            Status::Fail => Stop::unverifiable(stop.reason()),
            _ => stop,
        };
        Tool::list(|params| self.rpc(endpoint, "tools/list", params)).map_err(inconclusive)
    }

    fn fill(&mut self, args: &Map<String, Value>) -> Result<Map<String, Value>, Stop> {
        let mut filled = args.clone();
        for value in filled.values_mut() {
            let text = value.as_str().unwrap_or_default();
            if let Some(name) = placeholder(text) {
                *value = self.placeholder(name)?;
            } else if let Some(escaped) = text.strip_prefix('$') {
                *value = json!(escaped);
            }
        }
        Ok(filled)
    }

    fn look_up(&mut self, lookup: &Lookup) -> Result<Option<Value>, Stop> {
        let value = self.read(lookup.read())?.value;
        let places = select::places(&value, &lookup.pointer);
        let mut found = places.iter().filter_map(|place| value.pointer(place));
        Ok(found.find(|found| !found.is_null()).cloned())
    }

    /// The run's opening read. Its failure is only noted.
    fn identify(&mut self) {
        if let Some(lookup) = &self.plan.catalogue.identity
            && self.state.identity.is_none()
            && self.plan.replay.is_none()
        {
            self.state.identity = Some(match self.look_up(lookup) {
                Ok(name) => name.ok_or_else(|| format!("the reply has no `{}`", lookup.pointer)),
                Err(stop) => Err(stop.reason().to_owned()),
            });
        }
    }
}

pub(crate) fn inconclusive(status: u16) -> Stop {
    let note = match status {
        300..400 => ", a redirect, which is never followed",
        _ => "",
    };
    Stop::unverifiable(format!("the status is {status}{note}"))
}

/// What a refusal says of itself.
pub(crate) fn complaint(reply: &Reply) -> String {
    match reply.error() {
        Some(error) => shorten(&error.to_string(), 300),
        None => shorten(reply.texts().next().unwrap_or_default(), 300),
    }
}
