//! Asserting a site's scores in a test.

use std::panic::Location;
use std::path::{Path, PathBuf};

use crate::cassette::Cassette;
use crate::checks::rules::Rules;
use crate::diff::{Noise, Outcome};
use crate::error::Result;
use crate::gate::{Assessment, Baseline, Expectations, Update};
#[cfg(feature = "record")]
use crate::record::recorder::Recorder;
use crate::render::plain;
use crate::report::{Grade, Level};

/// What [`assert_site`] can judge: a cassette's path, a [`Cassette`], or a `Recorder` that is yet to record.
pub struct Subject(SubjectSource);

enum SubjectSource {
    Path(PathBuf),
    Cassette(Box<Cassette>),
    #[cfg(feature = "record")]
    Recorder(Box<Recorder>),
}

macro_rules! subject_from {
    ($($kind:ty => $source:expr),* $(,)?) => {$(
        impl From<$kind> for Subject {
            fn from(value: $kind) -> Self {
                Self(($source)(value))
            }
        }
    )*};
}

fn at_path(path: impl AsRef<Path>) -> SubjectSource {
    SubjectSource::Path(path.as_ref().to_owned())
}

subject_from! {
    &str => at_path, String => at_path, &String => at_path, &Path => at_path, PathBuf => at_path, &PathBuf => at_path,
    Cassette => |cassette| SubjectSource::Cassette(Box::new(cassette)),
    &Cassette => |cassette: &Cassette| SubjectSource::Cassette(Box::new(cassette.clone())),
}
#[cfg(feature = "record")]
subject_from!(Recorder => |recorder| SubjectSource::Recorder(Box::new(recorder)));

/// Starts an assertion on a site. It is judged at the end of the statement, and then panics with
/// every expectation that isn't met, each with its evidence and fix.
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
        let mut baseline = self
            .baseline
            .as_ref()
            .map(|path| Baseline::open(path, Update::IfEnvironmentAsks))
            .transpose()?;
        let cassette = match subject.0 {
            SubjectSource::Path(path) => Cassette::open(path)?,
            SubjectSource::Cassette(cassette) => *cassette,
            #[cfg(feature = "record")]
            SubjectSource::Recorder(recorder) => match baseline
                .as_ref()
                .and_then(|baseline| baseline.cassette.as_ref())
            {
                Some(old) => recorder
                    .rules(&self.expectations.rules)
                    .like(old)
                    .record()?,
                None => recorder.rules(&self.expectations.rules).record()?,
            },
        };
        if let Some(baseline) = &mut baseline
            && let Some(note) = baseline.update(&cassette, &self.expectations)?
        {
            eprintln!("{note}");
        }
        match baseline.and_then(|baseline| baseline.cassette) {
            Some(old) => self
                .expectations
                .clone()
                .no_regression_from(old)
                .assess(&cassette),
            None => self.expectations.assess(&cassette),
        }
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
