//! A history as a page: a chart for each site, and steps that open onto their causes.

use askama::Template;

use super::diff::page::Events;
use super::history::SiteSteps;
use super::html::{page, time_in_words};
use super::navigation::Navigation;
use super::{Tone, or_dash};
use crate::diff::{History, HistoryStep};

/// As many labels as fit side by side on a phone.
const AXIS_LABELS: usize = 6;

#[derive(Template)]
#[template(path = "history.html")]
struct HistoryPage<'a> {
    navigation: &'a Navigation,
    sites: Vec<(SiteSteps<'a>, Chart)>,
}

/// Places are percentages of the chart, so that its text keeps its size at any width.
struct Chart {
    /// Each score that has a line across the chart, and how far down that is.
    grid: [(u32, f64); 3],
    /// Some steps' numbers, and how far across they are.
    axis: Vec<(usize, f64)>,
    /// Each rubric's class, and its points.
    series: [(&'static str, Vec<ChartPoint>); 2],
    /// Another site is not shown readiness-v2.
    may_be_shop: bool,
}

struct ChartPoint {
    /// The step's number, its name and its score.
    tooltip: String,
    across: f64,
    down: f64,
    /// Checks were left out of its score, so it can't be compared with the one before.
    is_doubtful: bool,
    /// Agents lost something there, whatever the score did.
    is_worse: bool,
}

impl Chart {
    fn of(site: &SiteSteps<'_>) -> Self {
        let steps: Vec<&HistoryStep> = site.steps.iter().map(|(_, step)| *step).collect();
        let mut diffs = steps
            .iter()
            .filter_map(|step| step.diff.as_ref())
            .peekable();
        let may_be_shop = diffs.peek().is_none() || diffs.any(|diff| diff.may_be_shop);
        let readiness: fn(&HistoryStep) -> Option<u32> = if may_be_shop {
            |step| step.readiness
        } else {
            |_| None
        };
        let scores = steps.iter().flat_map(|step| [step.ari, readiness(step)]);
        // The axis starts under the lowest score, so that a small step can be seen.
        let floor = scores
            .flatten()
            .min()
            .unwrap_or(0)
            .saturating_sub(1)
            .min(80)
            / 20
            * 20;
        let down =
            |score: u32| round(86.0 - 76.0 * f64::from(score - floor) / f64::from(100 - floor));
        let across = |index: usize| round(11.0 + 87.0 * (index as f64 + 0.5) / steps.len() as f64);
        let points = |score: fn(&HistoryStep) -> Option<u32>| {
            let point = |(index, step): (usize, &&HistoryStep)| {
                Some(ChartPoint {
                    tooltip: format!("{}. {}: {}", index + 1, step.snapshot, score(step)?),
                    across: across(index),
                    down: down(score(step)?),
                    is_worse: (step.diff.iter()).any(|diff| diff.badge().1 == Tone::Bad),
                    is_doubtful: (step.diff.iter()).any(|diff| {
                        !diff.lost_coverage.is_empty() || !diff.false_rises().is_empty()
                    }),
                })
            };
            steps.iter().enumerate().filter_map(point).collect()
        };
        let labelled = (0..steps.len()).step_by(steps.len().div_ceil(AXIS_LABELS).max(1));
        Self {
            grid: [floor, u32::midpoint(floor, 100), 100].map(|score| (score, down(score))),
            axis: labelled.map(|index| (index + 1, across(index))).collect(),
            series: [
                ("ari", points(|step| step.ari)),
                ("readiness", points(readiness)),
            ],
            may_be_shop,
        }
    }

    fn worse_points(&self) -> Vec<&ChartPoint> {
        let points = self.series[0].1.iter();
        points.filter(|point| point.is_worse).collect()
    }

    fn has_doubts(&self) -> bool {
        self.series[0].1.iter().any(|point| point.is_doubtful)
    }
}

fn round(percentage: f64) -> f64 {
    (percentage * 100.0).round() / 100.0
}

impl History {
    /// The history as one HTML file that needs no network.
    pub fn to_html(&self) -> String {
        self.to_html_with(&Navigation::default())
    }

    pub(crate) fn to_html_with(&self, navigation: &Navigation) -> String {
        let sites = self.by_site().into_iter().map(|site| {
            let chart = Chart::of(&site);
            (site, chart)
        });
        page(&HistoryPage {
            navigation,
            sites: sites.collect(),
        })
    }
}
