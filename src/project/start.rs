//! `--start`: running a site's server, or its build, for the time of a recording.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use super::Monitor;
use super::git::without_repository;
use super::process::ProcessTree;
use super::worktree::Worktree;
use crate::Recorder;
use crate::config::{SiteConfig, Target};
use crate::error::{Error, ErrorKind, Result};
use crate::formats::host::is_loopback;
use crate::record::options::RecordOptions;

const DEFAULT_TIMEOUT_SECS: u64 = 120;
const PAUSE: Duration = Duration::from_millis(50);
/// How long a server may go on answering after its command has ended.
const SHUTDOWN: Duration = Duration::from_secs(3);

/// How long `setup` may take at least, since it often downloads.
const SETUP_TIMEOUT: Duration = Duration::from_secs(600);

#[derive(Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub(crate) struct StartFlags {
    /// Run this server, wait until the site answers, and stop it afterwards; for a folder, its build
    #[cfg_attr(feature = "cli", arg(long, value_name = "COMMAND"))]
    pub start: Option<String>,
    /// Seconds to wait for it [default: 120]
    #[cfg_attr(feature = "cli", arg(long, value_name = "SECS"))]
    pub start_timeout: Option<u64>,
    /// Prepare the checkout of the merge base with this, such as 'npm ci'
    #[cfg_attr(feature = "cli", arg(long, value_name = "COMMAND"))]
    pub setup: Option<String>,
}

/// A shell command that brings a site into being.
#[derive(Clone)]
pub(crate) struct Start<'a> {
    /// What `sitetape.toml` calls it.
    key: &'static str,
    pub(super) script: String,
    pub(super) folder: PathBuf,
    timeout: Duration,
    worktree: Option<&'a Worktree>,
    monitor: &'a dyn Monitor,
}

impl<'a> Start<'a> {
    /// The flag's command runs here. The file's runs in the file's folder.
    pub fn choose(flags: &StartFlags, site: &SiteConfig, monitor: &'a dyn Monitor) -> Option<Self> {
        Self::of(
            "start",
            flags.start.as_ref(),
            site.start.as_ref(),
            flags,
            site,
            monitor,
        )
    }

    /// The command that prepares a checkout, chosen in the same way.
    pub(super) fn setup(
        flags: &StartFlags,
        site: &SiteConfig,
        monitor: &'a dyn Monitor,
    ) -> Option<Self> {
        let setup = Self::of(
            "setup",
            flags.setup.as_ref(),
            site.setup.as_ref(),
            flags,
            site,
            monitor,
        )?;
        Some(Self {
            timeout: setup.timeout.max(SETUP_TIMEOUT),
            ..setup
        })
    }

    fn of(
        key: &'static str,
        given: Option<&String>,
        configured: Option<&String>,
        flags: &StartFlags,
        site: &SiteConfig,
        monitor: &'a dyn Monitor,
    ) -> Option<Self> {
        let (script, folder) = match given {
            Some(script) => (script, Path::new("")),
            None => (configured?, site.folder.as_path()),
        };
        let seconds = flags.start_timeout.or(site.start_timeout);
        Some(Self {
            key,
            script: script.clone(),
            folder: Path::new(".").join(folder),
            timeout: Duration::from_secs(
                seconds.unwrap_or(DEFAULT_TIMEOUT_SECS).min(u32::MAX.into()),
            ),
            worktree: None,
            monitor,
        })
    }

    /// The same command, in this folder of another checkout.
    pub(super) fn in_worktree(self, worktree: &'a Worktree, folder: PathBuf) -> Self {
        Self {
            folder,
            worktree: Some(worktree),
            ..self
        }
    }

    /// Runs the command. The site can be recorded until the result is stopped or dropped.
    pub fn run(&self, site: &SiteConfig, flags: &RecordOptions) -> Result<Started> {
        match site.target()? {
            Target::Folder(_) => self.run_to_end().map(|()| Started::default()),
            Target::Url(_) => self.serve(site.recorder_with(flags)?),
        }
    }

    pub(super) fn run_to_end(&self) -> Result<()> {
        let deadline = Instant::now() + self.timeout;
        let mut processes = self.spawn()?;
        while Instant::now() < deadline {
            match processes.exit_status() {
                Some(status) if status.success() => return Ok(()),
                Some(status) => {
                    return Err(ended_early(
                        self.key,
                        status,
                        "before it had built the folder",
                    ));
                }
                None => self.pause()?,
            }
        }
        Err(self.timed_out("the build had not ended"))
    }

