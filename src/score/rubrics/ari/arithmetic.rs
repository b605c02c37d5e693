//! From 120 states to a score, a grade and a level, in whole numbers.

use std::collections::BTreeMap;

use super::{AriEntry, DOMAINS, Domain, entries};
use crate::report::{Level, State};
use crate::score::results::Results;

const MAX_BONUS: u32 = 5;

/// All that the arithmetic reads of one check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mark {
    pub state: State,
    pub earns_bonus: bool,
}

/// Each check's mark, by its id.
#[derive(Clone, Debug)]
pub(crate) struct AriSheet(pub BTreeMap<&'static str, Mark>);

pub(super) fn rounded(numerator: u32, denominator: u32) -> Option<u32> {
    (2 * numerator + denominator).checked_div(2 * denominator)
}

/// The mean of the scored domains by weight, from their scores in tenths.
pub(super) fn core_of(tenths: [Option<u32>; 8]) -> Option<u32> {
    let scored = || {
        DOMAINS
            .iter()
            .zip(tenths)
            .filter_map(|(domain, tenths)| Some((domain.weight, tenths?)))
    };
    rounded(
        scored().map(|(weight, tenths)| weight * tenths).sum(),
        10 * scored().map(|(weight, _)| weight).sum::<u32>(),
    )
}

impl AriSheet {
    pub fn of(results: &Results) -> Self {
        let mark = |entry: &AriEntry| {
            let result = &results[&entry.key()];
            Mark {
                state: result.verdict.state,
                earns_bonus: result.points.earns_bonus,
            }
        };
        Self(
            entries()
                .map(|(_, entry)| (entry.check.id, mark(entry)))
                .collect(),
        )
    }

    pub fn state(&self, id: &str) -> State {
        self.0
            .get(id)
            .map_or(State::Inconclusive, |mark| mark.state)
    }

    /// The half points that a domain earned, and those that it could.
    fn tally(&self, domain: &Domain) -> (u32, u32) {
        let mut earned = 0;
        let mut possible = 0;
        for entry in domain.entries {
            if let Some(halves) = self.state(entry.check.id).half_points() {
                earned += entry.weight * halves;
                possible += entry.weight * 2;
            }
        }
        (earned, possible)
    }

    fn tallies(&self) -> [(u32, u32); 8] {
        DOMAINS.each_ref().map(|domain| self.tally(domain))
    }

    pub fn domain_tenths(&self) -> [Option<u32>; 8] {
        self.tallies()
            .map(|(earned, possible)| rounded(1000 * earned, possible))
    }

    pub fn core(&self) -> Option<u32> {
        core_of(self.domain_tenths())
    }

    pub fn signals(&self) -> u32 {
        self.0
            .values()
            .map(|mark| u32::from(mark.earns_bonus))
            .sum()
    }

    pub fn bonus(&self) -> u32 {
        self.signals().min(MAX_BONUS)
    }

    fn ceiling(&self) -> u32 {
        if self.state("add-to-cart") == State::Fail {
            99
        } else {
            100
        }
    }

    pub fn score(&self) -> Option<u32> {
        Some((self.core()? + self.bonus()).min(self.ceiling()))
    }

    /// The core with no rounding. It only shares out a change, and never decides a score.
    pub fn exact_core(&self) -> f64 {
        let scored = DOMAINS
            .iter()
            .zip(self.tallies())
            .filter(|(_, (_, possible))| *possible > 0);
        let (sum, weights) =
            scored.fold((0.0, 0), |(sum, weights), (domain, (earned, possible))| {
                (
                    sum + f64::from(100 * domain.weight * earned) / f64::from(possible),
                    weights + domain.weight,
                )
            });
        sum / f64::from(weights.max(1))
    }

    /// What the total would rise by if this check passed.
    pub fn gain(&self, id: &'static str) -> f64 {
        let total = |sheet: &Self| {
            (sheet.exact_core() + f64::from(sheet.bonus())).min(f64::from(sheet.ceiling()))
        };
        let mut fixed = self.clone();
        fixed.0.insert(
            id,
            Mark {
                state: State::Pass,
                earns_bonus: super::SIGNALS.contains(&id),
            },
        );
        total(&fixed) - total(self)
    }

    /// The share of the applicable weight that has points, in percent, rounded down so that 100 means all.
    pub fn coverage(&self) -> u32 {
        let weight = |counts: fn(State) -> bool| {
            entries()
                .filter(|(_, entry)| counts(self.state(entry.check.id)))
                .map(|(_, entry)| entry.weight)
                .sum::<u32>()
        };
        (100 * weight(|state| state.half_points().is_some()))
            .checked_div(weight(|state| state != State::NotApplicable))
            .unwrap_or(0)
    }

    /// Whether each level's own requirement is met, from L0 up.
    pub fn rungs(&self, reached_guest_checkout: bool) -> [bool; 6] {
        let earns = |id: &str| matches!(self.state(id), State::Pass | State::Partial);
        let passes = |id: &str| self.state(id) == State::Pass;
        [
            earns("robots-valid") && earns("sitemap"),
            earns("bot-policy-deliberate") && self.state("ai-search-bots") != State::Fail,
            earns("llms-conform") && (earns("md-negotiation") || earns("md-mirror")),
            ["ard", "api-catalog", "dns-aid", "link-headers"]
                .into_iter()
                .any(earns),
            ["mcp-live", "a2a-card", "public-api"]
                .into_iter()
                .any(passes),
            self.state("add-to-cart") != State::Fail
                && (reached_guest_checkout
                    || ["ucp-profile", "x402", "checkout-permalink"]
                        .into_iter()
                        .any(passes)),
        ]
    }
}

pub(super) fn level(rungs: [bool; 6]) -> Level {
    Level::ALL[rungs
        .iter()
        .take_while(|is_met| **is_met)
        .count()
        .saturating_sub(1)]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::report::Grade;

    #[test]
    fn the_first_published_result_is_88_b_l2() {
        let partial = "snippets-allowed crawl-budget content-type link-text org-entity dates org-completeness https";
        let failed = "a11y-names img-alt breadcrumb md-mirror link-headers dns-aid agents-md agents-md-depth describedby discovery-file-404 about-contact";
        let without_points =
            "href-lang product-facts product-variants offer-terms reviews web-bot-auth sitemap-md";
        let mark = |domain: &Domain, check: &crate::checks::RubricCheck| {
            let is_in = |ids: &str| ids.split(' ').any(|id| id == check.id);
            let is_gated =
                matches!(domain.id, "interfaces" | "commerce") && check.id != "site-search";
            let states = [
                (is_gated || is_in(without_points), State::NotApplicable),
                (is_in(partial), State::Partial),
                (is_in(failed), State::Fail),
            ];
            Mark {
                state: states
                    .into_iter()
                    .find(|(holds, _)| *holds)
                    .map_or(State::Pass, |(_, state)| state),
                earns_bonus: is_in("md-negotiation llms-full"),
            }
        };
        let sheet = AriSheet(
            entries()
                .map(|(domain, entry)| (entry.check.id, mark(domain, entry.check)))
                .collect(),
        );
        assert_eq!(
            sheet.domain_tenths(),
            [
                Some(966),
                Some(967),
                Some(804),
                Some(825),
                Some(667),
                None,
                Some(1000),
                Some(778)
            ]
        );
        assert_eq!(
            (sheet.core(), sheet.bonus(), sheet.score()),
            (Some(86), 2, Some(88))
        );
        assert_eq!(
            (Grade::of(88), level(sheet.rungs(false))),
            (Grade::B, Level::L2)
        );
    }

    #[test]
    fn the_second_published_result_is_39_f() {
        assert_eq!(
            core_of([
                Some(830),
                Some(808),
                Some(308),
                Some(158),
                Some(0),
                None,
                Some(0),
                Some(417)
            ]),
            Some(39)
        );
        assert_eq!(Grade::of(39), Grade::F);
    }

    #[test]
    fn halves_round_up_and_nothing_scored_is_no_score() {
        assert_eq!(
            (rounded(5, 2), rounded(249, 100), core_of([None; 8])),
            (Some(3), Some(2), None)
        );
    }

    #[test]
    fn a_level_needs_every_rung_below_it() {
        assert_eq!(level([true, true, false, true, true, true]), Level::L1);
        assert_eq!(level([false, true, true, true, true, true]), Level::L0);
    }

    fn sheets() -> impl Strategy<Value = AriSheet> {
        let state = prop::sample::select(vec![
            State::Pass,
            State::Pass,
            State::Partial,
            State::Fail,
            State::Inconclusive,
            State::NotApplicable,
        ]);
        prop::collection::vec(
            (state, prop::bool::weighted(0.05))
                .prop_map(|(state, earns_bonus)| Mark { state, earns_bonus }),
            120,
        )
        .prop_map(|marks| {
            AriSheet(
                entries()
                    .map(|(_, entry)| entry.check.id)
                    .zip(marks)
                    .collect(),
            )
        })
    }

    proptest! {
        #![proptest_config(crate::testkit::fixture::seeded(200))]

        #[test]
        fn no_score_leaves_0_to_100(sheet in sheets()) {
            prop_assert!(sheet.score() <= Some(100) && sheet.coverage() <= 100 && sheet.domain_tenths().iter().all(|tenths| *tenths <= Some(1000)));
        }

        #[test]
        fn a_check_without_points_adds_nothing_to_its_domain(mut sheet in sheets(), index in 0..120_usize) {
            let (domain, entry) = entries().nth(index).unwrap();
            sheet.0.insert(entry.check.id, Mark { state: State::Fail, earns_bonus: false });
            let (earned, possible) = sheet.tally(domain);
            sheet.0.insert(entry.check.id, Mark { state: State::NotApplicable, earns_bonus: true });
            prop_assert_eq!(sheet.tally(domain), (earned, possible - 2 * entry.weight));
        }
    }
}
