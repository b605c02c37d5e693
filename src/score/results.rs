//! What came of each check: on the site, a page or a journey, whether it is ours or a team's own rule.

use std::ops::Index;
use std::sync::Arc;

use crate::checks::{Target, Verdict};
use crate::report::outcome::Outcome;
use crate::report::{CheckId, RungState, State};

/// Results in the order of their checks' lists. The rubrics have one of these, and so has each page.
#[derive(Clone, Default)]
pub(crate) struct Results(pub Vec<Arc<CheckResult>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ResultKey {
    pub id: &'static str,
    pub target: Target,
}

#[derive(Clone)]
pub(crate) struct CheckResult {
    pub id: CheckId,
    pub target: Target,
    pub verdict: Arc<Verdict>,
    pub points: Points,
    /// Nothing would be lost if the check's subject went: it earns nothing, or its domain has no substance.
    pub has_nothing_to_lose: bool,
    /// Its verdict is a stand-in, with the right state and items' names. `JudgedPages::restore` gives its own.
    pub is_abridged: bool,
}

/// What a result earns. A move is any difference in this, or a new item at fault.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Points {
    pub outcome: Outcome,
    /// Half points, or on readiness-v2 the score. `None` when it is left out.
    pub earned: Option<u32>,
    pub earns_bonus: bool,
    /// For a journey's step, what is known of its rungs. To get less far is worse, whatever it earns.
    pub rungs: Option<[RungState; 2]>,
}

impl Points {
    pub fn of(state: State) -> Self {
        Self {
            outcome: state.into(),
            earned: state.half_points(),
            earns_bonus: false,
            rungs: None,
        }
    }
}

impl CheckResult {
    /// The result of a check that no rubric weighs.
    pub fn unweighted(id: impl Into<CheckId>, target: Target, mut verdict: Verdict) -> Self {
        // A fault may be kept for every page.
        verdict.cites.shrink_to_fit();
        verdict.evidence.shrink_to_fit();
        let points = Points::of(verdict.state);
        Self {
            id: id.into(),
            target,
            verdict: Arc::new(verdict),
            has_nothing_to_lose: points.earned.unwrap_or(0) == 0,
            is_abridged: false,
            points,
        }
    }

    pub fn state(&self) -> State {
        self.verdict.state
    }
}

impl Results {
    pub fn iter(&self) -> impl Iterator<Item = &CheckResult> + Clone {
        self.0.iter().map(Arc::as_ref)
    }

    pub fn get(&self, id: &str, target: Target) -> Option<&CheckResult> {
        self.get_shared(id, target).map(Arc::as_ref)
    }

    pub fn get_shared(&self, id: &str, target: Target) -> Option<&Arc<CheckResult>> {
        (self.0.iter()).find(|result| result.target == target && result.id == id)
    }
}

impl Index<&ResultKey> for Results {
    type Output = CheckResult;

    fn index(&self, key: &ResultKey) -> &CheckResult {
        let result = self.get(key.id, key.target);
        result.expect("every line of a rubric has a result")
    }
}

impl FromIterator<CheckResult> for Results {
    fn from_iter<I: IntoIterator<Item = CheckResult>>(results: I) -> Self {
        Self(results.into_iter().map(Arc::new).collect())
    }
}
