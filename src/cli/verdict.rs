//! `verdict`.

use std::path::PathBuf;

use clap::Args;

use super::io;
use crate::config::Config;
use crate::error::Result;
use crate::{Cassette, JourneyVerdict, Persona};

#[derive(Args)]
pub(super) struct VerdictArgs {
    /// The cassette to change
    pub cassette: PathBuf,
    /// achieved, partial or not-achieved
    verdict: JourneyVerdict,
    /// browser, assistant or protocol
    #[arg(long)]
    persona: Persona,
    /// The model's reason
    #[arg(long)]
    reason: Option<String>,
    /// The model's name
    #[arg(long)]
    model: Option<String>,
}

pub(super) fn run(config: &Config, args: &VerdictArgs) -> Result<()> {
    let verdict = args.verdict;
    let persona = args.persona;
    let path = io::cassette_path(config, &args.cassette);
    let reason = args.reason.as_deref();
    let model = args.model.as_deref();
    Cassette::update(&path, |cassette| {
        cassette.set_verdict(persona, verdict, reason, model)
    })?;
    io::tell(format!(
        "Stored the verdict {verdict} for the {persona} in {}",
        path.display()
    ));
    Ok(())
}
