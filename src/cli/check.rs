//! `check`: the whole gate in one command.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::assert::{self, DiffShown};
use super::show::{Format, Show};
use super::start::{Start, StartFlags};
use super::{Exit, io, outputs, public_url, target};
use crate::config::{Config, Recording, SiteConfig, Target};
use crate::error::{Error, Result};
use crate::gate::AssertOptions;
use crate::gate::Baseline;
use crate::record::options::RecordOptions;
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
    report: Vec<ReportFile>,
    #[command(flatten)]
    start: StartFlags,
    /// Leave out the site's start command, since it already runs
    #[arg(long, conflicts_with = "start")]
    no_start: bool,
    #[command(flatten)]
    show: Show,
    #[command(flatten, next_help_heading = "What must hold")]
    assert: AssertOptions,
    #[command(flatten, next_help_heading = "How to record")]
    record: RecordOptions,
}

#[derive(Clone)]
struct ReportFile {
    format: Format,
    path: PathBuf,
}

fn parse_report(value: &str) -> Result<ReportFile, String> {
    let (name, path) = value
        .split_once('=')
        .ok_or("write it as junit=report.xml")?;
    let format = Format::from_str(name, true)?;
    format
        .allow(&assert::FORMATS)
        .map_err(|error| error.to_string())?;
    Ok(ReportFile {
        format,
        path: path.into(),
    })
}

impl CheckArgs {
    /// Every report is cleared, even if another can't be.
    pub fn clear_reports(&self, config: &Config) -> Result<()> {
        let mut outcome = Ok(());
        for ReportFile { path, .. } in &self.report {
            let allowed = self.refuse_baseline(config, path);
            outcome = outcome.and(allowed.and_then(|()| outputs::clear_report(path)));
        }
        outcome
    }

    fn refuse_baseline(&self, config: &Config, path: &Path) -> Result<()> {
        outputs::refuse_baseline(config, self.assert.baseline.as_deref(), path)
    }
}

pub(super) fn run(config: &Config, args: &CheckArgs) -> Result<Exit> {
    args.show.format.allow(&assert::FORMATS)?;
    if let Some(path) = &args.output {
        if io::is_standard_stream(path) {
            return Err(Error::invalid(
                "check prints its report on standard output; give --output a file",
            ));
        }
        args.refuse_baseline(config, path)?;
    }
    let outcomes = (sites(config, args)?.into_iter())
        .map(|site| (site.name().to_owned(), check(config, site, args)));
    let assessments = assert::gather(outcomes.collect())?;
    let render = |format, style| assert::render(&assessments, format, style, DiffShown::Always);
    let mut exit = assert::exit(&assessments);
    io::print(&render(args.show.format, args.show.style())?)?;
    for report in &args.report {
        let text = render(
            report.format,
            TextStyle::default().verbose(args.show.verbose),
        )?;
        if let Err(error) = io::write(&report.path, &text) {
            exit = Exit::report(&error);
        }
    }
    Ok(exit)
}

fn sites(config: &Config, args: &CheckArgs) -> Result<Vec<SiteConfig>> {
    let sites = match &args.target {
        Some(text) => match config.sites_named(text) {
            named if named.is_empty() => {
                let target = Target::parse(text, args.start.start.is_some());
                vec![config.unnamed_site(target)]
            }
            named => named,
        },
        None => config.sites().cloned().collect(),
    };
    match sites.len() {
        0 => Err(Error::invalid(
            "there is nothing to check; name a URL or a folder, or run `sitetape init URL`",
        )),
        2.. if args.output.is_some() || args.assert.baseline.is_some() => Err(Error::invalid(
            "--output and --baseline are for one site, and sitetape.toml has several; name one",
        )),
        _ => Ok(sites),
    }
}

fn check(config: &Config, mut site: SiteConfig, args: &CheckArgs) -> Result<Assessment> {
    let flags = &args.record;
    let given = Baseline::open(args.assert.baseline.as_deref(), args.update)?;
    // A target that sitetape.toml doesn't list may be a preview, or another build, of a site that it does.
    if site.own_cassette().is_none() {
        let recording = Recording::published_at(flags.public_url.as_deref());
        site = (config.site_or_unnamed(recording, given.as_ref())).at(site.target()?);
    }
    site.assert.baseline = args.assert.baseline.clone().or(site.assert.baseline);

    // Mistakes that show without a recording come first, since a recording takes time.
    let mut gate = assert::gate(&site, &args.assert, given, args.update)?;
    let start = Start::choose(&args.start, &site).filter(|_| !args.no_start);
    let started = target::start(&site, flags, start)?;
    let mut cassette = target::record_for_gate(&site, flags)?;
    if site.own_cassette().is_none()
        && gate.baseline.is_none()
        && let Some(claimed) = public_url::claimed_by(&cassette)
        && let Some(own) = config.site_of(&[Recording::published_at(Some(&claimed))])
    {
        io::tell(format!(
            "The pages name {claimed} as their own, so they are recorded again as the site {}",
            own.name()
        ));
        site = own.clone().at(site.target()?);
        gate = assert::gate(&site, &args.assert, None, args.update)?;
        cassette = target::record_for_gate(&site, flags)?;
    }
    started.stop()?;

    let own = (site.own_cassette()).filter(|path| args.refuse_baseline(config, path).is_ok());
    if let Some(path) = args.output.as_deref().or(own) {
        cassette.save(path)?;
        io::tell(format!("Recorded {}", path.display()));
    }
    assert::assess(&gate, &cassette)
}
