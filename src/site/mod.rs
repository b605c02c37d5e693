//! What the probe found, as parsed facts. Checks read this and nothing else.

mod anchors;
mod answer;

mod budget;
mod citing;
mod crawled;
pub(crate) mod crawlers;
mod evidence;
pub(crate) mod extract;
mod fetch;
mod fetched;
mod handover;
mod https;
pub(crate) mod journey;
mod link_policy;
mod marks;
pub(crate) mod offers;
mod page_id;
mod parsed;
mod paths;
mod price;
mod product_blocks;
pub(crate) mod protocol;
mod quoter;
pub(crate) mod reading;
mod refresh;
mod scope;
mod shop;

mod summary;
mod treatment;
mod urls;

pub(crate) use anchors::Anchors;
pub(crate) use answer::Answer;

pub(crate) use crawled::{
    AgentVisits, CrawledPage, Entry, FeedIndex, Indexed, Listings, RobotsFile, SiteContext,
    TwinStyle,
};
pub(crate) use evidence::{
    Cite, Known, Need, Place, Reason, Unavailable, UnavailableKind, all_known,
};
pub(crate) use fetch::{Cited, End, Fetch, File};
pub(crate) use handover::Handover;
pub(crate) use https::PlainHttp;
use jiff::Timestamp;
pub(crate) use link_policy::{LinkPolicy, Provenance, Purpose};
pub(crate) use marks::{Mark, Marks};
pub(crate) use page_id::{MIN_SESSION_ID, PageId, is_same_page, stem};
pub(crate) use parsed::Parsed;
pub(crate) use paths::{base_of, has_ending, is_among, path_of, segments_of, slug_of};
pub(crate) use product_blocks::{ProductBlock, product_blocks};
pub(crate) use quoter::Quoter;
pub(crate) use scope::Scope;
pub(crate) use shop::{Listing, ProductPage, Shop, UcpService};
pub(crate) use summary::{EditSummary, PageSummary};
use url::Url;
pub(crate) use urls::{
    carries_items, changes_state, is_document_url, is_page_url, is_product_url, leads_to_product,
    market_of, selects_a_variant,
};

use crate::cassette::{DnsAnswer, DnsQuestion, Environment, Sample};

pub(crate) struct Site {
    pub scope: Scope,
    pub environment: Environment,
    pub recorded_at: Timestamp,
    pub home: Fetch,
    /// Home as each of `CRAWLERS` got it.
    pub crawlers: Vec<Fetch>,
    pub server: ServerAnswers,
    pub pages: Pages,
    pub files: Files,
    pub interfaces: Interfaces,
    pub shop: Shop,
    /// Empty when none was recorded.
    pub journeys: Vec<journey::Journey>,
    /// The journey through UCP, if one was recorded.
    pub protocol: Option<protocol::ProtocolJourney>,
}

/// What the server decides, whatever the content.
pub(crate) struct ServerAnswers {
    /// Home, asked for as Markdown.
    pub negotiated: Fetch,
    pub made_up_page: Fetch,
    /// Home over the scheme that it was not served on, if the site has such a side.
    pub other_scheme: Option<Fetch>,
    pub dns: Vec<(DnsQuestion, Option<DnsAnswer>)>,
    /// The service records that a made-up name has too.
    pub wildcard_records: Vec<String>,
}

/// Pages that home links to.
#[derive(Default)]
pub(crate) struct Pages {
    pub inner: Vec<(Url, Known<Answer>)>,
    pub first_links: Vec<Fetch>,
    pub about: Vec<Known<Answer>>,
    pub policies: Vec<Known<Answer>>,
    /// The pricing page, if home links to one and it is served.
    pub pricing: Option<Answer>,
    /// How the search form's action is broken, if it is known to be.
    pub broken_search: Option<Unavailable>,
    /// In an edited cassette: the half points that the search had earned.
    pub search_before_edits: Option<u32>,
}

pub(crate) struct Files {
    pub robots: Known<File>,
    pub sitemaps: Sitemaps,
    pub sitemap_md: Known<File>,
    pub llms: Known<File>,
    pub llms_links: Vec<Fetch>,
    pub llms_full: Known<File>,
    pub agents_md: Known<File>,
    pub home_md: Known<File>,
    pub bot_keys: Known<File>,
    /// Discovery files that the site points to.
    pub advertised: Vec<Known<File>>,
}

