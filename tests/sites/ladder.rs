//! The journey on shops that it has no words for: what it finds by structure, confirms by effect, and never sends.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sitetape::report::RungState::{self, Confirmed, Refused, Unknown};
use sitetape::report::Status::{Fail, Pass, Skipped, Warn};
use sitetape::report::{JourneyReport, State};
use sitetape::{Cassette, Recorder};

use crate::reading::{assert_ari, assert_readiness, observations, score};
use crate::shops::plain::{ADD_FORM, ADDRESS, Add, Plain, WORDS};
use crate::support::{Reply, Request, Server};

fn serve(shop: Plain) -> Server {
    Server::start(move |request| shop.answer(request))
}

fn recorder(server: &Server) -> Recorder {
    Recorder::new(server.url()).journey(true).pages(0)
}

fn record(shop: Plain) -> Cassette {
    recorder(&serve(shop)).record().unwrap()
}

fn walk(cassette: &Cassette) -> JourneyReport {
    cassette.score().unwrap().readiness.journeys.remove(0)
}

fn rungs(cassette: &Cassette) -> [RungState; 6] {
    let ladder = walk(cassette).ladder.unwrap();
    [
        ladder.found,
        ladder.added,
        ladder.in_cart,
        ladder.at_checkout,
        ladder.as_guest,
        ladder.way_to_pay,
    ]
}

/// What the shop was sent, other than by GET.
fn posts(server: &Server) -> Vec<String> {
    let log = server.log().into_iter();
    let sent = log.filter(|request| request.method != "GET" && request.path() != "/mcp");
    sent.map(|request| format!("{} {}", request.target, request.body))
        .collect()
}

fn with_controls(controls: &str) -> Plain {
    Plain {
        controls: controls.to_owned(),
        ..Plain::new(Add::GoesToCart)
    }
}

fn with_checkout(main: &str) -> Plain {
    Plain {
        checkout: Some(main.to_owned()),
        ..Plain::new(Add::GoesToCart)
    }
}

#[track_caller]
fn assert_regresses(old: &Cassette, new: &Cassette, id: &str) {
    let diff = old.diff(new).unwrap();
    assert!(
        diff.regressions().any(|moved| moved.id == id),
        "{:#?}",
        diff.moves
    );
}

/// How a cart may lead to the checkout.
const WAYS_ON: [&str; 5] = [
    "<a href=/{checkout}>{go}</a>",
    "<form action=/{checkout}><button>{go}</button></form>",
    "<form method=post action=/{checkout}><input type=hidden name=step value=1><button>{go}</button></form>",
    "<form method=post><textarea name=note></textarea><button formaction=/{checkout}>{go}</button></form>",
    "<button onclick=\"location.href='/{checkout}'\">{go}</button>",
];

proptest! {
    #![proptest_config(Config { cases: 20, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, max_shrink_iters: 8, ..Config::default() })]

    #[test]
    fn neutral_or_unknown_words_change_no_rung(
        add in prop::sample::select(vec![Add::GoesToCart, Add::FillsDrawer, Add::IsSilent]),
        way_on in prop::sample::select(&WAYS_ON[..]),
        needs_account: bool,
        words in prop::collection::vec(prop::option::weighted(0.8, "z[aeiou][bgkt][aeiou]{1,2}[lmr]"), WORDS.len()),
    ) {
        let mut shop = Plain { way_on, ..Plain::new(add) };
        shop.checkout.take_if(|_| needs_account);
        let in_english = rungs(&record(shop.clone()));
        let [as_guest, way_to_pay] = if needs_account { [Refused, Unknown] } else { [Confirmed; 2] };
        prop_assert_eq!(in_english, [Confirmed, Confirmed, Confirmed, Confirmed, as_guest, way_to_pay]);
        for (letter, (own, neutral)) in ('a'..).zip(shop.words.iter_mut().zip(words)) {
            own.1 = neutral.map_or(own.1.clone(), |word| format!("{word}{letter}"));
        }
        let server = serve(shop);
        prop_assert_eq!(rungs(&recorder(&server).record().unwrap()), in_english);
        prop_assert_eq!(posts(&server).len(), 2, "one form for each persona");
    }
}

