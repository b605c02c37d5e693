//! A response that both cassettes have, split into changed parts that can be applied alone.

use std::borrow::Cow;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::basket;
use super::hunks::{self, Hunk};
use super::narrow;
use super::noise::{
    self, Noise, blocks, is_cookie_rescoped, is_hidden_fields, is_transient_header, mask,
    mask_opaque,
};
use super::pair::{Pair, Side};
use super::types::Cause;
use crate::cassette::{Agent, Exchange, ExchangeResult, Key, Response};
use crate::formats::{LineIndex, Span, Text};
use crate::probe::MADE_UP;
use crate::site::extract::page::Page;
use crate::site::{Answer, Cite, Place, ProductBlock, path_of, product_blocks};

/// It keeps no parsed page, so the threads that compare pages can share the edit of a file that they all cite.
pub(super) struct Edited {
    pub exchanges: Pair<Arc<Exchange>>,
    responses: Pair<Response>,
    texts: Pair<Text>,
    are_pages: bool,
    /// They are pages or Markdown, where a line means the same without its neighbours. In robots.txt it doesn't.
    pub are_documents: bool,
    /// An error page or a catch-all, which changes with every page and is worth no mention.
    pub is_error_or_catch_all: bool,
    noise: Noise,
    parts: OnceLock<Vec<Part>>,
    lines: OnceLock<LineIndex>,
    /// Known for the pages that were judged, which then need no second parse.
    pub product_blocks: Option<Pair<Arc<[ProductBlock]>>>,
    /// One long hunk of a feed may be the cause on thousands of pages.
    long_quotes: Mutex<HashMap<[Span; 2], (String, String)>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Header { name: String, is_noise: bool },
    Body(Hunk),
}

impl Part {
    pub fn is_noise(&self) -> bool {
        matches!(
            self,
            Self::Header { is_noise: true, .. } | Self::Body(Hunk { is_noise: true, .. })
        )
    }
}

impl Hunk {
    pub(super) fn spans(&self) -> Pair<&Span> {
        Pair {
            old: &self.old,
            new: &self.new,
        }
    }
}

fn header_lines(response: &Response, name: &str) -> String {
    let lines = response
        .headers
        .all(name)
        .map(|value| format!("{name}: {value}"));
    lines.collect::<Vec<_>>().join("\n")
}

fn has_link(markup: &str) -> bool {
    let mut windows = markup.as_bytes().windows(4);
    windows.any(|word| word.eq_ignore_ascii_case(b"href"))
}

impl Edited {
    /// `noise` has the user's own patterns.
    pub fn new(answers: Pair<&Answer>, noise: &Noise) -> Self {
        let new = answers.new;
        let is_error_or_catch_all = !matches!(new.status(), 200 | 201)
            || (new.key().agent == Agent::Scanner && new.is_html())
            || new.url().path().contains(MADE_UP);
        Self {
            exchanges: answers.map(|answer| Arc::clone(answer.exchange())),
            responses: answers.map(|answer| answer.response().clone()),
            texts: answers.map(|answer| answer.shared_text()),
            are_pages: answers.both(|answer| answer.is_html()),
            are_documents: answers.both(|answer| answer.is_html() || answer.is_markdown()),
            is_error_or_catch_all,
            noise: noise.clone(),
            parts: OnceLock::new(),
            lines: OnceLock::new(),
            product_blocks: None,
            long_quotes: Mutex::default(),
        }
    }

    fn hunks(&self) -> Vec<Hunk> {
        let texts = self.texts.as_ref().map(|text| &**text);
        let mut hunks = hunks::find(texts.old, texts.new);
        if hunks.iter().all(|hunk| hunk.is_noise) {
            return hunks;
        }
        // Other products in a block are other links. Where no link changed, neither page needs a parse.
        let changes_a_link = |hunk: &Hunk| {
            has_link(&texts.old[hunk.old.clone()]) || has_link(&texts.new[hunk.new.clone()])
        };
        if self.are_pages && hunks.iter().any(changes_a_link) {
            let parse = |side| Page::parse(&self.texts[side], self.exchanges[side].key.url.clone());
            let find = || Pair::from_fn(|side| product_blocks(&parse(side)).into());
            let found = self.product_blocks.clone().unwrap_or_else(find);
            let rotated = blocks::rotated(found.as_ref().map(|blocks| &**blocks));
            if !rotated.is_empty() {
                hunks = hunks::find_around(texts.old, texts.new, rotated);
            }
        }
        let places = texts.map(|text| self.noise.places(text));
        if places.either(|places| !places.is_empty()) {
            for hunk in hunks.iter_mut().filter(|hunk| !hunk.is_noise) {
                hunk.is_noise = mask(&noise::without(texts.old, hunk.old.clone(), &places.old))
                    == mask(&noise::without(texts.new, hunk.new.clone(), &places.new));
            }
        }
        hunks
    }

