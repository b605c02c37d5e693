//! Recording: asks a source once for each request, keeps cookies, and collects the answers.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use cookie_store::{CookieStore, RawCookie};
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use tokio::sync::OnceCell;
use url::Url;

use super::private_files::drop_private_body;
use super::{Allowance, Request, Transport};
use crate::cassette::store::BodyStore;
use crate::cassette::{
    Body, Cassette, DnsAnswer, DnsQuestion, Exchange, ExchangeResult, Failure, FailureKind, Key,
    Meta, Response,
};

const MAX_REQUESTS: usize = 400;
/// These two keep a recording well within what a cassette and its manifest may unpack to.
const MAX_BODY_BYTES: usize = 384 << 20;
const MAX_HEADER_BYTES: usize = 8 << 20;
/// What each page of a crawl adds to those two, and the most that a whole crawl does.
const BODY_BYTES_FOR_A_PAGE: usize = 4 << 20;
const HEADER_BYTES_FOR_A_PAGE: usize = 16 << 10;
const MAX_BODY_BYTES_OF_A_CRAWL: u64 = 28 << 30;
const MAX_HEADER_BYTES_OF_A_CRAWL: usize = 128 << 20;
/// What a header costs in a manifest beside its name and value, at least.
const HEADER_OVERHEAD: usize = 32;

type ExchangeSlot = Rc<OnceCell<Option<Arc<Exchange>>>>;

pub(crate) struct Tape<'a> {
    source: &'a dyn Transport,
    on_progress: &'a dyn Fn(usize, usize),
    preview: Option<&'a Url>,
    earlier: Option<&'a Cassette>,
    slots: RefCell<HashMap<Key, ExchangeSlot>>,
    jars: RefCell<HashMap<String, CookieStore>>,
    dns: RefCell<BTreeMap<DnsQuestion, DnsAnswer>>,
    answered: Cell<usize>,
    /// The requests that a crawl is about to make, with those made so far.
    expected: Cell<usize>,
    max_requests: Cell<usize>,
    bodies: Cell<ByteLimit>,
    headers: Cell<ByteLimit>,
    store: RefCell<BodyStore>,
}

#[derive(Clone, Copy)]
struct ByteLimit {
    used: u64,
    limit: u64,
}

impl ByteLimit {
    fn new(limit: usize) -> Self {
        Self {
            used: 0,
            limit: limit as u64,
        }
    }

    fn raised(self, bytes: usize, at_most: u64) -> Self {
        Self {
            limit: at_most.min(self.limit + bytes as u64),
            ..self
        }
    }

    /// `what` follows the limit in the message.
    fn with(self, bytes: usize, what: &str) -> Result<Self, Failure> {
        let used = self.used + bytes as u64;
        if used > self.limit {
            return Err(Failure::limit(format_args!(
                "{} MiB{what}",
                self.limit >> 20
            )));
        }
        Ok(Self { used, ..self })
    }
}

impl<'a> Tape<'a> {
    /// `on_progress` gets how many requests are answered, and how many were made.
    pub fn new(source: &'a dyn Transport, on_progress: &'a dyn Fn(usize, usize)) -> Self {
        Self {
            source,
            on_progress,
            preview: None,
            earlier: None,
            slots: RefCell::default(),
            jars: RefCell::default(),
            dns: RefCell::default(),
            answered: Cell::new(0),
            expected: Cell::new(0),
            max_requests: Cell::new(MAX_REQUESTS),
            bodies: Cell::new(ByteLimit::new(MAX_BODY_BYTES)),
            headers: Cell::new(ByteLimit::new(MAX_HEADER_BYTES)),
            store: RefCell::default(),
        }
    }

    /// The source fetches the site's URLs from this preview.
    pub fn of_preview(self, preview: Option<&'a Url>) -> Self {
        Self { preview, ..self }
    }

    /// An answer whose body that recording has for the same request shares it.
    pub fn after(self, earlier: Option<&'a Cassette>) -> Self {
        Self { earlier, ..self }
    }

    /// What has been answered so far, in the order of the keys.
    pub fn exchanges(&self) -> Vec<Arc<Exchange>> {
        let slots = self.slots.borrow();
        let mut answered = Vec::from_iter(slots.values().filter_map(|slot| slot.get()?.clone()));
        answered.sort_by(|one, other| one.key.cmp(&other.key));
        answered
    }

