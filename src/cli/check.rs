//! `check`: the whole gate in one command.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::assert::{self, DiffShown, Gate};
use super::show::{Format, Show};
use super::start::{Start, StartFlags};
use super::{Exit, io, outputs, public_url, target};
use crate::config::{Config, Recording, SiteConfig, Target, is_same_path};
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
    pub output: Option<PathBuf>,
    /// Make the new recording the baseline, unless only noise changed
    #[arg(long)]
    update: bool,
    /// Also write the result to a file, such as junit=report.xml
    #[arg(long, value_name = "FORMAT=FILE", value_parser = parse_report)]
    pub report: Vec<ReportFile>,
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
pub(super) struct ReportFile {
    format: Format,
    pub path: PathBuf,
}

fn parse_report(value: &str) -> Result<ReportFile, String> {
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
    Ok(ReportFile {
        format,
        path: path.into(),
    })
}

impl CheckArgs {
    /// Every report is cleared, even if another can't be. `config` is `None` if it has a mistake.
    pub fn clear_reports(&self, config: Option<&Config>) -> Result<()> {
        let flags = &self.assert;
        let clear = |report: &ReportFile| {
            if (flags.baseline.iter()).any(|baseline| is_same_path(baseline, &report.path)) {
                return Err(outputs::names_the_baseline(&report.path));
            }
            if let Some(config) = config {
                outputs::refuse_baseline(config, &report.path)?;
            }
            outputs::clear_report(&report.path)
        };
        Vec::from_iter(self.report.iter().map(clear))
            .into_iter()
            .collect()
    }
}

pub(super) fn run(config: &Config, args: &CheckArgs) -> Result<Exit> {
    args.show.allow(&assert::FORMATS)?;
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
    let flags = &args.assert;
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
        2.. if args.output.is_some() || flags.baseline.is_some() => Err(Error::invalid(
            "--output and --baseline are for one site, and sitetape.toml has several; name one",
        )),
        _ => Ok(sites),
    }
}

fn check(config: &Config, mut site: SiteConfig, args: &CheckArgs) -> Result<Assessment> {
    let flags = &args.assert;
    let record_flags = &args.record;
    let given = flags.baseline.as_deref();
    let given = given
        .map(|path| Baseline::open(path, args.update))
        .transpose()?;
    let signs = (record_flags
        .public_url
        .as_deref()
        .map(Recording::published_at))
    .into_iter()
    .chain(given.iter().map(Recording::of_baseline));
    site = preview_of(config, &site, &Vec::from_iter(signs))?.unwrap_or(site);
    site.assert.baseline = flags.baseline.clone().or(site.assert.baseline);

    // Mistakes that show without a recording come first, since a recording takes time.
    let mut gate = Gate::new(&site, flags, given, args.update)?;
    refuse_output(&site, args.output.as_deref())?;
    let start = Start::choose(&args.start, &site).filter(|_| !args.no_start);
    let started = target::start(&site, record_flags, start)?;
    let mut cassette = target::record_for_gate(&site, record_flags)?;
    if gate.baseline.is_none()
        && !config.sites.is_empty()
        && let Some(claimed) = public_url::claimed_by(&cassette)
        && let Some(own) = preview_of(config, &site, &[Recording::published_at(&claimed)])?
    {
        io::tell(format!(
            "The pages name {claimed} as their own, so they are recorded again as the site {}",
            own.name()
        ));
        site = own;
        gate = Gate::new(&site, flags, None, args.update)?;
        cassette = target::record_for_gate(&site, record_flags)?;
    }
    started.stop()?;

    let is_free =
        |path: &&Path| !is_baseline(&site, path) && config.site_with_baseline(path).is_none();
    if let Some(path) = args
        .output
        .as_deref()
        .or(site.own_cassette().filter(is_free))
    {
        cassette.save(path)?;
        io::tell(format!("Recorded {}", path.display()));
    }
    gate.assess(&cassette)
}

/// For a target that sitetape.toml doesn't list: the site that it is a preview or another build of.
fn preview_of(
    config: &Config,
    target: &SiteConfig,
    signs: &[Recording<'_>],
) -> Result<Option<SiteConfig>> {
    match config.site_of(signs) {
        Some(site) if target.own_cassette().is_none() => {
            Ok(Some(site.clone().at(target.target()?)))
        }
        _ => Ok(None),
    }
}

fn is_baseline(site: &SiteConfig, path: &Path) -> bool {
    (site.baseline()).is_some_and(|baseline| is_same_path(baseline, path))
}

fn refuse_output(site: &SiteConfig, output: Option<&Path>) -> Result<()> {
    match output {
        Some(path) if io::is_standard_stream(path) => Err(Error::invalid(
            "check prints its report on standard output; give --output a file",
        )),
        Some(path) if is_baseline(site, path) => Err(outputs::names_the_baseline(path)),
        _ => Ok(()),
    }
}
