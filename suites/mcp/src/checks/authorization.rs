//! What a server that follows the spec's authorization shows to a client with no valid token.

use plumbline::suite::{Stop, Subject};
use plumbline_http::{Request, Url};
use plumbline_mcp_protocol::{Line, Place, Revision};
use serde_json::Value;

use super::endpoint::is_loopback;
use super::tokens::Sweep;
use crate::options;
use crate::pool::Pool;
use crate::probe::{UNSPOKEN, Verdict, broken, demand, items, skip_unless};
use crate::run::report;
use crate::survey::Fault;

const WELL_KNOWN: &str = "/.well-known/oauth-protected-resource";

/// What a server tells the strangers that it refuses.
struct Guard<'g> {
    url: &'g str,
    /// The `WWW-Authenticate` of its first refusal.
    challenge: String,
    /// At the place that the refusal names, if that is on the same server.
    named: Option<Result<Value, u16>>,
    well_known: Option<Value>,
}

pub(crate) fn check(subject: &mut Subject<'_>) -> Verdict {
    let place = options::place(subject)?;
    skip_unless(place.url().is_some(), "stdio has no authorization")?;
    // Without a token there is no survey, and the newest revision that has `initialize` is tried.
    let survey = subject.shared().get::<Pool>().survey(subject, &place);
    let spoken: Vec<_> = match &survey {
        Ok(survey) => survey.spoken.iter().map(|spoken| spoken.revision).collect(),
        Err(_) => vec![options::pinned(subject)?.unwrap_or(Revision::November25)],
    };
    let stateful = spoken.iter().find(|revision| !revision.is_stateless());
    let mut line = Line::open(&place, *stateful.unwrap_or(&spoken[0]), subject.timeout())?;
    let verdict = judge(subject, &place, &mut line, &spoken);
    line.tidy();
    subject.count_answer();
    verdict.map_err(|stop| report(subject, Fault::on(&mut line, stop)))
}

/// The case's clause says which rule it is.
fn judge(subject: &Subject<'_>, place: &Place, line: &mut Line, spoken: &[Revision]) -> Verdict {
    let sweep = Sweep::of(line, place)?;
    let is_claimed = subject.option("oauth").is_some();
    let has_token = place.headers().contains_key("authorization");
    skip_unless(
        sweep.first_refusal().is_some() || is_claimed || has_token,
        "the server asks for no token",
    )?;
    let challenge = sweep
        .first_refusal()
        .map(|refusal| refusal.header("www-authenticate").to_owned());
    let guard = Guard::of(
        line,
        place.url().unwrap_or_default(),
        challenge.unwrap_or_default(),
    )?;
    let is_oauth =
        is_claimed || guard.parameter("resource_metadata").is_some() || guard.well_known.is_some();
    let clause = subject.case().clauses()[0].as_str();
    if clause == "MCP-AUTH-TOKEN" {
        return sweep.judge(subject, line, is_oauth);
    }
    let reason = "the server shows no sign of the spec's authorization, and a fixed token conforms; --oauth holds it to the rules";
    skip_unless(is_oauth, reason)?;
    skip_unless(
        sweep.first_refusal().is_some(),
        "the server refused nothing",
    )?;
    let is_in_force = |revision: &Revision| match clause {
        "MCP-AUTH-METADATA" => *revision >= Revision::June25,
        "MCP-AUTH-CHALLENGE" => *revision == Revision::June25,
        _ => *revision >= Revision::November25,
    };
    skip_unless(spoken.iter().any(is_in_force), UNSPOKEN)?;
    match clause {
        "MCP-AUTH-METADATA" => guard.metadata(),
        "MCP-AUTH-CHALLENGE" => guard.challenge(),
        "MCP-AUTH-DISCOVERY" => guard.discovery(),
        _ => demand(
            guard.parameter("scope").is_some(),
            "MCP-AUTH-SCOPE",
            "the challenge of a 401 has no `scope`",
        ),
    }
}

