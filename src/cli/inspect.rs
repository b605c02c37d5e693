//! `inspect`: a cassette as text.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::io;
use crate::cassette::{Cassette, DnsAnswer, Exchange, ExchangeResult, Headers, sha256_hex};
use crate::config::Config;
use crate::diff::noise::{is_transient_header, mask};
use crate::error::{Error, Result};
use crate::formats::{FastMap, Text, media_type};
use crate::render::plain;
use crate::site::{Parsed, path_of};

#[derive(Args)]
pub(super) struct InspectArgs {
    /// The cassette to read
    cassette: PathBuf,
    /// A URL or a path
    url: Option<String>,
    /// Only this client's exchanges: browser, scanner, assistant, protocol, or a crawler such as GPTBot
    #[arg(long, value_name = "NAME")]
    client: Option<String>,
}

pub(super) fn run(config: &Config, args: &InspectArgs) -> Result<()> {
    let cassette = io::open(config, &args.cassette)?;
    let shown = match (&args.url, &args.client) {
        (Some(url), None) => show(&cassette, url)?,
        (Some(url), Some(client)) => in_full(&of_client(of_url(&cassette, url)?, client)?),
        (None, Some(client)) => {
            let own = of_client(cassette.exchanges.values().collect(), client)?;
            own.into_iter().map(|exchange| headline(exchange)).collect()
        }
        (None, None) => list(&cassette),
    };
    io::print(&as_text(&shown)).map(drop)
}

fn headline(exchange: &Exchange) -> String {
    let outcome = match &exchange.outcome {
        ExchangeResult::Response(response) => {
            format!(
                "{}{}",
                response.status,
                response
                    .cut
                    .map(|cut| format!(", {cut}"))
                    .unwrap_or_default()
            )
        }
        ExchangeResult::Failure(failure) => failure.to_string(),
    };
    format!(
        "{} {} ({}) → {outcome}",
        exchange.key.method,
        exchange.key.url,
        exchange.key.description()
    )
}

fn body_text(exchange: &Arc<Exchange>) -> Text {
    Parsed::default()
        .answer(exchange)
        .map_or_else(|| "".into(), |answer| answer.shared_text())
}

/// Hashes answers without their noise. Masking is slow, and most pieces of a page are its template's.
#[derive(Default)]
struct Digests {
    /// `None` for a piece without noise.
    masked: FastMap<Box<str>, Option<Box<str>>>,
    bytes_held: usize,
}

impl Digests {
    /// Room for a large template. A larger table is slower, since it leaves the processor's cache.
    const MAX_BYTES_HELD: usize = 4 << 20;

    fn of(&mut self, headers: &Headers, body: &str) -> String {
        let lasting = headers
            .iter()
            .filter(|(name, _)| !is_transient_header(name));
        let mut steady: String = lasting
            .map(|(name, value)| mask(&format!("{name}: {value}")))
            .collect();
        for piece in body.split('<') {
            let masked = match self.masked.get(piece) {
                Some(masked) => masked,
                None => self.learn(piece),
            };
            match masked {
                Some(masked) => steady += masked,
                None => steady.extend(["<", piece]),
            }
        }
        sha256_hex(steady.as_bytes())
    }

    fn learn(&mut self, piece: &str) -> &Option<Box<str>> {
        if self.bytes_held > Self::MAX_BYTES_HELD {
            self.masked.clear();
            self.bytes_held = 0;
        }
        let whole = format!("<{piece}");
        let masked = mask(&whole);
        let masked: Option<Box<str>> = (masked != whole).then(|| masked.into());
        let bytes = piece.len() + masked.as_deref().map_or(0, str::len);
        self.bytes_held += 2 * size_of::<Box<str>>() + bytes;
        self.masked.entry(piece.into()).or_insert(masked)
    }
}

