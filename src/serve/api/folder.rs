//! The server's folder: a subfolder for each host, with a cassette for each scan.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::SystemTime;

use axum::body::Bytes;
use jiff::Timestamp;
use serde_json::json;
use url::Url;

use super::problem::Problem;
use crate::config::Recording;
use crate::diff::{History, HistoryStep};
use crate::render::Tone;
use crate::report::{Decision, Report};
use crate::{Cassette, Config, Diff, PageLimit};

/// How many whole reports are kept in memory.
const MAX_CACHED: usize = 64;

pub(super) type Scanned = Result<Arc<Scan>, Problem>;

/// A cassette in the folder.
pub(super) struct ScanFile {
    /// The file's name without `.cassette`. With the host, it is the scan's address for good.
    pub name: String,
    pub path: PathBuf,
    /// The address that was scanned. A local build keeps its own, though it is recorded as the site that it names.
    pub url: Url,
    pub recorded_at: Timestamp,
    pub pages: PageLimit,
    scores: OnceLock<Scores>,
    /// The name of the scan that it was last compared with, and what that showed.
    change: Mutex<Option<(String, ScanChange)>>,
}

/// How a scan stands to the one before it.
#[derive(Clone)]
pub(super) struct ScanChange {
    pub word: &'static str,
    pub tone: Tone,
    pub headline: String,
    pub ari: Option<i32>,
    pub readiness: Option<i32>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Scores {
    pub ari: Option<u32>,
    /// Only a shop has it.
    pub readiness: Option<u32>,
}

/// A cassette, scored.
pub(super) struct Scan {
    pub file: Arc<ScanFile>,
    pub report: Report,
    /// The `ari` object with `readiness`, `site` and `rules` added, ready to send.
    pub json: Bytes,
}

/// A diff, with what the gate says of it.
pub(super) struct Decided {
    pub diff: Diff,
    pub result: Decision,
    /// Each accepted check, with the team's reason.
    pub accepted: Vec<String>,
}

#[derive(Default)]
pub(super) struct FolderListing {
    /// Newest first.
    pub scans: Vec<Arc<ScanFile>>,
    /// The files that are no scans, each with the reason.
    pub passed_over: Vec<(String, String)>,
}

/// When it differs, the file was replaced.
type FileStamp = Option<(u64, SystemTime)>;
/// A scan, or why the file is none.
type Identified = Result<Arc<ScanFile>, String>;

pub(super) struct ScanFolder {
    pub path: PathBuf,
    /// The team's rules, accepted failures and noise.
    pub config: Config,
    files: Mutex<HashMap<PathBuf, (FileStamp, Identified)>>,
    reports: Mutex<HashMap<PathBuf, Arc<Scan>>>,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Hidden files are left out: a cassette that is still being written is one.
fn paths_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries
        .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    paths
}

fn stamp_of(path: &Path) -> FileStamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

impl ScanFile {
    pub fn host(&self) -> &str {
        self.url.authority()
    }

    pub fn open(&self) -> Result<Cassette, Problem> {
        Ok(Cassette::open(&self.path)?)
    }
}

impl ScanFolder {
    pub fn new(path: PathBuf, config: Config) -> Self {
        Self {
            path,
            config,
            files: Mutex::default(),
            reports: Mutex::default(),
        }
    }

    /// A colon can't be in a Windows file name, and nothing else may lead out of the folder.
    fn of_host(&self, host: &str) -> PathBuf {
        let safe = |c: char| {
            if c.is_ascii_alphanumeric() || "-._[]".contains(c) {
                c.to_ascii_lowercase()
            } else {
                '+'
            }
        };
        let name: String = host.trim_start_matches('.').chars().map(safe).collect();
        self.path.join(name)
    }

    /// Every host's scans.
    pub fn list_all(&self) -> FolderListing {
        let files_of = |path: PathBuf| {
            if path.is_dir() {
                paths_in(&path)
            } else {
                vec![path]
            }
        };
        self.list(paths_in(&self.path).into_iter().flat_map(files_of))
    }

    /// A host's scans, newest first.
    pub fn scans_of(&self, host: &str) -> Vec<Arc<ScanFile>> {
        self.list(paths_in(&self.of_host(host)).into_iter()).scans
    }

