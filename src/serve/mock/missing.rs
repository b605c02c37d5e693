//! Recording what a client asks for and the cassette lacks.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, RwLock, Weak};
use std::time::{Duration, Instant};

use super::MockSite;
use super::host::Log;
use crate::cassette::{Agent, Cassette, CassetteFile, Exchange, Headers, Key};
use crate::error::{Error, Result};
use crate::record::recorder::{Fetcher, Recorder, source_of};
use crate::site::path_of;
use crate::transport::matcher::{Meaning, MockClient};

/// A save rewrites the whole file. With at most this many exchanges, one that is quick is made before the client gets
/// its answer.
const SMALL_CASSETTE: usize = 500;
const QUICK_SAVE: Duration = Duration::from_millis(250);
/// Any other waits this many times its own length, and at least as long as for a quick one, to gather what is fetched
/// meanwhile.
const SLOW_SAVE_PAUSES: u32 = 5;

pub(super) struct MissRecorder {
    path: PathBuf,
    recorder: Recorder,
}

impl MockSite {
    /// Fetches from the site each GET or HEAD that the cassette has no answer of its own for, and saves the
    /// cassette with it to `path`. That changes none of the cassette's scores. If `path` holds a cassette, the
    /// answers are added to that one, which must be of the same site.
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
        drop(recorded);
        let store = Arc::new(GrowingFile {
            path: recording.path,
            cassette,
            saves: Mutex::default(),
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
            step: Some(Key::ON_DEMAND.to_owned()),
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

#[derive(Default)]
struct Saves {
    /// What was fetched, and is not in the file yet.
    pending: Vec<Arc<Exchange>>,
    took: Duration,
    is_scheduled: bool,
}

/// Returns false if the cassette has an answer to that request already.
fn add_to(cassette: &mut Cassette, mut exchange: Arc<Exchange>) -> bool {
    // One URL may answer each `Accept` in another way.
    let mut variant = 1;
    while let Some(earlier) = cassette.exchanges.get(&exchange.key) {
        if earlier.request_headers.get("accept") == exchange.request_headers.get("accept") {
            return false;
        }
        variant += 1;
        Arc::make_mut(&mut exchange).key.step = Some(format!("{}-{variant}", Key::ON_DEMAND));
    }
    cassette.insert(exchange);
    true
}

/// Whether an answer that was fetched for one is what the other's recorder would have got.
fn have_one_source(one: &Cassette, other: &Cassette) -> bool {
    one.url() == other.url()
        && source_of(one) == source_of(other)
        && one.meta.options.header_names == other.meta.options.header_names
}

impl GrowingFile {
    fn add(self: &Arc<Self>, exchange: Arc<Exchange>) {
        let mut cassette = self
            .cassette
            .write()
            .unwrap_or_else(PoisonError::into_inner);
        if !add_to(&mut cassette, Arc::clone(&exchange)) {
            return;
        }
        let is_small = cassette.exchanges.len() <= SMALL_CASSETTE;
        drop(cassette);
        let key = &exchange.key;
        let status = exchange.response().map_or(0, |response| response.status);
        let method = &key.method;
        let path = path_of(&key.url);
        let client = key.description();
        (self.log)(&format!("recorded: {method} {path} ({client}) → {status}"));

        let mut saves = self.saves.lock().unwrap_or_else(PoisonError::into_inner);
        saves.pending.push(exchange);
        if is_small && saves.took < QUICK_SAVE {
            drop(saves);
            self.save_or_warn();
        } else if !std::mem::replace(&mut saves.is_scheduled, true) {
            let file = Arc::downgrade(self);
            let pause = saves.took.max(QUICK_SAVE) * SLOW_SAVE_PAUSES;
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
        if saves.pending.is_empty() {
            return Ok(());
        }
        let started = Instant::now();
        let saved = self.add_to_file(&saves.pending);
        saves.took = started.elapsed();
        saved.inspect(|()| saves.pending.clear())
    }

    /// Adds to what the file holds now, since other commands may have added to it, or recorded it again.
    fn add_to_file(&self, fetched: &[Arc<Exchange>]) -> Result<()> {
        let served = self
            .cassette
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        let file = CassetteFile::lock(&self.path)?;
        let Some(mut stored) = file.read()? else {
            return file.write(&served);
        };
        if !have_one_source(&stored, &served) {
            let message = "it now holds a recording of another address, or with other headers, so nothing is \
                           added to it; start the mock again";
            return Err(Error::invalid(message).about(self.path.display()));
        }
        for exchange in fetched {
            add_to(&mut stored, Arc::clone(exchange));
        }
        file.write(&stored)
    }
}

impl Drop for GrowingFile {
    fn drop(&mut self) {
        self.save_or_warn();
    }
}
