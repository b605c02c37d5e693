//! The flags that say what must hold. Each is also a key of `[sites.NAME.assert]`.

use std::path::PathBuf;

use clap::Args;

use crate::config::AssertKeys;

#[derive(Args, Clone)]
pub(in crate::cli) struct AssertFlags {
    /// The lowest ARI-100 score that passes
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=100))]
    min_ari: Option<u32>,
    /// The lowest readiness-v2 score that passes
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=100))]
    min_readiness: Option<u32>,
    /// The lowest grade that passes, from F to A+
    #[arg(long, value_name = "G")]
    min_grade: Option<String>,
    /// The lowest level that passes, from L0 to L5
    #[arg(long, value_name = "LN")]
    min_level: Option<String>,
    /// The least coverage that passes [default: 50]
    #[arg(long, value_name = "PERCENT", value_parser = clap::value_parser!(u32).range(..=100))]
    min_coverage: Option<u32>,
    /// A check's state, such as llms-txt=pass
    #[arg(long, value_name = "CHECK=STATE")]
    expect: Vec<String>,
    /// Fail on any regression since this cassette
    #[arg(long, value_name = "OLD")]
    baseline: Option<PathBuf>,
    /// Only warn when answers that the baseline had never came
    #[arg(long)]
    allow_coverage_loss: bool,
}

impl From<AssertFlags> for AssertKeys {
    fn from(flags: AssertFlags) -> Self {
        Self {
            min_ari: flags.min_ari,
            min_readiness: flags.min_readiness,
            min_grade: flags.min_grade,
            min_level: flags.min_level,
            min_coverage: flags.min_coverage,
            expect: flags.expect,
            baseline: flags.baseline,
            allow_coverage_loss: flags.allow_coverage_loss,
        }
    }
}
