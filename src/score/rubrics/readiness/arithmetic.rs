//! From findings to observations, stages and a score, in exact fractions.

use std::collections::BTreeMap;

use num_rational::Ratio;

use crate::cassette::{JourneyVerdict, Persona};
use crate::report::{Severity, Stage, Status};
use crate::score::results::ResultKey;

pub(crate) type Fraction = Ratio<u64>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rating {
    pub score: Fraction,
    pub status: Status,
}

impl Rating {
    pub fn of(severities: impl IntoIterator<Item = Severity>) -> Self {
        let mut minor = 0;
        let mut cap = 100;
        let mut status = Status::Pass;
        for severity in severities {
            match severity {
                Severity::Critical | Severity::High => (cap, status) = (0, Status::Fail),
                Severity::Medium => (cap, status) = (cap.min(50), status.max(Status::Warn)),
                Severity::Low | Severity::Info => minor += 1,
            }
        }
        Self {
            score: (100 - 10 * minor.min(4)).min(cap).into(),
            status,
        }
    }

    fn capped(self, verdict: Option<JourneyVerdict>) -> Self {
        match (verdict, self.status) {
            (Some(JourneyVerdict::NotAchieved), Status::Pass) => Self {
                score: self.score.min(50.into()),
                status: Status::Warn,
            },
            (Some(JourneyVerdict::Partial), Status::Pass) => Self {
                score: self.score.min(75.into()),
                ..self
            },
            _ => self,
        }
    }
}

pub(crate) fn as_float(fraction: Fraction) -> f64 {
    *fraction.numer() as f64 / *fraction.denom() as f64
}

/// One check or step, for one persona.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Observation {
    pub stage: Stage,
    pub persona: Persona,
    pub is_advisory: bool,
    /// `None` when it was skipped.
    pub rating: Option<Rating>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ReadinessSheet {
    pub rows: BTreeMap<ResultKey, Observation>,
    pub verdicts: BTreeMap<Persona, JourneyVerdict>,
}

impl ReadinessSheet {
    pub fn stage_for(&self, stage: Stage, persona: Persona) -> Option<Rating> {
        let ratings = || {
            self.rows
                .values()
                .filter(|row| row.stage == stage && row.persona == persona && !row.is_advisory)
                .filter_map(|row| row.rating)
        };
        let status = ratings().map(|rating| rating.status).max()?;
        let mean =
            ratings().map(|rating| rating.score).sum::<Fraction>() / ratings().count() as u64;
        Some(
            Rating {
                score: mean,
                status,
            }
            .capped(self.verdicts.get(&persona).copied()),
        )
    }

    pub fn stage(&self, stage: Stage) -> Option<Rating> {
        let ratings = Persona::ALL
            .into_iter()
            .filter_map(|persona| self.stage_for(stage, persona));
        ratings.reduce(|a, b| Rating {
            score: a.score.min(b.score),
            status: a.status.max(b.status),
        })
    }

    /// The weighted mean before it is rounded down, and the worst status.
    pub fn total(&self) -> Option<Rating> {
        let stages: Vec<_> = Stage::ALL
            .into_iter()
            .filter_map(|stage| Some((u64::from(stage.weight()), self.stage(stage)?)))
            .collect();
        let status = stages.iter().map(|(_, rating)| rating.status).max()?;
        Some(Rating {
            score: stages
                .iter()
                .map(|(weight, rating)| rating.score * weight)
                .sum::<Fraction>()
                / stages.iter().map(|(weight, _)| weight).sum::<u64>(),
            status,
        })
    }

