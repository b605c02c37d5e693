//! One request, and what came of it.

use std::fmt;

use serde::{Deserialize, Serialize};
use url::Url;

use super::is_default;
use super::{Body, Headers, Persona, Retry};

/// Who asks.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) enum Agent {
    Browser,
    Scanner,
    Crawler(String),
    Persona(Persona),
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Browser => f.write_str("browser"),
            Self::Scanner => f.write_str("scanner"),
            Self::Crawler(token) => write!(f, "crawler:{token}"),
            Self::Persona(persona) => write!(f, "persona:{persona}"),
        }
    }
}

impl From<Agent> for String {
    fn from(agent: Agent) -> Self {
        agent.to_string()
    }
}

impl TryFrom<String> for Agent {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.split_once(':') {
            None if text == "browser" => Ok(Self::Browser),
            None if text == "scanner" => Ok(Self::Scanner),
            Some(("crawler", token)) => Ok(Self::Crawler(token.to_owned())),
            Some(("persona", name)) => name
                .parse()
                .map(Self::Persona)
                .map_err(|error| error.to_string()),
            _ => Err(format!("unknown agent {text:?}")),
        }
    }
}

/// What a request means. Replay matches on this, never on literal headers or on arrival order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Key {
    pub url: Url,
    pub agent: Agent,
    pub method: String,
    /// It asks for Markdown.
    #[serde(default, skip_serializing_if = "is_default")]
    pub markdown: bool,
    /// The JSON-RPC method.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rpc: Option<String>,
    /// The step of a journey or a handshake.
    #[serde(default, skip_serializing_if = "is_default")]
    pub step: Option<String>,
    /// How often this redirect chain has been at this URL before.
    #[serde(default, skip_serializing_if = "is_default")]
    pub visit: u8,
}

impl Key {
    /// Begins the step of what a mock fetched later. Our probe has no such step, so these move no score.
    pub const ON_DEMAND: &str = "on-demand";

    pub fn is_on_demand(&self) -> bool {
        let step = self.step.as_deref();
        step.is_some_and(|step| step.starts_with(Self::ON_DEMAND))
    }

    pub fn get(agent: Agent, url: Url) -> Self {
        Self {
            url,
            agent,
            method: "GET".to_owned(),
            markdown: false,
            rpc: None,
            step: None,
            visit: 0,
        }
    }

