//! Checking a recorder's options, before anything is sent.

use std::path::Path;
use std::time::Duration;

use reqwest::header::{HeaderName, HeaderValue};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use url::Url;

use super::{DEFAULT_RETRIES, DEFAULT_TIMEOUT, Recorder};
use crate::error::{Error, Result};
use crate::formats::charset;
use crate::record::options::syntax::split;
use crate::transport::live::{Settings, is_public};

const TIME_LIMIT: Duration = Duration::from_secs(120);

impl Recorder {
    /// Zero if it is no duration.
    pub(super) fn request_timeout(&self) -> Duration {
        let duration = |seconds| Duration::try_from_secs_f64(seconds).unwrap_or_default();
        self.options.timeout.map_or(DEFAULT_TIMEOUT, duration)
    }

    pub(super) fn allowed_hosts(&self) -> Vec<String> {
        Vec::from_iter(
            self.options
                .allow_host
                .iter()
                .map(|host| host.to_ascii_lowercase()),
        )
    }

    pub(crate) fn settings(&self, target: Url, public: Option<Url>) -> Result<Settings> {
        let options = &self.options;
        let timeout = self.request_timeout();
        let concurrency = options.concurrency.unwrap_or(8);
        let retries = options.retries.unwrap_or(DEFAULT_RETRIES);
        require(
            !timeout.is_zero() && timeout <= Duration::from_secs(3600),
            "--timeout must be above 0 and at most 3600 seconds",
        )?;
        require(
            (1..=256).contains(&concurrency),
            "--concurrency must be from 1 to 256",
        )?;
        require(
            options.rate.is_none_or(|rate| rate > 0.0),
            "--rate must be above 0",
        )?;
        require(retries <= 10, "--retries must be from 0 to 10")?;
        options
            .header
            .iter()
            .try_for_each(|text| check_header(text))?;
        let proxy = (options
            .proxy
            .as_deref()
            .map(reqwest::Proxy::all)
            .transpose())
        .map_err(|_| Error::invalid("--proxy is not a URL; write it as http://HOST:PORT"))?;
        let authorities = options.ca_cert.iter().map(|path| read_authorities(path));
        let routes = options.connect_to.iter().map(|rule| rule.parse());
        Ok(Settings {
            target,
            public,
            credentials: options.headers().collect(),
            allowed_hosts: self.allowed_hosts(),
            timeout,
            time_limit: TIME_LIMIT,
            retries,
            concurrency,
            rate: options.rate,
            authorities: authorities.collect::<Result<Vec<_>>>()?.concat(),
            routes: routes.collect::<Result<_>>()?,
            proxy,
            dns_server: options.dns_server,
            refuses_private: self.refuses_private,
            is_public,
        })
    }
}

fn require(holds: bool, message: &str) -> Result<()> {
    holds.then_some(()).ok_or_else(|| Error::invalid(message))
}

fn check_header(text: &str) -> Result<()> {
    let (name, value) = split(text, ':', "-H 'Name: value'")?;
    require(
        HeaderName::try_from(name).is_ok(),
        "a header's name is not valid; write it as -H 'Name: value'",
    )?;
    require(
        HeaderValue::from_bytes(value.as_bytes()).is_ok(),
        &format!(
            "the value of the header {name} has a line break or a control character; remove it"
        ),
    )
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
