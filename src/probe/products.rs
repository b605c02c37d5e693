//! Finding up to three product pages, and making sure that they are.

mod leads;

use futures_util::future::join_all;
use futures_util::join;
use url::Url;

use self::leads::{MAX_TRIED, ProductLead, WANTED, is_same_product};
use super::{Probe, distinct};
use crate::site::extract::page::{Page, Variants};
use crate::site::extract::words::Topic;
use crate::site::{Answer, Known, ProductPage, Shop, changes_state, is_page_url, is_product_url};

type ProductSample = Vec<(Url, Known<ProductPage>)>;

fn has_working_page(sampled: &[(Url, Known<ProductPage>)]) -> bool {
    sampled.iter().any(|(_, product)| product.is_ok())
}

fn has_variant_of(sampled: &ProductSample, product: &ProductPage) -> bool {
    sampled
        .iter()
        .flat_map(|(_, other)| other)
        .any(|other| other.is_variant_of(product))
}

/// The working pages come first, but the first broken one keeps its place however many there are.
fn best_of(sampled: ProductSample) -> ProductSample {
    let (mut kept, broken): (ProductSample, ProductSample) = sampled
        .into_iter()
        .partition(|(_, product)| product.is_ok());
    kept.truncate(if broken.is_empty() {
        WANTED
    } else {
        WANTED - 1
    });
    kept.extend(broken);
    kept.truncate(WANTED);
    kept
}

pub(super) fn is_product_page(page: &Page) -> bool {
    declares_product(page) || sells_one_product(page)
}

fn declares_product(page: &Page) -> bool {
    let in_markup = page
        .product()
        .is_some_and(|product| !product.offers.is_empty() || is_product_url(&page.url));
    in_markup
        || page
            .meta("og:type")
            .is_some_and(|(_, kind)| matches!(kind, "product" | "og:product" | "product.item"))
}

/// A listing has a form for each of its many tiles.
fn sells_one_product(page: &Page) -> bool {
    let buying = page.buying();
    if page.sells_from_a_tile() {
        return false;
    }
    // A poll has a form with an id too, and no price.
    if buying.form_count > 0 {
        return buying.form_count <= 3
            && (buying.has_named_form() || page.visible_offer().price.is_some());
    }
    let offer = page.visible_offer();
    offer.price.is_some()
        && (buying.control(page).is_some()
            || offer.stock.is_some()
            || (is_product_url(&page.url) && buying.variants(page).is_some()))
}

/// After a sure lead, a price is enough, and so is an empty shell that a script would fill.
fn led_to_product(lead: &ProductLead, page: &Page) -> bool {
    is_product_page(page)
        || (lead.is_sure && (page.text_len() < 200 || page.visible_offer().price.is_some()))
}

/// A page such as "no longer sold": it has a heading and nothing to buy, and no script will add to it.
fn is_notice(page: &Page) -> bool {
    page.dom.all("h1").next().is_some()
        && !page.has_empty_mount_node()
        && !is_product_page(page)
        && page.visible_offer().price.is_none()
}

#[derive(Default)]
struct ProductSearch {
    tried: Vec<Url>,
    sampled: ProductSample,
    /// Pages that turned out to be something else, and may link to products.
    listings: Vec<Answer>,
    /// How many pages turned out to be variants of a sampled product.
    variants: usize,
}

impl ProductSearch {
    fn is_done(&self) -> bool {
        (self.sampled.len() >= WANTED && has_working_page(&self.sampled))
            || self.tried.len() >= MAX_TRIED
    }

    fn finds(&self) -> usize {
        self.sampled.len() + self.variants
    }

    fn has_tried(&self, url: &Url) -> bool {
        self.tried.iter().any(|tried| is_same_product(tried, url))
    }

    /// As many new leads as pages are still wanted, and at least one.
    fn next_round(&mut self, leads: &mut impl Iterator<Item = ProductLead>) -> Vec<ProductLead> {
        let size = WANTED.saturating_sub(self.sampled.len()).max(1);
        let mut round = Vec::new();
        while round.len() < size
            && let Some(lead) = leads.find(|lead| !self.has_tried(&lead.url))
        {
            self.tried.push(lead.url.clone());
            round.push(lead);
        }
        round
    }

    fn add(&mut self, lead: ProductLead, found: Known<ProductPage>) {
        match found {
            Ok(product) if !led_to_product(&lead, product.page()) => {
                self.listings.push(product.answer)
            }
            Ok(product) if has_variant_of(&self.sampled, &product) => self.variants += 1,
            // A guess that leads nowhere is not the shop's fault.
            Err(why) if why.is_absent() && !lead.is_sure => {}
            found => self.sampled.push((lead.url, found)),
        }
    }
}

