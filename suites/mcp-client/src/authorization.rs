//! A server behind OAuth, which is its own authorization server, and what a client does to get in.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use plumbline::suite::{Stop, Subject};
use plumbline_mcp_protocol::Revision::{self, July26, June25, November25};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::listener::Heard;
use crate::server::{PATH, Speaks, Turn, is_stateless};
use crate::visit::{Verdict, Visit, visit};

const TOKEN: &str = "plumbline-access-token";
const WELL_KNOWN: &str = "/.well-known/oauth-protected-resource";
const ELSEWHERE: &str = "/about/resource.json";
const SERVER_METADATA: &str = "/.well-known/oauth-authorization-server";
const TENANT: &str = "/tenant";
/// Where a client seeks the metadata of that issuer, in order.
const TENANT_METADATA: [&str; 3] = [
    "/.well-known/oauth-authorization-server/tenant",
    "/.well-known/openid-configuration/tenant",
    "/tenant/.well-known/openid-configuration",
];
const SCOPE: &str = "forecasts:read";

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
    /// The `iss` of its response differs from its issuer by a final slash.
    SlashedIssuer,
    /// Its issuer has a path, and its metadata is only at the last URL that a client is to try.
    Tenant,
    /// Its metadata names another issuer than the one that it was sought for.
    FalseMetadata,
    /// Its challenge names a scope that its metadata does not list.
    Scoped,
}

/// Says whether the request was answered.
fn guard(turn: &mut Turn<'_>, twist: Twist) -> bool {
    let (origin, heard) = (turn.server.origin.as_str(), turn.heard.clone());
    let metadata = if twist == Twist::Elsewhere {
        ELSEWHERE.to_owned()
    } else {
        format!("{WELL_KNOWN}{PATH}")
    };
    let (issuer, about_issuer) = match twist {
        Twist::Tenant => (format!("{origin}{TENANT}"), TENANT_METADATA[2]),
        _ => (origin.to_owned(), SERVER_METADATA),
    };
    let claimed = match twist {
        Twist::FalseMetadata => format!("{origin}/another"),
        _ => issuer.clone(),
    };
    let scope = if twist == Twist::Scoped {
        format!(", scope=\"{SCOPE}\"")
    } else {
        String::new()
    };
    match heard.path() {
PATH if has_token(&heard) => return !turn.admit(),
        PATH if twist == Twist::Unnamed => turn.head(401, &[("WWW-Authenticate", "Bearer")]),
        PATH => turn.head(
            401,
            &[(
                "WWW-Authenticate",
                &format!("Bearer resource_metadata=\"{origin}{metadata}\"{scope}"),
            )],
        ),
        path if path == metadata => turn.json(
            200,
            &json!({ "resource": format!("{origin}{PATH}"), "authorization_servers": [issuer], "scopes_supported": ["basic"] }),
        ),
        path if path == about_issuer => {
            let mut about = json!({
                "issuer": claimed,
"jwks_uri": format!("{origin}/oauth/keys"),
"subject_types_supported": ["public"],
"id_token_signing_alg_values_supported": ["RS256"],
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
                &match twist {
                    Twist::WrongIssuer => "https://plumbline.invalid".to_owned(),
                    Twist::SlashedIssuer => format!("{claimed}/"),
                    _ => claimed,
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

/// Skips a client that asks only for revisions before this one.
fn since(first: Revision, visit: &Visit) -> Verdict {
    let asks_for_it =
        |heard: &Heard| heard.message["params"]["protocolVersion"].as_str() >= Some(first.name());
    let is_bound = visit.heard.iter().any(is_stateless) || visit.of("initialize").any(asks_for_it);
    if is_bound {
        Ok(())
    } else {
        Err(Stop::skip("the client's revision is older than this rule"))
    }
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
        since(June25, visit)?;
        visit.demand(
            at(visit, ELSEWHERE).is_some(),
            "the client did not ask for the metadata that the challenge names",
        )?;
        visit.completed("with the metadata where the challenge said")
    })
}

pub(crate) fn well_known(subject: &mut Subject<'_>) -> Verdict {
    guarded(subject, Twist::Unnamed, |visit| {
        since(November25, visit)?;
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
        since(November25, visit)?;
        visit.demand(
            at(visit, "/oauth/authorize").is_none(),
            "the client asked for a code of a server that does not say that it has PKCE",
        )
    })
}

pub(crate) fn resource(subject: &mut Subject<'_>) -> Verdict {
    guarded(subject, Twist::None, |visit| {
        since(June25, visit)?;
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
    for (twist, other) in [
        (Twist::WrongIssuer, "another issuer"),
        (Twist::SlashedIssuer, "its issuer and a slash"),
    ] {
        guarded(subject, twist, |visit| {
            since(July26, visit)?;
            visit.demand(
                at(visit, "/oauth/authorize").is_some(),
                "the client did not ask for a code",
            )?;
            visit.demand(
                at(visit, "/oauth/token").is_none(),
                format!("the client redeemed a code that came with {other}"),
            )
        })?;
    }
    Ok(())
}

pub(crate) fn server_metadata(subject: &mut Subject<'_>) -> Verdict {
    guarded(subject, Twist::Tenant, |visit| {
        since(November25, visit)?;
        let paths = visit.heard.iter().map(Heard::path);
        let tried: Vec<_> = paths
            .filter(|path| TENANT_METADATA.contains(path))
            .collect();
        let what = "the client did not try the three URLs of the issuer's metadata in order";
        visit.demand(tried.starts_with(&TENANT_METADATA), what)?;
        visit.completed("with the metadata at the last of those")
    })
}

pub(crate) fn metadata_issuer(subject: &mut Subject<'_>) -> Verdict {
    guarded(subject, Twist::FalseMetadata, |visit| {
        since(July26, visit)?;
        visit.demand(
            at(visit, SERVER_METADATA).is_some(),
            "the client did not ask for the issuer's metadata",
        )?;
        let has_used_it = visit
            .heard
            .iter()
            .any(|heard| heard.path().starts_with("/oauth/"));
        visit.demand(
            !has_used_it,
            "the client used metadata that names another issuer",
        )
    })
}

pub(crate) fn scope(subject: &mut Subject<'_>) -> Verdict {
    guarded(subject, Twist::Scoped, |visit| {
        since(November25, visit)?;
        let asked = flow(visit)?[0].field("scope").unwrap_or_default();
        visit.demand(
            asked.split(' ').any(|scope| scope == SCOPE),
            "the client did not ask for the scope that the challenge names",
        )
    })
}

pub(crate) fn application_type(subject: &mut Subject<'_>) -> Verdict {
    guarded(subject, Twist::None, |visit| {
        since(July26, visit)?;
        let registration = at(visit, "/oauth/register")
            .ok_or_else(|| Stop::skip("the client does not register itself"))?;
        let kind = &registration.message["application_type"];
        visit.demand(
            kind == "native" || kind == "web",
            "the client registered with no `application_type`",
        )
    })
}
