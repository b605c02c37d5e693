//! Finding the change that moved a check.
//!
//! Where one change touches the very bytes that the verdict read, that is the cause. Otherwise it
//! is settled by experiment: apply a change alone, replay, and judge the check again.

use super::changes::Change;
use super::edited::{Edited, Part, place_of};
use super::experiment::{Experiment, Experiments};
use super::noise::Noise;
use super::pair::{Pair, Side};
use super::sample::Sampled;
use super::types::{Cause, MoveKind};
use crate::checks::Verdict;
use crate::formats::Span;
use crate::score::Judged;
use crate::score::rubrics::{BoundCheck, CheckResult, Points};
use crate::site::{Cite, Parsed, Place, UnavailableKind};

pub(super) const MAX_CAUSES: usize = 4;

pub(super) struct Blame<'a> {
    experiments: Experiments<'a>,
}

pub(super) struct Explanation {
    pub causes: Vec<Cause>,
    /// The kind of the move, if the site didn't make it.
    pub kind: Option<MoveKind>,
}

/// How likely a change is to be the cause. Experiments go in this order, and stop at the first find.
#[derive(Clone, Copy, PartialEq)]
enum Suspicion {
    RealAndRead,
    Real,
    NoiseThatWasRead,
    Noise,
}

impl Explanation {
    fn coverage(causes: Vec<Cause>) -> Self {
        Self {
            causes,
            kind: Some(MoveKind::Coverage),
        }
    }
}

impl<'a> Blame<'a> {
    pub fn new(judged: Pair<&'a Judged>, sampled: &Sampled<'_>, noise: &Noise) -> Self {
        Self {
            experiments: Experiments::new(judged, sampled, noise),
        }
    }

    pub fn changes(&self) -> &[Change] {
        &self.experiments.changes
    }

    /// `reported` are the results that the diff shows. Causes are sought among the results at one origin.
    pub fn explain(&self, check: BoundCheck, reported: Pair<&CheckResult>) -> Explanation {
        let verdicts = reported.map(|result| &result.verdict);
        let aligned = self
            .experiments
            .judged
            .map(|judged| &judged.results[&check.key()]);
        let restores_old =
            |experiment| self.experiments.points(check, &experiment) == aligned.old.points;
        if let Some(explanation) = self
            .by_missing_answer(verdicts)
            .or_else(|| self.by_credentials())
        {
            return explanation;
        }
        if verdicts.both(|verdict| {
            verdict
                .cites
                .iter()
                .any(|cite| matches!(cite, Cite::Answer(_, Place::Timing)))
        }) {
            return Explanation {
                causes: vec![self.restated(verdicts)],
                kind: Some(MoveKind::Timing),
            };
        }
        if self.experiments.has_other_setup() && restores_old(Experiment::OldSetup) {
            let summary = "the recordings sampled other pages, or had other options";
            return Explanation::coverage(vec![
                self.remark(verdicts.new.every_cite().next(), summary),
            ]);
        }
        let found = self
            .by_reading(aligned.map(|result| &result.verdict))
            .or_else(|| self.by_experiment(check, aligned))
            .or_else(|| self.by_unasked_answer(aligned.map(|result| &result.verdict)));
        found.unwrap_or_else(|| {
            let is_clock =
                aligned.old.points != aligned.new.points && restores_old(Experiment::OldClock);
            Explanation {
                causes: vec![self.restated(verdicts)],
                kind: is_clock.then_some(MoveKind::Timing),
            }
        })
    }

    /// One recording lacks an answer that the check needed.
    fn by_missing_answer(&self, verdicts: Pair<&Verdict>) -> Option<Explanation> {
        let undecided = verdicts
            .iter()
            .find(|verdict| verdict.unavailable == Some(UnavailableKind::Unrecorded))?;
        let is_missed = |change: &&Change| {
            change.is_coverage() && undecided.cites.iter().any(|cite| change.is_cited_by(cite))
        };
        let mut causes: Vec<Cause> = self
            .changes()
            .iter()
            .filter(is_missed)
            .flat_map(Change::causes)
            .take(MAX_CAUSES)
            .collect();
        if causes.is_empty() {
            causes.push(self.remark(undecided.cites.first(), &undecided.evidence));
        }
        Some(Explanation::coverage(causes))
    }

