//! A recorded site on a wiremock server, for any client to be tested against.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use url::Url;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use crate::cassette::{
    Agent, Cassette, Cut, Exchange, ExchangeResult, FailureKind, Persona, Response, Rewriter,
};
use crate::formats;
use crate::score::scope_of;
use crate::site::crawlers::{ASSISTANT, CRAWLERS};
use crate::site::{Scope, path_of};
use crate::transport::wire::MISS;

/// Under this path stand the other hosts: `/_sitetape/https/cdn.example/sitemap.xml`.
const ELSEWHERE: &str = "/_sitetape";
/// A recorded timeout stalls for longer than any client's patience.
const STALL: Duration = Duration::from_secs(300);
/// These describe the recorded connection, or would send a client off the mock.
const DROPPED_HEADERS: [&str; 7] = [
    "content-length",
    "content-encoding",
    "transfer-encoding",
    "connection",
    "keep-alive",
    "strict-transport-security",
    "alt-svc",
];

impl Cassette {
    /// Answers every request to `server` as the site did, with its links and redirects pointing at the server.
    ///
    /// Each crawler's user agent gets its own recorded answer, and any other client the browser's or the
    /// scanner's. A recorded timeout stalls, and another failure closes the connection. What was never
    /// recorded is a 502 with an `x-sitetape-miss` header. Your own mocks on the server take precedence.
    ///
    /// ```
    /// # tokio::runtime::Runtime::new().unwrap().block_on(async {
    /// let server = wiremock::MockServer::builder().start().await;
    /// sitetape::Cassette::open("cassettes/shop.cassette")?.mount(&server).await;
    /// let robots = format!("{}/robots.txt", server.uri());
    /// # Ok::<(), sitetape::Error>(()) }).unwrap();
    /// ```
    pub async fn mount(&self, server: &MockServer) {
        let replay = Arc::new(Replay::new(self.clone(), server.uri()));
        let matcher = Arc::clone(&replay);
        let breaks = move |request: &Request| {
            matcher
                .find(request)
                .is_some_and(|exchange| match &exchange.outcome {
                    ExchangeResult::Failure(failure) => failure.kind != FailureKind::Timeout,
                    ExchangeResult::Response(response) => response.cut == Some(Cut::Reset),
                })
        };
        Mock::given(breaks)
            .respond_with_err(|_: &Request| {
                std::io::Error::from(std::io::ErrorKind::ConnectionReset)
            })
            .with_priority(254)
            .mount(server)
            .await;
        Mock::given(wiremock::matchers::any())
            .respond_with(move |request: &Request| replay.respond(request))
            .with_priority(255)
            .mount(server)
            .await;
    }
}

struct Replay {
    cassette: Cassette,
    scope: Scope,
    base: String,
    rewriter: Rewriter,
}

/// Whether the site was really asked, and its answer kept.
fn was_asked(exchange: &Exchange) -> bool {
    match &exchange.outcome {
        ExchangeResult::Failure(failure) => !matches!(
            failure.kind,
            FailureKind::OutOfScope | FailureKind::Limit | FailureKind::NoServer
        ),
        ExchangeResult::Response(response) => response.cut != Some(Cut::NotCaptured),
    }
}

/// Where a URL's origin stands on the mock, as a path.
fn prefix(scope: &Scope, url: &Url) -> String {
    if scope.contains(url) {
        String::new()
    } else {
        format!("{ELSEWHERE}/{}/{}", url.scheme(), url.authority())
    }
}

