//! The words for pages that are no longer served.

use std::collections::HashSet;

use url::Url;

use super::moves::{Note, item_notes};
use crate::diff::Rename;
use crate::formats::prose::{count, list};
use crate::render::{sections, words};
use crate::report::FaultItem;
use crate::site::base_of;

/// What a page's spellings, its anchors and its twin have in common.
pub(super) fn address(url: &str) -> String {
    let path = words::path(url);
    let path = path.split('#').next().unwrap_or_default();
    let stem = path.trim_end_matches(".md").trim_end_matches(".html");
    stem.trim_end_matches("/index")
        .trim_end_matches('/')
        .to_owned()
}

pub(super) struct LostAddresses<'a> {
    home: &'a str,
    /// One item for each page.
    items: Vec<&'a FaultItem>,
    renames: Vec<&'a Rename>,
}

impl<'a> LostAddresses<'a> {
    pub fn new(mut items: Vec<&'a FaultItem>, renames: &'a [Rename], home: &'a str) -> Self {
        let names: HashSet<&String> = items.iter().map(|item| &item.name).collect();
        let is_own = |rename: &&Rename| rename.paths.iter().any(|path| names.contains(path));
        let renames = renames.iter().filter(is_own).collect();
        let mut seen = HashSet::new();
        items.retain(|item| seen.insert(address(&item.name)));
        Self {
            home,
            items,
            renames,
        }
    }

    fn is_renamed(&self, item: &FaultItem) -> bool {
        let mut renames = self.renames.iter();
        renames.any(|rename| rename.has(&item.name))
    }

    fn has_moved(&self, item: &FaultItem) -> bool {
        item.moved_to.is_some() || self.is_renamed(item)
    }

    /// The folder that moved, if that is all that happened.
    fn only_rename(&self) -> Option<&'a Rename> {
        let is_all = self.renames.len() == 1 && self.items.iter().all(|item| self.is_renamed(item));
        is_all.then(|| self.renames[0])
    }

    pub fn heading(&self) -> String {
        if let Some(Rename { from, to, .. }) = self.only_rename() {
            return format!("{from} moved to {to} without a redirect");
        }
        let paths: Vec<String> = self.items.iter().map(|item| item.name.clone()).collect();
        let subject = sections::subject(&paths, "page", self.home);
        match self
            .items
            .iter()
            .filter(|item| self.has_moved(item))
            .count()
        {
            moved if moved == paths.len() => format!("{subject} moved without a redirect"),
            _ if paths.len() == 1 => format!("{subject} is no longer served"),
            0 => format!("{subject} are no longer served"),
            moved => format!("{subject} are no longer served, of which {moved} moved"),
        }
    }

    pub fn notes(&self) -> Vec<Note> {
        if self.only_rename().is_some() {
            let paths: Vec<&str> = self.items.iter().map(|item| item.name.as_str()).collect();
            let pages = count(paths.len(), "page");
            return vec![format!("That breaks the addresses of {pages}: {}.", list(&paths)).into()];
        }
        let renamed = self.renames.iter().map(|rename| {
            let Rename { from, to, .. } = rename;
            format!(
                "{from} moved to {to}; add the redirect {}.",
                redirect(rename)
            )
            .into()
        });
        let others = self
            .items
            .iter()
            .copied()
            .filter(|item| !self.is_renamed(item));
        renamed.chain(item_notes(others)).collect()
    }

    /// A host's redirects have whole paths, but a generator counts an old one from the site's own root.
    pub fn without_base_path(&self) -> Option<String> {
        let base = base_of(&Url::parse(self.home).ok()?);
        let moved = self.items.iter().find(|item| self.has_moved(item))?;
        let rest = moved.name.strip_prefix(&base).filter(|_| base != "/")?;
        Some(format!(
            " There an old path leaves out `{base}`, as in `/{rest}`."
        ))
    }

    /// A fix that says more than the check's own.
    pub fn fix(&self) -> Option<String> {
        if let Some(rename) = self.only_rename() {
            return Some(format!(
                "Add the redirect {}, in `_redirects` or on your host.",
                redirect(rename)
            ));
        }
        let have_all_moved = self.items.iter().all(|item| self.has_moved(item));
        have_all_moved.then(|| "Add each redirect, in `_redirects` or on your host.".to_owned())
    }
}

/// In the syntax of `_redirects`.
fn redirect(Rename { from, to, .. }: &Rename) -> String {
    format!("`{from}* {to}:splat 301`")
}