    pub fn into_cassette(self, meta: Meta) -> Cassette {
        // A crawl may have expected a request that turned out to be answered already.
        (self.on_progress)(self.answered.get(), self.slots.borrow().len());
        let mut cassette = Cassette::new(meta);
        cassette.exchanges = Arc::new(self.exchanges().into_iter().collect());
        cassette.dns = self.dns.take();
        cassette
    }

    async fn ask(&self, request: &Request) -> Option<Arc<Exchange>> {
        let beyond = |limit| {
            Some(Arc::new(Exchange::new(
                request.key.clone(),
                ExchangeResult::Failure(limit),
            )))
        };
        let max_requests = self.max_requests.get();
        if self.slots.borrow().len() > max_requests {
            return beyond(Failure::limit(format_args!("{max_requests} requests")));
        }
        let mut exchange = self.source.send(&self.with_cookies(request)).await?;
        self.answered.update(|count| count + 1);
        (self.on_progress)(
            self.answered.get(),
            self.slots.borrow().len().max(self.expected.get()),
        );
        if let ExchangeResult::Response(response) = &mut Arc::make_mut(&mut exchange).outcome {
            drop_private_body(&request.key, response);
            if let Err(limit) = self.keep(&request.key, response) {
                return beyond(limit);
            }
        }
        Some(exchange)
    }

    fn keep(&self, key: &Key, response: &mut Response) -> Result<(), Failure> {
        let pairs = response.headers.iter();
        let header_bytes = pairs
            .map(|(name, value)| name.len() + value.len() + HEADER_OVERHEAD)
            .sum();
        let headers = self.headers.get().with(header_bytes, " of headers")?;
        self.bodies
            .set(self.bodies.get().with(response.body.len(), "")?);
        self.headers.set(headers);
        if let Some(same) = self.earlier_copy(key, &response.body) {
            // A cassette is scrubbed, so bytes that it has as they are hold no secret.
            same.mark_clean();
            response.body = same.clone();
            return Ok(());
        }
        let kept = self.store.borrow_mut().keep(response.body.clone());
        response.body = kept.map_err(|error| Failure {
            kind: FailureKind::Limit,
            detail: error.to_string(),
        })?;
        Ok(())
    }

    /// The earlier body's hash is only its manifest's claim, so both that and the bytes are compared.
    fn earlier_copy(&self, key: &Key, body: &Body) -> Option<&'a Body> {
        let earlier = &self.earlier?.exchanges.get(key)?.response()?.body;
        (earlier.sha256() == body.sha256() && earlier == body).then_some(earlier)
    }

    /// The jar knows only public URLs, so it would refuse a cookie for the preview's domain.
    fn parse_cookie(&self, line: &str) -> Option<RawCookie<'static>> {
        let mut cookie = RawCookie::parse(line.to_owned()).ok()?;
        let is_within = |(host, domain): (&str, &str)| {
            format!(".{host}").ends_with(&format!(".{}", domain.to_lowercase()))
        };
        if self
            .preview
            .and_then(Url::host_str)
            .zip(cookie.domain())
            .is_some_and(is_within)
        {
            cookie.unset_domain();
        }
        Some(cookie)
    }

    /// A cookie that the request sets itself outranks the jar's.
    fn with_cookies(&self, request: &Request) -> Request {
        let own = request.headers.get("cookie");
        let jars = self.jars.borrow();
        let mut kept = Vec::from_iter(
            jars.get(&request.session)
                .into_iter()
                .flat_map(|jar| jar.matches(&request.key.url)),
        );
        kept.retain(|cookie| own.is_none_or(|own| own.split('=').next() != Some(cookie.name())));
        // RFC 6265 puts the longer path first, and many servers take the first cookie of a name.
        kept.sort_by_key(|cookie| (std::cmp::Reverse(cookie.path.len()), cookie.name_value()));
        let kept = kept
            .iter()
            .map(|cookie| format!("{}={}", cookie.name(), cookie.value()));
        let cookies: Vec<String> = kept.chain(own.map(str::to_owned)).collect();
        let mut request = request.clone();
        if !cookies.is_empty() {
            request.headers.set("cookie", cookies.join("; "));
        }
        request
    }
}

