//! Fetching single requests for a cassette that is already made, under the rules of a recording.

use std::cell::RefCell;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use futures_util::StreamExt;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use url::Url;

use super::link_memory::LinkMemory;
use super::{Recorder, parse_url};
use crate::cassette::redact::{PLACEHOLDER, Secrets};
use crate::cassette::secrets::is_secret_name;
use crate::cassette::{
    Cassette, Cut, Environment, Exchange, ExchangeResult, Headers, Key, Meta, Options,
};
use crate::error::{Error, ErrorKind, Result};
use crate::score::scope_of;
use crate::site::{LinkPolicy, Scope};
use crate::transport::live::{Live, Settings};
use crate::transport::{Request, Transport, run_online};

/// A recording has a time limit, where a mock runs until it is stopped.
const NO_TIME_LIMIT: Duration = Duration::from_secs(10 * 365 * 24 * 3600);
const MAX_PAUSES: Duration = Duration::from_secs(30);

/// The site's redacted answer, or in words why there is none.
pub(crate) type Fetched = Result<Arc<Exchange>, String>;

struct FetchJob {
    key: Key,
    headers: Headers,
    reply_to: mpsc::Sender<Fetched>,
}

/// A thread that fetches from a cassette's site, until this is dropped.
pub(crate) struct Fetcher {
    jobs: UnboundedSender<FetchJob>,
}

/// Where the cassette's answers came from.
pub(crate) fn source_of(cassette: &Cassette) -> &Url {
    let options = &cassette.meta.options;
    options.preview.as_ref().unwrap_or(&options.url)
}

impl Fetcher {
    /// `recorder` gives the credentials, the redactions and the way to the site.
    pub fn start(recorder: Recorder, cassette: &Cassette) -> Result<Self> {
        let (settings, secrets) = recorder.for_more_of(cassette)?;
        let (jobs, inbox) = unbounded_channel();
        let (tell, started) = mpsc::channel();
        let cassette = cassette.clone();
        let failed = tell.clone();
        let work = async move || {
            let worker = FetchWorker::open(settings, secrets, cassette).await?;
            let _ = tell.send(Ok(()));
            worker.run(inbox).await;
            Ok(())
        };
        std::thread::spawn(move || drop(failed.send(run_online(work))));
        let stopped = |_| {
            Error::new(
                ErrorKind::Io,
                "the recording thread stopped; please report this",
            )
        };
        started.recv().map_err(stopped)??;
        Ok(Self { jobs })
    }

    /// Sends these headers and no others of the client's. It blocks until the site has answered.
    pub fn fetch(&self, key: Key, headers: Headers) -> Fetched {
        let (reply_to, reply) = mpsc::channel();
        let _ = self.jobs.send(FetchJob {
            key,
            headers,
            reply_to,
        });
        reply
            .recv()
            .unwrap_or_else(|_| Err("the recording thread has stopped".to_owned()))
    }
}

impl Recorder {
    fn for_more_of(self, cassette: &Cassette) -> Result<(Settings, Secrets)> {
        let options = &cassette.meta.options;
        let source = source_of(cassette);
        if options.environment == Environment::Folder {
            return Err(Error::invalid(
                "the cassette is of a folder, so there is no site to ask; serve the folder and record its URL",
            ));
        }
        let mut recorder = self.like(cassette).inherit()?;
        let mut target = parse_url(&recorder.target, source.scheme())?;
        recorder.take_credentials(&mut target);
        // Credentials that were meant for one host must not go to another.
        if target.origin() != source.origin() {
            return Err(Error::invalid(format!(
                "the cassette was recorded from {}, not from {}; record it again",
                source.origin().ascii_serialization(),
                target.origin().ascii_serialization()
            )));
        }
        recorder.require_headers_of(options)?;
        let public = options.preview.as_ref().map(|_| options.url.clone());
        let settings = Settings {
            time_limit: NO_TIME_LIMIT,
            ..recorder.settings(target, public)?
        };
        Ok((settings, recorder.secrets))
    }

