//! The template of a page: the pattern that its URL shares with the pages that are built like it.

use url::Url;

use crate::site::{is_among, segments_of};

/// The pages at the top level, which have nothing else in common.
pub(crate) const TOP_LEVEL: &str = "/*";

/// Deeper folders with these names hold another kind of page than their parent.
const SECTIONS: &str = "product products category categories collections tag tags author authors page blog news \
    docs api reference reviews";

const LANGUAGES: &str = "ar bg ca cs da de el en es et fa fi fr he hi hr hu id it ja ko lt lv ms nb nl no pl pt ro ru \
    sk sl sr sv th tr uk vi zh";

/// Versions that have a name, and countries that sites use for their languages.
const EDITIONS: &str = "latest stable current next nightly dev devel main master cn tw jp kr br";

/// What a parameter of a query does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Parameter {
    /// It names the kind of page, as in `?route=product/product`.
    Route,
    /// It names one page of that kind, as in `?product_id=7`.
    Identity,
    Pagination,
    /// It filters, sorts or varies the same page.
    Facet,
}

impl Parameter {
    pub fn of(name: &str, value: &str) -> Self {
        let name = name.to_ascii_lowercase();
        let is_number = value.parse::<u64>().is_ok();
        match name.as_str() {
            "page" | "paged" | "pg" | "start" | "offset" if is_number => Self::Pagination,
            "route" | "main_page" | "controller" | "option" | "module" | "post_type"
            | "dispatch" => Self::Route,
            "id" | "p" | "page" | "cat" | "path" | "cpath" | "sku" | "slug" | "product"
            | "item" | "article" | "post" | "name" | "title" | "topic" | "doc" | "pid" => {
                Self::Identity
            }
            _ if name.ends_with("_id") || name.starts_with("id_") => Self::Identity,
            _ => Self::Facet,
        }
    }
}

/// `base` is the folder that the site stands in, with its last slash.
pub(crate) fn template_of(url: &Url, base: &str) -> String {
    let (base, rest) = match url.path().strip_prefix(base) {
        Some(rest) => (base, rest),
        None => ("/", url.path()),
    };
    let route = route_of(url);
    let mut segments = Vec::from_iter(segments_of(rest));
    let is_script = segments.last().is_none_or(|last| last.contains('.'));
    if is_script && !route.is_empty() {
        return format!("{}?{route}", url.path());
    }
    segments.pop_if(|last| last.starts_with("index."));
    let Some((_, folders)) = segments.split_last() else {
        return base.to_owned();
    };
    // The first folder after any language names the section. Deeper ones are mostly the names of things.
    let section = folders
        .iter()
        .position(|folder| !is_language(folder))
        .unwrap_or(folders.len());
    let mut template = base.to_owned();
    for (depth, folder) in folders.iter().enumerate() {
        let is_named = depth <= section || is_among(SECTIONS, folder);
        let is_number = folder.bytes().all(|byte| byte.is_ascii_digit());
        template.extend([if is_named && !is_number { folder } else { "*" }, "/"]);
    }
    template + "*"
}

/// The parameters that name the kind of page. With none, those that name the page stand for them.
fn route_of(url: &Url) -> String {
    let of_kind = |kind| {
        url.query_pairs()
            .filter(move |(name, value)| Parameter::of(name, value) == kind)
    };
    let mut parts: Vec<String> = of_kind(Parameter::Route)
        .map(|(name, value)| format!("{name}={value}"))
        .collect();
    if parts.is_empty() {
        parts.extend(of_kind(Parameter::Identity).map(|(name, _)| format!("{name}=*")));
    }
    parts.sort();
    parts.join("&")
}

/// Whether a segment is a language, with or without a region: `de`, `pt-br`, `en_US`.
pub(crate) fn is_language(segment: &str) -> bool {
    let (language, region) = segment.split_once(['-', '_']).unwrap_or((segment, ""));
    matches!(region.len(), 0 | 2 | 4) && is_among(LANGUAGES, language)
}

/// The folders of a path that say what its page is about: those that name no language, version or date.
pub(crate) fn named_folders(path: &str) -> Vec<&str> {
    let path = path.split('?').next().unwrap_or_default();
    let mut segments = Vec::from_iter(segments_of(path));
    segments.pop_if(|last| last.starts_with("index."));
    segments.pop();
    segments.retain(|folder| !is_edition(folder));
    segments
}

/// Whether a folder holds one language or version of a section, as `fr`, `v2`, `3.1.x` and `latest` do.
pub(crate) fn is_edition(folder: &str) -> bool {
    let number = folder
        .trim_start_matches("version-")
        .trim_start_matches('v');
    let is_number = number.starts_with(|c: char| c.is_ascii_digit())
        && (number.contains('.') || number.bytes().all(|byte| byte.is_ascii_digit()));
    is_number || is_language(folder) || is_among(EDITIONS, folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_keeps_the_section_and_blanks_the_names() {
        for (base, path, template) in [
            ("/", "/", "/"),
            ("/", "/about", "/*"),
            ("/", "/docs/index.html", "/*"),
            ("/", "/docs/logs/", "/docs/*"),
            ("/", "/docs/logs.html?highlight=a", "/docs/*"),
            ("/", "/docs/setup/linux/", "/docs/*/*"),
            ("/", "/de/products/seil", "/de/products/*"),
            ("/", "/pt-br/sobre", "/pt-br/*"),
            ("/", "/2026/03/hello/", "/*/*/*"),
            (
                "/",
                "/collections/tea/products/oolong",
                "/collections/*/products/*",
            ),
            (
                "/",
                "/index.php?route=product/product&product_id=7",
                "/index.php?route=product/product",
            ),
            ("/", "/?page_id=12", "/?page_id=*"),
            ("/sdk/", "/sdk/", "/sdk/"),
            ("/sdk/", "/sdk/install", "/sdk/*"),
            ("/sdk/", "/sdk/guide/start", "/sdk/guide/*"),
        ] {
            let url = Url::parse(&format!("https://tea.example{path}")).unwrap();
            assert_eq!(template_of(&url, base), template, "{path}");
        }
    }
}
