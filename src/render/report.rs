//! A report for the terminal.

use std::fmt;

use super::outline::{Meter, ReportOutline, Walk};
use super::pages::{FailingCheck, FaultRemark, first_quotation};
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
        let outline = ReportOutline::of(self);
        let label = self.label.as_deref().unwrap_or_default();
        let title = format!("{}   {}   {label}", self.ari.url, self.ari.scanned_at);
        let alert = |tone, text: &str| style.paint(tone, format!("! {}", plain(text)));
        let mut head = vec![plain(&title)];
        head.extend(outline.shut_outs.iter().map(|text| alert(Tone::Bad, text)));
        head.extend(outline.warnings.iter().map(|text| alert(Tone::Fair, text)));
        let walks = outline.walks.iter().flat_map(Walk::sentences);
        let mut sections = vec![
            head,
            self.scores_as_text(&outline, style),
            self.meters_as_text(&outline, style),
            fixes_as_text(&outline, style),
            walks.map(|told| plain(&told)).collect(),
            pages_as_text(&outline, style),
        ];
        if style.is_verbose {
            sections.push(self.levels_as_text(&outline));
            sections.push(self.checks_as_text(style));
        }
        sections.retain(|section| !section.is_empty());
        join(sections.join(&String::new()))
    }

    fn scores_as_text(&self, outline: &ReportOutline<'_>, style: TextStyle) -> Vec<String> {
        let (ari, readiness) = (&self.ari, &self.readiness);
        let scores = [
            format!(
                "ARI-100       {:>3}   {} {}   {} {}   coverage {}%",
                ari.score,
                ari.grade,
                ari.grade_label,
                ari.level,
                ari.level.name(),
                ari.coverage
            ),
            format!(
                "readiness-v2  {:>3}   {}",
                or_dash(readiness.score),
                Outcome::from(readiness.status).in_words()
            ),
        ];
        let notes =
            (outline.next_level().into_iter()).chain(outline.readiness_notes.iter().cloned());
        (scores
            .into_iter()
            .map(|line| style.paint(Tone::Title, line)))
        .chain(notes.map(|note| style.paint(Tone::Quiet, note)))
        .collect()
    }

    /// The domains of ARI-100 on the left, and the stages of readiness-v2 on the right.
    fn meters_as_text(&self, outline: &ReportOutline<'_>, style: TextStyle) -> Vec<String> {
        let bonus = format!("+{}", self.ari.bonus);
        let left = (outline.domains.iter().map(|domain| bar(domain, style)))
            .chain([format!("{:<NAME_WIDTH$}{bonus:>15}", "Bonus")]);
        let mut right = outline.stages.iter().map(|(stage, _)| bar(stage, style));
        left.map(|domain| format!("{domain}   {}", right.next().unwrap_or_default()))
            .chain([style.paint(Tone::Quiet, self.side_figures())])
            .collect()
    }

    fn levels_as_text(&self, outline: &ReportOutline<'_>) -> Vec<String> {
        let levels = outline.levels.iter().map(|rung| {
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

/// The lines under a fix's heading: the evidence, the bytes, and the remarks.
fn advice_as_text(
    evidence: &str,
    quotation: Option<String>,
    remarks: &[FaultRemark<'_>],
    style: TextStyle,
) -> Vec<String> {
    let brief = |text: &str| {
        let most = if style.is_verbose {
            usize::MAX
        } else {
            EVIDENCE_CHARS
        };
        plain(&shorten(text, most))
    };
    let lines = [
        Some(brief(&sentence(evidence))),
        quotation.map(|quotation| style.paint(Tone::Quiet, brief(&quotation))),
    ];
    let indented = lines
        .into_iter()
        .flatten()
        .chain(remarks.iter().map(|remark| plain(&remark.to_string())))
        .map(|line| format!("     {line}"));
    indented.collect()
}

fn fixes_as_text(outline: &ReportOutline<'_>, style: TextStyle) -> Vec<String> {
    let fixes = &outline.fixes;
    if fixes.is_empty() {
        return vec![style.paint(Tone::Title, &outline.no_fixes)];
    }
    let shown = style.limit(FIXES_SHOWN);
    let mut heading = "Fix first".to_owned();
    heading.extend(
        (fixes.len() > shown)
            .then(|| format!(" ({} in all; --verbose shows every check)", fixes.len())),
    );
    let mut lines = vec![style.paint(Tone::Title, heading)];
    for (index, fix) in fixes.iter().take(shown).enumerate() {
        lines.push(format!(
            "{:>3}. {} ({})   {}",
            index + 1,
            fix.title,
            fix.id,
            style.paint(Tone::Good, fix.gain_in_words())
        ));
        let quotation = first_quotation(fix.sources.iter().copied());
        lines.extend(advice_as_text(
            &fix.evidence,
            quotation,
            &[FaultRemark::Fix(fix.action)],
            style,
        ));
    }
    lines
}

fn pages_as_text(outline: &ReportOutline<'_>, style: TextStyle) -> Vec<String> {
    let pages = &outline.pages;
    let mut lines = vec![style.paint(Tone::Title, pages.tally())];
    lines.extend(pages.rest_note().map(str::to_owned));
    lines.extend(pages.notes().iter().map(|note| plain(note)));
    let shown = style.limit(PAGE_FAULTS_SHOWN);
    let faults = pages.faults.iter().take(shown);
    lines.extend(faults.flat_map(|fault| fault_as_text(fault, style)));
    lines.extend(and_more(pages.faults.len(), shown));
    lines
}

/// A brief text quotes the worst template, and a verbose one quotes each.
fn fault_as_text(fault: &FailingCheck<'_>, style: TextStyle) -> Vec<String> {
    let state = if fault.is_accepted() {
        style.paint(Tone::Quiet, "accepted")
    } else {
        style.paint(Outcome::from(fault.state()), words::state(fault.state()))
    };
    let mut lines = vec![format!("  {state}: {} ({})", fault.title, fault.id)];
    if !style.is_verbose {
        lines.push(format!("     on {}", plain(&fault.places())));
        lines.extend(advice_as_text(
            &fault.example().evidence,
            fault.quotation(),
            &fault.remarks(),
            style,
        ));
        return lines;
    }
    for spot in &fault.spots {
        let state = words::state(spot.row.result);
        lines.push(format!("     {state} on {}", plain(&spot.place())));
        let quotation = spot.row.sources.first().map(Source::quotation);
        lines.extend(advice_as_text(&spot.row.evidence, quotation, &[], style));
        // The evidence names a lone item already.
        if let items @ [_, _, ..] = &spot.row.items[..] {
            let line =
                |item: &FaultItem| format!("       - {} (at {})", item.message, item.at.place());
            lines.extend(items.iter().map(|item| plain(&line(item))));
        }
    }
    let remarks = fault.remarks();
    lines.extend(
        remarks
            .iter()
            .map(|remark| format!("     {}", plain(&remark.to_string()))),
    );
    lines
}

fn and_more(all: usize, shown: usize) -> Option<String> {
    (all > shown).then(|| format!("  and {} more; --verbose lists them", all - shown))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_text(TextStyle::default()))
    }
}
