//! What a text is about, in any language of `words.tsv`.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

macro_rules! topics {
    ($($name:ident)*) => {
        /// A row of `words.tsv`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Topic { $($name),* }

        const TOPICS: &[(&str, Topic)] = &[$((stringify!($name), Topic::$name)),*];
    };
}

topics! {
    About Contact Returns Shipping Terms Privacy Tax Cart Checkout AddToCart SignIn ChangesState Guest InStock
    OutOfStock Notify FormerPrice OtherAmount AfterOtherAmount Pickup Related VagueLink Search Shop Variant Byline
    AccountRequired AgeGate ConsentGate RegionGate PasswordGate HumanCheck NotFound EmptyCart Payment StartReturn
    OrderLookup Cancel Redirect Discount GiftCard Subscription Month Installing Configuring Example
}

/// The topics that a text touches.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Topics(u64);

struct Table {
    finder: AhoCorasick,
    /// By pattern: the topic, and whether the word may go on.
    phrases: Vec<(Topic, bool)>,
}

fn rows() -> impl Iterator<Item = (Topic, &'static str)> {
    let rows = include_str!("words.tsv").lines().filter_map(|row| row.split_once('\t'));
    rows.filter_map(|(name, phrases)| Some((TOPICS.iter().find(|(own, _)| *own == name)?.1, phrases)))
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let entries = rows().flat_map(|(topic, phrases)| {
        phrases.split('|').map(move |phrase| (phrase.trim_end_matches('*'), (topic, phrase.ends_with('*'))))
    });
    let (patterns, phrases): (Vec<&str>, Vec<_>) = entries.unzip();
    // The quickest automaton to build: a score reads little text with it.
    let finder = AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).prefilter(false).build(patterns);
    Table { finder: finder.expect("the word table is small"), phrases }
});

/// Lower case, with one space for each run of anything but letters and digits.
pub(crate) fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_ascii_alphanumeric() {
            folded.push(c.to_ascii_lowercase());
        } else if !c.is_ascii() && c.is_alphanumeric() {
            folded.extend(c.to_lowercase());
        } else if !folded.is_empty() && !folded.ends_with(' ') {
            folded.push(' ');
        }
    }
    folded.truncate(folded.trim_end().len());
    folded
}

/// Chinese, Japanese and Korean put no space around a word.
fn is_spaced(c: char) -> bool {
    c != ' ' && c < '\u{2e80}'
}

impl Topics {
    pub fn of(text: &str) -> Self {
        Self::matching(&fold(text), false)
    }

    /// Only the topics with a phrase that is all of the text.
    pub fn of_whole(text: &str) -> Self {
        Self::matching(&fold(text), true)
    }

    fn matching(text: &str, whole: bool) -> Self {
        let mut topics = 0;
        for found in TABLE.finder.find_overlapping_iter(text) {
            let (topic, may_go_on) = TABLE.phrases[found.pattern()];
            let (before, phrase, after) = (&text[..found.start()], &text[found.range()], &text[found.end()..]);
            let starts = !before.ends_with(is_spaced) || !phrase.starts_with(is_spaced);
            let ends = may_go_on || !after.starts_with(is_spaced) || !phrase.ends_with(is_spaced);
            if if whole { phrase.len() == text.len() } else { starts && ends } {
                topics |= 1 << topic as u64;
            }
        }
        Self(topics)
    }

    pub fn has(self, topic: Topic) -> bool {
        self.0 & (1 << topic as u64) != 0
    }

    pub fn has_any(self, topics: &[Topic]) -> bool {
        topics.iter().any(|&topic| self.has(topic))
    }

    #[must_use]
    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Topic {
    pub fn is_in(self, text: &str) -> bool {
        Topics::of(text).has(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_topic_has_a_row_of_folded_phrases() {
        assert_eq!(rows().count(), TOPICS.len());
        for phrase in rows().flat_map(|(_, phrases)| phrases.split('|')).map(|phrase| phrase.trim_end_matches('*')) {
            assert_eq!(fold(phrase), phrase);
        }
    }

    #[test]
    fn phrases_match_whole_words_in_each_language() {
        for text in [
            "/shop/Basket/",
            "Ihr WARENKORB",
            "Mon panier",
            "Ver carrito",
            "Carrello (0)",
            "Meu carrinho",
            "Winkelwagentje",
            "カートを見る",
            "我的购物车",
        ] {
            assert!(Topic::Cart.is_in(text), "{text}");
        }
        assert!(!Topic::Cart.is_in("cartography of basketball"));
        assert!(!Topics::of_whole("Read more about tea").has(Topic::VagueLink));
    }
}
