//! The one place where a URL is taken apart.

use super::{Error, Result};

/// A URL's parts, as they are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Url<'a> {
    /// The scheme and the authority.
    pub origin: &'a str,
    /// Any credentials, the host and any port.
    pub authority: &'a str,
    /// From the first `/`, with any query; or empty.
    pub path: &'a str,
}

impl<'a> Url<'a> {
    /// Splits any text. [`check_base`] says whether it is fit to ask.
    pub fn split(url: &'a str) -> Self {
        let start = url.find("://").map_or(0, |at| at + "://".len());
        let (origin, path) =
            url.split_at(url[start..].find('/').map_or(url.len(), |at| start + at));
        Self {
            origin,
            authority: &origin[start..],
            path,
        }
    }

    /// The authority, less its port.
    pub fn host(self) -> &'a str {
        let with_port = self
            .authority
            .rsplit_once(':')
            .filter(|(_, port)| port.parse::<u16>().is_ok());
        with_port.map_or(self.authority, |(host, _)| host)
    }
}

/// Refuses a URL that paths cannot be appended to, or that would put a secret in every report. Gives its host and port.
pub fn check_base(url: &str) -> Result<&str> {
    let is_http = url.starts_with("http://") || url.starts_with("https://");
    let host = Some(Url::split(url).authority).filter(|host| is_http && !host.is_empty());
    match host {
        Some(host) if host.contains('@') || url.contains(['?', '#']) => Err(Error::new(
            "the URL has credentials, a query or a fragment",
            "leave them out; send secrets as headers or tokens",
        )),
        Some(host) if url.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(host),
        _ => Err(Error::new(
            format!("`{url}` is not an HTTP URL"),
            "write it in full, as in http://127.0.0.1:8080",
        )),
    }
}
