//! Patterns over a site's paths, such as `/docs/**`.

use std::fmt;
use std::str::FromStr;

use globset::{GlobBuilder, GlobSet};
use percent_encoding::percent_decode_str;
use url::Url;

use crate::error::Error;

/// `*` stands for one segment or a part of one, and `**` for any number of segments, or none.
/// A last slash makes no difference. A pattern with a `?` is held to the query too.
#[derive(Clone, Debug)]
pub(crate) struct PathGlob {
    text: String,
    paths: GlobSet,
}

impl PathGlob {
    pub fn matches(&self, url: &Url) -> bool {
        let mut target = plain_path(url.path());
        if self.text.contains('?') {
            target = format!("{target}?{}", plain(url.query().unwrap_or_default()));
        }
        self.paths.is_match(target)
    }

    /// Whether it can match more than one path.
    pub fn has_wildcard(&self) -> bool {
        self.text.contains('*')
    }
}

fn plain(escaped: &str) -> String {
    percent_decode_str(escaped).decode_utf8_lossy().into_owned()
}

fn plain_path(path: &str) -> String {
    plain(path.trim_end_matches('/'))
}

/// Only the stars are special. Brackets and braces are ordinary in URLs.
fn escape_all_but_stars(pattern: &str) -> String {
    let literals: Vec<String> = pattern.split('*').map(globset::escape).collect();
    literals.join("*")
}

impl FromStr for PathGlob {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let wrong = |why: &dyn fmt::Display| {
            Error::invalid(format!(
                "{text:?} is not a pattern of paths ({why}); write it like /docs/** or /blog/*"
            ))
        };
        if !text.starts_with('/') && !text.starts_with("**") {
            return Err(wrong(&"it doesn't start with /"));
        }
        let (path, query) = text.split_at(text.find('?').unwrap_or(text.len()));
        let (path, query) = (plain_path(path), plain(query));
        // To globset a last `**` is at least one segment.
        let without_last = path.strip_suffix("/**").map(str::to_owned);
        let mut paths = GlobSet::builder();
        for path in without_last.into_iter().chain([path]) {
            let pattern = escape_all_but_stars(&format!("{path}{query}"));
            let glob = GlobBuilder::new(&pattern)
                .literal_separator(true)
                .backslash_escape(false)
                .build();
            paths.add(glob.map_err(|cause| wrong(cause.kind()))?);
        }
        Ok(Self {
            text: text.to_owned(),
            paths: paths.build().map_err(|cause| wrong(cause.kind()))?,
        })
    }
}

impl fmt::Display for PathGlob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_star_is_a_segment_and_two_are_any_number() {
        for (pattern, path, expected) in [
            ("/docs/*", "/docs/logs/", true),
            ("/docs/*", "/docs/", false),
            ("/docs/*", "/docs/api/logs", false),
            ("/docs/**", "/docs", true),
            ("/docs/**", "/docs/api/logs.html", true),
            ("/docs/**", "/docs-old/logs", false),
            ("/**", "/", true),
            ("/", "/", true),
            ("/*", "/", false),
            ("/**/print", "/a/b/print/", true),
            ("/pricing/", "/pricing?plan=pro", true),
            ("/café/[1]", "/caf%C3%A9/[1]", true),
            ("/**?*sort=*", "/shop/tea?page=2&sort=price", true),
            ("/**?*sort=*", "/shop/tea?page=2", false),
        ] {
            let url = Url::parse("https://tea.example")
                .unwrap()
                .join(path)
                .unwrap();
            let glob: PathGlob = pattern.parse().unwrap();
            assert_eq!(glob.matches(&url), expected, "{pattern} on {path}");
        }
        assert!("docs/*".parse::<PathGlob>().is_err());
    }
}
