//! Handing the pages that a recording has parsed to the score that follows it.
//!
//! A page waits with its body. If redaction changes that after the page was parsed, the new body is parsed afresh.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use url::Url;

use super::extract::page::{Link, Page};
use super::extract::wall::Wall;
use crate::cassette::Body;
use crate::cassette::store::BodyStore;
use crate::formats::html::Dom;

/// Beyond the room in memory, a page's tree waits in a temporary file, at a quarter of the cost of parsing it again.
const ROOM_ON_DISK: usize = 2 << 30;

/// About what a page takes beside its tree and its links.
const BYTES_OF_ANY_PAGE: usize = 4 << 10;

/// Clones share their room, and by default there is none.
#[derive(Clone, Default)]
pub(crate) struct Handover(Arc<Mutex<Room>>);

#[derive(Default)]
struct Room {
    in_memory: usize,
    on_disk: usize,
    file: BodyStore,
}

/// A page, with the wall that it is or isn't if that was looked for.
pub(super) struct ReadPage {
    pub page: Page,
    pub wall: Option<Option<Wall>>,
}

struct Waiting {
    url: Url,
    content_type: String,
    page: KeptPage,
    wall: Option<Option<Wall>>,
}

enum KeptPage {
    InMemory(Box<Page>),
    /// Its packed tree.
    OnDisk(Body),
}

/// Returns whether there was as much.
fn take_room(room: &mut usize, bytes: usize) -> bool {
    room.checked_sub(bytes).map(|left| *room = left).is_some()
}

impl Handover {
    pub fn with_room(in_memory: usize) -> Self {
        Self(Arc::new(Mutex::new(Room {
            in_memory,
            on_disk: ROOM_ON_DISK,
            file: BodyStore::default(),
        })))
    }

    fn room(&self) -> MutexGuard<'_, Room> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether most pages would still fit.
    pub fn has_room(&self) -> bool {
        self.room().on_disk > 16 << 20
    }

    /// An equal body that waits on disk, if there is room.
    pub fn put_aside(&self, body: &Body) -> Option<Body> {
        let room = &mut *self.room();
        take_room(&mut room.on_disk, body.len()).then(|| room.file.move_to_disk(body).ok())?
    }

    pub(super) fn leave(&self, read: ReadPage, content_type: &str, body: &Body) {
        let url = read.page.url.clone();
        if let Some(page) = self.keep(read.page) {
            body.leave(Waiting {
                url,
                content_type: content_type.to_owned(),
                page,
                wall: read.wall,
            });
        }
    }

    fn keep(&self, page: Page) -> Option<KeptPage> {
        // A page that is cut may stand for one that its reader had no budget for.
        if page.dom.is_cut || !self.has_room() {
            return None;
        }
        let links = page.links().iter().map(|link| &link.url);
        let urls = links.chain(page.assets_of_elements().map(|(url, _)| url));
        let urls = urls.map(|url| size_of::<Link>() + url.as_str().len());
        let bytes = BYTES_OF_ANY_PAGE + page.dom.bytes() + urls.sum::<usize>();
        if take_room(&mut self.room().in_memory, bytes) {
            return Some(KeptPage::InMemory(page.into()));
        }
        let tree = Body::new(page.dom.pack()?);
        self.put_aside(&tree).map(KeptPage::OnDisk)
    }
}

/// The page that waits with a body, if it was read as this one would be.
pub(super) fn take(body: &Body, url: &Url, content_type: &str) -> Option<ReadPage> {
    let waiting: Waiting = body.take_left()?;
    if waiting.url != *url || waiting.content_type != content_type {
        return None;
    }
    let page = match waiting.page {
        KeptPage::InMemory(page) => *page,
        KeptPage::OnDisk(tree) => Page::new(Dom::unpack(&tree.read())?, waiting.url),
    };
    Some(ReadPage {
        page,
        wall: waiting.wall,
    })
}
