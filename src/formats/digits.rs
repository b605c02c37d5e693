//! Numbers in the digits of other scripts, such as Persian `۱۲۰٬۰۰۰`.

/// The zero of each script in which shops write prices: Arabic, Persian, Devanagari, Bengali, Thai, Burmese and the
/// full-width forms. Unicode puts the other nine digits right after it.
const ZEROS: [char; 7] = ['٠', '۰', '०', '০', '๐', '၀', '０'];

pub(crate) fn has_digit(text: &str) -> bool {
    text.contains(is_digit)
}

pub(crate) fn is_digit(c: char) -> bool {
    to_ascii(c).is_ascii_digit()
}

/// A digit or a number's separator as ASCII has it. Any other character stays as it is.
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
