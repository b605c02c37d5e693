//! Which regressions on pages only warn, for where they happened or how far they reach.

use std::collections::{HashMap, HashSet};

use super::PageMove;
use super::losses::FEW_PAGES;
use crate::checks::pages::PREREQUISITE;
use crate::checks::pages::anchors::ANCHORS;
use crate::checks::{Harm, Item};
use crate::diff::compared::Basis;
use crate::diff::pair::Pair;
use crate::diff::{MoveKind, Severity};
use crate::report::{Rubric, State};
use crate::score::advice;
use crate::score::pages::JudgedPages;
use crate::site::PageId;

/// This many new pages are a section, even in a template that the site had.
const SECTION: usize = 10;

pub(super) fn weigh(moves: &mut [PageMove<'_>], pages: Pair<&JudgedPages>) {
    let is_error = |moved: &PageMove<'_>| {
        moved.kind() == MoveKind::Regression
            && moved.severity == Severity::Error
            && moved.rubric() == Rubric::Site
    };
    if !moves.iter().any(is_error) {
        return;
    }
    let reachable = pages.map(JudgedPages::reachable);
    let served = pages.old.covered().filter(|page| page.has_content());
    let templates: HashSet<&str> = served.clone().map(|page| page.template.as_str()).collect();
    let site_size = served.clone().count();
    // Where scripts draw the menus, hardly a page can be reached, and that says nothing about any one of them.
    let is_linked_up = 4 * served
        .filter(|page| reachable.old.contains(&page.id))
        .count()
        >= site_size;
    // How many pages each check regressed on: in each template, and under `None` on the whole site.
    let mut reach: HashMap<(&str, Option<&str>), usize> = HashMap::new();
    for moved in moves.iter().filter(|moved| is_error(moved)) {
        for template in moved
            .page
            .iter()
            .flat_map(|page| [None, Some(page.asked.old.template.as_str())])
        {
            *reach.entry((moved.compared.id(), template)).or_default() += 1;
        }
    }
    for moved in moves.iter_mut().filter(|moved| is_error(moved)) {
        let id = moved.compared.id();
        let is_new = moved.compared.basis == Basis::NewPage;
        let never_had = is_new || moved.compared.results.old.state() == State::NotApplicable;
        let Some(page) = moved.page else {
            continue;
        };
        let template = page.asked.old.template.as_str();
        let in_template = reach[&(id, Some(template))];
        let is_slight = match advice::severity(id) {
            Harm::ErrorAcrossTemplate => in_template <= FEW_PAGES,
            Harm::ErrorIfHad if is_new => {
                reach[&(id, None)] <= SECTION
                    && (templates.contains(template) || in_template <= FEW_PAGES)
            }
            Harm::ErrorIfHad => never_had,
            _ => false,
        };
        let was_reached = reachable.old.contains(&page.asked.old.id);
        // A page that is gone is linked no more, so it counts as it was.
        let is_reached = match id == PREREQUISITE.id {
            true => was_reached,
            false => reachable.new.contains(&page.content.new.id),
        };
        let was_never_reached = is_linked_up && !was_reached;
        let is_out_of_the_way = (page.asked.old.is_noindex && !is_new)
            || (!is_reached && (was_never_reached || 2 * reach[&(id, None)] <= site_size));
        // An anchor that never worked is no loss. Nor is an author's edit that adds to a kind of fault which the page had.
        let is_old_news = |item: &&Item| {
            item.is_minor
                || (id == ANCHORS.id && !worked(item, pages.old))
                || (page.is_edited()
                    && !item.kind.is_empty()
                    && moved
                        .compared
                        .verdicts()
                        .old
                        .items
                        .iter()
                        .any(|old| old.kind == item.kind))
        };
        let items = &moved.compared.new_items;
        if is_slight || is_out_of_the_way || (!items.is_empty() && items.iter().all(is_old_news)) {
            moved.severity = Severity::Warning;
        }
    }
}

/// Whether the old site had the anchor that a dead link names.
fn worked(link: &Item, old: &JudgedPages) -> bool {
    link.name.split_once('#').is_some_and(|(path, anchor)| {
        let anchors = old
            .site
            .anchors
            .get(&PageId::of(&old.site.scope.url_of(path)));
        anchors.is_some_and(|anchors| anchors.has(anchor))
    })
}
