//! Which moves make one event. An event stands once, however many checks and pages it moved.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::addresses::address;
pub(in crate::render) use super::moves::Standing;
use super::moves::{Note, item_notes};
use crate::checks::pages::PREREQUISITE;
use crate::checks::pages::anchors::ANCHORS;
use crate::checks::pages::content::{CONTENT, TEXT};
use crate::checks::pages::links::LINKS;
use crate::checks::render::SSR_INNER;
use crate::diff::{Cause, Diff, Move};
use crate::render::words;
use crate::report::FaultItem;
use crate::score::advice;

pub(in crate::render) struct Event<'a> {
    pub diff: &'a Diff,
    /// The first one leads: the event has its standing, its name and its fix.
    pub moves: Vec<&'a Move>,
    /// The addresses that are no longer served, if that is the event.
    gone: HashSet<String>,
    /// Those that lost content, if that is the event.
    emptied: HashSet<String>,
}

impl Diff {
    /// Errors come first, then warnings, what was accepted, and the rest. Of each, the costliest comes first.
    pub(in crate::render) fn events(&self) -> Vec<Event<'_>> {
        let mut moves: Vec<&Move> = self.told_moves().collect();
        // A check with no fix of its own only passes on another's fault, so it shouldn't lead.
        let rank = |moved: &Move| {
            (
                moved.standing(),
                moved.caption.fix.is_none(),
                advice::gravity(&moved.id),
            )
        };
        moves.sort_by(|a, b| {
            let by_points = b.points.abs().total_cmp(&a.points.abs());
            rank(a)
                .cmp(&rank(b))
                .then(by_points)
                .then(b.urls.len().cmp(&a.urls.len()))
        });
        let mut events: Vec<Event<'_>> = Vec::new();
        for moved in moves {
            let place = events.iter().position(|event| event.takes(moved));
            let place = place.unwrap_or_else(|| {
                events.push(Event::new(self));
                events.len() - 1
            });
            events[place].add(moved);
        }
        events.sort_by(|a, b| {
            (a.standing().cmp(&b.standing())).then(b.weight().total_cmp(&a.weight()))
        });
        events
    }
}

impl<'a> Event<'a> {
    pub fn new(diff: &'a Diff) -> Self {
        Self {
            diff,
            moves: Vec::new(),
            gone: HashSet::new(),
            emptied: HashSet::new(),
        }
    }

