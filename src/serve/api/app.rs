//! The pages that only the server has: the start page, a scan's progress, the choice of two scans, and errors.

use std::sync::Arc;

use askama::Template;
use axum::response::{Html, IntoResponse, Response};

use super::folder::{ScanFile, ScanFolder, Scores};
use super::problem::Problem;
use super::store::{ScanJob, Store};
use crate::PageLimit;
use crate::formats::prose::count;
use crate::render::{or_dash, page, time_in_words};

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
    sites: Vec<SiteRow>,
    passed_over: Vec<(String, String)>,
}

/// One URL, with its latest scan.
struct SiteRow {
    latest: Arc<ScanFile>,
    scans: usize,
    /// Of the last few scans, oldest first.
    trend: Vec<Scores>,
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
            trend: scans
                .iter()
                .take(TREND)
                .rev()
                .map(|file| folder.scores_of(file))
                .collect(),
        }
    }

    /// A check that times out is left out of the score, so a rise that comes with one is no good news.
    fn has_lost_checks(&self) -> bool {
        matches!(self.trend[..], [.., before, after] if after.inconclusive > before.inconclusive)
    }

    fn columns(&self) -> [ScoreTrend; 2] {
        let trend = |name, class, score: fn(&Scores) -> Option<u32>| ScoreTrend {
            name,
            class,
            scores: self.trend.iter().map(score).collect(),
        };
        [
            trend("ARI-100", "ari", |scores| scores.ari),
            trend("readiness-v2", "readiness", |scores| scores.readiness),
        ]
    }
}

/// One rubric's scores for a site, oldest first.
struct ScoreTrend {
    name: &'static str,
    class: &'static str,
    scores: Vec<Option<u32>>,
}

impl ScoreTrend {
    fn latest(&self) -> String {
        or_dash(self.scores.last().copied().flatten())
    }

    /// The change since the scan before, if there was one.
    fn change(&self) -> Option<i64> {
        let [.., Some(before), Some(after)] = self.scores[..] else {
            return None;
        };
        Some(i64::from(after) - i64::from(before)).filter(|change| *change != 0)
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
    let html = page(&StartPage {
        form,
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

/// The form that picks two scans. It starts at `new` and the scan before it.
pub(super) fn compare(folder: &ScanFolder, new: Option<&str>) -> Response {
    let scans = folder.list_all().scans;
    let new = scans
        .iter()
        .find(|file| new.is_none_or(|id| file.id() == id));
    let old = new.and_then(|file| folder.before(file));
    let lists = [
        (
            "old",
            "Earlier scan",
            old.map(|file| file.id()).unwrap_or_default(),
        ),
        (
            "new",
            "Later scan",
            new.map(|file| file.id()).unwrap_or_default(),
        ),
    ];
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