    fn masked_header(&self, response: &Response, name: &str) -> String {
        mask_opaque(&self.noise.strip(&header_lines(response, name)))
    }

    /// Headers first, then the body's hunks in order.
    pub fn parts(&self) -> &[Part] {
        self.parts.get_or_init(|| {
            let Pair { old, new } = &self.texts;
            let key = &self.exchanges.new.key;
            let mut body = if self.responses.old.body == self.responses.new.body {
                Vec::new()
            } else {
                self.hunks()
            };
            // Past the product page, hidden fields number this visitor's basket and its lines.
            if matches!(key.agent, Agent::Persona(_))
                && matches!(key.step.as_deref(), Some("add" | "cart" | "checkout"))
            {
                for hunk in &mut body {
                    hunk.is_noise |= is_hidden_fields(&old[hunk.old.clone()])
                        && is_hidden_fields(&new[hunk.new.clone()]);
                }
            }
            if basket::is_ucp_basket(key) {
                for hunk in &mut body {
                    hunk.is_noise |= basket::without_ids(&old[hunk.old.clone()])
                        == basket::without_ids(&new[hunk.new.clone()]);
                }
            }
            self.changed_headers()
                .chain(body.into_iter().map(Part::Body))
                .collect()
        })
    }

    pub fn changed_headers(&self) -> impl Iterator<Item = Part> {
        let names: BTreeSet<&str> = self
            .responses
            .iter()
            .flat_map(|response| response.headers.iter().map(|(name, _)| name))
            .collect();
        let Pair { old, new } = &self.responses;
        let changed = names
            .into_iter()
            .filter(|name| !old.headers.all(name).eq(new.headers.all(name)));
        changed.map(|name| Part::Header {
            name: name.to_owned(),
            is_noise: match name {
                "set-cookie" => !is_cookie_rescoped(&old.headers, &new.headers),
                _ => {
                    is_transient_header(name)
                        || self.masked_header(old, name) == self.masked_header(new, name)
                }
            },
        })
    }

    /// Whether it differs in more than noise, as far as that is cheap to tell for an error page.
    pub fn is_real(&self) -> bool {
        if self.is_error_or_catch_all {
            self.changed_headers().any(|part| !part.is_noise())
        } else {
            self.parts().iter().any(|part| !part.is_noise())
        }
    }

    fn side_of(&self, cite: &Cite) -> Side {
        let is_old = cite
            .exchange()
            .is_some_and(|cited| Arc::ptr_eq(cited, &self.exchanges.old));
        if is_old { Side::Old } else { Side::New }
    }

    /// Whether most of a page gave way to something else, such as a shell. What came is then the news, as a whole.
    pub fn is_another_page(&self) -> bool {
        let removed = |part: &Part| match part {
            Part::Body(hunk) if !hunk.is_noise => hunk.old.len(),
            _ => 0,
        };
        self.are_pages && 2 * self.parts().iter().map(removed).sum::<usize>() > self.texts.old.len()
    }

    /// The hunk as changes of one line each.
    pub fn lines_of(&self, hunk: &Hunk) -> Vec<Hunk> {
        narrow::lines_of(hunk, self.texts.as_ref().map(|text| &**text))
    }

    /// Whether a verdict points at a place in the text that the hunk touches.
    pub fn is_read_at(&self, hunk: &Hunk, cite: &Cite) -> bool {
        let side = self.side_of(cite);
        let span = hunk.spans()[side];
        matches!(cite, Cite::Answer(_, Place::Body(read))
            if read.len() < self.texts[side].len() && read.start < span.end && span.start < read.end)
    }

    /// The real parts at the exact place that a verdict points to.
    pub fn touched_by(&self, cite: &Cite) -> Vec<usize> {
        let side = self.side_of(cite);
        let parts = self.parts();
        let span_of = |part: &Part| match part {
            Part::Header { .. } => None,
            Part::Body(hunk) => Some(hunk.spans()[side].clone()),
        };
        let touched = match cite {
            Cite::Answer(_, Place::Header(read)) => {
                let is_read =
                    |part: &Part| matches!(part, Part::Header { name, .. } if name == read);
                parts.iter().position(is_read).map_or(0..0, |at| at..at + 1)
            }
            // The parts are in order, and a feed may have as many as it has items.
            Cite::Answer(_, Place::Body(read)) if read.len() < self.texts[side].len() => {
                let first = parts.partition_point(|part| {
                    span_of(part).is_none_or(|span| span.end <= read.start)
                });
                first
                    ..parts.partition_point(|part| {
                        span_of(part).is_none_or(|span| span.start < read.end)
                    })
            }
            _ => 0..0,
        };
        touched.filter(|&part| !parts[part].is_noise()).collect()
    }

    /// The numbers of the parts that are more than noise.
    pub fn real_parts(&self) -> impl Iterator<Item = usize> {
        (0..self.parts().len()).filter(|&part| !self.parts()[part].is_noise())
    }

