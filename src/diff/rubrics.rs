//! The site as the rubrics see it, as a subject of the diff. An experiment replays their whole probe.
//!
//! It holds only the part of the cassettes that the probe read, and shares parsed bodies between experiments. So one
//! costs far less than a score, whatever the size of the site.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use url::Url;

use super::blame::{Blame, Experiment, Explanation, Subject};
use super::changes::{self, Change};
use super::compared::Compared;
use super::noise::Noise;
use super::pair::{Pair, Side};
use super::types::MoveKind;
use crate::cassette::{Cassette, Key, Options, Sample};
use crate::checks::interfaces::guidance::DEV_PORTAL;
use crate::checks::interfaces::has_only_renamed_docs;
use crate::report::State;
use crate::score::results::CheckResult;
use crate::score::rubrics::BoundCheck;
use crate::score::rubrics::ari::GateStep;
use crate::score::{Judged, replay};
use crate::site::{Cite, Place, Site};

pub(super) struct RubricSubject<'a> {
    judged: Pair<&'a Judged>,
    changes: Vec<Arc<Change>>,
    /// Each side with the other's extra exchanges, so that an experiment meets no miss.
    bases: Pair<Cassette>,
    sites: RefCell<HashMap<Variant, Rc<Site>>>,
}

/// A cassette that is replayed to explain a move.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Variant {
    Changed(Experiment),
    /// The new cassette, at the old one's time.
    OldClock,
    /// The new cassette, with the old one's options and sampled pages.
    OldSetup,
}

impl Subject for RubricSubject<'_> {
    fn changes(&self) -> &[Arc<Change>] {
        &self.changes
    }

    fn judge_again(&self, check: &CheckResult, experiment: &Experiment) -> Option<CheckResult> {
        self.judge(check, Variant::Changed(experiment.clone()))
    }

    fn sides(&self, _: &Compared<'_>) -> Vec<Side> {
        Side::BOTH.into()
    }

    fn is_asked_by_one_side(&self, key: &Key) -> bool {
        (self.judged)
            .either(|side| side.asked.contains(key) && !side.cassette.exchanges.contains_key(key))
    }
}

impl<'a> RubricSubject<'a> {
    pub fn new(judged: Pair<&'a Judged>, noise: &Noise) -> Self {
        let parts = parts_read(judged);
        let base = |side: Side| {
            let mut base = parts[side].clone();
            for exchange in parts[side.other()].exchanges.values() {
                if !base.exchanges.contains_key(&exchange.key) {
                    base.insert(Arc::clone(exchange));
                }
            }
            base
        };
        Self {
            bases: Pair::from_fn(base),
            changes: changes::between(judged, parts.as_ref(), noise),
            judged,
            sites: RefCell::default(),
        }
    }

    /// `reported` are the results that the diff shows. Causes are sought among the results at one origin.
    pub fn explain(&self, reported: &Compared<'_>) -> Explanation {
        let check = reported.results.new;
        let aligned = self
            .judged
            .map(|side| side.results.get(&check.id, check.target));
        let aligned = Compared::new(aligned.transpose().unwrap_or(reported.results));
        let blame_for = |compared| Blame {
            subject: self,
            compared,
            home: self.judged.new.cassette.url(),
        };
        let blame = blame_for(reported);
        let restores_old = |variant| {
            self.judge(check, variant)
                .is_some_and(|result| result.points == aligned.results.old.points)
        };
        let is_timing = |cite: &Cite| matches!(cite, Cite::Answer(_, Place::Timing));

        if let Some(missing) = blame.by_missing_answer() {
            missing
        } else if reported
            .verdicts()
            .both(|verdict| verdict.cites.iter().any(is_timing))
        {
            Explanation::remark(blame.restated(), Some(MoveKind::Timing))
        } else if self.has_other_setup() && restores_old(Variant::OldSetup) {
            let summary = "the recordings sampled other pages, or had other options";
            let cause = blame.remark(check.verdict.every_cite().next(), summary);
            Explanation::remark(cause, Some(MoveKind::Coverage))
        } else if let Some(found) = blame_for(&aligned).by_changes() {
            found
        } else {
            let is_clock = aligned.has_moved() && restores_old(Variant::OldClock);
            Explanation::remark(blame.restated(), is_clock.then_some(MoveKind::Timing))
        }
    }

    fn judge(&self, check: &CheckResult, variant: Variant) -> Option<CheckResult> {
        let side = match &variant {
            Variant::Changed(experiment) => experiment.from,
            Variant::OldClock | Variant::OldSetup => Side::New,
        };
        let parsed = &self.judged[side].parsed;
        if parsed.is_crowded() && !self.sites.borrow().contains_key(&variant) {
            self.sites.take();
            parsed.forget_unused();
        }
        let mut sites = self.sites.borrow_mut();
        let site = sites
            .entry(variant)
            .or_insert_with_key(|variant| Rc::new(replay(&self.prepare(side, variant), parsed)));
        let is_it =
            |bound: &BoundCheck| bound.key().target == check.target && bound.key().id == check.id;
        Some(BoundCheck::all().find(is_it)?.judge(site))
    }

