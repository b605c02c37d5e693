//! Answering a request: live, from a folder, or replayed.

mod allowance;
#[cfg(feature = "record")]
pub(crate) mod chat;
#[cfg(feature = "http-client")]
pub(crate) mod client;
pub(crate) mod folder;
#[cfg(feature = "record")]
pub(crate) mod live;
pub(crate) mod matcher;
mod overlay;
mod private_files;
#[cfg(feature = "record")]
pub(crate) mod tape;
mod watcher;

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;

pub(crate) use self::allowance::Allowance;
pub(crate) use self::overlay::Overlay;
pub(crate) use self::watcher::Watcher;
use crate::cassette::{Cassette, DnsAnswer, DnsQuestion, Exchange, Headers, Key};
#[cfg(any(feature = "record", feature = "mock"))]
use crate::error::{Error, ErrorKind, Result};

/// `None` is a miss: nothing is known, which is neither a 404 nor a failure.
pub(crate) trait Transport {
    fn send<'a>(&'a self, request: &'a Request) -> LocalBoxFuture<'a, Option<Arc<Exchange>>>;
    fn lookup<'a>(&'a self, question: &'a DnsQuestion) -> LocalBoxFuture<'a, Option<DnsAnswer>>;

    /// Raises the limits of a recording for a part of a crawl. A replay has none.
    fn allow(&self, _: Allowance) {}

    /// Whether a form of this session failed, and is owed another try. If so, the session's cookies and answers are
    /// forgotten, and the caller makes its way to the form again. A replay has only the last try.
    fn restart(&self, _session: &str) -> bool {
        false
    }

    /// Whether the site is on the user's own machine or network.
    #[cfg(feature = "record")]
    fn is_private(&self) -> bool {
        false
    }

    /// The site's pages, where they are known without a crawl.
    #[cfg(feature = "record")]
    fn list_pages(&self) -> Vec<url::Url> {
        Vec::new()
    }
}

/// Replay reads only the key. The rest tells a live transport what to send.
#[derive(Clone)]
#[cfg_attr(not(feature = "record"), allow(dead_code))]
pub(crate) struct Request {
    pub key: Key,
    pub headers: Headers,
    pub body: Option<String>,
    /// The URL is the site's, or on a host that the site may name for this purpose.
    pub is_vouched_for: bool,
    /// A sitemap, a feed or llms-full.txt, which may be larger than a page.
    pub is_bulk: bool,
    /// It may have had its effect even if it failed, so it is never sent twice in one session.
    pub changes_state: bool,
    /// Requests with the same session share cookies.
    pub session: String,
    pub stream: Stream,
}

impl Request {
    pub fn new(key: Key) -> Self {
        Self {
            key,
            headers: Headers::default(),
            body: None,
            is_vouched_for: true,
            is_bulk: false,
            changes_state: false,
            session: String::new(),
            stream: Stream::ReadAll,
        }
    }

    fn body_limit(&self) -> usize {
        use crate::cassette::coding::{BODY_LIMIT, BULK_LIMIT};
        if self.is_bulk { BULK_LIMIT } else { BODY_LIMIT }
    }
}

/// What to do with an answer that may be an endless stream of events.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "record"), allow(dead_code))]
pub(crate) enum Stream {
    ReadAll,
    /// Stop once the latest events, or the text so far, satisfy this.
    ReadUntil(fn(&str) -> bool),
    /// The same, but keep the stream open for the session.
    Hold(fn(&str) -> bool),
    /// The reply comes on the stream that the session holds.
    ReadHeld(fn(&str) -> bool),
}

impl Transport for Cassette {
    fn send<'a>(&'a self, request: &'a Request) -> LocalBoxFuture<'a, Option<Arc<Exchange>>> {
        std::future::ready(self.answer(&request.key).cloned()).boxed_local()
    }

    fn lookup<'a>(&'a self, question: &'a DnsQuestion) -> LocalBoxFuture<'a, Option<DnsAnswer>> {
        std::future::ready(self.dns.get(question).cloned()).boxed_local()
    }
}

/// Runs a future that never waits on anything outside it, such as a replay. It needs no runtime,
/// so it also works inside one.
pub(crate) fn run_offline<T>(future: impl Future<Output = T>) -> T {
    let mut future = std::pin::pin!(future);
    loop {
        if let Some(output) = future.as_mut().now_or_never() {
            return output;
        }
    }
}

/// Runs async work on a runtime of its own. I/O has a thread to itself there, so that parsing
/// doesn't count as the server's time.
#[cfg(any(feature = "record", feature = "mock"))]
pub(crate) fn run_online<T: Send>(work: impl AsyncFnOnce() -> Result<T> + Send) -> Result<T> {
    let run = || {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build();
        let runtime = runtime.map_err(|cause| {
            Error::new(ErrorKind::Io, format!("cannot start a thread: {cause}")).caused_by(cause)
        })?;
        let output = runtime.block_on(work());
        // A stuck name lookup can't be cancelled, and must not hold up the result.
        runtime.shutdown_background();
        output
    };
    std::thread::scope(|scope| scope.spawn(run).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
