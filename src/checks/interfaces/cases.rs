//! Changes to the sample sites, each with the verdicts that it must get.

use serde_json::{Value, json};

use crate::testkit::fixture::prelude::*;

deploys! {
    openapi_fail: gone("openapi=fail fc-friendly=fail idempotency=fail public-api=partial", SPEC),
    openapi_partial: edit("openapi=partial", SPEC, "\"paths\"", "\"x-paths\""),
    fc_friendly_partial: edit("fc-friendly=partial", SPEC, "\"name\": \"kind\"", "\"x\": \"kind\""),
    api_catalog_fail: gone("api-catalog=fail", "/.well-known/api-catalog"),
    api_catalog_partial: edit("api-catalog=partial", "/.well-known/api-catalog", "\"href\"", "\"url\""),
    oauth_protected_resource_fail: gone("oauth-protected-resource=fail scopes=fail", "/.well-known/oauth-protected-resource"),
    oauth_protected_resource_partial: edit("oauth-protected-resource=partial", "/.well-known/oauth-protected-resource", "\"resource\"", "\"name\""),
    oauth_as_fail: gone("oauth-as=fail", "/.well-known/oauth-authorization-server"),
    oauth_as_partial: edit("oauth-as=partial", "/.well-known/oauth-authorization-server", "response_types_supported", "responses"),
    auth_md_fail: gone("auth-md=fail", "/auth.md"),
    mcp_card_fail: gone("mcp-card=fail mcp-card-fields=fail", CARD),
    mcp_card_partial: edit("mcp-card=partial mcp-card-fields=partial", CARD, "\"description\"", "\"about\""),
    mcp_live_fail: reply("mcp-live=fail agent-endpoint=fail", "/mcp", "500", Reply::html(500, "Oops")),
    mcp_live_partial: reply("mcp-live=partial", "/mcp", "401", Reply::html(401, "").header("www-authenticate", "Bearer")),
    a2a_card_fail: gone("a2a-card=fail a2ui=fail", AGENT),
    a2a_card_partial: edit("a2a-card=partial", AGENT, "\"tags\"", "\"labels\""),
    agent_skills_fail: gone("agent-skills=fail", "/.well-known/agent-skills/index.json"),
    agent_skills_partial: edit("agent-skills=partial", "/.well-known/agent-skills/index.json", "\"digest\"", "\"hash\""),
    webmcp_fail: edit("webmcp=fail", HOME, "toolname", "data-name"),
    ard_fail: gone("ard=fail", "/.well-known/ard.json"),
    ard_partial: edit("ard=partial", "/.well-known/ard.json", "\"identifier\"", "\"id\""),
    agents_json_fail: gone("agents-json=fail", "/.well-known/agents.json"),
    agents_json_partial: edit("agents-json=partial", "/.well-known/agents.json", "capabilities", "notes"),
    agent_permissions_fail: gone("agent-permissions=fail", "/.well-known/agent-permissions.json"),
    agent_permissions_partial: edit("agent-permissions=partial", "/.well-known/agent-permissions.json", "permissions", "notes"),
    pap_fail: gone("pap=fail", "/.well-known/poppy.json"),
    pap_partial: put("pap=partial", "/.well-known/poppy.json", "{}", "{}"),
    nlweb_ask_fail: custom("nlweb-ask=fail", "streaming=false", "404", |site| site.remove("/ask")),
    nlweb_ask_partial: custom("nlweb-ask=partial", "streaming=false", "Try", |site| site.put("/ask", "Try the oolong.")),
    json_errors_fail: reply("json-errors=fail", "/api/sitetape-no-such-page", "500", Reply::html(500, "Oops")),
    json_errors_partial: reply("json-errors=partial", "/api/sitetape-no-such-page", "Lost", Reply::html(404, "<h1>Lost</h1>")),
    rate_limit_headers_fail: header("rate-limit-headers=fail", HOME, "ratelimit", ""),
    agent_discovery_path_partial: custom("agent-discovery-path=partial", SPEC, "404", |site| site.remove(SPEC).put("/v1/openapi.json", r#"{"openapi": "3.1.0"}"#).replace("/.well-known/api-catalog", SPEC, "/v1/openapi.json")),
    agent_discovery_path_fail: custom("agent-discovery-path=fail mcp-live=not_applicable", "/mcp .json /api-catalog", "404", |site| {
        let documents = [SPEC, CARD, AGENT, "/.well-known/api-catalog", "/.well-known/ard.json", "/.well-known/agent-skills/index.json"];
        documents.into_iter().fold(site, SampleSite::remove).reply("/mcp", Reply::html(404, "No"))
    }),
    payment_negotiation_fail: gone("payment-negotiation=fail x402=fail", "/.well-known/x402"),
}

const AI_CATALOG: &str = "/.well-known/ai-catalog.json";

const INLINE: &str = r#"{"specVersion": "0.9", "entries": [{"identifier": "urn:air:tea.example:mcp", "type": "application/mcp-server-card+json", "data": {
    "$schema": "https://static.modelcontextprotocol.io/schemas/v1/server-card.schema.json", "name": "example.tea/shop", "version": "1.0.0",
    "description": "Teas", "remotes": [{"type": "streamable-http", "url": "{{origin}}/tools"}]}}]}"#;

