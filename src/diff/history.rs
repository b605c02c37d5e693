//! Scores over time.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Move, Snapshot};
use crate::cassette::Cassette;
use crate::error::Result;
use crate::report::SCHEMA;
use crate::rules::Rules;
use crate::score::Judged;

/// Both scores over a series of recordings, with the checks behind each step.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct History {
    /// The version of this shape.
    pub schema: u32,
    /// One for each recording, oldest first.
    pub steps: Vec<HistoryStep>,
}

/// One recording in a history.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HistoryStep {
    /// The recording.
    #[serde(flatten)]
    pub snapshot: Snapshot,
    /// Its ARI-100 score.
    pub ari: Option<u32>,
    /// Its readiness-v2 score.
    pub readiness: Option<u32>,
    /// What moved since the recording before.
    pub moves: Vec<Move>,
}

impl History {
    /// Compares each recording with the one before, in the order that they are given. It holds
    /// only two of them at a time.
    pub fn of(cassettes: impl IntoIterator<Item = Result<Cassette>>) -> Result<Self> {
        Self::with_rules(cassettes, &Rules::default())
    }

    /// The same, with the moves of your own rules.
    pub fn with_rules(
        cassettes: impl IntoIterator<Item = Result<Cassette>>,
        rules: &Rules,
    ) -> Result<Self> {
        let mut steps = Vec::new();
        let mut previous: Option<Judged> = None;
        for cassette in cassettes {
            let judged = Judged::replay(&cassette?).with_rules(rules);
            let diff = super::compare(
                previous.as_ref().unwrap_or(&judged),
                &judged,
                &super::Noise::default(),
            )?;
            steps.push(HistoryStep {
                snapshot: diff.new,
                ari: diff.ari.after,
                readiness: diff.readiness.after,
                moves: diff.moves,
            });
            previous = Some(judged);
        }
        Ok(Self {
            schema: SCHEMA,
            steps,
        })
    }
}