pub(crate) struct Sitemaps {
    /// Those that robots.txt names.
    pub named: Vec<Url>,
    pub main: Known<File>,
    /// Of an index: its first child, then those likeliest to list products. Else further named ones.
    pub more: Vec<Known<File>>,
    /// The index has children that were not read.
    pub is_sampled: bool,
}

pub(crate) struct Interfaces {
    pub openapi: Known<File>,
    pub api_catalog: Known<File>,
    pub api_calls: Vec<Fetch>,
    pub made_up_api_path: Fetch,
    pub protected_resource: Known<File>,
    pub authorization_server: Known<File>,
    pub auth_md: Known<File>,
    pub mcp_card: Known<File>,
    /// Absent when nothing at the endpoint speaks MCP.
    pub mcp: Known<Handshake>,
    pub a2a_card: Known<File>,
    pub skills: Known<File>,
    pub ai_catalog: Known<File>,
    pub agents_json: Known<File>,
    pub permissions: Known<File>,
    pub personal_agent: Known<File>,
    pub ask: Known<File>,
}

#[derive(Clone)]
pub(crate) enum Handshake {
    Listed {
        answer: Answer,
        tools: usize,
        instructions: Option<(Answer, String)>,
    },
    /// A 401, with a challenge or with metadata that says how to get a token.
    Challenged(Answer),
    /// It speaks JSON-RPC, but the handshake didn't finish.
    Broken(Answer, &'static str),
}

impl Handshake {
    pub fn cite(&self) -> Cite {
        match self {
            Self::Listed { answer, .. } | Self::Broken(answer, _) => answer.cite_text(""),
            Self::Challenged(answer) if answer.headers().has("www-authenticate") => {
                answer.cite_header("www-authenticate")
            }
            Self::Challenged(answer) => answer.cite(),
        }
    }
}

impl Sitemaps {
    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.main.iter().chain(self.more.iter().flatten())
    }

    pub fn is_named(&self) -> bool {
        self.main
            .as_ref()
            .is_ok_and(|file| self.named.contains(&file.asked))
    }
}

impl Site {
    /// Home, if its content can be judged.
    pub fn home(&self) -> Known<&Answer> {
        self.home.page().map_err(Unavailable::absent_as_hidden)
    }

    /// Fails for a folder, where only a server could decide `what`.
    pub fn needs_server(&self, what: &str) -> Known<()> {
        if self.environment == Environment::Folder {
            Err(
                Unavailable::unrecorded(format!("a folder says nothing about {what}"))
                    .at(self.home.cite()),
            )
        } else {
            Ok(())
        }
    }

    /// Fails for a folder and for a local preview, which say nothing about `what` in production.
    pub fn needs_deployment(&self, what: &str) -> Known<()> {
        self.needs_server(what)?;
        if self.environment == Environment::Local {
            Err(Unavailable::unrecorded(format!(
                "a local preview over plain HTTP says nothing about {what}"
            ))
            .at(self.home.cite()))
        } else {
            Ok(())
        }
    }

    /// The pages that this recording looked at, for another to look at too.
    pub fn sample(&self) -> Sample {
        let path = |url: &Url| path_of(url).to_owned();
        Sample {
            inner: self.pages.inner.iter().map(|(url, _)| path(url)).collect(),
            products: self
                .shop
                .products
                .iter()
                .map(|(url, _)| path(url))
                .collect(),
        }
    }

    /// Another origin that a preview's pages name as their own.
    pub fn claimed_origin(&self) -> Option<String> {
        let page = self.home().ok()?.page();
        let canonical = page
            .related("canonical")
            .filter_map(|link| page.resolve(link.attr("href")?));
        let listed = self
            .files
            .sitemaps
            .files()
            .filter_map(|file| Url::parse(file.sitemap().ok()?.urls.first()?).ok());
        let claimed = canonical
            .chain(self.files.sitemaps.named.iter().cloned())
            .chain(listed)
            .next()?;
        (self.environment != Environment::Deployed
            && claimed.has_host()
            && !self.scope.contains(&claimed))
        .then(|| claimed.origin().ascii_serialization())
    }
}
