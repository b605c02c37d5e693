//! A diff as a page.

use askama::Template;

use super::account::Account;
use super::reading::Readings;
use crate::diff::{Diff, Snapshot};
use crate::formats::prose::count;
use crate::render::html::{page, time_in_words};
use crate::render::navigation::Navigation;
use crate::render::words;

const NOTES_SHOWN: usize = 12;

#[derive(Template)]
#[template(path = "diff.html")]
struct DiffPage<'a> {
    navigation: &'a Navigation,
    diff: &'a Diff,
}

/// Each event with its items, its bytes and its checks. A history and an assessment show it too.
#[derive(Template)]
#[template(path = "events.html")]
pub(in crate::render) struct Events<'a> {
    accounts: Vec<Account<'a>>,
}

impl<'a> Events<'a> {
    pub fn of(diff: &'a Diff) -> Self {
        Self {
            accounts: diff.events().into_iter().map(Account::of).collect(),
        }
    }
}

/// All that follows the verdict: the events, the readings, the news and the scores.
#[derive(Template)]
#[template(path = "changes.html")]
pub(in crate::render) struct Changes<'a> {
    diff: &'a Diff,
    readings: Vec<Readings>,
}

impl<'a> Changes<'a> {
    pub fn of(diff: &'a Diff) -> Self {
        let readings = diff.changed_pages.iter().filter_map(Readings::of).collect();
        Self { diff, readings }
    }
}

impl Snapshot {
    fn dated(&self) -> String {
        let time = time_in_words(&self.recorded_at);
        match &self.label {
            Some(label) => format!("{label} ({time})"),
            None => time,
        }
    }
}

impl Diff {
    /// The diff as one HTML file that needs no network.
    pub fn to_html(&self) -> String {
        self.to_html_with(&Navigation::default())
    }

    pub(crate) fn to_html_with(&self, navigation: &Navigation) -> String {
        page(&DiffPage {
            navigation,
            diff: self,
        })
    }
}
