//! A server's work in flight: recordings and comparisons, each bounded.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::{Semaphore, SetOnce};
use tokio_util::sync::CancellationToken;
use url::{Position, Url};

use super::folder::{ScanFile, ScanFolder, Scanned, lock};
use super::problem::Problem;
use crate::cassette::secrets::PLACEHOLDER;
use crate::config::Recording;
use crate::probe;
use crate::record::public_url::claimed_by;
use crate::record::recorder::parse_url;
use crate::site::{Fetch, Parsed};
use crate::transport::run_offline;
use crate::{Cassette, PageLimit, Recorder};

/// For recordings, and again for comparisons.
const MAX_IN_FLIGHT: usize = 4;
/// A job is remembered for a while after its end, so that its page can tell how it went.
const MAX_JOBS: usize = 32;

/// What a client asks to have scanned.
#[derive(Clone)]
pub(super) struct ScanRequest {
    /// As it was typed.
    pub target: String,
    pub pages: PageLimit,
    pub is_fresh: bool,
    url: Url,
}

/// A scan that is running, or that ended a short while ago.
pub(super) struct ScanJob {
    pub id: u64,
    pub request: ScanRequest,
    /// The requests that were answered, and those that were made.
    pub progress: Mutex<(usize, usize)>,
    pub outcome: SetOnce<Scanned>,
    /// The clients that have asked for it, and have not cancelled.
    clients: AtomicUsize,
    cancellation: CancellationToken,
}

pub(super) struct Store {
    pub folder: ScanFolder,
    ttl: Duration,
    pub allows_private: bool,
    jobs: Mutex<VecDeque<Arc<ScanJob>>>,
    comparisons: Arc<Semaphore>,
}

/// Runs work that reads files or scores, off the threads that answer requests.
pub(super) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|_| Problem::new(500, "the work stopped unexpectedly; please report this"))?
}

fn too_many(what: &str) -> Problem {
    Problem::new(
        429,
        format!("{MAX_IN_FLIGHT} {what} are running; try again in a few seconds"),
    )
}

impl ScanRequest {
    /// With no `pages`, only the rubrics' sample is recorded.
    pub fn new(target: String, pages: Option<PageLimit>, is_fresh: bool) -> Result<Self, Problem> {
        let url = parse_url(&target, "https")?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Problem::new(
                400,
                "the URL has credentials, and scans here are shared; use `sitetape record`",
            ));
        }
        if url.query_pairs().any(|(_, value)| value == PLACEHOLDER) {
            let message = format!(
                "the address had a token, which was not stored; put it in place of {PLACEHOLDER}"
            );
            return Err(Problem::new(400, message));
        }
        Ok(Self {
            target,
            pages: pages.unwrap_or(PageLimit::Count(0)),
            is_fresh,
            url,
        })
    }

    /// For others to see. Its query may hold a token.
    pub fn address(&self) -> &str {
        &self.url[..Position::AfterPath]
    }

    /// A bare host stands for either scheme.
    fn is_met_by(&self, file: &ScanFile) -> bool {
        let from = if self.target.contains("://") {
            Position::BeforeScheme
        } else {
            Position::BeforeHost
        };
        file.url[from..] == self.url[from..] && file.pages == self.pages
    }
}

impl ScanJob {
    pub fn is_running(&self) -> bool {
        self.outcome.get().is_none()
    }

    /// One client no longer wants it. It stops once none does.
    pub fn withdraw(&self) {
        if self.clients.fetch_sub(1, Ordering::Relaxed) == 1 {
            self.cancellation.cancel();
        }
    }
}

impl Store {
    pub fn new(folder: ScanFolder, ttl: Duration, allows_private: bool) -> Arc<Self> {
        Arc::new(Self {
            folder,
            ttl,
            allows_private,
            jobs: Mutex::default(),
            comparisons: Arc::new(Semaphore::new(MAX_IN_FLIGHT)),
        })
    }

