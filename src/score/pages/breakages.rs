//! Which of a site's URLs are broken, by their status alone.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use url::Url;

use super::cores::map_on_all_cores;
use super::shared_parse::SharedParse;
use crate::cassette::{Agent, Cassette, Key};
use crate::formats::FastMap;
use crate::probe::crawl::Visitor;
use crate::site::{Answer, Cite, End, PageId, Parsed, Place, SiteContext, Unavailable, has_ending};
use crate::transport::run_offline;

pub(super) struct Recording<'a> {
    pub cassette: &'a Cassette,
    pub site: &'a SiteContext,
    pub pages: &'a BTreeMap<PageId, Url>,
}

/// What an address's answers show without a parse of its content.
pub(super) struct Status {
    pub id: PageId,
    pub breakage: Option<Arc<Unavailable>>,
    /// Where a page's redirects end, if it has any.
    pub target: Option<PageId>,
}

/// For each recording: those of the pages and files whose answers it has.
pub(super) fn statuses(sides: &[Recording<'_>]) -> Vec<Vec<Status>> {
    let ids = BTreeSet::from_iter(sides.iter().flat_map(|side| side.pages.keys()));
    let of_pages = map_on_all_cores(ids, |id| {
        let mut shared = SharedParse::default();
        let on_side = |side| shared.read(|parsed| of_page(side, id, parsed));
        Vec::from_iter(sides.iter().map(on_side))
    });
    let mut statuses = Vec::from_iter(sides.iter().map(of_files));
    for of_sides in of_pages {
        for (all, status) in statuses.iter_mut().zip(of_sides) {
            all.extend(status);
        }
    }
    statuses
}

fn of_page(side: &Recording<'_>, id: &PageId, parsed: &Parsed) -> Option<Status> {
    let visitor = Visitor::new(side.cassette, parsed, side.site);
    let fetch = run_offline(visitor.fetch_as(Agent::Browser, side.pages.get(id)?));
    Some(Status {
        id: id.clone(),
        breakage: fetch.breakage().ok()?.map(Arc::new),
        target: (!fetch.redirects.is_empty()).then(|| PageId::of(fetch.final_url())),
    })
}

fn of_files(side: &Recording<'_>) -> Vec<Status> {
    let Recording { cassette, site, .. } = *side;
    // Whatever else the scanner asked for may be linked too.
    let is_file = |key: &&Key| {
        let is_plain =
            matches!(&*key.method, "GET" | "HEAD") && !key.markdown && key.step.is_none();
        is_plain && key.agent == Agent::Scanner && site.scope.contains(&key.url)
    };
    let mut files = Vec::from_iter(
        cassette
            .exchanges
            .keys()
            .filter(is_file)
            .map(|key| &key.url),
    );
    files.dedup();
    files.retain(|url| !side.pages.contains_key(&PageId::of(url)));
    let statuses = map_on_all_cores(files, |url| of_file(cassette, site, url));
    // Of several spellings of one file, the last decides.
    let by_id = statuses
        .into_iter()
        .flatten()
        .map(|status| (status.id.clone(), status));
    FastMap::from_iter(by_id).into_values().collect()
}

fn of_file(cassette: &Cassette, site: &SiteContext, url: &Url) -> Option<Status> {
    let id = PageId::of(url);
    let parsed = Parsed::default();
    let visitor = Visitor::new(cassette, &parsed, site);
    let mut fetch = run_offline(visitor.fetch_as(Agent::Scanner, url));
    if matches!(fetch.end, End::Missed(_)) {
        fetch = run_offline(visitor.fetch_file(url));
    }
    let is_listed = site
        .llms
        .as_ref()
        .is_ok_and(|llms| llms.entries.contains_key(&id));
    let is_empty = |file: &&Answer| {
        file.key().method == "GET" && file.response().cut.is_none() && file.text().trim().is_empty()
    };
    let empty = fetch
        .ok(&[])
        .ok()
        .filter(|_| is_listed && has_ending(url, &[".txt"]))
        .filter(is_empty);
    let empty =
        empty.map(|file| Unavailable::absent(format!("{} is empty", file.path())).at(file.cite()));
    let mut breakage = fetch.breakage().ok()?.or(empty);
    // While the file was there, only its HEAD was asked for. So that is what a diff can compare.
    let head = Key {
        method: "HEAD".to_owned(),
        ..Key::get(Agent::Scanner, url.clone())
    };
    if let Some(broken) = &mut breakage {
        broken.cites.extend(
            cassette
                .exchanges
                .get(&head)
                .map(|head| Cite::new(head, Place::Whole)),
        );
    }
    Some(Status {
        id,
        breakage: breakage.map(Arc::new),
        target: None,
    })
}
