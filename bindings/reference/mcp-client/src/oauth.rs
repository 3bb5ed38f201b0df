//! Answering a 401 with the authorization code flow.

use crate::error::{Error, Result, fail};
use crate::transport::{JSON, Request, Response, TIMEOUT, Transport};
use crate::url;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::cell::RefCell;
use std::time::Instant;

pub const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
pub const OAUTH_METADATA: &str = "/.well-known/oauth-authorization-server";
pub const OPENID_METADATA: &str = "/.well-known/openid-configuration";

/// Nothing listens here: the client reads the redirect, in place of a browser that would follow it.
const REDIRECT: &str = "http://127.0.0.1/callback";

/// A transport that gets a token when the server wants one, and sends it from then on.
pub struct Authorizing<'a> {
    inner: &'a dyn Transport,
    token: RefCell<Option<String>>,
}

impl Transport for Authorizing<'_> {
    fn send(&self, request: Request) -> Result<Response> {
        let response = self.send_with_token(request.clone())?;
        if response.status != 401 {
            return Ok(response);
        }
        let challenge = response
            .headers
            .get("www-authenticate")
            .map_or("", String::as_str);
        let token = self
            .authorize(&request.url, challenge)
            .map_err(|error| Error::Unauthorized(error.to_string()))?;
        self.token.replace(Some(token));
        let response = self.send_with_token(Request {
            deadline: Instant::now() + TIMEOUT,
            ..request
        })?;
        if response.status == 401 {
            Err(Error::Unauthorized("a new token was refused".into()))
        } else {
            Ok(response)
        }
    }
}

impl<'a> Authorizing<'a> {
    pub fn new(inner: &'a dyn Transport) -> Self {
        Self {
            inner,
            token: RefCell::default(),
        }
    }

    fn send_with_token(&self, mut request: Request) -> Result<Response> {
        request.headers.extend(
            self.token
                .borrow()
                .as_ref()
                .map(|it| ("authorization".into(), format!("Bearer {it}"))),
        );
        self.inner.send(request)
    }

