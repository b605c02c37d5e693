//! The result on readiness-v2.

use schemars::JsonSchema;
use serde::Serialize;

use super::{JourneyReport, Severity, Source, Stage, Status};
use crate::cassette::{JourneyVerdict, Persona};

/// A site's result on readiness-v2.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReadinessReport {
    /// From 0 to 100, unless no stage was scored.
    pub score: Option<u32>,
    /// The worst stage's status, or `error` with no scored stage.
    pub status: Status,
    /// What the score leaves out, and why.
    pub notes: Vec<&'static str>,
    /// All nine stages.
    pub stages: Vec<StageReport>,
    /// The 23 checks, then each persona's journey steps.
    pub checks: Vec<ReadinessCheck>,
    /// Each persona's walk. Empty when no journey was recorded, or the site is not a shop.
    pub journeys: Vec<JourneyReport>,
    /// The model verdicts that the cassette holds.
    pub verdicts: Vec<VerdictReport>,
}

/// One stage, across personas.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct StageReport {
    /// The stage.
    pub id: Stage,
    /// Its name in words.
    pub name: &'static str,
    /// Its weight in the score.
    pub weight: u32,
    /// The lowest of the personas' scores.
    pub score: Option<f64>,
    /// The worst of their statuses.
    pub status: Status,
    /// Each persona's own result.
    pub personas: Vec<PersonaStage>,
}

/// One stage for one persona.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PersonaStage {
    /// Who observed it.
    pub persona: Persona,
    /// The mean of that persona's observations, after any verdict's cap.
    pub score: Option<f64>,
    /// The worst of them.
    pub status: Status,
}

/// One check's or step's observation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReadinessCheck {
    /// Its permanent name.
    pub id: &'static str,
    /// The stage that it counts toward.
    pub stage: Stage,
    /// Who observed it.
    pub persona: Persona,
    /// An advisory check changes no score.
    pub advisory: bool,
    /// From 0 to 100, unless it was skipped.
    pub score: Option<f64>,
    /// The outcome.
    pub status: Status,
    /// What lowered it.
    pub findings: Vec<Finding>,
    /// Why it was skipped.
    pub reason: Option<String>,
    /// What it read.
    pub sources: Vec<Source>,
    /// What the score would rise by with no finding here.
    pub gain: f64,
    /// No shopper got past it, so its gain holds only if the later steps then work.
    pub(crate) hides_later_steps: bool,
    /// The earlier step whose failure this one only passes on.
    pub(crate) blocked_by: Option<&'static str>,
}

/// One fault, with every place that shows it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Finding {
    /// How much it costs.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// Where.
    pub sources: Vec<Source>,
}

/// A model's verdict on one persona's journey.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct VerdictReport {
    /// Whose journey.
    pub persona: Persona,
    /// The judgement.
    pub verdict: JourneyVerdict,
    /// The model's reason.
    pub reason: Option<String>,
    /// The model's name.
    pub model: Option<String>,
}

impl ReadinessCheck {
    /// Its findings, or why it was skipped, as one text.
    pub fn evidence(&self) -> String {
        self.reason.clone().unwrap_or_else(|| {
            findings_as_text(self.findings.iter().map(|finding| &*finding.message))
        })
    }

    /// The places of its findings, or with none, what it read.
    pub(crate) fn telling_sources(&self) -> Vec<&Source> {
        if self.findings.is_empty() {
            self.sources.iter().collect()
        } else {
            self.findings
                .iter()
                .flat_map(|finding| &finding.sources)
                .collect()
        }
    }
}

pub(crate) fn findings_as_text<'a>(messages: impl Iterator<Item = &'a str>) -> String {
    let messages: Vec<&str> = messages.collect();
    if messages.is_empty() {
        "no finding".to_owned()
    } else {
        messages.join("; ")
    }
}
