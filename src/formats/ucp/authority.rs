//! UCP's authority binding: whether a URL's host owns a reverse-domain name.

use url::Url;

/// Whether the name is one of UCP's own, which no vendor may define.
pub(super) fn is_reserved(name: &str) -> bool {
    name.starts_with("dev.ucp.")
}

/// Whether the URL is plain HTTPS on a domain whose labels, reversed, are the name or its first labels.
pub(super) fn binds(url: &Url, name: &str) -> bool {
    let domain = url.domain().unwrap_or_default().trim_end_matches('.');
    let mut labels = name.split('.');
    url.scheme() == "https"
        && url.username().is_empty()
        && url.password().is_none()
        && domain.contains('.')
        && domain.rsplit('.').all(|label| labels.next() == Some(label))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_owns_the_names_that_start_with_its_labels() {
        for (url, is_bound) in [
            ("https://tea.example/s.json", true),
            ("https://PAY.tea.example.:8443/s.json", true),
            ("https://cdn.tea.example/s.json", false),
            ("https://v1.pay.tea.example/s.json", false),
            ("https://te.example/s.json", false),
            ("http://tea.example/s.json", false),
            ("https://tea.example@other.example/s.json", false),
            ("https://user@tea.example/s.json", false),
            ("https://example/s.json", false),
            ("https://192.0.2.1/s.json", false),
        ] {
            assert_eq!(
                binds(&url.parse().unwrap(), "example.tea.pay"),
                is_bound,
                "{url}"
            );
        }
    }
}
