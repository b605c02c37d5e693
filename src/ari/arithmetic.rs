//! From 120 states to a score, a grade and a level, in whole numbers.

use super::{DOMAINS, Outcome, checks};
use crate::report::{Level, State};

const MAX_BONUS: u32 = 5;

/// All that the arithmetic reads of one check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mark {
    pub state: State,
    pub earns_bonus: bool,
}

impl Outcome {
    pub fn mark(&self) -> Mark {
        Mark { state: self.verdict.state, earns_bonus: self.earns_bonus }
    }
}

/// One mark for each check, in the order of `checks`.
#[derive(Clone, Debug)]
pub(crate) struct Sheet(pub Vec<Mark>);

pub(super) fn rounded(numerator: u32, denominator: u32) -> Option<u32> {
    (2 * numerator + denominator).checked_div(2 * denominator)
}

/// The mean of the scored domains by weight, from their scores in tenths.
pub(super) fn core_of(tenths: [Option<u32>; 8]) -> Option<u32> {
    let scored = || DOMAINS.iter().zip(tenths).filter_map(|(domain, tenths)| Some((domain.weight, tenths?)));
    rounded(
        scored().map(|(weight, tenths)| weight * tenths).sum(),
        10 * scored().map(|(weight, _)| weight).sum::<u32>(),
    )
}

impl Sheet {
    pub fn of(outcomes: &[Outcome]) -> Self {
        Self(outcomes.iter().map(Outcome::mark).collect())
    }

    pub fn state(&self, id: &str) -> State {
        checks().zip(&self.0).find(|((_, check), _)| check.id == id).map_or(State::Inconclusive, |(_, mark)| mark.state)
    }

    /// For each domain, the half points that were earned and those that could be.
    fn tallies(&self) -> [(u32, u32); 8] {
        let mut tallies = [(0, 0); 8];
        for ((domain, check), mark) in checks().zip(&self.0) {
            if let Some(halves) = mark.state.half_points() {
                tallies[domain].0 += check.weight * halves;
                tallies[domain].1 += check.weight * 2;
            }
        }
        tallies
    }

    pub fn domain_tenths(&self) -> [Option<u32>; 8] {
        self.tallies().map(|(earned, possible)| rounded(1000 * earned, possible))
    }

    pub fn core(&self) -> Option<u32> {
        core_of(self.domain_tenths())
    }

    pub fn signals(&self) -> u32 {
        self.0.iter().map(|mark| u32::from(mark.earns_bonus)).sum()
    }

    pub fn bonus(&self) -> u32 {
        self.signals().min(MAX_BONUS)
    }

    fn ceiling(&self) -> u32 {
        if self.state("add-to-cart") == State::Fail { 99 } else { 100 }
    }

    pub fn score(&self) -> Option<u32> {
        Some((self.core()? + self.bonus()).min(self.ceiling()))
    }

    /// The core with no rounding. It only shares out a change, and never decides a score.
    pub fn exact_core(&self) -> f64 {
        let scored = DOMAINS.iter().zip(self.tallies()).filter(|(_, (_, possible))| *possible > 0);
        let (sum, weights) = scored.fold((0.0, 0), |(sum, weights), (domain, (earned, possible))| {
            (sum + f64::from(100 * domain.weight * earned) / f64::from(possible), weights + domain.weight)
        });
        sum / f64::from(weights.max(1))
    }

    /// What the total would rise by if the check at `index` passed.
    pub fn gain(&self, index: usize, is_signal: bool) -> f64 {
        let total = |sheet: &Self| (sheet.exact_core() + f64::from(sheet.bonus())).min(f64::from(sheet.ceiling()));
        let mut fixed = self.clone();
        fixed.0[index] = Mark { state: State::Pass, earns_bonus: is_signal };
        total(&fixed) - total(self)
    }

