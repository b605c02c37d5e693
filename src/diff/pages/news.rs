//! What a diff tells of pages beside their moves: changed products, new pages, and changes that moved nothing.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::blame::{PageCauses, QuietPart};
use super::signature::{PageCause, Signature};
use super::{PageMove, RecordedSide, SharedPage};
use crate::cassette::PageLimit;
use crate::diff::pair::Pair;
use crate::diff::{Move, ProductChange, ProductField, QuietChange, quiet};
use crate::formats::prose::{count, list};
use crate::report::{Product, State};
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

/// Whether the recording looked for pages beyond the rubrics' sample.
fn has_crawl(side: &RecordedSide<'_>) -> bool {
    side.cassette
        .meta
        .crawl
        .as_ref()
        .is_some_and(|crawl| crawl.options.limit != PageLimit::Count(0))
}

/// One entry for each template that gained pages. A page that a sample merely didn't reach before is not new.
pub(super) fn new_pages(
    sides: Pair<RecordedSide<'_>>,
    shared: &[SharedPage<'_>],
) -> Vec<QuietChange> {
    let Pair { old, new } = sides.map(|side| side.pages);
    let moved_to: HashSet<&PageId> = shared.iter().map(|page| &page.content.new.id).collect();
    let old_knew_all = has_crawl(&sides.old) && old.unrecorded.is_empty();
    let is_edited = sides.map(|side| &side.cassette.meta.edits).differs();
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
        page.is_served()
            && page.redirects_to.is_none()
            && !was_known
            && (old_knew_all || is_edited || is_newly_listed(&page.id))
    };
    let mut by_template: BTreeMap<&str, Vec<&JudgedPage>> = BTreeMap::new();
    for page in new.covered().filter(is_new) {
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

pub(super) fn warnings<'m>(
    sides: Pair<RecordedSide<'_>>,
    moves: impl Iterator<Item = &'m PageMove<'m>>,
) -> Vec<String> {
    let Pair { old, new } = sides.map(|side| side.pages);
    let mut warnings = Vec::new();
    let unasked = old
        .covered()
        .filter(|page| page.is_served() && new.page(&page.id).is_none());
    let unasked: Vec<&str> = unasked.map(|page| path_of(&page.url)).collect();
    if has_crawl(&sides.old) && !unasked.is_empty() {
        warnings.push(format!(
            "The later recording didn't ask for {} of the earlier one: {}. Record with --like to compare them all.",
            count(unasked.len(), "page"),
            list(&unasked)
        ));
    }
    let states = |moved: &PageMove<'_>| moved.results.map(|result| result.state);
    let was_undecided = Pair {
        old: State::Inconclusive,
        new: State::Fail,
    };
    let failing: BTreeSet<&str> = moves
        .filter(|moved| states(moved) == was_undecided)
        .map(PageMove::id)
        .collect();
    if !failing.is_empty() {
        let ids = list(&Vec::from_iter(failing));
        warnings.push(format!(
            "These checks fail on pages where the earlier recording couldn't decide them: {ids}."
        ));
    }
    warnings
}

/// Each quiet change once, with the URLs that have it, in the order of their first pages.
pub(super) fn by_change(
    shared: &[SharedPage<'_>],
    explained: Vec<PageCauses>,
) -> Vec<(PageCause, Vec<String>)> {
    let strict_counts = pages_with(&explained, |part| Some(&part.found.signature));
    let loose_counts = pages_with(&explained, |part| part.beside_a_cause.as_ref());
    let mut places: HashMap<Signature, usize> = HashMap::new();
    let mut changes: Vec<(PageCause, Vec<String>)> = Vec::new();
    for (page, causes) in shared.iter().zip(explained) {
        let url = page.content.new.url.to_string();
        for QuietPart {
            found,
            beside_a_cause,
        } in causes.quiet
        {
            let loose = beside_a_cause
                .filter(|loose| strict_counts[&found.signature] == 1 && loose_counts[loose] > 1);
            let place = *places
                .entry(loose.unwrap_or_else(|| found.signature.clone()))
                .or_insert(changes.len());
            match changes.get_mut(place) {
                Some((_, urls)) if urls.last() == Some(&url) => {}
                Some((_, urls)) => urls.push(url.clone()),
                None => changes.push((found, vec![url.clone()])),
            }
        }
    }
    changes
}

/// On how many pages each signature stands.
fn pages_with(
    explained: &[PageCauses],
    signature_of: fn(&QuietPart) -> Option<&Signature>,
) -> HashMap<Signature, usize> {
    let mut counts = HashMap::new();
    for page in explained {
        let signatures: HashSet<&Signature> = page.quiet.iter().filter_map(signature_of).collect();
        for signature in signatures {
            *counts.entry(signature.clone()).or_default() += 1;
        }
    }
    counts
}

pub(super) fn add_quiet(
    quiet: &mut Vec<QuietChange>,
    mut changes: Vec<(PageCause, Vec<String>)>,
    moves: &[Move],
    is_sampled: impl Fn(&str) -> bool,
) {
    // Only the page's own experiments know which of its changes caused its moves.
    let moved: HashSet<&String> = moves.iter().flat_map(|moved| &moved.urls).collect();
    let is_told_by_sample = |url: &String| is_sampled(url) && !moved.contains(url);
    changes.retain(|(found, urls)| urls.len() > 1 || !is_told_by_sample(&found.cause.url));
    quiet.retain(|change| !moved.contains(&change.url));
    let told = quiet::told_by(moves);
    let mut of_pages = HashSet::new();
    changes.retain(|(PageCause { cause, .. }, _)| {
        let essence = quiet::essence(&cause.removed, &cause.added);
        let is_news = !told.contains(&essence);
        of_pages.extend(is_news.then_some(essence));
        is_news
    });
    let of_sample = std::mem::take(quiet);
    let (shared, single): (Vec<_>, Vec<_>) =
        changes.into_iter().partition(|(_, urls)| urls.len() > 1);
    quiet.extend(
        shared
            .into_iter()
            .map(|(PageCause { cause, .. }, urls)| QuietChange {
                url: cause.url,
                summary: format!("{} pages, e.g. {}", urls.len(), cause.summary),
                removed: cause.removed,
                added: cause.added,
                urls,
                is_edit: true,
            }),
    );
    for of_page in single.chunk_by(|(_, urls), (_, next)| urls == next) {
        let causes: Vec<_> = of_page
            .iter()
            .map(|(found, _)| found.cause.clone())
            .collect();
        quiet.push(QuietChange {
            urls: of_page[0].1.clone(),
            ..quiet::entry(&causes, true)
        });
    }
    // What the sample shares with other pages is told once, with them.
    let own = of_sample
        .into_iter()
        .filter(|change| !of_pages.contains(&quiet::essence(&change.removed, &change.added)));
    quiet.splice(0..0, own);
}
