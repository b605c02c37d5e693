//! Finding the change that moved a check.
//!
//! Where one change touches the very bytes that the verdict read, that is the cause. Otherwise it
//! is settled by experiment: apply a change alone, replay, and judge the check again. Parsed bodies
//! are shared between experiments, so one costs far less than a score.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::changes::{self, Change, Direction, Edited, Part, place_of};
use super::item::{Item, Mark, Standing};
use super::types::{Cause, MoveKind};
use crate::cassette::{Cassette, Sample};
use crate::formats::Span;
use crate::score::{Judged, replay};
use crate::site::{Cite, LackKind, Parsed, Place, Site};

const MAX_CAUSES: usize = 4;

/// One replay: the side that it starts from, the change, and which of its parts (all, if none is named).
#[derive(Clone, PartialEq, Eq, Hash)]
enum Experiment {
    Untouched(Direction),
    Change(Direction, usize, Vec<usize>),
    /// The new cassette, at the old one's time.
    OldClock,
    /// The new cassette, with the old one's options and sampled pages.
    OldSetup,
}

pub(super) struct Blame<'a> {
    /// Each side with the other's extra exchanges, so that an experiment meets no miss.
    bases: [Cassette; 2],
    judged: [&'a Judged; 2],
    parsed: &'a Parsed,
    pub changes: Vec<Change>,
    sites: RefCell<HashMap<Experiment, Rc<Site>>>,
}

/// The causes of a move, and its kind if the site didn't make it.
pub(super) type Explanation = (Vec<Cause>, Option<MoveKind>);