/// With none of the user's headers, since metadata is public.
fn fetch(line: &mut Line, url: &str) -> Result<Result<Value, u16>, Stop> {
    let response = line.send(Request::new("GET", url))?.response;
    Ok(response
        .json()
        .ok()
        .filter(|json| response.status == 200 && json.is_object() && json.get("jsonrpc").is_none())
        .ok_or(response.status))
}

impl<'g> Guard<'g> {
    fn of(line: &mut Line, url: &'g str, challenge: String) -> Result<Self, Stop> {
        let mut guard = Self {
            url,
            challenge,
            named: None,
            well_known: None,
        };
        let own = Url::split(url);
        let origin = own.origin;
        for path in [own.path.trim_end_matches('/'), ""] {
            if guard.well_known.is_none() {
                guard.well_known = fetch(line, &format!("{origin}{WELL_KNOWN}{path}"))?.ok();
            }
        }
        let named = guard.parameter("resource_metadata");
        if let Some(named) = named
            .as_deref()
            .map(Url::split)
            .filter(|named| is_same_server(*named, own))
        {
            guard.named = Some(fetch(line, &format!("{origin}{}", named.path))?);
        }
        Ok(guard)
    }

    /// A parameter of the refusal's challenge.
    fn parameter(&self, name: &str) -> Option<String> {
        let challenge = self.challenge.as_str();
        let is_whole = |at: &usize| challenge[..*at].ends_with([' ', ',']);
        let at = challenge
            .to_ascii_lowercase()
            .match_indices(&format!("{name}="))
            .map(|(at, _)| at)
            .find(is_whole)?;
        let value = &challenge[at + name.len() + 1..];
        let value = value.strip_prefix('"').map_or_else(
            || value.split([',', ' ']).next(),
            |quoted| quoted.split('"').next(),
        );
        value.map(str::to_owned)
    }

    fn metadata(&self) -> Verdict {
        const RULE: &str = "MCP-AUTH-METADATA";
        if let Some(Err(status)) = self.named {
            return demand(
                false,
                RULE,
                format!("the URL in `resource_metadata` gives the status {status} and no metadata"),
            );
        }
        let metadata = self
            .named
            .iter()
            .flatten()
            .next()
            .or(self.well_known.as_ref());
        let metadata =
            metadata.ok_or_else(|| Stop::skip("this server serves no metadata itself"))?;
        let (resource, own) = (
            Url::split(metadata["resource"].as_str().unwrap_or_default()),
            Url::split(self.url),
        );
        let covers = format!("{}/", own.path)
            .starts_with(&format!("{}/", resource.path.trim_end_matches('/')));
        if !is_same_server(resource, own) || !covers {
            return Err(broken(
                RULE,
                "the metadata's `resource` is not the server's URL",
                metadata,
                "/resource",
            ));
        }
        match items(&metadata["authorization_servers"]) {
            servers if !servers.is_empty() && servers.iter().all(Value::is_string) => Ok(()),
            _ => Err(broken(
                RULE,
                "the metadata names no authorization server",
                metadata,
                "/authorization_servers",
            )),
        }
    }

    fn challenge(&self) -> Verdict {
        let is_bearer = self.challenge.to_ascii_lowercase().contains("bearer ");
        let what = "a 401 has no `WWW-Authenticate: Bearer` with `resource_metadata`";
        demand(
            is_bearer && self.parameter("resource_metadata").is_some(),
            "MCP-AUTH-CHALLENGE",
            what,
        )
    }

    fn discovery(&self) -> Verdict {
        let is_found = self.parameter("resource_metadata").is_some() || self.well_known.is_some();
        demand(
            is_found,
            "MCP-AUTH-DISCOVERY",
            "the metadata is neither named by the challenge nor at a well-known URL",
        )
    }
}

/// Loopback has several names.
fn is_same_server(one: Url<'_>, other: Url<'_>) -> bool {
    let port = |url: Url<'_>| url.authority[url.host.len()..].to_owned();
    one.origin.eq_ignore_ascii_case(other.origin)
        || is_loopback(one) && is_loopback(other) && port(one) == port(other)
}
