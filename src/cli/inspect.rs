//! `inspect`: a cassette as text.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::io;
use crate::cassette::{Cassette, DnsAnswer, Exchange, ExchangeResult, sha256_hex};
use crate::config::Config;
use crate::diff::noise::{is_transient_header, mask};
use crate::error::{Error, Result};
use crate::formats::media_type;
use crate::render::plain;
use crate::site::{Parsed, path_of};

#[derive(Args)]
pub(super) struct InspectArgs {
    /// The cassette to read
    cassette: PathBuf,
    /// A URL or a path
    url: Option<String>,
}

pub(super) fn run(config: &Config, args: &InspectArgs) -> Result<()> {
    let cassette = io::open(config, &args.cassette)?;
    let shown = match &args.url {
        Some(url) => show(&cassette, url)?,
        None => list(&cassette),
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

fn body_text(exchange: &Arc<Exchange>) -> String {
    Parsed::default()
        .answer(exchange)
        .map(|answer| answer.text().to_owned())
        .unwrap_or_default()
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
    for exchange in cassette.exchanges.values() {
        let content = exchange.response().map(|response| {
            let headers = response
                .headers
                .iter()
                .filter(|(name, _)| !is_transient_header(name))
                .map(|(name, value)| mask(&format!("{name}: {value}")));
            let steady: String = headers
                .chain(
                    body_text(exchange)
                        .split('<')
                        .map(|piece| mask(&format!("<{piece}"))),
                )
                .collect();
            format!(
                "  {}  {}",
                media_type::essence(response.headers.get("content-type").unwrap_or_default()),
                &sha256_hex(steady.as_bytes())[..8]
            )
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

/// The first exchange for a URL in full, and the others' headlines.
pub(super) fn show(cassette: &Cassette, url: &str) -> Result<Vec<String>> {
    let whole = url::Url::parse(url).ok();
    let mut matching: Vec<_> = cassette
        .exchanges
        .values()
        .filter(|exchange| {
            Some(&exchange.key.url) == whole.as_ref() || path_of(&exchange.key.url) == url
        })
        .collect();
    matching
        .sort_by_key(|exchange| exchange.key.url.origin() != cassette.meta.options.url.origin());
    let first = matching.first().ok_or_else(|| {
        Error::invalid("that URL is not in the cassette; leave it out to list those that are")
    })?;
    let mut lines = vec![headline(first)];
    lines.extend(
        first
            .response()
            .into_iter()
            .flat_map(|response| response.headers.iter())
            .map(|(name, value)| format!("{name}: {value}")),
    );
    lines.push(String::new());
    lines.extend(body_text(first).lines().map(str::to_owned));
    lines.extend(
        (matching.len() > 1)
            .then(|| [String::new(), "Also recorded:".to_owned()])
            .into_iter()
            .flatten(),
    );
    lines.extend(matching[1..].iter().map(|exchange| headline(exchange)));
    Ok(lines)
}

pub(super) fn as_text(lines: &[String]) -> String {
    lines.iter().map(|line| plain(line) + "\n").collect()
}
