//! Evidence that outlives the page that was parsed for it, and can pass between threads.

use std::sync::Arc;

use super::{Cite, Parsed, Place, Unavailable, UnavailableKind};
use crate::cassette::{Exchange, Key};

/// A `Cite` without the parsed body.
#[derive(Clone)]
pub(crate) enum Citation {
    Answered(Arc<Exchange>, Place),
    Unanswered(Box<Key>),
}

impl Citation {
    /// DNS records are no part of a page, so they are left out.
    pub fn all<'a>(cites: impl IntoIterator<Item = &'a Cite>) -> Vec<Self> {
        let detach = |cite: &Cite| match cite {
            Cite::Answer(answer, place) => {
                Some(Self::Answered(Arc::clone(answer.exchange()), place.clone()))
            }
            Cite::Unanswered(key) => Some(Self::Unanswered(Box::new(key.clone()))),
            Cite::Dns(..) => None,
        };
        cites.into_iter().filter_map(detach).collect()
    }

    pub fn key(&self) -> &Key {
        match self {
            Self::Answered(exchange, _) => &exchange.key,
            Self::Unanswered(key) => key,
        }
    }

    pub fn cite(&self, parsed: &Parsed) -> Cite {
        let answered = match self {
            Self::Answered(exchange, place) => parsed
                .answer(exchange)
                .map(|answer| Cite::Answer(answer, place.clone())),
            Self::Unanswered(_) => None,
        };
        answered.unwrap_or_else(|| Cite::Unanswered(self.key().clone()))
    }
}

/// An `Unavailable` without the parsed bodies.
#[derive(Clone)]
pub(crate) struct Detached {
    pub kind: UnavailableKind,
    pub message: String,
    pub citations: Vec<Citation>,
}

impl From<&Unavailable> for Detached {
    fn from(unavailable: &Unavailable) -> Self {
        Self {
            kind: unavailable.kind,
            message: unavailable.message.clone(),
            citations: Citation::all(&unavailable.cites),
        }
    }
}

impl Detached {
    pub fn attach(&self, parsed: &Parsed) -> Unavailable {
        Unavailable {
            kind: self.kind,
            cites: self
                .citations
                .iter()
                .map(|citation| citation.cite(parsed))
                .collect(),
            ..Unavailable::absent(&self.message)
        }
    }
}
