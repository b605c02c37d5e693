//! Telling that two bodies are one page with fresh nonces, without parsing either.

use super::Span;

const MIN_NONCE: usize = 16;

/// Whether each difference lies in a quoted run of letters and digits that is too long for a word or an amount.
/// The first body comes in consecutive pieces.
pub(crate) fn are_all_that_differs(pieces: &[&[u8]], other: &[u8]) -> bool {
    if pieces.iter().map(|piece| piece.len()).sum::<usize>() != other.len() {
        return false;
    }
    let mut differences = differences(pieces, other).peekable();
    while let Some(&(first, _)) = differences.peek() {
        let Some(place) = nonce_around(other, first) else {
            return false;
        };
        let mut own = other[place.clone()].to_vec();
        while let Some((at, byte)) = differences.next_if(|(at, _)| place.contains(at)) {
            own[at - place.start] = byte;
        }
        if !is_nonce(&own) {
            return false;
        }
    }
    true
}

/// Each byte of the pieces that `other` doesn't have there, with its offset.
fn differences(pieces: &[&[u8]], other: &[u8]) -> impl Iterator<Item = (usize, u8)> {
    const BLOCK: usize = 1024;
    let placed = pieces.iter().scan(0, |end, piece| {
        *end += piece.len();
        Some((*end - piece.len(), *piece))
    });
    placed
        // A piece that is those very bytes in memory needs no reading.
        .filter(|(start, piece)| !std::ptr::eq(*piece, &other[*start..start + piece.len()]))
        .flat_map(|(start, piece)| (start..).step_by(BLOCK).zip(piece.chunks(BLOCK)))
        .filter(|(start, block)| !other[*start..].starts_with(block))
        .flat_map(|(start, block)| (start..).zip(block.iter().copied()))
        .filter(|(at, byte)| other[*at] != *byte)
}

fn is_of_nonces(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(byte)
}

fn is_nonce(run: &[u8]) -> bool {
    run.len() >= MIN_NONCE
        && run.iter().all(is_of_nonces)
        && run.iter().any(u8::is_ascii_digit)
        && run.iter().any(u8::is_ascii_alphabetic)
}

fn nonce_around(bytes: &[u8], at: usize) -> Option<Span> {
    let start = bytes[..at].iter().rposition(|byte| !is_of_nonces(byte))? + 1;
    let end = at + bytes[at..].iter().position(|byte| !is_of_nonces(byte))?;
    let is_quoted = b"\"'".contains(&bytes[end]) && bytes[start - 1] == bytes[end];
    (end > at && is_quoted && is_nonce(&bytes[start..end])).then_some(start..end)
}

#[cfg(test)]
mod tests {
    fn page(nonce: &str, price: &str) -> Vec<u8> {
        format!("<script nonce='{nonce}'></script><b content=\"{price}\">").into()
    }

    #[test]
    fn only_a_nonce_may_differ_wherever_the_body_is_split() {
        let original = page("k3J9xQ2mZ8pL5vB7", "8.50");
        for (copy, is_same) in [
            (page("0aB9xQ2mZ8pL5v+=", "8.50"), true),
            (page("k3J9xQ2mZ8pL5vB7", "9.50"), false),
            (page("k3J9xQ2m'> 9.50 ", "8.50"), false),
            (page("AccessIsDeniedAt", "8.50"), false),
            (page("k3J9xQ2mZ8pL5vB7", "18.50"), false),
        ] {
            for at in 0..copy.len() {
                let (start, end) = copy.split_at(at);
                assert_eq!(
                    super::are_all_that_differs(&[start, end], &original),
                    is_same
                );
            }
            assert_eq!(super::are_all_that_differs(&[&original], &copy), is_same);
        }
    }
}
