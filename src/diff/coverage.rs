//! Checks that one recording decided and the other couldn't. Not knowing is not passing.

use super::pair::Pair;
use super::shares::MoveSubject;
use super::{Move, MoveKind};
use crate::cassette::{Cassette, DnsAnswer, Exchange};
use crate::formats::prose::list;
use crate::report::State;
use crate::score::Judged;
use crate::score::rubrics::CheckResult;
use crate::site::Cite;

/// The moves in which knowledge, and not the site, got worse or better.
#[derive(Default)]
pub(super) struct Coverage {
    /// Their answers never came.
    pub lost: Vec<&'static str>,
    /// They are undecided for any other reason: other options, a preview, an import.
    out_of_view: Vec<&'static str>,
    /// They fail, and the old recording couldn't decide them.
    failing: Vec<&'static str>,
}

impl Coverage {
    pub fn of(judged: Pair<&Judged>, moves: &[(MoveSubject, Move)]) -> Self {
        let mut coverage = Self::default();
        for (subject, moved) in moves {
            let MoveSubject::Check(key) = subject else {
                continue;
            };
            let Pair { old, new } = judged.map(|side| &side.results[key]);
            let is_obscured =
                moved.kind == MoveKind::Coverage && new.points.earned < old.points.earned;
            if is_obscured && went_unanswered(&judged.new.cassette, new, moved) {
                coverage.lost.push(moved.id);
            } else if is_obscured && new.points.earned.is_none() {
                coverage.out_of_view.push(moved.id);
            } else if old.verdict.state == State::Inconclusive
                && new.verdict.state == State::Fail
                && moved.kind != MoveKind::Regression
            {
                coverage.failing.push(moved.id);
            }
        }
        for ids in [
            &mut coverage.lost,
            &mut coverage.out_of_view,
            &mut coverage.failing,
        ] {
            ids.dedup();
        }
        coverage
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let kinds = [
            (
                &self.lost,
                "Coverage is lost, since the answers for these checks never came",
            ),
            (
                &self.out_of_view,
                "The earlier recording decided these checks, and this one can't",
            ),
            (
                &self.failing,
                "These checks fail now, and the earlier recording couldn't decide them",
            ),
        ];
        kinds
            .into_iter()
            .filter(|(ids, _)| !ids.is_empty())
            .map(|(ids, what)| format!("{what}: {}.", list(ids)))
    }
}

/// A cassette without tries can't tell a blip from a loss, so its failures only warn.
fn went_unanswered(cassette: &Cassette, result: &CheckResult, moved: &Move) -> bool {
    let is_cause = |exchange: &Exchange| {
        let url = exchange.key.url.as_str();
        moved.causes.iter().any(|cause| cause.url == url)
    };
    let is_dns_failure = |cite: &Cite| match cite {
        Cite::Dns(question, _) => matches!(cassette.dns.get(question), Some(DnsAnswer::Failure(_))),
        _ => false,
    };
    cassette.meta.options.retries.is_some()
        && (cited(cassette, result).any(Exchange::is_unanswered)
            || result.verdict.every_cite().any(is_dns_failure)
            || (cassette.exchanges.values())
                .any(|exchange| exchange.is_unanswered() && is_cause(exchange)))
}

fn cited<'a>(
    cassette: &'a Cassette,
    result: &'a CheckResult,
) -> impl Iterator<Item = &'a Exchange> {
    let keys = result.verdict.every_cite().filter_map(Cite::key);
    keys.filter_map(|key| cassette.exchanges.get(key).map(|exchange| &**exchange))
}

#[cfg(test)]
mod tests {
    use crate::testkit::fixture::{Reply, SampleSite, record};

    #[test]
    fn a_lone_failure_is_lost_coverage_unless_the_cassette_has_no_tries() {
        let old = record(SampleSite::shop());
        let mut new = record(SampleSite::shop().reply("/llms.txt", Reply::stall()));
        assert!(old.diff(&new).unwrap().lost_coverage.contains(&"llms-txt"));
        new.meta.options.retries = None;
        let diff = old.diff(&new).unwrap();
        assert!(
            diff.lost_coverage.is_empty() && diff.regressions().next().is_none(),
            "{diff}"
        );
        assert!(
            diff.warnings
                .iter()
                .any(|warning| warning.contains("llms-txt")),
            "{diff}"
        );
    }

    #[test]
    fn a_failure_that_the_baseline_could_not_see_is_named() {
        let old = record(SampleSite::shop().reply("/auth.md", Reply::stall()));
        let diff = old
            .diff(&record(SampleSite::shop().remove("/auth.md")))
            .unwrap();
        assert!(
            diff.warnings
                .iter()
                .any(|warning| warning.contains("auth-md")),
            "{diff}"
        );
    }
}
