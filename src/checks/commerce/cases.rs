//! Changes to the sample sites, each with the verdicts that it must get.

use serde_json::{Value, json};

use crate::testkit::fixture::prelude::*;

deploys! {
    ucp_profile_fail: gone("ucp-profile=fail agent-endpoint=not_applicable ap2=fail discovery.ucp_profile=warn", UCP),
    ucp_profile_partial: edit("ucp-profile=partial", UCP, "payment_handlers", "handlers"),
    agent_endpoint_partial: edit("agent-endpoint=partial", UCP, "\"mcp\"", "\"grpc\""),
    acp_profile_fail: gone("acp-profile=fail", "/.well-known/acp.json"),
    acp_profile_partial: edit("acp-profile=partial", "/.well-known/acp.json", "transports", "ways"),
    add_to_cart_fail: reply("add-to-cart=fail journey.cart=fail journey.checkout=fail journey.payment=fail", "/cart/add", "500", Reply::html(500, "Oops")),
    add_to_cart_partial: edit("add-to-cart=partial", PRODUCT, "<button>Add", "<button type=button>Add"),
    variant_controls_not_applicable: edit("variant-controls=not_applicable", PRODUCT, "<select name=\"pack\"><option>Pouch</option><option>Tin</option></select>", ""),
    variant_controls_partial: edit("variant-controls=partial", PRODUCT, "<select name=\"pack\">", "<div role=radiogroup aria-label=Size>"),
    variant_controls_fail: edit("variant-controls=fail", PRODUCT, "<select name=\"pack\">", "<div class=swatch>"),
    site_search_fail: custom("site-search=fail", "/search?q=test", "404", |site| site.remove("/search")),
    site_search_partial: custom("site-search=partial", "example/ /products/oolong", "name=\"q\"", |site| site.replace(HOME, " name=\"q\"></label>", "></label><a href=/search>Search</a>").replace(PRODUCT, " name=\"q\"", "")),
    pdp_facts_html_partial: edit("pdp-facts-html=partial", PRODUCT, "€8.50", ""),
    guest_checkout_fail: reply("guest-checkout=fail journey.checkout=warn", "/checkout", "302", Reply::redirect(302, "/account/login")),
    checkout_docs_partial: custom("checkout-docs=partial", "example/ /products/oolong /shipping", "VAT", |site| [HOME, PRODUCT, "/shipping"].into_iter().fold(site, |site, path| site.replace(path, "include VAT", "are fair"))),
    policy_links_partial: custom("policy-links=partial", HOME, "/terms", |site| site.replace(HOME, "<a href=\"/terms\">Terms and privacy</a>", "")),
}

