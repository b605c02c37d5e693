//! What a team says about one site, for every command, server and library alike.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::accepted::Accepted;
use super::health::Unhealthy;
use crate::cassette::Cassette;
use crate::checks::rules::Rules;
use crate::diff::{self, Diff, Doubt, DoubtReason, Move, MoveKind, Noise, Severity};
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
    /// `None` fails a baseline on errors, and a plain diff on nothing.
    pub fail_on: Option<FailOn>,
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
        let mut diff = diff::compare(old, new, &self.noise)?;
        // If neither recording shows the site, the two agree without a look.
        let unhealthy = |side: &Judged| Unhealthy::find(&side.cassette, &side.site);
        if let Some(cause) = unhealthy(new).filter(|_| unhealthy(old).is_some()) {
            let message = format!(
                "Neither recording shows the site. In the new one {cause}. Then make that the baseline."
            );
            diff.warnings.push(message.clone());
            diff.doubts.push(Doubt {
                reason: DoubtReason::SiteNotShown,
                message,
            });
        }
        let accepted = Accepted::of(&self.accept);
        for moved in &mut diff.moves {
            let reason = accepted.reason(&moved.id, &moved.urls);
            moved.fails_gate = reason.is_none() && self.fail_on.unwrap_or_default().counts(moved);
            if moved.kind == MoveKind::Regression {
                moved.caption.accepted = reason.map(str::to_owned);
            }
        }
        Ok(diff)
    }

    pub fn diff(&self, old: &Cassette, new: &Cassette) -> Result<Diff> {
        let new = self.judge(new);
        self.compare(&new.counterpart(old), &new)
    }
}

/// The moves that fail a diff.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum FailOn {
    /// An error: an agent lost something, or something new is broken
    #[default]
    Regression,
    /// An error or a warning
    Warning,
    /// Any move but timing
    Change,
}

impl FailOn {
    pub(super) fn counts(self, moved: &Move) -> bool {
        match self {
            Self::Regression => moved.severity == Some(Severity::Error),
            Self::Warning => moved.kind == MoveKind::Regression,
            Self::Change => moved.kind != MoveKind::Timing,
        }
    }
}
