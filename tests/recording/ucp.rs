//! The journey through UCP against scripted shops. `tests/outside` has a shop on the official SDK.

use serde_json::{Value, json};
use sitetape::diff::MoveKind;
use sitetape::{Cassette, Persona, Recorder};

use crate::support::{Reply, Request, Server};

const ALL: [&str; 3] = ["catalog.search", "cart", "checkout"];
const PRODUCT: &str = r#"<title>Oolong</title><h1>Oolong</h1><script type="application/ld+json">
    {"@type": "Product", "name": "Oolong", "sku": "OOL", "offers": {"price": "8.50", "priceCurrency": "EUR",
    "availability": "InStock"}}</script>"#;

fn json_reply(status: u16, body: &Value) -> Reply {
    Reply::new(status, "application/json", body.to_string())
}

fn catalog(variants: &Value) -> Value {
    json!({"products": [{"id": "p", "title": "Oolong", "variants": variants}]})
}

fn variant(id: &str, amount: u32, is_available: bool) -> Value {
    json!({"id": id, "price": {"amount": amount, "currency": "EUR"}, "availability": {"available": is_available}})
}

fn basket(id: &str, price: u32) -> Value {
    json!({
        "id": id, "status": "incomplete", "currency": "EUR",
        "line_items": [{"item": {"id": "v", "price": price}, "quantity": 1}],
    })
}

fn healthy(operation: &str) -> Value {
    match operation {
        "/catalog/search" | "search_catalog" => catalog(&json!([variant("v", 850, true)])),
        _ if operation.contains("cancel") => json!({"id": "7", "status": "canceled"}),
        _ => basket("7", 850),
    }
}

/// `answer` gets the path under the endpoint, and gives `None` for a healthy shop's answer.
fn shop(
    transport: &'static str,
    capabilities: &'static [&str],
    answer: impl Fn(&str, &Request) -> Option<Reply> + Send + Sync + 'static,
) -> Server {
    Server::start(move |request| match request.path() {
        "/" => Reply::html(200, "<h1>Tea</h1><a href=/products/oolong>Oolong</a>"),
        "/products/oolong" => Reply::html(200, PRODUCT),
        "/.well-known/ucp" => {
            let named = |name| (format!("dev.ucp.shopping.{name}"), json!([{}]));
            let ucp = json!({
                "version": "2026-04-08",
                "services": {"dev.ucp.shopping": [{"transport": transport, "endpoint": "/ucp"}]},
                "capabilities": capabilities.iter().map(named).collect::<Value>(),
                "payment_handlers": {"example.card": [{}]},
            });
            json_reply(200, &json!({"ucp": ucp}))
        }
        path => match path.strip_prefix("/ucp") {
            Some(route) if request.method != "GET" => {
                answer(route, request).unwrap_or_else(|| json_reply(200, &healthy(route)))
            }
            _ => Reply::html(404, "Not found"),
        },
    })
}

fn rest_shop(route: &'static str, reply: Reply) -> Server {
    shop("rest", &ALL, move |own, _| {
        (own == route).then(|| reply.clone())
    })
}

fn record(server: &Server) -> Cassette {
    let recorder = Recorder::new(server.url()).journey(true).ucp(true);
    recorder.retries(0).record().unwrap()
}

/// The scores of the seven steps, with `-` for a skipped one.
fn scores(cassette: &Cassette) -> String {
    let checks = cassette.score().unwrap().readiness.checks;
    let own = checks.iter().filter(|own| own.persona == Persona::Protocol);
    let scores = own.map(|own| own.score.map_or("-".to_owned(), |score| score.to_string()));
    scores.collect::<Vec<_>>().join(" ")
}

/// The requests that only the `protocol` persona sends.
fn calls(server: &Server) -> Vec<Request> {
    let log = server.log().into_iter();
    log.filter(|own| !own.header("ucp-agent").is_empty())
        .collect()
}

