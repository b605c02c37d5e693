//! Reading the verdict out of a chat completion.

use serde::Deserialize;
use serde_json::Value;

use crate::cassette::JourneyVerdict;
use crate::formats::json::Loose;

#[derive(Deserialize)]
pub(super) struct ModelVerdict {
    pub verdict: JourneyVerdict,
    pub reason: String,
}

/// Why an answer holds no verdict.
pub(super) struct NoRuling {
    pub cause: String,
    /// The server's own words, which may echo the key.
    pub quote: Option<String>,
    pub next_step: &'static str,
}

fn no_ruling(cause: impl Into<String>, quote: Option<&str>, next_step: &'static str) -> NoRuling {
    NoRuling {
        cause: cause.into(),
        quote: quote.map(str::to_owned),
        next_step,
    }
}

pub(super) fn read(status: u16, body: &[u8]) -> Result<ModelVerdict, NoRuling> {
    let completion: Value = serde_json::from_slice(body).unwrap_or_default();
    let error = &completion["error"];
    if status != 200 || !error.is_null() {
        return Err(refused(status, error["message"].text().or(error.text())));
    }
    let choice = &completion["choices"][0];
    let message = &choice["message"];
    if !message.is_object() {
        return Err(no_ruling(
            "the answer is not a chat completion",
            None,
            "check that --base-url names an OpenAI-compatible API, with its /v1",
        ));
    }
    let refusal = message["refusal"].text();
    if refusal.is_some() || choice["finish_reason"] == "content_filter" {
        return Err(no_ruling("the model refused", refusal, "try another model"));
    }
    if choice["finish_reason"] == "length" {
        return Err(no_ruling(
            "the model's answer was cut short",
            None,
            "give the server a larger context, or try another model",
        ));
    }
    let content = message["content"].text();
    let ruling = content.and_then(|content| serde_json::from_str::<ModelVerdict>(content).ok());
    ruling.ok_or_else(|| {
        no_ruling(
            "the model's answer is not a verdict with a reason",
            content,
            "use a server and a model that support response_format with a JSON schema",
        )
    })
}

fn refused(status: u16, message: Option<&str>) -> NoRuling {
    let cause = format!("the server answers {status}");
    match status {
        // Servers quote a part of the key here, which no scrubbing would find.
        401 | 403 => no_ruling(
            cause,
            None,
            "put a key that it accepts in SITETAPE_MODEL_KEY",
        ),
        300..=399 => no_ruling(
            cause,
            None,
            "give --base-url the address that it redirects to",
        ),
        404 | 405 => no_ruling(
            cause,
            message,
            "check --model, and that --base-url includes /v1",
        ),
        429 | 500.. => no_ruling(cause, message, "try again later"),
        _ => no_ruling(
            cause,
            message,
            "check --model, and that the server supports response_format with a JSON schema",
        ),
    }
}
