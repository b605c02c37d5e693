//! The removed and the added lines of a change.

use std::fmt;

use crate::diff::{Cause, PageEdit, QuietChange};
use crate::formats::prose::count;
use crate::render::{Tone, plain};

/// Of each side of a change.
pub(in crate::render) const LINES_SHOWN: usize = 6;
const REPLACED_LINES_SHOWN: usize = 2;

/// One line of a change, safe to print.
#[derive(Clone)]
pub(in crate::render) struct ChangedLine {
    sign: char,
    text: String,
}

impl ChangedLine {
    pub fn tone(&self) -> Tone {
        match self.sign {
            '+' => Tone::Good,
            '-' => Tone::Bad,
            _ => Tone::Quiet,
        }
    }
}

impl fmt::Display for ChangedLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.sign, self.text)
    }
}

/// The lines that went, and those that came. A side with no text is left out.
#[derive(Clone, Default)]
pub(in crate::render) struct Change(pub Vec<Vec<ChangedLine>>);

impl Change {
    fn of(texts: &[(char, &str)]) -> Self {
        let side = |&(sign, text): &(char, &str)| -> Vec<ChangedLine> {
            let lines = text.lines().map(plain);
            lines.map(|text| ChangedLine { sign, text }).collect()
        };
        let sides = texts.iter().map(side);
        Self(sides.filter(|side| !side.is_empty()).collect())
    }

    /// At most so many lines of each side, and then how many more it has.
    pub fn lines(&self, most: usize) -> Vec<ChangedLine> {
        let mut lines = Vec::new();
        for mut side in self.0.iter().cloned() {
            if side.len() - 1 > most {
                // A long run of removed lines must not bury what took their place.
                let is_replaced = self.0.len() > 1 && side[0].sign == '-';
                let most = if is_replaced {
                    most.min(REPLACED_LINES_SHOWN)
                } else {
                    most
                };
                side[most].text = format!("… {}", count(side.len() - most, "more line"));
                side.truncate(most + 1);
            }
            lines.extend(side);
        }
        lines
    }
}

impl Cause {
    /// With no bytes to show, its summary.
    pub(super) fn change(&self) -> Change {
        if self.removed.is_empty() && self.added.is_empty() {
            Change::of(&[('!', &self.summary)])
        } else {
            Change::of(&[('-', &self.removed), ('+', &self.added)])
        }
    }

    pub(in crate::render) fn lines(&self, most: usize) -> Vec<ChangedLine> {
        self.change().lines(most)
    }
}

impl PageEdit {
    pub(super) fn change(&self) -> Change {
        Change::of(&[('-', &self.removed), ('+', &self.added)])
    }
}

impl QuietChange {
    /// Empty for a response that was replaced, since the summary says it all.
    pub(super) fn change(&self) -> Change {
        if self.is_edit {
            Change::of(&[('-', &self.removed), ('+', &self.added)])
        } else {
            Change::default()
        }
    }
}
