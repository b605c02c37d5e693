use std::sync::Arc;

use crate::cassette::{Agent, Exchange, ExchangeResult, Key, Response};
use crate::formats::money;
use crate::site::{Parsed, ProductPage};

const BUY: &str = "<form action=/cart/add method=post><button>Add to cart</button></form>";

fn product(body: &str) -> ProductPage {
    let html = format!("<title>Oolong</title><main><h1>Oolong</h1>{body}");
    let headers = [("content-type", "text/html; charset=utf-8")];
    let response = Response::new(200, headers.into_iter().collect(), html);
    let key = Key::get(Agent::Browser, "https://tea.example/p/1".parse().unwrap());
    let exchange = Arc::new(Exchange::new(key, ExchangeResult::Response(response)));
    ProductPage::new(Parsed::default().answer(&exchange).unwrap())
}

fn price(body: &str) -> Option<String> {
    product(body)
        .price()
        .map(|(amount, _)| money::display(amount))
}

#[track_caller]
fn assert_all(expected: Option<&str>, bodies: &[&str]) {
    let read = bodies.iter().map(|body| (price(body), body));
    let wrong: Vec<_> = read.filter(|(own, _)| own.as_deref() != expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn offers(json: &str) -> String {
    format!(
        r#"<script type=application/ld+json>{{"@type": "Product", "name": "Oolong", "offers": {json}}}</script>"#
    )
}

fn tiles() -> String {
    let tile = |name: &str, price: &str| {
        format!(
            "<div class=x7><a href=/{name}><img src=/{name}.png></a><span class=price>£{price}</span></div>"
        )
    };
    format!("<div>{}{}</div>", tile("mug", "4.00"), tile("pot", "24.00"))
}

#[test]
fn another_products_a_bundles_and_a_delivery_price_lose() {
    assert_all(
        Some("12.99"),
        &[
            &format!("{}<p>£12.99</p>{BUY}", tiles()),
            "<p>£12.99</p><h2>You may also like</h2><p>Mug</p><p class=price>£4.00</p>",
            "<p>£12.99</p><div><h3>Frequently bought together</h3></div><p>Oolong and a mug</p><p class=price>£16.00</p>",
            "<div class=bundle-box><p>With a mug</p><p class=price>£16.00</p></div><p>£12.99</p>",
            "<p>Buy both for <b class=price>£16.00</b></p><p>£12.99</p>",
            "<p class=price>£3.95 delivery</p><p>£12.99</p>",
            "<p class=shipping-price>£3.95</p><p>£12.99</p>",
            "<p>Postage: <b class=price>£3.95</b></p><p>£12.99</p>",
            "<p>£12.99 + delivery</p>",
            "<p>Free delivery £12.99</p>",
            "<p>20% off £12.99</p>",
            "<p>£12.99 delivery included</p>",
            &format!("<h2>Bundle of three tins</h2><p class=price>£12.99</p>{BUY}"),
        ],
    );
}

#[test]
fn the_price_with_tax_wins_over_the_net_one() {
    assert_all(
        Some("12.00"),
        &[
            "<p class=price>£10.00 ex VAT</p><p>£12.00 inc VAT</p>",
            "<p class=price>£10.00 (£12.00 inc. VAT)</p>",
            "<p class=price>£12.00 (£10.00 excl. VAT)</p>",
            "<ul><li><h2>$12.00</h2><li>Ex Tax: $10.00</ul>",
            "<p><b class=price>10,00 €</b> <small>HT</small></p><p><b>12,00 €</b> <small>TTC</small></p>",
            "<table><tr><td>Cena bez DPH:<td class=price>10,00 €<tr><td>Cena s DPH:<td class=price>12,00 €</table>",
            "<p><span class=price-excluding-tax>£10.00</span><span class=price-including-tax>£12.00</span></p>",
            "<p>Tin of 2</p><div><i>ex VAT</i> <b class=price>£10.00</b></div><div><i>inc VAT</i> <b class=price>£12.00</b></div>",
            "<p class=price>£12.00 + VAT</p>",
            "<p class=price><del>£14.00 inc VAT</del> £12.00</p>",
            "<p class=price><b>£14.00</b> <b>£12.00</b> <small>inc VAT</small></p>",
            &format!(
                "{}<p class=price>£12.00</p><p>£10.00 ex VAT</p>",
                offers(r#"{"price": 10}"#)
            ),
        ],
    );
}

#[test]
fn the_sale_price_wins_where_markup_has_the_list_price() {
    let sale = "<p class=price><del>£15.00</del> £12.99</p>";
    assert_all(
        Some("12.99"),
        &[
            &format!("{}{sale}", offers(r#"{"price": 15}"#)),
            &format!(
                "{}<p>£12.99</p>",
                offers(r#"[{"price": 15}, {"price": 12.99}]"#)
            ),
            &offers(
                r#"{"price": 15, "priceSpecification": {"price": 12.99, "priceType": "SalePrice"}}"#,
            ),
            "<div itemscope itemtype=https://schema.org/Product><p itemprop=offers itemscope>\
             <s itemprop=price content=15>£15.00</s> <b itemprop=price content=12.99>£12.99</b>",
            "<meta property=product:price:amount content=15><meta property=product:sale_price:amount content=12.99>",
            &format!("<meta property=og:price:amount content=15>{sale}"),
            // Markup that nothing on the page disowns still outranks the text.
            &format!("{}<p class=price>£9.00</p>", offers(r#"{"price": 12.99}"#)),
            &format!(
                "{}<p class=price>£9.00</p>",
                offers(r#"[{"price": 12.99, "sku": "L"}, {"price": 9, "sku": "S"}]"#)
            ),
        ],
    );
}

#[test]
fn a_stray_amount_is_no_price() {
    assert_all(
        None,
        &[
            "<p>This tea won a prize, and tastes like one that is sold at $50 in town.</p>",
            "<p>We give <b>$5</b> from each tin that we sell to the growers' school, and have done so ever since the very first harvest came in.</p>",
            "<div class=description><p>Also fits the $10 tin</p></div>",
            "<p>Delivery: £3.95</p>",
            "<div class=popup><p>£5</p><p>for your first order</p></div>",
            "<p class=price>(£2.60 / 100 g)</p>",
            "<p class=price>Free delivery over £40</p>",
            &format!("<p>Sold out</p>{}", tiles()),
            &format!(
                "<p>Currently unavailable</p>{}<p>£24.00</p>",
                "<p>Rolled leaves</p>".repeat(8)
            ),
            &format!(
                "<p>Price on request</p>{}<p>£5.00</p>",
                "<p>Rolled leaves</p>".repeat(8)
            ),
        ],
    );
    assert_all(
        Some("12.99"),
        &[
            "<p class=price>£12.99</p><p>Sold out</p>",
            "<p>A tin of this fine rolled tea from the high hills costs £12.99.</p>",
            "<div class=description><p>£12.99</p></div>",
        ],
    );
}

#[test]
fn a_variant_that_is_sold_out_sets_no_price() {
    let rows = "<ul><li>50 g <b class=price>£7.00</b> <i>Sold out</i><li>100 g <b class=price>£12.99</b></ul>";
    assert_all(
        Some("12.99"),
        &[
            &offers(
                r#"{"@type": "AggregateOffer", "lowPrice": 7, "highPrice": 20, "offers": [{"price": 20, "availability": "InStock"},
                {"price": 7, "availability": "OutOfStock"}, {"price": 12.99, "availability": "InStock"}]}"#,
            ),
            &format!("{rows}{BUY}"),
            &format!(
                "{}{rows}{BUY}",
                offers(r#"{"lowPrice": 7, "highPrice": 12.99}"#)
            ),
            &format!("<meta property=og:price:amount content=7.00><p class=price>£12.99</p>{BUY}"),
        ],
    );
}

#[test]
fn a_from_price_is_read_in_chinese_japanese_and_korean() {
    assert_all(
        Some("12000"),
        &[
            "<p>12,000元起</p>",
            "<p><b>12000</b><span>元起</span></p>",
            "<p><b>12000</b>元/人起</p>",
            "<p class=price>12000起</p>",
            "<p class=price>12000起/晚</p>",
            "<p><i>￥</i><b>12000</b><i>起</i></p>",
            "<p>市场价：<b>15000元</b></p><p>1.2万元起</p>",
            "<p>12,000円～（税込）</p>",
            "<p>12,000원부터</p>",
            "<p><b>12,000</b><span>원~</span></p>",
            "<p>50,000원 이상 무료배송</p><p>￦12,000~</p>",
            "<p>배송비 3,000원</p><p>1만 2,000원부터</p>",
        ],
    );
}

#[test]
fn a_marked_up_price_that_the_page_shows_stands() {
    let markup = offers(r#"{"price": 41.30}"#);
    let own = "<span class='x1 y2'>€41.30</span>";
    let former = "<span class='x1 z9'>€49.10</span>";
    let scope = "<div itemscope itemtype=https://schema.org/Product>";
    let barred = "<b class=barred itemprop=price content=49.10>€49.10</b> <i>-16%</i>";
    let current = "<b itemprop=price content=41.30>€41.30</b>";
    let offer = "<p itemprop=offers itemscope>";
    assert_all(
        Some("41.30"),
        &[
            &format!("{markup}<p>{own}{former}"),
            &format!("{markup}<p>{former}{own}"),
            &format!("{markup}<p>{own}{former} <small>incl. VAT</small>"),
            &format!("{scope}{barred}{current}"),
            &format!("{scope}{offer}{barred}{current}"),
            &format!("{scope}{offer}{barred}{offer}{current}"),
        ],
    );
}

#[test]
fn amounts_that_come_close_give_no_price() {
    assert_all(
        None,
        &[
            "<p>12,50 €</p><p class=price>10,00 € <small>be PVM</small></p>",
            "<p class=price>12,50 €</p><p class=price>ilma käibemaksuta 10,00 €</p>",
            "<p class=price>£12.99</p><p>Tin</p><p class=price>£4.00</p>",
            "<p class=price>Späť na vašu vernostnú kartu <b>0,27 €</b></p>",
            "<p class=hidden><b class=price>£12.99</b></p>",
            &format!(
                "{}<p class=price>£4.00</p>",
                "<p>Rolled leaves</p>".repeat(90)
            ),
        ],
    );
}

#[test]
fn a_price_with_three_decimals_agrees_with_its_markup() {
    let is_contradicted = |shown: &str| {
        let markup = offers(r#"{"price": "1.459", "priceCurrency": "EUR"}"#);
        let page = product(&format!("{markup}<p class=price>{shown}"));
        page.price_contradiction().is_some()
    };
    assert_eq!(
        ["€1.459", "1,459 €", "€1.659"].map(is_contradicted),
        [false, false, true]
    );
}
