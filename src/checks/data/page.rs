//! JSON-LD that says what a page is, and who owns it.

use crate::checks::verdict::{
    Verdict, fail, not_applicable, partial_or_fail, pass, pass_or_partial, presence, verdict,
};
use crate::checks::{Check, Harm, OfPage, OfSite, PageView};
use crate::formats::prose::{count, list};
use crate::report::State;
use crate::site::extract::page::markup::{Markup, Thing};
use crate::site::{Known, Site};

pub(crate) const JSONLD: Check<OfPage> = Check {
    id: "jsonld",
    title: "The page has JSON-LD",
    rule: "The subject page has a JSON-LD block that parses.",
    why: "It gives an agent facts that it would otherwise guess from prose.",
    fix: "Add a `<script type=\"application/ld+json\">` that describes the page.",
    severity: Harm::Error,
    judge: OfPage(jsonld),
};

fn jsonld(view: &PageView<'_>) -> Known<Verdict> {
    let blocks = &view.page().markup().blocks;
    let valid = blocks.iter().find(|block| block.fault.is_none());
    let found = valid.map(|block| view.cite_span(block.span.clone()));
    presence(found, "a JSON-LD block that parses", State::Fail, view)
}

pub(crate) const JSONLD_TYPE: Check<OfPage> = Check {
    id: "jsonld-type",
    title: "The markup says what the page is",
    rule: "The subject page's JSON-LD has a WebPage, Organization, Article, Product, Service, FAQPage, HowTo or SoftwareApplication, or a subtype of one. Partial with only other types.",
    why: "The type decides which properties an agent looks for.",
    fix: "Give the page's main thing a fitting @type.",
    severity: Harm::Error,
    judge: OfPage(jsonld_type),
};

fn jsonld_type(view: &PageView<'_>) -> Known<Verdict> {
    let path = view.path();
    let things = view.page().markup().things();
    let typed = things.filter(|thing| thing.is_json_ld() && !thing.types().is_empty());
    match typed.min_by_key(|thing| !thing.describes_a_page()) {
        Some(thing) => verdict(
            pass_or_partial(thing.describes_a_page()),
            format!("{path} is marked up as {}", list(thing.types())),
            view.cite_span(thing.span()),
        ),
        None => fail(format!("{path} has no JSON-LD with a type"), view.cite()),
    }
}

pub(crate) const ORG_ENTITY: Check<OfSite> = Check {
    id: "org-entity",
    title: "The owner is marked up",
    rule: "The subject page or home marks up an Organization of any subtype, or a Person, with sameAs. Partial without sameAs. A brand, a sponsor, a reviewer or a person named only as an author doesn't count.",
    why: "sameAs ties the site to profiles that an agent already knows.",
    fix: "Add an Organization whose sameAs lists your official profiles.",
    severity: Harm::Error,
    judge: OfSite(org_entity),
};

fn org_entity(site: &Site) -> Known<Verdict> {
    entity_with(site, "sameAs")
}

pub(crate) const DATES: Check<OfPage> = Check {
    id: "dates",
    title: "The markup has a date",
    rule: "The subject page's markup has datePublished or dateModified. Otherwise partial.",
    why: "Agents prefer what they can tell is current.",
    fix: "Add dateModified to the page's markup.",
    severity: Harm::Warning,
    judge: OfPage(dates),
};

fn dates(view: &PageView<'_>) -> Known<Verdict> {
    let found = view.cite_markup_with(&["datePublished", "dateModified"]);
    presence(found, "datePublished or dateModified", State::Partial, view)
}

pub(crate) const BREADCRUMB: Check<OfPage> = Check {
    id: "breadcrumb",
    title: "The markup has breadcrumbs",
    rule: "The subject page's markup has a BreadcrumbList.",
    why: "It shows where the page stands in the site.",
    fix: "Add a BreadcrumbList from home to the page.",
    severity: Harm::Warning,
    judge: OfPage(breadcrumb),
};

fn breadcrumb(view: &PageView<'_>) -> Known<Verdict> {
    let trail = view.page().markup().of_type(&["BreadcrumbList"]);
    let found = trail.map(|thing| view.cite_span(thing.span()));
    presence(found, "a BreadcrumbList", State::Fail, view)
}

