//! Taking the secrets out of a cassette, be it recorded, imported or read from an older file.
//!
//! One finder searches every exchange, and [`Secrets`] collects what it finds beside what the user named. A
//! [`Scrubber`] then replaces each secret where it was found, and wherever the site echoed it.

mod bodies;
#[cfg(test)]
mod corpus;
mod escapes;
mod finder;
mod findings;
pub(super) mod found;
mod messages;
mod pattern;
mod payloads;
mod scrubber;
mod shapes;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use url::Url;

pub(crate) use self::findings::Findings;
pub use self::findings::ScrubbedSecrets;
pub(crate) use self::found::Found;
pub use self::found::SecretPlace;
use self::found::{Author, Reach};
use self::scrubber::Scrubber;
pub(crate) use super::secrets::PLACEHOLDER;
use super::secrets::{
    PathRule, is_distinctive, looks_like_token, secret_parameters, secret_segments,
};
use super::store::BodyStore;
use super::{Body, Cassette, Cut, Exchange, ExchangeResult, Key, Response, sha256_hex};
use crate::formats::host::without_www;

/// The secrets that are scrubbed wherever they appear.
#[derive(Clone, Default)]
pub(crate) struct Secrets(BTreeMap<String, Secret>);

#[derive(Clone)]
struct Secret {
    /// If it is not the usual one.
    placeholder: Option<String>,
    /// Of its places, the first in the order of their type.
    place: SecretPlace,
}

/// The secrets that a text shows by itself.
pub(crate) fn find_in_text(text: &str) -> Vec<Found> {
    finder::find(text.as_bytes(), Author::Site)
}

/// The ways that a cassette may have a URL with secrets: as a site's link, and then as a URL that the user gave, of which
/// more is scrubbed.
pub(crate) fn scrubbed_forms(url: &Url) -> Vec<Url> {
    let mut secrets = Secrets::default();
    secrets.add_found(&messages::in_url(url));
    let as_link = secrets.scrubber().url(url);
    secrets.add_query(url);
    let mut forms = vec![as_link, secrets.scrubber().url(url)];
    forms.dedup();
    forms.retain(|form| form != url);
    forms
}

/// A body without the secrets that it shows itself, if it has any. Mostly that is what the cassette gets, and then
/// what was parsed from this copy can be handed over.
#[cfg(feature = "record")]
pub(crate) fn scrubbed_alone(response: &Response) -> Option<Body> {
    let found = Some(bodies::search(response)).filter(|found| !found.is_empty())?;
    let mut secrets = Secrets::default();
    secrets.add_found(found);
    Some(Body::new(
        bodies::scrub(response, &secrets.scrubber())?.bytes,
    ))
}

/// The secrets in each exchange, its body included.
pub(super) fn find_in_exchanges(exchanges: &[Exchange]) -> Vec<Vec<Found>> {
    let search = |exchange: &Exchange| {
        let mut found = messages::in_exchange(exchange);
        found.extend(
            exchange
                .response()
                .into_iter()
                .flat_map(bodies::search)
                .cloned(),
        );
        found
    };
    exchanges.par_iter().map(search).collect()
}

impl Secrets {
    /// Text that is scrubbed whatever it looks like. It may stand in a title or a description, whose
    /// length is judged, so its placeholder is no shorter.
    pub fn add_text(&mut self, text: &str) {
        let width = text.chars().count();
        self.add_as(text, &format!("{PLACEHOLDER:X<width$}"));
    }

    /// A secret that must stay apart from the others, since a replay builds requests from what stands for it.
    pub fn add_as(&mut self, secret: &str, placeholder: &str) {
        if !secret.is_empty() {
            let placeholder = Some(placeholder.to_owned());
            let place = SecretPlace::NamedText;
            self.0
                .insert(secret.to_owned(), Secret { placeholder, place });
        }
    }

    pub(super) fn add_found(&mut self, found: &[Found]) {
        for found in found
            .iter()
            .filter(|found| found.reach == Reach::Everywhere)
        {
            self.add_value(&found.value, found.place);
            // Shopify's cart token is `KEY?key=KEY`, and is echoed without its query.
            if let Some((key, _)) = found
                .value
                .split_once('?')
                .filter(|(key, _)| looks_like_token(key))
            {
                self.add_value(key, found.place);
            }
        }
    }

