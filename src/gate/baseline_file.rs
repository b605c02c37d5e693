//! The committed cassette that a new recording is held to.

use std::path::{Path, PathBuf};

use crate::cassette::Cassette;
use crate::diff::coverage::blind_spots;
use crate::diff::{self, Diff};
use crate::error::{Error, ErrorKind, Result};
use crate::gate::Expectations;
use crate::score::Judged;

pub(crate) struct Baseline {
    path: PathBuf,
    /// `None` only when it is about to be written for the first time.
    pub cassette: Option<Cassette>,
    is_updating: bool,
}

/// Whether a run may write the baseline.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Update {
    /// As `--update` asks.
    Requested,
    /// Only with `SITETAPE_UPDATE=1`.
    IfEnvironmentAsks,
}

impl Baseline {
    pub fn open(path: &Path, update: Update) -> Result<Self> {
        let is_updating = update == Update::Requested
            || std::env::var_os("SITETAPE_UPDATE").is_some_and(|value| value == "1");
        let cassette = match (path.exists(), is_updating) {
            (true, _) => Some(Cassette::open(path)?),
            (false, true) => None,
            (false, false) => {
                return Err(Error::new(
                    ErrorKind::Io,
                    "there is no baseline yet; to write it, run once with --update, or in a test with SITETAPE_UPDATE=1",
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

    /// Makes `new` the baseline if this is an update, more than noise differs, and the other expectations hold.
    /// It says what it did, if anything. A recording that would blind the baseline is an error.
    pub fn update(&mut self, new: &Cassette, others: &Expectations) -> Result<Option<String>> {
        if !self.is_updating {
            return Ok(None);
        }
        let judge = |cassette| Judged::replay(cassette).with_rules(&others.rules);
        let (old, judged) = (self.cassette.as_ref().map(judge), judge(new));
        let diff = (old
            .as_ref()
            .map(|old| diff::compare(old, &judged, &others.noise)))
        .transpose()?;
        if diff.as_ref().is_some_and(Diff::is_unchanged) {
            return Ok(None);
        }
        self.refuse_blindness(old.as_ref(), &judged, diff.as_ref())?;
        let path = self.path.display();
        if let Some(unmet) = others
            .assess(new)?
            .results
            .iter()
            .find(|result| !result.met)
        {
            return Ok(Some(format!(
                "{path} is not updated, since the recording fails another expectation: {}",
                unmet.headline()
            )));
        }
        new.save(&self.path)?;
        self.cassette = Some(new.clone());
        let regressions = diff.iter().flat_map(Diff::regressions);
        let mut regressed: Vec<_> = regressions.map(|moved| moved.id).collect();
        regressed.dedup();
        Ok(Some(if regressed.is_empty() {
            format!("Updated {path}")
        } else {
            format!(
                "Updated {path}, accepting regressions in {}",
                regressed.join(", ")
            )
        }))
    }

    /// A check that is undecided in a baseline can never regress from it.
    fn refuse_blindness(
        &self,
        old: Option<&Judged>,
        new: &Judged,
        diff: Option<&Diff>,
    ) -> Result<()> {
        let mut spots = blind_spots(old, new);
        if let Some(diff) = diff.filter(|_| spots.is_empty()) {
            let lost = diff
                .moves
                .iter()
                .filter(|moved| diff.lost_coverage.contains(&moved.id));
            spots.extend(lost.map(|moved| (moved.id, moved.evidence.clone())));
        }
        let Some((_, why)) = spots.first() else {
            return Ok(());
        };
        let ids: Vec<&str> = spots.iter().map(|(id, _)| *id).collect();
        let message = format!(
            "it is not updated, since the recording has lost coverage and could no longer guard {} ({why}); \
             record again, or if the site is meant to answer so, delete the baseline first",
            ids.join(", ")
        );
        Err(Error::invalid(message).about(self.path.display()))
    }
}
