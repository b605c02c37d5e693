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

use super::{Request, Transport};
use crate::cassette::{
    Cassette, DnsAnswer, DnsQuestion, Exchange, ExchangeResult, Failure, Key, Meta, Response,
};

const MAX_REQUESTS: usize = 400;
/// These two keep a recording well within what a cassette and its manifest may unpack to.
const MAX_BODY_BYTES: usize = 384 << 20;
const MAX_HEADER_BYTES: usize = 8 << 20;

type ExchangeSlot = Rc<OnceCell<Option<Arc<Exchange>>>>;

pub(crate) struct Tape<'a> {
    source: &'a dyn Transport,
    on_progress: &'a dyn Fn(usize, usize),
    preview: Option<&'a Url>,
    slots: RefCell<HashMap<Key, ExchangeSlot>>,
    jars: RefCell<HashMap<String, CookieStore>>,
    dns: RefCell<BTreeMap<DnsQuestion, DnsAnswer>>,
    answered: Cell<usize>,
    body_room: Cell<usize>,
    header_room: Cell<usize>,
}

impl<'a> Tape<'a> {
    /// `on_progress` gets how many requests are answered, and how many were made.
    pub fn new(source: &'a dyn Transport, on_progress: &'a dyn Fn(usize, usize)) -> Self {
        Self {
            source,
            on_progress,
            preview: None,
            slots: RefCell::default(),
            jars: RefCell::default(),
            dns: RefCell::default(),
            answered: Cell::new(0),
            body_room: Cell::new(MAX_BODY_BYTES),
            header_room: Cell::new(MAX_HEADER_BYTES),
        }
    }

    /// The source fetches the site's URLs from this preview.
    pub fn of_preview(self, preview: Option<&'a Url>) -> Self {
        Self { preview, ..self }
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
        let beyond = |limit| {
            Some(Arc::new(Exchange::new(
                request.key.clone(),
                ExchangeResult::Failure(limit),
            )))
        };
        if self.slots.borrow().len() > MAX_REQUESTS {
            return beyond(Failure::limit(format_args!("{MAX_REQUESTS} requests")));
        }
        let exchange = self.source.send(&self.with_cookies(request)).await;
        self.answered.update(|count| count + 1);
        (self.on_progress)(self.answered.get(), self.slots.borrow().len());
        match exchange
            .as_deref()
            .and_then(Exchange::response)
            .map(|response| self.make_room(response))
        {
            Some(Err(limit)) => beyond(limit),
            _ => exchange,
        }
    }

    fn make_room(&self, response: &Response) -> Result<(), Failure> {
        let header_bytes = response
            .headers
            .iter()
            .map(|(name, value)| name.len() + value.len())
            .sum();
        let for_headers = self.header_room.get().checked_sub(header_bytes);
        let for_headers = for_headers.ok_or_else(|| {
            Failure::limit(format_args!("{} MiB of headers", MAX_HEADER_BYTES >> 20))
        })?;
        let for_bodies = self.body_room.get().checked_sub(response.body.len());
        self.body_room.set(
            for_bodies
                .ok_or_else(|| Failure::limit(format_args!("{} MiB", MAX_BODY_BYTES >> 20)))?,
        );
        self.header_room.set(for_headers);
        Ok(())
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
        let kept = jars
            .get(&request.session)
            .into_iter()
            .flat_map(|jar| jar.get_request_values(&request.key.url));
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