    fn list(&self, paths: impl Iterator<Item = PathBuf>) -> FolderListing {
        let mut listing = FolderListing::default();
        for path in paths {
            match self.identify(&path) {
                Ok(file) => listing.scans.push(file),
                Err(reason) => listing.passed_over.push((self.relative(&path), reason)),
            }
        }
        listing
            .scans
            .sort_by(|a, b| (b.recorded_at, &b.name).cmp(&(a.recorded_at, &a.name)));
        listing
    }

    /// A file's path from the folder.
    pub fn relative(&self, path: &Path) -> String {
        path.strip_prefix(&self.path)
            .unwrap_or(path)
            .to_string_lossy()
            .into_owned()
    }

    /// Each file is opened once, until it changes.
    fn identify(&self, path: &Path) -> Identified {
        let stamp = stamp_of(path);
        if let Some((_, known)) = lock(&self.files).get(path).filter(|(own, _)| *own == stamp) {
            return known.clone();
        }
        let identified = self.read(path);
        lock(&self.reports).remove(path);
        lock(&self.files).insert(path.to_owned(), (stamp, identified.clone()));
        identified
    }

    fn read(&self, path: &Path) -> Identified {
        if !path.is_file()
            || path
                .extension()
                .is_none_or(|extension| extension != "cassette")
        {
            return Err("it is no .cassette file".to_owned());
        }
        let file = std::fs::File::open(path).map_err(|cause| cause.to_string())?;
        let cassette = Cassette::read(file).map_err(|error| error.to_string())?;
        let options = &cassette.meta.options;
        let mut addresses = std::iter::once(&options.url).chain(&options.preview);
        let address = addresses.find(|url| path.parent() == Some(&self.of_host(url.authority())));
        let address = address.ok_or_else(|| {
            let home = self.of_host(options.url.authority());
            format!("it belongs in the folder {}", self.relative(&home))
        })?;
        Ok(describe(&cassette, address, path))
    }

    /// The scan with this name, or else the latest. `url` narrows a host's scans to those of one address.
    pub fn find(
        &self,
        host: &str,
        name: Option<&str>,
        url: Option<&Url>,
    ) -> Result<Arc<ScanFile>, Problem> {
        let is_meant = |file: &Arc<ScanFile>| {
            name.is_none_or(|name| file.name == name) && url.is_none_or(|url| file.url == *url)
        };
        let found = self.scans_of(host).into_iter().find(is_meant);
        found.ok_or_else(|| {
            Problem::new(
                404,
                format!("there is no such scan of {host}; scan it first"),
            )
        })
    }

