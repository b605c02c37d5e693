//! Recording a site, a preview or a built folder.

mod capture;
mod credentials;
mod inherit;
#[cfg(feature = "mock")]
mod link_memory;
#[cfg(feature = "mock")]
mod on_demand;
mod pages;
mod settings;
mod source;
mod status;
mod ucp;

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

#[cfg(feature = "mock")]
pub(crate) use self::on_demand::{Fetcher, source_of};
pub(crate) use self::settings::parse_url;
use crate::cassette::Cassette;
use crate::cassette::redact::Secrets;
use crate::checks::rules::Rules;
use crate::error::{Error, ErrorKind, Result};
use crate::record::options::RecordOptions;
use crate::transport::run_online;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const DEFAULT_RETRIES: u8 = 3;

/// Records a site. Mistakes in its options are reported by [`record`](Self::record).
///
/// ```no_run
/// let cassette = sitetape::Recorder::new("http://127.0.0.1:8001").public_url("https://tea.example").journey(true).record()?;
/// cassette.save("cassettes/shop.cassette")?;
/// # Ok::<(), sitetape::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Recorder {
    pub(crate) target: String,
    pub(crate) folder: Option<PathBuf>,
    pub(crate) options: RecordOptions,
    like: Option<Cassette>,
    is_for_gate: bool,
    /// The memory in which parsed pages wait, if the recording is to be scored at once.
    room_for_pages: Option<usize>,
    secrets: Secrets,
    rules: Rules,
    refuses_private: bool,
    cancellation: CancellationToken,
    on_progress: Option<Arc<dyn Fn(usize, usize) + Send + Sync>>,
}

impl Recorder {
    /// Records a URL, or a bare host such as `example.com`.
    pub fn new(url: impl Into<String>) -> Self {
        Self {
            target: url.into(),
            ..Self::default()
        }
    }

    /// Records the files that a build wrote, with no server.
    pub fn folder(path: impl AsRef<Path>) -> Self {
        Self {
            folder: Some(path.as_ref().to_owned()),
            ..Self::default()
        }
    }

    /// Takes the options of the flags and of `sitetape.toml`.
    pub(crate) fn with_options(mut self, options: RecordOptions) -> Result<Self> {
        self.like = options.like.as_ref().map(Cassette::open).transpose()?;
        Ok(Self { options, ..self })
    }

    fn with(mut self, change: impl FnOnce(&mut RecordOptions)) -> Self {
        change(&mut self.options);
        self
    }

    /// The target is a preview or a build of this site. URLs of either origin are fetched from the
    /// target, and stored under this one.
    pub fn public_url(self, url: impl Into<String>) -> Self {
        self.with(|options| options.public_url = Some(url.into()))
    }

    /// Also records the styles, scripts, fonts and images on the site that the recorded pages load, so that a
    /// browser can draw them from the mock. No score depends on it.
    pub fn assets(self, assets: bool) -> Self {
        self.with(|options| options.assets = assets)
    }

    /// Also walks the shopping journey, which puts an item in two baskets.
    pub fn journey(self, journey: bool) -> Self {
        self.with(|options| options.journey = journey)
    }

    /// With the journey, also shops through the site's UCP service: it opens a cart and a checkout, and cancels both.
    pub fn ucp(self, ucp: bool) -> Self {
        self.with(|options| options.ucp = ucp)
    }

    /// The public URL of the UCP profile of the agent to shop as. A target on loopback needs none.
    pub fn agent_profile(self, url: impl Into<String>) -> Self {
        self.with(|options| options.agent_profile = Some(url.into()))
    }

    /// Names a product page, by URL or path. Up to three are read.
    pub fn product(self, url: impl Into<String>) -> Self {
        self.with(|options| options.product.push(url.into()))
    }

    /// Names the cart's page, by URL or path, for a shop where the journey doesn't find it.
    pub fn cart(self, url: impl Into<String>) -> Self {
        self.with(|options| options.cart = Some(url.into()))
    }

    /// Names the checkout's first page, by URL or path, for a shop where only a script leads to it.
    pub fn checkout(self, url: impl Into<String>) -> Self {
        self.with(|options| options.checkout = Some(url.into()))
    }

