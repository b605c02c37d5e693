//! Every check of both rubrics, for people to read.

use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{Error, Result};
use crate::{ari, readiness};

/// One of the two ways of scoring.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Rubric {
    /// ARI-100.
    Ari,
    /// readiness-v2.
    Readiness,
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
        }
    }
}

impl CheckInfo {
    /// The checks of ARI-100, then those of readiness-v2, then the journey's steps.
    pub fn all() -> Vec<Self> {
        macro_rules! info {
            ($check:expr, $rubric:ident, $group:expr, $standing:expr) => {
                Self {
                    id: $check.id,
                    rubric: Rubric::$rubric,
                    group: $group.to_string(),
                    standing: $standing.to_string(),
                    title: $check.title,
                    rule: $check.rule,
                    why: $check.why,
                    fix: $check.fix,
                }
            };
        }
        let of_ari = ari::checks().map(|(domain, check)| {
            info!(check, Ari, ari::DOMAINS[domain].id, format!("weight {}, {}", check.weight, check.tier))
        });
        let of_readiness = readiness::checks()
            .map(|check| info!(check, Readiness, check.stage, if check.is_advisory { "advisory" } else { "scored" }));
        let mut of_readiness: Vec<Self> = of_readiness
            .chain(readiness::STEPS.iter().map(|step| info!(step, Readiness, step.stage, "journey step")))
            .collect();
        of_readiness.sort_by_key(|info| super::Stage::ALL.iter().position(|stage| stage.to_string() == info.group));
        of_ari.chain(of_readiness).collect()
    }

    /// The check with this id. For a mistyped one, the error suggests the nearest.
    pub fn find(id: &str) -> Result<Self> {
        static ALL: std::sync::LazyLock<Vec<CheckInfo>> = std::sync::LazyLock::new(CheckInfo::all);
        ALL.iter().find(|info| info.id == id).cloned().ok_or_else(|| {
            let likeness = |info: &Self| {
                strsim::normalized_damerau_levenshtein(info.id, &id.to_lowercase())
                    + strsim::jaro_winkler(info.id, &id.to_lowercase())
            };
            let nearest =
                ALL.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|info| likeness(info) > 1.1);
            let hint = nearest.map(|info| format!("did you mean {:?}? ", info.id)).unwrap_or_default();
            Error::invalid(format!("there is no check {id:?}; {hint}`sitetape explain` lists them all"))
        })
    }
}
