//! White space, as Unicode has it. A score reads much text, so these look at bytes and decode a character only if it
//! may be a space.

/// Whether a space may start with this byte. Those outside ASCII have one of four first bytes in UTF-8.
#[inline]
fn may_start_a_space(byte: u8) -> bool {
    (byte <= b' ') | matches!(byte, 0xc2 | 0xe1..=0xe3)
}

/// The length of the word that a text starts with.
#[inline]
fn word_len(text: &str) -> usize {
    let is_space = |&(at, byte): &(usize, u8)| {
        may_start_a_space(byte) && (byte == b' ' || text[at..].starts_with(char::is_whitespace))
    };
    let space = text.bytes().enumerate().find(is_space);
    space.map_or(text.len(), |(at, _)| at)
}

/// The same as `str::trim_start`.
#[inline]
fn trim_start(text: &str) -> &str {
    let text = text.trim_ascii_start();
    match text.as_bytes().first() {
        Some(&first) if may_start_a_space(first) => text.trim_start(),
        _ => text,
    }
}

/// The same as `str::trim`.
#[inline]
pub(crate) fn trim(text: &str) -> &str {
    let text = trim_start(text).trim_ascii_end();
    match text.as_bytes().last() {
        Some(last) if last.is_ascii_graphic() => text,
        _ => text.trim_end(),
    }
}

/// The same as `str::split_whitespace`.
#[inline]
pub(crate) fn split(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let rest = trim_start(text);
        let word;
        (word, text) = rest.split_at(word_len(rest));
        (!word.is_empty()).then_some(word)
    })
}

/// The trimmed text, if it surely has no white space but single spaces, as most texts have. The test never stops
/// early, so that it can take many bytes at a time.
#[inline]
pub(crate) fn already_squeezed(text: &str) -> Option<&str> {
    let text = trim(text);
    let bytes = text.as_bytes();
    let pairs = bytes.iter().zip(bytes.get(1..).unwrap_or_default());
    let is_odd = |byte: u8, next: u8| may_start_a_space(byte) & ((byte != b' ') | (next == b' '));
    let has_odd = pairs.fold(false, |any, (&byte, &next)| any | is_odd(byte, next));
    (!has_odd).then_some(text)
}

/// The text with each run of white space as one space, and none at the ends.
pub(crate) fn squeeze(text: &str) -> String {
    if let Some(text) = already_squeezed(text) {
        return text.to_owned();
    }
    let mut squeezed = String::with_capacity(text.len());
    for word in split(text) {
        if !squeezed.is_empty() {
            squeezed.push(' ');
        }
        squeezed.push_str(word);
    }
    squeezed
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn every_space_has_a_first_byte_that_is_looked_at() {
        for space in ('\0'..=char::MAX).filter(|c| c.is_whitespace()) {
            assert!(may_start_a_space(space.to_string().as_bytes()[0]));
        }
    }

    proptest! {
        #![proptest_config(crate::testkit::fixture::seeded(1000))]

        #[test]
        fn spaces_are_those_of_the_standard_library(text in "[a£é€。\0 \n\u{b}\u{85}\u{a0}\u{1680}\u{2009}\u{3000}]{0,8}") {
            prop_assert_eq!(trim(&text), text.trim());
            prop_assert_eq!(Vec::from_iter(split(&text)), Vec::from_iter(text.split_whitespace()));
            prop_assert_eq!(squeeze(&text), Vec::from_iter(text.split_whitespace()).join(" "));
        }
    }
}
