//! The results on readiness-v2 as a report.

use super::arithmetic::{Rating, ReadinessSheet, as_float};
use super::{Observer, gains, observers, protocol_story, sheet, story};
use crate::cassette::{Meta, Persona};
use crate::formats::shorten;
use crate::report::{
    Finding, PersonaStage, ReadinessCheck, ReadinessReport, Source, Stage, StageReport, Status,
    VerdictReport, hundredths,
};
use crate::score::results::Results;
use crate::site::{Parsed, Site, Unavailable};

fn figures(rating: Option<Rating>) -> (Option<f64>, Status) {
    (
        rating.map(|rating| hundredths(as_float(rating.score))),
        rating.map_or(Status::Skipped, |rating| rating.status),
    )
}

pub(crate) fn report(
    site: &Site,
    results: &Results,
    meta: &Meta,
    parsed: &Parsed,
) -> ReadinessReport {
    let sheet = sheet(results, meta);
    let checks = observers()
        .filter(|observer| match observer.persona {
            Persona::Scanner => true,
            Persona::Protocol => site.protocol.is_some(),
            shopper => site.journey(shopper).is_some(),
        })
        .map(|observer| check_report(observer, results, &sheet, parsed));
    let not_a_shop =
        site.shop_sign().err().filter(Unavailable::is_absent).map(
            |_| "The site is not a shop, so the checks on products, feeds and UCP are skipped.",
        );
    let no_journey = (site.journeys.is_empty() && not_a_shop.is_none()).then_some(
        "No journey was recorded, so cart, checkout, payment, refund and auth are not scored; record with --journey.",
    );
    ReadinessReport {
        score: sheet.score(),
        status: sheet.total().map_or(Status::Error, |total| total.status),
        notes: not_a_shop.into_iter().chain(no_journey).collect(),
        stages: Stage::ALL
            .map(|stage| stage_report(site, &sheet, stage))
            .into(),
        checks: checks.collect(),
        journeys: site
            .journeys
            .iter()
            .filter(|_| not_a_shop.is_none() && !site.is_api_only())
            .map(|journey| story::of(journey, parsed))
            .chain(site.protocol.iter().map(protocol_story::of))
            .collect(),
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

fn check_report(
    observer: Observer,
    results: &Results,
    sheet: &ReadinessSheet,
    parsed: &Parsed,
) -> ReadinessCheck {
    let verdict = &results[&observer.key()].verdict;
    let gain = gains::of(observer, results, sheet);
    let rating = sheet.rows[&observer.key()].rating;
    let (score, status) = figures(rating);
    let findings = verdict.faults.iter().map(|fault| Finding {
        severity: fault.severity,
        message: shorten(&fault.message, 400),
        sources: Source::all(&fault.cites, parsed),
    });
    ReadinessCheck {
        id: observer.entry.check.id,
        stage: observer.entry.stage,
        persona: observer.persona,
        advisory: observer.entry.is_advisory,
        score,
        status,
        findings: findings.collect(),
        reason: rating.is_none().then(|| shorten(&verdict.evidence, 400)),
        sources: Source::all(&verdict.cites, parsed),
        gain: gain.points,
        hides_later_steps: gain.hides_later_steps,
        blocked_by: verdict.blocked_by,
    }
}

fn stage_report(site: &Site, sheet: &ReadinessSheet, stage: Stage) -> StageReport {
    let for_persona = |persona| {
        let (score, status) = figures(sheet.stage_for(stage, persona));
        PersonaStage {
            persona,
            score,
            status,
        }
    };
    let (score, status) = figures(sheet.stage(stage));
    StageReport {
        id: stage,
        name: stage.name(),
        weight: stage.weight(),
        score,
        status,
        personas: Persona::ALL
            .into_iter()
            .filter(|persona| *persona != Persona::Protocol || site.protocol.is_some())
            .map(for_persona)
            .collect(),
    }
}
