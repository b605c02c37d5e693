//! Noting what a probe asks for.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use futures_util::future::LocalBoxFuture;

use super::{Request, Transport};
use crate::cassette::{DnsAnswer, DnsQuestion, Exchange, Key};

pub(crate) struct Watcher<'a> {
    transport: &'a dyn Transport,
    asked: RefCell<BTreeSet<Key>>,
}

impl<'a> Watcher<'a> {
    pub fn new(transport: &'a dyn Transport) -> Self {
        Self {
            transport,
            asked: RefCell::default(),
        }
    }

    pub fn into_asked(self) -> BTreeSet<Key> {
        self.asked.into_inner()
    }
}

impl Transport for Watcher<'_> {
    fn send<'a>(&'a self, request: &'a Request) -> LocalBoxFuture<'a, Option<Arc<Exchange>>> {
        self.asked.borrow_mut().insert(request.key.clone());
        self.transport.send(request)
    }

    fn lookup<'a>(&'a self, question: &'a DnsQuestion) -> LocalBoxFuture<'a, Option<DnsAnswer>> {
        self.transport.lookup(question)
    }
}
