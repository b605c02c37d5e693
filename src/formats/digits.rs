//! Numbers in the digits of other scripts, such as Persian `۱۲۰٬۰۰۰`.

/// The zero of each script in which shops write prices: Arabic, Persian, Devanagari, Bengali, Thai, Burmese and the
/// full-width forms. Unicode puts the other nine digits right after it.
const ZEROS: [char; 7] = ['٠', '۰', '०', '০', '๐', '၀', '０'];

/// Whether a digit or a separator of those scripts may start with this byte in UTF-8.
#[inline]
fn starts_other_script(byte: u8) -> bool {
    matches!(byte, 0xd8..=0xdb | 0xe0 | 0xe1 | 0xef)
}

pub(crate) fn may_have_other_script(text: &str) -> bool {
    !text.is_ascii() && text.bytes().any(starts_other_script)
}

pub(crate) fn has_digit(text: &str) -> bool {
    // A test that never stops early can take many bytes at a time.
    let may_be_one = |any, byte: u8| any | byte.is_ascii_digit() | starts_other_script(byte);
    text.bytes().fold(false, may_be_one) && text.contains(is_digit)
}

#[inline]
pub(crate) fn is_digit(c: char) -> bool {
    to_ascii(c).is_ascii_digit()
}

/// A digit or a number's separator as ASCII has it. Any other character stays as it is.
#[inline]
pub(crate) fn to_ascii(c: char) -> char {
    match c {
        _ if c.is_ascii() => c,
        '٫' => '.',
        '٬' | '،' => ',',
        _ => ZEROS
            .iter()
            .find_map(|&zero| char::from_digit(u32::from(c).checked_sub(zero.into())?, 10))
            .unwrap_or(c),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_character_that_has_an_ascii_form_is_noticed_by_its_first_byte() {
        for c in ('\0'..='\u{ffff}').filter(|&c| to_ascii(c) != c) {
            assert!(may_have_other_script(&c.to_string()), "{c}");
        }
    }
}
