//! The blocks of a page that its twin lacks, or has in other words.

use std::cell::LazyCell;

use super::{Block, BlockKind, Haystack, Reading, squash};

/// Each block is sought in all of the twin, so those of an enormous page are sampled from its start.
const MAX_BLOCKS: usize = 5000;
/// In squashed bytes. A shorter text may match another by chance, once their numbers are left out.
const TELLING: usize = 12;

pub(crate) struct BlockGap {
    pub block: Block,
    /// The block's text, squashed.
    pub text: String,
    pub gap: Gap,
}

/// How a block of the page fares in the twin, if it is not there as it is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Gap {
    Reworded,
    OtherNumber,
    Missing,
}

/// With each run of digits as one zero.
pub(crate) fn without_numbers(squashed: &str) -> String {
    let mut characters: Vec<char> = squashed
        .chars()
        .map(|c| if c.is_ascii_digit() { '0' } else { c })
        .collect();
    characters.dedup_by(|a, b| *a == '0' && *b == '0');
    String::from_iter(characters)
}

impl Reading {
    /// `twin_source` is the text that `twin` was read from.
    pub fn gaps_in(&self, twin: &Self, twin_source: &str) -> Vec<BlockGap> {
        let twin_text = twin.squashed();
        let read = Haystack::new(twin_text.clone());
        // Front matter and a component's attributes hold text that is in no block.
        let source = LazyCell::new(|| Haystack::new(squash(twin_source)));
        let numberless = LazyCell::new(|| Haystack::new(without_numbers(&twin_text)));
        let gap_of = |block: &Block| {
            let text = squash(&block.text);
            if block.kind == BlockKind::Image || read.has(&text) || source.has(&text) {
                return None;
            }
            let pattern = without_numbers(&text);
            let is_telling = pattern.len() >= TELLING
                || block.kind == BlockKind::TableRow
                || block.prices().next().is_some();
            let gap = if pattern.contains('0') && is_telling && numberless.has(&pattern) {
                Gap::OtherNumber
            } else if read.has_most_of(&text) {
                Gap::Reworded
            } else {
                Gap::Missing
            };
            let block = block.clone();
            Some(BlockGap { block, text, gap })
        };
        self.content().take(MAX_BLOCKS).filter_map(gap_of).collect()
    }
}
