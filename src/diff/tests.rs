mod identity;
pub(super) mod reuse;

use proptest::prelude::*;

use super::{Diff, MoveKind};
use crate::report::Rubric;
use crate::testkit::fixture::deploys::{self, Deploy, SHOP, assert_adds_up, mistakes};
use crate::testkit::fixture::{Reply, SampleSite, record, record_at, seeded};
use crate::{Edit, JourneyVerdict, Persona};

fn after(site: SampleSite) -> Diff {
    SHOP.diff(&record(site)).unwrap()
}

fn kind(diff: &Diff, id: &str) -> MoveKind {
    diff.moves
        .iter()
        .find(|moved| moved.id == id)
        .unwrap_or_else(|| panic!("{id} didn't move in\n{diff}"))
        .kind
}

/// Deploys that move different checks, though several edit the same page.
fn independent() -> Vec<Deploy> {
    let firsts = "indexable=fail snippets-allowed=fail content-signal=fail search-engines=partial lang=partial og-tags=partial viewport=partial org-entity=partial org-completeness=partial \
        one-h1=partial compression=partial llms-full=fail auth-md=fail a2a-card=partial acp-profile=fail truth.price=fail journey.auth=warn jsonld-truthful=fail webmcp=fail dns-aid=pass";
    deploys::all()
        .into_iter()
        .filter(|deploy| {
            firsts
                .split_whitespace()
                .any(|first| deploy.moves.starts_with(first))
        })
        .collect()
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn in_a_combined_deploy_each_move_has_its_own_cause(picked in prop::sample::subsequence((0..20_usize).collect::<Vec<_>>(), 2..=20)) {
        let deploys = independent();
        let new = record(picked.iter().fold(SampleSite::shop(), |site, &index| (deploys[index].apply)(site)));
        let (diff, back) = (SHOP.diff(&new).unwrap(), new.diff(&SHOP).unwrap());
        prop_assert_eq!(picked.iter().flat_map(|&index| mistakes(&diff, &deploys[index])).collect::<Vec<_>>(), Vec::<String>::new());
        prop_assert!(diff.moves.iter().all(|moved| moved.causes.len() == 1), "{}", diff);
        assert_adds_up(&diff);
        // Points come back with the old site. A loss has none, and no opposite.
        let earning = |diff: &Diff, sign: f64| Vec::from_iter(diff.moves.iter().filter(|moved| moved.rubric != Rubric::Site).map(|moved| (moved.id.clone(), sign * moved.points)));
        prop_assert_eq!(earning(&diff, 1.0), earning(&back, -1.0));
        prop_assert_eq!(&diff, &SHOP.diff(&new).unwrap());
        prop_assert!(new.diff(&new).unwrap().is_unchanged());
    }
}

#[test]
fn another_recording_of_the_same_site_is_no_change_at_any_origin() {
    for diff in [
        after(SampleSite::shop()),
        record_at(SampleSite::shop(), "https://staging.example")
            .diff(&SHOP)
            .unwrap(),
    ] {
        assert!(
            diff.moves.is_empty() && diff.quiet.is_empty() && diff.warnings.is_empty(),
            "{diff}"
        );
    }
    let across = record_at(SampleSite::shop(), "https://staging.example")
        .diff(&record(SampleSite::shop().replace(
            "/",
            "lang=\"en\"",
            "lang=\"x_y\"",
        )))
        .unwrap();
    assert_eq!(across.moves[0].causes[0].added, "<html lang=\"x_y\">");
}

#[test]
fn a_cookies_scope_is_no_noise() {
    let with_cookie = |line| record(SampleSite::shop().header("/about", "set-cookie", line));
    let old = with_cookie("cart=1; Path=/; Max-Age=9");
    assert!(
        old.diff(&with_cookie("cart=2; path=/; Max-Age=8"))
            .unwrap()
            .is_unchanged()
    );
    assert!(
        old.diff(&with_cookie("cart=1; Path=/shop")).unwrap().quiet[0]
            .added
            .contains("Path=/shop")
    );
}

