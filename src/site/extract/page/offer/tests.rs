use super::*;

fn read(body: &str) -> (Option<String>, Option<Availability>) {
    let page = Page::of(&format!(
        "<title>Oolong</title><header><a href=/cart>Basket: £3.00</a> Free delivery over £40</header><main><h1>Oolong</h1>{body}"
    ));
    (
        page.visible_offer()
            .price
            .as_ref()
            .map(|price| format!("{} {}", price.amount, price.currency.unwrap())),
        page.visible_offer().stock.as_ref().map(|(stock, _)| *stock),
    )
}

#[test]
fn the_products_own_price_wins() {
    let bodies = [
        "<p>£12.99</p>",
        "<p class=price><del>£15.00</del> <ins>£12.99</ins></p>",
        "<p>Was £15.00 now £12.99</p>",
        "<p>You save £2.01</p><p class=price><span>£</span><span>12</span><sup>99</sup></p>",
        "<ul><li><h3><a href=/p/mug>Mug</a></h3><p class=price>£4.00</p></li></ul><p>£12.99</p>",
        "<p><b>£15.00</b> <b>£12.99</b></p>",
        "<p><b data-test=oldPrice>£11.00</b></p><p>Loose leaf</p><p><b class=bold>£12.99</b></p>",
        "<p><b>was</b> <b>15.00</b><b>£<!-- -->12.99</b></p>",
        "<p><b>£4.33</b> <i>a month</i></p><p><b>£12.99</b> <i>Free delivery</i></p>",
        "<p>Fits the R170 and the TOP 10</p><p>£12.99 (£2.60 / 100 g)</p>",
        "<p class=price><b>£</b><b>12<b>.</b></b><b>99</b></p>",
        "<button>Express £4.95</button><p>£12.99 – £19.99</p>",
    ];
    for body in bodies {
        assert_eq!(read(body).0.as_deref(), Some("12.99 GBP"), "{body}");
    }
    for body in [
        "1.299,50 €",
        "1 299<sup>50</sup> €",
        "1299<sup>€50</sup>",
        "1.299<b>,50</b><b>€</b>",
        "1299,50 - 1400,00 €",
    ] {
        assert_eq!(
            read(&format!("<p>{body}</p>")).0.as_deref(),
            Some("1299.50 EUR"),
            "{body}"
        );
    }
    assert_eq!(
        read("<section class=related><p class=price>£4.00</p></section>").0,
        None
    );
}

#[test]
fn stock_comes_from_words_or_else_the_button() {
    assert_eq!(
        read("<p>Nicht auf Lager</p>").1,
        Some(Availability::OutOfStock)
    );
    assert_eq!(
        read("<span class=badge>Sold out</span><form action=/cart/add><button>Add to cart</button></form>").1,
        Some(Availability::InStock)
    );
    let both_labels =
        |state| format!("<button {state}><span>Add to cart</span> <span>Sold out</span></button>");
    assert_eq!(read(&both_labels("")).1, Some(Availability::InStock));
    assert_eq!(
        read(&both_labels("disabled")).1,
        Some(Availability::OutOfStock)
    );
    assert_eq!(
        read("<p>Sold out. Notify me</p>").1,
        Some(Availability::OutOfStock)
    );
    assert_eq!(
        read("<div class=modal><p>Sold out</p></div><p>Pickup currently unavailable</p>").1,
        None
    );
    assert_eq!(read("<p>A fine tea.</p>").1, None);
}

#[test]
fn the_price_is_found_in_the_shapes_that_themes_give_it() {
    let bodies = [
        "<div class='price price--on-sale'><div class=price__regular><span class=visually-hidden>Regular price</span><span class=price-item--regular>£12.99</span></div>\
         <div class=price__sale><span>Regular price</span><span><s>£15.00</s></span><span>Sale price</span><span class=price-item--sale>£12.99</span></div>\
         <small class=unit-price><span>Unit price</span><span>£2.60</span><span>/</span></small></div>",
        "<p class=price><del><span class=Price-amount><bdi><span>£</span>15.00</bdi></span></del><span>Original price was: £15.00.</span>\
         <ins><span class=Price-amount><bdi><span>£</span>12.99</bdi></span></ins><span>Current price is: £12.99.</span></p>",
        "<div class=price-box><span class=old-price><span><span>Regular Price</span><span data-price-type=oldPrice><span class=price>£15.00</span></span></span></span>\
         <span class=special-price><span><span>As low as</span><span data-price-type=finalPrice><span class=price>£12.99</span></span></span></span></div>",
        "<div class=product-prices><div class=product-discount><span class=regular-price>£15.00</span></div><div class='product-price has-discount'>\
         <div class=current-price><span>£12.99</span><span class='discount discount-amount'>Save £2.01</span></div></div></div>",
        "<div class=productView-price><div>MSRP: <span class='price price--rrp'>£20.00</span></div><div>Was: <span class='price price--non-sale'>£15.00</span></div>\
         <div><span>Now:</span><span class='price price--withTax'>£12.99</span></div><div>(You save <span class='price price--saving'>£7.01</span>)</div></div>",
        "<p>Free delivery over <b class=money>£40</b></p><p>4.8 (212 reviews)</p><p><b>£12.99</b></p><p>or 3 payments of <b class=money>£4.33</b></p>",
        "<div><b>£12.99</b></div><ul><li><label><input type=checkbox>Gift wrap <span class=price>£2.00</span></label></ul>",
        "<table><tr><td>List price:<td class=price>£15.00<tr><td>Our price:<td class=price>£12.99<tr><td>You save:<td class=price>£2.01</table>",
        "<div class=prices><span>-13%</span><span>£12.99</span><span>£15.00</span></div><p>Lowest price in 30 days: <span class=price>£11.00</span></p>",
        "<div><span>Sale</span><span class=price>£12.99</span><span>Free shipping</span></div>",
        "<div><span>Free shipping</span></div><div><span>£12.99</span></div><p>Long leaves</p><p>Tin: £3.00</p>",
        "<form action=/cart/add><button><span>Add to cart</span> - <span>£12.99</span></button></form>",
    ];
    let wrong: Vec<_> = bodies
        .iter()
        .map(|body| (read(body).0, body))
        .filter(|(price, _)| price.as_deref() != Some("12.99 GBP"))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}