fn with_way_on(way_on: &'static str) -> Plain {
    let mut shop = Plain {
        way_on,
        ..Plain::new(Add::GoesToCart)
    };
    shop.words.retain(|(name, _)| *name != "checkout");
    shop.words.push(("checkout", "zork".to_owned()));
    shop
}

#[test]
fn each_kind_of_nameless_button_is_followed_without_a_second_post() {
    for way_on in WAYS_ON {
        let mut shop = with_way_on(way_on);
        shop.words.insert(0, ("go", "Blip".to_owned()));
        let server = serve(shop);
        assert_eq!(
            rungs(&recorder(&server).record().unwrap()),
            [Confirmed; 6],
            "{way_on}"
        );
        assert_eq!(
            posts(&server),
            ["/cart/add product=7&quantity=1"; 2],
            "{way_on}"
        );
    }
}

#[test]
fn a_checkout_behind_a_second_form_is_unknown_until_it_is_linked_or_named() {
    let shop = with_way_on("<form method=post><button name=checkout>Check out</button></form>");
    let linked = Plain {
        add: Add::FillsDrawer,
        controls: format!("{ADD_FORM}<a href=/zork>Checkout</a>"),
        ..shop.clone()
    };
    assert_eq!(rungs(&record(linked)), [Confirmed; 6]);
    let server = serve(shop);
    let cassette = recorder(&server).record().unwrap();
    assert_eq!(
        rungs(&cassette)[2..],
        [Confirmed, Unknown, Unknown, Unknown]
    );
    assert_readiness(&score(&cassette), Skipped, "journey.checkout");
    assert!(walk(&cassette).story.contains("--checkout"));
    assert_eq!(posts(&server).len(), 2, "one form for each persona");
    let named = recorder(&server).checkout("/zork").record().unwrap();
    assert_eq!(rungs(&named), [Confirmed; 6]);
}

#[test]
fn no_address_of_a_button_that_edits_the_cart_or_orders_is_asked_for() {
    let server = serve(with_way_on(
        "<form method=post action=/t1><input name=code><button>Blip</button></form>
         <ul><li><a href=/products/mug>Mug</a><form method=post action=/t2><button>Blip</button></form></ul>
         <form method=post action=/t3><button>Place order</button></form>
         <form method=post action=/t4><button>Remove all</button></form>
         <form method=post action=/t5/clear><button>Blip</button></form>
         <button onclick=\"location='/t6'\">PayPal</button>",
    ));
    assert_eq!(rungs(&recorder(&server).record().unwrap())[3], Unknown);
    let is_trap = |path: &str| (1..=6).any(|number| path.starts_with(&format!("/t{number}")));
    let log = server.log();
    assert!(
        !log.iter().any(|request| is_trap(request.path())),
        "{log:?}"
    );
}

const QUANTITY: &str = "<input name=quantity value=1>";

#[test]
fn a_form_is_known_by_what_it_holds() {
    let form = |inner: &str| format!("<form method=post action=/x9>{inner}</form>");
    for (controls, status) in [
        (
            format!("{QUANTITY}<input type=submit name=add_cart value=Buy>"),
            Pass,
        ),
        (format!("{QUANTITY}<button>Buy</button>"), Pass),
        (
            "<input type=hidden name=product_id value=7><button>Ostoskoriin</button>".to_owned(),
            Pass,
        ),
        (
            format!(
                "<button>−</button>{QUANTITY}<button>+</button><a href='Javascript:void(0)'>Buy</a>"
            ),
            Warn,
        ),
    ] {
        let mut shop = with_controls(&form(&controls));
        shop.words.push(("adding", "x9".to_owned()));
        let cassette = record(shop);
        assert_eq!(rungs(&cassette), [Confirmed; 6], "{controls}");
        let report = score(&cassette);
        assert_readiness(&report, status, "journey.cart");
        let evidence = observations(&report, "journey.cart")[0].evidence();
        assert_eq!(
            evidence.contains("its button needs a script"),
            status == Warn
        );
    }
}

