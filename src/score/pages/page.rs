//! What is kept of a page once it is judged and dropped.

use std::sync::Arc;

use url::Url;

use crate::cassette::Exchange;
use crate::checks::Verdict;
use crate::checks::pages::PREREQUISITE;
use crate::checks::rules::{Ruling, is_rule_id};
use crate::report::{Product, State};
use crate::site::{Cite, CrawledPage, PageId, ProductPage, Reason, Unavailable, UnavailableKind};

pub(crate) struct JudgedPage {
    pub url: Url,
    pub id: PageId,
    pub template: String,
    pub kind: PageKind,
    /// The answers on the way to it, and the last one.
    pub chain: Vec<Arc<Exchange>>,
    /// The same for each rule that read other answers, such as those to its own client.
    rule_chains: Vec<(&'static str, Vec<Arc<Exchange>>)>,
    pub twin: Option<Arc<Exchange>>,
    /// The page that it redirects to, if that one is served.
    pub redirects_to: Option<PageId>,
    /// Those of the site checks, and then those of the rules.
    pub results: Vec<PageResult>,
    pub product: Option<Box<Product>>,
    /// It answers 200, and is an error page or the site's catch-all.
    pub soft_404: Option<Box<Unavailable>>,
    /// The recorded pages that it links to, by their numbers.
    pub links: Vec<u32>,
}

/// What a page is, which splits the top level of a site with flat URLs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PageKind {
    Product,
    Article,
    Listing,
    Other,
    /// A download or a feed at an address that looked like a page's. No check covers it.
    NoPage,
}

/// A check's verdict, without the parsed page.
#[derive(Clone)]
pub(crate) struct PageResult {
    pub id: &'static str,
    pub state: State,
    pub unavailable: Option<UnavailableKind>,
    /// Kept for every fault, and otherwise for the first page of each template that has this state.
    pub grounds: Option<Box<Grounds>>,
}

#[derive(Clone)]
pub(crate) struct Grounds {
    pub evidence: String,
    pub citations: Vec<Cite>,
}

impl PageResult {
    pub fn new(id: &'static str, verdict: Verdict) -> Self {
        let grounds = Grounds {
            citations: verdict.cites,
            evidence: verdict.evidence,
        };
        Self {
            id,
            state: verdict.state,
            unavailable: verdict.unavailable,
            grounds: Some(Box::new(grounds)),
        }
    }

    pub fn citations(&self) -> &[Cite] {
        self.grounds
            .as_ref()
            .map_or(&[], |grounds| &grounds.citations)
    }

    pub fn evidence(&self) -> &str {
        self.grounds
            .as_ref()
            .map_or("", |grounds| &grounds.evidence)
    }
}

impl JudgedPage {
    pub(super) fn of(
        page: &CrawledPage<'_>,
        verdicts: Vec<(&'static str, Verdict)>,
        template: String,
        number_of: impl Fn(&Url) -> Option<u32>,
    ) -> Self {
        let (id, served) = (PageId::of(&page.fetch.url), page.content.as_ref().ok());
        let linked = served.into_iter().flat_map(|answer| answer.page().links());
        let canonical = served
            .into_iter()
            .flat_map(|answer| answer.related("canonical", None));
        let mut links: Vec<u32> = linked.filter_map(|link| number_of(&link.url)).collect();
        links.extend(canonical.filter_map(|(url, _)| number_of(&url)));
        links.sort_unstable();
        links.dedup();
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
            rule_chains: Vec::new(),
            twin: page
                .twin
                .as_ref()
                .ok()
                .map(|twin| Arc::clone(twin.exchange())),
            redirects_to: served
                .map(|answer| PageId::of(answer.url()))
                .filter(|target| *target != id),
            results: verdicts
                .into_iter()
                .map(|(id, verdict)| PageResult::new(id, verdict))
                .collect(),
            product: product.map(|product| Box::new(Product::of(&product))),
            soft_404: soft_404.map(|unavailable| Box::new(unavailable.clone())),
            links,
            id,
        }
    }

    pub(super) fn add_rulings(&mut self, rulings: Vec<Ruling>) {
        for Ruling { id, verdict, chain } in rulings {
            self.results.push(PageResult::new(id, verdict));
            if !chain
                .iter()
                .map(|hop| &hop.key)
                .eq(self.chain.iter().map(|hop| &hop.key))
            {
                self.rule_chains.push((id, chain));
            }
        }
    }

    /// The page as one rule read it, with that rule's result alone.
    pub fn as_ruled(&self, result: &PageResult) -> Self {
        let own_chain = self.rule_chains.iter().find(|(id, _)| *id == result.id);
        Self {
            url: self.url.clone(),
            id: self.id.clone(),
            template: self.template.clone(),
            kind: self.kind,
            chain: own_chain.map_or(&self.chain, |(_, chain)| chain).clone(),
            rule_chains: Vec::new(),
            twin: None,
            redirects_to: None,
            results: vec![result.clone()],
            product: None,
            soft_404: None,
            links: Vec::new(),
        }
    }

    /// Its results without the rules'.
    pub fn site_results(&self) -> impl Iterator<Item = &PageResult> {
        self.results.iter().filter(|result| !is_rule_id(result.id))
    }

    pub fn result(&self, id: &str) -> Option<&PageResult> {
        self.results.iter().find(|result| result.id == id)
    }

    pub fn is_served(&self) -> bool {
        self.result(PREREQUISITE.id)
            .is_some_and(|result| result.state == State::Pass)
    }

    /// Its template by its URL alone, without what the page is.
    pub fn pattern(&self) -> &str {
        self.template.split(' ').next().unwrap_or_default()
    }

    /// The status of the last answer.
    pub fn status(&self) -> Option<u16> {
        Some(self.chain.last()?.response()?.status)
    }
}

fn kind_of(page: &CrawledPage<'_>) -> PageKind {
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
