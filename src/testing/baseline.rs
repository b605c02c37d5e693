//! The committed cassette that a new recording is held to.

use std::path::{Path, PathBuf};

use crate::cassette::Cassette;
use crate::diff::Diff;
use crate::error::{Error, ErrorKind, Result};

pub(crate) struct Baseline {
    path: PathBuf,
    /// `None` only when it is about to be written for the first time.
    pub cassette: Option<Cassette>,
    is_updating: bool,
}

impl Baseline {
    /// It is updated only when the caller or `SITETAPE_UPDATE=1` asks for that.
    pub fn open(path: &Path, update: bool) -> Result<Self> {
        let is_updating =
            update || std::env::var_os("SITETAPE_UPDATE").is_some_and(|value| value == "1");
        let cassette = match (path.exists(), is_updating) {
            (true, _) => Some(Cassette::open(path)?),
            (false, true) => None,
            (false, false) => {
                return Err(Error::new(
                    ErrorKind::Io,
                    "there is no baseline yet; run once with SITETAPE_UPDATE=1 to write it",
                )
                .about(path.display()));
            }
        };
        Ok(Self {
            path: path.to_owned(),
            cassette,
            is_updating,
        })
    }

    /// Makes `new` the baseline if this is an update, and more than noise differs.
    /// If it wrote, it gives the checks that had regressed.
    pub fn update(&mut self, new: &Cassette) -> Result<Option<Vec<&'static str>>> {
        if !self.is_updating {
            return Ok(None);
        }
        let diff = self
            .cassette
            .as_ref()
            .map(|old| old.diff(new))
            .transpose()?;
        if diff.as_ref().is_some_and(Diff::is_unchanged) {
            return Ok(None);
        }
        new.save(&self.path)?;
        self.cassette = Some(new.clone());
        let mut regressed: Vec<_> = diff
            .iter()
            .flat_map(Diff::regressions)
            .map(|moved| moved.id)
            .collect();
        regressed.dedup();
        Ok(Some(regressed))
    }
}
