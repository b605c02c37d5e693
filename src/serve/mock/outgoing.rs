//! Turning a recorded answer into one that a client of the mock can use.

use std::io::Write;
use std::sync::LazyLock;
use std::time::Duration;

use regex::bytes::{Captures, Regex};
use serde_json::Value;
use wiremock::http::{HeaderName, HeaderValue};
use wiremock::{Request, ResponseTemplate};

use super::addresses::Addresses;
use super::visitor::{COOKIE_PREFIX, header};
use crate::cassette::{Cut, Exchange, ExchangeResult, FailureKind, Headers, Response};
use crate::formats;

/// A recorded timeout stalls for longer than any client's patience.
const STALL: Duration = Duration::from_secs(300);
/// These describe the recorded connection, or would send a client off the mock.
const DROPPED_HEADERS: [&str; 5] = [
    "transfer-encoding",
    "connection",
    "keep-alive",
    "strict-transport-security",
    "alt-svc",
];

/// `None` if the connection broke when it was recorded, and is to break again.
pub(super) fn answer(
    exchange: &Exchange,
    request: &Request,
    rpc_id: Option<&Value>,
    addresses: &Addresses,
) -> Option<ResponseTemplate> {
    let stall = || {
        ResponseTemplate::new(504)
            .insert_header("x-sitetape-failure", "timeout")
            .set_delay(STALL)
    };
    let response = match &exchange.outcome {
        ExchangeResult::Failure(failure) => {
            return (failure.kind == FailureKind::Timeout).then(stall);
        }
        ExchangeResult::Response(response) => response,
    };
    if response.cut == Some(Cut::Reset) {
        return None;
    }
    if response.cut == Some(Cut::Timeout) || !(200..1000).contains(&response.status) {
        return Some(stall());
    }
    let mut headers = addresses.rewriter.headers(&response.headers);
    if let Some(next) = response.redirect(&exchange.key.url) {
        let path = addresses.path(&next);
        let fragment = next.fragment().map(|fragment| format!("#{fragment}"));
        let base = &addresses.base;
        headers.set(
            "location",
            format!("{base}{path}{}", fragment.unwrap_or_default()),
        );
    }
    // The answer to a HEAD has no bytes that its headers would have to fit.
    if exchange.key.method == "HEAD" && !headers.has("content-encoding") {
        return Some(template(response.status, &headers));
    }
    let recorded = match response.body.try_read() {
        Ok(bytes) => bytes,
        Err(cause) => {
            let message =
                format!("sitetape: cannot read the body from its temporary file: {cause}\n");
            return Some(ResponseTemplate::new(500).set_body_string(message));
        }
    };
    let mut body = addresses
        .rewriter
        .body(&recorded)
        .unwrap_or_else(|| recorded.into_owned());
    if headers
        .get("content-type")
        .is_some_and(|kind| kind.contains("html"))
    {
        body = without_own_hashes(body, &addresses.base);
    }
    if let Some(id) = rpc_id {
        body = with_id(body, id, &headers);
    }
    headers.remove("content-length");
    let body = encode(body, response, request, &mut headers);
    Some(template(response.status, &headers).set_body_bytes(body))
}

/// A script or a style that names the site is rewritten, and a browser would then refuse it for its `integrity`
/// hash. So the hash goes, unless the file is on a host that the mock doesn't serve.
fn without_own_hashes(page: Vec<u8>, base: &str) -> Vec<u8> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i-u)(<(?:script|link)\b[^<>]*)\sintegrity\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>]*)([^<>]*>)"#)
            .expect("the pattern is valid")
    });
    if !TAG.is_match(&page) {
        return page;
    }
    let own_host = base.split_once("//").map_or(base, |(_, host)| host);
    let replace = |tag: &Captures<'_>| {
        let bare = [&tag[1], &tag[2]].concat();
        let text = String::from_utf8_lossy(&bare);
        let is_elsewhere = text.contains("//") && !text.contains(own_host);
        if is_elsewhere { tag[0].to_vec() } else { bare }
    };
    TAG.replace_all(&page, replace).into_owned()
}

/// What the site compressed is compressed again, for a client that takes gzip.
fn encode(body: Vec<u8>, response: &Response, request: &Request, headers: &mut Headers) -> Vec<u8> {
    // Such a body was kept as it came, and is as much use to this client as it was to the recorder.
    if response.cut == Some(Cut::Undecodable) {
        return body;
    }
    let was_compressed = headers
        .get("content-encoding")
        .is_some_and(|coding| !coding.eq_ignore_ascii_case("identity"));
    headers.remove("content-encoding");
    if !was_compressed || body.is_empty() || !takes_gzip(header(request, "accept-encoding")) {
        return body;
    }
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    match encoder.write_all(&body).and_then(|()| encoder.finish()) {
        Ok(packed) => {
            headers.set("content-encoding", "gzip");
            packed
        }
        Err(_) => body,
    }
}

fn takes_gzip(accept_encoding: &str) -> bool {
    accept_encoding.split(',').any(|choice| {
        let (coding, parameter) = choice.split_once(';').unwrap_or((choice, ""));
        let weight = parameter
            .split_once('=')
            .map(|(_, weight)| weight.trim().parse());
        coding.trim().eq_ignore_ascii_case("gzip") && weight != Some(Ok(0.0))
    })
}

fn template(status: u16, headers: &Headers) -> ResponseTemplate {
    let kept = headers.raw().filter_map(|(name, value)| {
        let value = match name {
            // A recording of a mock holds that mock's cookie.
            "set-cookie" if value.starts_with(COOKIE_PREFIX.as_bytes()) => return None,
            "set-cookie" => for_any_host(&value),
            _ if DROPPED_HEADERS.contains(&name) => return None,
            _ => value,
        };
        Some((
            HeaderName::try_from(name).ok()?,
            HeaderValue::from_bytes(&value).ok()?,
        ))
    });
    kept.fold(ResponseTemplate::new(status), |template, (name, value)| {
        template.append_header(name, value)
    })
}

/// A JSON-RPC reply must bear the id of the request that it answers now.
fn with_id(body: Vec<u8>, id: &Value, headers: &Headers) -> Vec<u8> {
    let Some(mut reply) = formats::mcp::reply(&String::from_utf8_lossy(&body))
        .filter(|reply| !reply["id"].is_null() && reply["id"] != *id)
    else {
        return body;
    };
    reply["id"] = id.clone();
    let content_type = headers.get("content-type").unwrap_or_default();
    if content_type.contains("event-stream") {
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
