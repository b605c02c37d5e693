//! Which URLs are the site's own.

use std::borrow::Cow;
use std::collections::BTreeSet;

use url::Url;

use super::extract::page::Link;
use super::page_id::{own_parameters, path_without_session};
use super::{LinkPolicy, MIN_SESSION_ID, PageId, base_of, is_same_page, path_of};
use crate::cassette::Options;
use crate::formats::host::{is_same_site, without_www};

#[derive(Clone)]
pub(crate) struct Scope {
    start: Url,
    preview: Option<Url>,
    /// The start URL after its redirects.
    pub home: Url,
    pub links: LinkPolicy,
    /// The parameters in which a crawl saw the site carry a session id.
    pub session_parameters: BTreeSet<String>,
    /// The start, and the other URLs that the user gave.
    named: Vec<Url>,
}

impl Scope {
    pub fn new(options: &Options) -> Self {
        let given = options
            .products
            .iter()
            .chain(&options.feed)
            .chain(&options.cart)
            .chain(&options.checkout);
        let given = given.filter_map(|url| options.url.join(url).ok());
        Self {
            links: LinkPolicy::of_recording(options),
            named: given.chain([options.url.clone()]).collect(),
            session_parameters: BTreeSet::new(),
            start: options.url.clone(),
            preview: options.preview.clone(),
            home: options.url.clone(),
        }
    }

    pub fn contains(&self, url: &Url) -> bool {
        let is_on = |site: &Url| is_same_site(url, site);
        matches!(url.scheme(), "http" | "https")
            && (is_on(&self.start) || is_on(&self.home) || self.preview.as_ref().is_some_and(is_on))
    }

    /// The URL as the cassette knows it: under the public name, with no fragment or credentials.
    pub fn normalize(&self, mut url: Url) -> Url {
        if self
            .preview
            .as_ref()
            .is_some_and(|preview| preview.host() == url.host() && preview.port() == url.port())
        {
            let _ = (
                url.set_scheme(self.start.scheme()),
                url.set_host(self.start.host_str()),
                url.set_port(self.start.port()),
            );
        }
        let _ = (url.set_username(""), url.set_password(None));
        url.set_fragment(None);
        url
    }

    pub fn resolve(&self, base: &Url, reference: &str) -> Option<Url> {
        Some(self.normalize(base.join(reference.trim()).ok()?))
    }

    /// The URLs of those references that are valid.
    pub fn resolve_all(
        &self,
        base: &Url,
        references: impl IntoIterator<Item: AsRef<str>>,
    ) -> Vec<Url> {
        let resolve = |reference: &str| self.resolve(base, reference);
        Vec::from_iter(
            references
                .into_iter()
                .filter_map(|text| resolve(text.as_ref())),
        )
    }

    /// A path on the site.
    pub fn at(&self, path: &str) -> Url {
        self.resolve(&self.home, path)
            .unwrap_or_else(|| self.home.clone())
    }

    /// The URL to ask for a page of the site: as it was linked, but at home's origin, and without the parameters that
    /// are known to be about the visit.
    pub fn page_url(&self, url: &Url) -> Url {
        let is_session_id = |pair: &str| {
            pair.split_once('=').is_some_and(|(name, value)| {
                value.len() >= MIN_SESSION_ID && self.session_parameters.contains(name)
            })
        };
        let query =
            Vec::from_iter(own_parameters(url).filter(|pair| !is_session_id(pair))).join("&");
        let mut page = self.home.clone();
        page.set_path(&path_without_session(url));
        page.set_query((!query.is_empty()).then_some(&query));
        page
    }

    /// The id of the page that a link on this site leads to.
    pub fn page_id(&self, link: &Url) -> PageId {
        if self.session_parameters.is_empty() {
            PageId::of(link)
        } else {
            PageId::of(&self.page_url(link))
        }
    }

    /// The same for one of a page's links, which knows its id unless the site has session ids.
    pub fn target_of<'a>(&self, link: &'a Link) -> Cow<'a, PageId> {
        if self.session_parameters.is_empty() {
            Cow::Borrowed(&link.id)
        } else {
            Cow::Owned(self.page_id(&link.url))
        }
    }

    /// The URL that a page's id stands for.
    pub fn url_of(&self, id: &str) -> Url {
        let (path, query) = id
            .split_once('?')
            .map_or((id, None), |(path, query)| (path, Some(query)));
        let mut url = self.home.clone();
        url.set_path(path);
        url.set_query(query);
        url
    }

    /// Whether the user named it, so that no rule on links binds it.
    pub fn is_named(&self, url: &Url) -> bool {
        self.is_home(url)
            || (self.contains(url) && self.named.iter().any(|own| path_of(own) == path_of(url)))
    }

    pub fn is_home(&self, url: &Url) -> bool {
        (is_same_page(url, &self.home) || is_same_page(url, &self.start))
            && (url.query().is_none() || url.query() == self.home.query())
    }

    /// Whether the user named a folder of the host, such as `/project/`, and not the whole of it.
    pub fn is_under_a_path(&self) -> bool {
        base_of(&self.start) != "/"
    }

    /// The folders of the start URL and of home, unless they are the root.
    pub fn own_folders(&self) -> Vec<Url> {
        let start = Some(&self.start).filter(|start| is_same_site(start, &self.home));
        let pages = start.into_iter().chain([&self.home]);
        let mut folders = Vec::from_iter(pages.map(|page| self.url_of(&base_of(page))));
        folders.dedup();
        folders.retain(|folder| folder.path() != "/");
        folders
    }

    /// The first label of a host that stands directly under the site's domain, such as `docs`.
    pub fn subdomain_of<'a>(&self, url: &'a Url) -> Option<&'a str> {
        let (label, parent) = without_www(url.domain()?).split_once('.')?;
        (Some(parent) == self.domain() && !self.contains(url)).then_some(label)
    }

    /// The host that discovery records stand under.
    pub fn domain(&self) -> Option<&str> {
        self.home.domain().map(without_www)
    }
}
