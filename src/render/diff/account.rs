//! What is said of an event: what happened, where, and what to do. Every format shows this.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::addresses::LostAddresses;
use super::events::Event;
use super::moves::{Note, Standing, item_notes, places};
use crate::checks::pages::PREREQUISITE;
use crate::checks::pages::anchors::ANCHORS;
use crate::checks::pages::content::CONTENT;
use crate::checks::pages::links::LINKS;
use crate::diff::{Cause, Move};
use crate::formats::prose::{count, list};
use crate::render::{sections, words};
use crate::report::{FaultItem, Rubric, SourceLine};
use crate::score::advice;

/// Beside items that name the fault, a change is worth showing only if it is this small.
const SMALL_CHANGE_LINES: usize = 4;
/// Items that a finding sums up need only a few examples.
const EXAMPLES: usize = 3;

/// A check's own fix is for pages that agents should read, and not for a search page or one for printing.
const NOINDEX_FIX: &str = "None is needed for a `noindex` page.";

pub(in crate::render) struct Account<'a> {
    pub event: Event<'a>,
    /// What happened. It has no full stop.
    pub heading: String,
    /// The lines to edit in the repository.
    pub sources: Vec<&'a SourceLine>,
    /// Each finding and each item at fault.
    pub notes: Vec<Note>,
    /// How many of the notes a brief telling needs.
    pub telling_notes: usize,
    /// Whether the changed bytes say more than the notes do.
    pub needs_causes: bool,
    /// The pages that it reached, unless the notes name them.
    pub reach: Option<String>,
    /// What is said however little room there is, such as the team's reasons.
    pub remarks: Vec<String>,
    /// Our own text, with code spans.
    pub fix: Option<String>,
}

impl<'a> Account<'a> {
    pub fn of(event: Event<'a>) -> Self {
        let lead = event.lead();
        let is_fault = event.standing().is_regression();
        let items = items_page_by_page(&event);
        let fix = event.moves.iter().find_map(|moved| moved.caption.fix);
        let mut account = Self {
            heading: heading(&event),
            sources: sources(&event),
            notes: Vec::new(),
            telling_notes: usize::MAX,
            needs_causes: false,
            reach: None,
            remarks: Vec::new(),
            fix: fix.map(str::to_owned),
            event,
        };
        if is_fault && lead.id == PREREQUISITE.id && !items.is_empty() {
            account.tell_lost_addresses(items);
        } else if is_fault && lead.id == LINKS.id && !items.is_empty() {
            account.tell_dead_links(items);
        } else {
            account.tell_findings(&items);
        }
        let reasons: IndexSet<String> = account
            .event
            .moves
            .iter()
            .filter_map(|moved| Some(format!("Why: {}", moved.caption.why.as_ref()?)))
            .collect();
        account.remarks.extend(reasons);
        if account
            .event
            .leading()
            .all(|moved| moved.caption.is_on_noindex_pages)
        {
            account.fix = Some(NOINDEX_FIX.to_owned());
            account.sources.clear();
        }
        if let Some(reason) = &lead.caption.accepted {
            account
                .remarks
                .push(words::sentence(&format!("Reason: {reason}")));
            account.fix = None;
        }
        account.heading = words::capitalized_clause(&account.heading);
        account
    }

    pub fn standing(&self) -> Standing {
        self.event.standing()
    }

    fn tell_lost_addresses(&mut self, items: Vec<&'a FaultItem>) {
        let diff = self.event.diff;
        let lost = LostAddresses::new(items, &diff.renames, &diff.new.url);
        self.heading = lost.heading();
        self.notes = lost.notes();
        self.fix = lost.fix().or(self.fix.take());
        let place = (self.event.leading()).find_map(|moved| moved.caption.fix_place.as_ref());
        if let Some((fix, place)) = self.fix.as_mut().zip(place) {
            *fix += &format!(" {place}");
            fix.extend(lost.without_base_path());
        }
        let others = self
            .event
            .moves
            .iter()
            .filter(|moved| moved.id != PREREQUISITE.id);
        let links: Vec<&FaultItem> = others.flat_map(|moved| &moved.items).collect();
        if !links.is_empty() {
            self.remarks
                .push(format!("Still linked at {}.", places(&links)));
        }
    }

    fn tell_dead_links(&mut self, items: Vec<&FaultItem>) {
        self.notes = item_notes(items);
        let verb = if self.event.paths().len() == 1 {
            "has"
        } else {
            "have"
        };
        let links = count(self.notes.len(), "new dead link");
        self.heading = format!("{} {verb} {links}", subject(&self.event));
    }

