//! Gathering the site-wide facts from the rubrics' probe, and from the sitemaps that it only sampled.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use url::Url;

use crate::cassette::{Agent, CrawlOptions, PageLimit};
use crate::formats::FastMap;
use crate::formats::host::is_loopback;
use crate::formats::robots::Robots;
use crate::formats::sitemap::Kind;
use crate::probe::client::{Ask, Client};
use crate::probe::files::llms_base;
use crate::probe::served::catch_all_text;
use crate::site::{
    Answer, Entry, FeedIndex, Known, Listings, Need, PageId, Parsed, RobotsFile, Scope, Site,
    SiteContext, TwinStyle, Unavailable, is_among,
};
use crate::transport::Transport;

/// A sample needs only enough of a large site's sitemaps to know its templates.
const MAX_SITEMAPS_FOR_A_SAMPLE: usize = 30;
const MAX_SITEMAPS: usize = 1000;
const MAX_IN_A_SITEMAP: usize = 50_000;
const MAX_LLMS_FILES: usize = 100;
const MAX_LISTED: usize = 200_000;

/// `recorded` and `breakages` are left empty, for whoever knows the recorded pages to fill.
pub(crate) async fn site_context(
    transport: &dyn Transport,
    site: &Site,
    options: Option<&CrawlOptions>,
) -> SiteContext {
    let scope = &site.scope;
    let is_sample =
        |options: &CrawlOptions| options.is_sample() && options.limit != PageLimit::Count(0);
    let most_sitemaps = if options.is_some_and(is_sample) {
        MAX_SITEMAPS_FOR_A_SAMPLE
    } else {
        MAX_SITEMAPS
    };
    let llms = llms_listings(transport, site).await.map(Arc::new);
    let named = options.iter().flat_map(|options| &options.named);
    let robots = site.robots_rules().map(|file| {
        file.map(|file| {
            Arc::new(RobotsFile {
                file: Arc::clone(file.exchange()),
                rules: Robots::parse(file.text()),
            })
        })
    });
    SiteContext {
        scope: scope.clone(),
        environment: site.environment,
        recorded_at: site.recorded_at,
        is_shop: site.shop_sign().is_ok(),
        named: named.map(|path| PageId::of(&scope.at(path))).collect(),
        sampled_products: site
            .shop
            .served()
            .map(|product| scope.page_id(product.answer.url()))
            .collect(),
        home_text: site
            .home()
            .map(|home| home.reading().squashed())
            .unwrap_or_default()
            .into(),
        catch_all: catch_all_text(&site.server.made_up_page),
        robots,
        sitemaps: sitemap_listings(transport, site, most_sitemaps)
            .await
            .map(Arc::new),
        feed: feed_index(site).map(Arc::new),
        twins: twin_style(site, llms.as_deref().ok()),
        llms,
        recorded: Default::default(),
        breakages: FastMap::default(),
        anchors: FastMap::default(),
        indexed: Default::default(),
    }
}

impl Listings {
    fn add<'a>(
        &mut self,
        scope: &Scope,
        file: &Answer,
        base: &Url,
        urls: impl Iterator<Item = &'a String>,
        flaw_of: impl Fn(&str) -> Option<&'static str>,
    ) {
        let index = self.files.len();
        self.files.push(Arc::clone(file.exchange()));
        for spelled in urls {
            if let Some(url) = scope
                .resolve(base, spelled)
                .filter(|url| scope.contains(url))
            {
                self.entries
                    .entry(PageId::of(&url))
                    .or_insert_with(|| Entry {
                        file: index,
                        spelled: spelled.clone(),
                        flaw: flaw_of(spelled),
                    });
            } else if Url::parse(spelled).is_ok_and(|url| is_loopback(&url)) {
                self.local.push((index, spelled.clone()));
            }
        }
    }
}

/// llms.txt, and the further indexes of that name that it links.
async fn llms_listings(transport: &dyn Transport, site: &Site) -> Known<Listings> {
    let scope = &site.scope;
    let main = site.files.llms.need()?;
    let mut seen = HashSet::from([main.url().clone()]);
    let mut waiting = vec![main.answer.clone()];
    let mut listings = Listings::default();
    let parsed = Parsed::default();
    while let Some(file) = waiting.pop() {
        let base = llms_base(&file);
        let outline = file.outline();
        let targets = outline
            .links
            .iter()
            .map(|(target, _)| target)
            .chain(&outline.bare_urls)
            .take(MAX_LISTED);
        listings.add(scope, &file, &base, targets.clone(), |_| None);
        for url in targets.filter_map(|target| scope.resolve(&base, target)) {
            let is_index = url.path().ends_with("/llms.txt") && scope.contains(&url);
            if is_index && seen.len() < MAX_LLMS_FILES && seen.insert(url.clone()) {
                let fetch = Client::new(transport, &parsed, scope)
                    .follow(Ask::get(Agent::Scanner, url))
                    .await;
                waiting.extend(
                    fetch
                        .ok(&[])
                        .ok()
                        .filter(|nested| !nested.is_html())
                        .cloned(),
                );
            }
        }
    }
    Ok(listings)
}

