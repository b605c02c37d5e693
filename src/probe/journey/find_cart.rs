//! Finding the cart after an add: by the shop's words where it has them, and otherwise by where the item shows up.

use super::EMPTY_CART_STEP;
use super::Shopper;
use crate::cassette::Agent;
use crate::probe::client::Ask;
use crate::site::extract::page::{CartContents, Link, Wanted};
use crate::site::extract::route::is_same_route;
use crate::site::extract::words::Topic;
use crate::site::{Answer, Fetch, Known, is_product_url};

/// How many links that the add brought are tried, and then how many that every page has.
const MAX_NEW_LINKS: usize = 3;
const MAX_STANDING_LINKS: usize = 8;

/// The add-to-cart form, as it was sent.
pub(super) struct Add<'a> {
    /// The product's page before it.
    pub on: &'a Answer,
    pub sent: &'a Fetch,
    pub reply: &'a Answer,
    pub wanted: Wanted,
}

impl Add<'_> {
    /// Whether the answer is the product's page again.
    pub fn came_back(&self) -> bool {
        is_same_route(self.reply.url(), self.on.url())
    }

    /// The links that the answer has and the product's page lacked, but for those that edit the item's line.
    fn new_links(&self) -> Vec<&Link> {
        let page = self.reply.page();
        let lines = page.counted_lines(&self.wanted);
        let mut links = page.links_gained(self.on.page());
        links.retain(|link| !self.wanted.is_at(&link.url));
        links.sort_by_key(|link| {
            let is_in_line = lines.iter().any(|line| line.contains(link.node(page)));
            // A command on the cart is the cart's address with something more.
            (
                !link.topics(page).has(Topic::Cart),
                is_in_line,
                link.url.as_str().len(),
            )
        });
        links
    }

    /// The product page's links that may be in the site's frame, the likeliest first.
    fn standing_links(&self) -> Vec<&Link> {
        let page = self.on.page();
        let heading = page.product_heading().map_or(0, |heading| heading.index);
        let mut links = Vec::from_iter(page.links().iter().filter(|link| {
            let node = link.node(page);
            (node.index < heading || node.is_in_frame()) && !is_product_url(&link.url)
        }));
        links.sort_by_key(|link| {
            // A cart's link is an icon, or has a count or a sum.
            let name = link.name(page);
            let is_word = !name.is_empty() && !name.contains(|c: char| c.is_ascii_digit());
            (!link.topics(page).has(Topic::Cart), is_word)
        });
        links
    }
}

impl Shopper<'_> {
    /// `None` when the shop names no cart, and no page that we try shows the item.
    pub(super) async fn find_cart(&self, add: &Add<'_>) -> Known<Option<Answer>> {
        let scope = &self.probe.scope;
        let named = async |url| self.visit("cart", url).await.page().cloned().map(Some);
        if let Some(given) = &self.probe.options.cart {
            return named(scope.at(given)).await;
        }
        let reply = add.reply;
        let was_sent_on = !add.sent.redirects.is_empty() && !add.came_back();
        if was_sent_on && (Topic::Cart.is_in(reply.path()) || reply.page().is_checkout()) {
            return add.sent.page().cloned().map(Some);
        }
        let pages = [Some(add.on), Some(reply), self.probe.home_page()];
        let linked = (pages.into_iter().flatten()).find_map(|page| self.probe.cart_link(page));
        let mut new_links = add.new_links();
        new_links.retain(|link| link.topics(reply.page()).has(Topic::Cart));
        let newly_linked = self.safe_to_try(reply.page(), new_links, 1).pop();
        match linked.map(|(url, _)| url).or(newly_linked) {
            Some(url) => named(url).await,
            None => Ok(self.find_by_effect(add).await),
        }
    }

    /// A guess that leads nowhere is no fault of the shop's.
    async fn find_by_effect(&self, add: &Add<'_>) -> Option<Answer> {
        let scope = &self.probe.scope;
        if !add.came_back() && self.has_gained_a_line(add.reply, &add.wanted).await {
            return Some(add.reply.clone());
        }
        let first_with_item = async |urls: Vec<_>| {
            for url in urls {
                if let Ok(page) = self.visit("cart", url).await.page()
                    && self.has_gained_a_line(page, &add.wanted).await
                {
                    return Some(page.clone());
                }
            }
            None
        };
        let new_links = self.safe_to_try(add.reply.page(), add.new_links(), MAX_NEW_LINKS);
        if let Some(cart) = first_with_item(new_links).await {
            return Some(cart);
        }
        let usual = self.visit("cart", scope.at("/cart")).await;
        let usual = usual.page().ok().filter(|page| !scope.is_home(page.url()));
        let is_telling = |cart: &&Answer| {
            !matches!(
                cart.page().cart_contents(&add.wanted),
                CartContents::Unknown
            )
        };
        if let Some(cart) = usual.filter(is_telling) {
            return Some(cart.clone());
        }
        let standing = self.safe_to_try(add.on.page(), add.standing_links(), MAX_STANDING_LINKS);
        first_with_item(standing).await.or(usual.cloned())
    }

    /// Whether a page has a cart's line for the item that it doesn't have for a visitor who added nothing.
    async fn has_gained_a_line(&self, answer: &Answer, wanted: &Wanted) -> bool {
        let count = |answer: &Answer| answer.page().counted_lines(wanted).len();
        count(answer) > 0
            && (self.for_a_newcomer(answer).await).is_some_and(|bare| count(&bare) < count(answer))
    }

    /// The same page as it is before anything is added. `None` when that is not known.
    pub(super) async fn for_a_newcomer(&self, answer: &Answer) -> Option<Answer> {
        let ask = Ask::get(Agent::Browser, answer.url().clone()).step(EMPTY_CART_STEP);
        self.probe.client.follow(ask).await.last().ok().cloned()
    }
}
