//! Which requests a server refuses without its token, and whether it takes another in its place.

use plumbline::suite::{Stop, Subject, Terms};
use plumbline_http::{Request, Response};
use plumbline_mcp_protocol::{Line, Place, greeting, notification};
use serde_json::json;

use super::contract::hold_to;
use crate::header::Headers;
use crate::options;
use crate::probe::{Verdict, demand};

const RULE: &str = "MCP-AUTH-TOKEN";
const EMPTY: &str = "an empty token";
const AUTHORIZATION: &str = "authorization";
/// Each is sent with no parameters, so a server that lets it in has nothing to act on.
const METHODS: &str = "ping server/discover tools/list tools/call resources/list resources/templates/list \
    resources/read prompts/list prompts/get completion/complete logging/setLevel subscriptions/listen \
    resources/subscribe resources/unsubscribe tasks/get tasks/result tasks/list tasks/cancel \
    notifications/initialized notifications/cancelled";

/// What each method gets with no token: the opening first, and the others in a session that the
/// user's token has opened.
pub(super) struct Sweep {
    credentials: Headers,
    responses: Vec<(&'static str, Response)>,
    is_let_in: bool,
}

fn request_of(line: &mut Line, method: &str) -> Request {
    let message = match method {
        "GET" | "DELETE" => return line.http(method),
        "initialize" => line.request(method, greeting(line.watcher.revision.name())),
        _ if method.starts_with("notifications/") => notification(method),
        _ => line.request(method, json!({})),
    };
    let mut request = line.post(&message);
    if method == "initialize" {
        request.headers.remove("mcp-session-id");
    }
    request
}

fn is_refusal(response: &Response) -> bool {
    [401, 403].contains(&response.status)
}

impl Sweep {
    pub fn of(line: &mut Line, place: &Place) -> Result<Self, Stop> {
        let mut sweep = Self {
            credentials: options::credentials(place),
            responses: Vec::new(),
            is_let_in: false,
        };
        let opening = if line.watcher.revision.is_stateless() {
            "server/discover"
        } else {
            "initialize"
        };
        let first = sweep.send(line, opening, &Headers::new())?;
        sweep.responses.push((opening, first));
        if !sweep.credentials.is_empty() {
            line.tidy();
            sweep.is_let_in = sweep.send(line, opening, &sweep.credentials)?.status == 200;
        }
        for method in METHODS.split_whitespace() {
            let response = sweep.send(line, method, &Headers::new())?;
            sweep.responses.push((method, response));
        }
        Ok(sweep)
    }

    /// With these in the place of the user's credentials.
    fn send(&self, line: &mut Line, method: &str, credentials: &Headers) -> Result<Response, Stop> {
        let mut request = request_of(line, method);
        request
            .headers
            .retain(|name, _| !self.credentials.contains_key(name));
        request.headers.extend(credentials.clone());
        Ok(line.send(request)?.response)
    }

    pub fn first_refusal(&self) -> Option<&Response> {
        self.responses
            .iter()
            .map(|(_, response)| response)
            .find(|response| is_refusal(response))
    }

    /// Those that fool a server which compares only the start of a token, or only its length.
    fn wrong_credentials(&self) -> Vec<(&'static str, Headers)> {
        let changed = |change: fn(&str) -> String| -> Headers {
            let one = |(name, value): (&String, &String)| {
                let token = value.rsplit(' ').next().unwrap_or_default();
                (
                    name.clone(),
                    format!("{}{}", &value[..value.len() - token.len()], change(token)),
                )
            };
            self.credentials.iter().map(one).collect()
        };
        if self.credentials.is_empty() {
            let made_up = (
                AUTHORIZATION.to_owned(),
                "Bearer plumbline-no-such-token".to_owned(),
            );
            return vec![("an invalid token", Headers::from([made_up]))];
        }
        vec![
            ("an invalid token", changed(|token| "x".repeat(token.len()))),
            (EMPTY, changed(|_| String::new())),
            (
                "half of the token",
                changed(|token| token.chars().take(token.chars().count() / 2).collect()),
            ),
            // Base64 that is read leniently ends at its padding.
            (
                "more after the token",
                changed(|token| format!("{}plumbline", token.trim_end_matches('='))),
            ),
        ]
    }

    /// A fixed token may be refused with 403 too. A server may leave its opening open to all, and
    /// then any other method.
    pub fn judge(mut self, subject: &Subject<'_>, line: &mut Line, is_oauth: bool) -> Verdict {
        let what =
            "every method was served with no token; if the server needs none, leave out --header";
        demand(self.first_refusal().is_some(), RULE, what)?;
        let allowed: &[u16] = if is_oauth { &[401] } else { &[401, 403] };
        let refuses = |response: &Response, request: String| {
            response
                .demand_status(allowed)
                .map_err(|stop| stop.during(request).breaking(RULE))
        };
        let refused = self
            .responses
            .iter()
            .filter(|(_, response)| is_refusal(response));
        let refused: Vec<_> = refused.map(|(method, _)| *method).collect();
        let guards_opening = is_refusal(&self.responses[0].1);
        let mut verdicts = Vec::new();
        // The opening comes last, since a server that lets it in begins another session.
        for method in refused.iter().take(2).rev() {
            for (token, credentials) in self.wrong_credentials() {
                credentials
                    .values()
                    .filter(|value| value.len() > 12)
                    .for_each(|value| subject.conceal(value));
                let response = self.send(line, method, &credentials)?;
                // A header with nothing in it is malformed, too.
                if token != EMPTY || response.status != 400 {
                    verdicts.push(refuses(&response, format!("`{method}` with {token}")));
                }
            }
        }
        // A session that a token opened is no token itself.
        let guards_all = guards_opening && self.is_let_in;
        for verb in ["GET", "DELETE"].into_iter().filter(|_| guards_all) {
            let response = self.send(line, verb, &Headers::new())?;
            self.responses
                .extend((response.status != 405).then_some((verb, response)));
        }
        for (method, response) in &self.responses {
            if guards_all || is_refusal(response) {
                verdicts.push(refuses(response, format!("`{method}` with no token")));
            }
        }
        let challenge = self
            .first_refusal()
            .map(|refusal| refusal.header("www-authenticate"));
        let scheme = challenge.and_then(|challenge| challenge.split_whitespace().next());
        let schemes = Vec::from_iter(scheme.map(str::to_lowercase));
        let terms = Terms::from([(
            "the guard".to_owned(),
            json!({ "wants a token for": refused, "challenges with": schemes }),
        )]);
        verdicts.extend(hold_to(subject, &terms, RULE, |_| true));
        Stop::all(verdicts)
    }
}
