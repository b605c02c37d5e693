//! One check's two results, on whatever subject: whether it moved, and which way.

use std::cmp::Ordering;
use std::collections::HashSet;

use super::noise::mask_opaque;
use super::pair::{Pair, Side};
use super::types::{Cause, Move, MoveKind, Severity};
use crate::checks::{Harm, Item, Verdict};
use crate::formats::prose::list;
use crate::formats::shorten;
use crate::report::{FaultItem, Rubric, State};
use crate::score::advice;
use crate::score::results::{CheckResult, Points};
use crate::site::{Cite, Parsed, UnavailableKind};

/// The search for a cause starts from this many of the new items.
const ITEMS_READ: usize = 8;

#[derive(Clone)]
pub(super) struct Compared<'a> {
    pub results: Pair<&'a CheckResult>,
    /// What is at fault now, and was not before.
    pub new_items: Vec<&'a Item>,
    pub basis: Basis,
}

/// Where two results come from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Basis {
    /// Each side was judged alone.
    BothSides,
    /// The new side lacks something that the old one had, which only comparing them shows.
    Loss,
    /// The page is new, and the old result is what its siblings have.
    NewPage,
}

/// As much of a result as an experiment must reproduce.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Standing {
    points: Points,
    new_items: usize,
}

/// How much of a check's subject the site leaves within an agent's reach, from least to most.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    /// A wall, an error or an earlier failure stands before it.
    Blocked,
    /// The site has no such part.
    Gone,
    Open,
}

/// The items that `new` has and `old` lacks.
fn added<'a>(old: &Verdict, new: &'a Verdict) -> Vec<&'a Item> {
    // The old side failed as a whole, such as for want of a twin, so it lacked each of these too.
    if old.state == State::Fail && old.items.is_empty() {
        return Vec::new();
    }
    let mut items = Vec::from_iter(&new.items);
    let known: HashSet<&str> = old.items.iter().map(|item| &*item.name).collect();
    items.retain(|item| !known.contains(&*item.name));
    if !items.is_empty() && !known.is_empty() {
        // A dead link may hold a token that differs in each recording.
        let masked: HashSet<String> = known.into_iter().map(mask_opaque).collect();
        items.retain(|item| !masked.contains(&mask_opaque(&item.name)));
    }
    items
}

impl<'a> Compared<'a> {
    pub fn new(results: Pair<&'a CheckResult>) -> Self {
        Self {
            results,
            new_items: added(&results.old.verdict, &results.new.verdict),
            basis: Basis::BothSides,
        }
    }

