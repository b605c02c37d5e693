//! The scans of a server: cassettes in a folder for each host, and the recordings in flight.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::body::Bytes;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use jiff::Timestamp;
use serde_json::json;
use url::Url;

use super::problem::Problem;
use crate::record::parse_url;
use crate::report::Report;
use crate::{Cassette, Recorder};

const MAX_IN_FLIGHT: usize = 4;
const MAX_CACHED: usize = 256;

pub(super) type Scanned = Result<Arc<Scan>, Problem>;

pub(super) struct Scan {
    pub report: Report,
    /// The `ari` object with `readiness` added, ready to send.
    pub json: Bytes,
    pub path: PathBuf,
    url: Url,
    recorded_at: Timestamp,
}

pub(super) struct Store {
    pub folder: PathBuf,
    ttl: Duration,
    allows_private: bool,
    cache: Mutex<HashMap<PathBuf, Arc<Scan>>>,
    in_flight: Mutex<HashMap<Url, Shared<BoxFuture<'static, Scanned>>>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs work that reads files or scores, off the threads that answer requests.
pub(super) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|_| Problem::new(500, "the work stopped unexpectedly; please report this"))?
}

fn names_in(folder: &std::path::Path) -> Vec<String> {
    let mut names: Vec<String> = std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    names.sort();
    names
}

impl Store {
    pub fn new(folder: PathBuf, ttl: Duration, allows_private: bool) -> Arc<Self> {
        Arc::new(Self {
            folder,
            ttl,
            allows_private,
            cache: Mutex::default(),
            in_flight: Mutex::default(),
        })
    }

    /// A colon can't be in a Windows file name, and nothing else may lead out of the folder.
    fn folder_of(&self, host: &str) -> PathBuf {
        let name: String = host
            .trim_start_matches('.')
            .chars()
            .map(|c| {
                if c.is_ascii_alphanumeric() || "-._[]".contains(c) {
                    c.to_ascii_lowercase()
                } else {
                    '+'
                }
            })
            .collect();
        self.folder.join(name)
    }

    /// The names of a host's scans, newest first.
    pub fn scans_of(&self, host: &str) -> Vec<String> {
        names_in(&self.folder_of(host))
            .iter()
            .rev()
            .filter_map(|name| Some(name.strip_suffix(".cassette")?.to_owned()))
            .collect()
    }

    pub fn hosts(&self) -> Vec<(String, Vec<String>)> {
        names_in(&self.folder)
            .iter()
            .map(|name| (name.replace('+', ":"), self.scans_of(name)))
            .filter(|(_, scans)| !scans.is_empty())
            .collect()
    }

    /// The scan with this name, or else the latest.
    pub fn load(&self, host: &str, name: Option<&str>) -> Scanned {
        let found = self
            .scans_of(host)
            .into_iter()
            .find(|own| name.is_none_or(|name| own == name));
        let path = self.folder_of(host).join(format!(
            "{}.cassette",
            found.ok_or_else(|| Problem::new(
                404,
                format!("there is no such scan of {host}; scan it first")
            ))?
        ));
        let cached = lock(&self.cache).get(&path).cloned();
        cached.map_or_else(|| self.keep(&Cassette::open(&path)?, path), Ok)
    }

    fn keep(&self, cassette: &Cassette, path: PathBuf) -> Scanned {
        let report = cassette.score()?;
        let mut json = json!(report.ari);
        json["readiness"] = json!(report.readiness);
        let scan = Arc::new(Scan {
            report,
            json: json.to_string().into(),
            path: path.clone(),
            url: cassette.meta.options.url.clone(),
            recorded_at: cassette.meta.recorded_at,
        });
        let mut cache = lock(&self.cache);
        if cache.len() >= MAX_CACHED {
            cache.clear();
        }
        cache.insert(path, Arc::clone(&scan));
        Ok(scan)
    }

    fn recent(&self, url: &Url) -> Option<Arc<Scan>> {
        let is_recent = |scan: &Arc<Scan>| {
            scan.url[url::Position::BeforePath..] == url[url::Position::BeforePath..]
                && Timestamp::now()
                    .duration_since(scan.recorded_at)
                    .unsigned_abs()
                    < self.ttl
        };
        self.load(url.authority(), None).ok().filter(is_recent)
    }

    fn record(&self, target: &str, url: &Url) -> Scanned {
        let cassette = Recorder::new(target)
            .refuse_private(!self.allows_private)
            .record()?;
        let path = self.folder_of(url.authority()).join(format!(
            "{}.cassette",
            Timestamp::now().strftime("%Y-%m-%dT%H-%M-%S%.3fZ")
        ));
        cassette.save(&path)?;
        self.keep(&cassette, path)
    }

    /// A recent scan, or the one in flight, or a new one.
    pub async fn scan(self: &Arc<Self>, target: String, is_fresh: bool) -> Scanned {
        let url = parse_url(&target, "https")?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Problem::new(
                400,
                "the URL has credentials, and scans here are shared; use `sitetape record`",
            ));
        }
        let (store, key) = (Arc::clone(self), url.clone());
        if let Some(scan) = blocking(move || Ok(store.recent(&key).filter(|_| !is_fresh))).await? {
            return Ok(scan);
        }
        let shared = {
            let mut in_flight = lock(&self.in_flight);
            if in_flight.len() >= MAX_IN_FLIGHT && !in_flight.contains_key(&url) {
                return Err(Problem::new(
                    429,
                    format!("{MAX_IN_FLIGHT} scans are running; try again in a few seconds"),
                ));
            }
            in_flight
                .entry(url.clone())
                .or_insert_with(|| Arc::clone(self).start(target, url, is_fresh))
                .clone()
        };
        shared.await
    }

    /// It runs to its end even if every client hangs up.
    fn start(
        self: Arc<Self>,
        target: String,
        url: Url,
        is_fresh: bool,
    ) -> Shared<BoxFuture<'static, Scanned>> {
        let task = tokio::spawn(async move {
            let (store, key) = (Arc::clone(&self), url.clone());
            // Another recording may have ended since the caller looked.
            let scanned = blocking(move || {
                store
                    .recent(&key)
                    .filter(|_| !is_fresh)
                    .map_or_else(|| store.record(&target, &key), Ok)
            })
            .await;
            lock(&self.in_flight).remove(&url);
            scanned
        });
        task.map(|joined| {
            joined.unwrap_or_else(|_| Err(Problem::new(503, "the server is stopping")))
        })
        .boxed()
        .shared()
    }
}

impl Scan {
    pub fn host(&self) -> &str {
        self.url.authority()
    }
}
