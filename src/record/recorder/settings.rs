//! Checking a recorder's options, before anything is sent.

use std::path::Path;
use std::time::Duration;

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use url::Url;

use super::{DEFAULT_RETRIES, DEFAULT_TIMEOUT, Recorder};
use crate::error::{Error, Result};
use crate::formats::charset;
use crate::transport::live::{Settings, is_public};

const TIME_LIMIT: Duration = Duration::from_secs(120);

impl Recorder {
    pub(crate) fn settings(&self, target: Url, public: Option<Url>) -> Result<Settings> {
        let check = |holds: bool, message: &str| {
            if holds {
                Ok(())
            } else {
                Err(Error::invalid(message))
            }
        };
        let (timeout, concurrency) = (
            self.timeout.unwrap_or(DEFAULT_TIMEOUT),
            self.concurrency.unwrap_or(8),
        );
        check(
            !timeout.is_zero() && timeout <= Duration::from_secs(3600),
            "--timeout must be above 0 and at most 3600 seconds",
        )?;
        check(
            (1..=256).contains(&concurrency),
            "--concurrency must be from 1 to 256",
        )?;
        check(
            self.rate.is_none_or(|rate| rate > 0.0),
            "--rate must be above 0",
        )?;
        let retries = self.retries.unwrap_or(DEFAULT_RETRIES);
        check(retries <= 10, "--retries must be from 0 to 10")?;
        for (name, value) in &self.headers {
            check(
                reqwest::header::HeaderName::try_from(name).is_ok(),
                "a header's name is not valid; write it as -H 'Name: value'",
            )?;
            check(
                reqwest::header::HeaderValue::from_bytes(value.as_bytes()).is_ok(),
                &format!(
                    "the value of the header {name} has a line break or a control character; remove it"
                ),
            )?;
        }
        let proxy = self
            .proxy
            .as_deref()
            .map(reqwest::Proxy::all)
            .transpose()
            .map_err(|_| Error::invalid("--proxy is not a URL; write it as http://HOST:PORT"))?;
        Ok(Settings {
            target,
            public,
            credentials: self
                .headers
                .iter()
                .map(|(name, value)| (name, value))
                .collect(),
            allowed_hosts: self.allow_hosts.clone(),
            timeout,
            time_limit: TIME_LIMIT,
            retries,
            concurrency,
            rate: self.rate,
            authorities: self
                .ca_certs
                .iter()
                .map(|path| read_authorities(path))
                .collect::<Result<Vec<_>>>()?
                .concat(),
            routes: self
                .connect_to
                .iter()
                .map(|rule| rule.parse())
                .collect::<Result<_>>()?,
            proxy,
            dns_server: self.dns_server,
            refuses_private: self.refuses_private,
            is_public,
        })
    }
}

/// The error leaves the text out, since it may hold a password.
pub(crate) fn parse_url(text: &str, default_scheme: &str) -> Result<Url> {
    let text = text.trim();
    // With a slash missing, the scheme would be taken for the host, and a password for a part of the path.
    let has_scheme =
        text.contains("://") || text.starts_with("http:/") || text.starts_with("https:/");
    let parsed = if has_scheme {
        Url::parse(text)
    } else {
        Url::parse(&format!("{default_scheme}://{text}"))
    };
    let mut url = parsed.map_err(|cause| {
        Error::invalid(format!(
            "the address is not a URL ({cause}); write it as https://example.com"
        ))
    })?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(Error::invalid(format!(
            "the address starts with {}://; use http:// or https://",
            url.scheme()
        )));
    }
    url.set_fragment(None);
    Ok(url)
}

fn read_authorities(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let pem = std::fs::read(path).map_err(|cause| Error::io("read", path, &cause))?;
    let pem = charset::decode(&pem, "");
    let certificates = CertificateDer::pem_slice_iter(pem.as_bytes())
        .collect::<Result<Vec<_>, _>>()
        .ok()
        .filter(|found| !found.is_empty());
    certificates.ok_or_else(|| {
        Error::invalid("there is no certificate in it; --ca-cert takes a PEM file")
            .about(path.display())
    })
}
