//! Trying the site's search form.

use url::Url;

use super::Probe;
use super::served::is_error_page;
use crate::formats::contains_any_case;
use crate::site::{Answer, Fetch, Reason, Shop, Unavailable, UnavailableKind};

/// Always the same, so that two recordings ask the same.
const WORD: &str = "test";
/// A longer value is made for one visit.
const MAX_VALUE_LEN: usize = 24;

impl Probe<'_> {
    /// Searches with the form of home, or else of the subject. Some sites answer 404 when nothing matches, so after a
    /// failure the action is asked for without the word too. A search that the cassette lacks is unrecorded.
    pub(super) async fn broken_search(&self) -> Option<Unavailable> {
        let mut urls = self.home_page().and_then(search_urls);
        if urls.is_none() {
            let products = Box::pin(self.products()).await;
            urls = Shop::best(products.iter().flat_map(|(_, product)| product))
                .and_then(|product| search_urls(&product.answer));
        }
        let (with_word, without) = urls.filter(|(url, _)| self.scope.contains(url))?;
        let search = self.browse(with_word).await;
        let unrecorded = search
            .last()
            .err()
            .filter(|why| why.kind == UnavailableKind::Unrecorded);
        if unrecorded.is_some() {
            return unrecorded;
        }
        let broken = breakage(&search)?;
        if matches!(broken.reason, Reason::Status(404) | Reason::SoftNotFound) {
            breakage(&self.browse(without).await)?;
        }
        Some(broken)
    }
}

/// How a search is known to be broken: as any link is, by refusing a GET, or with an error page under a 200.
fn breakage(fetch: &Fetch) -> Option<Unavailable> {
    let broken = fetch.breakage().ok()?;
    let Some(answer) = fetch.answer() else {
        return broken;
    };
    let absent =
        |how: &str| Unavailable::absent(format!("{} {how}", answer.path())).at(answer.cite());
    match answer.status() {
        200 if broken.is_none() && is_error_page(answer) => {
            Some(absent("is an error page").because(Reason::SoftNotFound))
        }
        404 => Some(broken?.because(Reason::Status(404))),
        405 => Some(absent("answers 405")),
        _ => broken,
    }
}

/// The URL that a page's search form leads to with a word, and without.
fn search_urls(answer: &Answer) -> Option<(Url, Url)> {
    let page = answer.page();
    let (form, field) = page.get_search_form()?;
    let is_lasting = |(name, value): &(String, String)| {
        (1..=MAX_VALUE_LEN).contains(&value.len())
            && !["token", "nonce", "csrf", "key", "sess", "time"]
                .iter()
                .any(|part| contains_any_case(name, part))
    };
    let presets: Vec<_> = form
        .values(page, None)
        .into_iter()
        .filter(is_lasting)
        .filter(|(name, _)| name != field)
        .collect();
    let mut without = form.action.clone();
    without.set_query(None);
    if !presets.is_empty() {
        without.query_pairs_mut().extend_pairs(presets);
    }
    let mut with_word = without.clone();
    with_word.query_pairs_mut().append_pair(field, WORD);
    Some((with_word, without))
}
