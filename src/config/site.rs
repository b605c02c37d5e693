//! `[sites.NAME]`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use super::assert::AssertKeys;
use super::environment::expand;
use super::record::RecordKeys;
use crate::checks::rules::Rules;
use crate::diff::Noise;
use crate::error::{Error, Result};
use crate::gate::Expectations;
#[cfg(feature = "record")]
use crate::record::recorder::Recorder;

/// One site: how to record it, and what must hold.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct SiteConfig {
    #[serde(skip)]
    name: String,
    /// Where the file is.
    #[serde(skip)]
    pub(crate) folder: PathBuf,
    /// The site's URL, or the folder that its build writes.
    pub(crate) url: Option<String>,
    /// A shell command that `check` runs first: the site's server, or the build of its folder.
    pub(crate) start: Option<String>,
    /// Seconds to wait for that. The default is 120.
    pub(crate) start_timeout: Option<u64>,
    /// Where its recording is kept. The default is cassettes/NAME.cassette.
    cassette: PathBuf,
    /// The flags of `record`.
    pub(crate) record: RecordKeys,
    /// The flags of `assert`.
    pub(crate) assert: AssertKeys,
    /// Regular expressions for what varies on this site and is no change.
    pub(super) noise: Vec<String>,
    /// Rules of your own, for this site alone.
    rules: Rules,
    /// The reason for each check whose failure is accepted.
    pub(crate) accept: BTreeMap<String, String>,
}

impl SiteConfig {
    pub(super) fn unnamed(target: &str) -> Self {
        Self {
            url: Some(target.to_owned()),
            ..Self::default()
        }
    }

    /// Fills in what follows from the site's name and the file's folder.
    pub(super) fn settle(&mut self, name: &str, folder: &Path, common: &Rules) -> Result<()> {
        self.rules = common.clone().and(&self.rules);
        if let Some((check, _)) = self
            .accept
            .iter()
            .find(|(_, reason)| reason.trim().is_empty())
        {
            return Err(Error::invalid(format!(
                "give a reason for accepting {check}"
            )));
        }
        name.clone_into(&mut self.name);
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
        &self.name
    }

    /// Where the site's recording is kept.
    pub fn cassette(&self) -> &Path {
        &self.cassette
    }

    /// The same, unless the site has no name.
    pub(crate) fn own_cassette(&self) -> Option<&Path> {
        (!self.name.is_empty()).then_some(&self.cassette)
    }

    /// The cassette that the site must not fall behind.
    pub fn baseline(&self) -> Option<&Path> {
        self.assert.baseline.as_deref()
    }

    pub(crate) fn with_rules(self, rules: &Rules) -> Self {
        Self {
            rules: rules.clone(),
            ..self
        }
    }

    /// Its own rules, and those for every site.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Whether this is the site's address, or its public one.
    pub(super) fn is_at(&self, url: &Url) -> bool {
        let mut addresses = self.url.iter().chain(&self.record.public_url);
        addresses.any(|own| Url::parse(own).is_ok_and(|own| own == *url))
    }

    /// The floors, expected states, rules and accepted failures. The [baseline](Self::baseline) is not among them.
    pub fn expectations(&self) -> Result<Expectations> {
        let mut expectations = self.assert.apply_to(
            Expectations::new()
                .rules(&self.rules)
                .ignoring(Noise::new(&self.noise)?),
        )?;
        for (check, reason) in &self.accept {
            expectations = expectations.accept(check, reason);
        }
        Ok(expectations)
    }

    /// The URL, or the folder's path from here.
    pub(crate) fn target(&self) -> Result<String> {
        let mut target = self.url.clone().ok_or_else(|| {
            Error::invalid(format!(
                "the site {} has no url; add one to sitetape.toml",
                self.name
            ))
        })?;
        if self.own_cassette().is_some() {
            expand(&mut target)?;
        }
        let path = self.folder.join(&target);
        if path.is_dir() || target.starts_with('.') {
            target = path.to_string_lossy().into_owned();
        }
        Ok(target)
    }

    /// A recorder for the site, with each `${NAME}` put in from the environment.
    /// It samples like the [baseline](Self::baseline), once there is one.
    #[cfg(feature = "record")]
    pub fn recorder(&self) -> Result<Recorder> {
        let target = self.target()?;
        let recorder = if Path::new(&target).is_dir() {
            Recorder::folder(&target)
        } else if target.starts_with(['.', '/']) || Path::new(&target).is_file() {
            return Err(Error::invalid(
                "this is not a folder; name a URL, or the folder that your build writes",
            )
            .about(target));
        } else {
            Recorder::new(target)
        };
        let mut keys = self.record.expanded()?;
        keys.like = keys
            .like
            .or(self.assert.baseline.clone().filter(|path| path.exists()));
        keys.apply_to(recorder.rules(&self.rules))
    }
}

/// Whether a target names a folder, which a build may be yet to write.
pub(crate) fn is_folder_name(target: &str) -> bool {
    let first = target.split(['/', '\\']).next().unwrap_or_default();
    let is_host = first == "localhost" || first.contains(['.', ':']);
    Path::new(target).is_dir()
        || Path::new(target).is_absolute()
        || target.starts_with('.')
        || !is_host
}