    /// Runs a diff or a history. It counts until it ends, even if its client hangs up.
    pub async fn compare<T: Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let permit = Arc::clone(&self.comparisons)
            .try_acquire_owned()
            .map_err(|_| too_many("comparisons"))?;
        blocking(move || {
            let _permit = permit;
            work(&self)
        })
        .await
    }

    /// A recent scan, or the one in flight, or a new one.
    pub async fn scan(self: &Arc<Self>, request: ScanRequest) -> Scanned {
        let store = Arc::clone(self);
        let asked = request.clone();
        match blocking(move || Ok(store.recent(&asked))).await? {
            Some(scanned) => scanned,
            None => self.start(request)?.outcome.wait().await.clone(),
        }
    }

    pub fn jobs(&self) -> Vec<Arc<ScanJob>> {
        lock(&self.jobs).iter().cloned().collect()
    }

    /// The scans that failed, unless their address was asked for again.
    pub fn failures(&self) -> Vec<(String, Problem)> {
        let jobs = self.jobs();
        let failure = |(place, job): (usize, &Arc<ScanJob>)| {
            let problem = job.outcome.get()?.as_ref().err()?;
            let address = job.request.address();
            let is_last = jobs[place + 1..]
                .iter()
                .all(|later| later.request.address() != address);
            (is_last && !job.cancellation.is_cancelled())
                .then(|| (address.to_owned(), problem.clone()))
        };
        jobs.iter().enumerate().filter_map(failure).collect()
    }

    /// Starts a scan, or joins the same one in flight. It runs to its end even if every client hangs up, unless
    /// they all [withdraw](ScanJob::withdraw).
    pub fn start(self: &Arc<Self>, request: ScanRequest) -> Result<Arc<ScanJob>, Problem> {
        let mut jobs = lock(&self.jobs);
        let running: Vec<_> = jobs.iter().filter(|job| job.is_running()).collect();
        let is_same =
            |other: &ScanRequest| other.url == request.url && other.pages == request.pages;
        let is_joinable =
            |job: &&&Arc<ScanJob>| is_same(&job.request) && !job.cancellation.is_cancelled();
        if let Some(job) = running.iter().find(is_joinable) {
            job.clients.fetch_add(1, Ordering::Relaxed);
            return Ok(Arc::clone(job));
        }
        if running.len() >= MAX_IN_FLIGHT {
            return Err(too_many("scans"));
        }
        // Ids start from the clock, so that an address from before a restart names no other job.
        let first_id = Timestamp::now().as_millisecond().unsigned_abs();
        let job = Arc::new(ScanJob {
            id: jobs.back().map_or(first_id, |last| last.id + 1),
            request,
            progress: Mutex::default(),
            outcome: SetOnce::new(),
            clients: AtomicUsize::new(1),
            cancellation: CancellationToken::new(),
        });
        let oldest_ended = jobs.iter().position(|job| !job.is_running());
        if let Some(place) = oldest_ended.filter(|_| jobs.len() >= MAX_JOBS) {
            jobs.remove(place);
        }
        jobs.push_back(Arc::clone(&job));
        tokio::spawn(Arc::clone(self).run(Arc::clone(&job)));
        Ok(job)
    }

    async fn run(self: Arc<Self>, job: Arc<ScanJob>) {
        let own = Arc::clone(&job);
        // Another recording may have ended since the caller looked.
        let scanned = blocking(move || {
            self.recent(&own.request)
                .unwrap_or_else(|| self.record(&own))
        })
        .await;
        // Only this task sets it.
        let _ = job.outcome.set(scanned);
    }

    fn latest(&self, request: &ScanRequest) -> Option<Arc<ScanFile>> {
        let scans = self.folder.scans_of(request.url.authority());
        scans.into_iter().find(|file| request.is_met_by(file))
    }

    fn recent(&self, request: &ScanRequest) -> Option<Scanned> {
        let age = |file: &ScanFile| {
            Timestamp::now()
                .duration_since(file.recorded_at)
                .unsigned_abs()
        };
        let file = self
            .latest(request)
            .filter(|file| !request.is_fresh && age(file) < self.ttl)?;
        let scan = self.folder.load(&file).ok()?;
        // A build or a preview that is kept under the site's name says nothing about what is deployed.
        let options = &scan.report.options;
        let is_of_address = options.folder.is_none()
            && *options.preview.as_ref().unwrap_or(&options.url) == file.url;
        is_of_address.then_some(Ok(scan))
    }

    fn record(&self, job: &Arc<ScanJob>) -> Scanned {
        let earlier = self.earlier(&job.request);
        // A local build keeps the name that it had, so that a broken canonical link shows as a fault.
        let named = earlier
            .as_ref()
            .filter(|earlier| earlier.meta.options.preview.is_some());
        let mut cassette = self.record_as(job, named.map(Cassette::url), earlier.as_ref())?;
        let is_same_site = named.is_some_and(|earlier| title_of(earlier) == title_of(&cassette));
        if !is_same_site && let Some(claimed) = claimed_by(&cassette) {
            cassette = self.record_as(job, Some(&claimed), None)?;
        }
        let options = &cassette.meta.options;
        let address = options.preview.as_ref().unwrap_or(&options.url);
        let home = home_of(&cassette);
        // A page that was there before is a loss to show, and any other a mistake in the address.
        if let Some(status @ (404 | 410)) = home.answer().map(|home| home.status())
            && self
                .folder
                .find(address.authority(), None, Some(address))
                .is_err()
        {
            return Err(Problem::new(
                502,
                format!("{address} answers {status}; check the address"),
            ));
        }
        self.folder.add_at(&cassette, address)
    }

    /// A crawl asks for the pages of the `earlier` one again, so that its diff shows those that are gone.
    fn record_as(
        &self,
        job: &Arc<ScanJob>,
        public_url: Option<&str>,
        earlier: Option<&Cassette>,
    ) -> Result<Cassette, Problem> {
        let watched = Arc::clone(job);
        let mut recorder = Recorder::new(&job.request.target);
        if let Some(url) = public_url {
            recorder = recorder.public_url(url);
        }
        let policy = (self.folder.config).policy_of(&[Recording::planned(&recorder)]);
        recorder = recorder
            .for_scoring()
            .refuse_private(!self.allows_private)
            .pages(job.request.pages)
            .rules(&policy.rules)
            .until(job.cancellation.clone())
            .on_progress(move |answered, made| *lock(&watched.progress) = (answered, made));
        if let Some(earlier) = earlier.filter(|_| job.request.pages != PageLimit::Count(0)) {
            recorder = recorder.like(earlier);
        }
        Ok(recorder.record()?)
    }

    /// The last scan of the same address and pages.
    fn earlier(&self, request: &ScanRequest) -> Option<Cassette> {
        let file = self.latest(request)?;
        let cassette = file.open().ok()?;
        let options = &cassette.meta.options;
        // A cassette that was copied here may have options that a server must not take over.
        let is_plain = !options.journey
            && options.ucp.is_none()
            && options
                .preview
                .as_ref()
                .is_none_or(|preview| *preview == file.url)
            && options.folder.is_none()
            && options.allow_hosts.is_empty();
        is_plain.then_some(cassette)
    }
}

