//! A URL's parts, as the parser that sends requests finds them.

use plumbline::Error;
use ureq::http::Uri;

/// A URL's parts, as they are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Url<'a> {
    /// The scheme and the authority.
    pub origin: &'a str,
    /// Any credentials, the host and any port.
    pub authority: &'a str,
    /// The host alone.
    pub host: &'a str,
    /// All that follows the authority.
    pub path: &'a str,
}

impl<'a> Url<'a> {
    /// Takes a URL apart. Text that is no absolute URL is all path.
    pub fn split(url: &'a str) -> Self {
        Self::parse(url).unwrap_or(Self {
            origin: "",
            authority: "",
            host: "",
            path: url,
        })
    }

    fn parse(url: &'a str) -> Option<Self> {
        let uri: Uri = url.parse().ok()?;
        let start = uri.scheme_str()?.len() + "://".len();
        let (origin, path) = url.split_at_checked(start + uri.authority()?.as_str().len())?;
        let authority = &origin[start..];
        let host = authority.rsplit('@').next()?.get(..uri.host()?.len())?;
        Some(Self {
            origin,
            authority,
            host,
            path,
        })
    }

    /// Refuses a URL that paths cannot be appended to, or that would put a secret in every report.
    pub fn base(url: &'a str) -> Result<Self, Error> {
        let is_http = url.starts_with("http://") || url.starts_with("https://");
        let parts =
            Self::parse(url).filter(|parts| is_http && url.is_ascii() && !parts.host.is_empty());
        let Some(parts) = parts else {
            let help = "write it in full, as in http://127.0.0.1:8080";
            return Err(Error::new(format!("`{url}` is not an HTTP URL"), help));
        };
        if parts.authority.contains('@') || url.contains(['?', '#']) {
            let message = "the URL has credentials, a query or a fragment";
            let help = "leave them out; send secrets as headers or tokens";
            return Err(Error::new(message, help));
        }
        Ok(parts)
    }
}

#[cfg(test)]
mod tests {
    use super::Url;

    #[test]
    fn each_part_is_found_as_it_is_written() {
        for (url, parts) in [
            (
                "http://[::1]:80/a/?b",
                ["http://[::1]:80", "[::1]", "/a/?b"],
            ),
            (
                "https://me:pw@A.example",
                ["https://me:pw@A.example", "A.example", ""],
            ),
            (
                "http://a.example?to=http://b.example/c",
                ["http://a.example", "a.example", "?to=http://b.example/c"],
            ),
            ("docs/api.md", ["", "", "docs/api.md"]),
        ] {
            let found = Url::split(url);
            assert_eq!([found.origin, found.host, found.path], parts);
        }
        for url in [
            "http://",
            "http://a b",
            "http://[::1",
            "ftp://a",
            "http://:80",
        ] {
            assert!(Url::base(url).is_err(), "{url}");
        }
    }
}
