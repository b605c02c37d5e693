//! Whether the site's indexes name its pages, and its interfaces what they offer.

use super::without_subject;
use crate::checks::verdict::{grade, not_applicable, pass};
use crate::checks::{Check, Harm, Item, OfLists, OfSite, Verdict};
use crate::formats::prose::{count, list};
use crate::site::offers::Interface;
use crate::site::{Cite, Known, Parsed, Place, Site, SiteContext};

/// The shares of the pages, in percent, at which llms.txt passes and is partial. Below both it is hand-picked.
const COMPLETE: usize = 95;
const NEARLY_COMPLETE: usize = 80;

pub(crate) const LLMS_COVERAGE: Check<OfLists> = Check {
    id: "site.llms-coverage",
    title: "llms.txt lists the site's pages",
    rule: "llms.txt and its nested indexes name 95% of the indexable pages, or their twins. Partial from 80%. In a diff, it is an error when pages that are still linked drop out of llms.txt or llms-full.txt, beyond a page or two of a hand-picked list, or when a new section is missing from a complete one. Not applicable with no llms.txt.",
    why: "An agent that starts at llms.txt takes what it leaves out for not there.",
    fix: "Generate llms.txt and llms-full.txt from the same list as the pages.",
    severity: Harm::Warning,
    judge: OfLists(llms_coverage),
};

fn llms_coverage(site: &SiteContext, _: &Parsed) -> Known<Verdict> {
    let llms = match &site.llms {
        Ok(llms) => Cite::new(&llms.files[0], Place::Whole),
        Err(unavailable) => return without_subject(unavailable.clone()),
    };
    let missing = site
        .indexed
        .iter()
        .filter(|(_, indexed)| !indexed.is_in_llms);
    let missing: Vec<&str> = missing.map(|(id, _)| id.as_str()).collect();
    let pages = site.indexed.len();
    let Some(share) = (100 * (pages - missing.len())).checked_div(pages) else {
        return not_applicable("no indexable page was recorded besides home", llms);
    };
    let mut evidence = format!(
        "llms.txt lists {} of {}",
        pages - missing.len(),
        count(pages, "page")
    );
    if !missing.is_empty() {
        evidence += &format!(", and lacks {}", list(&missing));
    }
    // What a hand-picked list leaves out is no fault of any one page.
    let at_fault = missing.iter().filter(|_| share >= NEARLY_COMPLETE);
    let item =
        |path: &&str| Item::new(*path, llms.clone(), format!("llms.txt lacks {path}")).minor();
    let items = at_fault.map(item).collect();
    let state = grade(share >= COMPLETE, share >= NEARLY_COMPLETE);
    Ok(Verdict {
        cites: vec![llms],
        ..Verdict::of_items(state, evidence, items)
    })
}

pub(crate) const INTERFACES: Check<OfSite> = Check {
    id: "site.interfaces",
    title: "The site's tools and operations are there",
    rule: "It counts the MCP tools, OpenAPI operations and A2A skills. In a diff it fails when one of them, or a required parameter of one, is gone without having been deprecated. Not applicable with none.",
    why: "An agent that has learned a tool goes on calling it.",
    fix: "Restore it, or mark it as deprecated for a release before you remove it.",
    severity: Harm::Error,
    judge: OfSite(interfaces),
};

fn interfaces(site: &Site) -> Known<Verdict> {
    let mut counts = Vec::new();
    let mut cites = Vec::new();
    for interface in Interface::ALL {
        if let Some(offers) = interface
            .offers(site)
            .ok()
            .filter(|offers| !offers.all.is_empty())
        {
            counts.push(count(offers.all.len(), interface.noun()));
            cites.extend(offers.source);
        }
    }
    if counts.is_empty() {
        return not_applicable(
            "the site lists no tools, operations or skills",
            site.home.cite(),
        );
    }
    pass(format!("the site offers {}", list(&counts)), cites)
}
