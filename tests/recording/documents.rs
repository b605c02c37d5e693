//! A document that is built to exhaust a parser touches only the checks that read it.

use std::collections::BTreeMap;

use sitetape::report::{State, Status};
use sitetape::{Cassette, Recorder};

use crate::inspect::moved;
use crate::support::SampleSite;

const DEEP: usize = 100_000;

fn record(site: SampleSite) -> Cassette {
    let server = site.serve();
    Recorder::new(server.url()).record().unwrap()
}

/// What moves when the shop serves these files in place of its own.
fn moved_by(files: &[(&str, &str)]) -> (Cassette, BTreeMap<&'static str, State>) {
    let site = files.iter().fold(SampleSite::shop(), |site, (path, text)| {
        site.put(path, text)
    });
    let cassette = record(site);
    let moved = moved(&record(SampleSite::shop()), &cassette);
    (cassette, moved)
}

#[track_caller]
fn assert_inconclusive(files: &[(&str, &str)], check: &str, cause: &str) {
    let (cassette, moved) = moved_by(files);
    assert!(moved.contains_key(check) && moved.len() <= 8, "{moved:?}");
    assert!(
        moved.values().all(|state| *state == State::Inconclusive),
        "{moved:?}"
    );
    let report = cassette.score().unwrap();
    let evidence = &report.ari.check(check).unwrap().evidence;
    assert!(evidence.contains(cause), "{evidence}");
}

fn entity_bomb(root: &str) -> String {
    let entities: String = (1..30)
        .map(|n| format!("<!ENTITY e{n} '{}'>", format!("&e{};", n - 1).repeat(9)))
        .collect();
    format!(
        "<?xml version='1.0'?><!DOCTYPE {root} [<!ENTITY e0 'x'>{entities}]><{root}>&e29;</{root}>"
    )
}

#[test]
fn a_sitemap_of_entities_or_deep_nesting_is_inconclusive() {
    assert_inconclusive(
        &[("/sitemap.xml", &entity_bomb("urlset"))],
        "sitemap",
        "entities",
    );
    assert_inconclusive(
        &[("/sitemap.xml", &"<urlset>".repeat(DEEP))],
        "sitemap",
        "128 deep",
    );
}

#[test]
fn a_feed_of_entities_fails_nothing() {
    let (cassette, _) = moved_by(&[("/product-feed.xml", &entity_bomb("rss"))]);
    let checks = cassette.score().unwrap().readiness.checks;
    let feed = checks
        .iter()
        .find(|check| check.id == "discovery.merchant-feed")
        .unwrap();
    assert_eq!(feed.status, Status::Skipped);
}

#[test]
fn an_api_description_of_aliases_or_deep_nesting_is_inconclusive() {
    let levels: String = (1..30)
        .map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9)))
        .collect();
    assert_inconclusive(
        &[(
            "/openapi.json",
            &format!("openapi: 3.1.0\na0: &a0 [x]\n{levels}"),
        )],
        "openapi",
        "aliases",
    );
    assert_inconclusive(
        &[("/openapi.json", &"[".repeat(DEEP))],
        "openapi",
        "128 deep",
    );
}

#[test]
fn an_inner_page_of_deep_nesting_is_inconclusive() {
    let deep_markup = format!(
        "<!doctype html><script type=application/ld+json>{}</script>",
        "[".repeat(DEEP)
    );
    for page in [
        format!("<!doctype html>{}", "<div>".repeat(DEEP)),
        deep_markup,
    ] {
        let (_, moved) = moved_by(&[("/about", &page)]);
        assert!(
            !moved.is_empty() && moved.values().all(|state| *state == State::Inconclusive),
            "{moved:?}"
        );
    }
}

#[test]
fn cyclic_references_and_patterns_that_backtrack_move_nothing() {
    let cycle = r##"<script type="application/ld+json">{"@id": "#a", "hasPart": {"@id": "#b", "isPartOf": {"@id": "#a"}}}
        </script><p id=c itemscope itemprop=p itemref=c aria-labelledby=c></p></main>"##;
    let pattern = format!("Disallow: /{}!$\nSitemap:", "*o".repeat(5000));
    let site = SampleSite::shop()
        .replace(
            "/openapi.json",
            r#""paths": {"#,
            r##""paths": {"/loop": {"$ref": "#/paths/~1loop"},"##,
        )
        .replace("/products/oolong", "</main>", cycle)
        .replace("/robots.txt", "Sitemap:", &pattern);
    assert_eq!(
        moved(&record(SampleSite::shop()), &record(site)),
        BTreeMap::new()
    );
}
