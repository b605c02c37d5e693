//! A quick, seeded sample of what the fuzz targets do at length.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::testkit::fixture::seeded;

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

/// Separated by `|`.
const PIECES: &str = "é|茶|🍵|İ|ß|€|\u{a0}|\u{202f}|\u{feff}|٣|\0|\r|\n|\t| |<|>|</|<!--|]]>|&|&#|%|\"|\\|/|:|.|,|-|$|12|\
    99999999999999999999999999999|<b>|<math>|<frameset>";

/// A document in which some runs of characters have been replaced.
fn mangled() -> impl Strategy<Value = String> {
    let edits = prop::collection::vec(
        (
            any::<Index>(),
            0..4_usize,
            select(Vec::from_iter(PIECES.split('|'))),
        ),
        0..12,
    );
    (select(&DOCUMENTS[..]), edits, any::<Option<Index>>()).prop_map(|(document, edits, cut)| {
        let mut text = document.to_owned();
        for (place, len, piece) in edits {
            let start = text.floor_char_boundary(place.index(text.len() + 1));
            text.replace_range(start..text.ceil_char_boundary(start + len), piece);
        }
        text.truncate(cut.map_or(text.len(), |cut| {
            text.floor_char_boundary(cut.index(text.len() + 1))
        }));
        text
    })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn mangled_text_is_read_and_its_places_are_in_it(text in mangled()) {
        for parse in super::documents::ALL {
            parse(text.as_bytes());
        }
    }
}
