//! Self-contained pages. The templates escape every value, and no site's URL becomes a link.

use askama::Template;

use super::navigation::Navigation;
use super::view::{self, MoveGroup};
use super::{or_dash, plain};
use crate::diff::{Diff, History, HistoryStep, ScoreChange};
use crate::expectations::Assessment;
use crate::report::Rubric;

#[derive(Template)]
#[template(path = "diff.html")]
struct DiffPage<'a> {
    navigation: &'a Navigation,
    diff: &'a Diff,
    falls: [(&'static str, Vec<Fall>); 2],
    groups: Vec<MoveGroup<'a>>,
}

/// One bar of a waterfall. `left` and `width` are percentages of the track.
struct Fall {
    name: String,
    figure: String,
    tone: &'static str,
    left: f64,
    width: f64,
}

#[derive(Template)]
#[template(path = "history.html")]
struct HistoryPage<'a> {
    navigation: &'a Navigation,
    steps: &'a [HistoryStep],
    /// Each rubric's class and scores.
    series: [(&'static str, Vec<Point>); 2],
}

/// A step's number, and its place across and down in percent.
type Point = (usize, f64, f64);

fn waterfall(diff: &Diff, rubric: Rubric, change: &ScoreChange) -> Vec<Fall> {
    let Some((before, after)) = change.before.zip(change.after) else {
        return Vec::new();
    };
    let moves = diff
        .moves
        .iter()
        .filter(|moved| moved.rubric == rubric && moved.points != 0.0)
        .map(|moved| (moved.name(), moved.points));
    let steps: Vec<(String, f64)> = moves
        .chain(
            change
                .adjustments
                .iter()
                .map(|adjustment| (adjustment.reason.to_owned(), adjustment.points)),
        )
        .collect();
    let levels: Vec<f64> = std::iter::once(0.0)
        .chain(steps.iter().map(|(_, points)| *points))
        .scan(f64::from(before), |level, points| {
            Some(std::mem::replace(level, *level + points) + points)
        })
        .collect();
    // The axis starts a little under the lowest level, so that small moves can be seen.
    let (low, high) = levels
        .iter()
        .fold((f64::MAX, 1.0_f64), |(low, high), level| {
            (low.min(*level), high.max(*level))
        });
    let floor = low - ((high - low) / 4.0).max(1.0);
    let bar = |name: &str, figure: String, tone, from: f64, to: f64| Fall {
        name: name.to_owned(),
        figure,
        tone,
        left: 100.0 * (from.min(to) - floor) / (high - floor),
        width: 100.0 * (to - from).abs() / (high - floor),
    };
    let middle = steps
        .iter()
        .zip(levels.windows(2))
        .map(|((name, points), pair)| {
            bar(
                name,
                format!("{points:+.2}"),
                if *points < 0.0 { "fail" } else { "pass" },
                pair[0],
                pair[1],
            )
        });
    let total = |name, score: u32| bar(name, score.to_string(), "total", floor, f64::from(score));
    std::iter::once(total("before", before))
        .chain(middle)
        .chain([total("after", after)])
        .collect()
}

/// Line breaks are the template's own, so each line is made safe by itself.
pub(crate) fn page(template: &impl Template) -> String {
    super::join(
        template
            .render()
            .expect("writing to a String can't fail")
            .lines()
            .map(plain)
            .collect(),
    )
}

/// An RFC 3339 time as people write it, such as `25 Dec 2026, 07:12 UTC`.
pub(crate) fn time_in_words(time: &str) -> String {
    time.parse::<jiff::Timestamp>().map_or_else(
        |_| time.to_owned(),
        |time| time.strftime("%-d %b %Y, %H:%M UTC").to_string(),
    )
}

impl Diff {
    /// The diff as one HTML file that needs no network.
    pub fn to_html(&self) -> String {
        self.to_html_with(&Navigation::default())
    }

    pub(crate) fn to_html_with(&self, navigation: &Navigation) -> String {
        let falls = [
            ("ARI-100", waterfall(self, Rubric::Ari, &self.ari)),
            (
                "readiness-v2",
                waterfall(self, Rubric::Readiness, &self.readiness),
            ),
        ];
        page(&DiffPage {
            navigation,
            diff: self,
            falls,
            groups: view::groups(self),
        })
    }
}

impl History {
    /// The history as one HTML file that needs no network.
    pub fn to_html(&self) -> String {
        self.to_html_with(&Navigation::default())
    }

    pub(crate) fn to_html_with(&self, navigation: &Navigation) -> String {
        let across = |index: usize| 8.0 + 88.0 * (index as f64 + 0.5) / self.steps.len() as f64;
        let points = |score: fn(&HistoryStep) -> Option<u32>| {
            self.steps
                .iter()
                .enumerate()
                .filter_map(|(index, step)| {
                    Some((
                        index + 1,
                        across(index),
                        88.0 - 0.8 * f64::from(score(step)?),
                    ))
                })
                .collect()
        };
        page(&HistoryPage {
            navigation,
            steps: &self.steps,
            series: [
                ("ari", points(|step| step.ari)),
                ("readiness", points(|step| step.readiness)),
            ],
        })
    }
}

#[derive(Template)]
#[template(path = "assessment.html")]
struct AssessmentPage<'a> {
    assessments: &'a [Assessment],
}

impl Assessment {
    /// Assessments as one HTML file that needs no network.
    pub fn to_html(assessments: &[Self]) -> String {
        page(&AssessmentPage { assessments })
    }
}