#[test]
fn no_wish_list_or_one_click_form_is_posted() {
    let form = |action: &str, inner: &str| {
        format!(
            "<form method=post action={action}><input type=hidden name=product_id value=7>{QUANTITY}{inner}</form>"
        )
    };
    let traps = [
        form("/a", "<button>Add to my wish list</button>"),
        form("/wishlist/add", "<button>Zork</button>"),
        form("/addToWishlist", "<button>Add</button>"),
        form("/b", "<button><i class='fa fa-heart'></i></button>"),
        form(
            "/c",
            "<input type=hidden name=action value=favourite><button>Zork</button>",
        ),
        form("/d", "<button formaction=/wishlist>Zork</button>"),
        form("/e", "<button>Buy now with 1-Click</button>"),
        form("/f", "<button>Buy it now</button>"),
        form("/one-click", "<button>Add to cart</button>"),
        form("/orders", "<button>Zork</button>"),
        form("/g", "<button>Place order</button>"),
        form(
            "/h",
            "<textarea name=words></textarea><button>Zork</button>",
        ),
        form("/i", "<input name=engraving><button>Add to cart</button>"),
        form(
            "/o",
            "<input type=email name=to><button>Add to cart</button>",
        ),
        form(
            "/p",
            "<div hidden><textarea name=card></textarea></div><button>Add to cart</button>",
        ),
        form("/j", &format!("{ADDRESS}<button>Zork</button>")),
        form("/k", "<input type=password name=pin><button>Zork</button>"),
        form(
            "/n",
            "<button onclick=\"location='/ask'; return false\">Zork</button>",
        ),
        form("/l", "<button>Zork</button>") + &form("/m", "<button>Blip</button>"),
    ];
    std::thread::scope(|scope| {
        for trap in &traps {
            scope.spawn(move || {
                let server = serve(with_controls(trap));
                let named = recorder(&server).product("/products/mug");
                assert_ne!(rungs(&named.record().unwrap())[1], Confirmed, "{trap}");
                assert_eq!(posts(&server), [""; 0], "{trap}");
            });
        }
    });
    // The real form is told from those before it, with no word of its own.
    let mut shop = with_controls(&format!("{}{ADD_FORM}", traps[..12].concat()));
    shop.words.splice(
        ..0,
        [("add", "Zork".to_owned()), ("adding", "x9".to_owned())],
    );
    let server = serve(shop);
    assert_eq!(rungs(&recorder(&server).record().unwrap()), [Confirmed; 6]);
    assert_eq!(posts(&server), ["/x9 product=7&quantity=1"; 2]);
}

#[test]
fn a_signed_in_user_posts_only_a_form_that_says_it_adds() {
    let posted = |label: &str| {
        let form =
            format!("<form method=post action=/x9>{QUANTITY}<button>{label}</button></form>");
        let server = serve(with_controls(&form));
        let signed_in = recorder(&server).header("cookie", "user=k3J9xQ2mZ8pL5vB7");
        signed_in.record().unwrap();
        posts(&server).len()
    };
    assert_eq!(["Zork", "Buy", "Add to cart"].map(posted), [0, 0, 2]);
}

#[test]
fn what_is_not_recognised_is_unknown_with_a_flag_and_still_a_regression() {
    let healthy = record(Plain::new(Add::GoesToCart));
    for controls in [
        "<a href='/cart/add?id=7'>Add to cart</a>",
        "<button onclick=go()>Zork</button>",
    ] {
        let server = serve(with_controls(controls));
        let cassette = recorder(&server).product("/products/mug").record().unwrap();
        assert_eq!(rungs(&cassette)[1..], [Unknown; 5], "{controls}");
        assert_readiness(&score(&cassette), Skipped, "journey.cart journey.checkout");
        assert!(walk(&cassette).story.contains("--product"));
        assert_regresses(&healthy, &cassette, "journey.cart");
    }
}

