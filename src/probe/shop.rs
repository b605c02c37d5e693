//! The cart, the merchant feed, the platform's catalogue and the commerce documents.

use std::collections::HashSet;

use futures_util::future::{OptionFuture, join_all};
use futures_util::join;
use url::Url;

use super::Probe;
use super::client::Ask;
use super::concurrently::concurrently;
use super::served::{any_text, json_that};
use crate::cassette::Agent;
use crate::formats::json::Loose;
use crate::formats::ucp::Profile;
use crate::formats::{Unreadable, catalogue, has_word};
use crate::site::crawlers::ASSISTANT;
use crate::site::extract::page::Link;
use crate::site::extract::words::{Topic, Topics};
use crate::site::{
    Answer, Cite, Fetch, File, Known, Listing, ProductPage, Shop, UcpService, Unavailable,
    changes_state, has_ending, market_of, slug_of,
};

const FEED_PATHS: [&str; 6] = [
    "/feed.xml",
    "/google-shopping.xml",
    "/feeds/google.xml",
    "/products.xml",
    "/product-feed.xml",
    "/merchant-feed.xml",
];

/// A blog's feed stands at the same paths, and has no prices.
fn is_merchant_feed(answer: &Answer) -> Result<(), Unreadable> {
    let is_one = answer.text().contains("base.google.com/ns")
        || answer
            .feed()
            .is_ok_and(|items| items.iter().any(|item| !item.price.is_empty()));
    if is_one {
        Ok(())
    } else {
        Err(Unreadable::because("it is not a product feed"))
    }
}

fn may_be_feed(url: &Url) -> bool {
    const ENDINGS: [&str; 7] = [".xml", ".tsv", ".csv", ".rss", ".gz", ".jsonl", ".ndjson"];
    // Most archives that a site links to are downloads.
    let is_zipped_feed = has_ending(url, &[".zip"]) && has_word(url.path(), &["feed", "feeds"]);
    is_zipped_feed || (has_ending(url, &ENDINGS) && !url.path().contains("sitemap"))
}

/// Where Shopify or WooCommerce has a product's entry in its public catalogue.
fn catalogue_entry(product: &Answer) -> Option<String> {
    let url = product.url();
    let (folder, slug) = url.path().trim_end_matches('/').rsplit_once('/')?;
    if folder.ends_with("/products") {
        return Some(format!("{}/products/{slug}.js", market_of(url)));
    }
    let is_woocommerce =
        product.text().contains("woocommerce") || url.path().starts_with("/product/");
    let root = is_woocommerce.then(|| wordpress_api_root(product))?;
    Some(format!("{root}/wc/store/v1/products?slug={slug}"))
}

/// The URL of a resource in x402 discovery, if it takes a GET as it stands. An entry is a URL, `METHOD URL`, or an object.
fn url_to_get(entry: &serde_json::Value) -> Option<&str> {
    let (method, url) = match entry.text() {
        Some(line) => line.split_once(' ').unwrap_or(("GET", line)),
        None => (
            entry["method"].text().unwrap_or("GET"),
            entry["url"].text().or(entry["resource"].text())?,
        ),
    };
    let is_template = url.contains('{') || url.contains("/:");
    (method.eq_ignore_ascii_case("GET") && !is_template).then_some(url)
}

/// The path of WordPress's API, which a page names. It is `/shop/wp-json` where WordPress stands in `/shop/`.
fn wordpress_api_root(page: &Answer) -> String {
    let named = page.related("https://api.w.org/", None);
    let mut paths = named
        .iter()
        .map(|(url, _)| url.path().trim_end_matches('/'));
    let root = paths.find(|path| path.ends_with("/wp-json") && !path.starts_with("//"));
    root.unwrap_or("/wp-json").to_owned()
}

