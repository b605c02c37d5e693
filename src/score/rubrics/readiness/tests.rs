//! The rubric as a whole. Each check's cases stand beside it.

use proptest::prelude::*;

use crate::testkit::fixture::findings::*;
use crate::testkit::fixture::seeded;

#[test]
fn the_sample_shop_scores_100_with_nothing_skipped() {
    let report = readiness(shop());
    let flawed = report
        .checks
        .iter()
        .filter(|check| check.score.is_none() || (!check.advisory && !check.findings.is_empty()));
    assert_eq!(
        flawed
            .map(|check| (check.id, check.evidence()))
            .collect::<Vec<_>>(),
        []
    );
    assert_eq!(
        (report.score, report.status, report.checks.len()),
        (Some(100), Status::Pass, 23 + 2 * 9)
    );
}

#[test]
fn the_brochure_is_told_that_it_is_no_shop() {
    let report = readiness(SampleSite::brochure());
    assert!(report.notes[0].contains("not a shop"));
    for id in [
        "discovery.product_page",
        "discovery.merchant-feed",
        "discovery.ucp_profile",
        "truth.price",
        "journey.cart",
    ] {
        assert!(
            check(&report, id)
                .reason
                .as_ref()
                .is_some_and(|reason| reason.contains("not a shop")),
            "{id}"
        );
    }
    assert_eq!(
        report
            .stages
            .iter()
            .filter(|stage| stage.score.is_some())
            .count(),
        1
    );
}

/// In the order in which they are made, so that a graver break of a page overrides a milder one.
const BREAKS: [fn(SampleSite) -> SampleSite; 16] = [
    |site| site.remove(UCP),
    |site| {
        site.replace(
            "/checkout",
            "<label>Card number <input name=\"card_number\"></label>",
            "<input name=cvc>",
        )
    },
    |site| scripted(site, "/checkout"),
    |site| site.reply("/checkout", Reply::redirect(302, LOGIN)),
    |site| site.reply("/checkout", error(500)),
    |site| site.replace("/cart", "{{cart}}", ""),
    |site| site.header("/cart/add", "set-cookie", ""),
    |site| site.reply("/cart/add", error(500)),
    |site| site.reply("/cart", error(500)),
    |site| site.replace(LOGIN, "</main>", CAPTCHA),
    |site| site.reply(LOGIN, error(500)),
    |site| site.remove("/returns"),
    |site| on_every_product(site, "application/ld+json", "text/plain"),
    |site| on_every_product(site, "€", "No. "),
    |site| {
        site.rule(|request, reply| {
            if request.path().starts_with("/products/") {
                error(500)
            } else {
                reply
            }
        })
    },
    |site| refusing(site, "ChatGPT-User"),
];

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn breaking_one_more_step_never_raises_the_score(
        broken in prop::collection::btree_set(0..BREAKS.len(), 0..4),
        one_more in 0..BREAKS.len(),
        has_skipped_steps: bool,
    ) {
        // A step that a break brings back into the score is the likeliest to raise it.
        let start = || match has_skipped_steps {
            true => edit("/", "<a href=\"/account/login\">Sign in</a>", "").replace(UCP, "payment_handlers", "other"),
            false => shop(),
        };
        let score = |broken: &std::collections::BTreeSet<usize>| {
            readiness(broken.iter().fold(start(), |site, &index| BREAKS[index](site))).score.unwrap()
        };
        let mut worse = broken.clone();
        worse.insert(one_more);
        prop_assert!(score(&worse) <= score(&broken));
    }
}
