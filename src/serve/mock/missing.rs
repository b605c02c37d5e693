//! Recording what a client asks for and the cassette lacks.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, RwLock, Weak};
use std::time::{Duration, Instant};

use super::MockSite;
use super::host::Log;
use crate::cassette::{Agent, Cassette, Exchange, Headers, Key};
use crate::error::Result;
use crate::record::recorder::{Fetcher, Recorder, source_of};
use crate::site::path_of;
use crate::transport::matcher::{Meaning, MockClient};

/// Our probe has no step of this name, so what is stored under it can't move a score.
const STEP: &str = "on-demand";
/// A save that is quicker than this is made before the client gets its answer.
const QUICK_SAVE: Duration = Duration::from_millis(250);
/// A slower one waits this many times its own length, to gather what is fetched meanwhile.
const SLOW_SAVE_PAUSES: u32 = 5;

pub(super) struct MissRecorder {
    path: PathBuf,
    recorder: Recorder,
}

impl MockSite {
    /// Fetches from the site each GET or HEAD that the cassette has no answer of its own for, and saves the
    /// cassette with it to `path`. That changes none of the cassette's scores.
    ///
    /// The recorder's scope, guard and redaction apply, and a link that it would never follow stays a miss.
    /// Of a client's headers only `User-Agent` and `Accept` reach the site.
    pub fn record_missing(self, path: impl Into<PathBuf>) -> Self {
        let recorder = Recorder::new(source_of(&self.cassette).as_str());
        self.record_missing_with(path, recorder)
    }

    /// The same, with this recorder's headers, redactions, certificates and proxy. Its target must be where
    /// the cassette was recorded.
    pub fn record_missing_with(self, path: impl Into<PathBuf>, recorder: Recorder) -> Self {
        let path = path.into();
        Self {
            recording: Some(MissRecorder { path, recorder }),
            ..self
        }
    }
}

/// Fills a cassette's gaps from its site.
pub(super) struct Filler {
    fetcher: Fetcher,
    store: Arc<GrowingFile>,
}

impl Filler {
    pub fn start(
        recording: MissRecorder,
        cassette: Arc<RwLock<Cassette>>,
        log: Log,
    ) -> Result<Self> {
        let recorded = cassette.read().unwrap_or_else(PoisonError::into_inner);
        let fetcher = Fetcher::start(recording.recorder, &recorded)?;
        let saves = Mutex::new(Saves {
            exchanges: recorded.exchanges.len(),
            took: Duration::ZERO,
            is_scheduled: false,
        });
        drop(recorded);
        let store = Arc::new(GrowingFile {
            path: recording.path,
            cassette,
            saves,
            log,
        });
        Ok(Self { fetcher, store })
    }

    /// The site's answer, or in words why it has none.
    pub fn fetch(
        &self,
        wanted: &Meaning<'_>,
        visitor: &MockClient<'_>,
        user_agent: &str,
    ) -> Result<Arc<Exchange>, String> {
        if !matches!(wanted.method, "GET" | "HEAD") {
            return Err("not fetched: only GET and HEAD are".to_owned());
        }
        let accept = visitor.accept.text();
        if accept.contains("text/event-stream") {
            return Err("not fetched: a stream of events has no end".to_owned());
        }
        let url = wanted.urls.first().ok_or("not fetched: it is no URL")?;
        let agent = visitor.agents.first().cloned().unwrap_or(Agent::Browser);
        let key = Key {
            method: wanted.method.to_owned(),
            markdown: wanted.markdown,
            step: Some(STEP.to_owned()),
            ..Key::get(agent, url.clone())
        };
        let headers = [("user-agent", user_agent), ("accept", accept)];
        let sent: Headers = headers
            .into_iter()
            .filter(|(_, value)| !value.is_empty())
            .collect();
        let exchange = self.fetcher.fetch(key, sent)?;
        self.store.add(Arc::clone(&exchange));
        Ok(exchange)
    }

    pub fn finish(&self) -> Result<()> {
        self.store.save()
    }
}

/// A cassette, and the file that is kept up with it.
struct GrowingFile {
    path: PathBuf,
    cassette: Arc<RwLock<Cassette>>,
    saves: Mutex<Saves>,
    log: Log,
}

struct Saves {
    /// How many the file holds.
    exchanges: usize,
    took: Duration,
    is_scheduled: bool,
}

impl GrowingFile {
    fn add(self: &Arc<Self>, mut exchange: Arc<Exchange>) {
        let mut cassette = self
            .cassette
            .write()
            .unwrap_or_else(PoisonError::into_inner);
        let accept =
            |exchange: &Exchange| exchange.request_headers.get("accept").map(str::to_owned);
        // One URL may answer each `Accept` in another way.
        let mut variant = 1;
        while let Some(earlier) = cassette.exchanges.get(&exchange.key) {
            if accept(earlier) == accept(&exchange) {
                return;
            }
            variant += 1;
            Arc::make_mut(&mut exchange).key.step = Some(format!("{STEP}-{variant}"));
        }
        cassette.insert(Arc::clone(&exchange));
        drop(cassette);
        let key = &exchange.key;
        let status = exchange.response().map_or(0, |response| response.status);
        let (method, path, client) = (&key.method, path_of(&key.url), key.description());
        (self.log)(&format!("recorded: {method} {path} ({client}) → {status}"));
        self.save_soon();
    }

    fn save_soon(self: &Arc<Self>) {
        let mut saves = self.saves.lock().unwrap_or_else(PoisonError::into_inner);
        if saves.took < QUICK_SAVE {
            drop(saves);
            self.save_or_warn();
        } else if !std::mem::replace(&mut saves.is_scheduled, true) {
            let (file, pause) = (Arc::downgrade(self), saves.took * SLOW_SAVE_PAUSES);
            std::thread::spawn(move || {
                std::thread::sleep(pause);
                Weak::upgrade(&file).inspect(|file| file.save_or_warn());
            });
        }
    }

    fn save_or_warn(&self) {
        if let Err(error) = self.save() {
            (self.log)(&format!("warning: {error}"));
        }
    }

    /// Does nothing if the file is up to date.
    fn save(&self) -> Result<()> {
        let mut saves = self.saves.lock().unwrap_or_else(PoisonError::into_inner);
        saves.is_scheduled = false;
        let cassette = self.cassette.read().unwrap_or_else(PoisonError::into_inner);
        if cassette.exchanges.len() == saves.exchanges {
            return Ok(());
        }
        let (copy, started) = (cassette.clone(), Instant::now());
        drop(cassette);
        // Another command may have stored a verdict since. A file that can't be read has none to keep.
        let keeping_verdicts = |saved: &mut Cassette| {
            let earlier = std::mem::replace(saved, copy.clone()).meta;
            if (earlier.recorded_at, &earlier.options.url)
                == (copy.meta.recorded_at, &copy.meta.options.url)
            {
                saved.meta.verdicts.extend(earlier.verdicts);
            }
            Ok(())
        };
        let saved =
            Cassette::update(&self.path, keeping_verdicts).or_else(|_| copy.save(&self.path));
        saves.took = started.elapsed();
        saved?;
        saves.exchanges = copy.exchanges.len();
        Ok(())
    }
}

impl Drop for GrowingFile {
    fn drop(&mut self) {
        self.save_or_warn();
    }
}
