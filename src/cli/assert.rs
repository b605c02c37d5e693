//! `assert`.

use std::path::{Path, PathBuf};

use clap::Args;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::flags::{AssertFlags, Format, Show};
use super::{Exit, io};
use crate::config::{Apply, AssertKeys, Config, SiteConfig};
use crate::error::{Error, ErrorKind, Result};
use crate::render::plain;
use crate::testing::Baseline;
use crate::{Assessment, Expectations};

#[derive(Args)]
pub(super) struct AssertArgs {
    /// A cassette, or a site in sitetape.toml [default: every site there]
    cassette: Option<PathBuf>,
    #[command(flatten)]
    flags: AssertFlags,
    /// Make this cassette the baseline, unless only noise changed
    #[arg(long)]
    update: bool,
    #[command(flatten)]
    show: Show,
}

pub(super) fn run(config: &Config, args: AssertArgs) -> Result<Exit> {
    let AssertArgs {
        cassette,
        flags,
        update,
        show,
    } = args;
    let flags = &AssertKeys::from(flags);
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

fn assess(config: &Config, name: &Path, flags: &AssertKeys, update: bool) -> Result<Assessment> {
    let site: SiteConfig = io::site(config, name)
        .or_else(|| config.sites().find(|site| site.cassette() == name))
        .cloned()
        .unwrap_or_default();
    let mut expectations = flags.apply_to(site.expectations()?)?;
    let cassette = io::open(config, name)?;
    if site.url.is_some() {
        // With a URL in the file, it is easy to take this for a look at the live site.
        io::tell(format!(
            "Judging {}, recorded at {}",
            site.cassette().display(),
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