    /// Who asks and how, in words, without the URL.
    pub fn description(&self) -> String {
        let mut words = vec![self.agent.to_string()];
        words.extend(self.markdown.then(|| "markdown".to_owned()));
        words.extend(self.rpc.clone());
        words.extend(self.step.iter().map(|step| format!("step {step}")));
        words.extend((self.visit > 0).then(|| format!("visit {}", u16::from(self.visit) + 1)));
        words.join(", ")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Exchange<B = Body> {
    #[serde(rename = "request")]
    pub key: Key,
    /// Evidence only.
    #[serde(default, skip_serializing_if = "Headers::is_empty")]
    pub request_headers: Headers,
    /// Evidence only.
    #[serde(default, skip_serializing_if = "is_default")]
    pub request_body: Option<String>,
    pub outcome: ExchangeResult<B>,
    /// `None` if the first try was answered, or the cassette has no tries.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retry: Option<Retry>,
}

impl Exchange {
    pub fn new(key: Key, outcome: ExchangeResult) -> Self {
        Self {
            key,
            request_headers: Headers::default(),
            request_body: None,
            outcome,
            retry: None,
        }
    }

    /// All of it but the body, for formats that carry the body their own way.
    pub fn without_body(&self) -> Exchange<()> {
        self.clone().with_body(())
    }
}

impl<B> Exchange<B> {
    pub fn response(&self) -> Option<&Response<B>> {
        match &self.outcome {
            ExchangeResult::Response(response) => Some(response),
            ExchangeResult::Failure(_) => None,
        }
    }

    pub fn with_body<C>(self, body: C) -> Exchange<C> {
        let Ok(exchange) = self.map_body(|_| Ok::<_, std::convert::Infallible>(body));
        exchange
    }

    /// The same exchange with its body held another way: a manifest names it by hash.
    pub fn map_body<C, E>(self, convert: impl FnOnce(B) -> Result<C, E>) -> Result<Exchange<C>, E> {
        let outcome = match self.outcome {
            ExchangeResult::Failure(failure) => ExchangeResult::Failure(failure),
            ExchangeResult::Response(old) => ExchangeResult::Response(Response {
                status: old.status,
                version: old.version,
                headers: old.headers,
                body: convert(old.body)?,
                size: old.size,
                wire_size: old.wire_size,
                ttfb_ms: old.ttfb_ms,
                cut: old.cut,
                certificate_sha256: old.certificate_sha256,
                is_revalidated: old.is_revalidated,
            }),
        };
        Ok(Exchange {
            key: self.key,
            request_headers: self.request_headers,
            request_body: self.request_body,
            outcome,
            retry: self.retry,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ExchangeResult<B = Body> {
    Response(Response<B>),
    Failure(Failure),
}

impl ExchangeResult {
    pub fn failure(kind: FailureKind, detail: impl Into<String>) -> Self {
        Self::Failure(Failure {
            kind,
            detail: detail.into(),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Response<B = Body> {
    pub status: u16,
    #[serde(default, skip_serializing_if = "is_default")]
    pub version: Option<String>,
    pub headers: Headers,
    /// With its content encoding undone.
    pub body: B,
    /// The decoded size before redaction, so that redacting can't move a page across a limit.
    pub size: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub wire_size: Option<u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub ttfb_ms: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cut: Option<Cut>,
    /// The leaf certificate, which was valid for the host when it was recorded.
    #[serde(default, skip_serializing_if = "is_default")]
    pub certificate_sha256: Option<String>,
    /// A browser got a 304, and took the body from its cache. The headers may be only the few that a 304 repeats.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_revalidated: bool,
}

impl Response {
    pub fn new(status: u16, headers: Headers, body: impl Into<Vec<u8>>) -> Self {
        let body = Body::new(body.into());
        let size = body.len() as u64;
        Self {
            status,
            version: None,
            headers,
            body,
            size,
            wire_size: None,
            ttfb_ms: None,
            cut: None,
            certificate_sha256: None,
            is_revalidated: false,
        }
    }

    pub fn is_throttled(&self) -> bool {
        matches!(self.status, 429 | 430) || (self.status == 503 && self.headers.has("retry-after"))
    }

    /// Where a redirect leads. Bytes beyond ASCII are escaped as they came.
    pub fn redirect(&self, from: &Url) -> Option<Url> {
        if !matches!(self.status, 301 | 302 | 303 | 307 | 308) {
            return None;
        }
        let (_, location) = self.headers.raw().find(|(name, _)| *name == "location")?;
        from.join(
            &percent_encoding::percent_encode(&location, percent_encoding::CONTROLS).to_string(),
        )
        .ok()
    }
}

/// Why a body is not whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cut {
    TooLarge,
    Timeout,
    Reset,
    Undecodable,
    NotCaptured,
}

impl fmt::Display for Cut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TooLarge => "the body was cut at the size limit",
            Self::Timeout => "the body timed out",
            Self::Reset => "the connection broke during the body",
            Self::Undecodable => "the body's content encoding could not be undone",
            Self::NotCaptured => "the body was not captured",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Failure {
    pub kind: FailureKind,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FailureKind {
    Timeout,
    Dns,
    /// Nothing listens there.
    Closed,
    Reset,
    Tls,
    /// The server wants TLS of a kind that sitetape lacks, and that browsers may have.
    UnsupportedTls,
    /// The recorder may not go there.
    OutOfScope,
    /// The recording ran out of requests, time or room.
    Limit,
    /// Only a live server could answer.
    NoServer,
}

impl Failure {
    pub fn limit(limit: impl fmt::Display) -> Self {
        Self {
            kind: FailureKind::Limit,
            detail: format!("the recording reached its limit of {limit}"),
        }
    }
}

impl std::error::Error for Failure {}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.detail)
    }
}
