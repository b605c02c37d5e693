//! Finding the recorded answer to a request. Scoring and the mock both ask here.
//!
//! A request is matched by what it means. Our own probe says who it is and which step it is at. For any
//! other client that is worked out from its headers, its cookie and its body.

mod accept;
mod payload;
mod progress;

use std::cmp::Reverse;
use std::sync::Arc;

use url::Url;

pub(crate) use self::accept::Accept;
pub(crate) use self::payload::Payload;
pub(crate) use self::progress::{Itinerary, Leg, Progress};
use crate::cassette::{
    Agent, Cassette, Cut, Exchange, ExchangeResult, FailureKind, Key, Persona, Response,
};

/// Whether an answer that was given to another request may stand in for one that the cassette lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum MatchPolicy {
    Strict,
    #[default]
    StandIns,
}

/// What a request means.
pub(crate) struct Meaning<'a> {
    /// The URLs that it may be about, best first: on the mock, the site's origins share their paths.
    pub urls: &'a [Url],
    pub method: &'a str,
    /// The JSON-RPC method.
    pub rpc: Option<&'a str>,
    pub markdown: bool,
    pub asker: Asker<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Asker<'a> {
    Probe {
        agent: &'a Agent,
        step: Option<&'a str>,
        visit: u8,
    },
    Visitor(&'a MockClient<'a>),
}

/// A client that is not our probe.
pub(crate) struct MockClient<'a> {
    /// The agents that it counts as, best first.
    pub agents: Vec<Agent>,
    pub accept: Accept<'a>,
    pub payload: Payload,
    /// It sent `Mcp-Method`, as clients do from the revision of July 2026 on.
    pub speaks_modern_mcp: bool,
    pub progress: Progress,
    pub itinerary: &'a Itinerary,
}

/// How far an exchange is from what was asked. The least wins, and earlier fields count for more.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Distance {
    is_stand_in: bool,
    /// It shows a cart that the client hasn't filled.
    is_ahead: bool,
    /// The place of its URL among the wanted ones.
    url: usize,
    /// A crawler that was refused stays refused, whatever form it asks for.
    is_not_own_refusal: bool,
    is_other_form: bool,
    is_other_client: bool,
    is_other_method: bool,
    leg: u8,
    is_other_mcp_era: bool,
    weight: Reverse<u16>,
    had_other_accept: bool,
    agent: usize,
    /// Of several visits the last is given, since a client without cookies would loop on the first.
    visit: Reverse<u8>,
}

impl Cassette {
    /// The answer to one of our probe's requests.
    pub(crate) fn answer(&self, key: &Key) -> Option<&Arc<Exchange>> {
        let wanted = Meaning {
            urls: std::slice::from_ref(&key.url),
            method: &key.method,
            rpc: key.rpc.as_deref(),
            markdown: key.markdown,
            asker: Asker::Probe {
                agent: &key.agent,
                step: key.step.as_deref(),
                visit: key.visit,
            },
        };
        self.best_match(&wanted, MatchPolicy::Strict)
    }

    pub(crate) fn best_match(
        &self,
        wanted: &Meaning<'_>,
        policy: MatchPolicy,
    ) -> Option<&Arc<Exchange>> {
        let candidates = wanted.urls.iter().enumerate().flat_map(|(place, url)| {
            self.exchanges_at(url).filter_map(move |exchange| {
                let distance = Distance {
                    url: place,
                    ..self.distance(wanted, exchange)?
                };
                Some((distance, exchange))
            })
        });
        candidates
            .filter(|(distance, _)| policy == MatchPolicy::StandIns || !distance.is_stand_in)
            .min_by(|(one, _), (other, _)| one.cmp(other))
            .map(|(_, exchange)| exchange)
    }

    /// The recorded URL with the same parameters, whatever their order and their escapes.
    pub(crate) fn spelling_of_query(&self, url: &Url) -> Option<Url> {
        let parameters = |url: &Url| {
            let mut pairs = Vec::from_iter(url.query_pairs().into_owned());
            // The values of one name keep their order, which may mean something.
            pairs.sort_by(|(one, _), (other, _)| one.cmp(other));
            pairs
        };
        let wanted = url.query().map(|_| parameters(url))?;
        let mut first = url.clone();
        first.set_query(Some(""));
        let at_path = self
            .exchanges
            .range(first_key_at(&first)..)
            .map(|exchange| &exchange.key.url);
        at_path
            .take_while(|own| own.as_str().starts_with(first.as_str()))
            .find(|own| parameters(own) == wanted)
            .cloned()
    }

