//! Handing the pages that a recording has parsed to the score that follows it.
//!
//! A page waits with its body. If redaction changes that after the page was parsed, the new body is parsed afresh.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use url::Url;

use super::extract::page::{Link, Page};
use super::extract::wall::Wall;
use crate::cassette::Body;

/// The pages of a few hundred addresses fit in this. The others are parsed again.
const ROOM: usize = 128 << 20;

/// About what a page takes beside its tree and its links.
const BYTES_OF_ANY_PAGE: usize = 4 << 10;

/// The bytes that waiting pages may still take. Clones share them, and by default there are none.
#[derive(Clone, Default)]
pub(crate) struct Handover(Arc<AtomicUsize>);

pub(super) struct WaitingPage {
    pub content_type: String,
    pub page: Page,
    /// The wall that it is or isn't, if that was looked for.
    pub wall: Option<Option<Wall>>,
}

/// The room that a page takes while it waits.
struct TakenRoom(Handover, usize);

impl Drop for TakenRoom {
    fn drop(&mut self) {
        let Self(Handover(room), bytes) = self;
        room.fetch_add(*bytes, Relaxed);
    }
}

impl Handover {
    pub fn with_room() -> Self {
        Self(Arc::new(ROOM.into()))
    }

    /// Whether most pages would still fit.
    pub fn has_room(&self) -> bool {
        self.0.load(Relaxed) > 2 << 20
    }

    /// Returns whether there was as much.
    pub fn take_room(&self, bytes: usize) -> bool {
        let take = |room: usize| room.checked_sub(bytes);
        self.0.fetch_update(Relaxed, Relaxed, take).is_ok()
    }

    pub(super) fn leave(&self, waiting: WaitingPage, body: &Body) {
        let page = &waiting.page;
        // A page that is cut may stand for one that its reader had no budget for.
        if page.dom.is_cut {
            return;
        }
        let links = page.links().iter().map(|link| &link.url);
        let urls = links.chain(page.assets_of_elements().map(|(url, _)| url));
        let urls = urls.map(|url| size_of::<Link>() + url.as_str().len());
        let bytes = BYTES_OF_ANY_PAGE + page.dom.bytes() + urls.sum::<usize>();
        if self.take_room(bytes) {
            body.leave((waiting, TakenRoom(self.clone(), bytes)));
        }
    }
}

/// The page that waits with a body, if it was read as this one would be.
pub(super) fn take(body: &Body, url: &Url, content_type: &str) -> Option<WaitingPage> {
    let (waiting, _room): (WaitingPage, TakenRoom) = body.take_left()?;
    (waiting.page.url == *url && waiting.content_type == content_type).then_some(waiting)
}
