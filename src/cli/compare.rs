//! `diff`, `try` and `history`.

use std::path::{Path, PathBuf};

use super::args::{DiffFlags, FailOn, Format, Show};
use super::config::Config;
use super::{Exit, io};
use crate::diff::{History, MoveKind};
use crate::error::{Error, Result};
use crate::{Cassette, Edit};

pub(super) fn diff(
    config: &Config,
    old: &Cassette,
    new: &Cassette,
    flags: &DiffFlags,
) -> Result<Exit> {
    flags.show.allow(&[Format::Html])?;
    let diff = old.diff(new)?;
    io::print(&match flags.show.format {
        Format::Json => io::json(&diff, true),
        Format::Markdown => diff.to_markdown(),
        Format::Html => diff.to_html(),
        _ => diff.to_text(flags.show.style()),
    })?;
    if flags.show.format != Format::Text {
        diff.warnings
            .iter()
            .for_each(|warning| io::tell(format!("warning: {warning}")));
    }
    let fails = match flags.fail_on.or(config.fail_on) {
        Some(FailOn::Regression) => diff.regressions().next().is_some(),
        Some(FailOn::Change) => diff
            .moves
            .iter()
            .any(|moved| moved.kind != MoveKind::Timing),
        None => false,
    };
    Ok(if fails { Exit::Unmet } else { Exit::Done })
}

pub(super) fn edits(put: &[String], drop: &[String], headers: &[String]) -> Result<Vec<Edit>> {
    let file = |value: &String| {
        let (path, file) = value.rsplit_once('=').ok_or_else(|| {
            Error::invalid(format!(
                "--put {value} names no file; write it as --put /llms.txt=public/llms.txt"
            ))
        })?;
        Ok(Edit::put(
            path,
            std::fs::read(file).map_err(|cause| Error::io("read", Path::new(file), &cause))?,
        ))
    };
    let header = |value: &String| {
        io::split(value, ':', "--header 'Name: value'")
            .map(|(name, value)| Edit::header(name, value))
    };
    let edits: Vec<Edit> = put
        .iter()
        .map(file)
        .chain(drop.iter().map(|path| Ok(Edit::drop(path))))
        .chain(headers.iter().map(header))
        .collect::<Result<_>>()?;
    if edits.is_empty() {
        Err(Error::invalid(
            "there is nothing to try; give --put, --drop or --header",
        ))
    } else {
        Ok(edits)
    }
}

pub(super) fn history(config: &Config, names: &[PathBuf], show: Show) -> Result<Exit> {
    show.allow(&[Format::Html])?;
    let mut exit = Exit::Done;
    let mut dated = Vec::new();
    for path in io::expand_folders(config, names)? {
        match Cassette::open(&path) {
            Ok(cassette) => dated.push((cassette.meta.recorded_at, path)),
            Err(error) => exit = Exit::report(&error),
        }
    }
    dated.sort_by_key(|(recorded_at, _)| *recorded_at);
    let history = History::of(dated.iter().map(|(_, path)| Cassette::open(path)))?;
    io::print(&match show.format {
        Format::Json => io::json(&history, true),
        Format::Markdown => history.to_markdown(),
        Format::Html => history.to_html(),
        _ => history.to_text(show.style()),
    })?;
    Ok(exit)
}
