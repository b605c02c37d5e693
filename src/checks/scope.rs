//! What a check is given. Its scope is in its type, so a list can't hold a check that it has nothing to give to.

use std::ops::Deref;

use super::Verdict;
use crate::cassette::Persona;
use crate::report::Severity;
use crate::site::journey::Journey;
use crate::site::{Answer, CrawledPage, Known, Parsed, Scope, Site, SiteContext, Unavailable};

/// All that the rubrics' probe found.
pub(crate) struct OfSite(pub fn(&Site) -> Known<Verdict>);
/// One page's own answer. It is never called for a page that is not served.
pub(crate) struct OfPage(pub fn(&PageView<'_>) -> Known<Verdict>);
/// One shopper's journey.
pub(crate) struct OfStep(pub fn(&Site, &Journey) -> Known<Verdict>);
/// A recorded page, with its twin and what is known of the rest of the site.
pub(crate) struct OfVisit(pub fn(&CrawledPage<'_>) -> Known<Verdict>);
/// The site's lists of pages, with which of those are broken.
pub(crate) struct OfLists(pub fn(&SiteContext, &Parsed) -> Known<Verdict>);

/// What a check is applied to. It names a role and not a URL, so that two recordings' results line up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Target {
    Site,
    Home,
    /// The first product page that is in stock, or else home.
    Subject,
    Journey(Persona),
    /// The recorded page that holds the result.
    Page,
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

/// The scopes that a rubric can serve.
pub(crate) trait InRubric: Sync {
    fn evaluate(&self, site: &Site, target: Target) -> Known<Verdict>;
}

impl InRubric for OfSite {
    fn evaluate(&self, site: &Site, _: Target) -> Known<Verdict> {
        self.0(site)
    }
}

impl InRubric for OfPage {
    fn evaluate(&self, site: &Site, target: Target) -> Known<Verdict> {
        let answer = match target {
            Target::Subject => site.subject()?,
            _ => site.home()?,
        };
        let scope = &site.scope;
        self.0(&PageView { answer, scope })
    }
}

impl InRubric for OfStep {
    fn evaluate(&self, site: &Site, target: Target) -> Known<Verdict> {
        let persona = match target {
            Target::Journey(persona) => persona,
            _ => Persona::Browser,
        };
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
        self.0(site, journey).or_else(|unavailable| Verdict::stopped(Severity::High, &unavailable))
    }
}

/// The scopes that any recorded page can serve.
pub(crate) trait OnEveryPage: Sync {
    fn evaluate(&self, page: &CrawledPage<'_>) -> Known<Verdict>;
}

impl OnEveryPage for OfPage {
    fn evaluate(&self, page: &CrawledPage<'_>) -> Known<Verdict> {
        self.0(&PageView {
            answer: page.answer()?,
            scope: &page.site.scope,
        })
    }
}

impl OnEveryPage for OfVisit {
    fn evaluate(&self, page: &CrawledPage<'_>) -> Known<Verdict> {
        self.0(page)
    }
}
