//! Handing the pages that a recording has parsed to the score that follows it.
//!
//! A page waits with its body. Redaction makes a new body of any that it changes, so that one is parsed afresh.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use url::Url;

use super::extract::page::{Link, Page};
use crate::cassette::Body;

/// The pages of a few hundred addresses fit in this. The others are parsed again.
const ROOM: usize = 128 << 20;

/// About what a page takes beside its tree and its links.
const BYTES_OF_ANY_PAGE: usize = 8 << 10;

/// The bytes that waiting pages may still take. Clones share them, and by default there are none.
#[derive(Clone, Default)]
pub(crate) struct Handover(Arc<AtomicUsize>);

struct WaitingPage {
    content_type: String,
    page: Page,
}

impl Handover {
    pub fn with_room() -> Self {
        Self(Arc::new(ROOM.into()))
    }

    pub(super) fn leave(&self, page: Page, body: &Body, content_type: &str) {
        // A page that is cut may stand for one that its reader had no budget for.
        if page.dom.is_cut {
            return;
        }
        let links = page
            .links()
            .iter()
            .map(|link| size_of::<Link>() + link.url.as_str().len());
        let bytes = BYTES_OF_ANY_PAGE + page.dom.bytes() + links.sum::<usize>();
        let take_room = |room: usize| room.checked_sub(bytes);
        if self.0.fetch_update(Relaxed, Relaxed, take_room).is_ok() {
            let content_type = content_type.to_owned();
            body.leave(WaitingPage { content_type, page });
        }
    }
}

/// The page that waits with a body, if it was read as this one would be.
pub(super) fn take(body: &Body, url: &Url, content_type: &str) -> Option<Page> {
    let waiting: WaitingPage = body.take_left()?;
    (waiting.page.url == *url && waiting.content_type == content_type).then_some(waiting.page)
}
