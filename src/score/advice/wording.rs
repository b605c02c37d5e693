//! A check's words, as they fit the site and the shopper. Reports and diffs both take them from here.

use super::catalog::{self, action, title, why};
use crate::cassette::Persona;
use crate::report::outcome::Outcome;
use crate::report::{Rubric, Source, State};
use crate::score::rubrics::readiness::PROTOCOL_STEPS;
use crate::site::Site;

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

/// What is wrong with one page and with several, for each check on pages. The gravest comes first.
const PAGE_HARMS: [(&str, &str, &str); 22] = [
    ("page.served", "is not served", "are not served"),
    (
        "page.robots",
        "is closed to agents by robots.txt",
        "are closed to agents by robots.txt",
    ),
    (
        "page.agents",
        "is refused to agents",
        "are refused to agents",
    ),
    ("page.indexable", "is noindex", "are noindex"),
    ("page.content", "lost content", "lost content"),
    (
        "page.text",
        "is empty without scripts",
        "are empty without scripts",
    ),
    ("page.links", "has dead links", "have dead links"),
    (
        "page.product",
        "has no clear price or stock",
        "have no clear price or stock",
    ),
    (
        "page.feed",
        "disagrees with the feed",
        "disagree with the feed",
    ),
    (
        "page.markdown",
        "has no faithful twin",
        "have no faithful twin",
    ),
    (
        "page.size",
        "is too long for one fetch",
        "are too long for one fetch",
    ),
    (
        "page.charset",
        "has a wrong or missing encoding",
        "have a wrong or missing encoding",
    ),
    (
        "page.title",
        "has no title of its own",
        "have no title of their own",
    ),
    (
        "page.canonical",
        "has no sound canonical",
        "have no sound canonical",
    ),
    (
        "page.anchors",
        "links to a missing anchor",
        "link to missing anchors",
    ),
    (
        "page.listed",
        "is not in the sitemap",
        "are not in the sitemap",
    ),
    (
        "page.lang",
        "has a wrong or missing language",
        "have a wrong or missing language",
    ),
    ("page.jsonld", "has broken JSON-LD", "have broken JSON-LD"),
    (
        "page.description",
        "has no description",
        "have no description",
    ),
    ("page.h1", "has no top heading", "have no top heading"),
    (
        "page.assets",
        "lacks an image, style or script",
        "lack images, styles or scripts",
    ),
    (
        "page.content-start",
        "starts its content late",
        "start their content late",
    ),
];

/// What is wrong with so many pages that fail a check, as in `are noindex`.
pub(crate) fn page_harm(id: &str, pages: usize) -> &'static str {
    match PAGE_HARMS.get(gravity(id)) {
        Some((_, one, _)) if pages == 1 => one,
        Some((_, _, several)) => several,
        None if pages == 1 => "breaks a rule",
        None => "break a rule",
    }
}

/// The place of a check among those on pages, from the gravest. Every other check comes after them.
pub(crate) fn gravity(id: &str) -> usize {
    let place = PAGE_HARMS.iter().position(|(own, ..)| *own == id);
    place.unwrap_or(PAGE_HARMS.len())
}

/// A check's own fix is for a site that lacks the thing. These are for one that has it with gaps.
const PARTIAL_FIXES: [(&[&str], &str); 4] = [
    (
        &[
            "openapi",
            "api-catalog",
            "oauth-protected-resource",
            "oauth-as",
            "mcp-card",
            "a2a-card",
            "agent-skills",
            "ard",
            "agents-json",
            "agent-permissions",
            "pap",
            "acp-profile",
            "ucp-profile",
        ],
        "The document is served. Add what it lacks.",
    ),
    (
        &["sitemap"],
        "Add a `Sitemap:` line with its full URL to robots.txt.",
    ),
    (
        &["site-search"],
        "Make the search a form that sends a GET, to a page that shows the results without scripts.",
    ),
    (
        &["og-tags"],
        "Add the `<meta property=\"og:…\">` tags that it lacks.",
    ),
];
const SERVER_ERROR_FIX: &str =
    "The server fails on this request. Find the error in its log, and mend that first.";

/// The answer that a check failed on, if the server was at fault.
pub(super) fn server_error<'a>(
    sources: impl IntoIterator<Item = &'a Source>,
) -> Option<&'a Source> {
    // A crawler that alone gets an error is being refused.
    let is_crawlers = |source: &Source| {
        (source.agent.as_ref()).is_some_and(|agent| agent.starts_with("crawler:"))
    };
    (sources.into_iter().next()).filter(|source| source.status >= Some(500) && !is_crawlers(source))
}

/// A fix for the fault that was found, where the check's own would not fit it.
pub(crate) fn fitting_fix<'a>(
    id: &str,
    state: Outcome,
    sources: impl IntoIterator<Item = &'a Source>,
) -> Option<&'static str> {
    // A challenge often comes with a 503.
    let is_about_walls = [
        "no-captcha",
        "no-gate",
        "no-edge-block",
        "authentication.bot_block",
    ]
    .contains(&id);
    if server_error(sources).is_some() && !is_about_walls {
        return Some(SERVER_ERROR_FIX);
    }
    let (_, fix) = PARTIAL_FIXES.iter().find(|(ids, _)| ids.contains(&id))?;
    (state == State::Partial.into()).then_some(fix)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SiteKind {
    /// It sells, or the recording can't tell.
    MaybeShop,
    NoShop,
}

impl SiteKind {
    /// A site under a path can't show that its host has no cart. It has no products of its own, and that is enough.
    pub fn of(site: &Site) -> Self {
        let has_no_products = site.home().is_ok() && site.shop.subject().is_ok();
        match site.shop_sign() {
            Err(why) if why.is_absent() || has_no_products => Self::NoShop,
            _ => Self::MaybeShop,
        }
    }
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
