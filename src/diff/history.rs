//! Scores over time.

use super::{Diff, Move, Snapshot};
use crate::report::Decision;

/// Both scores over a series of recordings, with the checks behind each step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct History {
    /// One for each recording, oldest first.
    pub steps: Vec<HistoryStep>,
}

/// One recording in a history.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HistoryStep {
    /// The recording.
    pub snapshot: Snapshot,
    /// Its ARI-100 score.
    pub ari: Option<u32>,
    /// Its readiness-v2 score.
    pub readiness: Option<u32>,
    /// What moved since the recording of the same site before it.
    pub moves: Vec<Move>,
    /// What the gate says of that step, with the site's acceptances. A site's first recording has none.
    pub result: Option<Decision>,
    /// The site that it is a recording of, by the URL of that site's first recording.
    pub site: String,
    /// The whole comparison that the moves are from. A site's first recording has none.
    pub(crate) diff: Option<Diff>,
}

impl HistoryStep {
    /// A site's first recording has no `result`, and its `diff` is with itself.
    pub(crate) fn of(diff: Diff, result: Option<Decision>, site: String) -> Self {
        Self {
            snapshot: diff.new.clone(),
            ari: diff.ari.after,
            readiness: diff.readiness.after,
            moves: diff.moves.clone(),
            result,
            site,
            diff: result.map(|_| diff),
        }
    }
}
