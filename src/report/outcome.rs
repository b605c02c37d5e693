//! One type for the outcomes of both rubrics.

use schemars::JsonSchema;
use serde::Serialize;

use super::{State, Status, display_as_json};
use crate::cassette::JourneyVerdict;

/// A check's outcome on either rubric.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Outcome {
    /// On ARI-100.
    State(State),
    /// On readiness-v2.
    Status(Status),
    /// A model's verdict. Having none is `Status::Skipped`.
    Verdict(JourneyVerdict),
}

display_as_json!(Outcome);

impl Outcome {
    /// What people read in place of the JSON's name.
    pub(crate) fn in_words(self) -> &'static str {
        match self {
            Self::State(State::Pass) | Self::Status(Status::Pass) => "pass",
            Self::State(State::Partial) => "partial",
            Self::Status(Status::Warn) => "warning",
            Self::State(State::Fail) | Self::Status(Status::Fail) => "fail",
            Self::State(State::Inconclusive) => "inconclusive",
            Self::State(State::NotApplicable) => "not applicable",
            Self::Status(Status::Skipped) => "skipped",
            Self::Status(Status::Error) => "not scored",
            Self::Verdict(JourneyVerdict::Achieved) => "achieved",
            Self::Verdict(JourneyVerdict::Partial) => "partly achieved",
            Self::Verdict(JourneyVerdict::NotAchieved) => "not achieved",
        }
    }

    pub(crate) fn is_failure(self) -> bool {
        matches!(self, Self::State(State::Fail) | Self::Status(Status::Fail))
    }

    /// Whether there is something to fix.
    pub(crate) fn is_faulty(self) -> bool {
        self.is_failure()
            || matches!(
                self,
                Self::State(State::Partial) | Self::Status(Status::Warn)
            )
    }
}

impl From<State> for Outcome {
    fn from(state: State) -> Self {
        Self::State(state)
    }
}

impl From<Status> for Outcome {
    fn from(status: Status) -> Self {
        Self::Status(status)
    }
}
