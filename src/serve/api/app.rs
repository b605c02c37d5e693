//! The pages that only the server has: the start page, a scan's progress, the choice of two scans, and errors.

use std::sync::Arc;

use askama::Template;
use axum::response::{Html, IntoResponse, Response};

use super::folder::{ScanChange, ScanFile, ScanFolder, Scores};
use super::problem::Problem;
use super::store::{ScanJob, Store};
use crate::PageLimit;
use crate::formats::prose::count;
use crate::render::{Tone, or_dash, page, time_in_words};

/// How many of a site's scans its trend shows.
const TREND: usize = 8;
const PAGE_CHOICES: [(&str, &str); 4] = [
    ("0", "Scores only"),
    ("50", "50 pages"),
    ("500", "500 pages"),
    ("all", "Every page"),
];

/// The form that starts a scan, as it was filled in.
pub(super) struct ScanForm {
    pub target: String,
    pub pages: String,
    pub problem: Option<Problem>,
}

impl Default for ScanForm {
    fn default() -> Self {
        Self {
            target: String::new(),
            pages: "50".to_owned(),
            problem: None,
        }
    }
}

#[derive(Template)]
#[template(path = "server/start.html")]
struct StartPage {
    form: ScanForm,
    running: Vec<Arc<ScanJob>>,
    failures: Vec<(String, Problem)>,
    sites: Vec<SiteRow>,
    passed_over: Vec<(String, String)>,
}

/// One URL, with its latest scan.
struct SiteRow {
    latest: Arc<ScanFile>,
    scans: usize,
    /// Of the last few scans, oldest first.
    trend: Vec<Scores>,
    change: Option<ScanChange>,
}

#[derive(Template)]
#[template(path = "server/progress.html")]
struct ProgressPage<'a> {
    job: &'a ScanJob,
}

#[derive(Template)]
#[template(path = "server/compare.html")]
struct ComparePage {
    scans: Vec<Arc<ScanFile>>,
    /// Each list's field, its label, and the id of the scan that it starts at.
    lists: [(&'static str, &'static str, String); 2],
}

#[derive(Template)]
#[template(path = "server/error.html")]
struct ErrorPage<'a> {
    problem: &'a Problem,
}

impl ScanFile {
    fn time(&self) -> String {
        time_in_words(&self.recorded_at.to_string())
    }

    fn extent(&self) -> String {
        match self.pages {
            PageLimit::Count(0) => "scores only".to_owned(),
            PageLimit::Count(pages) => format!("up to {}", count(pages, "page")),
            PageLimit::All => "every page".to_owned(),
        }
    }
}

impl SiteRow {
    fn of(folder: &ScanFolder, scans: &[Arc<ScanFile>]) -> Self {
        Self {
            latest: Arc::clone(&scans[0]),
            scans: scans.len(),
            change: folder.change_of(&scans[0]),
            trend: scans
                .iter()
                .take(TREND)
                .rev()
                .map(|file| folder.scores_of(file))
                .collect(),
        }
    }

    /// A score can rise while the site gets worse, or merely times out, and that is no good news.
    fn tone_of(&self, points: i32) -> Tone {
        match self.change.as_ref().map(|change| change.tone) {
            _ if points < 0 => Tone::Bad,
            Some(Tone::Good) => Tone::Good,
            _ => Tone::Quiet,
        }
    }

    fn columns(&self) -> [ScoreTrend; 2] {
        let is_worse = (self.change.as_ref()).is_some_and(|change| change.tone == Tone::Bad);
        let trend = |name,
                     class,
                     score: fn(&Scores) -> Option<u32>,
                     change: fn(&ScanChange) -> Option<i32>| {
            let scores: Vec<_> = self.trend.iter().map(score).collect();
            let is_shown = matches!(scores[..], [.., Some(_)]);
            ScoreTrend {
                name,
                class: if is_worse { "fail" } else { class },
                change: (self.change.as_ref().and_then(change))
                    .filter(|points| is_shown && *points != 0),
                scores,
            }
        };
        [
            trend("ARI-100", "ari", |scores| scores.ari, |change| change.ari),
            trend(
                "readiness-v2",
                "readiness",
                |scores| scores.readiness,
                |change| change.readiness,
            ),
        ]
    }
}

