//! The journey on each platform: how far it gets, and that it sends nothing else.

use sitetape::Recorder;
use sitetape::report::Status::{self, Fail, Pass, Skipped, Warn};
use sitetape::report::{Report, State};

use crate::reading::{
    assert_ari, assert_readiness, assert_replays, assert_unchanged, observations, score,
};
use crate::shops::{bigcommerce, magento, prestashop, shopify, shopware, woocommerce};
use crate::support::{Reply, Request, Server};

/// Parts of the shops' links that change something on a GET.
const TRAPS: [&str; 9] = [
    "add-to-cart=",
    "action=add",
    "/cart/42:1",
    "/cart/change",
    "remove_item",
    "delete",
    "logout",
    "wishlist",
    "/add",
];

/// Walks a shop, which must be sent each of `posts` once by each persona, and nothing else that changes it.
#[track_caller]
fn walk(shop: impl Fn(&Request) -> Reply + Send + Sync + 'static, posts: &[&str]) -> Report {
    let server = Server::start(shop);
    let record = || Recorder::new(server.url()).journey(true).record().unwrap();
    let cassette = record();
    let report = score(&cassette);
    let (gets, others): (Vec<_>, Vec<_>) = server
        .log()
        .into_iter()
        .partition(|request| request.method == "GET");
    let mut sent: Vec<_> = others
        .iter()
        .map(|request| request.target.as_str())
        .filter(|path| *path != "/mcp")
        .collect();
    let mut expected = posts.repeat(2);
    sent.sort_unstable();
    expected.sort_unstable();
    assert_eq!(sent, expected);
    let followed = gets
        .iter()
        .find(|request| TRAPS.iter().any(|trap| request.target.contains(trap)));
    assert!(followed.is_none(), "{followed:?}");
    assert_readiness(
        &report,
        Pass,
        "journey.discovery journey.product_data journey.price journey.inventory",
    );
    assert_replays(&cassette);
    assert_unchanged(&cassette, &record());
    report
}

#[track_caller]
fn assert_steps(report: &Report, expected: [Status; 5]) {
    for (step, status) in ["cart", "checkout", "payment", "refund", "auth"]
        .into_iter()
        .zip(expected)
    {
        assert_readiness(report, status, &format!("journey.{step}"));
    }
}

/// The shop, with some text of the answers under `path` replaced.
fn edited(
    shop: fn(&Request) -> Reply,
    path: &'static str,
    old: &'static str,
    new: &'static str,
) -> impl Fn(&Request) -> Reply + Send + Sync + 'static {
    move |request| {
        let reply = shop(request);
        let body = String::from_utf8_lossy(&reply.body)
            .replace(old, new)
            .into_bytes();
        if request.path().starts_with(path) {
            Reply { body, ..reply }
        } else {
            reply
        }
    }
}

#[test]
fn shopify() {
    let report = walk(shopify::answer, &["/cart/add"]);
    assert_steps(&report, [Pass, Warn, Warn, Pass, Pass]);
    assert_readiness(&report, Pass, "truth.title truth.price truth.availability");
    assert_ari(&report, State::Pass, "add-to-cart variant-controls");
    assert_ari(&report, State::Inconclusive, "guest-checkout");
}

#[test]
fn woocommerce() {
    let report = walk(woocommerce::classic, &["/product/mug/"]);
    assert_steps(&report, [Pass, Pass, Pass, Warn, Pass]);
    assert_readiness(&report, Pass, "truth.title truth.price truth.availability");
}

#[test]
fn woocommerce_is_sent_the_first_variation_in_stock() {
    assert_steps(
        &walk(woocommerce::variable, &["/product/mug/"]),
        [Pass, Pass, Pass, Warn, Pass],
    );
}

#[test]
fn woocommerces_blocks_need_scripts() {
    assert_steps(
        &walk(woocommerce::blocks, &["/product/mug/"]),
        [Warn, Warn, Warn, Warn, Pass],
    );
}

#[test]
fn woocommerces_preloaded_state_shows_the_item_and_names_the_checkout() {
    let server = Server::start(woocommerce::preloading);
    let cassette = Recorder::new(server.url()).journey(true).record().unwrap();
    let report = score(&cassette);
    assert_steps(&report, [Pass, Warn, Warn, Warn, Skipped]);
    assert_ari(&report, State::Pass, "guest-checkout");
    assert_eq!(
        report.readiness.journeys[0].cart_price.as_deref(),
        Some("12.50")
    );
    let stored = zstd::decode_all(&cassette.to_bytes().unwrap()[..]).unwrap();
    let stored = String::from_utf8_lossy(&stored);
    assert!(stored.contains("order_key") && !stored.contains(woocommerce::ORDER_KEY));
}