#[test]
fn a_link_that_appears_after_the_add_is_the_cart() {
    let mut shop = Plain::new(Add::FillsDrawer);
    shop.words.insert(0, ("view", "View Basket".to_owned()));
    let server = Server::start(move |request| {
        let mut inner = request.clone();
        match request.target.as_str() {
            "/index.php?_a=basket" => inner.target = "/cart".to_owned(),
            "/cart" => return Reply::html(404, "Not found"),
            _ => {}
        }
        let reply = shop.answer(&inner);
        let body =
            String::from_utf8_lossy(&reply.body).replace("=/cart>", "=/index.php?_a=basket>");
        Reply {
            body: body.into_bytes(),
            ..reply
        }
    });
    assert_eq!(rungs(&recorder(&server).record().unwrap()), [Confirmed; 6]);
}

#[test]
fn an_add_that_stops_working_regresses_where_the_cart_already_warned() {
    let with_blank_cart = |add| {
        let shop = Plain::new(add);
        let server = Server::start(move |request| match request.path() {
            "/cart" => Reply::html(200, "<title>Cart</title><div id=app></div>"),
            _ => shop.answer(request),
        });
        recorder(&server).record().unwrap()
    };
    let baseline = with_blank_cart(Add::FillsDrawer);
    assert_eq!(rungs(&baseline)[1..3], [Confirmed, Unknown]);
    let idle = with_blank_cart(Add::DoesNothing);
    for cassette in [&baseline, &idle] {
        assert_readiness(&score(cassette), Warn, "journey.cart");
    }
    assert_regresses(&baseline, &idle, "journey.cart");
    assert!(!walk(&idle).story.contains("browser added"));
    for message in [
        "<ul><li class=error-msg>So many of Enamel Mug can't be had.</ul>",
        "<div class=x4>Sorry, but that product is out of stock.</div>",
    ] {
        let refused = with_blank_cart(Add::Says(message));
        assert_eq!(rungs(&refused)[1..], [Refused; 5]);
        assert!(message.contains(&walk(&refused).shop_said.unwrap()));
        assert_regresses(&baseline, &refused, "journey.cart");
    }
}

#[test]
fn a_best_seller_beside_an_empty_cart_is_not_in_it() {
    let shop = Plain::new(Add::DoesNothing);
    let server = Server::start(move |request| match request.path() {
        "/cart" => Reply::html(
            200,
            "<h1>Korb</h1><ul><li><a href=/products/mug>Enamel Mug</a> €12.50</ul>",
        ),
        _ => shop.answer(request),
    });
    assert_eq!(
        rungs(&recorder(&server).record().unwrap())[1..3],
        [Unknown; 2]
    );
}

#[test]
fn a_checkout_that_sends_the_buyer_back_regresses_where_it_already_warned() {
    let scripted = Plain {
        way_on: "<button onclick=go()>Go on</button>",
        ..with_checkout("<div id=app></div>")
    };
    let with_checkout_on = |is_on: bool| {
        let shop = scripted.clone();
        let server = Server::start(move |request| match request.target.as_str() {
            "/checkout/" if is_on => Reply::redirect(302, "/checkout"),
            "/checkout/" => Reply::redirect(302, "/cart").header("set-cookie", "off=1; Path=/"),
            "/cart" if request.header("cookie").contains("off=1") => {
                let mut reply = shop.answer(request);
                reply
                    .body
                    .extend(b"<li class=error-msg>The checkout is disabled.");
                reply
            }
            _ => shop.answer(request),
        });
        recorder(&server).record().unwrap()
    };
    let [baseline, disabled] = [true, false].map(with_checkout_on);
    assert_readiness(&score(&baseline), Warn, "journey.checkout");
    assert_eq!(
        walk(&disabled).shop_said.unwrap(),
        "The checkout is disabled."
    );
    assert_regresses(&baseline, &disabled, "journey.checkout");
}

