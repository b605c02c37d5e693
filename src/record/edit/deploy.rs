//! What a site would answer once some edits were deployed, worked out from what it answered before.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use url::Url;

use crate::cassette::{
    Agent, Cassette, DnsAnswer, DnsQuestion, Exchange, ExchangeResult, Headers, Key, Persona,
    Response, media_type_of_file,
};
use crate::checks::commerce::buying::SITE_SEARCH;
use crate::formats::glob::PathGlob;
use crate::probe::{self, MADE_UP};
use crate::score::Judged;
use crate::site::{Parsed, Scope, UnavailableKind};
use crate::transport::folder::Folder;
use crate::transport::{Request, Transport, run_offline};

/// An edit, with its path found on the recorded site.
pub(super) enum Step {
    Put(Url, Vec<u8>),
    /// Every method gets a 404 there. With no query, it stands for any.
    Drop(Url),
    Folder(Folder),
    Header {
        paths: Option<PathGlob>,
        name: String,
        value: String,
    },
}

pub(super) struct EditedSite<'a> {
    original: &'a Cassette,
    scope: &'a Scope,
    steps: Vec<Step>,
    /// The site answers any path with a page, so a file that a build lacks is no 404.
    has_catch_all: bool,
    asked: RefCell<BTreeSet<Key>>,
}

pub(super) fn is_dropped(dropped: &Url, url: &Url) -> bool {
    let stands_for_any_query = dropped.query().is_none() && dropped.path() != "/";
    url == dropped || (stands_for_any_query && url[..url::Position::AfterPath] == *dropped.as_str())
}

fn ordinary_keys(url: &Url) -> [Key; 2] {
    [Agent::Browser, Agent::Scanner].map(|agent| Key::get(agent, url.clone()))
}

fn is_html(headers: &Headers) -> bool {
    headers
        .get("content-type")
        .is_some_and(|kind| kind.contains("html"))
}

fn answered(key: &Key, response: Response) -> Arc<Exchange> {
    Arc::new(Exchange::new(
        key.clone(),
        ExchangeResult::Response(response),
    ))
}

fn not_found(key: &Key) -> Arc<Exchange> {
    answered(key, Response::new(404, Headers::default(), ""))
}

impl<'a> EditedSite<'a> {
    pub fn new(original: &'a Cassette, scope: &'a Scope, steps: Vec<Step>) -> Self {
        let made_up = Key::get(Agent::Browser, scope.at(&format!("/{MADE_UP}")));
        let made_up = original
            .exchanges
            .get(&made_up)
            .and_then(|exchange| exchange.response());
        Self {
            original,
            scope,
            steps,
            has_catch_all: made_up.is_some_and(|response| response.status == 200),
            asked: RefCell::default(),
        }
    }

    /// The recording that the deployed site would give. It has an answer for whatever the edits make the probe ask,
    /// where they decide it.
    pub fn record(self) -> Cassette {
        let site = run_offline(probe::run(&self, &self.original.meta, &Parsed::default()));
        let put = self.steps.iter().filter_map(|step| match step {
            Step::Put(url, _) => Some(ordinary_keys(url)),
            _ => None,
        });
        let mut keys = self.asked.take();
        keys.extend(self.original.exchanges.keys().cloned().chain(put.flatten()));
        let mut edited = self.original.clone();
        for exchange in keys.iter().filter_map(|key| self.answer(key)) {
            edited.insert(exchange);
        }
        // A form earns nothing until something shows that it leads to results.
        if (site.pages.broken_search).is_some_and(|why| why.kind == UnavailableKind::Unrecorded) {
            let before = Judged::replay(self.original).results;
            let search = before.iter().find(|result| result.id == SITE_SEARCH.id);
            edited.meta.search_before_edits =
                search.and_then(|result| result.state().half_points());
        }
        if let Some(crawl) = edited.meta.crawl_mut() {
            crawl.pages.extend(self.put_pages());
            crawl.pages.sort();
            crawl.pages.dedup();
        }
        edited
    }

    /// The files that were put and are pages, which a new crawl would judge.
    fn put_pages(&self) -> impl Iterator<Item = Url> {
        self.steps.iter().filter_map(|step| match step {
            Step::Put(url, body) if media_type_of_file(url.path(), body) == "text/html" => {
                Some(url.clone())
            }
            _ => None,
        })
    }

    fn answer(&self, key: &Key) -> Option<Arc<Exchange>> {
        let mut exchange = self.original.answer(key).cloned();
        for step in &self.steps {
            let changed = match step {
                Step::Header { paths, name, value } => {
                    let is_meant = paths.as_ref().is_none_or(|paths| paths.matches(&key.url));
                    let exchange = exchange
                        .as_deref()
                        .filter(|_| is_meant && self.scope.contains(&key.url));
                    exchange.map(|exchange| with_header(exchange, name, value))
                }
                _ if self.is_turned_away(key, exchange.as_deref()) => None,
                Step::Drop(url) => is_dropped(url, &key.url).then(|| not_found(key)),
                _ if key.method != "GET" => None,
                Step::Put(url, body) if *url == key.url => {
                    self.served(key, exchange.as_deref(), body)
                }
                Step::Put(..) => None,
                Step::Folder(folder) => self.built(folder, key, exchange.as_deref()),
            };
            exchange = changed.or(exchange);
        }
        exchange
    }

