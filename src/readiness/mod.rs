//! readiness-v2: how far a shopping agent gets, over nine stages and three personas.

mod advisory;
pub(crate) mod arithmetic;
mod check;
mod feed;
mod injection;
mod journey;
mod markup;
mod reach;
mod summary;
#[cfg(test)]
mod tests;

use arithmetic::{Mark, Row, Sheet};
pub(crate) use check::{Check, Observed};
pub(crate) use journey::{STEPS, blocking_step};
pub(crate) use summary::report;

use crate::cassette::{Meta, Persona};
use crate::report::Stage;
use crate::site::{Known, Lack, Site};

/// The registry.
pub(crate) fn checks() -> impl Iterator<Item = &'static Check> {
    [reach::CHECKS, feed::CHECKS, markup::CHECKS, injection::CHECKS, advisory::CHECKS].into_iter().flatten()
}

/// What makes one observation: a check, or a step for one persona.
#[derive(Clone, Copy)]
pub(crate) enum Observer {
    Check(&'static Check),
    Step(&'static journey::Step, Persona),
}

/// The same list for every site, so that two sites' observations line up.
pub(crate) fn observers() -> Vec<Observer> {
    let mut checks: Vec<_> = checks().collect();
    checks.sort_by_key(|check| (check.is_advisory, check.stage));
    let steps =
        Persona::SHOPPERS.into_iter().flat_map(|persona| STEPS.iter().map(move |step| Observer::Step(step, persona)));
    checks.into_iter().map(Observer::Check).chain(steps).collect()
}

impl Observer {
    pub fn id(self) -> &'static str {
        match self {
            Self::Check(check) => check.id,
            Self::Step(step, _) => step.id,
        }
    }

    pub fn observe(self, site: &Site) -> Known<Observed> {
        match self {
            Self::Check(check) => (check.judge)(site),
            Self::Step(step, persona) => {
                step.evaluate(site, site.journey(persona).ok_or_else(|| Lack::unrecorded("no journey was recorded"))?)
            }
        }
    }

    pub fn row(self, observed: &Known<Observed>) -> Row {
        let (stage, persona, is_advisory): (Stage, _, _) = match self {
            Self::Check(check) => (check.stage, Persona::Scanner, check.is_advisory),
            Self::Step(step, persona) => (step.stage, persona, false),
        };
        Row {
            stage,
            persona,
            is_advisory,
            mark: observed.as_ref().ok().map(|observed| Mark::of(observed.faults.iter().map(|fault| fault.severity))),
        }
    }
}

/// Every observation, in the order of `observers`.
pub(crate) fn observe(site: &Site) -> Vec<Known<Observed>> {
    observers().into_iter().map(|observer| observer.observe(site)).collect()
}

pub(crate) fn sheet(observations: &[Known<Observed>], meta: &Meta) -> Sheet {
    let rows = observers().into_iter().zip(observations).map(|(observer, observed)| observer.row(observed)).collect();
    Sheet { rows, verdicts: meta.verdicts.iter().map(|(persona, stored)| (*persona, stored.verdict)).collect() }
}
