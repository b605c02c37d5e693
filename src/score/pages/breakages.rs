//! Which of a site's URLs are broken, by their status alone.

use std::collections::BTreeMap;

use url::Url;

use super::cores::map_on_all_cores;
use crate::cassette::{Agent, Cassette, Key};
use crate::formats::FastMap;
use crate::probe::crawl::Visitor;
use crate::site::{Answer, Cite, End, PageId, Parsed, Place, SiteContext, Unavailable, has_ending};
use crate::transport::run_offline;

/// What an address's answers show without a parse.
pub(super) struct Status {
    pub breakage: Option<Unavailable>,
    /// Where a page's redirects end, if it has any.
    pub target: Option<PageId>,
}

/// Of each page and file whose answer was recorded.
pub(super) fn statuses(
    cassette: &Cassette,
    site: &SiteContext,
    pages: &BTreeMap<PageId, Url>,
) -> FastMap<PageId, Status> {
    let of_page = |(id, url): (&PageId, &Url)| {
        let parsed = Parsed::default();
        let fetch =
            run_offline(Visitor::new(cassette, &parsed, site).fetch_as(Agent::Browser, url));
        let status = Status {
            breakage: fetch.breakage().ok()?,
            target: (!fetch.redirects.is_empty()).then(|| PageId::of(fetch.final_url())),
        };
        Some((id.clone(), status))
    };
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
    files.retain(|url| !pages.contains_key(&PageId::of(url)));
    let of_files = map_on_all_cores(files, |url| of_file(cassette, site, url));
    map_on_all_cores(pages, of_page)
        .into_iter()
        .chain(of_files)
        .flatten()
        .collect()
}

fn of_file(cassette: &Cassette, site: &SiteContext, url: &Url) -> Option<(PageId, Status)> {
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
    Some((
        id,
        Status {
            breakage,
            target: None,
        },
    ))
}
