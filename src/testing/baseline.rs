//! The committed cassette that a new recording is held to.

use std::path::{Path, PathBuf};

use crate::cassette::Cassette;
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
        let is_updating = update || std::env::var_os("SITETAPE_UPDATE").is_some_and(|value| value == "1");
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
        Ok(Self { path: path.to_owned(), cassette, is_updating })
    }

    /// Makes `new` the baseline if this is an update, and more than noise differs. Says whether it wrote.
    pub fn update(&mut self, new: &Cassette) -> Result<bool> {
        if !self.is_updating
            || self.cassette.as_ref().map(|old| old.diff(new)).transpose()?.is_some_and(|diff| diff.is_unchanged())
        {
            return Ok(false);
        }
        new.save(&self.path)?;
        self.cassette = Some(new.clone());
        Ok(true)
    }
}
