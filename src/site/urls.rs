//! What a URL's shape says about what it leads to.

use url::Url;

use super::page_id::{is_same_page, is_same_path, is_visit_parameter};
use super::paths::{extension_of, has_ending, is_among, path_of, segments_of};
use crate::formats::has_word;
use crate::site::extract::words::Topic;

/// Whether a URL could be a page, by its extension.
pub(crate) fn is_page_url(url: &Url) -> bool {
    const FILES: &str = "json xml txt md yaml yml rss atom pdf zip gz csv tsv jpg jpeg png gif webp avif svg ico mp3 \
        mp4 webm css js doc docx xls xlsx ics dmg exe apk";
    !is_among(FILES, extension_of(url.path()))
        && !url.path().starts_with("/cdn-cgi/")
        && !url.path().starts_with("/.well-known/")
}

/// Whether a URL could be a discovery file, a feed or an interface document.
pub(crate) fn is_document_url(url: &Url) -> bool {
    const ENDINGS: [&str; 9] = [
        ".txt", ".md", ".json", ".yaml", ".yml", ".xml", ".tsv", ".csv", ".gz",
    ];
    url.path().starts_with("/.well-known/") || has_ending(url, &ENDINGS)
}

/// Whether a URL has the shape that shop platforms give to product pages.
pub(crate) fn is_product_url(url: &Url) -> bool {
    const FOLDERS: &str = "product products p dp pd item detail produkt produkte produit produits producto productos \
        prodotto prodotti produto artikel";
    let path = url.path().to_ascii_lowercase();
    let segments = Vec::from_iter(segments_of(&path));
    let is_listing = segments
        .iter()
        .any(|segment| is_among("category categories tag page compare", segment));
    let mut folders = segments.iter().rev().skip(1);
    let in_folder = folders.any(|folder| is_among(FOLDERS, folder));
    let ends_in_id = |slug: &str| {
        slug.rsplit_once('_')
            .is_some_and(|(_, id)| id.parse::<u32>().is_ok())
    };
    let is_numbered = matches!(segments[..], [.., "catalogue", last] if ends_in_id(last));
    let names_a_product = |name: &str| is_among("product product_id products_id id_product", name);
    let in_query = url.query_pairs().any(|(name, _)| names_a_product(&name));
    !is_listing && is_page_url(url) && (in_folder || is_numbered || in_query)
}

/// Whether `link` leads to the product at `page`. Shopify shows one under several collections, and feeds add
/// tracking parameters.
pub(crate) fn leads_to_product(link: &Url, page: &Url) -> bool {
    fn handle(url: &Url) -> Option<&str> {
        Some(url.path().rsplit_once("/products/")?.1)
    }
    let is_in_query = page.path().ends_with(".php") || page.path() == "/";
    let has_its_query = || {
        page.query_pairs()
            .all(|pair| link.query_pairs().any(|own| own == pair))
    };
    (is_same_page(link, page) && (!is_in_query || has_its_query()))
        || handle(link)
            .zip(handle(page))
            .is_some_and(|(own, other)| is_same_path(own, other))
}

/// Whether a link says more than the page's own URL does, as `?variant=7` does.
pub(crate) fn selects_a_variant(link: &Url, page: &Url) -> bool {
    link.query_pairs()
        .any(|pair| !is_visit_parameter(&pair.0) && !page.query_pairs().any(|own| own == pair))
}

/// The market that a URL is for, as the prefix that Shopify gives it: a language, and any suffix that the shop chose.
/// It is `/de`, `/en-ca`, `/es-latam`, `/zh-hant-hk`, or nothing.
pub(crate) fn market_of(url: &Url) -> &str {
    let path = url.path();
    let first = path.split('/').nth(1).unwrap_or_default();
    let language = first.split('-').next().unwrap_or_default();
    let is_language = language == "fil"
        || (language.len() == 2 && language.bytes().all(|letter| letter.is_ascii_alphabetic()));
    let has_script = first.starts_with("zh-han");
    if is_language
        && first.matches('-').count() <= 1 + usize::from(has_script)
        && path.contains("/products/")
    {
        &path[..=first.len()]
    } else {
        ""
    }
}