    pub fn id(&self) -> &'a str {
        &self.results.new.id
    }

    pub fn verdicts(&self) -> Pair<&'a Verdict> {
        self.results.map(|result| &*result.verdict)
    }

    pub fn has_moved(&self) -> bool {
        // Some requests are made for only some pages, and which ones is the recorder's choice.
        let was_not_asked = |verdict: &&Verdict| {
            verdict.state == State::NotApplicable
                && verdict.unavailable == Some(UnavailableKind::Unrecorded)
        };
        (self.results.old.points != self.results.new.points || !self.new_items.is_empty())
            && !self.verdicts().either(was_not_asked)
    }

    /// It was at fault already, and only has more items at fault.
    pub fn is_deeper_fault(&self) -> bool {
        self.results.old.points == self.results.new.points && !self.new_items.is_empty()
    }

    /// The side whose verdict has something to point at.
    pub fn faulty_side(&self) -> Side {
        if self.results.new.state() == State::Pass {
            Side::Old
        } else {
            Side::New
        }
    }

    /// The new items that its causes must account for. A trifle beside a real fault is none of them.
    pub fn gravest_items(&self) -> impl Iterator<Item = &'a Item> {
        self.new_items.iter().copied().filter(self.is_gravest())
    }

    fn is_gravest(&self) -> impl Fn(&&Item) -> bool + use<> {
        let has_only_trifles = self.new_items.iter().all(|item| item.is_minor);
        move |item| has_only_trifles || !item.is_minor
    }

    /// What one side's verdict read, but for the faults that both sides have.
    pub fn cites(&self, side: Side) -> Vec<&'a Cite> {
        match side {
            Side::New if !self.new_items.is_empty() => self
                .gravest_items()
                .take(ITEMS_READ)
                .flat_map(|item| item.cites())
                .collect(),
            Side::Old if self.is_deeper_fault() => Vec::new(),
            _ => self.verdicts()[side].every_cite().collect(),
        }
    }

    /// The same for both sides, the new one first.
    pub fn all_cites(&self) -> Vec<&'a Cite> {
        [self.cites(Side::New), self.cites(Side::Old)].concat()
    }

    pub fn standing_of(&self, result: &CheckResult) -> Standing {
        Standing {
            points: result.points,
            new_items: added(&self.results.old.verdict, &result.verdict)
                .into_iter()
                .filter(self.is_gravest())
                .count(),
        }
    }

    /// What the check and its new items say, before anything is known of the page.
    pub fn severity(&self) -> Severity {
        let is_minor = match advice::severity(self.id()) {
            _ if !self.new_items.is_empty() && self.new_items.iter().all(|item| item.is_minor) => {
                true
            }
            _ if self.basis == Basis::Loss => false,
            Harm::Warning => true,
            Harm::ErrorIfFailed => self.results.new.state() == State::Partial,
            Harm::Error | Harm::ErrorAcrossTemplate | Harm::ErrorIfHad => false,
        };
        if is_minor {
            Severity::Warning
        } else {
            Severity::Error
        }
    }

    /// Its new items, each with its place.
    pub fn quoted_items(&self, most: usize) -> Vec<FaultItem> {
        let parsed = Parsed::default();
        let quoted = |item: &&Item| item.quoted(&parsed);
        self.new_items.iter().take(most).map(quoted).collect()
    }

    pub fn to_move(&self, rubric: Rubric, kind: MoveKind, causes: Vec<Cause>) -> Move {
        let evidence = if self.is_deeper_fault() {
            let faults = Vec::from_iter(self.new_items.iter().map(|item| &item.why.message));
            format!("besides what was wrong before, {}", list(&faults))
        } else {
            self.results.new.verdict.evidence.clone()
        };
        let outcomes = self.results.map(|result| result.points.outcome);
        Move {
            evidence: shorten(&evidence, 400),
            causes,
            severity: (kind == MoveKind::Regression).then(|| self.severity()),
            ..Move::new(rubric, self.results.new.id.clone(), outcomes, kind)
        }
    }

    /// Whether it is for the better or the worse, if the site made the move.
    pub fn direction(&self) -> MoveKind {
        let earned = self.results.map(|result| result.points.earned).transpose();
        let nothing_to_lose = self.results.both(|result| result.has_nothing_to_lose);
        let rank = |result: &CheckResult| {
            let reach = match reach(result) {
                Reach::Gone if nothing_to_lose => Reach::Open,
                reach => reach,
            };
            (reach, result.points.earns_bonus)
        };
        let rungs = self.results.map(|result| result.points.rungs).transpose();
        let by_rungs = rungs.map_or(Ordering::Equal, |rungs| rungs.new.cmp(&rungs.old));
        MoveKind::of(match earned {
            _ if by_rungs == Ordering::Less => Ordering::Less,
            _ if self.is_deeper_fault() => Ordering::Less,
            Some(earned) => earned.new.cmp(&earned.old).then(by_rungs),
            None => rank(self.results.new).cmp(&rank(self.results.old)),
        })
    }
}

impl MoveKind {
    /// By how the new result stands to the old one.
    pub(super) fn of(order: Ordering) -> Self {
        match order {
            Ordering::Less => Self::Regression,
            Ordering::Equal => Self::Applicability,
            Ordering::Greater => Self::Improvement,
        }
    }
}

fn reach(result: &CheckResult) -> Reach {
    match result.verdict.unavailable {
        Some(UnavailableKind::Hidden) if result.points.outcome == State::NotApplicable.into() => {
            Reach::Gone
        }
        Some(UnavailableKind::Hidden) => Reach::Blocked,
        None if result.verdict.blocked_by.is_some() => Reach::Blocked,
        _ => Reach::Open,
    }
}
