//! A response that both cassettes have, split into changed parts that can be applied alone.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::basket;
use super::hunks::{self, Hunk};
use super::noise::{
    self, Noise, blocks, is_cookie_rescoped, is_hidden_fields, is_transient_header, mask,
    mask_opaque,
};
use super::pair::{Pair, Side};
use super::types::Cause;
use crate::cassette::{Agent, Exchange, ExchangeResult, Key, Response};
use crate::formats::line_number;
use crate::probe::MADE_UP;
use crate::site::{Answer, path_of};

pub(super) struct Edited {
    pub exchanges: Pair<Arc<Exchange>>,
    answers: Pair<Answer>,
    /// An error page or a catch-all, which changes with every page and is worth no mention.
    pub is_error_or_catch_all: bool,
    noise: Noise,
    parts: OnceCell<Vec<Part>>,
}

#[derive(Clone)]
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

fn header_lines(answer: &Answer, name: &str) -> String {
    answer
        .headers()
        .all(name)
        .map(|value| format!("{name}: {value}"))
        .collect::<Vec<_>>()
        .join("\n")
}

fn has_link(markup: &str) -> bool {
    let mut windows = markup.as_bytes().windows(4);
    windows.any(|word| word.eq_ignore_ascii_case(b"href"))
}

impl Edited {
    pub fn new(exchanges: Pair<Arc<Exchange>>, answers: Pair<Answer>) -> Self {
        let (new, key) = (&answers.new, answers.new.key());
        let is_error_or_catch_all = !matches!(new.status(), 200 | 201)
            || (key.agent == Agent::Scanner && new.is_html())
            || key.url.path().contains(MADE_UP);
        Self {
            exchanges,
            answers,
            is_error_or_catch_all,
            noise: Noise::default(),
            parts: OnceCell::new(),
        }
    }

    /// With the user's patterns counting as noise too.
    pub fn ignoring(self, noise: &Noise) -> Self {
        Self {
            noise: noise.clone(),
            ..self
        }
    }

    fn hunks(&self) -> Vec<Hunk> {
        let texts = self.answers.as_ref().map(|answer| answer.text());
        let mut hunks = hunks::find(texts.old, texts.new);
        if hunks.iter().all(|hunk| hunk.is_noise) {
            return hunks;
        }
        // Other products in a block are other links. Where no link changed, neither page needs a parse.
        let changes_a_link = |hunk: &Hunk| {
            has_link(&texts.old[hunk.old.clone()]) || has_link(&texts.new[hunk.new.clone()])
        };
        if self.answers.both(|answer| answer.is_html()) && hunks.iter().any(changes_a_link) {
            let rotated = blocks::rotated(self.answers.as_ref().map(|answer| answer.page()));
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

    fn masked_header(&self, answer: &Answer, name: &str) -> String {
        mask_opaque(&self.noise.strip(&header_lines(answer, name)))
    }

    /// Headers first, then the body's hunks in order.
    pub fn parts(&self) -> &[Part] {
        self.parts.get_or_init(|| {
            let Pair { old, new } = &self.answers;
            let mut body = if old.response().body == new.response().body {
                Vec::new()
            } else {
                self.hunks()
            };
            // Past the product page, hidden fields number this visitor's basket and its lines.
            if matches!(new.key().agent, Agent::Persona(_))
                && matches!(new.key().step.as_deref(), Some("add" | "cart" | "checkout"))
            {
                for hunk in &mut body {
                    hunk.is_noise |= is_hidden_fields(&old.text()[hunk.old.clone()])
                        && is_hidden_fields(&new.text()[hunk.new.clone()]);
                }
            }
            if basket::is_ucp_basket(new.key()) {
                for hunk in &mut body {
                    hunk.is_noise |= basket::without_ids(&old.text()[hunk.old.clone()])
                        == basket::without_ids(&new.text()[hunk.new.clone()]);
                }
            }
            self.changed_headers()
                .chain(body.into_iter().map(Part::Body))
                .collect()
        })
    }

    pub fn changed_headers(&self) -> impl Iterator<Item = Part> {
        let names: BTreeSet<&str> = self
            .answers
            .iter()
            .flat_map(|answer| answer.headers().iter().map(|(name, _)| name))
            .collect();
        let Pair { old, new } = &self.answers;
        let changed = names
            .into_iter()
            .filter(|name| !old.headers().all(name).eq(new.headers().all(name)));
        changed.map(|name| Part::Header {
            name: name.to_owned(),
            is_noise: match name {
                "set-cookie" => !is_cookie_rescoped(old.headers(), new.headers()),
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

    /// One side's exchange, with these parts taken from the other.
    pub fn blend(&self, parts: &[&Part], from: Side) -> Arc<Exchange> {
        let to = from.other();
        let (base, other) = (&self.answers[from], &self.answers[to]);
        let mut response = base.response().clone();
        let (mut text, mut copied) = (String::new(), None);
        for part in parts {
            match part {
                Part::Header { name, .. } => {
                    response.headers.remove(name);
                    other
                        .headers()
                        .raw()
                        .filter(|(own, _)| own == name)
                        .for_each(|(name, value)| response.headers.push(name, value));
                }
                Part::Body(hunk) => {
                    let spans = Pair {
                        old: &hunk.old,
                        new: &hunk.new,
                    };
                    text.extend([
                        &base.text()[copied.unwrap_or(0)..spans[from].start],
                        &other.text()[spans[to].clone()],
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
                ["\u{feff}", &text, &base.text()[copied..]].concat(),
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
        let Pair { old, new } = &self.answers;
        match part {
            Part::Header { name, .. } => {
                Pair { old, new }.map(|answer| header_lines(answer, name).into())
            }
            Part::Body(hunk) => Pair {
                old: old.text()[hunk.old.clone()].into(),
                new: new.text()[hunk.new.clone()].into(),
            },
        }
    }

    pub fn cause(&self, part: &Part) -> Cause {
        let Pair { old, new } = &self.answers;
        let (place, (removed, added)) = match part {
            Part::Header { name, .. } => (
                format!("{} (response headers)", place_of(new.key())),
                hunks::quote(&header_lines(old, name), &header_lines(new, name)),
            ),
            Part::Body(hunk) => {
                let added = &new.text()[hunk.new.clone()];
                let line = line_number(
                    new.text(),
                    hunk.new.start
                        + if added.trim().is_empty() {
                            0
                        } else {
                            added.len() - added.trim_start().len()
                        },
                );
                let removed = &old.text()[hunk.old.clone()];
                let replacement = (added.trim().is_empty())
                    .then(|| line_in_place_of(removed, new.text(), hunk.new.end))
                    .flatten();
                (
                    format!("{}, line {line}", place_of(new.key())),
                    hunks::quote(removed, replacement.unwrap_or(added)),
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
            url: new.url().to_string(),
            summary: format!("{place}: {what} {how}"),
            place,
            removed,
            added,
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
