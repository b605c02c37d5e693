//! The pages that a crawl has found, and which of them to ask for next.
//!
//! Pages are taken in waves. What a wave finds is admitted only when all of it is in, and in the order of
//! `PageId::rank`, so neither the order of answers nor that of a sitemap changes the result.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use url::Url;

use super::endless::{Approach, Budgets, Content, Space, spaces_of};
use crate::cassette::{MAX_PAGES, PageLimit};
use crate::site::PageId;
use crate::site::extract::template::{TOP_LEVEL, template_of};

/// More pages than this are not counted.
const MAX_FOUND: usize = 200_000;
/// A sample is taken a few pages at a time, so that templates which only links reveal get their turn.
const SMALLEST_WAVE: usize = 8;

/// A page that something leads to.
#[derive(Clone)]
pub(super) struct Lead {
    pub url: Url,
    /// How many links it is from home or from a listed page. A listed page has 0.
    pub depth: u32,
    pub is_in_navigation: bool,
    /// Only pages of an endless space that it may belong to link to it.
    pub is_within_a_space: bool,
    /// The sitemap or feed that lists it. With flat URLs that is the only sign of what the page is.
    pub list: Option<String>,
}

/// The pages that are sampled together: a template, and at the top level, a list.
#[derive(Default)]
struct Stratum {
    waiting: BTreeSet<Turn>,
    taken: usize,
    /// The rubrics' sample has a page of it.
    is_sampled: bool,
}

/// Home's navigation goes first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    is_outside_navigation: bool,
    rank: u64,
    id: PageId,
}

pub(super) struct Frontier {
    base: String,
    limit: PageLimit,
    /// The baseline found these too, so a sample that is recorded like it doesn't add them.
    not_new: HashSet<PageId>,
    arrivals: HashMap<PageId, Lead>,
    found: HashMap<PageId, Lead>,
    /// Pages that are recorded whatever the limit, and don't count toward it.
    forced: Vec<PageId>,
    asked: HashSet<PageId>,
    counted: usize,
    strata: BTreeMap<String, Stratum>,
    budgets: Budgets,
    /// The leads that wait for a space to earn more budget, by its pattern.
    held: BTreeMap<String, HashMap<PageId, Lead>>,
}

/// What a crawl came to.
pub(super) struct FoundPages {
    pub asked: Vec<Url>,
    pub unasked: Vec<PageId>,
    pub endless: Vec<String>,
}

impl Lead {
    pub fn listed(url: Url, list: Option<String>) -> Self {
        Self {
            url,
            depth: 0,
            is_in_navigation: false,
            is_within_a_space: false,
            list,
        }
    }

    /// The same in whichever order two leads to one page come.
    fn merge(&mut self, other: Self) {
        self.depth = self.depth.min(other.depth);
        self.is_in_navigation |= other.is_in_navigation;
        self.is_within_a_space &= other.is_within_a_space;
        self.list = self.list.take().into_iter().chain(other.list).min();
        if other.url < self.url {
            self.url = other.url;
        }
    }
}

