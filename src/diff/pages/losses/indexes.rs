//! What the site as a whole no longer lists: pages in its indexes for agents, and tools in its interfaces.

use std::collections::{BTreeMap, HashMap};

use super::Loss;
use super::blocks::FEW_PAGES;
use crate::checks::pages::indexes::{INTERFACES, LLMS_COVERAGE};
use crate::checks::{Item, Target};
use crate::diff::pair::Pair;
use crate::formats::prose::list;
use crate::score::Judged;
use crate::site::offers::{Interface, Offer};
use crate::site::{File, Indexed, Known, PageId, Site};

pub(in crate::diff) fn of_site(judged: Pair<&Judged>) -> Vec<Loss> {
    let in_llms = dropped(
        judged,
        |site| &site.files.llms,
        |indexed| Some(indexed.is_in_llms),
    );
    let in_full = dropped(
        judged,
        |site| &site.files.llms_full,
        |indexed| indexed.is_in_llms_full,
    );
    let offers = Interface::ALL
        .into_iter()
        .flat_map(|interface| lost_offers(interface, judged).unwrap_or_default());
    let loss = |id, items: Vec<Item>| {
        let evidence = list(items.iter().map(|item| &item.why.message));
        Loss::of_items(id, Target::Site, evidence, items)
    };
    let losses = [
        loss(LLMS_COVERAGE.id, [in_llms, in_full].concat()),
        loss(INTERFACES.id, offers.collect()),
    ];
    losses.into_iter().flatten().collect()
}

/// The pages that an index had and lacks now, and a new section that a complete index lacks.
fn dropped(
    judged: Pair<&Judged>,
    file_of: fn(&Site) -> &Known<File>,
    has: fn(&Indexed) -> Option<bool>,
) -> Vec<Item> {
    let Some(files) = judged
        .map(|side| file_of(&side.site).as_ref().ok())
        .transpose()
    else {
        return Vec::new();
    };
    let Pair { old, new } = judged.map(Judged::pages);
    let had = |id: &PageId| has(old.site.indexed.get(id)?);
    let listed_before = old.site.indexed.values().filter_map(has);
    let was_complete =
        10 * listed_before.clone().filter(|is_in| *is_in).count() >= 9 * listed_before.count();
    let lacking = new
        .site
        .indexed
        .iter()
        .filter(|(_, indexed)| has(indexed) == Some(false));
    let mut pages = Vec::new();
    let mut sections: BTreeMap<&str, Vec<&PageId>> = BTreeMap::new();
    for (id, _) in lacking {
        if had(id) == Some(true) {
            pages.push(id);
        } else if let Some(page) = new.page(id).filter(|_| {
            was_complete && old.is_crawl && old.unrecorded.is_empty() && old.page(id).is_none()
        }) {
            sections.entry(&page.template).or_default().push(id);
        }
    }
    // A hand-picked index may change its mind, and an edit can make a page hard to know by its text.
    let is_edited = |id: &&PageId| {
        judged
            .map(|side| side.pages().page(id).map(|page| page.summary.text_hash))
            .differs()
    };
    let is_minor = pages.len() <= FEW_PAGES && (!was_complete || pages.iter().all(is_edited));
    let index = files.new.path();
    let urls = Vec::from_iter(pages.iter().map(|id| id.as_str().trim_end_matches('/')));
    let item = |(id, at): (&&PageId, _)| Item {
        is_minor,
        ..Item::new(
            format!("{index} {}", id.as_str()),
            at,
            format!("{index} no longer has {}", id.as_str()),
        )
    };
    let mut items: Vec<Item> = pages
        .iter()
        .zip(files.old.cite_urls(&urls))
        .map(item)
        .collect();
    sections.retain(|template, pages| {
        pages.len() > FEW_PAGES && old.covered().all(|page| page.template != *template)
    });
    for id in sections.into_values().flatten().map(PageId::as_str) {
        items.push(Item::new(
            format!("{index} {id}"),
            files.new.cite(),
            format!("{index} lacks the new page {id}"),
        ));
    }
    items
}

fn lost_offers(interface: Interface, judged: Pair<&Judged>) -> Option<Vec<Item>> {
    let Pair { old, new } = judged
        .map(|side| interface.offers(&side.site).ok())
        .transpose()?;
    let source = judged.old.parsed.answer(old.source.as_ref()?.exchange()?)?;
    let still: HashMap<&str, &Offer> = new
        .all
        .iter()
        .map(|offer| (offer.name.as_str(), offer))
        .collect();
    let noun = interface.noun();
    let mut items = Vec::new();
    for offer in old.all.iter().filter(|offer| !offer.is_deprecated) {
        let name = &offer.name;
        let Some(kept) = still.get(name.as_str()) else {
            items.push(Item::new(
                format!("{noun} {name}"),
                source.cite_text(&offer.spelled),
                format!("the {noun} {name} is gone"),
            ));
            continue;
        };
        let required = offer
            .parameters
            .iter()
            .filter(|parameter| parameter.is_relied_on)
            .map(|parameter| &parameter.name);
        for parameter in
            required.filter(|name| kept.parameters.iter().all(|own| own.name != **name))
        {
            let message = format!("the {noun} {name} lost its required parameter {parameter}");
            items.push(Item::new(
                format!("{noun} {name} {parameter}"),
                source.cite_text(&format!("\"{parameter}\"")),
                message,
            ));
        }
    }
    Some(items)
}
