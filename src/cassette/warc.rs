//! WARC: we write 1.1, and read 1.0 too.

use std::collections::HashMap;
use std::io;

use url::Url;

use super::body::sha256_hex;
use super::capture::{Capture, OwnCassette, foreign};
use super::{Body, Cassette, Cut, Exchange, ExchangeResult, Headers, Response, coding};
use crate::error::{Error, Result};

/// The media type of the metadata records that carry what WARC has no field for.
const OWN: &str = "application/vnd.sitetape+json";
const MAX_RECORDS: usize = 100_000;
/// In a record or in a message.
const MAX_HEADERS: usize = 1000;

/// `output` gets the file's records one at a time.
pub(super) fn write(cassette: &Cassette, output: Output<'_>) -> io::Result<()> {
    let mut file = Writer {
        output,
        written: 0,
        date: cassette.recorded_at(),
    };
    let info = format!(
        "software: sitetape/{}\r\nformat: WARC File Format 1.1\r\n",
        env!("CARGO_PKG_VERSION")
    );
    file.record("warcinfo", "application/warc-fields", "", info.as_bytes())?;
    file.record(
        "metadata",
        OWN,
        "",
        serde_json::json!(OwnCassette::of(cassette))
            .to_string()
            .as_bytes(),
    )?;
    for exchange in cassette.exchanges.values() {
        let url = &exchange.key.url;
        let mut fields = format!("WARC-Target-URI: {url}\r\n");
        if let Some(response) = exchange.response() {
            // The stored body is decoded, so the headers that describe the wire no longer fit it.
            let mut headers = response.headers.clone();
            ["content-encoding", "transfer-encoding"]
                .iter()
                .for_each(|name| headers.remove(name));
            headers.set("content-length", response.body.len().to_string());
            let block = message(
                &format!("HTTP/1.1 {} ", response.status),
                &headers,
                &response.body.read(),
            );
            let truncated = if response.cut.is_some() {
                "WARC-Truncated: unspecified\r\n"
            } else {
                ""
            };
            let id = file.record(
                "response",
                "application/http;msgtype=response",
                &format!("{fields}{truncated}"),
                &block,
            )?;
            fields.push_str(&format!("WARC-Concurrent-To: {id}\r\n"));
        }
        let mut headers = exchange.request_headers.clone();
        headers.set("host", url.authority());
        let line = format!(
            "{} {} HTTP/1.1",
            exchange.key.method,
            &url[url::Position::BeforePath..]
        );
        file.record(
            "request",
            "application/http;msgtype=request",
            &fields,
            &message(
                &line,
                &headers,
                exchange
                    .request_body
                    .as_deref()
                    .unwrap_or_default()
                    .as_bytes(),
            ),
        )?;
        file.record(
            "metadata",
            OWN,
            &fields,
            serde_json::json!(exchange.without_body())
                .to_string()
                .as_bytes(),
        )?;
    }
    Ok(())
}

fn message(first_line: &str, headers: &Headers, body: &[u8]) -> Vec<u8> {
    let one_line = |text: &[u8]| -> Vec<u8> {
        text.iter()
            .copied()
            .filter(|byte| !matches!(byte, b'\r' | b'\n'))
            .chain(*b"\r\n")
            .collect()
    };
    let mut bytes = one_line(first_line.as_bytes());
    for (name, value) in headers.raw() {
        bytes.extend(one_line(&[name.as_bytes(), b": ", &value].concat()));
    }
    [&bytes, &b"\r\n"[..], body].concat()
}

type Output<'a> = &'a mut dyn FnMut(&[u8]) -> io::Result<()>;

struct Writer<'a> {
    output: Output<'a>,
    written: usize,
    date: String,
}

impl Writer<'_> {
    /// Appends a record, and returns its id. Ids come from the content, so an export is repeatable.
    fn record(
        &mut self,
        kind: &str,
        media_type: &str,
        fields: &str,
        block: &[u8],
    ) -> io::Result<String> {
        let digest = sha256_hex(block);
        let hex = sha256_hex(format!("{} {} {digest}", self.date, self.written).as_bytes());
        let id = format!(
            "<urn:uuid:{}-{}-8{}-8{}-{}>",
            &hex[..8],
            &hex[8..12],
            &hex[12..15],
            &hex[15..18],
            &hex[18..30]
        );
        let head = format!(
            "WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Record-ID: {id}\r\nWARC-Date: {}\r\n{fields}\
             WARC-Block-Digest: sha256:{digest}\r\nContent-Type: {media_type}\r\nContent-Length: {}\r\n\r\n",
            self.date,
            block.len()
        );
        (self.output)(&[head.as_bytes(), block, b"\r\n\r\n"].concat())?;
        self.written += 1;
        Ok(id)
    }
}

