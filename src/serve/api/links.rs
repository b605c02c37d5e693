//! The addresses of the server's pages, and the links between them.

use std::sync::Arc;

use url::form_urlencoded::Serializer;

use super::folder::{ScanFile, ScanFolder};
use crate::PageLimit;
use crate::render::Tone;
use crate::render::navigation::{NavLink, Navigation};

fn address(path: &str, query: &[(&str, &str)]) -> String {
    let query = Serializer::new(String::new()).extend_pairs(query).finish();
    format!("{path}?{query}")
}

impl ScanFile {
    /// Names it among the scans of all hosts.
    pub fn id(&self) -> String {
        format!("{}/{}", self.host(), self.name)
    }

    fn link(&self, route: &str, query: (&str, &str)) -> String {
        address(&format!("/{route}/{}.html", self.host()), &[query])
    }

    pub fn report_link(&self) -> String {
        self.link("report", ("at", &self.name))
    }

    pub fn diff_link(&self) -> String {
        self.link("diff", ("at", &self.name))
    }

    pub fn history_link(&self) -> String {
        self.link("history", ("url", self.url.as_str()))
    }

    pub fn rescan_link(&self) -> String {
        let pages = self.pages.to_string();
        address(
            "/scan",
            &[
                ("url", self.url.as_str()),
                ("pages", &pages),
                ("fresh", "1"),
            ],
        )
    }
}

/// The header of a page about this scan: its own links, and then those that every such page has.
fn around(file: &ScanFile, own: impl IntoIterator<Item = NavLink>) -> Navigation {
    let mut links = vec![NavLink::new("All sites", "/")];
    links.extend(own);
    links.extend([
        NavLink::new("History", file.history_link()),
        NavLink::new("Compare", address("/compare", &[("new", &file.id())])),
        NavLink::new("Scan again", file.rescan_link()),
    ]);
    Navigation {
        home: Some("/".to_owned()),
        links,
        ..Navigation::default()
    }
}

pub(super) fn of_report(folder: &ScanFolder, file: &ScanFile) -> Navigation {
    let changes = folder
        .before(file)
        .map(|_| NavLink::new("What changed", file.diff_link()));
    let latest = folder.find(file.host(), None, Some(&file.url)).ok();
    let newer = latest.filter(|latest| latest.name != file.name);
    let newer = newer.map(|latest| NavLink::new("Latest report", latest.report_link()));
    let form = address("/", &[("url", file.url.as_str()), ("pages", "all")]);
    Navigation {
        worse: (folder.change_of(file))
            .filter(|change| change.tone == Tone::Bad)
            .map(|change| NavLink::new(change.headline, file.diff_link())),
        fuller_scan: (file.pages != PageLimit::All).then(|| NavLink::new("Scan every page", form)),
        ..around(file, changes.into_iter().chain(newer))
    }
}

pub(super) fn of_diff(old: &ScanFile, new: &ScanFile) -> Navigation {
    around(
        new,
        [
            NavLink::new("Earlier report", old.report_link()),
            NavLink::new("Later report", new.report_link()),
        ],
    )
}

/// `files` are the history's steps, which end with `latest`. `earlier` is the scan before the first of them.
pub(super) fn of_history(
    files: &[Arc<ScanFile>],
    earlier: Option<&ScanFile>,
    latest: &ScanFile,
) -> Navigation {
    let of_step = |(index, file): (usize, &Arc<ScanFile>)| {
        let has_diff = index > 0 || earlier.is_some();
        let changes = has_diff.then(|| NavLink::new("The whole diff", file.diff_link()));
        let report = NavLink::new("Report", file.report_link());
        [report].into_iter().chain(changes).collect()
    };
    Navigation {
        steps: files.iter().enumerate().map(of_step).collect(),
        ..around(
            latest,
            earlier.map(|file| {
                NavLink::new("Earlier scans", file.link("history", ("at", &file.name)))
            }),
        )
    }
}
