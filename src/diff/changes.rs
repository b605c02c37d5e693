//! The responses that differ between two cassettes.

use std::sync::Arc;

use super::answer_kind::AnswerKind;
use super::basket;
use super::edited::{Edited, place_of};
use super::noise::Noise;
use super::pair::{Pair, Side};
use super::types::Cause;
use crate::cassette::{Agent, Cassette, DnsAnswer, DnsQuestion, Exchange, Key};
use crate::formats::prose::list;
use crate::score::Judged;
use crate::site::Cite;
use crate::site::crawlers::role_of;

/// An edit with more parts than this is a new page, and the rest add nothing.
const MAX_PARTS_TOLD: usize = 20;

pub(super) enum Change {
    Replaced(Replaced),
    Edited(Edited),
    Dns(DnsQuestion, Pair<DnsAnswer>),
}

/// Another kind of answer: a status, a failure, a wall, a media type.
pub(super) struct Replaced {
    /// Crawlers of one role that met the same change share it.
    exchanges: Vec<Pair<Arc<Exchange>>>,
    kinds: Pair<AnswerKind>,
}

pub(super) fn between(
    judged: Pair<&Judged>,
    cassettes: Pair<&Cassette>,
    noise: &Noise,
) -> Vec<Change> {
    let mut changes = Vec::new();
    for (key, old) in &cassettes.old.exchanges {
        if let Some(new) = cassettes
            .new
            .exchanges
            .get(key)
            .filter(|new| old.outcome != new.outcome)
        {
            add(
                &mut changes,
                Pair { old, new }.map(Arc::clone),
                judged,
                noise,
            );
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
    changes
}

fn add(
    changes: &mut Vec<Change>,
    exchanges: Pair<Arc<Exchange>>,
    judged: Pair<&Judged>,
    noise: &Noise,
) {
    let Pair {
        old: Some(old),
        new: Some(new),
    } = Pair::from_fn(|side| AnswerKind::of(&exchanges[side], judged[side]))
    else {
        return;
    };
    let (key, kinds) = (&exchanges.old.key, Pair { old, new });
    // UCP accepts an item under 201 and refuses it under 200, and it is the body that says why.
    let is_served = |exchange: &Arc<Exchange>| {
        exchange
            .response()
            .is_some_and(|own| matches!(own.status, 200 | 201) && own.cut.is_none())
    };
    if kinds.differs() && !(basket::is_ucp_basket(key) && exchanges.both(is_served)) {
        let shared = changes.iter_mut().find_map(|change| match change {
            Change::Replaced(replaced) if replaced.is_shared_with(key, &kinds) => Some(replaced),
            _ => None,
        });
        match shared {
            Some(replaced) => replaced.exchanges.push(exchanges),
            None => changes.push(Change::Replaced(Replaced {
                exchanges: vec![exchanges],
                kinds,
            })),
        }
        return;
    }
    // Of a crawler's home, checks read only the kind of answer.
    if matches!(key.agent, Agent::Crawler(_)) && key.url == judged.new.site.scope.home {
        return;
    }
    if let Pair {
        old: Some(old),
        new: Some(new),
    } = Pair::from_fn(|side| judged[side].parsed.answer(&exchanges[side]))
    {
        changes.push(Change::Edited(
            Edited::new(exchanges, Pair { old, new }).ignoring(noise),
        ));
    }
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

pub(super) fn cause_as_a_whole(url: String, place: String, texts: Pair<String>) -> Cause {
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
    }
}

impl Change {
    /// Gives `cassette` the answers of that side.
    pub fn apply(&self, cassette: &mut Cassette, side: Side) {
        match self {
            Self::Replaced(replaced) => {
                for pair in &replaced.exchanges {
                    cassette.insert(Arc::clone(&pair[side]));
                }
            }
            Self::Edited(edited) => cassette.insert(Arc::clone(&edited.exchanges[side])),
            Self::Dns(question, answers) => {
                cassette.dns.insert(question.clone(), answers[side].clone());
            }
        }
    }

    /// Whether it is to the exchange or the record that a verdict points at.
    pub fn is_cited_by(&self, cite: &Cite) -> bool {
        match (cite, self) {
            (Cite::Answer(answer, _), _) => self.is_about(&answer.key),
            (Cite::Unanswered(key), _) => self.is_about(key),
            (Cite::Dns(asked, _), Self::Dns(question, _)) => **asked == *question,
            (Cite::Dns(..), _) => false,
        }
    }

    fn is_about(&self, key: &Key) -> bool {
        match self {
            Self::Replaced(replaced) => replaced.exchanges.iter().any(|pair| pair.old.key == *key),
            Self::Edited(edited) => edited.exchanges.old.key == *key,
            Self::Dns(..) => false,
        }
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
