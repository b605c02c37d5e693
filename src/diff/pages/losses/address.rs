//! An address that no longer leads to its content. Nothing guesses that a deletion was meant: the team accepts it.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::Loss;
use super::blocks::{FEW_PAGES, Holders};
use crate::checks::Item;
use crate::checks::pages::PREREQUISITE;
use crate::diff::pages::subject::SharedPage;
use crate::diff::pair::Pair;
use crate::score::pages::{JudgedPage, JudgedPages, PageKind};
use crate::site::{Cite, PageId, Place, path_of};

/// Lists of pages by tag, by date or by their number come and go with their items.
pub(super) static LIST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)/(?:tags?|categor(?:y|ies)|archives?|authors?)[/.]|/page/?\d+/?$|[?&]page=\d|/(?:19|20)\d\d(?:/\d\d){0,2}/?$").expect("the pattern is valid")
});

pub(super) struct Addresses<'a> {
    old: &'a JudgedPages,
    /// The pages that only the new recording has, by the blocks that they hold.
    newcomers: HashMap<u64, &'a JudgedPage>,
    /// How many pages newly redirect to each.
    arrivals: HashMap<&'a PageId, usize>,
    keeps_most_products: bool,
}

impl<'a> Addresses<'a> {
    pub fn new(pages: Pair<&'a JudgedPages>, shared: &[SharedPage<'a>]) -> Self {
        let is_new = |page: &&JudgedPage| {
            page.has_content()
                && !pages
                    .old
                    .page(&page.id)
                    .is_some_and(JudgedPage::has_content)
        };
        let mut newcomers = HashMap::new();
        for page in pages.new.covered().filter(is_new) {
            newcomers.extend(page.summary.marks.iter().map(|mark| (mark.hash, page)));
        }
        let had_content = shared.iter().filter(|page| page.asked.old.has_content());
        let mut arrivals = HashMap::new();
        for target in had_content
            .clone()
            .filter_map(|page| page.asked.new.redirects_to.as_ref())
        {
            *arrivals.entry(target).or_default() += 1;
        }
        let products = had_content.filter(|page| page.asked.old.kind == PageKind::Product);
        let kept = products
            .clone()
            .filter(|page| page.asked.new.is_served())
            .count();
        Self {
            old: pages.old,
            newcomers,
            arrivals,
            keeps_most_products: 2 * kept >= products.count(),
        }
    }

    pub fn loss(&self, page: SharedPage<'_>, holders: &Holders) -> Option<Loss> {
        let Pair { old, new } = page.asked;
        let served = new.result(PREREQUISITE.id).filter(|_| old.is_served())?;
        let path = path_of(&old.url);
        if page.is_now_markdown() {
            let cite = Cite::new(
                page.content.new.chain.last()?,
                Place::Header("content-type".to_owned()),
            );
            return Loss::of_item(
                PREREQUISITE.id,
                Item::new(path, cite, format!("a browser gets {path} as Markdown")),
            );
        }
        let mut item = if served.points.outcome.is_failure() {
            let verdict = &served.verdict;
            let mut message = verdict.evidence.clone();
            let moved_to = self.moved_to(page.content.old, holders);
            let moved_to = moved_to.map(|page| path_of(&page.url));
            if let Some(target) = moved_to {
                message += &format!(
                    ", and its content moved to {target}; add the redirect `{path} {target} 301`"
                );
            }
            Item {
                moved_to: moved_to.map(Box::from),
                ..Item::new(path, verdict.cites.first()?.clone(), message)
            }
        } else {
            let target = new.redirects_to.as_ref().filter(|_| old.has_content())?;
            // A page may be rewritten as it moves to a new address. One that many pages lead to is an index.
            let is_others = self.old.page(target).is_some_and(JudgedPage::has_content)
                || self.arrivals[target] > FEW_PAGES;
            if !is_others || holders.is_content_at(old, page.content.new)? {
                return None;
            }
            let message = format!(
                "{path} redirects to {}, which lacks its content",
                target.as_str()
            );
            Item::new(path, Cite::new(new.chain.first()?, Place::Whole), message)
        };
        let is_withdrawn =
            old.kind == PageKind::Product && self.keeps_most_products && new.status() < Some(500);
        let is_list =
            LIST.is_match(path) && old.kind != PageKind::Product && new.status() < Some(500);
        item.is_minor = new.status() == Some(410) || is_withdrawn || is_list;
        Loss::of_item(PREREQUISITE.id, item)
    }

    fn moved_to(&self, page: &JudgedPage, holders: &Holders) -> Option<&'a JudgedPage> {
        let own = page
            .summary
            .marks
            .iter()
            .filter(|mark| !holders.is_templates(mark));
        let longest = own
            .filter(|mark| self.newcomers.contains_key(&mark.hash))
            .max_by_key(|mark| mark.size)?;
        let candidate = self.newcomers[&longest.hash];
        holders.is_content_at(page, candidate)?.then_some(candidate)
    }
}