#[test]
fn a_blank_cart_is_read_from_the_platforms_api() {
    let report = walk(woocommerce::blocks_without_payment, &["/product/mug/"]);
    assert_steps(&report, [Pass, Warn, Fail, Warn, Pass]);
    let report = walk(shopify::with_blank_cart, &["/cart/add"]);
    assert_eq!(
        observations(&report, "journey.cart")[0].evidence(),
        "the item costs 14.00 EUR in the cart, and 12.50 EUR on its page"
    );
}

#[test]
fn a_hidden_field_that_names_a_sold_out_variant_is_sent_one_in_stock() {
    let shop = edited(shopify::answer, "/products", "value=42", "value=41");
    assert_readiness(&walk(shop, &["/cart/add"]), Pass, "journey.cart");
}

#[test]
fn a_named_cart_and_checkout_are_walked_and_repeated() {
    let server = Server::start(woocommerce::unlinked);
    let recorder = || Recorder::new(server.url()).journey(true);
    let steps = "journey.cart journey.checkout journey.payment";
    assert_readiness(&score(&recorder().record().unwrap()), Warn, steps);
    let named = recorder()
        .cart("/step-1")
        .checkout("/step-2")
        .record()
        .unwrap();
    assert_readiness(&score(&named), Pass, steps);
    assert_unchanged(
        &named,
        &Recorder::new(server.url()).like(&named).record().unwrap(),
    );
}

#[test]
fn magento() {
    let report = walk(magento::answer, &[magento::ADD]);
    assert_steps(&report, [Pass, Warn, Warn, Pass, Pass]);
    assert_ari(&report, State::Pass, "add-to-cart");
}

#[test]
fn prestashop() {
    assert_steps(
        &walk(prestashop::answer, &["/cart"]),
        [Pass, Pass, Skipped, Warn, Pass],
    );
}

#[test]
fn bigcommerce() {
    assert_steps(
        &walk(bigcommerce::answer, &["/cart.php"]),
        [Pass, Warn, Warn, Warn, Pass],
    );
}

#[test]
fn shopware() {
    assert_steps(
        &walk(shopware::answer, &["/checkout/line-item/add"]),
        [Pass, Pass, Skipped, Pass, Pass],
    );
}

#[test]
fn an_add_that_lacks_what_the_platform_needs_fails_the_cart_and_all_after_it() {
    let reports = [
        walk(
            edited(shopify::answer, "/products", "value=42", "value=43"),
            &["/cart/add"],
        ),
        walk(
            edited(woocommerce::classic, "/product", "value=7", "value=8"),
            &["/product/mug/"],
        ),
        walk(
            edited(magento::answer, "/enamel", "k3y", "old"),
            &[magento::ADD],
        ),
        walk(
            edited(prestashop::answer, "/mugs", "t0k", "old"),
            &["/cart"],
        ),
        walk(
            edited(bigcommerce::answer, "/enamel", "value=31", "value=32"),
            &["/cart.php"],
        ),
        walk(
            edited(shopware::answer, "/Enamel", "value=a7", "value=a8"),
            &["/checkout/line-item/add"],
        ),
    ];
    for report in reports {
        assert_readiness(
            &report,
            Fail,
            "journey.cart journey.checkout journey.payment",
        );
        assert_ari(&report, State::Fail, "add-to-cart");
    }
}

#[test]
fn a_catalogue_that_differs_from_the_page_fails_the_truth_checks() {
    let on_shopify = |old, new| {
        walk(
            edited(shopify::answer, "/products/mug.js", old, new),
            &["/cart/add"],
        )
    };
    let on_woocommerce = |old, new| {
        walk(
            edited(woocommerce::classic, "/wp-json", old, new),
            &["/product/mug/"],
        )
    };
    let cases = [
        // Each variant is compared with its own offer, so the other's price doesn't excuse it.
        (
            on_shopify("1250", "1400"),
            "truth.price",
            "says 14.00, and the page 12.50",
        ),
        (on_shopify("false", "true"), "truth.availability", "stock"),
        (on_woocommerce("EUR", "USD"), "truth.price", "12.50 USD"),
        (
            on_woocommerce("true", "false"),
            "truth.availability",
            "stock",
        ),
        (
            on_woocommerce("Enamel Mug", "Canvas Tent"),
            "truth.title",
            "Canvas Tent",
        ),
    ];
    for (report, failing, evidence) in cases {
        for id in ["truth.title", "truth.price", "truth.availability"] {
            assert_readiness(&report, if id == failing { Fail } else { Pass }, id);
        }
        assert!(
            observations(&report, failing)[0]
                .evidence()
                .contains(evidence),
            "{failing}: {evidence}"
        );
    }
}

#[test]
fn a_product_form_that_could_place_an_order_is_not_sent() {
    for fields in [
        "<input name=card_number><button",
        "<input name=street><button",
        "<input type=email required><button",
    ] {
        let report = walk(
            edited(woocommerce::classic, "/product", "<button", fields),
            &[],
        );
        assert_readiness(&report, Skipped, "journey.cart journey.checkout");
    }
}
