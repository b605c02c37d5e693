//! Making two recordings comparable, and excusing the moves that come from where they were made.

use url::Url;

use super::pair::{Pair, Side};
use super::{Cause, Move, MoveKind};
use crate::cassette::store::BodyStore;
use crate::cassette::{Body, Cassette, Environment, ExchangeResult, Rewriter};
use crate::score::Judged;
use crate::site::{Fetch, Site};

/// The old cassette as if it had been recorded at the new one's origin. `None` if it was.
pub(super) fn rebased(judged: Pair<&Judged>) -> Option<Cassette> {
    let cassettes = judged.map(|side| &side.cassette);
    let sites = judged.map(|side| &side.site);
    let Pair { old, new } = cassettes.map(|cassette| &cassette.meta.options);
    let mut moves: Vec<(&Url, &Url)> = Vec::new();
    // With one start, a home on another origin is a new redirect: a change to report, not to hide.
    if old.url.origin() != new.url.origin() {
        moves.push((&sites.old.scope.home, &sites.new.scope.home));
        moves.push((&old.url, &new.url));
    }
    if let Some(preview) = &old.preview {
        moves.push((preview, new.preview.as_ref().unwrap_or(&new.url)));
    }
    moves.retain(|(from, to)| from.origin() != to.origin());
    if moves.is_empty() {
        return None;
    }
    let rewriter = Rewriter::new(moves.iter().map(|(from, to)| (*from, origin_of(to))));
    let relocate =
        |url: &Url| (rewriter.text(url.as_str()).parse()).unwrap_or_else(|_| url.clone());
    let mut rebased = Cassette::new(cassettes.old.meta.clone());
    let options = &mut rebased.meta.options;
    options.url = relocate(&old.url);
    options.preview = new.preview.clone();
    options
        .products
        .iter_mut()
        .chain(&mut options.feed)
        .chain(&mut options.cart)
        .chain(&mut options.checkout)
        .for_each(|url| *url = rewriter.text(url));
    if let Some(crawl) = rebased.meta.crawl_mut() {
        crawl.rewrite(relocate, str::to_owned);
    }
    let mut store = BodyStore::default();
    store.leave_room_for(cassettes.old.exchanges.len());
    for exchange in cassettes.old.exchanges.values() {
        let mut exchange = (**exchange).clone();
        exchange.key.url = relocate(&exchange.key.url);
        if let ExchangeResult::Response(response) = &mut exchange.outcome {
            response.headers = rewriter.headers(&response.headers);
            if let Some(body) = rewriter.body(&response.body.read()).map(Body::new) {
                // With no room on disk, the copy stays in memory.
                response.body = store.keep(body.clone()).unwrap_or(body);
            }
        }
        rebased.insert(exchange);
    }
    let domains = sites.old.scope.domain().zip(sites.new.scope.domain());
    for (mut question, answer) in cassettes.old.dns.clone() {
        if let Some((from, to)) = domains {
            question.name = question.name.replace(from, to);
        }
        rebased.dns.insert(question, answer);
    }
    Some(rebased)
}

fn origin_of(url: &Url) -> String {
    url.origin().ascii_serialization()
}

/// Where one recording has `--as` and the other lacks it, that alone moves the checks that read the site's own URLs.
pub(super) fn excuse_missing_name(judged: Pair<&Judged>, moved: &mut Move) {
    let cassettes = judged.map(|side| &side.cassette);
    let sites = judged.map(|side| &side.site);
    let origin = |side: Side| origin_of(&cassettes[side].meta.options.url);
    let Some(named) = Side::BOTH
        .into_iter()
        .find(|&side| sites[side.other()].claimed_origin() == Some(origin(side)))
    else {
        return;
    };
    let public = origin(named);
    let local = origin(named.other());
    let trades_origins = |cause: &Cause| {
        [(&public, &local), (&local, &public)]
            .iter()
            .any(|(from, to)| cause.removed.contains(*from) && cause.added.contains(*to))
    };
    if moved.causes.iter().all(trades_origins) {
        moved.kind = MoveKind::Coverage;
        let summary =
            format!("the pages name {public}, and only one recording was made under that name");
        let home = cassettes.new.url();
        moved.causes = vec![Cause::remark(home, "the recording", &summary)];
    }
}

/// A host's preview says noindex in a header on every answer, even on a 404, and production doesn't.
pub(super) fn excuse_previews_header(judged: Pair<&Judged>, moved: &mut Move) {
    const HEADER: &str = "x-robots-tag";
    let Pair { old, new } = judged.map(|side| &side.cassette.meta.options);
    let is_other_host = new.environment != Environment::Folder
        && old.preview.is_none()
        && (new.preview.is_some() || old.url.host() != new.url.host());
    let site = &judged.new.site;
    let has_it = |fetch: &Fetch| fetch.answer().is_some_and(|own| own.headers().has(HEADER));
    let is_everywhere = has_it(&site.home) && has_it(&site.server.made_up_page);
    let is_header = |cause: &Cause| cause.removed.is_empty() && cause.added.starts_with(HEADER);
    if is_other_host && is_everywhere && moved.causes.iter().all(is_header) {
        moved.kind = MoveKind::Coverage;
    }
}

/// With home gone, every other move is a symptom.
pub(super) fn lost_home(sites: Pair<&Site>) -> Option<String> {
    sites.old.home().ok()?;
    let why = sites.new.home().err()?.message;
    Some(format!(
        "Home can no longer be read, and most moves follow from that: {why}."
    ))
}
