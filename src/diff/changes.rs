//! The responses that differ between two cassettes, each split into parts that can be applied alone.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::hunks::{self, Hunk};
use super::noise::{is_cookie_rescoped, is_hidden_fields, is_transient_header, mask};
use super::types::Cause;
use crate::cassette::{Agent, Cassette, DnsAnswer, DnsQuestion, Exchange, FailureKind, Key, Outcome, Response};
use crate::formats::line_number;
use crate::formats::prose::list;
use crate::probe::MADE_UP;
use crate::site::crawlers::role_of;
use crate::site::{Answer, Parsed, Site, path_of};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Direction {
    /// Applying a change to the old cassette.
    Forward,
    /// Taking it back from the new one.
    Backward,
}

pub(super) enum Change {
    /// Another kind of answer: a status, a failure, a wall, a media type. Crawlers that met the same change share one.
    Replaced {
        pairs: Vec<[Arc<Exchange>; 2]>,
        old: String,
        new: String,
        is_coverage: bool,
    },
    Edited(Edited),
    Dns(DnsQuestion, [DnsAnswer; 2]),
}

pub(super) struct Edited {
    pub exchanges: [Arc<Exchange>; 2],
    answers: [Answer; 2],
    /// An error page or a catch-all, which changes with every page and is worth no mention.
    is_backdrop: bool,
    parts: OnceCell<Vec<Part>>,
}

#[derive(Clone)]
pub(super) enum Part {
    Header { name: String, is_noise: bool },
    Body(Hunk),
}

impl Part {
    pub fn is_noise(&self) -> bool {
        matches!(self, Self::Header { is_noise: true, .. } | Self::Body(Hunk { is_noise: true, .. }))
    }
}

/// What kind of answer an exchange is, and whether that is the recording's doing.
fn describe(exchange: &Arc<Exchange>, parsed: &Parsed, site: &Site) -> (String, bool) {
    let (answer, response) = match (&exchange.outcome, parsed.answer(exchange)) {
        (Outcome::Response(response), Some(answer)) => (answer, response),
        (Outcome::Failure(failure), _) => {
            return (failure.to_string(), !matches!(failure.kind, FailureKind::Tls | FailureKind::Closed));
        }
        (Outcome::Response(_), None) => return (String::new(), true),
    };
    let known: Vec<&Answer> = site
        .home
        .answer()
        .into_iter()
        .chain(site.server.made_up_page.answer())
        .chain(site.shop.served().map(|product| &product.answer))
        .collect();
    let wall = answer.wall_unless_copy_of(&known);
    let mut words = vec![response.status.to_string()];
    words.extend(response.redirect(answer.url()).map(|next| {
        format!(
            "to {}",
            if site.scope.contains(&next) && next.scheme() == answer.url().scheme() {
                path_of(&next)
            } else {
                next.as_str()
            }
        )
    }));
    words.extend(wall.as_ref().map(|wall| format!("with {}", wall.name)));
    words.extend(response.cut.map(|cut| format!("but {cut}")));
    let is_file = exchange.key.agent == Agent::Scanner && response.status == 200 && wall.is_none();
    words.extend((is_file && answer.is_html()).then(|| "with an HTML page".to_owned()));
    (words.join(" "), wall.is_none() && (response.is_throttled() || response.cut.is_some()))
}

