//! `--base`: building the merge base in a worktree, recording it, and keeping that for the next run.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::json;

use super::git::Repository;
use super::start::{Start, StartFlags, Started};
use super::worktree::Worktree;
use super::{Monitor, local};
use crate::Cassette;
use crate::cassette::sha256_hex;
use crate::config::{SiteConfig, Target};
use crate::error::{Error, Result};
use crate::formats::prose::list;
use crate::gate::{Baseline, Unhealthy};
use crate::record::options::RecordOptions;

/// How many recordings of one site's bases are kept. Those that were used last stay.
const MAX_CACHED: usize = 8;
const SHORT_HASH: usize = 12;

/// A site as it was at the merge base.
pub(super) struct Base<'a> {
    pub repository: Repository,
    pub commit: String,
    site: &'a SiteConfig,
    flags: &'a RecordOptions,
    start: Option<Start<'a>>,
    setup: Option<Start<'a>>,
    monitor: &'a dyn Monitor,
}

impl<'a> Base<'a> {
    pub fn find(
        branch: &str,
        site: &'a SiteConfig,
        start: &StartFlags,
        flags: &'a RecordOptions,
        monitor: &'a dyn Monitor,
    ) -> Result<Self> {
        let repository = Repository::holding(&site.folder).map_err(|error| {
            Error::invalid(format!(
                "a base needs a git repository ({error}); without one, compare with a file by --baseline"
            ))
        })?;
        Ok(Self {
            commit: repository.merge_base(branch)?,
            repository,
            site,
            flags,
            start: Start::choose(start, site, monitor),
            setup: Start::setup(start, site, monitor),
            monitor,
        })
    }

    fn short(&self) -> &str {
        &self.commit[..SHORT_HASH.min(self.commit.len())]
    }

    /// Its recording, from the cache if that has it.
    pub fn baseline(&self) -> Result<Baseline> {
        let path = self.cache_path()?;
        // A damaged file is only a miss.
        let cassette = if let Ok(cached) = Cassette::open(&path) {
            self.monitor.tell(&format!(
                "Comparing with the merge base, {}, as recorded before",
                self.short()
            ));
            let file = std::fs::File::options().append(true).open(&path);
            let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
            cached
        } else {
            self.monitor
                .tell(&format!("Recording the merge base, {}", self.short()));
            let recorded = self
                .record()
                .map_err(|error| error.about(format!("the merge base {}", self.short())))?;
            local::keep_out_of_git(&path)?;
            recorded.save(&path)?;
            self.evict(&path);
            recorded
        };
        Ok(Baseline::kept(path, Some(cassette), false))
    }

    /// The name holds all that the recording depends on, but for the values of secrets.
    fn cache_path(&self) -> Result<PathBuf> {
        let mut options = self.site.options_with(self.flags)?;
        options.label = None;
        options.header = options.headers().map(|(name, _)| name.to_owned()).collect();
        options.redact.iter_mut().for_each(String::clear);
        let inside = |path: &Path| {
            self.repository
                .relative(path)
                .map(|path| path.display().to_string())
        };
        let command = |command: &Start<'_>| json!([command.script, inside(&command.folder)]);
        let target = match self.site.target()? {
            Target::Url(url) => Some(url),
            Target::Folder(path) => inside(&path),
        };
        let demands = self.site.rules().demands().into_iter().map(|demand| {
            let except = Vec::from_iter(demand.except.iter().map(ToString::to_string));
            format!("{} {except:?} {:?}", demand.pattern, demand.what)
        });
        let key = json!([
            env!("CARGO_PKG_VERSION"),
            target,
            self.start.as_ref().map(command),
            self.setup.as_ref().map(command),
            options,
            Vec::from_iter(demands),
        ]);
        let hash = sha256_hex(key.to_string().as_bytes());
        let name = format!(
            "{}.{}-{}.cassette",
            local::file_stem(self.site),
            self.short(),
            &hash[..SHORT_HASH]
        );
        Ok(local::folder_of(self.site).join("base").join(name))
    }

