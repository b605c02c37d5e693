//! `--connect-to` rules, as in curl.

use std::str::FromStr;

use url::Url;

use crate::error::Error;

/// An empty field matches anything, or leaves it as it is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Route {
    host: String,
    port: Option<u16>,
    to_host: String,
    to_port: Option<u16>,
}

impl Route {
    /// The host and port to connect to for `url`, if the rule is about it.
    pub(super) fn apply(&self, url: &Url) -> Option<(String, u16)> {
        let host = url.host_str()?;
        let port = url.port_or_known_default()?;
        let matches = (self.host.is_empty() || self.host.eq_ignore_ascii_case(host))
            && self.port.is_none_or(|own| own == port);
        matches.then(|| {
            (
                if self.to_host.is_empty() {
                    host
                } else {
                    &self.to_host
                }
                .to_owned(),
                self.to_port.unwrap_or(port),
            )
        })
    }
}

impl FromStr for Route {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut in_brackets = false;
        let fields: Vec<&str> = text
            .split(|c| {
                in_brackets = c == '[' || (in_brackets && c != ']');
                c == ':' && !in_brackets
            })
            .collect();
        let wrong = || {
            Error::invalid(format!(
                "--connect-to {text:?} is not HOST:PORT:ADDR:PORT, such as tea.example:443:127.0.0.1:8443"
            ))
        };
        let port = |field: &str| {
            (!field.is_empty())
                .then(|| field.parse().map_err(|_| wrong()))
                .transpose()
        };
        let [host, from_port, to_host, to_port] = fields[..] else {
            return Err(wrong());
        };
        Ok(Self {
            host: host.to_owned(),
            port: port(from_port)?,
            to_host: to_host.to_owned(),
            to_port: port(to_port)?,
        })
    }
}