impl Probe<'_> {
    /// The pages that the user named, else the baseline's if any still works, else those that we find.
    pub(super) async fn products(&self) -> ProductSample {
        if !self.options.products.is_empty() {
            return self.products_at(&self.options.products).await;
        }
        if let Some(baseline) = &self.options.like {
            let mut pinned = self.products_at(&baseline.products).await;
            pinned.retain(|(url, product)| !self.was_retired(url, product));
            if has_working_page(&pinned) {
                return pinned;
            }
        }
        best_of(Box::pin(self.discover()).await)
    }

    async fn products_at(&self, paths: &[String]) -> ProductSample {
        let urls = paths.iter().take(WANTED).map(|path| self.scope.at(path));
        join_all(urls.map(async |url| (url.clone(), self.product_at(url).await))).await
    }

    async fn product_at(&self, url: Url) -> Known<ProductPage> {
        let answer = self.served_page(url).await?;
        let links = variant_links(answer.page()).into_iter();
        let variants = join_all(links.map(|url| self.served_page(url))).await;
        Ok(ProductPage {
            variant: buyable(variants.into_iter().flatten()),
            answer,
        })
    }

    /// Looks on home, then in the feed and the sitemaps, then one link deeper. Home itself comes last.
    async fn discover(&self) -> ProductSample {
        let mut search = ProductSearch::default();
        let home = self.home_page();
        if let Some(home) = home {
            self.try_leads(&mut search, self.leads_on(home.page()))
                .await;
        }
        if !search.is_done() {
            self.try_feed_and_sitemaps(&mut search).await;
        }
        if !search.is_done() {
            let leads = self
                .deeper_leads(std::mem::take(&mut search.listings))
                .await;
            self.try_leads(&mut search, leads).await;
        }
        match home {
            Some(home) if search.sampled.is_empty() && is_product_page(home.page()) => {
                vec![(home.url().clone(), Ok(ProductPage::new(home.clone())))]
            }
            _ => search.sampled,
        }
    }

    async fn try_feed_and_sitemaps(&self, search: &mut ProductSearch) {
        let (sitemaps, feed) = join!(self.sitemaps(), self.feed());
        let in_feed = feed
            .map(|feed| self.leads_in_feed(&feed))
            .unwrap_or_default();
        let has_feed = !in_feed.is_empty();
        self.try_feed(search, in_feed).await;
        let mut leads: Vec<_> = sitemaps
            .files()
            .flat_map(|file| self.leads_in_sitemap(file))
            .collect();
        if leads.is_empty() && has_feed && !has_working_page(&search.sampled) {
            leads = self.deepest_pages(&sitemaps);
        }
        self.try_leads(search, leads).await;
    }

    /// A stale feed must not use up the search. If its first links are all dead, one of them stands for the rest.
    async fn try_feed(&self, search: &mut ProductSearch, mut leads: Vec<ProductLead>) {
        let rest = leads.split_off(leads.len().min(WANTED + 1));
        let before = search.sampled.len();
        self.try_leads(search, leads).await;
        let tried = &search.sampled[before..];
        let mut served = tried.iter().flat_map(|(_, product)| product);
        if tried.is_empty() || served.any(|product| !is_notice(product.page())) {
            self.try_leads(search, rest).await;
        } else {
            search.sampled.truncate(before + 1);
        }
    }

    /// Of the shop's front page, the inner pages and these listings: each that is a product, and then their links.
    async fn deeper_leads(&self, listings: Vec<Answer>) -> Vec<ProductLead> {
        let shop_links = self.linked_from_home(Topic::Shop, 1).into_iter();
        let shop_pages = join_all(shop_links.map(|url| self.served_page(url)));
        let (inner, shop_pages) = join!(self.inner_pages(), shop_pages);
        let inner = inner.into_iter().map(|(_, page)| page);
        let pages: Vec<Answer> = shop_pages
            .into_iter()
            .chain(inner)
            .flatten()
            .chain(listings)
            .collect();
        let themselves = pages
            .iter()
            .filter(|answer| is_product_page(answer.page()))
            .map(|answer| ProductLead::guess(answer.url().clone()));
        let linked = pages.iter().flat_map(|answer| self.leads_on(answer.page()));
        themselves.chain(linked).collect()
    }

    /// Fetches the leads in rounds. Two rounds that find nothing end it.
    async fn try_leads(&self, search: &mut ProductSearch, leads: Vec<ProductLead>) {
        let mut leads = leads.into_iter().filter(|lead| {
            self.scope.contains(&lead.url)
                && !self.scope.is_home(&lead.url)
                && !changes_state(&lead.url)
        });
        let mut fruitless_rounds = 0;
        while !search.is_done() && fruitless_rounds < 2 {
            let round = search.next_round(&mut leads);
            let found = join_all(round.iter().map(|lead| self.product_at(lead.url.clone()))).await;
            let before = search.finds();
            for (lead, product) in round.into_iter().zip(found) {
                search.add(lead, product);
            }
            if search.finds() == before {
                fruitless_rounds += 1;
            }
        }
    }
}

/// The first variants of a product that has no form of its own.
pub(super) fn variant_links(page: &Page) -> Vec<Url> {
    match page.buying().variants(page) {
        Some(Variants::Links(_, urls)) if page.buying().form(page).is_none() => {
            distinct(urls.iter().filter(|url| is_page_url(url)).cloned(), 2)
        }
        _ => Vec::new(),
    }
}

pub(super) fn buyable(pages: impl Iterator<Item = Answer>) -> Option<Answer> {
    let products: Vec<ProductPage> = pages.map(ProductPage::new).collect();
    Shop::best(products.iter()).map(|product| product.answer.clone())
}
