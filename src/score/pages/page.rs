//! What is kept of a page once it is judged and dropped.

use std::sync::Arc;

use url::Url;

use crate::cassette::{Agent, Exchange, Key};
use crate::checks::Target;
use crate::checks::pages::PREREQUISITE;
use crate::checks::rules::is_rule_id;
use crate::formats::FastMap;
use crate::report::{Product, State};
use crate::score::results::{CheckResult, Results};
use crate::site::{
    Anchors, Answer, Cite, CrawledPage, EditSummary, PageId, PageSummary, Parsed, ProductPage,
    Reason, Unavailable, path_of,
};

#[derive(Clone)]
pub(crate) struct JudgedPage {
    pub url: Url,
    pub id: PageId,
    pub template: String,
    pub kind: PageKind,
    /// The answers on the way to it, and the last one.
    pub chain: Vec<Arc<Exchange>>,
    pub twin: Option<Arc<Exchange>>,
    /// The page that it redirects to, if that one is served.
    pub redirects_to: Option<PageId>,
    /// The recorded page of which it is only another spelling, as `/x` may be of `/x/`.
    pub duplicate_of: Option<PageId>,

    /// Those of the site checks, and then those of the rules.
    pub results: Results,
    pub product: Option<Box<Product>>,
    /// It answers 200, and is an error page or the site's catch-all.
    pub soft_404: Option<Arc<Unavailable>>,
    /// The recorded pages that it links to, by their numbers.
    pub links: Arc<[u32]>,
    pub summary: PageSummary,
    /// Kept if a recording that it was judged with has other bytes for it.
    pub edit_summary: Option<EditSummary>,
    /// It is noindex, and most of the site is not.
    pub is_noindex: bool,
    pub anchors: Option<Arc<Anchors>>,
    /// The anchors that it links on pages whose anchors were not known yet: each page's number, and the hash of the anchor.
    pub anchor_links: Vec<(u32, u64)>,
}

/// What a page is, which splits the top level of a site with flat URLs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PageKind {
    Product,
    Article,
    Listing,
    Other,
    /// A download or a feed at an address that looked like a page's. No check covers it.
    NoPage,
}

impl JudgedPage {
    pub(super) fn of(
        page: &CrawledPage<'_>,
        mut results: Results,
        template: String,
        numbers: &FastMap<PageId, u32>,
    ) -> Self {
        let id = PageId::of(&page.fetch.url);
        let served = page.content.as_ref().ok();
        let scope = &page.site.scope;
        let mut links = Vec::new();
        let mut anchor_links = Vec::new();
        let linked = served.into_iter().flat_map(|answer| answer.page().links());
        for link in linked.filter(|link| scope.contains(&link.url)) {
            let Some(&number) = numbers.get(&scope.target_of(link)) else {
                continue;
            };
            links.push(number);
            let is_unjudged = |_: &u64| link.id != id && !page.site.anchors.contains_key(&link.id);
            let unjudged = link.anchor_hash.filter(is_unjudged);
            anchor_links.extend(unjudged.map(|hash| (number, hash)));
        }
        let canonical = served
            .into_iter()
            .flat_map(|answer| answer.related("canonical", None))
            .filter(|(url, _)| scope.contains(url));
        links.extend(canonical.filter_map(|(url, _)| numbers.get(&scope.page_id(&url))));
        links.sort_unstable();
        links.dedup();
        // The results are kept for every page, and have room for more than they hold.
        results.0.shrink_to_fit();
        anchor_links.sort_unstable();
        anchor_links.dedup();
        let product = served
            .filter(|_| page.is_product)
            .map(|answer| ProductPage::new(answer.clone()));
        let soft_404 = page
            .content
            .as_ref()
            .err()
            .filter(|unavailable| unavailable.reason == Reason::SoftNotFound);
        Self {
            url: page.fetch.url.clone(),
            template,
            kind: kind_of(page),
            chain: page.fetch.exchanges(),

            twin: page
                .twin
                .as_ref()
                .ok()
                .map(|twin| Arc::clone(twin.exchange())),
            redirects_to: redirect_target(page),
            duplicate_of: None,

            results,
            product: product.map(|product| Box::new(Product::of(&product))),
            soft_404: soft_404.map(|unavailable| Arc::new(unavailable.clone())),
            summary: served
                .filter(|answer| answer.is_page() || answer.is_markdown())
                .map(summary_of)
                .unwrap_or_default(),
            anchors: served
                .filter(|answer| answer.is_html())
                .map(|answer| Arc::new(Anchors::of(answer))),
            edit_summary: None,
            is_noindex: false,
            anchor_links,
            links: links.into(),
            id,
        }
    }

