//! The network. Nothing else in the crate sends a request to a site.

mod attempt;
mod dns;
mod guard;
mod route;

use std::cell::RefCell;
use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
pub(crate) use route::Route;
use rustls::pki_types::CertificateDer;
use tokio::sync::{OnceCell, Semaphore};
use tokio::time::Instant;
use url::{Origin, Url};

use self::attempt::Attempt;
use self::dns::Dns;
use self::guard::{Guard, is_public, is_same_site};
use super::{Request, Stream, Transport, client};
use crate::cassette::redact::PLACEHOLDER;
use crate::cassette::{DnsAnswer, DnsQuestion, Exchange, Failure, FailureKind, Headers, Outcome, Response, coding};
use crate::error::{Error, ErrorKind, Result};

const MAX_DURATION: Duration = Duration::from_secs(120);
const MAX_BACKOFF_SECS: u64 = 5;

type ClientSlot = Rc<OnceCell<Result<reqwest::Client, Failure>>>;

pub(crate) struct Settings {
    pub target: Url,
    /// The site that the target is a preview of.
    pub public: Option<Url>,
    pub credentials: Headers,
    pub allowed_hosts: Vec<String>,
    pub timeout: Duration,
    pub concurrency: usize,
    pub rate: Option<f64>,
    pub authorities: Vec<CertificateDer<'static>>,
    pub routes: Vec<Route>,
    pub proxy: Option<reqwest::Proxy>,
    pub dns_server: Option<SocketAddr>,
    pub refuses_private: bool,
}

pub(crate) struct Live {
    settings: Settings,
    guard: Guard,
    dns: Dns,
    pace: Arc<Pace>,
    tls: std::cell::OnceCell<Result<rustls::ClientConfig, rustls::Error>>,
    /// One client for each origin, tied to the addresses that were vetted for it.
    clients: RefCell<HashMap<Origin, ClientSlot>>,
    held: RefCell<HashMap<String, reqwest::Response>>,
}

/// How many requests may be in flight, how often one may start, and until when.
struct Pace {
    permits: Semaphore,
    interval: Duration,
    next_start: Mutex<Instant>,
    deadline: Instant,
}

impl Live {
    pub async fn connect(settings: Settings) -> Result<Self> {
        let interval = settings
            .rate
            .map_or(Duration::ZERO, |rate| Duration::from_secs_f64((1.0 / rate).min(MAX_DURATION.as_secs_f64())));
        let pace = Pace {
            permits: Semaphore::new(settings.concurrency),
            interval,
            next_start: Mutex::new(Instant::now()),
            deadline: Instant::now() + MAX_DURATION,
        };
        let mut live = Self {
            guard: Guard {
                target: settings.target.clone(),
                is_target_public: true,
                allowed_hosts: settings.allowed_hosts.clone(),
            },
            dns: Dns::new(settings.dns_server, settings.timeout),
            pace: Arc::new(pace),
            tls: std::cell::OnceCell::new(),
            clients: RefCell::default(),
            held: RefCell::default(),
            settings,
        };
        // A name that doesn't resolve counts as public, which is the stricter kind of target.
        let addresses = live.dns.addresses(&live.destination(&live.guard.target).0).await.unwrap_or_default();
        live.guard.is_target_public = addresses.into_iter().all(is_public);
        if live.settings.refuses_private && !live.guard.is_target_public {
            return Err(Error::new(
                ErrorKind::Refused,
                format!(
                    "{} is a loopback or private address; start the server with --allow-private to scan it",
                    live.guard.target.authority()
                ),
            ));
        }
        Ok(live)
    }

    /// Whether the target is a server on this machine or network, under no public name.
    pub fn is_local(&self) -> bool {
        let host = self.guard.target.host_str().unwrap_or_default();
        let is_named = self.guard.target.domain().is_some()
            && host != "localhost"
            && (self.route(&self.guard.target).is_some() || self.dns.is_given());
        !self.guard.is_target_public && !is_named
    }

    fn route(&self, url: &Url) -> Option<(String, u16)> {
        self.settings.routes.iter().find_map(|route| route.apply(url))
    }

