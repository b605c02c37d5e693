//! What every format of a diff shows alike.

use std::collections::BTreeSet;
use std::fmt;

use super::{Tone, or_dash, page_moves, pages, plain, words};
use crate::cassette::Persona;
use crate::diff::{Cause, Diff, Move, MoveKind, PageEdit, QuietChange, ScoreChange, Severity};
use crate::formats::prose::count;
use crate::formats::shorten;
use crate::report::{Rubric, State, findings_as_text};

/// With more moves than this, a group lists its weightiest first.
const MANY_MOVES: usize = 16;
const ITEMS_SHOWN: usize = 7;
const PLACES_SHOWN: usize = 3;
const SUBJECT_CHARS: usize = 60;
const REPLACED_LINES_SHOWN: usize = 2;

/// The moves that have the same causes.
pub(super) struct MoveGroup<'a> {
    pub causes: &'a [Cause],
    pub moves: Vec<&'a Move>,
}

/// What the response that a cause quotes is to the pages that moved.
enum CauseRole {
    OnlyPage,
    /// All of them depend on it, as on robots.txt.
    SharedFile,
    /// Each of them has a change like it.
    Example,
}

impl<'a> MoveGroup<'a> {
    /// Pages that changed in the same way share a group, though each move quotes a page of its own.
    fn takes(&self, moved: &Move) -> bool {
        // Of two pages that answer 404, one may be lost and the other retired.
        let is_judged_otherwise = |other: &&Move| {
            (other.id, other.persona, other.after) == (moved.id, moved.persona, moved.after)
                && other.kind != moved.kind
        };
        if self.moves.iter().any(is_judged_otherwise) {
            return false;
        }
        // A loss quotes all that went, and a check of the same pages often only its start.
        let is_quoted = !moved.causes.is_empty() && self.causes.starts_with(&moved.causes);
        if is_quoted
            && moved.template.is_some()
            && self.moves.iter().any(|other| other.urls == moved.urls)
        {
            return true;
        }
        let of_pages = self.moves.iter().find(|other| other.template.is_some());
        match of_pages.filter(|_| moved.template.is_some()) {
            // The pages that are gone stay apart from those that link to them, though both quote one 404.
            Some(other) => other.cause_signature == moved.cause_signature,
            None => self.causes == moved.causes,
        }
    }

    /// Where a cause is, with the pages that it touched if those are more than its own.
    pub fn heading(&self, cause: &Cause) -> String {
        let place = &cause.place;
        let reach = page_moves::reach(&self.moves).filter(|_| self.causes.first() == Some(cause));
        let Some(reach) = reach else {
            return place.clone();
        };
        let stands_alone =
            self.has_points() || self.moves.iter().all(|moved| moved.template_size < 2);
        match self.role_of(cause) {
            CauseRole::OnlyPage if stands_alone => place.clone(),
            CauseRole::OnlyPage => format!("{reach}: {place}"),
            CauseRole::SharedFile => format!("{place}, affecting {reach}"),
            CauseRole::Example => format!("{reach}, e.g. {place}"),
        }
    }

    fn role_of(&self, cause: &Cause) -> CauseRole {
        let urls = || self.moves.iter().flat_map(|moved| &moved.urls);
        let is_shared = self.has_points() || self.moves.iter().any(|moved| moved.has_shared_cause);
        if urls().all(|url| *url == cause.url) {
            CauseRole::OnlyPage
        } else if is_shared && urls().all(|url| *url != cause.url) {
            CauseRole::SharedFile
        } else {
            CauseRole::Example
        }
    }

    /// What changed, in a few words, with how many pages felt it.
    pub fn subject(&self) -> Option<String> {
        let cause = self.causes.first()?;
        let path = pages::path(&cause.url);
        let place = if path == "/" { "the home page" } else { &path };
        let place = shorten(place, SUBJECT_CHARS);
        let is_one_of_them = self
            .moves
            .iter()
            .any(|moved| moved.urls.contains(&cause.url));
        Some(match self.paths().len() {
            pages @ 2.. if is_one_of_them => format!("{pages} pages (such as {place})"),
            pages @ 2.. => format!("{place} (affecting {pages} pages)"),
            _ => place,
        })
    }

