//! Guards on the files that a command is about to write.

use std::path::Path;

use super::io;
use crate::Cassette;
use crate::config::Config;
use crate::error::{Error, Result};

/// `given` is the baseline that a flag names.
pub(super) fn refuse_baseline(config: &Config, given: Option<&Path>, path: &Path) -> Result<()> {
    if !config.is_baseline(given, path) {
        return Ok(());
    }
    let message = "this is the baseline, which only --update writes; name another file, or run `sitetape check --update`";
    Err(Error::invalid(message).about(path.display()))
}

/// Removes an older run's report, which would be taken for this run's if this one fails.
pub(super) fn clear_report(path: &Path) -> Result<()> {
    let file = path.canonicalize().unwrap_or_default();
    if io::is_open_stream(path) || !file.is_file() {
        return Ok(());
    }
    if Cassette::open(&file).is_ok() {
        let message = "this is a cassette, and may be a baseline; give --report another file";
        return Err(Error::invalid(message).about(path.display()));
    }
    std::fs::remove_file(&file).map_err(|cause| Error::io("replace", path, &cause))
}
