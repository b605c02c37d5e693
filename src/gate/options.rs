//! What must hold for a site. Each option is declared here once: as a flag, as a key of `[sites.NAME.assert]`, and as
//! what a method of `Expectations` sets.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::policy::FailOn;
use crate::record::options::syntax::{NumberOrText, parsed};
use crate::report::{Grade, Level};

/// What must hold for a site
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct AssertOptions {
    /// The lowest ARI-100 score that passes
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", value_parser = percent()))]
    pub min_ari: Option<u32>,
    /// The lowest readiness-v2 score that passes
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", value_parser = percent()))]
    pub min_readiness: Option<u32>,
    /// The lowest grade that passes, from F to A+
    #[cfg_attr(feature = "cli", arg(long, value_name = "G"))]
    #[serde(deserialize_with = "parsed")]
    #[schemars(with = "Option<String>")]
    pub min_grade: Option<Grade>,
    /// The lowest level that passes, from L0 to L5
    #[cfg_attr(feature = "cli", arg(long, value_name = "LN"))]
    #[serde(deserialize_with = "parsed")]
    #[schemars(with = "Option<NumberOrText>")]
    pub min_level: Option<Level>,
    /// The least coverage that passes (default: 50)
    #[cfg_attr(feature = "cli", arg(long, value_name = "PERCENT", value_parser = percent()))]
    pub min_coverage: Option<u32>,
    /// A check's state, such as llms-txt=pass
    #[cfg_attr(feature = "cli", arg(long, value_name = "CHECK=STATE"))]
    pub expect: Vec<String>,
    /// Compare with this cassette
    #[cfg_attr(feature = "cli", arg(long, value_name = "OLD", help_heading = None::<&str>))]
    pub baseline: Option<PathBuf>,
    /// The moves that fail against the baseline (default: regression)
    #[cfg_attr(feature = "cli", arg(long, value_name = "MOVES"))]
    pub fail_on: Option<FailOn>,
    /// Only warn when answers that the baseline had never came
    #[cfg_attr(feature = "cli", arg(long))]
    pub allow_coverage_loss: bool,
}

#[cfg(feature = "cli")]
fn percent() -> impl clap::builder::TypedValueParser<Value = u32> {
    clap::value_parser!(u32).range(..=100)
}
