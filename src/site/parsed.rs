//! What is parsed from a site's bodies: each at most once, and all within one limit on memory.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use serde_json::Value;
use url::Url;

use crate::cassette::{Body, Response, coding};
use crate::formats::markdown::Outline;
use crate::formats::markdown_page;
use crate::formats::openapi::OpenApi;
use crate::formats::robots::Robots;
use crate::formats::sitemap::Sitemap;
use crate::formats::zip_file;
use crate::formats::{FastMap, LineIndex, Span, Text, Unreadable, feed, html, json, nonces};
use crate::site::budget::ParseBudget;
use crate::site::extract::page::Page;
use crate::site::extract::wall::Wall;
use crate::site::extract::words::Topics;
use crate::site::extract::{refresh, wall};
use crate::site::fetched::FetchedLength;
use crate::site::handover::{self, Handover, ReadPage};
use crate::site::reading::{BlockGap, Reading};
use crate::site::summary::PageSummary;

/// The parsed bodies. A diff keeps one across the many variants of a site that it judges.
#[derive(Default)]
pub(crate) struct Parsed {
    bodies: RefCell<FastMap<(usize, Url, String), Rc<Document>>>,
    /// The first document at each URL and of each length. A later one is mostly that page with fresh nonces.
    firsts: RefCell<FastMap<(Url, usize), Weak<Document>>>,
    /// The same of another recording.
    others: FastMap<(Url, usize), Weak<Document>>,
    budget: Rc<ParseBudget>,
}

impl Parsed {
    /// For another recording of the site. A page that both have is parsed once, and counts towards the budget of each.
    pub fn beside(other: &Self) -> Self {
        Self {
            others: other.firsts.borrow().clone(),
            ..Self::default()
        }
    }

    /// Keeps the pages that no answer reads any longer for their next reader, as far as there is room.
    pub fn hand_over(self, handover: &Handover) {
        let documents = self.bodies.into_inner().into_values();
        for mut document in documents.filter_map(Rc::into_inner) {
            if let Some(read) = document.facts.page.take().and_then(Rc::into_inner) {
                let read = ReadPage {
                    page: read.page,
                    wall: document.facts.wall.take(),
                };
                handover.collect(read, &document.content_type, &document.body);
            }
        }
    }

    pub(super) fn document(&self, url: &Url, response: &Response) -> Rc<Document> {
        let content_type = response.headers.get("content-type").unwrap_or_default();
        let place = (url.clone(), response.body.len());
        let equal_among = |firsts: &FastMap<_, Weak<Document>>| {
            let first = firsts.get(&place)?.upgrade()?;
            (first.content_type == content_type && first.body == response.body).then_some(first)
        };
        if let Some(equal) = equal_among(&self.firsts.borrow()) {
            return equal;
        }
        let new = |itself: &Weak<Document>| Document {
            body: response.body.clone(),
            url: url.clone(),
            content_type: content_type.to_owned(),
            likely_original: self.earlier_than(itself, url, response.body.len()),
            in_other_recording: equal_among(&self.others)
                .as_ref()
                .map_or_else(Weak::new, Rc::downgrade),
            budget: Rc::clone(&self.budget),

            weight: Cell::new(0),
            facts: Facts::default(),
        };
        let identity = (
            response.body.identity(),
            url.clone(),
            content_type.to_owned(),
        );
        Rc::clone(
            self.bodies
                .borrow_mut()
                .entry(identity)
                .or_insert_with(|| Rc::new_cyclic(new)),
        )
    }

    /// The first document with this URL and length, if `document` is not that itself.
    fn earlier_than(&self, document: &Weak<Document>, url: &Url, len: usize) -> Weak<Document> {
        let mut firsts = self.firsts.borrow_mut();
        let first = firsts.entry((url.clone(), len)).or_default();
        if first.strong_count() > 0 {
            return first.clone();
        }
        *first = document.clone();
        Weak::new()
    }

    /// For a reader who only quotes from bodies. It has a budget of its own, and starts with the texts that are decoded.
    pub(super) fn for_quoting(&self) -> Self {
        let mut bodies = self.bodies.borrow().clone();
        bodies.retain(|_, document| matches!(document.facts.text.get(), Some(Ok(_))));
        Self {
            bodies: bodies.into(),
            ..Self::default()
        }
    }

