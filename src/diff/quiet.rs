//! The changes that moved no check. A change that many responses share is told once.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::changes::Change;
use super::edited::{Edited, Part};
use super::signature::Signature;
use super::{Cause, Move, PageEdit, QuietChange, noise};
use crate::cassette::{Agent, Key};
use crate::checks::pages::content::CONTENT;
use crate::formats::prose::count;

/// A real change of one page that caused nothing.
pub(super) struct QuietPart {
    cause: Cause,
    signature: Signature,
    /// A looser signature, for a change beside a cause. Such a change is mostly the rest of the same edit to a template.
    beside_a_cause: Option<Signature>,
}

impl QuietPart {
    pub fn of(edited: &Edited, part: &Part, is_beside_a_cause: bool) -> Self {
        Self {
            cause: edited.cause(part),
            signature: Signature::of_change(edited, part),
            beside_a_cause: is_beside_a_cause.then(|| Signature::of_cause(edited, part)),
        }
    }
}

/// What a change removed and added, without noise.
fn gist(cause: &Cause) -> (String, String) {
    (noise::mask(&cause.removed), noise::mask(&cause.added))
}

/// The changes of files come first, then those that pages share, and then each page's own.
pub(super) fn list(
    of_rubrics: &[Arc<Change>],
    of_pages: Vec<(String, Vec<QuietPart>)>,
    moves: &[Move],
) -> Vec<QuietChange> {
    let causes: Vec<&Cause> = moves.iter().flat_map(|moved| &moved.causes).collect();
    let told: HashSet<_> = causes.iter().map(|cause| gist(cause)).collect();
    let pages: HashMap<&str, &[QuietPart]> = of_pages
        .iter()
        .map(|(url, parts)| (url.as_str(), &parts[..]))
        .collect();

    // The rubrics read some pages too, and as other clients. What those share with the page is told with the page.
    let mut told_of_files = told.clone();
    let urls = of_rubrics
        .iter()
        .filter_map(|change| change.key())
        .map(|key| key.url.as_str());
    let parts = urls.filter_map(|url| pages.get(url)).copied().flatten();
    told_of_files.extend(parts.map(|part| gist(&part.cause)));
    let moved: HashSet<&str> = moves
        .iter()
        .flat_map(|moved| &moved.urls)
        .map(String::as_str)
        .collect();
    let is_a_pages = |change: &Change| {
        change.key().is_some_and(|key| {
            let is_visit =
                *key == Key::get(Agent::Browser, key.url.clone()) && change.as_edit().is_some();
            moved.contains(key.url.as_str()) || (is_visit && pages.contains_key(key.url.as_str()))
        })
    };
    let of_files = of_rubrics
        .iter()
        .filter(|change| !change.is_coverage() && !is_a_pages(change));
    let mut quiet = by_url(of_files, &causes, told_of_files);

    let mut changes = by_signature(of_pages);
    changes.retain(|(cause, _)| !told.contains(&gist(cause)));
    let (shared, single): (Vec<_>, Vec<_>) =
        changes.into_iter().partition(|(_, urls)| urls.len() > 1);
    let gists: HashSet<_> = shared
        .iter()
        .chain(&single)
        .map(|(cause, _)| gist(cause))
        .collect();
    quiet.retain(|change| {
        !gists.contains(&(noise::mask(&change.removed), noise::mask(&change.added)))
    });
    quiet.extend(shared.into_iter().map(|(cause, urls)| QuietChange {
        summary: format!("{} pages, e.g. {}", urls.len(), cause.summary),
        urls,
        ..entry(&[cause], true)
    }));
    for of_page in single.chunk_by(|(_, urls), (_, next)| urls == next) {
        let causes: Vec<_> = of_page.iter().map(|(cause, _)| cause.clone()).collect();
        quiet.push(QuietChange {
            urls: of_page[0].1.clone(),
            ..entry(&causes, true)
        });
    }
    quiet
}

