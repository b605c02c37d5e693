//! The expectation that each of a team's own rules passes.

use super::accepted::Accepted;
use super::assessment::{Expectation, ExpectedState};
use crate::checks::rules::{Rule, is_rule_id};
use crate::diff::Outcome;
use crate::error::Result;
use crate::formats::prose::count;
use crate::report::{SiteCheck, State};
use crate::score::Judged;
use crate::score::advice;

const TEMPLATES_SHOWN: usize = 5;

/// `stated` may expect another state of a rule than `pass`.
pub(super) fn assess(
    judged: &Judged,
    rows: &[SiteCheck],
    stated: &[(String, Outcome)],
    accepted: &Accepted<'_>,
) -> Result<Vec<Expectation>> {
    for (id, _) in stated.iter().filter(|(id, _)| is_rule_id(id)) {
        judged.rules.find(id)?;
    }
    let by_rule = judged.pages().results_by_rule();
    let assess = |(id, rule): (&str, &Rule)| {
        let expected = match stated.iter().rfind(|(own, _)| own == id) {
            Some((_, Outcome::State(state))) => *state,
            _ => State::Pass,
        };
        let mut wrong: Vec<_> = rows
            .iter()
            .filter(|row| row.id == id && row.result != expected)
            .collect();
        wrong.sort_by_key(|row| row.result != State::Fail);
        let found = wrong.first().map_or(expected, |row| row.result);
        let offenders: Vec<&str> = by_rule[id]
            .iter()
            .filter(|(_, result)| result.state() != expected)
            .map(|(page, _)| page.url.as_str())
            .collect();
        let check = ExpectedState {
            id: id.to_owned(),
            title: advice::title(id),
            expected: expected.into(),
            found: found.into(),
        };
        check.assess(accepted.reason(id, &offenders), details(rule, &wrong))
    };
    Ok(judged.rules.iter().map(assess).collect())
}

fn details(rule: &Rule, wrong: &[&SiteCheck]) -> Vec<String> {
    let mut details = Vec::new();
    for row in wrong.iter().take(TEMPLATES_SHOWN) {
        details.push(match row.template.as_ref().filter(|_| row.pages > 1) {
            Some(template) => format!(
                "{template} ({}): {}",
                count(row.pages, "page"),
                row.evidence
            ),
            None => row.evidence.clone(),
        });
        let quoted = row
            .sources
            .first()
            .filter(|source| source.excerpt.is_some());
        details.extend(quoted.map(|source| format!("at {}", source.quotation())));
    }
    details.extend(rule.why.iter().map(|why| format!("Why: {why}")));
    details
}
