//! Putting a series of recordings through the gate, each against the one of its site before it.

use std::collections::VecDeque;

use super::policy::Policy;
use crate::cassette::{Cassette, Environment};
use crate::checks::rules::Rules;
use crate::diff::{History, HistoryStep};
use crate::error::Result;
use crate::formats::host::without_www;
use crate::score::Judged;

impl History {
    /// Compares each recording with the one of the same site before it, in the order that they are given. It
    /// holds only a few at a time, and the latest of each site.
    pub fn with_rules(
        cassettes: impl IntoIterator<Item = Result<Cassette>>,
        rules: &Rules,
    ) -> Result<Self> {
        let policy = Policy {
            rules: rules.clone(),
            ..Policy::default()
        };
        Self::with_policies((cassettes.into_iter()).map(|cassette| Ok((cassette?, &policy))))
    }

    /// The same, with the policy of each recording's site.
    pub(crate) fn with_policies<'a>(
        mut recordings: impl Iterator<Item = Result<(Cassette, &'a Policy)>>,
    ) -> Result<Self> {
        let mut steps = Vec::new();
        let mut sites: Vec<LatestRecording> = Vec::new();
        // The last recording stays judged, since the next one is most often of the same site.
        let mut last: Option<(usize, Judged)> = None;
        let mut group = VecDeque::new();
        loop {
            if group.is_empty() {
                group = judge_next_group(&mut recordings)?;
            }
            let Some((judged, policy)) = group.pop_front() else {
                return Ok(Self { steps });
            };
            let mut latest = LatestRecording::of(&judged, policy);
            let known = latest.place_among(&sites);
            let previous = known.map(|place| match last.take() {
                Some((last_place, previous)) if last_place == place => previous,
                _ => policy.judge(&sites[place].cassette),
            });
            let diff = policy.compare(previous.as_ref().unwrap_or(&judged), &judged)?;
            let decision = policy.decide(&diff)?.decision;
            match known {
                Some(place) => latest.label.clone_from(&sites[place].label),
                None => latest.tell_apart_from(&sites),
            }
            steps.push(HistoryStep::of(
                diff,
                known.map(|_| decision),
                latest.label.clone(),
            ));
            last = Some((known.unwrap_or(sites.len()), judged));
            match known {
                Some(place) => sites[place] = latest,
                None => sites.push(latest),
            }
        }
    }
}

/// Recordings that are judged together parse their common pages once. They are also in memory together, so a group
/// ends early if they are large.
fn judge_next_group<'a>(
    recordings: impl Iterator<Item = Result<(Cassette, &'a Policy)>>,
) -> Result<VecDeque<(Judged, &'a Policy)>> {
    const MAX_RECORDINGS: usize = 4;
    const MANY_EXCHANGES: usize = 30_000;
    let mut group = VecDeque::new();
    let mut exchanges = 0;
    for recording in recordings.take(MAX_RECORDINGS) {
        let (cassette, policy) = recording?;
        let judged = policy.judge(&cassette);
        exchanges += cassette.exchanges.len();
        // Two are in memory for their diff in any case.
        let has_many = exchanges > MANY_EXCHANGES && !group.is_empty();
        let is_full = has_many || judged.parsed.holds_much();
        group.push_back((judged, policy));
        if is_full {
            break;
        }
    }
    Judged::judge_pages_together(group.iter().map(|(judged, _)| judged));
    Ok(group)
}

/// A site's latest recording.
struct LatestRecording {
    label: String,
    /// The site's name in `sitetape.toml`.
    name: Option<String>,
    cassette: Cassette,
    /// Home's title, if the site was on a local port.
    local_title: Option<String>,
}

impl LatestRecording {
    fn of(judged: &Judged, policy: &Policy) -> Self {
        let is_local = judged.cassette.meta.options.environment == Environment::Local;
        let home = judged.site.home().ok().filter(|_| is_local);
        Self {
            label: judged.cassette.url().to_owned(),
            name: policy.site.clone(),
            cassette: judged.cassette.clone(),
            local_title: home.and_then(|home| Some(home.page().title()?.text().to_string())),
        }
    }

    /// A site goes by its name, or else by its address, whatever its scheme or its `www`. A preview may get a new
    /// port each time, so there the same title also makes the same site.
    fn place_among(&self, sites: &[Self]) -> Option<usize> {
        let find = |is_same: &dyn Fn(&Self) -> bool| {
            (sites.iter()).position(|other| other.name == self.name && is_same(other))
        };
        find(&|other| self.name.is_some() || other.address() == self.address()).or_else(|| {
            find(&|other| self.local_title.is_some() && other.local_title == self.local_title)
        })
    }

    /// Two built folders have the same URL, and only their names differ.
    fn tell_apart_from(&mut self, sites: &[Self]) {
        if sites.iter().any(|other| other.label == self.label) {
            let name = self.name.as_deref().unwrap_or("not in sitetape.toml");
            self.label = format!("{} ({name})", self.label);
        }
    }

    fn address(&self) -> &str {
        without_www(&self.cassette.meta.options.url[url::Position::BeforeHost..])
    }
}
