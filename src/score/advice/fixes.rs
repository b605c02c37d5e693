//! Both rubrics' checks in one shape, and their fixes in order of gain.

use std::collections::HashSet;

use super::catalog::{action, why};
use super::wording::{SiteKind, Wording, domain_name, is_about_selling};
use crate::cassette::Persona;
use crate::report::outcome::Outcome;
use crate::report::{AriCheck, AriReport, ReadinessCheck, Report, Rubric, Source, State, Status};

/// The ways to shut agents out, and the checks whose failure shows each. They come before any other fix.
const SHUT_OUTS: [(&str, &[&str]); 4] = [
    (
        "Agents don't get the home page",
        &["status-200", "no-captcha", "no-gate"],
    ),
    ("The site is hidden from search", &["indexable"]),
    (
        "The site is closed to crawlers",
        &[
            "no-blanket-disallow",
            "ai-search-bots",
            "ai-user-agents",
            "search-engines",
            "no-edge-block",
        ],
    ),
    (
        "The shop can't sell to an agent",
        &[
            "add-to-cart",
            "journey.discovery",
            "journey.cart",
            "journey.checkout",
            "journey.payment",
        ],
    ),
];

/// A check of either rubric.
pub(crate) struct Row<'a> {
    pub id: &'static str,
    pub rubric: &'static str,
    /// Its id, with its persona or that it is advisory.
    pub name: String,
    pub title: &'static str,
    /// The name of its domain or its stage.
    pub group: &'static str,
    pub persona: Persona,
    pub is_advisory: bool,
    pub state: Outcome,
    pub evidence: String,
    pub sources: Vec<&'a Source>,
    /// Why agents care. It may be empty.
    pub why: &'static str,
    pub action: &'static str,
    /// What its rubric's score rises by when this check alone is mended.
    pub gain: f64,
    /// No shopper got past it, so its gain holds only if the later steps then work.
    pub hides_later_steps: bool,
    /// Why the team accepts its failure, if it does.
    pub accepted: Option<&'a str>,
    /// It has nothing to say, because the site is no shop.
    pub is_for_shops_only: bool,
    has_findings: bool,
    /// The earlier step whose failure this one only passes on.
    blocked_by: Option<&'static str>,
}

impl Row<'_> {
    /// Its place in `SHUT_OUTS`, if it fails and is there.
    fn shut_out(&self) -> Option<usize> {
        let way = SHUT_OUTS.iter().position(|(_, ids)| ids.contains(&self.id));
        way.filter(|_| self.state.is_failure() && self.blocked_by.is_none())
    }

    pub fn is_open(&self) -> bool {
        self.state.is_faulty()
    }

    /// It passes, with findings that are too small to warn of.
    pub fn has_remarks(&self) -> bool {
        self.has_findings && !self.is_open()
    }
}

pub(crate) fn site_kind(report: &Report) -> SiteKind {
    if report.may_be_shop() {
        SiteKind::MaybeShop
    } else {
        SiteKind::NoShop
    }
}

fn ari_rows(report: &Report) -> impl Iterator<Item = Row<'_>> {
    let ari = &report.ari;
    ari.checks.iter().map(move |check| {
        let fix = ari.fixes.iter().find(|fix| fix.id == check.id);
        let domain = ari.domains.iter().find(|domain| domain.id == check.domain);
        Row {
            id: check.id,
            rubric: Rubric::Ari.title(),
            name: check.id.to_owned(),
            title: check.title,
            group: domain.map_or(check.domain, |domain| {
                domain_name(domain.id, domain.name, site_kind(report))
            }),
            persona: Persona::Scanner,
            is_advisory: false,
            state: check.result.into(),
            evidence: check.evidence.clone(),
            sources: check.sources.iter().collect(),
            why: why(check.id),
            action: action(check.id),
            gain: fix.map_or(0.0, |fix| fix.gain),
            hides_later_steps: false,
            accepted: report.accepted.get(check.id).map(String::as_str),
            is_for_shops_only: is_about_selling(check.id)
                && check.result == State::NotApplicable
                && !report.may_be_shop(),
            has_findings: false,
            blocked_by: blocker(ari, check),
        }
    })
}

/// A cart that fails also fails the guest checkout, on the same evidence. Only the cart needs mending then.
fn blocker(ari: &AriReport, check: &AriCheck) -> Option<&'static str> {
    let cart = ari
        .check("add-to-cart")
        .filter(|_| check.id == "guest-checkout")?;
    (cart.result == State::Fail && cart.sources == check.sources).then_some(cart.id)
}

