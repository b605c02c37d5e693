//! Links to the anchors of pages that are not judged yet. Each is held only until its page is.

use std::sync::Arc;

use super::JudgedPage;
use crate::formats::{FastMap, FastSet};
use crate::site::Anchors;

/// Pages go by their numbers here, and anchors by their hashes.
#[derive(Default)]
pub(super) struct AnchorLinks {
    /// `None` for a page that has no anchors to miss, as a dead one.
    judged: FastMap<u32, Option<Arc<Anchors>>>,
    /// For each page that is still to come: who links it, and at which anchor.
    waiting: FastMap<u32, Vec<(u32, u64)>>,
    /// The pages that turned out to link a dead anchor.
    pub with_dead_link: FastSet<u32>,
}

impl AnchorLinks {
    /// Takes a page's links, and settles those that have waited for it.
    pub fn take_from(&mut self, number: u32, page: &mut JudgedPage) {
        self.judged.insert(number, page.anchors.clone());
        for (source, anchor) in self.waiting.remove(&number).unwrap_or_default() {
            self.follow(source, number, anchor);
        }
        for (target, anchor) in std::mem::take(&mut page.anchor_links) {
            if target != number {
                self.follow(number, target, anchor);
            }
        }
    }

    fn follow(&mut self, source: u32, target: u32, anchor: u64) {
        match self.judged.get(&target) {
            None => (self.waiting.entry(target).or_default()).push((source, anchor)),
            Some(Some(anchors)) if !anchors.has_hash(anchor) => {
                self.with_dead_link.insert(source);
            }
            Some(_) => {}
        }
    }
}
