//! One HTTP client for each origin, tied to the addresses that were vetted for it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::net::SocketAddr;
use std::rc::Rc;

use tokio::sync::OnceCell;
use url::{Origin, Url};

use super::{Live, is_public};
use crate::cassette::{Failure, FailureKind};
use crate::transport::client;

const PROXY_VARIABLES: [&str; 6] = [
    "HTTPS_PROXY",
    "https_proxy",
    "HTTP_PROXY",
    "http_proxy",
    "ALL_PROXY",
    "all_proxy",
];

type ClientSlot = Rc<OnceCell<Result<reqwest::Client, Failure>>>;

#[derive(Default)]
pub(super) struct Clients {
    slots: RefCell<HashMap<Origin, ClientSlot>>,
    tls: std::cell::OnceCell<Result<rustls::ClientConfig, rustls::Error>>,
}

impl Live {
    pub(super) async fn client_for(&self, url: &Url) -> Result<reqwest::Client, Failure> {
        let slot = Rc::clone(
            self.clients
                .slots
                .borrow_mut()
                .entry(url.origin())
                .or_default(),
        );
        slot.get_or_init(|| self.new_client(url)).await.clone()
    }

    async fn new_client(&self, url: &Url) -> Result<reqwest::Client, Failure> {
        let (host, port) = self.destination(url);
        let is_routed = self.route(url).is_some();
        let has_proxy = self.settings.proxy.is_some()
            || PROXY_VARIABLES
                .iter()
                .any(|name| std::env::var_os(name).is_some());
        let addresses = match self.dns.addresses(&host).await {
            // Behind a proxy, only the proxy may be able to resolve a name.
            Err(_) if has_proxy && !self.settings.refuses_private => Vec::new(),
            found => found?,
        };
        if !is_routed {
            self.guard.vet(url, &addresses)?;
        }
        // Reading the CA store takes longer than recording a local site.
        let tls = if url.scheme() == "https" || has_proxy {
            self.clients
                .tls
                .get_or_init(|| super::pinned::tls_config(&self.settings.authorities))
                .clone()
        } else {
            client::tls_config(rustls::RootCertStore::empty())
        };
        let mut builder = client::builder(tls.map_err(unusable)?).tls_info(true);
        builder = match &self.settings.proxy {
            Some(proxy) => builder.proxy(proxy.clone()),
            None if is_routed || !addresses.iter().copied().all(is_public) => builder.no_proxy(),
            None => builder,
        };
        // Even with no address: a request that skips the proxy must not resolve the name unvetted.
        if let Some(domain) = url.domain() {
            let sockets: Vec<_> = addresses
                .iter()
                .map(|address| SocketAddr::new(*address, port))
                .collect();
            builder = builder.resolve_to_addrs(domain, &sockets);
        }
        builder.build().map_err(unusable)
    }
}

fn unusable(cause: impl std::fmt::Display) -> Failure {
    Failure {
        kind: FailureKind::Tls,
        detail: format!("the HTTP client can't be set up: {cause}"),
    }
}
