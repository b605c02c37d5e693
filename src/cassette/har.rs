//! HAR 1.2. Reading is lenient, since every tool leaves out something that the format requires.

use std::io::{self, Write};
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use url::Url;

use super::capture::{Capture, OwnCassette, foreign};
use super::har_content::{
    HarContent, from_base64, is_marked_base64, number, read_body_file, read_content,
};
use super::json_limit::has_too_many_values;
use super::{
    Body, Cassette, Cut, Exchange, ExchangeResult, FailureKind, Headers, Response, coding,
};
use crate::error::{Error, Result};
use crate::formats::charset;

const OWN: &str = "_sitetape";

#[derive(Serialize)]
struct Har<'a> {
    log: Log<'a>,
}

#[derive(Serialize)]
struct Log<'a> {
    version: &'static str,
    creator: Value,
    #[serde(rename = "_sitetape")]
    own: OwnCassette,
    #[serde(serialize_with = "entries")]
    entries: &'a Cassette,
}

pub(super) fn write(cassette: &Cassette, output: &mut dyn Write) -> io::Result<()> {
    let log = Log {
        version: "1.2",
        creator: json!({"name": "sitetape", "version": env!("CARGO_PKG_VERSION")}),
        own: OwnCassette::of(cassette),
        entries: cassette,
    };
    // Each escape in a body is a write of its own.
    let mut output = io::BufWriter::new(output);
    serde_json::to_writer_pretty(&mut output, &Har { log })?;
    output.write_all(b"\n")?;
    output.flush()
}

/// Only one entry is in memory at a time.
fn entries<S: Serializer>(cassette: &&Cassette, serializer: S) -> Result<S::Ok, S::Error> {
    let started = cassette.recorded_at();
    let exchanges = cassette.exchanges.values();
    serializer.collect_seq(exchanges.map(|exchange| entry(exchange, &started)))
}

fn entry(exchange: &Exchange, started: &str) -> Value {
    let pairs = |headers: &Headers| -> Value {
        headers
            .iter()
            .map(|(name, value)| json!({"name": name, "value": value}))
            .collect()
    };
    let failed = Response::new(0, Headers::default(), "");
    let key = &exchange.key;
    let response = exchange.response().unwrap_or(&failed);
    let version = response.version.as_deref().unwrap_or("HTTP/1.1");
    let query: Value = key
        .url
        .query_pairs()
        .map(|(name, value)| json!({"name": name, "value": value}))
        .collect();
    let mut request = json!({
        "method": key.method,
        "url": key.url,
        "httpVersion": version,
        "cookies": [],
        "headers": pairs(&exchange.request_headers),
        "queryString": query,
        "headersSize": -1,
        "bodySize": exchange.request_body.as_ref().map_or(0, String::len),
    });
    if let Some(text) = &exchange.request_body {
        request["postData"] = json!({"mimeType": exchange.request_headers.get("content-type").unwrap_or_default(), "text": text});
    }
    let mut content = json!({"size": response.body.len(), "mimeType": response.headers.get("content-type").unwrap_or("x-unknown")});
    let body = response.body.read();
    match str::from_utf8(&body) {
        Ok(text) => content["text"] = text.into(),
        Err(_) => {
            content["text"] = STANDARD.encode(&body).into();
            content["encoding"] = "base64".into();
        }
    }
    let wait = response.ttfb_ms.unwrap_or_default();
    json!({
        "startedDateTime": started,
        "time": wait,
        "request": request,
        "response": {
            "status": response.status,
            "statusText": "",
            "httpVersion": version,
            "cookies": [],
            "headers": pairs(&response.headers),
            "content": content,
            "redirectURL": response.headers.get("location").unwrap_or_default(),
            "headersSize": -1,
            "bodySize": response.wire_size.map_or(json!(-1), Value::from),
        },
        "cache": {},
        "timings": {"send": 0, "wait": wait, "receive": 0},
        OWN: exchange.without_body(),
    })
}

#[derive(Deserialize)]
struct UnreadHar<'a> {
    #[serde(borrow)]
    log: UnreadLog<'a>,
}

/// Its parts are still text, so that only one at a time is in memory a second time.
#[derive(Deserialize)]
struct UnreadLog<'a> {
    #[serde(borrow, rename = "_sitetape")]
    own: Option<&'a RawValue>,
    #[serde(borrow)]
    entries: Vec<&'a RawValue>,
}

pub(super) fn read(bytes: &[u8], folder: Option<&Path>) -> Result<Capture> {
    let text = charset::decode(bytes, "application/json");
    if has_too_many_values(text.as_bytes()) {
        return Err(Error::invalid(
            "it is beyond the limit of 8,000,000 JSON values; export fewer requests",
        ));
    }
    let Ok(UnreadHar { log }) = serde_json::from_str(&text) else {
        serde_json::from_str::<IgnoredAny>(&text).map_err(not_json)?;
        return Err(Error::invalid(
            "this JSON has no log.entries, so it is no HAR; export it again",
        ));
    };
    let mut capture = Capture::new(log.own.and_then(|own| serde_json::from_str(own.get()).ok()));
    for entry in log.entries {
        let entry: Value = serde_json::from_str(entry.get())
            .or_else(|_| serde_json::from_str(&without_lone_surrogates(entry.get())))
            .map_err(not_json)?;
        let started = || entry["startedDateTime"].as_str()?.parse().ok();
        capture.started = capture.started.or_else(started);
        if let Some(exchange) = capture.own.as_ref().and_then(|_| read_own_entry(&entry)) {
            capture.add_own(exchange)?;
        } else if let Some(exchange) = read_entry(&entry, folder) {
            capture.add(exchange)?;
        }
    }
    Ok(capture)
}

