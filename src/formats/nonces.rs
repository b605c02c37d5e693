//! Telling that two bodies are one page with fresh nonces, without parsing either.

const MIN_NONCE: usize = 16;

/// Whether each difference lies in a quoted run of letters and digits that is too long for a word or an amount.
pub(crate) fn are_all_that_differs(one: &[u8], other: &[u8]) -> bool {
    if one.len() != other.len() {
        return false;
    }
    let mut at = 0;
    while let Some(offset) = first_difference(&one[at..], &other[at..]) {
        match (
            nonce_around(one, at + offset),
            nonce_around(other, at + offset),
        ) {
            (Some(own), Some(theirs)) if own == theirs => at = own.end,
            _ => return false,
        }
    }
    true
}

fn first_difference(one: &[u8], other: &[u8]) -> Option<usize> {
    const BLOCK: usize = 256;
    let start = BLOCK
        * one
            .chunks(BLOCK)
            .zip(other.chunks(BLOCK))
            .position(|(own, theirs)| own != theirs)?;
    (start..one.len()).find(|&at| one[at] != other[at])
}

fn nonce_around(bytes: &[u8], at: usize) -> Option<super::Span> {
    let is_outside = |byte: &u8| !byte.is_ascii_alphanumeric() && !b"+/=".contains(byte);
    let start = bytes[..at].iter().rposition(is_outside)? + 1;
    let end = at + bytes[at..].iter().position(is_outside)?;
    let nonce = &bytes[start..end];
    let is_quoted = b"\"'".contains(&bytes[end]) && bytes[start - 1] == bytes[end];
    let is_mixed =
        nonce.iter().any(u8::is_ascii_digit) && nonce.iter().any(u8::is_ascii_alphabetic);
    (end > at && is_quoted && is_mixed && nonce.len() >= MIN_NONCE).then_some(start..end)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_price_is_never_a_nonce() {
        let page = |nonce: &str, price: &str| {
            format!("<script nonce='{nonce}'></script><b content=\"{price}\">")
        };
        let is_same = |other: String| {
            super::are_all_that_differs(
                page("k3J9xQ2mZ8pL5vB7", "8.50").as_bytes(),
                other.as_bytes(),
            )
        };
        assert!(is_same(page("0aB9xQ2mZ8pL5v+=", "8.50")));
        assert!(!is_same(page("k3J9xQ2mZ8pL5vB7", "9.50")));
        assert!(!is_same(page("k3J9xQ2m'> 9.50 ", "8.50")));
        assert!(!is_same(page("k3J9xQ2mZ8pL5vB7", "18.50")));
    }
}
