//! `--history`: a folder of a live site's recordings, each compared with the last green one.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::local;
use crate::Cassette;
use crate::cassette::write_atomically;
use crate::config::SiteConfig;
use crate::error::{Error, Result};
use crate::gate::{Alert, Alerts, Assessment, Baseline, Expectation, Gate, Unhealthy};

const OUTAGE: &str = "outage";

/// What one run leaves for the next, in `NAME.json`.
#[derive(Default, Deserialize, Serialize)]
struct State {
    /// The last green recording's file.
    green: Option<String>,
    errors: Vec<Alert>,
}

pub(super) struct Watch {
    folder: PathBuf,
    stem: String,
    state: State,
    is_updating: bool,
}

impl Watch {
    pub fn open(folder: &Path, site: &SiteConfig, is_updating: bool) -> Result<Self> {
        let mut watch = Self {
            folder: folder.to_owned(),
            stem: local::file_stem(site),
            state: State::default(),
            is_updating,
        };
        std::fs::create_dir_all(folder).map_err(|cause| Error::io("write", folder, &cause))?;
        let path = watch.state_path();
        local::keep_out_of_git(&path)?;
        let state = std::fs::read(&path)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let is_first = !path.exists() && !watch.has_recordings();
        match state {
            Some(state) => watch.state = state,
            // Starting again unasked would take a broken site for the green one.
            None if !is_first && !is_updating => return Err(lost(&path)),
            None => {}
        }
        Ok(watch)
    }

    fn state_path(&self) -> PathBuf {
        self.folder.join(format!("{}.json", self.stem))
    }

    fn has_recordings(&self) -> bool {
        let own = format!("{}.2", self.stem);
        let mut entries = self.folder.read_dir().into_iter().flatten().flatten();
        entries.any(|entry| entry.file_name().to_string_lossy().starts_with(&own))
    }

    /// The last green recording. Until there is one, it has no cassette.
    pub fn baseline(&self) -> Result<Baseline> {
        let Some(path) = self.state.green.as_ref().map(|name| self.folder.join(name)) else {
            return Ok(Baseline::kept(PathBuf::new(), None, false));
        };
        let green = Cassette::open(&path).ok();
        if green.is_none() && !self.is_updating {
            return Err(lost(&path));
        }
        Ok(Baseline::kept(path, green, false))
    }

    /// Adds the recording to the folder, whatever it shows, and holds it to the gate.
    pub fn assess(self, gate: Gate, cassette: &Cassette) -> Result<Assessment> {
        let name = self.free_name(cassette);
        let path = self.folder.join(&name);
        let judged = gate.expectations.policy.judge(cassette);
        let unhealthy = Unhealthy::find(cassette, &judged.site);
        let green = gate.baseline.and_then(|old| old.cassette);
        let is_first = green.is_none();
        let baseline = Baseline::kept(path.clone(), green, self.is_updating);

        let assessed = baseline.assess(&judged, &gate.expectations, drop);
        // An update writes the file itself, unless it refuses the recording.
        if !(self.is_updating && path.exists()) {
            cassette.save(&path)?;
        }

        if let Some(unhealthy) = unhealthy.filter(|_| !self.is_updating) {
            // A site that is down may have no score.
            let assessment = assessed
                .ok()
                .filter(|assessment| !is_first && !assessment.holds());
            return self.of_outage(cassette.url(), unhealthy.to_string(), assessment);
        }
        let mut assessment = assessed?;
        if is_first {
            let found = "this one, which later runs are compared with";
            assessment
                .results
                .push(Expectation::met("a healthy first recording", found));
        }
        let errors = assessment.errors();
        let green = (is_first || assessment.holds()).then_some(name);
        self.finish(assessment, errors, green)
    }

    /// For a site that gave no answer to record, or none that shows it.
    pub fn of_outage(
        self,
        url: &str,
        cause: String,
        assessed: Option<Assessment>,
    ) -> Result<Assessment> {
        let name = "a site that answers";
        let unmet = match self.state.green {
            Some(_) => Expectation::failed(name, "an outage", vec![cause.clone()]),
            None => Expectation::undecided(
                name,
                "an outage, and no green recording yet",
                vec![cause.clone()],
            ),
        };
        let assessment = assessed.unwrap_or_else(|| Assessment::unrecorded(url, unmet));
        let outage = Alert {
            check: OUTAGE.to_owned(),
            page: None,
            message: cause,
        };
        self.finish(assessment, vec![outage], None)
    }

    fn finish(
        self,
        mut assessment: Assessment,
        errors: Vec<Alert>,
        green: Option<String>,
    ) -> Result<Assessment> {
        let path = self.state_path();
        let has_looked =
            assessment.has_looked() && !errors.iter().any(|error| error.check == OUTAGE);
        // An error on a page that couldn't be seen is not known to be gone.
        let is_unseen = |error: &Alert| !has_looked && error.check != OUTAGE;
        let alerts = Alerts::between(self.state.errors, errors, is_unseen);
        let state = State {
            green: green.or(self.state.green),
            errors: [alerts.new.clone(), alerts.still.clone()].concat(),
        };
        write_atomically(
            &path,
            &serde_json::to_vec_pretty(&state).unwrap_or_default(),
        )?;
        assessment.alerts = Some(alerts);
        Ok(assessment)
    }

    /// Names sort by time.
    fn free_name(&self, cassette: &Cassette) -> String {
        let stem = format!(
            "{}.{}",
            self.stem,
            cassette.recorded_at().replace([':', '-'], "")
        );
        let mut name = format!("{stem}.cassette");
        for number in 2.. {
            if !self.folder.join(&name).exists() {
                break;
            }
            name = format!("{stem}_{number}.cassette");
        }
        name
    }
}

fn lost(path: &Path) -> Error {
    let message = "this is missing or damaged, so the last green recording is not known; restore it, \
                   or check that the site is well and run once with --update";
    Error::invalid(message).about(path.display())
}