    /// No change explains the move, and one verdict rests on an answer that the other recording did without. An older
    /// version of the recorder asks for less.
    fn by_unasked_answer(&self, verdicts: Pair<&Verdict>) -> Option<Explanation> {
        let judged = self.experiments.judged;
        let is_missed = |cite: &&Cite| match cite {
            Cite::Answer(answer, _) => judged.either(|side| {
                side.asked.contains(&answer.key)
                    && !side.cassette.exchanges.contains_key(&answer.key)
            }),
            _ => false,
        };
        let cite = verdicts
            .iter()
            .find_map(|verdict| verdict.every_cite().find(is_missed))?;
        Some(Explanation::coverage(vec![self.remark(
            Some(cite),
            "only one of the recordings asked for it",
        )]))
    }

    fn by_credentials(&self) -> Option<Explanation> {
        let judged = self.experiments.judged;

        let summary =
            "only one recording got past home, and they were made with different -H headers";
        super::align::differ_by_credentials(judged).then(|| {
            Explanation::coverage(vec![
                self.remark(Some(&judged.new.site.home.cite()), summary),
            ])
        })
    }

    /// The one change that touches what the verdicts read, if there is exactly one.
    fn by_reading(&self, verdicts: Pair<&Verdict>) -> Option<Explanation> {
        // A check without points lost them to a gate, which is about something else than it read.
        if verdicts.either(|verdict| verdict.unavailable.is_some()) {
            return None;
        }
        let mut touching = Vec::new();
        for change in self
            .changes()
            .iter()
            .filter(|change| was_read(change, verdicts))
        {
            match change {
                Change::Edited(edited) => {
                    let is_touched = |part: &&Part| {
                        Side::BOTH.into_iter().any(|side| {
                            verdicts[side]
                                .every_cite()
                                .any(|cite| change.is_cited_by(cite) && part.touches(side, cite))
                        })
                    };
                    let parts = edited
                        .parts()
                        .iter()
                        .filter(|part| !part.is_noise())
                        .filter(is_touched);
                    touching.extend(parts.map(|part| Explanation {
                        causes: vec![edited.cause(part)],
                        kind: None,
                    }));
                }
                _ => touching.push(Explanation {
                    causes: change.causes(),
                    kind: change.is_coverage().then_some(MoveKind::Coverage),
                }),
            }
        }
        if touching.len() == 1 {
            touching.pop()
        } else {
            None
        }
    }

    fn by_experiment(&self, check: BoundCheck, results: Pair<&CheckResult>) -> Option<Explanation> {
        let verdicts = results.map(|result| &result.verdict);
        let suspicions: Vec<Suspicion> = self
            .changes()
            .iter()
            .map(|change| suspicion(change, verdicts))
            .collect();
        for round in [
            Suspicion::RealAndRead,
            Suspicion::Real,
            Suspicion::NoiseThatWasRead,
            Suspicion::Noise,
        ] {
            let suspects: Vec<usize> = (0..suspicions.len())
                .filter(|&change| suspicions[change] == round)
                .collect();
            for from in Side::BOTH {
                if let Some(found) =
                    self.try_each(check, &suspects, from, results[from.other()].points)
                {
                    return Some(found);
                }
            }
        }
        None
    }

    /// Applies each suspect alone to one side. Those that take the check all the way to `goal` outrank those that
    /// only move it.
    fn try_each(
        &self,
        check: BoundCheck,
        suspects: &[usize],
        from: Side,
        goal: Points,
    ) -> Option<Explanation> {
        let with = |change, parts: &[usize]| {
            self.experiments.points(
                check,
                &Experiment::Change {
                    from,
                    change,
                    parts: parts.to_vec(),
                },
            )
        };
        let start = self.experiments.points(check, &Experiment::Untouched(from));
        let mut movers: Vec<(usize, Points)> = suspects
            .iter()
            .map(|&change| (change, with(change, &[])))
            .filter(|(_, points)| *points != start)
            .collect();
        if movers.iter().any(|(_, points)| *points == goal) {
            movers.retain(|(_, points)| *points == goal);
        }
        let mut causes = Vec::new();
        for &(change, end) in &movers {
            causes.extend(match &self.changes()[change] {
                Change::Edited(edited) => {
                    let parts = bisect(edited, &start, &end, |parts| with(change, parts));
                    parts
                        .into_iter()
                        .map(|part| edited.cause(&edited.parts()[part]))
                        .collect()
                }
                whole => whole.causes(),
            });
        }
        causes.dedup();
        causes.truncate(MAX_CAUSES);
        let is_coverage = movers
            .iter()
            .all(|(change, _)| self.changes()[*change].is_coverage());
        (!causes.is_empty()).then_some(Explanation {
            causes,
            kind: is_coverage.then_some(MoveKind::Coverage),
        })
    }

