//! The way to a server, as curl takes it: whom to trust, and which proxy to go through.

use std::net::IpAddr;
use std::sync::Arc;

use rustls::pki_types::CertificateDer;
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

/// Trusts the system's authorities, or those that `CURL_CA_BUNDLE`, `SSL_CERT_FILE` or
/// `SSL_CERT_DIR` name.
pub(crate) fn tls() -> Result<TlsConfig, String> {
    let found = match variable("CURL_CA_BUNDLE") {
        Some(file) => rustls_native_certs::load_certs_from_paths(Some(file.as_ref()), None),
        None => rustls_native_certs::load_native_certs(),
    };
    if found.certs.is_empty() {
        let names = ["CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR"];
        let store = match names.iter().find(|name| variable(name).is_some()) {
            Some(name) => format!("what {name} names"),
            None => "the system's store".to_owned(),
        };
        let cause = found.errors.first().map(|cause| format!(": {cause}"));
        let cause = cause.unwrap_or_default();
        return Err(format!("{store} has no certificate in PEM{cause}"));
    }
    let owned = |root: &CertificateDer<'_>| Certificate::from_der(root).to_owned();
    let roots: Vec<_> = found.certs.iter().map(owned).collect();
    Ok(trusting(&roots))
}

/// A loopback server is always asked directly.
pub(crate) fn proxy(uri: &Uri, variable: impl Fn(&str) -> Option<String>) -> Option<String> {
    let host = uri.host()?.trim_matches(['[', ']']);
    let host = host.trim_end_matches('.').to_ascii_lowercase();
    let is_local = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    let exempt = variable("no_proxy").or_else(|| variable("NO_PROXY"));
    let exempt = exempt.unwrap_or_default().to_ascii_lowercase();
    let mut entries = exempt.split([',', ' ']);
    if is_local || entries.any(|entry| covers(entry.trim_matches('.'), &host)) {
        return None;
    }
    // A CGI program gets a client's `Proxy` header as HTTP_PROXY, so that one is never read.
    let names: &[&str] = match uri.scheme_str() {
        Some("https") => &["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"],
        _ => &["http_proxy", "all_proxy", "ALL_PROXY"],
    };
    names.iter().find_map(|name| variable(name))
}

/// An entry is `*`, a domain with all below it, an address, or a range of addresses.
fn covers(entry: &str, host: &str) -> bool {
    let domain = entry.trim_start_matches("*.");
    let is_below = !domain.is_empty() && host.ends_with(&format!(".{domain}"));
    in_range(entry, host).unwrap_or(entry == "*" || host == domain || is_below)
}

/// `None` unless `range` is in CIDR notation and `host` is an address.
fn in_range(range: &str, host: &str) -> Option<bool> {
    let bits = |address: &str| match address.parse().ok()? {
        IpAddr::V4(address) => Some((u128::from(address.to_bits()), 32u32)),
        IpAddr::V6(address) => Some((address.to_bits(), 128)),
    };
    let (first, length) = range.split_once('/')?;
    let (first, width) = bits(first)?;
    let (host, host_width) = bits(host)?;
    let free = width.checked_sub(length.parse().ok()?)?;
    Some(width == host_width && (first ^ host).checked_shr(free).unwrap_or(0) == 0)
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_scheme_has_its_own_proxy_and_no_proxy_covers_domains_and_ranges() {
        let domain = "http_proxy=p no_proxy=b,A.example";
        let trailing_comma = "http_proxy=p no_proxy=a.example,";
        let range = "http_proxy=p NO_PROXY=10.0.0.0/8";
        for (url, variables, expected) in [
            ("http://a.example", "https_proxy=s HTTP_PROXY=u", None),
            ("https://a.example", "http_proxy=p", None),
            ("http://a.example", "http_proxy=p all_proxy=a", Some("p")),
            ("https://a.example", "HTTPS_PROXY=s ALL_PROXY=a", Some("s")),
            ("http://a.example", "https_proxy=s ALL_PROXY=a", Some("a")),
            ("http://www.a.example", domain, None),
            ("http://nota.example", trailing_comma, Some("p")),
            ("http://10.1.2.3", range, None),
            ("http://11.1.2.3", range, Some("p")),
            ("http://[::1]:80", "all_proxy=a", None),
        ] {
            let variable = |name: &str| {
                let mut pairs = variables.split(' ');
                pairs.find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
            };
            let found = super::proxy(&url.parse().unwrap(), variable);
            assert_eq!(found.as_deref(), expected, "{url} {variables}");
        }
    }
}
