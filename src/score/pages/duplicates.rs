//! Finding the addresses that are only another spelling of a recorded page, so that each page counts once.

use std::collections::HashMap;

use super::JudgedPage;
use crate::checks::pages::access::{AGENTS, INDEXABLE};
use crate::report::State;
use crate::site::{PageId, stem};

/// Sets `duplicate_of`. `/x` and `/x/` are one page if one redirects to the other, or both have one title. With
/// different queries they must have the same words too. An address that alone is `noindex` stays apart.
pub(super) fn mark_duplicates(pages: &mut [JudgedPage]) {
    let mut by_stem: HashMap<String, Vec<&mut JudgedPage>> = HashMap::new();
    for page in pages {
        by_stem
            .entry(stem(page.id.path()).to_owned())
            .or_default()
            .push(page);
    }
    for mut spellings in by_stem.into_values().filter(|pages| pages.len() > 1) {
        // The first stands for the others, so it is the one with the most checks decided.
        spellings.sort_by_key(|page| {
            let was_asked_as_agents = page
                .result(AGENTS.id)
                .is_some_and(|result| result.state() != State::NotApplicable);
            (
                page.url.query().is_some(),
                !was_asked_as_agents,
                page.id.as_str().len(),
            )
        });
        let ids = Vec::from_iter(spellings.iter().map(|page| page.id.clone()));
        let mut by_query: HashMap<_, PageId> = HashMap::new();
        let mut by_words: HashMap<_, PageId> = HashMap::new();
        for page in spellings {
            if let Some(target) = &page.redirects_to {
                page.duplicate_of = ids.contains(target).then(|| target.clone());
            } else if page.is_served() {
                let title = page.summary.title.clone();
                // Of its blocks in any order, which sorting a list doesn't change.
                let words = page
                    .summary
                    .marks
                    .iter()
                    .map(|mark| mark.hash)
                    .fold(0, u64::wrapping_add);
                let indexable = page.result(INDEXABLE.id).map(|result| result.state());
                let query = page.id.as_str()[page.id.path().len()..].to_owned();
                let first = by_words
                    .entry((title.clone(), indexable, words))
                    .or_insert(page.id.clone());
                let first = by_query
                    .entry((title, indexable, query))
                    .or_insert(first.clone());
                page.duplicate_of = (*first != page.id).then(|| first.clone());
            }
        }
    }
}
