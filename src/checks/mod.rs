//! Every check, of a site, a page or a journey step. A check is a pure function, with its documentation beside it.
//!
//! What a check counts for is not said here: `rubrics` lists the checks with their weights.

pub(crate) mod access;
pub(crate) mod commerce;
pub(crate) mod data;
pub(crate) mod discovery;
pub(crate) mod interfaces;
pub(crate) mod pages;
pub(crate) mod render;
pub(crate) mod rules;
mod scope;
pub(crate) mod shopping;
pub(crate) mod structure;
pub(crate) mod trust;
mod verdict;

pub(crate) use self::scope::{
    InRubric, OfLists, OfPage, OfSite, OfStep, OfVisit, OnEveryPage, PageView, Target,
};
pub(crate) use self::verdict::{Item, Verdict};
pub(crate) use crate::report::Harm;

/// A check's words, and its function. `Scope` says what that function is given, such as [`OfPage`].
pub(crate) struct Check<Scope: ?Sized> {
    /// Permanent: scripts and baselines name it.
    pub id: &'static str,
    /// What holds when it passes.
    pub title: &'static str,
    pub rule: &'static str,
    pub why: &'static str,
    pub fix: &'static str,
    pub severity: Harm,
    /// In it, `?` on something absent fails the check, and on something unknown makes it inconclusive.
    pub judge: Scope,
}

/// Any check that a rubric can list.
pub(crate) type RubricCheck = Check<dyn InRubric>;
/// Any check that can run on every recorded page.
pub(crate) type PageCheck = Check<dyn OnEveryPage>;