    /// The bytes that it holds, by the budget's estimate.
    pub(super) fn weight(&self) -> usize {
        self.budget.used()
    }

    /// Whether it is too large to keep beside several others.
    pub fn holds_much(&self) -> bool {
        self.budget.holds_much()
    }

    /// Whether all that was asked of it fits together. If so, no reader was refused for what another had taken.
    pub fn had_room_for_all(&self) -> bool {
        self.budget.had_room_for_all()
    }

    pub fn is_crowded(&self) -> bool {
        self.budget.is_crowded()
    }

    /// Frees what was parsed from bodies that no cassette has any longer.
    pub fn forget_unused(&self) {
        self.bodies
            .borrow_mut()
            .retain(|_, document| document.body.is_shared());
        self.firsts
            .borrow_mut()
            .retain(|_, first| first.strong_count() > 0);
    }
}

/// A body at its URL.
pub(crate) struct Document {
    body: Body,
    url: Url,
    content_type: String,
    likely_original: Weak<Document>,
    in_other_recording: Weak<Document>,
    budget: Rc<ParseBudget>,

    weight: Cell<usize>,
    facts: Facts,
}

type ParseCell<T> = OnceCell<Result<T, Unreadable>>;

#[derive(Default)]
struct Facts {
    text: ParseCell<Text>,
    lines: OnceCell<LineIndex>,
    is_html: OnceCell<bool>,
    page: OnceCell<Rc<PageFacts>>,
    /// Of a text that is no page.
    reading: OnceCell<Reading>,

    gaps: RefCell<Option<GapsInTwin>>,
    wall: OnceCell<Option<Wall>>,
    refresh: OnceCell<Option<(Url, Span)>>,
    json: ParseCell<Value>,
    topics: OnceCell<Topics>,
    robots: OnceCell<Robots>,
    outline: OnceCell<Outline>,
    sitemap: ParseCell<Sitemap>,
    openapi: ParseCell<OpenApi>,
    feed: ParseCell<Vec<feed::FeedItem>>,
}

type GapsInTwin = (Weak<Document>, Rc<[BlockGap]>);

/// A page, and what follows from it alone.
struct PageFacts {
    page: Page,
    reading: OnceCell<Reading>,
    summary: OnceCell<PageSummary>,
    anchors: OnceCell<Arc<[u64]>>,
    fetched_length: OnceCell<FetchedLength>,
}

impl PageFacts {
    fn of(page: Page) -> Rc<Self> {
        Rc::new(Self {
            page,
            reading: OnceCell::new(),
            summary: OnceCell::new(),
            anchors: OnceCell::new(),
            fetched_length: OnceCell::new(),
        })
    }
}

impl Drop for Document {
    fn drop(&mut self) {
        self.budget.give_back(self.weight.get());
    }
}

impl Document {
    fn grow(&self, weight: usize) -> Result<(), Unreadable> {
        self.budget
            .take(weight)
            .map(|()| self.weight.update(|own| own + weight))
    }

    fn decode(&self) -> Result<Text, Unreadable> {
        let bytes = self.body.share().map_err(|cause| {
            Unreadable::because(format!(
                "the body can't be read from its temporary file: {cause}"
            ))
        })?;
        let inflated = coding::gunzip(&bytes, coding::BULK_LIMIT).map_err(|cause| {
            Unreadable::because(format!("the gzip file can't be read: {cause}"))
        })?;
        let unzipped = zip_file::unzip(&bytes, coding::BULK_LIMIT)
            .map_err(|cause| Unreadable::because(format!("the zip file can't be read: {cause}")))?;
        // Inflating leaves up to as much spare room as it fills, which the budget doesn't count. A copy has none.
        let exact = inflated.or(unzipped).map(|inflated| inflated[..].to_vec());
        let bytes = exact.map_or(bytes, Arc::new);
        Ok(Text::decode(bytes, &self.content_type))
    }

    fn decoded(&self) -> Result<&Text, &Unreadable> {
        let decode = || {
            let text = self.decode()?;
            self.grow(text.len()).map(|()| text)
        };
        self.facts.text.get_or_init(decode).as_ref()
    }

    /// The one rule for "the same page": the same type, and the same bytes outside nonces.
    pub(super) fn has_same_content(&self, other: &Self) -> bool {
        self.content_type == other.content_type
            && self.body.len() == other.body.len()
            && (self.body.identity() == other.body.identity()
                || self
                    .body
                    .with_pieces(|own| nonces::are_all_that_differs(own, &other.body.read())))
    }