#[test]
fn an_outage_is_named_above_its_symptoms() {
    let diff = after(SampleSite::shop().rule(|_, _| Reply::html(500, "<h1>Back soon</h1>")));
    assert!(diff.warnings[0].contains("/ answers 500"), "{diff}");
}

#[test]
fn a_page_that_is_put_is_there_for_the_journey_too() {
    let old = record(SampleSite::shop().replace("/", "/returns", "/refunds"));
    let returns = "<!doctype html><h1>Returns</h1><p>Write to <a href=mailto:a@tea.example>us</a> to return a tea.";
    let home =
        include_str!("../../samples/shop/index.html").replace("{{origin}}", "https://tea.example");
    let new = old.edited([
        Edit::put("/", home.replace("/returns", "/new-returns")),
        Edit::put("/new-returns", returns),
    ]);
    let diff = old.diff(&new.unwrap()).unwrap();
    assert_eq!(
        kind(&diff, "journey.refund"),
        MoveKind::Improvement,
        "{diff}"
    );
}

#[test]
fn a_change_that_moves_nothing_is_listed_once() {
    let diff = after(SampleSite::shop().replace("/", "<h1>", "<h1 class=big>"));
    assert_eq!(
        (
            diff.moves.len(),
            diff.quiet
                .iter()
                .map(|change| change.url.as_str())
                .collect::<Vec<_>>()
        ),
        (0, vec!["https://tea.example/"])
    );
}

#[test]
fn the_recordings_own_differences_are_no_regression() {
    assert_eq!(
        kind(
            &after(SampleSite::shop().reply("/llms.txt", Reply::stall())),
            "llms-txt"
        ),
        MoveKind::Coverage
    );
    assert_eq!(
        kind(
            &after(SampleSite::shop().reply("/about", Reply::html(429, "Wait"))),
            "ssr-inner"
        ),
        MoveKind::Coverage
    );
    assert_eq!(
        kind(
            &after(SampleSite::shop().rule(|_, reply| Reply {
                delay: std::time::Duration::from_secs(3),
                ..reply
            })),
            "ttfb"
        ),
        MoveKind::Timing
    );
    assert_eq!(
        kind(
            &after(SampleSite::shop().replace("/", "<nav>", "<nav><a href=/terms>Terms</a>")),
            "ssr-inner"
        ),
        MoveKind::Coverage
    );
    assert_eq!(
        kind(
            &after(SampleSite::shop().replace("/", "<img", "<i")),
            "img-alt"
        ),
        MoveKind::Applicability
    );
    let mut no_journey = SHOP.clone();
    no_journey.meta.options.journey = false;
    let diff = SHOP.diff(&no_journey).unwrap();
    assert!(
        diff.regressions().next().is_none() && diff.warnings[0].contains("--journey: on, then off"),
        "{diff}"
    );
}

#[test]
fn what_the_site_takes_out_of_reach_is_a_regression() {
    assert_eq!(
        kind(
            &after(SampleSite::shop().reply(
                "/llms.txt",
                Reply::html(403, "").header("cf-mitigated", "challenge")
            )),
            "llms-txt"
        ),
        MoveKind::Regression
    );
    let gated = SHOP.diff(&record(SampleSite::brochure())).unwrap();
    assert_eq!(
        [
            kind(&gated, "openapi"),
            kind(&gated, "product-facts"),
            kind(&gated, "journey.cart")
        ],
        [MoveKind::Regression; 3]
    );
    assert_adds_up(&gated);
}

#[test]
fn losing_the_products_is_a_regression_even_where_home_does_better() {
    let bare =
        || SampleSite::shop().replace("/products/oolong", "application/ld+json", "text/plain");
    let emptied = ["/products/oolong", "/products/sencha", "/products/assam"]
        .into_iter()
        .fold(bare(), SampleSite::remove);
    assert_eq!(
        kind(&record(bare()).diff(&record(emptied)).unwrap(), "jsonld"),
        MoveKind::Regression
    );
}

#[test]
fn a_forgotten_credential_is_no_regression() {
    let mut admitted = SHOP.clone();
    admitted.meta.options.header_names = vec!["authorization".to_owned()];
    let refused = record(SampleSite::shop().rule(|_, _| Reply::html(401, "Who?")));
    assert_eq!(admitted.diff(&refused).unwrap().regressions().count(), 0);
    assert!(refused.score().unwrap().warnings[0].contains("Give credentials with -H"));
}

