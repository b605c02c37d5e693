//! Which page a URL names, on sites that route by the path and on those that route by the query.

use percent_encoding::percent_decode_str;
use url::Url;

use crate::site::is_among;

/// The parameters with which shop software and content managers choose a page.
const ROUTING: &str = "main_page route controller page_id page pagename p dispatch cl rt view target product \
    product_id products_id id_product";

/// The path, and then the parameters that choose a page. Tracking, language and session parameters are left out.
pub(crate) fn route(url: &Url) -> String {
    let path = percent_decode_str(url.path().trim_end_matches('/')).decode_utf8_lossy();
    let chosen = url
        .query_pairs()
        .filter(|(name, _)| is_among(ROUTING, name));
    chosen.fold(path.into_owned(), |route, (name, value)| {
        format!("{route} {name}={value}")
    })
}

pub(crate) fn is_same_route(a: &Url, b: &Url) -> bool {
    a.host() == b.host() && route(a) == route(b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_routing_parameter_makes_another_page() {
        let is_same = |a: &str, b: &str| {
            let base: Url = "https://tea.example/".parse().unwrap();
            is_same_route(&base.join(a).unwrap(), &base.join(b).unwrap())
        };
        assert!(is_same("/cart/", "/cart?action=show&utm_source=x"));
        assert!(is_same(
            "/index.php?route=checkout/cart",
            "/index.php?language=de&route=checkout%2Fcart"
        ));
        assert!(!is_same(
            "/index.php?main_page=product_info",
            "/index.php?main_page=shopping_cart"
        ));
        assert!(!is_same("/?page_id=6", "/?page_id=7"));
    }
}