impl Replay {
    fn new(cassette: Cassette, base: String) -> Self {
        let options = &cassette.meta.options;
        let scope = scope_of(&cassette);
        let bare = formats::host::without_www(scope.home.authority());
        let twins = ["http://", "https://", "http://www.", "https://www."]
            .map(|start| Url::parse(&format!("{start}{bare}")));
        let mut origins: Vec<&Url> = cassette
            .exchanges
            .keys()
            .map(|key| &key.url)
            .chain(&options.preview)
            .chain(twins.iter().flatten())
            .collect();
        origins.dedup_by_key(|url| url.origin());
        let rewriter = Rewriter::new(
            origins
                .into_iter()
                .map(|url| (url, format!("{base}{}", prefix(&scope, url)))),
        );
        Self {
            cassette,
            scope,
            base,
            rewriter,
        }
    }

    fn path(&self, url: &Url) -> String {
        format!("{}{}", prefix(&self.scope, url), path_of(url))
    }

    fn find(&self, request: &Request) -> Option<&Exchange> {
        let header = |name: &str| {
            request
                .headers
                .get(name)
                .and_then(|value| value.to_str().ok())
                .unwrap_or_default()
        };
        let message: Value = serde_json::from_slice(&request.body).unwrap_or_default();
        let method = if request.method == "HEAD" {
            "GET"
        } else {
            request.method.as_str()
        };
        let (wanted, agents) = (path_of(&request.url), agents_for(header("user-agent")));
        let wants_markdown = prefers_markdown(header("accept"));
        let step = if header("mcp-method").is_empty() {
            "legacy"
        } else {
            "modern"
        };
        let is_match = |exchange: &&Exchange| {
            let key = &exchange.key;
            let is_same = key.method == method
                && wanted.ends_with(path_of(&key.url))
                && self.path(&key.url) == wanted
                && key.rpc.as_deref() == message["method"].as_str();
            is_same
                && was_asked(exchange)
                && agents.contains(&key.agent)
                && (wants_markdown || !key.markdown)
        };
        self.cassette
            .exchanges
            .values()
            .map(Arc::as_ref)
            .filter(is_match)
            .min_by_key(|exchange| {
                let key = &exchange.key;
                let agent = agents.iter().position(|agent| *agent == key.agent);
                let is_own = matches!(key.agent, Agent::Crawler(_))
                    && exchange
                        .response()
                        .is_none_or(|response| response.status != 200);
                // The site's origins share one path space here, so home's answer outranks a redirect to it.
                // Of several visits the last is given, since a client without cookies would loop on the first.
                (
                    key.url.origin() != self.scope.home.origin(),
                    !is_own,
                    key.markdown != wants_markdown,
                    agent,
                    key.step.as_deref() != Some(step) && key.step.is_some(),
                    std::cmp::Reverse(key.visit),
                )
            })
    }

    fn respond(&self, request: &Request) -> ResponseTemplate {
        let Some(exchange) = self.find(request) else {
            return self.miss(request);
        };
        match exchange.response().filter(|response| {
            response.cut != Some(Cut::Timeout) && (200..1000).contains(&response.status)
        }) {
            Some(response) => self.template(exchange, response, request),
            None => ResponseTemplate::new(504)
                .insert_header("x-sitetape-failure", "timeout")
                .set_delay(STALL),
        }
    }

    fn template(
        &self,
        exchange: &Exchange,
        response: &Response,
        request: &Request,
    ) -> ResponseTemplate {
        let mut headers = self.rewriter.headers(&response.headers);
        if let Some(next) = response.redirect(&exchange.key.url) {
            headers.set("location", format!("{}{}", self.base, self.path(&next)));
        }
        let mut body = self
            .rewriter
            .body(response.body.bytes())
            .unwrap_or_else(|| response.body.bytes().to_vec());
        if exchange.key.rpc.is_some() {
            body = with_id(
                body,
                &serde_json::from_slice::<Value>(&request.body).unwrap_or_default()["id"],
                headers
                    .get("content-type")
                    .is_some_and(|kind| kind.contains("event-stream")),
            );
        }
        let kept = headers
            .raw()
            .filter(|(name, _)| !DROPPED_HEADERS.contains(name))
            .filter_map(|(name, value)| {
                let value = if name == "set-cookie" {
                    for_any_host(&value)
                } else {
                    value
                };
                Some((
                    wiremock::http::HeaderName::try_from(name).ok()?,
                    wiremock::http::HeaderValue::from_bytes(&value).ok()?,
                ))
            });
        kept.fold(
            ResponseTemplate::new(response.status).set_body_bytes(body),
            |template, (name, value)| template.append_header(name, value),
        )
    }