fn readiness_row<'a>(report: &'a Report, check: &'a ReadinessCheck) -> Row<'a> {
    let note = if check.advisory {
        " (advisory)".to_owned()
    } else if check.persona != Persona::Scanner {
        format!(" ({})", check.persona)
    } else {
        String::new()
    };
    let Wording { title, why, action } = Wording::of(check.id, check.persona, site_kind(report));
    let row = Row {
        id: check.id,
        rubric: Rubric::Readiness.title(),
        name: format!("{}{note}", check.id),
        title,
        group: check.stage.name(),
        persona: check.persona,
        is_advisory: check.advisory,
        state: check.status.into(),
        evidence: check.evidence(),
        sources: check.telling_sources(),
        why,
        action,
        gain: check.gain,
        hides_later_steps: check.hides_later_steps,
        accepted: report.accepted.get(check.id).map(String::as_str),
        is_for_shops_only: false,
        has_findings: !check.findings.is_empty(),
        blocked_by: check.blocked_by,
    };
    if report.may_be_shop() {
        return row;
    }
    Row {
        group: "Reach the site",
        is_for_shops_only: check.status == Status::Skipped || (check.advisory && !row.has_findings),
        ..row
    }
}

fn readiness_rows(report: &Report) -> impl Iterator<Item = Row<'_>> {
    let checks = report.readiness.checks.iter();
    checks.map(|check| readiness_row(report, check))
}

pub(crate) fn rows(report: &Report) -> Vec<Row<'_>> {
    ari_rows(report).chain(readiness_rows(report)).collect()
}

/// One for each check, with the greatest gain first. A step that wasn't reached has nothing of its own to mend.
fn by_gain<'a>(rows: impl Iterator<Item = Row<'a>>) -> Vec<Row<'a>> {
    let mut fixes: Vec<Row<'a>> = rows
        .filter(|row| !row.is_advisory && row.blocked_by.is_none() && row.accepted.is_none())
        .collect();
    // Of the personas that share a step, the one that fared worst speaks for it.
    fixes.sort_by(|a, b| {
        (b.gain.total_cmp(&a.gain)).then(b.state.is_failure().cmp(&a.state.is_failure()))
    });
    let mut seen = HashSet::new();
    fixes.retain(|row| seen.insert((row.id, row.action)));
    fixes
}

/// All that would raise the readiness-v2 score, minor findings included.
pub(crate) fn readiness_fixes(report: &Report) -> Vec<Row<'_>> {
    by_gain(readiness_rows(report).filter(|row| row.is_open() || row.gain > 0.0))
}

/// Both rubrics' checks that don't pass. One that fails only because another's file is missing is left to that one.
pub(crate) fn fixes(report: &Report) -> Vec<Row<'_>> {
    let ari = &report.ari;
    let mut rows: Vec<_> = ari_rows(report)
        .filter(|row| {
            ari.check(row.id)
                .is_none_or(|check| check.follows.is_none())
        })
        .collect();
    // Under the ceiling many gain nothing, and then the report's own order, by weight, decides.
    rows.sort_by_key(|row| ari.fixes.iter().position(|fix| fix.id == row.id));
    rows.extend(readiness_rows(report));
    let mut fixes = by_gain(rows.into_iter().filter(Row::is_open));
    fixes.sort_by_key(|fix| fix.shut_out().unwrap_or(SHUT_OUTS.len()));
    fixes
}

/// What shuts agents out, whatever the grade: one sentence for each way.
pub(crate) fn shut_outs(report: &Report) -> Vec<String> {
    let rows = rows(report);
    // Whatever else fails then follows from home, and its warning has the advice on credentials.
    if let Some(warning) = &report.home_warning
        && rows.iter().any(|row| row.shut_out() == Some(0))
    {
        return vec![warning.clone()];
    }
    let told = SHUT_OUTS
        .iter()
        .enumerate()
        .filter_map(|(way, (headline, _))| {
            let row = rows.iter().find(|row| row.shut_out() == Some(way))?;
            let evidence = row.evidence.trim_end_matches('.');
            let stop = if evidence.ends_with(".\"") { "" } else { "." };
            Some(format!("{headline}: {evidence}{stop}"))
        });
    told.collect()
}
