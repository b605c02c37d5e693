//! `verify`, `import` and `export`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::{Exit, io};
use crate::cassette::{ExportFormat, stream_atomically};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::formats::prose::count;
use crate::render::plain;
use crate::{Cassette, Import};

#[derive(Args)]
pub(super) struct VerifyArgs {
    /// Cassettes, or folders of them
    #[arg(required = true)]
    pub cassettes: Vec<PathBuf>,
}

#[derive(Args)]
pub(super) struct ImportArgs {
    /// A HAR or WARC file, gzipped or not
    pub file: PathBuf,
    /// The cassette to write, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// The home page [default: the first page in the file]
    #[arg(long)]
    pub url: Option<String>,
    /// Keep the exchanges of this host too
    #[arg(long, value_name = "HOST")]
    pub allow_host: Vec<String>,
    /// More text to keep out of the cassette
    #[arg(long, value_name = "TEXT")]
    pub redact: Vec<String>,
}

#[derive(Args)]
pub(super) struct ExportArgs {
    /// The cassette to read
    pub cassette: PathBuf,
    /// A .har, .warc or .warc.gz file, or - for HAR on standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
}

pub(super) fn verify(config: &Config, names: &[PathBuf]) -> Result<Exit> {
    let mut exit = Exit::Done;
    for path in io::expand_folders(config, names)? {
        match io::open(config, &path).and_then(|cassette| {
            cassette
                .verify()
                .map_err(|error| error.about(path.display()))
        }) {
            Ok(bodies) => drop(io::print(&format!(
                "{}: ok, {bodies} bodies match their hashes\n",
                plain(&path.to_string_lossy())
            ))?),
            Err(error) => exit = Exit::report(&error),
        }
    }
    Ok(exit)
}

pub(super) fn import(args: ImportArgs) -> Result<()> {
    let import = args.url.into_iter().fold(Import::new(), Import::url);
    let import = args.allow_host.into_iter().fold(import, Import::allow_host);
    let import = (args.redact.iter().map(String::as_str)).fold(import, Import::redact);
    let (cassette, summary) = import.open(&args.file)?;
    let output = &args.output;
    io::save(&cassette, output)?;
    io::tell(format!(
        "Imported {} of {} into {}",
        count(cassette.exchanges.len(), "exchange"),
        cassette.url(),
        output.display()
    ));
    summary.to_string().lines().for_each(io::tell);
    Ok(())
}

pub(super) fn export(cassette: &Cassette, output: &Path) -> Result<()> {
    if io::is_standard_stream(output) {
        return io::stream(|output| cassette.export(ExportFormat::Har, output));
    }
    let name = output.to_string_lossy().to_ascii_lowercase();
    let format = match name.rsplit('.').collect::<Vec<_>>()[..] {
        ["har", ..] => ExportFormat::Har,
        ["warc", ..] => ExportFormat::Warc,
        ["gz", "warc", ..] => ExportFormat::WarcGz,
        _ => {
            return Err(Error::invalid(
                "the format goes by the name; end it in .har, .warc or .warc.gz",
            )
            .about(output.display()));
        }
    };
    stream_atomically(output, |file| cassette.export(format, file))
}