impl Probe<'_> {
    pub(super) async fn shop(&self) -> Shop {
        let about_products = async {
            let products = self.products().await;
            let served = Vec::from_iter(products.iter().flat_map(|(_, product)| product));
            let as_assistant = Shop::best(served.iter().copied()).map(|subject| {
                let agent = Agent::Crawler(ASSISTANT.to_owned());
                self.client
                    .follow(Ask::get(agent, subject.answer.url().clone()))
            });
            concurrently! {
                let landing_pages = Box::pin(self.landing_pages(&served));
                let assistant_view = OptionFuture::from(as_assistant);
                let catalogue = self.catalogue(&served);
            }
            (products, landing_pages, assistant_view, catalogue)
        };
        concurrently! {
            let (products, landing_pages, assistant_view, catalogue) = Box::pin(about_products);
            let cart = self.cart();
            let feed = self.feed();
            let (ucp, ucp_service) = self.ucp();
            let acp = self.acp();
            let (x402, paid_resources) = self.x402();
        }
        Shop {
            products,
            cart,
            feed,
            catalogue,
            assistant_view,
            ucp,
            ucp_service,
            landing_pages,
            acp,
            x402,
            paid_resources,
        }
    }

    /// A link to the site's own cart. Its name alone would also match "Golf cart hire".
    pub(super) fn cart_link(&self, answer: &Answer) -> Option<(Url, Cite)> {
        let page = answer.page();
        let is_cart = |text: &str| {
            Topics::of_whole(text.trim_matches(|c: char| !c.is_alphabetic())).has(Topic::Cart)
        };
        let leads_to_cart = |link: &&Link| {
            let last = slug_of(&link.url);
            let by_url = is_cart(last.split('.').next().unwrap_or_default())
                || has_word(last, &["shopping", "view"]) && Topic::Cart.is_in(last)
                || link
                    .url
                    .query()
                    .is_some_and(|query| has_word(query, &["cart"]));
            link.topics(page).has(Topic::Cart)
                && (by_url
                    || is_cart(link.name(page))
                    || link.node(page).is_styled_as(&["cart", "basket"]))
        };
        let mut links = page
            .links()
            .iter()
            .filter(|link| self.scope.contains(&link.url) && *link.url != page.url)
            .filter(leads_to_cart);
        links
            .find(|link| !changes_state(&link.url) && !link.topics(page).says_add_to_cart())
            .map(|link| {
                (
                    self.scope.normalize(Url::clone(&link.url)),
                    answer.cite_node(link.node(page)),
                )
            })
    }

    pub(super) async fn cart(&self) -> Known<Cite> {
        if let Some(named) = &self.options.cart {
            return Ok(self.served_page(self.scope.at(named)).await?.cite());
        }
        let url = self.scope.at("/cart");
        // Fetched in any case, so that an edit which drops the link can be judged.
        let fetch = self.browse(url.clone()).await;
        if let Some((_, cite)) = self.home_page().and_then(|home| self.cart_link(home)) {
            return Ok(cite);
        }
        let answer = self.served_page(url).await?;
        let is_cart = answer.page().topics().has(Topic::Cart)
            || answer
                .page()
                .title()
                .is_some_and(|title| Topic::Cart.is_in(&title.text()));
        if is_cart {
            Ok(answer.cite())
        } else {
            Err(Unavailable::absent("/cart is not a cart").at(fetch.cite()))
        }
    }

    pub(super) async fn feed(&self) -> Known<File> {
        let search =
            |paths: &[&str], kind, urls: Vec<Url>| self.search(paths, kind).declared(urls).bulk();
        if let Some(given) = &self.options.feed {
            return self
                .find(search(&[], any_text, vec![self.scope.at(given)]))
                .await;
        }
        // A language's folder, which home may redirect to, has no feeds of its own.
        let usual = if self.scope.is_under_a_path() {
            let names = FEED_PATHS.map(|path| path.trim_start_matches('/'));
            self.search_with_own(&FEED_PATHS, &names, is_merchant_feed)
        } else {
            self.search(&FEED_PATHS, is_merchant_feed)
        };
        let (usual, in_llms) = join!(self.find(usual.bulk()), self.llms_targets());
        let page = self.home_page().map(|home| home.page());
        let tags = page.into_iter().flat_map(|page| {
            page.related("alternate").filter_map(|link| {
                Some((
                    page.resolve(link.attr("href")?)?,
                    link.attr("title").unwrap_or_default(),
                ))
            })
        });
        let anchors = self.links_of_home().map(|url| (url.clone(), ""));
        let candidates: Vec<_> = tags
            .chain(anchors)
            .chain(in_llms.into_iter().map(|url| (url, "")))
            .filter(|(url, _)| may_be_feed(url))
            .map(|(url, title)| (self.scope.normalize(url), title))
            .collect();
        let is_for_merchants = |(url, title): &&(Url, &str)| {
            has_word(
                &format!("{} {title}", url.path()),
                &["merchant", "shopping", "google", "product", "products"],
            )
        };
        if let Some((url, _)) = candidates.iter().find(is_for_merchants) {
            // Linked as a product feed, it counts as one even if it can't be read.
            let linked = self.find(search(&[], any_text, vec![url.clone()])).await;
            if !linked
                .as_ref()
                .is_ok_and(|file| file.feed().is_ok() && is_merchant_feed(file).is_err())
            {
                return linked;
            }
        }
        let others = candidates
            .into_iter()
            .map(|(url, _)| url)
            .filter(|url| self.scope.contains(url))
            .collect();
        let found = if usual.is_ok() {
            usual
        } else {
            self.find(search(&FEED_PATHS, is_merchant_feed, others))
                .await
        };
        found.map_err(|unavailable| {
            if unavailable.is_absent() {
                Unavailable {
                    cites: unavailable.cites,
                    ..Unavailable::not_applicable(
                        "no merchant feed was found; name one with --feed",
                    )
                }
            } else {
                unavailable
            }
        })
    }

    /// Asks for each sampled product by name, since a catalogue's first page may not have it.
    async fn catalogue(&self, products: &[&ProductPage]) -> Option<Listing> {
        let entries = products.iter().map(|own| catalogue_entry(&own.answer));
        let mut paths = Vec::from_iter(entries.flatten());
        if paths
            .first()
            .is_some_and(|path| path.starts_with("/products/"))
        {
            paths.push("/products.json?limit=250".to_owned());
        }
        let fetches = join_all(paths.iter().map(|path| self.scan(self.scope.at(path)))).await;
        let answers = fetches.iter().filter_map(Fetch::answer);
        let mut items = Vec::new();
        let mut seen = HashSet::new();
        for answer in answers.filter(|answer| answer.status() == 200 && !answer.is_html()) {
            let listed = answer.json().ok().and_then(catalogue::parse);
            for mut item in listed.into_iter().flatten() {
                // Shopify's links are made from handles, and hold in the market that was asked.
                item.link.insert_str(0, market_of(answer.url()));
                if seen.insert(item.link.clone()) {
                    items.push((answer.clone(), item));
                }
            }
        }
        (!items.is_empty()).then_some(Listing { items })
    }

    async fn acp(&self) -> Known<File> {
        self.find_at(&["/.well-known/acp.json"], |answer| {
            json_that(answer, "an ACP profile", |profile| {
                !profile["protocol"].is_null() || !profile["api_base_url"].is_null()
            })
        })
        .await
    }

    async fn ucp(&self) -> (Known<File>, Known<UcpService>) {
        let file = self
            .find_at(&["/.well-known/ucp"], |answer| {
                json_that(answer, "a UCP profile", |document| {
                    Profile::read(document).is_some()
                })
            })
            .await;
        let service = Box::pin(self.ucp_service(&file)).await;
        (file, service)
    }

    async fn x402(&self) -> (Known<File>, Vec<Fetch>) {
        let is_discovery = |answer: &Answer| {
            json_that(answer, "x402 discovery", |document| {
                ["x402Version", "accepts", "resources"]
                    .iter()
                    .any(|key| !document[key].is_null())
            })
        };
        let paths = ["/.well-known/x402", "/.well-known/x402.json"];
        let file = self.find_at(&paths, is_discovery).await;
        let mut listed = file.iter().flat_map(|file| {
            let resources = file.value()["resources"].list().iter();
            self.scope
                .resolve_all(file.url(), resources.filter_map(url_to_get))
        });
        let first = listed.find(|url| self.scope.contains(url));
        let resources = join_all(first.map(|url| self.scan(url))).await;
        (file, resources)
    }
}
