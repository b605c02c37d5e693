//! Reading the verdict out of a chat completion.

use serde_json::Value;

use crate::cassette::JourneyVerdict;
use crate::formats::json::Loose;

/// How many opening braces are tried as the start of a verdict.
const MAX_STARTS: usize = 64;

pub(super) struct ModelVerdict {
    pub verdict: JourneyVerdict,
    pub reason: String,
}

/// Why an answer holds no verdict.
pub(super) struct NoVerdict {
    pub cause: String,
    /// The server's own words, which may echo the key.
    pub quote: Option<String>,
    pub next_step: &'static str,
}

fn no_verdict(cause: impl Into<String>, quote: Option<&str>, next_step: &'static str) -> NoVerdict {
    NoVerdict {
        cause: cause.into(),
        quote: quote.map(str::to_owned),
        next_step,
    }
}

pub(super) fn read(status: u16, body: &[u8]) -> Result<ModelVerdict, NoVerdict> {
    let completion: Value = serde_json::from_slice(body).unwrap_or_default();
    // Gemini sends its error inside an array.
    let first = completion.get(0).unwrap_or(&completion);
    let error = &first["error"];
    if status != 200 || !error.is_null() {
        let places = [
            &error["message"],
            error,
            &first["message"],
            &first["detail"],
        ];
        return Err(refused(status, places.into_iter().find_map(Loose::text)));
    }
    let choice = &completion["choices"][0];
    let message = &choice["message"];
    if !message.is_object() {
        return Err(no_verdict(
            "the answer is not a chat completion",
            None,
            "check that --base-url names an OpenAI-compatible API, with its /v1",
        ));
    }
    let refusal = message["refusal"].text();
    if refusal.is_some() || choice["finish_reason"] == "content_filter" {
        return Err(no_verdict(
            "the model refused",
            refusal,
            "try another model",
        ));
    }
    if choice["finish_reason"] == "length" {
        return Err(no_verdict(
            "the model's answer was cut short",
            None,
            "give the server a larger context, or try another model",
        ));
    }
    let content = text_of(&message["content"]);
    verdict_in(&content).ok_or_else(|| {
        no_verdict(
            "the model's answer is not a verdict with a reason",
            Some(content.as_str()).filter(|content| !content.is_empty()),
            "try another model, or a server that supports response_format with a JSON schema",
        )
    })
}

/// The content is a string, or a list of parts.
fn text_of(content: &Value) -> String {
    let parts = content.list().iter();
    parts
        .filter(|part| part["type"].is_null() || part["type"] == "text")
        .filter_map(|part| part.as_str().or(part["text"].as_str()))
        .collect()
}

/// The verdict among whatever a model writes around it. Drafts in its reasoning don't count, and two that differ are none.
fn verdict_in(content: &str) -> Option<ModelVerdict> {
    if let Some(whole) = serde_json::from_str(content).ok().and_then(verdict_of) {
        return Some(whole);
    }
    let after_thoughts = content.rsplit("</think>").next()?;
    let answer = after_thoughts.split("<think>").next()?;
    let starts = answer.match_indices('{').take(MAX_STARTS);
    let mut verdicts = starts.filter_map(|(start, _)| {
        let mut values = serde_json::Deserializer::from_str(&answer[start..]).into_iter();
        verdict_of(values.next()?.ok()?)
    });
    let first = verdicts.next()?;
    verdicts
        .all(|other| other.verdict == first.verdict)
        .then_some(first)
}

fn verdict_of(object: Value) -> Option<ModelVerdict> {
    let name = object["verdict"].text()?.to_lowercase().replace(' ', "_");
    Some(ModelVerdict {
        verdict: name.parse().ok()?,
        reason: object["reason"].as_str()?.to_owned(),
    })
}

fn refused(status: u16, message: Option<&str>) -> NoVerdict {
    let cause = format!("the server answers {status}");
    match status {
        // Servers quote a part of the key here, which no scrubbing would find.
        401 | 403 => no_verdict(
            cause,
            None,
            "put a key that it accepts in SITETAPE_MODEL_KEY",
        ),
        300..=399 => no_verdict(
            cause,
            None,
            "give --base-url the address that it redirects to",
        ),
        404 | 405 => no_verdict(
            cause,
            message,
            "check --model, and that --base-url includes /v1",
        ),
        429 | 500.. => no_verdict(cause, message, "try again later"),
        _ if message.is_some() => no_verdict(cause, message, "mend that, and judge again"),
        _ => no_verdict(cause, None, "check --model and --base-url"),
    }
}
