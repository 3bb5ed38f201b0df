//! Keeps web pages from driving a local server: by `Origin`, and by `Host` against DNS rebinding.

use serde_json::Value;

use crate::Options;
use crate::failure::{Code, Outcome};
use crate::message::{Reply, Request};

const LOOPBACK_NAMES: [&str; 3] = ["localhost", "127.0.0.1", "::1"];

pub(crate) fn admit(options: &Options, request: &Request) -> Outcome<()> {
    if request
        .origin
        .as_ref()
        .is_some_and(|origin| !options.allow_origin.contains(origin))
    {
        return Err(Code::ORIGIN_REFUSED
            .because("this origin is not allowed; the operator can use --allow-origin"));
    }
    if request.on_loopback
        && request
            .host
            .as_ref()
            .is_some_and(|host| !is_allowed_host(options, host))
    {
        return Err(Code::ORIGIN_REFUSED
            .because("this host name is not allowed; the operator can use --allow-host"));
    }
    Ok(())
}

fn is_allowed_host(options: &Options, host: &str) -> bool {
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => name,
        _ => host,
    };
    let name = name
        .strip_prefix('[')
        .and_then(|name| name.strip_suffix(']'))
        .unwrap_or(name);
    let mut allowed = LOOPBACK_NAMES
        .into_iter()
        .chain(options.allow_host.iter().map(String::as_str));
    allowed.any(|allowed| allowed.eq_ignore_ascii_case(name))
}

pub(crate) fn cors_headers(options: &Options, request: &Request) -> Vec<(&'static str, String)> {
    match &request.origin {
        Some(origin) if options.allow_origin.contains(origin) => {
            vec![
                ("access-control-allow-origin", origin.clone()),
                ("vary", "Origin".into()),
            ]
        }
        _ => Vec::new(),
    }
}

pub(crate) fn preflight() -> Reply {
    let headers = vec![
        ("access-control-allow-methods", "GET, POST, OPTIONS".into()),
        (
            "access-control-allow-headers",
            "Authorization, Content-Type, Last-Event-ID".into(),
        ),
        ("access-control-max-age", "600".into()),
    ];
    Reply {
        status: 204,
        headers,
        ..Reply::ok(Value::Null)
    }
}
