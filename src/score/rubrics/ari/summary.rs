//! The results on ARI-100 as a report.

use std::collections::BTreeMap;

use super::arithmetic::{self, AriSheet, rounded};
use super::table::FOLLOWERS;
use super::{AriEntry, DOMAINS, Domain, SIGNALS, entries};
use crate::error::{Error, ErrorKind, Result};
use crate::formats::prose::count;
use crate::formats::shorten;
use crate::report::{
    A11yCheck, A11yReport, AriCheck, AriReport, Counts, CrawlerReport, DomainReport, Fix,
    GateReport, Grade, Level, Rung, Source, State, hundredths,
};
use crate::score::results::Results;
use crate::site::crawlers::{Access, CrawlerVerdict};
use crate::site::extract::page::a11y;
use crate::site::journey::Journey;
use crate::site::{Cite, Known, Parsed, Site, UnavailableKind};

pub(crate) fn score(site: &Site, sheet: &AriSheet) -> Result<u32> {
    sheet.score().ok_or_else(|| {
        let why = site.home.last().err().map(|why| why.message);
        let why = why.as_deref().unwrap_or("no check could be decided");
        let message = format!("there is nothing to score: {why}; record the site again");
        Error::new(ErrorKind::NothingToScore, message)
    })
}

fn rungs(site: &Site, sheet: &AriSheet) -> [bool; 6] {
    let [l0, l1, l2, l3, l4, l5] =
        sheet.rungs(site.journeys.iter().any(Journey::reached_guest_checkout));
    // What a shop declares counts for nothing when a shopper was seen to fail, or was lost from sight.
    let has_failed = site.journeys.iter().any(Journey::has_failed);
    let is_unfinished = (site.journeys.iter())
        .filter_map(|journey| journey.checkout.as_ref().err())
        .any(|why| why.kind == UnavailableKind::Unrecorded);
    [l0, l1, l2, l3, l4, l5 && !has_failed && !is_unfinished]
}

pub(crate) fn level(site: &Site, sheet: &AriSheet) -> Level {
    arithmetic::level(rungs(site, sheet))
}

pub(crate) fn report(site: &Site, results: &Results, parsed: &Parsed) -> Result<AriReport> {
    let sheet = AriSheet::of(results);
    let score = score(site, &sheet)?;
    let checks = check_reports(&sheet, results, parsed);
    let access = site.access();
    let a11y_report = accessibility(site);
    let weight = |counts: fn(&Access<'_>) -> bool| {
        let counted = access.iter().filter(|access| counts(access));
        counted.map(|access| access.crawler.weight).sum::<u32>()
    };
    let tally = |state: State| checks.iter().filter(|check| check.result == state).count();
    let [pass, partial, fail] = [State::Pass, State::Partial, State::Fail].map(tally);
    let start = &site.home.url;
    Ok(AriReport {
        url: if start.path() == "/" && start.query().is_none() {
            start.origin().ascii_serialization()
        } else {
            start.to_string()
        },
        final_url: site.scope.home.to_string(),
        scanned_at: site.recorded_at.to_string(),
        engine: "ARI-100",
        score,
        core: sheet.core().unwrap_or_default(),
        bonus: sheet.bonus(),
        bonus_signals: SIGNALS
            .into_iter()
            .filter(|id| sheet.0[id].earns_bonus)
            .collect(),
        grade: Grade::of(score),
        grade_label: Grade::of(score).label(),
        level: level(site, &sheet),
        levels: Level::ALL
            .into_iter()
            .zip(rungs(site, &sheet))
            .map(|(level, met)| Rung {
                level,
                name: level.name(),
                requirement: level.requirement(),
                met,
            })
            .collect(),
        access_score: rounded(
            100 * weight(|access| access.verdict() == CrawlerVerdict::Allowed),
            weight(|access| access.is_testable()),
        ),
        a11y_score: a11y_report.score,
        a11y_report,
        gates: gate_reports(site, parsed),
        domains: domain_reports(&sheet, &checks),
        crawlers: access.iter().map(crawler_report).collect(),
        fixes: fixes(&sheet, &checks),
        counts: Counts {
            total: checks.len(),
            applicable: pass + partial + fail,
            pass,
            partial,
            fail,
            not_applicable: tally(State::NotApplicable),
            inconclusive: tally(State::Inconclusive),
        },
        coverage: sheet.coverage(),
        checks,
    })
}

