//! `record`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::flags::{RecordFlags, Show};
use super::{Exit, io, score};
use crate::config::{Config, RecordKeys, recorder_for};
use crate::error::Result;
use crate::{Cassette, Recorder};

#[derive(Args)]
pub(super) struct RecordArgs {
    /// A URL, a bare host, a built folder, or a site in sitetape.toml
    target: String,
    /// The cassette to write [default: cassettes/HOST.cassette]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    flags: Box<RecordFlags>,
    #[command(flatten)]
    show: Show,
}

pub(super) fn run(config: &Config, args: RecordArgs) -> Result<Exit> {
    args.show.allow(&score::FORMATS)?;
    let site = io::site(config, Path::new(&args.target));
    let recorder = match site {
        Some(site) => site.recorder()?,
        None => recorder_for(&args.target)?,
    };
    let cassette = record_with_progress(RecordKeys::from(*args.flags).apply_to(recorder)?)?;
    let report = cassette.score()?;
    let path = args
        .output
        .or(site.map(|site| site.cassette().to_owned()))
        .unwrap_or_else(|| default_path(&cassette));
    cassette.save(&path)?;
    io::tell(format!(
        "Recorded {} exchanges in {}",
        cassette.exchanges.len(),
        path.display()
    ));
    io::print(&score::render(&report, &path, args.show))?;
    Ok(Exit::Done)
}

pub(super) fn record_with_progress(recorder: Recorder) -> Result<Cassette> {
    // It draws only on a terminal.
    let bar = indicatif::ProgressBar::new(0);
    let progress = bar.clone();
    let recorded = recorder
        .on_progress(move |answered, made| {
            progress.set_length(made as u64);
            progress.set_position(answered as u64);
        })
        .record();
    bar.finish_and_clear();
    recorded
}

pub(super) fn default_path(cassette: &Cassette) -> PathBuf {
    let host = cassette.meta.options.url.authority().replace(':', "_");
    format!("cassettes/{host}.cassette").into()
}
