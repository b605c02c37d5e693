//! The sample shop, changed in each of the ways in which real shops stop a buyer, or only seem to.

use crate::cassette::{Cassette, Persona};
use crate::report::Status::{Fail, Pass, Warn};
use crate::report::{Level, Milestone, Report, State, Status};
use crate::testkit::fixture::{Reply, SampleSite, record};

const PRODUCT: &str = "/products/oolong";
const GO_ON: &str =
    r#"<form action="/cart" method="post"><button name="checkout">Check out</button></form>"#;
const CARD: &str = r#"<label>Card number <input name="card_number"></label>"#;

/// The browser's cart, checkout and payment have these statuses, and its story has these words.
#[track_caller]
fn assert_walk(site: SampleSite, expected: [Status; 3], told: &str) -> Report {
    let report = record(site).score().unwrap();
    let status = |id: &str| {
        let mut checks = report.readiness.checks.iter();
        checks
            .find(|check| check.id == id && check.persona == Persona::Browser)
            .unwrap()
            .status
    };
    let story = &report.readiness.journeys[0].story;
    assert_eq!(
        ["journey.cart", "journey.checkout", "journey.payment"].map(status),
        expected,
        "{story}"
    );
    assert!(story.contains(told), "{story}");
    report
}

fn state(report: &Report, id: &str) -> State {
    report.ari.check(id).unwrap().result
}

fn page(main: &str) -> Reply {
    Reply::html(
        200,
        format!("<!doctype html><title>Tea</title><main>{main}</main>"),
    )
}

/// The oolong's page says €8.50.
fn with_cart(line: &str) -> SampleSite {
    let line = line.to_owned();
    SampleSite::shop().rule(move |request, reply| {
        let is_filled_cart = request.path() == "/cart" && !request.header("cookie").is_empty();
        if is_filled_cart && request.method == "GET" {
            page(&format!("{line}{GO_ON}"))
        } else {
            reply
        }
    })
}

#[test]
fn the_story_is_in_every_format() {
    let story = "at 8.50 EUR, and reached a checkout that a guest can use.";
    let report = assert_walk(SampleSite::shop(), [Pass; 3], story);
    let walk = &report.readiness.journeys[0];
    assert_eq!((walk.reached, &walk.obstacle), (Milestone::Checkout, &None));
    let json = serde_json::to_string(&report).unwrap();
    for format in [
        report.to_string(),
        report.to_markdown(),
        report.to_html(),
        json,
    ] {
        assert_eq!(format.matches(story).count(), 2, "{format}");
    }
}

#[test]
fn no_way_to_pay_outranks_a_declared_handler_and_costs_the_top_level() {
    let site = SampleSite::shop().replace(
        "/checkout",
        CARD,
        "<p>Leider sind keine Zahlungsarten verfügbar.</p>",
    );
    let report = assert_walk(
        site,
        [Pass, Pass, Fail],
        "The shop says: \"Leider sind keine",
    );
    assert_eq!(report.ari.level, Level::L4);
}

#[test]
fn a_setting_shows_the_account_that_a_guests_form_would_make() {
    let setting =
        r#"<script>window.checkoutConfig = {"isGuestCheckoutAllowed": false};</script></main>"#;
    let report = assert_walk(
        SampleSite::shop().replace("/checkout", "</main>", setting),
        [Pass, Warn, Warn],
        "requires an account",
    );
    assert_eq!(state(&report, "guest-checkout"), State::Fail);
}

#[test]
fn an_account_wall_before_a_scripted_checkout_is_a_regression() {
    let with_checkout = |reply| {
        record(
            SampleSite::shop()
                .remove("/.well-known/ucp")
                .reply("/checkout", reply),
        )
    };
    let scripted = with_checkout(page("<div id=app></div>"));
    assert_eq!(
        state(&scripted.score().unwrap(), "guest-checkout"),
        State::Inconclusive
    );
    let diff = scripted
        .diff(&with_checkout(Reply::redirect(302, "/account/login")))
        .unwrap();
    assert!(
        diff.regressions().any(|moved| moved.id == "guest-checkout"),
        "{:#?}",
        diff.moves
    );
}

#[test]
fn an_error_alert_is_a_refusal_though_the_cart_is_blank() {
    let site = with_cart("<div id=cart></div>").reply(
        "/cart/add",
        page("<p class='alert alert-danger'>Members only today."),
    );
    assert_walk(site, [Fail; 3], "The shop says: \"Members only today.\"");
}

