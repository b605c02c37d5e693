//! `diff`, `try` and `history`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::show::{Format, Show};
use super::{Exit, io, junit};
use crate::config::{Config, Recording};

use crate::error::{Error, Result};
use crate::gate::{FailOn, Policy};
use crate::record::options::syntax::split;
use crate::{Cassette, Edit};

pub(super) const DIFF_FORMATS: [Format; 3] = [Format::Html, Format::Junit, Format::Github];
pub(super) const HISTORY_FORMATS: [Format; 1] = [Format::Html];

#[derive(Args)]
pub(super) struct DiffArgs {
    /// The earlier cassette, or - for standard input
    old: PathBuf,
    /// The later cassette
    new: PathBuf,
    #[command(flatten)]
    gate: DiffFlags,
}

#[derive(Args)]
pub(super) struct TryArgs {
    /// The cassette to edit
    cassette: PathBuf,
    /// Serve a local file, or a built folder, at a path
    #[arg(long, value_name = "PATH=FILE")]
    put: Vec<String>,
    /// Answer a path with 404
    #[arg(long, value_name = "PATH")]
    drop: Vec<String>,
    /// Set a header on every response, or on the paths of a glob; with no value, remove it
    #[arg(long, value_name = "[GLOB=]NAME: VALUE")]
    header: Vec<String>,
    /// Save the edited cassette
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    gate: DiffFlags,
}

#[derive(Args)]
pub(super) struct HistoryArgs {
    /// Cassettes, or folders of them
    #[arg(required = true)]
    cassettes: Vec<PathBuf>,
    #[command(flatten)]
    show: Show,
}

#[derive(Args)]
struct DiffFlags {
    /// Exit with 1 on these moves
    #[arg(long)]
    fail_on: Option<FailOn>,
    /// With --fail-on, only warn when answers that the earlier recording had never came
    #[arg(long)]
    allow_coverage_loss: bool,
    #[command(flatten)]
    show: Show,
}

pub(super) fn diff(config: &Config, args: &DiffArgs) -> Result<Exit> {
    if args.old == args.new && args.old == Path::new("-") {
        return Err(Error::invalid(
            "standard input can be only one side; name a file for the other",
        ));
    }
    let old = io::open(config, &args.old)?;
    let new = io::open(config, &args.new)?;
    let policy = config.policy_of(&[
        Recording::new(Some(&io::cassette_path(config, &args.new)), &new),
        Recording::new(Some(&io::cassette_path(config, &args.old)), &old),
    ]);
    args.gate.compare(policy, &old, &new, None)
}

pub(super) fn try_edits(config: &Config, args: &TryArgs) -> Result<Exit> {
    let original = io::open(config, &args.cassette)?;
    let edited = original.edited(edits(&args.put, &args.drop, &args.header)?)?;
    let saved = args.output.as_deref();
    if let Some(path) = saved {
        io::save(&edited, path)?;
    }
    let policy = config.policy_at(&io::cassette_path(config, &args.cassette), &original);
    args.gate.compare(policy, &original, &edited, saved)
}

impl DiffFlags {
    /// Prints the diff, and with `--fail-on` gives the gate's decision.
    fn compare(
        &self,
        policy: &Policy,
        old: &Cassette,
        new: &Cassette,
        saved: Option<&Path>,
    ) -> Result<Exit> {
        self.show.format.allow(&DIFF_FORMATS)?;
        let mut policy = policy.clone();
        policy.allows_coverage_loss |= self.allow_coverage_loss;
        policy.fail_on = self.fail_on.or(policy.fail_on);
        let diff = &policy.diff(old, new)?;
        let comparison = policy.decide(diff)?;
        let shown = match self.show.format {
            Format::Json => io::json(diff),
            Format::Markdown => diff.to_markdown(),
            Format::Html => diff.to_html(),
            Format::Github => diff.to_github(),
            Format::Junit => junit::of_diff(diff)?,
            _ => diff.to_text(self.show.style()),
        };
        io::print_beside(saved, &shown)?;
        if self.show.format != Format::Text {
            for warning in &diff.warnings {
                io::tell(format!("warning: {warning}"));
            }
        }
        if policy.fail_on.is_none() {
            return Ok(Exit::Done);
        }
        for accepted in &comparison.accepted {
            io::tell(format!("accepted: {accepted}"));
        }
        for doubt in &comparison.doubts {
            io::tell(format!(
                "error: there is no telling whether the site got worse: {}. {}",
                doubt.found,
                doubt.details.join(" ")
            ));
        }
        Ok(comparison.decision.into())
    }
}

