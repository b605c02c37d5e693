//! What a diff tells of pages beside their moves: changed products, new pages, and edits.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Recordings, SharedPage};
use crate::cassette::Exchange;
use crate::diff::pair::Pair;
use crate::diff::{PageEdit, ProductChange, ProductField, QuietChange, hunks};
use crate::formats::prose::{count, list};
use crate::report::Product;
use crate::score::pages::JudgedPage;
use crate::site::reading::describe;
use crate::site::{Answer, PageId, path_of};

pub(super) fn product_changes(page: &SharedPage<'_>) -> Vec<ProductChange> {
    let Pair {
        old: Some(old),
        new: Some(new),
    } = page.content.map(|page| page.product.as_deref())
    else {
        return Vec::new();
    };
    let fields = |product: &Product| {
        [
            (ProductField::Name, product.name.clone()),
            (ProductField::Price, product.price.clone()),
            (ProductField::Currency, product.currency.clone()),
            (
                ProductField::Availability,
                product
                    .availability
                    .map(|stock| serde_json::json!(stock))
                    .and_then(|name| Some(name.as_str()?.to_owned())),
            ),
        ]
    };
    let changed = fields(old)
        .into_iter()
        .zip(fields(new))
        .filter(|(before, after)| page.is_compared() && before != after);
    changed
        .map(|((field, before), (_, after))| ProductChange {
            url: new.url.clone(),
            field,
            before,
            after,
        })
        .collect()
}

/// The pages that are new, by template. A page that a sample merely didn't reach before is not.
pub(super) fn new_pages<'a>(
    recordings: &Recordings<'a>,
    shared: &[SharedPage<'_>],
) -> BTreeMap<&'a str, Vec<&'a JudgedPage>> {
    let Pair { old, new } = recordings.pages;
    let moved_to: HashSet<&PageId> = shared.iter().map(|page| &page.content.new.id).collect();
    let old_knew_all = old.is_crawl && old.unrecorded.is_empty();
    let is_edited = recordings
        .cassettes
        .map(|cassette| &cassette.meta.edits)
        .differs();
    let is_newly_listed = |id: &PageId| match (&old.site.sitemaps, &new.site.sitemaps) {
        (Ok(old), Ok(new)) => {
            old.unread.is_none() && !old.entries.contains_key(id) && new.entries.contains_key(id)
        }
        _ => false,
    };
    let is_new = |page: &&JudgedPage| {
        let was_known = old.page(&page.id).is_some()
            || old.unrecorded.contains_key(&page.id)
            || moved_to.contains(&page.id);
        page.has_content() && !was_known && (old_knew_all || is_edited || is_newly_listed(&page.id))
    };
    let mut by_template: BTreeMap<&str, Vec<&JudgedPage>> = BTreeMap::new();
    for page in new.distinct().filter(is_new) {
        by_template.entry(&page.template).or_default().push(page);
    }
    by_template
}

pub(super) fn of_new_pages(template: &str, pages: &[&JudgedPage]) -> QuietChange {
    let paths: Vec<&str> = pages.iter().map(|page| path_of(&page.url)).collect();
    QuietChange {
        url: pages[0].url.to_string(),
        summary: format!(
            "{template} has {}: {}",
            count(pages.len(), "new page"),
            list(&paths)
        ),
        removed: String::new(),
        added: String::new(),
        urls: pages.iter().map(|page| page.url.to_string()).collect(),
        is_edit: false,
        is_told: false,
    }
}

/// The pages whose reading changed, from the most changed.
pub(super) fn edits<'a>(pages: impl Iterator<Item = Pair<&'a JudgedPage>>) -> Vec<PageEdit> {
    /// Quoting takes a parse of both sides, and a deploy may edit every page.
    const QUOTED: usize = 50;
    let changed_bytes = |page: &Pair<&JudgedPage>| {
        let marks = page.map(|side| {
            side.summary
                .marks
                .iter()
                .map(|mark| (mark.hash, mark.size))
                .collect::<HashSet<_>>()
        });
        marks
            .old
            .symmetric_difference(&marks.new)
            .map(|(_, size)| u64::from(*size))
            .sum::<u64>()
    };
    let mut pages = Vec::from_iter(pages);
    pages.sort_by_cached_key(|page| std::cmp::Reverse(changed_bytes(page)));
    let edit = |(place, page): (usize, &Pair<&JudgedPage>)| {
        let mut edit = PageEdit {
            url: page.new.url.to_string(),
            summary: path_of(&page.new.url).to_owned(),
            removed: String::new(),
            added: String::new(),
        };
        if place < QUOTED
            && let Some(answers) = page.map(JudgedPage::answer).transpose()
        {
            quote(&mut edit, answers.as_ref());
        }
        edit
    };
    pages.par_iter().enumerate().map(edit).collect()
}

/// The answers of the first few pages that lost content, and then of the most edited.
pub(super) fn changed_answers<'a>(
    lost: impl Iterator<Item = &'a SharedPage<'a>>,
    edits: &[PageEdit],
    shared: &'a [SharedPage<'a>],
) -> Vec<Pair<Arc<Exchange>>> {
    const KEPT: usize = 10;
    let page_of = |edit: &PageEdit| {
        let mut pages = shared.iter();
        pages.find(|page| page.content.new.url.as_str() == edit.url)
    };
    let edited = edits.iter().take(KEPT).filter_map(page_of);
    let answers = |page: &SharedPage<'_>| {
        let answers = page.content.map(|side| side.chain.last().cloned());
        answers.transpose()
    };
    lost.take(KEPT).chain(edited).filter_map(answers).collect()
}

fn quote(edit: &mut PageEdit, answers: Pair<&Answer>) {
    let texts = answers.map(|answer| {
        answer
            .reading()
            .content()
            .map(|block| &block.text)
            .collect::<HashSet<_>>()
    });
    let own = Pair::from_fn(|side| {
        let blocks = answers[side].reading().content();
        blocks
            .filter(|block| !texts[side.other()].contains(&block.text))
            .collect::<Vec<_>>()
    });
    let Pair { old, new } = own.as_ref().map(|blocks| describe(blocks));
    edit.summary += &match (&old[..], &new[..]) {
        ("", "") => " has its blocks in another order".to_owned(),
        (lost, "") => format!(" lost {lost}"),
        ("", gained) => format!(" gained {gained}"),
        (old, new) if old == new => format!(" changed {old}"),
        (old, new) => format!(" has {new} in place of {old}"),
    };
    let joined = own.map(|blocks| {
        blocks
            .iter()
            .map(|block| &*block.text)
            .collect::<Vec<_>>()
            .join("\n")
    });
    (edit.removed, edit.added) = hunks::quote(&joined.old, &joined.new);
}
