//! A query with its predicates, judged on one answer.

use super::predicate::Predicate;
use super::query::{Found, Query, Reading};
use crate::checks::Verdict;
use crate::formats::prose::count;
use crate::formats::{shorten, squeeze};
use crate::report::State;
use crate::site::{Cite, Known};

const QUOTED_CHARS: usize = 80;
const CITED_VALUES: usize = 3;

#[derive(Clone)]
pub(super) struct Condition {
    pub query: Query,
    pub predicates: Vec<Predicate>,
    pub count: Option<usize>,
}

impl Condition {
    pub fn judge(&self, reading: &Reading) -> Known<Verdict> {
        let query = &self.query;
        let path = reading.answer.path();
        let values = query.values(reading)?;
        let decide = |state, evidence: String, cites: Vec<Cite>| {
            Ok(Verdict {
                state,
                evidence: format!("on {path}, {evidence}"),
                ..Verdict::citing(cites)
            })
        };
        for predicate in &self.predicates {
            if let Some(wrong) = values.iter().find(|found| !predicate.holds(found.value())) {
                let sought = predicate.sought(wrong.value());
                let seen = match sought {
                    Some(part) => format!("has {}", quoted(part)),
                    None => format!("is {}", quoted(wrong.value())),
                };
                return decide(
                    State::Fail,
                    format!("{query} {seen}, but must {predicate}"),
                    vec![reading.cite(wrong, sought)],
                );
            }
        }
        let (state, evidence) = self.by_number(&values);
        decide(state, evidence, self.cites(reading, &values))
    }

    /// For values of which each satisfies the predicates.
    fn by_number(&self, values: &[Found<'_>]) -> (State, String) {
        let query = &self.query;
        let needs_a_value =
            self.predicates.is_empty() || self.predicates.iter().any(Predicate::needs_a_value);
        match (self.count, values) {
            (Some(expected), _) if expected != values.len() => (
                State::Fail,
                format!(
                    "{query} is found {}, but must be found {}",
                    count(values.len(), "time"),
                    count(expected, "time")
                ),
            ),
            (None, []) if needs_a_value => (State::Fail, format!("{query} is missing")),
            (_, []) => (State::Pass, format!("{query} is absent, as it may be")),
            (_, [only]) => (
                State::Pass,
                format!("{query} is {}", quoted(&only.start(QUOTED_CHARS))),
            ),
            (_, [first, ..]) => (
                State::Pass,
                format!(
                    "{query} has {} values, such as {}",
                    values.len(),
                    quoted(&first.start(QUOTED_CHARS))
                ),
            ),
        }
    }

    fn cites(&self, reading: &Reading, values: &[Found<'_>]) -> Vec<Cite> {
        if values.is_empty() {
            return vec![match &self.query {
                Query::Header(name) => reading.answer.cite_header(name),
                _ => reading.answer.cite(),
            }];
        }
        // Of too many values, those beyond the count are the news.
        let allowed = self
            .count
            .filter(|count| *count < values.len())
            .unwrap_or(0);
        let cite = |found: &Found<'_>| {
            let sought = self
                .predicates
                .iter()
                .filter(|predicate| predicate.needs_a_value())
                .find_map(|predicate| predicate.sought(found.value()));
            reading.cite(found, sought)
        };
        values
            .iter()
            .skip(allowed)
            .take(CITED_VALUES)
            .map(cite)
            .collect()
    }
}

fn quoted(value: &str) -> String {
    format!("\"{}\"", squeeze(&shorten(value, QUOTED_CHARS)))
}
