//! The folders that are measured: prices as strings, and on real shops' pages.

use rust_decimal::Decimal;

use super::{Case, cases};
use crate::formats::json::Loose;
use crate::formats::stock::Availability;
use crate::formats::{currency, money};
use crate::site::ProductPage;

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

/// The benchmark's F1: a wrong price counts against precision, and only a missing one against recall.
fn price_f1(
    source: &str,
    pages: &[(Case, ProductPage)],
    read: impl Fn(&ProductPage) -> Option<Decimal>,
) -> f64 {
    let (mut right, mut wrong, mut missing, mut labelled) = (0, 0, 0, 0);
    for (case, page) in pages {
        let labels: Vec<Decimal> = case.label["price"]
            .list()
            .iter()
            .map(|price| price.text().unwrap().parse().unwrap())
            .collect();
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
        Some(page.page().visible_offer().price.as_ref()?.amount)
    });
    let stock = stock_accuracy("markup or text", &pages, ProductPage::availability);
    let shown_stock = stock_accuracy("text alone", &pages, |page| {
        Some(page.page().visible_offer().stock.as_ref()?.0)
    });
    // Four labels read the thousands point of Chilean pesos as a decimal one, so 0.934 is the most that is right.
    assert!(price >= 0.9 && shown_price >= 0.9);
    // On three pages the markup itself says the opposite of the label.
    assert!(stock >= 0.95 && shown_stock >= 0.95);
}
