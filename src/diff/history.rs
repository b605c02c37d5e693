//! Scores over time.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Diff, Move, Noise, Snapshot};
use crate::cassette::{Cassette, Environment};
use crate::checks::rules::Rules;
use crate::error::Result;
use crate::formats::host::without_www;
use crate::report::SCHEMA;
use crate::score::Judged;

/// Both scores over a series of recordings, with the checks behind each step.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct History {
    /// The version of this shape.
    pub schema: u32,
    /// One for each recording, oldest first.
    pub steps: Vec<HistoryStep>,
}

/// One recording in a history.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HistoryStep {
    /// The recording.
    #[serde(flatten)]
    pub snapshot: Snapshot,
    /// Its ARI-100 score.
    pub ari: Option<u32>,
    /// Its readiness-v2 score.
    pub readiness: Option<u32>,
    /// What moved since the recording of the same site before it.
    pub moves: Vec<Move>,
    /// The site that it is a recording of, by the URL of that site's first recording.
    pub site: String,
    /// The whole comparison that the moves are from. A site's first recording has none.
    #[serde(skip)]
    pub(crate) diff: Option<Diff>,
}

impl History {
    /// Compares each recording with the one of the same site before it, in the order that they are given. It
    /// holds only the latest recording of each site.
    pub fn of(cassettes: impl IntoIterator<Item = Result<Cassette>>) -> Result<Self> {
        Self::with_rules(cassettes, &Rules::default())
    }

    /// The same, with the moves of your own rules.
    pub fn with_rules(
        cassettes: impl IntoIterator<Item = Result<Cassette>>,
        rules: &Rules,
    ) -> Result<Self> {
        let mut steps = Vec::new();
        let mut sites: Vec<LatestRecording> = Vec::new();
        // The last recording stays judged, since the next one is most often of the same site.
        let mut last: Option<(usize, Judged)> = None;
        for cassette in cassettes {
            let judged = Judged::replay(&cassette?).with_rules(rules);
            let mut latest = LatestRecording::of(&judged);
            let known = latest.place_among(&sites);
            let previous = known.map(|place| match last.take() {
                Some((last_place, previous)) if last_place == place => previous,
                _ => Judged::replay(&sites[place].cassette).with_rules(rules),
            });
            let diff = super::compare(
                previous.as_ref().unwrap_or(&judged),
                &judged,
                &Noise::default(),
            )?;
            if let Some(place) = known {
                latest.site.clone_from(&sites[place].site);
            }
            steps.push(HistoryStep {
                snapshot: diff.new.clone(),
                ari: diff.ari.after,
                readiness: diff.readiness.after,
                moves: diff.moves.clone(),
                site: latest.site.clone(),
                diff: known.map(|_| diff),
            });
            last = Some((known.unwrap_or(sites.len()), judged));
            match known {
                Some(place) => sites[place] = latest,
                None => sites.push(latest),
            }
        }
        Ok(Self {
            schema: SCHEMA,
            steps,
        })
    }
}

/// A site's latest recording.
struct LatestRecording {
    site: String,
    cassette: Cassette,
    /// Home's title, if the site was on a local port.
    local_title: Option<String>,
}

impl LatestRecording {
    fn of(judged: &Judged) -> Self {
        let is_local = judged.cassette.meta.options.environment == Environment::Local;
        let home = judged.site.home().ok().filter(|_| is_local);
        Self {
            site: judged.cassette.url().to_owned(),
            cassette: judged.cassette.clone(),
            local_title: home.and_then(|home| Some(home.page().title()?.text().to_string())),
        }
    }

    /// A site goes by its address, whatever its scheme or its `www`. A preview may get a new port each time, so
    /// there the same title also makes the same site.
    fn place_among(&self, sites: &[Self]) -> Option<usize> {
        let has_same_title =
            |other: &Self| self.local_title.is_some() && other.local_title == self.local_title;
        (sites
            .iter()
            .position(|other| other.address() == self.address()))
        .or_else(|| sites.iter().position(has_same_title))
    }

    fn address(&self) -> &str {
        without_www(&self.cassette.meta.options.url[url::Position::BeforeHost..])
    }
}
