//! What is kept of a page's content once the page is dropped: enough to compare it with every other page.

use std::sync::Arc;

use super::PageId;
use super::extract::page::Page;
use super::marks::{Mark, Marks};
use super::product_blocks::{ProductBlock, product_blocks};
use super::reading::{Block, BlockKind, Reading, hash_of, squash};

/// A page is sought in llms-full.txt by this many bytes of each of its longest few paragraphs.
const SAMPLE_BYTES: usize = 40;
const SAMPLES: usize = 3;

#[derive(Clone, Default)]
pub(crate) struct PageSummary {
    /// One for each block of its reading, in order.
    pub marks: Marks,
    /// Of the reading's exact text.
    pub text_hash: u64,
    pub title: String,
    /// Its language, without a region or a script.
    pub lang: Option<String>,
    /// The page that it names as canonical, if that is another.
    pub canonical: Option<PageId>,
    pub has_password_field: bool,
    pub samples: Arc<[String]>,
}

/// What a diff reads only of a page whose bytes have changed.
#[derive(Clone)]
pub(crate) struct EditSummary {
    /// Of all the text that it shows, with its menus and its footer.
    pub shown_hash: u64,
    /// `None` if the page was not read whole.
    pub product_blocks: Option<Arc<[ProductBlock]>>,
}

impl EditSummary {
    pub fn of(page: &Page) -> Self {
        Self {
            shown_hash: hash_of(page.dom.root().text()),
            product_blocks: (!page.dom.is_cut).then(|| product_blocks(page).into()),
        }
    }
}

impl PageSummary {
    /// All but `canonical`, which a header may give.
    pub(super) fn of(page: &Page, reading: &Reading) -> Self {
        let mut prose: Vec<&Block> = reading
            .content()
            .filter(|block| matches!(block.kind, BlockKind::Paragraph | BlockKind::ListItem))
            .collect();
        prose.sort_by_key(|block| std::cmp::Reverse(block.text.len()));
        let sample = |block: &&Block| {
            let text = squash(&block.text);
            (text.len() >= SAMPLE_BYTES)
                .then(|| text[..text.floor_char_boundary(SAMPLE_BYTES)].to_owned())
        };
        Self {
            marks: reading.blocks.iter().map(Mark::of).collect(),
            text_hash: hash_of(Vec::from_iter(reading.content().map(|block| &block.text))),
            title: page.title().map(|title| title.text()).unwrap_or_default(),
            lang: page
                .lang()
                .and_then(|tag| tag.split(['-', '_']).next())
                .map(str::to_lowercase),
            canonical: None,
            has_password_field: page.password_field().is_some(),
            samples: prose.iter().take(SAMPLES).filter_map(sample).collect(),
        }
    }
}
