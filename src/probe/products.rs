//! Finding up to three product pages, and making sure that they are.

use futures_util::future::join_all;
use futures_util::join;
use url::Url;

use super::files::lists_products;
use super::{Probe, distinct};
use crate::extract::page::{Link, Page, Variants};
use crate::extract::words::Topic;
use crate::formats::html::Node;
use crate::formats::{money, sitemap};
use crate::site::{
    Answer, Known, ProductPage, Shop, UnavailableKind, changes_state, is_page_url, is_product_url,
    leads_to_product,
};

const WANTED: usize = 3;
const MAX_TRIED: usize = 12;

type Sampled = Vec<(Url, Known<ProductPage>)>;

pub(super) fn is_product_page(page: &Page) -> bool {
    let is_declared = page
        .product()
        .is_some_and(|product| !product.offers.is_empty() || is_product_url(&page.url))
        || page
            .meta("og:type")
            .is_some_and(|(_, kind)| matches!(kind, "product" | "og:product" | "product.item"));
    is_declared || {
        let buying = page.buying();
        let shows_one_offer = || {
            page.visible_offer().price.is_some()
                && (buying.control(page).is_some()
                    || page.visible_offer().stock.is_some()
                    || (is_product_url(&page.url) && buying.variants.is_some()))
        };
        (1..=3).contains(&buying.form_count) || (buying.form_count == 0 && shows_one_offer())
    }
}

fn has_variant_of(sampled: &Sampled, product: &ProductPage) -> bool {
    sampled
        .iter()
        .flat_map(|(_, other)| other)
        .any(|other| other.is_variant_of(product))
}

/// An older baseline may have sampled two variants of one product.
fn without_variants(pinned: Sampled) -> Sampled {
    let mut kept = Sampled::new();
    for (url, product) in pinned {
        if !product
            .as_ref()
            .is_ok_and(|product| has_variant_of(&kept, product))
        {
            kept.push((url, product));
        }
    }
    kept
}

/// A URL that may be a product page. `is_sure` says that it is meant to be one, so that it counts even if it is broken.
struct Lead {
    url: Url,
    is_sure: bool,
}

#[derive(Default)]
struct ProductSearch {
    tried: Vec<Url>,
    sampled: Sampled,
    /// Pages that turned out to be something else, and may link to products.
    listings: Vec<Answer>,
    /// A page turned out to be a variant of a sampled product.
    has_met_a_variant: bool,
}

impl ProductSearch {
    fn has_product(&self) -> bool {
        self.sampled.iter().any(|(_, product)| product.is_ok())
    }

    fn is_done(&self) -> bool {
        (self.sampled.len() >= WANTED && self.has_product()) || self.tried.len() >= MAX_TRIED
    }
}