#[test]
fn a_ucp_endpoint_is_asked_for_what_ucp_defines() {
    let rest = || {
        shop().replace(UCP, "\"mcp\"", "\"rest\"").replace(
            UCP,
            "{{origin}}/mcp",
            "{{origin}}/api/ucp",
        )
    };
    let unknown_session = "/api/ucp/checkout-sessions/sitetape-no-such-page";
    let guarded = rest().rule(|request, reply| {
        if request.path().starts_with("/api/ucp") {
            json(401, "{}")
        } else {
            reply
        }
    });
    assert_each([
        (
            rest().reply("/api/ucp/checkout-sessions", json(405, "{}")),
            "agent-endpoint=pass",
        ),
        (
            rest().reply(
                unknown_session,
                json(404, r#"{"detail": "No such checkout"}"#),
            ),
            "agent-endpoint=pass",
        ),
        (rest(), "agent-endpoint=fail"),
        (rest().replace(UCP, "/api/ucp", ""), "agent-endpoint=fail"),
        (guarded, "agent-endpoint=partial"),
        (shop().replace(UCP, "/mcp", "/about"), "agent-endpoint=fail"),
    ]);
    // A cassette that lacks the calls can't say, whatever it has at the base.
    let asking_for_the_base = rest()
        .replace("/llms.txt", "# ", "[Base](/api/ucp.json)\n# ")
        .replace(UCP, "/api/ucp", "/api/ucp.json");
    let mut older = record_from("/", asking_for_the_base, Recorder::default());
    older
        .exchanges_mut()
        .retain(|exchange| !exchange.key.url.path().starts_with("/api/ucp.json/"));
    assert_report(&older.score().unwrap(), "agent-endpoint=inconclusive");
}

#[test]
fn a_search_form_must_lead_somewhere() {
    let no_results = brochure().rule(|request, reply| {
        if request.target.starts_with("/search?") {
            not_found()
        } else {
            reply
        }
    });
    assert_each([
        (brochure().remove("/search"), "site-search=fail"),
        (
            brochure().reply("/search", Reply::html(500, "Oops")),
            "site-search=fail",
        ),
        (no_results, "site-search=pass"),
        (
            brochure().reply("/search", Reply::html(405, "No")),
            "site-search=fail",
        ),
        (
            brochure().put(
                "/search",
                "<title>Page not found</title><h1>Page not found</h1>",
            ),
            "site-search=fail",
        ),
        (
            brochure().put("/search", "<a href=/>Home</a><title>Page not found</title>"),
            "site-search=fail",
        ),
        (
            brochure().put(
                "/search",
                "<title>Page not found</title><a href=/>Home</a><h1>Our pens</h1>",
            ),
            "site-search=pass",
        ),
        (
            brochure().replace("/", "role=\"search\"", "role=\"search\" method=post"),
            "site-search=partial",
        ),
    ]);
}

#[test]
fn a_ucp_profile_is_held_to_its_schema() {
    let faulty = |(old, new)| {
        (
            shop().replace(UCP, old, new),
            "ucp-profile=partial discovery.ucp_profile=warn",
        )
    };
    assert_each(
        [
            ("\"mcp\"", "\"http\""),
            ("dev.ucp.shopping.checkout\"", "checkout\""),
            ("{{origin}}/mcp", "/mcp"),
            ("\"crv\": \"Ed25519\",", ""),
            ("\"Ed25519\"", "25519"),
            ("\"crv\"", "\"d\": \"private\", \"crv\""),
            ("\"crv\"", "\"alg\": \"ES256\", \"crv\""),
        ]
        .map(faulty),
    );
}

#[test]
fn a_paid_resource_that_cannot_be_asked_is_no_failure() {
    let listing = |resource: &str| {
        shop().put(
            "/.well-known/x402",
            &format!(r#"{{"version": 1, "resources": [{resource}]}}"#),
        )
    };
    assert_each([
        (
            listing("\"{{origin}}/api/blend\"").reply("/api/blend", json(405, "{}")),
            "x402=inconclusive",
        ),
        (
            listing(r#"{"url": "/api/blend", "method": "POST"}"#),
            "x402=inconclusive",
        ),
        (
            listing("\"https://api.tea.example/blend\""),
            "x402=inconclusive",
        ),
        (listing("\"PUT /api/blend\""), "x402=inconclusive"),
        (listing("\"/api/blend/{id}\""), "x402=inconclusive"),
        (
            listing("\"/api/blend\"").reply(
                "/api/blend",
                Reply::html(404, "<pre>Cannot GET /api/blend</pre>"),
            ),
            "x402=inconclusive",
        ),
        (listing("\"{{origin}}/api/teas\""), "x402=fail"),
    ]);
}

#[test]
fn a_ucp_name_is_bound_to_its_owner_and_its_version() {
    const VALID: &str = "ucp-profile=pass";
    const FAULTED: &str = "ucp-profile=partial discovery.ucp_profile=warn";
    let with = |version: &'static str, registry: &'static str, name: &'static str, entry: Value| {
        edited(UCP, move |profile| {
            profile["ucp"]["version"] = json!(version);
            profile["ucp"][registry][name] = json!([entry]);
        })
    };
    let newest = |registry, name, entry| with("2026-08-25", registry, name, entry);
    let entry = |version: &str, schema: &str| json!({"id": "a", "version": version, "schema": schema, "spec": "https://docs.other.example/"});
    let (cart, own) = ("dev.ucp.shopping.cart", "https://ucp.dev/cart.json");
    assert_each([
        (
            newest("capabilities", cart, entry("2026-08-25", own)),
            VALID,
        ),
        (
            newest(
                "capabilities",
                cart,
                entry("2026-08-25", "https://tea.example/cart.json"),
            ),
            FAULTED,
        ),
        (
            newest("capabilities", cart, entry("2026-04-08", own)),
            FAULTED,
        ),
        (
            newest(
                "capabilities",
                "example.tea.gifts",
                entry("2026-04-08", "https://tea.example/a.json"),
            ),
            VALID,
        ),
        (
            newest(
                "payment_handlers",
                "example.tea.pay",
                entry("2026-04-08", "https://cdn.tea.example/a.json"),
            ),
            FAULTED,
        ),
        (
            newest(
                "services",
                "dev.ucp.shopping",
                json!({"version": "2026-04-08", "transport": "embedded"}),
            ),
            VALID,
        ),
        // Earlier versions bind a capability's spec too, and no handler.
        (
            with("2026-04-08", "capabilities", cart, entry("2026-04-08", own)),
            FAULTED,
        ),
        (
            with(
                "2026-04-08",
                "payment_handlers",
                "example.tea.pay",
                entry("2026-01-23", own),
            ),
            VALID,
        ),
        (
            edited(UCP, |profile| profile["keys"] = profile["keys"][0].clone()),
            FAULTED,
        ),
        (
            shop().replace(UCP, "{{origin}}", "http://tea.example"),
            FAULTED,
        ),
        (
            edited(UCP, |profile| {
                profile["ucp"]["supported_versions"] = json!({"draft": "https://tea.example/a"})
            }),
            FAULTED,
        ),
    ]);
}
