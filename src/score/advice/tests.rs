//! That the fixes are the right ones, and that their gains come true.

use proptest::prelude::*;

use super::fixes;
use crate::report::Rubric;
use crate::score::Judged;
use crate::score::rubrics::ari::arithmetic::AriSheet;
use crate::score::rubrics::readiness::{self, arithmetic::as_float};
use crate::testkit::fixture::{Reply, SampleSite, record, seeded};

/// A way to break the sample shop, and the one check that it fails on that check's rubric.
type Breakage = (&'static str, fn(SampleSite) -> SampleSite);

const BREAKAGES: [Breakage; 7] = [
    ("journey.cart", refuse_the_assistants_cart),
    ("journey.checkout", |site| {
        site.reply("/checkout", Reply::redirect(302, "/account/login"))
    }),
    ("journey.cart", |site| {
        site.reply("/cart/add", Reply::html(500, "<h1>Server error</h1>"))
    }),
    ("journey.refund", |site| site.remove("/returns")),
    ("indexable", |site| {
        site.header("/", "x-robots-tag", "noindex")
    }),
    ("snippets-allowed", |site| {
        site.replace("/", "max-snippet:-1", "nosnippet")
    }),
    ("web-bot-auth", |site| {
        site.remove("/.well-known/http-message-signatures-directory")
    }),
];

fn refuse_the_assistants_cart(site: SampleSite) -> SampleSite {
    site.rule(|request, reply| {
        if request.path() == "/cart/add" && request.header("user-agent").contains("ChatGPT-User") {
            Reply::html(403, "<h1>Forbidden</h1>")
        } else {
            reply
        }
    })
}

/// The shop lacks some files, so that ARI-100 is under its cap and a fix has something to gain.
fn judged<'a>(breakages: impl Iterator<Item = &'a Breakage>) -> Judged {
    let files = [
        "/llms.txt",
        "/llms-full.txt",
        "/AGENTS.md",
        "/sitemap.md",
        "/openapi.json",
    ];
    let shop = files
        .into_iter()
        .fold(SampleSite::shop(), SampleSite::remove);
    Judged::replay(&record(
        breakages.fold(shop, |site, (_, apply)| apply(site)),
    ))
}

fn unrounded_score(judged: &Judged, rubric: &str) -> f64 {
    if rubric == Rubric::Ari.title() {
        let sheet = AriSheet::of(&judged.results);
        sheet.exact_core() + f64::from(sheet.bonus())
    } else {
        let sheet = readiness::sheet(&judged.results, &judged.cassette.meta);
        as_float(sheet.total().unwrap().score)
    }
}

proptest! {
    #![proptest_config(seeded(4))]

    /// Each fix is made on the site itself, which is then recorded and scored again.
    #[test]
    fn a_stated_gain_is_what_the_score_rises_by(chosen in prop::sample::subsequence(BREAKAGES.to_vec(), 3..6)) {
        let before = judged(chosen.iter());
        let report = before.report().unwrap();
        let mut fixes = fixes(&report);
        fixes.retain(|fix| chosen.iter().any(|(id, _)| *id == fix.id));
        prop_assert!(!fixes.is_empty());
        for fix in fixes {
            let after = judged(chosen.iter().filter(|(id, _)| *id != fix.id));
            let rise = unrounded_score(&after, fix.rubric) - unrounded_score(&before, fix.rubric);
            let hides_a_fault = fix.hides_later_steps && fix.id == "journey.cart" && chosen.iter().any(|(id, _)| *id == "journey.checkout");
            let holds = if hides_a_fault { rise < fix.gain } else { (rise - fix.gain).abs() < 0.006 };
            prop_assert!(holds, "{} promised {} and gained {rise}", fix.id, fix.gain);
        }
    }
}

#[test]
fn a_step_that_one_shopper_never_reaches_gains_nothing_yet() {
    let report = judged(BREAKAGES[..2].iter()).report().unwrap();
    let steps: Vec<(&str, f64)> = (fixes(&report).iter())
        .filter(|fix| fix.id.starts_with("journey."))
        .map(|fix| (fix.id, fix.gain))
        .collect();
    assert_eq!(steps, [("journey.cart", 22.5), ("journey.checkout", 0.0)]);
}

#[test]
fn what_is_accepted_or_only_follows_from_the_cart_is_no_fix() {
    let report = record(SampleSite::shop_after_bad_deploy()).score().unwrap();
    let offers = |report, id| fixes(report).iter().any(|fix| fix.id == id);
    let accepting = report
        .clone()
        .accepting(&[("indexable".to_owned(), "staging".to_owned())].into());
    assert!(offers(&report, "indexable") && !offers(&accepting, "indexable"));
    assert!(
        offers(&report, "journey.cart")
            && !offers(&report, "add-to-cart")
            && !offers(&report, "guest-checkout")
    );
}

#[test]
fn each_check_on_pages_has_words_for_its_harm() {
    for check in crate::checks::pages::PAGE_CHECKS.iter() {
        assert_ne!(
            super::page_harm(check.id, 1),
            super::page_harm("rule.own", 1),
            "{}",
            check.id
        );
    }
}
