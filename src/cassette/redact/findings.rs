//! Where an import found its secrets.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::found::{Found, SecretPlace};
use super::scrubber::Scrubber;

/// The secrets that an import found in one place. It holds none of their values.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScrubbedSecrets {
    /// The kind of place.
    pub place: SecretPlace,
    /// The name of the header, cookie, parameter, field or key, if the place has one.
    pub name: Option<String>,
    /// How many distinct values stood there.
    pub count: usize,
}

impl fmt::Display for ScrubbedSecrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = match self.place {
            SecretPlace::RequestHeader => "in the request header",
            SecretPlace::ResponseHeader => "in the response header",
            SecretPlace::Cookie => "in the cookie",
            SecretPlace::UrlParameter if self.name.is_none() => "in a URL's query",
            SecretPlace::UrlParameter => "in the URL parameter",
            SecretPlace::UrlPath => "in a URL's path",
            SecretPlace::UrlPassword => "as a URL's password",
            SecretPlace::PostedField => "in the posted field",
            SecretPlace::JsonKey => "in the JSON or script key",
            SecretPlace::HtmlField => "in the HTML field",
            SecretPlace::XmlElement => "in the XML element",
            SecretPlace::WebToken => "as a JSON Web Token",
            SecretPlace::Text => "in text, beside the name",
            SecretPlace::KnownShape => "as a key of a known shape",
            SecretPlace::BasketKey => "as the key of a cart or an order",
            SecretPlace::NamedText => "named with --redact",
            SecretPlace::DroppedHost => "in exchanges with the dropped hosts",
        };
        write!(f, "{} {place}", self.count)?;
        match &self.name {
            Some(name) => write!(f, " {}", name.escape_debug()),
            None => Ok(()),
        }
    }
}

/// Each secret of an import, with the host and port of its exchange. What the user named has none.
#[derive(Default)]
pub(crate) struct Findings(Vec<(Found, Option<String>)>);

impl Findings {
    pub fn add(&mut self, found: &[Found], host: Option<&str>) {
        let with_host = |found: &Found| (found.clone(), host.map(str::to_owned));
        self.0.extend(found.iter().map(with_host));
    }

    /// How many distinct values there are.
    pub fn count(&self) -> usize {
        BTreeSet::from_iter(self.0.iter().map(|(found, _)| &found.value)).len()
    }

    /// The hosts that are not kept share one entry, since a session has hundreds of their cookies. A name may itself
    /// hold a secret, so it is scrubbed.
    pub fn by_place(
        &self,
        kept_hosts: &BTreeSet<&str>,
        scrubber: &Scrubber<'_>,
    ) -> Vec<ScrubbedSecrets> {
        let mut values = BTreeMap::<_, BTreeSet<&str>>::new();
        for (found, host) in &self.0 {
            let is_kept = host.as_deref().is_none_or(|host| kept_hosts.contains(host));
            let place = if is_kept {
                (found.place, scrubber.text(&found.name))
            } else {
                (SecretPlace::DroppedHost, String::new())
            };
            values.entry(place).or_default().insert(&found.value);
        }
        values
            .into_iter()
            .map(|((place, name), values)| ScrubbedSecrets {
                place,
                name: Some(name).filter(|name| !name.is_empty()),
                count: values.len(),
            })
            .collect()
    }
}
