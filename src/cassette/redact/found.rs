//! A secret that was found, and deciding whether a named value is one.

use crate::cassette::secrets::{
    NameKind, PLACEHOLDER, is_address, is_opaque, is_placeholder, kind_of, looks_like_token,
};
use crate::formats::Span;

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

#[derive(Clone, Debug)]
pub(crate) struct Found {
    pub place: SecretPlace,
    /// Empty if the place has none.
    pub name: String,
    pub value: String,
    /// Where it is written in the text that was searched.
    pub span: Span,
    pub reach: Reach,
    pub placeholder: &'static str,
}

impl Found {
    pub(crate) fn new(place: SecretPlace, name: &str, value: &str) -> Self {
        Self {
            place,
            name: name.to_owned(),
            value: value.to_owned(),
            span: 0..0,
            reach: Reach::Everywhere,
            placeholder: PLACEHOLDER,
        }
    }
}

/// Where a secret is scrubbed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reach {
    /// Only under its name, since the same text elsewhere may be ordinary.
    Here,
    Everywhere,
}

/// Who wrote a text.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Author {
    /// `"password": "Passwort"` may be a label, and `"token": "blue-500"` a colour.
    Site,
    /// It is a request, so what stands under a secret's name was used as one.
    Client,
}

/// Whether a named value is a secret. One that is missed leaks, and an ordinary one that is scrubbed everywhere damages
/// pages. So the less its name and its place say, the more it must look like a key.
pub(super) fn reach_of(
    place: SecretPlace,
    name: &str,
    value: &str,
    author: Author,
) -> Option<Reach> {
    use SecretPlace::{HtmlField, PostedField, Text, UrlParameter};
    let kind = (value.len() >= 3).then(|| kind_of(name))?;
    let kind = kind.filter(|_| !is_placeholder(value))?;
    if kind == NameKind::Password && author == Author::Client {
        return (value.len() >= 4).then_some(Reach::Everywhere);
    }
    // A secret inside a link is found by its own name.
    if value.contains("://") || is_address(value) || value.starts_with(['#', '.']) {
        return None;
    }
    let is_token = looks_like_token(value);
    let is_long_key = (value.split('.')).any(|part| part.len() >= 16 && looks_like_token(part));
    let everywhere_if = |is_secret: bool| is_secret.then_some(Reach::Everywhere);
    // `"token=" + encode(a1) + "&"` is a script's.
    let is_code =
        value.contains(['(', '{', '[']) || (value.starts_with('+') && value.ends_with('+'));
    match kind {
        _ if is_code && (kind != NameKind::Password || value.starts_with('+')) => None,
        NameKind::InLinks => {
            everywhere_if(is_long_key && matches!(place, UrlParameter | HtmlField | PostedField))
        }
        _ if place == Text && !is_long_key => None,
        NameKind::Possible if place == UrlParameter => everywhere_if(is_token),
        // The items of a list have keys too: slugs, the names of files, or the ids in their pages' addresses.
        NameKind::Possible if ["key", "Key", "_key", "data-key"].contains(&name) => {
            let is_an_items = value.contains('.') || value.matches('-').count() > 2;
            (is_long_key && !is_an_items).then_some(Reach::Here)
        }
        NameKind::Possible | NameKind::Basket => everywhere_if(is_long_key),
        _ if is_token || (is_opaque(value) && author == Author::Client) => Some(Reach::Everywhere),
        _ if is_opaque(value) => Some(Reach::Here),
        NameKind::Password => is_a_plain_password(name, value).then_some(Reach::Here),
        NameKind::Credential => None,
    }
}

/// Whether a short or plain value is a password all the same. It may be a label, such as `Passwort`, or the name of a
/// field or a route, and `pw` or `pin` may be a width or a place.
fn is_a_plain_password(name: &str, value: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_named = |parts: [&str; 3]| parts.iter().any(|part| name.contains(part));
    if value.bytes().all(|byte| byte.is_ascii_digit()) {
        return is_named(["cv", "pin", "pass"]);
    }
    let is_label = value.starts_with(char::is_uppercase) && value.chars().all(char::is_alphabetic);
    let is_name = value.contains(['/', ' ']) || kind_of(value).is_some();
    is_named(["passw", "pwd", "phrase"])
        && value.len() >= 6
        && value.is_ascii()
        && !is_label
        && !is_name
}
