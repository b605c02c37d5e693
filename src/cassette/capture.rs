//! What the readers of HAR and WARC have in common.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

use super::store::BodyStore;
use super::{
    Agent, Cassette, DnsAnswer, DnsQuestion, Exchange, ExchangeResult, Headers, Key, Meta,
};
use crate::error::{Error, Result};

pub(super) const MAX_FILE: usize = 1 << 30;

/// What a reader found in a file.
#[derive(Default)]
pub(super) struct Capture {
    /// What another tool captured, in order.
    pub exchanges: Vec<Exchange>,
    /// What sitetape exported. A tool that updates a HAR adds its own entries to these.
    pub own_exchanges: Vec<Exchange>,
    pub started: Option<Timestamp>,
    /// Present in our own exports.
    pub own: Option<OwnCassette>,
    bodies: BodyStore,
    /// The bytes of the bodies in `exchanges`.
    unpacked: usize,
}

impl Capture {
    pub fn new(own: Option<OwnCassette>) -> Self {
        Self {
            own,
            ..Self::default()
        }
    }

    /// Adds what another tool captured.
    pub fn add(&mut self, exchange: Exchange) -> Result<()> {
        // Compressed or shared bodies let a small file stand for any number of bytes.
        self.unpacked += (exchange.response()).map_or(0, |response| response.body.len());
        if self.unpacked > MAX_FILE {
            return Err(Error::invalid(
                "its bodies unpack to over 1 GiB; import a part of it",
            ));
        }
        let exchange = exchange.map_body(|body| self.bodies.keep(body))?;
        self.exchanges.push(exchange);
        Ok(())
    }

    pub fn add_own(&mut self, exchange: Exchange) -> Result<()> {
        let exchange = exchange.map_body(|body| self.bodies.keep(body))?;
        self.own_exchanges.push(exchange);
        Ok(())
    }
}

/// The part of a cassette that HAR and WARC have no field for.
#[derive(Serialize, Deserialize)]
pub(super) struct OwnCassette {
    pub meta: Meta,
    pub dns: Vec<(DnsQuestion, DnsAnswer)>,
}

impl OwnCassette {
    pub fn of(cassette: &Cassette) -> Self {
        Self {
            meta: cassette.meta.clone(),
            dns: cassette.dns.clone().into_iter().collect(),
        }
    }
}

/// A request that another tool made. It counts as a browser's, and never as a crawler's.
pub(super) fn foreign(
    method: &str,
    mut url: Url,
    request_headers: Headers,
    request_body: Option<String>,
    outcome: ExchangeResult,
) -> Exchange {
    url.set_fragment(None);
    let markdown = request_headers
        .get("accept")
        .is_some_and(|accept| accept.starts_with("text/markdown"));
    let key = Key {
        method: method.to_ascii_uppercase(),
        markdown,
        ..Key::get(Agent::Browser, url)
    };
    // The request's body may be a sign-in form. It is here only until its secrets are noted.
    Exchange {
        request_body: request_body.filter(|body| !body.is_empty()),
        retry: None,
        request_headers,
        ..Exchange::new(key, outcome)
    }
}
