//! A check, for people to read.

use schemars::JsonSchema;
use serde::Serialize;

/// A set of checks: one of the two ways of scoring, or the checks that stand beside them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Rubric {
    /// ARI-100.
    Ari,
    /// readiness-v2.
    Readiness,
    /// The site checks, on every recorded page. They earn no points.
    Site,
    /// A team's own rules. They earn no points.
    Rules,
}

/// What a check asks, why, and how to pass it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CheckInfo {
    /// Its permanent name.
    pub id: &'static str,
    /// The rubric that it belongs to.
    pub rubric: Rubric,
    /// Its domain or stage.
    pub group: String,
    /// Its weight and tier, or whether it is scored, advisory or a journey step.
    pub standing: String,
    /// What holds when it passes.
    pub title: &'static str,
    /// How it is decided.
    pub rule: &'static str,
    /// Why agents care.
    pub why: &'static str,
    /// What to do.
    pub fix: &'static str,
}

impl Rubric {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Ari => "ARI-100",
            Self::Readiness => "readiness-v2",
            Self::Site => "site",
            Self::Rules => "rules",
        }
    }
}
