//! What a diff should say of an edited cassette.

use std::collections::BTreeSet;

use url::Url;

use super::pair::Pair;
use crate::formats::prose::list;
use crate::score::Judged;
use crate::site::PageId;

/// Warns of URLs that a cassette's edits lead to and nobody recorded, and of new ones that no check reads.
pub(super) fn warnings(judged: Pair<&Judged>) -> Vec<String> {
    let (original, edited) = (&judged.old.cassette, &judged.new.cassette);
    if edited.meta.edits == original.meta.edits {
        return Vec::new();
    }
    let Pair {
        old: before,
        new: after,
    } = judged.map(|side| &side.asked);
    let missed: BTreeSet<&str> = after
        .difference(before)
        .filter(|key| edited.answer(key).is_none())
        .map(|key| key.url.as_str())
        .collect();
    let is_page = |url: &Url| judged.new.pages().page(&PageId::of(url)).is_some();
    let is_unread = |url: &&Url| {
        !is_page(url)
            && !after
                .iter()
                .chain(original.exchanges.keys())
                .any(|key| key.url == **url)
    };
    let unread: BTreeSet<&str> = edited
        .exchanges
        .keys()
        .map(|key| &key.url)
        .filter(is_unread)
        .map(Url::as_str)
        .collect();
    let warnings = [
        (
            missed,
            "The edits lead to URLs that were not recorded, so what depends on them is inconclusive",
            "Put them too, or record again",
        ),
        (
            unread,
            "No check asks for these",
            "Check the path, or link to it",
        ),
    ];
    let warn = |(urls, problem, next): (BTreeSet<&str>, _, _)| {
        (!urls.is_empty()).then(|| format!("{problem}: {}. {next}.", list(&Vec::from_iter(urls))))
    };
    warnings.into_iter().filter_map(warn).collect()
}