    /// The pages on which a check moved.
    pub fn paths(&self) -> Vec<String> {
        let urls: BTreeSet<&String> = self.moves.iter().flat_map(|moved| &moved.urls).collect();
        urls.into_iter().map(|url| pages::path(url)).collect()
    }

    /// The id and the fix of its costliest regression. The others have the same cause, and go with it.
    pub fn fix(&self) -> Option<(&'static str, &'static str)> {
        let fixable = self
            .moves
            .iter()
            .filter(|moved| moved.caption.fix.is_some());
        let costliest = fixable.min_by(|a, b| a.points.total_cmp(&b.points))?;
        Some((costliest.id, costliest.caption.fix?))
    }

    pub fn put_weightiest_first(&mut self) {
        let is_no_loss = |moved: &Move| moved.kind != MoveKind::Regression;
        self.moves.sort_by(|a, b| {
            (is_no_loss(a).cmp(&is_no_loss(b)))
                .then(b.points.abs().total_cmp(&a.points.abs()))
                .then(a.crosses_a_gate().cmp(&b.crosses_a_gate()))
        });
    }

    fn has_points(&self) -> bool {
        self.moves.iter().any(|moved| moved.template.is_none())
    }

    /// The moves, with a check that moved alike in several templates once, and with all of its items.
    pub fn distinct_moves(&self) -> Vec<Move> {
        let row = |moved: &Move| {
            (
                moved.name(),
                moved.before,
                moved.after,
                moved.kind,
                moved.severity,
            )
        };
        let mut distinct: Vec<Move> = Vec::new();
        for &moved in &self.moves {
            match distinct
                .iter_mut()
                .find(|earlier| row(earlier) == row(moved))
            {
                Some(earlier) => earlier.items.extend_from_slice(&moved.items),
                None => distinct.push(moved.clone()),
            }
        }
        distinct
    }

    /// That of its worst regression.
    fn severity(&self) -> Option<Severity> {
        self.moves.iter().filter_map(|moved| moved.severity).min()
    }
}

