//! What a report says. Every format follows the order of these fields.

use super::pages::PagesView;
use super::tasks::Task;
use super::{Tone, words};
use crate::cassette::{JourneyVerdict, Persona};
use crate::diff::Outcome;
use crate::formats::prose::{count, list};
use crate::report::{Level, Report, Rung, StageReport, VerdictReport};
use crate::score::advice::{self, Urgency};

pub(super) struct ReportView<'a> {
    /// What shuts agents out, whatever the scores.
    pub shut_outs: Vec<String>,
    /// What to know before trusting the scores.
    pub warnings: Vec<&'a str>,
    /// What explains the score on readiness-v2.
    pub readiness_notes: Vec<String>,
    pub domains: Vec<Meter>,
    /// The stages that a shop has, and that were recorded.
    pub stages: Vec<(Meter, &'a StageReport)>,
    pub levels: Vec<&'a Rung>,
    pub fixes: Vec<Task<'a>>,
    /// The checks for what the site doesn't have.
    pub optional: Vec<Task<'a>>,
    /// What "Fix first" says when it lists nothing.
    pub no_fixes: String,
    pub walks: Vec<Walk<'a>>,
    pub pages: PagesView<'a>,
}

/// A named score out of 100.
pub(super) struct Meter {
    pub name: &'static str,
    pub score: Option<f64>,
}

/// One persona's story, with a model's verdict on it.
pub(super) struct Walk<'a> {
    pub persona: Persona,
    pub story: Option<&'a str>,
    pub verdict: Option<&'a VerdictReport>,
}

impl<'a> ReportView<'a> {
    pub fn of(report: &'a Report) -> Self {
        let pages = PagesView::of(report);
        let mut shut_outs = advice::shut_outs(report);
        let warnings = (report.warnings.iter())
            .filter(|warning| !shut_outs.contains(warning))
            .map(String::as_str)
            .collect();
        shut_outs.extend(pages.shut_outs());
        let (optional, fixes) = (Task::all(report, &pages).into_iter())
            .partition(|task| task.urgency == Urgency::Optional);
        let domains = report.ari.domains.iter().map(|domain| Meter {
            name: advice::domain_name(domain.id, domain.name, advice::site_kind(report)),
            score: domain.score,
        });
        Self {
            shut_outs,
            warnings,
            readiness_notes: if report.may_be_shop {
                readiness_notes(report)
            } else {
                Vec::new()
            },
            domains: domains.collect(),
            stages: if report.may_be_shop {
                stages(report)
            } else {
                Vec::new()
            },
            levels: (report.ari.levels.iter())
                .filter(|rung| rung.level < Level::L5 || rung.met || report.may_be_shop)
                .collect(),
            fixes,
            optional,
            no_fixes: no_fixes(report, &pages),
            walks: walks(report),
            pages,
        }
    }

    /// One sentence on the optional checks, with their ids.
    pub fn optional_note(&self) -> Option<String> {
        let ids: Vec<&str> = self.optional.iter().map(|task| task.id).collect();
        (!ids.is_empty()).then(|| {
            format!(
                "Optional, since the site has no such thing: {}.",
                list(&ids)
            )
        })
    }

    /// What the lowest level that is not met asks for.
    pub fn next_level(&self) -> Option<String> {
        let rung = self.levels.iter().find(|rung| !rung.met)?;
        // No level is below L0, so what L0 asks for stands in the way of L1.
        let level = rung.level.max(Level::L1);
        Some(format!("Level {level} needs {}.", rung.requirement))
    }
}

fn readiness_notes(report: &Report) -> Vec<String> {
    let readiness = &report.readiness;
    let caps = readiness.verdicts.iter().filter_map(|stored| {
        Some(format!(
            "A model's verdict holds the {}'s stages to {} at most; see the journey below.",
            stored.persona,
            cap(stored.verdict)?
        ))
    });
    let notes = readiness.notes.iter().map(ToString::to_string);
    notes.chain(caps).collect()
}