    fn destination(&self, url: &Url) -> (String, u16) {
        self.route(url).unwrap_or_else(|| {
            (url.host_str().unwrap_or_default().to_owned(), url.port_or_known_default().unwrap_or_default())
        })
    }

    /// Where a URL under the public name is fetched from.
    fn on_target(&self, url: &Url) -> Url {
        let mut url = url.clone();
        if let Some(public) = self
            .settings
            .public
            .as_ref()
            .filter(|public| is_same_site(&url, public) && url.scheme().starts_with("http"))
        {
            let target = &self.guard.target;
            // The probe of plain HTTP stays plain, if the preview has such a side.
            let keeps_scheme = url.scheme() != public.scheme() && target.scheme() == "https" && target.port().is_none();
            let scheme = if keeps_scheme { url.scheme().to_owned() } else { target.scheme().to_owned() };
            let _ = (url.set_scheme(&scheme), url.set_host(target.host_str()), url.set_port(target.port()));
        }
        url
    }

    async fn new_client(&self, url: &Url) -> Result<reqwest::Client, Failure> {
        let (host, port) = self.destination(url);
        let has_proxy = self.settings.proxy.is_some()
            || ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"]
                .iter()
                .any(|name| std::env::var_os(name).is_some());
        // Behind a proxy, only the proxy may be able to resolve a name.
        let addresses: Vec<IpAddr> = self.dns.addresses(&host).await.or_else(|failure| {
            if has_proxy && !self.settings.refuses_private { Ok(Vec::new()) } else { Err(failure) }
        })?;
        if self.route(url).is_none() {
            self.guard.vet(url, &addresses)?;
        }
        let unusable = |cause: &dyn std::fmt::Display| Failure {
            kind: FailureKind::Tls,
            detail: format!("the HTTP client can't be set up: {cause}"),
        };
        // Reading the CA store takes longer than recording a local site.
        let tls = if url.scheme() == "https" || has_proxy {
            self.tls.get_or_init(|| client::tls_config(self.roots())).clone()
        } else {
            client::tls_config(rustls::RootCertStore::empty())
        };
        let mut builder = client::builder(tls.map_err(|cause| unusable(&cause))?).tls_info(true);
        builder = match &self.settings.proxy {
            Some(proxy) => builder.proxy(proxy.clone()),
            None if self.route(url).is_some() || !addresses.iter().copied().all(is_public) => builder.no_proxy(),
            None => builder,
        };
        if let Some(domain) = url.domain().filter(|_| !addresses.is_empty()) {
            builder = builder.resolve_to_addrs(
                domain,
                &addresses.iter().map(|address| SocketAddr::new(*address, port)).collect::<Vec<_>>(),
            );
        }
        builder.build().map_err(|cause| unusable(&cause))
    }

