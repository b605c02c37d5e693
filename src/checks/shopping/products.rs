//! The product pages, as the shopping checks read them.

use crate::site::extract::page::Page;
use crate::site::extract::page::product::ProductMarkup;
use crate::site::{Cite, Known, Need, ProductPage, Site, Unavailable};

/// Skips a check on products, feeds or UCP when the site is no shop.
pub(super) fn shop(site: &Site) -> Known<()> {
    site.shop_sign()
        .map(drop)
        .map_err(Unavailable::absent_as_hidden)
}

/// The product pages that are served. With none, there is nothing to judge.
pub(super) fn products(site: &Site) -> Known<Vec<&ProductPage>> {
    shop(site)?;
    site.shop
        .subject()
        .need()?
        .ok_or_else(|| Unavailable::hidden("no product page is served").at(site.home.cite()))?;
    Ok(site.shop.served().collect())
}

pub(super) fn cite_pages(pages: &[&ProductPage]) -> Vec<Cite> {
    pages.iter().map(|product| product.answer.cite()).collect()
}

/// Each page for which `is_faulty` holds, as a whole.
pub(super) fn where_page(pages: &[&ProductPage], is_faulty: impl Fn(&Page) -> bool) -> Vec<Cite> {
    let faulty = pages.iter().filter(|product| is_faulty(product.page()));
    faulty.map(|product| product.answer.cite()).collect()
}

/// The markup of each page for which `is_faulty` holds.
pub(super) fn where_product(
    pages: &[&ProductPage],
    is_faulty: impl Fn(&ProductMarkup, &Page) -> bool,
) -> Vec<Cite> {
    let fault = |page: &&ProductPage| {
        let product = page.page().product()?;
        is_faulty(product, page.page()).then(|| page.answer.cite_span(product.span.clone()))
    };
    pages.iter().filter_map(fault).collect()
}
