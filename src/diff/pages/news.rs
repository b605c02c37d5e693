//! What a diff tells of pages beside their moves: changed products, and new pages.

use std::collections::{BTreeMap, HashSet};

use super::{Recordings, SharedPage};
use crate::diff::pair::Pair;
use crate::diff::{ProductChange, ProductField, QuietChange};
use crate::formats::prose::{count, list};
use crate::report::Product;
use crate::score::pages::JudgedPage;
use crate::site::{PageId, path_of};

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

/// One entry for each template that gained pages. A page that a sample merely didn't reach before is not new.
pub(super) fn new_pages(
    recordings: &Recordings<'_>,
    shared: &[SharedPage<'_>],
) -> Vec<QuietChange> {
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
    let entry = |(template, pages): (&str, Vec<&JudgedPage>)| {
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
        }
    };
    by_template.into_iter().map(entry).collect()
}
