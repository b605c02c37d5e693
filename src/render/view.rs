//! What every format of a diff shows alike.

use std::collections::BTreeSet;
use std::fmt;

use super::{Tone, or_dash, page_moves, pages, plain, words};
use crate::advice;
use crate::cassette::Persona;
use crate::diff::{Cause, Diff, Move, MoveKind, QuietChange, ScoreChange};
use crate::formats::prose::count;
use crate::formats::shorten;
use crate::report::{Rubric, State, findings_as_text};

/// With more moves than this, a group lists its weightiest first.
const MANY_MOVES: usize = 16;
const SUBJECT_CHARS: usize = 60;
const REPLACED_LINES_SHOWN: usize = 2;

/// The moves that have the same causes.
pub(super) struct MoveGroup<'a> {
    pub causes: &'a [Cause],
    pub moves: Vec<&'a Move>,
}

impl<'a> MoveGroup<'a> {
    /// Pages that changed in the same way share a group, though each move quotes a page of its own.
    fn takes(&self, moved: &Move) -> bool {
        let of_pages = self.moves.iter().find(|other| other.template.is_some());
        match of_pages.filter(|_| moved.template.is_some()) {
            // The pages that are gone stay apart from those that link to them, though both quote one 404.
            Some(other) => other.cause_signature == moved.cause_signature,
            None => self.causes == moved.causes,
        }
    }

    /// Where a cause is, after the pages that it touched if those are more than its own.
    pub fn heading(&self, cause: &Cause) -> String {
        let is_of_one_page = self
            .moves
            .iter()
            .flat_map(|moved| &moved.urls)
            .all(|url| *url == cause.url && self.has_points());
        match page_moves::reach(&self.moves)
            .filter(|_| !is_of_one_page && self.causes.first() == Some(cause))
        {
            Some(reach) => format!("{reach}, e.g. {}", cause.place),
            None => cause.place.clone(),
        }
    }

    /// What changed, in a few words, with how many pages felt it.
    pub fn subject(&self) -> Option<String> {
        let path = pages::path(&self.causes.first()?.url);
        let place = if path == "/" { "the home page" } else { &path };
        let place = shorten(place, SUBJECT_CHARS);
        Some(match self.paths().len() {
            pages @ 2.. => format!("{place} (affecting {pages} pages)"),
            _ => place,
        })
    }

    /// The pages on which a check moved.
    pub fn paths(&self) -> Vec<String> {
        let urls: BTreeSet<&String> = self.moves.iter().flat_map(|moved| &moved.urls).collect();
        urls.into_iter().map(|url| pages::path(url)).collect()
    }

    fn has_points(&self) -> bool {
        self.moves.iter().any(|moved| moved.template.is_none())
    }

    /// The moves, with a check that moved alike in several templates once.
    pub fn distinct_moves(&self) -> Vec<&'a Move> {
        let mut distinct: Vec<&Move> = Vec::new();
        for &moved in &self.moves {
            let essence = |moved: &Move| {
                (
                    moved.id,
                    moved.persona,
                    moved.before,
                    moved.after,
                    moved.kind,
                )
            };
            if !distinct
                .iter()
                .any(|earlier| essence(earlier) == essence(moved))
            {
                distinct.push(moved);
            }
        }
        distinct
    }
}

/// The regressions come first, from the costliest, and then the other groups, from the weightiest.
pub(super) fn groups(diff: &Diff) -> Vec<MoveGroup<'_>> {
    let mut groups: Vec<MoveGroup<'_>> = Vec::new();
    for moved in &diff.moves {
        match groups.iter_mut().find(|group| group.takes(moved)) {
            Some(group) => group.moves.push(moved),
            None => groups.push(MoveGroup {
                causes: &moved.causes,
                moves: vec![moved],
            }),
        }
    }
    // Only a few moves are listed of an outage, and under a gate one has all the points.
    let has_many = |group: &&mut MoveGroup<'_>| diff.is_outage || group.moves.len() > MANY_MOVES;
    for group in groups.iter_mut().filter(has_many) {
        let is_no_loss = |moved: &Move| moved.kind != MoveKind::Regression;
        group.moves.sort_by(|a, b| {
            (is_no_loss(a).cmp(&is_no_loss(b)))
                .then(b.points.abs().total_cmp(&a.points.abs()))
                .then(a.crosses_a_gate().cmp(&b.crosses_a_gate()))
        });
    }
    let points = |group: &MoveGroup<'_>| group.moves.iter().map(|moved| moved.points).sum::<f64>();
    let is_harmless = |group: &MoveGroup<'_>| {
        group
            .moves
            .iter()
            .all(|moved| moved.kind != MoveKind::Regression)
    };
    let rank = |group: &MoveGroup<'_>| {
        if is_harmless(group) {
            -points(group).abs()
        } else {
            points(group)
        }
    };
    groups.sort_by(|a, b| {
        is_harmless(a)
            .cmp(&is_harmless(b))
            .then(rank(a).total_cmp(&rank(b)))
    });
    groups
}

