//! Telling from a build's own pages where it is published.

use std::path::Path;

use url::Url;

use crate::Cassette;
use crate::formats::charset;
use crate::formats::html::Dom;
use crate::score::replay;
use crate::site::{Answer, Parsed, Site};
use crate::transport::folder::Folder;

/// This many of each source's URLs show where a folder stands.
const URLS_WEIGHED: usize = 40;

/// What `--as` should have been for a recording that was made without it, if anything.
pub(crate) fn claimed_by(cassette: &Cassette) -> Option<String> {
    let site = replay(cassette, &Parsed::default());
    let origin = site.claimed_origin();
    let folder = cassette.meta.options.folder.as_deref().map(Path::new);
    let base = folder
        .and_then(|folder| base_path(folder, &site))
        .filter(|base| base != "/");
    match (origin, base) {
        (None, None) => stated_base(folder?, &site),
        (origin, None) => origin,
        (Some(origin), Some(base)) => Some(origin + &base),
        (None, Some(base)) => Some(site.scope.at(&base).into()),
    }
}

/// A build whose links are all relative still needs a `<base>` on its error page, which is served at any depth.
fn stated_base(root: &Path, site: &Site) -> Option<String> {
    let stated_in = |file: &str| {
        let bytes = std::fs::read(root.join(file)).ok()?;
        let dom = Dom::parse(&charset::decode(&bytes, "").into_owned().into());
        let href = dom.all("base").find_map(|base| base.attr("href"))?;
        let base = site.scope.home.join(href).ok()?.join(".").ok()?;
        // It may instead name a folder of the build, such as a language's.
        let path = base.path().trim_matches('/');
        let is_inner = !path.is_empty() && root.join(path).is_dir();
        (!is_inner && base != site.scope.home).then(|| base.into())
    };
    ["index.html", "404.html"].into_iter().find_map(stated_in)
}

/// The path under which most of the site's own URLs name a file of the folder. Of equals, the shortest.
fn base_path(root: &Path, site: &Site) -> Option<String> {
    let urls: Vec<Url> = (own_paths(site)?.iter())
        .map(|path| site.scope.at(path))
        .collect();
    let mut bases: Vec<&str> = (urls.iter().map(Url::path))
        .flat_map(|path| path.match_indices('/').map(|(at, _)| &path[..=at]))
        .collect();
    bases.sort_by_key(|base| (base.len(), *base));
    bases.dedup();
    let files_found = |base: &&str| {
        let folder = Folder::laid_at(root, site.scope.at(base));
        let is_found = |url: &&Url| folder.as_ref().is_ok_and(|at| at.file_for(url).is_some());
        urls.iter().filter(is_found).count()
    };
    let best = bases.into_iter().rev().max_by_key(files_found)?;
    // Any folder's own URL names home once it is the base, so a lone dead link would make one.
    let is_claimed =
        site.home().is_err() || canonical(site).is_some_and(|url| url.path().starts_with(best));
    (files_found(&best) >= if is_claimed { 1 } else { 2 }).then(|| best.to_owned())
}

/// Home, or the page that sends a visitor on to a home that isn't there.
fn first_page(site: &Site) -> Option<&Answer> {
    (site.home().ok()).or_else(|| site.home.redirects.iter().find(|hop| hop.is_success()))
}

fn canonical(site: &Site) -> Option<Url> {
    let page = first_page(site)?.page();
    let href = page.related("canonical").next()?.attr("href")?;
    let mut url = page.resolve(href)?;
    // `/repo` stands for `/repo/`.
    if !url.path().ends_with('/') && !url.path().contains('.') {
        url.set_path(&format!("{}/", url.path()));
    }
    Some(url)
}

/// The paths in home's canonical link, its links from the root, and the sitemaps. A relative link works at any base.
fn own_paths(site: &Site) -> Option<Vec<String>> {
    let page = first_page(site)?.page();
    let claimed = site.claimed_origin();
    let is_own =
        |url: &Url| site.scope.contains(url) || claimed == Some(url.origin().ascii_serialization());
    let linked = (page.dom.all("a").chain(page.dom.all("link")))
        .filter_map(|link| link.attr("href"))
        .filter(|href| href.starts_with('/') || href.contains("://"))
        .filter_map(|href| page.resolve(href))
        .filter(is_own);
    let sitemaps = &site.files.sitemaps;
    let listed = (sitemaps.files())
        .filter_map(|file| file.sitemap().ok())
        .flat_map(|sitemap| &sitemap.urls)
        .filter_map(|url| Url::parse(url).ok());
    let dead_home = site.home().is_err().then(|| site.home.final_url());
    let urls = (canonical(site).into_iter())
        .chain(dead_home.cloned())
        .chain(sitemaps.named.iter().take(URLS_WEIGHED).cloned())
        .chain(linked.take(URLS_WEIGHED))
        .chain(listed.take(URLS_WEIGHED));
    let mut paths: Vec<String> = urls
        .map(|url| url.path().trim_end_matches("index.html").to_owned())
        .collect();
    paths.sort();
    paths.dedup();
    Some(paths)
}