/// Whether a GET of it may fill a cart, sign out or unsubscribe.
pub(crate) fn changes_state(url: &Url) -> bool {
    Topic::ChangesState
        .is_in(&percent_encoding::percent_decode_str(path_of(url)).decode_utf8_lossy())
        || url.query_pairs().any(|(name, _)| {
            name.ends_with("logout") || name == "_wpnonce" || name.contains("csrf")
        })
        || edits_a_list(url)
        || carries_items(url.as_str())
}

/// Whether it carries items to a cart, or is a nonce's or a sign-out's link, whatever its path says.
pub(super) fn is_cart_action(url: &Url) -> bool {
    carries_items(url.as_str())
        || url.query().is_some_and(|query| {
            url.join(&format!("/?{query}"))
                .is_ok_and(|bare| changes_state(&bare))
        })
}

/// A verb counts only as a whole segment or in a parameter's name, since a product may be a "clear basket".
fn edits_a_list(url: &Url) -> bool {
    const VERBS: [&str; 6] = ["add", "remove", "delete", "clear", "empty", "update"];
    const LISTS: [&str; 8] = [
        "cart",
        "basket",
        "bag",
        "checkout",
        "wishlist",
        "compare",
        "favorites",
        "favourites",
    ];
    let mut parts = path_of(url).split(['/', '?', '&', '=', '.']);
    has_word(path_of(url), &LISTS)
        && (parts.any(|part| VERBS.contains(&part))
            || url.query_pairs().any(|(name, _)| has_word(&name, &VERBS)))
}

/// Whether a link is a cart or a checkout with its items in it, such as `/cart/123:1`.
pub(crate) fn carries_items(link: &str) -> bool {
    let is_item = |segment: &str| {
        segment.split_once(':').is_some_and(|(id, quantity)| {
            !id.is_empty()
                && (quantity.starts_with(|c: char| c.is_ascii_digit() || "{<".contains(c))
                    || quantity.to_lowercase().starts_with("q"))
        })
    };
    let in_path = ["/cart/", "/basket/", "/checkout/", "/buy/"]
        .iter()
        .filter_map(|folder| link.split_once(folder))
        .any(|(_, rest)| is_item(rest.split(['/', '?']).next().unwrap_or_default()));
    let (path, query) = link.split_once('?').unwrap_or((link, ""));
    let has_parameter = |names: &str| {
        let mut pairs = query.split('&').filter_map(|pair| pair.split_once('='));
        pairs.any(|(name, _)| is_among(names, name))
    };
    let is_cart = ["cart", "basket", "checkout"]
        .iter()
        .any(|word| path.contains(word));
    in_path
        || has_parameter("add-to-cart")
        || (is_cart && has_parameter("products items product_id id_product sku variant id"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn links_that_change_state_are_told_from_pages_with_like_names() {
        let changes_state = |path: &&str| {
            super::changes_state(&format!("https://tea.example{path}").parse().unwrap())
        };
        let changing = [
            "/wishlist/index/add/product/7/",
            "/checkout/line-item/delete/7",
            "/index.php?route=checkout/cart.remove",
            "/?empty-cart=1",
            "/?mylogout=",
            "/orders/?cancel=7&_wpnonce=1",
            "/cart/7:1",
        ];
        assert_eq!(changing.into_iter().find(|path| !changes_state(path)), None);
        let pages = [
            "/cart",
            "/cart?action=show",
            "/products/clear-basket",
            "/bag/add-ons",
            "/docs/add",
            "/wishlist/",
        ];
        assert_eq!(pages.into_iter().find(changes_state), None);
    }
}