    /// Without them the site would give other answers, such as 401, and those would be kept.
    fn require_headers_of(&self, options: &Options) -> Result<()> {
        self.require_redactions_of(options)?;
        let is_given = |name: &&String| {
            let mut given = self.options.headers();
            given.any(|(own, _)| own.eq_ignore_ascii_case(name))
        };
        match options.header_names.iter().find(|name| !is_given(name)) {
            Some(name) => Err(Error::invalid(format!(
                "the cassette was recorded with the header {name}, which is never stored; \
                 give it again with -H '{name}: VALUE'"
            ))),
            None => Ok(()),
        }
    }
}

/// What the fetching thread works with.
struct FetchWorker {
    live: Live,
    /// How long a client is kept waiting, through all tries and pauses.
    patience: Duration,
    scope: Scope,
    secrets: RefCell<Secrets>,
    meta: Meta,
    links: RefCell<LinkMemory>,
}

impl FetchWorker {
    async fn open(settings: Settings, secrets: Secrets, cassette: Cassette) -> Result<Self> {
        let scope = scope_of(&cassette);
        let header_names = settings.credentials.iter().map(|(name, _)| name);
        let policy = LinkPolicy::new(&cassette.meta.options.url, header_names);
        let mut links = LinkMemory::new(policy, scope.clone());
        links.read_cassette(&cassette);
        Ok(Self {
            patience: settings.timeout * 2 + MAX_PAUSES,
            live: Live::connect(settings).await?,
            scope,
            secrets: RefCell::new(secrets),
            meta: cassette.meta,
            links: RefCell::new(links),
        })
    }

    async fn run(&self, mut inbox: UnboundedReceiver<FetchJob>) {
        let jobs = futures_util::stream::poll_fn(|context| inbox.poll_recv(context));
        let carry_out = async |job: FetchJob| {
            let fetched = self.fetch(job.key, job.headers).await;
            let _ = job.reply_to.send(fetched);
        };
        jobs.for_each_concurrent(None, carry_out).await;
    }

    async fn fetch(&self, key: Key, headers: Headers) -> Fetched {
        if key.url.as_str().contains(PLACEHOLDER) {
            return Err("not fetched: its URL holds a placeholder for a secret".to_owned());
        }
        if key.url.query_pairs().any(|(name, _)| is_secret_name(&name)) {
            return Err("not fetched: its query holds a credential".to_owned());
        }
        if !self.links.borrow().allows(&key.url) {
            return Err("not fetched: the recorder never follows such a link".to_owned());
        }
        let request = Request {
            is_vouched_for: self.scope.contains(&key.url),
            headers,
            is_bulk: true,
            ..Request::new(key)
        };
        let exchange = tokio::time::timeout(self.patience, self.live.send(&request)).await;
        let exchange = exchange.map_err(|_| "the site is slow, or has asked for a long pause")?;
        let exchange = self.redact(exchange.ok_or("not fetched")?)?;
        // A site that is down or busy today must not be so in every replay.
        match &exchange.outcome {
            ExchangeResult::Failure(failure) => return Err(failure.to_string()),
            ExchangeResult::Response(response) if response.is_throttled() => {
                return Err(format!(
                    "the site is throttling, with status {}",
                    response.status
                ));
            }
            ExchangeResult::Response(response)
                if response.is_server_fault() || response.status == 408 =>
            {
                return Err(format!(
                    "the site answers {}, which may pass",
                    response.status
                ));
            }
            ExchangeResult::Response(response) => {
                if let Some(cut @ (Cut::Timeout | Cut::Reset)) = response.cut {
                    return Err(cut.to_string());
                }
            }
        }
        self.links.borrow_mut().read(&exchange);
        Ok(exchange)
    }

    fn redact(&self, exchange: Arc<Exchange>) -> Fetched {
        let mut alone = Cassette::new(self.meta.clone());
        alone.insert(exchange);
        let redacted = self.secrets.borrow_mut().redact(alone);
        let exchange = redacted.exchanges.values().next().cloned();
        exchange.ok_or_else(|| "not kept".to_owned())
    }
}
