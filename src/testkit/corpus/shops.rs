//! Recordings of real shop software, against the facts in their folder's README.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use crate::cassette::{Cassette, Persona};
use crate::report::Availability::{InStock, OutOfStock, Preorder};
use crate::report::Status::{Fail, Pass, Skipped, Warn};
use crate::report::{JourneyReport, Milestone, Report, State, Status};

fn open(name: &str) -> Cassette {
    let corpus = std::env::var_os("SITETAPE_CORPUS").expect("SITETAPE_CORPUS is set");
    Cassette::open(PathBuf::from(corpus).join(format!("shops/{name}.cassette"))).unwrap()
}

/// Each recording is scored once, however many tests read it.
fn report(name: &str) -> Report {
    static SCORED: Mutex<BTreeMap<String, Arc<OnceLock<Report>>>> = Mutex::new(BTreeMap::new());
    let slot = Arc::clone(SCORED.lock().unwrap().entry(name.to_owned()).or_default());
    slot.get_or_init(|| open(name).score().unwrap()).clone()
}

fn step(name: &str, persona: Persona, id: &str) -> (Status, String) {
    let checks = report(name).readiness.checks;
    let check = checks
        .iter()
        .find(|check| check.id == id && check.persona == persona)
        .unwrap();
    (check.status, check.evidence())
}

fn walk(name: &str) -> JourneyReport {
    report(name).readiness.journeys.remove(0)
}

/// The browser's cart, checkout and payment, and ARI-100's `add-to-cart` and `guest-checkout`.
#[track_caller]
fn assert_buying(name: &str, steps: [Status; 3], checks: [State; 2]) {
    let own = ["journey.cart", "journey.checkout", "journey.payment"]
        .map(|id| step(name, Persona::Browser, id));
    assert_eq!(
        own.clone().map(|(status, _)| status),
        steps,
        "{name}: {own:?}"
    );
    let ari = report(name).ari;
    assert_eq!(
        ["add-to-cart", "guest-checkout"].map(|id| ari.check(id).unwrap().result),
        checks,
        "{name}"
    );
}