pub(super) fn between(cassettes: [&Cassette; 2], sites: [&Site; 2], parsed: &Parsed) -> Vec<Change> {
    let mut changes = Vec::new();
    for (key, old) in &cassettes[0].exchanges {
        let Some(new) = cassettes[1].exchanges.get(key).filter(|new| !Arc::ptr_eq(old, new)) else { continue };
        let exchanges = [Arc::clone(old), Arc::clone(new)];
        let ((was, old_is_coverage), (is, new_is_coverage)) =
            (describe(old, parsed, sites[0]), describe(new, parsed, sites[1]));
        if mask(&was) != mask(&is) {
            let role = |key: &Key| if let Agent::Crawler(token) = &key.agent { role_of(token) } else { None };
            let shared = changes.iter_mut().find_map(|change| match change {
                Change::Replaced { pairs, old, new, .. }
                    if (&*old, &*new) == (&was, &is)
                        && pairs[0][0].key.url == key.url
                        && role(key).is_some()
                        && role(&pairs[0][0].key) == role(key) =>
                {
                    Some(pairs)
                }
                _ => None,
            });
            match shared {
                Some(pairs) => pairs.push(exchanges),
                None => changes.push(Change::Replaced {
                    pairs: vec![exchanges],
                    old: was,
                    new: is,
                    is_coverage: old_is_coverage || new_is_coverage,
                }),
            }
        } else if let (Some(old), Some(new)) = (parsed.answer(old), parsed.answer(new)) {
            // Of a crawler's home, checks read only what `describe` says.
            if matches!(key.agent, Agent::Crawler(_)) && key.url == sites[1].scope.home {
                continue;
            }
            let is_backdrop = new.status() != 200
                || (key.agent == Agent::Scanner && new.is_html())
                || key.url.path().contains(MADE_UP);
            changes.push(Change::Edited(Edited {
                exchanges,
                answers: [old, new],
                is_backdrop,
                parts: OnceCell::new(),
            }));
        }
    }
    let dns = cassettes[0].dns.iter().filter_map(|(question, old)| {
        Some(Change::Dns(
            question.clone(),
            [old.clone(), cassettes[1].dns.get(question).filter(|new| *new != old)?.clone()],
        ))
    });
    changes.extend(dns);
    changes
}

fn header_lines(answer: &Answer, name: &str) -> String {
    answer.headers().all(name).map(|value| format!("{name}: {value}")).collect::<Vec<_>>().join("\n")
}

impl Edited {
    /// Headers first, then the body's hunks in order.
    pub fn parts(&self) -> &[Part] {
        self.parts.get_or_init(|| {
            let [old, new] = &self.answers;
            let mut body = if old.response().body == new.response().body {
                Vec::new()
            } else {
                hunks::find(old.text(), new.text())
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
            self.changed_headers().chain(body.into_iter().map(Part::Body)).collect()
        })
    }

    fn changed_headers(&self) -> impl Iterator<Item = Part> {
        let names: BTreeSet<&str> =
            self.answers.iter().flat_map(|answer| answer.headers().iter().map(|(name, _)| name)).collect();
        let [old, new] = &self.answers;
        let changed = names.into_iter().filter(|name| !old.headers().all(name).eq(new.headers().all(name)));
        changed.map(|name| Part::Header {
            name: name.to_owned(),
            is_noise: match name {
                "set-cookie" => !is_cookie_rescoped(old.headers(), new.headers()),
                _ => is_transient_header(name) || mask(&header_lines(old, name)) == mask(&header_lines(new, name)),
            },
        })
    }

    /// Whether it differs in more than noise, as far as that is cheap to tell for a backdrop.
    pub fn is_real(&self) -> bool {
        if self.is_backdrop {
            self.changed_headers().any(|part| !part.is_noise())
        } else {
            self.parts().iter().any(|part| !part.is_noise())
        }
    }

    /// One side's exchange, with these parts taken from the other.
    pub fn blend(&self, parts: &[&Part], direction: Direction) -> Arc<Exchange> {
        let (from, to) = if direction == Direction::Forward { (0, 1) } else { (1, 0) };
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
                    let spans = [&hunk.old, &hunk.new];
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
            let blended =
                Response::new(response.status, response.headers, ["\u{feff}", &text, &base.text()[copied..]].concat());
            response = Response { ttfb_ms: response.ttfb_ms, ..blended };
        }
        Arc::new(Exchange { outcome: Outcome::Response(response), ..(*self.exchanges[from]).clone() })
    }

