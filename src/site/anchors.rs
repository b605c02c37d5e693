//! The places within a page that a link's `#fragment` can name.

use std::borrow::Cow;
use std::sync::Arc;

use percent_encoding::percent_decode_str;

use super::Answer;
use super::extract::page::{Link, Page};
use super::reading::hash_of;
use crate::cassette::Exchange;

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
    let mut hashes = Vec::from_iter(spellings.flatten().map(|id| hash_of(decoded(id))));
    hashes.sort_unstable();
    hashes.into()
}

fn decoded(text: &str) -> Cow<'_, str> {
    if !text.contains('%') {
        return text.into();
    }
    percent_decode_str(text).decode_utf8_lossy()
}

impl Link {
    /// The anchor that it names. `#top` needs none, and nor do a script's routes and a browser's text fragments.
    pub fn anchor<'a>(&self, page: &'a Page) -> Option<Cow<'a, str>> {
        let (_, fragment) = self.node(page).attr("href")?.trim().split_once('#')?;
        let fragment = fragment.split(":~:").next()?;
        let is_route = fragment.starts_with(['/', '!']) || fragment.contains('=');
        (!fragment.is_empty() && !is_route && !fragment.eq_ignore_ascii_case("top"))
            .then(|| decoded(fragment))
    }
}
