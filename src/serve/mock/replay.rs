//! Answering one request to the mock.

use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard};

use wiremock::{Request, ResponseTemplate};

use super::addresses::Addresses;
use super::host::{Log, Responder};
use super::misses::{MISS_HEADER, Miss, Misses, nearest};
#[cfg(feature = "record")]
use super::missing::{Filler, MissRecorder};
use super::{outgoing, visitor};
use crate::cassette::redact::scrubbed_forms;
use crate::cassette::{Cassette, Exchange};
use crate::error::Result;
use crate::formats::shorten;
use crate::site::path_of;
use crate::transport::matcher::{
    Asker, Itinerary, MatchPolicy, Meaning, MockClient, Progress, was_asked,
};

/// Fetching blocks the server that was asked, so while recording there are several.
const RECORDING_WORKERS: usize = 8;

pub(super) struct Replay {
    pub policy: MatchPolicy,
    pub miss_status: u16,
    pub log: Log,
    pub on_miss: super::OnMiss,
    /// It grows while what is missing is recorded.
    cassette: Arc<RwLock<Cassette>>,
    addresses: Addresses,
    itinerary: Itinerary,
    cookie: String,
    misses: Mutex<Misses>,
    #[cfg(feature = "record")]
    filler: Option<Filler>,
}

/// Why a request has no answer, where the cassette's lack is not the whole reason.
type Remark = Option<String>;

impl Replay {
    pub fn new(cassette: Cassette, base: String) -> Self {
        Self {
            policy: MatchPolicy::StandIns,
            miss_status: 502,
            log: Arc::new(|_| {}),
            on_miss: Box::new(|_| {}),
            cookie: visitor::cookie_name(&base),
            addresses: Addresses::new(&cassette, base),
            itinerary: Itinerary::of(cassette.exchanges.values()),
            cassette: Arc::new(RwLock::new(cassette)),
            misses: Mutex::default(),
            #[cfg(feature = "record")]
            filler: None,
        }
    }

    #[cfg(feature = "record")]
    pub fn record_missing(&mut self, recording: MissRecorder) -> Result<()> {
        let cassette = Arc::clone(&self.cassette);
        let log = Arc::clone(&self.log);
        self.filler = Some(Filler::start(recording, cassette, log)?);
        Ok(())
    }

    fn is_recording(&self) -> bool {
        #[cfg(feature = "record")]
        return self.filler.is_some();
        #[cfg(not(feature = "record"))]
        false
    }

    pub fn workers(&self) -> usize {
        if self.is_recording() {
            RECORDING_WORKERS
        } else {
            1
        }
    }

    pub fn base(&self) -> &str {
        &self.addresses.base
    }

