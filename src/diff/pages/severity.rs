//! Which regressions on pages only warn, for where they happened or how far they reach.

use std::collections::{HashMap, HashSet};

use super::PageMove;
use super::losses::FEW_PAGES;
use super::subject::SharedPage;
use crate::checks::pages::PREREQUISITE;
use crate::checks::pages::anchors::ANCHORS;
use crate::checks::pages::links::TO_MISSING_TWIN;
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
    let mut errors = Vec::from_iter(moves.iter_mut().filter(|moved| {
        moved.kind() == MoveKind::Regression
            && moved.severity == Severity::Error
            && moved.rubric() == Rubric::Site
    }));
    if errors.is_empty() {
        return;
    }
    let rules = Rules::new(pages, errors.iter().map(|moved| &**moved));
    for moved in errors.iter_mut().filter(|moved| rules.only_warns(moved)) {
        moved.severity = Severity::Warning;
    }
}

/// What the rules need to know of the site, and of all its errors together.
struct Rules<'a> {
    old: &'a JudgedPages,
    old_size: usize,
    old_templates: HashSet<&'a str>,
    reachable: Pair<HashSet<&'a PageId>>,
    /// Where scripts draw the menus, hardly a page can be reached, and that says nothing about any one of them.
    is_linked_up: bool,
    /// How many pages each check regressed on.
    on_site: HashMap<&'a str, usize>,
    in_template: HashMap<(&'a str, &'a str), usize>,
}

impl<'a> Rules<'a> {
    fn new<'m, 'p: 'a + 'm>(
        pages: Pair<&'a JudgedPages>,
        errors: impl Iterator<Item = &'m PageMove<'p>>,
    ) -> Self {
        let reachable = pages.map(JudgedPages::reachable);
        let served = Vec::from_iter(pages.old.covered().filter(|page| page.has_content()));
        let reached = served
            .iter()
            .filter(|page| reachable.old.contains(&page.id));
        let mut rules = Self {
            old: pages.old,
            old_size: served.len(),
            old_templates: served.iter().map(|page| page.template.as_str()).collect(),
            is_linked_up: 4 * reached.count() >= served.len(),
            reachable,
            on_site: HashMap::new(),
            in_template: HashMap::new(),
        };
        for moved in errors {
            if let Some(page) = moved.page {
                let id = moved.compared.id();
                *rules.on_site.entry(id).or_default() += 1;
                *rules
                    .in_template
                    .entry((id, &page.asked.old.template))
                    .or_default() += 1;
            }
        }
        rules
    }

    fn only_warns(&self, moved: &PageMove<'_>) -> bool {
        let items = &moved.compared.new_items;
        let has_only_trifles =
            !items.is_empty() && items.iter().all(|item| self.is_trifle(moved, item));
        has_only_trifles
            || moved.page.is_some_and(|page| {
                self.is_on_few_pages(moved, page)
                    || was_noindex(moved, page)
                    || self.is_out_of_reach(moved, page)
            })
    }

    /// For the checks whose harm depends on how many pages they fail on, and on whether those ever passed.
    fn is_on_few_pages(&self, moved: &PageMove<'_>, page: SharedPage<'_>) -> bool {
        let id = moved.compared.id();
        let template = page.asked.old.template.as_str();
        let is_few_in_template = self.in_template[&(id, template)] <= FEW_PAGES;
        match advice::severity(id) {
            Harm::ErrorAcrossTemplate => is_few_in_template,
            Harm::ErrorIfHad if moved.compared.basis == Basis::NewPage => {
                self.on_site[id] <= SECTION
                    && (self.old_templates.contains(template) || is_few_in_template)
            }
            Harm::ErrorIfHad => moved.compared.results.old.state() == State::NotApplicable,
            _ => false,
        }
    }

    /// No agent comes to the page. That excuses what happens to most of the site only where none ever did.
    fn is_out_of_reach(&self, moved: &PageMove<'_>, page: SharedPage<'_>) -> bool {
        let id = moved.compared.id();
        let was_reached = self.reachable.old.contains(&page.asked.old.id);
        // A page that is gone is linked no more, so it counts as it was.
        let is_reached = match id == PREREQUISITE.id {
            true => was_reached,
            false => self.reachable.new.contains(&page.content.new.id),
        };
        let was_never_reached = self.is_linked_up && !was_reached;
        let is_on_most_pages = 2 * self.on_site[id] > self.old_size;
        !is_reached && (was_never_reached || !is_on_most_pages)
    }

    fn is_trifle(&self, moved: &PageMove<'_>, item: &Item) -> bool {
        item.is_minor
            || item.kind == TO_MISSING_TWIN
            || (moved.compared.id() == ANCHORS.id && !self.had_anchor(item))
            || widens_an_old_fault(moved, item)
    }

    /// Whether the old site had the anchor that a dead link names.
    fn had_anchor(&self, link: &Item) -> bool {
        let site = &self.old.site;
        link.name.split_once('#').is_some_and(|(path, anchor)| {
            let anchors = site.anchors.get(&PageId::of(&site.scope.url_of(path)));
            anchors.is_some_and(|anchors| anchors.has(anchor))
        })
    }
}

fn was_noindex(moved: &PageMove<'_>, page: SharedPage<'_>) -> bool {
    page.asked.old.is_noindex && moved.compared.basis != Basis::NewPage
}

/// An author's edit adds to a kind of fault which the page or the file already had.
fn widens_an_old_fault(moved: &PageMove<'_>, item: &Item) -> bool {
    let old_items = &moved.compared.verdicts().old.items;
    moved.page.is_none_or(|page| page.is_edited())
        && !item.kind.is_empty()
        && old_items.iter().any(|old| old.kind == item.kind)
}
