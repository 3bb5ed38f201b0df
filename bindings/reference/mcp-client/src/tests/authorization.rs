//! The client and its mutants against an authorization server in memory.

use super::{URL, bare, body, script};
use crate::error::Result;
use crate::mutants::MUTANTS;
use crate::transport::{Headers, Request, Response, Transport};
use crate::url;
use serde_json::json;
use std::sync::{Arc, Mutex};

const ORIGIN: &str = "http://127.0.0.1";
const TENANT: &str = "http://127.0.0.1/t";
const TENANT_WITH_SLASH: &str = "http://127.0.0.1/t/";
const OTHER: &str = "http://127.0.0.1/other";

const OAUTH: &str = "/.well-known/oauth-authorization-server/t";
const INSERTED: &str = "/.well-known/openid-configuration/t";
const APPENDED: &str = "/t/.well-known/openid-configuration";

#[derive(Clone, Copy)]
struct Setup {
    /// The issuer according to the resource.
    listed: &'static str,
    /// The issuer according to its metadata.
    claimed: &'static str,
    /// The issuer according to the redirect.
    iss: &'static str,
    metadata_path: &'static str,
}

const HONEST: Setup = Setup {
    listed: TENANT,
    claimed: TENANT,
    iss: TENANT,
    metadata_path: OAUTH,
};

struct Server {
    setup: Setup,
    requests: Mutex<Vec<Request>>,
}

impl Transport for Server {
    fn send(&self, request: Request) -> Result<Response> {
        self.requests.lock().unwrap().push(request.clone());
        let setup = self.setup;
        let response = match url::split(&request.url).1 {
            "/mcp" => {
                let challenge =
                    format!(r#"Bearer resource_metadata="{ORIGIN}/scope", scope="a b""#);
                with_header(401, "www-authenticate", challenge)
            }
            "/scope" => {
                let metadata = json!({
                    "resource": URL,
                    "authorization_servers": [setup.listed],
                    "scopes_supported": ["b", "c"],
                });
                body(200, metadata)
            }
            path if path == setup.metadata_path => {
                let metadata = json!({
                    "issuer": setup.claimed,
                    "registration_endpoint": format!("{ORIGIN}/register"),
                    "authorization_endpoint": format!("{ORIGIN}/authorize"),
                    "token_endpoint": format!("{ORIGIN}/token"),
                    "code_challenge_methods_supported": ["S256"],
                });
                body(200, metadata)
            }
            "/register" => body(201, json!({"client_id": "c"})),
            "/authorize" => {
                let state = url::field(&request.url, "state").unwrap();
                let fields = [("iss", setup.iss), ("code", "c"), ("state", &state)];
                with_header(302, "location", url::with_query("/callback", &fields))
            }
            _ => bare(404),
        };
        script(vec![response]).send(request)
    }
}

fn with_header(status: u16, name: &str, value: String) -> (u16, Headers, String) {
    (status, Headers::from([(name.into(), value)]), String::new())
}

/// What the client, or a mutant of it, sends. The run ends at the token endpoint, if not before.
fn sent(setup: Setup, mutant: Option<&str>) -> Vec<Request> {
    let server = Arc::new(Server {
        setup,
        requests: Mutex::default(),
    });
    let outcome = match mutant {
        Some(name) => {
            let mutant = MUTANTS.iter().find(|it| it.name == name).unwrap();
            mutant.run_over(server.clone(), URL)
        }
        None => crate::run_over(&*server, URL),
    };
    outcome.unwrap_err();
    server.requests.lock().unwrap().clone()
}

fn sent_to(path: &str, setup: Setup, mutant: Option<&str>) -> Option<Request> {
    let mut requests = sent(setup, mutant).into_iter();
    requests.find(|it| url::split(&it.url).1 == path)
}

fn redeems(setup: Setup, mutant: Option<&str>) -> bool {
    sent_to("/token", setup, mutant).is_some()
}

/// The paths at which metadata is sought, when none of them has it.
fn sought(listed: &'static str, mutant: Option<&str>) -> Vec<String> {
    let setup = Setup {
        listed,
        metadata_path: "/nowhere",
        ..HONEST
    };
    let requests = sent(setup, mutant);
    let paths = requests.iter().map(|it| it.url.replace(ORIGIN, ""));
    paths.filter(|it| it.contains("/.well-known/")).collect()
}

#[test]
fn an_issuer_with_a_path_has_three_places_for_metadata() {
    assert_eq!(sought(TENANT, None), [OAUTH, INSERTED, APPENDED]);
    assert_eq!(sought(TENANT_WITH_SLASH, None), [OAUTH, INSERTED, APPENDED]);
    assert_eq!(sought(TENANT, Some("no-openid-discovery")), [OAUTH]);
    assert_eq!(
        sought(TENANT, Some("openid-metadata-first")),
        [INSERTED, OAUTH, APPENDED]
    );
    assert_eq!(
        sought(TENANT, Some("appended-metadata-first")),
        [OAUTH, APPENDED, INSERTED]
    );
    for metadata_path in [OAUTH, INSERTED, APPENDED] {
        let setup = Setup {
            metadata_path,
            ..HONEST
        };
        assert!(redeems(setup, None), "{metadata_path}");
    }
}

#[test]
fn an_issuer_without_a_path_has_two_places_for_metadata() {
    let oauth = "/.well-known/oauth-authorization-server";
    let openid = "/.well-known/openid-configuration";
    assert_eq!(sought(ORIGIN, None), [oauth, openid]);
    assert_eq!(sought(ORIGIN, Some("no-openid-discovery")), [oauth]);
    assert_eq!(
        sought(ORIGIN, Some("openid-metadata-first")),
        [openid, oauth]
    );
}

#[test]
fn metadata_of_another_issuer_is_used_only_by_the_mutant() {
    let mutant = Some("trusts-metadata-issuer");
    for claimed in [OTHER, TENANT_WITH_SLASH] {
        let setup = Setup {
            claimed,
            iss: claimed,
            ..HONEST
        };
        assert!(sent_to("/register", setup, None).is_none(), "{claimed}");
        assert!(redeems(setup, mutant), "{claimed}");
    }
    assert!(!redeems(
        Setup {
            iss: OTHER,
            ..HONEST
        },
        mutant
    ));
}

#[test]
fn the_scopes_of_the_challenge_win_over_the_supported_ones() {
    let scope = |mutant| {
        let request = sent_to("/authorize", HONEST, mutant).unwrap();
        url::field(&request.url, "scope").unwrap()
    };
    assert_eq!(scope(None), "a b");
    assert_eq!(scope(Some("ignores-challenge-scope")), "b c");
}

#[test]
fn the_client_registers_as_a_native_application() {
    let registration = |mutant| sent_to("/register", HONEST, mutant).unwrap().message();
    assert_eq!(registration(None)["application_type"], "native");
    let faulty = registration(Some("no-application-type"));
    assert_eq!(faulty.get("application_type"), None);
}

#[test]
fn a_final_slash_in_iss_is_forgiven_only_by_the_mutant() {
    let mutant = Some("forgives-issuer-slash");
    for (issuer, iss) in [(TENANT, TENANT_WITH_SLASH), (TENANT_WITH_SLASH, TENANT)] {
        let setup = Setup {
            listed: issuer,
            claimed: issuer,
            iss,
            ..HONEST
        };
        assert!(!redeems(setup, None), "{iss}");
        assert!(redeems(setup, mutant), "{iss}");
    }
    assert!(!redeems(
        Setup {
            iss: OTHER,
            ..HONEST
        },
        mutant
    ));
}