#[test]
fn each_fault_lowers_its_own_step() {
    let with = |mut payload: Value, member: &str, value: Value| {
        payload[member] = value;
        json_reply(200, &payload)
    };
    let unread = json!({"messages": [{"type": "error", "code": "capabilities_incompatible"}]});
    let unstated = json!([{"id": "v", "price": {"amount": 850, "currency": "EUR"}}]);
    let dollars = json!([{"id": "v", "price": {"amount": 850, "currency": "USD"}, "availability": {"status": "in_stock"}}]);
    let (search, carts, checkouts) = ("/catalog/search", "/carts", "/checkout-sessions");
    let cases = [
        (search, json_reply(500, &json!({})), "0 0 0 0 0 0 0"),
        (
            search,
            json_reply(200, &json!({"products": []})),
            "0 0 0 0 0 0 0",
        ),
        (search, json_reply(200, &unread), "- - - - - - -"),
        (
            search,
            json_reply(200, &catalog(&unstated)),
            "100 100 100 50 100 100 100",
        ),
        (
            search,
            json_reply(200, &catalog(&dollars)),
            "100 100 0 100 50 50 100",
        ),
        (
            carts,
            Reply::html(200, "<h1>Tea</h1>"),
            "100 100 100 100 0 0 0",
        ),
        (
            carts,
            json_reply(201, &basket("7", 900)),
            "100 100 0 100 50 100 100",
        ),
        (
            carts,
            json_reply(403, &json!({})),
            "100 100 100 100 - 100 100",
        ),
        (
            checkouts,
            with(basket("7", 850), "status", json!("requires_escalation")),
            "100 100 100 100 100 50 100",
        ),
        (
            "/checkout-sessions/7/cancel",
            json_reply(200, &basket("7", 850)),
            "100 100 100 100 100 90 100",
        ),
        (
            "/checkout-sessions/7/cancel",
            json_reply(409, &basket("7", 850)),
            "100 100 100 100 100 90 100",
        ),
        (
            "/carts/7/cancel",
            json_reply(404, &json!({})),
            "100 100 100 100 100 100 100",
        ),
        (
            "/checkout-sessions/7/cancel",
            json_reply(500, &json!({})),
            "100 100 100 100 100 90 100",
        ),
    ];
    std::thread::scope(|scope| {
        for (route, reply, expected) in cases {
            scope.spawn(move || {
                let body = String::from_utf8_lossy(&reply.body).into_owned();
                assert_eq!(
                    scores(&record(&rest_shop(route, reply))),
                    expected,
                    "{route} {body}"
                );
            });
        }
    });
}

#[test]
fn it_buys_the_first_variant_in_stock_at_that_variants_price() {
    let variants = json!([variant("small", 850, false), variant("v", 1200, true)]);
    let server = shop("rest", &ALL, move |route, _| match route {
        "/catalog/search" => Some(json_reply(200, &catalog(&variants))),
        _ if route.ends_with("cancel") => None,
        _ => Some(json_reply(200, &basket("7", 1200))),
    });
    assert_eq!(scores(&record(&server)), "100 100 100 100 100 100 100");
    assert_eq!(
        calls(&server)[1].body,
        r#"{"line_items":[{"item":{"id":"v"},"quantity":1}]}"#
    );
}

