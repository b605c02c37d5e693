//! Recording a site, a preview or a built folder.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use jiff::Timestamp;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use url::Url;

use crate::cassette::redact::Secrets;
use crate::cassette::secrets::secret_parameters;
use crate::cassette::{Cassette, FailureKind, Headers, Meta, Options, Venue};
use crate::error::{Error, ErrorKind, Result};
use crate::site::{End, Parsed};
use crate::transport::folder::Folder;
use crate::transport::live::{Live, Settings};
use crate::transport::tape::Tape;
use crate::transport::{Transport, run_online};
use crate::{probe, score};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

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
    target: String,
    folder: Option<PathBuf>,
    public_url: Option<String>,
    journey: bool,
    products: Vec<String>,
    feed: Option<String>,
    headers: Vec<(String, String)>,
    secrets: Secrets,
    allow_hosts: Vec<String>,
    timeout: Option<Duration>,
    concurrency: Option<usize>,
    rate: Option<f64>,
    ca_certs: Vec<PathBuf>,
    connect_to: Vec<String>,
    proxy: Option<String>,
    dns_server: Option<SocketAddr>,
    like: Option<Cassette>,
    label: Option<String>,
    refuses_private: bool,
    on_progress: Option<Arc<dyn Fn(usize, usize) + Send + Sync>>,
}

impl Recorder {
    /// Records a URL, or a bare host such as `example.com`.
    pub fn new(url: impl Into<String>) -> Self {
        Self { target: url.into(), ..Self::default() }
    }

    /// Records the files that a build wrote, with no server.
    pub fn folder(path: impl AsRef<Path>) -> Self {
        Self { folder: Some(path.as_ref().to_owned()), ..Self::default() }
    }

    fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    /// The target is a preview or a build of this site. URLs of either origin are fetched from the
    /// target, and stored under this one.
    pub fn public_url(self, url: impl Into<String>) -> Self {
        Self { public_url: Some(url.into()), ..self }
    }

    /// Also walks the shopping journey, which puts an item in two baskets.
    pub fn journey(self, journey: bool) -> Self {
        Self { journey, ..self }
    }

    /// Names a product page, by URL or path. Up to three are read.
    pub fn product(self, url: impl Into<String>) -> Self {
        self.with(|recorder| recorder.products.push(url.into()))
    }

    /// Names the merchant feed, by URL or path.
    pub fn feed(self, url: impl Into<String>) -> Self {
        Self { feed: Some(url.into()), ..self }
    }

    /// A header for the target alone. Its value is never stored.
    pub fn header(self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.with(|recorder| recorder.headers.push((name.into(), value.into())))
    }

    /// More text to keep out of the cassette.
    pub fn redact(self, text: &str) -> Self {
        self.with(|recorder| recorder.secrets.add_text(text))
    }

    /// Another host that may be fetched.
    pub fn allow_host(self, host: &str) -> Self {
        self.with(|recorder| recorder.allow_hosts.push(host.to_ascii_lowercase()))
    }

    /// How long one request may take, body included. The default is 10 s.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// How many requests may be in flight. The default is 8.
    pub fn concurrency(self, requests: usize) -> Self {
        Self { concurrency: Some(requests), ..self }
    }

    /// How many requests may start in a second.
    pub fn rate(self, per_second: f64) -> Self {
        Self { rate: Some(per_second), ..self }
    }

    /// Also trusts the certificate authorities in this PEM file.
    pub fn ca_cert(self, path: impl AsRef<Path>) -> Self {
        self.with(|recorder| recorder.ca_certs.push(path.as_ref().to_owned()))
    }

    /// Connects elsewhere for one host and port: `HOST:PORT:ADDR:PORT`, as in curl.
    pub fn connect_to(self, rule: impl Into<String>) -> Self {
        self.with(|recorder| recorder.connect_to.push(rule.into()))
    }

    /// Sends every request through this HTTP proxy.
    pub fn proxy(self, url: impl Into<String>) -> Self {
        Self { proxy: Some(url.into()), ..self }
    }

    /// The resolver to ask for addresses and discovery records.
    pub fn dns_server(self, server: SocketAddr) -> Self {
        Self { dns_server: Some(server), ..self }
    }

    /// Uses that recording's options and sampled pages, so that the two compare like with like.
    pub fn like(self, baseline: &Cassette) -> Self {
        Self { like: Some(baseline.clone()), ..self }
    }

    /// A commit or release name, which diffs and histories show.
    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// Refuses a target on a loopback or private address. Use it when others choose the URL.
    pub fn refuse_private(self, refuses_private: bool) -> Self {
        Self { refuses_private, ..self }
    }

    /// Calls `report` after each answer, with how many requests are answered and how many were made.
    pub fn on_progress(self, report: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self { on_progress: Some(Arc::new(report)), ..self }
    }

