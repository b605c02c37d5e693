//! The committed cassette that a new recording is held to.

use std::path::{Path, PathBuf};

use super::accepted::Accepted;
use super::assessment::{Assessment, Expectation};
use super::decide::doubts;
use super::expectations::Expectations;
use super::health::Unhealthy;
use crate::cassette::{Agent, Cassette, CassetteFile, Exchange, FileHash};
use crate::diff::{Diff, MoveKind};
use crate::error::{Error, ErrorKind, Result};
use crate::formats::prose::list;
use crate::report::State;
use crate::score::Judged;
use crate::site::path_of;

/// All that a site is held to.
pub(crate) struct Gate {
    pub expectations: Expectations,
    pub baseline: Option<Baseline>,
}

impl Gate {
    /// `tell` hears what an update did.
    pub fn assess(&self, cassette: &Cassette, tell: impl FnOnce(String)) -> Result<Assessment> {
        match &self.baseline {
            Some(baseline) => baseline.assess(
                &self.expectations.policy.judge(cassette),
                &self.expectations,
                tell,
            ),
            None => self.expectations.assess(cassette),
        }
    }
}

pub(crate) struct Baseline {
    pub path: PathBuf,
    /// `None` only when it is about to be written for the first time.
    pub cassette: Option<Cassette>,
    is_updating: bool,
    /// Of the file as it was before it was read, if it is to be replaced.
    file_hash: Option<FileHash>,
}

impl Baseline {
    /// `update` is the flag `--update`. `SITETAPE_UPDATE=1` does the same.
    pub fn open(path: Option<&Path>, update: bool) -> Result<Option<Self>> {
        let Some(path) = path else {
            return Ok(None);
        };
        let is_updating =
            update || std::env::var_os("SITETAPE_UPDATE").is_some_and(|value| value == "1");
        let is_first = is_updating && !path.exists();
        Ok(Some(Self {
            path: path.to_owned(),
            file_hash: is_updating.then(|| FileHash::of(path)).flatten(),
            cassette: (!is_first).then(|| Self::read(path)).transpose()?,
            is_updating,
        }))
    }

    /// A recording that sitetape itself keeps, and that `SITETAPE_UPDATE` doesn't replace.
    pub fn kept(path: PathBuf, cassette: Option<Cassette>, is_updating: bool) -> Self {
        Self {
            path,
            cassette,
            is_updating,
            file_hash: None,
        }
    }

    pub fn read(path: &Path) -> Result<Cassette> {
        if path.exists() {
            return Cassette::open(path);
        }
        let message = "there is no baseline yet; to write it, run once with --update, or in a test with SITETAPE_UPDATE=1";
        Err(Error::new(ErrorKind::Io, message).about(path.display()))
    }

    /// Holds `new` to the baseline and to the other expectations. In an update `new` becomes the baseline, if more
    /// than noise differs and the others hold, and `tell` hears what was done.
    pub fn assess(
        &self,
        judged: &Judged,
        others: &Expectations,
        tell: impl FnOnce(String),
    ) -> Result<Assessment> {
        let new = &judged.cassette;
        if self.is_updating {
            self.refuse_unhealthy(judged)?;
        }
        let mut diff = others.compare(self.cassette.as_ref(), judged)?;
        let stated = others.assess_stated(judged)?;
        let path = self.path.display();
        if !self.is_updating || diff.as_ref().is_some_and(Diff::is_unchanged) {
            return stated.with_comparison(diff, &others.policy);
        }
        if let (Some(old), Some(diff)) = (&self.cassette, &diff) {
            self.refuse_lost_answers(old, new, diff)?;
        }
        if let Some(unmet) = stated.results.iter().find(|result| !result.met) {
            tell(format!(
                "{path} is not updated, since the recording fails another expectation: {}",
                unmet.headline()
            ));
            return stated.with_comparison(diff, &others.policy);
        }
        self.replace_with(new, others)?;
        let regressions = diff.iter().flat_map(Diff::regressions);
        let mut regressed: Vec<_> = regressions.map(|moved| &*moved.id).collect();
        regressed.dedup();
        tell(match &regressed[..] {
            [] => format!("Updated {path}"),
            ids => format!(
                "Updated {path}, accepting regressions in {}",
                ids.join(", ")
            ),
        });
        let reason = "the baseline was updated";
        let updated = match &regressed[..] {
            [] => Expectation::no_regression("none"),
            ids => Expectation {
                accepted: Some(reason.to_owned()),
                ..Expectation::no_regression(list(ids))
            },
        };
        for moved in diff.iter_mut().flat_map(|diff| &mut diff.moves) {
            moved.fails_gate = false;
            if moved.kind == MoveKind::Regression {
                moved.caption.accepted.get_or_insert(reason.to_owned());
            }
        }
        Ok(Assessment {
            diff,
            ..stated.with(updated)
        })
    }

