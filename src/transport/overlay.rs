//! A few exchanges laid over any number of cassettes, without copying those.

use std::future::ready;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;

use super::{Request, Transport};
use crate::cassette::{Cassette, DnsAnswer, DnsQuestion, Exchange};

/// The first that has an answer gives it.
pub(crate) struct Overlay<'a> {
    pub exchanges: &'a [Arc<Exchange>],
    pub under: &'a [&'a Cassette],
}

impl Transport for Overlay<'_> {
    fn send<'a>(&'a self, request: &'a Request) -> LocalBoxFuture<'a, Option<Arc<Exchange>>> {
        let own = self
            .exchanges
            .iter()
            .find(|exchange| exchange.key == request.key);
        let found = own.or_else(|| {
            self.under
                .iter()
                .find_map(|cassette| cassette.answer(&request.key))
        });
        ready(found.cloned()).boxed_local()
    }

    fn lookup<'a>(&'a self, question: &'a DnsQuestion) -> LocalBoxFuture<'a, Option<DnsAnswer>> {
        ready(
            self.under
                .iter()
                .find_map(|cassette| cassette.dns.get(question))
                .cloned(),
        )
        .boxed_local()
    }
}