    fn miss(&self, request: &Request) -> ResponseTemplate {
        let wanted = path_of(&request.url);
        let recorded = || {
            self.cassette
                .exchanges
                .values()
                .filter(|exchange| was_asked(exchange))
                .map(|exchange| &exchange.key)
        };
        // An MCP client asks for a stream of notifications, and takes only 405 for "there is none".
        let is_mcp_stream = request.method == "GET"
            && recorded().any(|key| key.rpc.is_some() && self.path(&key.url) == wanted);
        let nearest = recorded().min_by_key(|key| {
            (
                strsim::levenshtein(
                    &formats::shorten(&self.path(&key.url), 200),
                    &formats::shorten(wanted, 200),
                ),
                key.method != request.method.as_str(),
            )
        });
        let nearest = nearest.map_or("nothing".to_owned(), |key| {
            format!(
                "{} {} ({})",
                key.method,
                self.path(&key.url),
                key.description()
            )
        });
        // The query is left out, since it may hold a secret.
        let message = format!(
            "sitetape: {} {} is not in the cassette. The nearest recording is {nearest}. \
             `sitetape inspect` lists them all.\n",
            request.method,
            request.url.path()
        );
        ResponseTemplate::new(if is_mcp_stream { 405 } else { 502 })
            .insert_header(MISS, "true")
            .set_body_string(message)
    }
}

/// Whose recorded answers a client may get, best first.
fn agents_for(user_agent: &str) -> Vec<Agent> {
    let named = CRAWLERS.iter().filter(|crawler| {
        crawler.user_agent == user_agent
            || formats::contains_any_case(user_agent, &crawler.token.to_ascii_lowercase())
    });
    let crawler = named
        .max_by_key(|crawler| (crawler.user_agent == user_agent, crawler.token.len()))
        .map(|crawler| crawler.token);
    let own = crawler
        .map(|token| Agent::Crawler(token.to_owned()))
        .into_iter()
        .chain((crawler == Some(ASSISTANT)).then_some(Agent::Persona(Persona::Assistant)));
    let scanner = (user_agent.starts_with("sitetape/")).then_some(Agent::Scanner);
    own.chain(scanner)
        .chain([
            Agent::Browser,
            Agent::Scanner,
            Agent::Persona(Persona::Browser),
        ])
        .collect()
}

fn prefers_markdown(accept: &str) -> bool {
    let quality = |wanted| formats::media_type::quality(accept, wanted);
    quality("text/markdown") > 0.0 && quality("text/markdown") >= quality("text/html")
}

/// A JSON-RPC reply must bear the id of the request that it answers now.
fn with_id(body: Vec<u8>, id: &Value, is_stream: bool) -> Vec<u8> {
    let Some(mut reply) = formats::mcp::reply(&String::from_utf8_lossy(&body))
        .filter(|reply| !reply["id"].is_null() && reply["id"] != *id)
    else {
        return body;
    };
    reply["id"] = id.clone();
    if is_stream {
        format!("event: message\ndata: {reply}\n\n")
    } else {
        reply.to_string()
    }
    .into_bytes()
}

fn for_any_host(cookie: &[u8]) -> Vec<u8> {
    let is_kept = |attribute: &&[u8]| {
        let attribute = attribute.trim_ascii().to_ascii_lowercase();
        attribute != b"secure" && !attribute.starts_with(b"domain=")
    };
    cookie
        .split(|byte| *byte == b';')
        .filter(is_kept)
        .collect::<Vec<_>>()
        .join(&b';')
}