    /// Another command may have written the file since it was read. Its recording stays, which is an error unless
    /// `new` says the same.
    fn replace_with(&self, new: &Cassette, others: &Expectations) -> Result<()> {
        let file = CassetteFile::lock(&self.path)?;
        // A third cassette in memory would be the peak of the whole command.
        if self.file_hash.is_some() && self.file_hash == FileHash::of(&self.path) {
            return file.write(new);
        }
        let was_read = |stored: &Cassette| {
            self.cassette
                .iter()
                .any(|old| old.is_same_recording(stored))
        };
        let Some(stored) = file.read()?.filter(|stored| !was_read(stored)) else {
            return file.write(new);
        };
        let diff = others.compare(Some(&stored), &others.policy.judge(new))?;
        if diff.as_ref().is_some_and(Diff::is_unchanged) {
            return Ok(());
        }
        let message =
            "it is not updated, since another command has written it meanwhile; run this again";
        Err(Error::invalid(message).about(self.path.display()))
    }

    fn refuse_unhealthy(&self, new: &Judged) -> Result<()> {
        match Unhealthy::find(&new.cassette, &new.site) {
            Some(unhealthy) => Err(self.not_updated(&unhealthy.to_string())),
            None => Ok(()),
        }
    }

    /// What is undecided in a baseline can never regress from it. So no acceptance or flag lets this through.
    fn refuse_lost_answers(&self, old: &Cassette, new: &Cassette, diff: &Diff) -> Result<()> {
        let is_newly_lost = |exchange: &Exchange| {
            let before = old.exchanges.get(&exchange.key);
            is_lost(exchange) && !before.is_some_and(|before| is_lost(before))
        };
        let mut paths: Vec<&str> = (new.exchanges.values())
            .filter(|exchange| is_newly_lost(exchange))
            .map(|exchange| path_of(&exchange.key.url))
            .collect();
        paths.dedup();
        let cause = if !paths.is_empty() {
            format!("no whole answer for {}", list(&paths))
        } else if let Some(doubt) = doubts(diff, &Accepted::default()).first() {
            doubt.found.clone()
        } else {
            return Ok(());
        };
        let undecided = (diff.moves.iter())
            .filter(|moved| moved.after == State::Inconclusive.into())
            .map(|moved| &*moved.id);
        let unguarded = match &Vec::from_iter(undecided)[..] {
            [] => "all that it did".to_owned(),
            ids => list(ids),
        };
        Err(self.not_updated(&format!(
            "the recording has lost coverage and could no longer guard {unguarded} ({cause}); \
             record again, or if the site is meant to answer so, delete the baseline first"
        )))
    }

    fn not_updated(&self, cause: &str) -> Error {
        Error::invalid(format!("it is not updated, since {cause}")).about(self.path.display())
    }
}

/// A page or a file that timed out, broke off, was throttled or met a gateway's error, on every try. A crawler's
/// request and a journey's step are left out: for those, that is a result.
fn is_lost(exchange: &Exchange) -> bool {
    let key = &exchange.key;
    let is_read = matches!(key.agent, Agent::Browser | Agent::Scanner) && key.step.is_none();
    let is_own_error = exchange
        .response()
        .is_some_and(|response| response.status == 500);
    is_read && exchange.is_lasting_failure() && !is_own_error
}
