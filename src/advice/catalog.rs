//! Every check of both rubrics.

use std::sync::LazyLock;

use crate::error::{Error, Result};
use crate::report::{CheckInfo, Rubric, Stage};
use crate::{ari, readiness};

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
        of_readiness.sort_by_key(|info| Stage::ALL.iter().position(|stage| stage.to_string() == info.group));
        of_ari.chain(of_readiness).collect()
    }

    /// The check with this id. For a mistyped one, the error suggests the nearest.
    pub fn find(id: &str) -> Result<Self> {
        static ALL: LazyLock<Vec<CheckInfo>> = LazyLock::new(CheckInfo::all);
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
