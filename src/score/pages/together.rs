//! Judging the pages of one recording, or of several side by side.
//!
//! Each recording gets its own verdicts from its own answers. They share only what is parsed, so a page whose bytes
//! are the same in all of them is read once.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use url::Url;

use super::abridged::Abridger;
use super::anchor_links::AnchorLinks;
use super::cores::map_on_all_cores;
use super::listed::Listed;
use super::shared_parse::SharedParse;
use super::{JudgedPage, JudgedPages};
use crate::cassette::{Agent, Cassette, Key};
use crate::checks::rules::Rules;
use crate::formats::FastMap;
use crate::probe::crawl::sampled_pages;
use crate::site::{PageId, Parsed, Site};

/// The grounds of this many pages' verdicts are held at once.
const BATCH: usize = 256;
/// A page that links a dead anchor on a later one is judged again. So this many of the largest come last, which are
/// often the print versions of whole sections.
const LARGEST: usize = 32;
/// Among more pages than this, a second parse of those costs little. At the end they would need their memory just when
/// the other pages' results hold the most.
const MANY_PAGES: usize = 5000;

/// A cassette that the rubrics' probe has read.
pub(in crate::score) struct Replayed<'a> {
    pub cassette: &'a Cassette,
    pub site: &'a Site,
    /// It holds the pages of the rubrics' sample, which are not parsed again.
    pub parsed: &'a Parsed,
    pub rules: &'a Rules,
}

/// The addresses that end at one page, such as `/x` and `/x/`, under the first of them. They share its parse.
type Groups = FastMap<PageId, Vec<PageId>>;

/// One recording's pages while they are judged.
struct Progress<'a> {
    /// All that are judged together.
    cassettes: &'a [&'a Cassette],
    judged: JudgedPages,
    waiting: BTreeMap<PageId, Url>,
    /// The pages that were judged before their turn, as those of the rubrics' sample are.
    early: BTreeMap<PageId, JudgedPage>,
    /// These wait for the second round.
    largest: BTreeMap<PageId, Url>,
    abridger: Abridger,
    anchor_links: AnchorLinks,
}

