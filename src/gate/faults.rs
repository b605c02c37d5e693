//! An assessment as a flat list: each check, on each page where it is at fault.

use super::alerts::Alert;
use super::assessment::{Assessment, Expectation};
use crate::diff::Diff;
use crate::report::{SiteCheck, State, Status};

/// A check that is at fault on these pages, or with none, on the site as a whole.
pub(crate) struct Fault<'a> {
    pub check: &'a str,
    pub pages: Vec<&'a str>,
    pub message: &'a str,
}

impl Assessment {
    /// Whether the whole site was seen, so that what is not among its faults is well.
    pub(crate) fn has_looked(&self) -> bool {
        let is_doubtful = |diff: &Diff| diff.is_outage || diff.is_in_doubt();
        self.report.is_some() && !self.diff.as_ref().is_some_and(is_doubtful)
    }

    /// The checks that fail it: regressions, and expectations that aren't met.
    pub(crate) fn failing_checks(&self) -> Vec<Fault<'_>> {
        let regressions = self.failing_moves().map(|moved| Fault {
            check: &moved.id,
            pages: as_strs(&moved.urls),
            message: &moved.evidence,
        });
        let mut faults: Vec<Fault<'_>> = regressions.collect();
        for result in self.results.iter().filter(|result| !result.met) {
            let Some(expected) = &result.check else {
                continue;
            };
            let before = faults.len();
            faults.extend(self.faulty_rows().filter(|row| row.check == expected.id));
            if faults.len() == before {
                let message = result.details.first().unwrap_or(&result.found);
                faults.push(Fault {
                    check: &expected.id,
                    pages: Vec::new(),
                    message,
                });
            }
        }
        faults
    }

    /// Each reason why it doesn't pass.
    pub(crate) fn errors(&self) -> Vec<Alert> {
        let mut errors = Vec::new();
        for fault in self.failing_checks() {
            let on = |page: Option<&str>| Alert {
                check: fault.check.to_owned(),
                page: page.map(str::to_owned),
                message: fault.message.to_owned(),
            };
            errors.extend(fault.pages.iter().copied().map(Some).map(on));
            errors.extend(fault.pages.is_empty().then(|| on(None)));
        }
        let is_told = |result: &Expectation| result.is_comparison || result.check.is_some();
        let unmet = (self.results.iter()).filter(|result| !result.met && !is_told(result));
        errors.extend(unmet.map(|result| Alert {
            check: result.name.clone(),
            page: None,
            message: format!("found {}", result.found),
        }));
        errors
    }

    /// All that an acceptance could be for: what regressed, what went unseen, and what the recording fails.
    pub(crate) fn faults(&self) -> Vec<Fault<'_>> {
        let whole = |check| Fault {
            check,
            pages: Vec::new(),
            message: "",
        };
        let mut faults: Vec<Fault<'_>> = self.faulty_rows().collect();
        for diff in self.diff.iter() {
            faults.extend(diff.moves.iter().map(|moved| Fault {
                pages: as_strs(&moved.urls),
                ..whole(&moved.id)
            }));
        }
        for report in self.report.iter() {
            let ari = report
                .ari
                .checks
                .iter()
                .filter(|check| is_faulty(check.result));
            let readiness = report
                .readiness
                .checks
                .iter()
                .filter(|check| matches!(check.status, Status::Fail | Status::Warn));
            faults.extend(
                ari.map(|check| whole(check.id))
                    .chain(readiness.map(|check| whole(check.id))),
            );
        }
        let accepted = self
            .results
            .iter()
            .filter(|result| result.accepted.is_some());
        faults.extend(accepted.filter_map(|result| Some(whole(&result.check.as_ref()?.id))));
        faults
    }

    fn faulty_rows(&self) -> impl Iterator<Item = Fault<'_>> {
        let rows = self
            .report
            .iter()
            .flat_map(|report| report.site.checks.iter().chain(&report.rules));
        rows.filter(|row| is_faulty(row.result))
            .map(|row: &SiteCheck| Fault {
                check: &row.id,
                pages: as_strs(&row.faulty_urls),
                message: &row.evidence,
            })
    }
}

fn as_strs(urls: &[impl AsRef<str>]) -> Vec<&str> {
    urls.iter().map(AsRef::as_ref).collect()
}

fn is_faulty(state: State) -> bool {
    !matches!(state, State::Pass | State::NotApplicable)
}
