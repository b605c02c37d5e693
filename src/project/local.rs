//! `.sitetape/`, beside `sitetape.toml`: what is kept between runs and never committed.

use std::path::{Path, PathBuf};

use crate::cassette::write_atomically;
use crate::config::SiteConfig;
use crate::error::Result;

pub(crate) const LOCAL_FOLDER: &str = ".sitetape";

pub(super) fn folder_of(site: &SiteConfig) -> PathBuf {
    site.folder.join(LOCAL_FOLDER)
}

/// For a file that is about to be written. If it is in that folder, the folder is made to ignore itself.
pub(crate) fn keep_out_of_git(file: &Path) -> Result<()> {
    let folder = file
        .ancestors()
        .find(|folder| folder.ends_with(LOCAL_FOLDER));
    match folder.map(|folder| folder.join(".gitignore")) {
        Some(ignore) if !ignore.exists() => write_atomically(&ignore, b"*\n"),
        _ => Ok(()),
    }
}

/// A site's name as a part of a file's name.
pub(super) fn file_stem(site: &SiteConfig) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_".contains(c);
    match site.name() {
        "" => "site".to_owned(),
        name => name.replace(|c| !is_plain(c), "+"),
    }
}
