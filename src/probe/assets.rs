//! What a browser loads for the recorded pages. No check reads it: it is recorded for the mock.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use url::Url;

use super::client::{Ask, Client};
use crate::cassette::{Agent, Exchange};
use crate::formats::{css, script};
use crate::site::{Answer, Parsed, Purpose, Scope};
use crate::transport::{Allowance, Transport};

const STEP: &str = "asset";
const MAX_ASSETS: usize = 100_000;
/// A page loads a script, which imports a module, which names a style sheet, and so on.
const MAX_DEPTH: usize = 8;
/// An asset gets this share of the requests, time and room that a crawl's page does.
const ASSETS_TO_A_PAGE: usize = 2;
const IN_FLIGHT: usize = 32;

/// Asks for the assets of every page among `recorded`, and for what those load in turn.
pub(crate) async fn record(transport: &dyn Transport, scope: &Scope, recorded: &[Arc<Exchange>]) {
    let is_for_anyone = |exchange: &&Arc<Exchange>| {
        let key = &exchange.key;
        matches!(key.agent, Agent::Browser | Agent::Scanner) && key.method == "GET" && !key.markdown
    };
    let mut known: HashSet<Url> = recorded
        .iter()
        .filter(is_for_anyone)
        .map(|exchange| exchange.key.url.clone())
        .collect();
    let mut found = BTreeSet::new();
    for exchange in recorded {
        let is_a_crawlers_copy = matches!(exchange.key.agent, Agent::Crawler(_));
        if let Some(answer) = Parsed::default()
            .answer(exchange)
            .filter(|_| !is_a_crawlers_copy)
        {
            found.extend(loaded_by(&answer, scope));
        }
    }

    let mut room = MAX_ASSETS;
    for _ in 0..MAX_DEPTH {
        let wave: Vec<Url> = std::mem::take(&mut found)
            .into_iter()
            .map(|url| scope.normalize(url))
            .filter(|url| {
                scope.contains(url) && scope.links.allows_asset(url) && known.insert(url.clone())
            })
            .take(room)
            .collect();
        room -= wave.len();
        let pages = wave.len().div_ceil(ASSETS_TO_A_PAGE);
        transport.allow(Allowance::for_pages(pages, Duration::ZERO));
        let mut fetches = futures_util::stream::iter(wave)
            .map(|url| fetch(transport, scope, url))
            .buffer_unordered(IN_FLIGHT);
        while let Some(loaded) = fetches.next().await {
            found.extend(loaded);
        }
    }
}

/// Gives what the asset loads in its turn.
async fn fetch(transport: &dyn Transport, scope: &Scope, url: Url) -> Vec<Url> {
    let parsed = Parsed::default();
    let client = Client::new(transport, &parsed, scope);
    let ask = Ask::get(Agent::Browser, url).purpose(Purpose::Asset);
    let fetch = client.follow(ask.header("accept", "*/*").step(STEP)).await;
    // A page in an asset's place is an error page or a catch-all, and no browser draws it.
    let asset = fetch
        .answer()
        .filter(|answer| answer.is_success() && !answer.is_html());
    asset.map_or_else(Vec::new, |answer| loaded_by(answer, scope))
}

fn loaded_by(answer: &Answer, scope: &Scope) -> Vec<Url> {
    let media_type = answer.media_type();
    if media_type == "text/css" {
        let references = css::references(answer.text());
        let urls = references
            .iter()
            .filter_map(|reference| answer.url().join(reference).ok());
        urls.collect()
    } else if media_type.ends_with("javascript") || media_type == "application/manifest+json" {
        // An import is relative to its module. Any other path is most often relative to the site.
        let resolve = |name: String| {
            let base = if name.starts_with('.') {
                answer.url()
            } else {
                &scope.home
            };
            base.join(&name).ok()
        };
        script::named_files(answer.text())
            .filter_map(resolve)
            .collect()
    } else if answer.is_html() && answer.is_success() {
        let page = answer.page();
        [page.assets(), page.files_named_by_scripts()].concat()
    } else {
        Vec::new()
    }
}
