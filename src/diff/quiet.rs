//! The changes that moved no check.

use std::collections::HashSet;

use super::changes::Change;
use super::{Move, QuietChange, noise};
use crate::formats::prose::count;

/// One entry for each URL that changed and caused nothing. A change that many share is listed once.
pub(super) fn list(changes: &[Change], moves: &[Move]) -> Vec<QuietChange> {
    let causes = || moves.iter().flat_map(|moved| &moved.causes);
    let mut urls: HashSet<String> = causes().map(|cause| cause.url.clone()).collect();
    let mut told: HashSet<(String, String)> = causes()
        .map(|cause| (noise::mask(&cause.removed), noise::mask(&cause.added)))
        .collect();
    let mut quiet = Vec::new();
    for change in changes.iter().filter(|change| !change.is_coverage()) {
        let mut untold = change.causes();
        untold.retain(|cause| {
            !urls.contains(&cause.url)
                && (told.insert((noise::mask(&cause.removed), noise::mask(&cause.added)))
                    || matches!(change, Change::Replaced(_)))
        });
        if let Some(first) = untold.first() {
            urls.insert(first.url.clone());
            let more = if untold.len() > 1 {
                format!(", with {}", count(untold.len() - 1, "more change"))
            } else {
                String::new()
            };
            quiet.push(QuietChange {
                url: first.url.clone(),
                summary: format!("{}{more}", first.summary),
                removed: first.removed.clone(),
                added: first.added.clone(),
                is_edit: matches!(change, Change::Edited(_)),
            });
        }
    }
    quiet
}