fn not_json(cause: serde_json::Error) -> Error {
    Error::invalid(format!(
        "this is neither WARC nor the JSON of a HAR ({cause}); export it again"
    ))
    .caused_by(cause)
}

/// Browsers escape half a surrogate pair as it is, which no Rust string can hold.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut mended = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(at) = rest.find('\\') {
        let (before, escape) = rest.split_at(at);
        let (kept, len) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (&escape[..12], 12),
            (Some(0xd800..0xe000), _) => ("\\ufffd", 6),
            _ if escape.starts_with("\\\\") => ("\\\\", 2),
            _ => ("\\", 1),
        };
        mended.extend([before, kept]);
        rest = &escape[len..];
    }
    mended + rest
}

fn read_own_entry(entry: &Value) -> Option<Exchange> {
    let bodiless: Exchange<()> = serde_json::from_value(entry[OWN].clone()).ok()?;
    let body = match read_content(&entry["response"]["content"], None) {
        Some(HarContent::Text(text)) => text.into(),
        Some(HarContent::Bytes(bytes)) => bytes,
        None => Vec::new(),
    };
    Some(bodiless.with_body(Body::new(body)))
}

/// `None` for what is not HTTP, such as `data:` URLs.
fn read_entry(entry: &Value, folder: Option<&Path>) -> Option<Exchange> {
    let request = &entry["request"];
    let response = &entry["response"];
    let url = Url::parse(request["url"].as_str()?)
        .ok()
        .filter(|url| url.scheme().starts_with("http"))?;
    let status = number(&response["status"]).map(|status| status as u64);
    let outcome = match status
        .and_then(|status| u16::try_from(status).ok())
        .filter(|status| (100..1000).contains(status))
    {
        Some(status) => ExchangeResult::Response(read_response(entry, status, folder)),
        None => ExchangeResult::failure(FailureKind::Reset, "the capture holds no response"),
    };
    let headers = read_headers(request, "cookie");
    Some(foreign(
        request["method"].as_str().unwrap_or("GET").trim(),
        url,
        headers,
        Some(read_posted(&request["postData"], folder)),
        outcome,
    ))
}

/// A request's body. Tools give it as text, as a form's fields, or as both. Playwright may keep it in a file.
fn read_posted(posted: &Value, folder: Option<&Path>) -> String {
    let fields = posted["params"].as_array().into_iter().flatten();
    let pairs = fields
        .filter_map(|field| Some(format!("\n{}: {}", field.get("name")?, field.get("value")?)));
    let text = posted["text"].as_str().unwrap_or_default();
    let decoded = is_marked_base64(posted)
        .then(|| from_base64(text))
        .flatten()
        .or_else(|| read_body_file(posted, folder));
    let text = decoded.map_or(text.to_owned(), |bytes| {
        String::from_utf8_lossy(&bytes).into_owned()
    });
    pairs.fold(text, |text, pair| text + &pair)
}

fn read_response(entry: &Value, status: u16, folder: Option<&Path>) -> Response {
    let response = &entry["response"];
    let content = &response["content"];
    let mut headers = read_headers(response, "set-cookie");
    for (name, value) in [
        ("content-type", &content["mimeType"]),
        ("location", &response["redirectURL"]),
    ] {
        if let Some(value) = value
            .as_str()
            .filter(|value| !value.is_empty() && *value != "x-unknown" && !headers.has(name))
        {
            headers.push(name, value);
        }
    }
    // A browser that dropped a body from its log may give its size as 0 all the same.
    let has_length = headers
        .get("content-length")
        .is_some_and(|length| length.trim() != "0");
    let is_empty = status != 304
        && ((number(&content["size"]) == Some(0.0) && !has_length)
            || status == 204
            || (300..400).contains(&status));
    let mut body = read_content(content, folder)
        .map(|content| content.into_body(&headers))
        .filter(|body| !body.is_empty());
    let cut = match &mut body {
        None if !is_empty => Some(Cut::NotCaptured),
        Some(body) if body.len() > coding::BULK_LIMIT => {
            body.truncate(coding::BULK_LIMIT);
            Some(Cut::TooLarge)
        }
        _ => None,
    };
    // Chrome and Safari give a 200 for what they took from a cache without asking.
    let is_cached = entry["_fromCache"].is_string()
        || entry["_fetchType"]
            .as_str()
            .is_some_and(|kind| kind.ends_with("Cache"));
    Response {
        version: response["httpVersion"]
            .as_str()
            .filter(|version| !version.is_empty())
            .map(str::to_ascii_uppercase),
        wire_size: number(&response["bodySize"])
            .filter(|size| *size >= 0.0 && !is_cached)
            .map(|size| size as u64),
        ttfb_ms: number(&entry["timings"]["wait"])
            .filter(|wait| *wait > 0.0 && !is_cached)
            .map(|wait| wait.round() as u32),
        cut,
        is_revalidated: status == 304 || is_cached,
        // A 304 says that the cached 200 still stands.
        ..Response::new(
            if status == 304 { 200 } else { status },
            headers,
            body.unwrap_or_default(),
        )
    }
}

/// The headers of a request or a response. Some tools list its cookies only apart from them.
fn read_headers(message: &Value, cookie_header: &str) -> Headers {
    let pairs = |list: &str| {
        let items = message[list].as_array().into_iter().flatten();
        items.filter_map(|item| Some((item["name"].as_str()?.trim(), item["value"].as_str()?)))
    };
    let mut headers: Headers = pairs("headers")
        .filter(|(name, _)| !name.starts_with(':'))
        .flat_map(|(name, value)| value.split('\n').map(move |line| (name, line.trim())))
        .collect();
    if !headers.has(cookie_header) {
        for (name, value) in pairs("cookies") {
            headers.push(cookie_header, format!("{name}={value}"));
        }
    }
    headers
}
