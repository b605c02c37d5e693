//! The folders that are measured: prices as strings, and on real shops' pages.

mod weights;

use std::collections::BTreeMap;

use rust_decimal::Decimal;

use self::weights::{Example, fit};
use super::{Case, cases};
use crate::formats::json::Loose;
use crate::formats::stock::Availability;
use crate::formats::{currency, money};
use crate::site::ProductPage;
use crate::site::extract::page::offer::VisibleOffer;
use crate::site::extract::page::offer::rank::{self, WEIGHTS, Weights};

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole as f64
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn price_strings() {
    let cases = cases("price-strings");
    let (mut amounts, mut currencies) = (0, 0);
    for case in &cases {
        let read = money::read(case.text("text"));
        let amount = read.as_ref().map(|money| money.amount);
        if amount == case.text("amount").parse().ok() {
            amounts += 1;
        } else {
            println!(
                "amount of {:?}: read {amount:?}, labelled {:?}",
                case.text("text"),
                case.text("amount")
            );
        }
        let hint = case.text("currency_hint");
        let in_hint = || {
            hint.split_whitespace()
                .find_map(|word| currency::leading_sign(word).map(str::to_owned))
        };
        let sign = read
            .and_then(|money| money.sign)
            .or_else(|| money::read(hint)?.sign)
            .or_else(in_hint);
        let (sign, labelled) = (sign.unwrap_or_default(), case.text("currency"));
        if sign.trim_end_matches('.') == labelled.trim_end_matches('.')
            || currency::code_of(&sign)
                .is_some_and(|code| currency::code_of(labelled) == Some(code))
        {
            currencies += 1;
        } else {
            println!(
                "currency of {:?} near {hint:?}: read {sign:?}, labelled {labelled:?}",
                case.text("text")
            );
        }
    }
    let (amounts, currencies) = (share(amounts, cases.len()), share(currencies, cases.len()));
    println!(
        "price-strings: of {}, amounts {amounts:.3} right, currencies {currencies:.3}",
        cases.len()
    );
    // Five cases are labelled 1.0 though their text is a bare sign with no number.
    assert!(amounts >= 0.98 && currencies >= 0.9);
}

fn labelled_prices(case: &Case) -> Vec<Decimal> {
    let prices = case.label["price"].list().iter();
    prices
        .map(|price| price.text().unwrap().parse().unwrap())
        .collect()
}

/// A shop's sites in several countries share their templates, so they count as one.
fn shop_of(page: &ProductPage) -> &str {
    let labels = page.answer.url().host_str().unwrap().rsplit('.').skip(1);
    let mut names = labels.skip_while(|label| ["co", "com"].contains(label));
    names.next().unwrap()
}

/// For each shop, weights that were fitted to the other shops' pages.
fn weights_without_each_shop(pages: &[(Case, ProductPage)]) -> BTreeMap<&str, Weights> {
    let mut weights = BTreeMap::new();
    for shop in pages.iter().map(|(_, page)| shop_of(page)) {
        let others = pages.iter().filter(|(_, page)| shop_of(page) != shop);
        let examples = others.map(|(case, page)| Example {
            candidates: &page.page().visible_offer().candidates,
            labels: labelled_prices(case),
        });
        weights
            .entry(shop)
            .or_insert_with(|| fit(&examples.collect::<Vec<_>>()));
    }
    weights
}

/// On how many pages the text gives no price once the labelled one is taken away, as if a script were to fill it in.
fn silent_without_the_price(pages: &[(Case, ProductPage)]) -> usize {
    let is_silent = |(case, page): &&(Case, ProductPage)| {
        let labels = labelled_prices(case);
        let mut others = page.page().visible_offer().candidates.clone();
        others.retain(|own| !labels.contains(&own.amount));
        let best = rank::best(&others, &WEIGHTS);
        let stray = best
            .filter(|at| rank::wins_clearly(&others, &WEIGHTS, *at))
            .map(|at| others[at].amount);
        if let Some(amount) = stray {
            println!("without its price, {} gives {amount}", case.text("file"));
        }
        stray.is_none()
    };
    pages.iter().filter(is_silent).count()
}

