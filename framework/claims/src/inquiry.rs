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
    match (check(&mut inquiry), first_failure) {
        (Ok(observed), _) => {
            subject.keep(observed);
            Ok(())
        }
        (Err(stop), None) if stop.status() == Status::Fail => {
            state
                .first_failures
                .insert(claim.id.clone(), stop.reason().to_owned());
            Err(stop)
        }
        (Err(stop), Some(first)) if stop.status() == Status::Fail && stop.reason() != first => Err(
            Stop::unverifiable(format!("it failed for another reason: {}", stop.reason())),
        ),
        (Err(stop), _) if stop.status() == Status::Unverifiable => {
            let reason = claim.with_need(stop.reason());
            Err(stop.because(reason))
        }
        (Err(stop), _) => Err(stop),
    }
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
        Self {
            value: serde_json::from_str(&text).unwrap_or_else(|_| json!(text)),
            text,
        }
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
        Ok(self
            .read(Read {
                endpoint: None,
                path: Some(path),
                tool: None,
                args: &Map::new(),
            })?
            .value)
    }

    /// The value that a tool gives: its first text block, as JSON if it is that. `$name` arguments are filled in.
    pub fn call(&mut self, tool: &str, arguments: &Value) -> Result<Value, Stop> {
        let args = arguments.as_object().cloned().unwrap_or_default();
        Ok(self
            .read(Read {
                endpoint: None,
                path: None,
                tool: Some(tool),
                args: &args,
            })?
            .value)
    }

    /// Every tool of the MCP endpoint.
    pub fn tools(&mut self) -> Result<Vec<Tool>, Stop> {
        self.tools_at(self.plan.catalogue.endpoint_for(None, true)?)
    }

    /// What a placeholder of the catalogue stands for now.
    pub fn placeholder(&mut self, name: &str) -> Result<Value, Stop> {
        let lookups = self
            .plan
            .catalogue
            .placeholders
            .get(name)
            .map_or(&[][..], Vec::as_slice);
        let found = lookups
            .iter()
            .find_map(|lookup| self.look_up(lookup).transpose());
        found
            .unwrap_or_else(|| {
                Err(Stop::unverifiable(
                    "the service has nothing to fill it with",
                ))
            })
            .map_err(|stop| stop.during(format!("`${name}`")))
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
            return Err(Stop::unverifiable(format!(
                "`{tool}` gave an error: {}",
                complaint(&reply)
            )));
        }
        let text = reply
            .texts()
            .next()
            .ok_or_else(|| Stop::unverifiable(format!("`{tool}` gave no text")))?;
        Ok(Response::new(200, Default::default(), text.to_owned()))
    }

    /// A GET, whatever its status.
    pub(crate) fn fetch(&mut self, read: Read<'_>) -> Result<Response, Stop> {
        let segment = |segment: &str| match placeholder(segment) {
            Some(name) => Ok(url_segment(&plain(&self.placeholder(name)?))),
            None => Ok(segment.strip_prefix('$').unwrap_or(segment).to_owned()),
        };
        let path = read
            .path
            .unwrap_or_default()
            .split('/')
            .map(segment)
            .collect::<Result<Vec<_>, Stop>>()?
            .join("/");
        if leaves_endpoint(&path) || !path.is_empty() && !path.starts_with('/') {
            return Err(Stop::unverifiable(format!(
                "`{path}` is not inside the endpoint"
            )));
        }
        let query: Vec<_> = self
            .fill(read.args)?
            .iter()
            .map(|(name, value)| format!("{}={}", url_segment(name), url_segment(&plain(value))))
            .collect();
        let target = format!(
            "{path}{}{}",
            if query.is_empty() { "" } else { "?" },
            query.join("&")
        );
        self.http(
            self.plan.catalogue.endpoint_for(read.endpoint, false)?,
            &target,
        )
    }

    /// Calls a tool only if it is listed, is read-only and, unless the check is of bad input, is given what it takes.
    pub(crate) fn call_tool(
        &mut self,
        read: Read<'_>,
        must_fit: bool,
    ) -> Result<(Tool, Reply), Stop> {
        let (endpoint, name) = (
            self.plan.catalogue.endpoint_for(read.endpoint, true)?,
            read.tool.unwrap_or_default(),
        );
        let not_called = |why: &str| Stop::unverifiable(format!("`{name}` was not called: {why}"));
        let mut listed: Vec<_> = self
            .tools_at(endpoint)?
            .into_iter()
            .filter(|tool| tool.name() == name)
            .collect();
        if !listed.iter().all(Tool::is_callable) {
            return Err(not_called(
                "it is not marked read-only, or its name speaks of secrets",
            ));
        }
        let tool = listed
            .pop()
            .ok_or_else(|| not_called("the server does not list it"))?;
        let arguments = Value::Object(self.fill(read.args)?);
        if must_fit {
            tool.check_arguments(&arguments)
                .map_err(|fault| not_called(&format!("the arguments do not fit: {fault}")))?;
        }
        Ok((
            tool,
            self.rpc(
                endpoint,
                "tools/call",
                json!({ "name": name, "arguments": arguments }),
            )?,
        ))
    }

    fn tools_at(&mut self, endpoint: &str) -> Result<Vec<Tool>, Stop> {
        // A list that cannot be read breaks no claim about a tool.
        let inconclusive = |stop: Stop| {
            if stop.status() == Status::Fail {
                Stop::unverifiable(stop.reason())
            } else {
                stop
            }
        };
        Tool::list(|params| self.rpc(endpoint, "tools/list", params)).map_err(inconclusive)
    }

    fn fill(&mut self, args: &Map<String, Value>) -> Result<Map<String, Value>, Stop> {
        let filled = |(name, value): (&String, &Value)| {
            let value = match (
                value.as_str().and_then(placeholder),
                value.as_str().and_then(|text| text.strip_prefix('$')),
            ) {
                (Some(name), _) => self.placeholder(name)?,
                (None, Some(escaped)) => json!(escaped),
                (None, None) => value.clone(),
            };
            Ok((name.clone(), value))
        };
        args.iter().map(filled).collect()
    }

    fn look_up(&mut self, lookup: &Lookup) -> Result<Option<Value>, Stop> {
        let value = self.read(lookup.read())?.value;
        let places = select::places(&value, &lookup.pointer);
        Ok(places
            .iter()
            .filter_map(|place| value.pointer(place))
            .find(|found| !found.is_null())
            .cloned())
    }

    /// The run's opening read. Its failure is only noted.
    fn identify(&mut self) {
        if let Some(lookup) = self
            .plan
            .catalogue
            .identity
            .as_ref()
            .filter(|_| self.state.identity.is_none() && self.plan.replay.is_none())
        {
            let name = self
                .look_up(lookup)
                .map_err(|stop| stop.reason().to_owned());
            self.state.identity = Some(name.and_then(|name| {
                name.ok_or_else(|| format!("the reply has no `{}`", lookup.pointer))
            }));
        }
    }
}

pub(crate) fn inconclusive(status: u16) -> Stop {
    let note = if (300..400).contains(&status) {
        ", a redirect, which is never followed"
    } else {
        ""
    };
    Stop::unverifiable(format!("the status is {status}{note}"))
}

/// What a refusal says of itself.
pub(crate) fn complaint(reply: &Reply) -> String {
    let text = reply
        .error()
        .map(Value::to_string)
        .or_else(|| reply.texts().next().map(str::to_owned));
    shorten(&text.unwrap_or_default(), 300)
}
