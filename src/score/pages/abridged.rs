//! Keeping a large site's results small.
//!
//! Of a result that is not at fault, a report shows only the first page of its row, and a diff only those that moved.
//! So the other pages keep its state alone, in one value that they share. Recordings that are compared also share the
//! faults, blocks, links and anchors that they have in common. A page is judged again when more is needed.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::{JudgedPage, JudgedPages, PageKind};
use crate::checks::Verdict;
use crate::checks::pages::PREREQUISITE;
use crate::formats::{FastMap, FastSet};
use crate::report::{CheckId, State};
use crate::score::advice;
use crate::score::results::{CheckResult, Results};
use crate::site::{PageId, UnavailableKind};

/// All that an abridged result tells, and the kind of its page, by which a template may yet be split.
type RowKey = (CheckId, State, Option<UnavailableKind>, PageKind);

struct Row {
    first: PageId,
    /// What its other pages keep.
    abridged: Arc<CheckResult>,
}

#[derive(Default)]
pub(super) struct Abridger {
    /// The rows that the pages so far would have in a report, by template.
    rows: HashMap<String, FastMap<RowKey, Row>>,
    /// One dead link in a menu is an item on every page.
    item_names: Mutex<FastSet<Arc<str>>>,
}

impl Abridger {
    /// Notes the rows that this page is the first of, and abridges it.
    pub fn add(&mut self, page: &mut JudgedPage) {
        let rows = self.rows.entry(page.template.clone()).or_default();
        for result in page.results.iter().filter(|result| is_plain(result)) {
            let row = rows
                .entry(row_key(result, page.kind))
                .or_insert_with(|| Row {
                    first: page.id.clone(),
                    abridged: Arc::new(abridged(result)),
                });
            if page.id < row.first {
                row.first = page.id.clone();
            }
        }
        self.abridge(page);
    }

    /// Abridges those of the page's results that are not at fault, and whose row has an earlier page.
    pub fn abridge(&self, page: &mut JudgedPage) {
        let Some(rows) = self.rows.get(&page.template) else {
            return;
        };
        for result in page.results.0.iter_mut().filter(|result| is_plain(result)) {
            let row = rows.get(&row_key(result, page.kind));
            if let Some(row) = row.filter(|row| row.first < page.id) {
                *result = Arc::clone(&row.abridged);
            }
        }
    }

    pub fn share_item_names(&self, page: &mut JudgedPage) {
        let mut names = (self.item_names.lock()).unwrap_or_else(PoisonError::into_inner);
        // A verdict that is shared has been here before.
        let own_results = page.results.0.iter_mut().filter_map(Arc::get_mut);
        let own_verdicts = own_results.filter_map(|result| Arc::get_mut(&mut result.verdict));
        for item in own_verdicts.flat_map(|verdict| &mut verdict.items) {
            match names.get(&item.name) {
                Some(known) => item.name = Arc::clone(known),
                None => drop(names.insert(Arc::clone(&item.name))),
            }
        }
    }
}

fn row_key(result: &CheckResult, kind: PageKind) -> RowKey {
    let unavailable = result.verdict.unavailable;
    (result.id.clone(), result.state(), unavailable, kind)
}

/// Whether it can be abridged. One that is past a limit can't, since the page might be within it when it is judged alone.
fn is_plain(result: &CheckResult) -> bool {
    let verdict = &result.verdict;
    !result.is_abridged
        && !matches!(verdict.state, State::Fail | State::Partial)
        && verdict.items.is_empty()
        && !verdict.is_unreadable
}

fn abridged(result: &CheckResult) -> CheckResult {
    let verdict = Verdict {
        state: result.state(),
        unavailable: result.verdict.unavailable,
        evidence: advice::title(&result.id).to_owned(),
        ..Verdict::citing([])
    };
    CheckResult {
        verdict: Arc::new(verdict),
        is_abridged: true,
        ..result.clone()
    }
}

impl JudgedPage {
    /// Gives up its own copy of whatever another recording's page has too. An edit leaves most of that as it was.
    pub(super) fn share_with(&mut self, other: &Self) {
        self.borrow_faults_of(other);
        self.summary.marks.share_with(&other.summary.marks);
        if self.links == other.links {
            self.links = Arc::clone(&other.links);
        }
        if let (Some(own), Some(theirs)) = (&mut self.anchors, &other.anchors) {
            Arc::make_mut(own).share_with(theirs);
        }
    }

    /// Where the other page has the same fault, with the same items, that verdict stands for this one's.
    fn borrow_faults_of(&mut self, other: &Self) {
        // A diff quotes why a page is not served, without a move.
        let results = self.results.0.iter_mut();
        for result in results.filter(|result| result.id != PREREQUISITE.id) {
            if let Some(theirs) = other.results.get(&result.id, result.target)
                && is_same_fault(&result.verdict, &theirs.verdict)
            {
                let own = Arc::make_mut(result);
                own.verdict = Arc::clone(&theirs.verdict);
                own.is_abridged = true;
            }
        }
    }
}

fn is_same_fault(one: &Verdict, other: &Verdict) -> bool {
    let names = one.items.iter().map(|item| &item.name);
    matches!(one.state, State::Fail | State::Partial)
        && (one.state, one.unavailable) == (other.state, other.unavailable)
        && names.eq(other.items.iter().map(|item| &item.name))
}

impl JudgedPages {
    /// Gives these results of a page their words and their places. It is judged again only if one lacks them.
    pub fn restore<'a>(
        &self,
        page: &JudgedPage,
        results: impl IntoIterator<Item = &'a mut Arc<CheckResult>>,
    ) {
        let mut again: Option<Results> = None;
        for result in results.into_iter().filter(|result| result.is_abridged) {
            let again = again.get_or_insert_with(|| self.results_of(&self.cassette, &page.url));
            // The state that was counted stands, whatever has been learned of the site since.
            let whole = again.get_shared(&result.id, result.target);
            if let Some(whole) = whole.filter(|whole| whole.points == result.points) {
                *result = Arc::clone(whole);
            }
        }
    }

    /// A row's first page is known for sure only at the end: the one that seemed to be may be another page's second
    /// spelling, or have another state now.
    pub(super) fn restore_first_of_each_row(&mut self) {
        let mut rows = FastSet::default();
        let mut restored = Vec::new();
        let pages = self.pages.iter().enumerate();
        for (number, page) in pages.filter(|(_, page)| page.duplicate_of.is_none()) {
            let is_covered = page.kind != PageKind::NoPage;
            let mut lacking = Vec::new();
            for result in page.results.iter() {
                let is_first =
                    rows.insert((&page.template, is_covered, &result.id, result.state()));
                if is_first && result.is_abridged {
                    lacking.push(&result.id);
                }
            }
            if !lacking.is_empty() {
                let mut results = page.results.clone();
                let own = results.0.iter_mut();
                self.restore(page, own.filter(|result| lacking.contains(&&result.id)));
                restored.push((number, results));
            }
        }
        for (number, results) in restored {
            self.pages[number].results = results;
        }
    }
}
