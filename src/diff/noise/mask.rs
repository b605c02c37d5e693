//! Blanking the places that the table of noise names.

use std::borrow::Cow;

use super::rules::{Extent, NoiseRule, cued_by};
use crate::cassette::secrets::{PLACEHOLDER, is_jumbled, looks_random};
use crate::formats::Span;

/// How far before a place a rule's `unless` words count: about one attribute.
const CONTEXT: usize = 32;

/// The text with its noise left out, and its white space evened out. Two that are equal so differ only in noise.
pub(crate) fn mask(text: &str) -> String {
    let text = unescaped(text);
    let lower = text.to_ascii_lowercase();
    let mut places: Vec<(Span, Extent)> = cued_by(&lower)
        .flat_map(|rule| places(rule, &text, &lower))
        .collect();
    // Of two that overlap, the one that blanks more wins.
    places.sort_by_key(|(span, extent)| (span.start, *extent != Extent::All));
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for (span, extent) in places {
        if span.start >= copied {
            masked.push_str(&text[copied..span.start]);
            masked.push_str(&kept(&text[span.clone()], extent));
            copied = span.end;
        }
    }
    masked.push_str(&text[copied..]);
    evened(&masked)
}

/// The same for a header or a redirect's target, which no person reads: any random word in it is noise.
pub(crate) fn mask_opaque(text: &str) -> String {
    without_words(&mask(text), is_random)
}

/// JSON as it would read outside the attribute, the string or the URL that holds it.
fn unescaped(text: &str) -> Cow<'_, str> {
    const ESCAPES: [(&str, &str); 5] = [
        ("&quot;", "\""),
        ("\\\"", "\""),
        ("%22", "\""),
        ("%3A", ":"),
        ("%2C", ","),
    ];
    let mut text = Cow::Borrowed(text);
    if memchr::memchr3(b'&', b'\\', b'%', text.as_bytes()).is_some() {
        for (escape, plain) in ESCAPES {
            if text.contains(escape) {
                text = text.replace(escape, plain).into();
            }
        }
    }
    text
}

fn places(rule: &NoiseRule, text: &str, lower: &str) -> Vec<(Span, Extent)> {
    let is_content = |span: &Span| {
        let before =
            &lower[lower.floor_char_boundary(span.start.saturating_sub(CONTEXT))..span.start];
        rule.unless.iter().any(|word| before.contains(word))
    };
    let mut places = Vec::new();
    for found in rule.regex().captures_iter(text.as_bytes()) {
        let spans = found.iter().skip(1).flatten().map(|group| group.range());
        places.extend(
            spans
                // A counted repeat can stop inside a character.
                .filter(|span| {
                    text.get(span.clone())
                        .is_some_and(|place| has_noise(place, rule.extent))
                })
                .filter(|span| !is_content(span))
                .map(|span| (span, rule.extent)),
        );
    }
    places
}

fn has_noise(place: &str, extent: Extent) -> bool {
    match extent {
        Extent::Hash => place
            .bytes()
            .skip(1)
            .any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase()),
        Extent::RandomWords => place.split(|c| !is_in_word(c)).any(is_random),
        Extent::All | Extent::WordsWithDigits | Extent::Order => true,
    }
}

