//! Every check, of a site, a page or a journey step. A check is a pure function, with its documentation beside it.
//!
//! What a check counts for is not said here: `rubrics` lists the checks with their weights.

pub(crate) mod access;
pub(crate) mod commerce;
pub(crate) mod data;
pub(crate) mod discovery;
pub(crate) mod interfaces;
pub(crate) mod pages;
pub(crate) mod render;
pub(crate) mod rules;
pub(crate) mod shopping;
pub(crate) mod structure;
pub(crate) mod trust;
mod verdict;

use std::ops::Deref;

pub(crate) use self::verdict::Verdict;
use crate::cassette::Persona;
use crate::report::Severity;
use crate::site::journey::Journey;
use crate::site::{Answer, CrawledPage, Known, Parsed, Scope, Site, SiteOutline, Unavailable};

pub(crate) struct Check {
    /// Permanent: scripts and baselines name it.
    pub id: &'static str,
    /// What holds when it passes.
    pub title: &'static str,
    pub rule: &'static str,
    pub why: &'static str,
    pub fix: &'static str,
    pub judge: Judge,
}

/// A check's function, by its scope. `?` on something absent fails the check, and on something unknown makes it
/// inconclusive.
#[derive(Clone, Copy)]
pub(crate) enum Judge {
    Site(fn(&Site) -> Known<Verdict>),
    Page(fn(&PageView<'_>) -> Known<Verdict>),
    Step(fn(&Site, &Journey) -> Known<Verdict>),
    /// A recorded page, with its twin and what is known of the rest of the site.
    CrawledPage(fn(&CrawledPage<'_>) -> Known<Verdict>),
    /// The site's lists of pages, with which of those are broken.
    Outline(fn(&SiteOutline, &Parsed) -> Known<Verdict>),
}

/// What a rubric applies a check to. It names a role and not a URL, so that two recordings' results line up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Target {
    Site,
    Home,
    /// The first product page that is in stock, or else home.
    Subject,
    Journey(Persona),
}

/// The page that a page check judges. It dereferences to the page's answer.
pub(crate) struct PageView<'a> {
    pub answer: &'a Answer,
    pub scope: &'a Scope,
}

impl Deref for PageView<'_> {
    type Target = Answer;

    fn deref(&self) -> &Answer {
        self.answer
    }
}

impl PageView<'_> {
    /// How messages name the page.
    pub fn name(&self) -> &str {
        if *self.url() == self.scope.home {
            "home"
        } else {
            self.path()
        }
    }
}

impl Check {
    pub fn evaluate(&self, site: &Site, target: Target) -> Verdict {
        let on_page = |judge: fn(&PageView<'_>) -> Known<Verdict>, answer: Known<&Answer>| {
            judge(&PageView {
                answer: answer?,
                scope: &site.scope,
            })
        };
        let verdict = match (self.judge, target) {
            (Judge::Site(judge), _) => judge(site),
            (Judge::CrawledPage(_) | Judge::Outline(_), _) => Err(out_of_scope()),
            (Judge::Page(judge), Target::Subject) => on_page(judge, site.subject()),
            (Judge::Page(judge), _) => on_page(judge, site.home()),
            (Judge::Step(judge), Target::Journey(persona)) => on_journey(judge, site, persona),
            (Judge::Step(judge), _) => on_journey(judge, site, Persona::Browser),
        };
        verdict.unwrap_or_else(Verdict::from)
    }

    pub fn evaluate_page(&self, page: &CrawledPage<'_>) -> Verdict {
        let verdict = match self.judge {
            Judge::Page(judge) => page.answer().and_then(|answer| {
                judge(&PageView {
                    answer,
                    scope: &page.site.scope,
                })
            }),
            Judge::CrawledPage(judge) => judge(page),
            _ => Err(out_of_scope()),
        };
        verdict.unwrap_or_else(Verdict::from)
    }

    pub fn evaluate_outline(&self, site: &SiteOutline, parsed: &Parsed) -> Verdict {
        let verdict = match self.judge {
            Judge::Outline(judge) => judge(site, parsed),
            _ => Err(out_of_scope()),
        };
        verdict.unwrap_or_else(Verdict::from)
    }
}

/// For a check that is listed where its scope can't be had. The test of each check's states finds that out.
fn out_of_scope() -> Unavailable {
    Unavailable::not_applicable("the check is of another scope")
}

fn on_journey(
    judge: fn(&Site, &Journey) -> Known<Verdict>,
    site: &Site,
    persona: Persona,
) -> Known<Verdict> {
    let journey = site
        .journey(persona)
        .ok_or_else(|| Unavailable::unrecorded("no journey was recorded"))?;
    if site.is_api_only() {
        let why = "the merchant sells through UCP, and has no home page to start from";
        return Err(Unavailable::hidden(why).at(site.home.cite()));
    }
    // A wall in front of home leaves it open whether this is a shop, but it is the journey's failure either way.
    if let Some(no_shop) = site.shop_sign().err().filter(Unavailable::is_absent) {
        return Err(no_shop.absent_as_hidden());
    }
    judge(site, journey).or_else(|unavailable| Verdict::stopped(Severity::High, &unavailable))
}
