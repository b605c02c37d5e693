//! Host names, which name one site with or without `www`.

use url::Url;

/// A host, or an address that starts with one, without its first label if that is `www`.
pub(crate) fn without_www(host: &str) -> &str {
    host.strip_prefix("www.").unwrap_or(host)
}

/// The same host, with or without `www`. If either names a port, the same port too.
pub(crate) fn is_same_site(a: &Url, b: &Url) -> bool {
    a.host_str().map(without_www) == b.host_str().map(without_www) && a.port() == b.port()
}

/// Whether the URL names this machine, by a loopback address or as `localhost`.
pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(url::Host::Domain(name)) => name.rsplit('.').next() == Some("localhost"),
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_has_one_twin() {
        let site = Url::parse("https://tea.example/").unwrap();
        for (other, is_same) in [
            ("http://www.tea.example/shop", true),
            ("https://www.www.tea.example/", false),
            ("https://wwwtea.example/", false),
            ("https://tea.example:8443/", false),
        ] {
            assert_eq!(
                is_same_site(&site, &other.parse().unwrap()),
                is_same,
                "{other}"
            );
        }
    }
}