/// The benchmark's F1: a wrong price counts against precision, and only a missing one against recall.
fn price_f1(
    source: &str,
    pages: &[(Case, ProductPage)],
    read: impl Fn(&ProductPage) -> Option<Decimal>,
) -> f64 {
    let (mut right, mut wrong, mut missing, mut labelled) = (0, 0, 0, 0);
    for (case, page) in pages {
        let labels = labelled_prices(case);
        let price = read(page);
        labelled += usize::from(!labels.is_empty());
        match price {
            Some(price) if labels.contains(&price) => right += 1,
            Some(_) => wrong += 1,
            None => missing += usize::from(!labels.is_empty()),
        }
        if price.map_or(!labels.is_empty(), |price| !labels.contains(&price)) {
            println!(
                "price from {source} of {}: read {price:?}, labelled {labels:?}",
                case.text("file")
            );
        }
    }
    let f1 = share(2 * right, right + wrong + labelled);
    println!(
        "product-pages: price from {source}: F1 {f1:.3} ({right} right, {wrong} wrong, {missing} missing)"
    );
    f1
}

/// As the labels do, takes a product to be in stock unless its page says otherwise.
fn stock_accuracy(
    source: &str,
    pages: &[(Case, ProductPage)],
    read: impl Fn(&ProductPage) -> Option<Availability>,
) -> f64 {
    let (mut right, mut unstated) = (0, 0);
    for (case, page) in pages {
        let (stock, label) = (read(page), &case.label["availability"][0]);
        unstated += usize::from(stock.is_none());
        if stock.is_none_or(Availability::can_be_bought) == (label == "InStock") {
            right += 1;
        } else {
            println!(
                "stock from {source} of {}: read {stock:?}, labelled {label}",
                case.text("file")
            );
        }
    }
    let accuracy = share(right, pages.len());
    println!(
        "product-pages: stock from {source}: accuracy {accuracy:.3} ({unstated} unstated, taken as in stock)"
    );
    accuracy
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn product_pages() {
    let with_page = |case: Case| {
        let page = ProductPage::new(case.answer("text/html; charset=utf-8"));
        (case, page)
    };
    let pages: Vec<_> = cases("product-pages").into_iter().map(with_page).collect();
    let price = price_f1("markup or text", &pages, |page| Some(page.price()?.0));
    let shown_price = price_f1("text alone", &pages, |page| {
        Some(page.page().visible_offer().clear_price()?.amount)
    });
    let weights = weights_without_each_shop(&pages);
    println!(
        "product-pages: {} shops, each held out in turn",
        weights.len()
    );
    let held_out = |page: &ProductPage| VisibleOffer::weighed(page.page(), &weights[shop_of(page)]);
    let cross_validated = price_f1("markup or text, cross-validated", &pages, |page| {
        Some(page.price_beside(&held_out(page))?.0)
    });
    let shown_cross_validated = price_f1("text alone, cross-validated", &pages, |page| {
        Some(held_out(page).clear_price()?.amount)
    });
    let silent = silent_without_the_price(&pages);
    println!("product-pages: {silent} give no price once their own is taken away");
    assert!(pages.len() - silent <= 8);
    assert!(cross_validated >= 0.85 && shown_cross_validated >= 0.7);
    let stock = stock_accuracy("markup or text", &pages, ProductPage::availability);
    let shown_stock = stock_accuracy("text alone", &pages, |page| {
        Some(page.page().visible_offer().stock.as_ref()?.0)
    });
    // Four labels read the thousands point of Chilean pesos as a decimal one, and two name the price before tax.
    assert!(price >= 0.88 && shown_price >= 0.75);
    // On three pages the markup itself says the opposite of the label.
    assert!(stock >= 0.95 && shown_stock >= 0.95);
}