/// Of a page that several recordings have, the first one's body is the one that is read, and its faults are kept.
pub(in crate::score) fn judge_together(recordings: &[Replayed<'_>]) -> Vec<JudgedPages> {
    let cassettes = Vec::from_iter(recordings.iter().map(|side| side.cassette));
    let listed = Listed::all(
        recordings
            .iter()
            .map(|side| (side.cassette, side.site, side.rules)),
    );
    let start = |(replayed, listed)| Progress::new(replayed, listed, &cassettes);
    let mut sides = Vec::from_iter(recordings.iter().zip(listed).map(start));
    for side in sides.iter_mut().skip(1) {
        side.judged.is_only_for_diff = true;
    }
    judge_waiting(&mut sides);
    for side in &mut sides {
        side.waiting = std::mem::take(&mut side.largest);
    }
    judge_waiting(&mut sides);
    for side in &mut sides {
        side.waiting = side
            .judged
            .account_for_other_pages(&side.anchor_links.with_dead_link);
    }
    judge_waiting(&mut sides);
    let conclude = |(mut side, replayed): (Progress<'_>, &Replayed<'_>)| {
        side.judged.conclude(replayed.site, replayed.parsed);
        side.judged
    };
    sides.into_iter().zip(recordings).map(conclude).collect()
}

fn judge_waiting(sides: &mut [Progress<'_>]) {
    let ids = sides.iter().flat_map(|side| side.waiting.keys().cloned());
    let ids = Vec::from_iter(BTreeSet::from_iter(ids));
    let groups = Vec::from_iter(sides.iter().map(Progress::groups));
    for batch in ids.chunks(BATCH) {
        let judged = map_on_all_cores(batch, |id| {
            let mut of_sides = judge_on_each_side(sides, &groups, id);
            shrink(sides, &mut of_sides);
            of_sides
        });
        for (id, of_sides) in batch.iter().zip(judged) {
            for (side, pages) in sides.iter_mut().zip(of_sides) {
                // Its address makes room for the results of later pages.
                side.waiting.remove(id);
                side.early
                    .extend(pages.into_iter().map(|page| (page.id.clone(), page)));
                if let Some(page) = side.early.remove(id) {
                    side.keep(page);
                }
            }
        }
    }
}

/// Frees what need not be kept of each side's pages, on the core that made it. The next page then gets the same
/// memory, which is still in that core's cache.
fn shrink(sides: &[Progress<'_>], of_sides: &mut [Vec<JudgedPage>]) {
    let mut firsts = FastMap::<PageId, &JudgedPage>::default();
    for (side, pages) in sides.iter().zip(of_sides) {
        for page in pages {
            if let Some(first) = firsts.get(&page.id) {
                page.share_with(first);
            }
            side.abridger.abridge(page);
            side.abridger.share_item_names(page);
            firsts.entry(page.id.clone()).or_insert(page);
        }
    }
}

/// Judges the group that starts with this page, on each side that has one.
fn judge_on_each_side(
    sides: &[Progress<'_>],
    groups: &[Groups],
    id: &PageId,
) -> Vec<Vec<JudgedPage>> {
    let mut shared = SharedParse::default();
    let mut judge = |side: &Progress<'_>, url: &Url| {
        shared.read(|parsed| (side.judged).judge_listed(url, parsed, side.cassettes))
    };
    let judge_group = |(side, groups): (&Progress<'_>, &Groups)| {
        let group = groups.get(id).into_iter().flatten();
        group.map(|id| judge(side, &side.waiting[id])).collect()
    };
    sides.iter().zip(groups).map(judge_group).collect()
}

/// The pages that wait for the second round.
fn largest_of(
    judged: &JudgedPages,
    urls: &BTreeMap<PageId, Url>,
    sampled: &BTreeMap<PageId, JudgedPage>,
) -> Vec<PageId> {
    if urls.len() > MANY_PAGES {
        return Vec::new();
    }
    let size = |id: &PageId| {
        let url = urls.get(judged.targets.get(id).unwrap_or(id))?;
        let exchange = (judged.cassette.exchanges).get(&Key::get(Agent::Browser, url.clone()));
        Some(exchange?.response()?.body.len())
    };
    let others = urls.keys().filter(|id| !sampled.contains_key(id));
    let mut others = Vec::from_iter(others.cloned());
    others.sort_by_cached_key(|id| Reverse(size(id)));
    others.truncate(LARGEST.min(others.len() / 4));
    others
}

impl<'a> Progress<'a> {
    fn new(replayed: &Replayed<'a>, listed: Listed, cassettes: &'a [&'a Cassette]) -> Self {
        let Replayed { site, parsed, .. } = *replayed;
        let Listed {
            mut judged,
            urls: mut waiting,
        } = listed;
        let sample = sampled_pages(site);
        let sampled = waiting.iter().filter(|(_, url)| sample.contains(url));
        let judge =
            |(id, url): (&PageId, _)| (id.clone(), judged.judge_listed(url, parsed, cassettes));
        let sampled = BTreeMap::from_iter(sampled.map(judge));
        judged.pages.reserve_exact(waiting.len());
        // Menus lead to these, so a dead anchor in a menu is known before the other pages are read.
        sampled.values().for_each(|page| judged.learn_anchors(page));
        let largest = largest_of(&judged, &waiting, &sampled);
        Self {
            largest: largest
                .iter()
                .filter_map(|id| waiting.remove_entry(id))
                .collect(),
            early: sampled,
            cassettes,
            judged,
            waiting,
            abridger: Abridger::default(),
            anchor_links: AnchorLinks::default(),
        }
    }

    /// Of the pages that wait to be judged.
    fn groups(&self) -> Groups {
        let mut by_target = FastMap::<&PageId, Vec<PageId>>::default();
        for id in self
            .waiting
            .keys()
            .filter(|id| !self.early.contains_key(id))
        {
            let target = self.judged.targets.get(id).unwrap_or(id);
            by_target
                .entry(target)
                .or_insert_with(|| Vec::with_capacity(1))
                .push(id.clone());
        }
        let groups = by_target.into_values();
        groups.map(|group| (group[0].clone(), group)).collect()
    }

    /// Puts a page in its place by its id. One that comes again replaces its earlier self.
    fn keep(&mut self, mut page: JudgedPage) {
        self.abridger.add(&mut page);
        self.judged.learn_anchors(&page);
        let number = self.judged.numbers[&page.id];
        self.anchor_links.take_from(number, &mut page);
        let pages = &mut self.judged.pages;
        if pages.last().is_none_or(|last| last.id < page.id) {
            return pages.push(page);
        }
        match pages.binary_search_by(|other| other.id.cmp(&page.id)) {
            Ok(place) => pages[place] = page,
            Err(place) => pages.insert(place, page),
        }
    }
}
