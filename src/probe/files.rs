//! robots.txt, sitemaps, llms.txt and the other discovery files.

use futures_util::future::join_all;
use futures_util::join;
use url::Url;

use super::concurrently::concurrently;
use super::served::{any_text, json_that, prose};
use super::{Probe, distinct};
use crate::cassette::{Agent, Environment};
use crate::formats::{Unreadable, has_fragment, sitemap};
use crate::site::{
    Answer, Fetch, File, Files, Known, Need, Provenance, Sitemaps, Unavailable, is_page_url,
    path_of,
};

const SITEMAP_PATHS: [&str; 6] = [
    "/sitemap.xml",
    "/sitemap_index.xml",
    "/wp-sitemap.xml",
    "/xmlsitemap.php",
    "/sitemap.xml.gz",
    "/sitemap.txt",
];
const OWN_SITEMAP_NAMES: [&str; 6] = [
    "sitemap.xml",
    "sitemap_index.xml",
    "sitemap-index.xml",
    "wp-sitemap.xml",
    "sitemap.xml.gz",
    "sitemap.txt",
];
const AGENTS_MD_PATHS: [&str; 3] = ["/AGENTS.md", "/agents.md", "/.well-known/agents.md"];
const MARKDOWN: Option<&str> = Some("text/markdown");

fn is_sitemap(answer: &Answer) -> Result<(), Unreadable> {
    answer.sitemap().map(drop).map_err(Clone::clone)
}

pub(super) fn lists_products(sitemap: &Url) -> bool {
    const PRODUCTS: [&str; 5] = ["product", "produkt", "produit", "prodott", "produto"];
    let name = path_of(sitemap);
    has_fragment(name, &PRODUCTS) && !has_fragment(name, &["_cat", "-cat", "tag", "image"])
}

/// What the links of an llms.txt are relative to.
pub(super) fn llms_base(llms: &Answer) -> Url {
    let stated = llms.outline().base.as_deref().unwrap_or_default();
    llms.url().join(stated).unwrap_or(llms.url().clone())
}