/// The files are read in the order of their URLs, and each is dropped before the next is parsed.
async fn sitemap_listings(transport: &dyn Transport, site: &Site, most: usize) -> Known<Listings> {
    let scope = &site.scope;
    let sitemaps = &site.files.sitemaps;
    let main = sitemaps.main.need()?;
    let mut waiting = BTreeSet::from_iter(sitemaps.named.iter().chain([&main.asked]).cloned());
    let mut seen = HashSet::new();
    let mut listings = Listings::default();
    while let Some(url) = waiting.pop_first() {
        if seen.len() >= most || listings.entries.len() >= MAX_LISTED {
            let limit =
                Unavailable::unrecorded("the site has more sitemaps than a recording reads")
                    .at(main.cite());
            listings.unread = Some(limit);
            break;
        }
        seen.insert(url.clone());
        let parsed = Parsed::default();
        let known = sitemaps
            .files()
            .find(|file| file.asked == url)
            .map(|file| file.answer.clone());
        let file = match known {
            Some(file) => Ok(file),
            None => fetch_sitemap(Client::new(transport, &parsed, scope), url).await,
        };
        match file.as_ref().map(|file| (file, file.sitemap())) {
            Ok((file, Ok(index))) if index.kind == Kind::Index => {
                let children = scope.resolve_all(file.url(), &index.urls).into_iter();
                waiting.extend(children.filter(|child| !seen.contains(child)));
            }
            Ok((file, Ok(sitemap))) => {
                let flaw_of = |url: &str| match Url::parse(url) {
                    _ if sitemap.urls.len() > MAX_IN_A_SITEMAP => {
                        Some("has over 50,000 URLs, so crawlers refuse it")
                    }
                    Err(_) => Some("gives a relative URL, which crawlers ignore"),
                    Ok(_) => None,
                };
                listings.add(scope, file, file.url(), sitemap.urls.iter(), flaw_of);
            }
            Err(unknown) if !unknown.is_absent() => listings.unread = Some(unknown.clone()),
            // A file that is gone, or is no sitemap, lists nothing.
            _ => {}
        }
    }
    if listings.files.is_empty() {
        listings.files.push(Arc::clone(main.exchange()));
    }
    Ok(listings)
}

async fn fetch_sitemap(client: Client<'_>, url: Url) -> Known<Answer> {
    let fetch = client
        .follow(Ask::get(Agent::Scanner, url).named().bulk())
        .await;
    let answer = fetch.ok(&[])?.whole()?;
    answer
        .within_limits(answer.sitemap())
        .map(|_| answer.clone())
}

fn feed_index(site: &Site) -> Known<FeedIndex> {
    let file = site.shop.feed.need()?;
    let unreadable = |_| Unavailable::absent("the feed can't be read").at(file.cite());
    let mut items: HashMap<PageId, Vec<_>> = HashMap::new();
    for item in file.within_limits(file.feed())?.map_err(unreadable)? {
        let link = site.scope.resolve(&site.scope.home, &item.link);
        if let Some(link) = link.filter(|link| !item.link.is_empty() && site.scope.contains(link)) {
            items
                .entry(PageId::of_any_variant(&link))
                .or_default()
                .push(item.clone());
        }
    }
    Ok(FeedIndex {
        file: Arc::clone(file.exchange()),
        items,
    })
}

/// Absent when neither home nor llms.txt shows that the site has twins.
fn twin_style(site: &Site, llms: Option<&Listings>) -> Known<TwinStyle> {
    const GUIDES: &str = "agents.md auth.md sitemap.md skill.md readme.md";
    let is_twin = |id: &PageId| {
        let name = id.as_str().rsplit('/').next().unwrap_or_default();
        name.to_ascii_lowercase().ends_with(".md") && !is_among(GUIDES, name)
    };
    let home_twin = &site.files.home_md;
    let negotiated = &site.server.negotiated;
    let style = TwinStyle {
        by_path: home_twin.is_ok() || llms.is_some_and(|llms| llms.entries.keys().any(is_twin)),
        keeps_html_ending: home_twin
            .as_ref()
            .is_ok_and(|twin| twin.asked.path().ends_with(".html.md")),
        by_negotiation: negotiated.answer().is_some_and(|answer| {
            answer.status() == 200 && !answer.is_html() && answer.media_type() == "text/markdown"
        }),
    };
    if style.by_path || style.by_negotiation {
        return Ok(style);
    }
    home_twin.optional()?;
    let mut absent = Unavailable::absent("the site has no Markdown twins");
    if let Err(unavailable) = home_twin {
        absent.cites.clone_from(&unavailable.cites);
    }
    Err(absent.at(negotiated.cite()))
}
