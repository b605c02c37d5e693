//! Finding something to buy in a UCP catalog.

use serde_json::{Value, json};

use super::caller::Caller;
use crate::formats::shorten;
use crate::formats::ucp_shopping::{self, CatalogProduct, UcpCall};
use crate::site::extract::words::fold;
use crate::site::protocol::{CallResult, CallStop, CatalogHit};
use crate::site::{Answer, ProductPage, Shop, Unavailable, UnavailableKind, leads_to_product};

const PAGE_SIZE: usize = 10;

/// Searches for each sampled product by name, and then for anything, until something can be bought.
pub(super) async fn find(caller: &Caller<'_>, shop: &Shop) -> CallResult<CatalogHit> {
    let mut pages: Vec<&ProductPage> = shop.served().collect();
    pages.sort_by_key(|page| page.is_sold_out());
    let names: Vec<String> = pages.iter().filter_map(|page| page.name()).collect();
    let by_name = names.iter().map(|name| json!({"query": name}));
    // A search needs a query or a filter, and a shop may support only one of them.
    let for_anything = [
        json!({"filters": {"price": {"min": 0}}}),
        json!({"query": "a"}),
    ];
    let mut sold_out = None;
    let mut first_stop = None;
    for (index, mut search) in by_name.chain(for_anything).enumerate() {
        search["pagination"] = json!({"limit": PAGE_SIZE});
        let name = names.get(index);
        match search_once(caller, index + 1, search, &pages, name).await {
            Ok(hit) if !hit.is_sold_out() => return Ok(hit),
            Ok(hit) => sold_out = sold_out.or(Some(hit)),
            Err(Unfound::TryAnother(stop)) => first_stop = first_stop.or(Some(stop)),
            Err(Unfound::Stop(stop)) if index == 0 || name.is_some() => {
                return sold_out.ok_or(stop);
            }
            Err(Unfound::Stop(_)) => break,
        }
    }
    sold_out.ok_or_else(|| {
        first_stop.unwrap_or_else(|| Unavailable::not_applicable("no search was made").into())
    })
}

enum Unfound {
    /// Another search may do better.
    TryAnother(CallStop),
    Stop(CallStop),
}

async fn search_once(
    caller: &Caller<'_>,
    number: usize,
    search: Value,
    pages: &[&ProductPage],
    name: Option<&String>,
) -> Result<CatalogHit, Unfound> {
    let reply = caller
        .send(UcpCall::SearchCatalog, number, search)
        .await
        .map_err(Unfound::Stop)?;
    if let Some(error) = &reply.error {
        let mut stop = reply.stop(error);
        // A search for anything is our guess, so a shop that finds it malformed has not failed.
        if name.is_none() && stop.unavailable.is_absent() && reply.faults_the_request() {
            stop.unavailable.kind = UnavailableKind::NotApplicable;
            return Err(Unfound::TryAnother(stop));
        }
        return Err(Unfound::Stop(stop));
    }
    let products = ucp_shopping::products(&reply.payload);
    choose(&reply.answer, products, pages).ok_or_else(|| {
        let unavailable = match name {
            Some(name) => Unavailable::absent(format!(
                "search_catalog finds no product, not even for {:?}",
                shorten(name, 80)
            )),
            None => Unavailable::not_applicable(
                "no product page gives a name to search for, and a search for anything finds nothing",
            ),
        };
        Unfound::TryAnother(unavailable.at(reply.answer.cite_text("products")).into())
    })
}

/// A product that can be bought comes first, and then one whose page is there to compare with.
fn choose(
    answer: &Answer,
    products: Vec<CatalogProduct>,
    pages: &[&ProductPage],
) -> Option<CatalogHit> {
    let hits = products.into_iter().filter_map(|product| {
        let variant = product
            .variants
            .iter()
            .min_by_key(|variant| variant.is_available == Some(false))?
            .clone();
        let page = pages.iter().find(|page| is_page_of(&product, page));
        Some(CatalogHit {
            answer: answer.clone(),
            page: page.map(|page| (*page).clone()),
            product,
            variant,
        })
    });
    hits.min_by_key(|hit| (hit.is_sold_out(), hit.page.is_none()))
}

fn is_page_of(product: &CatalogProduct, page: &ProductPage) -> bool {
    let page_url = page.answer.url();
    // A preview's catalog may name the public origin, so only the path and the query count.
    let link = product.url.as_ref().and_then(|url| {
        let url = page_url.join(url).ok()?;
        page_url.join(crate::site::path_of(&url)).ok()
    });
    let offers = page.page().offers();
    let shares_sku = product.variants.iter().any(|variant| {
        variant.sku.is_some() && offers.iter().any(|offer| offer.sku == variant.sku)
    });
    let shares_name = || {
        let names = product.title.as_deref().zip(page.name());
        names.is_some_and(|(title, name)| fold(title) == fold(&name))
    };
    shares_sku || link.map_or_else(shares_name, |link| leads_to_product(&link, page_url))
}
