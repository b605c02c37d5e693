//! The observations as a report.

use super::arithmetic::{Mark, Sheet, as_float};
use super::{Observed, observers, sheet};
use crate::cassette::{Meta, Persona};
use crate::formats::shorten;
use crate::report::{
    Finding, PersonaStage, ReadinessCheck, ReadinessReport, Source, Stage, StageReport, Status, VerdictReport,
    hundredths,
};
use crate::site::{Known, Lack, Site};

fn figures(mark: Option<Mark>) -> (Option<f64>, Status) {
    (mark.map(|mark| hundredths(as_float(mark.score))), mark.map_or(Status::Skipped, |mark| mark.status))
}

pub(crate) fn report(site: &Site, observations: &[Known<Observed>], meta: &Meta) -> ReadinessReport {
    let sheet = sheet(observations, meta);
    let listed = observers()
        .into_iter()
        .zip(observations)
        .enumerate()
        .filter(|(index, _)| sheet.rows[*index].persona == Persona::Scanner || !site.journeys.is_empty());
    let checks = listed.map(|(index, (observer, observed))| {
        let row = sheet.rows[index];
        let (score, status) = figures(row.mark);
        let findings = observed.iter().flat_map(|observed| &observed.faults).map(|fault| Finding {
            severity: fault.severity,
            message: shorten(&fault.message, 400),
            sources: Source::all(&fault.cites),
        });
        ReadinessCheck {
            id: observer.id(),
            stage: row.stage,
            persona: row.persona,
            advisory: row.is_advisory,
            score,
            status,
            findings: findings.collect(),
            reason: observed.as_ref().err().map(|lack| shorten(&lack.reason, 400)),
            sources: Source::all(observed.as_ref().map_or_else(|lack| &lack.cites, |observed| &observed.cites)),
            gain: gain(&sheet, index),
        }
    });
    let not_a_shop = site
        .shop_sign()
        .err()
        .filter(Lack::is_absent)
        .map(|_| "The site is not a shop, so the checks on products, feeds and UCP are skipped.");
    let no_journey = (site.journeys.is_empty() && not_a_shop.is_none()).then_some(
        "No journey was recorded, so cart, checkout, payment, refund and auth are not scored; record with --journey.",
    );
    ReadinessReport {
        score: sheet.score(),
        status: sheet.total().map_or(Status::Error, |total| total.status),
        notes: not_a_shop.into_iter().chain(no_journey).collect(),
        stages: Stage::ALL.map(|stage| stage_report(&sheet, stage)).into(),
        checks: checks.collect(),
        verdicts: meta
            .verdicts
            .iter()
            .map(|(persona, stored)| VerdictReport {
                persona: *persona,
                verdict: stored.verdict,
                reason: stored.reason.clone(),
                model: stored.model.clone(),
            })
            .collect(),
    }
}

fn stage_report(sheet: &Sheet, stage: Stage) -> StageReport {
    let for_persona = |persona| {
        let (score, status) = figures(sheet.stage_for(stage, persona));
        PersonaStage { persona, score, status }
    };
    let (score, status) = figures(sheet.stage(stage));
    StageReport {
        id: stage,
        name: stage.name(),
        weight: stage.weight(),
        score,
        status,
        personas: [Persona::Scanner, Persona::Browser, Persona::Assistant].map(for_persona).into(),
    }
}

/// What the score would rise by with no finding here. A step is mended for both personas at once.
fn gain(sheet: &Sheet, index: usize) -> f64 {
    let own = sheet.rows[index];
    if own.is_advisory || own.mark.is_none_or(|mark| mark == Mark::of([])) {
        return 0.0;
    }
    let mut fixed = sheet.clone();
    let is_same_step = |row: &super::arithmetic::Row| {
        own.persona != Persona::Scanner && row.persona != Persona::Scanner && row.stage == own.stage
    };
    for (_, row) in fixed.rows.iter_mut().enumerate().filter(|(other, row)| *other == index || is_same_step(row)) {
        row.mark = row.mark.map(|_| Mark::of([]));
    }
    let total = |sheet: &Sheet| sheet.total().map_or(0.0, |total| as_float(total.score));
    hundredths(total(&fixed) - total(sheet))
}
