//! Naming pages as a team does: by the folder that they are in, whatever its language or version.

use std::collections::HashMap;

use crate::checks::pages::PREREQUISITE;
use crate::formats::prose::count;
use crate::report::{PageReport, Report, State};
use crate::site::extract::template::named_folders;

use super::words;

/// A folder with more pages than this, and most of the site's, is told by the folders in it.
const LARGE_SECTION: usize = 20;
/// A folder in it needs this many pages to be a section.
const LEAST_PAGES: usize = 3;

/// The targets of dead links are no pages, so they stand apart.
pub(super) const NOT_SERVED: &str = "addresses that are not served";

fn is_served(page: &PageReport) -> bool {
    page.checks.get(PREREQUISITE.id) != Some(&State::Fail)
}

/// A report's pages by section, such as `/docs/api/`. `/fr/docs/v2/api/` is in that too.
pub(super) struct Sections<'a> {
    of_url: HashMap<&'a str, String>,
    sizes: HashMap<String, usize>,
}

impl<'a> Sections<'a> {
    pub fn of(report: &'a Report) -> Self {
        let pages = &report.site.pages;
        let home = format!("{}/_", words::path(&report.ari.url).trim_end_matches('/'));
        let base = named_folders(&home).len();
        let paths: Vec<String> = pages.iter().map(|page| words::path(&page.url)).collect();
        let mut held: HashMap<Vec<&str>, usize> = HashMap::new();
        let served = pages.iter().zip(&paths).filter(|(page, _)| is_served(page));
        for folders in served.map(|(_, path)| named_folders(path)) {
            for depth in base + 1..=folders.len().min(base + 2) {
                *held.entry(folders[..depth].to_vec()).or_default() += 1;
            }
        }
        let name = |page: &PageReport, path: &str| {
            // A folder's own page belongs to it.
            let as_folder = format!(
                "{}/_",
                path.trim_end_matches("index.html").trim_end_matches('/')
            );
            let folders = named_folders(&as_folder);
            let held_by = |depth: usize| {
                (folders.get(..depth))
                    .and_then(|folders| held.get(folders))
                    .copied()
                    .unwrap_or(0)
            };
            let is_large = held_by(base + 1) > LARGE_SECTION.max(report.site.recorded / 2);
            let depth = if is_large && held_by(base + 2) >= LEAST_PAGES {
                base + 2
            } else {
                base + 1
            };
            if page.template.contains('?') {
                page.template.clone()
            } else if held_by(depth) > 0 {
                format!("/{}/", folders[..depth].join("/"))
            } else {
                // Where all URLs are flat, the template says what kind of page it is.
                let kind = page
                    .template
                    .find(' ')
                    .map_or("", |space| &page.template[space..]);
                format!("the top level{kind}")
            }
        };
        let mut sections = Self {
            of_url: HashMap::new(),
            sizes: HashMap::new(),
        };
        for (page, path) in pages.iter().zip(&paths) {
            let name = if is_served(page) {
                name(page, path)
            } else {
                NOT_SERVED.to_owned()
            };
            *sections.sizes.entry(name.clone()).or_default() += 1;
            sections.of_url.insert(&page.url, name);
        }
        sections
    }

    /// A file that a rule names is a section by itself.
    pub fn name(&self, url: &str) -> String {
        self.of_url
            .get(url)
            .cloned()
            .unwrap_or_else(|| words::path(url))
    }

    pub fn size(&self, name: &str) -> usize {
        self.sizes.get(name).copied().unwrap_or(0)
    }

    pub fn count(&self) -> usize {
        self.sizes.keys().filter(|name| *name != NOT_SERVED).count()
    }
}

/// One page by its path, and several by their number and their folder, as in `37 pages in /docs/`.
pub(super) fn subject(paths: &[String], noun: &str, home: &str) -> String {
    let home = words::path(home);
    match paths {
        [only] if *only == home => "the home page".to_owned(),
        [only] => only.clone(),
        _ => {
            let folder = shared_folder(paths, folders).filter(|folder| !home.starts_with(folder));
            let folder = folder.or_else(|| {
                shared_folder(paths, named_folders).filter(|folder| !home.starts_with(folder))
            });
            let place = folder.map(|folder| format!(" in {folder}"));
            count(paths.len(), noun) + &place.unwrap_or_default()
        }
    }
}

fn folders(path: &str) -> Vec<&str> {
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    folder.split('/').skip(1).collect()
}

fn shared_folder(paths: &[String], folders_of: fn(&str) -> Vec<&str>) -> Option<String> {
    let shared = paths
        .iter()
        .map(|path| folders_of(path))
        .reduce(|mut shared, own| {
            shared.truncate(shared.iter().zip(&own).take_while(|(a, b)| a == b).count());
            shared
        })?;
    (!shared.is_empty()).then(|| format!("/{}/", shared.join("/")))
}
