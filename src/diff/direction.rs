//! Whether a move that the site made is for the better or the worse.

use std::cmp::Ordering;

use super::MoveKind;
use super::pair::{Pair, Side};
use crate::report::State;
use crate::score::rubrics::CheckResult;
use crate::site::{Cite, Site, UnavailableKind};

/// How much of a check's subject the site leaves within an agent's reach, from least to most.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    /// A wall, an error or an earlier failure stands before it.
    Blocked,
    /// The site has no such part.
    Gone,
    Open,
}

pub(super) fn of(results: Pair<&CheckResult>, sites: Pair<&Site>) -> MoveKind {
    match compare(results, sites) {
        Ordering::Less => MoveKind::Regression,
        Ordering::Equal => MoveKind::Applicability,
        Ordering::Greater => MoveKind::Improvement,
    }
}

/// How the new result stands to the old one.
fn compare(results: Pair<&CheckResult>, sites: Pair<&Site>) -> Ordering {
    // With the product pages gone, a check on them judges home instead, which may do better.
    let has_products = sites.map(|site| site.shop.served().next().is_some());
    let with_products = if has_products.new {
        Side::New
    } else {
        Side::Old
    };
    if has_products.differs() && reads_a_product(results[with_products], sites[with_products]) {
        return has_products.new.cmp(&has_products.old);
    }
    if let (Some(old), Some(new)) = (results.old.points.earned, results.new.points.earned) {
        return new.cmp(&old);
    }
    let nothing_to_lose = results.both(|result| result.gate_guards_nothing);
    let rank = results.map(|result| {
        let reach = match reach(result) {
            Reach::Gone if nothing_to_lose => Reach::Open,
            reach => reach,
        };
        (reach, result.points.earns_bonus)
    });
    rank.new.cmp(&rank.old)
}

fn reads_a_product(result: &CheckResult, site: &Site) -> bool {
    result.verdict.every_cite().any(|cite| match cite {
        Cite::Answer(answer, _) => site
            .shop
            .served()
            .any(|product| *product.answer.key() == answer.key),
        _ => false,
    })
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