/// Marks what the pages' edits and losses tell already: the pages' own changes, and the copies of those in twins and
/// in llms-full.txt. It also marks the changes of markup alone, and gives the number of pages that have those.
pub(super) fn mark_as_told(
    quiet: &mut [QuietChange],
    edits: &[PageEdit],
    with_same_text: &HashSet<String>,
    moves: &[Move],
) -> usize {
    let lost = moves
        .iter()
        .filter(|moved| moved.id == CONTENT.id)
        .flat_map(|moved| &moved.urls);
    let edited: HashSet<&String> = edits.iter().map(|edit| &edit.url).chain(lost).collect();
    let is_copy =
        |url: &str| url.ends_with(".md") || (url.contains("/llms-") && url.ends_with(".txt"));
    let has_new_pages = quiet
        .iter()
        .any(|change| !change.is_edit && !change.urls.is_empty());
    let mut with_other_markup = HashSet::new();
    for change in quiet.iter_mut().filter(|change| change.is_edit) {
        if is_copy(&change.url) {
            change.is_told = !edited.is_empty() || has_new_pages;
        } else if !change.urls.is_empty() {
            change.is_told = change
                .urls
                .iter()
                .all(|url| edited.contains(url) || with_same_text.contains(url));
            with_other_markup.extend(
                change
                    .urls
                    .iter()
                    .filter(|url| change.is_told && !edited.contains(url))
                    .cloned(),
            );
        }
    }
    with_other_markup.len()
}

/// One entry for each URL, with those of its changes that are not told yet.
fn by_url<'a>(
    changes: impl Iterator<Item = &'a Arc<Change>>,
    causes: &[&Cause],
    mut told_edits: HashSet<(String, String)>,
) -> Vec<QuietChange> {
    let mut told_wholes: HashSet<_> = causes.iter().map(|cause| cause.summary.clone()).collect();
    let mut untold: Vec<(Cause, bool)> = Vec::new();
    for change in changes {
        let is_edit = change.as_edit().is_some();
        let mut own = change.causes();
        own.retain(|cause| {
            if is_edit {
                told_edits.insert(gist(cause))
            } else {
                told_wholes.insert(cause.summary.clone())
            }
        });
        untold.extend(own.into_iter().map(|cause| (cause, is_edit)));
    }
    // Changes come in the order of their URLs.
    let of_url = |own: &[(Cause, bool)]| {
        let causes: Vec<_> = own.iter().map(|(cause, _)| cause.clone()).collect();
        entry(&causes, own.iter().any(|(_, is_edit)| *is_edit))
    };
    untold
        .chunk_by(|(cause, _), (next, _)| cause.url == next.url)
        .map(of_url)
        .collect()
}

/// Each change once, with the URLs that have it, in the order of their first pages.
fn by_signature(pages: Vec<(String, Vec<QuietPart>)>) -> Vec<(Cause, Vec<String>)> {
    let pages_with = |signature_of: fn(&QuietPart) -> Option<&Signature>| {
        let mut counts: HashMap<Signature, usize> = HashMap::new();
        for (_, parts) in &pages {
            for signature in parts
                .iter()
                .filter_map(signature_of)
                .collect::<HashSet<_>>()
            {
                *counts.entry(signature.clone()).or_default() += 1;
            }
        }
        counts
    };
    let strict_counts = pages_with(|part| Some(&part.signature));
    let loose_counts = pages_with(|part| part.beside_a_cause.as_ref());
    let mut places: HashMap<Signature, usize> = HashMap::new();
    let mut changes: Vec<(Cause, Vec<String>)> = Vec::new();
    for (url, parts) in pages {
        for part in parts {
            let is_alone = strict_counts[&part.signature] == 1;
            let loose = part
                .beside_a_cause
                .filter(|loose| is_alone && loose_counts[loose] > 1);
            let place = *places
                .entry(loose.unwrap_or(part.signature))
                .or_insert(changes.len());
            match changes.get_mut(place) {
                Some((_, urls)) if urls.last() == Some(&url) => {}
                Some((_, urls)) => urls.push(url.clone()),
                None => changes.push((part.cause, vec![url.clone()])),
            }
        }
    }
    changes
}

fn entry(causes: &[Cause], is_edit: bool) -> QuietChange {
    let joined = |side: fn(&Cause) -> &str| {
        let texts = causes.iter().map(side).filter(|text| !text.is_empty());
        texts.collect::<Vec<_>>().join("\n")
    };
    let summary = match causes {
        [first, rest @ ..] if is_edit && !rest.is_empty() => {
            format!(
                "{}, with {}",
                first.summary,
                count(rest.len(), "more change")
            )
        }
        _ => joined(|cause| &cause.summary).replace('\n', "; "),
    };
    QuietChange {
        url: causes[0].url.clone(),
        summary,
        removed: joined(|cause| &cause.removed),
        added: joined(|cause| &cause.added),
        urls: Vec::new(),
        is_edit,
        is_told: false,
    }
}
