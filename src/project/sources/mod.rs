//! The place to edit: from a fault in a served page to a line of the repository, with no knowledge of the generator.
//!
//! The suspects are the files that the change touched. `pages` tells which page each of them makes, which clears those
//! of other pages, and `search` weighs the rest. A source is left out rather than guessed.

mod changes;
mod links;
mod pages;
mod search;
mod words;

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::Path;

use self::search::{Fault, Search};
use super::git::Repository;
use crate::Cassette;
use crate::checks::pages::anchors::ANCHORS;
use crate::checks::pages::content::{CONTENT, TEXT};
use crate::checks::pages::links::{LINKS, LLMS_LINKS};
use crate::diff::{Cause, Diff, Move, MoveKind};

/// No report shows more, and each takes a search.
const MAX_CAUSES: usize = 500;
const MAX_ITEMS: usize = 200;

/// Gives the causes and dead links of each regression their source, if it can be told. The first cassette is of `commit`,
/// and the second of the working tree. `built` is the folder that a build writes, from the repository's root.
pub(super) fn add(
    diff: &mut Diff,
    cassettes: [&Cassette; 2],
    repository: &Repository,
    commit: &str,
    built: Option<&Path>,
) {
    let Some(files) = changes::since(repository, commit, built) else {
        return;
    };
    let search = Search::new(files, cassettes);
    let regressions: Vec<Move> = diff.regressions().cloned().collect();
    let all_files = LazyCell::new(|| links::Files::of(repository, built));
    let mut causes_left = MAX_CAUSES;
    let mut items_left = MAX_ITEMS;
    let mut moves: Vec<&mut Move> = diff
        .moves
        .iter_mut()
        .filter(|moved| moved.kind == MoveKind::Regression)
        .collect();
    moves.sort_by_key(|moved| moved.severity);
    for moved in moves {
        let searched = moved.causes.len().min(causes_left);
        causes_left -= searched;
        for number in 0..searched {
            let cause = &moved.causes[number];
            let mut alike = Vec::from_iter(
                regressions
                    .iter()
                    .filter(|other| has_same_cause(other, moved, cause)),
            );
            // Each page loses words of its own, so one template's fault looks different on each.
            if alike
                .iter()
                .any(|other| other.id == CONTENT.id || other.id == TEXT.id)
            {
                alike.extend(regressions.iter().filter(|other| other.id == CONTENT.id));
            }
            let source = search.source_of(&Fault {
                url: &cause.url,
                removed: &cause.removed,
                added: &cause.added,
                checks: alike.iter().map(|other| &*other.id).collect(),
                pages: pages_of(alike.iter().filter(|other| is_in_its_pages(other))),
                dependents: pages_of(alike.iter().filter(|other| !is_in_its_pages(other))),
                is_in_siblings_too: moved.on_new_pages
                    && regressions
                        .iter()
                        .any(|other| !other.on_new_pages && other.id == moved.id),
            });
            moved.causes[number].source = source;
        }
        // Any other item that holds a link, such as a lost paragraph, is not about it.
        if ![LINKS.id, ANCHORS.id, LLMS_LINKS.id].contains(&&*moved.id) {
            continue;
        }
        let searched = moved.items.len().min(items_left);
        items_left -= searched;
        for item in &mut moved.items[..searched] {
            let Some(quoted) = &item.at.excerpt else {
                continue;
            };
            item.source = links::target(quoted).and_then(|target| {
                let changed = search.line_with_link(&item.at.url, &target);
                changed.or_else(|| all_files.line_with_link(&item.at.url, &target))
            });
        }
    }
}

/// Whether the change is in the pages that moved, and not in something that they link to or are listed in.
fn is_in_its_pages(moved: &Move) -> bool {
    let changed = moved.causes.first().map(|cause| pages::page_of(&cause.url));
    moved
        .urls
        .iter()
        .any(|url| Some(pages::page_of(url)) == changed)
}

fn pages_of<'a>(moves: impl Iterator<Item = &'a &'a Move>) -> HashSet<String> {
    moves
        .flat_map(|moved| &moved.urls)
        .map(|url| pages::page_of(url))
        .collect()
}

/// One edit of a template moves several checks, on the pages of several templates.
fn has_same_cause(other: &Move, moved: &Move, cause: &Cause) -> bool {
    let is_quoted = |own: &Cause| {
        own.url == cause.url && own.removed == cause.removed && own.added == cause.added
    };
    let is_same_check = other.id == moved.id && other.severity == moved.severity;
    other.causes.iter().any(is_quoted)
        || (is_same_check && other.cause_signature == moved.cause_signature)
}
