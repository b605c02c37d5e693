//! No parser panics on mangled text, and every place that one reports can be cut out of that text.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::html::Page;
use super::markdown::Outline;
use super::openapi::OpenApi;
use super::robots::Robots;
use super::sitemap::Sitemap;
use super::{Span, charset, dates, directives, feed, json, link_header, mcp, money, wall};
use crate::fixture::seeded;

const DOCUMENTS: [&str; 9] = [
    "User-agent: é\r\nDisallow: /茶%C3%A9*$\nSitemap: https://a/é\nContent-Signal: ai-train=no",
    " <?xml version='1.0'?><urlset><url><loc>http://a/é?x&y</loc><lastmod>2026-01-02</lastmod></url><![CDATA[é]]></urlset>",
    "<rss xmlns:g='http://base.google.com/ns/1.0'><channel><item><link>/é&x</link><g:price>1.299 KWD</g:price></item><item>é</item></channel></rss>",
    "id\ttitle\tprice\tsale_price_effective_date\né\t\"茶\"\t8,50 €\t2026-12-20/20 Dec 2027 10:00\r\nB\tß\t9 zł\t",
    "# Thé\r\n> 茶\n\nBase URL: <https://a>\n## É\n- [é](é.md): 1er décembre 2026",
    "openapi: 3.1.0\nservers: [{url: '/{é}'}]\npaths: {/é: {get: {operationId: Été, parameters: [{$ref: '#/é'}]}}}",
    "data: {\"jsonrpc\":\"2.0\",\"result\":\"é\\'\",} /*é*/\n\n</é>; rel=\"é\"; charset=é, AU $.99, 35€ 99, 1 299, 50 zł – 10,00 - 12,00 €",
    "<!doctype html><meta charset=é><title>Thé vert</title><h1>Thé vert</h1><p class=price data-a=oldPrice>was<b>€</b><b>12</b><sup>99</sup> <s>1 299,-</s>Kč / 茶\
     <p>En stock<form action=/cart/add><select name=size><option>é</select><button aria-labelledby=é>Add to cart</button></form>",
    "<script type=application/ld+json>{\"@type\":\"Product\",\"@id\":\"é\",\"offers\":{\"price\":\"8,50 €\"},}</script><table><a href=é><tr>é<svg><title>é</svg>\
     <template>é</template><p itemscope itemtype=Product itemref=é><b id=é itemprop=price>9€99</table><textarea>_cf_chl_opt",
];

const PIECES: [&str; 36] = [
    "é",
    "茶",
    "🍵",
    "İ",
    "ß",
    "€",
    "\u{a0}",
    "\u{202f}",
    "\u{feff}",
    "٣",
    "\0",
    "\r",
    "\n",
    "\t",
    " ",
    "<",
    ">",
    "</",
    "<!--",
    "]]>",
    "&",
    "&#",
    "%",
    "\"",
    "\\",
    "/",
    ":",
    ".",
    ",",
    "-",
    "$",
    "12",
    "99999999999999999999999999999",
    "<b>",
    "<math>",
    "<frameset>",
];

/// A document in which some runs of characters have been replaced.
fn mangled() -> impl Strategy<Value = String> {
    let edits = prop::collection::vec((any::<Index>(), 0..4_usize, select(&PIECES[..])), 0..12);
    (select(&DOCUMENTS[..]), edits, any::<Option<Index>>()).prop_map(|(document, edits, cut)| {
        let mut text = document.to_owned();
        for (place, len, piece) in edits {
            let start = text.floor_char_boundary(place.index(text.len() + 1));
            text.replace_range(start..text.ceil_char_boundary(start + len), piece);
        }
        text.truncate(cut.map_or(text.len(), |cut| text.floor_char_boundary(cut.index(text.len() + 1))));
        text
    })
}

fn places_in_text(text: &str) -> Vec<Span> {
    let robots = Robots::parse(text);
    let mut places: Vec<Span> = robots.agents().map(|(_, span)| span.clone()).collect();
    places.extend(robots.rule_for(&["x"], text).map(|rule| rule.span.clone()));
    places.extend(Sitemap::parse(text).ok().and_then(|sitemap| sitemap.lastmod));
    places.extend(Outline::parse(text).links.into_iter().map(|(_, span)| span));
    places.extend(money::numbers(text).into_iter().map(|money| money.span));
    for item in feed::parse(text).unwrap_or_default() {
        let _ = (item.gaps(), item.prices_at(jiff::Timestamp::UNIX_EPOCH));
        places.push(item.span);
    }
    places
}

fn places_in_page(text: &str) -> Vec<Span> {
    let page = Page::of(text);
    let mut places: Vec<Span> = page.dom.root().descendants().map(|node| node.span()).collect();
    places.extend(page.shelf().price.iter().map(|price| price.span.clone()));
    places.extend(page.product().map(|product| product.span.clone()));
    places.extend(page.a11y().iter().flat_map(|audit| audit.faults.clone()));
    places.extend(wall::in_page(text, &page).and_then(|wall| wall.span));
    places
}

fn run_parsers_without_places(text: &str) {
    let _ = OpenApi::parse(text).map(|api| (api.base(), api.harmless_gets().len(), api.described_fields()));
    let _ = (json::repair(text), mcp::reply(text), link_header::parse(text), directives::parse(text, |_| true));
    let _ = (dates::find_full_date(text), dates::instant(text, jiff::civil::Time::MIN), money::read_field(text));
    let _ = (charset::looks_like_html(text), charset::decode(&text.as_bytes()[text.len() / 2..], text));
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn mangled_text_is_read_and_its_places_are_in_it(text in mangled()) {
        run_parsers_without_places(&text);
        for place in places_in_text(&text).into_iter().chain(places_in_page(&text)) {
            prop_assert!(text.get(place.clone()).is_some(), "{place:?}");
        }
    }
}
