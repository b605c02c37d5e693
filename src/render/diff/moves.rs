//! The words for one move.

use crate::cassette::Persona;
use crate::diff::{Diff, Move, MoveKind, Severity};
use crate::formats::shorten;
use crate::render::{Tone, words};
use crate::report::{FaultItem, findings_as_text};

const EXCERPT_CHARS: usize = 90;

/// What a move or an event means for a build, in the order in which they are told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::render) enum Standing {
    Error,
    Warning,
    Accepted,
    Better,
    NotComparable,
    Harmless,
}

impl Standing {
    pub fn is_regression(self) -> bool {
        self <= Self::Accepted
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Accepted => "accepted",
            Self::Better => "better",
            Self::NotComparable => "not comparable",
            Self::Harmless => "harmless",
        }
    }

    pub fn tone(self) -> Tone {
        match self {
            Self::Error => Tone::Bad,
            Self::Warning => Tone::Fair,
            Self::Better => Tone::Good,
            Self::Accepted | Self::NotComparable | Self::Harmless => Tone::Quiet,
        }
    }
}

impl Diff {
    /// The moves that people are shown.
    pub(crate) fn told_moves(&self) -> impl Iterator<Item = &Move> {
        self.moves.iter().filter(|moved| !moved.caption.is_left_out)
    }
}

impl Move {
    pub(crate) fn name(&self) -> String {
        self.persona
            .filter(|persona| *persona != Persona::Scanner)
            .map_or(self.id.to_string(), |persona| {
                format!("{} ({persona})", self.id)
            })
    }

    pub(in crate::render) fn standing(&self) -> Standing {
        match self.kind {
            MoveKind::Regression if self.caption.accepted.is_some() => Standing::Accepted,
            MoveKind::Regression if self.severity == Some(Severity::Warning) => Standing::Warning,
            MoveKind::Regression => Standing::Error,
            MoveKind::Improvement => Standing::Better,
            MoveKind::Coverage => Standing::NotComparable,
            MoveKind::Applicability | MoveKind::Timing => Standing::Harmless,
        }
    }

    pub(in crate::render) fn title(&self) -> &'static str {
        self.caption.title
    }

    /// As in `pass → fail`. A check can also move within one state, by its findings.
    pub(in crate::render) fn states(&self) -> String {
        let before = self.before.in_words();
        let after = self.after.in_words();
        if self.on_new_pages {
            format!("new page → {after}")
        } else if self.before != self.after {
            format!("{before} → {after}")
        } else if self.kind == MoveKind::Regression && self.after.is_faulty() {
            format!("{before} → worse")
        } else {
            format!("still {after}")
        }
    }

    /// Why it has its new outcome, if there is anything to say.
    pub(super) fn finding(&self) -> Option<String> {
        if self.evidence != findings_as_text(std::iter::empty()) {
            Some(words::sentence(&self.evidence)).filter(|sentence| !sentence.is_empty())
        } else if self.before == self.after {
            Some("It passed with minor findings, and now has none.".to_owned())
        } else {
            None
        }
    }

    /// The finding often only restates an item.
    pub(super) fn finding_beside_items(&self) -> Option<String> {
        let is_restated = (self.items.iter()).any(|item| self.evidence.contains(&item.message));
        self.finding().filter(|_| !is_restated)
    }

    /// Its standing, and its points. A regression gains points only by leaving the score, which is no gain to show.
    pub(super) fn effect(&self) -> String {
        let standing = self.standing();
        let word = match self.kind {
            MoveKind::Timing => "timing only",
            _ => standing.word(),
        };
        if self.points.abs() < 0.005 || (standing.is_regression() && self.points > 0.0) {
            word.to_owned()
        } else {
            format!("{word}, {:+.2} on {}", self.points, self.rubric.title())
        }
    }
}

/// One fault, and where it stands.
#[derive(Clone)]
pub(in crate::render) struct Note {
    pub text: String,
    /// The bytes at its first place.
    pub excerpt: Option<String>,
}

impl From<String> for Note {
    fn from(text: String) -> Self {
        Self {
            text,
            excerpt: None,
        }
    }
}

/// One note for the items that have the same message, such as a dead link in a menu.
pub(super) fn item_notes<'a>(items: impl IntoIterator<Item = &'a FaultItem>) -> Vec<Note> {
    let mut alike: indexmap::IndexMap<&str, Vec<&FaultItem>> = indexmap::IndexMap::new();
    for item in items {
        alike.entry(&item.message).or_default().push(item);
    }
    let note = |items: Vec<&FaultItem>| {
        let first = items[0];
        let mut text = words::sentence(&first.message);
        // A page that is gone is its own place.
        if first.at.line.is_some() || !first.message.contains(&words::path(&first.at.url)) {
            text += &format!(" At {}.", places(&items));
        }
        let excerpt = first.at.excerpt.as_ref();
        Note {
            text,
            excerpt: excerpt.map(|excerpt| shorten(excerpt, EXCERPT_CHARS)),
        }
    };
    alike.into_values().map(note).collect()
}

/// Where the first two items stand, and how many more places there are.
pub(super) fn places(items: &[&FaultItem]) -> String {
    let place = |item: &&FaultItem| match &item.source {
        Some(source) => source.to_string(),
        None => item.at.place(),
    };
    let places: indexmap::IndexSet<String> = items.iter().map(place).collect();
    let mut named: Vec<String> = places.iter().take(2).cloned().collect();
    named.extend((places.len() > 2).then(|| format!("and {} more", places.len() - 2)));
    named.join("; ")
}
