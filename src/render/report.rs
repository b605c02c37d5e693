//! A report for the terminal, and as Markdown.

use std::fmt;

use super::markdown::{advice as advice_as_markdown, prose};
use super::outline::{Meter, ReportOutline, Walk};
use super::pages::FailingCheck;
use super::words::sentence;
use super::{TextStyle, Tone, code, join, or_dash, plain};
use crate::advice::{self, Row};
use crate::formats::shorten;
use crate::report::{Report, Source, State};

const FIXES_SHOWN: usize = 3;
const PAGE_FAULTS_SHOWN: usize = 5;
/// A pull request's comment has a limit on its size.
const MARKDOWN_FIXES_SHOWN: usize = 10;
const EVIDENCE_CHARS: usize = 140;
const BAR_WIDTH: usize = 38;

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
                readiness.status
            ),
        ];
        let notes = (outline.next_level().into_iter())
            .chain(readiness.notes.iter().map(ToString::to_string));
        (scores
            .into_iter()
            .map(|line| style.paint(Tone::Title, line)))
        .chain(notes.map(|note| style.paint(Tone::Quiet, note)))
        .collect()
    }

    /// The domains of ARI-100 on the left, and the stages of readiness-v2 on the right.
    fn meters_as_text(&self, outline: &ReportOutline<'_>, style: TextStyle) -> Vec<String> {
        let extras = format!(
            "bonus +{}, access {}, a11y {}",
            self.ari.bonus,
            or_dash(self.ari.access_score),
            or_dash(self.ari.a11y_score)
        );
        let left = (outline.domains.iter().map(|domain| bar(domain, style)))
            .chain([format!("{extras:<BAR_WIDTH$}")]);
        let mut right = outline.stages.iter().map(|(stage, _)| bar(stage, style));
        left.map(|domain| format!("{domain}   {}", right.next().unwrap_or_default()))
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

    /// Whether the two domains that not every site has are scored, and why.
    pub(super) fn gates_in_words(&self) -> impl Iterator<Item = String> {
        self.ari.gates.iter().map(|gate| {
            let standing = match gate.applies {
                Some(true) => "are left out",
                Some(false) => "count",
                None => "are undecided",
            };
            sentence(&format!(
                "The {} checks {standing}: {}",
                gate.id, gate.evidence
            ))
        })
    }

    fn checks_as_text(&self, style: TextStyle) -> Vec<String> {
        let mut lines = Vec::new();
        for row in advice::rows(self)
            .iter()
            .filter(|row| !row.is_for_shops_only)
        {
            lines.push(format!(
                "{} {}: {}",
                style.paint(row.state, format!("{:<14}", row.state.to_string())),
                row.name,
                plain(&row.evidence)
            ));
            let mut details = vec![row.title.to_owned()];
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
        lines.extend(fixes.iter().take(MARKDOWN_FIXES_SHOWN).map(fix_as_markdown));
        if let Some(rest) = fixes
            .get(MARKDOWN_FIXES_SHOWN..)
            .filter(|rest| !rest.is_empty())
        {
            let ids: Vec<String> = rest.iter().map(|fix| code(fix.id)).collect();
            lines.push(format!("\nAfter those: {}.", ids.join(", ")));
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
        let told = [vec![pages.tally()], pages.notes()].concat().join(" ");
        lines.push(format!("\n### Pages\n\n{}", prose(&told)));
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
                readiness.status,
                readiness.notes.join(" ")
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
        lines
    }
}

fn bar(meter: &Meter, style: TextStyle) -> String {
    let filled = meter.score.map_or(0, |score| (score / 10.0) as usize);
    format!(
        "{:<23}{}{} {:>4}",
        meter.name,
        style.paint(meter.tone(), "█".repeat(filled)),
        style.paint(Tone::Quiet, "·".repeat(10 - filled)),
        or_dash(meter.score)
    )
}

/// The first place that quotes something. One that doesn't adds little to the evidence.
fn first_quotation<'a>(sources: impl IntoIterator<Item = &'a Source>) -> Option<String> {
    let quoting = sources.into_iter().find(|source| source.excerpt.is_some());
    quoting.map(Source::quotation)
}

/// The lines under a fix's heading: the evidence, the bytes, and what to do.
fn advice_as_text(
    evidence: &str,
    quotation: Option<String>,
    action: &str,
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
        (!action.is_empty()).then(|| format!("Fix: {}", plain(action))),
    ];
    let indented = lines
        .into_iter()
        .flatten()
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
        lines.extend(advice_as_text(&fix.evidence, quotation, fix.action, style));
    }
    lines
}

fn pages_as_text(outline: &ReportOutline<'_>, style: TextStyle) -> Vec<String> {
    let pages = &outline.pages;
    let mut lines = vec![style.paint(Tone::Title, pages.tally())];
    lines.extend(pages.notes().iter().map(|note| plain(note)));
    let shown = style.limit(PAGE_FAULTS_SHOWN);
    for fault in pages.faults.iter().take(shown) {
        let state = style.paint(crate::diff::Outcome::from(fault.state()), fault.state());
        let accepted = fault.accepted.map(|reason| format!(", accepted: {reason}"));
        let named = format!(
            "{} ({}){}",
            fault.title,
            fault.id,
            accepted.unwrap_or_default()
        );
        lines.push(format!("  {state}: {}", plain(&named)));
        if !style.is_verbose {
            lines.push(format!("     on {}", plain(&fault.places())));
            lines.extend(advice_as_text(&fault.example().evidence, None, "", style));
            continue;
        }
        for spot in &fault.spots {
            lines.push(format!(
                "     {} on {}",
                spot.row.result,
                plain(&spot.place())
            ));
            let quotation = spot.row.sources.first().map(Source::quotation);
            lines.extend(advice_as_text(&spot.row.evidence, quotation, "", style));
        }
        lines.extend((!fault.action.is_empty()).then(|| format!("     Fix: {}", fault.action)));
    }
    if let Some(rest) = pages.faults.get(shown..).filter(|rest| !rest.is_empty()) {
        let ids: Vec<&str> = rest.iter().map(|fault| fault.id).collect();
        lines.push(plain(&format!(
            "  and {}; --verbose shows them",
            ids.join(", ")
        )));
    }
    lines
}

fn advice_lines(evidence: &str, quotation: Option<String>, action: &str) -> String {
    let lines = [
        Some(prose(&sentence(evidence))),
        quotation.map(|quotation| code(&quotation)),
        (!action.is_empty()).then(|| format!("Fix: {}", advice_as_markdown(action))),
    ];
    let items = lines
        .into_iter()
        .flatten()
        .map(|line| format!("\n   - {line}"));
    items.collect()
}

fn fix_as_markdown(fix: &Row<'_>) -> String {
    format!(
        "1. **{}** ({}): {}{}",
        advice_as_markdown(fix.title),
        code(fix.id),
        fix.gain_in_words(),
        advice_lines(
            &fix.evidence,
            first_quotation(fix.sources.iter().copied()),
            fix.action
        )
    )
}

fn fault_as_markdown(fault: &FailingCheck<'_>) -> String {
    let example = fault.example();
    let accepted = fault
        .accepted
        .map(|reason| format!(" Accepted: {}", prose(reason)));
    format!(
        "- **{}** ({}): {} on {}.{}{}",
        advice_as_markdown(fault.title),
        code(fault.id),
        fault.state(),
        prose(&fault.places()),
        accepted.unwrap_or_default(),
        advice_lines(
            &example.evidence,
            first_quotation(&example.sources),
            fault.action
        )
    )
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_text(TextStyle::default()))
    }
}
