//! How the command line shows work in progress.

use super::io;
use crate::error::Result;
use crate::project::Monitor;
use crate::{Cassette, Recorder};

pub(super) struct Terminal;

impl Monitor for Terminal {
    fn tell(&self, message: &str) {
        io::tell(message);
    }

    fn record(&self, recorder: Recorder) -> Result<Cassette> {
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
}