#[test]
fn a_sampled_page_that_was_renamed_gives_way_to_its_successor() {
    let mut renamed = record(
        SampleSite::shop()
            .remove("/about")
            .put("/story", &"<p>Our story. ".repeat(50))
            .replace("/", "\"/about", "\"/story"),
    );
    let gone = SHOP.edited([Edit::drop("/about")]).unwrap();
    for exchange in gone.exchanges.values() {
        if exchange.key.url.path() == "/about" {
            renamed.insert(exchange.clone());
        }
    }
    renamed.meta.options.like = Some(crate::cassette::Sample {
        inner: vec!["/about".to_owned()],
        products: Vec::new(),
    });
    assert_eq!(
        renamed
            .score()
            .unwrap()
            .ari
            .check("ssr-inner")
            .unwrap()
            .result,
        crate::State::Pass
    );
}

#[test]
fn an_index_file_is_its_folder_and_an_unread_path_is_named() {
    let edited = SHOP
        .edited([
            Edit::put("/index.html", "<h1>Tea</h1>"),
            Edit::put("/llm.txt", "# Tea"),
        ])
        .unwrap();
    let diff = SHOP.diff(&edited).unwrap();
    assert_eq!(kind(&diff, "title"), MoveKind::Regression);
    assert!(
        diff.warnings.iter().any(|warning| warning.contains("No check asks for these: https://tea.example/llm.txt"))
    );
}

#[test]
fn a_verdict_is_a_move() {
    let mut judged = SHOP.clone();
    judged
        .set_verdict(
            Persona::Assistant,
            JourneyVerdict::Partial,
            Some("wrong size"),
            None,
        )
        .unwrap();
    let diff = SHOP.diff(&judged).unwrap();
    assert_eq!(
        (
            &*diff.moves[0].id,
            diff.moves[0].points,
            diff.readiness.after
        ),
        ("verdict", -25.0, Some(75))
    );
}

#[test]
fn two_unrelated_large_pages_give_a_short_diff() {
    let page = |seed: usize| {
        SampleSite::shop().put(
            "/",
            &format!(
                "<html><title>Page {seed}</title>{}",
                (0..20_000)
                    .map(|n| format!("<p class=c{}>{}</p>", n * seed % 9973, "tea ".repeat(20)))
                    .collect::<String>()
            ),
        )
    };
    let only_browser = |site: SampleSite| {
        record(site.rule(|request, reply| {
            if request.header("user-agent").contains("Chrome/155") {
                reply
            } else {
                Reply::stall()
            }
        }))
    };
    assert!(
        only_browser(page(7))
            .diff(&only_browser(page(11)))
            .unwrap()
            .to_string()
            .len()
            < 4000
    );
}

#[test]
fn an_edit_proves_a_fix_and_says_what_it_cannot_see() {
    let broken = record(SampleSite::shop().remove("/llms-full.txt").header(
        "/",
        "x-robots-tag",
        "noindex",
    ));
    let fixed = broken
        .edited([
            Edit::put("/llms-full.txt", "Tea. ".repeat(50)),
            Edit::header("X-Robots-Tag", ""),
        ])
        .unwrap();
    let diff = broken.diff(&fixed).unwrap();
    assert_eq!(
        diff.moves
            .iter()
            .map(|moved| (&*moved.id, moved.kind))
            .collect::<Vec<_>>(),
        [
            ("indexable", MoveKind::Improvement),
            ("llms-full", MoveKind::Improvement),
            ("page.indexable", MoveKind::Improvement),
            ("page.listed", MoveKind::Applicability)
        ]
    );
    assert!(fixed.score().unwrap().warnings[0].contains("edited"));
    let elsewhere = SHOP
        .edited([Edit::put(
            "/robots.txt",
            "User-agent: *\nSitemap: https://tea.example/new.xml",
        )])
        .unwrap();
    let warnings = SHOP.diff(&elsewhere).unwrap().warnings;
    assert!(warnings.concat().contains("https://tea.example/new.xml"));
}
