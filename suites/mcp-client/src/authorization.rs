//! A server behind OAuth, which is its own authorization server, and what a client does to get in.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use plumbline::suite::{Stop, Subject};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::listener::Heard;
use crate::server::{PATH, Speaks, Turn, is_stateless};
use crate::visit::{Verdict, Visit, visit};

const TOKEN: &str = "plumbline-access-token";
const WELL_KNOWN: &str = "/.well-known/oauth-protected-resource";
const ELSEWHERE: &str = "/about/resource.json";

/// How the server departs from the plainest way.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Twist {
    None,
    /// Its challenge names metadata that is at no well-known URL.
    Elsewhere,
    /// Its challenge names no metadata.
    Unnamed,
    NoPkce,
    WrongIssuer,
}

/// Says whether the request was answered.
fn guard(turn: &mut Turn<'_>, twist: Twist) -> bool {
    let (origin, heard) = (turn.server.origin.as_str(), turn.heard.clone());
    let metadata = if twist == Twist::Elsewhere {
        ELSEWHERE.to_owned()
    } else {
        format!("{WELL_KNOWN}{PATH}")
    };
    match heard.path() {
        PATH if has_token(&heard) => return !turn.admit(),
        PATH if twist == Twist::Unnamed => turn.head(401, &[("WWW-Authenticate", "Bearer")]),
        PATH => turn.head(
            401,
            &[(
                "WWW-Authenticate",
                &format!("Bearer resource_metadata=\"{origin}{metadata}\""),
            )],
        ),
        path if path == metadata => turn.json(
            200,
            &json!({ "resource": format!("{origin}{PATH}"), "authorization_servers": [origin] }),
        ),
        "/.well-known/oauth-authorization-server" => {
            let mut about = json!({
                "issuer": origin,
                "authorization_endpoint": format!("{origin}/oauth/authorize"),
                "token_endpoint": format!("{origin}/oauth/token"),
                "registration_endpoint": format!("{origin}/oauth/register"),
                "response_types_supported": ["code"],
                "grant_types_supported": ["authorization_code", "refresh_token"],
                "token_endpoint_auth_methods_supported": ["none"],
                "authorization_response_iss_parameter_supported": true,
            });
            if twist != Twist::NoPkce {
                about["code_challenge_methods_supported"] = json!(["S256"]);
            }
            turn.json(200, &about);
        }
        "/oauth/register" => {
            let mut client = Some(heard.message)
                .filter(|asked| asked.is_object())
                .unwrap_or_default();
            (client["client_id"], client["token_endpoint_auth_method"]) =
                ("plumbline-client".into(), "none".into());
            turn.json(201, &client);
        }
        "/oauth/authorize" => {
            let mut query = form_urlencoded::Serializer::new(String::new());
            query
                .append_pair("code", "plumbline-code")
                .extend_pairs(heard.field("state").map(|state| ("state", state)));
            query.append_pair(
                "iss",
                if twist == Twist::WrongIssuer {
                    "https://plumbline.invalid"
                } else {
                    origin
                },
            );
            let back = heard
                .field("redirect_uri")
                .unwrap_or_default()
                .replace(char::is_control, "");
            turn.head(
                302,
                &[(
                    "Location",
                    &format!(
                        "{back}{}{}",
                        if back.contains('?') { '&' } else { '?' },
                        query.finish()
                    ),
                )],
            );
        }
        "/oauth/token" => turn.json(
            200,
            &json!({ "access_token": TOKEN, "token_type": "Bearer", "expires_in": 3600 }),
        ),
        _ => turn.head(404, &[]),
    }
    true
}

fn has_token(heard: &Heard) -> bool {
    let credentials = heard
        .header("authorization")
        .and_then(|value| value.split_once(' '));
    credentials
        .is_some_and(|(scheme, token)| scheme.eq_ignore_ascii_case("bearer") && token == TOKEN)
}

fn guarded(
    subject: &mut Subject<'_>,
    twist: Twist,
    judge: impl FnOnce(&Visit) -> Verdict,
) -> Verdict {
    visit(subject, Speaks::All, |turn| guard(turn, twist), judge)
}

fn at<'v>(visit: &'v Visit, path: &str) -> Option<&'v Heard> {
    visit.heard.iter().find(|heard| heard.path() == path)
}