    /// Empty when `why_no_text` says why.
    pub fn text(&self) -> &str {
        self.decoded().map_or("", |text| text)
    }

    /// The same, for a reader who outlives the document.
    pub fn shared_text(&self) -> Text {
        self.decoded().map_or_else(|_| "".into(), Text::clone)
    }

    /// The number of the line that an offset in its text is on, from 1.
    pub fn line_number(&self, offset: usize) -> usize {
        let lines = self.facts.lines.get_or_init(|| LineIndex::of(self.text()));
        lines.line_number(self.text(), offset)
    }

    pub(super) fn why_no_text(&self) -> Option<&Unreadable> {
        self.decoded().err()
    }

    /// By its start, whatever its media type says.
    pub fn is_html(&self) -> bool {
        *self
            .facts
            .is_html
            .get_or_init(|| html::is_html(&self.body.prefix(2048), &self.content_type))
    }

    /// Whether it is Markdown, as some sites send in place of a page. `page` then reads it as one.
    pub fn is_markdown(&self) -> bool {
        !self.is_html() && markdown_page::is_markdown(self.text(), &self.content_type)
    }

    fn parse_page(&self, text: &Text) -> Page {
        if self.is_markdown() {
            Page::parse_markdown(text, self.url.clone())
        } else {
            Page::parse(text, self.url.clone())
        }
    }

    /// Its main content. Any text that is not HTML is read as Markdown, as an agent would read it.
    pub fn reading(&self) -> &Reading {
        if self.is_html() || self.is_markdown() || self.content_type.contains("html") {
            return self
                .page_facts()
                .reading
                .get_or_init(|| Reading::of(self.page()));
        }
        let read = || Reading::of(&Page::parse_markdown(self.text(), self.url.clone()));
        self.facts.reading.get_or_init(read)
    }

    /// The blocks of its reading that a twin doesn't have as they are.
    pub(super) fn gaps_in(&self, twin: &Rc<Self>) -> Rc<[BlockGap]> {
        let mut last = self.facts.gaps.borrow_mut();
        last.take_if(|(other, _)| other.as_ptr() != Rc::as_ptr(twin));
        let find = || self.reading().gaps_in(twin.reading(), twin.text()).into();
        Rc::clone(&last.get_or_insert_with(|| (Rc::downgrade(twin), find())).1)
    }

    pub fn summary(&self) -> &PageSummary {
        self.page_facts()
            .summary
            .get_or_init(|| PageSummary::of(self.page(), self.reading()))
    }

    pub(super) fn anchor_hashes(&self, find: impl FnOnce() -> Arc<[u64]>) -> Arc<[u64]> {
        Arc::clone(self.page_facts().anchors.get_or_init(find))
    }

    /// About how many characters a fetch tool makes of it.
    pub fn fetched_characters(&self) -> usize {
        if self.is_html() {
            self.fetched_length().whole
        } else {
            self.text().chars().count()
        }
    }

    /// The same for what stands before the first block of its reading.
    pub fn fetched_characters_before_content(&self) -> usize {
        if self.is_html() {
            return self.fetched_length().before_content;
        }
        let before = self.text().get(..self.content_start());
        before.map_or(0, |text| text.chars().count())
    }

    fn content_start(&self) -> usize {
        let first = self.reading().content().next();
        first.map_or(0, |block| block.span.start)
    }

    fn fetched_length(&self) -> &FetchedLength {
        let count = || FetchedLength::of(self.page(), self.content_start());
        self.page_facts().fetched_length.get_or_init(count)
    }

    pub fn page(&self) -> &Page {
        &self.page_facts().page
    }

    fn page_facts(&self) -> &PageFacts {
        let unread = || PageFacts::of(Page::unread(self.url.clone()));
        self.facts
            .page
            .get_or_init(|| self.read_page().unwrap_or_else(unread))
    }

