//! The changes that moved no check.

use std::collections::HashSet;

use super::changes::Change;
use super::{Cause, Move, QuietChange, noise};
use crate::formats::prose::count;

/// One entry for each URL with changes that caused nothing, holding all of them. A change that many share is listed once.
pub(super) fn list(changes: &[Change], moves: &[Move]) -> Vec<QuietChange> {
    let causes: Vec<&Cause> = moves.iter().flat_map(|moved| &moved.causes).collect();
    let mut told_edits = told_by(moves);
    let mut told_wholes: HashSet<_> = causes.iter().map(|cause| cause.summary.clone()).collect();
    let mut by_url: Vec<(Vec<Cause>, bool)> = Vec::new();
    for change in changes.iter().filter(|change| !change.is_coverage()) {
        let is_edit = matches!(change, Change::Edited(_));
        for cause in change.causes() {
            let is_new = if is_edit {
                told_edits.insert(essence(&cause.removed, &cause.added))
            } else {
                told_wholes.insert(cause.summary.clone())
            };
            // Changes come in the order of their URLs.
            match by_url.last_mut() {
                _ if !is_new => {}
                Some((own, has_edit)) if own[0].url == cause.url => {
                    own.push(cause);
                    *has_edit |= is_edit;
                }
                _ => by_url.push((vec![cause], is_edit)),
            }
        }
    }
    by_url
        .iter()
        .map(|(causes, is_edit)| entry(causes, *is_edit))
        .collect()
}

/// What a change removed and added, without noise. Two changes with one essence are told once.
pub(super) fn essence(removed: &str, added: &str) -> (String, String) {
    (noise::mask(removed), noise::mask(added))
}

/// The essence of each cause that the moves quote.
pub(super) fn told_by(moves: &[Move]) -> HashSet<(String, String)> {
    let causes = moves.iter().flat_map(|moved| &moved.causes);
    causes
        .map(|cause| essence(&cause.removed, &cause.added))
        .collect()
}

pub(super) fn entry(causes: &[Cause], is_edit: bool) -> QuietChange {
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
    }
}