    fn prepare(&self, side: Side, variant: &Variant) -> Cassette {
        let mut cassette = self.bases[side].clone();
        let old = &self.bases.old.meta;
        match variant {
            Variant::OldClock => cassette.meta.recorded_at = old.recorded_at,
            Variant::OldSetup => {
                let options = &mut cassette.meta.options;
                options.products.clone_from(&old.options.products);
                options.feed.clone_from(&old.options.feed);
                options.cart.clone_from(&old.options.cart);
                options.checkout.clone_from(&old.options.checkout);
                options.like = Some(self.comparable_sample());
            }
            Variant::Changed(Experiment { change: None, .. }) => {}
            Variant::Changed(Experiment {
                change: Some(change),
                parts,
                ..
            }) => {
                let change = &*self.changes[*change];
                for exchange in change.applied(side, parts) {
                    cassette.insert(exchange);
                }
                if let Change::Dns(question, answers) = change {
                    cassette
                        .dns
                        .insert(question.clone(), answers[side.other()].clone());
                }
            }
        }
        cassette
    }

    /// The old sample, except where either side has no such pages: that is the site's doing.
    fn comparable_sample(&self) -> Sample {
        let Pair { old, new } = self.judged.map(|judged| judged.site.sample());
        let has_inner = !old.inner.is_empty() && !new.inner.is_empty();
        let has_products = self.judged.both(|judged| has_products(&judged.site));
        Sample {
            inner: if has_inner { old.inner } else { new.inner },
            products: if has_products {
                old.products
            } else {
                new.products
            },
        }
    }

    fn has_other_setup(&self) -> bool {
        let named = |Options {
                         products,
                         feed,
                         cart,
                         checkout,
                         ..
                     }: &'a Options| (products, feed, cart, checkout);
        let sorted = |mut sample: Sample| {
            sample.products.sort();
            sample
        };
        self.judged
            .map(|side| named(&side.cassette.meta.options))
            .differs()
            || sorted(self.comparable_sample()) != sorted(self.judged.new.site.sample())
    }
}

fn has_products(site: &Site) -> bool {
    site.shop.served().next().is_some()
}

/// Whether a rubric's check moved for the better or the worse.
pub(super) fn direction(
    compared: &Compared<'_>,
    sites: Pair<&Site>,
    steps: &[GateStep],
) -> MoveKind {
    let id = compared.id();
    let is_at_gate = compared
        .results
        .either(|result| result.state() == State::NotApplicable);
    if let Some(step) = steps
        .iter()
        .find(|step| is_at_gate && step.checks.contains(&id))
    {
        // A site that failed a check has nothing to lose or to win by it.
        let only_failed = id != step.stands_for_it
            && compared
                .results
                .either(|result| result.state() == State::Fail);
        let has_renamed_docs =
            step.checks.contains(&DEV_PORTAL.id) && has_only_renamed_docs(sites.old, sites.new);
        if only_failed || has_renamed_docs {
            return MoveKind::Applicability;
        }
    }
    // With the product pages gone, a check on them judges home instead, which may do better.
    let has_products = sites.map(has_products);
    let side = if has_products.new {
        Side::New
    } else {
        Side::Old
    };
    let is_product = |cite: &Cite| {
        sites[side]
            .shop
            .served()
            .any(|product| Some(product.answer.key()) == cite.key())
    };
    if has_products.differs() && compared.verdicts()[side].every_cite().any(is_product) {
        MoveKind::of(has_products.new.cmp(&has_products.old))
    } else {
        compared.direction()
    }
}

/// The cassettes without what only their crawls asked for.
fn parts_read(judged: Pair<&Judged>) -> Pair<Cassette> {
    let asked = judged.iter().flat_map(|side| &side.asked);
    let asked: HashSet<&Url> = asked.map(|key| &key.url).collect();
    let pages = judged.iter().flat_map(|side| side.pages().covered());
    let crawled: HashSet<&Url> = pages
        .flat_map(|page| &page.chain)
        .map(|hop| &hop.key.url)
        .collect();
    judged.map(|side| {
        let cassette = &side.cassette;
        let mut part = Cassette::new(cassette.meta.clone());
        part.meta.crawl = None;
        part.dns.clone_from(&cassette.dns);
        for exchange in cassette.exchanges.values() {
            let url = &exchange.key.url;
            if asked.contains(url) || !(side.pages().is_crawl || crawled.contains(url)) {
                part.insert(exchange.clone());
            }
        }
        part
    })
}