/// Errors come first and then warnings, each from the costliest, and then the other groups, from the weightiest.
pub(super) fn groups(diff: &Diff) -> Vec<MoveGroup<'_>> {
    let mut groups: Vec<MoveGroup<'_>> = Vec::new();
    for moved in diff.told_moves() {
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
    (groups.iter_mut().filter(has_many)).for_each(MoveGroup::put_weightiest_first);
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
            .then(a.severity().cmp(&b.severity()))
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

    pub(super) fn kind_in_words(&self) -> &'static str {
        if self.severity == Some(Severity::Warning) {
            "warning"
        } else {
            words::move_kind(self.kind)
        }
    }

    pub(super) fn tone(&self) -> Tone {
        if self.severity == Some(Severity::Warning) {
            Tone::Fair
        } else {
            self.kind.into()
        }
    }

    pub(super) fn title(&self) -> &'static str {
        self.caption.title
    }

    /// As in `pass → fail`. A check can also move within one state, by its findings.
    pub(super) fn states(&self) -> String {
        let (before, after) = (self.before.in_words(), self.after.in_words());
        if self.on_new_pages {
            format!("new page → {after}")
        } else if self.deepens_a_fault() {
            format!("{before} → worse")
        } else if self.before == self.after {
            format!("still {after}")
        } else {
            format!("{before} → {after}")
        }
    }

    /// It regressed within a state that was faulty already, as when a page with a dead link gets another.
    pub(crate) fn deepens_a_fault(&self) -> bool {
        self.kind == MoveKind::Regression && self.before == self.after && self.after.is_faulty()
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

    /// Its notes where its title and states don't tell what happened.
    pub(super) fn needed_notes(&self) -> Vec<String> {
        let is_riddle = self.before == self.after || self.rubric == Rubric::Rules;
        // One item, at the very place that the cause quotes, would only say it again.
        let is_quoted = self.items.first().is_none_or(|first| {
            self.causes.first().is_some_and(|cause| {
                cause.url == first.at.url && first.at.excerpt.as_ref() == Some(&cause.added)
            }) && self
                .items
                .iter()
                .all(|item| item.message == first.message && !self.evidence.contains(&item.message))
        });
        if !is_riddle && is_quoted {
            return Vec::new();
        }
        let mut notes = self.notes();
        // A finding that sums up its items needs only a few of them beside it.
        let is_summed_up = self
            .items
            .first()
            .is_some_and(|item| !self.evidence.contains(&item.message));
        let shown = if is_summed_up {
            ITEMS_SHOWN / 2
        } else {
            ITEMS_SHOWN
        };
        if notes.len() > shown + 1 {
            let rest = notes.split_off(shown).len();
            notes.push(format!("… and {rest} more (--verbose)"));
        }
        notes
    }

    /// What it found, and each item at fault with its places.
    pub(super) fn notes(&self) -> Vec<String> {
        let mut places: Vec<(&str, Vec<String>)> = Vec::new();
        for item in &self.items {
            match places
                .iter_mut()
                .find(|(message, _)| *message == item.message)
            {
                Some((_, own)) => own.push(item.at.place()),
                None => places.push((&item.message, vec![item.at.place()])),
            }
        }
        // The finding often only restates its first item.
        let is_restated = places
            .first()
            .is_some_and(|(message, _)| self.evidence.contains(message));
        let finding = self.finding().filter(|_| !is_restated);
        let item = |(message, mut own): (&str, Vec<String>)| {
            own.dedup();
            if own.len() > PLACES_SHOWN {
                let rest = own.split_off(PLACES_SHOWN).len();
                own.push(format!("and {rest} more"));
            }
            let mut sentence = words::sentence(message);
            // A page that is gone is its own place.
            if own.len() > 1 || self.items.iter().any(|item| item.at.line.is_some()) {
                sentence += &format!(" At {}.", own.join("; "));
            }
            sentence
        };
        finding
            .into_iter()
            .chain(places.into_iter().map(item))
            .chain(self.reason())
            .collect()
    }

    fn reason(&self) -> Option<String> {
        self.caption.why.as_ref().map(|why| format!("Why: {why}"))
    }

    /// Its points, and its kind wherever their sign doesn't say it.
    pub(super) fn effect(&self) -> String {
        let is_warning = self.severity == Some(Severity::Warning);
        let kind = self.kind_in_words();
        let points = format!("{:+.2} on {}", self.points, self.rubric.title());
        if self.points.abs() < 0.005 {
            kind.to_owned()
        } else if self.is_told_by_points() && !is_warning {
            points
        } else {
            format!("{points}, {kind}")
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
}

impl ScoreChange {
    pub(super) fn arrow(&self) -> String {
        format!("{} → {}", or_dash(self.before), or_dash(self.after))
    }
}

impl Diff {
    /// The moves that people are shown.
    pub(crate) fn told_moves(&self) -> impl Iterator<Item = &Move> {
        self.moves.iter().filter(|moved| !moved.caption.is_left_out)
    }

    pub(super) fn edits_heading(&self) -> String {
        let verb = if self.edits.len() == 1 { "was" } else { "were" };
        format!("{} {verb} edited", count(self.edits.len(), "page"))
    }

    pub(super) fn markup_note(&self) -> Option<String> {
        let pages = count(self.markup_changes, "page");
        (self.markup_changes > 0).then(|| format!("Only markup or headers changed on {pages}."))
    }

    /// The quiet changes that neither the edits nor the note on markup tell.
    pub(super) fn untold(&self) -> impl Iterator<Item = &QuietChange> {
        self.quiet.iter().filter(|change| !change.is_told)
    }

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

impl PageEdit {
    pub(super) fn sides(&self) -> Vec<Vec<ChangedLine>> {
        sides(&[('-', &self.removed), ('+', &self.added)])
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
