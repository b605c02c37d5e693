//! The gate in a team's project: building the site, finding what to compare it with, and where to mend it.

#[cfg(feature = "cli")]
mod accept;
mod base;
mod check;
mod git;
mod last_check;
mod leftovers;
mod local;
mod process;
mod sources;
mod start;
mod watch;
mod worktree;

#[cfg(feature = "cli")]
pub(crate) use self::accept::accept;
pub(crate) use self::check::{Check, CheckOptions};
pub(crate) use self::git::Repository;
pub(crate) use self::local::{LOCAL_FOLDER, keep_out_of_git};
pub(crate) use self::start::{Start, StartFlags, Started};
use crate::error::Result;
use crate::{Cassette, Recorder};

/// Whoever waits for the work: a terminal, or a coding agent.
pub(crate) trait Monitor: Sync {
    /// Says what is being done.
    fn tell(&self, message: &str);

    /// Makes the recording, and shows its progress.
    fn record(&self, recorder: Recorder) -> Result<Cassette>;

    fn is_cancelled(&self) -> bool {
        false
    }
}
