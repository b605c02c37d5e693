//! A check of either rubric, seen the one way that the diff needs.

use super::{MoveKind, Outcome};
use crate::readiness::{Observed, Observer};
use crate::report::{State, Status, findings_as_text};
use crate::score::Judged;
use crate::site::{Cite, Known, LackKind, Site};
use crate::{ari, readiness};

/// Each holds its index in its rubric's list.
#[derive(Clone, Copy)]
pub(super) enum Item {
    Ari(usize, usize, &'static ari::Check),
    Readiness(usize, Observer),
}

/// A check's outcome on one site. A move is any difference in `mark`.
#[derive(Clone)]
pub(super) struct Standing {
    pub mark: Mark,
    /// Why it has no points, if it has none.
    pub lack: Option<LackKind>,
    pub evidence: String,
    pub cites: Vec<Cite>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Mark {
    pub outcome: Outcome,
    /// Half points on ARI-100, and the score on readiness-v2.
    earned: Option<u64>,
    earns_bonus: bool,
}

impl Standing {
    fn of_outcome(outcome: &ari::Outcome) -> Self {
        let verdict = &outcome.verdict;
        let mark = Mark {
            outcome: verdict.state.into(),
            earned: verdict.state.half_points().map(u64::from),
            earns_bonus: outcome.earns_bonus,
        };
        Self { mark, lack: verdict.lack, evidence: verdict.evidence.clone(), cites: verdict.cites.clone() }
    }

    fn of_observation(observer: Observer, observed: &Known<Observed>) -> Self {
        let mark = observer.row(observed).mark;
        let mark = Mark {
            outcome: mark.map_or(Status::Skipped, |mark| mark.status).into(),
            earned: mark.map(|mark| mark.score.to_integer()),
            earns_bonus: false,
        };
        match observed {
            Ok(observed) => {
                let evidence = findings_as_text(observed.faults.iter().map(|fault| &*fault.message));
                let cites =
                    observed.faults.iter().flat_map(|fault| &fault.cites).chain(&observed.cites).cloned().collect();
                Self { mark, lack: None, evidence, cites }
            }
            Err(lack) => Self { mark, lack: Some(lack.kind), evidence: lack.reason.clone(), cites: lack.cites.clone() },
        }
    }
}

impl Item {
    pub fn all() -> impl Iterator<Item = Self> {
        let of_ari = ari::checks().enumerate().map(|(index, (domain, check))| Self::Ari(index, domain, check));
        of_ari.chain(
            readiness::observers().into_iter().enumerate().map(|(index, observer)| Self::Readiness(index, observer)),
        )
    }

    pub fn id(self) -> &'static str {
        match self {
            Self::Ari(_, _, check) => check.id,
            Self::Readiness(_, observer) => observer.id(),
        }
    }

    pub fn standing(self, judged: &Judged) -> Standing {
        match self {
            Self::Ari(index, ..) => Standing::of_outcome(&judged.ari[index]),
            Self::Readiness(index, observer) => Standing::of_observation(observer, &judged.readiness[index]),
        }
    }

    /// Judges this check alone.
    pub fn mark_on(self, site: &Site) -> Mark {
        match self {
            Self::Ari(_, domain, check) => Standing::of_outcome(&ari::Gates::of(site).judge(site, domain, check)).mark,
            Self::Readiness(_, observer) => Standing::of_observation(observer, &observer.observe(site)).mark,
        }
    }

    /// What a move means if the site made it.
    pub fn direction(self, standings: &[Standing; 2], sites: [&Site; 2]) -> MoveKind {
        let by = |ordering: std::cmp::Ordering| match ordering {
            std::cmp::Ordering::Less => MoveKind::Regression,
            std::cmp::Ordering::Equal => MoveKind::Applicability,
            std::cmp::Ordering::Greater => MoveKind::Improvement,
        };
        let [old, new] = standings.each_ref().map(|standing| standing.mark);
        // With the product pages gone, these judge home instead, which may do better.
        let [had_products, has_products] = sites.map(|site| site.shop.served().next().is_some());
        let reads_product = |side: usize| {
            sites[side].shop.served().any(|product| {
                standings[side]
                    .cites
                    .iter()
                    .any(|cite| matches!(cite, Cite::Answer(answer, _) if answer.key() == product.answer.key()))
            })
        };
        if had_products != has_products && reads_product(usize::from(has_products)) {
            return by(has_products.cmp(&had_products));
        }
        if old.earned.is_some() && new.earned.is_some() {
            return by(new.earned.cmp(&old.earned));
        }
        // A stray word or link also lifts the interfaces gate, and losing that loses nothing.
        let has_interface = |site: &&Site| {
            site.interfaces.openapi.is_ok() || site.interfaces.mcp_card.is_ok() || site.interfaces.mcp.is_ok()
        };
        let is_empty_gate = matches!(self, Self::Ari(_, domain, _) if ari::DOMAINS[domain].id == "interfaces")
            && !sites.iter().any(has_interface);
        let reach = |standing: &Standing| match (standing.lack, standing.mark.outcome) {
            (Some(LackKind::Hidden), Outcome::State(State::NotApplicable)) => 1 + u8::from(is_empty_gate),
            (Some(LackKind::Hidden), _) => 0,
            _ if readiness::blocking_step(&standing.evidence).is_some() && standing.lack.is_none() => 0,
            _ => 2,
        };
        by((reach(&standings[1]), new.earns_bonus).cmp(&(reach(&standings[0]), old.earns_bonus)))
    }
}
