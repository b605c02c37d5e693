//! Replay through wiremock with nothing rewritten. What HTTP can't carry travels in `x-sitetape-*` headers.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wiremock::{Mock, MockServer, ResponseTemplate};

use super::{Request, Transport, client};
use crate::cassette::{Body, Cassette, DnsAnswer, DnsQuestion, Exchange, Key};
use crate::error::{Error, ErrorKind, Result};

const ASKS: &str = "x-sitetape-request";
const ASKS_DNS: &str = "x-sitetape-dns";
const ANSWERS: &str = "x-sitetape-answer";
pub(crate) const MISS: &str = "x-sitetape-miss";

pub(crate) struct Wire {
    server: MockServer,
    client: reqwest::Client,
}

fn encode(value: &impl Serialize) -> String {
    STANDARD.encode(serde_json::json!(value).to_string())
}

fn decode<T: DeserializeOwned>(headers: &reqwest::header::HeaderMap, name: &str) -> Option<T> {
    serde_json::from_slice(&STANDARD.decode(headers.get(name)?).ok()?).ok()
}

fn respond(cassette: &Cassette, request: &wiremock::Request) -> Option<ResponseTemplate> {
    if let Some(question) = decode::<DnsQuestion>(&request.headers, ASKS_DNS) {
        return Some(
            ResponseTemplate::new(200).insert_header(ANSWERS, encode(cassette.dns.get(&question)?)),
        );
    }
    let exchange = cassette.answer(&decode::<Key>(&request.headers, ASKS)?)?;
    // Some statuses forbid a body, so they travel in the header alone.
    let status = exchange
        .response()
        .map(|response| response.status)
        .filter(|status| (200..600).contains(status) && ![204, 304].contains(status));
    let body = exchange
        .response()
        .map(|response| response.body.bytes())
        .unwrap_or_default();
    Some(
        ResponseTemplate::new(status.unwrap_or(502))
            .insert_header(ANSWERS, encode(&exchange.outline()))
            .set_body_bytes(body),
    )
}

impl Wire {
    pub async fn start(cassette: &Cassette) -> Result<Self> {
        let failed = |cause: &dyn std::fmt::Display| {
            Error::new(
                ErrorKind::Io,
                format!("cannot replay over loopback: {cause}; score without --via"),
            )
        };
        let tls =
            client::tls_config(rustls::RootCertStore::empty()).map_err(|cause| failed(&cause))?;
        let client = client::builder(tls)
            .no_proxy()
            .build()
            .map_err(|cause| failed(&cause))?;
        let listener =
            std::net::TcpListener::bind("127.0.0.1:0").map_err(|cause| failed(&cause))?;
        let server = MockServer::builder()
            .listener(listener)
            .disable_request_recording()
            .start()
            .await;
        let cassette = cassette.clone();
        let responder = move |request: &wiremock::Request| {
            respond(&cassette, request)
                .unwrap_or_else(|| ResponseTemplate::new(502).insert_header(MISS, "true"))
        };
        Mock::given(wiremock::matchers::any())
            .respond_with(responder)
            .mount(&server)
            .await;
        Ok(Self { server, client })
    }

    async fn ask(&self, header: &str, question: &impl Serialize) -> Option<reqwest::Response> {
        self.client
            .get(self.server.uri())
            .header(header, encode(question))
            .send()
            .await
            .ok()
    }
}

impl Transport for Wire {
    fn send<'a>(&'a self, request: &'a Request) -> LocalBoxFuture<'a, Option<Arc<Exchange>>> {
        async move {
            let reply = self.ask(ASKS, &request.key).await?;
            let outline: Exchange<()> = decode(reply.headers(), ANSWERS)?;
            Some(Arc::new(
                outline.with_body(Body::new(reply.bytes().await.ok()?.into())),
            ))
        }
        .boxed_local()
    }

    fn lookup<'a>(&'a self, question: &'a DnsQuestion) -> LocalBoxFuture<'a, Option<DnsAnswer>> {
        async move { decode(self.ask(ASKS_DNS, question).await?.headers(), ANSWERS) }.boxed_local()
    }
}