const RESOURCE: &str = "/.well-known/oauth-protected-resource";

#[test]
fn any_developer_surface_lifts_the_interfaces_gate() {
    let linking =
        |url: &str| brochure().replace("/", "</main>", &format!("<a href={url}>Build</a></main>"));
    let card = include_str!("../../../samples/shop/.well-known/agent-card.json");
    assert_each([
        (
            linking("https://developers.tea.example/"),
            "openapi=fail dev-portal=pass",
        ),
        (
            linking("https://www.developers.tea.example/"),
            "openapi=fail",
        ),
        (linking("https://api-docs.tea.example/"), "openapi=fail"),
        (
            linking("https://developers.other.example/"),
            "openapi=not_applicable",
        ),
        (
            brochure().put("/.well-known/agent-card.json", card),
            "openapi=fail a2a-card=pass",
        ),
        (
            brochure().put("/.well-known/api-catalog", r#"{"linkset": []}"#),
            "api-catalog=partial",
        ),
    ]);
}

#[test]
fn a_card_is_found_in_any_catalog() {
    const FOUND: &str = "mcp-card=pass mcp-live=pass";
    let at_tools = || {
        moved(
            shop().remove(CARD),
            "/mcp",
            "https://tea.example/tools",
            not_found(),
        )
    };
    let nesting = r#"{"entries": [{"identifier": "a", "type": "application/ai-catalog+json", "url": "/more.json"}]}"#;
    let template = |variable: &str| {
        let remote =
            format!("\"https://tea.example/{{path}}\", \"variables\": {{\"path\": {variable}}}");
        at_tools().put(ARD, &INLINE.replace("\"{{origin}}/tools\"", &remote))
    };
    assert_each([
        (at_tools().put(ARD, INLINE), FOUND),
        (
            at_tools()
                .put(ARD, r#"{"entries": []}"#)
                .put(AI_CATALOG, INLINE),
            FOUND,
        ),
        (
            at_tools().put(ARD, nesting).put("/more.json", INLINE),
            FOUND,
        ),
        (template(r#"{"default": "tools"}"#), FOUND),
        (template("{}"), "mcp-card=pass mcp-live=inconclusive"),
    ]);
}

#[test]
fn a_401_needs_no_challenge_where_the_metadata_is_well_known() {
    let refusing = || shop().reply("/mcp", json(401, "{}"));
    let bare = refusing()
        .remove("/.well-known/oauth-protected-resource")
        .remove("/.well-known/oauth-authorization-server");
    assert_each([(refusing(), "mcp-live=partial"), (bare, "mcp-live=fail")]);
}

#[test]
fn a_catalog_may_hold_openapi_or_know_it_by_its_type() {
    const TYPE: &str = r#""type": "application/vnd.oai.openapi+json""#;
    let elsewhere = || {
        moved(
            shop(),
            "/openapi.json",
            "https://api.tea.example/v1",
            not_found(),
        )
    };
    let api = include_str!("../../../samples/shop/openapi.json");
    let inline = format!(r#"{{"entries": [{{{TYPE}, "data": {api}}}]}}"#);
    let item = format!(
        r#"{{"linkset": [{{"item": [{{{TYPE}, "href": "https://api.tea.example/v1"}}]}}]}}"#
    );
    assert_each([
        (elsewhere(), "openapi=fail"),
        (
            elsewhere().put(AI_CATALOG, &inline),
            "openapi=pass fc-friendly=pass",
        ),
        (
            elsewhere().put("/.well-known/api-catalog", &item),
            "openapi=pass",
        ),
    ]);
}

#[test]
fn oauth_metadata_names_what_it_was_asked_for() {
    let for_mcp = || {
        shop().replace(
            RESOURCE,
            "\"resource\": \"{{origin}}",
            "\"resource\": \"{{origin}}/mcp",
        )
    };
    let challenge = json(401, "{}").header(
        "www-authenticate",
        &format!("Bearer resource_metadata=\"https://tea.example{RESOURCE}\""),
    );
    let beside = moved(
        for_mcp(),
        RESOURCE,
        "https://tea.example/.well-known/oauth-protected-resource/mcp",
        not_found(),
    );
    assert_each([
        (for_mcp(), "oauth-protected-resource=partial"),
        (
            for_mcp().reply("/mcp", challenge),
            "oauth-protected-resource=pass",
        ),
        (beside, "oauth-protected-resource=pass"),
        (
            shop().replace(RESOURCE, "authorization_servers", "servers"),
            "oauth-protected-resource=partial",
        ),
        (
            shop().replace(
                "/.well-known/oauth-authorization-server",
                "\"issuer\": \"{{origin}}",
                "\"issuer\": \"{{origin}}/tenant",
            ),
            "oauth-as=partial",
        ),
    ]);
}

#[test]
fn cards_and_profiles_keep_their_formats() {
    const ACP: &str = "/.well-known/acp.json";
    assert_each([
        (
            shop().replace(CARD, "example.tea/shop", "My Shop"),
            "mcp-card=partial",
        ),
        (shop().replace(CARD, "1.0.0", "^1.0"), "mcp-card=partial"),
        (
            shop().replace(CARD, "streamable-http", "http"),
            "mcp-card=partial",
        ),
        (
            shop().replace(ACP, "\"acp\"", "\"ucp\""),
            "acp-profile=partial",
        ),
        (shop().replace(ACP, "\"rest\"", ""), "acp-profile=partial"),
    ]);
}

#[test]
fn oauth_metadata_has_what_its_grants_need() {
    let server = |change: fn(&mut Value)| edited("/.well-known/oauth-authorization-server", change);
    let for_machines = server(|metadata| {
        metadata["authorization_endpoint"] = Value::Null;
        metadata["grant_types_supported"] = json!(["client_credentials"]);
    });
    let challenge = json(401, "{}").header(
        "www-authenticate",
        "Bearer Resource_Metadata = \"https://tea.example/meta\"",
    );
    let for_mcp = edited(RESOURCE, |metadata| {
        metadata["resource"] = json!("https://tea.example/mcp")
    });
    assert_each([
        (for_machines, "oauth-as=pass"),
        (
            server(|metadata| metadata["jwks_uri"] = json!("http://tea.example/keys")),
            "oauth-as=partial",
        ),
        (
            server(|metadata| metadata["token_endpoint"] = Value::Null),
            "oauth-as=partial",
        ),
        (
            server(|metadata| metadata["authorization_endpoint"] = json!("http://tea.example/a")),
            "oauth-as=partial",
        ),
        (
            server(|metadata| metadata["response_types_supported"] = json!("code")),
            "oauth-as=partial",
        ),
        (
            edited(RESOURCE, |metadata| {
                metadata["resource"] = json!("https://tea.example#a")
            }),
            "oauth-protected-resource=partial",
        ),
        (
            moved(for_mcp, RESOURCE, "https://tea.example/meta", not_found())
                .reply("/mcp", challenge),
            "oauth-protected-resource=pass",
        ),
    ]);
}

#[test]
fn cards_and_profiles_keep_their_optional_members_rules() {
    let card = |change: fn(&mut Value)| (edited(CARD, change), "mcp-card=partial");
    let acp =
        |change: fn(&mut Value), expected| (edited("/.well-known/acp.json", change), expected);
    let of_a_later_version = |profile: &mut Value| {
        profile["protocol"] = json!({"name": "acp", "version": "2027-01-01", "supported_versions": ["2026-04-17", "2027-01-01"]});
        profile["capabilities"]["services"] = json!(["returns"]);
    };
    assert_each([
        card(|card| {
            card["$schema"] =
                json!("https://static.modelcontextprotocol.io/schemas/server.schema.json")
        }),
        card(|card| card["version"] = json!("1.x.0")),
        card(|card| card["remotes"] = card["remotes"][0].clone()),
        card(|card| card["remotes"][0]["headers"] = json!({"X-Api-Key": "a"})),
        card(|card| card["websiteUrl"] = json!("tea")),
        acp(
            |profile| profile["transports"] = json!(["mcp"]),
            "acp-profile=partial",
        ),
        acp(
            |profile| {
                profile["protocol"]["supported_versions"] = json!(["2026-04-17", "2026-01-16"])
            },
            "acp-profile=partial",
        ),
        acp(
            |profile| profile["capabilities"]["supported_currencies"] = json!(["EUR"]),
            "acp-profile=partial",
        ),
        acp(
            |profile| profile["merchant_id"] = json!("7"),
            "acp-profile=partial",
        ),
        acp(of_a_later_version, "acp-profile=pass"),
    ]);
}
