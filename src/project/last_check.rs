//! What a check leaves for `sitetape accept`: the entries that its errors need, and those that matched nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::Url;

use super::git::Repository;
use super::local;
use crate::cassette::write_atomically;
use crate::config::SiteConfig;
use crate::error::Result;
use crate::gate::{Accepted, Assessment};
use crate::site::path_of;

/// A reviewer reads this many pages one by one. More, if they are all of a section, become its glob.
const MAX_LISTED: usize = 10;

#[derive(Deserialize, Serialize)]
pub(super) struct LastCheck {
    pub branch: Option<String>,
    /// The site was down, so its errors say nothing about a change.
    pub is_outage: bool,
    /// Keys for `accept`.
    pub needed: Vec<String>,
    pub stale: Vec<String>,
}

fn file_of(site: &SiteConfig) -> PathBuf {
    local::folder_of(site).join(format!("{}.last-check.json", local::file_stem(site)))
}

pub(super) fn branch_of(site: &SiteConfig) -> Option<String> {
    Repository::holding(&site.folder).ok()?.branch()
}

impl LastCheck {
    pub fn of(site: &SiteConfig, assessment: &Assessment) -> Self {
        let entries = &site.policy.accept;
        Self {
            branch: branch_of(site),
            is_outage: assessment.diff.as_ref().is_some_and(|diff| diff.is_outage),
            needed: needed(assessment, &Accepted::of(entries)),
            stale: if assessment.has_looked() {
                stale(assessment, entries)
            } else {
                Vec::new()
            },
        }
    }

    pub fn read(site: &SiteConfig) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(file_of(site)).ok()?).ok()
    }

    pub fn write(&self, site: &SiteConfig) -> Result<()> {
        let path = file_of(site);
        local::keep_out_of_git(&path)?;
        write_atomically(&path, &serde_json::to_vec_pretty(self).unwrap_or_default())
    }

    /// A check that ends with an error must not leave an older one's result to be accepted.
    pub fn forget(site: &SiteConfig) {
        let _ = std::fs::remove_file(file_of(site));
    }
}

fn stale(assessment: &Assessment, entries: &BTreeMap<String, String>) -> Vec<String> {
    let faults = assessment.faults();
    let is_stale = |(key, reason): &(&String, &String)| {
        let entry = BTreeMap::from([((*key).clone(), (*reason).clone())]);
        let accepted = Accepted::of(&entry);
        !faults.iter().any(|fault| {
            accepted.reason::<&str>(fault.check, &[]).is_some()
                || fault
                    .pages
                    .iter()
                    .any(|page| accepted.reason(fault.check, &[page]).is_some())
        })
    };
    entries
        .iter()
        .filter(is_stale)
        .map(|(key, _)| key.clone())
        .collect()
}

fn needed(assessment: &Assessment, accepted: &Accepted<'_>) -> Vec<String> {
    let mut whole = BTreeSet::new();
    let mut on_pages: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for fault in assessment.failing_checks() {
        if fault.pages.is_empty() {
            whole.insert(fault.check);
        }
        let open = fault
            .pages
            .iter()
            .filter(|page| accepted.reason(fault.check, &[page]).is_none());
        on_pages
            .entry(fault.check)
            .or_default()
            .extend(open.filter_map(|page| path(page)));
    }
    let pages = assessment
        .report
        .iter()
        .flat_map(|report| &report.site.pages);
    let all: BTreeSet<String> = pages.filter_map(|page| path(&page.url)).collect();
    let mut keys = Vec::new();
    for (check, paths) in on_pages {
        if whole.contains(check) {
            keys.push(check.to_owned());
        } else {
            keys.extend(
                patterns(&paths, &all)
                    .iter()
                    .map(|pattern| format!("{check} {pattern}")),
            );
        }
    }
    keys
}

/// As a person would write it, unless that would read as something else.
fn path(url: &str) -> Option<String> {
    let url = Url::parse(url).ok()?;
    let escaped = path_of(&url);
    let plain = percent_decode_str(escaped).decode_utf8().ok();
    let is_safe = |plain: &str| !plain.contains(['%', '?']) && !plain.contains(char::is_control);
    Some(
        plain
            .filter(|plain| is_safe(plain))
            .map_or_else(|| escaped.to_owned(), String::from),
    )
}

/// Patterns that match the `faulty` paths, and no other of `all`.
fn patterns(faulty: &BTreeSet<String>, all: &BTreeSet<String>) -> BTreeSet<String> {
    let mut globs: BTreeMap<&str, Option<String>> = BTreeMap::new();
    let mut patterns = BTreeSet::new();
    for path in faulty {
        let mut folders = path.match_indices('/').map(|(at, _)| &path[..=at]);
        let glob = folders.find_map(|folder| {
            globs
                .entry(folder)
                .or_insert_with(|| glob_of(folder, faulty, all))
                .clone()
        });
        patterns.insert(glob.unwrap_or_else(|| path.clone()));
    }
    patterns
}

/// `None` unless many pages are under the folder, and all are at fault. Its own page may be well.
fn glob_of(folder: &str, faulty: &BTreeSet<String>, all: &BTreeSet<String>) -> Option<String> {
    let under = |paths: &BTreeSet<String>| -> Vec<String> {
        let from = paths.range::<str, _>((Bound::Excluded(folder), Bound::Unbounded));
        from.take_while(|path| path.starts_with(folder))
            .cloned()
            .collect()
    };
    let pages = under(faulty);
    if pages.len() <= MAX_LISTED || !under(all).iter().all(|path| faulty.contains(path)) {
        return None;
    }
    let is_own_well = [folder, folder.trim_end_matches('/')]
        .iter()
        .any(|own| all.contains(*own) && !faulty.contains(*own));
    let is_flat = pages
        .iter()
        .all(|path| !path[folder.len()..].trim_end_matches('/').contains('/'));
    let stars = match (is_own_well, is_flat) {
        (false, _) => "**",
        (true, true) => "*",
        (true, false) => "*/**",
    };
    Some(format!("{folder}{stars}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_large_section_that_is_all_at_fault_becomes_a_glob() {
        let section =
            |name: &'static str, pages| (0..pages).map(move |page| format!("/{name}/{page}/"));
        let faulty: BTreeSet<_> = section("old", 11)
            .chain(section("docs", 11))
            .chain(section("jobs", 2))
            .collect();
        let all = faulty.iter().cloned().chain(section("docs", 12)).collect();
        let expected = section("docs", 11)
            .chain(section("jobs", 2))
            .chain(["/old/**".to_owned()]);
        assert_eq!(patterns(&faulty, &all), expected.collect());

        let faulty: BTreeSet<_> = section("old", 11).collect();
        let all = faulty.iter().cloned().chain(["/old/".to_owned()]).collect();
        assert_eq!(Vec::from_iter(patterns(&faulty, &all)), ["/old/*"]);
    }
}