    /// Keys sort by their URL first, so this takes no longer in a large cassette than a look-up does.
    pub(crate) fn exchanges_at<'a>(&'a self, url: &Url) -> impl Iterator<Item = &'a Arc<Exchange>> {
        let from_there = self.exchanges.range(first_key_at(url)..);
        from_there.take_while(move |exchange| exchange.key.url == *url)
    }

    /// `None` if the exchange can't answer the request under any policy.
    fn distance(&self, wanted: &Meaning<'_>, exchange: &Exchange) -> Option<Distance> {
        let key = &exchange.key;
        if key.rpc.as_deref() != wanted.rpc {
            return None;
        }
        match wanted.asker {
            Asker::Visitor(visitor) => visitor.distance(wanted, exchange),
            Asker::Probe { agent, step, visit } => {
                // In an imported file, a browser's request is the scanner's too.
                let is_imported_twin = self.meta.imported_from.is_some()
                    && (agent, &key.agent) == (&Agent::Scanner, &Agent::Browser);
                let is_same = (key.agent == *agent || is_imported_twin)
                    && key.method == wanted.method
                    && key.markdown == wanted.markdown
                    && key.step.as_deref() == step
                    && key.visit == visit;
                is_same.then(|| Distance {
                    is_other_client: is_imported_twin,
                    ..Distance::default()
                })
            }
        }
    }
}

/// A key that sorts before every recorded one of this URL.
pub(crate) fn first_key_at(url: &Url) -> Key {
    Key {
        method: String::new(),
        ..Key::get(Agent::Browser, url.clone())
    }
}

/// Whether the site was really asked, and its answer kept.
pub(crate) fn was_asked(exchange: &Exchange) -> bool {
    match &exchange.outcome {
        ExchangeResult::Failure(failure) => !matches!(
            failure.kind,
            FailureKind::OutOfScope
                | FailureKind::Limit
                | FailureKind::NoServer
                | FailureKind::UnsupportedTls
        ),
        ExchangeResult::Response(response) => response.cut != Some(Cut::NotCaptured),
    }
}

impl MockClient<'_> {
    fn distance(&self, wanted: &Meaning<'_>, exchange: &Exchange) -> Option<Distance> {
        let key = &exchange.key;
        let response = exchange.response();
        let is_other_method = key.method != wanted.method;
        if (is_other_method && (wanted.method, key.method.as_str()) != ("HEAD", "GET"))
            || (key.markdown && !wanted.markdown)
            || !was_asked(exchange)
            || leads_back(exchange, wanted.urls)
            || !self.payload.means_the_same_as(exchange)
        {
            return None;
        }
        let own = self.agents.iter().position(|agent| *agent == key.agent);
        if own.is_none() && !may_stand_in(&key.agent) {
            return None;
        }
        let had_other_accept =
            exchange.request_headers.get("accept").unwrap_or("*/*") != self.accept.text();
        let is_other_form = had_other_accept && !self.is_in_its_form(wanted, exchange);
        let leg = self.itinerary.leg(key);
        let is_ahead = self.progress.is_before(leg);
        let is_refusal = response.is_none_or(|response| response.status != 200);
        let is_modern_mcp =
            key.step.as_deref() == Some("modern") || exchange.request_headers.has("mcp-method");
        Some(Distance {
            is_stand_in: own.is_none() || is_other_form || is_ahead,
            is_ahead,
            url: 0,
            is_not_own_refusal: !(matches!(key.agent, Agent::Crawler(_)) && is_refusal),
            is_other_form,
            is_other_client: own.is_none(),
            is_other_method,
            leg: self.progress.distance_to(leg),
            is_other_mcp_era: is_modern_mcp != self.speaks_modern_mcp,
            weight: Reverse(response.map_or(0, |response| self.weight_of(response))),
            had_other_accept,
            agent: own.unwrap_or_default(),
            visit: Reverse(key.visit),
        })
    }

    fn weight_of(&self, response: &Response) -> u16 {
        self.accept
            .weight(response.headers.get("content-type").unwrap_or_default())
    }

    /// Whether the site can be expected to give this answer for the client's `Accept` too.
    fn is_in_its_form(&self, wanted: &Meaning<'_>, exchange: &Exchange) -> bool {
        let response = exchange.response();
        if wanted.markdown {
            let content_type = response.and_then(|response| response.headers.get("content-type"));
            exchange.key.markdown || content_type.is_some_and(accept::is_markdown)
        } else {
            exchange.key.method != "GET"
                || response
                    .is_none_or(|response| response.status != 200 || self.weight_of(response) > 0)
        }
    }
}

/// What a crawler was told is never given to another client.
fn may_stand_in(agent: &Agent) -> bool {
    !matches!(
        agent,
        Agent::Crawler(_) | Agent::Persona(Persona::Assistant)
    )
}

/// A redirect to the same path on another of the site's origins would be a loop on the mock.
fn leads_back(exchange: &Exchange, urls: &[Url]) -> bool {
    let url = &exchange.key.url;
    let next = exchange
        .response()
        .and_then(|response| response.redirect(url));
    exchange.key.method != "POST"
        && next.is_some_and(|next| next.origin() != url.origin() && urls.contains(&next))
}
