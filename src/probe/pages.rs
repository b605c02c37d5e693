//! The pages that home links to.

use futures_util::future::join_all;
use url::Url;

use super::concurrently::concurrently;
use super::{Probe, distinct};
use crate::site::extract::page::{Link, Page, is_pricing_url};
use crate::site::extract::words::{Topic, Topics};
use crate::site::{Answer, Known, Pages, Provenance, Unavailable, is_page_url, is_product_url};

impl Probe<'_> {
    /// A page's links that stay on the site and are safe to follow, with their URLs as the cassette knows them.
    pub(super) fn own_links(
        &self,
        page: &Page,
        keep: impl Fn(&Link) -> bool,
    ) -> impl Iterator<Item = Url> {
        let own = page
            .links()
            .iter()
            .filter(move |link| self.scope.contains(&link.url) && keep(link));
        let safe = own.filter(|link| {
            self.scope.links.allows_link(link, page, Provenance::Linked)
                && !link.url.path().starts_with("/cdn-cgi/")
        });
        safe.map(|link| self.scope.normalize(Url::clone(&link.url)))
            .filter(|url| !self.scope.is_home(url) && *url != page.url)
    }

    /// The first pages that home links to on a topic.
    pub(super) fn linked_from_home(&self, topic: Topic, limit: usize) -> Vec<Url> {
        let Some(page) = self.home_page().map(|home| home.page()) else {
            return Vec::new();
        };
        distinct(
            self.own_links(page, |link| {
                link.topics(page).has(topic) && is_page_url(&link.url) && !is_product_url(&link.url)
            }),
            limit,
        )
    }

    pub(super) async fn pages(&self) -> Pages {
        let Some(page) = self.home_page().map(|home| home.page()) else {
            return Pages::default();
        };
        let first_links =
            distinct(self.own_links(page, |_| true), 3)
                .into_iter()
                .map(async |url| {
                    if is_page_url(&url) {
                        self.browse(url).await
                    } else {
                        self.scan(url).await
                    }
                });
        let on_topics = |topics: &[Topic]| {
            let links = topics.iter().map(|topic| self.linked_from_home(*topic, 1));
            distinct(links.flatten(), 3)
        };
        let about = on_topics(&[Topic::About, Topic::Contact]);
        let policies = on_topics(&[Topic::Returns, Topic::Shipping, Topic::Terms]);
        concurrently! {
            let broken_search = self.broken_search();
            let pricing = self.pricing_page(page);
            let inner = self.inner_pages();
            let first_links = join_all(first_links);
            let about = self.read_until(about, |_| true);
            let policies = self.read_until(policies, |page| page.topics().has(Topic::Tax));
        }
        Pages {
            inner,
            first_links,
            about,
            policies,
            pricing,
            broken_search,
            search_before_edits: None,
        }
    }

    /// It is part of the sample, so that what is judged on it doesn't depend on how far the crawl goes.
    async fn pricing_page(&self, home: &Page) -> Option<Answer> {
        let is_pricing = |link: &Link| {
            link.topics(home).has(Topic::Pricing)
                && is_page_url(&link.url)
                && (is_pricing_url(&link.url)
                    || Topics::of_whole(link.name(home)).has(Topic::Pricing))
        };
        let url = self.own_links(home, is_pricing).next()?;
        self.served_page(url).await.ok()
    }

    /// Fetches all of the pages, and reads them in turn until one is served and is the wanted one.
    async fn read_until(&self, urls: Vec<Url>, is_wanted: fn(&Page) -> bool) -> Vec<Known<Answer>> {
        join_all(urls.iter().map(|url| self.browse(url.clone()))).await;
        let mut pages: Vec<Known<Answer>> = Vec::new();
        for url in urls {
            if !pages.iter().flatten().any(|read| is_wanted(read.page())) {
                pages.push(self.served_page(url).await);
            }
        }
        pages
    }

    pub(super) async fn inner_pages(&self) -> Vec<(Url, Known<Answer>)> {
        let Some(page) = self.home_page().map(|home| home.page()) else {
            return Vec::new();
        };
        let is_content = |link: &Link| {
            is_page_url(&link.url)
                && !link.url.path().ends_with("/mcp")
                && !link
                    .topics(page)
                    .has_any(&[Topic::SignIn, Topic::Cart, Topic::Checkout])
        };
        let visit = async |url: Url| (url.clone(), self.served_page(url).await);
        let pinned = self
            .options
            .like
            .iter()
            .flat_map(|like| &like.inner)
            .map(|path| visit(self.scope.at(path)));
        let kept = join_all(pinned)
            .await
            .into_iter()
            .filter(|(url, page)| !self.was_retired(url, page))
            .map(|(url, _)| url);
        join_all(
            distinct(kept.chain(self.own_links(page, is_content)), 2)
                .into_iter()
                .map(visit),
        )
        .await
    }

    /// Whether a page that an earlier recording sampled is gone, along with home's link to it.
    pub(super) fn was_retired<T>(&self, url: &Url, page: &Known<T>) -> bool {
        let is_gone = page.as_ref().is_err_and(Unavailable::is_absent);
        is_gone
            && !self
                .links_of_home()
                .any(|link| self.scope.normalize(link.clone()) == *url)
    }
}
