//! Making two recordings comparable, and saying where they are not.

use url::Url;

use super::pair::{Pair, Side};
use super::{Cause, Move, MoveKind};
use crate::cassette::store::BodyStore;
use crate::cassette::{Body, Cassette, Environment, ExchangeResult, Rewriter};
use crate::score::Judged;
use crate::site::{Site, path_of};

/// The old cassette as if it had been recorded at the new one's origin. `None` if it was.
pub(super) fn rebased(judged: Pair<&Judged>) -> Option<Cassette> {
    let (cassettes, sites) = (
        judged.map(|side| &side.cassette),
        judged.map(|side| &side.site),
    );
    let Pair { old, new } = cassettes.map(|cassette| &cassette.meta.options);
    let previews = old
        .preview
        .as_ref()
        .map(|preview| (preview, new.preview.as_ref().unwrap_or(&new.url)));
    // With one start, a home on another origin is a new redirect: a change to report, not to hide.
    let starts = [
        (&sites.old.scope.home, &sites.new.scope.home),
        (&old.url, &new.url),
    ]
    .into_iter()
    .filter(|_| old.url.origin() != new.url.origin());
    let moves: Vec<(&Url, &Url)> = starts
        .chain(previews)
        .filter(|(from, to)| from.origin() != to.origin())
        .collect();
    if moves.is_empty() {
        return None;
    }
    let rewriter = Rewriter::new(
        moves
            .iter()
            .map(|(from, to)| (*from, to.origin().ascii_serialization())),
    );
    let relocate = |url: &Url| {
        rewriter
            .text(url.as_str())
            .parse()
            .unwrap_or_else(|_| url.clone())
    };
    let mut rebased = Cassette::new(cassettes.old.meta.clone());
    let options = &mut rebased.meta.options;
    (options.url, options.preview) = (relocate(&old.url), new.preview.clone());
    options
        .products
        .iter_mut()
        .chain(&mut options.feed)
        .chain(&mut options.cart)
        .chain(&mut options.checkout)
        .for_each(|url| *url = rewriter.text(url));
    if let Some(crawl) = &mut rebased.meta.crawl {
        crawl.rewrite(relocate, str::to_owned);
    }
    let mut store = BodyStore::default();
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
        question.name = domains.map_or_else(
            || question.name.clone(),
            |(from, to)| question.name.replace(from, to),
        );
        rebased.dns.insert(question, answer);
    }
    Some(rebased)
}

/// Where one recording has `--as` and the other lacks it, that alone moves the checks that read the site's own URLs.
pub(super) fn excuse_missing_name(judged: Pair<&Judged>, moved: &mut Move) {
    let (cassettes, sites) = (
        judged.map(|side| &side.cassette),
        judged.map(|side| &side.site),
    );
    let origin = |side: Side| {
        cassettes[side]
            .meta
            .options
            .url
            .origin()
            .ascii_serialization()
    };
    let Some(named) = Side::BOTH
        .into_iter()
        .find(|&side| sites[side.other()].claimed_origin() == Some(origin(side)))
    else {
        return;
    };
    let (public, local) = (origin(named), origin(named.other()));
    let trades_origins = |cause: &Cause| {
        [(&public, &local), (&local, &public)]
            .iter()
            .any(|(from, to)| cause.removed.contains(*from) && cause.added.contains(*to))
    };
    if moved.causes.iter().all(trades_origins) {
        moved.kind = MoveKind::Coverage;
        let summary =
            format!("the pages name {public}, and only one recording was made under that name");
        moved.causes = vec![Cause::remark(
            cassettes.new.url(),
            "the recording",
            &summary,
        )];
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
    let is_everywhere = [&site.home, &site.server.made_up_page].iter().all(|fetch| {
        fetch
            .answer()
            .is_some_and(|answer| answer.headers().has(HEADER))
    });
    let is_header = |cause: &Cause| cause.removed.is_empty() && cause.added.starts_with(HEADER);
    if is_other_host && is_everywhere && moved.causes.iter().all(is_header) {
        moved.kind = MoveKind::Coverage;
    }
}

/// With home gone, every other move is a symptom.
pub(super) fn lost_home(sites: Pair<&Site>) -> Option<String> {
    let unavailable = sites
        .new
        .home()
        .err()
        .filter(|_| sites.old.home().is_ok())?;
    Some(format!(
        "Home can no longer be read, and most moves follow from that: {}.",
        unavailable.message
    ))
}

/// One thing that steers a recording, in words.
struct Setting {
    name: &'static str,
    value: String,
    advice: &'static str,
}

/// Names each option that differs.
pub(super) fn warnings(cassettes: Pair<&Cassette>) -> Vec<String> {
    let Pair { old, new } = cassettes.map(settings);
    let differing = old
        .into_iter()
        .zip(new)
        .filter(|(old, new)| old.value != new.value);
    differing
        .map(|(old, new)| {
            format!(
                "The recordings differ in {}: {}, then {}.{}",
                old.name, old.value, new.value, old.advice
            )
        })
        .collect()
}

fn settings(cassette: &Cassette) -> Vec<Setting> {
    let options = &cassette.meta.options;
    let inherited = |name, value| Setting {
        name,
        value,
        advice: " Record with --like to compare like with like.",
    };
    let public_name = options
        .preview
        .as_ref()
        .map(|_| options.url.authority().to_owned());
    let timeout = options
        .timeout_ms
        .map(|millis| format!("{} s", millis as f64 / 1000.0));
    let source = match (&cassette.meta.imported_from, options.environment) {
        (Some(format), _) => format!("an imported {}", format.to_uppercase()),
        (None, Environment::Deployed) => "a deployed site".to_owned(),
        (None, Environment::Local) => "a local preview".to_owned(),
        (None, Environment::Folder) => "a folder".to_owned(),
    };
    let crawl = cassette.meta.crawl.as_ref();
    let excluded = crawl.map_or(&[][..], |crawl| &crawl.options.excluded);
    vec![
        inherited(
            "--journey",
            if options.journey { "on" } else { "off" }.to_owned(),
        ),
        inherited(
            "--ucp",
            if options.ucp.is_some() { "on" } else { "off" }.to_owned(),
        ),
        inherited("--as", listed(public_name.as_slice())),
        inherited("--exclude", listed(excluded)),
        inherited("--product", listed(&options.products)),
        inherited("--feed", listed(options.feed.as_slice())),
        inherited("--cart", listed(options.cart.as_slice())),
        inherited("--checkout", listed(options.checkout.as_slice())),
        inherited("--allow-host", listed(&options.allow_hosts)),
        Setting {
            name: "-H",
            value: listed(&options.header_names),
            advice: " A cassette keeps no secrets, so give the same headers each time.",
        },
        inherited(
            "--timeout",
            timeout.unwrap_or_else(|| "the default".to_owned()),
        ),
        Setting {
            name: "the start path",
            value: options.url.path().to_owned(),
            advice: "",
        },
        Setting {
            name: "what was recorded",
            value: source,
            advice: "",
        },
    ]
}

/// URLs go by their paths, so that two origins compare.
fn listed(values: &[String]) -> String {
    if values.is_empty() {
        return "none".to_owned();
    }
    let as_path = |value: &String| match Url::parse(value) {
        Ok(url) if url.has_host() => path_of(&url).to_owned(),
        _ => value.clone(),
    };
    values.iter().map(as_path).collect::<Vec<_>>().join(", ")
}
