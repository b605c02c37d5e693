//! Handing the pages that a recording has parsed to the score that follows it.
//!
//! A page waits with its body. Redaction makes a new body of any that it changes, so that one is parsed afresh.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use url::Url;

use super::extract::page::{Link, Page};
use crate::cassette::Body;

/// The pages of a few hundred addresses fit in this. The others are parsed again.
const ROOM: usize = 160 << 20;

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
    #[cfg_attr(not(feature = "record"), expect(dead_code))]
    pub fn with_room() -> Self {
        Self(Arc::new(ROOM.into()))
    }

    pub(super) fn leave(&self, page: Page, body: &Body, content_type: &str) {
        let link = size_of::<Link>() + 2 * page.url.as_str().len();
        let bytes = BYTES_OF_ANY_PAGE + page.dom.bytes() + link * page.dom.all("a").count();
        let take_room = |room: usize| room.checked_sub(bytes);
        // A page that is cut may stand for one that its reader had no budget for.
        if !page.dom.is_cut
            && (self
                .0
                .fetch_update(Ordering::Relaxed, Ordering::Relaxed, take_room))
            .is_ok()
        {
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