/// Leaves out timing and noise, so that two recordings of an unchanged site list alike.
pub(super) fn list(cassette: &Cassette) -> Vec<String> {
    let mut lines = vec![format!(
        "Cassette of {}, with {} exchanges",
        cassette.url(),
        cassette.exchanges.len()
    )];
    lines.extend(
        cassette
            .meta
            .edits
            .iter()
            .map(|edit| format!("Edited: {edit}")),
    );
    let mut digests = Digests::default();
    for exchange in cassette.exchanges.values() {
        let content = exchange.response().map(|response| {
            let content_type = response.headers.get("content-type").unwrap_or_default();
            let digest = digests.of(&response.headers, &body_text(exchange));
            format!("  {}  {}", media_type::essence(content_type), &digest[..8])
        });
        lines.push(headline(exchange) + &content.unwrap_or_default());
    }
    lines.extend(cassette.dns.iter().map(|(question, answer)| {
        let answer = match answer {
            DnsAnswer::Records(records) if records.is_empty() => "no record".to_owned(),
            DnsAnswer::Records(records) => records.join(", "),
            DnsAnswer::Failure(detail) => detail.clone(),
        };
        format!("DNS {} {} → {answer}", question.record_type, question.name)
    }));
    lines
}

/// Every exchange of a URL in full.
pub(super) fn show(cassette: &Cassette, url: &str) -> Result<Vec<String>> {
    Ok(in_full(&of_url(cassette, url)?))
}

/// The exchanges of a URL or a path, with those of the site's own origin first.
fn of_url<'a>(cassette: &'a Cassette, url: &str) -> Result<Vec<&'a Arc<Exchange>>> {
    let whole = url::Url::parse(url).ok();
    let mut matching: Vec<_> = cassette
        .exchanges
        .values()
        .filter(|exchange| {
            Some(&exchange.key.url) == whole.as_ref() || path_of(&exchange.key.url) == url
        })
        .collect();
    if matching.is_empty() {
        return Err(Error::invalid(
            "that URL is not in the cassette; leave it out to list those that are",
        ));
    }
    matching
        .sort_by_key(|exchange| exchange.key.url.origin() != cassette.meta.options.url.origin());
    Ok(matching)
}

/// A client goes by its name, with or without the `crawler:` or `persona:` before it.
fn of_client<'a>(
    mut exchanges: Vec<&'a Arc<Exchange>>,
    client: &str,
) -> Result<Vec<&'a Arc<Exchange>>> {
    let agents: BTreeSet<String> = (exchanges.iter())
        .map(|exchange| exchange.key.agent.to_string())
        .collect();
    exchanges.retain(|exchange| {
        let agent = exchange.key.agent.to_string();
        let name = agent.split_once(':').map_or(&*agent, |(_, name)| name);
        agent.eq_ignore_ascii_case(client) || name.eq_ignore_ascii_case(client)
    });
    if exchanges.is_empty() {
        return Err(Error::invalid(format!(
            "no client {client:?} asked for that; use one of {}",
            Vec::from_iter(agents).join(", ")
        )));
    }
    Ok(exchanges)
}

/// What was sent, after `>` as in curl, and what came back. A body that repeats is printed once.
fn in_full(exchanges: &[&Arc<Exchange>]) -> Vec<String> {
    let mut lines = Vec::new();
    let mut printed: HashMap<String, String> = HashMap::new();
    for exchange in exchanges {
        lines.extend((!lines.is_empty()).then(String::new));
        lines.push(headline(exchange));
        let sent = exchange.request_headers.iter();
        lines.extend(sent.map(|(name, value)| format!("> {name}: {value}")));
        if let Some(body) = &exchange.request_body {
            lines.push(">".to_owned());
            lines.extend(body.lines().map(|line| format!("> {line}")));
        }
        let headers = exchange
            .response()
            .into_iter()
            .flat_map(|response| response.headers.iter());
        lines.extend(headers.map(|(name, value)| format!("{name}: {value}")));
        let body = body_text(exchange).to_string();
        if body.is_empty() {
            continue;
        }
        lines.push(String::new());
        if let Some(first) = printed.get(&body) {
            lines.push(format!("(the same body as above, for {first})"));
        } else {
            lines.extend(body.lines().map(str::to_owned));
            printed.insert(body, exchange.key.description());
        }
    }
    lines
}

pub(super) fn as_text(lines: &[String]) -> String {
    lines.iter().map(|line| plain(line) + "\n").collect()
}