    fn add_value(&mut self, value: &str, place: SecretPlace) {
        if is_distinctive(value) && !value.contains(PLACEHOLDER) {
            let new = Secret {
                placeholder: None,
                place,
            };
            let secret = self.0.entry(value.to_owned()).or_insert(new);
            secret.place = secret.place.min(place);
        }
    }

    /// A secret that is too ordinary to scrub everywhere is still scrubbed after its label.
    fn add_labelled(&mut self, label: &str, value: &str, place: SecretPlace) {
        if is_distinctive(value) {
            self.add_value(value, place);
        } else if !value.is_empty() && value != PLACEHOLDER {
            self.add_as(&format!("{label}{value}"), &format!("{label}{PLACEHOLDER}"));
        }
    }

    /// A header that the user gave.
    pub fn add_header(&mut self, name: &str, value: &str) {
        let name = name.to_ascii_lowercase();
        self.add_found(&messages::in_request_header(&name, value, 3));
        if let Some((scheme, credential)) = value
            .split_once(' ')
            .filter(|_| name.ends_with("authorization"))
        {
            self.add_labelled(
                &format!("{scheme} "),
                credential.trim(),
                SecretPlace::RequestHeader,
            );
        }
    }

    /// The query of a URL that the user gave.
    pub fn add_query(&mut self, url: &Url) {
        let place = SecretPlace::UrlParameter;
        for pair in secret_parameters(url) {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            if name == pair || looks_like_token(name) {
                self.add_value(name, place);
            }
            self.add_labelled(&format!("{name}="), value, place);
        }
    }

    /// The path of a URL that the user gave.
    pub fn add_path(&mut self, url: &Url, rule: PathRule) {
        for segment in secret_segments(url, rule) {
            self.add_value(segment, SecretPlace::UrlPath);
        }
    }