    /// What the URL gave a browser or the scanner.
    fn ordinary(&self, url: &Url) -> Option<&Response> {
        let keys = ordinary_keys(url);
        keys.iter()
            .find_map(|key| self.original.exchanges.get(key)?.response())
    }

    /// An agent that the edge refused is still refused, and a crawler that wasn't recorded is still unknown.
    fn is_turned_away(&self, key: &Key, exchange: Option<&Exchange>) -> bool {
        let status = exchange
            .and_then(Exchange::response)
            .map(|response| response.status);
        let usual = self.ordinary(&key.url).map(|response| response.status);
        match key.agent {
            Agent::Crawler(_) => status.is_none() || status != usual,
            Agent::Persona(Persona::Assistant) if exchange.is_some() && usual.is_some() => {
                status != usual && status.is_none_or(|status| status >= 400)
            }
            _ => false,
        }
    }

    /// `None` leaves the answer as it is.
    fn served(&self, key: &Key, current: Option<&Exchange>, body: &[u8]) -> Option<Arc<Exchange>> {
        let own = current.and_then(Exchange::response);
        // A Markdown answer is another file.
        if key.markdown && own.is_none_or(|own| !is_html(&own.headers)) {
            return None;
        }
        let media_type = media_type_of_file(key.url.path(), body);
        // The server's own headers and timing stay, unless they belong to an error or a catch-all page.
        let kept = own.or_else(|| self.ordinary(&key.url)).filter(|old| {
            old.status == 200 && is_html(&old.headers) == (media_type == "text/html")
        });
        let mut headers = kept.map_or_else(
            || [("content-type", media_type)].into_iter().collect(),
            |old| old.headers.clone(),
        );
        headers.remove("content-length");
        let response = Response {
            ttfb_ms: kept.and_then(|old| old.ttfb_ms),
            ..Response::new(200, headers, body)
        };
        Some(answered(key, response))
    }

    /// A folder with an index is the whole build, so a plain file or page that it lacks is gone. One without is laid
    /// over the site.
    fn built(
        &self,
        folder: &Folder,
        key: &Key,
        current: Option<&Exchange>,
    ) -> Option<Arc<Exchange>> {
        let own = current.and_then(Exchange::response);
        // What a cart, a checkout or an endpoint answers is a program's doing, whatever file stands there.
        let is_stateful = key
            .step
            .as_deref()
            .is_some_and(|step| !PLAIN_STEPS.contains(&step));
        if is_stateful || own.is_some_and(|own| own.redirect(&key.url).is_some()) {
            return None;
        }
        if let Some(own) = own.filter(|own| key.markdown && !is_html(&own.headers)) {
            let twin = key
                .url
                .join("index.md")
                .ok()
                .filter(|_| key.url.path().ends_with('/'))?;
            let body = folder.file_for(&twin)?.body;
            return Some(answered(
                key,
                Response::new(own.status, own.headers.clone(), body.bytes()),
            ));
        }
        match folder.file_for(&key.url) {
            Some(file) if own.is_some_and(|own| own.status == 200 && own.body == file.body) => None,
            Some(file) => self.served(key, current, file.body.bytes()),
            None => {
                let was_there = current.is_none() || own.is_some_and(|own| own.status == 200);
                let is_gone = folder.is_whole_site_at(&key.url) && key.url.query().is_none();
                (was_there && is_gone && !self.has_catch_all).then(|| not_found(key))
            }
        }
    }
}

/// The journey's visits that don't depend on the cart.
const PLAIN_STEPS: [&str; 5] = ["home", "product", "variant", "returns", "sign-in"];

fn with_header(exchange: &Exchange, name: &str, value: &str) -> Arc<Exchange> {
    let mut exchange = exchange.clone();
    if let ExchangeResult::Response(response) = &mut exchange.outcome {
        if value.is_empty() {
            response.headers.remove(name);
        } else {
            response.headers.set(name, value);
        }
    }
    Arc::new(exchange)
}

impl Transport for EditedSite<'_> {
    fn send<'a>(&'a self, request: &'a Request) -> LocalBoxFuture<'a, Option<Arc<Exchange>>> {
        self.asked.borrow_mut().insert(request.key.clone());
        std::future::ready(self.answer(&request.key)).boxed_local()
    }

    fn lookup<'a>(&'a self, question: &'a DnsQuestion) -> LocalBoxFuture<'a, Option<DnsAnswer>> {
        self.original.lookup(question)
    }
}
