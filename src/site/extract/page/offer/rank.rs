//! Which of a page's amounts is the product's price.
//!
//! A page shows many: the basket's, a former one, a threshold for free delivery, the neighbours'.
//! Each is scored by where it stands and by its clues. The best one wins, if it scores enough.
//! It is given as the price only if it wins clearly, since a wrong price is worse than none.

use rust_decimal::Decimal;

use super::clues::{self, Clue, Clues, FORMER};
use super::landmarks::Landmarks;
use super::tags::{NEAR, Tag};
use crate::formats::html::Node;
use crate::site::extract::tax;

/// What each clue adds to a score.
pub(crate) type Weights = [(Clue, isize); 25];

pub(crate) const WEIGHTS: Weights = [
    (Clue::NamedAsPrice, 22),
    (Clue::MarkedUpAsPrice, 15),
    (Clue::NamedAsCurrent, 8),
    (Clue::Recurs, 3),
    (Clue::NoSign, -14),
    (Clue::LongText, -20),
    (Clue::Stray, -45),
    (Clue::StruckOut, -70),
    (Clue::NamedAsStruck, -40),
    (Clue::NamedAsFormer, -26),
    (Clue::LabelledAsFormer, -16),
    (Clue::Undercut, -12),
    (Clue::NamedAsOtherAmount, -40),
    (Clue::LabelledAsOtherAmount, -50),
    (Clue::FollowedAsOtherAmount, -50),
    (Clue::PerUnit, -12),
    (Clue::Surcharge, -12),
    (Clue::InHeaderOrLink, -30),
    (Clue::InChoice, -24),
    (Clue::Concealed, -14),
    (Clue::NetBesideGross, -50),
    (Clue::InExtra, -60),
    (Clue::InStrip, -60),
    (Clue::OfSoldOutVariant, -24),
    (Clue::NothingOnSale, -50),
];

/// An amount with one of these often wins only because the page lacks the product's price, so it must score more.
const DOUBTS: [Clue; 11] = [
    Clue::Stray,
    Clue::NamedAsStruck,
    Clue::NamedAsOtherAmount,
    Clue::LabelledAsOtherAmount,
    Clue::FollowedAsOtherAmount,
    Clue::Surcharge,
    Clue::InHeaderOrLink,
    Clue::Concealed,
    Clue::InExtra,
    Clue::InStrip,
    Clue::NothingOnSale,
];
const LEAST_DESPITE_DOUBT: isize = 20;
/// What an amount earns by standing within ten texts of the name, or by being named as a price and not far off.
const LEAST_FOR_CLEAR_WIN: isize = 28;
const LEAST_LEAD: isize = 8;

/// An amount, with all that ranking reads.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub amount: Decimal,
    pub clues: Clues,
    /// The points for standing near the product's name and its button.
    place: isize,
    /// Its first and last piece among the visible texts.
    first: usize,
    last: usize,
}

pub(super) fn candidates<'a>(
    landmarks: &Landmarks<'a>,
    tags: &[Tag<'a>],
    is_off_sale: bool,
) -> Vec<Candidate> {
    let clues = clues::of_all(landmarks, tags, is_off_sale);
    let candidate = |(tag, clues): (&Tag<'a>, Clues)| Candidate {
        amount: tag.money.amount,
        clues,
        place: by_place(landmarks, tag.node),
        first: tag.first,
        last: tag.last,
    };
    tags.iter().zip(clues).map(candidate).collect()
}

/// The index of the first of the best, if any is likelier than not.
pub(crate) fn best(candidates: &[Candidate], weights: &Weights) -> Option<usize> {
    let scored = scores(candidates, weights).into_iter().enumerate();
    let least = |at: usize| {
        if candidates[at].clues.has_any(&DOUBTS) {
            LEAST_DESPITE_DOUBT
        } else {
            1
        }
    };
    scored
        .filter(|(at, score)| *score >= least(*at))
        .min_by_key(|(_, score)| -score)
        .map(|(at, _)| at)
}