    /// Each secret, with its placeholder.
    fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(text, secret)| {
            (
                text.as_str(),
                secret.placeholder.as_deref().unwrap_or(PLACEHOLDER),
            )
        })
    }

    pub(super) fn to_found(&self) -> Vec<Found> {
        let secrets = self.0.iter();
        (secrets.map(|(text, secret)| Found::new(secret.place, "", text))).collect()
    }

    pub fn scrubber(&self) -> Scrubber<'_> {
        Scrubber::new(self.iter())
    }

    /// The cassette without these secrets, nor any that the finder sees in it. Those are remembered, for a site
    /// that echoes them later.
    pub fn redact(&mut self, cassette: Cassette) -> Cassette {
        let exchanges = Vec::from_iter(cassette.exchanges.values());
        let in_messages: Vec<_> = exchanges
            .par_iter()
            .map(|exchange| messages::in_exchange(exchange))
            .collect();
        let responses = exchanges
            .par_iter()
            .filter_map(|exchange| exchange.response());
        let distinct: BTreeMap<&str, &Response> = responses
            .map(|response| (response.body.sha256(), response))
            .collect();
        let distinct = Vec::from_iter(distinct.into_values());
        let in_bodies: Vec<_> = distinct.par_iter().copied().map(bodies::search).collect();
        in_messages
            .into_iter()
            .for_each(|found| self.add_found(&found));
        in_bodies
            .into_iter()
            .for_each(|found| self.add_found(found));

        // Cookies hold parts of the site's address, which are no secrets.
        let home = &cassette.meta.options.url;
        let host = without_www(home.authority());
        let addresses = format!("{0}://{host}/ {0}://www.{host}/", home.scheme());
        (self.0).retain(|text, secret| secret.placeholder.is_some() || !addresses.contains(text));

        let (clean, merged) = self.scrub(&cassette, &exchanges, &distinct);
        if self.tell_apart(&merged) {
            drop(clean);
            return self.scrub(&cassette, &exchanges, &distinct).0;
        }
        clean
    }

    /// `exchanges` are the cassette's, and `distinct` has a response for each body. Also returns the URLs that differ
    /// only in a secret, and yet were answered differently.
    fn scrub<'c>(
        &self,
        cassette: &'c Cassette,
        exchanges: &[&'c Arc<Exchange>],
        distinct: &[&Response],
    ) -> (Cassette, Vec<&'c Url>) {
        let scrubber = self.scrubber();
        let bodies = scrub_bodies(distinct, &scrubber);
        let scrub = |recorded: &'c Arc<Exchange>| {
            let mut exchange = scrubber.exchange(recorded);
            let mut is_same = exchange == **recorded;
            if let ExchangeResult::Response(response) = &mut exchange.outcome {
                let (body, cut) = &bodies[response.body.sha256()];
                is_same &= body.identity() == response.body.identity() && cut.is_none();
                response.body = body.clone();
                response.cut = response.cut.or(*cut);
            }
            // Most hold no secret, and are not kept twice.
            let clean = if is_same {
                Arc::clone(recorded)
            } else {
                Arc::new(exchange)
            };
            (&recorded.key.url, clean)
        };
        let scrubbed: Vec<_> = exchanges.par_iter().copied().map(scrub).collect();

        let mut clean = Cassette::new(scrubber.meta(&cassette.meta));
        let dns = cassette.dns.clone().into_iter();
        clean.dns = dns.map(|lookup| scrubber.dns(lookup)).collect();
        let answer = |exchange: &Exchange| {
            let response = exchange.response()?;
            Some((response.status, response.body.sha256().to_owned()))
        };
        let mut sources = HashMap::<Key, Vec<&Url>>::new();
        let mut disputed = Vec::new();
        for (url, exchange) in scrubbed {
            if *url != exchange.key.url {
                sources.entry(exchange.key.clone()).or_default().push(url);
            }
            let earlier = clean.exchanges.get(&exchange.key);
            if earlier.is_some_and(|earlier| answer(earlier) != answer(&exchange)) {
                disputed.push(exchange.key.clone());
            }
            clean.insert(exchange);
        }
        let merged = disputed
            .iter()
            .filter_map(|key| sources.remove(key))
            .flatten();
        (clean, merged.collect())
    }

    /// Gives each key in these URLs a placeholder of its own, so that `/share/KEY` stays as many pages as it was. It has
    /// a few digits of the key's hash, which are the same in each recording. A session is not, and names no page.
    /// Returns whether there was such a key.
    fn tell_apart(&mut self, urls: &[&Url]) -> bool {
        let mut has_changed = false;
        for found in urls.iter().flat_map(|url| messages::in_url(url)) {
            if let Some(secret) = self.0.get_mut(&found.value)
                && matches!(
                    secret.place,
                    SecretPlace::UrlParameter | SecretPlace::UrlPath
                )
                && looks_like_token(&found.value)
            {
                let hash = sha256_hex(found.value.as_bytes());
                secret.placeholder = Some(format!("{PLACEHOLDER}-{}", &hash[..8]));
                has_changed = true;
            }
        }
        has_changed
    }
}

/// What takes each body's place, by its hash. Equal bodies become one, so that each is stored and parsed once.
fn scrub_bodies<'a>(
    distinct: &[&'a Response],
    scrubber: &Scrubber<'_>,
) -> HashMap<&'a str, (Body, Option<Cut>)> {
    let mut store = BodyStore::default();
    store.leave_room_for(distinct.len());
    let kept = Mutex::new((store, HashMap::<String, Body>::new()));
    let scrub = |response: &'a Response| {
        let Some(scrubbed) = bodies::scrub(response, scrubber) else {
            return (response.body.sha256(), (response.body.clone(), None));
        };
        let body = Body::new(scrubbed.bytes);
        let hash = body.sha256().to_owned();
        let (store, by_hash) = &mut *kept.lock().unwrap_or_else(PoisonError::into_inner);
        // With no room on disk, a scrubbed copy stays in memory.
        let keep = || store.keep(body.clone()).unwrap_or(body);
        let body = by_hash.entry(hash).or_insert_with(keep).clone();
        (response.body.sha256(), (body, scrubbed.cut))
    };
    distinct.par_iter().copied().map(scrub).collect()
}
