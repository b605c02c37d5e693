//! Each client has its own place in the recorded journey.

use super::client::Client;
use super::{serve_journey_on, shop};
use crate::support::{Reply, SampleSite};

const EMPTY: &str = "Your cart is empty";
const FULL: &str = "1 × ";
const OOLONG: &str = "id=oolong&pack=Pouch&csrf=mine";

#[test]
fn a_cart_is_empty_before_the_add_and_full_after_it_for_that_client_alone() {
    let mock = shop().start(0).unwrap();
    let walk = |user_agent: &str| {
        let mut client = Client::of(mock.url()).with(&format!("user-agent: {user_agent}"));
        assert!(client.get("/cart").has(EMPTY), "{user_agent}");
        assert_eq!(client.post("/cart/add", OOLONG).status, 303);
        assert!(client.get("/cart").has(FULL), "{user_agent}");
        assert!(Client::of(mock.url()).get("/cart").has(EMPTY));

        assert_eq!(client.get("/checkout").status, 200);
        assert!(client.get("/about").status == 200 && client.get("/cart").has(FULL));
    };
    std::thread::scope(|scope| {
        for user_agent in ["curl/8", "ChatGPT-User/1.0", "GPTBot/1.2"].repeat(4) {
            scope.spawn(move || walk(user_agent));
        }
    });
    assert!(mock.misses().is_empty(), "{}", mock.misses());
}

#[test]
fn a_post_for_another_item_is_a_miss_and_fills_nothing() {
    let mock = shop().start(0).unwrap();
    let mut client = Client::of(mock.url());
    for form in ["id=assam&pack=Pouch", "id=oolong&pack=Tin", ""] {
        assert!(client.post("/cart/add", form).is_miss(), "{form}");
    }
    assert!(client.get("/cart").has(EMPTY));
}

#[test]
fn a_page_of_the_journey_alone_needs_the_journey_when_strict() {
    let [lenient, strict] = [false, true].map(|strict| shop().strict(strict).start(0).unwrap());
    assert_eq!(Client::of(lenient.url()).get("/checkout").status, 200);
    let mut client = Client::of(strict.url());
    assert!(client.get("/checkout").is_miss());
    client.post("/cart/add", OOLONG);
    assert_eq!(client.get("/checkout").status, 200);
}

#[test]
fn an_assistant_whose_add_was_refused_does_not_get_the_browsers_cart() {
    let mock = serve_journey_on(SampleSite::shop().rule(|request, reply| {
        if request.method == "POST" && request.header("user-agent").contains("ChatGPT") {
            Reply::html(403, "No bots")
        } else {
            reply
        }
    }));
    let mut assistant = Client::of(mock.url()).with("user-agent: ChatGPT-User");
    assert_eq!(assistant.post("/cart/add", OOLONG).status, 403);
    assert!(assistant.get("/cart").has(EMPTY));
}

#[test]
fn a_form_that_adds_by_get_fills_the_cart_too() {
    let site = SampleSite::shop()
        .replace(
            "/products/oolong",
            "action=\"/cart/add\" method=\"post\"",
            "action=\"/cart/add\"",
        )
        .replace("/products/oolong", "{{nonce}}", "same")
        .reply(
            "/cart/add",
            Reply::redirect(302, "/cart").header("set-cookie", "cart=oolong; Path=/"),
        );
    let mock = serve_journey_on(site);
    let mut client = Client::of(mock.url());
    assert!(client.get("/cart").has(EMPTY) && client.get("/cart").has(EMPTY));
    assert_eq!(
        client
            .get("/cart/add?csrf=same&id=oolong&pack=Pouch")
            .status,
        302
    );
    assert!(client.get("/cart").has(FULL));
}

#[test]
fn a_cart_at_an_address_of_its_own_is_recorded_empty_too() {
    let site = SampleSite::shop()
        .put(
            "/basket/",
            "<title>Basket</title><main><h1>Basket</h1>{{cart}}</main>",
        )
        .header("/cart/add", "location", "/basket/");
    let mock = serve_journey_on(site);
    let mut client = Client::of(mock.url());
    assert!(client.get("/basket/").has(EMPTY));
    client.post("/cart/add", OOLONG);
    assert!(client.get("/basket/").has(FULL));
}
