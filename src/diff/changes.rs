//! The responses that differ between two cassettes.

use std::sync::Arc;

use super::answer_kind::AnswerKind;
use super::basket;
use super::edited::{Edited, Part, place_of};
use super::noise::Noise;
use super::pair::{Pair, Side};
use super::types::Cause;
use crate::cassette::{Agent, Cassette, DnsAnswer, DnsQuestion, Exchange, Key};
use crate::formats::prose::list;
use crate::score::Judged;
use crate::site::crawlers::role_of;
use crate::site::{Cite, Parsed};

/// An edit with more parts than this is a new page, and the rest add nothing.
const MAX_PARTS_TOLD: usize = 20;

pub(super) enum Change {
    Replaced(Replaced),
    Edited(Box<Edited>),
    Dns(DnsQuestion, Pair<DnsAnswer>),
}

/// Another kind of answer: a status, a failure, a wall, a media type.
pub(super) struct Replaced {
    /// Crawlers of one role that met the same change share it.
    exchanges: Vec<Pair<Arc<Exchange>>>,
    pub kinds: Pair<AnswerKind>,
}

/// The changes in what the rubrics read.
pub(super) fn between(
    judged: Pair<&Judged>,
    cassettes: Pair<&Cassette>,
    noise: &Noise,
) -> Vec<Arc<Change>> {
    let mut changes = Vec::new();
    for key in cassettes.old.exchanges.keys() {
        let Some(exchanges) = differing(cassettes, key) else {
            continue;
        };
        let kinds = Pair::from_fn(|side| AnswerKind::by_content(exchanges[side], judged[side]));
        // UCP accepts an item under 201 and refuses it under 200, and it is the body that says why.
        let is_served = |exchange: &&Arc<Exchange>| {
            exchange
                .response()
                .is_some_and(|own| matches!(own.status, 200 | 201) && own.cut.is_none())
        };
        // Of a crawler's home, checks read only the kind of answer.
        let is_crawlers_home = crawler_of(key).is_some() && key.url == judged.new.site.scope.home;
        if kinds.differs() && !(basket::is_ucp_basket(key) && exchanges.both(is_served)) {
            let shared = changes.iter_mut().find_map(|change| match change {
                Change::Replaced(replaced) if replaced.is_shared_with(key, &kinds) => {
                    Some(replaced)
                }
                _ => None,
            });
            match shared {
                Some(replaced) => replaced.exchanges.push(exchanges.map(Arc::clone)),
                None => changes.push(Change::replaced(exchanges, kinds)),
            }
        } else if !is_crawlers_home {
            changes.extend(Change::edited(
                exchanges,
                judged.map(|side| &side.parsed),
                noise,
            ));
        }
    }
    for (question, old) in &cassettes.old.dns {
        if let Some(new) = cassettes.new.dns.get(question).filter(|new| *new != old) {
            changes.push(Change::Dns(
                question.clone(),
                Pair { old, new }.map(Clone::clone),
            ));
        }
    }
    changes.into_iter().map(Arc::new).collect()
}

/// The two exchanges for a request, if both cassettes have it and they came out differently.
pub(super) fn differing<'a>(
    cassettes: Pair<&'a Cassette>,
    key: &Key,
) -> Option<Pair<&'a Arc<Exchange>>> {
    let exchanges = cassettes
        .map(|cassette| cassette.exchanges.get(key))
        .transpose()?;
    (exchanges.old.outcome != exchanges.new.outcome).then_some(exchanges)
}

fn crawler_of(key: &Key) -> Option<&str> {
    match &key.agent {
        Agent::Crawler(token) => Some(token),
        _ => None,
    }
}

impl Replaced {
    fn key(&self) -> &Key {
        &self.exchanges[0].old.key
    }

    fn is_shared_with(&self, key: &Key, kinds: &Pair<AnswerKind>) -> bool {
        let role = |key: &Key| crawler_of(key).and_then(role_of);
        self.key().url == key.url
            && role(key).is_some()
            && role(key) == role(self.key())
            && self.kinds == *kinds
    }

    fn cause(&self) -> Cause {
        let crawlers: Vec<&str> = self
            .exchanges
            .iter()
            .filter_map(|pair| crawler_of(&pair.old.key))
            .collect();
        let mut place = place_of(self.key());
        if !crawlers.is_empty() {
            place = format!("{place} as {}", list(&crawlers));
        }
        cause_as_a_whole(
            self.key().url.to_string(),
            place,
            self.kinds.as_ref().map(ToString::to_string),
        )
    }
}