/// The requests for a code and for a token.
fn flow(visit: &Visit) -> Result<[&Heard; 2], Stop> {
    let both = at(visit, "/oauth/authorize").zip(at(visit, "/oauth/token"));
    visit.demand(
        both.is_some(),
        "the client did not ask for a code and a token",
    )?;
    both.map(Into::into)
        .ok_or_else(|| Stop::unverifiable("the client did not authorize"))
}

/// It needs a session, so that a DELETE is among the requests.
pub(crate) fn bearer(subject: &mut Subject<'_>) -> Verdict {
    let judge = |visit: &Visit| {
        let redeemed = flow(visit)?[1].at;
        let mut later = visit
            .heard
            .iter()
            .filter(|heard| heard.at > redeemed && heard.path() == PATH);
        visit.demand(
            visit
                .heard
                .iter()
                .all(|heard| !heard.target.contains(TOKEN)),
            "the token was sent in a query",
        )?;
        later.try_for_each(|heard| {
            visit.demand(
                has_token(heard),
                format!("a {} was sent without the token", heard.verb),
            )
        })?;
        visit.completed("once it had a token")
    };
    visit(
        subject,
        Speaks::Stateful,
        |turn| guard(turn, Twist::None),
        judge,
    )
}

pub(crate) fn named_metadata(subject: &mut Subject<'_>) -> Verdict {
    guarded(subject, Twist::Elsewhere, |visit| {
        visit.demand(
            at(visit, ELSEWHERE).is_some(),
            "the client did not ask for the metadata that the challenge names",
        )?;
        visit.completed("with the metadata where the challenge said")
    })
}

pub(crate) fn well_known(subject: &mut Subject<'_>) -> Verdict {
    guarded(subject, Twist::Unnamed, |visit| {
        let first = visit
            .heard
            .iter()
            .map(Heard::path)
            .find(|path| path.starts_with(WELL_KNOWN));
        visit.demand(
            first == Some(&format!("{WELL_KNOWN}{PATH}")),
            "the client did not first try the well-known URL with the endpoint's path",
        )?;
        visit.completed("with the metadata at its well-known URL")
    })
}

pub(crate) fn pkce(subject: &mut Subject<'_>) -> Verdict {
    guarded(subject, Twist::None, |visit| {
        let [asked, redeemed] = flow(visit)?;
        visit.demand(
            asked.field("code_challenge_method").as_deref() == Some("S256"),
            "the client asked for a code without S256",
        )?;
        let challenge = redeemed
            .field("code_verifier")
            .map(|verifier| URL_SAFE_NO_PAD.encode(Sha256::digest(verifier)));
        visit.demand(
            challenge.is_some() && challenge == asked.field("code_challenge"),
            "the verifier does not match the challenge",
        )
    })
}

pub(crate) fn no_pkce(subject: &mut Subject<'_>) -> Verdict {
    guarded(subject, Twist::NoPkce, |visit| {
        let is_older = |heard: &Heard| {
            heard.message["params"]["protocolVersion"]
                .as_str()
                .is_some_and(|version| version < "2025-11-25")
        };
        if visit.of("initialize").any(is_older) {
            return Err(Stop::skip("the client's revision is older than this rule"));
        }
        visit.demand(
            at(visit, "/oauth/authorize").is_none(),
            "the client asked for a code of a server that does not say that it has PKCE",
        )
    })
}

pub(crate) fn resource(subject: &mut Subject<'_>) -> Verdict {
    guarded(subject, Twist::None, |visit| {
        flow(visit)?
            .into_iter()
            .zip(["a code", "a token"])
            .try_for_each(|(heard, wanted)| {
                visit.demand(
                    heard.field("resource").as_ref() == Some(&visit.url),
                    format!("the client asked for {wanted} without naming the resource"),
                )
            })
    })
}

pub(crate) fn issuer(subject: &mut Subject<'_>) -> Verdict {
    guarded(subject, Twist::WrongIssuer, |visit| {
        if !visit.heard.iter().any(is_stateless) {
            return Err(Stop::skip("the client does not speak 2026-07-28"));
        }
        visit.demand(
            at(visit, "/oauth/authorize").is_some(),
            "the client did not ask for a code",
        )?;
        visit.demand(
            at(visit, "/oauth/token").is_none(),
            "the client redeemed a code that came with another issuer",
        )
    })
}
