//! A new page has no earlier self, so it is held to its siblings.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::losses::{FEW_PAGES, Loss};
use crate::checks::pages::PREREQUISITE;
use crate::checks::pages::anchors::ANCHORS;
use crate::checks::pages::assets::ASSETS;
use crate::checks::pages::links::LINKS;
use crate::checks::{Item, Target, Verdict};
use crate::diff::noise::mask_opaque;
use crate::report::State;
use crate::score::pages::{JudgedPage, JudgedPages};
use crate::score::results::CheckResult;
use crate::site::{UnavailableKind, path_of};

/// How a check came out on a set of pages.
#[derive(Clone, Copy, Default)]
struct Tally {
    pages: usize,
    passing: usize,
    faulty: usize,
}

pub(super) struct Siblings<'a> {
    /// By check and template. `None` stands for the whole site.
    tallies: HashMap<(&'a str, Option<&'a str>), Tally>,
    /// The links that were dead already. A new page gets those from its template.
    known_dead: HashSet<String>,
}

fn is_about_links(result: &CheckResult) -> bool {
    [LINKS.id, ANCHORS.id, ASSETS.id].contains(&&*result.id)
}

impl<'a> Siblings<'a> {
    pub fn of(old: &'a JudgedPages) -> Self {
        let mut tallies: HashMap<_, Tally> = HashMap::new();
        let mut dead: HashSet<&str> = HashSet::new();
        for page in old.distinct().filter(|page| page.has_content()) {
            for result in page.results.iter() {
                for template in [None, Some(page.pattern())] {
                    let tally = tallies.entry((&*result.id, template)).or_default();
                    tally.pages += 1;
                    tally.passing += usize::from(result.state() == State::Pass);
                    tally.faulty += usize::from(result.points.outcome.is_faulty());
                }
                let links = result
                    .verdict
                    .items
                    .iter()
                    .filter(|_| is_about_links(result));
                dead.extend(links.map(|item| &*item.name));
            }
        }
        Self {
            tallies,
            known_dead: dead.into_iter().map(mask_opaque).collect(),
        }
    }

    /// `site` is the recording that has the page.
    pub fn faults_of(&self, page: &JudgedPage, site: &JudgedPages) -> Vec<Loss> {
        let mut results = page.results.0.clone();
        results.retain(|result| result.id != PREREQUISITE.id && self.fault(page, result).is_some());
        site.restore(page, &mut results);
        let fault = |result: &Arc<CheckResult>| {
            Some(Loss::new(
                result.id.clone(),
                Target::Page,
                self.fault(page, result)?,
            ))
        };
        results.iter().filter_map(fault).collect()
    }

    fn fault(&self, page: &JudgedPage, result: &CheckResult) -> Option<Verdict> {
        let verdict = &*result.verdict;
        if is_about_links(result) {
            let is_new = |item: &&Item| !self.known_dead.contains(&mask_opaque(&item.name));
            let items: Vec<Item> = verdict.items.iter().filter(is_new).cloned().collect();
            let evidence = format!(
                "on the new page {}, {}",
                path_of(&page.url),
                items.first()?.why.message
            );
            return Some(Verdict::of_items(State::Fail, evidence, items));
        }
        let of_template = self.tallies.get(&(&result.id, Some(page.pattern())));
        let tally = of_template
            .filter(|tally| tally.pages > FEW_PAGES)
            .or_else(|| self.tallies.get(&(&result.id, None)))?;
        let nine_in_ten = |pages: usize| 10 * pages >= 9 * tally.pages;
        let is_at_fault = match verdict.state {
            // Siblings to which the check doesn't apply have nothing broken either.
            State::Fail => nine_in_ten(tally.pages - tally.faulty),
            State::Partial => nine_in_ten(tally.passing),
            _ => verdict.unavailable == Some(UnavailableKind::Hidden) && nine_in_ten(tally.passing),
        };
        is_at_fault.then(|| verdict.clone())
    }
}
