//! Both rubrics' checks in one shape, and their fixes in order.

use std::collections::HashSet;

use super::catalog::{action, why};
use super::urgency::{SHUT_OUTS, Urgency, fault_of};
use super::wording::{self, SiteKind, Wording, domain_name, is_about_selling};
use crate::cassette::Persona;
use crate::checks::commerce::buying::SITE_SEARCH;
use crate::checks::pages::links::LISTED;
use crate::report::outcome::Outcome;
use crate::report::{AriCheck, AriReport, ReadinessCheck, Report, Rubric, Source, State, Status};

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
    /// The id that stands for all the checks that see its fault.
    pub fault: &'static str,
    /// What its rubric's score rises by when this check alone is mended.
    pub gain: f64,
    /// No shopper got past it, so its gain holds only if the later steps then work.
    pub hides_later_steps: bool,
    /// Why the team accepts its failure, if it does.
    pub accepted: Option<&'a str>,
    /// It has nothing to say, because the site is no shop.
    pub is_for_shops_only: bool,
    /// The site has what it is about, or needs that.
    is_needed: bool,
    has_findings: bool,
    /// The earlier step whose failure this one only passes on.
    blocked_by: Option<&'static str>,
}

impl Row<'_> {
    pub fn urgency(&self) -> Urgency {
        Urgency::of_check(self.id, self.state, self.is_needed)
    }

    /// Its place in `SHUT_OUTS`, if it fails and is there.
    fn shut_out(&self) -> Option<usize> {
        match self.urgency() {
            Urgency::ShutOut(way) if self.blocked_by.is_none() => Some(way),
            _ => None,
        }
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
    if report.may_be_shop {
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
        // A sitemap with no entries lacks more than their dates.
        let is_of_entries = ["sitemap-lastmod", "sitemap-segmented"].contains(&check.id);
        let mended = if is_of_entries && report.has_empty_sitemap {
            LISTED.id
        } else {
            check.id
        };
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
            action: wording::fitting_fix(mended, check.result.into(), &check.sources)
                .unwrap_or(action(mended)),
            fault: fault_of(mended),
            gain: fix.map_or(0.0, |fix| fix.gain),
            hides_later_steps: false,
            accepted: report.accepted.get(check.id).map(String::as_str),
            is_for_shops_only: is_about_selling(check.id)
                && check.result == State::NotApplicable
                && !report.may_be_shop,
            // A shop needs a search, and so does a site whose form leads nowhere.
            is_needed: wording::server_error(&check.sources).is_some()
                || (check.id == SITE_SEARCH.id
                    && (report.may_be_shop
                        || check.sources.iter().any(|source| source.line.is_some()))),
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
        action: wording::fitting_fix(check.id, check.status.into(), check.telling_sources())
            .unwrap_or(action),
        fault: fault_of(check.id),
        gain: check.gain,
        hides_later_steps: check.hides_later_steps,
        accepted: report.accepted.get(check.id).map(String::as_str),
        is_for_shops_only: false,
        is_needed: true,
        has_findings: !check.findings.is_empty(),
        blocked_by: check.blocked_by,
    };
    if report.may_be_shop {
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

/// The checks that don't pass, from the most urgent, and each fault once. One that fails only because another's file
/// is missing is left to that one. readiness-v2 tells a site that is no shop nothing that ARI-100 doesn't.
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
    rows.extend(readiness_rows(report).filter(|_| report.may_be_shop));
    let mut fixes = by_gain(rows.into_iter().filter(Row::is_open));
    fixes.sort_by_key(Row::urgency);
    // Until home is served, nothing shows what else is wrong.
    if report.home_warning.is_some() && fixes.first().and_then(Row::shut_out) == Some(0) {
        fixes.sort_by_key(|fix| (fix.urgency(), fix.id != "status-200"));
        fixes.truncate(1);
    }
    let mut seen = HashSet::new();
    fixes.retain(|fix| {
        let broken_url = wording::server_error(fix.sources.iter().copied());
        let fault = broken_url.map_or(fix.fault, |source| &source.url);
        seen.insert((fault, fix.persona == Persona::Protocol))
    });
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
