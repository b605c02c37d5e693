//! Deciding what to ask next. Recording and scoring both run this, over different transports.
//!
//! Each probe asks for all that it depends on. The transport answers a repeated request from
//! memory, so nothing is fetched twice, and no probe waits for one that it doesn't need.

#[cfg(feature = "record")]
pub(crate) mod assets;
mod client;
mod concurrently;
pub(crate) mod crawl;
#[cfg(feature = "record")]
pub(crate) mod empty_cart;
mod files;
mod interfaces;
mod journey;
mod landing;
mod mcp;
mod oauth;
mod pages;
mod platform;
mod products;
mod protocol;
mod search;
mod served;
mod shop;
#[cfg(test)]
mod tests;
mod ucp_service;

use std::collections::HashSet;

use futures_util::future::{OptionFuture, join_all};
use futures_util::join;
use jiff::Timestamp;
use url::Url;

use self::client::{Ask, Client};
use crate::cassette::{
    Agent, Control, DnsAnswer, DnsQuestion, Environment, Meta, Options, Persona, Retry,
};
use crate::site::Shop;
use crate::site::crawlers::CRAWLERS;
use crate::site::protocol::ProtocolJourney;
use crate::site::{Answer, Fetch, Parsed, Scope, ServerAnswers, Site, is_document_url};
use crate::transport::Transport;

/// A name that no site has.
pub(crate) const MADE_UP: &str = "sitetape-no-such-page";

struct Probe<'a> {
    client: Client<'a>,
    options: &'a Options,
    scope: Scope,
    home: Fetch,
}

/// Home after its redirects.
pub(crate) async fn home(transport: &dyn Transport, options: &Options, parsed: &Parsed) -> Fetch {
    let client = Client::new(transport, parsed, &Scope::new(options));
    let mut home = client
        .follow(Ask::get(Agent::Browser, options.url.clone()).named())
        .await;
    // With no tries to go by, a site that says it is away for minutes is taken at its word.
    if home.retry.is_none() && home.answer().is_some_and(announces_outage) {
        home.retry = Some(Retry {
            tries: 1,
            control: Some(Control::Outage),
        });
    }
    home
}

fn announces_outage(home: &Answer) -> bool {
    let pause = home.response().retry_after(Timestamp::UNIX_EPOCH);
    home.status() == 503 && pause.is_some_and(|pause| pause.as_secs() >= 60)
}

pub(crate) async fn run(transport: &dyn Transport, meta: &Meta, parsed: &Parsed) -> Site {
    let options = &meta.options;
    let home = home(transport, options, parsed).await;
    let mut scope = Scope::new(options);
    // A redirect that the recorder didn't follow leads nowhere that it may probe.
    scope.home = home
        .answer()
        .or(home.redirects.last())
        .map_or(&options.url, Answer::url)
        .clone();
    if let Some(crawl) = &meta.crawl {
        scope.session_parameters = crawl.session_parameters.clone();
    }
    let probe = Probe {
        client: Client::new(transport, parsed, &scope),
        options,
        scope,
        home,
    };

    let crawlers = join_all(CRAWLERS.iter().map(|crawler| {
        probe.client.follow(Ask::get(
            Agent::Crawler(crawler.token.to_owned()),
            probe.scope.home.clone(),
        ))
    }));
    let shoppers = Persona::SHOPPERS.into_iter().filter(|_| options.journey);
    // The long chains go first, so that the crawlers fill the gaps between their steps.
    let ((shop, protocol), journeys, files, interfaces, mut pages, server, crawlers) = join!(
        Box::pin(probe.shop_and_protocol()),
        join_all(shoppers.map(|persona| probe.journey(persona))),
        Box::pin(probe.files()),
        Box::pin(probe.interfaces()),
        Box::pin(probe.pages()),
        Box::pin(probe.server()),
        crawlers
    );
    pages.search_before_edits = meta.search_before_edits;
    Site {
        scope: probe.scope,
        environment: options.environment,
        recorded_at: meta.recorded_at,
        home: probe.home,
        crawlers,
        server,
        pages,
        files,
        interfaces,
        shop,
        journeys,
        protocol,
    }
}

