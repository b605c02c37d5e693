//! A report for the terminal.

use std::fmt;

use super::pages::FailingCheck;
use super::report_view::{Meter, ReportView, Walk};
use super::words::{self, sentence};
use super::{TextStyle, Tone, join, or_dash, plain};
use crate::diff::Outcome;
use crate::formats::shorten;
use crate::report::{FaultItem, Report, Source, State};
use crate::score::advice;

const FIXES_SHOWN: usize = 3;
const PAGE_FAULTS_SHOWN: usize = 5;
const EVIDENCE_CHARS: usize = 140;
const NAME_WIDTH: usize = 23;

impl Report {
    /// The report on one screen, or with every check if the style is verbose.
    pub fn to_text(&self, style: TextStyle) -> String {
        let view = ReportView::of(self);
        let label = self.label.as_deref().unwrap_or_default();
        let title = format!("{}   {}   {label}", self.ari.url, self.ari.scanned_at);
        let alert = |tone, text: &str| style.paint(tone, format!("! {}", plain(text)));
        let mut head = vec![plain(&title)];
        head.extend(view.shut_outs.iter().map(|text| alert(Tone::Bad, text)));
        head.extend(view.warnings.iter().map(|text| alert(Tone::Fair, text)));
        let walks = view.walks.iter().flat_map(Walk::sentences);
        let mut sections = vec![
            head,
            self.scores_as_text(&view, style),
            self.meters_as_text(&view, style),
            fixes_as_text(&view, style),
            walks.map(|told| plain(&told)).collect(),
            pages_as_text(&view, style),
        ];
        if style.is_verbose {
            sections.push(self.levels_as_text(&view));
            sections.push(self.checks_as_text(style));
        }
        sections.retain(|section| !section.is_empty());
        join(sections.join(&String::new()))
    }

    fn scores_as_text(&self, view: &ReportView<'_>, style: TextStyle) -> Vec<String> {
        let ari = &self.ari;
        let readiness = &self.readiness;
        let scores = [
            format!(
                "ARI-100       {:>3}   {}",
                ari.score,
                self.ari_standing().join("   ")
            ),
            format!(
                "readiness-v2  {:>3}   {}",
                or_dash(readiness.score),
                Outcome::from(readiness.status).in_words()
            ),
        ];
        let notes = (view.next_level().into_iter()).chain(view.readiness_notes.iter().cloned());
        // readiness-v2 is about shopping.
        let shown = if self.may_be_shop || style.is_verbose {
            2
        } else {
            1
        };
        (scores
            .into_iter()
            .take(shown)
            .map(|line| style.paint(Tone::Title, line)))
        .chain(notes.map(|note| style.paint(Tone::Quiet, note)))
        .collect()
    }

    /// The domains of ARI-100 on the left, and the stages of readiness-v2 on the right.
    fn meters_as_text(&self, view: &ReportView<'_>, style: TextStyle) -> Vec<String> {
        let bonus = format!("+{}", self.ari.bonus);
        let left = (view.domains.iter().map(|domain| bar(domain, style)))
            .chain([format!("{:<NAME_WIDTH$}{bonus:>15}", "Bonus")]);
        let mut right = view.stages.iter().map(|(stage, _)| bar(stage, style));
        left.map(|domain| format!("{domain}   {}", right.next().unwrap_or_default()))
            .chain([style.paint(Tone::Quiet, self.side_figures())])
            .collect()
    }

    fn levels_as_text(&self, view: &ReportView<'_>) -> Vec<String> {
        let levels = view.levels.iter().map(|rung| {
            let met = if rung.met { "met" } else { "not met" };
            format!("{} {met}: {}", rung.level, rung.requirement)
        });
        self.gates_in_words()
            .map(|told| plain(&told))
            .chain(levels)
            .collect()
    }