/// One rubric's scores for a site, oldest first.
struct ScoreTrend {
    name: &'static str,
    class: &'static str,
    scores: Vec<Option<u32>>,
    /// Since the scan that it is compared with.
    change: Option<i32>,
}

impl ScoreTrend {
    fn latest(&self) -> String {
        or_dash(self.scores.last().copied().flatten())
    }

    /// The points of a line in a box of 70 by 20. Its height spans at least ten points, so that small moves look small.
    fn line(&self) -> String {
        let scores: Vec<f64> = self
            .scores
            .iter()
            .flatten()
            .copied()
            .map(f64::from)
            .collect();
        let highest = scores.iter().copied().fold(0.0, f64::max);
        let lowest = scores.iter().copied().fold(highest - 10.0, f64::min);
        let step = 70.0 / (scores.len().max(2) - 1) as f64;
        let point = |(index, score): (usize, &f64)| {
            format!(
                "{:.0},{:.1}",
                index as f64 * step,
                2.0 + 16.0 * (highest - score) / (highest - lowest)
            )
        };
        scores
            .iter()
            .enumerate()
            .map(point)
            .collect::<Vec<_>>()
            .join(" ")
    }
}

/// The start page. If the form has a problem, the answer has that problem's status.
pub(super) fn start(store: &Store, form: ScanForm) -> Response {
    let mut listing = store.folder.list_all();
    // The sort is stable, so each site's scans stay newest first.
    listing.scans.sort_by(|a, b| a.url.cmp(&b.url));
    let by_site = listing.scans.chunk_by(|a, b| a.url == b.url);
    let status = form
        .problem
        .as_ref()
        .map(|problem| problem.status)
        .unwrap_or_default();
    let mut failures = store.failures();
    // The form tells of its own.
    failures.retain(|(_, problem)| {
        form.problem
            .as_ref()
            .is_none_or(|own| own.detail != problem.detail)
    });
    let html = page(&StartPage {
        form,
        failures,
        running: store
            .jobs()
            .into_iter()
            .filter(|job| job.is_running())
            .collect(),
        sites: by_site
            .map(|scans| SiteRow::of(&store.folder, scans))
            .collect(),
        passed_over: listing.passed_over,
    });
    (status, Html(html)).into_response()
}

pub(super) fn progress(job: &ScanJob) -> Response {
    Html(page(&ProgressPage { job })).into_response()
}

/// The form that picks two scans. It starts at `chosen` and the scan before it, or else the one after it.
pub(super) fn compare(folder: &ScanFolder, chosen: Option<&str>) -> Response {
    let scans = folder.list_all().scans;
    let chosen = scans
        .iter()
        .find(|file| chosen.is_none_or(|id| file.id() == id));
    let mut pair = Vec::from_iter(chosen.cloned());
    if let Some(chosen) = chosen {
        let others = || scans.iter().rev().filter(|other| other.id() != chosen.id());
        let later = || {
            others()
                .find(|other| other.url == chosen.url)
                .or_else(|| others().next_back())
        };
        pair.extend(folder.before(chosen).or_else(|| later().cloned()));
    }
    pair.sort_by_key(|scan| (scan.recorded_at, scan.name.clone()));
    let id = |place: usize| pair.get(place).map(|scan| scan.id()).unwrap_or_default();
    let lists = [("old", "Earlier scan", id(0)), ("new", "Later scan", id(1))];
    Html(page(&ComparePage { scans, lists })).into_response()
}

pub(super) fn error(problem: &Problem) -> Response {
    (
        problem.status,
        problem.advice(),
        Html(page(&ErrorPage { problem })),
    )
        .into_response()
}
