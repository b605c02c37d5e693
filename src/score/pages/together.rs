//! Judging the pages of one recording, or of several side by side.
//!
//! Each recording gets its own verdicts from its own answers. They share only what is parsed, so a page whose bytes
//! are the same in all of them is read once.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use url::Url;

use super::cores::map_on_all_cores;
use super::{JudgedPage, JudgedPages, PageKind, recorded_pages};
use crate::cassette::Cassette;
use crate::checks::Verdict;
use crate::checks::rules::Rules;
use crate::formats::FastMap;
use crate::probe::crawl::sampled_pages;
use crate::report::{CheckId, State};
use crate::site::{PageId, Parsed, Site, UnavailableKind};

/// The grounds of this many pages' verdicts are held at once.
const BATCH: usize = 256;

/// A cassette that the rubrics' probe has read.
pub(in crate::score) struct Replayed<'a> {
    pub cassette: &'a Cassette,
    pub site: &'a Site,
    /// It holds the pages of the rubrics' sample, which are not parsed again.
    pub parsed: &'a Parsed,
    pub rules: &'a Rules,
}

/// The first verdict of each of a template's rows in a report, by check, state and kind of page.
type Examples = FastMap<(CheckId, State, PageKind), Arc<Verdict>>;

/// One recording's pages while they are judged.
struct Progress<'a> {
    cassette: &'a Cassette,
    judged: JudgedPages,
    waiting: BTreeMap<PageId, Url>,
    /// The pages of the rubrics' sample, until it is their turn.
    sampled: HashMap<PageId, JudgedPage>,
    /// By template.
    examples: HashMap<String, Examples>,
}

/// Of a page that several recordings have, the first one's body is the one that is read.
pub(in crate::score) fn judge_together(recordings: &[Replayed<'_>]) -> Vec<JudgedPages> {
    let mut sides = Vec::from_iter(recordings.iter().map(Progress::new));
    judge_waiting(&mut sides);
    for side in &mut sides {
        side.waiting = side.judged.account_for_other_pages();
    }
    judge_waiting(&mut sides);
    let conclude = |(mut side, replayed): (Progress<'_>, &Replayed<'_>)| {
        side.judged
            .conclude(replayed.cassette, replayed.site, replayed.parsed);
        side.judged
    };
    sides.into_iter().zip(recordings).map(conclude).collect()
}

fn judge_waiting(sides: &mut [Progress<'_>]) {
    let ids = sides.iter().flat_map(|side| side.waiting.keys().cloned());
    let ids = Vec::from_iter(BTreeSet::from_iter(ids));
    for batch in ids.chunks(BATCH) {
        let judged = map_on_all_cores(batch, |id| judge_on_each_side(sides, id));
        for (id, pages) in batch.iter().zip(judged) {
            for (side, page) in sides.iter_mut().zip(pages) {
                if let Some(page) = page.or_else(|| side.sampled.remove(id)) {
                    side.keep(page);
                }
            }
        }
    }
}

fn judge_on_each_side(sides: &[Progress<'_>], id: &PageId) -> Vec<Option<JudgedPage>> {
    let shared = Parsed::default();
    let mut is_first = true;
    let judge = |side: &Progress<'_>| {
        let url = side
            .waiting
            .get(id)
            .filter(|_| !side.sampled.contains_key(id))?;
        let page = side.judged.judge_listed(side.cassette, url, &shared);
        // A page must not be refused for what another recording has taken from the budget.
        if std::mem::take(&mut is_first) || shared.had_room_for_all() {
            return Some(page);
        }
        Some(
            side.judged
                .judge_listed(side.cassette, url, &Parsed::default()),
        )
    };
    sides.iter().map(judge).collect()
}

impl<'a> Progress<'a> {
    fn new(replayed: &Replayed<'a>) -> Self {
        let Replayed {
            cassette,
            site,
            parsed,
            rules,
        } = *replayed;
        let waiting = recorded_pages(cassette, site);
        let judged = JudgedPages::unjudged(cassette, site, rules, &waiting);
        let sample = sampled_pages(site);
        let sampled = waiting.iter().filter(|(_, url)| sample.contains(url));
        Self {
            sampled: sampled
                .map(|(id, url)| (id.clone(), judged.judge_listed(cassette, url, parsed)))
                .collect(),
            cassette,
            judged,
            waiting,
            examples: HashMap::new(),
        }
    }

    /// Pages come in the order of their ids. One that comes again takes its earlier place.
    fn keep(&mut self, mut page: JudgedPage) {
        let number = self.judged.number_of(&page.id);
        if let Some(earlier) = number.and_then(|number| self.judged.pages.get_mut(number as usize))
        {
            *earlier = page;
            return;
        }
        let examples = self.examples.entry(page.template.clone()).or_default();
        for result in &mut page.results.0 {
            let is_fine = result.state() == State::Pass
                || (result.state() == State::NotApplicable
                    && result.verdict.unavailable == Some(UnavailableKind::Unrecorded));
            match examples.entry((result.id.clone(), result.state(), page.kind)) {
                Entry::Vacant(first) => drop(first.insert(Arc::clone(&result.verdict))),
                Entry::Occupied(_) if is_fine => result.forget_words(),
                Entry::Occupied(example) => result.share_if_same(example.get()),
            }
        }
        self.judged.pages.push(page);
    }
}
