//! Causes that lie outside a page's own bytes: another kind of answer, or an edit of a file that a verdict read.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::RecordedSide;
use super::signature::{PageCause, Signature, Whose};
use crate::cassette::{Agent, Exchange, Key};

use crate::diff::answer_kind::AnswerKind;
use crate::diff::changes::cause_as_a_whole;
use crate::diff::edited::{Edited, Part, place_of};
use crate::diff::pair::{Pair, Side};
use crate::diff::{Cause, Noise};
use crate::formats::Span;
use crate::site::{Cite, Parsed, Place, path_of};

/// The changed parts of one file, without its text.
struct FileEdit {
    parts: Vec<FilePart>,
}

struct FilePart {
    /// `None` for a header.
    spans: Option<Pair<Span>>,
    cause: Cause,
}

pub(super) struct SharedFiles<'a> {
    sides: Pair<RecordedSide<'a>>,
    noise: &'a Noise,
    /// Thousands of pages cite one robots.txt or sitemap, which is compared once.
    edits: Mutex<HashMap<Key, Arc<FileEdit>>>,
}

/// The two answers as an edit, if both are answers.
pub(super) fn edited(exchanges: Pair<&Arc<Exchange>>, noise: &Noise) -> Option<Edited> {
    let parsed = Parsed::default();
    let answers = Pair {
        old: parsed.answer(exchanges.old)?,
        new: parsed.answer(exchanges.new)?,
    };
    Some(Edited::new(exchanges.map(Arc::clone), answers).ignoring(noise))
}

impl<'a> SharedFiles<'a> {
    pub fn new(sides: Pair<RecordedSide<'a>>, noise: &'a Noise) -> Self {
        Self {
            sides,
            noise,
            edits: Mutex::default(),
        }
    }

    fn exchanges(&self, key: &Key) -> Option<Pair<&'a Arc<Exchange>>> {
        let Pair { old, new } = self.sides.map(|side| side.cassette.exchanges.get(key));
        Some(Pair {
            old: old?,
            new: new?,
        })
    }

    /// Whether only one of the recordings asked for it.
    pub fn is_one_sided(&self, key: &Key) -> bool {
        self.sides
            .map(|side| side.cassette.exchanges.contains_key(key))
            .differs()
    }

    /// The change, if the request got another kind of answer: a status, a redirect, a failure.
    pub fn replaced(&self, key: &Key, whose: Whose) -> Option<PageCause> {
        let exchanges = self.exchanges(key)?;
        let kinds = Pair::from_fn(|side| {
            AnswerKind::by_status(exchanges[side], &self.sides[side].pages.site.scope)
        });
        if !kinds.differs() {
            return None;
        }
        let place = match &key.agent {
            Agent::Crawler(token) => format!("{} as {token}", place_of(key)),
            _ => place_of(key),
        };
        let Pair { old, new } = kinds.as_ref().map(AnswerKind::in_general);
        Some(PageCause {
            cause: cause_as_a_whole(
                key.url.to_string(),
                place,
                kinds.as_ref().map(ToString::to_string),
            ),
            signature: Signature::Answer { whose, old, new },
        })
    }

    /// The change at the very place that one side's verdict points to.
    pub fn touching(&self, side: Side, citation: &Cite) -> Option<PageCause> {
        let Cite::Answer(exchange, Place::Body(read)) = citation else {
            return None;
        };
        let overlaps = |hunk: &Span| hunk.start < read.end && read.start < hunk.end;
        let edit = self.edit_of(&exchange.key)?;
        let part = edit.parts.iter().find(|part| {
            part.spans
                .as_ref()
                .is_some_and(|spans| overlaps(&spans[side]))
        })?;
        Some(found_in(&exchange.key, part))
    }

    /// The change that names the page, or else the file's first.
    pub fn any_change(&self, key: &Key, page: Option<&url::Url>) -> Option<PageCause> {
        let edit = self.edit_of(key)?;
        let in_body = || edit.parts.iter().filter(|part| part.spans.is_some());
        let names_page = |part: &&FilePart| {
            page.is_some_and(|page| {
                [&part.cause.removed, &part.cause.added]
                    .iter()
                    .any(|text| text.contains(path_of(page)))
            })
        };
        let part = in_body()
            .take(1000)
            .find(names_page)
            .or(in_body().next())
            .or(edit.parts.first())?;
        Some(found_in(key, part))
    }

    fn edit_of(&self, key: &Key) -> Option<Arc<FileEdit>> {
        let exchanges = self.exchanges(key)?;
        let compare = || {
            let edited = edited(exchanges, self.noise)
                .filter(|_| exchanges.old.outcome != exchanges.new.outcome);
            let parts = edited.iter().flat_map(|edited| {
                let real = edited.parts().iter().filter(|part| !part.is_noise());
                real.take(10_000).map(|part| FilePart {
                    spans: spans_of(part),
                    cause: edited.cause(part),
                })
            });
            Arc::new(FileEdit {
                parts: parts.collect(),
            })
        };
        if is_of_one_page(key) {
            return Some(compare());
        }
        let mut edits = self.edits.lock().unwrap_or_else(PoisonError::into_inner);
        Some(Arc::clone(edits.entry(key.clone()).or_insert_with(compare)))
    }
}

fn spans_of(part: &Part) -> Option<Pair<Span>> {
    match part {
        Part::Body(hunk) => Some(Pair {
            old: hunk.old.clone(),
            new: hunk.new.clone(),
        }),
        Part::Header { .. } => None,
    }
}

/// Whether it is a page's twin or an agent's copy, which no other page cites.
fn is_of_one_page(key: &Key) -> bool {
    key.agent != Agent::Scanner || key.markdown || key.url.path().ends_with(".md")
}

fn found_in(key: &Key, part: &FilePart) -> PageCause {
    let url = if is_of_one_page(key) {
        key.agent.to_string()
    } else {
        key.url.to_string()
    };
    PageCause {
        cause: part.cause.clone(),
        signature: Signature::File { url },
    }
}
