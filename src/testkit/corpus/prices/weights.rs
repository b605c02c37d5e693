//! Fitting the weights of the price clues to labelled pages, so that they can be cross-validated.

use rust_decimal::Decimal;

use crate::site::extract::page::offer::rank::{self, Candidate, WEIGHTS, Weights};

const START: isize = 20;
const MARGIN: isize = 10;
const STEP: isize = 2;
const ROUNDS: usize = 20;

/// A page's amounts, and those of them that are right.
pub(super) struct Example<'a> {
    pub candidates: &'a [Candidate],
    pub labels: Vec<Decimal>,
}

/// A perceptron with a margin. It knows only the sign of each shipped weight, since those have seen every page.
pub(super) fn fit(examples: &[Example<'_>]) -> Weights {
    let mut weights = WEIGHTS.map(|(clue, points)| (clue, START * points.signum()));
    for example in std::iter::repeat_n(examples, ROUNDS).flatten() {
        learn(&mut weights, example);
    }
    weights
}

fn learn(weights: &mut Weights, example: &Example<'_>) {
    let scores = rank::scores(example.candidates, weights);
    let best = |is_right: bool| {
        let scored = example.candidates.iter().zip(scores.iter().copied());
        scored
            .filter(|(own, _)| example.labels.contains(&own.amount) == is_right)
            .max_by_key(|(_, score)| *score)
    };
    let right = best(true);
    if right.is_none() && !example.labels.is_empty() {
        return;
    }
    // Saying nothing scores 0. It is the right answer on a page with no price, and a rival on any other.
    let rival = best(false).filter(|(_, score)| *score > 0 || right.is_none());
    let score = |own: Option<(&Candidate, isize)>| own.map_or(0, |(_, score)| score);
    if score(right) >= score(rival) + MARGIN {
        return;
    }
    for (clue, points) in weights {
        let has = |own: Option<(&Candidate, isize)>| {
            isize::from(own.is_some_and(|(own, _)| own.clues.has(*clue)))
        };
        let moved = *points + STEP * (has(right) - has(rival));
        if moved.signum() == points.signum() {
            *points = moved;
        }
    }
}