impl Probe<'_> {
    pub(super) async fn files(&self) -> Files {
        let guide = |name: &str| self.search_with_own(&[&format!("/{name}")], &[name], prose);
        let agents_md = self.search_with_own(&AGENTS_MD_PATHS, &["AGENTS.md", "agents.md"], prose);
        concurrently! {
            let robots = self.robots();
            let sitemaps = Box::pin(self.sitemaps());
            let llms = self.llms();
            let llms_links = self.llms_links();
            let llms_full = self.find(guide("llms-full.txt").bulk());
            let agents_md = self.find(agents_md);
            let home_md = self.home_md();
            let sitemap_md = self.find(guide("sitemap.md"));
            let bot_keys = self.bot_keys();
            let advertised = Box::pin(self.advertised());
        }
        Files {
            robots,
            sitemaps,
            sitemap_md,
            llms,
            llms_links,
            llms_full,
            agents_md,
            home_md,
            bot_keys,
            advertised,
        }
    }

    async fn home_md(&self) -> Known<File> {
        let twins = self.markdown_twins();
        let paths: Vec<&str> = twins.iter().map(String::as_str).collect();
        let search = self.search(&paths, prose);
        self.find(search.declared(self.related("alternate", MARKDOWN)))
            .await
    }

    async fn bot_keys(&self) -> Known<File> {
        self.find_at(
            &["/.well-known/http-message-signatures-directory"],
            |answer| json_that(answer, "a key directory", |keys| keys["keys"].is_array()),
        )
        .await
    }

    pub(super) async fn robots(&self) -> Known<File> {
        // Crawlers obey the lines that parse, whatever stands around them (RFC 9309, 2.3.1.5).
        fn has_rules(answer: &Answer) -> bool {
            let robots = answer.robots();
            !robots.groups.is_empty()
                || (robots.sitemaps.iter()).any(|(url, _)| Url::parse(url).is_ok())
        }
        let is_robots = |answer: &Answer| {
            if has_rules(answer) {
                Ok(())
            } else {
                prose(answer)
            }
        };
        self.find(
            self.search(&["/robots.txt"], is_robots)
                .even_in_html(has_rules),
        )
        .await
    }

    pub(super) async fn llms(&self) -> Known<File> {
        // `describedby` may also point to RDF, or to a guide for agents.
        let is_llms = |url: &Url| {
            let name = url.path().rsplit('/').next().unwrap_or_default();
            name.ends_with(".txt") && !name.contains("full")
        };
        let described = self
            .related("describedby", None)
            .into_iter()
            .filter(is_llms);
        let search = self.search_with_own(
            &["/llms.txt", "/.well-known/llms.txt"],
            &["llms.txt", ".well-known/llms.txt"],
            prose,
        );
        self.find(search.also(described)).await
    }

    /// Where llms.txt links to.
    pub(super) async fn llms_targets(&self) -> Vec<Url> {
        let Ok(llms) = self.llms().await else {
            return Vec::new();
        };
        let links = llms.outline().links.iter().take(500);
        self.scope
            .resolve_all(&llms_base(&llms), links.map(|(target, _)| target))
    }

    /// The sitemaps that robots.txt names.
    fn sitemaps_in(&self, robots: &File) -> Vec<Url> {
        let urls = robots.robots().sitemaps.iter().map(|(url, _)| url);
        self.scope.resolve_all(robots.url(), urls)
    }

    /// The catalogs that robots.txt names.
    pub(super) fn agent_maps_in(&self, robots: &File) -> Vec<Url> {
        self.scope
            .resolve_all(robots.url(), &robots.robots().agent_maps)
    }

    /// The first three of its links. An MCP endpoint is not for a GET, so it is left out.
    async fn llms_links(&self) -> Vec<Fetch> {
        let own = self.llms_targets().await.into_iter().filter(|url| {
            self.scope.contains(url)
                && self.scope.links.allows_url(url, Provenance::Listed)
                && !url.path().ends_with("/mcp")
        });
        join_all(distinct(own, 3).into_iter().map(async |url| {
            if is_page_url(&url) {
                self.browse(url).await
            } else {
                self.scan_bulk(url).await
            }
        }))
        .await
    }

    async fn scan_bulk(&self, url: Url) -> Fetch {
        let is_document = crate::site::is_document_url(&url);
        let ask = super::Ask::get(Agent::Scanner, url).bulk();
        self.client
            .follow(if is_document { ask.named() } else { ask })
            .await
    }

    fn markdown_twins(&self) -> Vec<String> {
        let path = self.scope.home.path();
        match path.strip_suffix('/') {
            Some("") => vec!["/index.md".to_owned(), "/index.html.md".to_owned()],
            Some(folder) => vec![
                format!("{path}index.md"),
                format!("{path}index.html.md"),
                format!("{folder}.md"),
            ],
            None => {
                vec![
                    format!("{path}.md"),
                    format!("{}.md", path.trim_end_matches(".html")),
                    format!("{path}/index.md"),
                ]
            }
        }
    }

    pub(super) async fn sitemaps(&self) -> Sitemaps {
        let at = |urls: Vec<Url>| self.search(&[], is_sitemap).declared(urls).bulk();
        let usual = || {
            self.search_with_own(&SITEMAP_PATHS, &OWN_SITEMAP_NAMES, is_sitemap)
                .bulk()
        };
        let (robots, _) = join!(self.robots(), self.find(usual()));
        let named = distinct(robots.iter().flat_map(|file| self.sitemaps_in(file)), 50);
        let mut main = self.find(at(named.clone())).await;
        if main.is_err() {
            let search = usual().also(self.related("sitemap", None));
            main = self.find(search.declared(named.clone())).await;
        }
        // Without robots.txt there is no knowing whether it names one somewhere else.
        if let Err(unknown) = robots.optional()
            && main.as_ref().is_err_and(Unavailable::is_absent)
            && self.options.environment != Environment::Folder
        {
            main = Err(unknown);
        }
        let others = main
            .as_ref()
            .map_or(Vec::new(), |file| match file.sitemap() {
                Ok(index) if index.kind == sitemap::Kind::Index => {
                    self.scope.resolve_all(file.url(), &index.urls)
                }
                _ => Vec::from_iter(named.iter().filter(|url| **url != file.asked).cloned()),
            });
        let picked = match others.iter().find(|url| lists_products(url)) {
            Some(of_products) => distinct([others[0].clone(), of_products.clone()], 2),
            None => distinct(others.iter().take(3).cloned(), 3),
        };
        let is_sampled = picked.len() < others.len();
        Sitemaps {
            more: self.try_each(&at(picked)).await,
            named,
            main,
            is_sampled,
        }
    }

    async fn advertised(&self) -> Vec<Known<File>> {
        const RELATIONS: &str =
            "describedby api-catalog service-desc ard ai-catalog sitemap agent-permissions";
        let robots = self.robots().await;
        let in_robots = robots.iter().flat_map(|file| {
            let sitemaps = self.sitemaps_in(file).into_iter().take(3);
            sitemaps.chain(self.agent_maps_in(file))
        });
        let urls = RELATIONS
            .split(' ')
            .flat_map(|relation| self.related(relation, None))
            .chain(self.related("alternate", MARKDOWN))
            .chain(in_robots);
        let (own, elsewhere): (Vec<Url>, Vec<Url>) = urls.partition(|url| self.scope.contains(url));
        let search = || self.search(&[], any_text).bulk();
        let own = distinct(own, 8)
            .into_iter()
            .map(|url| self.find(search().declared([url])));
        let elsewhere = search().also(elsewhere);
        let (own, elsewhere) = join!(join_all(own), self.try_each(&elsewhere));
        own.into_iter().chain(elsewhere).collect()
    }
}
