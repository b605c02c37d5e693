//! The places within a page that a link's `#fragment` can name.

use std::sync::Arc;

use super::Answer;
use super::extract::page::{Page, decoded_anchor};
use super::reading::hash_of;
use crate::cassette::Exchange;

#[derive(Clone)]
pub(crate) struct Anchors {
    pub page: Arc<Exchange>,
    /// The hashes of its ids, in order. A site's pages can have millions of those.
    ids: Arc<[u64]>,
}

impl Anchors {
    pub fn of(answer: &Answer) -> Self {
        Self {
            page: Arc::clone(answer.exchange()),
            ids: answer.anchor_hashes(|| hashes_of_anchors(answer.page())),
        }
    }

    /// Keeps one list for both, if they have the same ids.
    pub fn share_with(&mut self, other: &Self) {
        if self.ids == other.ids {
            self.ids = Arc::clone(&other.ids);
        }
    }

    pub fn has(&self, fragment: &str) -> bool {
        self.has_hash(hash_of(fragment))
    }

    pub fn has_hash(&self, hash: u64) -> bool {
        self.ids.binary_search(&hash).is_ok()
    }
}

fn hashes_of_anchors(page: &Page) -> Arc<[u64]> {
    let ids = page.dom.elements().filter_map(|node| node.attr("id"));
    let names = page.dom.all("a").filter_map(|link| link.attr("name"));
    // GitHub's renderer adds a prefix, and a script leaves it out again.
    let spellings = ids
        .chain(names)
        .flat_map(|id| [Some(id), id.strip_prefix("user-content-")]);
    let mut hashes = Vec::from_iter(spellings.flatten().map(|id| hash_of(decoded_anchor(id))));
    hashes.sort_unstable();
    hashes.into()
}
