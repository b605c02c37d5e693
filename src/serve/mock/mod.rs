//! A recorded site on a wiremock server, for any client to be tested against.

mod addresses;
mod host;
mod misses;
#[cfg(feature = "record")]
mod missing;
mod outgoing;
mod replay;
#[cfg(test)]
mod tests;
mod visitor;
mod wire;

use std::sync::Arc;

use wiremock::MockServer;

use self::host::{Host, Log};
pub use self::misses::{Miss, Misses};
use self::replay::Replay;
use crate::cassette::Cassette;
use crate::error::{Error, Result};
use crate::transport::matcher::MatchPolicy;

type OnMiss = Box<dyn Fn(&Miss) + Send + Sync>;

/// A cassette to be served, and how.
///
/// Each crawler's user agent gets its own recorded answer, and any other client the browser's or the
/// scanner's. Links and redirects point at the mock. A cookie keeps each client's place in the shopping
/// journey. A recorded timeout stalls, and another failure closes the connection. What was never recorded
/// is a miss: a 502 with an `x-sitetape-miss` header.
///
/// ```
/// use sitetape::{Cassette, MockSite};
///
/// let cassette = Cassette::open("cassettes/shop.cassette")?;
/// let site = MockSite::new(&cassette).strict(true).miss_status(404).start(0)?;
/// let robots = format!("{}/robots.txt", site.url());
/// // Run the client that is being tested, and then:
/// assert!(site.misses().is_empty(), "{}", site.misses());
/// # Ok::<(), sitetape::Error>(())
/// ```
#[must_use]
pub struct MockSite {
    cassette: Cassette,
    policy: MatchPolicy,
    miss_status: u16,
    log: Log,
    on_miss: OnMiss,
    #[cfg(feature = "record")]
    recording: Option<missing::MissRecorder>,
}

impl MockSite {
    /// Serves this cassette.
    pub fn new(cassette: &Cassette) -> Self {
        Self {
            cassette: cassette.clone(),
            policy: MatchPolicy::StandIns,
            miss_status: 502,
            log: Arc::new(|_| {}),
            on_miss: Box::new(|_| {}),
            #[cfg(feature = "record")]
            recording: None,
        }
    }

    /// Gives no stand-ins. Without this, a crawler or an `Accept` that wasn't recorded gets the browser's
    /// answer, and a page that only the journey saw is given to a client with an empty cart too.
    pub fn strict(self, is_strict: bool) -> Self {
        Self {
            policy: if is_strict {
                MatchPolicy::Strict
            } else {
                MatchPolicy::StandIns
            },
            ..self
        }
    }

    /// The status of a miss, from 200 to 599. The default is 502, which crawlers tend to try again.
    pub fn miss_status(self, miss_status: u16) -> Self {
        Self {
            miss_status,
            ..self
        }
    }

    /// Calls `write` with a line for each miss, and for anything else that a person would want to know.
    pub fn log(self, write: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self {
            log: Arc::new(write),
            ..self
        }
    }

    /// Calls `note` with each miss, before its client has the answer.
    pub fn on_miss(self, note: impl Fn(&Miss) + Send + Sync + 'static) -> Self {
        Self {
            on_miss: Box::new(note),
            ..self
        }
    }

    /// Listens on loopback, on a wiremock server of its own. Port 0 picks a free one.
    ///
    /// Its memory stays flat however many requests come. It needs no async runtime, and also works inside one.
    pub fn start(self, port: u16) -> Result<RunningMock> {
        let listener = host::listen(port)?;
        let log = Arc::clone(&self.log);
        let replay = Arc::new(self.into_replay(host::url_of(&listener)?)?);
        let host = Host::start(listener, replay.workers(), replay.responder(), log)?;
        Ok(RunningMock {
            host: Some(host),
            replay,
        })
    }

    /// Answers every request to `server` that none of your own mocks on it matches.
    ///
    /// wiremock keeps a copy of each request that it has answered, so for a load test use
    /// [`start`](Self::start).
    pub async fn mount(self, server: &MockServer) -> Result<RunningMock> {
        let replay = Arc::new(self.into_replay(server.uri())?);
        host::mount(server, replay.responder()).await;
        Ok(RunningMock { host: None, replay })
    }

    fn into_replay(self, base: String) -> Result<Replay> {
        if !(200..600).contains(&self.miss_status) {
            return Err(Error::invalid("--miss-status must be from 200 to 599"));
        }
        let mut replay = Replay::new(self.cassette, base);
        replay.policy = self.policy;
        replay.miss_status = self.miss_status;
        replay.log = self.log;
        replay.on_miss = self.on_miss;
        #[cfg(feature = "record")]
        if let Some(recording) = self.recording {
            replay.record_missing(recording)?;
        }
        Ok(replay)
    }
}

/// A cassette that is being served. A server that [`MockSite::start`] made stops when this is dropped.
pub struct RunningMock {
    host: Option<Host>,
    replay: Arc<Replay>,
}

impl RunningMock {
    /// Where the site stands, such as `http://127.0.0.1:8080`.
    pub fn url(&self) -> &str {
        self.replay.base()
    }

    /// The requests that the cassette had no answer for, so far.
    pub fn misses(&self) -> Misses {
        self.replay.misses()
    }

    /// Stops serving, and gives the misses. It fails if what was newly recorded could not be saved.
    pub fn stop(self) -> Result<Misses> {
        drop(self.host);
        self.replay.finish()
    }
}

impl Cassette {
    /// Answers every request to `server` as the site did, with its links and redirects pointing at the server.
    /// Your own mocks on the server take precedence.
    ///
    /// [`MockSite`] says how requests are matched, has the options, and tells which requests were misses.
    ///
    /// ```
    /// # tokio::runtime::Runtime::new().unwrap().block_on(async {
    /// let server = wiremock::MockServer::builder().start().await;
    /// sitetape::Cassette::open("cassettes/shop.cassette")?.mount(&server).await;
    /// let robots = format!("{}/robots.txt", server.uri());
    /// # Ok::<(), sitetape::Error>(()) }).unwrap();
    /// ```
    pub async fn mount(&self, server: &MockServer) {
        let replay = Arc::new(Replay::new(self.clone(), server.uri()));
        host::mount(server, replay.responder()).await;
    }
}
