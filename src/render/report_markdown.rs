//! A report as Markdown.

use super::markdown::{advice, prose};
use super::pages::FailingCheck;
use super::report_view::{Meter, ReportView};
use super::tasks::{Remark, Task};
use super::words::{self, sentence};
use super::{code, join, or_dash};
use crate::diff::Outcome;
use crate::report::Report;

/// A pull request's comment has a limit on its size.
const FIXES_SHOWN: usize = 10;

impl Report {
    /// The report as Markdown, fit for a pull request.
    pub fn to_markdown(&self) -> String {
        let view = ReportView::of(self);
        let mut lines = vec![format!("## Agent readiness of {}", code(&self.ari.url))];
        lines.extend((view.shut_outs.iter()).map(|text| format!("\n> **{}**", prose(text))));
        lines.extend((view.warnings.iter()).map(|text| format!("\n> {}", prose(text))));
        lines.extend(self.scores_as_markdown(&view));

        lines.extend(["\n### Fix first".to_owned(), String::new()]);
        let fixes = &view.fixes;
        lines.extend(fixes.is_empty().then(|| view.no_fixes.clone()));
        lines.extend(fixes.iter().take(FIXES_SHOWN).map(fix_as_markdown));
        if let Some(rest) = fixes.get(FIXES_SHOWN..).filter(|rest| !rest.is_empty()) {
            let named = |fix: &Task<'_>| format!("{} ({})", advice(fix.title), code(fix.id));
            let names: Vec<String> = rest.iter().map(named).collect();
            lines.push(format!("\nAfter those: {}.", names.join("; ")));
        }

        lines.extend(view.optional_note().map(|note| format!("\n{note}")));

        if !view.walks.is_empty() {
            lines.extend(["\n### The journey".to_owned(), String::new()]);
        }
        for walk in &view.walks {
            lines.push(format!(
                "- {}",
                prose(&walk.sentences().collect::<Vec<_>>().join(" "))
            ));
        }

        let pages = &view.pages;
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

    fn scores_as_markdown(&self, view: &ReportView<'_>) -> Vec<String> {
        let ari = &self.ari;
        let readiness = &self.readiness;
        let mut lines = vec![format!(
            "\n- **ARI-100: {}** · {}. {}",
            ari.score,
            self.ari_standing().join(" · "),
            view.next_level().unwrap_or_default()
        )];
        if self.may_be_shop {
            lines.push(format!(
                "- **readiness-v2: {}** · {}. {}",
                or_dash(readiness.score),
                Outcome::from(readiness.status).in_words(),
                view.readiness_notes.join(" ")
            ));
            lines
                .push("\n| ARI-100 | Score | readiness-v2 | Score |\n|---|--:|---|--:|".to_owned());
        } else {
            lines.push("\n| ARI-100 | Score |\n|---|--:|".to_owned());
        }
        let cells = |meter: &Meter| format!("{} | {} |", meter.name, or_dash(meter.score));
        let left = (view.domains.iter().map(cells)).chain([format!("Bonus | +{} |", ari.bonus)]);
        let mut right = view.stages.iter().map(|(stage, _)| cells(stage));
        lines.extend(left.map(|domain| format!("| {domain} {}", right.next().unwrap_or_default())));
        lines.push(format!("\n{}", self.side_figures()));
        lines
    }
}

/// The items under a heading.
fn details(lines: impl IntoIterator<Item = String>, remarks: &[Remark<'_>]) -> String {
    let remarks = remarks.iter().map(|remark| {
        let text = if remark.is_ours {
            advice(remark.text)
        } else {
            prose(remark.text)
        };
        format!("{}: {text}", remark.label)
    });
    let lines = lines.into_iter().chain(remarks);
    lines
        .flat_map(|line| ["\n   - ".to_owned(), line])
        .collect()
}

fn fix_as_markdown(fix: &Task<'_>) -> String {
    let quotation = fix.source.map(|source| code(&source.quotation()));
    let evidence = std::iter::once(prose(&sentence(&fix.evidence))).chain(quotation);
    format!(
        "1. **{}** ({}): {}{}",
        advice(&fix.heading()),
        code(fix.id),
        prose(&fix.stake),
        details(evidence, &fix.remarks)
    )
}

fn fault_as_markdown(fault: &FailingCheck<'_>) -> String {
    format!(
        "- **{}** ({}): {} in {}.{}",
        advice(fault.title),
        code(fault.id),
        words::state(fault.state()),
        prose(&fault.places()),
        details([], &fault.team_remarks())
    )
}
