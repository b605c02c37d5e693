//! Whether robots.txt states a policy.

use std::collections::BTreeMap;

use crate::checks::verdict::{Verdict, fail, grade, pass, verdict};
use crate::checks::{Check, Harm, OfSite};
use crate::formats::prose::count;
use crate::site::crawlers::{CrawlerRole, role_of};
use crate::site::{Known, Need, Site};

pub(crate) const BOT_POLICY_DELIBERATE: Check<OfSite> = Check {
    id: "bot-policy-deliberate",
    title: "robots.txt names AI crawlers",
    rule: "It names six crawlers, out of the 32 that are tested and other known AI crawlers. Partial with three.",
    why: "Named groups show that the policy was chosen, and keep it from drifting with the default group.",
    fix: "Add a group for each AI crawler that you have a view on, whether it allows or disallows.",
    severity: Harm::Error,
    judge: OfSite(bot_policy_deliberate),
};

fn bot_policy_deliberate(site: &Site) -> Known<Verdict> {
    let file = site.files.robots.need()?;
    let agents = file.robots().agents().cloned();
    let named = BTreeMap::from_iter(agents.filter(|(token, _)| role_of(token).is_some()));
    let state = grade(named.len() >= 6, named.len() >= 3);
    let evidence = format!("robots.txt names {}", count(named.len(), "AI crawler"));
    let mut cites = Vec::from_iter(named.into_values().map(|span| file.cite_span(span)));
    cites.extend(cites.is_empty().then(|| file.cite_start()));
    verdict(state, evidence, cites)
}

pub(crate) const TRAINING_POLICY: Check<OfSite> = Check {
    id: "training-policy",
    title: "There is a policy on training",
    rule: "robots.txt names a training crawler, or there is a content signal in it or in home's headers.",
    why: "Training and answering are separate uses, and you may want one without the other.",
    fix: "Add a group for GPTBot or another training crawler, or a `Content-Signal` line.",
    severity: Harm::Error,
    judge: OfSite(training_policy),
};

fn training_policy(site: &Site) -> Known<Verdict> {
    if let Some(cite) = site.usage_header() {
        return pass("a header of home states how its content may be used", cite);
    }
    let file = site.files.robots.need()?;
    let trainer = file
        .robots()
        .agents()
        .find(|(token, _)| role_of(token) == Some(CrawlerRole::Train))
        .map(|(_, span)| span);
    match trainer.or(file.robots().signals.first()) {
        Some(span) => pass(
            "robots.txt states a policy on training",
            file.cite_span(span.clone()),
        ),
        None => fail(
            "robots.txt names no training crawler, and has no content signal",
            file.cite_start(),
        ),
    }
}
