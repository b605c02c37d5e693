//! What speaks for and against an amount being the product's price.

use super::hints::{self, is_named};
use super::landmarks::Landmarks;
use super::tags::Tag;
use super::{caption, company};
use crate::formats::html::Node;
use crate::site::extract::words::{Topic, Topics};

const CURRENT: &[&str] = &[
    "sale", "special", "current", "final", "now", "new", "our", "actual", "offer", "main", "promo",
    "reduced", "selling",
];
const STRUCK: &[&str] = &[
    "strike",
    "strikethrough",
    "strikeout",
    "striked",
    "struck",
    "crossed",
    "through",
    "linethrough",
];
const FORMER_NAMES: &[&str] = &[
    "old", "was", "compare", "before", "rrp", "msrp", "uvp", "original", "previous", "prev",
    "retail",
];
const NOT_THE_PRICE: &[&str] = &[
    "saving",
    "savings",
    "save",
    "saved",
    "shipping",
    "delivery",
    "installment",
    "installments",
    "instalment",
    "instalments",
    "unit",
    "per",
    "month",
    "monthly",
    "finance",
    "financing",
    "points",
    "reward",
    "rewards",
    "postage",
    "freight",
    "fee",
];
const EXTRA: &[&str] = &[
    "bundle",
    "bundles",
    "fbt",
    "together",
    "addon",
    "addons",
    "warranty",
    "insurance",
    "protection",
    "giftwrap",
];
const READING: &[&str] = &[
    "description",
    "review",
    "reviews",
    "comment",
    "comments",
    "faq",
    "answer",
];
/// With more characters around it, an amount stands in a sentence.
const MAX_CAPTION: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clue {
    NamedAsPrice,
    MarkedUpAsPrice,
    NamedAsCurrent,
    /// The product's own price comes again in a sticky bar or a summary.
    Recurs,
    NoSign,
    LongText,
    /// In a sentence, a description or a pop-up, and neither styled nor labelled as a price.
    Stray,
    StruckOut,
    NamedAsStruck,
    NamedAsFormer,
    LabelledAsFormer,
    /// Of two prices side by side, the higher is the former one, even where only a style sheet strikes it out.
    Undercut,
    NamedAsOtherAmount,
    LabelledAsOtherAmount,
    FollowedAsOtherAmount,
    PerUnit,
    Surcharge,
    InHeaderOrLink,
    InChoice,
    Concealed,
    /// The same price with its tax stands close by.
    NetBesideGross,
    /// In a bundle, a warranty or another extra, or under a heading about other products.
    InExtra,
    /// In one of several like blocks that each have a price and lead to another page.
    InStrip,
    /// In the row of a variant that is sold out.
    OfSoldOutVariant,
    /// The page says that the product can't be bought, or gives its price only on request.
    NothingOnSale,
    /// It has words beside it, and none that we know.
    UnknownCaption,
    /// A whole phrase leads up to it, and doesn't call it a price.
    UnknownPurpose,
}

/// The clues that an amount is no longer asked.
pub(super) const FORMER: [Clue; 4] = [
    Clue::StruckOut,
    Clue::NamedAsStruck,
    Clue::NamedAsFormer,
    Clue::LabelledAsFormer,
];

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clues(u32);

impl Clues {
    pub fn has(self, clue: Clue) -> bool {
        self.0 & 1 << clue as u32 != 0
    }

    pub fn has_any(self, clues: &[Clue]) -> bool {
        clues.iter().any(|clue| self.has(*clue))
    }

    pub fn add_if(&mut self, holds: bool, clue: Clue) {
        self.0 |= u32::from(holds) << clue as u32;
    }
}

/// The clues of each tag. `is_off_sale` is what the page says of the product as a whole.
pub(super) fn of_all<'a>(
    landmarks: &Landmarks<'a>,
    tags: &[Tag<'a>],
    is_off_sale: bool,
) -> Vec<Clues> {
    let mut all: Vec<Clues> = tags.iter().map(|tag| of_one(landmarks, tag)).collect();
    for (at, clues) in all.iter_mut().enumerate() {
        let tag = &tags[at];
        let is_styled = clues.has(Clue::NamedAsPrice);
        let recurs = tags
            .iter()
            .any(|other| other.money.amount == tag.money.amount && other.first != tag.first);
        clues.add_if(recurs, Clue::Recurs);
        clues.add_if(company::is_net(landmarks, tags, at), Clue::NetBesideGross);
        clues.add_if(company::is_in_strip(landmarks, tags, at), Clue::InStrip);
        clues.add_if(
            company::is_of_sold_out_variant(landmarks, tags, at),
            Clue::OfSoldOutVariant,
        );
        // A product that is sold out often keeps its price, right beside its name.
        let is_beside_name = landmarks.heading.is_some_and(|name| {
            (-4..=if is_styled { 24 } else { 6 }).contains(&landmarks.distance(name, tag.node))
        });
        clues.add_if(is_off_sale && !is_beside_name, Clue::NothingOnSale);
    }
    all
}