fn edits(put: &[String], drop: &[String], headers: &[String]) -> Result<Vec<Edit>> {
    let file = |value: &String| {
        let (path, file) = value.rsplit_once('=').ok_or_else(|| {
            Error::invalid(format!(
                "--put {value} names no file; write it as --put /llms.txt=public/llms.txt"
            ))
        })?;
        if Path::new(file).is_dir() {
            return Ok(Edit::put_folder(path, file));
        }
        Ok(Edit::put(
            path,
            std::fs::read(file).map_err(|cause| Error::io("read", Path::new(file), &cause))?,
        ))
    };
    let edits: Vec<Edit> = put
        .iter()
        .map(file)
        .chain(drop.iter().map(|path| Ok(Edit::drop(path))))
        .chain(headers.iter().map(|header| header_edit(header)))
        .collect::<Result<_>>()?;
    if edits.is_empty() {
        Err(Error::invalid(
            "there is nothing to try; give --put, --drop or --header",
        ))
    } else {
        Ok(edits)
    }
}

/// `Name: value`, or `GLOB=Name: value` for some paths alone.
fn header_edit(text: &str) -> Result<Edit> {
    let (head, value) = split(
        text,
        ':',
        "--header 'Name: value', or '/docs/**=Name: value'",
    )?;
    if !head.starts_with(['/', '*']) {
        return Ok(Edit::header(head, value));
    }
    let (paths, name) = head.rsplit_once(['=', ' ']).ok_or_else(|| {
        Error::invalid(format!(
            "--header {head} names no header; write it as '{head}=Name: value'"
        ))
    })?;
    Ok(Edit::header_at(
        paths.trim_end_matches(['=', ' ']),
        name,
        value,
    ))
}

pub(super) fn history(config: &Config, args: &HistoryArgs) -> Result<Exit> {
    let names = &args.cassettes;
    let show = args.show;
    show.format.allow(&HISTORY_FORMATS)?;
    let mut exit = Exit::Done;
    let mut dated = Vec::new();
    let mut paths = Vec::new();
    for name in names.chunks(1) {
        let mut found = io::expand_folders(config, name)?;
        found.sort_by_cached_key(|path| natural_key(path));
        paths.extend(found);
    }
    for path in paths {
        match Cassette::open(&path) {
            Ok(cassette) => dated.push((cassette.meta.recorded_at, path)),
            Err(error) => exit = Exit::report(&error),
        }
    }
    // The sort is stable, so recordings of the same second keep their order.
    dated.sort_by_key(|(recorded_at, _)| *recorded_at);
    let history = config.history(dated.iter().map(|(_, path)| path.as_path()))?;
    io::print(&match show.format {
        Format::Json => io::json(&history),
        Format::Markdown => history.to_markdown(),
        Format::Html => history.to_html(),
        _ => history.to_text(show.style()),
    })?;
    Ok(exit)
}

/// By this key `v9` comes before `v10`, and `shop.cassette` before `shop-after.cassette`.
fn natural_key(path: &Path) -> Vec<u8> {
    const NUMBER_WIDTH: usize = 20;
    let stem = path.file_stem().unwrap_or_default().as_encoded_bytes();
    let mut key = Vec::new();
    for run in stem.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.extend(std::iter::repeat_n(
                b'0',
                NUMBER_WIDTH.saturating_sub(run.len()),
            ));
        }
        key.extend(run);
    }
    key
}
