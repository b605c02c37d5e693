//! A rule, for people to read.

use serde::Serialize;

use super::Rules;
use super::condition::Condition;
use super::pages::PageSet;
use super::rule::{Redirects, Rule, Test};
use crate::cassette::Agent;
use crate::error::Result;
use crate::formats::prose::count;
use crate::report::Rubric;

/// Its keys are those of a `CheckInfo` that a rule has.
#[derive(Serialize)]
pub(crate) struct RuleInfo {
    pub id: String,
    pub rubric: Rubric,
    /// What it asks, in one sentence.
    pub rule: String,
    pub why: Option<String>,
}

impl Rules {
    pub(crate) fn explain(&self, id: &str) -> Result<RuleInfo> {
        let rule = self.find(id)?;
        Ok(RuleInfo {
            id: id.to_owned(),
            rubric: Rubric::Rules,
            rule: in_words(rule),
            why: rule.why.clone(),
        })
    }
}

fn in_words(rule: &Rule) -> String {
    let mut scope = format!("On {}", paths(&rule.pages));
    scope.extend(
        rule.except
            .as_ref()
            .map(|except| format!(" except {}", paths(except))),
    );
    if let Agent::Crawler(token) = &rule.agent {
        scope += &format!(", as {token}");
    }
    if rule.redirects == Redirects::Read {
        scope += ", before any redirect";
    }
    match &rule.test {
        Test::SiteCheck(id) => format!("{scope}, {id} must pass."),
        Test::Values(condition) => {
            format!("{scope}, {} must {}.", condition.query, demands(condition))
        }
    }
}

fn paths(pages: &PageSet) -> String {
    let patterns: Vec<String> = pages.patterns().iter().map(ToString::to_string).collect();
    patterns.join(" and ")
}

fn demands(condition: &Condition) -> String {
    let times = (condition.count).map(|times| format!("be found {}", count(times, "time")));
    let predicates = condition.predicates.iter().map(ToString::to_string);
    let all: Vec<String> = times.into_iter().chain(predicates).collect();
    if all.is_empty() {
        "be there".to_owned()
    } else {
        all.join(" and ")
    }
}
