//! `diff`, `try` and `history`.

use std::path::{Path, PathBuf};

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};

use super::flags::{Format, Show};
use super::{Exit, io, junit};
use crate::config::{Config, FailOn, split};
use crate::diff::{History, Move, MoveKind};
use crate::error::{Error, Result};
use crate::{Cassette, Diff, Edit};

#[derive(Args)]
pub(super) struct DiffArgs {
    /// The earlier cassette, or - for standard input
    old: PathBuf,
    /// The later cassette
    new: PathBuf,
    #[command(flatten)]
    verdict: DiffFlags,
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
    output: Option<PathBuf>,
    #[command(flatten)]
    verdict: DiffFlags,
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
    /// Exit with 1 on a regression, or on any move but timing
    #[arg(long)]
    fail_on: Option<FailOn>,
    /// With --fail-on, only warn when answers that the earlier recording had never came
    #[arg(long)]
    allow_coverage_loss: bool,
    #[command(flatten)]
    show: Show,
}

impl ValueEnum for FailOn {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Regression, Self::Change]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(match self {
            Self::Regression => "regression",
            Self::Change => "change",
        }))
    }
}

pub(super) fn diff(config: &Config, args: &DiffArgs) -> Result<Exit> {
    if args.old == args.new && args.old == Path::new("-") {
        return Err(Error::invalid(
            "standard input can be only one side; name a file for the other",
        ));
    }
    let (old, new) = (io::open(config, &args.old)?, io::open(config, &args.new)?);
    let paths = [&args.old, &args.new].map(|name| io::cassette_path(config, name));
    let diff = config.diff((&paths[0], &old), (&paths[1], &new))?;
    compare(config, &diff, &args.verdict, None)
}

pub(super) fn try_edits(config: &Config, args: &TryArgs) -> Result<Exit> {
    let original = io::open(config, &args.cassette)?;
    let edited = original.edited(edits(&args.put, &args.drop, &args.header)?)?;
    args.output
        .iter()
        .try_for_each(|path| io::save(&edited, path))?;
    let diff = original.diff_under(
        &edited,
        io::rules(config, &args.cassette, &original),
        &config.noise()?,
    )?;
    compare(config, &diff, &args.verdict, args.output.as_deref())
}

fn compare(config: &Config, diff: &Diff, flags: &DiffFlags, saved: Option<&Path>) -> Result<Exit> {
    flags
        .show
        .allow(&[Format::Html, Format::Junit, Format::Github])?;
    let fail_on = flags.fail_on.or(config.fail_on);
    let counts = |moved: &Move| match fail_on {
        Some(FailOn::Change) => moved.kind != MoveKind::Timing,
        _ => moved.kind == MoveKind::Regression,
    };
    io::print_beside(
        saved,
        &match flags.show.format {
            Format::Json => io::json(diff),
            Format::Markdown => diff.to_markdown(),
            Format::Html => diff.to_html(),
            Format::Github => diff.to_github(),
            Format::Junit => junit::of_diff(diff, counts)?,
            _ => diff.to_text(flags.show.style()),
        },
    )?;
    if flags.show.format != Format::Text {
        diff.warnings
            .iter()
            .for_each(|warning| io::tell(format!("warning: {warning}")));
    }
    let fails = fail_on.is_some() && diff.moves.iter().any(counts);
    if fails {
        return Ok(Exit::Unmet);
    }
    if fail_on.is_some() && !diff.lost_coverage.is_empty() && !flags.allow_coverage_loss {
        return Err(Error::invalid(format!(
            "there is no telling whether the site got worse, since the answers for these checks never came: {}; \
             record again, or give --allow-coverage-loss",
            diff.lost_coverage.join(", ")
        )));
    }
    Ok(Exit::Done)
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
    let (names, show) = (&args.cassettes, args.show);
    show.allow(&[Format::Html])?;
    let mut exit = Exit::Done;
    let mut dated = Vec::new();
    let mut rules = config.rules();
    for path in in_given_order(config, names)? {
        match Cassette::open(&path) {
            Ok(cassette) => {
                rules = io::rules(config, &path, &cassette);
                dated.push((cassette.meta.recorded_at, path));
            }
            Err(error) => exit = Exit::report(&error),
        }
    }
    // The sort is stable, so recordings of the same second keep their order.
    dated.sort_by_key(|(recorded_at, _)| *recorded_at);
    let history = History::with_rules(dated.iter().map(|(_, path)| Cassette::open(path)), rules)?;
    io::print(&match show.format {
        Format::Json => io::json(&history),
        Format::Markdown => history.to_markdown(),
        Format::Html => history.to_html(),
        _ => history.to_text(show.style()),
    })?;
    Ok(exit)
}

/// The names, with each folder's cassettes in its place, in the order in which a person would list them.
fn in_given_order(config: &Config, names: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for name in names {
        let mut found = io::expand_folders(config, std::slice::from_ref(name))?;
        found.sort_by_cached_key(|path| natural_key(path));
        paths.extend(found);
    }
    Ok(paths)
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
