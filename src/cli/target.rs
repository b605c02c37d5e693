//! What `record`, `check` and `init` record: a site of sitetape.toml, a URL or a folder.

use super::start::{Start, Started};
use crate::config::{SiteConfig, Target};
use crate::error::Result;
use crate::record::options::RecordOptions;
use crate::{Cassette, Recorder};

/// Runs the start command, if there is one. The site can be recorded until the result is stopped or dropped.
pub(super) fn start(
    site: &SiteConfig,
    flags: &RecordOptions,
    start: Option<Start>,
) -> Result<Started> {
    match (start, site.target()?) {
        (None, _) => Ok(Started::default()),
        (Some(start), Target::Folder(_)) => start.build(),
        (Some(start), Target::Url(_)) => start.serve(site.recorder_with(flags)?),
    }
}

/// Records like the baseline if there is one yet, unless a key or a flag names another cassette.
pub(super) fn record(site: &SiteConfig, flags: &RecordOptions) -> Result<Cassette> {
    with_progress(site.recorder_with(flags)?)
}

/// The same for a baseline, or for a recording that is compared with one.
pub(super) fn record_for_gate(site: &SiteConfig, flags: &RecordOptions) -> Result<Cassette> {
    with_progress(site.recorder_with(flags)?.for_gate())
}

fn with_progress(recorder: Recorder) -> Result<Cassette> {
    // It draws only on a terminal.
    let bar = indicatif::ProgressBar::new(0);
    let progress = bar.clone();
    let recorded = recorder
        .on_progress(move |answered, made| {
            progress.set_length(made as u64);
            progress.set_position(answered as u64);
        })
        .record();
    bar.finish_and_clear();
    recorded
}