    pub fn cause(&self, part: &Part) -> Cause {
        let [old, new] = &self.answers;
        let (place, (removed, added)) = match part {
            Part::Header { name, .. } => (
                format!("{} (response headers)", place_of(new.key())),
                hunks::quote(&header_lines(old, name), &header_lines(new, name)),
            ),
            Part::Body(hunk) => {
                let added = &new.text()[hunk.new.clone()];
                let line = line_number(
                    new.text(),
                    hunk.new.start + if added.trim().is_empty() { 0 } else { added.len() - added.trim_start().len() },
                );
                (format!("{}, line {line}", place_of(new.key())), hunks::quote(&old.text()[hunk.old.clone()], added))
            }
        };
        let what = if let Part::Header { name, .. } = part { format!("the header {name}") } else { "text".to_owned() };
        let how = if removed.is_empty() {
            "was added"
        } else if added.is_empty() {
            "was removed"
        } else {
            "changed"
        };
        Cause { url: new.url().to_string(), summary: format!("{place}: {what} {how}"), place, removed, added }
    }
}

/// The path, and whatever else tells this request from an ordinary GET of it.
pub(super) fn place_of(key: &Key) -> String {
    let method = if key.method == "GET" { String::new() } else { format!("{} ", key.method) };
    let manner =
        key.rpc.as_deref().or(key.markdown.then_some("asked for as Markdown")).map(|manner| format!(" ({manner})"));
    format!("{method}{}{}", path_of(&key.url), manner.unwrap_or_default())
}

impl Change {
    pub fn apply(&self, cassette: &mut Cassette, direction: Direction) {
        let side = usize::from(direction == Direction::Forward);
        match self {
            Self::Replaced { pairs, .. } => pairs.iter().for_each(|pair| cassette.insert(Arc::clone(&pair[side]))),
            Self::Edited(edited) => cassette.insert(Arc::clone(&edited.exchanges[side])),
            Self::Dns(question, answers) => drop(cassette.dns.insert(question.clone(), answers[side].clone())),
        }
    }

    pub fn is_about(&self, key: &Key) -> bool {
        match self {
            Self::Replaced { pairs, .. } => pairs.iter().any(|pair| pair[0].key == *key),
            Self::Edited(edited) => edited.exchanges[0].key == *key,
            Self::Dns(..) => false,
        }
    }

    /// Whether one side is a timeout, throttling or the like.
    pub fn is_coverage(&self) -> bool {
        match self {
            Self::Replaced { is_coverage, .. } => *is_coverage,
            Self::Edited(_) => false,
            Self::Dns(_, answers) => answers.iter().any(|answer| matches!(answer, DnsAnswer::Failure(_))),
        }
    }

    /// The change as a whole, or for an edit, each part that isn't noise.
    pub fn causes(&self) -> Vec<Cause> {
        let whole = |url: String, place: String, removed: String, added: String| {
            let spell = |side: &str| if side.is_empty() { "no record".to_owned() } else { side.replace('\n', ", ") };
            vec![Cause {
                url,
                summary: format!("{place}: {} → {}", spell(&removed), spell(&added)),
                place,
                removed,
                added,
            }]
        };
        match self {
            Self::Replaced { pairs, old, new, .. } => {
                let key = &pairs[0][0].key;
                let crawlers: Vec<&str> = pairs
                    .iter()
                    .filter_map(|pair| {
                        if let Agent::Crawler(token) = &pair[0].key.agent { Some(token.as_str()) } else { None }
                    })
                    .collect();
                let place = if crawlers.is_empty() {
                    place_of(key)
                } else {
                    format!("{} as {}", place_of(key), list(&crawlers))
                };
                whole(key.url.to_string(), place, old.clone(), new.clone())
            }
            Self::Edited(edited) if edited.is_backdrop => {
                edited.changed_headers().filter(|part| !part.is_noise()).map(|part| edited.cause(&part)).collect()
            }
            Self::Edited(edited) => {
                edited.parts().iter().filter(|part| !part.is_noise()).take(20).map(|part| edited.cause(part)).collect()
            }
            Self::Dns(question, answers) => {
                let [old, new] = answers.each_ref().map(|answer| match answer {
                    DnsAnswer::Records(records) => records.join("\n"),
                    DnsAnswer::Failure(detail) => detail.clone(),
                });
                whole(
                    format!("dns:{}", question.name),
                    format!("DNS {} {}", question.record_type, question.name),
                    old,
                    new,
                )
            }
        }
    }
}
