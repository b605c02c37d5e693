//! Finding the change that moved a check, on any subject.
//!
//! The search starts at the changes that touch the very bytes that the verdicts read. It is settled by experiment:
//! apply a change alone, and judge the subject again.

use std::ops::Range;
use std::sync::Arc;

use super::changes::Change;
use super::compared::{Basis, Compared, Standing};
use super::edited::{Edited, Part, place_of};
use super::hunks::Hunk;
use super::narrow::{joined, most_to_spare};
use super::pair::Side;
use super::types::{Cause, MoveKind};
use crate::cassette::Key;
use crate::checks::Item;
use crate::report::Source;
use crate::score::results::CheckResult;
use crate::site::{Cite, Parsed, UnavailableKind};

const MAX_CAUSES: usize = 4;

/// What was judged, as far as the search for a cause needs it: the site as the rubrics see it, or one page.
pub(super) trait Subject {
    /// The changes that may have moved its checks.
    fn changes(&self) -> &[Arc<Change>];

    /// The check's result in an experiment. `None` if the subject can't be judged with that change alone.
    fn judge_again(&self, check: &CheckResult, experiment: &Experiment) -> Option<CheckResult>;

    /// The sides to experiment on, in order.
    fn sides(&self, compared: &Compared<'_>) -> Vec<Side>;

    /// Whether a verdict that rests on this answer could have been the same in the recording that lacks it.
    fn is_asked_by_one_side(&self, key: &Key) -> bool;
}

/// One side, with a change taken from the other.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Experiment {
    pub from: Side,
    /// The change's number. `None` leaves the side as it is.
    pub change: Option<usize>,
    /// The parts of an edit to take. With none, it is taken whole.
    pub parts: Vec<Part>,
}

/// A change that caused a move, or one part of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Culprit {
    pub change: usize,
    pub part: Option<usize>,
}

pub(super) struct Explanation {
    pub causes: Vec<Cause>,
    /// What the causes quote. Empty if they have no bytes to show.
    pub culprits: Vec<Culprit>,
    /// The kind of the move, if the site didn't make it.
    pub kind: Option<MoveKind>,
}

impl Explanation {
    pub fn remark(cause: Cause, kind: Option<MoveKind>) -> Self {
        Self {
            causes: vec![cause],
            culprits: Vec::new(),
            kind,
        }
    }
}

/// How likely a change is to be the cause. Experiments go in this order, and stop at the first find.
#[derive(Clone, Copy, PartialEq)]
enum Suspicion {
    RealAndRead,
    Real,
    NoiseThatWasRead,
    Noise,
}

pub(super) struct Blame<'a> {
    pub subject: &'a dyn Subject,
    pub compared: &'a Compared<'a>,
    /// Where a cause stands that has no place of its own.
    pub home: &'a str,
}

