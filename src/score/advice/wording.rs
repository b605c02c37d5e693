//! A check's words, as they fit the site and the shopper. Reports and diffs both take them from here.

use super::catalog::{self, action, title, why};
use crate::cassette::Persona;
use crate::report::Rubric;
use crate::score::rubrics::readiness::PROTOCOL_STEPS;

/// The checks outside the commerce domain that only a shop can meet.
const PRODUCT_CHECKS: [&str; 5] = [
    "product-facts",
    "product-variants",
    "offer-terms",
    "page.product",
    "page.feed",
];

/// readiness-v2 is written for shops. These are the titles and fixes of the checks that any other site also gets.
const WITHOUT_A_SHOP: [(&str, &str, Option<&str>); 3] = [
    ("discovery.access", "The recording reached the site", None),
    (
        "discovery.sitemap",
        "A sitemap lists the pages",
        Some("List every page in a sitemap, and name the sitemap in robots.txt."),
    ),
    (
        "discovery.agent_policy",
        "robots.txt welcomes agents",
        Some("Leave the site open to search crawlers and user-triggered fetchers, and name them."),
    ),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SiteKind {
    /// It sells, or the recording can't tell.
    MaybeShop,
    NoShop,
}

#[derive(Clone, Copy)]
pub(crate) struct Wording {
    pub title: &'static str,
    /// Why agents care. It may be empty.
    pub why: &'static str,
    pub action: &'static str,
}

impl Wording {
    pub fn of(id: &str, persona: Persona, site: SiteKind) -> Self {
        // A step through UCP shares its id with the storefront's, and is mended elsewhere.
        let mut steps = PROTOCOL_STEPS.iter().map(|step| step.check);
        if let Some(step) = steps.find(|step| persona == Persona::Protocol && step.id == id) {
            return Self {
                title: step.title,
                why: step.why,
                action: step.fix,
            };
        }
        let usual = Self {
            title: title(id),
            why: why(id),
            action: action(id),
        };
        let is_of_readiness =
            catalog::known(id).is_some_and(|info| info.rubric == Rubric::Readiness);
        if site == SiteKind::MaybeShop || !is_of_readiness {
            return usual;
        }
        let reworded = WITHOUT_A_SHOP.iter().find(|(own, ..)| *own == id);
        Self {
            title: reworded.map_or(usual.title, |(_, title, _)| title),
            why: "",
            action: reworded
                .and_then(|(.., action)| *action)
                .unwrap_or(usual.action),
        }
    }
}

/// Whether a check that doesn't apply to a site is one that a shop would get.
pub(crate) fn is_about_selling(id: &str) -> bool {
    PRODUCT_CHECKS.contains(&id) || catalog::known(id).is_some_and(|info| info.group == "commerce")
}

/// The name of a domain of ARI-100, without the part that only a shop has.
pub(crate) fn domain_name(id: &str, name: &'static str, site: SiteKind) -> &'static str {
    if id == "commerce" && site == SiteKind::NoShop {
        "Operability"
    } else {
        name
    }
}
