//! Pages that moved together, because their folder has a new name.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::types::{Move, Rename};
use crate::checks::pages::PREREQUISITE;
use crate::score::pages::JudgedPages;
use crate::site::path_of;

pub(super) fn find(moves: &[Move], new: &JudgedPages) -> Vec<Rename> {
    let lost = moves.iter().filter(|moved| moved.id == PREREQUISITE.id);
    let items = lost.flat_map(|moved| &moved.items);
    let mut moved_pages: BTreeMap<(&str, &str), usize> = BTreeMap::new();
    for item in items.clone() {
        if let Some(folders) = (item.moved_to.as_ref()).and_then(|to| folders(&item.name, to)) {
            *moved_pages.entry(folders).or_default() += 1;
        }
    }
    moved_pages.retain(|_, pages| *pages > 1);
    if moved_pages.is_empty() {
        return Vec::new();
    }
    let served: HashSet<&str> = (new.covered().filter(|page| page.is_served()))
        .map(|page| path_of(&page.url))
        .collect();
    let gone: BTreeSet<&str> = items.map(|item| item.name.as_str()).collect();
    let rename = |(from, to): (&str, &str)| {
        // A page may be too short to be recognised, and still have moved with its folder.
        let has_moved = |path: &&&str| {
            let new_path = path.strip_prefix(from).map(|rest| format!("{to}{rest}"));
            new_path.is_some_and(|path| served.contains(&*path) || served.contains(&*(path + "/")))
        };
        Rename {
            from: from.to_owned(),
            to: to.to_owned(),
            paths: gone
                .iter()
                .filter(has_moved)
                .map(ToString::to_string)
                .collect(),
        }
    };
    // On some hosts a redirect for the whole folder would also take the pages that are still in it.
    let is_emptied = |(from, _): &(&str, &str)| !served.iter().any(|path| path.starts_with(from));
    moved_pages
        .into_keys()
        .filter(is_emptied)
        .map(rename)
        .collect()
}

/// The two paths without the segments that both end in. `None` if they end differently.
fn folders<'a>(from: &'a str, to: &'a str) -> Option<(&'a str, &'a str)> {
    let segments = |path: &'a str| path.trim_end_matches('/').split_inclusive('/').rev();
    let shared = segments(from).zip(segments(to));
    let shared = shared.take_while(|(old, new)| old == new && *old != "/");
    let length: usize = shared.map(|(segment, _)| segment.len()).sum();
    let folder = |path: &'a str| &path[..path.trim_end_matches('/').len() - length];
    (length > 0).then(|| (folder(from), folder(to)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_folder_is_what_comes_before_the_shared_segments() {
        for (from, to, folders) in [
            ("/docs/a/b/", "/guides/a/b/", Some(("/docs/", "/guides/"))),
            ("/docs/a", "/a/", Some(("/docs/", "/"))),
            ("/v1/api/é", "/v2/api/é", Some(("/v1/", "/v2/"))),
            ("/docs/batching/", "/docs/batches/", None),
            ("/", "/home/", None),
        ] {
            assert_eq!(super::folders(from, to), folders, "{from}");
        }
    }
}
