//! A process and its children, which don't outlive this program.

use std::io::{self, PipeWriter};
#[cfg(unix)]
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};

/// Reads a process group's id, and ends that group once its input closes. The system closes the
/// input however this program ends, even by SIGKILL, which no handler of ours could catch. It fails if it had to kill them.
#[cfg(unix)]
const WATCHDOG: &str = r#"
read -r group || exit
read -r _
kill -s TERM -- "-$group" || exit 0
tenths=0
while [ $((tenths += 1)) -le 30 ]; do
  kill -s 0 -- "-$group" || exit 0
  sleep 0.1
done
kill -s KILL -- "-$group"
exit 1
"#;

/// Dropping it stops them all, and waits for that.
pub(super) struct ProcessTree {
    root: Child,
    #[cfg(unix)]
    watchdog: Child,
}

impl ProcessTree {
    /// How the first process ended, if it has.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.root.try_wait().ok().flatten()
    }
}

#[cfg(unix)]
impl ProcessTree {
    /// `lease` stays open until they have all ended.
    pub fn spawn(mut command: Command, lease: Option<PipeWriter>) -> io::Result<Self> {
        use std::io::Write;

        // In a group of its own, the watchdog is spared the Ctrl-C that ends this program.
        let watchdog = quiet_shell(WATCHDOG)
            .stdin(Stdio::piped())
            .stdout(lease.map_or_else(Stdio::null, Stdio::from))
            .process_group(0)
            .spawn()?;
        let root = command.process_group(0).spawn()?;
        let tree = Self { root, watchdog };
        if let Some(mut input) = tree.watchdog.stdin.as_ref() {
            writeln!(input, "{}", tree.root.id())?;
        }
        Ok(tree)
    }

    /// Stops them all, and says whether they went when they were asked to.
    pub fn stop(&mut self) -> bool {
        drop(self.watchdog.stdin.take());
        // The root counts as running until it is waited for, so both waits go on at once.
        let watched = std::thread::scope(|scope| {
            scope.spawn(|| drop(self.root.wait()));
            self.watchdog.wait()
        });
        watched.is_ok_and(|status| status.success())
    }

    /// Whether any of them still runs.
    pub fn is_running(&mut self) -> bool {
        let probe = quiet_shell(&format!("kill -s 0 -- -{}", self.root.id())).status();
        probe.is_ok_and(|status| status.success())
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.stop();
    }
}

#[cfg(unix)]
pub(super) fn quiet_shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", script])
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    command
}

#[cfg(windows)]
impl ProcessTree {
    /// The processes share this program's console, so a Ctrl-C reaches them too.
    pub fn spawn(mut command: Command, _lease: Option<PipeWriter>) -> io::Result<Self> {
        command.spawn().map(|root| Self { root })
    }

    /// Whether the first process still runs.
    pub fn is_running(&mut self) -> bool {
        self.exit_status().is_none()
    }

    /// Kills them all. They are not asked, so it gives `false`.
    pub fn stop(&mut self) -> bool {
        if self.is_running() {
            let _ = Command::new("taskkill")
                .args(["/T", "/F", "/PID", &self.root.id().to_string()])
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .status();
            let _ = (self.root.kill(), self.root.wait());
        }
        false
    }
}