    fn roots(&self) -> rustls::RootCertStore {
        let mut roots = rustls::RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() };
        roots.add_parsable_certificates(
            rustls_native_certs::load_native_certs().certs.into_iter().chain(self.settings.authorities.iter().cloned()),
        );
        roots
    }

    fn headers_for(&self, request: &Request, url: &Url) -> Headers {
        let mut headers = request.headers.clone();
        headers.set(
            "accept-encoding",
            if matches!(request.stream, Stream::ReadAll) { "gzip, deflate, br, zstd" } else { "identity" },
        );
        if let Some(referer) = request
            .headers
            .get("referer")
            .and_then(|referer| Url::parse(referer).ok())
            .map(|referer| self.on_target(&referer))
        {
            headers.set("referer", referer.as_str());
            headers.set("origin", referer.origin().ascii_serialization());
        }
        for (name, value) in self.settings.credentials.raw().filter(|_| self.guard.may_have_credentials(url)) {
            let jar =
                headers.get("cookie").filter(|_| name == "cookie").map(|jar| format!("; {jar}")).unwrap_or_default();
            headers.set(name, [value, jar.into_bytes()].concat());
        }
        headers
    }

    async fn fetch(&self, request: &Request, mut url: Url, headers: &Headers) -> Result<Response, Failure> {
        self.guard.admit(&url, request.is_vouched_for, self.route(&url).is_some())?;
        let slot = Rc::clone(self.clients.borrow_mut().entry(url.origin()).or_default());
        let client = slot.get_or_init(|| self.new_client(&url)).await.clone()?;
        // The client connects to a port or an IP address that the URL spells out, whatever it was told to resolve.
        let authority = url.authority().to_owned();
        if let Some((host, port)) = self.route(&url).filter(|_| url.port().is_some() || url.domain().is_none()) {
            let _ = (url.set_port(Some(port)), url.domain().is_none().then(|| url.set_host(Some(&host))));
        }
        let host = (url.authority() != authority).then_some(("host", authority.into_bytes()));
        let method = request.key.method.parse().unwrap_or(reqwest::Method::GET);
        let (headers, body): (Vec<_>, _) =
            (headers.raw().chain(host).map(|(name, value)| (name.to_owned(), value)).collect(), request.body.clone());
        let build = move || {
            let builder = headers.iter().fold(client.request(method.clone(), url.clone()), |builder, (name, value)| {
                builder.header(name, value.as_slice())
            });
            body.iter().fold(builder, |builder, body| builder.body(body.clone()))
        };
        let limit = if request.is_bulk { coding::BULK_LIMIT } else { coding::BODY_LIMIT };
        let held = self.held.borrow_mut().remove(&request.session);
        let mut attempt = Attempt { timeout: self.settings.timeout, limit, stream: request.stream, held };
        let pace = Arc::clone(&self.pace);
        let task = tokio::spawn(async move {
            (tokio::time::timeout_at(pace.deadline, pace.send(&mut attempt, build)).await, attempt.held)
        });
        let (outcome, held) =
            task.await.map_err(|cause| Failure { kind: FailureKind::Reset, detail: cause.to_string() })?;
        self.held.borrow_mut().extend(held.map(|held| (request.session.clone(), held)));
        outcome.unwrap_or_else(|_| {
            Err(Failure { kind: FailureKind::Limit, detail: "the recording reached its limit of 120 s".to_owned() })
        })
    }
}

impl Pace {
    /// Sends in its turn, and once more after a pause if the site throttles it.
    async fn send(
        &self,
        attempt: &mut Attempt,
        build: impl Fn() -> reqwest::RequestBuilder,
    ) -> Result<Response, Failure> {
        let first = self.in_turn(attempt, build()).await?;
        if !first.is_throttled() {
            return Ok(first);
        }
        let asked = first.headers.get("retry-after").and_then(|seconds| seconds.trim().parse().ok());
        tokio::time::sleep(Duration::from_secs(asked.unwrap_or(1).min(MAX_BACKOFF_SECS))).await;
        Ok(Response { retried: true, ..self.in_turn(attempt, build()).await? })
    }

    async fn in_turn(&self, attempt: &mut Attempt, request: reqwest::RequestBuilder) -> Result<Response, Failure> {
        let _permit = self.permits.acquire().await;
        if !self.interval.is_zero() {
            let start = {
                let mut next = self.next_start.lock().unwrap_or_else(PoisonError::into_inner);
                let start = Instant::now().max(*next);
                *next = start + self.interval;
                start
            };
            tokio::time::sleep_until(start).await;
        }
        attempt.run(request).await
    }
}

impl Transport for Live {
    fn send<'a>(&'a self, request: &'a Request) -> LocalBoxFuture<'a, Option<Arc<Exchange>>> {
        async move {
            let url = self.guard.withhold_secrets(self.on_target(&request.key.url));
            let headers = self.headers_for(request, &url);
            let outcome = self.fetch(request, url, &headers).await.map_or_else(Outcome::Failure, Outcome::Response);
            let request_headers = headers
                .raw()
                .map(|(name, value)| {
                    (name, if self.settings.credentials.has(name) { PLACEHOLDER.into() } else { value })
                })
                .collect();
            Some(Arc::new(Exchange {
                key: request.key.clone(),
                request_headers,
                request_body: request.body.clone(),
                outcome,
            }))
        }
        .boxed_local()
    }

    fn lookup<'a>(&'a self, question: &'a DnsQuestion) -> LocalBoxFuture<'a, Option<DnsAnswer>> {
        async move {
            if self.guard.is_target_public || self.dns.is_given() {
                Some(self.dns.records(question).await)
            } else {
                None
            }
        }
        .boxed_local()
    }
}
