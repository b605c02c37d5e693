//! Which checks count, with their weights and gates, and the arithmetic over their results.

pub(crate) mod ari;
pub(crate) mod readiness;

use self::ari::{AriEntry, Domain};
use self::readiness::Observer;
use super::results::{CheckResult, ResultKey, Results};
use crate::cassette::Persona;
use crate::report::Rubric;
use crate::site::Site;

/// A check as a rubric applies it to one target.
#[derive(Clone, Copy)]
pub(crate) enum BoundCheck {
    Ari(&'static Domain, &'static AriEntry),
    Readiness(Observer),
}

impl BoundCheck {
    pub fn all() -> impl Iterator<Item = Self> {
        let of_ari = ari::entries().map(|(domain, entry)| Self::Ari(domain, entry));
        of_ari.chain(readiness::observers().map(Self::Readiness))
    }

    pub fn key(self) -> ResultKey {
        match self {
            Self::Ari(_, entry) => entry.key(),
            Self::Readiness(observer) => observer.key(),
        }
    }

    pub fn rubric(self) -> Rubric {
        match self {
            Self::Ari(..) => Rubric::Ari,
            Self::Readiness(_) => Rubric::Readiness,
        }
    }

    /// Who observes it, on a rubric that has personas.
    pub fn persona(self) -> Option<Persona> {
        match self {
            Self::Ari(..) => None,
            Self::Readiness(observer) => Some(observer.persona),
        }
    }

    pub fn judge(self, site: &Site) -> CheckResult {
        match self {
            Self::Ari(domain, entry) => entry.judge(domain, site),
            Self::Readiness(observer) => observer.judge(site),
        }
    }
}

pub(crate) fn judge(site: &Site) -> Results {
    BoundCheck::all().map(|check| check.judge(site)).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use crate::report::CheckInfo;

    #[test]
    fn every_check_is_listed_once_and_documented() {
        let mut seen = BTreeSet::new();
        for check in CheckInfo::all() {
            assert!(seen.insert(check.id), "{} is listed twice", check.id);
            assert!(
                [check.title, check.rule, check.why, check.fix]
                    .iter()
                    .all(|text| !text.is_empty()),
                "{}",
                check.id
            );
        }
    }
}