impl Blame<'_> {
    /// One recording lacks an answer that the check needed.
    pub fn by_missing_answer(&self) -> Option<Explanation> {
        let verdicts = self.compared.verdicts();
        let undecided = verdicts
            .iter()
            .find(|verdict| verdict.unavailable == Some(UnavailableKind::Unrecorded))?;
        let is_missed = |change: &Change| {
            change.is_coverage() && undecided.cites.iter().any(|cite| change.is_cited_by(cite))
        };
        let missed = self
            .numbers_of(is_missed)
            .into_iter()
            .map(|change| Culprit { change, part: None });
        self.accuse(missed.collect()).or_else(|| {
            let cause = self.remark(undecided.cites.first(), &undecided.evidence);
            Some(Explanation::remark(cause, Some(MoveKind::Coverage)))
        })
    }

    /// The changes that moved the check, by the best evidence that there is.
    pub fn by_changes(&self) -> Option<Explanation> {
        let touching = self.touching();
        // A loss is no result of either side alone, so no experiment can judge it. Its items point at its very bytes.
        if self.compared.basis == Basis::Loss {
            return self.accuse(touching);
        }
        if let [only] = touching[..]
            && self.is_confirmed(only)
        {
            return self.accuse(touching);
        }
        self.by_experiment()
            .or_else(|| self.accuse(touching))
            .or_else(|| self.by_unasked_answer())
    }

    /// The changes, and the parts of edits, that touch what the verdicts read.
    fn touching(&self) -> Vec<Culprit> {
        let mut touching = Vec::new();
        for cite in self.compared.all_cites() {
            for change in self.numbers_of(|change| change.is_cited_by(cite)) {
                let parts = match self.subject.changes()[change].as_edit() {
                    Some(edited) => edited.touched_by(cite).into_iter().map(Some).collect(),
                    None => vec![None],
                };
                touching.extend(parts.into_iter().map(|part| Culprit { change, part }));
            }
        }
        touching.sort_unstable();
        touching.dedup();
        touching
    }

    fn is_confirmed(&self, culprit: Culprit) -> bool {
        let Some(part) = culprit.part else {
            // Another kind of answer speaks for itself, unless the check stopped applying for some other reason.
            return self
                .compared
                .verdicts()
                .both(|verdict| verdict.unavailable.is_none());
        };
        self.subject
            .sides(self.compared)
            .into_iter()
            .any(|from| self.standing(from, Some(culprit.change), &[part]) == Some(self.goal(from)))
    }

    fn by_experiment(&self) -> Option<Explanation> {
        let cites = self.compared.all_cites();
        let suspicion = |change: &Change| match (
            change.is_real(),
            cites.iter().any(|cite| change.is_cited_by(cite)),
        ) {
            (true, true) => Suspicion::RealAndRead,
            (true, false) => Suspicion::Real,
            (false, true) => Suspicion::NoiseThatWasRead,
            (false, false) => Suspicion::Noise,
        };
        let rounds = [
            Suspicion::RealAndRead,
            Suspicion::Real,
            Suspicion::NoiseThatWasRead,
            Suspicion::Noise,
        ];
        rounds.into_iter().find_map(|round| {
            let suspects = self.numbers_of(|change| suspicion(change) == round);
            let mut sides = self.subject.sides(self.compared).into_iter();
            sides.find_map(|from| self.accuse(self.try_each(&suspects, from)))
        })
    }

    /// Applies each suspect alone to one side. Those that take the check all the way outrank those that only move it.
    fn try_each(&self, suspects: &[usize], from: Side) -> Vec<Culprit> {
        let Some(start) = suspects
            .first()
            .and_then(|_| self.standing(from, None, &[]))
        else {
            return Vec::new();
        };
        let mut movers: Vec<(usize, Standing)> = suspects
            .iter()
            .filter_map(|&change| Some((change, self.standing(from, Some(change), &[])?)))
            .filter(|(_, end)| *end != start)
            .collect();
        let goal = self.goal(from);
        if movers.iter().any(|(_, end)| *end == goal) {
            movers.retain(|(_, end)| *end == goal);
        }
        let mut culprits = Vec::new();
        for (change, end) in movers {
            let with = |parts: &[usize]| self.standing(from, Some(change), parts).unwrap_or(start);
            let parts = match self.subject.changes()[change].as_edit() {
                Some(edited) => bisect(edited, start, end, with)
                    .into_iter()
                    .map(Some)
                    .collect(),
                None => vec![None],
            };
            culprits.extend(parts.into_iter().map(|part| Culprit { change, part }));
        }
        culprits
    }

    /// No change explains the move, and one verdict rests on an answer that the other recording did without.
    fn by_unasked_answer(&self) -> Option<Explanation> {
        let is_missed = |cite: &&Cite| {
            cite.exchange()
                .is_some_and(|answer| self.subject.is_asked_by_one_side(&answer.key))
        };
        let cite = self.compared.all_cites().into_iter().find(is_missed)?;
        let cause = self.remark(Some(cite), "only one of the recordings asked for it");
        Some(Explanation::remark(cause, Some(MoveKind::Coverage)))
    }

    /// `None` if they have nothing to show.
    pub fn accuse(&self, mut culprits: Vec<Culprit>) -> Option<Explanation> {
        let changes = self.subject.changes();
        let is_coverage = culprits
            .iter()
            .all(|culprit| changes[culprit.change].is_coverage());
        let mut causes = Vec::new();
        culprits.retain(|culprit| {
            if causes.len() >= MAX_CAUSES {
                return false;
            }
            let change = &changes[culprit.change];
            match change.as_edit().zip(culprit.part) {
                Some((edited, part)) => {
                    let parts = self.narrowed(culprit.change, edited, &edited.parts()[part]);
                    let room = MAX_CAUSES - causes.len();
                    causes.extend(parts.iter().take(room).map(|part| edited.cause(part)));
                }
                None => causes.extend(self.in_new_file(change).unwrap_or_else(|| change.causes())),
            }
            causes.dedup();
            causes.truncate(MAX_CAUSES);
            true
        });
        (!causes.is_empty()).then_some(Explanation {
            causes,
            culprits,
            kind: is_coverage.then_some(MoveKind::Coverage),
        })
    }

    /// A file that is new and does harm, such as a first robots.txt, is shown by the lines that the verdict read.
    fn in_new_file(&self, change: &Change) -> Option<Vec<Cause>> {
        if self.compared.direction() != MoveKind::Regression || !change.is_new_file() {
            return None;
        }
        let whole = change.causes().pop()?;
        let cites = self.compared.verdicts().new.cites.iter();
        let parsed = Parsed::default();
        let lines = cites
            .filter(|cite| change.is_cited_by(cite))
            .map(|cite| Source::of(cite, &parsed))
            .filter(|source| source.line.is_some());
        let quote = |source: Source| Cause {
            place: source.place(),
            removed: String::new(),
            added: source.excerpt.unwrap_or_default(),
            ..whole.clone()
        };
        let causes = Vec::from_iter(lines.take(MAX_CAUSES).map(quote));
        (!causes.is_empty()).then_some(causes)
    }

    /// The lines of a guilty part that did it, without the harmless ones beside them.
    fn narrowed(&self, change: usize, edited: &Edited, part: &Part) -> Vec<Part> {
        let has_items = !self.compared.new_items.is_empty();
        let lines = match part {
            Part::Body(hunk) if edited.are_documents || has_items => edited.lines_of(hunk),
            _ => Vec::new(),
        };
        if lines.len() < 2 || edited.is_another_page() {
            return vec![part.clone()];
        }
        let of_items = self.compared.gravest_items().flat_map(Item::cites);
        let mut cites = Vec::from_iter(of_items.chain(self.compared.all_cites()));
        cites.retain(|cite| self.subject.changes()[change].is_cited_by(cite));
        let is_read = |line: &Hunk| cites.iter().any(|cite| edited.is_read_at(line, cite));
        let chosen = |is_chosen: &dyn Fn(usize, &Hunk) -> bool| {
            let lines = lines
                .iter()
                .enumerate()
                .filter(|(number, line)| is_chosen(*number, line));
            Vec::from_iter(
                joined(lines.map(|(_, line)| line))
                    .into_iter()
                    .map(Part::Body),
            )
        };
        let read = chosen(&|_, line| is_read(line));
        let whole = vec![part.clone()];
        if read == whole {
            return whole;
        }
        if self.compared.basis == Basis::Loss && !read.is_empty() {
            // What came in the place of lost blocks tells how they were lost.
            return chosen(&|_, line| is_read(line) || line.old.is_empty() || line.new.is_empty());
        }
        let with = |from, parts: Vec<Part>| self.standing_with(from, Some(change), parts);
        let sides = self.subject.sides(self.compared);
        let moves_it = |from: &Side| {
            self.compared.basis != Basis::Loss
                && with(*from, whole.clone())
                    .is_some_and(|end| Some(end) != self.standing(*from, None, &[]))
        };
        let Some(from) = sides.into_iter().find(moves_it) else {
            // No experiment can tell, but items point at their very bytes.
            return if has_items && !read.is_empty() {
                read
            } else {
                whole
            };
        };
        let end = with(from, whole.clone());
        if !read.is_empty() && with(from, read.clone()) == end {
            return read;
        }
        let within =
            |kept: Range<usize>| chosen(&|number, line| kept.contains(&number) || is_read(line));
        let does_it = |kept| with(from, within(kept)) == end;
        let first = most_to_spare(lines.len() - 1, |spared| does_it(spared..lines.len()));
        let after = most_to_spare(lines.len() - 1 - first, |spared| {
            does_it(first..lines.len() - spared)
        });
        within(first..lines.len() - after)
    }

    fn numbers_of(&self, fits: impl Fn(&Change) -> bool) -> Vec<usize> {
        let changes = self.subject.changes();
        (0..changes.len())
            .filter(|&number| fits(&changes[number]))
            .collect()
    }

    fn standing(&self, from: Side, change: Option<usize>, parts: &[usize]) -> Option<Standing> {
        let edited = change.and_then(|change| self.subject.changes()[change].as_edit());
        let parts = edited
            .iter()
            .flat_map(|edited| parts.iter().map(|&part| edited.parts()[part].clone()));
        self.standing_with(from, change, parts.collect())
    }

    fn standing_with(
        &self,
        from: Side,
        change: Option<usize>,
        parts: Vec<Part>,
    ) -> Option<Standing> {
        let experiment = Experiment {
            from,
            change,
            parts,
        };
        let result = self
            .subject
            .judge_again(self.compared.results[from], &experiment)?;
        Some(self.compared.standing_of(&result))
    }

    /// Where an experiment on this side must take the check.
    fn goal(&self, from: Side) -> Standing {
        self.compared
            .standing_of(self.compared.results[from.other()])
    }

    /// A cause that has no bytes to show.
    pub fn remark(&self, cite: Option<&Cite>, summary: &str) -> Cause {
        match (cite, cite.and_then(Cite::key)) {
            (_, Some(key)) => Cause::remark(key.url.as_str(), place_of(key), summary),
            (Some(Cite::Dns(question, _)), _) => Cause::remark(
                &format!("dns:{}", question.name),
                format!("DNS {}", question.name),
                summary,
            ),
            _ => Cause::remark(self.home, "the recording", summary),
        }
    }

    /// The two verdicts' own words, where no response explains the move.
    pub fn restated(&self) -> Cause {
        let words = self.compared.verdicts().map(|verdict| &verdict.evidence);
        let summary = if words.new.is_empty() {
            words.old
        } else {
            words.new
        };
        Cause {
            removed: words.old.clone(),
            added: words.new.clone(),
            ..self.remark(self.compared.all_cites().first().copied(), summary)
        }
    }
}

