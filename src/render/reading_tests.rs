//! What a reader must find in each format.

use scraper::{Html, Selector};

use super::TextStyle;
use crate::cassette::{JourneyVerdict, Persona, StoredVerdict};
use crate::diff::History;
use crate::fixture::{Reply, SampleSite, record, record_at};
use crate::report::{Report, State};

fn formats(report: &Report) -> [String; 4] {
    let html = report.to_html();
    let main = html[html.find("</nav>").unwrap()..].to_owned();
    [
        report.to_string(),
        report.to_markdown(),
        main,
        report.to_prompt("a.cassette"),
    ]
}

#[test]
fn every_format_says_the_same_things_in_the_same_order() {
    let mut cassette = record(SampleSite::shop_after_bad_deploy());
    let verdict = StoredVerdict {
        verdict: JourneyVerdict::NotAchieved,
        reason: Some("the basket stayed empty".to_owned()),
        model: None,
    };
    cassette.meta.verdicts.insert(Persona::Assistant, verdict);
    let report = cassette.score().unwrap();
    for text in formats(&report) {
        let said = [
            "The site is noindex",
            "ARI-100",
            "Home may be indexed",
            "The item ends up in the cart",
            "the basket stayed empty",
        ];
        let places = said.map(|words| text.find(words));
        assert!(
            places[0].is_some() && places.is_sorted(),
            "{places:?} in {text}"
        );
        assert!(
            text.contains("pages found and") && text.contains("page.indexable"),
            "{text}"
        );
    }
    let page = Html::parse_document(&report.to_html());
    let all = |selector: &str| {
        page.select(&Selector::parse(selector).unwrap())
            .collect::<Vec<_>>()
    };
    assert!(!all("#fixes a").is_empty());
    for link in all("a") {
        let id = link.attr("href").unwrap().trim_start_matches('#');
        assert_eq!(all(&format!("[id='{id}']")).len(), 1, "{id}");
    }
}

#[test]
fn a_cart_that_hangs_is_said_before_the_scores() {
    let report = record(SampleSite::shop().reply("/cart/add", Reply::default()))
        .score()
        .unwrap();
    for text in formats(&report) {
        assert!(
            text[..text.find("ARI-100").unwrap()].contains("/cart/add"),
            "{text}"
        );
    }
}

#[test]
fn a_site_that_is_no_shop_sees_no_shop() {
    let report = record(SampleSite::brochure().remove("/sitemap.xml"))
        .score()
        .unwrap();
    for text in formats(&report) {
        assert!(text.contains("List every page in a sitemap"), "{text}");
        for words in [
            "Add to basket",
            "Find products",
            "every product page",
            "a checkout that",
        ] {
            assert!(!text.contains(words), "{words} in {text}");
        }
    }
}

#[test]
fn a_prompt_repeats_the_options_quotes_paths_and_writes_a_new_file() {
    let mut cassette = record(SampleSite::shop_after_bad_deploy());
    cassette.meta.options.preview = Some("http://127.0.0.1:3000".parse().unwrap());
    let prompt = cassette.score().unwrap().to_prompt("Jo's shop.cassette");
    let command = r"sitetape record http://127.0.0.1:3000/ --as https://tea.example/ --journey --like 'Jo'\''s shop.cassette' -o 'Jo'\''s shop.fixed.cassette'";
    assert!(
        prompt.contains(command) && !prompt.contains(" is pass"),
        "{prompt}"
    );
}

#[test]
fn the_page_of_ten_thousand_pages_lists_them_all_and_stays_small() {
    let mut report = record(SampleSite::brochure()).score().unwrap();
    let model = report.site.pages[0].clone();
    let pages = (0..10_000_usize).map(|number| {
        let mut page = model.clone();
        page.url = format!(
            "https://tea.example/docs/a-rather-long-title-as-real-pages-have-them/{number}"
        );
        // No two pages fail alike, which is the worst case.
        for (bit, state) in page.checks.values_mut().enumerate() {
            *state = if number >> bit & 1 == 1 {
                State::Fail
            } else {
                State::Pass
            };
        }
        page
    });
    report.site.pages = pages.collect();
    let html = report.to_html();
    assert_eq!(html.matches("/docs/a-rather-long").count(), 10_000);
    assert!(html.len() < 5_000_000, "{} bytes", html.len());
}

#[test]
fn a_diff_says_what_happened_and_keeps_every_deciding_line() {
    let closed = SampleSite::brochure().put("/robots.txt", "User-agent: *\nDisallow: /\n");
    let diff = record(SampleSite::brochure())
        .diff(&record(closed))
        .unwrap();
    let (text, verbose) = (
        diff.to_string(),
        diff.to_text(TextStyle::default().verbose(true)),
    );
    assert!(
        text.starts_with("The site got worse for agents: "),
        "{text}"
    );
    assert!(text.contains("  + Disallow: /\n"), "{text}");
    assert!(!verbose.contains("more line"), "{verbose}");
    let html = diff.to_html();
    for line in diff
        .moves
        .iter()
        .flat_map(|moved| &moved.causes)
        .flat_map(|cause| cause.removed.lines())
    {
        assert!(html.contains(line), "{line}");
    }
}

#[test]
fn a_history_keeps_two_sites_apart_and_gives_each_drop_its_cause() {
    let brochure = |site| record_at(site, "https://quire.example");
    let noindex = SampleSite::brochure().header("/", "x-robots-tag", "noindex");
    let cassettes = [
        brochure(SampleSite::brochure()),
        record(SampleSite::shop()),
        brochure(noindex),
    ];
    let history = History::of(cassettes.map(Ok)).unwrap();
    assert!(history.steps[1].moves.is_empty());
    assert!(
        history.steps[2]
            .moves
            .iter()
            .all(|moved| moved.id.ends_with("indexable") || moved.id == "page.listed")
    );
    assert_eq!(history.to_html().matches("<svg").count(), 2);
    for text in [
        history.to_text(TextStyle::default()),
        history.to_markdown(),
        history.to_html(),
    ] {
        assert!(
            text.contains("got worse") && text.contains("+ x-robots-tag: noindex"),
            "{text}"
        );
    }
}