/// The most that a stage can score under this verdict.
fn cap(verdict: JourneyVerdict) -> Option<u32> {
    match verdict {
        JourneyVerdict::Achieved => None,
        JourneyVerdict::Partial => Some(75),
        JourneyVerdict::NotAchieved => Some(50),
    }
}

fn stages(report: &Report) -> Vec<(Meter, &StageReport)> {
    let has_journey = !report.readiness.journeys.is_empty();
    let shown =
        (report.readiness.stages.iter()).filter(|stage| stage.score.is_some() || has_journey);
    let meter = |stage: &StageReport| Meter {
        name: stage.name,
        score: stage.score.map(f64::floor),
    };
    shown.map(|stage| (meter(stage), stage)).collect()
}

fn no_fixes(report: &Report, pages: &PagesView<'_>) -> String {
    let rows = advice::rows(report);
    let remarks = rows.iter().filter(|row| row.has_remarks()).count();
    let accepted = rows
        .iter()
        .filter(|row| row.is_open() && row.accepted.is_some());
    let accepted = accepted.count() + pages.faults.len() - pages.open_faults().count();
    let rest: Vec<String> = [(accepted, "accepted failure"), (remarks, "minor finding")]
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, noun)| count(number, noun))
        .collect();
    if rest.is_empty() {
        "Nothing to fix.".to_owned()
    } else {
        format!("Nothing to fix. That leaves {}.", rest.join(" and "))
    }
}

fn walks(report: &Report) -> Vec<Walk<'_>> {
    let readiness = &report.readiness;
    let walks = Persona::WALKERS.into_iter().map(|persona| Walk {
        persona,
        story: (readiness.journeys.iter())
            .find(|journey| journey.persona == persona)
            .map(|journey| journey.story.as_str()),
        verdict: (readiness.verdicts.iter()).find(|verdict| verdict.persona == persona),
    });
    walks
        .filter(|walk| walk.story.is_some() || walk.verdict.is_some())
        .collect()
}

impl Report {
    /// What stands beside the score on ARI-100: its grade, its level and its coverage.
    pub(super) fn ari_standing(&self) -> [String; 3] {
        let ari = &self.ari;
        [
            format!("{} {}", ari.grade, ari.grade_label),
            format!("{} {}", ari.level, ari.level.name()),
            format!("coverage {}%", ari.coverage),
        ]
    }

    /// The two figures that ARI-100 gives beside its score.
    pub(super) fn side_figures(&self) -> String {
        let told = |figure: Option<u32>| {
            figure.map_or("unknown".to_owned(), |figure| format!("{figure}%"))
        };
        format!(
            "Access for crawlers is {}, and the home page's accessibility is {}.",
            told(self.ari.access_score),
            told(self.ari.a11y_score)
        )
    }

    /// Whether the two domains that not every site has are scored, and why.
    pub(super) fn gates_in_words(&self) -> impl Iterator<Item = String> {
        self.ari.gates.iter().map(|gate| {
            let standing = match gate.applies {
                Some(true) => "are left out",
                Some(false) => "count",
                None => "are inconclusive",
            };
            words::sentence(&format!(
                "The {} checks {standing}: {}",
                gate.id, gate.evidence
            ))
        })
    }
}

impl Meter {
    pub fn tone(&self) -> Tone {
        Tone::of_score(self.score)
    }
}

impl Walk<'_> {
    /// The verdict, its reason, and what it does to the score.
    pub fn verdict_in_words(&self) -> Option<String> {
        let stored = self.verdict?;
        let model = stored.model.as_deref().unwrap_or("A model");
        let verdict = Outcome::Verdict(stored.verdict).in_words();
        let reason = stored.reason.as_ref().map(|reason| format!(": {reason}"));
        let effect =
            cap(stored.verdict).map(|cap| format!(" So its passing stages count {cap} at most."));
        let told = format!(
            "{model} judged the {}'s journey {verdict}{}",
            self.persona,
            reason.unwrap_or_default()
        );
        Some(words::sentence(&told) + &effect.unwrap_or_default())
    }

    pub fn sentences(&self) -> impl Iterator<Item = String> {
        self.story
            .map(str::to_owned)
            .into_iter()
            .chain(self.verdict_in_words())
    }
}