    /// The share of the applicable weight that has points, in percent, rounded down so that 100 means all.
    pub fn coverage(&self) -> u32 {
        let weight = |counts: fn(State) -> bool| {
            checks()
                .zip(&self.0)
                .filter(|(_, mark)| counts(mark.state))
                .map(|((_, check), _)| check.weight)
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
            ["ard", "api-catalog", "dns-aid", "link-headers"].into_iter().any(earns),
            ["mcp-live", "a2a-card", "public-api"].into_iter().any(passes),
            self.state("add-to-cart") != State::Fail
                && (reached_guest_checkout || ["ucp-profile", "x402", "checkout-permalink"].into_iter().any(passes)),
        ]
    }
}

pub(super) fn level(rungs: [bool; 6]) -> Level {
    Level::ALL[rungs.iter().take_while(|is_met| **is_met).count().saturating_sub(1)]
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
        let without_points = "href-lang product-facts product-variants offer-terms reviews web-bot-auth sitemap-md";
        let mark = |(domain, check): (usize, &crate::ari::Check)| {
            let is_in = |ids: &str| ids.split(' ').any(|id| id == check.id);
            let is_gated = matches!(DOMAINS[domain].id, "interfaces" | "commerce") && check.id != "site-search";
            let states = [
                (is_gated || is_in(without_points), State::NotApplicable),
                (is_in(partial), State::Partial),
                (is_in(failed), State::Fail),
            ];
            Mark {
                state: states.into_iter().find(|(holds, _)| *holds).map_or(State::Pass, |(_, state)| state),
                earns_bonus: is_in("md-negotiation llms-full"),
            }
        };
        let sheet = Sheet(checks().map(mark).collect());
        assert_eq!(
            sheet.domain_tenths(),
            [Some(966), Some(967), Some(804), Some(825), Some(667), None, Some(1000), Some(778)]
        );
        assert_eq!((sheet.core(), sheet.bonus(), sheet.score()), (Some(86), 2, Some(88)));
        assert_eq!((Grade::of(88), level(sheet.rungs(false))), (Grade::B, Level::L2));
    }

    #[test]
    fn the_second_published_result_is_39_f() {
        assert_eq!(core_of([Some(830), Some(808), Some(308), Some(158), Some(0), None, Some(0), Some(417)]), Some(39));
        assert_eq!(Grade::of(39), Grade::F);
    }

    #[test]
    fn halves_round_up_and_nothing_scored_is_no_score() {
        assert_eq!((rounded(5, 2), rounded(249, 100), core_of([None; 8])), (Some(3), Some(2), None));
    }

    #[test]
    fn a_level_needs_every_rung_below_it() {
        assert_eq!(level([true, true, false, true, true, true]), Level::L1);
        assert_eq!(level([false, true, true, true, true, true]), Level::L0);
    }

    fn sheets() -> impl Strategy<Value = Sheet> {
        let state = prop::sample::select(vec![
            State::Pass,
            State::Pass,
            State::Partial,
            State::Fail,
            State::Inconclusive,
            State::NotApplicable,
        ]);
        prop::collection::vec(
            (state, prop::bool::weighted(0.05)).prop_map(|(state, earns_bonus)| Mark { state, earns_bonus }),
            120,
        )
        .prop_map(Sheet)
    }

    proptest! {
        #![proptest_config(crate::fixture::seeded(200))]

        #[test]
        fn no_score_leaves_0_to_100(sheet in sheets()) {
            prop_assert!(sheet.score() <= Some(100) && sheet.coverage() <= 100 && sheet.domain_tenths().iter().all(|tenths| *tenths <= Some(1000)));
        }

        #[test]
        fn a_check_without_points_adds_nothing_to_its_domain(mut sheet in sheets(), index in 0..120_usize) {
            let (domain, check) = checks().nth(index).unwrap();
            sheet.0[index].state = State::Fail;
            let (earned, possible) = sheet.tallies()[domain];
            sheet.0[index] = Mark { state: State::NotApplicable, earns_bonus: true };
            prop_assert_eq!(sheet.tallies()[domain], (earned, possible - 2 * check.weight));
        }
    }
}
