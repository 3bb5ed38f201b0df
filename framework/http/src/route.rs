//! The way to a server, as curl takes it: whom to trust, and which proxy to go through.

use std::net::IpAddr;
use std::sync::Arc;

use ureq::http::Uri;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub(crate) fn trusting(roots: &[Certificate<'static>]) -> TlsConfig {
    // It has no post-quantum key exchange, which a test client can do without.
    #[allow(deprecated)]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    TlsConfig::builder()
        .unversioned_rustls_crypto_provider(provider)
        .root_certs(RootCerts::new_with_certs(roots))
        .build()
}

/// Trusts the system's authorities, or those that `CURL_CA_BUNDLE`, `SSL_CERT_FILE` or `SSL_CERT_DIR` name.
pub(crate) fn tls() -> Result<TlsConfig, String> {
    let found = match variable("CURL_CA_BUNDLE") {
        Some(file) => rustls_native_certs::load_certs_from_paths(Some(file.as_ref()), None),
        None => rustls_native_certs::load_native_certs(),
    };
    if found.certs.is_empty() {
        let named = ["CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR"]
            .into_iter()
            .find(|name| variable(name).is_some());
        let store = named.map_or_else(
            || "the system's store".to_owned(),
            |name| format!("what {name} names"),
        );
        let cause = found
            .errors
            .first()
            .map(|cause| format!(": {cause}"))
            .unwrap_or_default();
        return Err(format!("{store} has no certificate in PEM{cause}"));
    }
    let roots: Vec<_> = found
        .certs
        .iter()
        .map(|root| Certificate::from_der(root).to_owned())
        .collect();
    Ok(trusting(&roots))
}

/// A loopback server is always asked directly.
pub(crate) fn proxy(uri: &Uri, variable: impl Fn(&str) -> Option<String>) -> Option<String> {
    let host = uri
        .host()?
        .trim_matches(['[', ']'])
        .trim_end_matches('.')
        .to_ascii_lowercase();
    let is_local = host == "localhost"
        || host
            .parse::<IpAddr>()
            .is_ok_and(|address| address.is_loopback());
    let exempt = variable("no_proxy")
        .or_else(|| variable("NO_PROXY"))
        .unwrap_or_default()
        .to_ascii_lowercase();
    if is_local
        || exempt
            .split([',', ' '])
            .any(|entry| covers(entry.trim_matches('.'), &host))
    {
        return None;
    }
    // A CGI program gets a client's `Proxy` header as HTTP_PROXY, so that one is never read.
    let own: &[&str] = if uri.scheme_str() == Some("https") {
        &["https_proxy", "HTTPS_PROXY"]
    } else {
        &["http_proxy"]
    };
    own.iter()
        .chain(&["all_proxy", "ALL_PROXY"])
        .find_map(|name| variable(name))
}

/// An entry is `*`, a domain with all below it, an address, or a range of addresses.
fn covers(entry: &str, host: &str) -> bool {
    let bits = |address: &str| match address.parse().ok()? {
        IpAddr::V4(address) => Some((u128::from(address.to_bits()), 32u32)),
        IpAddr::V6(address) => Some((address.to_bits(), 128)),
    };
    let in_range = entry.split_once('/').and_then(|(first, length)| {
        let ((first, width), (host, host_width)) = (bits(first)?, bits(host)?);
        let free = width.checked_sub(length.parse().ok()?)?;
        Some(width == host_width && (first ^ host).checked_shr(free).unwrap_or(0) == 0)
    });
    let domain = entry.trim_start_matches("*.");
    in_range.unwrap_or(
        entry == "*"
            || host == domain
            || !domain.is_empty() && host.ends_with(&format!(".{domain}")),
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_scheme_has_its_own_proxy_and_no_proxy_covers_domains_and_ranges() {
        for (url, variables, expected) in [
            ("http://a.example", "https_proxy=s HTTP_PROXY=u", None),
            ("https://a.example", "http_proxy=p", None),
            ("http://a.example", "http_proxy=p all_proxy=a", Some("p")),
            ("https://a.example", "HTTPS_PROXY=s ALL_PROXY=a", Some("s")),
            ("http://a.example", "https_proxy=s ALL_PROXY=a", Some("a")),
            (
                "http://www.a.example",
                "http_proxy=p no_proxy=b,A.example",
                None,
            ),
            (
                "http://nota.example",
                "http_proxy=p no_proxy=a.example,",
                Some("p"),
            ),
            ("http://10.1.2.3", "http_proxy=p NO_PROXY=10.0.0.0/8", None),
            (
                "http://11.1.2.3",
                "http_proxy=p NO_PROXY=10.0.0.0/8",
                Some("p"),
            ),
            ("http://[::1]:80", "all_proxy=a", None),
        ] {
            let variable = |name: &str| {
                variables
                    .split(' ')
                    .find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
            };
            assert_eq!(
                super::proxy(&url.parse().unwrap(), variable).as_deref(),
                expected,
                "{url} {variables}"
            );
        }
    }
}
