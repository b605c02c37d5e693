//! What the readers of HAR and WARC have in common.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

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

/// Compressed or shared bodies let a small file stand for any number of bytes.
pub(super) fn within_limit(exchanges: impl Iterator<Item = Exchange>) -> Result<Vec<Exchange>> {
    let mut room = MAX_FILE;
    let counted = exchanges.map(|exchange| {
        room = room
            .checked_sub(
                exchange
                    .response()
                    .map_or(0, |response| response.body.len()),
            )
            .ok_or_else(|| {
                Error::invalid("its bodies unpack to over 1 GiB; import a part of it")
            })?;
        Ok(exchange)
    });
    counted.collect()
}