    fn pause(&self) -> Result<()> {
        std::thread::sleep(PAUSE);
        if self.monitor.is_cancelled() {
            Err(Error::cancelled())
        } else {
            Ok(())
        }
    }

    /// Returns once the recorder's target answers.
    fn serve(&self, recorder: Recorder) -> Result<Started> {
        let deadline = Instant::now() + self.timeout;
        let time_left = || deadline.saturating_duration_since(Instant::now());
        let port_lock = lock_port(&recorder)?;
        // Otherwise yesterday's server would be judged in place of this build.
        if recorder.status_within(time_left())?.is_some() {
            return Err(Error::invalid(
                "a server already answers at that address; stop it, or use --no-start to check it as it is",
            ));
        }
        let mut processes = self.spawn()?;
        let mut status = None;
        while !is_up(status) && !time_left().is_zero() {
            self.pause()?;
            status = recorder.status_within(time_left())?.or(status);
            if let Some(ended) = ended(&mut processes) {
                return Err(ended_early(self.key, ended, "before the site answered"));
            }
        }
        // A gateway's error that lasts is the site's answer.
        if status.is_none() {
            return Err(self.timed_out("the site had not answered"));
        }
        Ok(Started(Some(Server {
            processes,
            recorder,
            _port_lock: port_lock,
        })))
    }

    fn spawn(&self) -> Result<ProcessTree> {
        self.monitor
            .tell(&format!("Running the {} command", self.key));
        let mut command = shell(&self.script);
        // Standard output is for the report.
        command
            .current_dir(&self.folder)
            .stdin(Stdio::null())
            .stdout(std::io::stderr());
        if self.worktree.is_some() {
            without_repository(&mut command);
        }
        ProcessTree::spawn(command, self.worktree.and_then(Worktree::lease)).map_err(|cause| {
            Error::new(
                ErrorKind::Io,
                format!("cannot run the {} command: {cause}", self.key),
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

/// What a start command left running. Dropping it stops that.
#[derive(Default)]
pub(crate) struct Started(Option<Server>);

struct Server {
    processes: ProcessTree,
    recorder: Recorder,
    _port_lock: Option<File>,
}

impl Started {
    /// Fails if the answers may have come from another server than the command's.
    pub fn stop(self) -> Result<()> {
        let Some(mut server) = self.0 else {
            return Ok(());
        };
        if let Some(ended) = ended(&mut server.processes) {
            let when = "while the site was recorded, so another server may have answered";
            return Err(ended_early("start", ended, when));
        }
        // A client that had to be killed, such as `docker run`, leaves its own server behind.
        if !server.processes.stop() {
            return Ok(());
        }
        let deadline = Instant::now() + SHUTDOWN;
        while is_up(server.recorder.status_within(SHUTDOWN)?) {
            if Instant::now() >= deadline {
                return Err(Error::invalid(
                    "the site still answers after the start command was stopped, so another server may have been \
                     recorded; run the server in the foreground on a free port, or start it yourself and use --no-start",
                ));
            }
            std::thread::sleep(PAUSE);
        }
        Ok(())
    }
}

/// A gateway whose server is warming up, or gone, says 502 to 504.
fn is_up(status: Option<u16>) -> bool {
    status.is_some_and(|status| !(502..=504).contains(&status))
}

/// How the command ended, if nothing of it runs. One that succeeds may have left its server in the background.
fn ended(processes: &mut ProcessTree) -> Option<ExitStatus> {
    let status = processes.exit_status()?;
    (!status.success() || !processes.is_running()).then_some(status)
}

/// Two runs that start at once both find the port free, and one would then record the other's server.
fn lock_port(recorder: &Recorder) -> Result<Option<File>> {
    let url = recorder.target_url()?;
    let Some(port) = url.port_or_known_default().filter(|_| is_loopback(&url)) else {
        return Ok(None);
    };
    let path = std::env::temp_dir().join(format!("sitetape-port-{port}.lock"));
    // Another user's file can only be read, which is enough for a lock.
    let Ok(file) = File::create_new(&path).or_else(|_| File::open(&path)) else {
        return Ok(None);
    };
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(Error::invalid(format!(
            "another sitetape is running a server on port {port}; wait for it, or use another port"
        ))),
        _ => Ok(Some(file)),
    }
}

fn ended_early(key: &str, status: ExitStatus, when: &str) -> Error {
    Error::new(
        ErrorKind::Unreachable,
        format!("the {key} command ended ({status}) {when}; run it by hand to see why"),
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
