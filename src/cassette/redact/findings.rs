//! Where an import found its secrets.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::scrubber::Scrubber;

/// The kind of place in which an import found a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum SecretPlace {
    /// A header that the browser sent.
    RequestHeader,
    /// A header that the site sent.
    ResponseHeader,
    /// A cookie, sent or received.
    Cookie,
    /// A parameter of a URL's query or fragment, wherever the URL stands.
    UrlParameter,
    /// A segment of a URL's path.
    UrlPath,
    /// The password in a URL.
    UrlPassword,
    /// A field of a request's body.
    PostedField,
    /// A member of JSON, or a variable of a script.
    JsonKey,
    /// A form's field or a meta tag in a page.
    HtmlField,
    /// An element of XML.
    XmlElement,
    /// A JSON Web Token, known by its shape.
    WebToken,
    /// The key of a cart or an order.
    BasketKey,
    /// Text that was named with [`Import::redact`](crate::Import::redact).
    NamedText,
    /// Anywhere in the exchanges with a host that was dropped.
    DroppedHost,
    /// Other text that has the secret's name beside it, such as YAML or a command for a shell.
    Text,
    /// A private key, a bearer token or a vendor's API key, known by its shape.
    KnownShape,
}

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

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FoundSecret {
    pub place: SecretPlace,
    /// Empty if the place has none.
    pub name: String,
    pub value: String,
    /// The host and port of the exchange. `None` for what the user named.
    pub host: Option<String>,
}

/// Each secret, with each place that it was seen in.
#[derive(Default)]
pub(crate) struct Findings(BTreeSet<FoundSecret>);

impl Findings {
    pub(super) fn insert(&mut self, found: FoundSecret) {
        self.0.insert(found);
    }

    /// How many distinct values there are.
    pub fn count(&self) -> usize {
        BTreeSet::from_iter(self.0.iter().map(|found| &found.value)).len()
    }

    /// The hosts that are not kept share one entry, since a session has hundreds of their cookies. A name may itself
    /// hold a secret, so it is scrubbed.
    pub fn by_place(
        &self,
        kept_hosts: &BTreeSet<&str>,
        scrubber: &Scrubber,
    ) -> Vec<ScrubbedSecrets> {
        let mut values = BTreeMap::<_, BTreeSet<&str>>::new();
        for found in &self.0 {
            let is_kept = (found.host.as_deref()).is_none_or(|host| kept_hosts.contains(host));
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
