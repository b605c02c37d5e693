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
    cassette: PathBuf,
    /// achieved, partial or not-achieved
    verdict: JourneyVerdict,
    /// browser or assistant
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
    let (verdict, persona) = (args.verdict, args.persona);
    let path = io::cassette_path(config, &args.cassette);
    let mut judged = Cassette::open(&path)?;
    judged.set_verdict(
        persona,
        verdict,
        args.reason.as_deref(),
        args.model.as_deref(),
    )?;
    judged.save(&path)?;
    io::tell(format!(
        "Stored the verdict {verdict} for the {persona} in {}",
        path.display()
    ));
    Ok(())
}
