//! Where each recorded URL stands on the mock, and back.

use std::collections::BTreeMap;

use url::{Position, Url};

use crate::cassette::redact::scrubbed_forms;
use crate::cassette::{Cassette, Rewriter};
use crate::formats::host::without_www;
use crate::score::scope_of;
use crate::site::{Scope, path_of};

/// Under this path stand the other hosts: `/_sitetape/https/cdn.example/sitemap.xml`.
const ELSEWHERE: &str = "/_sitetape";

pub(super) struct Addresses {
    /// The mock's own origin.
    pub base: String,
    pub scope: Scope,
    /// Turns the recorded origins into the mock's.
    pub rewriter: Rewriter,
    /// The site's origins, home's first. They all stand at the mock's root.
    own_origins: Vec<String>,
}

fn origin_of(url: &Url) -> &str {
    &url[..Position::BeforePath]
}

/// Where a URL's origin stands on the mock, as a path.
fn prefix(scope: &Scope, url: &Url) -> String {
    if scope.contains(url) {
        String::new()
    } else {
        format!("{ELSEWHERE}/{}/{}", url.scheme(), url.authority())
    }
}

impl Addresses {
    pub fn new(cassette: &Cassette, base: String) -> Self {
        let scope = scope_of(cassette);
        let bare = without_www(scope.home.authority());
        let twins = ["http://", "https://", "http://www.", "https://www."]
            .map(|start| Url::parse(&format!("{start}{bare}")));
        let origins: BTreeMap<&str, &Url> = cassette
            .exchanges
            .keys()
            .map(|key| &key.url)
            .chain(&cassette.meta.options.preview)
            .chain(twins.iter().flatten())
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .map(|url| (origin_of(url), url))
            .collect();
        let rewriter = Rewriter::new(
            origins
                .values()
                .map(|url| (*url, format!("{base}{}", prefix(&scope, url)))),
        );
        let home = origin_of(&scope.home);
        let others = origins
            .iter()
            .filter(|(origin, url)| **origin != home && scope.contains(url))
            .map(|(origin, _)| *origin);
        Self {
            own_origins: [home]
                .into_iter()
                .chain(others)
                .map(str::to_owned)
                .collect(),
            base,
            scope,
            rewriter,
        }
    }

    /// The path, with its query, at which the mock has this URL.
    pub fn path(&self, url: &Url) -> String {
        format!("{}{}", prefix(&self.scope, url), path_of(url))
    }

    /// The recorded URLs that a path on the mock may stand for, best first.
    pub fn urls(&self, path: &str) -> Vec<Url> {
        let elsewhere = path
            .strip_prefix(ELSEWHERE)
            .and_then(|rest| rest.strip_prefix('/')?.split_once('/'));
        let spelled = match elsewhere {
            Some((scheme, rest)) => vec![format!("{scheme}://{rest}")],
            None => Vec::from_iter(
                self.own_origins
                    .iter()
                    .map(|origin| format!("{origin}{path}")),
            ),
        };
        let parsed = spelled.iter().filter_map(|url| Url::parse(url).ok());
        let urls = Vec::from_iter(parsed.map(|url| self.scope.normalize(url)));
        // A secret was redacted before its URL was stored.
        let redacted = Vec::from_iter(urls.iter().flat_map(scrubbed_forms));
        [urls, redacted].concat()
    }

    /// Other spellings of a page. A crawl asks for each page once, whatever its links add to its URL.
    pub fn respellings(&self, url: &Url) -> Vec<Url> {
        if !self.scope.contains(url) {
            return Vec::new();
        }
        let plain = self.scope.page_url(url);
        let mut twin = plain.clone();
        match plain.path().strip_suffix("/index.html") {
            Some(folder) => twin.set_path(&format!("{folder}/")),
            None if plain.path().ends_with('/') => {
                twin.set_path(&format!("{}index.html", plain.path()))
            }
            None => return vec![plain],
        }
        vec![plain, twin]
    }
}
