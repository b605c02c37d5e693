//! `judge`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::io;
use crate::ModelJudge;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::render::plain;

#[derive(Args)]
pub(super) struct JudgeArgs {
    /// The cassette to change
    pub cassette: PathBuf,
    /// The model's name, as its server knows it
    #[arg(long, value_name = "NAME")]
    model: String,
    /// An OpenAI-compatible API, with its /v1
    #[arg(long, value_name = "URL")]
    base_url: String,
    /// Seconds for one verdict [default: 120]
    #[arg(long, value_name = "SECS")]
    timeout: Option<f64>,
}

pub(super) fn run(config: &Config, args: &JudgeArgs) -> Result<()> {
    let mut judge = ModelJudge::new(&args.base_url, &args.model);
    // It is no flag, so that it stays out of the shell's history and the list of processes.
    if let Some(key) = std::env::var_os("SITETAPE_MODEL_KEY") {
        judge = judge.key(key.to_string_lossy());
    }
    if let Some(seconds) = args.timeout {
        let timeout = Duration::try_from_secs_f64(seconds)
            .map_err(|_| Error::invalid("--timeout must be a number of seconds above 0"))?;
        judge = judge.timeout(timeout);
    }
    let path = io::cassette_path(config, &args.cassette);
    for given in judge.judge_file(&path)? {
        let reason = plain(given.reason.as_deref().unwrap_or_default());
        io::print(&format!(
            "{:<10} {:<13} {reason}\n",
            given.persona, given.verdict
        ))?;
    }
    io::tell(format!("Stored the verdicts in {}", path.display()));
    Ok(())
}
