//! ARI-100: 120 checks in eight domains, two gates, and a bonus.

pub(crate) mod arithmetic;
mod gates;
mod summary;
mod table;

#[cfg(test)]
mod tests;

use self::gates::Gate;
pub(crate) use self::summary::{level, report, score};
pub(crate) use self::table::{DOMAINS, SIGNALS};
use crate::checks::{RubricCheck, Target, Verdict};
use crate::report::{State, Tier};
use crate::score::results::{CheckResult, Points, ResultKey, Results};
use crate::site::{Site, Unavailable, UnavailableKind};

pub(crate) struct Domain {
    pub id: &'static str,
    pub name: &'static str,
    pub weight: u32,
    gate: Option<&'static Gate>,
    entries: &'static [AriEntry],
}

/// A check's line in the rubric.
pub(crate) struct AriEntry {
    pub check: &'static RubricCheck,
    pub weight: u32,
    pub tier: Tier,
    target: Target,
    is_gated: bool,
}

const fn entry(check: &'static RubricCheck, weight: u32, tier: Tier) -> AriEntry {
    AriEntry {
        check,
        weight,
        tier,
        target: Target::Site,
        is_gated: true,
    }
}

/// Every line, with its domain.
pub(crate) fn entries() -> impl Iterator<Item = (&'static Domain, &'static AriEntry)> {
    DOMAINS
        .iter()
        .flat_map(|domain| domain.entries.iter().map(move |entry| (domain, entry)))
}

/// A gate that applies to one of two sites, and not to the other.
pub(crate) struct GateStep {
    /// The checks behind it.
    pub checks: Vec<&'static str>,
    pub stands_for_it: &'static str,
}

pub(crate) fn gate_steps(sides: [(&Site, &Results); 2]) -> Vec<GateStep> {
    let step = |domain: &'static Domain| {
        let gate = domain.gate?;
        let open = match sides.map(|(site, results)| ((gate.sign)(site), results)) {
            [(Ok(_), open), (Err(why), _)] | [(Err(why), _), (Ok(_), open)] if why.is_absent() => {
                open
            }
            _ => return None,
        };
        let gated = || domain.entries.iter().filter(|entry| entry.is_gated);
        let earned = |id: &str| {
            open[&gated().find(|entry| entry.check.id == id)?.key()]
                .points
                .earned
        };
        // It must be a check that moved, which any that is decided behind the open gate has.
        let stand_ins = || gate.stand_ins.iter().copied();
        let stands_for_it = (stand_ins().find(|id| earned(id) > Some(0)))
            .or_else(|| stand_ins().rfind(|id| earned(id).is_some()))?;
        Some(GateStep {
            checks: gated().map(|entry| entry.check.id).collect(),
            stands_for_it,
        })
    };
    DOMAINS.iter().filter_map(step).collect()
}

impl AriEntry {
    /// Binds a page check to a page.
    const fn on(self, target: Target) -> Self {
        Self { target, ..self }
    }

    /// The check counts even while its domain's gate applies.
    const fn ungated(self) -> Self {
        Self {
            is_gated: false,
            ..self
        }
    }

    pub fn key(&self) -> ResultKey {
        ResultKey {
            id: self.check.id,
            target: self.target,
        }
    }

    pub(super) fn judge(&self, domain: &Domain, site: &Site) -> CheckResult {
        let gate = domain.gate.filter(|_| self.is_gated);
        let is_signal = SIGNALS.contains(&self.check.id);
        let evaluate = || Verdict::from(self.check.judge.evaluate(site, self.target));
        let (verdict, earns_bonus) = match gate.and_then(|gate| (gate.sign)(site).err()) {
            None => {
                let verdict = evaluate();
                let earns_bonus = is_signal && verdict.state == State::Pass;
                (verdict, earns_bonus)
            }
            Some(no_sign) => {
                // A signal counts before the gates.
                let signal = is_signal
                    .then(evaluate)
                    .filter(|verdict| verdict.state == State::Pass);
                let earns_bonus = signal.is_some();
                (gated(no_sign, signal), earns_bonus)
            }
        };
        CheckResult {
            id: self.check.id.into(),
            target: self.target,
            points: Points {
                earns_bonus,
                ..Points::of(verdict.state)
            },
            has_nothing_to_lose: gate.is_some_and(|gate| !(gate.has_substance)(site)),
            is_abridged: false,
            verdict: verdict.into(),
        }
    }
}

/// The verdict of a check whose gate applies, or can't be decided.
fn gated(no_sign: Unavailable, passed_signal: Option<Verdict>) -> Verdict {
    let (state, kind) = match no_sign.kind {
        UnavailableKind::Absent => (State::NotApplicable, UnavailableKind::Hidden),
        kind => (State::Inconclusive, kind),
    };
    let (evidence, cites) = match passed_signal {
        Some(passed) => (
            format!(
                "{}, which earns the bonus, though {}",
                passed.evidence, no_sign.message
            ),
            passed.cites,
        ),
        None => (no_sign.message, no_sign.cites),
    };
    Verdict {
        state,
        evidence,
        cites,
        unavailable: Some(kind),
        ..Verdict::citing([])
    }
}