#[test]
fn a_refusal_in_json_is_quoted() {
    let refusal = Reply::new(
        422,
        "application/json",
        r#"{"status": 422, "description": "Not sold in your country."}"#,
    );
    assert_walk(
        SampleSite::shop().reply("/cart/add", refusal),
        [Fail; 3],
        "The shop says: \"Not sold in your country.\"",
    );
}

#[test]
fn a_minimum_order_is_told_in_the_shops_words() {
    let refusal =
        "<p class='alert alert-warning'>Minimum order: €20.</p><button disabled>Check out</button>";
    let report = assert_walk(
        SampleSite::shop().replace("/cart", GO_ON, refusal),
        [Pass, Fail, Fail],
        "\"Minimum order: €20.\"",
    );
    assert_eq!(state(&report, "guest-checkout"), State::Inconclusive);
}

#[test]
fn a_guess_that_leads_nowhere_is_not_blamed() {
    let site =
        SampleSite::shop().replace("/cart", GO_ON, "<button onclick=go()>Check out</button>");
    let site = site.reply("/checkout/", Reply::html(500, "Oops"));
    let report = assert_walk(site, [Pass, Warn, Warn], "name it with --checkout");
    assert_eq!(report.readiness.journeys[0].reached, Milestone::Cart);
}

#[test]
fn a_shop_that_refuses_bots_a_session_fails_the_assistant_alone() {
    let site = SampleSite::shop()
        .reply("/index.php", page("<h1>Your session has expired</h1>"))
        .rule(|request, reply| {
            let is_refused =
                request.path() == "/cart/add" && request.header("user-agent").contains("bot");
            if is_refused {
                Reply::redirect(302, "/index.php?main_page=time_out")
            } else {
                reply
            }
        });
    let assistant = assert_walk(site, [Pass; 3], "a guest can use")
        .readiness
        .journeys
        .remove(1);
    assert_eq!(assistant.shop_said.unwrap(), "Your session has expired");
    assert!(assistant.obstacle.unwrap().contains("keeps no session"));
}

#[test]
fn a_closed_shop_says_so() {
    let closed = page("<h1>Coming soon</h1><p>We open in May.");
    assert_walk(
        SampleSite::shop().reply("/", closed),
        [Fail; 3],
        "is closed. The shop says: \"Coming soon\"",
    );
}

#[test]
fn a_form_that_only_a_script_can_send_is_not_broken() {
    let form = r#"<form action="/cart/add" method="post">"#;
    let blank_variant = r#"<input type="hidden" name="variant_id" value=""><button>Add"#;
    let sites = [
        SampleSite::shop().replace(PRODUCT, form, "<form id=buy>"),
        SampleSite::shop().replace(PRODUCT, form, "<div>"),
        SampleSite::shop().replace(PRODUCT, form, "<form method=post>"),
        SampleSite::shop()
            .replace(PRODUCT, "<button>Add", blank_variant)
            .reply("/cart/add", Reply::html(422, "Choose a pack")),
    ];
    for site in sites {
        let report = assert_walk(site, [Warn; 3], "needs scripts");
        assert_eq!(state(&report, "add-to-cart"), State::Partial);
    }
}

#[test]
fn another_price_in_the_cart_is_a_finding_and_tax_is_none() {
    let line = |price: &str| format!("<table><tr><td><a href={PRODUCT}>Tea</a><td>{price}</table>");
    assert_walk(
        with_cart(&line("€10.20")),
        [Warn, Pass, Pass],
        "(10.20 in the cart)",
    );
    let taxed = format!("{}<p>Includes €1.70 VAT", line("€10.20"));
    assert_walk(with_cart(&taxed), [Pass; 3], "(10.20 in the cart)");
    assert_walk(
        with_cart(&line("<input name=qty value=2> €17.00")),
        [Pass; 3],
        "at 8.50 EUR, and",
    );
}

#[test]
fn a_checkouts_key_is_not_stored() {
    const KEY: &str = "hWN4k3J9xQ2mZ8pL5vB7nW4r";
    let site = SampleSite::shop().rule(|request, reply| match request.path() {
        "/checkout" => Reply::redirect(302, &format!("/checkouts/cn/{KEY}")),
        path if path.ends_with(KEY) => page(&format!(
            "<form action=/checkouts/cn/{KEY}><input name=street></form>"
        )),
        _ => reply,
    });
    let cassette: Cassette = record(site);
    let bytes = zstd::decode_all(&cassette.to_bytes().unwrap()[..]).unwrap();
    assert!(!String::from_utf8_lossy(&bytes).contains(KEY));
    assert_eq!(
        cassette.score().unwrap().readiness.journeys[0].reached,
        Milestone::Checkout
    );
}
