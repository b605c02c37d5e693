//! JUnit XML, which most CI systems show as test results.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::error::{Error, ErrorKind, Result};
use crate::render::plain;
use crate::{Assessment, Diff, Report};

pub(super) fn of_assessments(assessments: &[Assessment]) -> Result<String> {
    let mut report = quick_junit::Report::new("sitetape");
    for assessment in assessments {
        let mut suite = TestSuite::new(assessment.url.as_str());
        for result in &assessment.results {
            let mut status = match (result.met, &result.accepted) {
                (true, None) => TestCaseStatus::success(),
                (true, Some(_)) => TestCaseStatus::skipped(),
                (false, _) => TestCaseStatus::non_success(NonSuccessKind::Failure),
            };
            let diff = assessment.failing_diff().filter(|_| result.is_comparison);
            let mut lines = Vec::from_iter(result.details.iter().map(|detail| plain(detail)));
            lines.extend(diff.map(ToString::to_string));
            status
                .set_message(result.headline())
                .set_description(lines.join("\n"));
            suite.add_test_case(TestCase::new(result.label(), status));
        }
        report.add_test_suite(suite);
        let scores = assessment.report.as_ref();
        report.add_test_suites(scores.map(|scores| checks(assessment, scores)));
    }
    xml(&report)
}

/// A case for each check, with the fixes first. Only a regression that fails the assessment is a failure. A fault
/// that the gate lets through is skipped, with its evidence, so that a green build shows no red test.
fn checks(assessment: &Assessment, report: &Report) -> TestSuite {
    let mut suite = TestSuite::new(format!("{} checks", assessment.url));
    // What shuts agents out, the scores and the journeys are no test cases.
    suite.set_system_out(report.to_string());
    for case in report.cases() {
        let regression = assessment
            .failing_moves()
            .find(|moved| case.is_moved_by(moved));
        if case.is_for_shops_only && regression.is_none() {
            continue;
        }
        let mut status = match regression {
            Some(_) => TestCaseStatus::non_success(NonSuccessKind::Failure),
            None if case.passes() => TestCaseStatus::success(),
            None => TestCaseStatus::skipped(),
        };
        // The case's own evidence may be of a fault that the baseline had too.
        let of_move = assessment
            .diff
            .as_ref()
            .zip(regression)
            .map(|(diff, moved)| diff.details_of(moved));
        status
            .set_message(regression.map_or_else(
                || case.state.in_words().to_owned(),
                |moved| moved.headline(),
            ))
            .set_description(of_move.unwrap_or_else(|| case.details.join("\n")));
        let mut test = TestCase::new(case.name.as_str(), status);
        test.set_classname(case.rubric);
        suite.add_test_case(test);
    }
    suite
}

/// One case for each move. With none there is still a case, since an empty report counts as broken.
pub(super) fn of_diff(diff: &Diff) -> Result<String> {
    let mut suite = TestSuite::new(diff.new.url.as_str());
    suite.set_system_out(diff.to_string());
    for moved in diff.told_moves() {
        let mut status = if moved.fails_gate {
            TestCaseStatus::non_success(NonSuccessKind::Failure)
        } else {
            TestCaseStatus::success()
        };
        status
            .set_message(moved.headline())
            .set_description(diff.details_of(moved));
        // CI systems merge the cases that have one name.
        let name = match &moved.template {
            Some(template) => plain(&format!("{} on {template}", moved.name())),
            None => moved.name(),
        };
        suite.add_test_case(TestCase::new(name, status));
    }
    if diff.moves.is_empty() {
        suite.add_test_case(TestCase::new("no check moved", TestCaseStatus::success()));
    }
    let mut report = quick_junit::Report::new("sitetape");
    report.add_test_suite(suite);
    xml(&report)
}

fn xml(report: &quick_junit::Report) -> Result<String> {
    // The writer drops the controls that XML forbids, and passes these two.
    report
        .to_string()
        .map(|xml| xml.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"))
        .map_err(|cause| Error::new(ErrorKind::Io, format!("cannot write JUnit XML: {cause}")))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::Expectations;
    use crate::testkit::fixture::{SampleSite, record, seeded};

    proptest! {
        #![proptest_config(seeded(8))]
        #[test]
        fn it_is_well_formed_for_any_page(text in r#"([\x00-\x1f\x7f-\u{9f}<>&"'\u{fffe}\u{ffff}]|\]\]>|&#xFFFE;|&#1;|<!--|\PC){20,40}"#) {
            let old = record(SampleSite::brochure());
            let site = SampleSite::brochure()
                .replace("/", "<title>", &format!("<meta name=robots content='noindex, {text}'><title>{text}"))
                .replace("/robots.txt", "Sitemap:", &format!("User-agent: *\nDisallow: /* # {text}\nSitemap:"));
            let new = record(site);
            let assessment = Expectations::new().no_regression_from(old.clone()).assess(&new).unwrap();
            for xml in [super::of_diff(&old.diff(&new).unwrap()), super::of_assessments(&[assessment])] {
                let xml = xml.unwrap();
                let document = roxmltree::Document::parse(&xml);
                prop_assert!(document.is_ok_and(|document| document.descendants().any(|node| node.has_tag_name("failure"))), "{xml}");
            }
        }
    }
}
