//! HAR 1.2. Reading is lenient, since every tool leaves out something that the format requires.

use std::io::Read;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use url::Url;

use super::capture::{Capture, OwnCassette, foreign, within_limit};
use super::json_limit::has_too_many_values;
use super::{
    Body, Cassette, Cut, Exchange, ExchangeResult, FailureKind, Headers, Response, coding,
};
use crate::error::{Error, Result};
use crate::formats::charset;

const OWN: &str = "_sitetape";

pub(super) fn write(cassette: &Cassette) -> Vec<u8> {
    let entries: Vec<Value> = cassette
        .exchanges
        .values()
        .map(|exchange| entry(exchange, &cassette.recorded_at()))
        .collect();
    let creator = json!({"name": "sitetape", "version": env!("CARGO_PKG_VERSION")});
    format!(
        "{:#}\n",
        json!({"log": {"version": "1.2", "creator": creator, OWN: OwnCassette::of(cassette), "entries": entries}})
    )
    .into_bytes()
}

fn entry(exchange: &Exchange, started: &str) -> Value {
    let pairs = |headers: &Headers| -> Value {
        headers
            .iter()
            .map(|(name, value)| json!({"name": name, "value": value}))
            .collect()
    };
    let failed = Response::new(0, Headers::default(), "");
    let (key, response) = (&exchange.key, exchange.response().unwrap_or(&failed));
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
    match str::from_utf8(response.body.bytes()) {
        Ok(text) => content["text"] = text.into(),
        Err(_) => {
            (content["text"], content["encoding"]) = (
                STANDARD.encode(response.body.bytes()).into(),
                "base64".into(),
            )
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
        OWN: exchange.outline(),
    })
}

pub(super) fn read(bytes: &[u8], folder: Option<&Path>) -> Result<Capture> {
    let text = charset::decode(bytes, "application/json");
    if has_too_many_values(text.as_bytes()) {
        return Err(Error::invalid(
            "it is beyond the limit of 8,000,000 JSON values; export fewer requests",
        ));
    }
    let mut document: Value = serde_json::from_str(&text)
        .or_else(|_| serde_json::from_str(&without_lone_surrogates(&text)))
        .map_err(|cause| {
            Error::invalid(format!(
                "this is neither WARC nor the JSON of a HAR ({cause}); export it again"
            ))
            .caused_by(cause)
        })?;
    let log = document.get_mut("log").map(Value::take).unwrap_or_default();
    let entries = log["entries"].as_array().ok_or_else(|| {
        Error::invalid("this JSON has no log.entries, so it is no HAR; export it again")
    })?;
    Ok(Capture {
        exchanges: within_limit(entries.iter().filter_map(|entry| read_entry(entry, folder)))?,
        started: entries
            .iter()
            .find_map(|entry| entry["startedDateTime"].as_str()?.parse().ok()),
        own: serde_json::from_value(log[OWN].clone()).ok(),
    })
}

/// Browsers escape half a surrogate pair as it is, which no Rust string can hold.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(json.len()), json);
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

/// `None` for what is not HTTP, such as `data:` URLs.
fn read_entry(entry: &Value, folder: Option<&Path>) -> Option<Exchange> {
    let (request, response) = (&entry["request"], &entry["response"]);
    let body = read_content(&response["content"], folder);
    if let Ok(own) = serde_json::from_value::<Exchange<()>>(entry[OWN].clone()) {
        return Some(own.with_body(Body::new(body.unwrap_or_default())));
    }
    let url = Url::parse(request["url"].as_str()?)
        .ok()
        .filter(|url| url.scheme().starts_with("http"))?;
    let status = number(&response["status"]).map(|status| status as u64);
    let outcome = match status
        .and_then(|status| u16::try_from(status).ok())
        .filter(|status| (100..1000).contains(status))
    {
        Some(status) => ExchangeResult::Response(read_response(entry, status, body)),
        None => ExchangeResult::failure(FailureKind::Reset, "the capture holds no response"),
    };
    let mut headers = read_headers(&request["headers"]);
    if !headers.has("cookie") {
        let cookies = request["cookies"].as_array().into_iter().flatten();
        cookies
            .filter_map(|cookie| {
                Some(format!(
                    "{}={}",
                    cookie["name"].as_str()?,
                    cookie["value"].as_str()?
                ))
            })
            .for_each(|pair| headers.push("cookie", pair));
    }
    Some(foreign(
        request["method"].as_str().unwrap_or("GET").trim(),
        url,
        headers,
        Some(read_posted(&request["postData"])),
        outcome,
    ))
}