    fn authorize(&self, endpoint: &str, challenge: &str) -> Result<String> {
        let protected = self.resource_metadata(endpoint, challenge)?;
        let resource = text(&protected, "resource")?;
        let server = self.server_metadata(
            protected["authorization_servers"][0]
                .as_str()
                .unwrap_or_default(),
        )?;
        let client = self.register(&server)?;
        let (verifier, state) = (random()?, random()?);
        let digest = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier));
        let scopes = protected["scopes_supported"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str);
        let scope = parameter(challenge, "scope")
            .map_or_else(|| scopes.collect::<Vec<_>>().join(" "), String::from);

        let common = [
            ("client_id", text(&client, "client_id")?),
            ("redirect_uri", REDIRECT),
            ("resource", resource),
        ];
        let mut query = vec![("response_type", "code"), ("state", &state)];
        query.extend([
            ("code_challenge", digest.as_str()),
            ("code_challenge_method", "S256"),
        ]);
        query.extend(
            common
                .into_iter()
                .chain((!scope.is_empty()).then_some(("scope", scope.as_str()))),
        );
        let code = self.code(&server, &query, &state)?;

        let grant = [
            ("grant_type", "authorization_code"),
            ("code", &code),
            ("code_verifier", &verifier),
        ];
        let request = Request::new("POST", text(&server, "token_endpoint")?);
        let form = url::form(&[grant, common].concat());
        let tokens = self.json(request.with_body("application/x-www-form-urlencoded", form))?;
        text(&tokens, "access_token").map(String::from)
    }

    fn resource_metadata(&self, endpoint: &str, challenge: &str) -> Result<Value> {
        let (origin, path) = url::split(endpoint);
        let get = |url: &str| self.json(Request::new("GET", url));
        let metadata = match parameter(challenge, "resource_metadata") {
            Some(url) => get(url),
            None => get(&format!("{origin}{RESOURCE_METADATA}{path}"))
                .or_else(|_| get(&format!("{origin}{RESOURCE_METADATA}"))),
        }?;
        // Otherwise a server could collect a token that is meant for another.
        let (its_origin, its_path) = url::split(text(&metadata, "resource")?);
        if its_origin != origin || !format!("{path}/").starts_with(&format!("{its_path}/")) {
            return fail(format!(
                "the metadata is for another resource, {}",
                metadata["resource"]
            ));
        }
        Ok(metadata)
    }

    fn server_metadata(&self, issuer: &str) -> Result<Value> {
        let metadata = self.first_document(&server_metadata_urls(issuer))?;
        if metadata["issuer"] != issuer {
            return fail(format!(
                "the metadata of {issuer} names another issuer, {}",
                metadata["issuer"]
            ));
        }
        if !metadata["code_challenge_methods_supported"]
            .as_array()
            .is_some_and(|all| all.contains(&json!("S256")))
        {
            return fail(format!("{issuer} does not offer PKCE with S256"));
        }
        Ok(metadata)
    }

    /// The first JSON object that one of `urls` gives. Some servers answer any unknown path with a web page.
    fn first_document(&self, urls: &[String]) -> Result<Value> {
        let mut failures = Vec::new();
        for url in urls {
            match self.json(Request::new("GET", url)) {
                Ok(document) if document.is_object() => return Ok(document),
                Ok(_) => failures.push(format!("{url} gave no JSON object")),
                Err(error) => failures.push(error.to_string()),
            }
        }
        fail(format!("no metadata was found: {}", failures.join("; ")))
    }

    fn register(&self, server: &Value) -> Result<Value> {
        let client = json!({
            "client_name": env!("CARGO_PKG_NAME"),
            "application_type": "native",
            "redirect_uris": [REDIRECT],
            "grant_types": ["authorization_code"],
            "response_types": ["code"],
            "token_endpoint_auth_method": "none",
        });
        self.json(
            Request::new("POST", text(server, "registration_endpoint")?)
                .with_body(JSON, client.to_string()),
        )
    }

    fn code(&self, server: &Value, query: &[(&str, &str)], state: &str) -> Result<String> {
        let page = url::with_query(text(server, "authorization_endpoint")?, query);
        let location = self
            .fetch(Request::new("GET", &page))?
            .headers
            .remove("location")
            .unwrap_or_default();
        let promised = server["authorization_response_iss_parameter_supported"] == true;
        if url::field(&location, "iss").map_or(promised, |issuer| server["issuer"] != issuer) {
            return fail("the redirect does not name the expected issuer");
        }
        match (
            url::field(&location, "code"),
            url::field(&location, "state"),
        ) {
            (Some(code), Some(returned)) if returned == state => Ok(code),
            _ => fail("no redirect came with a code and the state that was sent"),
        }
    }

    fn json(&self, request: Request) -> Result<Value> {
        let url = request.url.clone();
        let response = self.fetch(request.with("accept", JSON))?;
        if response.is_success() {
            Ok(response.json())
        } else {
            fail(format!("{url} gave HTTP {}", response.status))
        }
    }

    /// The server names these URLs, and secrets go to them.
    fn fetch(&self, request: Request) -> Result<Response> {
        if !request.url.starts_with("https://") && !url::is_loopback(&request.url) {
            return fail(format!("{} is neither HTTPS nor on loopback", request.url));
        }
        self.inner.send(request)
    }
}

/// Where the metadata of `issuer` may be, in the order to try.
fn server_metadata_urls(issuer: &str) -> Vec<String> {
    let (origin, path) = url::split(issuer);
    let mut urls = vec![
        format!("{origin}{OAUTH_METADATA}{path}"),
        format!("{origin}{OPENID_METADATA}{path}"),
    ];
    if !path.is_empty() {
        urls.push(format!("{origin}{path}{OPENID_METADATA}"));
    }
    urls
}

fn text<'a>(object: &'a Value, name: &str) -> Result<&'a str> {
    object[name]
        .as_str()
        .map_or_else(|| fail(format!("a response lacks `{name}`")), Ok)
}

/// A parameter of a `WWW-Authenticate` header, quoted or not.
fn parameter<'a>(mut challenge: &'a str, name: &str) -> Option<&'a str> {
    loop {
        let (before, after) = challenge.split_once('=')?;
        let (value, rest) = match after.trim_start().strip_prefix('"') {
            Some(quoted) => quoted.split_once('"')?,
            None => after.split_once(',').unwrap_or((after, "")),
        };
        if before
            .trim_end()
            .rsplit([' ', ','])
            .next()?
            .eq_ignore_ascii_case(name)
        {
            return Some(value.trim());
        }
        challenge = rest;
    }
}

fn random() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)
        .or_else(|error| fail(format!("the system gave no random bytes: {error}")))?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode(bytes))
}
