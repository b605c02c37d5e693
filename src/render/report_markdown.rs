//! A report as Markdown.

use super::markdown::{advice, prose};
use super::outline::{Meter, ReportOutline};
use super::pages::{FailingCheck, FaultRemark, first_quotation};
use super::words::{self, sentence};
use super::{code, join, or_dash};
use crate::diff::Outcome;
use crate::report::Report;
use crate::score::advice::Row;

/// A pull request's comment has a limit on its size.
const FIXES_SHOWN: usize = 10;

impl Report {
    /// The report as Markdown, fit for a pull request.
    pub fn to_markdown(&self) -> String {
        let outline = ReportOutline::of(self);
        let mut lines = vec![format!("## Agent readiness of {}", code(&self.ari.url))];
        lines.extend((outline.shut_outs.iter()).map(|text| format!("\n> **{}**", prose(text))));
        lines.extend((outline.warnings.iter()).map(|text| format!("\n> {}", prose(text))));
        lines.extend(self.scores_as_markdown(&outline));

        lines.extend(["\n### Fix first".to_owned(), String::new()]);
        let fixes = &outline.fixes;
        lines.extend(fixes.is_empty().then(|| outline.no_fixes.clone()));
        lines.extend(fixes.iter().take(FIXES_SHOWN).map(fix_as_markdown));
        if let Some(rest) = fixes.get(FIXES_SHOWN..).filter(|rest| !rest.is_empty()) {
            let named = |fix: &Row<'_>| format!("{} ({})", advice(fix.title), code(fix.id));
            let names: Vec<String> = rest.iter().map(named).collect();
            lines.push(format!("\nAfter those: {}.", names.join("; ")));
        }

        if !outline.walks.is_empty() {
            lines.extend(["\n### The journey".to_owned(), String::new()]);
        }
        for walk in &outline.walks {
            lines.push(format!(
                "- {}",
                prose(&walk.sentences().collect::<Vec<_>>().join(" "))
            ));
        }

        let pages = &outline.pages;
        let told = [
            prose(&pages.tally()),
            pages.rest_note().map(advice).unwrap_or_default(),
            prose(&pages.notes().join(" ")),
        ];
        let told: Vec<String> = told.into_iter().filter(|text| !text.is_empty()).collect();
        lines.push(format!("\n### Pages\n\n{}", told.join(" ")));
        lines.extend((!pages.faults.is_empty()).then(String::new));
        lines.extend(pages.faults.iter().map(fault_as_markdown));
        join(lines)
    }

    fn scores_as_markdown(&self, outline: &ReportOutline<'_>) -> Vec<String> {
        let (ari, readiness) = (&self.ari, &self.readiness);
        let mut lines = vec![
            format!(
                "\n- **ARI-100: {}** · {} {} · {} {} · coverage {}%. {}",
                ari.score,
                ari.grade,
                ari.grade_label,
                ari.level,
                ari.level.name(),
                ari.coverage,
                outline.next_level().unwrap_or_default()
            ),
            format!(
                "- **readiness-v2: {}** · {}. {}",
                or_dash(readiness.score),
                Outcome::from(readiness.status).in_words(),
                outline.readiness_notes.join(" ")
            ),
            "\n| ARI-100 | Score | readiness-v2 | Score |\n|---|--:|---|--:|".to_owned(),
        ];
        let cells = |meter: &Meter| format!("{} | {}", meter.name, or_dash(meter.score));
        let left = (outline.domains.iter().map(cells)).chain([format!("Bonus | +{}", ari.bonus)]);
        let mut right = outline.stages.iter().map(|(stage, _)| cells(stage));
        lines.extend(left.map(|domain| {
            format!(
                "| {domain} | {} |",
                right.next().unwrap_or_else(|| "|".to_owned())
            )
        }));
        lines.push(format!("\n{}", self.side_figures()));
        lines
    }
}

/// The items under a fix's heading: the evidence, the bytes, and the remarks.
fn advice_lines(evidence: &str, quotation: Option<String>, remarks: &[FaultRemark<'_>]) -> String {
    let remarks = remarks.iter().map(|remark| match remark {
        FaultRemark::Fix(action) => format!("Fix: {}", advice(action)),
        _ => prose(&remark.to_string()),
    });
    std::iter::once(prose(&sentence(evidence)))
        .chain(quotation.as_deref().map(code))
        .chain(remarks)
        .flat_map(|line| ["\n   - ".to_owned(), line])
        .collect()
}

fn fix_as_markdown(fix: &Row<'_>) -> String {
    let quotation = first_quotation(fix.sources.iter().copied());
    format!(
        "1. **{}** ({}): {}{}",
        advice(fix.title),
        code(fix.id),
        fix.gain_in_words(),
        advice_lines(&fix.evidence, quotation, &[FaultRemark::Fix(fix.action)])
    )
}

fn fault_as_markdown(fault: &FailingCheck<'_>) -> String {
    format!(
        "- **{}** ({}): {} on {}.{}",
        advice(fault.title),
        code(fault.id),
        words::state(fault.state()),
        prose(&fault.places()),
        advice_lines(
            &fault.example().evidence,
            fault.quotation(),
            &fault.remarks()
        )
    )
}
