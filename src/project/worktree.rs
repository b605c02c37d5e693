//! A temporary checkout of one commit, which doesn't outlive this program.

use std::io::PipeWriter;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};

use super::git::{Repository, output};
use crate::config::resolved;
use crate::error::{Error, Result};

/// Removes a worktree once its input closes. That happens however this program ends, even by SIGKILL, and only after
/// each process that holds a lease has ended too.
#[cfg(unix)]
const JANITOR: &str = r#"
read -r _
chmod -R u+w -- "$2"
rm -rf -- "$2"
git -C "$1" worktree remove --force --force "$2"
"#;

/// A submodule's mode in a tree.
const SUBMODULE: &str = "160000 ";

/// Dropping it removes its files, and git's note of it.
pub(super) struct Worktree {
    pub root: PathBuf,
    owner: Repository,
    submodules: Vec<Worktree>,
    /// The submodules that stay empty, since the user's checkout lacks their commit.
    pub missing: Vec<String>,
    janitor: Option<(PipeWriter, Child)>,
}

impl Worktree {
    pub fn add(repository: &Repository, commit: &str) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("sitetape-base-").tempdir();
        let folder = folder.map_err(|cause| Error::io("write", &std::env::temp_dir(), &cause))?;
        Self::add_at(repository, commit, resolved(&folder.keep()))
    }

    fn add_at(repository: &Repository, commit: &str, root: PathBuf) -> Result<Self> {
        let mut worktree = Self {
            janitor: janitor(repository, &root),
            root,
            owner: repository.clone(),
            submodules: Vec::new(),
            missing: Vec::new(),
        };
        // The user's hooks are for their own checkouts. Zero workers is one for each core.
        let mut add =
            repository.git(["-c", "core.hooksPath=/dev/null", "-c", "checkout.workers=0"]);
        add.args(["worktree", "add", "--quiet", "--detach"])
            .arg(&worktree.root)
            .arg(commit);
        output(add.stdout(worktree.lease().map_or_else(Stdio::null, Stdio::from)))?;
        if worktree.root.join(".gitmodules").exists() {
            worktree.add_submodules(commit)?;
        }
        Ok(worktree)
    }

    /// A theme is often a submodule. Each is taken from the user's copy, so nothing is downloaded.
    fn add_submodules(&mut self, commit: &str) -> Result<()> {
        for entry in self.owner.entries(&["ls-tree", "-r", "-z", commit])? {
            let Some((head, path)) = entry
                .strip_prefix(SUBMODULE)
                .and_then(|rest| rest.split_once('\t'))
            else {
                continue;
            };
            let own = Repository {
                root: self.owner.root.join(path),
            };
            let pinned = head.trim_start_matches("commit ");
            if own.root.join(".git").exists() && own.commit(pinned).is_some() {
                self.submodules
                    .push(Self::add_at(&own, pinned, self.root.join(path))?);
            } else {
                self.missing.push(path.to_owned());
            }
        }
        Ok(())
    }

    /// For a process that works in the checkout. The janitor waits for whoever holds it.
    pub fn lease(&self) -> Option<PipeWriter> {
        self.janitor.as_ref()?.0.try_clone().ok()
    }
}

impl Drop for Worktree {
    fn drop(&mut self) {
        self.submodules.clear();
        if let Some((input, mut janitor)) = self.janitor.take() {
            drop(input);
            let _ = janitor.wait();
            return;
        }
        let _ = std::fs::remove_dir_all(&self.root);
        let mut remove = self.owner.git(["worktree", "remove", "--force", "--force"]);
        let _ = output(remove.arg(&self.root));
    }
}

#[cfg(unix)]
fn janitor(repository: &Repository, root: &Path) -> Option<(PipeWriter, Child)> {
    use std::os::unix::process::CommandExt;

    let (reader, writer) = std::io::pipe().ok()?;
    let mut shell = super::process::quiet_shell(JANITOR);
    // In a group of its own, it is spared the Ctrl-C that ends this program.
    super::git::without_repository(&mut shell)
        .arg("sh")
        .args([&repository.root, root])
        .stdin(reader)
        .process_group(0);
    Some((writer, shell.spawn().ok()?))
}

#[cfg(not(unix))]
fn janitor(_repository: &Repository, _root: &Path) -> Option<(PipeWriter, Child)> {
    None
}
