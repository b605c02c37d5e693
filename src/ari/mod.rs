//! ARI-100: 120 checks in eight domains, two gates, and a bonus.

mod access;
pub(crate) mod arithmetic;
mod check;
mod commerce;
mod data;
mod discovery;
mod interfaces;
mod render;
mod structure;
mod summary;
mod trust;

#[cfg(test)]
mod tests;

pub(crate) use check::{Check, Verdict};
pub(crate) use summary::{level, report, score};

use crate::report::State;
use crate::site::{Cite, Known, LackKind, Site};

pub(crate) struct Domain {
    pub id: &'static str,
    pub name: &'static str,
    pub weight: u32,
    groups: &'static [&'static [Check]],
}

/// The registry. Reports list the checks in this order.
pub(crate) const DOMAINS: [Domain; 8] = [
    Domain { id: "access", name: "Reachability & Access", weight: 20, groups: access::GROUPS },
    Domain { id: "render", name: "Render & Delivery", weight: 10, groups: &[render::CHECKS] },
    Domain { id: "structure", name: "Structure & Semantics", weight: 12, groups: &[structure::CHECKS] },
    Domain { id: "data", name: "Structured Data", weight: 12, groups: &[data::CHECKS] },
    Domain { id: "discovery", name: "Discovery Files", weight: 14, groups: discovery::GROUPS },
    Domain { id: "interfaces", name: "Agent Interfaces", weight: 14, groups: interfaces::GROUPS },
    Domain { id: "commerce", name: "Operability & Commerce", weight: 10, groups: commerce::GROUPS },
    Domain { id: "trust", name: "Trust & Authority", weight: 8, groups: &[trust::CHECKS] },
];

/// The checks that add a bonus point when they pass, gated or not.
pub(crate) const SIGNALS: [&str; 9] =
    ["webmcp", "a2a-card", "ard", "x402", "dns-aid", "agent-skills", "md-negotiation", "llms-full", "ucp-profile"];

/// The check on a file, and the checks that fail with it when the file is missing.
const FOLLOWERS: [(&str, &[&str]); 7] = [
    ("robots-valid", &["bot-policy-deliberate", "training-policy", "content-signal"]),
    ("sitemap", &["sitemap-lastmod", "sitemap-segmented", "discovery-file-404"]),
    ("llms-txt", &["llms-conform", "llms-indexes-agents", "discovery-file-404"]),
    ("agents-md", &["agents-md-depth"]),
    ("jsonld", &["jsonld-type", "jsonld-valid"]),
    ("openapi", &["fc-friendly", "idempotency"]),
    ("mcp-card", &["mcp-card-fields"]),
];

/// Every check, with the index of its domain.
pub(crate) fn checks() -> impl Iterator<Item = (usize, &'static Check)> {
    DOMAINS
        .iter()
        .enumerate()
        .flat_map(|(index, domain)| domain.groups.iter().copied().flatten().map(move |check| (index, check)))
}

/// One check's outcome, after the gates.
#[derive(Clone)]
pub(crate) struct Outcome {
    pub verdict: Verdict,
    pub earns_bonus: bool,
}

/// What lifts each gate. Absent when the gate applies.
pub(crate) struct Gates {
    interfaces: Known<(String, Cite)>,
    commerce: Known<(String, Cite)>,
}

impl Gates {
    pub fn of(site: &Site) -> Self {
        Self { interfaces: interfaces::developer_sign(site), commerce: site.shop_sign() }
    }

    pub fn judge(&self, site: &Site, domain: usize, check: &Check) -> Outcome {
        let gate = match DOMAINS[domain].id {
            "interfaces" => self.interfaces.as_ref().err(),
            "commerce" if check.id != "site-search" => self.commerce.as_ref().err(),
            _ => None,
        };
        let is_signal = SIGNALS.contains(&check.id);
        let Some(lack) = gate else {
            let verdict = check.evaluate(site);
            return Outcome { earns_bonus: is_signal && verdict.state == State::Pass, verdict };
        };
        let signal = is_signal.then(|| check.evaluate(site)).filter(|verdict| verdict.state == State::Pass);
        let (state, kind) =
            if lack.is_absent() { (State::NotApplicable, LackKind::Hidden) } else { (State::Inconclusive, lack.kind) };
        let (evidence, cites) = match &signal {
            Some(passed) => {
                (format!("{}, which earns the bonus, though {}", passed.evidence, lack.reason), passed.cites.clone())
            }
            None => (lack.reason.clone(), lack.cites.clone()),
        };
        Outcome { verdict: Verdict { state, evidence, cites, lack: Some(kind) }, earns_bonus: signal.is_some() }
    }
}

/// Every check's outcome, in the order of `checks`.
pub(crate) fn judge(site: &Site) -> Vec<Outcome> {
    let gates = Gates::of(site);
    checks().map(|(domain, check)| gates.judge(site, domain, check)).collect()
}