impl Transport for Tape<'_> {
    fn is_private(&self) -> bool {
        self.source.is_private()
    }

    fn list_pages(&self) -> Vec<Url> {
        self.source.list_pages()
    }

    fn allow(&self, allowance: Allowance) {
        let pages = allowance.pages;
        self.expected.set(self.slots.borrow().len() + pages);
        self.store.borrow_mut().leave_room_for(pages);
        self.max_requests
            .update(|limit| limit + allowance.requests());
        self.bodies.update(|bodies| {
            bodies.raised(
                pages.saturating_mul(BODY_BYTES_FOR_A_PAGE),
                MAX_BODY_BYTES_OF_A_CRAWL,
            )
        });
        self.headers.update(|headers| {
            headers.raised(
                pages * HEADER_BYTES_FOR_A_PAGE,
                MAX_HEADER_BYTES_OF_A_CRAWL as u64,
            )
        });
        self.source.allow(allowance);
    }

    fn restart(&self, session: &str) -> bool {
        let is_owed = self.source.restart(session);
        if is_owed {
            self.jars.borrow_mut().remove(session);
            // Only a persona sends forms, and its session bears its name.
            let mut slots = self.slots.borrow_mut();
            slots.retain(|key, _| key.agent.to_string() != session);
        }
        is_owed
    }

    fn send<'a>(&'a self, request: &'a Request) -> LocalBoxFuture<'a, Option<Arc<Exchange>>> {
        async move {
            let slot = Rc::clone(
                self.slots
                    .borrow_mut()
                    .entry(request.key.clone())
                    .or_default(),
            );
            let exchange = slot.get_or_init(|| self.ask(request)).await.clone()?;
            let lines = exchange
                .response()
                .into_iter()
                .flat_map(|response| response.headers.all("set-cookie"));
            let cookies = lines.filter_map(|line| self.parse_cookie(line));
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
            self.dns
                .borrow_mut()
                .insert(question.clone(), answer.clone());
            Some(answer)
        }
        .boxed_local()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cassette::{Agent, Environment, FailureKind, Options};
    use crate::transport::run_offline;

    #[test]
    fn the_cookie_of_the_longer_path_comes_first() {
        let url: Url = "https://tea.example/deep/".parse().unwrap();
        let options = Options::new(url.clone(), Environment::Deployed);
        let mut site = Cassette::new(Meta::new(options, Default::default()));
        let request = Request::new(Key::get(Agent::Browser, url));
        let headers = [
            ("set-cookie", "a=1; Path=/"),
            ("set-cookie", "b=2; Path=/deep"),
        ];
        let response = Response::new(200, headers.into_iter().collect(), "");
        site.insert(Exchange::new(
            request.key.clone(),
            ExchangeResult::Response(response),
        ));
        let tape = Tape::new(&site, &|_, _| {});
        let request = Request {
            session: "shopper".to_owned(),
            ..request
        };
        run_offline(tape.send(&request));
        assert_eq!(
            tape.with_cookies(&request).headers.get("cookie"),
            Some("b=2; a=1")
        );
    }

    #[test]
    fn a_request_beyond_the_limit_is_recorded_as_such() {
        let url: Url = "https://tea.example/".parse().unwrap();
        let meta = Meta::new(
            Options::new(url.clone(), Environment::Deployed),
            Default::default(),
        );
        let keys = (0..=MAX_REQUESTS)
            .map(|page| Key::get(Agent::Browser, url.join(&page.to_string()).unwrap()));
        let mut site = Cassette::new(meta.clone());
        for key in keys.clone() {
            site.insert(Exchange::new(
                key,
                ExchangeResult::Response(Response::new(200, Default::default(), "")),
            ));
        }
        let tape = Tape::new(&site, &|_, _| {});
        for key in keys {
            run_offline(tape.send(&Request::new(key)));
        }
        let recorded = tape.into_cassette(meta).exchanges;
        let failures = recorded
            .values()
            .filter_map(|exchange| match &exchange.outcome {
                ExchangeResult::Failure(failure) => Some(failure.kind),
                ExchangeResult::Response(_) => None,
            });
        assert_eq!(
            (recorded.len(), failures.collect()),
            (MAX_REQUESTS + 1, vec![FailureKind::Limit])
        );
    }
}
