//! Patterns over a site's paths, such as `/docs/**`.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use globset::{GlobBuilder, GlobMatcher, GlobSet};
use percent_encoding::percent_decode_str;
use url::Url;

use crate::error::Error;

/// `*` stands for one segment or a part of one, and `**` for any number of segments, or none.
/// A last slash makes no difference. A pattern with a `?` is held to the query too.
#[derive(Clone, Debug)]
pub(crate) struct PathGlob {
    text: String,
    paths: GlobSet,
    query: Option<GlobMatcher>,
}

impl PathGlob {
    pub fn matches(&self, url: &Url) -> bool {
        let has_query =
            |query: &GlobMatcher| query.is_match(&*plain(url.query().unwrap_or_default()));
        self.paths.is_match(&*plain_path(url.path())) && self.query.as_ref().is_none_or(has_query)
    }

    /// Whether it can match more than one path.
    pub fn has_wildcard(&self) -> bool {
        self.text.contains('*')
    }
}

fn plain(escaped: &str) -> Cow<'_, str> {
    percent_decode_str(escaped).decode_utf8_lossy()
}

fn plain_path(path: &str) -> Cow<'_, str> {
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
        let (path, query) = text
            .split_once('?')
            .map_or((text, None), |(path, query)| (path, Some(query)));
        // A query has no segments, so there a star also stands for slashes.
        let glob = |pattern: &str, has_segments: bool| {
            GlobBuilder::new(&escape_all_but_stars(pattern))
                .literal_separator(has_segments)
                .backslash_escape(false)
                .build()
                .map_err(|cause| wrong(cause.kind()))
        };
        let path = plain_path(path);
        let mut paths = GlobSet::builder();
        // To globset a last `**` is at least one segment.
        for path in path.strip_suffix("/**").into_iter().chain([&*path]) {
            paths.add(glob(path, true)?);
        }
        let query = query.map(|query| glob(&plain(query), false)).transpose()?;
        Ok(Self {
            text: text.to_owned(),
            paths: paths.build().map_err(|cause| wrong(cause.kind()))?,
            query: query.map(|query| query.compile_matcher()),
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