/// A request's body. Tools give it as text, as a form's fields, or as both.
fn read_posted(posted: &Value) -> String {
    let fields = posted["params"].as_array().into_iter().flatten();
    let pairs = fields
        .filter_map(|field| Some(format!("\n{}: {}", field.get("name")?, field.get("value")?)));
    pairs.fold(
        posted["text"].as_str().unwrap_or_default().to_owned(),
        |text, pair| text + &pair,
    )
}

fn read_response(entry: &Value, status: u16, body: Option<Vec<u8>>) -> Response {
    let (response, content) = (&entry["response"], &entry["response"]["content"]);
    let mut headers = read_headers(&response["headers"]);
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
    let is_empty = status != 304
        && (number(&content["size"]) == Some(0.0) || status == 204 || (300..400).contains(&status));
    let mut body = body.filter(|body| !body.is_empty());
    let cut = match &mut body {
        None if !is_empty => Some(Cut::NotCaptured),
        Some(body) if body.len() > coding::BULK_LIMIT => {
            body.truncate(coding::BULK_LIMIT);
            Some(Cut::TooLarge)
        }
        _ => None,
    };
    // A HAR's text is UTF-8 whatever charset the page declares, and a byte-order mark outranks that.
    if let Some(body) = body.as_mut().filter(|body| {
        content["encoding"].is_null() && content["text"].is_string() && !body.is_ascii()
    }) {
        let content_type = headers.get("content-type").unwrap_or_default();
        if charset::label(body, content_type).is_some_and(|label| label != encoding_rs::UTF_8) {
            body.splice(0..0, *b"\xef\xbb\xbf");
        }
    }
    Response {
        version: response["httpVersion"]
            .as_str()
            .filter(|version| !version.is_empty())
            .map(str::to_ascii_uppercase),
        wire_size: number(&response["bodySize"])
            .filter(|size| *size >= 0.0)
            .map(|size| size as u64),
        ttfb_ms: number(&entry["timings"]["wait"])
            .filter(|wait| *wait > 0.0)
            .map(|wait| wait.round() as u32),
        cut,
        is_revalidated: status == 304,
        // A 304 says that the cached 200 still stands.
        ..Response::new(
            if status == 304 { 200 } else { status },
            headers,
            body.unwrap_or_default(),
        )
    }
}

/// Scripts that write HAR also spell a number as `"200"` or `200.0`.
fn number(value: &Value) -> Option<f64> {
    value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok())
}

fn read_headers(list: &Value) -> Headers {
    let pairs = list
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|header| Some((header["name"].as_str()?, header["value"].as_str()?)));
    pairs
        .filter(|(name, _)| !name.starts_with(':'))
        .flat_map(|(name, value)| value.split('\n').map(move |line| (name, line.trim())))
        .collect()
}

fn read_content(content: &Value, folder: Option<&Path>) -> Option<Vec<u8>> {
    if let Some(text) = content["text"].as_str() {
        // Some tools mark plain text as base64. Its size is then that of the text as it stands.
        let is_base64 = content["encoding"]
            .as_str()
            .is_some_and(|encoding| encoding.eq_ignore_ascii_case("base64"));
        let is_plain = !is_base64
            || text.contains(|c: char| {
                let is_indent = c == ' ' && text.contains('\n');
                !(c.is_ascii_alphanumeric() || "+/=-_\r\n".contains(c) || is_indent)
            });
        if is_plain {
            return Some(text.into());
        }
        let decoded = STANDARD.decode(text.split_ascii_whitespace().collect::<String>());
        return decoded.ok().or_else(|| {
            (number(&content["size"]) == Some(text.len() as f64)).then(|| text.into())
        });
    }
    let name = content["_file"].as_str().or(content["_sha1"].as_str())?;
    let folder = folder?.canonicalize().ok()?;
    let path = folder
        .join(name)
        .canonicalize()
        .ok()
        .filter(|path| path.starts_with(&folder) && path.is_file())?;
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .ok()?
        .take(coding::BULK_LIMIT as u64 + 1)
        .read_to_end(&mut bytes)
        .ok()?;
    Some(bytes)
}
