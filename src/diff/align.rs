//! Making two recordings comparable, and saying where they are not.

use url::Url;

use super::{Cause, Move, MoveKind};
use crate::cassette::{Body, Cassette, Outcome, Rewriter, Venue};
use crate::site::{Site, path_of};

/// The old cassette as if it had been recorded at the new one's origin. `None` if it was.
pub(super) fn rebased(cassettes: [&Cassette; 2], sites: [&Site; 2]) -> Option<Cassette> {
    let [old, new] = cassettes.map(|cassette| &cassette.meta.options);
    let previews = old.preview.as_ref().map(|preview| (preview, new.preview.as_ref().unwrap_or(&new.url)));
    // With one start, a home on another origin is a new redirect: a change to report, not to hide.
    let starts = [(&sites[0].scope.home, &sites[1].scope.home), (&old.url, &new.url)]
        .into_iter()
        .filter(|_| old.url.origin() != new.url.origin());
    let moves: Vec<(&Url, &Url)> = starts.chain(previews).filter(|(from, to)| from.origin() != to.origin()).collect();
    if moves.is_empty() {
        return None;
    }
    let rewriter = Rewriter::new(moves.iter().map(|(from, to)| (*from, to.origin().ascii_serialization())));
    let relocate = |url: &Url| rewriter.text(url.as_str()).parse().unwrap_or_else(|_| url.clone());
    let mut rebased = Cassette::new(cassettes[0].meta.clone());
    let options = &mut rebased.meta.options;
    (options.url, options.preview) = (relocate(&old.url), new.preview.clone());
    options.products.iter_mut().chain(&mut options.feed).for_each(|url| *url = rewriter.text(url));
    for exchange in cassettes[0].exchanges.values() {
        let mut exchange = (**exchange).clone();
        exchange.key.url = relocate(&exchange.key.url);
        if let Outcome::Response(response) = &mut exchange.outcome {
            response.headers = rewriter.headers(&response.headers);
            response.body = rewriter.body(response.body.bytes()).map_or_else(|| response.body.clone(), Body::new);
        }
        rebased.insert(exchange);
    }
    let domains = sites[0].scope.domain().zip(sites[1].scope.domain());
    for (mut question, answer) in cassettes[0].dns.clone() {
        question.name = domains.map_or_else(|| question.name.clone(), |(from, to)| question.name.replace(from, to));
        rebased.dns.insert(question, answer);
    }
    Some(rebased)
}

/// Where one recording has `--as` and the other lacks it, that alone moves the checks that read the site's own URLs.
pub(super) fn excuse_missing_name(cassettes: [&Cassette; 2], sites: [&Site; 2], moved: &mut Move) {
    let origin = |side: usize| cassettes[side].meta.options.url.origin().ascii_serialization();
    let Some(named) = (0..2).find(|&side| sites[1 - side].claimed_origin() == Some(origin(side))) else { return };
    let (public, local) = (origin(named), origin(1 - named));
    let trades_origins = |cause: &Cause| {
        [(&public, &local), (&local, &public)]
            .iter()
            .any(|(from, to)| cause.removed.contains(*from) && cause.added.contains(*to))
    };
    if moved.causes.iter().all(trades_origins) {
        moved.kind = MoveKind::Coverage;
        moved.causes = vec![Cause {
            url: cassettes[1].url().to_owned(),
            place: "the recording".to_owned(),
            summary: format!("the pages name {public}, and only one recording was made under that name"),
            removed: String::new(),
            added: String::new(),
        }];
    }
}

/// With home gone, every other move is a symptom.
pub(super) fn outage(sites: [&Site; 2]) -> Option<String> {
    let lack = sites[1].home().err().filter(|_| sites[0].home().is_ok())?;
    Some(format!("Home can no longer be read, and most moves follow from that: {}.", lack.reason))
}

/// Names each option that differs.
pub(super) fn warnings(cassettes: [&Cassette; 2]) -> Vec<String> {
    let [old, new] = cassettes.map(|cassette| {
        let options = &cassette.meta.options;
        let listed = |values: &[String]| {
            if values.is_empty() {
                "none".to_owned()
            } else {
                values
                    .iter()
                    .map(|value| {
                        Url::parse(value)
                            .ok()
                            .filter(Url::has_host)
                            .map_or(value.clone(), |url| path_of(&url).to_owned())
                    })
                    .collect::<Vec<_>>()
                    .join(", ")
            }
        };
        let venue = match options.venue {
            Venue::Deployed => "a deployed site",
            Venue::Local => "a local preview",
            Venue::Folder => "a folder",
        };
        [
            ("--journey", if options.journey { "on" } else { "off" }.to_owned()),
            ("--as", listed(options.preview.as_ref().map(|_| options.url.authority().to_owned()).as_slice())),
            ("--product", listed(&options.products)),
            ("--feed", listed(options.feed.as_slice())),
            ("--allow-host", listed(&options.allow_hosts)),
            ("-H", listed(&options.header_names)),
            (
                "--timeout",
                options.timeout_ms.map_or("the default".to_owned(), |millis| format!("{} s", millis as f64 / 1000.0)),
            ),
            ("the start path", options.url.path().to_owned()),
            (
                "what was recorded",
                cassette
                    .meta
                    .imported_from
                    .as_ref()
                    .map_or(venue.to_owned(), |format| format!("an imported {}", format.to_uppercase())),
            ),
        ]
    });
    let describe = |((name, old), (_, new)): ((&str, String), (&str, String))| {
        let advice = match name {
            "-H" => " A cassette keeps no secrets, so give the same headers each time.",
            "what was recorded" | "the start path" => "",
            _ => " Record with --like to compare like with like.",
        };
        format!("The recordings differ in {name}: {old}, then {new}.{advice}")
    };
    old.into_iter().zip(new).filter(|(old, new)| old != new).map(describe).collect()
}