    /// The page in a later recording that has every page of the site, and not this one.
    pub fn vanished(&self) -> Self {
        let why = format!(
            "{} is gone: the site neither has nor links it any more",
            path_of(&self.url)
        );
        let cite = Cite::Unanswered(Box::new(Key::get(Agent::Browser, self.url.clone())));
        let verdict = Unavailable::absent(why).at(cite).into();
        Self {
            results: Results::from_iter([CheckResult::unweighted(
                PREREQUISITE.id,
                Target::Page,
                verdict,
            )]),
            chain: Vec::new(),
            twin: None,
            redirects_to: None,
            product: None,
            ..self.clone()
        }
    }

    /// Its results without the rules'.
    pub fn site_results(&self) -> impl Iterator<Item = &CheckResult> {
        self.results.iter().filter(|result| !is_rule_id(&result.id))
    }

    pub fn result(&self, id: &str) -> Option<&CheckResult> {
        self.results.get(id, Target::Page)
    }

    pub fn is_served(&self) -> bool {
        self.result(PREREQUISITE.id)
            .is_some_and(|result| result.state() == State::Pass)
    }

    /// Whether it is served at its own address.
    pub fn has_content(&self) -> bool {
        self.is_served() && self.redirects_to.is_none()
    }

    /// Whether it counts as one of the site's pages. A dead link doesn't, nor does another spelling of a page.
    pub fn is_counted(&self) -> bool {
        let state = self.result(PREREQUISITE.id).map(CheckResult::state);
        matches!(state, Some(State::Pass | State::Inconclusive)) && self.duplicate_of.is_none()
    }

    /// Its template by its URL alone, without what the page is.
    pub fn pattern(&self) -> &str {
        self.template.split(' ').next().unwrap_or_default()
    }

    /// Its last answer, to be parsed again.
    pub fn answer(&self) -> Option<Answer> {
        Parsed::default().answer(self.chain.last()?)
    }

    /// The hash of all the text that it shows, for which it may be parsed again.
    pub fn shown_hash(&self) -> Option<u64> {
        let read = || Some(EditSummary::of(self.answer()?.page()));
        Some(self.edit_summary.clone().or_else(read)?.shown_hash)
    }

    /// The status of the last answer.
    pub fn status(&self) -> Option<u16> {
        Some(self.chain.last()?.response()?.status)
    }
}

fn summary_of(answer: &Answer) -> PageSummary {
    let canonical = answer.related("canonical", None).into_iter().next();
    PageSummary {
        canonical: canonical
            .map(|(url, _)| PageId::of(&url))
            .filter(|id| *id != PageId::of(answer.url())),
        ..answer.summary().clone()
    }
}

/// The page that it redirects to, if that one is served.
pub(super) fn redirect_target(page: &CrawledPage<'_>) -> Option<PageId> {
    let target = PageId::of(page.content.as_ref().ok()?.url());
    (target != PageId::of(&page.fetch.url) && !only_gains_a_session(page)).then_some(target)
}

fn only_gains_a_session(page: &CrawledPage<'_>) -> bool {
    page.site.scope.page_id(page.fetch.final_url()) == PageId::of(&page.fetch.url)
}

fn kind_of(page: &CrawledPage<'_>) -> PageKind {
    if page.fetch.answer().is_some_and(Answer::is_download) {
        return PageKind::NoPage;
    }
    let Ok(answer) = &page.content else {
        return PageKind::Other;
    };
    if !answer.is_page() {
        return PageKind::NoPage;
    }
    let html = answer.page();
    let articles = html.dom.all("article").count();
    if page.is_product {
        PageKind::Product
    } else if articles > 3
        || html
            .markup()
            .of_type(&["CollectionPage", "ItemList"])
            .is_some()
    {
        PageKind::Listing
    } else if html
        .markup()
        .of_type(&["Article", "BlogPosting", "NewsArticle", "TechArticle"])
        .is_some()
        || (articles == 1
            && html
                .meta("og:type")
                .is_some_and(|(_, kind)| kind == "article"))
    {
        PageKind::Article
    } else {
        PageKind::Other
    }
}