    /// Records the site, and returns the redacted cassette. It blocks this thread, so in async code
    /// use [`record_async`](Self::record_async).
    pub fn record(self) -> Result<Cassette> {
        run_online(async move || self.inherit().run().await)
    }

    /// The same, leaving the caller's runtime free to run the site that is recorded.
    pub async fn record_async(self) -> Result<Cassette> {
        let (sender, receiver) = tokio::sync::oneshot::channel();
        // A caller that has stopped waiting wants no result.
        std::thread::spawn(move || drop(sender.send(self.record())));
        receiver
            .await
            .unwrap_or_else(|_| Err(Error::new(ErrorKind::Io, "the recording thread stopped; please report this")))
    }

    fn inherit(mut self) -> Self {
        if let Some(options) = self.like.as_ref().map(|baseline| &baseline.meta.options) {
            let had_public_name = options.preview.is_some()
                || (options.venue == Venue::Folder && options.url.host_str() != Some("localhost"));
            self.public_url = self.public_url.or(had_public_name.then(|| options.url.to_string()));
            self.journey |= options.journey && self.folder.is_none();
            self.feed = self.feed.or(options.feed.clone());
            self.timeout = self.timeout.or(options.timeout_ms.map(Duration::from_millis));
            self.allow_hosts.extend(
                options.allow_hosts.iter().filter(|host| !self.allow_hosts.contains(host)).cloned().collect::<Vec<_>>(),
            );
            if self.products.is_empty() {
                self.products.clone_from(&options.products);
            }
        }
        self
    }

    async fn run(mut self) -> Result<Cassette> {
        let public = self
            .public_url
            .as_deref()
            .map(|url| parse_url(url, "https").map_err(|error| error.about("--as")))
            .transpose()?;
        if let Some(root) = &self.folder {
            if self.journey {
                return Err(Error::invalid(
                    "a folder can't take an order; serve it and record its URL, or leave out --journey",
                ));
            }
            let mut url = public.map_or_else(|| parse_url("localhost", "http"), Ok)?;
            url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
            let _ = (url.set_username(""), url.set_password(None));
            let folder = Folder::open(root, url.clone())?;
            self.take_credentials(&mut url);
            return self.capture(&folder, Options::new(url, Venue::Folder)).await;
        }
        let is_bare = !self.target.contains("://");
        let mut target = parse_url(&self.target, if is_local_name(&self.target) { "http" } else { "https" })?;
        self.take_credentials(&mut target);
        match self.capture_live(target.clone(), public.clone()).await {
            // A bare host may have no HTTPS, but credentials never follow it down.
            Err(error)
                if error.kind() == ErrorKind::Unreachable
                    && is_bare
                    && target.scheme() == "https"
                    && self.headers.is_empty()
                    && secret_parameters(&target).next().is_none() =>
            {
                let _ = target.set_scheme("http");
                self.capture_live(target, public).await.map_err(|_| error)
            }
            recorded => recorded,
        }
    }

    fn take_credentials(&mut self, target: &mut Url) {
        if !target.username().is_empty() || target.password().is_some() {
            let pair = format!("{}:{}", target.username(), target.password().unwrap_or_default());
            let pair: Vec<u8> = percent_encoding::percent_decode_str(&pair).collect();
            self.headers.push((
                "authorization".to_owned(),
                format!("Basic {}", base64::engine::general_purpose::STANDARD.encode(pair)),
            ));
            let _ = (target.set_username(""), target.set_password(None));
        }
        self.headers.iter().for_each(|(name, value)| self.secrets.add_header(name, value));
        let given = self.products.iter().chain(&self.feed).filter_map(|url| target.join(url).ok());
        given.chain([target.clone()]).for_each(|url| self.secrets.add_query(&url));
    }

    async fn capture_live(&self, target: Url, public: Option<Url>) -> Result<Cassette> {
        let mut url = target.clone();
        if let Some(public) = &public {
            let _ = (url.set_scheme(public.scheme()), url.set_host(public.host_str()), url.set_port(public.port()));
            if target.path() == "/" {
                url.set_path(public.path());
            }
        }
        let live = Live::connect(self.settings(target.clone(), public.clone())?).await?;
        let is_preview = target.scheme() == "http"
            && (live.is_local() || public.as_ref().is_some_and(|public| public.scheme() == "https"));
        let options = Options {
            preview: public.and(Some(target)),
            ..Options::new(url, if is_preview { Venue::Local } else { Venue::Deployed })
        };
        self.capture(&live, options).await
    }

