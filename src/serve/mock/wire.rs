//! Scoring through wiremock, with nothing rewritten.
//!
//! Each request goes to its own path, with its method, headers and body, and is matched from those. What HTTP
//! can't carry travels in `x-sitetape-*` headers.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use url::{Position, Url};
use wiremock::ResponseTemplate;

use super::host::{self, Host, Responder};
use super::misses::MISS_HEADER;
use super::visitor;
use crate::cassette::{Agent, Body, Cassette, DnsAnswer, DnsQuestion, Exchange};
use crate::checks::rules::Rules;
use crate::error::{Error, ErrorKind, Result};
use crate::report::Report;
use crate::score::Judged;
use crate::site::path_of;
use crate::transport::matcher::{Accept, Asker, MatchPolicy, Meaning};
use crate::transport::{Request, Transport, client, run_online};

const ASKS: &str = "x-sitetape-request";
const ASKS_DNS: &str = "x-sitetape-dns";
const ANSWERS: &str = "x-sitetape-answer";
const MAX_PATH: usize = 8000;

impl Cassette {
    /// The same report as [`score`](Self::score), with every answer replayed through a wiremock server on
    /// loopback.
    pub fn score_via_http(&self) -> Result<Report> {
        self.score_via_http_with(&Rules::default())
    }

    pub(crate) fn score_via_http_with(&self, rules: &Rules) -> Result<Report> {
        run_online(async || {
            Judged::over(&Wire::start(self)?, self)
                .await
                .with_rules(rules)
                .report()
        })
    }
}

/// The part of a request's meaning that HTTP has no place for.
#[derive(Serialize, Deserialize)]
struct Envelope {
    whereabouts: Whereabouts,
    agent: Agent,
    step: Option<String>,
    visit: u8,
}

#[derive(Serialize, Deserialize)]
enum Whereabouts {
    /// The request's own path completes it.
    Origin(String),
    /// A site may redirect to a URL that no request line can spell, such as `mailto:`.
    Url(Url),
}

fn fits_a_request_line(url: &Url) -> bool {
    let path = path_of(url);
    let is_plain =
        |byte: u8| byte.is_ascii_alphanumeric() || b"-._~%!$&()*+,;=:@/?".contains(&byte);
    matches!(url.scheme(), "http" | "https") && path.len() <= MAX_PATH && path.bytes().all(is_plain)
}

struct Wire {
    base: String,
    client: reqwest::Client,
    _host: Host,
}

fn encode(value: &impl Serialize) -> String {
    STANDARD.encode(serde_json::json!(value).to_string())
}

fn decode<T: DeserializeOwned>(headers: &HeaderMap, name: &str) -> Option<T> {
    serde_json::from_slice(&STANDARD.decode(headers.get(name)?).ok()?).ok()
}

fn respond(cassette: &Cassette, request: &wiremock::Request) -> Option<ResponseTemplate> {
    if let Some(question) = decode::<DnsQuestion>(&request.headers, ASKS_DNS) {
        let answer = cassette.dns.get(&question)?;
        return Some(ResponseTemplate::new(200).insert_header(ANSWERS, encode(answer)));
    }
    let envelope: Envelope = decode(&request.headers, ASKS)?;
    let url = match envelope.whereabouts {
        Whereabouts::Origin(origin) => Url::parse(&(origin + path_of(&request.url))).ok()?,
        Whereabouts::Url(url) => url,
    };
    let payload = visitor::payload(request);
    let wanted = Meaning {
        urls: &[url],
        method: request.method.as_str(),
        rpc: payload.rpc_method(),
        markdown: Accept::parse(visitor::header(request, "accept")).prefers_markdown(),
        asker: Asker::Probe {
            agent: &envelope.agent,
            step: envelope.step.as_deref(),
            visit: envelope.visit,
        },
    };
    let exchange = cassette.best_match(&wanted, MatchPolicy::Strict)?;
    let response = exchange.response();
    // Some statuses forbid a body, so they travel in the header alone.
    let status = response
        .map(|response| response.status)
        .filter(|status| (200..600).contains(status) && ![204, 304].contains(status));
    let body = response
        .map(|response| response.body.try_read())
        .transpose()
        .ok()?;
    Some(
        ResponseTemplate::new(status.unwrap_or(502))
            .insert_header(ANSWERS, encode(&exchange.without_body()))
            .set_body_bytes(body.unwrap_or_default()),
    )
}

fn cannot_replay(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    let message = format!("cannot replay over loopback: {cause}; score without --via");
    Error::new(ErrorKind::Io, message).caused_by(cause)
}

impl Wire {
    fn start(cassette: &Cassette) -> Result<Self> {
        let tls = client::tls_config(rustls::RootCertStore::empty()).map_err(cannot_replay)?;
        let client = client::builder(tls)
            .no_proxy()
            .build()
            .map_err(cannot_replay)?;
        let cassette = cassette.clone();
        let responder: Responder = Arc::new(move |request| {
            let miss = || ResponseTemplate::new(502).insert_header(MISS_HEADER, "true");
            Some(respond(&cassette, request).unwrap_or_else(miss))
        });
        let listener = host::listen(0).map_err(cannot_replay)?;
        Ok(Self {
            base: host::url_of(&listener)?,
            client,
            _host: Host::start(listener, 1, responder, Arc::new(|_| {}))?,
        })
    }

    fn build(&self, request: &Request) -> Option<reqwest::RequestBuilder> {
        let key = &request.key;
        let (whereabouts, path) = if fits_a_request_line(&key.url) {
            let origin = key.url[..Position::BeforePath].to_owned();
            (Whereabouts::Origin(origin), path_of(&key.url))
        } else {
            (Whereabouts::Url(key.url.clone()), "/")
        };
        let envelope = Envelope {
            whereabouts,
            agent: key.agent.clone(),
            step: key.step.clone(),
            visit: key.visit,
        };
        let headers = request.headers.raw().filter_map(|(name, value)| {
            Some((
                HeaderName::try_from(name).ok()?,
                HeaderValue::from_bytes(&value).ok()?,
            ))
        });
        let builder = self
            .client
            .request(key.method.parse().ok()?, format!("{}{path}", self.base))
            .headers(headers.collect())
            .header(ASKS, encode(&envelope));
        Some(builder.body(request.body.clone().unwrap_or_default()))
    }
}

impl Transport for Wire {
    fn send<'a>(&'a self, request: &'a Request) -> LocalBoxFuture<'a, Option<Arc<Exchange>>> {
        async move {
            let reply = self.build(request)?.send().await.ok()?;
            let bodiless: Exchange<()> = decode(reply.headers(), ANSWERS)?;
            let body = Body::new(reply.bytes().await.ok()?.into());
            Some(Arc::new(bodiless.with_body(body)))
        }
        .boxed_local()
    }

    fn lookup<'a>(&'a self, question: &'a DnsQuestion) -> LocalBoxFuture<'a, Option<DnsAnswer>> {
        async move {
            let request = self
                .client
                .get(&self.base)
                .header(ASKS_DNS, encode(question));
            decode(request.send().await.ok()?.headers(), ANSWERS)
        }
        .boxed_local()
    }
}
