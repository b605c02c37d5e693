//! `check`: the whole gate in one command.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::assert::{self, DiffShown};
use super::show::{Format, Show};
use super::terminal::Terminal;
use super::{Exit, io, outputs};
use crate::TextStyle;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::project::{Check, CheckOptions};

#[derive(Args)]
pub(super) struct CheckArgs {
    /// A site in sitetape.toml, a URL or a built folder [default: every site there]
    target: Option<String>,

    /// Also write the result to a file, such as junit=report.xml
    #[arg(long, value_name = "FORMAT=FILE", value_parser = parse_report, help_heading = "Output")]
    report: Vec<ReportFile>,
    #[command(flatten)]
    show: Show,
    #[command(flatten)]
    options: CheckOptions,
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
        outputs::refuse_baseline(config, self.options.assert.baseline.as_deref(), path)
    }
}

pub(super) fn run(config: &Config, args: &CheckArgs) -> Result<Exit> {
    args.show.format.allow(&assert::FORMATS)?;
    if let Some(path) = &args.options.output {
        if io::is_standard_stream(path) {
            return Err(Error::invalid(
                "check prints its report on standard output; give --output a file",
            ));
        }
        args.refuse_baseline(config, path)?;
    }
    let check = Check {
        config,
        options: &args.options,
        monitor: &Terminal,
    };
    let outcomes = (check.sites(args.target.as_deref())?.into_iter()).map(|site| {
        (
            site.name().to_owned(),
            check.run(site).inspect(assert::tell_warnings),
        )
    });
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
