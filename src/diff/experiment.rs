//! Replaying one cassette with a part of the other, to see what that part alone does to a check.
//!
//! Parsed bodies are shared between experiments, so one costs far less than a score.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::changes::{self, Change};
use super::noise::Noise;
use super::pair::{Pair, Side};
use super::sample::Sampled;
use crate::cassette::{Cassette, Sample};
use crate::score::rubrics::{BoundCheck, Points};
use crate::score::{Judged, replay};
use crate::site::Site;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Experiment {
    Untouched(Side),
    /// That side, with one change taken from the other: these parts of it, or all if none is named.
    Change {
        from: Side,
        change: usize,
        parts: Vec<usize>,
    },
    /// The new cassette, at the old one's time.
    OldClock,
    /// The new cassette, with the old one's options and sampled pages.
    OldSetup,
}

impl Experiment {
    fn side(&self) -> Side {
        match self {
            Self::Untouched(side) | Self::Change { from: side, .. } => *side,
            Self::OldClock | Self::OldSetup => Side::New,
        }
    }
}

/// Runs experiments, each at most once.
pub(super) struct Experiments<'a> {
    pub judged: Pair<&'a Judged>,
    pub changes: Vec<Change>,
    /// Each side with the other's extra exchanges, so that an experiment meets no miss.
    bases: Pair<Cassette>,
    sites: RefCell<HashMap<Experiment, Rc<Site>>>,
}

impl<'a> Experiments<'a> {
    pub fn new(judged: Pair<&'a Judged>, sampled: &Sampled<'_>, noise: &Noise) -> Self {
        let parts = judged.map(|side| sampled.part_of(&side.cassette));
        let base = |side: Side| {
            let mut base = parts[side].clone();
            for (key, exchange) in &parts[side.other()].exchanges {
                base.exchanges
                    .entry(key.clone())
                    .or_insert_with(|| exchange.clone());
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

    /// What the check earns in the experiment.
    pub fn points(&self, check: BoundCheck, experiment: &Experiment) -> Points {
        let parsed = &self.judged[experiment.side()].parsed;
        if parsed.is_crowded() && !self.sites.borrow().contains_key(experiment) {
            self.sites.take();
            parsed.forget_unused();
        }
        let mut sites = self.sites.borrow_mut();
        let site = sites
            .entry(experiment.clone())
            .or_insert_with(|| Rc::new(replay(&self.prepare(experiment), parsed)));
        check.judge(site).points
    }

    fn prepare(&self, experiment: &Experiment) -> Cassette {
        let mut cassette = self.bases[experiment.side()].clone();
        let old = &self.bases.old.meta;
        match experiment {
            Experiment::Untouched(_) => {}
            Experiment::OldClock => cassette.meta.recorded_at = old.recorded_at,
            Experiment::OldSetup => {
                let options = &mut cassette.meta.options;
                options.products.clone_from(&old.options.products);
                options.feed.clone_from(&old.options.feed);
                options.cart.clone_from(&old.options.cart);
                options.checkout.clone_from(&old.options.checkout);
                options.like = Some(self.comparable_sample());
            }
            Experiment::Change {
                from,
                change,
                parts,
            } => match &self.changes[*change] {
                Change::Edited(edited) if !parts.is_empty() => {
                    let parts: Vec<_> = parts.iter().map(|&part| &edited.parts()[part]).collect();
                    cassette.insert(edited.blend(&parts, *from));
                }
                change => change.apply(&mut cassette, from.other()),
            },
        }
        cassette
    }

    /// The old sample, except where either side has no such pages: that is the site's doing.
    fn comparable_sample(&self) -> Sample {
        let Pair { old, new } = self.judged.map(|judged| judged.site.sample());
        let has_products = self
            .judged
            .both(|judged| judged.site.shop.served().next().is_some());
        Sample {
            inner: if old.inner.is_empty() || new.inner.is_empty() {
                new.inner
            } else {
                old.inner
            },
            products: if has_products {
                old.products
            } else {
                new.products
            },
        }
    }

    pub fn has_other_setup(&self) -> bool {
        let named = self
            .bases
            .as_ref()
            .map(|cassette| &cassette.meta.options)
            .map(|options| {
                (
                    &options.products,
                    &options.feed,
                    &options.cart,
                    &options.checkout,
                )
            });
        let sorted = |mut sample: Sample| {
            sample.products.sort();
            sample
        };
        named.differs() || sorted(self.comparable_sample()) != sorted(self.judged.new.site.sample())
    }
}
