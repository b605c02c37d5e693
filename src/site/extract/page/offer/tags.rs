//! The amounts that a page shows, put together where its markup splits them.

use super::hints;
use crate::formats::digits::{has_digit, is_digit};
use crate::formats::html::Node;
use crate::formats::money::Money;
use crate::formats::{currency, money, squeeze};

/// A longer text, in bytes, is prose.
const MAX_TEXT: usize = 400;

/// Amounts that are at most this many texts apart may be two prices of one thing.
pub(super) const NEAR: usize = 5;

const FROM_MARKS: [char; 4] = ['起', '~', '～', '〜'];

pub(super) struct Tag<'a> {
    /// The smallest element that holds the number and its sign.
    pub node: Node<'a>,
    pub money: Money,
    /// What `money`'s span refers to.
    pub text: String,
    /// The positions of its first and last piece among the visible texts.
    pub first: usize,
    pub last: usize,
}

impl Tag<'_> {
    pub fn before(&self) -> &str {
        self.text[..self.money.span.start].trim_end()
    }

    pub fn after(&self) -> &str {
        self.text[self.money.span.end..].trim_start()
    }

    /// Whether it is a price, and not a quantity or a model's number such as `R170`.
    fn is_price(&self) -> bool {
        let is_styled = || {
            std::iter::once(self.node)
                .chain(self.node.ancestors())
                .take(2)
                .any(hints::is_named_as_price)
        };
        // "起" and "부터" say "from". They follow the number, and a unit may follow them.
        let is_from = self.after().starts_with(FROM_MARKS) || self.after().starts_with("부터");
        let other_len = self.before().len() + if is_from { 0 } else { self.after().len() };
        !self.money.amount.is_zero()
            && match self.money.sign.as_deref() {
                Some(sign) => !currency::is_also_a_word(sign) || other_len == 0 || is_styled(),
                None => {
                    let has_room_for_a_sign = self.money.amount.scale() == 2 && other_len <= 12;
                    (other_len <= 2 || has_room_for_a_sign) && is_styled()
                }
            }
    }
}

pub(super) fn read<'a>(texts: &[(Node<'a>, &'a str)]) -> impl Iterator<Item = Tag<'a>> {
    let mut unread = 0;
    let runs = (0..texts.len()).filter_map(move |at| {
        let own = texts[at].1;
        if at < unread || own.len() > MAX_TEXT || !has_digit(own) {
            return None;
        }
        let (first, last, text) = run(texts, at, at > unread);
        unread = last + 1;
        Some((holder(texts[first].0, texts[last].0)?, first, last, text))
    });
    runs.filter(|(node, ..)| !matches!(node.tag(), "option" | "noscript" | "textarea"))
        .flat_map(|(node, first, last, text)| {
            money::numbers(&text).into_iter().map(move |money| Tag {
                node,
                money,
                text: text.clone(),
                first,
                last,
            })
        })
        .filter(Tag::is_price)
}

fn holder<'a>(first: Node<'a>, last: Node<'a>) -> Option<Node<'a>> {
    first.ancestors().find(|outer| outer.contains(last))
}

/// How many levels up a text and the next one meet, if they are close enough to be one tag.
fn gap(texts: &[(Node<'_>, &str)], at: usize) -> Option<usize> {
    let left = texts.get(at)?.0;
    let right = texts.get(at + 1)?.0;
    let climb = |from: Node<'_>, to| {
        from.ancestors()
            .take(3)
            .position(|outer| outer.contains(to))
    };
    Some(climb(left, right)? + climb(right, left)?).filter(|_| right.index - left.index <= 10)
}

/// The text at `at`, with the sign before it and the cents and sign after it.
fn run(texts: &[(Node<'_>, &str)], at: usize, may_look_back: bool) -> (usize, usize, String) {
    let mut first = at;
    let mut last = at;
    let mut text = squeeze(texts[at].1);
    if may_look_back && text.starts_with(is_digit) && gap(texts, at - 1).is_some() {
        let previous = texts[at - 1].1;
        if previous.len() <= 40 && currency::trailing_sign(previous).is_some() {
            (first, text) = (at - 1, format!("{} {text}", squeeze(previous)));
        }
    }
    while last < at + 4
        && let Some(joint) = joint(&text, texts, last)
    {
        last += 1;
        text.extend([joint, &squeeze(texts[last].1)]);
    }
    (first, last, text)
}

/// What goes between `text` and the piece after `last`, if that carries the amount on.
fn joint(text: &str, texts: &[(Node<'_>, &str)], last: usize) -> Option<&'static str> {
    let own_gap = gap(texts, last)?;
    let next = texts[last + 1].1;
    // Only cents, a decimal point or a sign carries an amount on.
    let may_go_on = next.starts_with(|c| is_digit(c) || matches!(c, '.' | ','))
        || currency::leading_sign(next).is_some();
    if next.len() > 40 || !may_go_on {
        return None;
    }
    let money = money::numbers(text).pop()?;
    let rest = &text[money.span.end..];
    let is_whole = money.amount.scale() == 0;
    let is_cents = |piece: &str| {
        let after = piece.trim_start_matches(is_digit);
        piece.chars().take_while(|&c| is_digit(c)).count() == 2
            && !after.contains(is_digit)
            && (matches!(after, "" | "*") || currency::leading_sign(after.trim_start()).is_some())
    };
    let following = texts.get(last + 2).map_or("", |(_, text)| text);
    if is_whole && is_cents(next) && own_gap <= 3 && !following.starts_with('%') {
        // `12<sup>99</sup>` leaves out the decimal point.
        return match rest {
            "" if text.ends_with(is_digit) => Some("."),
            "" if text.ends_with('€') => Some(""),
            "." | "," => Some(""),
            _ => None,
        };
    }
    // A dinar has a thousand fils.
    let has_fils = currency::minor_digits(money.sign.as_deref().and_then(currency::code_of)) == 3;
    let is_fils =
        |piece: &str| has_fils && piece.chars().count() == 3 && piece.chars().all(is_digit);
    let is_fraction =
        |after: &str| matches!(after, "" | "-" | "–") || is_cents(after) || is_fils(after);
    if is_whole
        && rest.is_empty()
        && text.ends_with(is_digit)
        && next.strip_prefix(['.', ',']).is_some_and(is_fraction)
    {
        return Some("");
    }
    let sign = currency::leading_sign(next)
        .filter(|_| money.sign.is_none() && rest.chars().count() <= 2)?;
    let after_sign = &next[sign.len()..];
    if sign == "€" && is_whole && rest.is_empty() && is_cents(after_sign) && own_gap <= 1 {
        return Some("");
    }
    // A sign between two numbers belongs to the nearer one.
    let leads_on = match after_sign {
        "" => {
            following.starts_with(is_digit)
                && gap(texts, last + 1).is_some_and(|next_gap| next_gap < own_gap)
        }
        _ => after_sign.trim_start().starts_with(is_digit),
    };
    (!leads_on && !rest.contains(char::is_alphabetic)).then_some(" ")
}
