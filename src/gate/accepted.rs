//! The failures that a team has accepted: of a check, or of a check on some pages.

use std::collections::BTreeMap;

use url::Url;

use crate::checks::rules::{Rules, is_rule_id};
use crate::error::Result;
use crate::formats::glob::PathGlob;
use crate::report::CheckInfo;

#[derive(Default)]
pub(crate) struct Accepted<'a>(Vec<Acceptance<'a>>);

struct Acceptance<'a> {
    check: &'a str,
    /// `None` for every page.
    pages: Option<PathGlob>,
    reason: &'a str,
}

/// The check and the glob in `page.indexable /drafts/**`. A colon or an `@` may stand between them too.
pub(crate) fn split(key: &str) -> (&str, Option<&str>) {
    match key.trim().split_once([' ', ':', '@']) {
        Some((check, pages)) => (check, Some(pages.trim_start_matches([' ', ':', '@']))),
        None => (key.trim(), None),
    }
}

impl<'a> Accepted<'a> {
    /// `reasons` is keyed by a check, with or without a glob.
    pub fn parse(reasons: &'a BTreeMap<String, String>, rules: &Rules) -> Result<Self> {
        for key in reasons.keys() {
            let (check, pages) = split(key);
            if is_rule_id(check) {
                rules.find(check)?;
            } else {
                CheckInfo::find(check)?;
            }
            pages.map(str::parse::<PathGlob>).transpose()?;
        }
        Ok(Self::of(reasons))
    }

    /// For a report, in which a mistyped entry only accepts nothing.
    pub fn of(reasons: &'a BTreeMap<String, String>) -> Self {
        let parse = |(key, reason): (&'a String, &'a String)| {
            let (check, pages) = split(key);
            Some(Acceptance {
                check,
                pages: pages.map(str::parse).transpose().ok()?,
                reason,
            })
        };
        Self(reasons.iter().filter_map(parse).collect())
    }

    /// Why a failure of this check is accepted on all of these pages. With no page named, only the check as a whole
    /// can be.
    pub fn reason<S: AsRef<str>>(&self, check: &str, urls: &[S]) -> Option<&'a str> {
        let own = || self.0.iter().filter(|accepted| accepted.check == check);
        // Most checks have no entry, and then no URL needs parsing.
        own().next()?;
        let on_page = |url: &S| {
            let url = Url::parse(url.as_ref()).ok()?;
            own().find(|accepted| {
                accepted
                    .pages
                    .as_ref()
                    .is_some_and(|pages| pages.matches(&url))
            })
        };
        let on_all_pages = || {
            urls.iter()
                .map(on_page)
                .collect::<Option<Vec<_>>>()?
                .into_iter()
                .next()
        };
        own()
            .find(|accepted| accepted.pages.is_none())
            .or_else(on_all_pages)
            .map(|accepted| accepted.reason)
    }
}
