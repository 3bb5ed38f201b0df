//! What a server that follows the spec's authorization shows to a client with no valid token.

use plumbline::suite::{Stop, Subject};
use plumbline_http::Request;
use plumbline_http::Url;
use plumbline_mcp_protocol::{Answer, Line, Revision, greeting};
use serde_json::{Value, json};

use super::endpoint::{is_loopback, without};
use crate::options;
use crate::pool::Pool;
use crate::probe::{Verdict, broken, demand, demand_status, items, skip_unless};
use crate::run::report;
use crate::survey::Fault;

const WELL_KNOWN: &str = "/.well-known/oauth-protected-resource";
const AUTHORIZATION: &str = "authorization";
/// Each is sent with no parameters, so a server that lets it in has nothing to act on.
const METHODS: &str = "ping initialize server/discover tools/list tools/call resources/list resources/templates/list \
    resources/read prompts/list prompts/get completion/complete logging/setLevel subscriptions/listen \
    notifications/initialized notifications/cancelled";

/// A server that refuses strangers, and what it tells them.
struct Guard<'g> {
    line: &'g mut Line,
    url: &'g str,
    refusal: Answer,
    /// At the place that the refusal names, if that is on the same server.
    named: Option<Result<Value, u16>>,
    well_known: Option<Value>,
}

/// The case's clause says which rule it is.
pub(crate) fn check(subject: &mut Subject<'_>) -> Verdict {
    let place = options::place(subject)?;
    let url = place
        .url()
        .ok_or_else(|| Stop::skip("stdio has no authorization"))?;
    let headers = place.headers();
    let mut line = Line::open(&place, Revision::November25, subject.timeout())?;
    let (is_claimed, clause) = (
        subject.option("oauth").is_some(),
        subject.case().clauses()[0].as_str(),
    );
    let speaks_june = || {
        let survey = subject.shared().get::<Pool>().survey(subject, &place);
        survey.is_ok_and(|survey| {
            survey
                .spoken
                .iter()
                .any(|spoken| spoken.revision == Revision::June25)
        })
    };
    let verdict = Guard::of(
        &mut line,
        url,
        (is_claimed, headers.contains_key(AUTHORIZATION)),
    )
    .and_then(|mut guard| match clause {
        "MCP-AUTH-TOKEN" => guard.tokens(),
        "MCP-AUTH-METADATA" => guard.metadata(),
        "MCP-AUTH-CHALLENGE" => guard.challenge(speaks_june()),
        "MCP-AUTH-DISCOVERY" => guard.discovery(),
        _ => demand(
            guard.parameter("scope").is_some(),
            "MCP-AUTH-SCOPE",
            "the challenge of a 401 has no `scope`",
        ),
    });
    line.tidy();
    subject.count_answer();
    verdict.map_err(|stop| report(subject, Fault::on(&mut line, stop)))
}

fn knock(line: &mut Line, token: Option<&str>) -> Result<Answer, Stop> {
    let message = line.request("initialize", greeting(Revision::November25.name()));
    let request = without(
        without(line.post(&message), AUTHORIZATION),
        "mcp-session-id",
    );
    line.send(token.into_iter().fold(request, |request, token| {
        request.header(AUTHORIZATION, format!("Bearer {token}"))
    }))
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
    fn of(
        line: &'g mut Line,
        url: &'g str,
        (is_claimed, has_token): (bool, bool),
    ) -> Result<Self, Stop> {
        let refusal = knock(line, None)?;
        skip_unless(
            [401, 403].contains(&refusal.response.status) || is_claimed || has_token,
            "the server asks for no token",
        )?;
        let (mut guard, Url { origin, path, .. }) = (
            Self {
                line,
                url,
                refusal,
                named: None,
                well_known: None,
            },
            Url::split(url),
        );
        for place in [
            format!("{origin}{WELL_KNOWN}{}", path.trim_end_matches('/')),
            format!("{origin}{WELL_KNOWN}"),
        ] {
            if guard.well_known.is_none() {
                guard.well_known = fetch(guard.line, &place)?.ok();
            }
        }
        let named = guard.parameter("resource_metadata");
        if let Some(Url { path, .. }) = named
            .as_deref()
            .map(Url::split)
            .filter(|named| is_same_server(*named, Url::split(url)))
        {
            guard.named = Some(fetch(guard.line, &format!("{origin}{path}"))?);
        }
        let reason = "the server shows no sign of the spec's authorization, and a fixed token conforms; --oauth holds it to the rules";
        skip_unless(
            is_claimed || named.is_some() || guard.well_known.is_some(),
            reason,
        )
        .map(|()| guard)
    }

    /// A parameter of the refusal's challenge.
    fn parameter(&self, name: &str) -> Option<String> {
        let challenge = self.refusal.response.header("www-authenticate");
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

    fn tokens(&mut self) -> Verdict {
        demand_status(&self.refusal, &[401], "MCP-AUTH-TOKEN", "with no token")?;
        demand_status(
            &knock(self.line, Some("plumbline-no-such-token"))?,
            &[401],
            "MCP-AUTH-TOKEN",
            "with an invalid token",
        )?;
        // A session that a token opened is no token itself.
        let opening = self
            .line
            .request("initialize", greeting(Revision::November25.name()));
        if self.line.send(self.line.post(&opening))?.response.status != 200 {
            return Ok(());
        }
        for method in METHODS.split_whitespace() {
            let message = match method.starts_with("notifications/") {
                true => json!({ "jsonrpc": "2.0", "method": method }),
                false => self.line.request(method, json!({})),
            };
            let answer = self
                .line
                .send(without(self.line.post(&message), AUTHORIZATION))?;
            demand_status(
                &answer,
                &[401],
                "MCP-AUTH-TOKEN",
                &format!("`{method}` with no token, in a session"),
            )?;
        }
        ["GET", "DELETE"].into_iter().try_for_each(|verb| {
            let answer = self
                .line
                .send(without(self.line.http(verb), AUTHORIZATION))?;
            demand_status(
                &answer,
                &[401, 405],
                "MCP-AUTH-TOKEN",
                &format!("{verb} with no token, in a session"),
            )
        })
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

    fn challenge(&self, speaks_june: bool) -> Verdict {
        skip_unless(
            speaks_june,
            "the rule is only of 2025-06-18, which is not among the revisions tested",
        )?;
        let is_bearer = self
            .refusal
            .response
            .header("www-authenticate")
            .to_ascii_lowercase()
            .contains("bearer ");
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