fn home_of(cassette: &Cassette) -> Fetch {
    run_offline(probe::home(
        cassette,
        &cassette.meta.options,
        &Parsed::default(),
    ))
}

/// Home's title. Another project may be served on the same local port tomorrow.
fn title_of(cassette: &Cassette) -> Option<String> {
    Some(
        home_of(cassette)
            .page()
            .ok()?
            .page()
            .title()?
            .text()
            .to_string(),
    )
}

#[cfg(test)]
mod tests {
    use std::sync::RwLock;

    use axum::response::IntoResponse;

    use super::*;

    #[test]
    fn a_fifth_simultaneous_comparison_gets_429() {
        let store = Store::new(
            ScanFolder::new("none".into(), Default::default()),
            Duration::ZERO,
            false,
        );
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let (gate, (started, starts)) = (Arc::new(RwLock::new(())), std::sync::mpsc::channel());
        let closed = gate.write().unwrap();
        let hold = |_| {
            let gate = Arc::clone(&gate);
            let started = started.clone();
            runtime.spawn(Arc::clone(&store).compare(move |_| {
                started.send(()).unwrap();
                Ok(gate.read().is_ok())
            }))
        };
        let running: Vec<_> = (0..MAX_IN_FLIGHT).map(hold).collect();
        assert_eq!(starts.iter().take(MAX_IN_FLIGHT).count(), 4);

        let another = || runtime.block_on(Arc::clone(&store).compare(|_| Ok(())));
        let refusal = another().err().unwrap().into_response();
        assert_eq!(refusal.status(), 429);
        assert!(refusal.headers().contains_key("retry-after"));

        drop(closed);
        for comparison in running {
            assert!(runtime.block_on(comparison).unwrap().is_ok());
        }
        assert!(another().is_ok());
    }
}
