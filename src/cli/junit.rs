//! JUnit XML, which most CI systems show as test results.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::diff::Move;
use crate::error::{Error, ErrorKind, Result};
use crate::render::plain;
use crate::{Assessment, Diff};

pub(super) fn of_assessments(assessments: &[Assessment]) -> Result<String> {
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
    xml(&report)
}

/// One case for each move. With none there is still a case, since an empty report counts as broken.
pub(super) fn of_diff(diff: &Diff, fails: impl Fn(&Move) -> bool) -> Result<String> {
    let mut suite = TestSuite::new(diff.new.url.as_str());
    for moved in &diff.moves {
        let mut status = if fails(moved) {
            TestCaseStatus::non_success(NonSuccessKind::Failure)
        } else {
            TestCaseStatus::success()
        };
        status
            .set_message(moved.headline())
            .set_description(moved.details().join("\n"));
        suite.add_test_case(TestCase::new(moved.name(), status));
    }
    if diff.moves.is_empty() {
        suite.add_test_case(TestCase::new("no check moved", TestCaseStatus::success()));
    }
    let mut report = quick_junit::Report::new("sitetape");
    report.add_test_suite(suite);
    xml(&report)
}

fn xml(report: &quick_junit::Report) -> Result<String> {
    report
        .to_string()
        .map_err(|cause| Error::new(ErrorKind::Io, format!("cannot write JUnit XML: {cause}")))
}