    fn settings(&self, target: Url, public: Option<Url>) -> Result<Settings> {
        let check = |holds: bool, message: &str| if holds { Ok(()) } else { Err(Error::invalid(message)) };
        let (timeout, concurrency) = (self.timeout.unwrap_or(DEFAULT_TIMEOUT), self.concurrency.unwrap_or(8));
        check(
            !timeout.is_zero() && timeout <= Duration::from_secs(3600),
            "--timeout must be above 0 and at most 3600 seconds",
        )?;
        check((1..=256).contains(&concurrency), "--concurrency must be from 1 to 256")?;
        check(self.rate.is_none_or(|rate| rate > 0.0), "--rate must be above 0")?;
        for (name, value) in &self.headers {
            check(
                reqwest::header::HeaderName::try_from(name).is_ok(),
                "a header's name is not valid; write it as -H 'Name: value'",
            )?;
            check(
                reqwest::header::HeaderValue::from_bytes(value.as_bytes()).is_ok(),
                &format!("the value of the header {name} has a line break or a control character; remove it"),
            )?;
        }
        let proxy = self
            .proxy
            .as_deref()
            .map(reqwest::Proxy::all)
            .transpose()
            .map_err(|_| Error::invalid("--proxy is not a URL; write it as http://HOST:PORT"))?;
        Ok(Settings {
            target,
            public,
            credentials: self.headers.iter().map(|(name, value)| (name, value)).collect::<Headers>(),
            allowed_hosts: self.allow_hosts.clone(),
            timeout,
            concurrency,
            rate: self.rate,
            authorities: self.ca_certs.iter().map(|path| read_authorities(path)).collect::<Result<Vec<_>>>()?.concat(),
            routes: self.connect_to.iter().map(|rule| rule.parse()).collect::<Result<_>>()?,
            proxy,
            dns_server: self.dns_server,
            refuses_private: self.refuses_private,
        })
    }

    pub(crate) async fn capture(&self, source: &dyn Transport, options: Options) -> Result<Cassette> {
        let without_credentials = |url: &String| {
            Url::parse(url).map_or_else(|_| url.clone(), |url| crate::site::Scope::new(&options).normalize(url).into())
        };
        let options = Options {
            journey: self.journey,
            products: self.products.iter().map(without_credentials).collect(),
            feed: self.feed.as_ref().map(without_credentials),
            allow_hosts: self.allow_hosts.clone(),
            header_names: self.headers.iter().map(|(name, _)| name.to_ascii_lowercase()).collect(),
            timeout_ms: self
                .timeout
                .filter(|timeout| *timeout != DEFAULT_TIMEOUT)
                .map(|timeout| timeout.as_millis() as u64),
            like: self.like.as_ref().map(|baseline| score::replay(baseline, &Parsed::default()).sample()),
            ..options.clone()
        };
        let now = Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default();
        let meta = Meta { label: self.label.clone(), ..Meta::new(options, now) };
        let on_progress = |answered, made| self.on_progress.iter().for_each(|report| report(answered, made));
        let tape = Tape::new(source, &on_progress).of_preview(meta.options.preview.as_ref());
        let parsed = Parsed::default();
        if let End::Failed(key, failure) = probe::home(&tape, &meta.options, &parsed).await.end {
            let place = meta
                .options
                .preview
                .as_ref()
                .filter(|_| key.url.origin() == meta.options.url.origin())
                .unwrap_or(&key.url);
            let next = match failure.kind {
                FailureKind::OutOfScope => "",
                FailureKind::Timeout => "; check that the site is up, or raise --timeout",
                FailureKind::Tls => "; mend the certificate, or record the http:// address",
                _ => "; check the address, and that the site is up",
            };
            return Err(Error::new(
                ErrorKind::Unreachable,
                self.secrets
                    .scrubber()
                    .text(&format!("cannot reach {}: {failure}{next}", &place[..url::Position::AfterPath])),
            ));
        }
        probe::run(&tape, &meta, &parsed).await;
        drop(parsed);
        Ok(self.secrets.clone().redact(tape.into_cassette(meta.clone())))
    }
}

/// The error leaves the text out, since it may hold a password.
pub(crate) fn parse_url(text: &str, default_scheme: &str) -> Result<Url> {
    let text = text.trim();
    let parsed =
        if text.contains("://") { Url::parse(text) } else { Url::parse(&format!("{default_scheme}://{text}")) };
    let mut url = parsed.map_err(|cause| {
        Error::invalid(format!("the address is not a URL ({cause}); write it as https://example.com"))
    })?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(Error::invalid(format!("the address starts with {}://; use http:// or https://", url.scheme())));
    }
    url.set_fragment(None);
    Ok(url)
}

/// `localhost:3000` and an IP address mean plain HTTP, as they do in a browser.
fn is_local_name(bare: &str) -> bool {
    parse_url(bare, "http")
        .is_ok_and(|url| url.domain().is_none_or(|domain| domain.rsplit('.').next() == Some("localhost")))
}

fn read_authorities(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let pem = std::fs::read(path).map_err(|cause| Error::io("read", path, &cause))?;
    let certificates =
        CertificateDer::pem_slice_iter(&pem).collect::<Result<Vec<_>, _>>().ok().filter(|found| !found.is_empty());
    certificates.ok_or_else(|| {
        Error::invalid("there is no certificate in it; --ca-cert takes a PEM file").about(path.display())
    })
}
