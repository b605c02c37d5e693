//! Putting a responder on wiremock, and keeping a wiremock server alive for as long as it is needed.
//!
//! wiremock is made for short tests. It keeps a copy of every request that a mock has matched, and it stops
//! for good when `accept` fails, as it does when descriptors run out. A [`Host`] makes up for both.

use std::net::{SocketAddr, TcpListener};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use crate::error::{Error, ErrorKind, Result};

/// About what wiremock's copy of a request takes, besides its content.
const KEPT_PER_REQUEST: usize = 10 << 10;
/// The mocks are replaced, and their copies freed, when those take this much.
const MAX_KEPT: usize = 2 << 20;
const WATCH_INTERVAL: Duration = Duration::from_millis(100);

/// Takes lines for a person to read.
pub(super) type Log = Arc<dyn Fn(&str) + Send + Sync>;
/// `None` closes the connection without an answer.
pub(super) type Responder = Arc<dyn Fn(&Request) -> Option<ResponseTemplate> + Send + Sync>;

/// Mounts `respond` below every mock of the usual priorities.
pub(super) async fn mount(server: &MockServer, respond: Responder) {
    // A mock either answers or fails, so there is one of each, and the first decides for both. wiremock
    // handles one request at a time, so the answer that is put by is taken by the same request.
    let decided = Arc::new(Mutex::new(None));
    let answer = Arc::clone(&decided);
    let hangs_up = move |request: &Request| {
        let mut decided = decided.lock().unwrap_or_else(PoisonError::into_inner);
        *decided = respond(request);
        decided.is_none()
    };
    Mock::given(hangs_up)
        .respond_with_err(|_: &Request| std::io::Error::from(std::io::ErrorKind::ConnectionReset))
        .with_priority(254)
        .mount(server)
        .await;
    Mock::given(wiremock::matchers::any())
        .respond_with(move |_: &Request| {
            let mut answer = answer.lock().unwrap_or_else(PoisonError::into_inner);
            answer.take().unwrap_or_else(|| ResponseTemplate::new(500))
        })
        .with_priority(255)
        .mount(server)
        .await;
}

pub(super) fn listen(port: u16) -> Result<TcpListener> {
    TcpListener::bind(("127.0.0.1", port)).map_err(|cause| {
        Error::new(
            ErrorKind::Io,
            format!("cannot listen on port {port}: {cause}; choose another --port"),
        )
        .caused_by(cause)
    })
}

pub(super) fn url_of(listener: &TcpListener) -> Result<String> {
    Ok(format!(
        "http://{}",
        listener.local_addr().map_err(cannot_start)?
    ))
}

fn cannot_start(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::new(
        ErrorKind::Io,
        format!("cannot start the mock: {cause}; raise the limit on open files or threads"),
    )
    .caused_by(cause)
}

/// wiremock servers of our own on one port. They stop when this is dropped.
pub(super) struct Host {
    /// Dropping it tells the watcher to stop.
    running: Option<mpsc::Sender<()>>,
    watcher: Option<JoinHandle<()>>,
}

impl Host {
    /// Each of the `workers` has a thread, and takes connections while it isn't busy.
    pub fn start(
        listener: TcpListener,
        workers: usize,
        respond: Responder,
        log: Log,
    ) -> Result<Self> {
        let address = listener.local_addr().map_err(cannot_start)?;
        let (running, stopped) = mpsc::channel();
        let (tell, started) = mpsc::channel();
        let watch = move || {
            let start = |listener| start_workers(listener, workers, &respond);
            match start(listener) {
                Ok(servers) => {
                    let _ = tell.send(Ok(()));
                    keep_alive(servers, address, &stopped, &start, &*log);
                }
                Err(cause) => drop(tell.send(Err(cause))),
            }
        };
        let watcher = std::thread::Builder::new()
            .spawn(watch)
            .map_err(cannot_start)?;
        started
            .recv()
            .map_err(cannot_start)?
            .map_err(cannot_start)?;
        Ok(Self {
            running: Some(running),
            watcher: Some(watcher),
        })
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.running = None;
        if let Some(watcher) = self.watcher.take() {
            let _ = watcher.join();
        }
    }
}

type Workers = Vec<Arc<MockServer>>;

/// A server that has stopped gives no sign but that its port is free again.
fn keep_alive(
    mut _servers: Workers,
    address: SocketAddr,
    stopped: &mpsc::Receiver<()>,
    start: &dyn Fn(TcpListener) -> std::io::Result<Workers>,
    log: &dyn Fn(&str),
) {
    while stopped.recv_timeout(WATCH_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
        if let Ok(servers) = TcpListener::bind(address).and_then(start) {
            _servers = servers;
            log(
                "warning: a connection could not be accepted, so all were closed; \
                 use fewer at once, or raise the limit on open files",
            );
        }
    }
}

fn start_workers(
    listener: TcpListener,
    workers: usize,
    respond: &Responder,
) -> std::io::Result<Workers> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?;
    let start = async |listener: TcpListener| {
        let builder = MockServer::builder().listener(listener);
        let server = Arc::new(builder.disable_request_recording().start().await);
        mount(
            &server,
            forgetful(Arc::downgrade(&server), Arc::clone(respond)),
        )
        .await;
        server
    };
    (0..workers)
        .map(|_| Ok(runtime.block_on(start(listener.try_clone()?))))
        .collect()
}

/// Answers as `respond` does, and has the server mounted afresh once it has kept enough requests.
fn forgetful(server: Weak<MockServer>, respond: Responder) -> Responder {
    let kept = AtomicUsize::new(0);
    Arc::new(move |request| {
        let headers = request.headers.values().map(|value| value.len());
        let content = request.url.as_str().len() + headers.sum::<usize>() + request.body.len();
        let size = KEPT_PER_REQUEST + content;
        let before = kept.fetch_add(size, Ordering::Relaxed);
        if before < MAX_KEPT && before + size >= MAX_KEPT {
            // This runs on the server's only thread and never yields, so no request finds it without mocks.
            let renewal = renew(Weak::clone(&server), Arc::clone(&respond));
            tokio::spawn(tokio::task::unconstrained(renewal));
        }
        respond(request)
    })
}

async fn renew(server: Weak<MockServer>, respond: Responder) {
    if let Some(running) = server.upgrade() {
        running.reset().await;
        mount(&running, forgetful(server, respond)).await;
    }
}
