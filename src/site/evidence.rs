//! What a verdict read, and why something could not be read.

use std::sync::Arc;

use crate::cassette::{DnsQuestion, Exchange, Key};
use crate::formats::Span;

/// A place in a cassette. It holds nothing that was parsed, so it outlives its page and can pass between threads.
#[derive(Clone)]
pub(crate) enum Cite {
    Answer(Arc<Exchange>, Place),
    /// A request that failed, or that the cassette lacks.
    Unanswered(Box<Key>),
    Dns(Box<DnsQuestion>, Option<String>),
}

impl Cite {
    pub fn new(exchange: &Arc<Exchange>, place: Place) -> Self {
        Self::Answer(Arc::clone(exchange), place)
    }

    /// The request. A DNS record has none.
    pub fn key(&self) -> Option<&Key> {
        match self {
            Self::Answer(exchange, _) => Some(&exchange.key),
            Self::Unanswered(key) => Some(key),
            Self::Dns(..) => None,
        }
    }

    pub fn exchange(&self) -> Option<&Arc<Exchange>> {
        match self {
            Self::Answer(exchange, _) => Some(exchange),
            Self::Unanswered(_) | Self::Dns(..) => None,
        }
    }

    pub fn status(&self) -> Option<u16> {
        Some(self.exchange()?.response()?.status)
    }
}

#[derive(Clone)]
pub(crate) enum Place {
    /// The status, or the absence of something anywhere in the response.
    Whole,
    Body(Span),
    Header(String),
    /// How long the answer took.
    Timing,
}

/// Something that a check needs, or the reason that it can't have it.
pub(crate) type Known<T> = Result<T, Unavailable>;

#[derive(Clone)]
pub(crate) struct Unavailable {
    pub kind: UnavailableKind,
    pub reason: Reason,
    /// For a person. No logic reads it.
    pub message: String,
    pub cites: Vec<Cite>,
    /// The shop's own words for it.
    pub shop_said: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum UnavailableKind {
    /// The site's plain answer is that it isn't there.
    Absent,
    /// The site put a wall or an error in its place.
    Hidden,
    /// The recording can't say: a timeout, throttling, a miss, a preview.
    Unrecorded,
    /// There is nothing to judge, through nobody's fault.
    NotApplicable,
}

/// The cause, where a decision depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    /// The site answered with this status.
    Status(u16),
    /// A 200 brought an error page, or the page that every made-up path gets.
    SoftNotFound,
    /// It stalled, broke off or was throttled on every try, while the site answered others.
    LastingFailure,
    /// It was answered, and the answer is cut off or beyond one of our limits.
    Unreadable,
    /// The shop wants an account before it takes an item.
    SignInFirst,
    /// The shop didn't take the item, or the order.
    Refused,
    /// One item is too little for an order.
    MinimumOrder,
    /// The step is not broken, but works only with scripts.
    NeedsScripts,
    /// The journey ended at the earlier step with this id.
    NotReached {
        stopped_at: &'static str,
    },
    Other,
}

impl Unavailable {
    fn new(kind: UnavailableKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            reason: Reason::Other,
            message: message.into(),
            cites: Vec::new(),
            shop_said: None,
        }
    }

    pub fn absent(message: impl Into<String>) -> Self {
        Self::new(UnavailableKind::Absent, message)
    }

    pub fn hidden(message: impl Into<String>) -> Self {
        Self::new(UnavailableKind::Hidden, message)
    }

    pub fn unrecorded(message: impl Into<String>) -> Self {
        Self::new(UnavailableKind::Unrecorded, message)
    }

    pub fn not_applicable(message: impl Into<String>) -> Self {
        Self::new(UnavailableKind::NotApplicable, message)
    }

    #[must_use]
    pub fn at(mut self, cite: Cite) -> Self {
        // Most have one place, and a site may keep one of these for each dead anchor.
        self.cites.reserve_exact(1);
        self.cites.push(cite);
        self
    }

    #[must_use]
    pub fn because(self, reason: Reason) -> Self {
        Self { reason, ..self }
    }

    /// The message, with the shop's own words if it had any.
    pub fn in_full(&self) -> String {
        with_shops_words(&self.message, self.shop_said.as_deref())
    }

    pub fn is_absent(&self) -> bool {
        self.kind == UnavailableKind::Absent
    }

    /// A page that is gone can't be judged, though its absence is the site's doing.
    #[must_use]
    pub fn absent_as_hidden(self) -> Self {
        Self {
            kind: if self.is_absent() {
                UnavailableKind::Hidden
            } else {
                self.kind
            },
            ..self
        }
    }
}

pub(crate) fn with_shops_words(message: &str, words: Option<&str>) -> String {
    match words {
        Some(words) => format!("{message}; the shop says \"{words}\""),
        None => message.to_owned(),
    }
}

/// Reading a stored `Known` with `?`.
pub(crate) trait Need<T> {
    fn need(&self) -> Known<&T>;
    /// `None` when it is plainly absent. Not knowing is still an error.
    fn optional(&self) -> Known<Option<&T>>;
}

impl<T> Need<T> for Known<T> {
    fn need(&self) -> Known<&T> {
        self.as_ref().map_err(Unavailable::clone)
    }

    fn optional(&self) -> Known<Option<&T>> {
        match self {
            Err(unavailable) if unavailable.is_absent() => Ok(None),
            known => known.need().map(Some),
        }
    }
}

/// So that a verdict can take one place or several.
impl IntoIterator for Cite {
    type Item = Self;
    type IntoIter = std::iter::Once<Self>;

    fn into_iter(self) -> Self::IntoIter {
        std::iter::once(self)
    }
}

/// For a check that found nothing: fails with whichever of its sources is unknown.
pub(crate) fn all_known<'a, T: 'a>(sources: impl IntoIterator<Item = &'a Known<T>>) -> Known<()> {
    sources
        .into_iter()
        .try_for_each(|source| source.optional().map(drop))
}
