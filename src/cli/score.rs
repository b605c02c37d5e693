//! `score`, for one cassette or an archive of them.

use std::path::{Path, PathBuf};
use std::sync::mpsc::sync_channel;

use clap::Args;

use super::show::{Format, Show};
use super::{Exit, io};
use crate::cassette::built_files::from_working_directory;
use crate::config::{Config, Via};
use crate::diff::Outcome;
use crate::error::{Error, Result};
use crate::render::{code, or_dash, plain};
use crate::report::Report;

#[derive(Args)]
pub(super) struct ScoreArgs {
    /// Cassettes, folders of them, sites in sitetape.toml, or - for standard input
    #[arg(required = true)]
    cassettes: Vec<PathBuf>,
    /// Replay through a wiremock server, which gives the same report
    #[arg(long)]
    via: Option<Via>,
    #[command(flatten)]
    show: Show,
}

pub(super) const FORMATS: [Format; 4] =
    [Format::Html, Format::Jsonl, Format::Sarif, Format::Prompt];

pub(super) fn render(report: &Report, path: &Path, show: Show) -> String {
    match show.format {
        Format::Json => io::json(report),
        Format::Jsonl => io::json_line(report),
        Format::Markdown => report.to_markdown(),
        Format::Html => report.to_html(),
        Format::Sarif if io::is_standard_stream(path) => report.to_sarif("site.cassette"),
        Format::Sarif => report.to_sarif(from_working_directory(path)),
        Format::Prompt => report.to_prompt(&path.to_string_lossy()),
        _ => report.to_text(show.style()),
    }
}

pub(super) fn run(config: &Config, args: ScoreArgs) -> Result<Exit> {
    let names = &args.cassettes;
    let show = args.show;
    let via_http = args.via.or(config.via).is_some();
    let paths = io::expand_folders(config, names)?;
    let score = |path: &Path| {
        let cassette = io::open(config, path)?;
        let policy = config.policy_at(path, &cassette);
        if via_http {
            let report = cassette.score_via_http_with(&policy.rules);
            report.map(|report| report.accepting(&policy.accept))
        } else {
            policy.score(&cassette)
        }
        .map_err(|error| error.about(path.display()))
    };
    // A line of JSON names its cassette even when alone, since a share of an archive may be one file.
    if let [path] = &paths[..]
        && !names[0].is_dir()
        && show.format != Format::Jsonl
    {
        show.format.allow(&FORMATS)?;
        io::print(&render(&score(path)?, path, show))?;
        return Ok(Exit::Done);
    }
    show.format
        .allow(&[Format::Jsonl])
        .map_err(|error| Error::invalid(format!("with several cassettes, {error}")))?;
    io::print(match show.format {
        Format::Text => "ARI-100     readiness-v2  coverage  cassette\n",
        Format::Markdown => "| ARI-100 | readiness-v2 | Coverage | Cassette |\n|---|--:|--:|---|\n",
        _ => "",
    })?;
    let workers = std::thread::available_parallelism()
        .map_or(1, usize::from)
        .min(paths.len());
    std::thread::scope(|scope| {
        // Each worker takes every nth file and runs only a little ahead, so order is fixed and memory flat.
        let queues: Vec<_> = (0..workers)
            .map(|worker| {
                let (sender, receiver) = sync_channel(8);
                let paths = &paths;
                let score = &score;
                scope.spawn(move || {
                    paths
                        .iter()
                        .skip(worker)
                        .step_by(workers)
                        .try_for_each(|path| {
                            sender.send(score(path).map(|report| row(&report, path, show.format)))
                        })
                });
                receiver
            })
            .collect();
        let mut exit = Exit::Done;
        for scored in queues
            .iter()
            .cycle()
            .take(paths.len())
            .flat_map(|queue| queue.recv())
        {
            match scored {
                Ok(row) if io::print(&row)? => {}
                Ok(_) => break,
                Err(error) => exit = Exit::report(&error),
            }
        }
        Ok(exit)
    })
}

fn row(report: &Report, path: &Path, format: Format) -> String {
    #[derive(serde::Serialize)]
    struct Line<'a> {
        cassette: &'a str,
        #[serde(flatten)]
        report: &'a Report,
    }
    let ari = &report.ari;
    let name = path.to_string_lossy();
    let readiness = or_dash(report.readiness.score);
    match format {
        Format::Text => format!(
            "{:>3} {:<2} {}   {readiness:>3} {:<10}{:>3}%      {}\n",
            ari.score,
            ari.grade,
            ari.level,
            Outcome::from(report.readiness.status).in_words(),
            ari.coverage,
            plain(&name)
        ),
        Format::Markdown => format!(
            "| {} {} {} | {readiness} | {}% | {} |\n",
            ari.score,
            ari.grade,
            ari.level,
            ari.coverage,
            code(&name)
        ),
        _ => io::json_line(&Line {
            cassette: &name,
            report,
        }),
    }
}