/// The clues that lie in the tag's own markup and words.
fn of_one<'a>(landmarks: &Landmarks<'a>, tag: &Tag<'a>) -> Clues {
    let around: Vec<_> = landmarks.apart(tag.node).collect();
    let within = |depth: usize| around.iter().copied().take(depth);
    // A large block's name says nothing of one price in it.
    let wrappers = || within(3).take_while(|node| node.end() - node.index < 16);
    let before = tag.before();
    let after = tag.after();
    let words_before = caption::before(landmarks, tag);
    let label = Topics::of(words_before);
    let suffix = caption::after(landmarks, tag);
    let is_styled = within(4).any(hints::is_named_as_price);
    let is_concealed =
        within(usize::MAX).any(|node| hints::is_hidden_by_class(node) || hints::is_overlay(node));
    let is_in_brackets = before.ends_with('(') && after.contains(')');
    let is_long = before.chars().count() + after.chars().count() > MAX_CAPTION;
    let is_in_description = || within(6).any(|node| is_named(node, READING));
    // In a description's sentence, "price" is a word like any other.
    let is_labelled = label.has(Topic::PriceLabel) && !(is_long && is_in_description());
    let is_in_reading = || {
        is_long
            || caption::line_len(landmarks, tag) > 3 * MAX_CAPTION
            || (!(before.is_empty() && after.is_empty()) && is_in_description())
    };
    let is_choice =
        |node: Node<'_>| matches!(node.tag(), "button" | "label") && Some(node) != landmarks.button;
    let is_former = |node| {
        is_named(node, FORMER_NAMES)
            || node.is_styled_as(&["list-price", "listprice", "list_price"])
    };
    let is_extra = |node: Node<'_>| {
        is_named(node, EXTRA) && landmarks.button.is_none_or(|button| !node.contains(button))
    };
    let caption = format!("{words_before} {suffix}");
    let is_explained =
        Topics::of(&caption).has_any(&[Topic::PriceLabel, Topic::WithTax, Topic::AddToCart]);
    let count_words = |text: &str| {
        let words = text.split_whitespace();
        words
            .filter(|word| word.contains(char::is_alphabetic))
            .count()
    };
    let mut clues = Clues::default();
    for (holds, clue) in [
        (is_styled, Clue::NamedAsPrice),
        (
            within(4).any(|node| node.lists("itemprop", "price")),
            Clue::MarkedUpAsPrice,
        ),
        (
            within(2).any(|node| node.tag() == "ins" || is_named(node, CURRENT)),
            Clue::NamedAsCurrent,
        ),
        (tag.money.sign.is_none(), Clue::NoSign),
        (is_long, Clue::LongText),
        (
            !is_explained && count_words(&caption) > 0,
            Clue::UnknownCaption,
        ),
        (
            !is_explained && count_words(words_before) > 3,
            Clue::UnknownPurpose,
        ),
        (
            !is_styled && !is_labelled && (is_concealed || is_in_reading()),
            Clue::Stray,
        ),
        (within(usize::MAX).any(hints::is_struck), Clue::StruckOut),
        (
            wrappers().any(|node| is_named(node, STRUCK)),
            Clue::NamedAsStruck,
        ),
        (wrappers().any(is_former), Clue::NamedAsFormer),
        (label.has(Topic::FormerPrice), Clue::LabelledAsFormer),
        (
            within(3).any(|node| is_named(node, NOT_THE_PRICE)),
            Clue::NamedAsOtherAmount,
        ),
        (
            (label.has(Topic::OtherAmount) && !is_badge(words_before))
                || (label.has(Topic::Cart) && !label.has(Topic::AddToCart)),
            Clue::LabelledAsOtherAmount,
        ),
        (
            Topic::AfterOtherAmount.is_in(suffix)
                || is_delivery_charge(after)
                || (is_in_brackets && after.starts_with('/')),
            Clue::FollowedAsOtherAmount,
        ),
        (suffix.starts_with('/') || is_in_brackets, Clue::PerUnit),
        (
            before.ends_with(['+', '-', '−', 'x', '×']) && !label.has(Topic::AddToCart),
            Clue::Surcharge,
        ),
        (
            within(usize::MAX).any(|node| node.tag() == "header" || hints::leads_away(node)),
            Clue::InHeaderOrLink,
        ),
        (within(5).any(is_choice), Clue::InChoice),
        (is_concealed, Clue::Concealed),
        (
            within(8).any(is_extra) || landmarks.is_under_heading_of_others(tag.node),
            Clue::InExtra,
        ),
    ] {
        clues.add_if(holds, clue);
    }
    clues
}

/// "20% off" and "Free delivery" are whole in themselves, and say nothing of the amount that follows.
fn is_badge(words: &str) -> bool {
    let last = words.split_whitespace().next_back().unwrap_or_default();
    let is_free_delivery = Topic::Included.is_in(words)
        && Topics::of_whole(last).has_any(&[Topic::Shipping, Topic::Included]);
    is_free_delivery || (words.starts_with('%') && words.split_whitespace().count() <= 2)
}

/// "£3.95 delivery" is a charge. "£12.99 + delivery" and "£12.99 delivery included" are prices.
fn is_delivery_charge(after: &str) -> bool {
    let mut words = after
        .split_whitespace()
        .skip_while(|word| ["for", "de", "di", "standard", "express"].contains(word));
    words.next().is_some_and(|word| {
        word.starts_with(char::is_alphabetic) && Topics::of_whole(word).has(Topic::Shipping)
    }) && !Topic::Included.is_in(after)
}