/// Whether nothing speaks against the best amount, and no other comes close.
pub(crate) fn wins_clearly(candidates: &[Candidate], weights: &Weights, best: usize) -> bool {
    let scores = scores(candidates, weights);
    let own = &candidates[best];
    let is_rival = |(other, score): (&Candidate, &isize)| {
        let is_higher = other.amount > own.amount;
        let is_top_of_range = is_higher && other.first == own.first;
        // A caption that we can't read may say "now" as well as "before tax".
        let may_be_its_gross = own.clues.has(Clue::UnknownCaption)
            && tax::could_part(own.amount, other.amount)
            && other.first.abs_diff(own.first) <= NEAR
            && !other.clues.has_any(&FORMER);
        let is_close =
            scores[best] - score < LEAST_LEAD && !is_top_of_range && !other.may_be_for_anything();
        other.amount != own.amount && (is_close || (is_higher && may_be_its_gross))
    };
    let is_alone = candidates.iter().all(|other| other.amount == own.amount);
    (scores[best] >= LEAST_FOR_CLEAR_WIN || (is_alone && own.place >= LEAST_FOR_CLEAR_WIN))
        && !own.clues.has_any(&DOUBTS)
        && !own.may_be_for_anything()
        && !candidates.iter().zip(&scores).any(is_rival)
}

impl Candidate {
    /// A phrase that we can't read leads up to it, and the page gives the amount nowhere else.
    fn may_be_for_anything(&self) -> bool {
        self.clues.has(Clue::UnknownPurpose) && !self.clues.has(Clue::Recurs)
    }

    /// Whether the page shows it as an amount that a buyer pays for this product.
    pub(super) fn is_asked(&self) -> bool {
        !self.clues.has_any(&DOUBTS)
            && !self.clues.has_any(&FORMER)
            && !(self.clues).has_any(&[Clue::NetBesideGross, Clue::OfSoldOutVariant])
    }
}

pub(crate) fn scores(candidates: &[Candidate], weights: &Weights) -> Vec<isize> {
    let points = |clues: Clues| -> isize {
        let held = weights.iter().filter(|(clue, _)| clues.has(*clue));
        held.map(|(_, points)| points).sum()
    };
    let looks: Vec<isize> = candidates.iter().map(|own| points(own.clues)).collect();
    let score = |at: usize| {
        let own = &candidates[at];
        let undercuts = |other: usize| {
            candidates.get(other).is_some_and(|lower| {
                lower.first <= own.last + 1
                    && own.first <= lower.last + 1
                    && looks[other] >= looks[at]
                    && (own.amount / Decimal::from(4)..own.amount).contains(&lower.amount)
            })
        };
        let mut clues = own.clues;
        let is_undercut = undercuts(at + 1) || at.checked_sub(1).is_some_and(undercuts);
        clues.add_if(is_undercut, Clue::Undercut);
        own.place + points(clues)
    };
    (0..candidates.len()).map(score).collect()
}

fn by_place(landmarks: &Landmarks<'_>, node: Node<'_>) -> isize {
    let from_name = |name: Node<'_>| match landmarks.distance(name, node) {
        distance @ 0.. => 40 - (16 * distance).isqrt().min(56),
        distance => 26 - (36 * -distance).isqrt().min(50),
    };
    let from_echoes = landmarks
        .echoes
        .iter()
        .map(|echo| from_name(*echo) - if echo.tag() == "h1" { 0 } else { 10 });
    let from_heading = landmarks
        .heading
        .map(from_name)
        .into_iter()
        .chain(from_echoes)
        .max()
        .unwrap_or(10);
    // Anywhere just above the button is as good, so that the first price there wins.
    let from_button = landmarks
        .button
        .map_or(0, |button| match landmarks.distance(button, node) {
            distance @ ..=0 => 14 - 3 * (-distance - 8).max(0).isqrt(),
            distance => 10 - 3 * distance.isqrt(),
        });
    from_heading + from_button.max(0)
}
