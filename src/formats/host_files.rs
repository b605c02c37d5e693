//! `_redirects` and `_headers`, as Netlify and Cloudflare Pages read them.

use regex::Regex;
use url::Url;

/// A path, or a URL, with `:name` for a segment and `*` for the rest.
struct Pattern {
    host: Option<String>,
    path: Regex,
}

impl Pattern {
    fn parse(text: &str) -> Option<Self> {
        let (host, path) = match text.split_once("://") {
            Some((_, rest)) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
            None => ("", text.strip_prefix('/').map(|_| text)?),
        };
        let segment = |segment: &str| match segment.strip_prefix(':') {
            Some(name) => format!("(?<{name}>[^/]+)"),
            None => regex::escape(segment).replacen(r"\*", "(?<splat>.*)", 1),
        };
        let path = Vec::from_iter(path.trim_end_matches('/').split('/').map(segment)).join("/");
        // Both hosts match a path with and without its last slash, and so `/docs/*` takes `/docs` too.
        let path = path.replace("/(?<splat>.*)", "(?:/|$)(?<splat>.*)");
        Some(Self {
            host: (!host.is_empty()).then(|| host.to_lowercase()),
            path: Regex::new(&format!("^{path}/?$")).ok()?,
        })
    }

    /// If the URL matches, `template` with its placeholders filled in.
    fn fill(&self, url: &Url, template: &str) -> Option<String> {
        if self
            .host
            .as_ref()
            .is_some_and(|host| Some(&**host) != url.host_str())
        {
            return None;
        }
        let decoded = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy();
        let found = self
            .path
            .captures(url.path())
            .or_else(|| self.path.captures(&decoded))?;
        let mut names = Vec::from_iter(self.path.capture_names().flatten());
        names.sort_by_key(|name| std::cmp::Reverse(name.len()));
        let fill = |text: String, name: &str| {
            text.replace(
                &format!(":{name}"),
                found.name(name).map_or("", |value| value.as_str()),
            )
        };
        Some(names.into_iter().fold(template.to_owned(), fill))
    }
}

pub(crate) struct Redirect {
    from: Pattern,
    to: String,
    /// With any but a 3xx, the target's content is served at the address that was asked for.
    pub status: u16,
    /// It has Netlify's `!`, and so applies even where there is a file.
    pub is_forced: bool,
}

impl Redirect {
    /// A line that is malformed, or that has conditions such as a country or a query, is left out.
    pub fn parse_all(text: &str) -> Vec<Self> {
        let parse = |line: &str| {
            let words = line
                .split_whitespace()
                .take_while(|word| !word.starts_with('#'));
            let (from, to, status) = match Vec::from_iter(words)[..] {
                [from, to] => (from, to, "301"),
                [from, to, status] => (from, to, status),
                _ => return None,
            };
            Some(Self {
                from: Pattern::parse(from)?,
                to: to.to_owned(),
                status: status
                    .trim_end_matches('!')
                    .parse()
                    .ok()
                    .filter(|status| (200..600).contains(status))?,
                is_forced: status.ends_with('!'),
            })
        };
        super::lines(text)
            .filter_map(|(line, _)| parse(line))
            .collect()
    }

    pub fn target_for(&self, url: &Url) -> Option<Url> {
        let mut target = url.join(&self.from.fill(url, &self.to)?).ok()?;
        if target.query().is_none() {
            target.set_query(url.query());
        }
        (target != *url).then_some(target)
    }
}

/// The headers of the paths that match a pattern.
pub(crate) struct HeaderBlock {
    paths: Pattern,
    /// One without a value, which Cloudflare writes as `! Name`, is removed.
    headers: Vec<(String, Option<String>)>,
}

impl HeaderBlock {
    pub fn parse_all(text: &str) -> Vec<Self> {
        let mut blocks: Vec<Option<Self>> = Vec::new();
        for line in super::lines(text).map(|(line, _)| line.trim()) {
            if line.starts_with('/') || line.starts_with("https://") || line.starts_with("http://")
            {
                blocks.push(Pattern::parse(line).map(|paths| Self {
                    paths,
                    headers: Vec::new(),
                }));
            } else if let Some(Some(block)) = blocks.last_mut().filter(|_| !line.starts_with('#')) {
                let removed = line.strip_prefix('!').map(|name| (name, None));
                let header = removed.or_else(|| {
                    line.split_once(':')
                        .map(|(name, value)| (name, Some(value)))
                });
                block.headers.extend(header.map(|(name, value)| {
                    (
                        name.trim().to_lowercase(),
                        value.map(|value| value.trim().to_owned()),
                    )
                }));
            }
        }
        blocks.into_iter().flatten().collect()
    }

    /// Each name with its value, if the block is for this URL.
    pub fn headers_for(&self, url: &Url) -> impl Iterator<Item = (&str, Option<String>)> {
        let headers = self.paths.fill(url, "").map_or(&[][..], |_| &self.headers);
        headers.iter().map(|(name, value)| {
            (
                name.as_str(),
                value.as_ref().and_then(|value| self.paths.fill(url, value)),
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_line_that_matches_and_has_no_conditions_gives_the_target() {
        let rules = Redirect::parse_all(
            "# moved\r\n/de/* /en/ 302 Country=de\r\n/blog/* /news/:splat 301 # all\r\n/p/:year/:slug /:slug?y=:year\r\n\
             https://old.example/* https://tea.example/:splat 301!\r\n/a/ /b\r\n/b /b\r\nnonsense",
        );
        for (path, target) in [
            ("/blog/a/b/?x=1", Some("/news/a/b/?x=1")),
            ("/blog", Some("/news/")),
            ("/blogs", None),
            ("/p/2026/tea/", Some("/tea?y=2026")),
            ("/a", Some("/b")),
            ("/b", None),
            ("/de/tee", None),
        ] {
            let url = Url::parse(&format!("https://tea.example{path}")).unwrap();
            let found = rules.iter().find_map(|rule| rule.target_for(&url));
            assert_eq!(
                found.as_ref().map(|url| &url[url::Position::BeforePath..]),
                target,
                "{path}"
            );
        }
    }

    #[test]
    fn every_block_that_matches_applies() {
        let blocks = HeaderBlock::parse_all(
            "/*\n  X-Robots-Tag: noindex\nhttps://:project.pages.dev/*\n  X-Preview: 1\n/docs/*.md\n  ! X-Robots-Tag\n  # Note: none\n",
        );
        let url = Url::parse("https://tea.example/docs/a/b.md").unwrap();
        let headers = Vec::from_iter(blocks.iter().flat_map(|block| block.headers_for(&url)));
        assert_eq!(
            headers,
            [
                ("x-robots-tag", Some("noindex".to_owned())),
                ("x-robots-tag", None)
            ]
        );
    }
}
