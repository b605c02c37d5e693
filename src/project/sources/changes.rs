//! The files that differ between a commit and the working tree, line by line.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::Stdio;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::words::{self, Words};
use crate::config::Config;
use crate::formats::charset;
use crate::project::git::Repository;

/// A larger change has too many suspects to name one.
const MAX_FILES: usize = 2000;
/// A larger file was not written by hand.
const MAX_BYTES: usize = 1 << 20;

pub(super) struct ChangedFile {
    /// From the repository's root.
    pub path: String,
    /// The path that it had in the commit.
    pub old_path: String,
    /// `None` on the side that lacks the file. A binary or a huge file has no text.
    pub old: Option<String>,
    pub new: Option<String>,
    pub lines: Vec<ChangedLine>,
}

pub(super) struct ChangedLine {
    /// In today's file. A removed line has the number of the one that stands in its place.
    pub number: usize,
    pub is_added: bool,
    pub text: String,
    /// Its words, but for those that the other side of the edit has too.
    pub words: Words,
}

/// `None` if git can't tell, or the change is too large.
pub(super) fn since(
    repository: &Repository,
    commit: &str,
    built: Option<&Path>,
) -> Option<Vec<ChangedFile>> {
    // Unlike `git diff`, this never writes the index.
    let counts = repository
        .entries(&[
            "diff-index",
            "--numstat",
            "--no-renames",
            "-z",
            commit,
            "--",
        ])
        .ok()?;
    let tracked = counts
        .iter()
        .filter_map(|entry| entry.splitn(3, '\t').nth(2));
    let mut paths: Vec<String> = tracked.map(str::to_owned).collect();
    let untracked = repository
        .entries(&["ls-files", "--others", "--exclude-standard", "-z"])
        .ok()?;
    paths.extend(untracked);
    paths.retain(|path| is_source(path, built));
    if paths.len() > MAX_FILES {
        return None;
    }
    let olds = texts_at(repository, commit, &paths)?;
    let file = |(path, old): (String, Option<String>)| {
        let new = text_of_file(&repository.root.join(&path));
        let lines = changed_lines(
            old.as_deref().unwrap_or_default(),
            new.as_deref().unwrap_or_default(),
        );
        ChangedFile {
            old_path: path.clone(),
            path,
            old,
            new,
            lines,
        }
    };
    Some(with_renames(
        paths.into_iter().zip(olds).map(file).collect(),
    ))
}

/// Whether a build could read the file. `built` is the folder that it writes.
pub(super) fn is_source(path: &str, built: Option<&Path>) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_output = built
        .is_some_and(|built| !built.as_os_str().is_empty() && Path::new(path).starts_with(built));
    let is_tooling = [Config::FILE_NAME, ".gitignore"].contains(&name)
        || name.ends_with(".cassette")
        || path.starts_with(".github/")
        || path.contains("node_modules/");
    // `git cat-file` takes one path to a line.
    !is_output && !is_tooling && !path.contains('\n')
}

fn text_of(bytes: &[u8]) -> String {
    let text = (bytes.len() <= MAX_BYTES).then(|| charset::decode(bytes, ""));
    text.filter(|text| !text.contains('\0'))
        .unwrap_or_default()
        .into_owned()
}

/// A submodule or a link is there, and has no text.
fn text_of_file(path: &Path) -> Option<String> {
    let metadata = path.symlink_metadata().ok()?;
    let is_readable = metadata.is_file() && metadata.len() <= MAX_BYTES as u64;
    let bytes = is_readable.then(|| std::fs::read(path).ok()).flatten();
    Some(text_of(&bytes.unwrap_or_default()))
}

fn texts_at(
    repository: &Repository,
    commit: &str,
    paths: &[String],
) -> Option<Vec<Option<String>>> {
    let mut command = repository.git(["cat-file", "--batch"]);
    let mut git = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    let mut input = git.stdin.take()?;
    let mut output = BufReader::new(git.stdout.take()?);
    // Each answer is `HASH TYPE SIZE`, the bytes and a line break, or else one line that ends in a word.
    let mut ask = |path: &String| {
        writeln!(input, "{commit}:{path}").ok()?;
        let mut head = String::new();
        output.read_line(&mut head).ok().filter(|read| *read > 0)?;
        let Ok(size) = head.split_whitespace().next_back()?.parse::<u64>() else {
            return Some(None);
        };
        let mut bytes = Vec::new();
        output
            .by_ref()
            .take(size + 1)
            .read_to_end(&mut bytes)
            .ok()?;
        bytes.pop();
        Some(Some(text_of(&bytes)))
    };
    let texts = paths.iter().map(&mut ask).collect();
    drop((input, output));
    let _ = git.wait();
    texts
}

fn changed_lines(old: &str, new: &str) -> Vec<ChangedLine> {
    let old: Vec<&str> = old.lines().collect();
    let new: Vec<&str> = new.lines().collect();
    let mut changed = Vec::new();
    for edit in capture_diff_slices(Algorithm::Histogram, &old, &new) {
        if edit.tag() == DiffTag::Equal {
            continue;
        }
        let removed = &old[edit.old_range()];
        let added = &new[edit.new_range()];
        for (own, other, is_added) in [(added, removed, true), (removed, added, false)] {
            let kept = words::of(&other.join("\n"));
            let lines = own
                .iter()
                .enumerate()
                .filter(|(_, text)| !text.trim().is_empty());
            changed.extend(lines.map(|(offset, text)| {
                ChangedLine {
                    number: (edit.new_range().start
                        + offset.min(added.len().saturating_sub(1))
                        + 1)
                    .min(new.len())
                    .max(1),
                    is_added,
                    text: (*text).to_owned(),
                    words: &words::of(text) - &kept,
                }
            }));
        }
    }
    changed
}

/// A file that went, and one that came with the same text, are one.
fn with_renames(files: Vec<ChangedFile>) -> Vec<ChangedFile> {
    let (deleted, mut files): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| file.new.is_none());
    for gone in deleted {
        let is_same = |file: &&mut ChangedFile| {
            file.old.is_none() && !file.lines.is_empty() && file.new == gone.old
        };
        match files.iter_mut().find(is_same) {
            Some(renamed) => {
                renamed.old_path = gone.path;
                renamed.old = gone.old;
                renamed.lines.clear();
            }
            None => files.push(gone),
        }
    }
    files
}

impl ChangedFile {
    pub fn is_gone_or_moved(&self) -> bool {
        self.new.is_none() || self.path != self.old_path
    }

    pub fn extension(&self) -> &str {
        Path::new(&self.path)
            .extension()
            .and_then(|own| own.to_str())
            .unwrap_or_default()
    }
}