impl Frontier {
    pub fn new(base: &str, limit: PageLimit, not_new: HashSet<PageId>) -> Self {
        Self {
            base: base.to_owned(),
            limit,
            not_new,
            arrivals: HashMap::new(),
            found: HashMap::new(),
            forced: Vec::new(),
            asked: HashSet::new(),
            counted: 0,
            strata: BTreeMap::new(),
            budgets: Budgets::default(),
            held: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, lead: Lead) {
        let id = PageId::of(&lead.url);
        match self.arrivals.get_mut(&id) {
            Some(earlier) => earlier.merge(lead),
            None if self.found.contains_key(&id) => {}
            None => drop(self.arrivals.insert(id, lead)),
        }
    }

    /// Has a page recorded in the next wave, spelled as it is here.
    pub fn force(&mut self, url: Url, depth: u32) {
        let id = PageId::of(&url);
        if self.asked.len() >= MAX_PAGES || !self.asked.insert(id.clone()) {
            return;
        }
        let was_admitted = self.found.contains_key(&id);
        let known = self.arrivals.remove(&id).or_else(|| self.found.remove(&id));
        let lead = Lead {
            url: url.clone(),
            ..known.unwrap_or(Lead {
                depth,
                ..Lead::listed(url, None)
            })
        };
        if !was_admitted {
            self.budgets.spend(&id, self.spaces_of(&lead));
        }
        self.enqueue(id.clone(), lead).is_sampled = true;
        self.forced.push(id);
    }

    /// Has at least `count` of the wanted pages recorded, if that many are found.
    pub fn ensure(&mut self, count: usize, is_wanted: impl Fn(&Url) -> bool) {
        let wanted = self.found.iter().filter(|(_, lead)| is_wanted(&lead.url));
        let (asked, mut waiting): (Vec<_>, Vec<_>) =
            wanted.partition(|(id, _)| self.asked.contains(id));
        waiting.sort_by_key(|(id, _)| (id.rank(), *id));
        let lacking = waiting.into_iter().take(count.saturating_sub(asked.len()));
        for lead in Vec::from_iter(lacking.map(|(_, lead)| lead.clone())) {
            self.force(lead.url, lead.depth);
        }
    }

    pub fn asked(&self) -> impl Iterator<Item = &Url> {
        self.found
            .iter()
            .filter(|(id, _)| self.asked.contains(id))
            .map(|(_, lead)| &lead.url)
    }

    /// Notes what a page of the last wave held.
    pub fn settle(&mut self, id: &PageId, content: Option<&Content>) {
        self.budgets.settle(id, content);
    }

    pub fn known(&self) -> HashSet<PageId> {
        self.found.keys().cloned().collect()
    }

    /// The pages to ask for now. It is empty when the crawl is over.
    pub fn next_wave(&mut self) -> Vec<Lead> {
        self.admit_arrivals();
        let mut wave = std::mem::take(&mut self.forced);
        if wave.is_empty() {
            let size = match self.limit {
                PageLimit::All => MAX_PAGES,
                PageLimit::Count(count) => {
                    (count - self.counted).min(SMALLEST_WAVE.max(count / 16))
                }
            };
            wave = self.take(size.min(MAX_PAGES.saturating_sub(self.asked.len())));
        }
        wave.iter().map(|id| self.found[id].clone()).collect()
    }

    fn admit_arrivals(&mut self) {
        let released = self
            .held
            .extract_if(.., |pattern, _| !self.budgets.is_used_up(pattern));
        for lead in Vec::from_iter(released.flat_map(|(_, leads)| leads.into_values())) {
            self.add(lead);
        }
        let mut arrivals: Vec<(PageId, Lead)> = self.arrivals.drain().collect();
        // A page goes before its variants.
        arrivals.sort_by_cached_key(|(id, lead)| {
            (
                lead.url.query_pairs().count(),
                !lead.is_in_navigation,
                id.rank(),
                id.clone(),
            )
        });
        for (id, lead) in arrivals {
            let spaces = self.spaces_of(&lead);
            if let Some(space) = spaces
                .iter()
                .find(|space| self.budgets.is_used_up(&space.pattern))
            {
                self.held
                    .entry(space.pattern.clone())
                    .or_default()
                    .insert(id, lead);
            } else if self.found.len() < MAX_FOUND {
                self.budgets.spend(&id, spaces);
                self.enqueue(id, lead);
            }
        }
    }

    fn spaces_of(&self, lead: &Lead) -> Vec<Space> {
        if lead.depth == 0 {
            return Vec::new();
        }
        let approach = Approach {
            depth: lead.depth,
            is_within_a_space: lead.is_within_a_space,
            varies_a_page: lead.url.query().is_some()
                && self.found.contains_key(&PageId::of_any_variant(&lead.url)),
        };
        spaces_of(&lead.url, &self.base, approach)
    }

    fn enqueue(&mut self, id: PageId, lead: Lead) -> &mut Stratum {
        let mut name = template_of(&lead.url, &self.base);
        if let Some(list) = lead.list.as_ref().filter(|_| name == TOP_LEVEL) {
            name = format!("{name} {list}");
        }
        let stratum = self.strata.entry(name).or_default();
        if self.limit == PageLimit::All || !self.not_new.contains(&id) {
            stratum.waiting.insert(Turn {
                is_outside_navigation: !lead.is_in_navigation,
                rank: id.rank(),
                id: id.clone(),
            });
        }
        self.found.insert(id, lead);
        stratum
    }

    /// Every stratum gets a page before any gets a second. Then comes home's navigation, and then each in turn.
    fn take(&mut self, size: usize) -> Vec<PageId> {
        let mut queue: BTreeMap<_, &mut Stratum> = self
            .strata
            .values_mut()
            .filter_map(|stratum| Some((stratum.priority()?, stratum)))
            .collect();
        let mut wave = Vec::new();
        while wave.len() < size
            && let Some((_, stratum)) = queue.pop_first()
        {
            stratum.taken += 1;
            // A page that was forced uses up its turn, but not the limit. So the rubrics' sample reshuffles nothing.
            let next = stratum.waiting.pop_first().map(|turn| turn.id);
            wave.extend(next.filter(|id| self.asked.insert(id.clone())));
            queue.extend(stratum.priority().map(|priority| (priority, stratum)));
        }
        self.counted += wave.len();
        wave
    }

    pub fn finish(mut self) -> FoundPages {
        self.held
            .retain(|_, leads| leads.keys().any(|id| !self.found.contains_key(id)));
        let (asked, unasked): (BTreeMap<_, _>, BTreeMap<_, _>) = self
            .found
            .into_iter()
            .partition(|(id, _)| self.asked.contains(id));
        FoundPages {
            asked: asked.into_values().map(|lead| lead.url).collect(),
            unasked: unasked.into_keys().collect(),
            endless: self.held.into_keys().collect(),
        }
    }
}

/// The least goes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    FirstPage { is_sampled: bool, turn: Turn },
    Navigation { taken: usize, turn: Turn },
    Other { taken: usize, turn: Turn },
}