/// The parts of an edit that take a check from `start` to `end`. It halves them for as long as a half alone moves
/// the check. `with` judges the check with only those parts applied.
fn bisect(
    edited: &Edited,
    start: Standing,
    end: Standing,
    with: impl Fn(&[usize]) -> Standing,
) -> Vec<usize> {
    let parts = edited.parts();
    let (noise, real): (Vec<usize>, Vec<usize>) =
        (0..parts.len()).partition(|&part| parts[part].is_noise());
    let real_parts_do_it =
        !real.is_empty() && (noise.is_empty() || real.len() == 1 || with(&real) != start);
    let mut pending = vec![if real_parts_do_it { real } else { noise }];
    let mut found = Vec::new();
    while let Some(subset) = pending.pop().filter(|_| found.len() < MAX_CAUSES) {
        if subset.len() <= 1 {
            found.extend(subset);
            continue;
        }
        let (first, second) = subset.split_at(subset.len() / 2);
        // The first half that does all of it settles the matter, and spares a parse.
        let movers: Vec<&[usize]> = match [first, second].into_iter().find(|half| with(half) == end)
        {
            Some(half) => vec![half],
            None => [second, first]
                .into_iter()
                .filter(|half| with(half) != start)
                .collect(),
        };
        if movers.is_empty() {
            found.extend(needed_together(&subset, &with));
        }
        pending.extend(movers.into_iter().map(<[usize]>::to_vec));
    }
    found.truncate(MAX_CAUSES);
    found
}

/// The first few of those parts without which the others don't do it.
fn needed_together(parts: &[usize], with: impl Fn(&[usize]) -> Standing) -> Vec<usize> {
    let end = with(parts);
    let mut needed = Vec::new();
    let mut rest = parts;
    while needed.len() < MAX_CAUSES {
        // An experiment with no parts at all would take the whole edit.
        let limit = rest.len() - usize::from(needed.is_empty());
        let spared = most_to_spare(limit, |spared| {
            with(&[&needed, &rest[spared..]].concat()) == end
        });
        let Some((&next, after)) = rest[spared..].split_first() else {
            break;
        };
        needed.push(next);
        rest = after;
    }
    needed
}