    /// A cause that has no bytes to show.
    fn remark(&self, cite: Option<&Cite>, summary: &str) -> Cause {
        let (url, place) = match cite {
            Some(Cite::Answer(answer, _)) => (answer.key.url.to_string(), place_of(&answer.key)),
            Some(Cite::Unanswered(key)) => (key.url.to_string(), place_of(key)),
            Some(Cite::Dns(question, _)) => (
                format!("dns:{}", question.name),
                format!("DNS {}", question.name),
            ),
            None => (
                self.experiments.judged.new.cassette.url().to_owned(),
                "the recording".to_owned(),
            ),
        };
        Cause {
            url,
            place,
            summary: summary.to_owned(),
            removed: String::new(),
            added: String::new(),
        }
    }

    /// The two verdicts' own words, where no response explains the move.
    fn restated(&self, verdicts: Pair<&Verdict>) -> Cause {
        Cause {
            removed: verdicts.old.evidence.clone(),
            added: verdicts.new.evidence.clone(),
            ..self.remark(verdicts.new.every_cite().next(), &verdicts.new.evidence)
        }
    }
}

fn was_read(change: &Change, verdicts: Pair<&Verdict>) -> bool {
    verdicts.either(|verdict| verdict.every_cite().any(|cite| change.is_cited_by(cite)))
}

fn suspicion(change: &Change, verdicts: Pair<&Verdict>) -> Suspicion {
    match (change.is_real(), was_read(change, verdicts)) {
        (true, true) => Suspicion::RealAndRead,
        (true, false) => Suspicion::Real,
        (false, true) => Suspicion::NoiseThatWasRead,
        (false, false) => Suspicion::Noise,
    }
}

/// The parts of an edit that take a check from `start` to `end`. It halves them for as long as a half alone moves
/// the check. `with` judges the check with only those parts applied.
pub(super) fn bisect<T: PartialEq>(
    edited: &Edited,
    start: &T,
    end: &T,
    with: impl Fn(&[usize]) -> T,
) -> Vec<usize> {
    let parts = edited.parts();
    let (noise, real): (Vec<usize>, Vec<usize>) =
        (0..parts.len()).partition(|&part| parts[part].is_noise());
    let real_parts_do_it =
        !real.is_empty() && (noise.is_empty() || real.len() == 1 || with(&real) != *start);
    let mut pending = vec![if real_parts_do_it { real } else { noise }];
    let mut found = Vec::new();
    while let Some(subset) = pending.pop().filter(|_| found.len() < MAX_CAUSES) {
        if subset.len() <= 1 {
            found.extend(subset);
            continue;
        }
        let (first, second) = subset.split_at(subset.len() / 2);
        // The first half that does all of it settles the matter, and spares a parse.
        let movers: Vec<&[usize]> =
            match [first, second].into_iter().find(|half| with(half) == *end) {
                Some(half) => vec![half],
                None => [second, first]
                    .into_iter()
                    .filter(|half| with(half) != *start)
                    .collect(),
            };
        if movers.is_empty() {
            found.extend(&subset);
        }
        pending.extend(movers.into_iter().map(<[usize]>::to_vec));
    }
    found.truncate(MAX_CAUSES);
    found
}

impl Part {
    /// Whether it is at the exact place that one side's verdict points to.
    pub(super) fn touches(&self, side: Side, cite: &Cite) -> bool {
        match (self, cite) {
            (Self::Header { name, .. }, Cite::Answer(_, Place::Header(read))) => name == read,
            (Self::Body(hunk), Cite::Answer(answer, Place::Body(read))) => {
                let spans = Pair {
                    old: &hunk.old,
                    new: &hunk.new,
                };
                read.len()
                    < Parsed::default()
                        .answer(answer)
                        .map_or(0, |answer| answer.text().len())
                    && overlaps(spans[side], read)
            }
            _ => false,
        }
    }
}

/// An empty hunk, which is an insertion on the other side, must lie strictly inside.
fn overlaps(hunk: &Span, read: &Span) -> bool {
    if hunk.is_empty() {
        read.start < hunk.start && hunk.start < read.end
    } else {
        hunk.start < read.end && read.start < hunk.end
    }
}