impl Probe<'_> {
    /// Home, if it is a page that can be read.
    fn home_page(&self) -> Option<&Answer> {
        self.home.page().ok()
    }

    /// Where home links to.
    fn links_of_home(&self) -> impl Iterator<Item = &Url> {
        let links = self.home_page().map(|home| home.page().links());
        links.into_iter().flatten().map(|link| &*link.url)
    }

    /// The journey through UCP starts from the shop's profile and product pages.
    async fn shop_and_protocol(&self) -> (Shop, Option<ProtocolJourney>) {
        let shop = self.shop().await;
        let protocol = match &self.options.ucp {
            Some(options) => Some(Box::pin(self.protocol(&shop, options)).await),
            None => None,
        };
        (shop, protocol)
    }

    async fn browse(&self, url: Url) -> Fetch {
        self.client.follow(Ask::get(Agent::Browser, url)).await
    }

    async fn scan(&self, url: Url) -> Fetch {
        // Another probe may look for the same document, and both must be told the same about where it redirects.
        if self.scope.contains(&url) && is_document_url(&url) {
            return self.scan_named(url).await;
        }
        self.client.follow(Ask::get(Agent::Scanner, url)).await
    }

    /// The same, for a URL that may be on another public host which the site names.
    async fn scan_named(&self, url: Url) -> Fetch {
        self.client
            .follow(Ask::get(Agent::Scanner, url).named())
            .await
    }

    async fn negotiated(&self) -> Fetch {
        self.client
            .follow(Ask::get(Agent::Scanner, self.scope.home.clone()).markdown())
            .await
    }

    async fn made_up_page(&self) -> Fetch {
        self.browse(self.scope.at(&format!("/{MADE_UP}"))).await
    }

    async fn server(&self) -> ServerAnswers {
        let is_deployed = self.options.environment == Environment::Deployed;
        let mut other = self.scope.home.clone();
        let _ = other.set_scheme(if other.scheme() == "https" {
            "http"
        } else {
            "https"
        });
        let has_one_port = self
            .options
            .preview
            .as_ref()
            .unwrap_or(&self.scope.home)
            .port()
            .is_some();
        let other_scheme =
            OptionFuture::from((is_deployed && !has_one_port).then(|| self.browse(other)));
        let lookups = self
            .dns_questions()
            .into_iter()
            .filter(|_| self.options.environment != Environment::Folder)
            .map(async |question| {
                let answer = self.client.transport.lookup(&question).await;
                (question, answer)
            });
        let (negotiated, made_up_page, other_scheme, dns) = join!(
            self.negotiated(),
            self.made_up_page(),
            other_scheme,
            join_all(lookups)
        );
        ServerAnswers {
            negotiated,
            made_up_page,
            other_scheme,
            wildcard_records: self.wildcard_records(&dns).await,
            dns,
        }
    }

    /// A service record has no mark of its purpose, so where one is found, a made-up name is asked for too.
    async fn wildcard_records(&self, answers: &[(DnsQuestion, Option<DnsAnswer>)]) -> Vec<String> {
        let mut wildcards = Vec::new();
        for (question, answer) in answers {
            let is_found =
                matches!(answer, Some(DnsAnswer::Records(records)) if !records.is_empty());
            let control = DnsQuestion {
                name: format!("{MADE_UP}.{}", self.scope.domain().unwrap_or_default()),
                record_type: question.record_type.clone(),
            };
            if is_found
                && question.record_type != "TXT"
                && let Some(DnsAnswer::Records(records)) =
                    self.client.transport.lookup(&control).await
            {
                wildcards.extend(records);
            }
        }
        wildcards
    }

    fn dns_questions(&self) -> Vec<DnsQuestion> {
        let (Some(domain), Some(host)) = (self.scope.domain(), self.scope.home.domain()) else {
            return Vec::new();
        };
        let questions = [
            ("_index._agents", domain, "SVCB"),
            ("_index._agents", domain, "HTTPS"),
            ("_index._agents", domain, "TXT"),
            ("_agents", domain, "SVCB"),
            ("_agents", domain, "TXT"),
            ("_agent", host, "TXT"),
        ];
        questions
            .map(|(label, parent, record_type)| DnsQuestion {
                name: format!("{label}.{parent}"),
                record_type: record_type.to_owned(),
            })
            .into()
    }
}

/// The first `limit` distinct URLs.
fn distinct(urls: impl IntoIterator<Item = Url>, limit: usize) -> Vec<Url> {
    let mut seen = HashSet::new();
    urls.into_iter()
        .filter(|url| seen.insert(url.clone()))
        .take(limit)
        .collect()
}