#[test]
fn it_asks_for_the_quantity_that_a_variant_is_sold_in() {
    let mut loose = variant("v", 850, true);
    loose["quantity_unit"] = json!({"unit": "LBR", "scale": 2, "increment": 25});
    let server = shop("rest", &ALL, move |route, request| match route {
        "/catalog/search" => Some(json_reply(200, &catalog(&json!([loose])))),
        _ if request.body.contains(r#""quantity":1}"#) => Some(json_reply(422, &json!({}))),
        _ => None,
    });
    assert_eq!(scores(&record(&server)), "100 100 100 100 100 100 100");
    assert!(calls(&server)[2].body.contains(r#""quantity":25"#));
}

#[test]
fn neither_an_id_nor_a_redirect_leads_it_to_complete_a_checkout() {
    let server = shop("rest", &ALL, |route, _| match route {
        "/carts" => Some(Reply::redirect(307, "/ucp/carts/")),
        "/carts/" => Some(json_reply(201, &basket("7", 850))),
        "/checkout-sessions" => Some(json_reply(201, &basket("1/complete?x=", 850))),
        "/carts/7/cancel" => Some(Reply::redirect(302, "/ucp/checkout-sessions/1/complete")),
        "/catalog/search" => None,
        _ => Some(Reply::redirect(307, "/ucp/checkout-sessions/1/complete")),
    });
    record(&server);
    let calls = calls(&server);
    assert_eq!(
        calls.iter().map(|call| &call.target).collect::<Vec<_>>(),
        [
            "/ucp/catalog/search",
            "/ucp/carts",
            "/ucp/carts/",
            "/ucp/checkout-sessions",
            "/ucp/checkout-sessions/1%2Fcomplete%3Fx%3D/cancel",
            "/ucp/carts/7/cancel",
        ]
    );
    let key = |at: usize| calls[at].header("idempotency-key");
    assert!(key(1) == key(2) && key(2) != key(3));
}

#[test]
fn what_the_profile_no_longer_declares_is_skipped_and_a_regression() {
    let whole = record(&shop("rest", &ALL, |_, _| None));
    let server = shop("rest", &["checkout"], |_, _| None);
    let checkout_only = record(&server);
    assert_eq!(scores(&checkout_only), "- - - - - 100 100");
    assert!(calls(&server)[0].body.contains(r#""id":"OOL""#));
    let moves = whole.diff(&checkout_only).unwrap().moves;
    let own = moves
        .iter()
        .filter(|own| own.persona == Some(Persona::Protocol));
    assert_eq!(
        own.map(|own| own.kind).collect::<Vec<_>>(),
        [MoveKind::Regression; 5]
    );

    let unknown_id =
        |_: &str, _: &Request| Some(json_reply(400, &json!({"detail": "No such item"})));
    assert_eq!(
        scores(&record(&shop("rest", &["checkout"], unknown_id))),
        "- - - - - - -"
    );
}

#[test]
fn an_mcp_server_may_want_a_session_and_answer_in_events() {
    let server = shop("mcp", &ALL, |_, request| {
        let message: Value = serde_json::from_str(&request.body).unwrap_or_default();
        let result = match message["method"].as_str() {
            Some("initialize") => json!({"protocolVersion": "2025-06-18"}),
            _ if request.header("mcp-session-id") != "k3J9xQ2mZ8pL5vB7" => {
                return Some(json_reply(400, &json!({})));
            }
            _ => {
                let payload = healthy(message["params"]["name"].as_str().unwrap_or_default());
                json!({"content": [{"type": "text", "text": payload.to_string()}]})
            }
        };
        let reply = json!({"jsonrpc": "2.0", "id": message["id"], "result": result});
        let event = Reply::new(200, "text/event-stream", format!("data: {reply}\n\n"));
        Some(event.header("mcp-session-id", "k3J9xQ2mZ8pL5vB7"))
    });
    assert_eq!(scores(&record(&server)), "100 100 100 100 100 100 100");
    assert_eq!(calls(&server).last().unwrap().method, "DELETE");
}

#[test]
fn it_needs_the_journey_and_for_a_named_site_a_profile() {
    let server = shop("rest", &ALL, |_, _| None);
    let named = Recorder::new("http://tea.example")
        .connect_to(format!("tea.example:80:{}", server.address))
        .ucp(true);
    let error = |recorder: Recorder| recorder.record().unwrap_err().to_string();
    assert!(error(named.clone()).contains("add --journey"));
    assert!(error(named.clone().journey(true)).contains("--agent-profile"));
    assert!(server.log().is_empty());

    let profile = "https://agent.example/profile.json";
    let local = Recorder::new(server.url()).journey(true);
    let plain = local.clone().record().unwrap();
    assert!(calls(&server).is_empty());
    assert!(
        !json!(plain.score().unwrap())
            .to_string()
            .contains(r#""persona":"protocol""#)
    );
    let with_ucp = local.ucp(true).agent_profile(profile).record().unwrap();
    assert_eq!(
        calls(&server)[0].header("ucp-agent"),
        format!("profile=\"{profile}\"")
    );
    let moves = plain.diff(&with_ucp).unwrap().moves;
    assert!(moves.len() == 7 && moves.iter().all(|own| own.kind == MoveKind::Coverage));
}

#[test]
fn a_secret_in_the_profiles_url_reaches_the_shop_and_is_not_stored() {
    let echo = |_: &str, request: &Request| {
        let reply = json_reply(200, &healthy(request.path().trim_start_matches("/ucp")));
        Some(reply.header("x-profile", request.header("ucp-agent")))
    };
    let server = shop("rest", &ALL, echo);
    let profile = "https://agent.example/private/path-4711/profile.json?token=query-4711";
    let recorder = Recorder::new(server.url()).journey(true).ucp(true);
    let cassette = recorder.clone().agent_profile(profile).record().unwrap();
    assert!(calls(&server)[0].header("ucp-agent").contains(profile));
    let stored = crate::inspect::unpacked(&cassette);
    assert!(stored.contains("/private/REDACTED/profile.json?token=REDACTED"));
    assert!(!stored.contains("path-4711") && !stored.contains("query-4711"));
    assert_eq!(scores(&cassette), scores(&record(&server)));
    let error = recorder.like(&cassette).record().unwrap_err().to_string();
    assert!(error.contains("give --agent-profile again"), "{error}");
}

/// It has no pages and no catalog, and its feed offers `v` at 8.50.
fn first_version_api(checkout: Reply) -> Server {
    Server::start(move |request| match request.path() {
        "/.well-known/ucp" => {
            let ucp = json!({
                "version": "2026-01-11",
                "services": {"dev.ucp.shopping": {"rest": {"endpoint": "/"}}},
                "capabilities": [{"name": "dev.ucp.shopping.checkout"}],
            });
            json_reply(
                200,
                &json!({"ucp": ucp, "payment": {"handlers": [{"name": "example.card"}]}}),
            )
        }
        "/items.tsv" => {
            let rows = "id\ttitle\tprice\tavailability\ngone\tMug\t4.00 EUR\tout_of_stock\nv\tOolong\t8.50 EUR\tin_stock\n";
            Reply::new(200, "text/tab-separated-values", rows)
        }
        "/checkout-sessions" => checkout.clone(),
        "/checkout-sessions/7/cancel" => json_reply(200, &healthy("cancel")),
        _ => json_reply(404, &json!({})),
    })
}

fn record_with_feed(server: &Server) -> Cassette {
    let recorder = Recorder::new(server.url()).journey(true).ucp(true);
    recorder.feed("/items.tsv").record().unwrap()
}

#[test]
fn the_feeds_item_that_is_newly_refused_or_dearer_is_a_regression() {
    let with = |checkout| record_with_feed(&first_version_api(checkout));
    let baseline = with(json_reply(201, &basket("7", 850)));
    let refusal = |words: &str| json_reply(400, &json!({"detail": words}));
    for (checkout, told) in [
        (refusal("Insufficient stock"), "Insufficient stock"),
        (refusal("Product v not found"), "not found"),
        (
            json_reply(201, &basket("7", 950)),
            "asks 9.50 EUR, but the feed says 8.50 EUR",
        ),
    ] {
        let diff = baseline.diff(&with(checkout)).unwrap();
        let moved = diff.regressions().find(|own| own.id == "journey.checkout");
        assert!(moved.unwrap().evidence.contains(told), "{:#?}", diff.moves);
    }
}

#[test]
fn a_first_version_api_with_no_pages_is_asked_for_the_feeds_item() {
    let server = first_version_api(json_reply(201, &basket("7", 850)));
    let cassette = record_with_feed(&server);
    assert_eq!(scores(&cassette), "- - - - - 100 100");
    assert_eq!(cassette.score().unwrap().readiness.journeys.len(), 1);
    assert_eq!(
        serde_json::from_str::<Value>(&calls(&server)[0].body).unwrap(),
        json!({
            "line_items": [{"item": {"id": "v", "title": "Oolong"}, "quantity": 1}],
            "currency": "EUR",
            "payment": {"instruments": []},
        })
    );
}
