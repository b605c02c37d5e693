//! The folders whose every answer must be matched.

use pulldown_cmark::{Event, Tag};
use serde_json::{Value, json};

use super::{Case, assert_agreement};
use crate::formats::a2a;
use crate::formats::json::Loose;
use crate::formats::markdown::Outline;
use crate::formats::sitemap::Kind;
use crate::formats::ucp::Profile;
use crate::site::extract::page::markup::short_name;

fn labels(case: &Case, fields: &[&str]) -> Value {
    fields
        .iter()
        .map(|field| case.label[field].clone())
        .collect()
}

fn sorted<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut names: Vec<_> = names.into_iter().collect();
    names.sort_unstable();
    names
}

fn compare_robots(case: &Case) -> (Value, Value) {
    // The path as written: parsing the URL would change its escapes.
    let after_scheme = case
        .text("url")
        .split_once("//")
        .map_or(case.text("url"), |(_, rest)| rest);
    let path = after_scheme.find('/').map_or("/", |at| &after_scheme[at..]);
    let is_allowed = case
        .answer("text/plain")
        .robots()
        .blocking_rule(&[case.text("user_agent")], path)
        .is_none();
    (
        json!([case.text("user_agent"), is_allowed]),
        labels(case, &["user_agent", "allowed"]),
    )
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn robots_conformance_cases() {
    assert_agreement("robots", compare_robots);
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn robots_of_real_sites() {
    assert_agreement("robots-real", compare_robots);
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn sitemaps() {
    assert_agreement("sitemaps", |case| {
        let answer = case.answer("application/xml");
        let read = answer.sitemap().map(|sitemap| {
            let kind = match sitemap.kind {
                Kind::Urls => "urlset",
                Kind::Index => "sitemapindex",
                Kind::Text => "text",
                Kind::Rss => "rss",
                Kind::Atom => "atom",
            };
            json!([kind, sitemap.urls.len(), sitemap.urls.first()])
        });
        (
            read.unwrap_or_else(|fault| fault.to_string().into()),
            labels(case, &["kind", "url_count", "first_url"]),
        )
    });
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn llms_txt() {
    assert_agreement("llms-txt", |case| {
        let answer = case.answer(case.text("content_type"));
        let outline = answer.outline();
        // The labels count only links in lists and a quote right after the title. The outline takes any.
        let events = pulldown_cmark::Parser::new(answer.text()).into_offset_iter();
        let items: Vec<_> = events
            .filter(|(event, _)| *event == Event::Start(Tag::Item))
            .map(|(_, span)| span)
            .collect();
        let listed = outline
            .links
            .iter()
            .filter(|(_, link)| items.iter().any(|item| item.contains(&link.start)));
        let has_summary = outline.has_quote || case.label["summary_after_h1"] == false;
        // The labels keep a title's links and entities as written.
        let title = case.label["title"]
            .as_str()
            .and_then(|title| Outline::parse(&format!("# {title}")).title);
        (
            json!([outline.title, outline.h2_count, listed.count(), has_summary]),
            json!([
                title,
                case.label["h2_count"],
                case.label["list_link_count"],
                true
            ]),
        )
    });
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn openapi() {
    assert_agreement("openapi", |case| {
        let answer = case.answer("text/plain");
        let read = answer.openapi().map(|api| {
            json!([
                api.root["info"]["title"],
                api.paths().count(),
                api.operations().count(),
                api.operations()
                    .filter(|operation| operation.body["operationId"].is_string())
                    .count(),
                sorted(api.security_schemes().map(|(name, _)| name.as_str())),
            ])
        });
        (
            read.unwrap_or_else(|fault| fault.to_string().into()),
            labels(
                case,
                &[
                    "title",
                    "path_count",
                    "operation_count",
                    "operations_with_id",
                    "security_schemes",
                ],
            ),
        )
    });
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn agent_cards() {
    assert_agreement("agent-cards", |case| {
        let answer = case.answer("application/json");
        let card = answer.json().unwrap();
        // The labels hold every card to version 0.3. These errors are no fault in version 0.2 or 1.0.
        let is_about_the_version = |error: &str| {
            error.contains("'protocolVersion'")
                || (case.label["has_supported_interfaces"] == true
                    && (error.starts_with("$: 'url'") || error.starts_with("$.securitySchemes")))
        };
        let is_whole = case.label["errors_v0_3"]
            .list()
            .iter()
            .filter_map(Loose::text)
            .all(is_about_the_version);
        (
            json!([a2a::is_card(card), a2a::gaps(card).is_empty()]),
            json!([true, is_whole]),
        )
    });
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn ucp_profiles() {
    assert_agreement("ucp", |case| {
        let answer = case.answer("application/json");
        let profile = Profile::read(answer.json().unwrap()).unwrap();
        // A platform's profile has a schema of its own, and no shop serves one.
        let is_valid = case.label["schema_valid"]
            .as_bool()
            .filter(|_| case.text("role") == "business");
        (
            json!([
                profile.version(),
                sorted(profile.capabilities()),
                is_valid.map(|_| profile
                    .faults(&crate::formats::host::is_loopback)
                    .is_empty())
            ]),
            json!([case.label["version"], case.label["capabilities"], is_valid]),
        )
    });
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn merchant_feeds() {
    assert_agreement("merchant-feeds", |case| {
        let answer = case.answer("text/plain");
        let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        let items = answer.feed().unwrap().iter().map(|item| {
            json!({
                "id": given(&item.id),
                "title": given(&item.title),
                "link": given(&item.link),
                "price": given(&item.price),
                "sale_price": given(&item.sale_price),
                "availability": given(&item.availability),
            })
        });
        (items.collect(), case.label["items"].clone())
    });
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn structured_data() {
    assert_agreement("structured-data", |case| {
        let answer = case.answer("text/html");
        let markup = answer.page().markup();
        let read = |is_json_ld: bool| {
            let top = markup
                .things()
                .filter(|thing| thing.is_json_ld() == is_json_ld && thing.under().is_none());
            sorted(top.flat_map(|thing| thing.types()).map(String::as_str))
        };
        let labelled = |field: &str| {
            sorted(
                case.label[field]
                    .walk()
                    .filter_map(Loose::text)
                    .map(short_name),
            )
        };
        let is_strict = (!markup.blocks.is_empty())
            .then(|| markup.blocks.iter().all(|block| block.fault.is_none()));
        (
            json!([read(true), read(false), is_strict]),
            json!([
                labelled("jsonld_types"),
                labelled("microdata_types"),
                case.label["jsonld_strict_json"]
            ]),
        )
    });
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn challenges_are_walls() {
    assert_agreement("bot-challenges", |case| {
        let is_challenge = case
            .answer("text/html")
            .wall()
            .map(|wall| wall.is_challenge());
        (
            json!(is_challenge),
            json!(case.text("kind") != "consent-wall"),
        )
    });
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn product_pages_are_no_walls() {
    assert_agreement("product-pages", |case| {
        (
            json!(
                case.answer("text/html; charset=utf-8")
                    .wall()
                    .map(|wall| wall.name)
            ),
            Value::Null,
        )
    });
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn real_pages_have_the_tree_that_scraper_builds() {
    use crate::formats::html::oracle;

    for case in ["product-pages", "structured-data", "bot-challenges"]
        .into_iter()
        .flat_map(super::cases)
    {
        let answer = case.answer("text/html");
        let difference = oracle::first_difference(answer.text());
        assert_eq!(difference, None, "{}", case.text("file"));
    }
}