struct WarcRecord<'a> {
    fields: Headers,
    block: &'a [u8],
}

impl WarcRecord<'_> {
    fn field(&self, name: &str) -> &str {
        self.fields.get(name).unwrap_or_default()
    }

    /// wget writes the URL in angle brackets.
    fn url(&self) -> Option<Url> {
        Url::parse(self.field("warc-target-uri").trim_matches(['<', '>']))
            .ok()
            .filter(|url| url.scheme().starts_with("http"))
    }
}

pub(super) fn read(bytes: &[u8]) -> Result<Capture> {
    let records = split_records(bytes)?;
    let of_type = |kind: &'static str| {
        records
            .iter()
            .filter(move |record| record.field("warc-type") == kind)
    };
    let is_answer = |record: &&WarcRecord<'_>| {
        ["response", "revisit", "resource"].contains(&record.field("warc-type"))
    };
    let mut own_records = of_type("metadata").filter(|record| record.field("content-type") == OWN);
    let own = own_records.next();
    let mut capture = Capture::new(own.and_then(|own| serde_json::from_slice(own.block).ok()));
    capture.started = records
        .iter()
        .filter(is_answer)
        .find_map(|record| record.field("warc-date").parse().ok());
    if capture.own.is_some() {
        let responses: HashMap<_, _> = of_type("response")
            .map(|record| (record.field("warc-record-id"), record.block))
            .collect();
        for record in own_records {
            let bodiless: Exchange<()> = serde_json::from_slice(record.block).map_err(|cause| {
                Error::invalid(format!(
                    "a sitetape record is damaged ({cause}); export it again"
                ))
                .caused_by(cause)
            })?;
            let body = responses
                .get(record.field("warc-concurrent-to"))
                .and_then(|block| split_message(block))
                .map(|(_, _, body)| body.to_vec());
            capture.add_own(bodiless.with_body(Body::new(body.unwrap_or_default())))?;
        }
    } else {
        // Either record of a pair may name the other.
        let requests: HashMap<_, _> = of_type("request")
            .flat_map(|record| {
                ["warc-record-id", "warc-concurrent-to"].map(|name| (record.field(name), record))
            })
            .collect();
        let request_of = |response: &WarcRecord<'_>| {
            ["warc-record-id", "warc-concurrent-to"]
                .iter()
                .find_map(|name| requests.get(response.fields.get(name)?).copied())
        };
        let originals: HashMap<_, _> = of_type("response")
            .filter_map(|record| Some((record.fields.get("warc-payload-digest")?, record)))
            .collect();
        let read = |record: &WarcRecord<'_>| {
            let response = match record.field("warc-type") {
                "response" => read_response(record),
                "revisit" => read_revisit(
                    record,
                    originals.get(record.field("warc-payload-digest")).copied(),
                ),
                _ => Some(read_resource(record)),
            };
            Some(exchange(record.url()?, request_of(record), response?))
        };
        for exchange in records.iter().filter(is_answer).filter_map(read) {
            capture.add(exchange)?;
        }
    }
    Ok(capture)
}

fn split_records(file: &[u8]) -> Result<Vec<WarcRecord<'_>>> {
    let mut records = Vec::new();
    let mut rest = file.trim_ascii_start();
    while !rest.is_empty() {
        if records.len() == MAX_RECORDS {
            return Err(Error::invalid(
                "it is beyond the limit of 100,000 records; import a part of it",
            ));
        }
        let broken = || {
            Error::invalid(format!(
                "the WARC record at byte {} is cut or malformed; fetch the file again",
                file.len() - rest.len()
            ))
        };
        let (_, fields, after) = split_message(rest)
            .filter(|(version, ..)| version.starts_with("WARC/"))
            .ok_or_else(broken)?;
        let length = fields
            .get("content-length")
            .and_then(|length| length.parse().ok());
        let (block, after) = length
            .and_then(|length| after.split_at_checked(length))
            .ok_or_else(broken)?;
        records.push(WarcRecord { fields, block });
        rest = after.trim_ascii_start();
    }
    Ok(records)
}

