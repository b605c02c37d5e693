//! What asking again showed about a request.

use serde::{Deserialize, Serialize};

use super::is_default;

/// The story of a request whose first try failed. The exchange holds the last try.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Retry {
    pub tries: u8,
    /// `None` if the last try was answered, or the recording's time was over.
    #[serde(default, skip_serializing_if = "is_default")]
    pub control: Option<Control>,
}

/// How home answered a browser after a request's last try had failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Control {
    /// So the failure is the site's answer to that request.
    Answered,
    /// So the failure may be a limiter's or the network's, and says nothing about the site.
    Failed,
    /// Home itself had answered 5xx, or broken off, on every try. The site is down, and that is its answer.
    Outage,
}

impl Retry {
    /// Whether the failure persisted, and is the site's doing.
    pub fn is_lasting(self) -> bool {
        matches!(self.control, Some(Control::Answered | Control::Outage))
    }
}
