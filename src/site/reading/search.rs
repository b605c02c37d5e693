//! Finding a block in another form of its page, such as its twin.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use memchr::memmem;

/// A text is sought in pieces of this many bytes: about three words, which rarely meet by chance.
const PIECE: usize = 16;

/// Letters and digits alone, in lower case. Markup, punctuation and spacing are what differs between two forms of a
/// text, and many languages have no spaces to count words by.
pub(crate) fn squash(text: &str) -> String {
    let mut squashed = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            // Chinese characters are letters with no case, which Unicode's tables are slow to say.
            'a'..='z' | '0'..='9' | '\u{4e00}'..='\u{9fff}' => squashed.push(character),
            'A'..='Z' => squashed.push(character.to_ascii_lowercase()),
            _ if character.is_alphanumeric() => squashed.extend(character.to_lowercase()),
            _ => {}
        }
    }
    squashed
}

pub(crate) fn hash_of(value: impl std::hash::Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

/// A squashed text, in which other squashed texts are sought.
pub(crate) struct Haystack {
    text: String,
    pieces: OnceCell<HashSet<u128, RandomState>>,
}

fn as_number(piece: &[u8]) -> u128 {
    piece.try_into().map_or(0, u128::from_le_bytes)
}

impl Haystack {
    pub fn new(text: String) -> Self {
        Self {
            text,
            pieces: OnceCell::new(),
        }
    }

    pub fn has(&self, needle: &str) -> bool {
        memmem::find(self.text.as_bytes(), needle.as_bytes()).is_some()
    }

    /// Whether it has most of the needle's pieces, as it does when a phrase was reworded.
    pub fn has_most_of(&self, needle: &str) -> bool {
        if needle.len() < 2 * PIECE {
            return self.has(needle);
        }
        let known = self
            .pieces
            .get_or_init(|| self.text.as_bytes().windows(PIECE).map(as_number).collect());
        let pieces = needle.as_bytes().chunks_exact(PIECE);
        let found = pieces
            .clone()
            .filter(|piece| known.contains(&as_number(piece)))
            .count();
        2 * found >= pieces.len()
    }
}
