//! An expectation on a site check, which has a state on every page.

use crate::formats::prose::count;
use crate::report::{SiteCheck, SiteReport, State};

/// How a site check came out, for someone who expects one state of it.
pub(super) struct Standing<'a> {
    /// The expected state if some page has it and none has another but n/a. Otherwise the worst other one.
    pub state: State,
    pub evidence: String,
    pub row: Option<&'a SiteCheck>,
    /// The pages that have another state than the expected one, or n/a.
    pub offenders: Vec<&'a str>,
}

pub(super) fn standing<'a>(site: &'a SiteReport, id: &str, expected: State) -> Standing<'a> {
    let offends = |state: State| state != expected && state != State::NotApplicable;
    let rows = || site.checks.iter().filter(|row| row.id == id);
    let worst = rows().filter(|row| offends(row.result)).max_by_key(|row| {
        (
            row.result == State::Fail,
            row.result == State::Partial,
            row.pages,
        )
    });
    let row = worst
        .or_else(|| rows().find(|row| row.result == expected))
        .or_else(|| rows().next());
    let evidence = row.map_or("no page was recorded".to_owned(), |row| {
        match &row.template {
            Some(template) => format!(
                "{template} ({}): {}",
                count(row.pages, "page"),
                row.evidence
            ),
            None => row.evidence.clone(),
        }
    });
    let offenders = site
        .pages
        .iter()
        .filter(|page| page.checks.get(id).is_some_and(|state| offends(*state)));
    Standing {
        state: row.map_or(State::Inconclusive, |row| row.result),
        evidence,
        row,
        offenders: offenders.map(|page| page.url.as_str()).collect(),
    }
}
