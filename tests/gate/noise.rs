//! What is listed as changed, and what is not.

use sitetape::TextStyle;

use super::{record, shop};
use crate::support::SampleSite;

fn with_footer(site: SampleSite, html: &str) -> SampleSite {
    site.replace("/about", "</main>", &format!("{html}</main>"))
}

#[test]
fn every_change_of_a_page_is_listed_even_beside_a_move() {
    let facts = |facts: [&str; 4]| facts.map(|fact| format!("<p>{fact}</p><hr>")).concat();
    let (before, after) = (
        [
            "Open 9:00 to 17:00",
            "Call 1800555019",
            "SKU AB12CD34EF56",
            "Ends 31 May 2027",
        ],
        [
            "Open 10:00 to 16:00",
            "Call 1800555020",
            "SKU AB12CD34EF57",
            "Ends 30 June 2027",
        ],
    );
    let on_home = |facts: String| shop().replace("/", "</main>", &format!("{facts}</main>"));
    let old = on_home(facts(before)).header("/", "cdn-cache-control", "max-age=60");
    let new = on_home(facts(after))
        .header("/", "cdn-cache-control", "no-store")
        .header("/", "x-robots-tag", "noindex");
    let diff = record(old).diff(&record(new)).unwrap();
    assert!(diff.regressions().any(|moved| moved.id == "indexable"));
    assert_eq!(diff.quiet.len(), 2, "the header and the text: {diff}");
    for change in after.iter().chain(&["no-store"]) {
        assert!(
            diff.quiet.iter().any(|quiet| quiet.added.contains(change))
                && diff
                    .to_text(TextStyle::default().verbose(true))
                    .contains(change),
            "{change}: {diff}"
        );
    }
}

#[test]
fn the_choice_in_a_related_block_is_noise_and_a_price_in_it_is_not() {
    let showing = |items: &[(&str, &str)]| {
        let items: String = items
            .iter()
            .map(|(tea, price)| format!("<li><a href=\"/products/{tea}\">{tea}</a> {price}</li>"))
            .collect();
        record(with_footer(
            shop(),
            &format!("<section><h2>You may also like</h2><ul>{items}</ul></section>"),
        ))
    };
    let old = showing(&[("assam", "€5.20"), ("sencha", "€6.90")]);
    let rotated = old
        .diff(&showing(&[("oolong", "€8.50"), ("assam", "€5.20")]))
        .unwrap();
    assert!(rotated.is_unchanged(), "{rotated}");
    let repriced = old
        .diff(&showing(&[("assam", "€5.90"), ("sencha", "€6.90")]))
        .unwrap();
    assert!(repriced.to_string().contains("€5.90"), "{repriced}");
}
