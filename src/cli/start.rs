//! `--start`: running a site's server, or its build, for the time of a recording.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use clap::Args;

use super::io;
use super::process::ProcessTree;
use crate::Recorder;
use crate::config::{SiteConfig, is_folder_name};
use crate::error::{Error, ErrorKind, Result};

const DEFAULT_TIMEOUT_SECS: u64 = 120;
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Args, Clone)]
pub(super) struct StartFlags {
    /// Run this server, wait until the site answers, and stop it afterwards; for a folder, its build
    #[arg(long, value_name = "COMMAND")]
    pub start: Option<String>,
    /// Seconds to wait for it [default: 120]
    #[arg(long, value_name = "SECS")]
    pub start_timeout: Option<u64>,
}

/// A shell command that brings a site into being.
pub(super) struct Start {
    script: String,
    folder: PathBuf,
    timeout: Duration,
}

impl Start {
    /// The flag's command runs here. The file's runs in the file's folder.
    pub fn choose(flags: &StartFlags, site: &SiteConfig) -> Option<Self> {
        let (script, folder) = match &flags.start {
            Some(script) => (script, Path::new("")),
            None => (site.start.as_ref()?, site.folder.as_path()),
        };
        let seconds = flags.start_timeout.or(site.start_timeout);
        Some(Self {
            script: script.clone(),
            folder: Path::new(".").join(folder),
            timeout: Duration::from_secs(seconds.unwrap_or(DEFAULT_TIMEOUT_SECS)),
        })
    }

    /// Returns once the target can be recorded. Dropping the result stops what still runs.
    pub fn run(
        &self,
        target: &str,
        recorder: impl Fn() -> Result<Recorder>,
    ) -> Result<ProcessTree> {
        if is_folder_name(target) {
            self.build()
        } else {
            self.serve(&recorder()?)
        }
    }

    fn build(&self) -> Result<ProcessTree> {
        let (mut build, started) = (self.spawn()?, Instant::now());
        while started.elapsed() < self.timeout {
            match build.exit_status() {
                Some(status) if status.success() => return Ok(build),
                Some(status) => return Err(ended_early(status, "before it had built the folder")),
                None => std::thread::sleep(PAUSE),
            }
        }
        Err(self.timed_out("the build had not ended"))
    }

    fn serve(&self, recorder: &Recorder) -> Result<ProcessTree> {
        // Otherwise yesterday's server would be judged in place of this build.
        if recorder.knock()?.is_some() {
            return Err(Error::invalid(
                "a server already answers at that address; stop it, or use --no-start to check it as it is",
            ));
        }
        let (mut server, started) = (self.spawn()?, Instant::now());
        loop {
            let is_late = started.elapsed() >= self.timeout;
            match recorder.knock()? {
                // A server that is still warming up says this. If it lasts, it is the site's answer.
                Some(502..=504) if !is_late => {}
                Some(_) => return Ok(server),
                None if is_late => return Err(self.timed_out("the site had not answered")),
                None => {}
            }
            // A command that succeeds may have left the server in the background.
            match server.exit_status() {
                Some(status) if !status.success() || !server.is_running() => {
                    return Err(ended_early(status, "before the site answered"));
                }
                _ => std::thread::sleep(PAUSE),
            }
        }
    }

    fn spawn(&self) -> Result<ProcessTree> {
        io::tell("Running the start command");
        let mut command = shell(&self.script);
        // Standard output is for the report.
        command
            .current_dir(&self.folder)
            .stdin(Stdio::null())
            .stdout(std::io::stderr());
        ProcessTree::spawn(command).map_err(|cause| {
            Error::new(
                ErrorKind::Io,
                format!("cannot run the start command: {cause}"),
            )
            .caused_by(cause)
        })
    }

    fn timed_out(&self, what: &str) -> Error {
        let seconds = self.timeout.as_secs();
        Error::new(
            ErrorKind::Unreachable,
            format!(
                "{what} after {seconds} s; check the address and the start command, or raise --start-timeout"
            ),
        )
    }
}

fn ended_early(status: ExitStatus, when: &str) -> Error {
    Error::new(
        ErrorKind::Unreachable,
        format!("the start command ended ({status}) {when}; run it by hand to see why"),
    )
}

#[cfg(unix)]
fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script]);
    command
}

#[cfg(windows)]
fn shell(script: &str) -> Command {
    use std::os::windows::process::CommandExt;

    // cmd has quoting rules of its own, so the script goes as it was typed.
    let mut command = Command::new("cmd");
    command
        .args(["/D", "/S", "/C"])
        .raw_arg(format!("\"{script}\""));
    command
}
