//! What came of each check: on the site, a page or a journey, whether it is ours or a team's own rule.

use std::ops::Index;
use std::sync::{Arc, LazyLock};

use crate::checks::{Target, Verdict};
use crate::report::outcome::Outcome;
use crate::report::{CheckId, RungState, State};
use crate::site::{Cite, Place};

/// Results in the order of their checks' lists. The rubrics have one of these, and so has each page.
#[derive(Clone, Default)]
pub(crate) struct Results(pub Vec<CheckResult>);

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
        // Each page keeps some twenty of these.
        verdict.cites.shrink_to_fit();
        verdict.evidence.shrink_to_fit();
        let points = Points::of(verdict.state);
        Self {
            id: id.into(),
            target,
            verdict: Arc::new(verdict),
            has_nothing_to_lose: points.earned.unwrap_or(0) == 0,
            points,
        }
    }

    pub fn state(&self) -> State {
        self.verdict.state
    }

    /// Takes another page's verdict in place of its own, if both don't apply for one reason that is the whole site's.
    /// Returns whether it did.
    pub fn share_if_same(&mut self, other: &Arc<Verdict>) -> bool {
        let own = &self.verdict;
        let is_same_file = |cites: (&Cite, &Cite)| match cites {
            (Cite::Answer(one, Place::Whole), Cite::Answer(other, Place::Whole)) => {
                Arc::ptr_eq(one, other)
            }
            (Cite::Unanswered(one), Cite::Unanswered(other)) => one == other,
            _ => false,
        };
        let is_plain = |verdict: &Verdict| {
            verdict.state == State::NotApplicable
                && verdict.items.is_empty()
                && verdict.faults.is_empty()
                && verdict.blocked_by.is_none()
                && !verdict.is_unreadable
        };
        let is_same = is_plain(own)
            && is_plain(other)
            && own.unavailable == other.unavailable
            && own.evidence == other.evidence
            && own.cites.len() == other.cites.len()
            && own.cites.iter().zip(&other.cites).all(is_same_file);
        if is_same {
            self.verdict = Arc::clone(other);
        }
        is_same
    }

    /// Frees the words of a result that another page's already tells. Exact places stay, for a diff to start from.
    pub fn forget_words(&mut self) {
        static BARE_PASS: LazyLock<Arc<Verdict>> = LazyLock::new(|| {
            Arc::new(Verdict {
                evidence: String::new(),
                ..Verdict::citing([])
            })
        });
        let is_exact = |cite: &Cite| matches!(cite, Cite::Answer(_, Place::Body(_)));
        if self.state() == State::Pass
            && self.verdict.items.is_empty()
            && !self.verdict.cites.iter().any(is_exact)
        {
            self.verdict = Arc::clone(&BARE_PASS);
        } else {
            Arc::make_mut(&mut self.verdict).evidence = String::new();
        }
    }
}

impl Results {
    pub fn iter(&self) -> std::slice::Iter<'_, CheckResult> {
        self.0.iter()
    }

    pub fn get(&self, id: &str, target: Target) -> Option<&CheckResult> {
        (self.iter()).find(|result| result.target == target && result.id == id)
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
        Self(Vec::from_iter(results))
    }
}