    fn checks_as_text(&self, style: TextStyle) -> Vec<String> {
        let mut lines = Vec::new();
        for row in advice::rows(self)
            .iter()
            .filter(|row| !row.is_for_shops_only)
        {
            lines.push(format!(
                "{} {}   {}",
                style.paint(row.state, format!("{:<14}", row.state.in_words())),
                row.title,
                style.paint(Tone::Quiet, &row.name)
            ));
            let mut details = vec![sentence(&row.evidence)];
            if row.state != State::NotApplicable.into() {
                details.extend(row.sources.iter().take(3).map(|source| source.quotation()));
            }
            details.extend(row.accepted.map(|reason| format!("Accepted: {reason}")));
            details.extend(
                (row.is_open() || row.has_remarks()).then(|| format!("Fix: {}", row.action)),
            );
            let indented =
                |detail: &String| format!("{:15}{}", "", style.paint(Tone::Quiet, plain(detail)));
            lines.extend(details.iter().map(indented));
        }
        lines
    }
}

fn bar(meter: &Meter, style: TextStyle) -> String {
    let filled = meter.score.map_or(0, |score| (score / 10.0) as usize);
    format!(
        "{:<NAME_WIDTH$}{}{} {:>4}",
        meter.name,
        style.paint(meter.tone(), "█".repeat(filled)),
        style.paint(Tone::Quiet, "·".repeat(10 - filled)),
        or_dash(meter.score)
    )
}

fn fixes_as_text(view: &ReportView<'_>, style: TextStyle) -> Vec<String> {
    let fixes = &view.fixes;
    let shown = style.limit(FIXES_SHOWN);
    let heading = match fixes.len() {
        0 => view.no_fixes.clone(),
        all if all > shown => format!("Fix first ({all} in all; --verbose shows every check)"),
        _ => "Fix first".to_owned(),
    };
    let brief = |text: &str| plain(&shorten(text, style.limit(EVIDENCE_CHARS)));
    let mut lines = vec![style.paint(Tone::Title, heading)];
    for (fix, number) in fixes.iter().take(shown).zip(1..) {
        let stake = style.paint(Tone::Quiet, brief(&fix.stake));
        lines.push(format!(
            "{number:>3}. {} ({})   {stake}",
            fix.heading(),
            fix.id
        ));
        let quotation = fix
            .source
            .map(|source| style.paint(Tone::Quiet, brief(&source.quotation())));
        let remarks = fix.remarks.iter().map(|remark| plain(&remark.to_string()));
        let details = [brief(&sentence(&fix.evidence))]
            .into_iter()
            .chain(quotation)
            .chain(remarks);
        lines.extend(details.map(|line| format!("     {line}")));
    }
    lines.extend(
        view.optional_note()
            .map(|note| style.paint(Tone::Quiet, note)),
    );
    lines
}

fn pages_as_text(view: &ReportView<'_>, style: TextStyle) -> Vec<String> {
    let pages = &view.pages;
    let mut lines = vec![style.paint(Tone::Title, pages.tally())];
    lines.extend(pages.rest_note().map(str::to_owned));
    lines.extend(pages.notes().iter().map(|note| plain(note)));
    let shown = style.limit(PAGE_FAULTS_SHOWN);
    let faults = pages.faults.iter().take(shown);
    lines.extend(faults.flat_map(|fault| fault_as_text(fault, style)));
    lines.extend(and_more(pages.faults.len(), shown));
    lines
}

/// A verbose text adds each template's evidence and items.
fn fault_as_text(fault: &FailingCheck<'_>, style: TextStyle) -> Vec<String> {
    let state = if fault.is_accepted {
        style.paint(Tone::Quiet, "accepted")
    } else {
        style.paint(Outcome::from(fault.state()), words::state(fault.state()))
    };
    let mut details = Vec::from_iter(fault.team_remarks().iter().map(ToString::to_string));
    for row in fault.rows.iter().filter(|_| style.is_verbose) {
        details.push(sentence(&row.evidence));
        details.extend(row.sources.first().map(Source::quotation));
        // The evidence names a lone item already.
        if let items @ [_, _, ..] = &row.items[..] {
            let line = |item: &FaultItem| format!("  - {} (at {})", item.message, item.at.place());
            details.extend(items.iter().map(line));
        }
    }
    let heading = format!(
        "  {state}: {} ({}), in {}",
        fault.title,
        fault.id,
        plain(&fault.places())
    );
    let details = details.iter().map(|line| format!("     {}", plain(line)));
    std::iter::once(heading).chain(details).collect()
}

fn and_more(all: usize, shown: usize) -> Option<String> {
    (all > shown).then(|| format!("  and {} more; --verbose lists them", all - shown))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_text(TextStyle::default()))
    }
}