impl<'a> Blame<'a> {
    pub fn new(cassettes: [&Cassette; 2], judged: [&'a Judged; 2], parsed: &'a Parsed) -> Self {
        let joined = |own: &Cassette, other: &Cassette| Cassette {
            exchanges: other.exchanges.clone().into_iter().chain(own.exchanges.clone()).collect(),
            ..own.clone()
        };
        let changes = changes::between(cassettes, judged.map(|judged| &judged.site), parsed);
        Self {
            bases: [joined(cassettes[0], cassettes[1]), joined(cassettes[1], cassettes[0])],
            judged,
            parsed,
            changes,
            sites: RefCell::default(),
        }
    }

    pub fn explain(&self, item: Item, standings: &[Standing; 2]) -> Explanation {
        let read = self.judged.map(|judged| item.standing(judged));
        if let Some(unknown) = standings.iter().find(|standing| standing.lack == Some(LackKind::Unrecorded)) {
            let failed = self
                .changes
                .iter()
                .filter(|change| change.is_coverage() && unknown.cites.iter().any(|cite| is_cited(change, cite)));
            let causes: Vec<Cause> = failed.flat_map(Change::causes).take(MAX_CAUSES).collect();
            return (
                if causes.is_empty() { vec![self.remark(unknown, &unknown.evidence)] } else { causes },
                Some(MoveKind::Coverage),
            );
        }
        let [old, new] = self.bases.each_ref().map(|cassette| &cassette.meta.options.header_names);
        if old != new && self.judged[0].site.home().is_ok() != self.judged[1].site.home().is_ok() {
            let summary = "only one recording got past home, and they were made with different -H headers";
            let home = Standing { cites: vec![self.judged[1].site.home.cite()], ..standings[1].clone() };
            return (vec![self.remark(&home, summary)], Some(MoveKind::Coverage));
        }
        if item.id() == "ttfb" && standings.iter().all(|standing| standing.lack.is_none()) {
            return (vec![self.restated(standings)], Some(MoveKind::Timing));
        }
        if self.has_other_setup() && self.mark(item, &Experiment::OldSetup) == read[0].mark {
            return (
                vec![self.remark(&standings[1], "the recordings sampled other pages, or had other options")],
                Some(MoveKind::Coverage),
            );
        }
        if let Some(found) = self.by_reading(&read).or_else(|| self.by_experiment(item, &read)) {
            return found;
        }
        let is_clock = self.mark(item, &Experiment::OldClock) == read[0].mark && read[0].mark != read[1].mark;
        (vec![self.restated(standings)], is_clock.then_some(MoveKind::Timing))
    }

    /// The one change that touches what the verdicts read, if there is exactly one.
    fn by_reading(&self, read: &[Standing; 2]) -> Option<Explanation> {
        let mut touching = Vec::new();
        let cites =
            || read.iter().enumerate().flat_map(|(side, standing)| standing.cites.iter().map(move |cite| (side, cite)));
        for change in self.changes.iter().filter(|change| cites().any(|(_, cite)| is_cited(change, cite))) {
            match change {
                Change::Edited(edited) => {
                    let parts = edited.parts().iter().filter(|part| {
                        !part.is_noise()
                            && cites().any(|(side, cite)| is_cited(change, cite) && touches(part, side, cite))
                    });
                    touching.extend(parts.map(|part| (vec![edited.cause(part)], None)));
                }
                _ => touching.push((change.causes(), change.is_coverage().then_some(MoveKind::Coverage))),
            }
        }
        // A check without points lost them to a gate, which is about something else than it read.
        (touching.len() == 1 && read.iter().all(|standing| standing.lack.is_none())).then(|| touching.remove(0))
    }

    fn by_experiment(&self, item: Item, read: &[Standing; 2]) -> Option<Explanation> {
        let is_real = |change: &Change| if let Change::Edited(edited) = change { edited.is_real() } else { true };
        let was_read =
            |change: &Change| read.iter().flat_map(|standing| &standing.cites).any(|cite| is_cited(change, cite));
        // Real changes to what was read come first, and noise comes last.
        let rounds = [(true, true), (false, true), (true, false), (false, false)];
        rounds.into_iter().flat_map(|round| [(round, Direction::Forward), (round, Direction::Backward)]).find_map(
            |(round, direction)| {
                let start = self.mark(item, &Experiment::Untouched(direction));
                let goal = read[usize::from(direction == Direction::Forward)].mark;
                let suspects = (0..self.changes.len())
                    .filter(|&index| (was_read(&self.changes[index]), is_real(&self.changes[index])) == round);
                let mut movers: Vec<(usize, Mark)> = suspects
                    .map(|index| (index, self.mark(item, &Experiment::Change(direction, index, Vec::new()))))
                    .filter(|(_, mark)| *mark != start)
                    .collect();
                if movers.iter().any(|(_, mark)| *mark == goal) {
                    movers.retain(|(_, mark)| *mark == goal);
                }
                let causes = movers.iter().flat_map(|&(index, mark)| match &self.changes[index] {
                    Change::Edited(edited) => self.narrow(item, direction, (index, edited), [start, mark]),
                    change => change.causes(),
                });
                let is_coverage = movers.iter().all(|(index, _)| self.changes[*index].is_coverage());
                let mut causes: Vec<Cause> = causes.collect();
                causes.dedup();
                causes.truncate(MAX_CAUSES);
                (!causes.is_empty()).then_some((causes, is_coverage.then_some(MoveKind::Coverage)))
            },
        )
    }

    /// Halves the parts of an edit for as long as a half alone moves the check.
    fn narrow(
        &self,
        item: Item,
        direction: Direction,
        (index, edited): (usize, &Edited),
        [start, end]: [Mark; 2],
    ) -> Vec<Cause> {
        let parts = edited.parts();
        let mark = |subset: &[usize]| self.mark(item, &Experiment::Change(direction, index, subset.to_vec()));
        let (noise, real): (Vec<usize>, Vec<usize>) = (0..parts.len()).partition(|&part| parts[part].is_noise());
        let mut pending = vec![if !real.is_empty() && (noise.is_empty() || real.len() == 1 || mark(&real) != start) {
            real
        } else {
            noise
        }];
        let mut found: Vec<usize> = Vec::new();
        while let Some(subset) = pending.pop().filter(|_| found.len() < MAX_CAUSES) {
            let halves = <[&[usize]; 2]>::from(subset.split_at(subset.len() / 2));
            // The first half that does all of it settles the matter, and spares a parse.
            let whole_story = || halves.iter().find(|half| mark(half) == end).map(|half| vec![half.to_vec()]);
            let movers = if subset.len() > 1 {
                whole_story().unwrap_or_else(|| {
                    halves.iter().rev().filter(|half| mark(half) != start).map(|half| half.to_vec()).collect()
                })
            } else {
                Vec::new()
            };
            if movers.is_empty() { found.extend(subset) } else { pending.extend(movers) }
        }
        found.into_iter().take(MAX_CAUSES).map(|part| edited.cause(&parts[part])).collect()
    }

    fn mark(&self, item: Item, experiment: &Experiment) -> Mark {
        if self.parsed.is_crowded() && !self.sites.borrow().contains_key(experiment) {
            self.sites.take();
            self.parsed.forget_unused();
        }
        let site = Rc::clone(
            self.sites
                .borrow_mut()
                .entry(experiment.clone())
                .or_insert_with(|| Rc::new(replay(&self.prepare(experiment), self.parsed))),
        );
        item.mark_on(&site)
    }

    fn prepare(&self, experiment: &Experiment) -> Cassette {
        let from_old = matches!(
            experiment,
            Experiment::Untouched(Direction::Forward) | Experiment::Change(Direction::Forward, ..)
        );
        let mut cassette = self.bases[usize::from(!from_old)].clone();
        let old = &self.bases[0].meta;
        match experiment {
            Experiment::Untouched(_) => {}
            Experiment::OldClock => cassette.meta.recorded_at = old.recorded_at,
            Experiment::OldSetup => {
                let options = &mut cassette.meta.options;
                (options.products, options.feed, options.like) =
                    (old.options.products.clone(), old.options.feed.clone(), Some(self.comparable_sample()));
            }
            Experiment::Change(direction, index, subset) => match &self.changes[*index] {
                Change::Edited(edited) if !subset.is_empty() => cassette.insert(
                    edited.blend(&subset.iter().map(|&part| &edited.parts()[part]).collect::<Vec<_>>(), *direction),
                ),
                change => change.apply(&mut cassette, *direction),
            },
        }
        cassette
    }

    /// The old sample, except where either side has no such pages: that is the site's doing.
    fn comparable_sample(&self) -> Sample {
        let [old, new] = self.judged.map(|judged| judged.site.sample());
        let has_products = self.judged.iter().all(|judged| judged.site.shop.served().next().is_some());
        Sample {
            inner: if old.inner.is_empty() || new.inner.is_empty() { new.inner } else { old.inner },
            products: if has_products { old.products } else { new.products },
        }
    }

    fn has_other_setup(&self) -> bool {
        let [old, new] = self.bases.each_ref().map(|cassette| &cassette.meta.options);
        let sorted = |mut sample: Sample| {
            sample.products.sort();
            sample
        };
        (&old.products, &old.feed) != (&new.products, &new.feed)
            || sorted(self.comparable_sample()) != sorted(self.judged[1].site.sample())
    }

    /// A cause that has no bytes to show.
    fn remark(&self, standing: &Standing, summary: &str) -> Cause {
        let (url, place) = match standing.cites.first() {
            Some(Cite::Answer(answer, _)) => (answer.url().to_string(), place_of(answer.key())),
            Some(Cite::Unanswered(key)) => (key.url.to_string(), place_of(key)),
            Some(Cite::Dns(question, _)) => (format!("dns:{}", question.name), format!("DNS {}", question.name)),
            None => (self.bases[1].url().to_owned(), "the recording".to_owned()),
        };
        Cause { url, place, summary: summary.to_owned(), removed: String::new(), added: String::new() }
    }

    /// The two verdicts' own words, where no response explains the move.
    fn restated(&self, standings: &[Standing; 2]) -> Cause {
        Cause {
            removed: standings[0].evidence.clone(),
            added: standings[1].evidence.clone(),
            ..self.remark(&standings[1], &standings[1].evidence)
        }
    }
}

fn is_cited(change: &Change, cite: &Cite) -> bool {
    match (cite, change) {
        (Cite::Answer(answer, _), _) => change.is_about(answer.key()),
        (Cite::Unanswered(key), _) => change.is_about(key),
        (Cite::Dns(asked, _), Change::Dns(question, _)) => asked == question,
        (Cite::Dns(..), _) => false,
    }
}

/// Whether a part is at the exact place that one side's verdict points to.
fn touches(part: &Part, side: usize, cite: &Cite) -> bool {
    let overlaps = |hunk: &Span, read: &Span| {
        hunk.start < read.end
            && read.start < hunk.end.max(hunk.start + 1)
            && (!hunk.is_empty() || read.start < hunk.start)
    };
    match (part, cite) {
        (Part::Header { name, .. }, Cite::Answer(_, Place::Header(read))) => name == read,
        (Part::Body(hunk), Cite::Answer(answer, Place::Body(read))) => {
            read.len() < answer.text().len() && overlaps([&hunk.old, &hunk.new][side], read)
        }
        _ => false,
    }
}