    fn tell_findings(&mut self, items: &[&FaultItem]) {
        let event = &self.event;
        let lead = event.lead();
        let causes = event.causes();
        let has_bytes = |cause: &Cause| !(cause.removed.is_empty() && cause.added.is_empty());
        let lines: usize = causes
            .iter()
            .map(|cause| cause.lines(usize::MAX).len())
            .sum();
        self.needs_causes = if items.is_empty() {
            (causes.iter()).any(|cause| has_bytes(cause) || cause.summary != lead.evidence)
        } else {
            lead.id != CONTENT.id
                && lines <= SMALL_CHANGE_LINES
                && causes.iter().copied().all(has_bytes)
        };
        let items = item_notes(items.iter().copied());
        // One item, in the very bytes that the cause quotes, would only say it again.
        let is_quoted = |excerpt: &String| causes.iter().any(|cause| cause.added.contains(excerpt));
        let is_told_by_cause = self.needs_causes
            && items.len() == 1
            && items[0].excerpt.as_ref().is_some_and(is_quoted);
        let mut notes = IndexSet::new();
        if !is_told_by_cause {
            let examples = event
                .examples()
                .filter(|moved| moved.id != ANCHORS.id || moved.items.is_empty());
            notes.extend(examples.filter_map(Move::finding_beside_items));
            if !notes.is_empty() || lead.template.is_none() {
                self.telling_notes = notes.len().min(EXAMPLES) + EXAMPLES;
            }
            notes.extend(items.into_iter().map(|note| note.text));
        }
        // A team's rule always says what it found, even where one of our checks leads.
        let rules = event
            .moves
            .iter()
            .filter(|moved| moved.rubric == Rubric::Rules && moved.id != lead.id);
        self.remarks
            .extend(rules.filter_map(|moved| moved.finding()).take(EXAMPLES));
        notes.shift_remove(&words::sentence(&self.heading));
        let paths = event.paths();
        let is_named = |path: &String| notes.iter().take(2).any(|note| note.contains(path));
        if paths.len() > 1 && !paths.iter().all(is_named) {
            self.reach = Some(format!("On {}.", list(&paths)));
        }
        self.notes = notes.into_iter().map(Note::from).collect();
    }
}

fn subject(event: &Event<'_>) -> String {
    let noun = if event.leading().all(|moved| moved.on_new_pages) {
        "new page"
    } else {
        "page"
    };
    sections::subject(&event.paths(), noun, &event.diff.new.url)
}

fn heading(event: &Event<'_>) -> String {
    let lead = event.lead();
    let pages = event.paths().len();
    if event.diff.is_outage {
        return "the site is down".to_owned();
    }
    if !event.standing().is_regression() {
        let place = (pages > 0).then(|| format!(" ({})", subject(event)));
        let states = (event.standing() != Standing::Better).then(|| format!(": {}", lead.states()));
        return format!(
            "{}{}{}",
            lead.title().replace('`', ""),
            place.unwrap_or_default(),
            states.unwrap_or_default()
        );
    }
    // One page's loss is best told by what it lost.
    if pages > 1 || (pages == 1 && lead.id != CONTENT.id) {
        return format!("{} {}", subject(event), advice::page_harm(&lead.id, pages));
    }
    // The finding of a check on a list is mostly the list of its items.
    if let ([first, rest @ ..], None) = (&lead.items[..], lead.finding_beside_items()) {
        let more =
            (!rest.is_empty()).then(|| format!(", with {}", count(rest.len(), "more fault")));
        return format!("{}{}", first.message, more.unwrap_or_default());
    }
    let finding = lead
        .finding()
        .unwrap_or_else(|| format!("{}: {}", lead.title(), lead.states()));
    finding.trim_end_matches('.').to_owned()
}

/// A check that only follows the lead adds no second line of a file.
fn sources<'a>(event: &Event<'a>) -> Vec<&'a SourceLine> {
    let of_causes = |moved: &'a Move| {
        moved
            .causes
            .iter()
            .filter_map(|cause| cause.source.as_ref())
    };
    let items = event.leading().flat_map(|moved| &moved.items);
    let mut sources: IndexSet<&SourceLine> = event.leading().flat_map(of_causes).collect();
    for source in event.moves.iter().copied().flat_map(of_causes) {
        if !sources.iter().any(|own| own.file == source.file) {
            sources.insert(source);
        }
    }
    sources.extend(items.filter_map(|item| item.source.as_ref()));
    sources.into_iter().collect()
}

/// Errors come before warnings. Each page's first item comes before any page's second, so that a list that is cut
/// still names many pages.
fn items_page_by_page<'a>(event: &Event<'a>) -> Vec<&'a FaultItem> {
    let mut seen: HashMap<&str, usize> = HashMap::new();
    let mut ranked = Vec::new();
    for moved in event.leading() {
        for item in &moved.items {
            let place = seen.entry(&item.at.url).or_default();
            ranked.push(((moved.standing(), *place, moved.on_new_pages), item));
            *place += 1;
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, item)| item).collect()
}
