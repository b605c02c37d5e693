//! Links that switch a visitor's currency or language. A shop keeps that in its session, so after one of them a page's
//! answer would depend on the order of the requests.

use std::collections::HashSet;

use url::Url;

use super::{Link, Page};
use crate::cassette::CrawlRecord;
use crate::formats::{currency, has_fragment, has_word};
use crate::site::extract::route::is_same_route;

/// A parameter that links to this many other pages carry is the visit's present setting.
const MIN_CARRIERS: usize = 3;

fn names_a_setting(name: &str) -> bool {
    has_fragment(
        name,
        &["currenc", "language", "setlang", "locale", "___store"],
    ) || has_word(name, &["lang", "lng", "cur", "curr"])
}

fn is_currency(value: &str) -> bool {
    currency::is_iso_code(value) && !currency::is_also_a_word(value)
}

/// The pages of a recording that may be switches. Only the releases that didn't note who set the limit followed any.
pub(crate) fn followed_switches(record: &CrawlRecord) -> HashSet<&Url> {
    let pages = record
        .pages
        .iter()
        .filter(|_| record.options.limit_source.is_none());
    let has_setting = |url: &&Url| url.query_pairs().any(|(name, _)| names_a_setting(&name));
    pages.filter(has_setting).collect()
}

impl Link {
    pub(super) fn switches_a_setting(&self, page: &Page) -> bool {
        let is_switch = |name: &str, value: &str| {
            names_a_setting(name) || (is_currency(value) && is_same_route(&self.url, &page.url))
        };
        (self.url.query_pairs())
            .any(|(name, value)| is_switch(&name, &value) && !self.is_present(page, &name, &value))
            || self.is_switch_by_path()
    }

    /// Whether the page is in this currency or language already.
    fn is_present(&self, page: &Page, name: &str, value: &str) -> bool {
        let carries = |url: &Url| (url.query_pairs()).any(|own| own.0 == name && own.1 == value);
        let others = page.links().iter();
        let mut carriers =
            others.filter(|it| carries(&it.url) && !is_same_route(&it.url, &self.url));
        let language = |tag: &str| tag.split(['-', '_']).next().map(str::to_ascii_lowercase);
        carries(&page.url)
            || page.lang().and_then(language) == language(value)
            || carriers.nth(MIN_CARRIERS - 1).is_some()
    }

    /// As in `/currency/switch/EUR` or `/set-language/de`. A manual's `/change-language` names no value.
    fn is_switch_by_path(&self) -> bool {
        let path = self.url.path().trim_end_matches('/');
        let last = path.rsplit('/').next().unwrap_or_default();
        let has_verb =
            || has_fragment(path, &["switch", "change", "/set"]) && !path.contains("/settings");
        let has_value =
            || self.url.query().is_some() || last.split('-').all(|part| part.len() <= 3);
        names_a_setting(path) && (is_currency(last) || (has_verb() && has_value()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn switches(links: &str) -> Vec<bool> {
        let anchor = |href| format!("<a href='{href}'>x</a>");
        let page = Page::of(&String::from_iter(links.split(' ').map(anchor)));
        Vec::from_iter(
            page.links()
                .iter()
                .map(|link| link.switches_a_setting(&page)),
        )
    }

    #[test]
    fn a_switch_is_told_from_a_page() {
        let commands = "?set_currency=EUR /?rt=home&currency=GBP ?x=CHF ?lang=de ?SubmitCurrency=1&id_currency=2 \
            /directory/currency/switch/currency/EUR/ /set-language/de /changecurrency/2?back=/";
        assert_eq!(switches(commands), [true; 8]);
        let pages = "/de/tea /docs/change-language /languages/go ?page=2 /rates?from=EUR";
        assert_eq!(switches(pages), [false; 5]);
    }

    #[test]
    fn the_setting_that_every_link_carries_is_no_switch() {
        let links = "/a?language=en /b?language=en /c?language=en /d?language=en /a?language=de";
        assert_eq!(switches(links), [false, false, false, false, true]);
    }
}
