//! What a rubric makes of a check's verdict, kept by the check's id and target.

use std::collections::BTreeMap;

use crate::checks::{Target, Verdict};
use crate::report::outcome::Outcome;

/// Every result of one site.
pub(crate) type Results = BTreeMap<ResultKey, CheckResult>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ResultKey {
    pub id: &'static str,
    pub target: Target,
}

#[derive(Clone)]
pub(crate) struct CheckResult {
    pub verdict: Verdict,
    pub points: Points,
    /// The check stands behind a gate, and the site has nothing real behind that.
    pub gate_guards_nothing: bool,
}

/// What a result earns on its rubric. A move is any difference in this.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Points {
    pub outcome: Outcome,
    /// Half points on ARI-100, and the score on readiness-v2. `None` when it is left out.
    pub earned: Option<u64>,
    pub earns_bonus: bool,
}
