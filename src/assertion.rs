//! Asserting a site's scores in a test.

use std::panic::Location;
use std::path::{Path, PathBuf};

use crate::cassette::Cassette;
use crate::checks::rules::Rules;
use crate::config::{Config, Recording, SiteConfig};
use crate::diff::{Noise, Outcome};
use crate::error::Result;
use crate::gate::{AssertOptions, Assessment, Baseline, Expectations};
#[cfg(feature = "record")]
use crate::record::recorder::Recorder;
use crate::render::plain;
use crate::report::{Grade, Level, State};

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
        steps: Vec::new(),
        baseline: None,
        caller: Location::caller(),
    }
}

/// The expectations so far. See [`assert_site`].
pub struct SiteAssertion {
    subject: Option<Subject>,
    /// They are applied to what `sitetape.toml` expects, once it is known which site this is.
    steps: Vec<Step>,
    baseline: Option<PathBuf>,
    caller: &'static Location<'static>,
}

type Step = Box<dyn FnOnce(Expectations) -> Expectations + Send + Sync>;

macro_rules! forward {
    ($($method:ident($name:ident: $kind:ty);)*) => {$(
        #[doc = concat!("See [`Expectations::", stringify!($method), "`].")]
        pub fn $method(self, $name: $kind) -> Self {
            self.then(move |expectations| expectations.$method($name))
        }
    )*};
}

impl SiteAssertion {
    fn then(
        mut self,
        step: impl FnOnce(Expectations) -> Expectations + Send + Sync + 'static,
    ) -> Self {
        self.steps.push(Box::new(step));
        self
    }

    forward! {
        ari_at_least(score: u32);
        readiness_at_least(score: u32);
        grade_at_least(grade: Grade);
        level_at_least(level: Level);
        coverage_at_least(percent: u32);
        allow_coverage_loss(is_allowed: bool);
        ignoring(noise: Noise);
    }

    /// See [`Expectations::passes`].
    pub fn passes(self, check: &str) -> Self {
        self.check_is(check, State::Pass)
    }

    /// See [`Expectations::check_is`].
    pub fn check_is(self, check: &str, outcome: impl Into<Outcome>) -> Self {
        let check = check.to_owned();
        let outcome = outcome.into();
        self.then(move |expectations| expectations.check_is(&check, outcome))
    }

    /// See [`Expectations::accept`].
    pub fn accept(self, check: &str, reason: &str) -> Self {
        let check = check.to_owned();
        let reason = reason.to_owned();
        self.then(move |expectations| expectations.accept(&check, &reason))
    }

    /// See [`Expectations::rules`].
    pub fn rules(self, rules: &Rules) -> Self {
        let rules = rules.clone();
        self.then(move |expectations| expectations.rules(&rules))
    }

    /// No check has regressed since the cassette at this path. A `Recorder` samples the same pages as it did.
    ///
    /// With `SITETAPE_UPDATE=1` the file is written instead, unless only noise changed.
    pub fn no_regression_from(mut self, baseline: impl AsRef<Path>) -> Self {
        self.baseline = Some(baseline.as_ref().to_owned());
        self
    }

    fn assess(&mut self, subject: Subject) -> Result<Assessment> {
        let config = Config::discover()?;
        let open = |path: &Path| Baseline::open(path, false);
        let mut baseline = self.baseline.as_deref().map(open).transpose()?;
        let source = subject.0?;
        let site = source.site(&config, baseline.as_ref());
        let steps = self.steps.drain(..);
        let expectations = steps.fold(
            site.stated_expectations(&AssertOptions::default())?,
            |so_far, step| step(so_far),
        );
        if baseline.is_none() {
            baseline = site.baseline().map(open).transpose()?;
        }
        let earlier = baseline.as_ref().and_then(|file| file.cassette.as_ref());
        let cassette = source.into_cassette(&expectations.policy.rules, earlier)?;
        match baseline {
            Some(baseline) => baseline.assess(&cassette, &expectations, |note| eprintln!("{note}")),
            None => expectations.assess(&cassette),
        }
    }
}

impl SubjectSource {
    fn site(&self, config: &Config, baseline: Option<&Baseline>) -> SiteConfig {
        let own = match self {
            Self::Cassette(path, cassette) => Recording::new(path.as_deref(), cassette),
            #[cfg(feature = "record")]
            Self::Recorder(recorder) => Recording::planned(recorder),
        };
        let recordings = [own]
            .into_iter()
            .chain(baseline.map(Recording::of_baseline));
        config.site_or_unnamed(&Vec::from_iter(recordings))
    }

    #[cfg_attr(not(feature = "record"), expect(unused_variables))]
    fn into_cassette(self, rules: &Rules, baseline: Option<&Cassette>) -> Result<Cassette> {
        match self {
            Self::Cassette(_, cassette) => Ok(*cassette),
            #[cfg(feature = "record")]
            Self::Recorder(recorder) => {
                let like = baseline.into_iter().fold(*recorder, Recorder::like);
                like.rules(rules).for_gate().record()
            }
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
