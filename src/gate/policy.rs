//! What a team says about one site, for every command, server and library alike.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::cassette::Cassette;
use crate::checks::rules::Rules;
use crate::diff::{self, Diff, Move, MoveKind, Noise};
use crate::error::Result;
use crate::report::Report;
use crate::score::Judged;

/// A site's rules, noise and acceptances.
#[derive(Clone, Debug, Default)]
pub(crate) struct Policy {
    /// The site's name in `sitetape.toml`, if it has one.
    pub site: Option<String>,
    pub rules: Rules,
    pub noise: Noise,
    /// The reason for each accepted failure, by its check and maybe a glob.
    pub accept: BTreeMap<String, String>,
    /// What the diff can't tell only warns.
    pub allows_coverage_loss: bool,
}

impl Policy {
    pub fn judge(&self, cassette: &Cassette) -> Judged {
        Judged::replay(cassette).with_rules(&self.rules)
    }

    pub fn report(&self, judged: &Judged) -> Result<Report> {
        Ok(judged.report()?.accepting(&self.accept))
    }

    pub fn score(&self, cassette: &Cassette) -> Result<Report> {
        self.report(&self.judge(cassette))
    }

    pub fn compare(&self, old: &Judged, new: &Judged) -> Result<Diff> {
        diff::compare(old, new, &self.noise)
    }

    pub fn diff(&self, old: &Cassette, new: &Cassette) -> Result<Diff> {
        self.compare(&self.judge(old), &self.judge(new))
    }
}

/// The moves that fail a diff.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum FailOn {
    #[default]
    Regression,
    Change,
}

impl FailOn {
    pub(super) fn counts(self, moved: &Move) -> bool {
        match self {
            Self::Regression => moved.kind == MoveKind::Regression,
            Self::Change => moved.kind != MoveKind::Timing,
        }
    }
}
