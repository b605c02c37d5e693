//! What an agent had, and has no longer. Neither side shows that alone, so each loss is found by comparing them, and
//! then becomes a result of the check that it belongs to.

mod address;
mod blocks;
mod content;
mod identity;
mod indexes;

use self::address::Addresses;
use self::blocks::Holders;
use self::content::ContentLosses;
use self::identity::Titles;
use super::subject::SharedPage;
use crate::checks::{Item, Target, Verdict};
use crate::diff::compared::{Basis, Compared};
use crate::diff::pair::Pair;
use crate::report::{CheckId, State};
use crate::score::pages::JudgedPages;
use crate::score::results::CheckResult;

pub(super) use self::blocks::FEW_PAGES;
pub(in crate::diff) use self::indexes::of_site;

/// A pass, and the failure that follows it.
pub(in crate::diff) struct Loss(Pair<CheckResult>);

impl Loss {
    pub(super) fn new(id: impl Into<CheckId>, target: Target, verdict: Verdict) -> Self {
        let id = id.into();
        Self(Pair {
            old: CheckResult::unweighted(id.clone(), target, Verdict::citing([])),
            new: CheckResult::unweighted(id, target, verdict),
        })
    }

    /// `None` if there are no items.
    fn of_items(
        id: &'static str,
        target: Target,
        evidence: String,
        items: Vec<Item>,
    ) -> Option<Self> {
        (!items.is_empty())
            .then(|| Self::new(id, target, Verdict::of_items(State::Fail, evidence, items)))
    }

    /// A page's loss of one thing.
    fn of_item(id: &'static str, item: Item) -> Option<Self> {
        Self::of_items(id, Target::Page, item.why.message.clone(), vec![item])
    }

    pub(super) fn compared(&self, basis: Basis) -> Compared<'_> {
        Compared {
            basis,
            ..Compared::new(self.0.as_ref())
        }
    }
}

/// What must be known of the whole site to tell one page's losses.
pub(super) struct LossFinder<'a> {
    pages: Pair<&'a JudgedPages>,
    holders: Holders,
    addresses: Addresses<'a>,
    content: ContentLosses<'a>,
    titles: Titles<'a>,
}

impl<'a> LossFinder<'a> {
    pub fn new(pages: Pair<&'a JudgedPages>, shared: &[SharedPage<'a>]) -> Self {
        let holders = Holders::new(pages, shared);
        Self {
            pages,
            addresses: Addresses::new(pages, shared),
            content: ContentLosses::new(shared, &holders),
            titles: Titles::new(shared),
            holders,
        }
    }

    pub fn of_page(&self, page: SharedPage<'_>) -> Vec<Loss> {
        let mut losses = Vec::from_iter(self.addresses.loss(page, &self.holders));
        if page.is_compared() {
            losses.extend(self.content.loss(page, &self.holders));
            losses.extend(self.titles.loss(page.content));
            losses.extend(identity::of_canonical(
                page.content,
                self.pages.new,
                &self.holders,
            ));
            losses.extend(identity::of_language(page.content));
        }
        losses
    }
}
