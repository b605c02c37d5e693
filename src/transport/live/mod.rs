//! The network. Nothing else in the crate sends a request to a site.

mod attempt;
mod brake;
mod clients;
mod dns;
mod guard;
mod pace;
mod pinned;
mod retry;
mod route;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
pub(crate) use guard::is_public;
pub(crate) use route::Route;
use rustls::pki_types::CertificateDer;
use url::Url;

use self::attempt::Attempt;
use self::brake::Brake;
use self::clients::Clients;
use self::dns::Dns;
use self::guard::{Guard, Permission};
use self::pace::Pace;
use self::retry::{Retries, Tried};
use super::Allowance;
use super::{Request, Stream, Transport};
use crate::cassette::redact::PLACEHOLDER;
use crate::cassette::{
    DnsAnswer, DnsQuestion, Exchange, ExchangeResult, Failure, FailureKind, Headers,
};
use crate::error::{Error, ErrorKind, Result};
use crate::formats::host::is_same_site;

pub(crate) struct Settings {
    pub target: Url,
    /// The site that the target is a preview of.
    pub public: Option<Url>,
    pub credentials: Headers,
    pub allowed_hosts: Vec<String>,
    /// For one request.
    pub timeout: Duration,
    /// For the whole recording.
    pub time_limit: Duration,
    /// How often a failure is asked again.
    pub retries: u8,
    pub concurrency: usize,
    pub rate: Option<f64>,
    pub authorities: Vec<CertificateDer<'static>>,
    pub routes: Vec<Route>,
    pub proxy: Option<reqwest::Proxy>,
    pub dns_server: Option<SocketAddr>,
    pub refuses_private: bool,
    /// Tests replace it, to have a public site on loopback.
    pub is_public: fn(IpAddr) -> bool,
}

pub(crate) struct Live {
    settings: Settings,
    guard: Guard,
    dns: Dns,
    pace: Arc<Pace>,
    brakes: RefCell<HashMap<String, Arc<Brake>>>,
    retries: Retries,
    clients: Clients,
    /// The event stream that each session keeps open.
    held: RefCell<HashMap<String, reqwest::Response>>,
}

impl Live {
    pub async fn connect(settings: Settings) -> Result<Self> {
        let mut live = Self {
            guard: Guard {
                target: settings.target.clone(),
                is_target_public: true,
                allowed_hosts: settings.allowed_hosts.clone(),
                is_public: settings.is_public,
            },
            dns: Dns::new(settings.dns_server, settings.timeout),
            pace: Arc::new(Pace::new(&settings)),
            brakes: RefCell::default(),
            retries: Retries::default(),
            clients: Clients::default(),
            held: RefCell::default(),
            settings,
        };
        // A name that doesn't resolve counts as public, which is the stricter kind of target.
        let addresses = live
            .dns
            .addresses(&live.destination(&live.guard.target).0)
            .await
            .unwrap_or_default();
        live.guard.is_target_public = addresses.into_iter().all(live.settings.is_public);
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
        self.settings
            .routes
            .iter()
            .find_map(|route| route.apply(url))
    }

