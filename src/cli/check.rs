//! `check`: the whole gate in one command.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::assert::{self, DiffShown};
use super::flags::{AssertFlags, Format, RecordFlags, Show};
use super::start::{Start, StartFlags};
use super::{Exit, io, target};
use crate::config::{AssertKeys, Config, RecordKeys, SiteConfig};
use crate::error::{Error, Result};
use crate::gate::Baseline;
use crate::{Assessment, TextStyle};

#[derive(Args)]
pub(super) struct CheckArgs {
    /// A site in sitetape.toml, a URL or a built folder [default: every site there]
    target: Option<String>,
    /// Save the new recording here [default: a named site's cassette]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Make the new recording the baseline, unless only noise changed
    #[arg(long)]
    update: bool,
    /// Also write the result to a file, such as junit=report.xml
    #[arg(long, value_name = "FORMAT=FILE", value_parser = parse_report)]
    report: Vec<(Format, PathBuf)>,
    #[command(flatten)]
    start: StartFlags,
    /// Leave out the site's start command, since it already runs
    #[arg(long, conflicts_with = "start")]
    no_start: bool,
    #[command(flatten)]
    show: Show,
    #[command(flatten, next_help_heading = "What must hold")]
    assert: AssertFlags,
    #[command(flatten, next_help_heading = "How to record")]
    record: RecordFlags,
}

fn parse_report(value: &str) -> Result<(Format, PathBuf), String> {
    let (name, path) = value
        .split_once('=')
        .ok_or("write it as junit=report.xml")?;
    let format = Format::from_str(name, true)?;
    let show = Show {
        format,
        verbose: false,
    };
    show.allow(&assert::FORMATS)
        .map_err(|error| error.to_string())?;
    Ok((format, path.into()))
}

pub(super) fn run(config: &Config, args: &CheckArgs) -> Result<Exit> {
    args.show.allow(&assert::FORMATS)?;
    let assessments = sites(config, args)?
        .into_iter()
        .map(|site| check(site, args))
        .collect::<Result<Vec<_>>>()?;
    let render = |format, style| assert::render(&assessments, format, style, DiffShown::Always);
    io::print(&render(args.show.format, args.show.style())?)?;
    for (format, path) in &args.report {
        io::write(
            path,
            &render(*format, TextStyle::default().verbose(args.show.verbose))?,
        )?;
    }
    Ok(assert::exit(&assessments))
}

fn sites(config: &Config, args: &CheckArgs) -> Result<Vec<SiteConfig>> {
    let sites = match &args.target {
        Some(name) => vec![target::site(config, name)],
        None => config.sites().cloned().collect(),
    };
    let names_one_file =
        args.output.is_some() || AssertKeys::from(args.assert.clone()).baseline.is_some();
    match sites.len() {
        0 => Err(Error::invalid(
            "there is nothing to check; name a URL or a folder, or run `sitetape init URL`",
        )),
        2.. if names_one_file => Err(Error::invalid(
            "--output and --baseline are for one site, and sitetape.toml has several; name one",
        )),
        _ => Ok(sites),
    }
}

fn check(mut site: SiteConfig, args: &CheckArgs) -> Result<Assessment> {
    let flags = AssertKeys::from(args.assert.clone());
    site.assert.baseline = flags.baseline.clone().or(site.assert.baseline);
    // Mistakes that show without a recording come first, since a recording takes time.
    let expectations = flags.apply_to(site.expectations()?)?;
    let update = assert::update_of(args.update);
    let earlier = match site.baseline() {
        Some(path) => Baseline::open(path, update)?.cassette,
        None if args.update => return Err(assert::no_baseline_to_update()),
        None => None,
    };
    let output = output(&site, args.output.as_deref())?;
    let start = Start::choose(&args.start, &site).filter(|_| !args.no_start);
    let record_flags = RecordKeys::from(args.record.clone());
    let server = target::start(&site, &record_flags, start)?;
    let cassette = target::record_for_gate(&site, &record_flags)?;
    drop(server);
    if let Some(path) = output {
        cassette.save(path)?;
        io::tell(format!("Recorded {}", path.display()));
    }
    let mut assessment = assert::assess(&site, &cassette, &flags, update)?;
    // The baseline is now this very recording, so what was accepted shows only against the earlier one.
    if let Some(earlier) = earlier.filter(|_| args.update && assessment.holds()) {
        assessment.diff =
            Some(earlier.diff_under(&cassette, &expectations.rules, &expectations.noise)?);
    }
    Ok(assessment)
}

/// Only `--update` writes the baseline.
fn output<'a>(site: &'a SiteConfig, given: Option<&'a Path>) -> Result<Option<&'a Path>> {
    let baseline = site.baseline().and_then(|path| path.canonicalize().ok());
    let is_baseline = |path: &Path| {
        Some(path) == site.baseline()
            || (baseline.is_some() && path.canonicalize().ok() == baseline)
    };
    match given {
        Some(path) if io::is_standard_stream(path) => Err(Error::invalid(
            "check prints its report on standard output; give --output a file",
        )),
        Some(path) if is_baseline(path) => Err(Error::invalid(
            "--output names the baseline; name another file, or accept the recording with --update",
        )),
        Some(path) => Ok(Some(path)),
        None => Ok(site.own_cassette().filter(|path| !is_baseline(path))),
    }
}
