//! One rule, and its verdict on one page.

use url::Url;

use super::condition::Condition;
use super::pages::PageSet;
use super::query::Query;
use super::visits::Visits;
use crate::cassette::Agent;
use crate::checks::Verdict;
use crate::checks::pages::access::{AGENTS, SERVED};
use crate::probe::crawl::{Demand, Demanded};
use crate::report::{CheckId, State};
use crate::site::{CrawledPage, Known, Reason, Unavailable, UnavailableKind};

#[derive(Clone)]
pub(crate) struct Rule {
    pub why: Option<String>,
    pub(super) pages: PageSet,
    pub(super) except: Option<PageSet>,
    pub(super) agent: Agent,
    pub(super) redirects: Redirects,
    pub(super) test: Test,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Redirects {
    Follow,
    /// The rule reads the first answer, whatever its status.
    Read,
}

#[derive(Clone)]
pub(super) enum Test {
    Values(Condition),
    /// The site check with this id passes.
    SiteCheck(&'static str),
}

impl Rule {
    /// Whether it names this page by path. Such a page must be there, where a glob takes the pages that are.
    pub fn names(&self, url: &Url) -> bool {
        self.pages.paths().any(|path| path.matches(url)) && !self.excepts(url)
    }

    /// The paths that it names, as they are written.
    pub fn paths(&self) -> impl Iterator<Item = String> {
        self.pages.paths().map(ToString::to_string)
    }

    /// Its globs that match none of these pages.
    pub fn globs_missing<'a>(&self, pages: impl Iterator<Item = &'a Url> + Clone) -> Vec<String> {
        let missing = self
            .pages
            .globs()
            .filter(|glob| !pages.clone().any(|url| glob.matches(url)));
        missing.map(ToString::to_string).collect()
    }

    fn excepts(&self, url: &Url) -> bool {
        self.except
            .as_ref()
            .is_some_and(|except| except.matches(url))
    }

    /// What a recording must hold for it to be decided.
    pub(super) fn demands(&self) -> impl Iterator<Item = Demand> {
        self.pages.patterns().iter().map(|pattern| Demand {
            pattern: pattern.clone(),
            except: self
                .except
                .as_ref()
                .map_or_else(Vec::new, |except| except.patterns().to_vec()),
            what: match self.test {
                Test::SiteCheck(id) if id == AGENTS.id || !pattern.has_wildcard() => {
                    Demanded::WholeVisit
                }
                _ => Demanded::AnswerTo(self.agent.clone()),
            },
        })
    }

    /// `None` if the rule is not about this page. `checks` are the site checks' verdicts on it.
    pub(super) fn judge(
        &self,
        page: &CrawledPage<'_>,
        checks: &[(CheckId, Verdict)],
        visits: &mut Visits<'_>,
    ) -> Option<Verdict> {
        let url = &page.fetch.url;
        if !self.pages.matches(url) || self.excepts(url) {
            return None;
        }
        if !self.names(url) {
            match &page.content {
                Ok(answer) if !answer.is_page() => return None,
                Err(why) if !self.is_about_being_served() => {
                    return may_hide_a_page(why).then(|| why.clone().absent_as_hidden().into());
                }
                _ => {}
            }
        }
        let verdict = match &self.test {
            Test::SiteCheck(id) => of_site_check(page, checks.iter().find(|(own, _)| own == id)?),
            Test::Values(condition) if self.redirects == Redirects::Read => visits
                .first_answer(&self.agent)
                .and_then(|reading| condition.judge(&reading)),
            Test::Values(condition) if self.is_about_being_served() => visits
                .last_answer(&self.agent)
                .and_then(|reading| condition.judge(&reading)),
            Test::Values(condition) => visits
                .content(&self.agent)
                .and_then(|reading| condition.judge(reading)),
        };
        Some(verdict.unwrap_or_else(unless_unrecorded))
    }

    fn is_about_being_served(&self) -> bool {
        match &self.test {
            Test::Values(condition) => matches!(condition.query, Query::Status),
            Test::SiteCheck(id) => *id == SERVED.id,
        }
    }
}

/// A dead link leads to no page, so no glob covers it. Behind an error or a wall there may well be one.
fn may_hide_a_page(why: &Unavailable) -> bool {
    matches!(
        why.kind,
        UnavailableKind::Hidden | UnavailableKind::Unrecorded
    ) || matches!(why.reason, Reason::Status(500..))
}

/// Whatever the site put in the place of what a rule asks for fails the rule.
fn unless_unrecorded(why: Unavailable) -> Verdict {
    match why.kind {
        UnavailableKind::Unrecorded => why.into(),
        _ => Unavailable {
            kind: UnavailableKind::Absent,
            ..why
        }
        .into(),
    }
}

fn of_site_check(page: &CrawledPage<'_>, (id, verdict): &(CheckId, Verdict)) -> Known<Verdict> {
    if *id != SERVED.id {
        page.content.clone()?;
    }
    let (state, unavailable) = match (verdict.state, verdict.unavailable) {
        (State::Pass, _) => (State::Pass, None),
        (State::Inconclusive, why) | (_, why @ Some(UnavailableKind::Unrecorded)) => {
            (State::Inconclusive, why)
        }
        _ => (State::Fail, None),
    };
    let mut verdict = Verdict {
        state,
        unavailable,
        ..verdict.clone()
    };
    // A trifle is the site check's to warn of. It breaks no rule.
    verdict.items = verdict
        .items
        .iter()
        .filter(|item| !item.is_minor)
        .cloned()
        .collect();
    Ok(verdict)
}
