//! The merchant feed.

use std::collections::{BTreeSet, HashSet};

use super::products::shop;
use crate::checks::verdict::{MAX_CITES, Verdict};
use crate::checks::{Check, Harm, OfSite};
use crate::formats::feed::{FeedItem, normal_gtin};
use crate::formats::prose::list;
use crate::report::Severity::{High, Low, Medium};
use crate::site::{Known, Site, Unavailable, UnavailableKind};

pub(crate) const DISCOVERY_MERCHANT_FEED: Check<OfSite> = Check {
    id: "discovery.merchant-feed",
    title: "The feed is ready for agent checkout",
    rule: "High: it is given or linked but unreadable, it has no items, or most items lack a required attribute. Those are id, title, description, link, image_link, availability, a price above zero with a currency, as any sale_price must be too, and for a preorder or backorder, availability_date. Medium: some items lack one, or an id repeats. Low, each: a bad GTIN, an item with no brand, a sale's dates that can't be read, no item opts in to agent checkout. Skipped when none is found or given. Inconclusive for a feed in bzip2 or Parquet, which sitetape can't read.",
    why: "Shopping assistants take their catalogue from this feed.",
    fix: "Give each item a unique id, title, description, link, image_link, availability and a price such as `8.50 EUR`, and opt in with native_commerce.",
    severity: Harm::Error,
    judge: OfSite(discovery_merchant_feed),
};

fn discovery_merchant_feed(site: &Site) -> Known<Verdict> {
    shop(site)?;
    let file = match &site.shop.feed {
        Ok(file) => file,
        Err(unavailable) => return Verdict::blame(High, &missing_feed_as_loss(unavailable)),
    };
    let verdict = Verdict::citing(file.cite());
    let items = match file.within_limits(file.whole()?.feed())? {
        Ok(items) if !items.is_empty() => items,
        Ok(_) => {
            let message = format!("{} has no items", file.path());
            return Ok(verdict.finding(High, message, file.cite_start()));
        }
        Err(fault) => {
            let message = format!("{} can't be read: {fault}", file.path());
            return Ok(verdict.finding(High, message, file.cite_line(fault.line.unwrap_or(1))));
        }
    };
    let those = |is_faulty: &mut dyn FnMut(&FeedItem) -> bool| {
        let faulty = items.iter().filter(|item| is_faulty(item)).take(MAX_CITES);
        Vec::from_iter(faulty.map(|item| file.cite_span(item.span.clone())))
    };
    let mut gaps = Vec::from_iter(items.iter().map(FeedItem::gaps));
    gaps.retain(|gaps| !gaps.is_empty());
    let names = list(BTreeSet::from_iter(gaps.iter().flatten()));
    let lack = format!(
        "{} of {} items lack a valid {names}",
        gaps.len(),
        items.len()
    );
    let is_most = gaps.len() * 2 > items.len();
    let lacking = those(&mut |item| !item.gaps().is_empty());
    let mut ids = HashSet::new();
    let repeated = those(&mut |item| !item.id.is_empty() && !ids.insert(item.id.to_lowercase()));
    let bad_gtins = those(&mut |item| !item.gtin.is_empty() && normal_gtin(&item.gtin).is_none());
    let unbranded = those(&mut |item| !item.has_brand);
    let bad_dates = those(&mut |item| !item.sale_dates.is_empty() && item.sale_period().is_none());
    let unclear = "a sale's dates can't be read, or can be read two ways; write them as 2026-12-20T00:00Z/2027-01-06T23:59Z";
    let opts_in = items.iter().any(|item| item.allows_agent_checkout);
    let opted_out = (!opts_in).then(|| file.cite_start());
    Ok(verdict
        .finding(if is_most { High } else { Medium }, lack, lacking)
        .finding(Medium, "an id repeats", repeated)
        .finding(Low, "a GTIN has the wrong length or check digit", bad_gtins)
        .finding(Low, "an item has no brand", unbranded)
        .finding(Low, unclear, bad_dates)
        .finding(Low, "no item opts in to agent checkout", opted_out))
}

/// Having no feed is no fault, but to a diff a feed that goes away is a loss.
pub(super) fn missing_feed_as_loss(unavailable: &Unavailable) -> Unavailable {
    let mut loss = unavailable.clone();
    if loss.kind == UnavailableKind::NotApplicable {
        loss.kind = UnavailableKind::Hidden;
    }
    loss
}
