//! Pages that an earlier build left in the site's folder. The merge base is built from nothing, so with these the
//! working tree would seem to have a page that it has lost.

use std::path::Path;
use std::time::{Duration, SystemTime};

use super::git::Repository;
use crate::Cassette;
use crate::formats::prose::list;
use crate::gate::Expectation;

/// Some file systems keep times this roughly.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// An unmet expectation, if a build that began at `began` wrote most of the recorded pages anew, but not all.
pub(super) fn find(
    cassette: &Cassette,
    began: SystemTime,
    repository: &Repository,
) -> Option<Expectation> {
    let folder = cassette.meta.options.folder.as_ref()?;
    let mut files = Vec::from_iter(
        cassette
            .built_files()
            .into_values()
            .filter(|file| file.ends_with(".html")),
    );
    files.sort();
    files.dedup();
    let is_old = |file: &String| {
        let written = Path::new(file)
            .metadata()
            .and_then(|metadata| metadata.modified());
        written.is_ok_and(|written| written + CLOCK_STEP < began)
    };
    let (mut old, fresh): (Vec<String>, Vec<String>) = files.into_iter().partition(is_old);
    // An incremental build writes only what changed, and says nothing about the rest.
    if old.is_empty() || old.len() >= fresh.len() {
        return None;
    }
    // A generator copies static pages with their dates.
    let built = repository.relative(Path::new(folder))?;
    let sources = repository
        .entries(&[
            "ls-files",
            "-z",
            "--cached",
            "--others",
            "--exclude-standard",
            "--",
            "*.html",
        ])
        .ok()?;
    let is_copy = |file: &String| {
        let page = Path::new(file)
            .strip_prefix(folder)
            .unwrap_or(Path::new(file));
        let mut paths = sources.iter().map(Path::new);
        paths.any(|source| {
            source.ends_with(page)
                && !source.starts_with(&built)
                && repository.root.join(source).exists()
        })
    };
    old.retain(|file| !is_copy(file));
    let advice = format!(
        "What an earlier build left can hide a page that is gone. Delete {folder}, or have the start command empty it."
    );
    let found = format!("that it didn't write {}", list(&old));
    (!old.is_empty())
        .then(|| Expectation::undecided("a build that writes every page", found, vec![advice]))
}
