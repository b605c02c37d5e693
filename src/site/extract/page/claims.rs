//! Whether the prices in a page's markup are those that its text asks for.

use std::cell::LazyCell;

use rust_decimal::Decimal;
use url::Url;

use super::Page;
use super::markup::Thing;
use super::product::{Offer, ProductMarkup};
use crate::formats::html::Node;
use crate::formats::money::{self, Money};
use crate::formats::{Span, currency, has_word};
use crate::site::extract::words::{Topic, Topics};

const MAX_OFFERS: usize = 50;

pub(crate) struct PriceContradiction {
    pub marked: Decimal,
    pub shown: Decimal,
    /// The markup, and the price in the text.
    pub places: [Span; 2],
}

impl Page {
    /// A marked-up price that the text doesn't ask for, where the text asks for another.
    pub fn price_contradiction(&self) -> Option<PriceContradiction> {
        match self.product() {
            Some(product) if !is_pricing_url(&self.url) => self.product_contradiction(product),
            _ => self.plan_contradiction(),
        }
    }

    /// On a pricing page, the markup of its first offer that has a price.
    pub fn marked_up_plan(&self) -> Option<Span> {
        let first = is_pricing_url(&self.url).then(|| self.plans().into_iter().next())??;
        Some(self.markup().thing(first.thing).span())
    }

    /// The paid offers of software, a service, a course or an event. A pricing page may call its plans products too.
    fn plans(&self) -> Vec<Offer> {
        let is_subject = |thing: &Thing<'_>| {
            thing.under().is_none_or(|under| under == "mainEntity")
                && (!thing.is_product() || is_pricing_url(&self.url))
        };
        let offered = self.markup().things().filter(is_subject).flat_map(|thing| {
            let offers = thing
                .things("offers")
                .flat_map(|offer| std::iter::once(offer).chain(offer.things("offers")));
            offers.map(move |offer| Offer::read(thing, offer))
        });
        offered
            .filter(|offer| offer.price > Some(Decimal::ZERO))
            .take(MAX_OFFERS)
            .collect()
    }

    fn product_contradiction(&self, product: &ProductMarkup) -> Option<PriceContradiction> {
        let shown = self.visible_offer().price.as_ref()?;
        let marked = product.offer()?.price?;
        let is_marked = |amount: Decimal| {
            product
                .offers
                .iter()
                .any(|offer| is_spelling_of(amount, offer))
        };
        if is_marked(shown.amount) {
            return None;
        }
        let own_amounts = self.visible_offer().own_amounts.iter();
        let mut also_shown = own_amounts.filter(|amount| is_marked(**amount));
        let former = LazyCell::new(|| self.former_prices(shown.amount));
        let is_former = |amount: &Decimal| *amount > shown.amount && former.contains(amount);
        let is_asked = also_shown.any(|amount| !is_former(amount));
        (!is_asked).then(|| PriceContradiction {
            marked,
            shown: shown.amount,
            places: [product.span.clone(), shown.span.clone()],
        })
    }

    /// The amounts that are struck out, or stand next to the current price with a label such as "was".
    fn former_prices(&self, current: Decimal) -> Vec<Decimal> {
        // PrestaShop's style sheet strikes `regular-price` out. With no `current-price`, that is the price itself.
        let has_class = |node: Node<'_>, class| node.lists("class", class);
        let names_current = (self.dom.elements()).any(|node| has_class(node, "current-price"));
        let is_former = |node: &Node<'_>| {
            is_struck(*node) || (names_current && has_class(*node, "regular-price"))
        };
        let struck = self.dom.elements().filter(is_former);
        let mut amounts: Vec<Decimal> = struck
            .flat_map(|node| money::numbers(&node.text_where(|_| true, 80)))
            .map(|money| money.amount)
            .collect();
        let text = self.text();
        for pair in money::prices(text).windows(2) {
            let (other, label_from) = match pair {
                [other, own] if own.amount == current => (other, 0),
                [own, other] if own.amount == current => (other, own.span.end),
                _ => continue,
            };
            let start = other.span.start;
            let label_from = text
                .floor_char_boundary(start.saturating_sub(20))
                .max(label_from);
            if text
                .get(label_from..start)
                .is_some_and(|label| Topic::FormerPrice.is_in(label))
            {
                amounts.push(other.amount);
            }
        }
        amounts
    }

    /// A pricing page shows several plans at once, and may keep its yearly prices behind a switch.
    fn plan_contradiction(&self) -> Option<PriceContradiction> {
        let offers = self.plans();
        offers.first()?;
        let text = self
            .dom
            .root()
            .text_where(|node| !is_struck(node), usize::MAX);
        let is_sum_of_money = |money: &Money| {
            let next_word = text[money.span.end..]
                .split_whitespace()
                .next()
                .unwrap_or_default();
            has_word(
                next_word,
                &["k", "m", "b", "bn", "million", "billion", "mio"],
            )
        };
        let prices: Vec<Money> = money::prices(&text)
            .into_iter()
            .filter(|money| !is_sum_of_money(money))
            .collect();
        // A plan that is billed yearly is often shown by the month.
        let is_shown = |offer: &Offer| {
            prices.iter().any(|money| {
                let yearly = money.amount.checked_mul(Decimal::from(12));
                is_spelling_of(money.amount, offer) || yearly.is_some_and(|sum| offer.covers(sum))
            })
        };
        let unmarked = prices.iter().find(|money| {
            !money.amount.is_zero()
                && !offers
                    .iter()
                    .any(|offer| is_spelling_of(money.amount, offer))
        })?;
        let is_any_shown = offers.iter().any(is_shown);
        let name_of = |offer: &Offer| self.markup().thing(offer.thing).text("name");
        let is_named_at_another_price = |offer: &Offer| {
            name_of(offer).is_some_and(|name| {
                let is_its_other_period =
                    |other: &Offer| name_of(other) == Some(name) && is_shown(other);
                text.contains(name) && !offers.iter().any(is_its_other_period)
            })
        };
        let offer = offers.iter().find(|offer| {
            !is_shown(offer) && (!is_any_shown || is_named_at_another_price(offer))
        })?;
        let states_it = |node: &Node<'_>| {
            !node.is_hidden()
                && node.own_text().is_some_and(|own| {
                    money::numbers(own)
                        .iter()
                        .any(|money| money.amount == unmarked.amount)
                })
        };
        let markup = self.markup().thing(offer.thing).span();
        let shown = self
            .dom
            .root()
            .descendants()
            .find(states_it)
            .map_or_else(|| markup.clone(), Node::span);
        Some(PriceContradiction {
            marked: offer.price?,
            shown: unmarked.amount,
            places: [markup, shown],
        })
    }
}

