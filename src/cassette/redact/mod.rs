//! Taking credentials out of a cassette, wherever the site echoed them.
//!
//! [`Secrets`] collects them, and a [`Scrubber`] replaces them. In an import, a [`Harvest`] first looks for those that
//! nobody named.

mod basket_keys;
mod collect;
mod findings;
mod harvest;
mod named_values;
mod scrubber;
mod shapes;
mod spellings;
mod suspicion;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use url::Url;

pub(crate) use self::collect::Secrets;
pub(crate) use self::findings::Findings;
pub use self::findings::{ScrubbedSecrets, SecretPlace};
pub(super) use self::harvest::Harvest;
use self::scrubber::Scrubber;
use super::store::BodyStore;
use super::{Agent, Cassette, Exchange, Key};

pub(crate) const PLACEHOLDER: &str = "REDACTED";

impl Secrets {
    /// Notes what the site issued. A site may give each page of a crawl a session of its own, and one search for
    /// thousands of them would fill the memory. So it returns the pages whose secrets are left for a search each.
    fn add_all_issued<'c>(&mut self, cassette: &'c Cassette) -> HashSet<&'c Key> {
        const MAX_SEARCHED_TOGETHER: usize = 200;
        let pages: HashSet<&Url> = cassette
            .meta
            .crawl
            .iter()
            .flat_map(|crawl| &crawl.pages)
            .collect();
        let is_crawled = |key: &Key| {
            let is_twin = key.url.path().ends_with(".md") && !pages.is_empty();
            key.step.is_none() && (is_twin || pages.contains(&key.url))
        };
        let mut exchanges: Vec<_> = cassette.exchanges.values().collect();
        exchanges.sort_by_key(|exchange| is_crawled(&exchange.key));
        let mut left = HashSet::new();
        for exchange in exchanges {
            if self.count() >= MAX_SEARCHED_TOGETHER && is_crawled(&exchange.key) {
                left.insert(&exchange.key);
            } else if let Some(response) = exchange.response() {
                self.add_issued(&response.headers);
            }
        }
        left
    }

    /// The exchange without the cookies that it sent, and the secrets that it was issued.
    fn scrub_alone(exchange: Exchange) -> Exchange {
        let mut own = Self::default();
        exchange
            .request_headers
            .all("cookie")
            .for_each(|cookies| own.add_header("cookie", cookies));
        exchange
            .response()
            .into_iter()
            .for_each(|response| own.add_issued(&response.headers));
        if own.count() == 0 {
            return exchange;
        }
        let scrubber = own.scrubber();
        let body = exchange
            .response()
            .map(|response| scrubber.body(&response.body));
        scrubber.exchange(&exchange, body)
    }

    /// The cassette without these secrets, nor those that the site issued.
    pub fn redact(mut self, cassette: Cassette) -> Cassette {
        for exchange in cassette.exchanges.values() {
            if matches!(exchange.key.agent, Agent::Persona(_)) {
                basket_keys::of(exchange)
                    .iter()
                    .for_each(|key| self.add_value(key));
            }
        }
        let scrubbed_alone = self.add_all_issued(&cassette);
        let scrubber = self.scrubber();
        let mut clean = Cassette::new(scrubber.meta(&cassette.meta));
        // Equal bodies become one, so that each is scrubbed, hashed and parsed once.
        let mut bodies = HashMap::new();
        let mut store = BodyStore::default();
        for recorded in cassette.exchanges.values() {
            let alone = scrubbed_alone
                .contains(&recorded.key)
                .then(|| Self::scrub_alone((**recorded).clone()));
            let exchange = alone.as_ref().unwrap_or(recorded);
            let body = exchange.response().map(|response| {
                let scrub = || {
                    let body = scrubber.body(&response.body);
                    let is_as_recorded = recorded
                        .response()
                        .is_some_and(|own| own.body.identity() == body.identity());
                    // With no room on disk, a scrubbed copy stays in memory.
                    if is_as_recorded {
                        body
                    } else {
                        store.keep(body.clone()).unwrap_or(body)
                    }
                };
                bodies
                    .entry(response.body.sha256().to_owned())
                    .or_insert_with(scrub)
                    .clone()
            });
            clean.insert(scrubber.exchange(exchange, body));
        }
        let dns = cassette.dns.clone().into_iter();
        clean.dns = dns.map(|lookup| scrubber.dns(lookup)).collect();
        clean
    }

    pub fn scrubber(&self) -> Scrubber {
        Scrubber::new(self)
    }
}