impl Probe<'_> {
    pub(super) async fn products(&self) -> Sampled {
        let pinned = self
            .options
            .like
            .as_ref()
            .map(|like| &like.products)
            .filter(|_| self.options.products.is_empty())
            .unwrap_or(&self.options.products);
        let given = join_all(pinned.iter().take(WANTED).map(async |path| {
            let url = self.scope.at(path);
            (url.clone(), self.product_at(url).await)
        }));
        let mut given = given.await;
        given.retain(|(url, product)| {
            !self.options.products.is_empty() || !self.was_retired(url, product)
        });
        if !self.options.products.is_empty() {
            return given;
        }
        if given.iter().any(|(_, product)| product.is_ok()) {
            return without_variants(given);
        }
        let mut sampled = Box::pin(self.discover()).await;
        sampled.sort_by_key(|(_, product)| product.is_err());
        // A broken page keeps its place in the sample, however many good ones come after it.
        let keep_from = sampled
            .iter()
            .position(|(_, product)| product.is_err())
            .unwrap_or(sampled.len());
        sampled.drain(
            keep_from.min(if keep_from < sampled.len() {
                WANTED - 1
            } else {
                WANTED
            })..keep_from,
        );
        sampled.truncate(WANTED);
        sampled
    }

    async fn product_at(&self, url: Url) -> Known<ProductPage> {
        let answer = self.served_page(url).await?;
        let variants = join_all(
            variant_links(answer.page())
                .into_iter()
                .map(|url| self.served_page(url)),
        )
        .await;
        Ok(ProductPage {
            variant: buyable(variants.into_iter().flatten()),
            answer,
        })
    }

    async fn discover(&self) -> Sampled {
        let mut search = ProductSearch::default();
        let home = self.home_page();
        self.try_leads(
            &mut search,
            home.map(|home| self.leads_on(home.page()))
                .unwrap_or_default(),
        )
        .await;
        if !search.is_done() {
            let (sitemaps, feed) = join!(self.sitemaps(), self.feed());
            let items = feed
                .iter()
                .flat_map(|file| file.feed().into_iter().flatten());
            let in_feed: Vec<Lead> = items
                .take(50)
                .filter_map(|item| self.scope.resolve(&self.scope.home, &item.link))
                .map(|url| Lead { url, is_sure: true })
                .collect();
            let has_feed = !in_feed.is_empty();
            self.try_feed(&mut search, in_feed).await;
            let mut leads = Vec::new();
            for file in sitemaps.files() {
                let urls = file
                    .sitemap()
                    .into_iter()
                    .filter(|sitemap| sitemap.kind != sitemap::Kind::Index)
                    .flat_map(|sitemap| &sitemap.urls)
                    .take(5000);
                let urls = urls
                    .filter_map(|url| self.scope.resolve(file.url(), url))
                    .filter(|url| lists_products(file.url()) || is_product_url(url));
                leads.extend(urls.take(MAX_TRIED).map(|url| Lead {
                    is_sure: is_product_url(&url) && self.has_cart_link(),
                    url,
                }));
            }
            if leads.is_empty() && has_feed && !search.has_product() {
                leads = self.deepest_pages(&sitemaps);
            }
            self.try_leads(&mut search, leads).await;
        }
        if !search.is_done() {
            let shop_pages = join_all(
                self.linked_from_home(Topic::Shop, 1)
                    .into_iter()
                    .map(async |url| (url.clone(), self.served_page(url).await)),
            );
            let (inner, shop_pages) = join!(self.inner_pages(), shop_pages);
            let pages: Vec<Answer> = shop_pages
                .into_iter()
                .chain(inner)
                .filter_map(|(_, page)| page.ok())
                .chain(std::mem::take(&mut search.listings))
                .collect();
            let themselves = pages
                .iter()
                .filter(|answer| is_product_page(answer.page()))
                .map(|answer| Lead {
                    url: answer.url().clone(),
                    is_sure: false,
                });
            self.try_leads(
                &mut search,
                themselves
                    .chain(pages.iter().flat_map(|answer| self.leads_on(answer.page())))
                    .collect(),
            )
            .await;
        }
        if let Some(home) =
            home.filter(|home| search.sampled.is_empty() && is_product_page(home.page()))
        {
            search
                .sampled
                .push((home.url().clone(), Ok(ProductPage::new(home.clone()))));
        }
        search.sampled
    }

    /// A stale feed must not use up the search. If its first links are all dead, one of them stands for the rest.
    async fn try_feed(&self, search: &mut ProductSearch, mut leads: Vec<Lead>) {
        leads.dedup_by(|next, earlier| {
            leads_to_product(&next.url, &earlier.url) && leads_to_product(&earlier.url, &next.url)
        });
        let rest = leads.split_off(leads.len().min(WANTED + 1));
        let before = search.sampled.len();
        self.try_leads(search, leads).await;
        let tried = &search.sampled[before..];
        if !tried.is_empty() && tried.iter().all(|(_, product)| product.is_err()) {
            search.sampled.truncate(before + 1);
        } else {
            self.try_leads(search, rest).await;
        }
    }

    /// Where no URL has a product's shape, products are likeliest to have the longest.
    fn deepest_pages(&self, sitemaps: &crate::site::Sitemaps) -> Vec<Lead> {
        let listed = sitemaps.files().filter_map(|file| file.sitemap().ok());
        let pages = listed
            .filter(|sitemap| sitemap.kind != sitemap::Kind::Index)
            .flat_map(|sitemap| &sitemap.urls);
        let mut urls: Vec<Url> = pages
            .take(5000)
            .filter_map(|url| self.scope.resolve(&self.scope.home, url))
            .collect();
        urls.sort_by_key(|url| std::cmp::Reverse(url.path().len()));
        urls.into_iter()
            .filter(is_page_url)
            .map(|url| Lead {
                url,
                is_sure: false,
            })
            .collect()
    }

    /// Tries as many leads at once as pages are still wanted. Two rounds that find nothing end it.
    async fn try_leads(&self, search: &mut ProductSearch, leads: Vec<Lead>) {
        let mut leads = leads.into_iter().filter(|lead| {
            self.scope.contains(&lead.url)
                && !self.scope.is_home(&lead.url)
                && !changes_state(&lead.url)
        });
        let mut fruitless = 0;
        while !search.is_done() && fruitless < 2 {
            let mut round = Vec::new();
            while round.len() < WANTED.saturating_sub(search.sampled.len()).max(1)
                && let Some(lead) = leads.find(|lead| {
                    !search.tried.iter().any(|tried| {
                        leads_to_product(tried, &lead.url) && leads_to_product(&lead.url, tried)
                    })
                })
            {
                search.tried.push(lead.url.clone());
                round.push(lead);
            }
            let found = join_all(round.iter().map(|lead| self.product_at(lead.url.clone()))).await;
            let before = search.sampled.len();
            let mut has_variant = false;
            for (lead, product) in round.into_iter().zip(found) {
                match product {
                    Ok(product)
                        if !is_product_page(product.page())
                            && !(lead.is_sure
                                && (product.page().text_len() < 200
                                    || product.page().visible_offer().price.is_some())) =>
                    {
                        search.listings.push(product.answer)
                    }
                    Ok(product) if has_variant_of(&search.sampled, &product) => has_variant = true,
                    Err(unavailable) if unavailable.is_absent() && !lead.is_sure => {}
                    // An older recording sampled the variant, and lacks the page that takes its place.
                    Err(unavailable)
                        if search.has_met_a_variant
                            && unavailable.kind == UnavailableKind::Unrecorded => {}
                    product => search.sampled.push((lead.url, product)),
                }
            }
            search.has_met_a_variant |= has_variant;
            fruitless += usize::from(search.sampled.len() == before && !has_variant);
        }
    }

    /// Links with a product's shape first, then those that stand beside a price.
    fn leads_on(&self, page: &Page) -> Vec<Lead> {
        let shaped = distinct(
            self.own_links(page, |link| is_product_url(&link.url)),
            MAX_TRIED,
        );
        let has_price = |node: &Node<'_>| {
            node.own_text().is_some_and(|text| {
                text.len() < 200 && !node.is_hidden() && !money::prices(text).is_empty()
            }) || node.is_styled_as(&["price"])
        };
        let prices: Vec<usize> = if shaped.len() < WANTED {
            page.dom
                .root()
                .descendants()
                .filter(has_price)
                .map(|node| node.index)
                .collect()
        } else {
            Vec::new()
        };
        let is_beside_price = |link: &Link| {
            let blocks = std::iter::once(link.node(page))
                .chain(link.node(page).ancestors())
                .take(5)
                .take_while(|block| {
                    block.end() - block.index < 80
                        && !matches!(block.tag(), "body" | "main" | "header" | "nav" | "footer")
                });
            let holds_price = |block: Node<'_>| {
                prices
                    .get(prices.partition_point(|&index| index < block.index))
                    .is_some_and(|&index| index < block.end())
            };
            blocks.last().is_some_and(holds_price)
                && is_page_url(&link.url)
                && !link.topics(page).has_any(&[
                    Topic::Cart,
                    Topic::Checkout,
                    Topic::SignIn,
                    Topic::Shipping,
                ])
        };
        let priced = distinct(
            self.own_links(page, |link| !prices.is_empty() && is_beside_price(link)),
            MAX_TRIED,
        );
        let is_shop = !shaped.is_empty() && self.has_cart_link();
        shaped
            .into_iter()
            .map(|url| Lead {
                url,
                is_sure: is_shop,
            })
            .chain(priced.into_iter().map(|url| Lead {
                url,
                is_sure: false,
            }))
            .collect()
    }

    fn has_cart_link(&self) -> bool {
        self.home_page()
            .is_some_and(|home| self.cart_link(home).is_some())
    }
}

/// The first variants of a product that has no form of its own.
pub(super) fn variant_links(page: &Page) -> Vec<Url> {
    match &page.buying().variants {
        Some(Variants::Links(_, urls)) if page.buying().form(page).is_none() => {
            distinct(urls.iter().cloned(), 2)
        }
        _ => Vec::new(),
    }
}

pub(super) fn buyable(pages: impl Iterator<Item = Answer>) -> Option<Answer> {
    let products: Vec<ProductPage> = pages.map(ProductPage::new).collect();
    Shop::best(products.iter()).map(|product| product.answer.clone())
}
