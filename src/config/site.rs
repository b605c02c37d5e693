//! `[sites.NAME]`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

use super::environment::{expand, expanded};
use super::target::{Target, is_folder_name};
use crate::checks::rules::Rules;
use crate::diff::Noise;
use crate::error::{Error, Result};
use crate::gate::{AssertOptions, Baseline, Expectations, Gate, Policy};
use crate::record::options::RecordOptions;
use crate::record::options::syntax::merged;
#[cfg(feature = "record")]
use crate::record::recorder::Recorder;

/// One site: how to record it, and what must hold.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct SiteConfig {
    #[serde(skip)]
    pub(crate) policy: Policy,
    /// Where the file is.
    #[serde(skip)]
    pub(crate) folder: PathBuf,
    /// The site's URL, or the folder that its build writes.
    pub(crate) url: Option<String>,
    /// What a command named in place of that.
    #[serde(skip)]
    given: Option<Target>,
    /// That is another place, such as its public URL or a preview.
    #[serde(skip)]
    pub(crate) is_elsewhere: bool,
    /// A shell command that `check` runs first: the site's server, or the build of its folder.
    pub(crate) start: Option<String>,
    /// Seconds to wait for that. The default is 120.
    pub(crate) start_timeout: Option<u64>,
    /// The branch that `check` compares with, such as origin/main. It builds the merge base with the same start command.
    pub(crate) base: Option<String>,
    /// A shell command that prepares a fresh checkout of the merge base for the start command, such as `npm ci`.
    pub(crate) setup: Option<String>,
    /// Where its recording is kept. The default is cassettes/NAME.cassette.
    cassette: PathBuf,
    /// The flags of `record`.
    pub(crate) record: RecordOptions,
    /// The flags of `assert`.
    pub(crate) assert: AssertOptions,
    /// Regular expressions for what varies on this site and is no change.
    noise: Vec<String>,
    /// Rules of your own, for this site alone.
    rules: Rules,
    /// The reason for each check whose failure is accepted.
    accept: BTreeMap<String, String>,
}

impl SiteConfig {
    /// A site that the file doesn't list.
    pub(super) fn unnamed(policy: &Policy) -> Self {
        Self {
            policy: policy.clone(),
            ..Self::default()
        }
    }

    /// The same site at another place. The start command, the credentials and the way to connect were for its own.
    pub(crate) fn at(mut self, target: Target) -> Self {
        self.is_elsewhere = true;
        self.start = None;
        self.record.header.clear();
        self.record.connect_to.clear();
        self.spelled(target)
    }

    /// The same site at the same place, as a command spells that.
    pub(crate) fn spelled(self, target: Target) -> Self {
        Self {
            given: Some(target),
            ..self
        }
    }

    /// Fills in what follows from the site's name, the file's folder, and what the file says of every site.
    pub(super) fn settle(
        &mut self,
        name: &str,
        folder: &Path,
        rules: &Rules,
        noise: &[String],
    ) -> Result<()> {
        if let Some((check, _)) = self
            .accept
            .iter()
            .find(|(_, reason)| reason.trim().is_empty())
        {
            return Err(Error::invalid(format!(
                "give a reason for accepting {check}"
            )));
        }
        self.policy = Policy {
            site: Some(name.to_owned()),
            rules: rules.clone().and(&self.rules),
            noise: Noise::new(noise.iter().chain(&self.noise))?,
            accept: self.accept.clone(),
            allows_coverage_loss: self.assert.allow_coverage_loss,
            fail_on: self.assert.fail_on,
        };
        folder.clone_into(&mut self.folder);
        if self.cassette.as_os_str().is_empty() {
            self.cassette = format!("cassettes/{name}.cassette").into();
        }
        let paths = self.record.paths().chain(&mut self.assert.baseline);
        for path in paths.chain([&mut self.cassette]) {
            *path = folder.join(&path);
        }
        Ok(())
    }

    /// The `NAME` of `[sites.NAME]`.
    pub fn name(&self) -> &str {
        self.policy.site.as_deref().unwrap_or_default()
    }

    /// Where the site's recording is kept.
    pub fn cassette(&self) -> &Path {
        &self.cassette
    }

    /// The same, unless the site has no name.
    pub(crate) fn own_cassette(&self) -> Option<&Path> {
        self.policy.site.is_some().then_some(&self.cassette)
    }

    /// The cassette that the site must not fall behind.
    pub fn baseline(&self) -> Option<&Path> {
        self.assert.baseline.as_deref()
    }

    /// Its own rules, and those for every site.
    pub fn rules(&self) -> &Rules {
        &self.policy.rules
    }

    /// All that `sitetape check` holds the site to: its [baseline](Self::baseline), floors, expected states and
    /// rules, with its noise and accepted failures.
    pub fn expectations(&self) -> Result<Expectations> {
        let stated = Expectations::of(self.policy.clone(), self.assert.clone());
        match self.baseline() {
            Some(path) => Ok(stated.no_regression_from(Baseline::read(path)?)),
            None => Ok(stated),
        }
    }

    /// The same with what a command or a test adds. A baseline that is `given` takes the place of the site's.
    pub(crate) fn gate(
        &self,
        more: &Expectations,
        given: Option<Baseline>,
        update: bool,
    ) -> Result<Gate> {
        let own = self.baseline().filter(|_| given.is_none());
        let baseline = given.or(Baseline::open(own, update)?);
        if update && baseline.is_none() {
            return Err(Error::invalid(
                "--update has no baseline to write; name one with --baseline",
            ));
        }
        Ok(Gate {
            expectations: Expectations::of(self.policy.clone(), self.assert.clone()).and(more)?,
            baseline,
        })
    }

    /// Where the site is recorded from.
    pub(crate) fn target(&self) -> Result<Target> {
        if let Some(given) = &self.given {
            return Ok(given.clone());
        }
        let mut url = self.url.clone().ok_or_else(|| {
            Error::invalid(format!(
                "the site {} has no url; add one to sitetape.toml",
                self.name()
            ))
        })?;
        expand(&mut url)?;
        let path = self.folder.join(&url);
        Ok(if is_folder_name(&url) || path.is_dir() {
            Target::Folder(path)
        } else {
            Target::Url(url)
        })
    }

    /// The URL that it is published at, if the file names one.
    pub(super) fn public_url(&self) -> Option<String> {
        let mut url = self.record.public_url.clone()?;
        expand(&mut url).ok().map(|()| url)
    }

    /// How the site is recorded, with what a command adds.
    pub(crate) fn options_with(&self, flags: &RecordOptions) -> Result<RecordOptions> {
        merged(&expanded(&self.record)?, flags)
    }

    /// A recorder for the site, with each `${NAME}` put in from the environment.
    /// It samples like the [baseline](Self::baseline), once there is one.
    #[cfg(feature = "record")]
    pub fn recorder(&self) -> Result<Recorder> {
        self.recorder_with(&RecordOptions::default())
    }

    #[cfg(feature = "record")]
    pub(crate) fn recorder_with(&self, flags: &RecordOptions) -> Result<Recorder> {
        let recorder = match self.target()? {
            Target::Url(url) => Recorder::new(url),
            Target::Folder(path) if path.is_dir() => Recorder::folder(path),
            Target::Folder(path) => {
                return Err(Error::invalid(
                    "this is not a folder; name the folder that your build writes, or a URL with its http://",
                )
                .about(path.display()));
            }
        };
        let mut options = self.options_with(flags)?;
        let baseline = self.assert.baseline.clone().filter(|path| path.exists());
        options.like = options.like.or(baseline);
        recorder.rules(self.rules()).with_options(options)
    }
}