#[track_caller]
fn assert_told(name: &str, words: &str) {
    let story = walk(name).story;
    assert!(story.contains(words), "{name}: {story}");
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn a_guest_can_buy_in_a_healthy_shop() {
    for change in [
        "",
        "-fr",
        "-plain",
        "-plainfresh",
        "-soldout",
        "-variable",
        "-grouped",
        "-vat",
    ] {
        assert_buying(&format!("woo-classic{change}"), [Pass; 3], [State::Pass; 2]);
    }
    for name in ["woo-block", "woo-block-variable", "woo-block-grouped"] {
        assert_buying(name, [Pass, Warn, Warn], [State::Pass; 2]);
        assert_told(name, "requires scripts");
    }
    for name in ["ps", "ps-nourl", "ps-soldout"] {
        assert_buying(name, [Pass, Pass, Skipped], [State::Pass; 2]);
    }
    assert_eq!(
        step("woo-classic", Persona::Browser, "journey.auth").0,
        Pass
    );
    assert_eq!(
        step("woo-classic", Persona::Browser, "journey.refund").0,
        Warn
    );
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn a_checkout_that_requires_an_account_is_seen_through_its_form() {
    for name in [
        "woo-classic-noguest",
        "woo-classic-signup",
        "woo-block-noguest",
        "ps-noguest",
    ] {
        assert_buying(name, [Pass, Warn, Warn], [State::Pass, State::Fail]);
        assert_told(name, "requires an account");
    }
    assert_buying("zen-loginprice", [Fail; 3], [State::Fail; 2]);
    assert_told("zen-loginprice", "Login for price");
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn no_way_to_pay_fails_payment() {
    assert_buying("woo-classic-nopay", [Pass, Pass, Fail], [State::Pass; 2]);
    assert_told("woo-classic-nopay", "no available payment methods");
    assert_buying("woo-block-nopay", [Pass, Warn, Fail], [State::Pass; 2]);
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn a_shop_that_takes_no_item_fails_at_the_cart() {
    for name in [
        "woo-classic-catalog",
        "woo-block-catalog",
        "ps-catalog",
        "zen-showcase",
        "woo-classic-external",
    ] {
        assert_buying(name, [Fail; 3], [State::Fail; 2]);
    }
    assert_told("woo-classic-external", "sold on another site");
    for name in ["woo-classic-refused", "woo-block-refused"] {
        assert_buying(name, [Fail; 3], [State::Fail; 2]);
        assert_eq!(
            walk(name).shop_said.unwrap(),
            "You cannot add this product to the cart."
        );
        assert!(
            step(name, Persona::Browser, "journey.checkout")
                .1
                .starts_with("not reached")
        );
    }
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn a_row_has_evidence_where_most_pages_are_second_spellings() {
    for name in ["phoenix-again", "phoenix-soldout"] {
        for row in report(name).site.checks {
            assert_ne!(row.evidence, "", "{name}: {} on {:?}", row.id, row.template);
        }
    }
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn a_closed_shop_has_no_products_and_says_why() {
    for (name, words) in [
        ("ps-maint", "We'll be back soon."),
        ("woo-block-soon", "Pardon our dust!"),
    ] {
        assert_eq!(report(name).products, []);
        assert_eq!(step(name, Persona::Browser, "journey.discovery").0, Fail);
        assert_told(name, words);
    }
    assert_eq!(step("ps-maint", Persona::Scanner, "noop").0, Fail);
    assert_told("ps-maint", "503");
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn a_guessed_checkout_is_never_blamed() {
    assert_buying(
        "ps-minimum",
        [Pass, Fail, Fail],
        [State::Pass, State::Inconclusive],
    );
    assert_told("ps-minimum", "A minimum shopping cart total of $50.00");
    assert_buying(
        "woo-block-nocheckout",
        [Pass, Fail, Fail],
        [State::Pass, State::Fail],
    );
    // The recording has the guess, and lacks the page that the cart names.
    assert_buying(
        "woo-block-kasse",
        [Pass, Skipped, Skipped],
        [State::Pass, State::Inconclusive],
    );
    assert_told("woo-block-kasse", "/kasse/");
    for name in ["ps-minimum", "woo-block-nocheckout", "woo-block-kasse"] {
        assert!(!walk(name).story.contains("/checkout/"), "{name}");
    }
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn zen_carts_pages_are_routed_by_the_query() {
    assert_buying("zen", [Warn; 3], [State::Pass, State::Fail]);
    let only_fault = (
        Warn,
        "the item costs 36.00 USD in the cart, and 25.00 USD on its page".to_owned(),
    );
    assert_eq!(step("zen", Persona::Browser, "journey.cart"), only_fault);
    assert_eq!(
        step("zen-spiders", Persona::Assistant, "journey.cart"),
        only_fault
    );
    let assistant = report("zen").readiness.journeys.remove(1);
    assert_eq!(assistant.reached, Milestone::Product);
    assert!(assistant.obstacle.unwrap().contains("keeps no session"));
    assert_eq!(step("zen", Persona::Assistant, "journey.cart").0, Fail);
    assert_buying("zen-soldout", [Skipped; 3], [State::Inconclusive; 2]);
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn opencart_needs_scripts_and_is_not_broken() {
    for name in ["oc3", "oc4"] {
        assert_buying(name, [Warn; 3], [State::Partial, State::Inconclusive]);
        assert_told(name, "needs scripts");
        assert_eq!(
            report(name).ari.check("site-search").unwrap().result,
            State::Partial,
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn prices_are_what_a_shopper_pays() {
    let shops = [
        ("woo-classic", "18.00 55.00 18.00"),
        ("woo-block", "18.00 55.00 18.00"),
        ("woo-classic-soldout", "18.00 49.00 18.00"),
        ("woo-classic-variable", "20.00"),
        ("woo-block-variable", "20.00"),
        ("woo-classic-vat", "21.60 66.00 21.60"),
        ("ps", "19.12 28.72"),
        // These two were recorded like a baseline that had sampled two variants of one product.
        ("ps-noguest", "19.12 19.12 28.72"),
        ("ps-catalog", "- - -"),
        ("zen", "25.00 45.00 10.00"),
        ("zen-loginprice", "- - -"),
        ("zen-showcase", "- - -"),
        ("oc3", "241.99 602.00 123.20"),
        ("oc4", "241.99 602.00 123.20"),
    ];
    let read = shops.map(|(name, _)| {
        let products = report(name).products;
        let prices: Vec<&str> = products
            .iter()
            .map(|product| product.price.as_deref().unwrap_or("-"))
            .collect();
        (name, prices.join(" "))
    });
    assert_eq!(read, shops.map(|(name, prices)| (name, prices.to_owned())));
    assert_eq!(walk("woo-classic-fr").currency.unwrap(), "EUR");
    for id in ["schema.offer_price", "truth.price"] {
        let (status, evidence) = step("woo-classic-vat", Persona::Scanner, id);
        assert_eq!(status, Pass, "{evidence}");
    }
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn stock_is_what_the_page_says() {
    let stock = |name| -> Vec<_> {
        report(name)
            .products
            .iter()
            .flat_map(|product| product.availability)
            .collect()
    };
    assert_eq!(stock("woo-classic-soldout"), [OutOfStock, InStock, InStock]);
    assert_eq!(stock("ps-soldout"), [OutOfStock, OutOfStock, InStock]);
    assert_eq!(stock("zen"), [InStock; 3]);
    assert_eq!(stock("zen-soldout"), [OutOfStock; 3]);
    assert_eq!([stock("oc3")[0], stock("oc4")[0]], [Preorder; 2]);
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn each_change_that_stops_a_guest_is_a_regression() {
    // A diff is slow in a debug build. The other changes turn a passing step into a fault, which the tests above hold.
    let changes = [
        ("woo-classic", "signup nopay"),
        ("woo-block", "noguest nopay soon"),
        ("ps", "maint minimum"),
    ];
    for (shop, changes) in changes {
        let stock = open(shop);
        for change in changes.split(' ') {
            let diff = stock.diff(&open(&format!("{shop}-{change}"))).unwrap();
            let is_on_buying =
                |id: &str| id.starts_with("journey.") || id == "guest-checkout" || id == "noop";
            assert!(
                diff.regressions().any(|moved| is_on_buying(&moved.id)),
                "{shop}-{change}: {:#?}",
                diff.moves
            );
        }
    }
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn a_change_that_stops_nobody_is_no_regression_on_the_journey() {
    for (shop, change) in [
        ("woo-block", "kasse"),
        ("woo-classic", "vat"),
        ("ps", "soldout"),
        ("zen", "spiders"),
    ] {
        let diff = open(shop).diff(&open(&format!("{shop}-{change}"))).unwrap();
        let is_on_buying = |id: &&str| {
            id.starts_with("journey.") || ["guest-checkout", "add-to-cart"].contains(id)
        };
        let blamed: Vec<_> = diff
            .regressions()
            .map(|moved| &*moved.id)
            .filter(is_on_buying)
            .collect();
        assert_eq!(blamed, [""; 0], "{shop}-{change}");
    }
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn a_draft_orders_key_and_a_carts_token_are_not_stored() {
    let count = |cassette: &Cassette, start: &str| {
        let walked = cassette
            .exchanges
            .values()
            .filter(|exchange| exchange.key.step.is_some());
        let bodies = walked.filter_map(|exchange| exchange.response());
        bodies
            .filter(|response| String::from_utf8_lossy(response.body.bytes()).contains(start))
            .count()
    };
    // The file has both, and is scrubbed as it is opened.
    let opened = open("woo-block");
    assert_ne!(count(&opened, "order_key"), 0);
    for start in ["wc_order_5kcM", "Cart-Token%22%3A%22eyJ"] {
        assert_eq!(count(&opened, start), 0, "{start}");
    }
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn a_shop_that_is_recorded_again_moves_no_check() {
    let again = |shop: &str| open(shop).diff(&open(&format!("{shop}-again"))).unwrap();
    // WooCommerce shuffles its related products, and generates element ids.
    for shop in ["woo-classic", "woo-block"] {
        let diff = again(shop);
        assert!(
            diff.is_unchanged(),
            "{shop}: {:#?} {:#?}",
            diff.moves,
            diff.quiet
        );
    }
    for shop in ["ps", "zen", "oc3", "oc4"] {
        // One of these lacks a product page that the probe now asks for, which is no move of the shop's.
        let mut moves = again(shop).moves;
        moves.retain(|moved| moved.kind != crate::diff::MoveKind::Coverage);
        assert!(moves.is_empty(), "{shop}: {moves:#?}");
    }
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn the_diff_says_what_sold_out_and_what_costs_less() {
    let diff = open("woo-classic")
        .diff(&open("woo-classic-soldout"))
        .unwrap();
    let changes: Vec<_> = diff
        .products
        .iter()
        .map(|change| {
            let slug = change.url.trim_end_matches('/').rsplit('/').next().unwrap();
            (slug, change.after.as_deref().unwrap())
        })
        .collect();
    assert_eq!(changes, [("beanie", "out_of_stock"), ("belt", "49.00")]);
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn a_merchant_without_a_home_page_is_credited_for_its_profile() {
    assert_eq!(
        report("ucp").ari.check("ucp-profile").unwrap().result,
        State::Pass
    );
    let (status, evidence) = step("ucp", Persona::Scanner, "payments.rails");
    assert_eq!(status, Pass, "{evidence}");
}

/// The checks on which the gate would fail.
fn errors(old: &str, new: &str) -> Vec<String> {
    let diff = open(old).diff(&open(new)).unwrap();
    diff.errors().map(|moved| moved.id.to_string()).collect()
}

/// Each of `changes` is the end of a recording's name.
#[track_caller]
fn assert_gate(baseline: &str, shop: &str, red: &str, green: &str) {
    let wrong = |(changes, is_red): (&str, bool)| {
        let verdicts = changes.split_whitespace().map(|change| {
            let name = format!("{shop}-{change}");
            (errors(baseline, &name), name)
        });
        Vec::from_iter(verdicts.filter(|(moved, _)| moved.is_empty() == is_red))
    };
    assert_eq!([(red, true), (green, false)].map(wrong).concat(), []);
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn cubecart_is_red_and_green_as_labelled() {
    let red = "offline catalog addnoop stalestock captcha noship";
    assert_gate("cube-again", "cube", red, "soldout price text newdoc");
    // `cube-fresh` holds the `noindex` that its own recorder brought about, by switching the currency.
    assert_eq!(errors("cube-again", "cube-fresh"), ["page.indexable"; 2]);
    assert_gate("cube-noclass-again", "cube-noclass", "addnoop noship", "");
    // Only this recording holds the cart that the shop links to. It went on by a second form, and lacks the checkout's link.
    assert_buying(
        "cube-namedcart",
        [Pass, Skipped, Skipped],
        [State::Pass, State::Inconclusive],
    );
    assert_told("cube-namedcart", "_a=checkout is not recorded");
    for name in ["cube", "cube-noclass"] {
        assert_buying(name, [Skipped, Pass, Skipped], [State::Pass; 2]);
        let (_, why) = step(name, Persona::Browser, "journey.cart");
        assert!(why.contains("_a=basket is not recorded"), "{why}");
    }
    assert_told("cube-stalestock", "Sorry but that product is out of stock.");
    assert_told("cube-noship", "no suitable shipping methods");
    assert!(!walk("cube-addnoop").story.contains("browser added"));
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn phoenix_is_red_and_green_as_labelled() {
    let green = "again stay newproduct retired spiders soldout";
    assert_gate("phoenix", "phoenix", "add500 noindex", green);
    // The baseline lacks the address that answers 500. That clears nothing.
    let diff = open("phoenix").diff(&open("phoenix-page500")).unwrap();
    assert!(!diff.doubts.is_empty());
    assert_buying("phoenix", [Pass, Warn, Warn], [State::Pass, State::Fail]);
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn openmage_is_red_and_green_as_labelled() {
    let red = "minimum maint refused noguest nocheckout";
    assert_gate("mage", "mage", red, "again price soldout text");
    assert_buying("mage", [Warn; 3], [State::Partial, State::Pass]);
    assert_told("mage-refused", "is not available.");
    assert_told("mage-noguest", "requires an account");
    assert_told("mage-nocheckout", "The onepage checkout is disabled.");
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn abantecart_is_red_and_green_as_labelled() {
    assert_gate("abante", "abante", "loginprice maint", "again price");
    // The release that made these sent no form, and took `#` for the checkout.
    assert_told("abante", "rt=checkout/cart is not recorded");
    assert_told("abante-button", "rt=checkout/fast_checkout is not recorded");
    assert_told("abante-maint", "closed");
    assert!(report("abante-maint").readiness.score < report("abante").readiness.score);
    let diff = open("abante").diff(&open("abante-price")).unwrap();
    let urls = Vec::from_iter(diff.products.iter().map(|change| &change.url));
    let is_the_product = |url: &&String| url.contains("product_id=116");
    assert!(
        !urls.is_empty() && urls.iter().all(is_the_product),
        "{urls:?}"
    );
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn the_newer_shops_diffs_name_the_one_product_that_changed() {
    for (old, new, after) in [
        ("cube-again", "cube-price", "15.50"),
        ("cube-again", "cube-soldout", "out_of_stock"),
        ("phoenix", "phoenix-price", "9.49"),
        ("phoenix", "phoenix-stay", ""),
        ("mage", "mage-price", "13.90"),
        ("mage", "mage-soldout", "out_of_stock"),
    ] {
        let changes = open(old).diff(&open(new)).unwrap().products;
        let mut values =
            Vec::from_iter(changes.iter().filter_map(|change| change.after.as_deref()));
        values.dedup();
        assert_eq!(values.join(" "), after, "{new}");
    }
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn the_ucp_sample_is_red_and_green_as_labelled() {
    assert_gate("ucpnode", "ucpnode", "soldout gone price", "again");
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn tokens_and_the_ids_of_cart_lines_are_noise() {
    for shop in ["cube", "mage"] {
        let diff = open(shop).diff(&open(&format!("{shop}-again"))).unwrap();
        let quiet = format!("{:#?}", diff.quiet);
        let is_listed = |noise: &str| quiet.contains(noise);
        assert!(
            !["session_token", "item-id", "/id/"]
                .into_iter()
                .any(is_listed),
            "{quiet}"
        );
    }
}
