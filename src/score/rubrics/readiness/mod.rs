//! readiness-v2: how far a shopping agent gets, over nine stages and several personas.

pub(crate) mod arithmetic;
mod gains;
mod ladder;
mod protocol_story;
mod story;
mod summary;
mod table;

#[cfg(test)]
mod tests;

use self::arithmetic::{Observation, Rating, ReadinessSheet};
pub(crate) use self::summary::report;
pub(crate) use self::table::{CHECKS, PROTOCOL_STEPS, STEPS};
use crate::cassette::{Meta, Persona};
use crate::checks::{RubricCheck, Target, Verdict};
use crate::report::{Severity, Stage, State, Status};
use crate::score::results::{CheckResult, Points, ResultKey, Results};
use crate::site::Site;

/// A check's line in the rubric.
pub(crate) struct ReadinessEntry {
    pub check: &'static RubricCheck,
    pub stage: Stage,
    /// It reports findings, and changes no score.
    pub is_advisory: bool,
}

const fn scored(check: &'static RubricCheck, stage: Stage) -> ReadinessEntry {
    ReadinessEntry {
        check,
        stage,
        is_advisory: false,
    }
}

const fn advisory(check: &'static RubricCheck, stage: Stage) -> ReadinessEntry {
    ReadinessEntry {
        check,
        stage,
        is_advisory: true,
    }
}

/// A check or a step, for one persona.
#[derive(Clone, Copy)]
pub(crate) struct Observer {
    pub entry: &'static ReadinessEntry,
    pub persona: Persona,
}

/// The scanner's checks, then each shopper's steps.
pub(crate) fn observers() -> impl Iterator<Item = Observer> {
    let of = |entries: &'static [ReadinessEntry], persona| {
        entries.iter().map(move |entry| Observer { entry, persona })
    };
    of(CHECKS, Persona::Scanner)
        .chain(
            Persona::SHOPPERS
                .into_iter()
                .flat_map(move |persona| of(STEPS, persona)),
        )
        .chain(of(PROTOCOL_STEPS, Persona::Protocol))
}

impl Observer {
    pub fn key(self) -> ResultKey {
        let target = match self.persona {
            Persona::Scanner => Target::Site,
            shopper => Target::Journey(shopper),
        };
        ResultKey {
            id: self.entry.check.id,
            target,
        }
    }

    pub(super) fn judge(self, site: &Site) -> CheckResult {
        let verdict = Verdict::from(self.entry.check.judge.evaluate(site, self.key().target));
        let rating = rating_of(&verdict);
        let points = Points {
            outcome: rating
                .map_or(Status::Skipped, |rating| rating.status)
                .into(),
            earned: rating.map(|rating| rating.score.to_integer() as u32),
            earns_bonus: false,
            rungs: (site.journey(self.persona))
                .and_then(|journey| ladder::of_stage(journey, self.entry.stage)),
        };
        CheckResult {
            id: self.entry.check.id.into(),
            target: self.key().target,
            verdict: verdict.into(),
            points,
            has_nothing_to_lose: false,
            is_abridged: false,
        }
    }
}

/// `None` when the check is skipped. A check that names its state counts as one finding of that weight.
fn rating_of(verdict: &Verdict) -> Option<Rating> {
    let by_state = match verdict.state {
        State::Pass => None,
        State::Partial => Some(Severity::Medium),
        State::Fail => Some(Severity::High),
        State::Inconclusive | State::NotApplicable => return None,
    };
    Some(Rating::of(
        verdict
            .faults
            .iter()
            .map(|fault| fault.severity)
            .chain(by_state),
    ))
}

pub(crate) fn sheet(results: &Results, meta: &Meta) -> ReadinessSheet {
    let observe = |observer: Observer| {
        let observation = Observation {
            stage: observer.entry.stage,
            persona: observer.persona,
            is_advisory: observer.entry.is_advisory,
            rating: rating_of(&results[&observer.key()].verdict),
        };
        (observer.key(), observation)
    };
    ReadinessSheet {
        rows: observers().map(observe).collect(),
        verdicts: meta
            .verdicts
            .iter()
            .map(|(persona, stored)| (*persona, stored.verdict))
            .collect(),
    }
}
