//! A site that is down. Every move then has one cause, and is told in few words.

use super::edited::place_of;
use super::pair::Pair;
use super::{Cause, MoveKind};
use crate::formats::prose::list;
use crate::report::State;
use crate::score::Judged;
use crate::score::advice;
use crate::score::results::CheckResult;
use crate::site::{Answer, Cite};

/// Home was served, and now answers 5xx.
pub(super) struct Outage<'a> {
    homes: Pair<&'a Answer>,
    new: &'a Judged,
}

impl<'a> Outage<'a> {
    pub fn between(judged: Pair<&'a Judged>) -> Option<Self> {
        let old = judged.old.site.home().ok()?;
        let new = judged.new.site.home.last().ok()?;
        (new.status() >= 500 && new.wall().is_none()).then_some(Self {
            homes: Pair { old, new },
            new: judged.new,
        })
    }

    pub fn cause(&self) -> Cause {
        let statuses = self.homes.map(|home| home.status().to_string());
        let place = place_of(self.homes.new.key());
        Cause {
            url: self.homes.new.url().to_string(),
            summary: format!("{place}: {} → {}", statuses.old, statuses.new),
            place,
            removed: statuses.old,
            added: statuses.new,
            source: None,
        }
    }

    /// A check that earned nothing before lost nothing, and no outage improves one.
    pub fn kind(results: Pair<&CheckResult>) -> MoveKind {
        let earned = results.map(|result| result.points.earned.unwrap_or_default());
        if earned.new < earned.old {
            MoveKind::Regression
        } else {
            MoveKind::Applicability
        }
    }

    pub fn warning(&self) -> String {
        let is_home = |cite: &Cite| cite.key() == Some(self.homes.new.key());
        let failed = self.new.results.iter().filter(|result| {
            let verdict = &result.verdict;
            verdict.state == State::Fail
                && verdict.blocked_by.is_none()
                && verdict.every_cite().any(is_home)
        });
        let mut ids: Vec<&str> = failed.map(|result| &*result.id).collect();
        ids.sort_unstable();
        ids.dedup();
        let named = |id: &&str| format!("\"{}\" ({id})", advice::title(id));
        format!(
            "Home can no longer be read: {} answers {}, which fails {}.",
            self.homes.new.path(),
            self.homes.new.status(),
            list(ids.iter().map(named))
        )
    }
}
