//! What a text is about, in any language of `words.tsv`.

use std::sync::LazyLock;

use icu_normalizer::ComposingNormalizerBorrowed;

use crate::formats::FastMap;

macro_rules! topics {
    ($($name:ident)*) => {
        /// A row of `words.tsv`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Topic { $($name),* }

        const TOPICS: &[(&str, Topic)] = &[$((stringify!($name), Topic::$name)),*];
    };
}

topics! {
    About Contact Returns Shipping Terms Privacy Tax Cart Checkout AddToCart SignIn ChangesState Action PrivateArea Ordering Guest InStock
    OutOfStock Notify FormerPrice OtherAmount AfterOtherAmount Pickup Related VagueLink Search Shop Variant Byline
    AccountRequired AgeGate ConsentGate Consent Accept RegionGate PasswordGate HumanCheck NotFound EmptyCart Payment StartReturn
    OrderLookup Cancel Redirect Discount GiftCard Subscription Month Installing Configuring Example GoToCart
    NoPayment Closed MinimumOrder SessionLost Preorder BeforeTax WithTax Bundle Included NoPrice PriceLabel Pricing Backorder
    Buy NotACart NoShipping
}

/// The topics that a text touches.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Topics(u128);

struct Phrase {
    text: &'static str,
    topic: Topic,
    /// Its last word may have an ending.
    may_go_on: bool,
}

fn rows() -> impl Iterator<Item = (Topic, &'static str)> {
    let rows = include_str!("words.tsv")
        .lines()
        .filter_map(|row| row.split_once('\t'));
    rows.filter_map(|(name, phrases)| {
        Some((TOPICS.iter().find(|(own, _)| *own == name)?.1, phrases))
    })
}

/// By their first two bytes. A score reads too little text for an automaton to be worth building.
static PHRASES: LazyLock<FastMap<u16, Vec<Phrase>>> = LazyLock::new(|| {
    let mut phrases = FastMap::<u16, Vec<Phrase>>::default();
    for (topic, row) in rows() {
        for written in row.split('|') {
            let text = written.trim_end_matches('*');
            if let Some(key) = key(text) {
                phrases.entry(key).or_default().push(Phrase {
                    text,
                    topic,
                    may_go_on: written.ends_with('*'),
                });
            }
        }
    }
    phrases
});

/// The first two bytes of a text.
fn key(text: &str) -> Option<u16> {
    text.as_bytes()
        .first_chunk()
        .map(|start| u16::from_be_bytes(*start))
}

/// The phrases that a text starts with.
fn opening(text: &str) -> impl Iterator<Item = &'static Phrase> {
    let alike = key(text).and_then(|key| PHRASES.get(&key));
    let alike = alike.into_iter().flatten();
    alike.filter(move |phrase| text.starts_with(phrase.text))
}

/// Lower case, with one space for each run of anything but letters and digits.
pub(crate) fn fold(text: &str) -> String {
    // macOS and some exports spell an accent apart from its letter.
    let text = ComposingNormalizerBorrowed::new_nfc().normalize(text);
    let mut folded = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_ascii_alphanumeric() {
            folded.push(c.to_ascii_lowercase());
        } else if c.is_alphanumeric() {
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

/// Shows `look` the rest of a folded text from each place where a word may start.
fn for_each_word_start(text: &str, mut look: impl FnMut(&str)) {
    let mut is_in_word = false;
    for (at, c) in text.char_indices() {
        if c != ' ' && !(is_in_word && is_spaced(c)) {
            look(&text[at..]);
        }
        is_in_word = is_spaced(c);
    }
}

impl Topics {
    pub fn of(text: &str) -> Self {
        let text = fold(text);
        let mut topics = Self::default();
        for_each_word_start(&text, |rest| {
            let ends_a_word = |phrase: &&Phrase| {
                let goes_on = rest[phrase.text.len()..].starts_with(is_spaced)
                    && phrase.text.ends_with(is_spaced);
                phrase.may_go_on || !goes_on
            };
            topics = topics.with(Self::of_phrases(opening(rest).filter(ends_a_word)));
        });
        topics
    }

    /// Only the topics with a phrase that is all of the text.
    pub fn of_whole(text: &str) -> Self {
        let text = fold(text);
        Self::of_phrases(opening(&text).filter(|phrase| phrase.text.len() == text.len()))
    }

    fn of_phrases(phrases: impl Iterator<Item = &'static Phrase>) -> Self {
        Self(phrases.fold(0, |bits, phrase| bits | 1 << phrase.topic as u64))
    }

    pub fn has(self, topic: Topic) -> bool {
        self.0 & (1 << topic as u64) != 0
    }

    /// In many languages "go to the cart" ends as "add to the cart" does.
    pub fn says_add_to_cart(self) -> bool {
        self.has(Topic::AddToCart) && !self.has(Topic::GoToCart)
    }

    pub fn has_any(self, topics: &[Topic]) -> bool {
        topics.iter().any(|&topic| self.has(topic))
    }

    #[must_use]
    pub fn with_if(self, holds: bool, topic: Topic) -> Self {
        Self(self.0 | u128::from(holds) << topic as u64)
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
        for phrase in rows()
            .flat_map(|(_, phrases)| phrases.split('|'))
            .map(|phrase| phrase.trim_end_matches('*'))
        {
            assert_eq!(fold(phrase), phrase);
            assert!(key(phrase).is_some(), "{phrase} is too short");
        }
    }

    #[test]
    fn an_accent_folds_alike_however_it_is_spelled() {
        assert_eq!(["Thé vert", "THE\u{301} VERT"].map(fold), ["thé vert"; 2]);
    }

    #[test]
    fn letters_of_any_script_fold_to_lower_case() {
        assert_eq!(fold("ЧАЙ × ΤΣΆΙ, İç 茶"), "чай τσάι i\u{307}ç 茶");
    }

    #[test]
    fn going_to_the_cart_is_not_adding_to_it() {
        let labels = [
            "Ajouter au panier",
            "Aller au panier",
            "Añadir al carrito",
            "Ir al carrito",
        ];
        assert_eq!(
            labels.map(|label| Topics::of(label).says_add_to_cart()),
            [true, false, true, false]
        );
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