    /// `None` if it is beyond the budget.
    fn read_page(&self) -> Option<Rc<PageFacts>> {
        let text = self.decoded().ok()?;
        let other = self.in_other_recording.upgrade();
        let shared = other.as_ref().and_then(|other| other.facts.page.get());
        // A page that is cut may stand for one that the other had no budget for.
        if let Some(shared) = shared.filter(|shared| !shared.page.dom.is_cut) {
            self.grow(shared.page.weight()).ok()?;
            return Some(Rc::clone(shared));
        }
        let (page, wall) = match handover::take(&self.body, &self.url, &self.content_type) {
            Some(read) => (read.page, read.wall),
            None => (self.parse_page(text), None),
        };
        self.grow(page.weight()).ok()?;
        if let Some(wall) = wall {
            self.facts.wall.get_or_init(|| wall);
        }
        Some(PageFacts::of(page))
    }

    /// The title in its head, for a page that may need no more reading. Nothing after the first link can change it.
    pub fn title_in_head(&self) -> Option<String> {
        let text = self.is_html().then(|| self.decoded().ok())??;
        let start = html::Dom::parse_start(text, 1);
        let title = start.all("title").next()?;
        (title.parent()?.tag() == "head").then(|| title.text())
    }

    /// Each crawler's copy of home is asked this, and a nonce can't make or unmake such a tag.
    fn may_have_refresh_tag(&self) -> bool {
        let search = || match self.likely_original.upgrade() {
            Some(original) if self.has_same_content(&original) => original.may_have_refresh_tag(),
            _ => refresh::may_have_tag(&self.body.read()),
        };
        self.body.may_refresh(search)
    }

    /// Where its refresh tag leads, and the tag's place. A page that is parsed for this is not kept, so that the
    /// crawlers' copies of home take nothing from the budget.
    pub(super) fn refresh_in_page(&self) -> Option<&(Url, Span)> {
        let find = || {
            if !self.may_have_refresh_tag() {
                return None;
            }
            let text = self.decode().ok()?;
            refresh::in_tag(&Page::parse(&text, self.url.clone()))
        };
        self.facts.refresh.get_or_init(find).as_ref()
    }

    pub(super) fn wall_in_page(&self) -> Option<Wall> {
        if let Some(known) = self.facts.wall.get() {
            return known.clone();
        }
        // A page that is handed over brings its wall along.
        let page = self.page();
        let find = || wall::in_page(self.text(), page);
        self.facts.wall.get_or_init(find).clone()
    }

    /// For an answer that is read for nothing but its wall, such as a crawler's copy of home.
    /// What is parsed here is not kept, so it takes nothing from the budget.
    pub(super) fn wall_in_likely_copy<'a>(
        &self,
        mut originals: impl Iterator<Item = &'a Self>,
    ) -> Option<Wall> {
        if let Some(known) = self.facts.wall.get() {
            return known.clone();
        }
        let wall = match originals.find(|original| self.has_same_content(original)) {
            Some(original) => original.wall_in_page(),
            None => wall::in_source(&self.decode().ok()?, &self.url),
        };
        self.facts.wall.get_or_init(|| wall).clone()
    }

    pub fn json(&self) -> Result<&Value, &Unreadable> {
        let parse = || {
            self.grow(json::weight(self.text()))
                .and_then(|()| json::parse(self.text()))
        };
        self.facts.json.get_or_init(parse).as_ref()
    }

    pub fn openapi(&self) -> Result<&OpenApi, &Unreadable> {
        let parse = || {
            self.grow(OpenApi::weight(self.text()))
                .and_then(|()| OpenApi::parse(self.text()))
        };
        self.facts.openapi.get_or_init(parse).as_ref()
    }

    pub fn sitemap(&self) -> Result<&Sitemap, &Unreadable> {
        let parse =
            || Sitemap::parse(self.text()).and_then(|map| self.grow(map.weight()).map(|()| map));
        self.facts.sitemap.get_or_init(parse).as_ref()
    }

    pub fn feed(&self) -> Result<&Vec<feed::FeedItem>, &Unreadable> {
        let parse = || {
            let items = feed::parse(self.text())?;
            self.grow(items.iter().map(feed::FeedItem::weight).sum())?;
            Ok(items)
        };
        self.facts.feed.get_or_init(parse).as_ref()
    }

    /// What a text file speaks of.
    pub fn topics(&self) -> Topics {
        *self.facts.topics.get_or_init(|| Topics::of(self.text()))
    }

    pub fn robots(&self) -> &Robots {
        self.facts.robots.get_or_init(|| Robots::parse(self.text()))
    }

    pub fn outline(&self) -> &Outline {
        self.facts
            .outline
            .get_or_init(|| Outline::parse(self.text()))
    }
}