    pub fn misses(&self) -> Misses {
        let misses = self.misses.lock();
        misses.unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn finish(&self) -> Result<Misses> {
        #[cfg(feature = "record")]
        if let Some(filler) = &self.filler {
            filler.finish()?;
        }
        Ok(self.misses())
    }

    pub fn responder(self: &Arc<Self>) -> Responder {
        let replay = Arc::clone(self);
        Arc::new(move |request| {
            let answer = replay.respond(request)?;
            // The next request then finds a server that is not waiting for the site.
            Some(match replay.is_recording() {
                true => answer.insert_header("connection", "close"),
                false => answer,
            })
        })
    }

    fn cassette(&self) -> RwLockReadGuard<'_, Cassette> {
        self.cassette.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn respond(&self, request: &Request) -> Option<ResponseTemplate> {
        let visitor = visitor::read(request, &self.cookie, &self.itinerary);
        let wanted = Meaning {
            urls: &self.addresses.urls(path_of(&request.url)),
            method: request.method.as_str(),
            rpc: visitor.payload.rpc_method(),
            markdown: visitor.accept.prefers_markdown(),
            asker: Asker::Visitor(&visitor),
        };
        let exchange = match self.find(&wanted, &visitor, request) {
            Ok(exchange) => exchange,
            Err(remark) => return Some(self.miss(&wanted, &visitor, request, remark)),
        };
        let answer = outgoing::answer(
            &exchange,
            request,
            visitor.payload.rpc_id(),
            &self.addresses,
        )?;
        Some(match self.progress_after(visitor.progress, &exchange) {
            Some(progress) => answer.append_header(
                "set-cookie",
                format!("{}={}; Path=/; HttpOnly", self.cookie, progress.name()),
            ),
            None => answer,
        })
    }

    #[cfg_attr(not(feature = "record"), expect(unused_variables))]
    fn find(
        &self,
        wanted: &Meaning<'_>,
        visitor: &MockClient<'_>,
        request: &Request,
    ) -> Result<Arc<Exchange>, Remark> {
        let recorded = |policy| self.recorded(&self.cassette(), wanted, policy);
        #[cfg(feature = "record")]
        if let Some(filler) = &self.filler
            && recorded(MatchPolicy::Strict).is_none()
        {
            // A stand-in is a guess, so it is given only where the site can't be asked.
            return filler
                .fetch(wanted, visitor, visitor::header(request, "user-agent"))
                .or_else(|why| recorded(self.policy).ok_or(Some(why)));
        }
        recorded(self.policy).ok_or(None)
    }

    fn recorded(
        &self,
        cassette: &Cassette,
        wanted: &Meaning<'_>,
        policy: MatchPolicy,
    ) -> Option<Arc<Exchange>> {
        let with_same_query = || {
            let urls = Vec::from_iter(
                wanted
                    .urls
                    .iter()
                    .filter_map(|url| cassette.spelling_of_query(url)),
            );
            cassette.best_match(
                &Meaning {
                    urls: &urls,
                    ..*wanted
                },
                policy,
            )
        };
        let respelled = || {
            let url = wanted
                .urls
                .first()
                .filter(|_| policy == MatchPolicy::StandIns)?;
            let urls = self.addresses.respellings(url);
            let wanted = Meaning {
                urls: &urls,
                ..*wanted
            };
            // A redirect may lead to the very spelling that was asked for.
            let found = cassette.best_match(&wanted, policy);
            found.filter(|exchange| {
                exchange
                    .response()
                    .is_some_and(|response| response.status == 200)
            })
        };
        cassette
            .best_match(wanted, policy)
            .or_else(with_same_query)
            .or_else(respelled)
            .cloned()
    }

    /// `None` if the client stays where it is.
    fn progress_after(&self, before: Progress, exchange: &Exchange) -> Option<Progress> {
        let leg = self.itinerary.leg(&exchange.key);
        let after = before.after(leg, exchange.response()?.status);
        (after != before).then_some(after)
    }

    fn miss(
        &self,
        wanted: &Meaning<'_>,
        visitor: &MockClient<'_>,
        request: &Request,
        remark: Remark,
    ) -> ResponseTemplate {
        let cassette = self.cassette();
        let is_mcp_endpoint = |url| {
            let mut exchanges = cassette.exchanges_at(url);
            exchanges.any(|exchange| exchange.key.rpc.is_some() && was_asked(exchange))
        };
        // An MCP client asks for a stream of notifications, and takes only 405 for "there is none".
        if wanted.method == "GET" && wanted.urls.iter().any(is_mcp_endpoint) {
            return ResponseTemplate::new(405).insert_header(MISS_HEADER, "true");
        }
        let remark = remark.or_else(|| {
            let has_stand_in = self
                .recorded(&cassette, wanted, MatchPolicy::StandIns)
                .is_some();
            has_stand_in.then(|| "a strict mock gives no stand-in".to_owned())
        });
        let nearest = (wanted.urls.first())
            .and_then(|url| nearest(&cassette, url, wanted.method))
            .map_or("nothing".to_owned(), |key| {
                let path = self.addresses.path(&key.url);
                format!("{} {path} ({})", key.method, key.description())
            });
        drop(cassette);

        let remark = remark.map_or(String::new(), |remark| format!(": {remark}"));
        let miss = describe(wanted, visitor, request);
        (self.log)(&format!("miss: {miss}{remark}"));
        (self.on_miss)(&miss);
        let mut misses = self.misses.lock().unwrap_or_else(PoisonError::into_inner);
        misses.add(miss);
        let with_body = if request.body.is_empty() {
            ""
        } else {
            " with this body"
        };
        // The query is left out, since it may hold a secret.
        let message = format!(
            "sitetape: {} {}{with_body} is not in the cassette{remark}. The nearest recording is {nearest}. \
             `sitetape inspect` lists them all.\n",
            request.method,
            request.url.path()
        );
        ResponseTemplate::new(self.miss_status)
            .insert_header(MISS_HEADER, "true")
            .insert_header("cache-control", "no-store")
            .set_body_string(message)
    }
}

fn describe(wanted: &Meaning<'_>, visitor: &MockClient<'_>, request: &Request) -> Miss {
    let clean = scrubbed_forms(&request.url).pop();
    let agent = visitor.agents.first().map(ToString::to_string);
    let markdown = wanted.markdown.then(|| "markdown".to_owned());
    let rpc = wanted.rpc.map(|method| shorten(method, 100));
    Miss {
        path: shorten(path_of(clean.as_ref().unwrap_or(&request.url)), 500),
        method: shorten(wanted.method, 20),
        client: Vec::from_iter([agent, markdown, rpc].into_iter().flatten()).join(", "),
    }
}
