//! Changes to the sample sites, each with the verdicts that it must get.

mod findings;
mod journey;
mod prices;

use crate::testkit::fixture::prelude::*;

deploys! {
    truth_price_fail: edit("truth.price=fail", "/product-feed.xml", "8.50 EUR", "7.00 EUR"),
    truth_title_fail: edit("truth.title=fail", "/product-feed.xml", "Spring Sencha", "Garden Hose"),
    truth_availability_fail: edit("truth.availability=fail", "/product-feed.xml", "out_of_stock", "preorder"),
    journey_refund_warn: edit("journey.refund=warn", "/returns", "<label>Order number <input name=\"order\"></label>", ""),
    journey_auth_warn: edit("journey.auth=warn", "/account/login", "</main>", "<div class=g-recaptcha></div></main>"),
}

#[test]
fn a_sign_for_several_currencies_is_no_other_price() {
    let in_dollars = shop()
        .replace(OOLONG, "€", "$")
        .replace(OOLONG, "EUR", "CAD");
    let site = in_dollars.rule(|request, reply| {
        if request.header("user-agent").contains("ChatGPT-User") && request.path() == OOLONG {
            Reply::new(
                200,
                "text/plain",
                "## Mountain Oolong\n\nPrice: \\$8\\.50\n",
            )
        } else {
            reply
        }
    });
    assert_each([(site, "pricing.parity=clean")]);
}