impl Stratum {
    fn priority(&self) -> Option<Priority> {
        let turn = self.waiting.first()?.clone();
        Some(match self.taken {
            0 => Priority::FirstPage {
                is_sampled: self.is_sampled,
                turn,
            },
            taken if turn.is_outside_navigation => Priority::Other { taken, turn },
            taken => Priority::Navigation { taken, turn },
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn sample(paths: &[String], count: usize) -> BTreeSet<String> {
        let mut frontier = Frontier::new("/", PageLimit::Count(count), HashSet::new());
        for path in paths {
            frontier.add(Lead::listed(
                format!("https://tea.example{path}").parse().unwrap(),
                None,
            ));
        }
        while !frontier.next_wave().is_empty() {}
        frontier
            .finish()
            .asked
            .iter()
            .map(|url| url.path().to_owned())
            .collect()
    }

    const PATH: &str = "/(docs/|blog/|de/shop/|)[a-z]{3,6}";

    proptest! {
        #![proptest_config(crate::testkit::fixture::seeded(60))]

        #[test]
        fn the_order_of_a_sitemap_changes_nothing(
            (paths, shuffled) in prop::collection::vec(PATH, 1..60).prop_flat_map(|paths| (Just(paths.clone()), Just(paths).prop_shuffle())),
            count in 1..30_usize,
        ) {
            prop_assert_eq!(sample(&paths, count), sample(&shuffled, count));
        }

        #[test]
        fn a_new_page_displaces_at_most_one(mut paths in prop::collection::vec(PATH, 1..60), new in PATH, count in 1..30_usize) {
            let before = sample(&paths, count);
            paths.push(new);
            prop_assert!(before.difference(&sample(&paths, count)).count() <= 1);
        }

        #[test]
        fn every_template_has_a_page_before_any_has_two(paths in prop::collection::vec(PATH, 1..60)) {
            let folders = |paths: &mut dyn Iterator<Item = &String>| -> BTreeSet<String> {
                paths.map(|path| path.rsplit_once('/').unwrap().0.to_owned()).collect()
            };
            let all = folders(&mut paths.iter());
            prop_assert_eq!(folders(&mut sample(&paths, all.len()).iter()), all);
        }
    }
}
