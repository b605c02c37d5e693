//! What the gate says of a site.

use schemars::JsonSchema;
use serde::Serialize;

use super::display_as_json;

/// What the gate says of a site. Of several decisions, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// It was looked at, and nothing is wrong. The command line exits with 0.
    Passed,
    /// Nothing is known to be wrong, but too little was seen to tell. The command line exits with 2.
    Undecided,
    /// It got worse, or an expectation doesn't hold. The command line exits with 1.
    Failed,
}

display_as_json!(Decision);
