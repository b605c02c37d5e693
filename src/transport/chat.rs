//! One request to a model's server. It is no part of a recording.

use std::time::Duration;

use url::Url;

use super::client;
use crate::formats::host::is_loopback;

/// A verdict is a few hundred bytes.
const MAX_ANSWER: usize = 4 << 20;

/// The pauses before each new try, where a busy server names none.
const PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(4)];

pub(crate) struct ChatAnswer {
    pub status: u16,
    pub body: Vec<u8>,
    retry_after: Option<Duration>,
}

pub(crate) enum ChatFailure {
    Timeout,
    TooLarge,
    /// The innermost cause, which never holds the URL.
    Connection(String),
}

impl From<reqwest::Error> for ChatFailure {
    fn from(error: reqwest::Error) -> Self {
        if error.is_timeout() {
            return Self::Timeout;
        }
        let error = error.without_url();
        let causes =
            std::iter::successors(Some(&error as &dyn std::error::Error), |own| own.source());
        Self::Connection(causes.last().map(ToString::to_string).unwrap_or_default())
    }
}

/// A server that is busy is asked again, unless it wants a pause that is longer than `timeout`.
pub(crate) async fn post(
    url: &Url,
    key: Option<&str>,
    json: &str,
    timeout: Duration,
) -> Result<ChatAnswer, ChatFailure> {
    for usual_pause in PAUSES {
        let answer = post_once(url, key, json, timeout).await?;
        let pause = answer.retry_after.unwrap_or(usual_pause);
        if !matches!(answer.status, 429 | 502..=504 | 529) || pause > timeout {
            return Ok(answer);
        }
        tokio::time::sleep(pause).await;
    }
    post_once(url, key, json, timeout).await
}

/// It follows no redirect, so the key goes to this URL alone.
async fn post_once(
    url: &Url,
    key: Option<&str>,
    json: &str,
    timeout: Duration,
) -> Result<ChatAnswer, ChatFailure> {
    let is_local = is_loopback(url);
    let roots = if is_local && url.scheme() == "http" {
        rustls::RootCertStore::empty()
    } else {
        client::trusted_roots()
    };
    let tls =
        client::tls_config(roots).map_err(|cause| ChatFailure::Connection(cause.to_string()))?;
    let mut builder = client::builder(tls).timeout(timeout);
    if is_local {
        builder = builder.no_proxy();
    }
    let mut request = builder
        .build()?
        .post(url.clone())
        .header("content-type", "application/json")
        .header(
            "user-agent",
            concat!("sitetape/", env!("CARGO_PKG_VERSION")),
        )
        .body(json.to_owned());
    if let Some(key) = key {
        request = request.bearer_auth(key);
    }
    let mut response = request.send().await?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_ANSWER {
            return Err(ChatFailure::TooLarge);
        }
    }
    let retry_after = response.headers().get("retry-after");
    let seconds = retry_after.and_then(|value| value.to_str().ok()?.trim().parse().ok());
    Ok(ChatAnswer {
        retry_after: seconds.map(Duration::from_secs),
        status: response.status().as_u16(),
        body,
    })
}
