//! The journey's steps, on the sample shop with one fault at a time.

use crate::testkit::fixture::findings::*;

#[test]
fn the_journey_to_the_cart() {
    assert_finds(
        "journey.discovery",
        [
            (High, "403", refusing(shop(), "ChatGPT-User")),
            (High, "404", without_products()),
        ],
    );
    assert_finds(
        "journey.product_data",
        [(
            High,
            "name",
            on_every_product(without_markup(), "h1>", "b>"),
        )],
    );
    assert_finds(
        "journey.price",
        [(
            High,
            "no price",
            without_markup().replace(OOLONG, "€8.50", ""),
        )],
    );
    let silent = without_markup()
        .replace(OOLONG, "<p>In stock</p>", "")
        .replace(OOLONG, "<button>Add to cart</button>", "")
        .remove("/products/sencha");
    assert_finds("journey.inventory", [(Medium, "can be bought", silent)]);
    assert_finds(
        "journey.cart",
        [
            (High, "answers 500", shop().reply("/cart/add", error(500))),
            (
                High,
                "still empty",
                shop().header("/cart/add", "set-cookie", ""),
            ),
            (
                High,
                "sign-in first",
                shop().reply("/cart/add", Reply::redirect(303, LOGIN)),
            ),
            (
                Medium,
                "needs scripts",
                edit(OOLONG, "<form action=\"/cart/add\" method=\"post\">", ""),
            ),
            (
                Medium,
                "accepted",
                edit("/cart", "{{cart}}", "<div id=items></div>"),
            ),
        ],
    );
}

#[test]
fn the_journey_from_the_cart() {
    let walled = || shop().reply("/checkout", Reply::redirect(302, LOGIN));
    assert_finds(
        "journey.checkout",
        [
            (High, "500", shop().reply("/checkout", error(500))),
            (
                High,
                "challenge",
                shop().reply(
                    "/checkout",
                    Reply::html(403, "<title>Just a moment...</title>"),
                ),
            ),
            (High, "CAPTCHA", edit("/checkout", "</main>", CAPTCHA)),
            (
                High,
                "back to /cart",
                edit("/cart", "</main>", "<a href=/checkout>Check out</a></main>")
                    .reply("/checkout", Reply::redirect(302, "/cart")),
            ),
            (
                High,
                "journey.cart stopped",
                shop().reply("/cart/add", error(500)),
            ),
            (Medium, "an account", walled()),
            (Medium, "scripts", scripted(shop(), "/checkout")),
        ],
    );
    let card = "<label>Card number <input name=\"card_number\"></label>";
    let paying_by = |controls| edit("/checkout", card, controls).remove(UCP);
    assert_finds(
        "journey.payment",
        [
            (Medium, "no label", paying_by("<input name=card_number>")),
            (
                Medium,
                "scripts",
                paying_by("<div id=payment-element></div>"),
            ),
            (Medium, "requires an account", walled()),
            (
                High,
                "journey.checkout stopped",
                shop().reply("/checkout", error(500)),
            ),
        ],
    );
    assert_status(paying_by(""), Status::Skipped, &["journey.payment"]);
    assert_status(shop().remove(UCP), Status::Pass, &["journey.payment"]);
}

#[test]
fn returning_and_signing_in() {
    assert_finds(
        "journey.refund",
        [
            (
                Medium,
                "states a policy",
                edit("/returns", "<input name=\"order\">", ""),
            ),
            (Medium, "404", shop().remove("/returns")),
            (
                Medium,
                "no returns page",
                edit("/", "<a href=\"/returns\">Returns</a>", ""),
            ),
        ],
    );
    assert_finds(
        "journey.auth",
        [
            (Medium, "CAPTCHA", edit(LOGIN, "</main>", CAPTCHA)),
            (Medium, "scripts", scripted(shop(), LOGIN)),
            (Medium, "no label", edit(LOGIN, "label>", "p>")),
        ],
    );
    assert_status(
        edit("/", "<a href=\"/account/login\">Sign in</a>", ""),
        Status::Skipped,
        &["journey.auth"],
    );
}

#[test]
fn returns_and_sign_in_may_be_run_by_another_site() {
    let (portal, server) = (
        "https://returns.parcel.example/tea",
        "https://id.example/authorize?client_id=tea",
    );
    assert_status(
        edit("/", "\"/returns\"", portal).replace("/", LOGIN, server),
        Status::Pass,
        &["journey.refund", "journey.auth"],
    );
    assert_status(
        edit("/", "\"/returns\"", "https://help.example/returns"),
        Status::Warn,
        &["journey.refund"],
    );
    assert_status(
        edit("/", LOGIN, "https://id.example/"),
        Status::Skipped,
        &["journey.auth"],
    );
    let walled = shop()
        .reply("/checkout", Reply::redirect(302, server))
        .reply("/authorize", Reply::stall());
    assert_finds("journey.checkout", [(Medium, "an account", walled)]);
}

#[test]
fn a_step_out_of_reach_through_no_fault_of_the_shop_is_skipped() {
    let sold_out =
        edit(OOLONG, "InStock", "OutOfStock").replace("/products/sencha", "InStock", "OutOfStock");
    for site in [sold_out, shop().reply("/cart/add", Reply::stall())] {
        assert_status(
            site,
            Status::Skipped,
            &["journey.cart", "journey.checkout", "journey.payment"],
        );
    }
}