    /// Names the merchant feed, by URL or path.
    pub fn feed(self, url: impl Into<String>) -> Self {
        self.with(|options| options.feed = Some(url.into()))
    }

    /// A header for the target alone. Its value is never stored.
    pub fn header(self, name: impl Into<String>, value: impl Into<String>) -> Self {
        // A colon would end the name early. A space leaves it as invalid as it was.
        let header = format!("{}: {}", name.into().replace(':', " "), value.into());
        self.with(|options| options.header.push(header))
    }

    /// More text to keep out of the cassette.
    pub fn redact(self, text: &str) -> Self {
        self.with(|options| options.redact.push(text.to_owned()))
    }

    /// Another host that may be fetched.
    pub fn allow_host(self, host: &str) -> Self {
        self.with(|options| options.allow_host.push(host.to_owned()))
    }

    /// How long one request may take, body included. The default is 10 s.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.with(|options| options.timeout = Some(timeout.as_secs_f64()))
    }

    /// How often a failure to answer, a 5xx or throttling is asked again, from 0 to 10. The default is 3.
    /// A timeout is asked again only once.
    pub fn retries(self, retries: u8) -> Self {
        self.with(|options| options.retries = Some(retries))
    }

    /// How many requests may be in flight. The default is 8.
    pub fn concurrency(self, requests: usize) -> Self {
        self.with(|options| options.concurrency = Some(requests))
    }

    /// How many requests may start in a second.
    pub fn rate(self, per_second: f64) -> Self {
        self.with(|options| options.rate = Some(per_second))
    }

    /// Also trusts the certificate authorities in this PEM file.
    pub fn ca_cert(self, path: impl AsRef<Path>) -> Self {
        self.with(|options| options.ca_cert.push(path.as_ref().to_owned()))
    }

    /// Connects elsewhere for one host and port: `HOST:PORT:ADDR:PORT`, as in curl.
    pub fn connect_to(self, rule: impl Into<String>) -> Self {
        self.with(|options| options.connect_to.push(rule.into()))
    }

    /// Sends every request through this HTTP proxy.
    pub fn proxy(self, url: impl Into<String>) -> Self {
        self.with(|options| options.proxy = Some(url.into()))
    }

    /// The resolver to ask for addresses and discovery records.
    pub fn dns_server(self, server: SocketAddr) -> Self {
        self.with(|options| options.dns_server = Some(server))
    }

    /// Uses that recording's options and sampled pages, so that the two compare like with like.
    pub fn like(mut self, baseline: &Cassette) -> Self {
        self.like = Some(baseline.clone());
        self
    }

    /// A commit or release name, which diffs and histories show.
    pub fn label(self, label: impl Into<String>) -> Self {
        self.with(|options| options.label = Some(label.into()))
    }

    /// Refuses a target on a loopback or private address. Use it when others choose the URL.
    pub fn refuse_private(mut self, refuses_private: bool) -> Self {
        self.refuses_private = refuses_private;
        self
    }

    /// Calls `report` after each answer, with how many requests are answered and how many were made.
    pub fn on_progress(mut self, report: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        self.on_progress = Some(Arc::new(report));
        self
    }

    /// Once the token is cancelled, no more is asked of the site, and the recording ends with an error.
    pub(crate) fn until(mut self, cancellation: CancellationToken) -> Self {
        self.cancellation = cancellation;
        self
    }

    /// Records the site, and returns the redacted cassette. It blocks this thread, so in async code
    /// use [`record_async`](Self::record_async).
    pub fn record(self) -> Result<Cassette> {
        run_online(async move || {
            let cancellation = self.cancellation.clone();
            let recorded = cancellation
                .run_until_cancelled(self.inherit()?.run())
                .await;
            recorded.unwrap_or_else(|| Err(Error::cancelled()))
        })
    }

    /// The same, leaving the caller's runtime free to run the site that is recorded.
    pub async fn record_async(self) -> Result<Cassette> {
        let (sender, receiver) = tokio::sync::oneshot::channel();
        // A caller that has stopped waiting wants no result.
        std::thread::spawn(move || drop(sender.send(self.record())));
        receiver.await.unwrap_or_else(|_| {
            Err(Error::new(
                ErrorKind::Io,
                "the recording thread stopped; please report this",
            ))
        })
    }
}