    pub fn lead(&self) -> &'a Move {
        self.moves[0]
    }

    pub fn standing(&self) -> Standing {
        self.lead().standing()
    }

    /// The moves that tell what happened. The others follow from that.
    pub(super) fn leading(&self) -> impl Iterator<Item = &'a Move> + Clone {
        let moves = self.moves.iter().copied();
        moves.filter(|moved| self.is_like_lead(moved))
    }

    /// The paths of the pages that it happened to.
    pub fn paths(&self) -> Vec<String> {
        let urls = self.leading().flat_map(|moved| &moved.urls);
        let paths: IndexSet<String> = urls.map(|url| words::path(url)).collect();
        paths.into_iter().collect()
    }

    /// Pages that changed in the same way need one example, though each template's move quotes its own.
    pub(super) fn examples(&self) -> impl Iterator<Item = &'a Move> {
        let mut seen = HashSet::new();
        self.leading()
            .filter(move |moved| seen.insert(&moved.cause_signature))
    }

    pub fn causes(&self) -> Vec<&'a Cause> {
        self.examples().flat_map(|moved| &moved.causes).collect()
    }

    /// The items of the checks that follow the lead, such as each link to a page that is gone.
    pub fn other_notes(&self) -> Vec<Note> {
        let others = self.moves.iter().filter(|moved| !self.is_like_lead(moved));
        item_notes(others.flat_map(|moved| &moved.items))
    }

    /// What those checks quote besides.
    pub fn other_causes(&self) -> Vec<&'a Cause> {
        let mut causes = self.causes();
        let of_lead = causes.len();
        let mut signatures = HashSet::new();
        let others = self.moves.iter().filter(|moved| {
            !self.is_like_lead(moved)
                && (moved.template.is_none() || signatures.insert(&moved.cause_signature))
        });
        for cause in others.flat_map(|moved| &moved.causes) {
            if !causes.contains(&cause) {
                causes.push(cause);
            }
        }
        causes.split_off(of_lead)
    }

    /// The checks that moved as the event did, each once.
    pub fn check_ids(&self) -> Vec<&str> {
        let is_alike = |moved: &&&Move| moved.kind == self.lead().kind;
        let ids: IndexSet<_> = self
            .moves
            .iter()
            .filter(is_alike)
            .map(|moved| &*moved.id)
            .collect();
        ids.into_iter().collect()
    }

    /// A row for each check and change of state.
    pub fn distinct_moves(&self) -> Vec<&'a Move> {
        let mut seen = HashSet::new();
        let moves = self.moves.iter().copied();
        moves
            .filter(|moved| seen.insert((moved.name(), moved.states(), moved.effect())))
            .collect()
    }

    /// The points that it cost, or for an event that is no regression, that it moved.
    fn weight(&self) -> f64 {
        let points = self.moves.iter().map(|moved| moved.points);
        if self.standing().is_regression() {
            -points.map(|points| points.min(0.0)).sum::<f64>()
        } else {
            points.sum::<f64>().abs()
        }
    }

    pub fn add(&mut self, moved: &'a Move) {
        self.moves.push(moved);
        if moved.id == PREREQUISITE.id && self.is_like_lead(moved) {
            self.gone.extend(moved.urls.iter().map(|url| address(url)));
        } else if moved.id == CONTENT.id && self.lead().id == CONTENT.id {
            self.emptied
                .extend(moved.urls.iter().map(|url| address(url)));
        }
    }

    /// A folder's move is one event, even on the pages where it only warns.
    fn is_like_lead(&self, moved: &Move) -> bool {
        self.is_of_leads_check(moved)
            && (moved.standing() == self.standing()
                || (self.is_renamed(moved) && self.moves.iter().any(|own| self.is_renamed(own))))
    }

    fn is_renamed(&self, moved: &Move) -> bool {
        let renames = &self.diff.renames;
        (moved.items.first())
            .is_some_and(|item| renames.iter().any(|rename| rename.has(&item.name)))
    }

    fn is_of_leads_check(&self, moved: &Move) -> bool {
        let lead = self.lead();
        moved.id == lead.id
            && moved.kind == lead.kind
            && moved.caption.accepted == lead.caption.accepted
    }

    fn takes(&self, moved: &Move) -> bool {
        let is_regression = moved.standing().is_regression();
        if is_regression && moved.caption.accepted != self.lead().caption.accepted {
            return false;
        }
        let is_same_harm =
            moved.template.is_some() && (self.is_like_lead(moved) || self.is_repeated_by(moved));
        if self.diff.is_outage || is_same_harm || self.follows_from_lost_pages(moved) {
            return true;
        }
        // One edit may add a dead link and do other harm too, and each then needs its own fix.
        let is_of_links = moved.id == LINKS.id || self.lead().id == LINKS.id;
        if is_of_links && is_regression && moved.template.is_some() {
            return false;
        }
        self.moves.iter().any(|other| share_a_cause(other, moved))
    }

    /// Whether a warning only repeats this error, as on a page for printing that holds a copy of every other.
    fn is_repeated_by(&self, moved: &Move) -> bool {
        // The copy of a page has that page's anchors as its own.
        fn fault(item: &FaultItem) -> &str {
            item.name
                .split_once('#')
                .map_or(&item.message, |(_, anchor)| anchor)
        }
        if !self.is_of_leads_check(moved) || moved.standing() != Standing::Warning {
            return false;
        }
        let told: HashSet<&str> = self
            .leading()
            .flat_map(|own| &own.items)
            .map(fault)
            .collect();
        let repeated = moved.items.iter().filter(|item| told.contains(fault(item)));
        // A copy loses what the pages lose, and there may be too much of that to list.
        repeated.count() == moved.items.len() || moved.id == CONTENT.id
    }

    /// Whether the move is only about the pages that are gone, as the links to them are, or about what others lost.
    fn follows_from_lost_pages(&self, moved: &Move) -> bool {
        // A page with less on it may also pass a check, such as that of its size.
        let reads_content = [TEXT.id, ANCHORS.id, SSR_INNER.id]
            .iter()
            .any(|id| moved.id == *id)
            || moved.standing() == Standing::Better;
        self.standing().is_regression()
            && (is_about(&self.gone, moved) || (reads_content && is_about(&self.emptied, moved)))
    }
}

fn is_about(addresses: &HashSet<String>, moved: &Move) -> bool {
    // A link may add a query of its own.
    let is_among = |url: &str| {
        let mut spellings = std::iter::once(url).chain(url.split('?').next());
        spellings.any(|url| addresses.contains(&address(url)))
    };
    if addresses.is_empty() {
        false
    } else if moved.items.is_empty() {
        moved.causes.iter().any(|cause| is_among(&cause.url))
    } else {
        moved.items.iter().all(|item| is_among(&item.name))
    }
}

fn share_a_cause(one: &Move, other: &Move) -> bool {
    // Moves on pages each quote their own first page, so their causes may differ and still be alike.
    let changed_alike = one.cause_signature == other.cause_signature
        && other.urls.first().is_some_and(|url| one.urls.contains(url));
    // Each check on a file, such as llms.txt, may quote other lines of one edit.
    let are_of_site = one.template.is_none() && other.template.is_none();
    let is_same = |cause: &Cause, others: &Cause| {
        let is_file = [".txt", ".md", ".json", ".xml"]
            .iter()
            .any(|end| cause.url.ends_with(end));
        let is_of_one_change = are_of_site || cause.summary == others.summary;
        cause == others || (is_file && cause.url == others.url && is_of_one_change)
    };
    changed_alike
        || (one.causes.iter()).any(|cause| other.causes.iter().any(|others| is_same(cause, others)))
}
