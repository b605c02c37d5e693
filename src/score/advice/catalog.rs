//! Every check, for people to read.

use std::sync::LazyLock;

use crate::checks::pages;
use crate::checks::{Check, Harm};
use crate::error::{Error, Result};
use crate::report::{CheckInfo, Rubric};
use crate::score::rubrics::{ari, readiness};

static ALL: LazyLock<Vec<CheckInfo>> = LazyLock::new(CheckInfo::all);

pub(super) fn known(id: &str) -> Option<&'static CheckInfo> {
    ALL.iter().find(|info| info.id == id)
}

/// What holds when a check passes. A team's rule has no title of its own.
pub(crate) fn title(id: &str) -> &'static str {
    known(id).map_or("Your rule", |info| info.title)
}

/// A team's rule and a model's verdict are errors.
pub(crate) fn severity(id: &str) -> Harm {
    known(id).map_or(Harm::Error, |info| info.severity)
}

pub(super) fn why(id: &str) -> &'static str {
    known(id).map_or("", |info| info.why)
}

pub(crate) fn action(id: &str) -> &'static str {
    known(id).map_or("", |info| info.fix)
}

impl CheckInfo {
    fn new<Scope: ?Sized>(
        check: &Check<Scope>,
        rubric: Rubric,
        group: impl ToString,
        standing: impl ToString,
    ) -> Self {
        Self {
            id: check.id,
            rubric,
            group: group.to_string(),
            standing: standing.to_string(),
            title: check.title,
            rule: check.rule,
            why: check.why,
            fix: check.fix,
            severity: check.severity,
        }
    }

    /// The checks of ARI-100 by domain, then the checks and steps of readiness-v2 by stage, then the site checks.
    pub fn all() -> Vec<Self> {
        let of_ari = ari::entries().map(|(domain, entry)| {
            Self::new(
                entry.check,
                Rubric::Ari,
                domain.id,
                format!("weight {}, {}", entry.weight, entry.tier),
            )
        });
        let checks = readiness::CHECKS.iter().map(|entry| {
            (
                entry,
                if entry.is_advisory {
                    "advisory"
                } else {
                    "scored"
                },
            )
        });
        let steps = readiness::STEPS.iter().map(|entry| (entry, "journey step"));
        let mut by_stage: Vec<_> = checks.chain(steps).collect();
        by_stage.sort_by_key(|(entry, _)| entry.stage);
        let of_readiness = by_stage.into_iter().map(|(entry, standing)| {
            Self::new(entry.check, Rubric::Readiness, entry.stage, standing)
        });
        let of_pages = pages::PAGE_CHECKS
            .iter()
            .map(|check| Self::new(check, Rubric::Site, "pages", "each page"));
        let of_lists = pages::LIST_CHECKS
            .iter()
            .map(|check| Self::new(check, Rubric::Site, "lists", "once for the site"));
        of_ari
            .chain(of_readiness)
            .chain(of_pages)
            .chain(of_lists)
            .chain(
                pages::SITE_CHECKS
                    .iter()
                    .map(|check| Self::new(check, Rubric::Site, "lists", "once for the site")),
            )
            .collect()
    }

    /// The check with this id. For a mistyped one, the error suggests the nearest.
    pub fn find(id: &str) -> Result<Self> {
        ALL.iter()
            .find(|info| info.id == id)
            .cloned()
            .ok_or_else(|| {
                let likeness = |info: &Self| {
                    strsim::normalized_damerau_levenshtein(info.id, &id.to_lowercase())
                        + strsim::jaro_winkler(info.id, &id.to_lowercase())
                };
                let nearest = ALL
                    .iter()
                    .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
                    .filter(|info| likeness(info) > 1.1);
                let hint = nearest
                    .map(|info| format!("did you mean {:?}? ", info.id))
                    .unwrap_or_default();
                Error::invalid(format!(
                    "there is no check {id:?}; {hint}`sitetape explain` lists them all"
                ))
            })
    }
}