    /// This scan, and then the earlier ones of the same URL, newest first.
    pub fn back_from<'a>(
        &self,
        file: &'a ScanFile,
    ) -> impl Iterator<Item = Arc<ScanFile>> + use<'a> {
        let scans = self.scans_of(file.host()).into_iter();
        scans
            .skip_while(|other| other.name != file.name)
            .filter(|other| other.url == file.url)
    }

    /// The scan to compare this one with: the last of the same URL that had its pages.
    pub fn before(&self, file: &ScanFile) -> Option<Arc<ScanFile>> {
        let extent = |file: &ScanFile| match file.pages {
            PageLimit::Count(pages) => pages,
            PageLimit::All => usize::MAX,
        };
        // One with the same limit has the very same pages. Of equals, the first is taken, which is the latest.
        let fit = |other: &Arc<ScanFile>| {
            (
                other.pages != file.pages,
                extent(file).saturating_sub(extent(other)),
            )
        };
        self.back_from(file).skip(1).min_by_key(fit)
    }

    /// `None` for a URL's first scan, or if the two can't be compared.
    pub fn change_of(&self, file: &ScanFile) -> Option<ScanChange> {
        let before = self.before(file)?;
        // The lock is held, so that simultaneous requests share one comparison.
        let mut known = lock(&file.change);
        if known.as_ref().is_none_or(|(name, _)| *name != before.name) {
            let diff = self.diff(&before, file).ok()?.diff;
            let (word, tone) = diff.badge();
            let change = ScanChange {
                word,
                tone,
                headline: diff.headline(),
                ari: diff.ari.delta,
                readiness: diff.readiness.delta,
            };
            *known = Some((before.name.clone(), change));
        }
        known.as_ref().map(|(_, change)| change.clone())
    }

    /// Each of these scans of one URL, against the one [before](Self::before) it.
    pub fn history(&self, files: &[Arc<ScanFile>]) -> Result<History, Problem> {
        let step = |file: &Arc<ScanFile>| {
            let before = self.before(file);
            let Decided { diff, result, .. } = self.diff(before.as_ref().unwrap_or(file), file)?;
            let result = before.map(|_| result);
            Ok(HistoryStep::of(diff, result, file.url.to_string()))
        };
        let steps = files.iter().map(step).collect::<Result<_, Problem>>()?;
        Ok(History { steps })
    }

    pub fn diff(&self, old: &ScanFile, new: &ScanFile) -> Result<Decided, Problem> {
        self.compare(&old.path, &old.open()?, &new.path, &new.open()?)
    }

    /// The diff under the policy of its site, and what the gate says of it.
    pub fn compare(
        &self,
        old_path: &Path,
        old: &Cassette,
        new_path: &Path,
        new: &Cassette,
    ) -> Result<Decided, Problem> {
        let policy = self.config.policy_of(&[
            Recording::new(Some(new_path), new),
            Recording::new(Some(old_path), old),
        ]);
        let diff = policy.diff(old, new)?;

        let comparison = policy.decide(&diff)?;
        Ok(Decided {
            result: comparison.decision,
            accepted: comparison.accepted,
            diff,
        })
    }

    pub fn load(&self, file: &Arc<ScanFile>) -> Scanned {
        let cached = lock(&self.reports).get(&file.path).cloned();
        cached.map_or_else(|| self.score(&file.open()?, file), Ok)
    }

    /// The report with what its HTML page reads of each page. That is too much to keep.
    pub fn whole_report(&self, file: &ScanFile) -> Result<Report, Problem> {
        let cassette = file.open()?;
        Ok((self.config.policy_at(&file.path, &cassette)).score(&cassette)?)
    }

    /// A cassette that can't be scored has none.
    pub fn scores_of(&self, file: &Arc<ScanFile>) -> Scores {
        let score = || {
            self.load(file).map_or_else(
                |_| Scores::default(),
                |scan| Scores {
                    ari: Some(scan.report.ari.score),
                    readiness: scan
                        .report
                        .readiness
                        .score
                        .filter(|_| scan.report.may_be_shop),
                },
            )
        };
        *file.scores.get_or_init(score)
    }

    /// Saves a new recording, as a scan of its site.
    pub fn add(&self, cassette: &Cassette) -> Scanned {
        self.add_at(cassette, &cassette.meta.options.url)
    }

    /// The same, as a scan of its site's address or of its preview's.
    pub fn add_at(&self, cassette: &Cassette, address: &Url) -> Scanned {
        let time = Timestamp::now().strftime("%Y-%m-%dT%H-%M-%S%.6fZ");
        let path = self
            .of_host(address.authority())
            .join(format!("{time}.cassette"));
        cassette.save(&path)?;
        let file = describe(cassette, address, &path);
        lock(&self.files).insert(path.clone(), (stamp_of(&path), Ok(Arc::clone(&file))));
        self.score(cassette, &file)
    }

    fn score(&self, cassette: &Cassette, file: &Arc<ScanFile>) -> Scanned {
        let report = self
            .config
            .policy_at(&file.path, cassette)
            .score(cassette)?;
        let mut json = json!(report.ari);
        json["readiness"] = json!(report.readiness);
        json["site"] = json!(report.site);
        json["rules"] = json!(report.rules);
        let scan = Arc::new(Scan {
            file: Arc::clone(file),
            report: report.without_responses(),
            json: json.to_string().into(),
        });
        let mut reports = lock(&self.reports);
        if reports.len() >= MAX_CACHED {
            reports.clear();
        }
        reports.insert(file.path.clone(), Arc::clone(&scan));
        Ok(scan)
    }
}

fn describe(cassette: &Cassette, address: &Url, path: &Path) -> Arc<ScanFile> {
    let crawl = cassette.meta.crawl.as_ref();
    Arc::new(ScanFile {
        name: path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned(),
        path: path.to_owned(),
        url: address.clone(),
        recorded_at: cassette.meta.recorded_at,
        pages: crawl.map_or(PageLimit::Count(0), |crawl| crawl.options.limit),
        scores: OnceLock::new(),
        change: Mutex::default(),
    })
}
