//! Asking the `git` program about the user's repository. Nothing here writes to it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::config::resolved;
use crate::error::{Error, ErrorKind, Result};

#[derive(Clone)]
pub(crate) struct Repository {
    /// The top of its working tree, as an absolute path.
    pub root: PathBuf,
}

/// In a git hook, these would aim a command in any folder at the user's own index and files.
pub(super) fn without_repository(command: &mut Command) -> &mut Command {
    for name in [
        "GIT_DIR",
        "GIT_INDEX_FILE",
        "GIT_WORK_TREE",
        "GIT_COMMON_DIR",
        "GIT_PREFIX",
    ] {
        command.env_remove(name);
    }
    command
}

fn git_in(folder: &Path) -> Command {
    let mut command = Command::new("git");
    without_repository(&mut command)
        .arg("-C")
        .arg(folder)
        .env("GIT_OPTIONAL_LOCKS", "0")
        .stdin(Stdio::null());
    command
}

/// What the command prints. An error has the first line of git's own message.
pub(super) fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().map_err(|cause| {
        let message = format!("cannot run git: {cause}; install it, or use --baseline");
        Error::new(ErrorKind::Io, message).caused_by(cause)
    })?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let first = said.lines().next().unwrap_or("it failed");
    Err(Error::new(ErrorKind::Io, format!("git says: {first}")))
}

impl Repository {
    /// The repository that holds this folder.
    pub fn holding(folder: &Path) -> Result<Self> {
        let here = Path::new(".").join(folder);
        let top = output(git_in(&here).args(["rev-parse", "--show-toplevel"]))?;
        let root = resolved(Path::new(
            String::from_utf8_lossy(&top).trim_end_matches(['\r', '\n']),
        ));
        Ok(Self { root })
    }

    pub(super) fn git<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Command {
        let mut command = git_in(&self.root);
        command.args(args);
        command
    }

    /// The one line that a command prints, unless it fails or prints nothing.
    fn line(&self, args: &[&str]) -> Option<String> {
        let bytes = output(&mut self.git(args)).ok()?;
        Some(String::from_utf8_lossy(&bytes).trim().to_owned()).filter(|line| !line.is_empty())
    }

    /// The entries that a command prints with `-z`.
    pub(super) fn entries(&self, args: &[&str]) -> Result<Vec<String>> {
        let bytes = output(&mut self.git(args))?;
        let text = String::from_utf8_lossy(&bytes);
        Ok(text.split_terminator('\0').map(str::to_owned).collect())
    }

    /// A path from the root, if it is inside.
    pub(super) fn relative(&self, path: &Path) -> Option<PathBuf> {
        resolved(path)
            .strip_prefix(&self.root)
            .ok()
            .map(Path::to_owned)
    }

    /// The hash of the commit that a branch, a tag or a hash names.
    pub(super) fn commit(&self, name: &str) -> Option<String> {
        let commit = format!("{name}^{{commit}}");
        self.line(&[
            "rev-parse",
            "--quiet",
            "--verify",
            "--end-of-options",
            &commit,
        ])
    }

    /// Whether any file under this path from the root is committed.
    pub(super) fn tracks(&self, folder: &Path) -> bool {
        let tree = format!("HEAD:{}", folder.to_string_lossy().replace('\\', "/"));
        self.line(&["rev-parse", "--quiet", "--verify", &tree])
            .is_some()
    }

    /// `None` on a detached `HEAD`.
    pub(super) fn branch(&self) -> Option<String> {
        self.line(&["symbolic-ref", "--quiet", "--short", "HEAD"])
    }

    /// The branch that changes are merged into. `None` before the first commit.
    pub fn default_branch(&self) -> Option<String> {
        let remote = self.line(&[
            "symbolic-ref",
            "--quiet",
            "--short",
            "refs/remotes/origin/HEAD",
        ]);
        let usual = ["origin/main", "origin/master", "main", "master"].map(str::to_owned);
        let mut names = remote.into_iter().chain(usual).chain(self.branch());
        names.find(|name| self.commit(name).is_some())
    }

    /// The last commit that `HEAD` and `base` share. Comparing with the tip of `base` would blame a change for others'.
    pub(super) fn merge_base(&self, base: &str) -> Result<String> {
        let is_shallow = || {
            self.line(&["rev-parse", "--is-shallow-repository"])
                .as_deref()
                == Some("true")
        };
        let branch = base.strip_prefix("origin/").unwrap_or(base);
        let fetch = |depth: &str| {
            format!(
                "run `git fetch {depth}origin {branch}:refs/remotes/origin/{branch}`, or check out with `fetch-depth: 0`"
            )
        };
        if self.commit("HEAD").is_none() {
            return Err(Error::invalid(
                "this repository has no commit to compare with; commit the site first",
            ));
        }
        // A CI system's clone has the remote's branches, and no local ones.
        let tip = self
            .commit(base)
            .or_else(|| self.commit(&format!("origin/{base}")));
        let shared = tip
            .as_ref()
            .and_then(|tip| self.line(&["merge-base", "HEAD", tip]));
        shared.ok_or_else(|| {
            Error::invalid(match tip {
                _ if is_shallow() => format!(
                    "this shallow clone lacks the merge base with {base}; {}",
                    fetch("--unshallow ")
                ),
                None => format!(
                    "this repository has no {base}; name another with --base, or {}",
                    fetch("")
                ),
                Some(_) => format!("{base} shares no commit with HEAD; name another with --base"),
            })
        })
    }

    /// The commit that a baseline shows: the one that holds the file as it is, or else the last before its recording.
    pub(super) fn commit_of_baseline(&self, file: &Path, recorded_at: &str) -> Option<String> {
        let holding = || {
            let relative = self.relative(file)?;
            let path = relative.to_str()?;
            let is_changed = self.line(&["status", "--porcelain", "--", path]).is_some();
            self.line(&["rev-list", "-1", "HEAD", "--", path])
                .filter(|_| !is_changed)
        };
        holding().or_else(|| self.line(&["rev-list", "-1", "--before", recorded_at, "HEAD"]))
    }
}
