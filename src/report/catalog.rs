//! A check, for people to read.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Serialize;

/// A check's permanent name, such as `page.title`, or `rule.NAME` for one of your own rules.
pub type CheckId = Cow<'static, str>;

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

/// Whether a check's regression is an error, which fails a build, or only a warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Harm {
    Error,
    /// It is polish: the page scores less, and an agent loses nothing.
    Warning,
    /// An error if the check now fails. Falling to partial warns.
    ErrorIfFailed,
    /// An error on more than a page or two of a template.
    ErrorAcrossTemplate,
    /// An error where agents had the thing, and on a new section. A few pages that never had it warn.
    ErrorIfHad,
}

/// What a check asks, why, and how to pass it.
#[derive(Clone, Debug, PartialEq)]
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
    pub(crate) severity: Harm,
}

impl Harm {
    /// What a regression of the check does to a build.
    pub(crate) fn in_words(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::ErrorIfFailed => "error if it fails, warning if partial",
            Self::ErrorAcrossTemplate => "warning on a page or two, error on more",
            Self::ErrorIfHad => "error, but a warning on a few pages that never had it",
        }
    }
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