pub(crate) const FAQ_HOWTO: Check<OfPage> = Check {
    id: "faq-howto",
    title: "Questions or steps are marked up",
    rule: "The subject page's markup has an FAQPage, a HowTo or a Question. Not applicable with none.",
    why: "An agent can quote a marked-up answer as it stands.",
    fix: "Mark up questions as FAQPage, and instructions as HowTo.",
    severity: Harm::Warning,
    judge: OfPage(faq_howto),
};

fn faq_howto(view: &PageView<'_>) -> Known<Verdict> {
    optional_type(view, &["FAQPage", "HowTo", "Question"])
}

pub(crate) const REVIEWS: Check<OfPage> = Check {
    id: "reviews",
    title: "Reviews are marked up",
    rule: "The subject page's markup has an AggregateRating or a Review. Not applicable with none.",
    why: "Agents choose among similar offers by their ratings.",
    fix: "Mark up the ratings that the page shows as AggregateRating.",
    severity: Harm::Warning,
    judge: OfPage(reviews),
};

fn reviews(view: &PageView<'_>) -> Known<Verdict> {
    optional_type(view, &["AggregateRating", "Review"])
}

pub(crate) const JSONLD_VALID: Check<OfPage> = Check {
    id: "jsonld-valid",
    title: "All JSON-LD parses",
    rule: "The subject page has JSON-LD blocks, and all of them parse. Partial when only some do.",
    why: "One stray comma makes a strict reader drop the whole block.",
    fix: "Write the blocks with a JSON serializer, not a text template.",
    severity: Harm::Error,
    judge: OfPage(jsonld_valid),
};

pub(crate) fn jsonld_valid(view: &PageView<'_>) -> Known<Verdict> {
    let path = view.path();
    let blocks = &view.page().markup().blocks;
    let Some(first) = blocks.first() else {
        return fail(format!("{path} has no JSON-LD block"), view.cite());
    };
    for block in blocks {
        if let Some(fault) = &block.fault {
            let state = partial_or_fail(blocks.iter().any(|block| block.fault.is_none()));
            let evidence = format!("a JSON-LD block doesn't parse: {fault}");
            return verdict(state, evidence, view.cite_span(block.span.clone()));
        }
    }
    let blocks = count(blocks.len(), "JSON-LD block");
    let evidence = format!("{path} has {blocks}, and no fault");
    pass(evidence, view.cite_span(first.span.clone()))
}

fn optional_type(view: &PageView<'_>, types: &[&str]) -> Known<Verdict> {
    let path = view.path();
    let Some(thing) = view.page().markup().of_type(types) else {
        return not_applicable(format!("{path} has none of {}", list(types)), view.cite());
    };
    let evidence = format!("{path} has {}", list(thing.types()));
    pass(evidence, view.cite_span(thing.span()))
}

/// Judges the site's owner, as the subject page or home marks it up.
pub(crate) fn entity_with(site: &Site, property: &str) -> Known<Verdict> {
    let pages = [site.subject(), site.home()];
    let entities = pages.iter().flatten().flat_map(|answer| {
        let markup = answer.page().markup();
        let owners = markup
            .things()
            .filter(move |thing| may_be_owner(*thing, markup));
        owners.map(move |thing| (answer, thing))
    });
    let best = entities.min_by_key(|(_, thing)| !thing.has(property));
    if !best.is_some_and(|(_, thing)| thing.has(property)) {
        pages.iter().try_for_each(|page| page.clone().map(drop))?;
    }
    let Some((answer, thing)) = best else {
        let cites = pages.iter().flatten().map(|answer| answer.cite());
        return fail("no Organization or Person is marked up", cites);
    };
    let has = if thing.has(property) { "has" } else { "lacks" };
    let kind = list(thing.types());
    verdict(
        pass_or_partial(thing.has(property)),
        format!("the {kind} on {} {has} {property}", answer.path()),
        answer.cite_span(thing.span()),
    )
}

/// A brand, a sponsor or a review's author is someone else.
fn may_be_owner(thing: Thing<'_>, markup: &Markup) -> bool {
    let is_reviewer = || {
        let mut authors = markup
            .things()
            .filter(|other| other.is_a("Review"))
            .flat_map(|review| review.things("author"));
        authors.any(|author| author.index == thing.index)
    };
    match thing.under() {
        None | Some("publisher" | "mainEntity" | "about") => {
            thing.is_organization() || thing.is("Person")
        }
        Some("brand" | "manufacturer" | "sponsor" | "funder" | "memberOf" | "alumniOf") => false,
        Some(_) => thing.is_organization() && !is_reviewer(),
    }
}
