//! GitHub Actions' annotations, and the account of a move that CI formats share.

use super::diff::LINES_SHOWN;
use super::{join, page_moves, plain};
use crate::diff::{Diff, Move, Severity};

/// A workflow command. Nothing in the text can end it, or start another.
pub(super) fn annotation(level: &str, title: &str, lines: &[String]) -> String {
    let escape = |text: &str| plain(text).replace('%', "%25");
    let title = escape(&format!("sitetape {title}"))
        .replace(':', "%3A")
        .replace(',', "%2C");
    let lines: Vec<String> = lines.iter().map(|line| escape(line)).collect();
    format!("::{level} title={title}::{}", lines.join("%0A"))
}

impl Move {
    pub(crate) fn headline(&self) -> String {
        plain(&format!(
            "{} ({}): {}, {}",
            self.title(),
            self.name(),
            self.states(),
            self.kind_in_words()
        ))
    }

    /// Its evidence, each cause with its changed bytes, and its fix.
    pub(crate) fn details(&self) -> Vec<String> {
        let mut lines: Vec<String> = self.notes().iter().map(|note| plain(note)).collect();
        lines.extend(page_moves::reach(&[self]).map(|pages| plain(&format!("On {pages}"))));
        for cause in &self.causes {
            lines.push(plain(&cause.place));
            lines.extend(cause.lines(LINES_SHOWN).iter().map(ToString::to_string));
        }
        lines.extend(self.caption.fix.map(|fix| format!("Fix: {fix}")));
        lines
    }

    pub(super) fn annotation(&self, level: &str) -> String {
        annotation(
            level,
            &self.name(),
            &[vec![self.headline()], self.details()].concat(),
        )
    }
}

impl Diff {
    /// A GitHub Actions annotation for each error and warning, and a plain line for each other move.
    pub fn to_github(&self) -> String {
        self.annotations(|moved| moved.severity == Some(Severity::Error))
    }

    /// The same, with an error for each move that `fails`.
    pub(crate) fn annotations(&self, fails: impl Fn(&Move) -> bool) -> String {
        let warnings = self
            .warnings
            .iter()
            .map(|warning| annotation("warning", "diff", std::slice::from_ref(warning)));
        let moves = self.told_moves().map(|moved| {
            if fails(moved) {
                moved.annotation("error")
            } else if moved.severity == Some(Severity::Warning) {
                moved.annotation("warning")
            } else {
                format!("ok {}", moved.headline())
            }
        });
        let none = self.moves.is_empty().then(|| "No check moved.".to_owned());
        join(warnings.chain(moves).chain(none).collect())
    }
}