fn check_reports(sheet: &AriSheet, results: &Results, parsed: &Parsed) -> Vec<AriCheck> {
    let report = |(domain, entry): (&Domain, &AriEntry)| {
        let check = entry.check;
        let verdict = &results[&entry.key()].verdict;
        let leader = FOLLOWERS.iter().find(|(leader, followers)| {
            verdict.state == State::Fail
                && followers.contains(&check.id)
                && sheet.state(leader) == State::Fail
        });
        AriCheck {
            id: check.id,
            domain: domain.id,
            weight: entry.weight,
            tier: entry.tier,
            title: check.title,
            result: verdict.state,
            points: verdict
                .state
                .half_points()
                .map(|halves| f64::from(halves) / 2.0),
            evidence: shorten(&verdict.evidence, 400),
            sources: Source::all(&verdict.cites, parsed),
            follows: leader.map(|(leader, _)| *leader),
        }
    };
    entries().map(report).collect()
}

fn domain_reports(sheet: &AriSheet, checks: &[AriCheck]) -> Vec<DomainReport> {
    let report = |(domain, tenths): (&Domain, Option<u32>)| {
        let own = || checks.iter().filter(|check| check.domain == domain.id);
        DomainReport {
            id: domain.id,
            name: domain.name,
            weight: domain.weight,
            score: tenths.map(|tenths| f64::from(tenths) / 10.0),
            passed: own().filter(|check| check.result == State::Pass).count(),
            applicable: own().filter(|check| check.points.is_some()).count(),
            total: own().count(),
        }
    };
    DOMAINS
        .iter()
        .zip(sheet.domain_tenths())
        .map(report)
        .collect()
}

fn gate_reports(site: &Site, parsed: &Parsed) -> Vec<GateReport> {
    let report = |(id, sign): (&'static str, Known<(String, Cite)>)| match sign {
        Ok((evidence, cite)) => GateReport {
            id,
            applies: Some(false),
            evidence,
            sources: Source::all(&[cite], parsed),
        },
        Err(unavailable) => GateReport {
            id,
            applies: unavailable.is_absent().then_some(true),
            sources: Source::all(&unavailable.cites, parsed),
            evidence: unavailable.message,
        },
    };
    DOMAINS
        .iter()
        .filter_map(|domain| Some((domain.id, (domain.gate?.sign)(site))))
        .map(report)
        .collect()
}

fn fixes(sheet: &AriSheet, reports: &[AriCheck]) -> Vec<Fix> {
    let fix = |entry: &AriEntry| {
        let report = reports.iter().find(|report| report.id == entry.check.id)?;
        matches!(report.result, State::Fail | State::Partial).then(|| Fix {
            id: report.id,
            domain: report.domain,
            title: report.title,
            weight: report.weight,
            result: report.result,
            evidence: report.evidence.clone(),
            recoverable: f64::from(report.weight) * (1.0 - report.points.unwrap_or_default()),
            prompt: entry.check.fix,
            gain: hundredths(sheet.gain(report.id)),
        })
    };
    let mut fixes: Vec<Fix> = entries().filter_map(|(_, entry)| fix(entry)).collect();
    fixes.sort_by(|a, b| {
        b.gain
            .total_cmp(&a.gain)
            .then(b.recoverable.total_cmp(&a.recoverable))
    });
    fixes
}

fn crawler_report(access: &Access<'_>) -> CrawlerReport {
    CrawlerReport {
        ua: access.crawler.token,
        role: access.crawler.role,
        weight: access.crawler.weight,
        status: access.fetch.answer().map(|answer| answer.status()),
        robots_allowed: access.is_allowed_by_robots,
        rule: access
            .rule
            .map(|(file, rule)| shorten(file.text()[rule.span.clone()].trim(), 200)),
        verdict: access.verdict(),
    }
}

fn accessibility(site: &Site) -> A11yReport {
    let home = site.home().into_iter();
    let audits = Vec::from_iter(home.flat_map(|home| home.page().audits()));
    let result = |audit: &a11y::Audit| match (audit.checked, audit.faults.len()) {
        (0, _) => A11yCheck {
            result: State::NotApplicable,
            note: "home has no such element".to_owned(),
        },
        (checked, 0) => A11yCheck {
            result: State::Pass,
            note: format!("{} checked", count(checked, "element")),
        },
        (checked, faults) => A11yCheck {
            result: State::Fail,
            note: format!("{} ({faults} of {checked})", audit.fault),
        },
    };
    let checks = BTreeMap::from_iter(audits.iter().map(|audit| (audit.id, result(audit))));
    let tally = |state: State| checks.values().filter(|own| own.result == state).count();
    let applicable = tally(State::Pass) + tally(State::Fail);
    A11yReport {
        score: rounded(100 * tally(State::Pass) as u32, applicable as u32),
        checks,
        applicable,
        total: a11y::RULES.len(),
    }
}