fn cause_as_a_whole(url: String, place: String, texts: Pair<String>) -> Cause {
    let spell = |text: &str| {
        if text.is_empty() {
            "no record".to_owned()
        } else {
            text.replace('\n', ", ")
        }
    };
    let summary = format!("{place}: {} → {}", spell(&texts.old), spell(&texts.new));
    Cause {
        url,
        summary,
        place,
        removed: texts.old,
        added: texts.new,
        source: None,
    }
}

impl Change {
    pub fn replaced(exchanges: Pair<&Arc<Exchange>>, kinds: Pair<AnswerKind>) -> Self {
        Self::Replaced(Replaced {
            exchanges: vec![exchanges.map(Arc::clone)],
            kinds,
        })
    }

    /// `None` unless both are responses.
    pub fn edited(
        exchanges: Pair<&Arc<Exchange>>,
        parsed: Pair<&Parsed>,
        noise: &Noise,
    ) -> Option<Self> {
        let answers = Pair::from_fn(|side| parsed[side].answer(exchanges[side])).transpose()?;
        Some(Self::Edited(Box::new(Edited::new(answers.as_ref(), noise))))
    }

    pub fn as_edit(&self) -> Option<&Edited> {
        match self {
            Self::Edited(edited) => Some(edited),
            Self::Replaced(_) | Self::Dns(..) => None,
        }
    }

    /// The request that it is about, or the first of them.
    pub fn key(&self) -> Option<&Key> {
        match self {
            Self::Replaced(replaced) => Some(replaced.key()),
            Self::Edited(edited) => Some(&edited.exchanges.old.key),
            Self::Dns(..) => None,
        }
    }

    /// What it makes of the exchanges of the side `from`: with these parts of an edit, or with all if none is named.
    pub fn applied(&self, from: Side, parts: &[Part]) -> Vec<Arc<Exchange>> {
        match self {
            Self::Replaced(replaced) => replaced
                .exchanges
                .iter()
                .map(|pair| Arc::clone(&pair[from.other()]))
                .collect(),
            Self::Edited(edited) if !parts.is_empty() => vec![edited.blend(parts, from)],
            // A page that moved is compared with the page at its new address.
            Self::Edited(edited) => vec![Arc::new(Exchange {
                key: edited.exchanges[from].key.clone(),
                ..(*edited.exchanges[from.other()]).clone()
            })],
            Self::Dns(..) => Vec::new(),
        }
    }

    /// Whether it is to the exchange or the record that a verdict points at.
    pub fn is_cited_by(&self, cite: &Cite) -> bool {
        let is_cited = |pair: &Pair<Arc<Exchange>>| pair.either(|own| Some(&own.key) == cite.key());
        match self {
            Self::Replaced(replaced) => replaced.exchanges.iter().any(is_cited),
            Self::Edited(edited) => is_cited(&edited.exchanges),
            Self::Dns(question, _) => matches!(cite, Cite::Dns(asked, _) if **asked == *question),
        }
    }

    /// Whether a path that answered 404 now serves something.
    pub fn is_new_file(&self) -> bool {
        let Self::Replaced(replaced) = self else {
            return false;
        };
        let status = |side| Some(replaced.exchanges[0][side].response()?.status);
        status(Side::Old) == Some(404) && status(Side::New) == Some(200)
    }

    /// Whether it is more than noise.
    pub fn is_real(&self) -> bool {
        match self {
            Self::Edited(edited) => edited.is_real(),
            Self::Replaced(_) | Self::Dns(..) => true,
        }
    }

    /// Whether one side is a timeout, throttling or the like.
    pub fn is_coverage(&self) -> bool {
        match self {
            Self::Replaced(replaced) => replaced.kinds.either(AnswerKind::is_coverage),
            Self::Edited(_) => false,
            Self::Dns(_, answers) => {
                answers.either(|answer| matches!(answer, DnsAnswer::Failure(_)))
            }
        }
    }

    /// The change as a whole, or for an edit, each part that isn't noise.
    pub fn causes(&self) -> Vec<Cause> {
        match self {
            Self::Replaced(replaced) => vec![replaced.cause()],
            Self::Edited(edited) if edited.is_error_or_catch_all => edited
                .changed_headers()
                .filter(|part| !part.is_noise())
                .map(|part| edited.cause(&part))
                .collect(),
            Self::Edited(edited) => {
                let real = edited.parts().iter().filter(|part| !part.is_noise());
                real.take(MAX_PARTS_TOLD)
                    .map(|part| edited.cause(part))
                    .collect()
            }
            Self::Dns(question, answers) => {
                let texts = answers.as_ref().map(|answer| match answer {
                    DnsAnswer::Records(records) => records.join("\n"),
                    DnsAnswer::Failure(detail) => detail.clone(),
                });
                let place = format!("DNS {} {}", question.record_type, question.name);
                vec![cause_as_a_whole(
                    format!("dns:{}", question.name),
                    place,
                    texts,
                )]
            }
        }
    }
}