/// What is left of a place without its noise.
fn kept(place: &str, extent: Extent) -> String {
    match extent {
        Extent::All | Extent::Hash => String::new(),
        Extent::WordsWithDigits => {
            let words = place.split(|c: char| !c.is_alphanumeric());
            // A stretch of hex can be all letters by chance.
            let is_generated = |word: &&str| {
                word.contains(|c: char| c.is_ascii_digit())
                    || word.bytes().all(|byte| byte.is_ascii_hexdigit())
            };
            words.filter(|word| !is_generated(word)).collect()
        }
        // Base 64 falls into words of any length at its slashes.
        Extent::RandomWords if !place.contains(' ') => String::new(),
        Extent::RandomWords => without_words(place, is_random),
        Extent::Order => {
            let mut items: Vec<&str> = place.split(',').map(str::trim).collect();
            items.sort_unstable();
            items.join(",")
        }
    }
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

fn is_random(word: &str) -> bool {
    // One recording may know a value for a secret where another sees only a random word.
    word == PLACEHOLDER
        || looks_random(word)
        || (word.len() >= 10 && is_jumbled(word) && word.contains(|c: char| c.is_ascii_digit()))
}

fn without_words(text: &str, is_noise: fn(&str) -> bool) -> String {
    let mut kept = String::with_capacity(text.len());
    for piece in text.split_inclusive(|c| !is_in_word(c)) {
        let word = piece.trim_end_matches(|c| !is_in_word(c));
        kept.push_str(if is_noise(word) {
            &piece[word.len()..]
        } else {
            piece
        });
    }
    kept
}

/// White space counts only between two words, and there as one space.
fn evened(text: &str) -> String {
    let mut even = String::with_capacity(text.len());
    for run in text.split_whitespace() {
        if even.ends_with(char::is_alphanumeric) && run.starts_with(char::is_alphanumeric) {
            even.push(' ');
        }
        even.push_str(run);
    }
    even
}

#[cfg(test)]
mod tests {
    use super::mask;

    #[test]
    fn noise_is_told_by_its_place() {
        let pairs = [
            ("<script nonce=\"a+/1\">", "<script nonce=\"zz\">"),
            (
                "<input value='1' name='csrfmiddlewaretoken'>",
                "<input value='2' name='csrfmiddlewaretoken'>",
            ),
            (
                "<meta name=\"csrf-token\" content=\"a\">",
                "<meta name=\"csrf-token\" content=\"b\">",
            ),
            (
                "<input type=\"hidden\" name=\"redirect\" value=\"/account\" />",
                "",
            ),
            (
                "<div class=\"session_token hide\">4d3dce2cd4789009d478d0345727ce7a",
                "<div class=\"session_token hide\">8eec7e3ab496af86aca76414309d0a66",
            ),
            (
                "<div hidden>k3J9xQ2mZ8pL5vB7nW4r",
                "<div hidden>0aB9xQ2mZ8pL5v11Zt6y",
            ),
            (
                "<input type=\"hidden\" name=\"timestamp\" value=\"1798221762\">",
                "<input type=\"hidden\" name=\"timestamp\" value=\"1798222094\">",
            ),
            ("<a href=/cart/delete/id/5/>", "<a href=/cart/delete/id/7/>"),
            (
                "<input name=\"cart[5][qty]\">",
                "<input name=\"cart[7][qty]\">",
            ),
            ("<li data-item-id=\"5\">", "<li data-item-id=\"7\">"),
            ("\"requestId\": \"a\",", "\"requestId\": \"b\","),
            ("<p>Request ID: 7f3a", "<p>Request ID: 99c1"),
            ("script-src 'nonce-ab'", "script-src 'nonce-cd'"),
            (
                "<p>ref 3f2a1c9d-1111-4222-8333-abcdefabcdef",
                "<p>ref 00aa1c9d-9999-4222-8333-bbcdefabcd00",
            ),
            (
                "<lastmod>2026-12-01T10:00:00.123Z",
                "<lastmod>2027-01-02T11:30:59.9Z",
            ),
            (
                "Updated 1 May 2026 at 9:15, in 12ms",
                "Updated 12 June 2026 at 10:05, in 7ms",
            ),
            (
                "<script src=/a/index-B_x9-aQz.js?v=1700>",
                "<script src=/a/index-Dk3LmnOp.js?v=1800>",
            ),
            ("id: b664065f-2f60\n", "id: cfa189eb-887c\n"),
            (
                "<meta name=\"created\" content=\"25th Dec 02:34\" />",
                "<meta name=\"created\" content=\"26th Dec 09:00\" />",
            ),
            ("<!-- built in 3 steps -->", "<!-- built in 12 steps -->"),
            ("<p>Made in 0.123 seconds", "<p>Made in 1.5 seconds"),
            ("<link href=/app.3f2a1c.css>", "<link href=/app.99ab07.css>"),
            (
                r#"{\"b\":\"abcdefghijklmnopqrstu\""#,
                r#"{\"b\":\"utsrqponmlkjihgfedcba\""#,
            ),
            ("<ul id=\"facet_72611\">", "<ul id=\"facet_8119\">"),
            ("%22order_id%22%3A22%2C", "%22order_id%22%3A24%2C"),
            ("\"time\":1798221762,", "\"time\":1798222094,"),
            ("\"variants\":[\"1\",\"3\"]", "\"variants\":[\"3\",\"1\"]"),
            (
                "\"state\":\"k3J9xQ2mZ8pL5vB7\"",
                "\"state\":\"0aB9xQ2mZ8pL5v11\"",
            ),
        ];
        for (old, new) in pairs {
            assert_eq!(mask(old), mask(new), "{old}");
        }
    }

    #[test]
    fn content_is_not_noise_for_looking_like_a_number_or_a_date() {
        for (old, new) in [
            ("<p>£12.99", "<p>£13.99"),
            ("<p>Open 9:00 to 17:30", "<p>Open 10:00 to 16:00"),
            (
                "<p>Breakfast is served at 8:00",
                "<p>Breakfast is served at 9:00",
            ),
            ("\"opens\": \"09:00:00\"", "\"opens\": \"10:00:00\""),
            ("<p>Call 1800555019", "<p>Call 1800555020"),
            ("<p>SKU AB12CD34EF56", "<p>SKU AB12CD34EF57"),
            ("\"sku\": \"AB12CD34EF56\"", "\"sku\": \"AB12CD34EF57\""),
            ("<p>Offer ends 31 May 2026", "<p>Offer ends 30 June 2026"),
            (
                "\"priceValidUntil\": \"2026-05-31\"",
                "\"priceValidUntil\": \"2026-06-30\"",
            ),
            (
                "\"endDate\": \"2026-05-31T10:00:00Z\"",
                "\"endDate\": \"2026-06-30T10:00:00Z\"",
            ),
            ("<p>Session: 45 pounds", "<p>Session: 95 pounds"),
            ("\"token_endpoint\": \"/a\"", "\"token_endpoint\": \"/b\""),
            ("<img src=/Harbour.png>", "<img src=/Dentist.png>"),
            ("<a href=/p/mug-2>", "<a href=/p/mug-3>"),
            ("<h2 id=\"prices\">", "<h2 id=\"plans\">"),
            ("\"gtin\": \"5012345000015\"", "\"gtin\": \"5012345000022\""),
            ("<script nonce=a>go()", "<script nonce=a>stop()"),
        ] {
            assert_ne!(mask(old), mask(new), "{old}");
        }
    }
}
