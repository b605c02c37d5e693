//! Whether a page's links to `#fragments` land where they mean to.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use crate::checks::verdict::pass;
use crate::checks::{Check, Harm, Item, OfVisit, Verdict};
use crate::formats::prose::count;
use crate::report::State;
use crate::site::{Anchors, Cite, CrawledPage, Known, PageId, Place, path_of};

pub(crate) const ANCHORS: Check<OfVisit> = Check {
    id: "page.anchors",
    title: "The page's links find their anchors",
    rule: "Each `#fragment` that it links, on itself or on a recorded page, is an id or a link's name there. A script's routes, such as `#/cart`, don't count. In a diff, an anchor that never worked only warns.",
    why: "Agents cite sections by their anchors, and land at the top of the page when one is gone.",
    fix: "Update the links, or keep the old anchor beside the new one, as in `<a id=\"old-name\"></a>`.",
    severity: Harm::Error,
    judge: OfVisit(anchors),
};

fn anchors(page: &CrawledPage<'_>) -> Known<Verdict> {
    let answer = page.answer()?;
    let html = answer.page();
    let own = LazyCell::new(|| Anchors::of(answer));
    let own_id = PageId::of(answer.url());
    let mut dead = BTreeMap::new();
    for link in html.links().iter().filter(|_| answer.is_html()) {
        let Some(hash) = link.anchor_hash else {
            continue;
        };
        let target = if link.id == own_id {
            Some(&*own)
        } else {
            page.site.anchors.get(&link.id).map(|anchors| &**anchors)
        };
        if let Some(target) = target.filter(|target| !target.has_hash(hash))
            && page.site.scope.contains(&link.url)
            && let Some(anchor) = link.anchor(html)
        {
            let name = format!("{}#{anchor}", path_of(&link.url));
            dead.entry(name).or_insert_with_key(|name| {
                let item = Item::new(
                    &**name,
                    answer.cite_node(link.node(html)),
                    format!("{name} names no anchor"),
                );
                item.shown_by(Cite::new(&target.page, Place::Whole))
            });
        }
    }
    let items: Vec<Item> = dead.into_values().collect();
    let Some(first) = items.first() else {
        return pass(
            format!("{} links to no anchor that is missing", answer.path()),
            answer.cite(),
        );
    };
    let evidence = format!(
        "{} links to {}: {}",
        answer.path(),
        count(items.len(), "dead anchor"),
        first.name
    );
    Ok(Verdict::of_items(State::Fail, evidence, items))
}
