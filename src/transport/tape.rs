//! Recording: asks a source once for each request, keeps cookies, and collects the answers.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use cookie_store::{CookieStore, RawCookie};
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use tokio::sync::OnceCell;

use super::{Request, Transport};
use crate::cassette::{Cassette, DnsAnswer, DnsQuestion, Exchange, FailureKind, Key, Meta, Outcome};

const MAX_REQUESTS: usize = 400;
/// With the answers still in flight, this stays under the 1 GiB that a cassette may unpack to.
const MAX_BYTES: usize = 384 << 20;

type Slot = Rc<OnceCell<Option<Arc<Exchange>>>>;

pub(crate) struct Tape<'a> {
    source: &'a dyn Transport,
    on_progress: &'a dyn Fn(usize, usize),
    slots: RefCell<HashMap<Key, Slot>>,
    jars: RefCell<HashMap<String, CookieStore>>,
    dns: RefCell<BTreeMap<DnsQuestion, DnsAnswer>>,
    answered: Cell<usize>,
    bytes: Cell<usize>,
}

impl<'a> Tape<'a> {
    /// `on_progress` gets how many requests are answered, and how many were made.
    pub fn new(source: &'a dyn Transport, on_progress: &'a dyn Fn(usize, usize)) -> Self {
        Self {
            source,
            on_progress,
            slots: RefCell::default(),
            jars: RefCell::default(),
            dns: RefCell::default(),
            answered: Cell::new(0),
            bytes: Cell::new(0),
        }
    }

    pub fn into_cassette(self, meta: Meta) -> Cassette {
        let mut cassette = Cassette::new(meta);
        self.slots
            .take()
            .values()
            .filter_map(|slot| slot.get()?.clone())
            .for_each(|exchange| cassette.insert(exchange));
        cassette.dns = self.dns.take();
        cassette
    }

    async fn ask(&self, request: &Request) -> Option<Arc<Exchange>> {
        let over_limit = |what: &str| {
            Some(Arc::new(Exchange::new(
                request.key.clone(),
                Outcome::failure(FailureKind::Limit, format!("the recording reached its limit of {what}")),
            )))
        };
        if self.slots.borrow().len() > MAX_REQUESTS {
            return over_limit("400 requests");
        }
        let exchange = self.source.send(&self.with_cookies(request)).await;
        self.answered.update(|count| count + 1);
        (self.on_progress)(self.answered.get(), self.slots.borrow().len());
        let size = exchange.as_ref().and_then(|exchange| exchange.response()).map_or(0, |response| response.body.len());
        if self.bytes.get() + size > MAX_BYTES {
            return over_limit("384 MiB");
        }
        self.bytes.update(|bytes| bytes + size);
        exchange
    }

    /// A cookie that the request sets itself outranks the jar's.
    fn with_cookies(&self, request: &Request) -> Request {
        let own = request.headers.get("cookie");
        let jars = self.jars.borrow();
        let kept = jars.get(&request.session).into_iter().flat_map(|jar| jar.get_request_values(&request.key.url));
        let kept = kept
            .filter(|(name, _)| own.is_none_or(|own| own.split('=').next() != Some(name)))
            .map(|(name, value)| format!("{name}={value}"));
        let mut cookies: Vec<String> = kept.chain(own.map(str::to_owned)).collect();
        cookies.sort();
        let mut request = request.clone();
        if !cookies.is_empty() {
            request.headers.set("cookie", cookies.join("; "));
        }
        request
    }
}

impl Transport for Tape<'_> {
    fn send<'a>(&'a self, request: &'a Request) -> LocalBoxFuture<'a, Option<Arc<Exchange>>> {
        async move {
            let slot = Rc::clone(self.slots.borrow_mut().entry(request.key.clone()).or_default());
            let exchange = slot.get_or_init(|| self.ask(request)).await.clone()?;
            let lines = exchange.response().into_iter().flat_map(|response| response.headers.all("set-cookie"));
            let cookies = lines.filter_map(|line| RawCookie::parse(line.to_owned()).ok());
            self.jars
                .borrow_mut()
                .entry(request.session.clone())
                .or_default()
                .store_response_cookies(cookies, &request.key.url);
            Some(exchange)
        }
        .boxed_local()
    }

    fn lookup<'a>(&'a self, question: &'a DnsQuestion) -> LocalBoxFuture<'a, Option<DnsAnswer>> {
        async move {
            let answer = self.source.lookup(question).await?;
            self.dns.borrow_mut().insert(question.clone(), answer.clone());
            Some(answer)
        }
        .boxed_local()
    }
}
