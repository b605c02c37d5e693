//! The site as a shop: its product pages, feed and commerce documents.

use rust_decimal::Decimal;
use url::Url;

use super::{Answer, Cite, Fetch, File, Known, Need, Site, Unavailable};
use crate::formats::a2a;
use crate::formats::feed::FeedItem;
use crate::formats::json::Loose;
use crate::formats::stock::Availability;
use crate::formats::ucp::Profile;
use crate::site::extract::page::Page;

pub(crate) struct Shop {
    /// Up to three, with those that should be product pages and are not served.
    pub products: Vec<(Url, Known<ProductPage>)>,
    pub cart: Known<Cite>,
    /// Moot when none is found or given.
    pub feed: Known<File>,
    pub catalogue: Option<Listing>,
    /// The subject, as the assistant is shown it.
    pub assistant_view: Option<Fetch>,
    pub ucp: Known<File>,
    /// Absent when nothing at the profile's endpoint answers as a service would.
    pub ucp_service: Known<UcpService>,
    /// The pages behind feed items' own links, such as `?variant=7`, by link.
    pub landing_pages: Vec<(Url, ProductPage)>,
    pub acp: Known<File>,
    pub x402: Known<File>,
    /// The answers of resources that x402 discovery lists.
    pub paid_resources: Vec<Fetch>,
}

pub(crate) enum UcpService {
    Answers(Cite),
    /// It wants credentials, or could not be asked.
    Unverified(Cite),
}

/// A platform's public catalogue.
pub(crate) struct Listing {
    pub items: Vec<(Answer, FeedItem)>,
}

#[derive(Clone)]
pub(crate) struct ProductPage {
    pub answer: Answer,
    /// The page of a variant that can be bought, where the product's own only links to them.
    pub variant: Option<Answer>,
}

/// What an agent would take away from a product page: from its markup, or else its text.
impl ProductPage {
    pub fn new(answer: Answer) -> Self {
        Self {
            answer,
            variant: None,
        }
    }

    pub fn page(&self) -> &Page {
        self.answer.page()
    }

    /// For each feed item, its link if that leads to this product.
    pub fn links_among<'a>(
        &self,
        items: impl Iterator<Item = &'a FeedItem>,
        scope: &super::Scope,
    ) -> Vec<Option<Url>> {
        let url = self.answer.url();
        let plain = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy();
        let slug = plain(super::slug_of(url));
        // Resolving every link of a large feed would take longer than all the rest.
        let links = items.map(|item| {
            Some(item.link.as_str()).filter(|link| !link.is_empty() && plain(link).contains(&*slug))
        });
        links
            .map(|link| {
                scope
                    .resolve(url, link?)
                    .filter(|link| super::leads_to_product(link, url))
            })
            .collect()
    }

    /// The page that has the add-to-cart form, if any does.
    pub fn buying_page(&self) -> &Answer {
        self.variant.as_ref().unwrap_or(&self.answer)
    }

    pub fn name(&self) -> Option<String> {
        let page = self.page();
        page.product()
            .and_then(|product| product.name.clone())
            .or_else(|| page.product_heading().map(|heading| heading.text()))
    }

    pub fn availability(&self) -> Option<Availability> {
        let of = |page: &Page| {
            let in_meta = || {
                ["product:availability", "og:availability"]
                    .iter()
                    .find_map(|name| Availability::parse(page.meta(name)?.1))
            };
            page.product()
                .and_then(|product| product.availability())
                .or_else(in_meta)
                .or_else(|| Some(page.visible_offer().stock.as_ref()?.0))
        };
        of(self.page()).or_else(|| of(self.variant.as_ref()?.page()))
    }

    /// The marked-up price and the one that the text shows, if the text has none of the marked-up ones.
    pub fn price_contradiction(&self) -> Option<(Decimal, Decimal, [Cite; 2])> {
        let found = self.page().price_contradiction()?;
        if self.price_with_tax(self.page().visible_offer()).is_some() {
            return None;
        }
        Some((
            found.marked,
            found.shown,
            found.places.map(|span| self.answer.cite_span(span)),
        ))
    }

    /// The markup and the text, if they disagree on whether the product can be bought.
    pub fn stock_contradiction(&self) -> Option<[Cite; 2]> {
        let product = self.page().product()?;
        let (shown, span) = self.page().visible_offer().stock.clone()?;
        // A button is no word on stock: shops keep it for what they will deliver later.
        let button = self.page().buying().control(self.page());
        if shown.can_be_bought() && button.is_some_and(|button| button.span() == span) {
            return None;
        }
        // With variants, the text may speak of another one than the markup's first.
        let mut marked = product
            .offers
            .iter()
            .filter_map(|offer| offer.availability)
            .peekable();
        (marked.peek().is_some()
            && marked.all(|marked| marked.can_be_bought() != shown.can_be_bought()))
        .then(|| {
            [
                self.answer.cite_span(product.span.clone()),
                self.answer.cite_span(span),
            ]
        })
    }

    /// Whether both pages have one name, and call the same URL their own.
    pub fn is_variant_of(&self, other: &Self) -> bool {
        let identity = |product: &Self| {
            let (canonical, _) = product
                .answer
                .related("canonical", None)
                .into_iter()
                .next()?;
            Some((canonical, product.name()?))
        };
        identity(self).is_some_and(|own| identity(other) == Some(own))
    }

    pub fn is_sold_out(&self) -> bool {
        self.availability() == Some(Availability::OutOfStock)
    }
}

