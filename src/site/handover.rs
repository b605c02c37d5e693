//! Handing the pages that a recording has parsed to the score that follows it.
//!
//! Pages are collected by their URL and their bytes, and delivered to the cassette's bodies, where a reader finds them.
//! A body that redaction changes after it was parsed gets none, and is parsed afresh.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use url::Url;

use super::extract::page::Page;
use super::extract::wall::Wall;
use crate::cassette::store::{BodyStore, Room};
use crate::cassette::{Body, Cassette, Exchange};
use crate::formats::html::Dom;

/// Beyond the room in memory, a page's tree waits in a temporary file, at a quarter of the cost of parsing it again.
const ROOM_ON_DISK: usize = 2 << 30;

/// Clones share their pages and their room. By default there is no room.
#[derive(Clone, Default)]
pub(crate) struct Handover(Arc<Mutex<Collected>>);

#[derive(Default)]
struct Collected {
    pages: HashMap<PageKey, WaitingPage>,
    room_in_memory: Room,
    room_on_disk: usize,
    file: BodyStore,
}

/// A page's URL, and the hash of its body.
type PageKey = (Url, String);

fn page_key(url: &Url, body: &Body) -> PageKey {
    (url.clone(), body.sha256().to_owned())
}

/// A page, with the wall that it is or isn't if that was looked for.
pub(super) struct ReadPage {
    pub page: Page,
    pub wall: Option<Option<Wall>>,
}

struct WaitingPage {
    content_type: String,
    page: KeptPage,
    wall: Option<Option<Wall>>,
}

enum KeptPage {
    /// With the room that it took.
    InMemory(Box<Page>, usize),
    /// Its packed tree.
    OnDisk(Body),
}

impl Handover {
    pub fn with_room(in_memory: usize) -> Self {
        Self(Arc::new(Mutex::new(Collected {
            room_in_memory: Room::new(in_memory),
            room_on_disk: ROOM_ON_DISK,
            ..Collected::default()
        })))
    }

    fn collected(&self) -> MutexGuard<'_, Collected> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// This many more pages are to come.
    pub fn leave_room_for(&self, pages: usize) {
        self.collected().room_in_memory.leave_for(pages);
    }

    /// Whether most pages would still fit.
    pub fn has_room(&self) -> bool {
        self.collected().room_on_disk > 16 << 20
    }

    pub(super) fn collect(&self, read: ReadPage, content_type: &str, body: &Body) {
        let key = page_key(&read.page.url, body);
        if self.collected().pages.contains_key(&key) {
            return;
        }
        if let Some(page) = self.keep(read.page, body) {
            let waiting = WaitingPage {
                content_type: content_type.to_owned(),
                page,
                wall: read.wall,
            };
            self.collected().pages.insert(key, waiting);
        }
    }

    fn keep(&self, page: Page, body: &Body) -> Option<KeptPage> {
        // A page that is cut may stand for one that its reader had no budget for.
        if page.dom.is_cut || !self.has_room() {
            return None;
        }
        let bytes = page.bytes();
        if self.collected().room_in_memory.take(bytes, body) {
            return Some(KeptPage::InMemory(page.into(), bytes));
        }
        let tree = Body::new(page.dom.pack()?);
        let collected = &mut *self.collected();
        collected.room_on_disk = collected.room_on_disk.checked_sub(tree.len())?;
        let on_disk = collected.file.move_to_disk(&tree).ok()?;
        Some(KeptPage::OnDisk(on_disk))
    }

    /// Leaves each page that is collected so far with its body in the cassette.
    pub fn deliver_to(&self, cassette: &Cassette) {
        for exchange in cassette.exchanges.values() {
            self.deliver(exchange);
        }
        self.collected().pages = HashMap::new();
    }

    /// Leaves this answer's page with its body, if that is collected. Its reader may hand it over again.
    pub fn deliver(&self, exchange: &Exchange) {
        let Some(response) = exchange.response() else {
            return;
        };
        let key = page_key(&exchange.key.url, &response.body);
        let mut collected = self.collected();
        let Some(waiting) = collected.pages.remove(&key) else {
            return;
        };
        match &waiting.page {
            KeptPage::InMemory(_, bytes) => collected.room_in_memory.give_back(*bytes),
            // Its tree stays in the file, so it need not be packed and written again.
            KeptPage::OnDisk(tree) => {
                let copy = WaitingPage {
                    content_type: waiting.content_type.clone(),
                    page: KeptPage::OnDisk(tree.clone()),
                    wall: waiting.wall.clone(),
                };
                collected.pages.insert(key.clone(), copy);
            }
        }
        response.body.leave(&key.0, waiting);
    }
}

/// The page that waits with a body, if it was read as this one would be.
pub(super) fn take(body: &Body, url: &Url, content_type: &str) -> Option<ReadPage> {
    let waiting: WaitingPage = body.take_left(url)?;
    if waiting.content_type != content_type {
        return None;
    }
    let page = match waiting.page {
        KeptPage::InMemory(page, _) => *page,
        KeptPage::OnDisk(tree) => Page::new(Dom::unpack(&tree.read())?, url.clone()),
    };
    Some(ReadPage {
        page,
        wall: waiting.wall,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cassette::{Agent, ExchangeResult, Headers, Key, Response};

    #[test]
    fn a_page_that_is_read_again_and_again_takes_its_room_once() {
        let html = "<title>Tea</title><p>Steep it for three minutes.";
        let url: Url = "https://tea.example/brewing".parse().unwrap();
        let parse = || Page::parse(&html.into(), url.clone());
        let packed = parse().dom.pack().unwrap().len();
        for (in_memory, taken_on_disk) in [(parse().bytes(), 0), (0, packed)] {
            let handover = Handover::with_room(in_memory);
            let mut read = ReadPage {
                page: parse(),
                wall: None,
            };
            for _ in 0..3 {
                // Each redirect to it brings a body of its own.
                let response = Response::new(200, Headers::default(), html);
                let body = response.body.clone();
                handover.collect(read, "text/html", &Body::new(html.into()));
                let key = Key::get(Agent::Browser, url.clone());
                handover.deliver(&Exchange::new(key, ExchangeResult::Response(response)));
                read = take(&body, &url, "text/html").unwrap();
            }
            let room = handover.collected().room_on_disk;
            assert_eq!(ROOM_ON_DISK - room, taken_on_disk);
        }
    }
}