/// The first line, the headers and the rest of a WARC record or an HTTP message.
fn split_message(mut bytes: &[u8]) -> Option<(String, Headers, &[u8])> {
    let first = String::from_utf8_lossy(take_line(&mut bytes)?).into_owned();
    let mut pairs: Vec<(String, Vec<u8>)> = Vec::new();
    while let Some(line) = take_line(&mut bytes).filter(|line| !line.is_empty()) {
        let has_room = pairs.len() < MAX_HEADERS;
        match (line[0], pairs.last_mut(), memchr::memchr(b':', line)) {
            (b' ' | b'\t', Some((_, folded)), _) => {
                folded.extend([b" ", line.trim_ascii()].concat())
            }
            (_, _, Some(colon)) if has_room => pairs.push((
                String::from_utf8_lossy(line[..colon].trim_ascii()).into_owned(),
                line[colon + 1..].trim_ascii().to_vec(),
            )),
            _ => {}
        }
    }
    Some((first, pairs.into_iter().collect(), bytes))
}

fn take_line<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let end = memchr::memchr(b'\n', bytes)?;
    bytes.split_off(..=end).map(<[u8]>::trim_ascii_end)
}

fn read_response(record: &WarcRecord<'_>) -> Option<Response> {
    let (status_line, headers, wire) = split_message(record.block)?;
    let mut words = status_line.split_whitespace();
    let version = words.next()?;
    let status = words.next()?.parse().ok()?;
    // Some crawlers store the body unchunked and keep the header.
    let is_chunked = headers
        .get("transfer-encoding")
        .is_some_and(|coding| coding.eq_ignore_ascii_case("chunked"));
    let wire = is_chunked
        .then(|| unchunk(wire))
        .flatten()
        .unwrap_or_else(|| wire.to_vec());
    let cut = record.fields.has("warc-truncated").then_some(Cut::TooLarge);
    let mut response = coding::decode_response(status, headers, wire, cut, coding::BULK_LIMIT);
    response.version = Some(version.to_owned());
    // A 304 says that an earlier 200 still stands.
    if status == 304 {
        response = Response {
            status: 200,
            cut: Some(Cut::NotCaptured),
            is_revalidated: true,
            ..response
        };
    }
    Some(response)
}

/// A crawler's note that it got a body again. The body may be in another file.
fn read_revisit(record: &WarcRecord<'_>, original: Option<&WarcRecord<'_>>) -> Option<Response> {
    let without_body = || {
        let own = read_response(record)?;
        let cut = (200..300).contains(&own.status).then_some(Cut::NotCaptured);
        Some(Response {
            cut,
            wire_size: None,
            ..own
        })
    };
    match (without_body(), original.and_then(read_response)) {
        (Some(own), Some(original)) => Some(Response {
            body: original.body,
            cut: original.cut,
            ..own
        }),
        (own, original) => own.or(original),
    }
}

/// A body that was stored without its HTTP message.
fn read_resource(record: &WarcRecord<'_>) -> Response {
    let headers = record
        .fields
        .iter()
        .filter(|(name, _)| *name == "content-type")
        .collect();
    coding::decode_response(
        200,
        headers,
        record.block.to_vec(),
        None,
        coding::BULK_LIMIT,
    )
}

fn exchange(url: Url, request: Option<&WarcRecord<'_>>, response: Response) -> Exchange {
    let (line, headers, body) = request
        .and_then(|request| split_message(request.block))
        .unwrap_or_default();
    foreign(
        line.split_whitespace().next().unwrap_or("GET"),
        url,
        headers,
        Some(String::from_utf8_lossy(body).into_owned()),
        ExchangeResult::Response(response),
    )
}

fn unchunk(mut wire: &[u8]) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    loop {
        let size = str::from_utf8(take_line(&mut wire)?)
            .ok()?
            .split(';')
            .next()?;
        match usize::from_str_radix(size.trim(), 16).ok()? {
            0 => return Some(body),
            size => body.extend(wire.split_off(..size)?),
        }
        take_line(&mut wire)?;
    }
}