impl Move {
    pub(crate) fn name(&self) -> String {
        self.persona
            .filter(|persona| *persona != Persona::Scanner)
            .map_or(self.id.to_owned(), |persona| {
                format!("{} ({persona})", self.id)
            })
    }

    pub(super) fn title(&self) -> &'static str {
        match self.id {
            "verdict" => "A model's verdict on the journey",
            id => advice::title(id),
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

    /// Its points, with what they mean wherever their sign doesn't say it.
    pub(super) fn effect(&self) -> String {
        match (self.is_told_by_points(), self.points == 0.0) {
            (true, _) => self.points_text(),
            (false, true) => words::move_kind(self.kind).to_owned(),
            (false, false) => format!("{}, {}", words::move_kind(self.kind), self.points_text()),
        }
    }

    pub(super) fn rubric_in_words(&self) -> String {
        match self.rubric {
            Rubric::Site => "(a page check)".to_owned(),
            Rubric::Rules => "(your rule)".to_owned(),
            scored => format!("on {}", scored.title()),
        }
    }

    /// It is a check of ARI-100 that starts or stops applying.
    pub(super) fn crosses_a_gate(&self) -> bool {
        self.rubric == Rubric::Ari
            && [self.before, self.after].contains(&State::NotApplicable.into())
    }

    fn is_told_by_points(&self) -> bool {
        (self.kind == MoveKind::Regression && self.points < 0.0)
            || (self.kind == MoveKind::Improvement && self.points > 0.0)
    }

    /// Empty for a check that can earn none.
    pub(super) fn points_text(&self) -> String {
        if matches!(self.rubric, Rubric::Ari | Rubric::Readiness) {
            format!("{:+.2}", self.points)
        } else {
            String::new()
        }
    }

    /// Its rubric, and its kind where the points don't already say it.
    pub(super) fn remark(&self) -> String {
        if self.is_told_by_points() {
            self.rubric.title().to_owned()
        } else {
            format!("{}, {}", self.rubric.title(), self.kind)
        }
    }
}

impl ScoreChange {
    pub(super) fn arrow(&self) -> String {
        format!("{} → {}", or_dash(self.before), or_dash(self.after))
    }
}

impl Diff {
    /// The points that belong to no check, as a sentence.
    pub(super) fn adjustments(&self) -> Option<String> {
        // With the site down, the arithmetic is beside the point.
        if self.is_outage {
            return None;
        }
        let rubrics = [
            (Rubric::Ari, &self.ari),
            (Rubric::Readiness, &self.readiness),
        ];
        let mut told = Vec::new();
        for (rubric, change) in rubrics {
            told.extend(change.adjustments.iter().map(|adjustment| {
                let reason = words::adjustment(adjustment.reason);
                format!(
                    "{:+.2} on {} from {reason}",
                    adjustment.points,
                    rubric.title()
                )
            }));
        }
        (!told.is_empty()).then(|| format!("Besides the checks: {}.", told.join(", ")))
    }
}

/// One line of a change, safe to print.
pub(super) struct ChangedLine {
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

/// The lines under each sign. A sign with no text is left out.
fn sides(texts: &[(char, &str)]) -> Vec<Vec<ChangedLine>> {
    let side = |&(sign, text): &(char, &str)| -> Vec<ChangedLine> {
        let lines = text.lines().map(plain);
        lines.map(|text| ChangedLine { sign, text }).collect()
    };
    texts
        .iter()
        .map(side)
        .filter(|side| !side.is_empty())
        .collect()
}

/// At most so many lines of each side, and then how many more it has.
fn abridged(sides: Vec<Vec<ChangedLine>>, most: usize) -> Vec<ChangedLine> {
    let is_replacement = sides.len() > 1;
    let mut lines = Vec::new();
    for mut side in sides {
        if side.len() - 1 > most {
            // A long run of removed lines must not bury what took their place.
            let is_replaced = is_replacement && side[0].sign == '-';
            let most = if is_replaced {
                most.min(REPLACED_LINES_SHOWN)
            } else {
                most
            };
            side[most].text = format!("… {} (--verbose)", count(side.len() - most, "more line"));
            side.truncate(most + 1);
        }
        lines.extend(side);
    }
    lines
}

impl Cause {
    /// Its removed and its added lines. With no bytes to show, its summary.
    pub(super) fn sides(&self) -> Vec<Vec<ChangedLine>> {
        if self.removed.is_empty() && self.added.is_empty() {
            sides(&[('!', &self.summary)])
        } else {
            sides(&[('-', &self.removed), ('+', &self.added)])
        }
    }

    pub(super) fn lines(&self, most: usize) -> Vec<ChangedLine> {
        abridged(self.sides(), most)
    }
}

impl QuietChange {
    /// None for a response that was replaced, since the summary says it all.
    pub(super) fn sides(&self) -> Vec<Vec<ChangedLine>> {
        if self.is_edit {
            sides(&[('-', &self.removed), ('+', &self.added)])
        } else {
            Vec::new()
        }
    }

    pub(super) fn lines(&self, most: usize) -> Vec<ChangedLine> {
        abridged(self.sides(), most)
    }
}
