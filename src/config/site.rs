//! `[sites.NAME]`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;

use super::assert::AssertKeys;
use super::record::RecordKeys;
use crate::error::{Error, Result};
use crate::expectations::Expectations;
#[cfg(feature = "record")]
use crate::record::Recorder;

/// One site: how to record it, and what must hold.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SiteConfig {
    #[serde(skip)]
    name: String,
    /// The site's URL, or the folder that its build writes.
    pub(crate) url: Option<String>,
    /// Where its recording is kept. The default is cassettes/NAME.cassette.
    cassette: PathBuf,
    /// The flags of `record`.
    pub(crate) record: RecordKeys,
    /// The flags of `assert`.
    pub(crate) assert: AssertKeys,
    /// The reason for each check whose failure is accepted.
    accept: BTreeMap<String, String>,
}

impl SiteConfig {
    /// Fills in what follows from the site's name and the file's folder.
    pub(super) fn settle(&mut self, name: &str, folder: &Path) -> Result<()> {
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
        if let Some(built) = self
            .url
            .as_mut()
            .filter(|url| folder.join(url.as_str()).is_dir())
        {
            *built = folder.join(&built).to_string_lossy().into_owned();
        }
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

    /// The cassette that the site must not fall behind.
    pub fn baseline(&self) -> Option<&Path> {
        self.assert.baseline.as_deref()
    }

    /// The floors, expected states and accepted failures. The [baseline](Self::baseline) is not among them.
    pub fn expectations(&self) -> Result<Expectations> {
        let mut expectations = self.assert.apply_to(Expectations::new())?;
        for (check, reason) in &self.accept {
            expectations = expectations.accept(check, reason);
        }
        Ok(expectations)
    }

    /// A recorder for the site, with each `${NAME}` put in from the environment.
    #[cfg(feature = "record")]
    pub fn recorder(&self) -> Result<Recorder> {
        let mut target = self.url.clone().ok_or_else(|| {
            Error::invalid(format!(
                "the site {} has no url; add one to sitetape.toml",
                self.name
            ))
        })?;
        super::environment::expand(&mut target)?;
        self.record
            .expanded()?
            .apply_to(super::record::recorder_for(&target)?)
    }
}
