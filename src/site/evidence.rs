//! What a verdict read, and why something could not be read.

use super::Answer;
use crate::cassette::{DnsQuestion, Key};
use crate::formats::Span;

/// A place in a cassette.
#[derive(Clone)]
pub(crate) enum Cite {
    Answer(Answer, Place),
    /// A request that failed, or that the cassette lacks.
    Unanswered(Key),
    Dns(DnsQuestion, Option<String>),
}

#[derive(Clone)]
pub(crate) enum Place {
    /// The status, or the absence of something anywhere in the response.
    Whole,
    Body(Span),
    Header(String),
}

/// Something that a check needs, or the reason that it can't have it.
pub(crate) type Known<T> = Result<T, Lack>;

#[derive(Clone)]
pub(crate) struct Lack {
    pub kind: LackKind,
    pub reason: String,
    pub cites: Vec<Cite>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LackKind {
    /// The site's plain answer is that it isn't there.
    Absent,
    /// The site put a wall or an error in its place.
    Hidden,
    /// The recording can't say: a timeout, throttling, a miss, a preview.
    Unrecorded,
    /// There is nothing to judge, through nobody's fault.
    Moot,
}

impl Lack {
    fn new(kind: LackKind, reason: impl Into<String>) -> Self {
        Self { kind, reason: reason.into(), cites: Vec::new() }
    }

    pub fn absent(reason: impl Into<String>) -> Self {
        Self::new(LackKind::Absent, reason)
    }

    pub fn hidden(reason: impl Into<String>) -> Self {
        Self::new(LackKind::Hidden, reason)
    }

    pub fn unrecorded(reason: impl Into<String>) -> Self {
        Self::new(LackKind::Unrecorded, reason)
    }

    pub fn moot(reason: impl Into<String>) -> Self {
        Self::new(LackKind::Moot, reason)
    }

    #[must_use]
    pub fn at(mut self, cite: Cite) -> Self {
        self.cites.push(cite);
        self
    }

    pub fn is_absent(&self) -> bool {
        self.kind == LackKind::Absent
    }

    /// A page that is gone can't be judged, though its absence is the site's doing.
    #[must_use]
    pub fn hiding(self) -> Self {
        Self { kind: if self.is_absent() { LackKind::Hidden } else { self.kind }, ..self }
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
        self.as_ref().map_err(Lack::clone)
    }

    fn optional(&self) -> Known<Option<&T>> {
        match self {
            Err(lack) if lack.is_absent() => Ok(None),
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
    sources.into_iter().try_for_each(|source| source.optional().map(drop))
}