    fn destination(&self, url: &Url) -> (String, u16) {
        self.route(url).unwrap_or_else(|| {
            (
                url.host_str().unwrap_or_default().to_owned(),
                url.port_or_known_default().unwrap_or_default(),
            )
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
            let keeps_scheme = url.scheme() != public.scheme()
                && target.scheme() == "https"
                && target.port().is_none();
            let scheme = if keeps_scheme {
                url.scheme().to_owned()
            } else {
                target.scheme().to_owned()
            };
            let _ = (
                url.set_scheme(&scheme),
                url.set_host(target.host_str()),
                url.set_port(target.port()),
            );
        }
        url
    }

    fn headers_for(&self, request: &Request, url: &Url) -> Headers {
        let mut headers = request.headers.clone();
        headers.set(
            "accept-encoding",
            if matches!(request.stream, Stream::ReadAll) {
                "gzip, deflate, br, zstd"
            } else {
                "identity"
            },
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
        for (name, value) in self
            .settings
            .credentials
            .raw()
            .filter(|_| self.guard.may_have_credentials(url))
        {
            let jar = headers
                .get("cookie")
                .filter(|_| name == "cookie")
                .map(|jar| format!("; {jar}"))
                .unwrap_or_default();
            headers.set(name, [value, jar.into_bytes()].concat());
        }
        headers
    }

    fn url_for(&self, request: &Request) -> Url {
        self.guard
            .withhold_secrets(self.on_target(&request.key.url))
    }

    fn brake(&self, request: &Request) -> Arc<Brake> {
        let host = self.url_for(request).authority().to_owned();
        Arc::clone(self.brakes.borrow_mut().entry(host).or_default())
    }

    async fn try_once(&self, request: &Request, earlier_tries: u8) -> Tried {
        let mut url = self.url_for(request);
        let headers = self.headers_for(request, &url);
        let permission = match self.route(&url) {
            _ if !request.is_vouched_for => Permission::None,
            Some(_) => Permission::NamedAndRouted,
            None => Permission::Named,
        };
        self.guard.admit(&url, permission)?;
        let client = self.pace.in_time(self.client_for(&url)).await?;
        // The client connects to a port or an IP address that the URL spells out, whatever it was told to resolve.
        let authority = url.authority().to_owned();
        if let Some((host, port)) = self
            .route(&url)
            .filter(|_| url.port().is_some() || url.domain().is_none())
        {
            let _ = (
                url.set_port(Some(port)),
                url.domain().is_none().then(|| url.set_host(Some(&host))),
            );
        }
        let host = (url.authority() != authority).then_some(("host", authority.into_bytes()));
        let method = request.key.method.parse().unwrap_or(reqwest::Method::GET);
        let mut builder = client.request(method, url);
        for (name, value) in headers.raw().chain(host) {
            builder = builder.header(name, value);
        }
        if let Some(body) = &request.body {
            builder = builder.body(body.clone());
        }
        let mut attempt = Attempt {
            timeout: self.settings.timeout,
            limit: request.body_limit(),
            stream: request.stream,
            held: self.held.borrow_mut().remove(&request.session),
        };
        let pace = Arc::clone(&self.pace);
        let brake = self.brake(request);
        let agent = request.key.agent.clone();
        let task = tokio::spawn(async move {
            let sent = pace.send(&mut attempt, builder, &brake, &agent, earlier_tries);
            (pace.in_time(sent).await, attempt.held)
        });
        let (received, held) = task.await.map_err(|cause| Failure {
            kind: FailureKind::Reset,
            detail: cause.to_string(),
        })?;
        self.held
            .borrow_mut()
            .extend(held.map(|held| (request.session.clone(), held)));
        // On the probe's thread, so that no other answer's first byte waits, and bombs go off one at a time.
        Ok(received?.decode(request.body_limit()))
    }
}

impl Transport for Live {
    fn is_private(&self) -> bool {
        self.is_local()
    }

    fn allow(&self, allowance: Allowance) {
        self.pace.allow(allowance);
    }

    fn restart(&self, session: &str) -> bool {
        self.retries.to_restart.borrow_mut().remove(session)
    }

    fn send<'a>(&'a self, request: &'a Request) -> LocalBoxFuture<'a, Option<Arc<Exchange>>> {
        async move {
            let (tried, retry) = self.send_with_retries(request).await;
            let outcome = tried.map_or_else(ExchangeResult::Failure, ExchangeResult::Response);
            let headers = self.headers_for(request, &self.url_for(request));
            let request_headers = headers
                .raw()
                .map(|(name, value)| {
                    (
                        name,
                        if self.settings.credentials.has(name) {
                            PLACEHOLDER.into()
                        } else {
                            value
                        },
                    )
                })
                .collect();
            Some(Arc::new(Exchange {
                key: request.key.clone(),
                request_headers,
                request_body: request.body.clone(),
                outcome,
                retry,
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