/// Whether the last part of a URL's path is a word such as "pricing" or "plans".
pub(crate) fn is_pricing_url(url: &Url) -> bool {
    let last = url
        .path()
        .rsplit('/')
        .find(|segment| !segment.is_empty() && !segment.starts_with("index."));
    let stem = last
        .and_then(|segment| segment.split('.').next())
        .unwrap_or_default();
    Topics::of_whole(&percent_encoding::percent_decode_str(stem).decode_utf8_lossy())
        .has(Topic::Pricing)
}

/// Where the currency or the markup has thousandths, `24,500` in the text may be either 24.5 or 24,500.
fn is_spelling_of(amount: Decimal, offer: &Offer) -> bool {
    let has_thousandths = currency::minor_digits(offer.currency.as_deref()) == 3
        || offer.price.is_some_and(|price| price.scale() == 3);
    offer.covers(amount) || (has_thousandths && offer.covers(amount / Decimal::ONE_THOUSAND))
}

fn is_struck(node: Node<'_>) -> bool {
    const CLASSES: [&str; 9] = [
        "line-through",
        "strike",
        "old-price",
        "price-old",
        "oldprice",
        "was-price",
        "price-was",
        "compare-at",
        "price--compare",
    ];
    // A large block's class says nothing of one price in it.
    let is_small = node.end() - node.index < 12;
    matches!(node.tag(), "del" | "s" | "strike")
        || node
            .attr("style")
            .is_some_and(|style| style.contains("line-through"))
        || (is_small && node.is_styled_as(&CLASSES))
}