    /// One side's exchange, with these parts taken from the other.
    pub fn blend(&self, parts: &[Part], from: Side) -> Arc<Exchange> {
        let to = from.other();
        let base = &self.texts[from];
        let mut response = self.responses[from].clone();
        let mut text = String::new();
        let mut copied = None;
        for part in parts {
            match part {
                Part::Header { name, .. } => {
                    response.headers.remove(name);
                    self.responses[to]
                        .headers
                        .raw()
                        .filter(|(own, _)| own == name)
                        .for_each(|(name, value)| response.headers.push(name, value));
                }
                Part::Body(hunk) => {
                    let spans = hunk.spans();
                    text.extend([
                        &base[copied.unwrap_or(0)..spans[from].start],
                        &self.texts[to][spans[to].clone()],
                    ]);
                    copied = Some(spans[from].end);
                }
            }
        }
        if let Some(copied) = copied {
            // The mark says UTF-8, whatever charset the page declares.
            let blended = Response::new(
                response.status,
                response.headers,
                ["\u{feff}", &text, &base[copied..]].concat(),
            );
            response = Response {
                ttfb_ms: response.ttfb_ms,
                ..blended
            };
        }
        Arc::new(Exchange {
            outcome: ExchangeResult::Response(response),
            ..(*self.exchanges[from]).clone()
        })
    }

    /// What each side has at a part.
    pub fn texts_of(&self, part: &Part) -> Pair<Cow<'_, str>> {
        let Pair { old, new } = &self.texts;
        match part {
            Part::Header { name, .. } => self
                .responses
                .as_ref()
                .map(|response| header_lines(response, name).into()),
            Part::Body(hunk) => Pair {
                old: old[hunk.old.clone()].into(),
                new: new[hunk.new.clone()].into(),
            },
        }
    }

    fn quote(&self, hunk: &Hunk, removed: &str, added: &str) -> (String, String) {
        const LONG: usize = 64 << 10;
        let quote = || hunks::quote(removed, added);
        if removed.len() + added.len() < LONG {
            return quote();
        }
        let mut quotes = self
            .long_quotes
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        quotes
            .entry([hunk.old.clone(), hunk.new.clone()])
            .or_insert_with(quote)
            .clone()
    }

    pub fn cause(&self, part: &Part) -> Cause {
        let Pair { old, new } = &self.texts;
        let key = &self.exchanges.new.key;
        let (place, (removed, added)) = match part {
            Part::Header { name, .. } => (
                format!("{} (response headers)", place_of(key)),
                hunks::quote(
                    &header_lines(&self.responses.old, name),
                    &header_lines(&self.responses.new, name),
                ),
            ),
            Part::Body(hunk) => {
                let added = &new[hunk.new.clone()];
                let line = self.lines.get_or_init(|| LineIndex::of(new)).line_number(
                    new,
                    hunk.new.start
                        + if added.trim().is_empty() {
                            0
                        } else {
                            added.len() - added.trim_start().len()
                        },
                );
                let removed = &old[hunk.old.clone()];
                let replacement = (added.trim().is_empty())
                    .then(|| line_in_place_of(removed, new, hunk.new.end))
                    .flatten();
                (
                    format!("{}, line {line}", place_of(key)),
                    self.quote(hunk, removed, replacement.unwrap_or(added)),
                )
            }
        };
        let what = if let Part::Header { name, .. } = part {
            format!("the header {name}")
        } else {
            "text".to_owned()
        };
        let how = if removed.is_empty() {
            "was added"
        } else if added.is_empty() {
            "was removed"
        } else {
            "changed"
        };
        Cause {
            url: key.url.to_string(),
            summary: format!("{place}: {what} {how}"),
            place,
            removed,
            added,
            source: None,
        }
    }
}

/// When most of a plain file is removed, what is left may match some old line by chance, as `Disallow: /` does in a
/// robots.txt that had it for one crawler. That line now stands where the removed ones stood, so a reader needs it.
fn line_in_place_of<'a>(removed: &str, new_text: &'a str, end: usize) -> Option<&'a str> {
    let is_rewritten = removed.len() > new_text.len() && !new_text.contains('<');
    let mut following = new_text[end..].lines();
    following.find(|line| is_rewritten && !line.trim().is_empty())
}

/// The path, and whatever else tells this request from an ordinary GET of it.
pub(super) fn place_of(key: &Key) -> String {
    let method = if key.method == "GET" {
        String::new()
    } else {
        format!("{} ", key.method)
    };
    // A UCP call's step is its tool, which says more than `tools/call`.
    let tool = key
        .step
        .as_deref()
        .filter(|_| key.rpc.as_deref() == Some("tools/call"));
    let description = tool
        .or(key.rpc.as_deref())
        .or(key.markdown.then_some("asked for as Markdown"))
        .map(|description| format!(" ({description})"));
    format!(
        "{method}{}{}",
        path_of(&key.url),
        description.unwrap_or_default()
    )
}
