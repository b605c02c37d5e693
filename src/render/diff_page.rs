//! A diff as a page.

use askama::Template;

use super::html::{page, time_in_words};
use super::navigation::Navigation;
use super::view::{self, MoveGroup};
use super::{or_dash, words};
use crate::diff::{Diff, ScoreChange, Snapshot};
use crate::formats::prose::count;
use crate::formats::shorten;
use crate::report::Rubric;

const MOVES_SHOWN: usize = 12;
/// The causes that get a bar of their own.
const BARS_SHOWN: usize = 5;

#[derive(Template)]
#[template(path = "diff.html")]
struct DiffPage<'a> {
    navigation: &'a Navigation,
    diff: &'a Diff,
    waterfalls: [Waterfall<'a>; 2],
    causes: Causes<'a>,
}

/// Each cause with its bytes, its pages and its checks. A history and an assessment show it too.
#[derive(Template)]
#[template(path = "causes.html")]
pub(super) struct Causes<'a> {
    groups: Vec<MoveGroup<'a>>,
}

impl<'a> Causes<'a> {
    pub fn of(diff: &'a Diff) -> Self {
        Self {
            groups: view::groups(diff),
        }
    }
}

/// How one rubric's score got from before to after, cause by cause.
struct Waterfall<'a> {
    rubric: Rubric,
    change: &'a ScoreChange,
    bars: Vec<Bar>,
}

/// `left` and `width` are percentages of the track.
struct Bar {
    name: String,
    points: f64,
    left: f64,
    width: f64,
}

impl<'a> Waterfall<'a> {
    fn of(groups: &[MoveGroup<'_>], rubric: Rubric, change: &'a ScoreChange) -> Self {
        let step = |group: &MoveGroup<'_>| {
            let own = group.moves.iter().filter(|moved| moved.rubric == rubric);
            let name = group.causes.first().map_or("", |cause| &cause.place);
            (
                shorten(name, 60),
                own.map(|moved| moved.points).sum::<f64>(),
            )
        };
        let mut steps: Vec<(String, f64)> = groups.iter().map(step).collect();
        steps.retain(|(_, points)| points.abs() >= 0.005);
        if steps.len() > BARS_SHOWN + 1 {
            let rest = steps.split_off(BARS_SHOWN);
            let points = rest.iter().map(|(_, points)| points).sum();
            steps.push((count(rest.len(), "other change"), points));
        }
        steps.extend(change.adjustments.iter().map(|adjustment| {
            (
                words::adjustment(adjustment.reason).to_owned(),
                adjustment.points,
            )
        }));
        Self {
            rubric,
            change,
            bars: bars(steps),
        }
    }
}

/// Each bar starts where the one before it ends.
fn bars(steps: Vec<(String, f64)>) -> Vec<Bar> {
    let mut levels = vec![0.0];
    for (_, points) in &steps {
        levels.push(levels[levels.len() - 1] + points);
    }
    let low = levels.iter().copied().fold(0.0, f64::min);
    let span = (levels.iter().copied().fold(0.0, f64::max) - low).max(1.0);
    let bar = |((name, points), ends): ((String, f64), &[f64])| Bar {
        name,
        points,
        left: 100.0 * (ends[0].min(ends[1]) - low) / span,
        width: 100.0 * points.abs() / span,
    };
    steps.into_iter().zip(levels.windows(2)).map(bar).collect()
}

impl Snapshot {
    fn dated(&self) -> String {
        let time = time_in_words(&self.recorded_at);
        match &self.label {
            Some(label) => format!("{label} ({time})"),
            None => time,
        }
    }
}

impl Diff {
    /// The diff as one HTML file that needs no network.
    pub fn to_html(&self) -> String {
        self.to_html_with(&Navigation::default())
    }

    pub(crate) fn to_html_with(&self, navigation: &Navigation) -> String {
        let causes = Causes::of(self);
        page(&DiffPage {
            navigation,
            diff: self,
            waterfalls: [
                Waterfall::of(&causes.groups, Rubric::Ari, &self.ari),
                Waterfall::of(&causes.groups, Rubric::Readiness, &self.readiness),
            ],
            causes,
        })
    }
}
