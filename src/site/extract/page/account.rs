//! What sign-in and returns pages offer to a visitor without scripts.

use url::Url;

use super::{Form, Page};
use crate::formats::has_word;
use crate::formats::html::Node;
use crate::site::extract::route::route;
use crate::site::extract::words::{Topic, Topics};

impl Page {
    /// The fields of the form that signs a visitor in, with a password or without.
    pub fn sign_in_fields(&self) -> Vec<Node<'_>> {
        let fields = |form: &'_ Form| -> Vec<usize> {
            form.controls(self)
                .filter(|control| control.is_field() && control.is_content())
                .map(|field| field.index)
                .collect()
        };
        let asks = |form: &Form, fragments: &[&str]| {
            form.controls(self)
                .any(|control| control.is_content() && control.is_field_about(fragments))
        };
        let form = self
            .forms()
            .iter()
            .find(|form| asks(form, &["password"]))
            .or_else(|| {
                self.forms()
                    .iter()
                    .find(|form| asks(form, &["email", "username"]) && !form.is_newsletter(self))
            });
        form.map(fields)
            .unwrap_or_default()
            .into_iter()
            .map(|index| self.dom.node(index))
            .collect()
    }

    pub fn oauth_link(&self) -> Option<Node<'_>> {
        self.links()
            .iter()
            .find(|link| is_oauth(&link.url))
            .map(|link| link.node(self))
    }

    /// A link to a service that takes returns for the shop. A help centre's article on returns is none.
    pub fn returns_portal(&self, is_elsewhere: impl Fn(&Url) -> bool) -> Option<Node<'_>> {
        let is_portal = |link: &&super::Link| {
            let is_for_returns =
                |host: &str| Topic::Returns.is_in(host) && Topic::Returns.is_in(link.name(self));
            is_elsewhere(&link.url)
                && link.url.host_str().is_some_and(|host| {
                    is_for_returns(host) || Topic::StartReturn.is_in(link.name(self))
                })
        };
        self.links()
            .iter()
            .find(is_portal)
            .map(|link| link.node(self))
    }

    /// A form, a portal or an address with which a return can be started.
    pub fn way_to_return(&self) -> Option<Node<'_>> {
        // Pickers for a currency or for cookies take no words, and a cart drawer's note is about the next order.
        let takes_words = |control: Node<'_>| {
            control.tag() == "textarea"
                || matches!(control.control_type().as_str(), "text" | "email" | "number")
        };
        let is_request = |form: &&Form| {
            form.search_field(self).is_none()
                && !form.is_newsletter(self)
                && !form.has_password(self)
                && !Topic::Cart.is_in(&route(&form.action))
                && form
                    .controls(self)
                    .any(|control| takes_words(control) && control.is_content())
        };
        let is_portal = |link: &&super::Link| {
            let is_elsewhere_on_returns =
                link.url.host() != self.url.host() && Topic::Returns.is_in(link.url.as_str());
            *link.url != self.url
                && link.node(self).is_content()
                && (link.url.scheme() == "mailto"
                    || Topics::of(link.name(self)).has(Topic::StartReturn)
                    || is_elsewhere_on_returns)
        };
        let is_email = |word: &str| {
            word.split_once('@').is_some_and(|(user, domain)| {
                !user.is_empty() && domain.trim_end_matches('.').contains('.')
            })
        };
        let is_address = |node: &Node<'_>| {
            (node.tag() == "address"
                || node.own_text().is_some_and(|text| {
                    text.contains('@') && text.split_whitespace().any(is_email)
                }))
                && node.is_content()
        };
        let form = self
            .forms()
            .iter()
            .find(is_request)
            .map(|form| form.node(self));
        form.or_else(|| {
            self.links()
                .iter()
                .find(is_portal)
                .map(|link| link.node(self))
        })
        .or_else(|| self.dom.root().descendants().find(is_address))
    }
}

pub(crate) fn is_oauth(url: &Url) -> bool {
    url.query_pairs().any(|(name, _)| name == "client_id")
        || has_word(url.path(), &["oauth", "oauth2", "oidc", "openid"])
}