    pub fn score(&self) -> Option<u32> {
        self.total().map(|total| total.score.to_integer() as u32)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::cassette::JourneyVerdict::{Achieved, NotAchieved, Partial};
    use crate::cassette::Persona::{Assistant, Browser, Scanner};
    use crate::report::Severity::{Critical, High, Info, Low, Medium};

    fn rating(score: u64, status: Status) -> Rating {
        Rating {
            score: score.into(),
            status,
        }
    }

    fn sheet(rows: &[(Stage, Persona, &[Severity])]) -> ReadinessSheet {
        let row = |(stage, persona, findings): &(Stage, Persona, &[Severity])| Observation {
            stage: *stage,
            persona: *persona,
            is_advisory: false,
            rating: Some(Rating::of(findings.iter().copied())),
        };
        ReadinessSheet {
            rows: keyed("check", rows.iter().map(row)).collect(),
            ..ReadinessSheet::default()
        }
    }

    fn keyed(
        name: &str,
        rows: impl Iterator<Item = Observation>,
    ) -> impl Iterator<Item = (ResultKey, Observation)> {
        rows.enumerate().map(move |(number, row)| {
            (
                ResultKey {
                    id: format!("{name}-{number}").leak(),
                    target: crate::checks::Target::Site,
                },
                row,
            )
        })
    }

    #[test]
    fn each_severity_has_its_effect() {
        assert_eq!(Rating::of([]), rating(100, Status::Pass));
        assert_eq!(
            [Rating::of([Critical]), Rating::of([High, Medium])],
            [rating(0, Status::Fail); 2]
        );
        assert_eq!(Rating::of([Medium, Low, Medium]), rating(50, Status::Warn));
        assert_eq!(
            (Rating::of([Low, Info]), Rating::of([Low; 9])),
            (rating(80, Status::Pass), rating(60, Status::Pass))
        );
    }

    #[test]
    fn a_stage_is_the_mean_within_a_persona_and_skips_count_for_nothing() {
        let mut sheet = sheet(&[
            (Stage::Price, Scanner, &[]),
            (Stage::Price, Scanner, &[Medium]),
            (Stage::Price, Scanner, &[High]),
        ]);
        sheet.rows.values_mut().last().unwrap().rating = None;
        assert_eq!(sheet.stage(Stage::Price), Some(rating(75, Status::Warn)));
    }

    #[test]
    fn across_personas_score_and_status_are_each_the_worst() {
        let sheet = sheet(&[
            (Stage::Price, Scanner, &[]),
            (Stage::Price, Scanner, &[Medium]),
            (Stage::Price, Browser, &[Low, Low, Low]),
        ]);
        assert_eq!(sheet.stage(Stage::Price), Some(rating(70, Status::Warn)));
    }

    #[test]
    fn verdicts_cap_the_passing_stages_of_their_own_persona() {
        let mut sheet = sheet(&[
            (Stage::Cart, Assistant, &[]),
            (Stage::Auth, Assistant, &[High]),
            (Stage::Price, Browser, &[]),
        ]);
        for (verdict, expected) in [
            (Achieved, rating(100, Status::Pass)),
            (Partial, rating(75, Status::Pass)),
            (NotAchieved, rating(50, Status::Warn)),
        ] {
            sheet.verdicts.insert(Assistant, verdict);
            assert_eq!(
                [Stage::Cart, Stage::Auth, Stage::Price].map(|stage| sheet.stage(stage).unwrap()),
                [expected, rating(0, Status::Fail), rating(100, Status::Pass)]
            );
        }
    }

    #[test]
    fn the_score_weighs_the_scored_stages_and_rounds_down() {
        let sheet = sheet(&[
            (Stage::Price, Scanner, &[]),
            (Stage::Refund, Browser, &[High]),
        ]);
        assert_eq!(
            (sheet.score(), sheet.total().unwrap().status),
            (Some(66), Status::Fail)
        );
        assert_eq!(ReadinessSheet::default().score(), None);
    }

    fn findings() -> impl Strategy<Value = Vec<Severity>> {
        prop::collection::vec(
            prop::sample::select(vec![Critical, High, Medium, Low, Low, Info, Info]),
            0..4,
        )
    }

    fn rows() -> impl Strategy<Value = Vec<(Stage, Persona, Vec<Severity>)>> {
        prop::collection::vec(
            (
                prop::sample::select(Stage::ALL.to_vec()),
                prop::sample::select(vec![Scanner, Browser, Assistant]),
                findings(),
            ),
            1..30,
        )
    }

    fn sheet_of(rows: &[(Stage, Persona, Vec<Severity>)]) -> ReadinessSheet {
        sheet(
            &rows
                .iter()
                .map(|(stage, persona, findings)| (*stage, *persona, findings.as_slice()))
                .collect::<Vec<_>>(),
        )
    }

    fn is_no_better(after: &ReadinessSheet, before: &ReadinessSheet) -> bool {
        Stage::ALL
            .into_iter()
            .filter_map(|stage| after.stage(stage).zip(before.stage(stage)))
            .all(|(after, before)| after.score <= before.score && after.status >= before.status)
    }

    proptest! {
        #![proptest_config(crate::testkit::fixture::seeded(200))]

        #[test]
        fn the_order_of_findings_does_not_matter((found, shuffled) in findings().prop_flat_map(|found| (Just(found.clone()), Just(found).prop_shuffle()))) {
            prop_assert_eq!(Rating::of(found), Rating::of(shuffled));
        }

        #[test]
        fn a_finding_never_raises_anything(mut rows in rows(), more in findings()) {
            let before = sheet_of(&rows);
            rows[0].2.extend(more);
            let after = sheet_of(&rows);
            let first = |sheet: &ReadinessSheet| sheet.rows.values().next().unwrap().rating.unwrap().score;
            prop_assert!(is_no_better(&after, &before) && first(&after) <= first(&before));
        }

        #[test]
        fn a_verdict_never_raises_a_stage(rows in rows(), verdict in prop::sample::select(vec![Achieved, Partial, NotAchieved])) {
            let before = sheet_of(&rows);
            let after = ReadinessSheet { verdicts: [(Browser, verdict)].into(), ..before.clone() };
            prop_assert!(is_no_better(&after, &before));
        }

        #[test]
        fn an_advisory_check_changes_nothing(rows in rows(), advice in rows()) {
            let mut advised = sheet_of(&rows);
            advised.rows.extend(keyed("advice", sheet_of(&advice).rows.into_values().map(|row| Observation { is_advisory: true, ..row })));
            prop_assert_eq!(advised.total(), sheet_of(&rows).total());
        }
    }
}