    fn evict(&self, newest: &Path) {
        let own = format!("{}.", local::file_stem(self.site));
        let entries = newest.parent().and_then(|folder| folder.read_dir().ok());
        let mut files: Vec<_> = (entries.into_iter().flatten().flatten())
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(&own))
            .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
            .collect();
        files.sort();
        for (_, path) in files.into_iter().rev().skip(MAX_CACHED) {
            let _ = std::fs::remove_file(path);
        }
    }

    fn record(&self) -> Result<Cassette> {
        let target = self.site.target()?;
        if matches!(target, Target::Url(_)) && self.start.is_none() {
            return Err(Error::invalid(
                "it has to be served, and the site has no start command; give --start, or watch a deployed site with --history",
            ));
        }
        let worktree = Worktree::add(&self.repository, &self.commit)?;
        let mut site = self.site.clone();
        site.assert.baseline = None;
        if let Target::Folder(folder) = &target {
            site = site.spelled(Target::Folder(self.place_in(&worktree, folder)?));
        }
        let started = self.build(&worktree, &site)?;
        if let Target::Folder(built) = site.target()?
            && !built.is_dir()
        {
            return Err(Error::invalid(match self.start {
                Some(_) => {
                    "the start command didn't write the site's folder there; name a commit that builds it with --base"
                }
                None => {
                    "the site's folder is not in that commit; give the command that builds it with --start"
                }
            }));
        }
        let recorder = site
            .recorder_with(self.flags)?
            .for_gate()
            .label(self.short());
        let cassette = self.monitor.record(recorder)?;
        started.stop()?;
        match Unhealthy::of(&cassette) {
            Some(unhealthy) => Err(Error::invalid(format!(
                "it would guard nothing, since {unhealthy}"
            ))),
            None => Ok(cassette),
        }
    }

    fn build(&self, worktree: &Worktree, site: &SiteConfig) -> Result<Started> {
        let setup = self
            .setup
            .clone()
            .map(|setup| self.moved(setup, worktree))
            .transpose()?;
        let start = self
            .start
            .clone()
            .map(|start| self.moved(start, worktree))
            .transpose()?;
        let run = || {
            setup.iter().try_for_each(Start::run_to_end)?;
            start.map_or(Ok(Started::default()), |start| start.run(site, self.flags))
        };
        run().map_err(|error| {
            let need = if !worktree.missing.is_empty() {
                format!(
                    "lacks {}: fetch that submodule's history",
                    list(&worktree.missing)
                )
            } else if setup.is_none() {
                "has only committed files: install the rest with `setup`, such as `npm ci`"
                    .to_owned()
            } else {
                "has only committed files, and what `setup` adds".to_owned()
            };
            let next = "If that commit is broken, name one that builds with --base";
            Error::new(
                error.kind(),
                format!("{error}. Its checkout {need}. {next}"),
            )
        })
    }

    fn moved<'w>(&self, command: Start<'w>, worktree: &'w Worktree) -> Result<Start<'w>> {
        // It would build the user's files, and the change would then be compared with itself.
        let root = regex::escape(&self.repository.root.to_string_lossy());
        let names_root = regex::Regex::new(&format!(r#"(?:^|[\s"'=]){root}(?:$|[\s"'/\\;])"#));
        if names_root.is_ok_and(|pattern| pattern.is_match(&command.script)) {
            return Err(Error::invalid(
                "a command names this checkout by its absolute path, so it can't build another; make the path relative",
            ));
        }
        let folder = self.place_in(worktree, &command.folder)?;
        if !folder.is_dir() {
            return Err(Error::invalid(
                "the site's sources are not in that commit yet; commit them, and give --base HEAD until they are merged",
            ));
        }
        Ok(command.in_worktree(worktree, folder))
    }

    fn place_in(&self, worktree: &Worktree, path: &Path) -> Result<PathBuf> {
        let relative = self.repository.relative(path).ok_or_else(|| {
            Error::invalid("this is outside the repository, so no commit has its own; build into a folder inside")
                .about(path.display())
        })?;
        Ok(worktree.root.join(relative))
    }
}