impl Shop {
    pub fn served(&self) -> impl Iterator<Item = &ProductPage> {
        self.products
            .iter()
            .filter_map(|(_, product)| product.as_ref().ok())
    }

    /// The first product that is in stock, if one is.
    pub fn best<'a>(
        products: impl Iterator<Item = &'a ProductPage> + Clone,
    ) -> Option<&'a ProductPage> {
        let in_stock = products.clone().find(|product| {
            product
                .availability()
                .is_some_and(Availability::can_be_bought)
                && product.page().sold_elsewhere().is_none()
        });
        in_stock.or_else(|| products.min_by_key(|product| product.is_sold_out()))
    }

    /// The product page that the checks judge. It is unknown while one may exist that wasn't read.
    pub fn subject(&self) -> Known<Option<&ProductPage>> {
        match Self::best(self.products.iter().flat_map(|(_, product)| product)) {
            None => self
                .products
                .iter()
                .try_for_each(|(_, product)| product.optional().map(drop))
                .map(|()| None),
            found => Ok(found),
        }
    }

    pub fn profile(&self) -> Option<Profile<'_>> {
        Profile::read(self.ucp.as_ref().ok()?.value())
    }

    /// Whether its UCP profile has this capability.
    pub fn has_capability(&self, name: &str) -> bool {
        self.profile().is_some_and(|profile| profile.offers(name))
    }

    pub fn payment_handlers(&self) -> Vec<&str> {
        self.profile()
            .map_or_else(Vec::new, Profile::payment_handlers)
    }
}

impl Site {
    /// The subject product's page, or home when there is none.
    pub fn subject(&self) -> Known<&Answer> {
        self.shop
            .subject()?
            .map_or_else(|| self.home(), |product| Ok(&product.answer))
    }

    /// What shows that this is a shop. Absent when nothing does.
    pub fn shop_sign(&self) -> Known<(String, Cite)> {
        if let Some(product) = self.shop.served().next() {
            return Ok((
                format!("{} is a product page", product.answer.path()),
                product.answer.cite(),
            ));
        }
        if let Ok(cart) = &self.shop.cart {
            return Ok(("the site has a cart".to_owned(), cart.clone()));
        }
        if let Ok(feed) = &self.shop.feed
            && feed
                .feed()
                .is_ok_and(|items| items.iter().any(|item| !item.price.is_empty()))
        {
            return Ok((format!("{} is a product feed", feed.path()), feed.cite()));
        }
        if let Ok(profile) = &self.shop.ucp {
            return Ok((
                format!("{} is a UCP profile", profile.path()),
                profile.cite(),
            ));
        }
        let home = self.home()?;
        if let Some(product) = home
            .page()
            .markup()
            .things()
            .find(|thing| thing.is_product())
        {
            return Ok((
                "home has product markup".to_owned(),
                home.cite_span(product.span()),
            ));
        }
        self.shop.subject()?;
        self.shop.cart.optional()?;
        Err(Unavailable::absent(
            "the site is not a shop: it has no product page, cart, product markup, feed or UCP profile",
        )
        .at(home.cite()))
    }
}

impl Site {
    /// An answer that states machine payment terms, and the scheme's name.
    pub fn payment_terms(&self) -> Option<(&Answer, &'static str)> {
        use base64::Engine;
        let accepts = |terms: &serde_json::Value| {
            terms.walk().any(|value| {
                value["accepts"]
                    .list()
                    .iter()
                    .any(|offer| offer["scheme"].is_string())
            })
        };
        let in_header = |answer: &Answer| {
            serde_json::from_slice(
                &base64::engine::general_purpose::STANDARD
                    .decode(answer.headers().get("payment-required")?)
                    .ok()?,
            )
            .ok()
        };
        let fetches = self
            .shop
            .paid_resources
            .iter()
            .chain(&self.interfaces.api_calls)
            .chain([&self.interfaces.made_up_api_path, &self.home]);
        let demands = fetches
            .filter_map(Fetch::answer)
            .filter(|answer| answer.status() == 402);
        let terms = self
            .shop
            .x402
            .iter()
            .map(|file| &file.answer)
            .chain(demands)
            .filter_map(|answer| {
                let is_x402 = answer.json().is_ok_and(accepts)
                    || in_header(answer).is_some_and(|terms| accepts(&terms));
                let is_mpp = answer
                    .headers()
                    .all("www-authenticate")
                    .any(|line| line.starts_with("Payment "));
                (is_x402 || is_mpp).then_some((answer, if is_x402 { "x402" } else { "MPP" }))
            });
        terms.min_by_key(|(_, scheme)| *scheme != "x402")
    }

    /// The document that declares AP2.
    pub fn ap2(&self) -> Option<&File> {
        let in_profile = self.shop.ucp.iter().find(|_| {
            self.shop
                .profile()
                .is_some_and(|profile| profile.offers("ap2_mandate"))
        });
        in_profile.or_else(|| {
            self.interfaces
                .a2a_card
                .iter()
                .find(|card| a2a::has_extension(card.value(), "ap2"))
        })
    }
}
