//! Whether the images, styles and scripts that a page loads are there.

use std::collections::BTreeMap;

use crate::checks::verdict::{not_asked, pass};
use crate::checks::{Check, Harm, Item, OfVisit, Verdict};
use crate::formats::prose::count;
use crate::report::State;
use crate::site::{CrawledPage, Known};

pub(crate) const ASSETS: Check<OfVisit> = Check {
    id: "page.assets",
    title: "The page's images, styles and scripts are there",
    rule: "None of the files that its elements load from the site's host was recorded as broken. Not applicable when the recording asked about none of them.",
    why: "An agent that drives a browser or looks at a diagram needs them. One that reads text doesn't.",
    fix: "Publish the file in the evidence, or mend its address.",
    severity: Harm::Warning,
    judge: OfVisit(assets),
};

fn assets(page: &CrawledPage<'_>) -> Known<Verdict> {
    let answer = page.answer()?;
    let site = page.site;
    let mut broken = BTreeMap::new();
    let mut has_any = false;
    let mut was_asked = false;
    let assets = answer.page().assets_of_elements();
    for (url, element) in assets.filter(|(url, _)| site.scope.contains(url)) {
        let id = site.scope.page_id(url);
        has_any = true;
        was_asked = was_asked || site.recorded.contains(&id);
        if let Some(why) = site.breakages.get(&id) {
            // Its query is mostly a version, which changes with every build.
            let item = || Item::because(url.path(), answer.cite_node(element), why);
            broken.entry(url.path().to_owned()).or_insert_with(item);
        }
    }
    let path = answer.path();
    if has_any && !was_asked {
        return not_asked(
            format!("the files that {path} loads were not asked about"),
            answer.cite(),
        );
    }
    let items: Vec<Item> = broken.into_values().collect();
    let Some(first) = items.first() else {
        return pass(
            format!("{path} loads no file that is broken"),
            answer.cite(),
        );
    };
    let files = count(items.len(), "broken file");
    let evidence = format!("{path} loads {files}: {}", first.why.message);
    Ok(Verdict::of_items(State::Fail, evidence, items))
}