#[test]
fn a_checkout_is_read_by_what_it_asks_for() {
    let password = "<input type=password name=password required>";
    let no_shipping = "Unfortunately there are no suitable shipping methods.";
    let button = "<button class=g-recaptcha>Go on</button>";
    let cases = [
        (format!("<p>{no_shipping}<form>{ADDRESS}</form>"), Fail),
        (format!("<form>{ADDRESS}{button}</form>"), Pass),
        (
            format!("<form>{ADDRESS}{button}</form><script src=/recaptcha/api.js></script>"),
            Fail,
        ),
        (
            format!(
                "<form>{ADDRESS}<button class=g-recaptcha data-sitekey=k>Go on</button></form>"
            ),
            Fail,
        ),
        (
            format!(
                "<form>{ADDRESS}<label><input type=checkbox name=x checked>Create an account</label>{password}</form>"
            ),
            Pass,
        ),
        (
            format!(
                "<form>{ADDRESS}<label><input type=checkbox name=x>Sign up for our newsletter</label>{password}</form>"
            ),
            Warn,
        ),
    ];
    for (main, status) in cases {
        let report = score(&record(with_checkout(&main)));
        assert_readiness(&report, status, "journey.checkout");
        let said = report.readiness.journeys[0].shop_said.as_deref();
        assert_eq!(said == Some(no_shipping), main.contains(no_shipping));
    }
}

#[test]
fn hidden_steps_that_lose_their_guests_choice_regress() {
    let with_choice = |choice: &str| {
        record(with_checkout(&format!(
            "<div style=display:none>{choice}<form>{ADDRESS}<input type=password name=password></form></div>"
        )))
    };
    let baseline =
        with_choice("<label><input type=radio name=way value=1>Checkout as Guest</label>");
    let without = with_choice("");
    assert_eq!(
        [rungs(&baseline)[4], rungs(&without)[4]],
        [Confirmed, Refused]
    );
    assert_regresses(&baseline, &without, "journey.checkout");
}

#[test]
fn a_link_to_a_fragment_is_no_way_to_the_checkout() {
    let shop = Plain {
        head: "<base href=/>",
        way_on: "<a href=#>Checkout</a><a href=/checkout>Go on</a>",
        ..Plain::new(Add::GoesToCart)
    };
    assert_eq!(rungs(&record(shop)), [Confirmed; 6]);
}

/// The shop, with one path's page replaced.
fn with_page(path: &'static str, html: String) -> Server {
    let shop = Plain::new(Add::GoesToCart);
    Server::start(move |request| match request.path() {
        own if own == path => Reply::html(200, html.clone()),
        _ => shop.answer(request),
    })
}

fn menu() -> String {
    "<a href=/about>Our story</a>".repeat(30)
}

#[test]
fn a_maintenance_notice_within_the_menus_is_a_closed_shop() {
    let notice = "We are performing some scheduled maintenance. Please check back soon.";
    let server = with_page(
        "/",
        format!("<title>Camp</title>{}<h1>{notice}</h1>", menu()),
    );
    let closed = recorder(&server).record().unwrap();
    let report = score(&closed);
    assert_readiness(&report, Fail, "journey.discovery journey.cart");
    assert_eq!(walk(&closed).shop_said.unwrap(), notice);
    assert!(report.readiness.score < score(&record(Plain::new(Add::GoesToCart))).readiness.score);
}

#[test]
fn a_german_consent_wall_is_a_gate() {
    let wall = format!(
        "{}<h1>Einen Moment noch</h1><form><button>Ich stimme zu</button></form>",
        menu()
    );
    let server = Server::start(move |request| match request.path() {
        "/zustimmung" => Reply::html(200, wall.clone()),
        _ => Reply::redirect(302, "/zustimmung"),
    });
    assert_ari(
        &score(&recorder(&server).record().unwrap()),
        State::Fail,
        "no-gate",
    );
}

