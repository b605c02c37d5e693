//! `[sites.NAME.assert]`. The flags of `assert` become the same keys.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use super::apply::Apply;
use super::syntax::split;
use crate::checks::rules::is_rule_id;
use crate::diff::Outcome;
use crate::error::Result;
use crate::gate::Expectations;
use crate::report::{CheckInfo, Rubric};

/// What must hold for a site.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct AssertKeys {
    /// The lowest ARI-100 score that passes.
    pub min_ari: Option<u32>,
    /// The lowest readiness-v2 score that passes.
    pub min_readiness: Option<u32>,
    /// The lowest grade that passes, from F to A+.
    pub min_grade: Option<String>,
    /// The lowest level that passes, from L0 to L5.
    pub min_level: Option<String>,
    /// The least coverage that passes. The default is 50.
    pub min_coverage: Option<u32>,
    /// A check's state, such as llms-txt=pass.
    pub expect: Vec<String>,
    /// Fail on any regression since this cassette.
    pub baseline: Option<PathBuf>,
    /// Only warn when answers that the baseline had never came.
    pub allow_coverage_loss: bool,
}

impl AssertKeys {
    /// Adds all but the baseline to the expectations.
    pub fn apply_to(&self, mut expectations: Expectations) -> Result<Expectations> {
        for pair in &self.expect {
            let (check, state) = split(pair, '=', "--expect llms-txt=pass")?;
            let outcome =
                if is_rule_id(check) || CheckInfo::find(check)?.rubric != Rubric::Readiness {
                    Outcome::State(state.parse()?)
                } else {
                    Outcome::Status(state.parse()?)
                };
            expectations = expectations.check_is(check, outcome);
        }
        Ok(expectations
            .apply(
                self.allow_coverage_loss.then_some(true),
                Expectations::allow_coverage_loss,
            )
            .apply(self.min_ari, Expectations::ari_at_least)
            .apply(self.min_readiness, Expectations::readiness_at_least)
            .apply(self.min_coverage, Expectations::coverage_at_least)
            .apply(
                self.min_grade.as_deref().map(str::parse).transpose()?,
                Expectations::grade_at_least,
            )
            .apply(
                self.min_level.as_deref().map(str::parse).transpose()?,
                Expectations::level_at_least,
            ))
    }
}
