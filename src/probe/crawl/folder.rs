//! The HTML files of a folder that no link or list leads to.

use url::Url;

use crate::site::extract::template::is_language;
use crate::site::{PageId, stem};

/// The URLs of the `files` that are not found yet, spelled as the site's links spell the others.
pub(super) fn unlinked_pages(
    files: &[Url],
    base: &str,
    is_found: impl Fn(&PageId) -> bool,
) -> Vec<Url> {
    let is_found_at = |url: &Url| is_found(&PageId::of(url));
    let is_index = |file: &Url| short_url(file).path().ends_with('/');
    let prefers_short_urls = |of_indexes: bool| {
        let alike = || files.iter().filter(|file| is_index(file) == of_indexes);
        let short = alike().filter(|file| is_found_at(&short_url(file))).count();
        short > alike().filter(|file| is_found_at(file)).count()
    };
    let shortens_indexes = prefers_short_urls(true);
    let shortens_others = prefers_short_urls(false);
    files
        .iter()
        .filter(|file| {
            !(is_found_at(file) || is_found_at(&short_url(file)) || is_error_page(file, base))
        })
        .map(|file| {
            let is_short = if is_index(file) {
                shortens_indexes
            } else {
                shortens_others
            };
            if is_short {
                short_url(file)
            } else {
                file.clone()
            }
        })
        .collect()
}

/// The other URL at which a static host serves a file: `/docs/` for `/docs/index.html`, and `/about` for `/about.html`.
fn short_url(file: &Url) -> Url {
    let path = file.path();
    let folder = path
        .strip_suffix("index.html")
        .or(path.strip_suffix("index.htm"));
    let short = folder
        .filter(|folder| folder.ends_with('/'))
        .or(path.strip_suffix(".html"));
    let mut url = file.clone();
    url.set_path(short.unwrap_or(path));
    url
}

/// A host sends these files in the place of a page that it can't serve.
fn is_error_page(file: &Url, base: &str) -> bool {
    let name = stem(file.path()).strip_prefix(base).unwrap_or_default();
    let in_language = name
        .split_once('/')
        .filter(|(folder, _)| is_language(folder));
    matches!(
        in_language.map_or(name, |(_, name)| name),
        "404" | "500" | "_not-found"
    )
}
