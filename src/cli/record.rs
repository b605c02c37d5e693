//! `record`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::flags::{RecordFlags, Show};
use super::{Exit, io, score, target};
use crate::Cassette;
use crate::config::{Config, RecordKeys};
use crate::error::Result;

#[derive(Args)]
pub(super) struct RecordArgs {
    /// A URL, a bare host, a built folder, or a site in sitetape.toml
    target: String,
    /// The cassette to write, or - for standard output [default: cassettes/HOST.cassette]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    flags: Box<RecordFlags>,
    #[command(flatten)]
    show: Show,
}

pub(super) fn run(config: &Config, args: RecordArgs) -> Result<Exit> {
    args.show.allow(&score::FORMATS)?;
    if args.output.as_deref().is_some_and(io::is_standard_stream) {
        io::refuse_terminal()?;
    }
    let site = target::site(config, &args.target);
    let cassette = target::record(&site, &RecordKeys::from(*args.flags))?;
    let report = cassette.score_with(site.rules())?.accepting(&site.accept);
    let path = args
        .output
        .or(site.own_cassette().map(Path::to_owned))
        .unwrap_or_else(|| default_path(&cassette));
    io::save(&cassette, &path)?;
    io::tell(format!(
        "Recorded {} exchanges in {}",
        cassette.exchanges.len(),
        path.display()
    ));
    io::print_beside(Some(&path), &score::render(&report, &path, args.show))?;
    Ok(Exit::Done)
}

fn default_path(cassette: &Cassette) -> PathBuf {
    let host = cassette.meta.options.url.authority().replace(':', "_");
    format!("cassettes/{host}.cassette").into()
}