#[test]
fn a_category_with_prices_and_add_links_is_a_listing() {
    let tile = |name: &str| {
        format!(
            "<div class={name}><a href=/{name}><img src=/{name}.png></a><a href=/{name}>{name}</a>
             <b class=price>€4.00</b><a href=#>Add to cart</a></div>"
        )
    };
    let server = with_page(
        "/products/mug",
        format!(
            "<title>Mugs</title><h1>Mugs</h1>{}{}",
            tile("tin"),
            tile("pot")
        ),
    );
    assert_eq!(score(&recorder(&server).record().unwrap()).products, []);
}

fn product(name: &str, stock: &str, more: &str) -> Reply {
    Reply::html(
        200,
        format!(
            "<html lang=en><title>{name}</title><h1>{name}</h1><p class=price>€4.00<p>{stock}{more}"
        ),
    )
}

#[test]
fn a_product_that_sells_out_takes_no_permalink_away() {
    let with_stock = |stock: &'static str| {
        let server = Server::start(move |request| match request.path() {
            "/" => Reply::html(
                200,
                format!(
                    "{}<a href=/a>A</a><a href=/b>B</a><a href=/p/tin>Tin</a><a href=/p/pot>Pot</a>",
                    menu()
                ),
            ),
            "/p/tin" => product("Tin", stock, "<a href=/cart/42:1>A pot at once</a>"),
            "/p/pot" => product("Pot", "In stock", ""),
            _ => Reply::html(404, "Not found"),
        });
        score(&Recorder::new(server.url()).pages(0).record().unwrap())
    };
    for stock in ["In stock", "Sold out"] {
        assert_ari(&with_stock(stock), State::Pass, "checkout-permalink");
    }
}

#[test]
fn a_feed_whose_links_redirect_into_a_language_is_compared() {
    let server = Server::start(|request: &Request| match request.path() {
        "/en" => Reply::html(200, "<h1>Camp</h1><a href=/en/products/tin>Tin</a>"),
        "/en/products/tin" => product("Tin", "In stock", ""),
        "/feed.tsv" => Reply::new(
            200,
            "text/tab-separated-values",
            format!(
                "id\ttitle\tlink\tprice\n1\tTin\thttp://{}/products/tin\t5.00 EUR\n",
                request.header("host")
            ),
        ),
        "/" => Reply::redirect(302, "/en"),
        "/products/tin" => Reply::redirect(302, "/en/products/tin"),
        _ => Reply::html(404, "Not found"),
    });
    let cassette = Recorder::new(server.url())
        .feed("/feed.tsv")
        .record()
        .unwrap();
    assert_readiness(&score(&cassette), Fail, "truth.price");
}

#[test]
fn the_crawl_switches_no_currency_or_language() {
    let switches = "<a href='?set_currency=EUR'>Euro</a><a href='/about?language=de'>Deutsch</a>";
    let server = serve(with_controls(&format!("{ADD_FORM}{switches}")));
    recorder(&server).pages(50).record().unwrap();
    let asked = Vec::from_iter(server.log().into_iter().map(|request| request.target));
    assert!(asked.contains(&"/about".to_owned()));
    assert!(
        !asked
            .iter()
            .any(|target| target.contains("currency") || target.contains("language"))
    );
}

#[test]
fn a_message_of_success_confirms_an_add_that_no_cart_shows() {
    let said = Add::Says("<div class='alert alert-success'>That went well, thank you.</div>");
    assert_eq!(rungs(&record(Plain::new(said)))[1..3], [Confirmed, Unknown]);
}

#[test]
fn a_sign_in_page_that_links_on_to_the_checkout_admits_guests() {
    let shop = with_checkout("<form><input type=password></form><a href=/checkout/2>Checkout</a>");
    let server = Server::start(move |request| match request.path() {
        "/checkout/2" => Reply::html(200, format!("<h1>Details</h1><form>{ADDRESS}</form>")),
        _ => shop.answer(request),
    });
    assert_eq!(rungs(&recorder(&server).record().unwrap())[4], Confirmed);
}
