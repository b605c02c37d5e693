//! Asserting a site's scores in a test.

use std::panic::Location;
use std::path::{Path, PathBuf};

use crate::cassette::Cassette;
use crate::checks::rules::Rules;
use crate::config::{Config, Recording};
use crate::diff::{Noise, Outcome};
use crate::error::Result;
use crate::gate::{Assessment, Baseline, Expectations};
#[cfg(feature = "record")]
use crate::record::recorder::Recorder;
use crate::render::plain;
use crate::report::{Grade, Level};

/// What [`assert_site`] can judge: a cassette's path, a [`Cassette`], or a `Recorder` that is yet to record.
pub struct Subject(Result<SubjectSource>);

enum SubjectSource {
    /// With its path, if it was read from a file.
    Cassette(Option<PathBuf>, Box<Cassette>),
    #[cfg(feature = "record")]
    Recorder(Box<Recorder>),
}

macro_rules! subject_from_path {
    ($($kind:ty),*) => {$(
        impl From<$kind> for Subject {
            fn from(path: $kind) -> Self {
                let path = PathBuf::from(path);
                let cassette = Cassette::open(&path).map(Box::new);
                Self(cassette.map(|cassette| SubjectSource::Cassette(Some(path), cassette)))
            }
        }
    )*};
}

subject_from_path!(&str, String, &String, &Path, PathBuf, &PathBuf);

impl From<Cassette> for Subject {
    fn from(cassette: Cassette) -> Self {
        Self(Ok(SubjectSource::Cassette(None, Box::new(cassette))))
    }
}

impl From<&Cassette> for Subject {
    fn from(cassette: &Cassette) -> Self {
        cassette.clone().into()
    }
}

#[cfg(feature = "record")]
impl From<Recorder> for Subject {
    fn from(recorder: Recorder) -> Self {
        Self(Ok(SubjectSource::Recorder(Box::new(recorder))))
    }
}

/// Starts an assertion on a site. It is judged at the end of the statement, and then panics with
/// every expectation that isn't met, each with its evidence and fix.
///
/// As on the command line, a site of the nearest `sitetape.toml` is also held to what that file says of it.
///
/// ```
/// use sitetape::Level;
///
/// sitetape::assert_site("cassettes/shop.cassette")
///     .ari_at_least(85).readiness_at_least(70).level_at_least(Level::L2).passes("llms-txt");
/// ```
#[track_caller]
pub fn assert_site(subject: impl Into<Subject>) -> SiteAssertion {
    SiteAssertion {
        subject: Some(subject.into()),
        expectations: Expectations::new(),
        baseline: None,
        caller: Location::caller(),
    }
}

/// The expectations so far. See [`assert_site`].
pub struct SiteAssertion {
    subject: Option<Subject>,
    expectations: Expectations,
    baseline: Option<PathBuf>,
    caller: &'static Location<'static>,
}

macro_rules! forward {
    ($($method:ident($($name:ident: $kind:ty),*);)*) => {$(
        #[doc = concat!("See [`Expectations::", stringify!($method), "`].")]
        pub fn $method(mut self, $($name: $kind),*) -> Self {
            self.expectations = std::mem::take(&mut self.expectations).$method($($name),*);
            self
        }
    )*};
}

impl SiteAssertion {
    forward! {
        ari_at_least(score: u32);
        readiness_at_least(score: u32);
        grade_at_least(grade: Grade);
        level_at_least(level: Level);
        coverage_at_least(percent: u32);
        allow_coverage_loss(is_allowed: bool);
        fail_on_warnings(fails: bool);
        ignoring(noise: Noise);
        passes(check: &str);
        check_is(check: &str, outcome: impl Into<Outcome>);
        accept(check: &str, reason: &str);
        rules(rules: &Rules);
    }

    /// No check has regressed since the cassette at this path. A `Recorder` samples the same pages as it did.
    ///
    /// With `SITETAPE_UPDATE=1` the file is written instead, unless only noise changed.
    pub fn no_regression_from(mut self, baseline: impl AsRef<Path>) -> Self {
        self.baseline = Some(baseline.as_ref().to_owned());
        self
    }

    fn assess(&self, subject: Subject) -> Result<Assessment> {
        let config = Config::discover()?;
        let given = Baseline::open(self.baseline.as_deref(), false)?;
        let source = subject.0?;
        let recording = match &source {
            SubjectSource::Cassette(path, cassette) => Recording::new(path.as_deref(), cassette),
            #[cfg(feature = "record")]
            SubjectSource::Recorder(recorder) => Recording::planned(recorder),
        };
        let site = config.site_or_unnamed(recording, given.as_ref());
        let gate = site.gate(&self.expectations, given, false)?;
        let cassette = match source {
            SubjectSource::Cassette(_, cassette) => *cassette,
            #[cfg(feature = "record")]
            SubjectSource::Recorder(recorder) => {
                let baseline = gate.baseline.iter().flat_map(|file| &file.cassette);
                let recorder = baseline.fold(*recorder, Recorder::like);
                recorder
                    .rules(&gate.expectations.policy.rules)
                    .for_gate()
                    .record()?
            }
        };
        gate.assess(&cassette, |note| eprintln!("{note}"))
    }
}

impl Drop for SiteAssertion {
    fn drop(&mut self) {
        let Some(subject) = self.subject.take().filter(|_| !std::thread::panicking()) else {
            return;
        };
        match self.assess(subject) {
            Ok(assessment) if assessment.holds() => {}
            Ok(assessment) => panic!(
                "the site assertion at {} failed\n\n{assessment}",
                self.caller
            ),
            Err(error) => {
                panic!(
                    "the site assertion at {} could not be judged: {}",
                    self.caller,
                    plain(&error.to_string())
                )
            }
        }
    }
}
