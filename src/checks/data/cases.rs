//! Changes to the sample sites, each with the verdicts that it must get.

use crate::testkit::fixture::prelude::*;

deploys! {
    jsonld_fail: edit("jsonld=fail jsonld-type=fail jsonld-valid=fail dates=partial breadcrumb=fail product-facts=fail product-variants=fail offer-terms=fail schema.product=warn", PRODUCT, "application/ld+json", "text/plain"),
    jsonld_type_partial: custom("jsonld-type=partial", PRODUCT, "Thing", |site| site.replace(PRODUCT, "\"Product\"", "\"Thing\"").replace(PRODUCT, "ItemPage", "Thing")),
    jsonld_valid_partial: edit("jsonld-valid=partial", PRODUCT, "\"position\": 1", "\"position\": 1,,"),
    org_entity_partial: edit("org-entity=partial", HOME, "sameAs", "knowsAbout"),
    product_facts_partial: edit("product-facts=partial schema.availability=fail", PRODUCT, "\"availability\"", "\"stock\""),
    jsonld_truthful_fail: edit("jsonld-truthful=fail schema.offer_price=warn", PRODUCT, "€8.50", "€9.75"),
    faq_howto_pass: edit("faq-howto=pass", PRODUCT, "ItemPage", "FAQPage"),
    reviews_pass: edit("reviews=pass", PRODUCT, "\"sku\"", "\"review\": {\"@type\": \"Review\"}, \"sku\""),
}

/// The brochure, with a page of plans that home links to.
fn with_plans(path: &str, kind: &str, offers: &str, text: &str) -> SampleSite {
    let page = format!("<html><head></head><main><h1>Plans</h1><p>{text}</main>");
    let site = brochure().put(path, &page).replace(
        "/",
        "</main>",
        &format!("<a href={path}>Pricing</a></main>"),
    );
    with_markup(
        site,
        path,
        &format!(r#"{{"@type": "{kind}", "name": "Quire", "offers": {offers}}}"#),
    )
}

#[test]
fn markup_is_read_by_schema_orgs_own_terms() {
    let owner = |kind: &str| {
        let bare = brochure().replace("/", "application/ld+json", "text/plain");
        with_markup(
            bare,
            "/",
            &format!(r#"{{"@type": "{kind}", "sameAs": "https://social.example/tea"}}"#),
        )
    };
    let without_terms = shop().replace(OOLONG, "shippingDetails", "x").replace(
        OOLONG,
        "hasMerchantReturnPolicy",
        "y",
    );
    let without_permalink = || shop().remove("/llms.txt").remove("/AGENTS.md");
    assert_each([
        (owner("VeterinaryCare"), "org-entity=pass jsonld-type=pass"),
        (owner("https://schema.org/MovieTheater"), "org-entity=pass"),
        (owner("MusicGroup"), "org-entity=pass"),
        (owner("Place"), "org-entity=fail"),
        (
            owner("Review").replace(
                "/",
                "\"sameAs\": \"https://social.example/tea\"",
                r#""author": {"@type": "Organization", "sameAs": "https://press.example"}"#,
            ),
            "org-entity=fail",
        ),
        (
            with_markup(
                without_terms,
                "/",
                r#"{"@type": "OnlineStore", "hasShippingService": {"name": "Post"}}"#,
            ),
            "offer-terms=pass",
        ),
        (without_permalink(), "checkout-permalink=fail"),
        (
            without_permalink().replace(
                OOLONG,
                "\"priceCurrency\"",
                "\"checkoutPageURLTemplate\": \"/buy?id={id}\", \"priceCurrency\"",
            ),
            "checkout-permalink=pass",
        ),
        (
            without_permalink().replace(UCP, "shopping.order", "shopping.permalink"),
            "checkout-permalink=pass",
        ),
    ]);
}

#[test]
fn a_plans_price_must_be_the_one_in_the_text() {
    let pricing = |offers: &str, text: &str| {
        let site = brochure().replace("/", "</main>", &format!("<p>{text}</p></main>"));
        with_markup(
            site,
            "/",
            &format!(r#"{{"@type": "SoftwareApplication", "name": "Quire", "offers": {offers}}}"#),
        )
    };
    let (one, two) = (
        r#"{"price": 29, "priceCurrency": "USD"}"#,
        r#"[{"name": "Solo", "price": 9}, {"name": "Team", "price": 29}]"#,
    );
    assert_each([
        (pricing(one, "$19 per month"), "jsonld-truthful=fail"),
        (pricing(one, "<s>$29</s> $19"), "jsonld-truthful=fail"),
        (pricing(two, "Solo $9, Team $19"), "jsonld-truthful=fail"),
        (
            pricing(one, "Solo $9, Team <b>$</b>29"),
            "jsonld-truthful=pass",
        ),
        (pricing(one, "We raised $5 million"), "jsonld-truthful=pass"),
    ]);
}

#[test]
fn a_pricing_page_is_judged_however_far_the_crawl_goes() {
    const LIES: &str = "jsonld-truthful=fail";
    const AGREES: &str = "jsonld-truthful=pass";
    let one = r#"{"price": 29, "priceCurrency": "USD"}"#;
    let two = r#"[{"name": "Solo", "price": 9}, {"name": "Team", "price": 29}]"#;
    let periods = r#"[{"name": "Team", "price": 29}, {"name": "Team", "price": 290}]"#;
    let software = |offers, text| with_plans("/pricing", "SoftwareApplication", offers, text);
    assert_each([
        (with_plans("/buy", "Service", one, "19 $ a month"), LIES),
        (
            with_plans("/de/preise", "Product", two, "Solo $9, Team $19"),
            LIES,
        ),
        (
            software(periods, "Team: $29 a month, and $5 a seat"),
            AGREES,
        ),
        (
            software(r#"{"price": 228}"#, "$19 a month, billed yearly"),
            AGREES,
        ),
    ]);
    let record =
        |text, pages| record_from("/", software(one, text), Recorder::default().pages(pages));
    let (honest, lying) = (record("$29 a month", 20), record("$19 a month", 20));
    let diff = honest.diff(&lying).unwrap();
    let regressions: Vec<_> = diff.regressions().map(|moved| &moved.id).collect();
    assert_eq!(regressions, ["jsonld-truthful", "page.product"]);
    let mut sample = record("$19 a month", 0);
    assert_report(&sample.score().unwrap(), LIES);
    // An older cassette never asked for the page. It keeps its verdict, and the page's arrival is no regression.
    let new = record("$19 a month", 0);
    sample
        .exchanges_mut()
        .retain(|exchange| exchange.key.url.path() != "/pricing");
    assert_report(&sample.score().unwrap(), AGREES);
    assert_eq!(sample.diff(&new).unwrap().regressions().count(), 0);
}
