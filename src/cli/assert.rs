//! `assert`.

use std::path::{Path, PathBuf};

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::apply::Apply;
use super::args::{AssertFlags, Format, Show};
use super::config::{Config, SiteConfig};
use super::{Exit, io};
use crate::diff::Outcome;
use crate::error::{Error, ErrorKind, Result};
use crate::render::plain;
use crate::report::{CheckInfo, Rubric};
use crate::testing::Baseline;
use crate::{Assessment, Expectations};

pub(super) fn run(
    config: &Config,
    cassette: Option<PathBuf>,
    flags: &AssertFlags,
    update: bool,
    show: Show,
) -> Result<Exit> {
    show.allow(&[Format::Html, Format::Junit, Format::Github])?;
    let names: Vec<PathBuf> = cassette.map_or_else(
        || config.sites.keys().map(PathBuf::from).collect(),
        |name| vec![name],
    );
    if names.is_empty() {
        return Err(Error::invalid(
            "there is nothing to assert on; name a cassette, or list sites in sitetape.toml",
        ));
    }
    let assessments = names
        .iter()
        .map(|name| assess(config, name, flags, update))
        .collect::<Result<Vec<_>>>()?;
    let each = |render: &dyn Fn(&Assessment) -> String| -> String {
        assessments
            .iter()
            .flat_map(|one| {
                [
                    if names.len() > 1 {
                        format!("\nSite {}\n", plain(&one.url))
                    } else {
                        String::new()
                    },
                    render(one),
                ]
            })
            .collect()
    };
    io::print(&match show.format {
        Format::Json => assessments
            .iter()
            .map(|one| io::json(one, names.len() == 1))
            .collect(),
        Format::Markdown => each(&Assessment::to_markdown),
        Format::Html => Assessment::to_html(&assessments),
        Format::Github => each(&Assessment::to_github),
        Format::Junit => junit(&assessments)?,
        _ => each(&|one| one.to_text(show.style())),
    })?;
    Ok(if assessments.iter().all(Assessment::holds) {
        Exit::Done
    } else {
        Exit::Unmet
    })
}

fn assess(config: &Config, name: &Path, flags: &AssertFlags, update: bool) -> Result<Assessment> {
    let site: SiteConfig = config
        .site(name)
        .or_else(|| {
            config
                .sites
                .values()
                .find(|site| site.cassette.as_deref() == Some(name))
        })
        .cloned()
        .unwrap_or_default();
    let mut expectations = expect(expect(Expectations::new(), &site.assert)?, flags)?;
    for (check, reason) in &site.accept {
        expectations = expectations.accept(check, reason);
    }
    let cassette = io::open(config, name)?;
    if let Some(path) = site.cassette.as_ref().filter(|_| site.url.is_some()) {
        // With a URL in the file, it is easy to take this for a look at the live site.
        io::tell(format!(
            "Judging {}, recorded at {}",
            path.display(),
            cassette.recorded_at()
        ));
    }
    match flags.baseline.as_ref().or(site.assert.baseline.as_ref()) {
        Some(path) => {
            let mut baseline = Baseline::open(path, update)?;
            if let Some(lost) = baseline.update(&cassette)? {
                let accepted = if lost.is_empty() {
                    String::new()
                } else {
                    format!(", accepting regressions in {}", lost.join(", "))
                };
                io::tell(format!("Updated {}{accepted}", path.display()));
            }
            expectations = expectations.apply(baseline.cassette, Expectations::no_regression_from);
        }
        None if update => {
            return Err(Error::invalid(
                "--update has no baseline to write; name one with --baseline",
            ));
        }
        None => {}
    }
    expectations.assess(&cassette)
}

fn expect(mut expectations: Expectations, flags: &AssertFlags) -> Result<Expectations> {
    for pair in &flags.expect {
        let (check, state) = io::split(pair, '=', "--expect llms-txt=pass")?;
        let outcome = if CheckInfo::find(check)?.rubric == Rubric::Ari {
            Outcome::State(state.parse()?)
        } else {
            Outcome::Status(state.parse()?)
        };
        expectations = expectations.check_is(check, outcome);
    }
    Ok(expectations
        .apply(flags.min_ari, Expectations::ari_at_least)
        .apply(flags.min_readiness, Expectations::readiness_at_least)
        .apply(flags.min_coverage, Expectations::coverage_at_least)
        .apply(
            flags.min_grade.as_deref().map(str::parse).transpose()?,
            Expectations::grade_at_least,
        )
        .apply(
            flags.min_level.as_deref().map(str::parse).transpose()?,
            Expectations::level_at_least,
        ))
}

fn junit(assessments: &[Assessment]) -> Result<String> {
    let mut report = quick_junit::Report::new("sitetape");
    for assessment in assessments {
        let mut suite = TestSuite::new(assessment.url.as_str());
        for (index, result) in assessment.results.iter().enumerate() {
            let mut status = match (result.met, &result.accepted) {
                (true, None) => TestCaseStatus::success(),
                (true, Some(_)) => TestCaseStatus::skipped(),
                (false, _) => TestCaseStatus::non_success(NonSuccessKind::Failure),
            };
            let diff = assessment
                .failing_diff()
                .filter(|_| index + 1 == assessment.results.len())
                .map(ToString::to_string);
            status.set_message(result.headline()).set_description(
                result
                    .details
                    .iter()
                    .map(|detail| plain(detail))
                    .chain(diff)
                    .collect::<Vec<_>>()
                    .join("\n"),
            );
            suite.add_test_case(TestCase::new(result.name.as_str(), status));
        }
        report.add_test_suite(suite);
    }
    report
        .to_string()
        .map_err(|cause| Error::new(ErrorKind::Io, format!("cannot write JUnit XML: {cause}")))
}
