//! Where the recorder may go, and where credentials may.

use std::net::{IpAddr, Ipv4Addr};

use url::Url;

use crate::cassette::secrets::{PathRule, secret_parameters, secret_segments};
use crate::cassette::{Failure, FailureKind};
use crate::formats::host::is_same_site;

pub(super) struct Guard {
    pub target: Url,
    pub is_target_public: bool,
    /// Lower case, each with or without a port.
    pub allowed_hosts: Vec<String>,
    pub is_public: fn(IpAddr) -> bool,
}

/// Why a host outside the site might be asked.
#[derive(Clone, Copy)]
pub(super) enum Permission {
    /// Nothing: a page only links there.
    None,
    /// The site names it for one of its documents.
    Named,
    /// The site names it, and the user gave it an address. That makes it as reachable as a public host.
    NamedAndRouted,
}

fn refusal(detail: String) -> Failure {
    Failure {
        kind: FailureKind::OutOfScope,
        detail,
    }
}

impl Guard {
    fn is_allowed_host(&self, url: &Url) -> bool {
        self.allowed_hosts
            .iter()
            .any(|host| Some(host.as_str()) == url.host_str() || host == url.authority())
    }

    /// Decides by name, before anything is resolved.
    pub fn admit(&self, url: &Url, permission: Permission) -> Result<(), Failure> {
        if !matches!(url.scheme(), "http" | "https") {
            return Err(refusal(format!(
                "not fetched: {}: is not HTTP",
                url.scheme()
            )));
        }
        let is_permissioned = match permission {
            Permission::None => false,
            Permission::Named => self.is_target_public,
            Permission::NamedAndRouted => true,
        };
        if is_permissioned || is_same_site(url, &self.target) || self.is_allowed_host(url) {
            return Ok(());
        }
        let advice = if self.is_target_public {
            ""
        } else {
            ", and --as if it is this preview's public name"
        };
        Err(refusal(format!(
            "not fetched: {} is outside the site; use --allow-host to open it{advice}",
            url.authority()
        )))
    }

    /// Decides by address. The connection then goes to these addresses and no others.
    pub fn vet(&self, url: &Url, addresses: &[IpAddr]) -> Result<(), Failure> {
        let may_be_private = self.is_allowed_host(url)
            || (!self.is_target_public && is_same_site(url, &self.target));
        if may_be_private || addresses.iter().copied().all(self.is_public) {
            return Ok(());
        }
        Err(refusal(format!(
            "not fetched: {} is a loopback or private address",
            url.authority()
        )))
    }

    pub fn may_have_credentials(&self, url: &Url) -> bool {
        is_same_site(url, &self.target)
            && (url.scheme() == "https" || self.target.scheme() == "http")
    }

    /// A secret in the target's path or query is a credential too, so it stays off the site's plain HTTP side.
    pub fn withhold_secrets(&self, mut url: Url) -> Url {
        let is_secret = |pair: &str| secret_parameters(&self.target).any(|secret| secret == pair);
        if is_same_site(&url, &self.target) && !self.may_have_credentials(&url) {
            let in_path = secret_segments(&self.target, PathRule::AnyKey);
            if in_path.iter().any(|secret| url.path().contains(secret)) {
                url.set_path("/");
            }
            let kept: Vec<&str> = url
                .query()
                .unwrap_or_default()
                .split('&')
                .filter(|pair| !is_secret(pair))
                .collect();
            let query = kept.join("&");
            url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
        }
        url
    }
}

pub(crate) fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(v4) => {
            let is_special = matches!(
                v4.octets(),
                [0 | 224.., ..] | [100, 64..128, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]
            );
            !(is_special
                || v4.is_loopback()
                || v4.is_private()
                || v4.is_link_local()
                || v4.is_documentation())
        }
        IpAddr::V6(v6) => match v6.segments() {
            // NAT64 and 6to4 carry an IPv4 address.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                is_public(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into())
            }
            [0x2001, 0 | 0xdb8, ..] => false,
            [first, ..] => first & 0xe000 == 0x2000,
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> Url {
        text.parse().unwrap()
    }

    fn guard(target: &str, is_target_public: bool) -> Guard {
        Guard {
            target: url(target),
            is_target_public,
            allowed_hosts: vec!["cdn.example".to_owned()],
            is_public,
        }
    }

    #[test]
    fn special_addresses_are_not_public() {
        for address in [
            "127.0.0.1",
            "10.1.2.3",
            "172.16.0.1",
            "192.168.1.1",
            "169.254.1.1",
            "100.64.0.1",
            "0.0.0.0",
            "::1",
            "::",
            "fe80::1",
            "fd00::1",
            "::ffff:10.0.0.1",
            "64:ff9b::7f00:1",
            "2002:a00:1::",
        ] {
            assert!(!is_public(address.parse().unwrap()), "{address}");
        }
        assert!(
            is_public("93.184.216.34".parse().unwrap())
                && is_public("2606:2800::1".parse().unwrap())
        );
    }

    #[test]
    fn a_public_target_never_leads_to_a_private_address() {
        let guard = guard("https://tea.example/", true);
        let loopback = ["127.0.0.1".parse().unwrap()];
        for place in [
            "https://www.tea.example/",
            "https://maps.example/",
            "http://2130706433/",
            "http://0x7f.1/",
        ] {
            assert!(
                guard.admit(&url(place), Permission::Named).is_ok()
                    && guard.vet(&url(place), &loopback).is_err(),
                "{place}"
            );
        }
        assert!(
            guard
                .admit(&url("https://maps.example/"), Permission::None)
                .is_err()
        );
        assert!(
            guard
                .admit(&url("file:///etc/hosts"), Permission::Named)
                .is_err()
        );
    }

    #[test]
    fn a_private_target_is_its_port_alone() {
        let guard = guard("http://127.0.0.1:8001/", false);
        let admitted = [
            "http://127.0.0.1:8001/a",
            "http://127.0.0.1:8002/",
            "https://tea.example/",
            "https://cdn.example/",
        ]
        .map(|place| guard.admit(&url(place), Permission::Named).is_ok());
        assert_eq!(admitted, [true, false, false, true]);
    }

    #[test]
    fn credentials_stay_on_the_target_and_on_https() {
        let guard = guard("https://tea.example/", true);
        let sent = [
            "https://www.tea.example/",
            "http://tea.example/",
            "https://cdn.example/",
            "https://tea.example:8443/",
        ]
        .map(|place| guard.may_have_credentials(&url(place)));
        assert_eq!(sent, [true, false, false, false]);
    }
}
