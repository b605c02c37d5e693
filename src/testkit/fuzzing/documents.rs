//! What sites serve.
#![allow(missing_docs)]

use std::borrow::Cow;
use std::hint::black_box;

use jiff::Timestamp;
use jiff::civil::Time;
use serde_json::Value;
use url::Url;

use super::assert_places;
use crate::formats;
use crate::formats::markdown::Outline;
use crate::formats::openapi::OpenApi;
use crate::formats::robots::Robots;
use crate::formats::sitemap::Sitemap;
use crate::formats::ucp::Profile;
use crate::formats::{a2a, catalogue, directives, link_header, mcp};
use crate::site::extract::page::{Page, Wanted};
use crate::site::extract::wall;

#[cfg(test)]
pub(super) const ALL: [fn(&[u8]); 11] = [
    html,
    robots,
    sitemap,
    feed,
    markdown,
    openapi,
    json,
    events,
    headers,
    prices_and_dates,
    charset,
];

fn text(bytes: &[u8]) -> Cow<'_, str> {
    formats::charset::decode(bytes, "")
}

fn page(text: &str) -> Page {
    Page::parse(
        &text.into(),
        Url::parse("https://tea.example/products/oolong").expect("it is a URL"),
    )
}

/// The tree, and every fact that is read from it.
pub fn html(bytes: &[u8]) {
    let text = text(bytes);
    let page = page(&text);
    assert_places(
        &text,
        page.dom
            .root()
            .descendants()
            .flat_map(|node| [node.span(), node.tag_span()]),
    );
    assert_places(
        &text,
        page.visible_offer()
            .price
            .iter()
            .map(|price| price.span.clone()),
    );
    assert_places(&text, page.product().map(|product| product.span.clone()));
    assert_places(&text, page.audits().flat_map(|audit| audit.faults.clone()));
    assert_places(
        &text,
        wall::in_page(&text, &page).and_then(|wall| wall.span),
    );
    for form in page.forms() {
        black_box((form.values(&page, None), form.search_field(&page)));
    }
    black_box((
        page.cart_contents(&Wanted::new(["tea".to_owned()], vec![page.url.clone()])),
        page.assets(),
        page.files_named_by_scripts(),
        page.exit_to_checkout(),
        page.admits_guests(),
    ));
    black_box((
        page.sign_in_fields(),
        page.payment_fields(),
        page.way_to_return(),
        page.empty_mount_node(),
    ));
}

pub fn robots(bytes: &[u8]) {
    let text = text(bytes);
    let robots = Robots::parse(&text);
    let path = text.lines().next_back().unwrap_or_default();
    assert_places(&text, robots.agents().map(|(_, span)| span.clone()));
    assert_places(
        &text,
        robots
            .rule_for(&["gptbot"], path)
            .map(|rule| rule.span.clone()),
    );
}

pub fn sitemap(bytes: &[u8]) {
    let text = text(bytes);
    assert_places(
        &text,
        Sitemap::parse(&text)
            .ok()
            .and_then(|sitemap| sitemap.lastmod),
    );
}

pub fn feed(bytes: &[u8]) {
    let text = text(bytes);
    for item in formats::feed::parse(&text).unwrap_or_default() {
        black_box((
            item.gaps(),
            item.prices_at(Timestamp::UNIX_EPOCH),
            formats::feed::normal_gtin(&item.gtin),
        ));
        assert_places(&text, [item.span]);
    }
}

pub fn markdown(bytes: &[u8]) {
    let text = text(bytes);
    assert_places(
        &text,
        Outline::parse(&text)
            .links
            .into_iter()
            .map(|(_, span)| span),
    );
}

pub fn openapi(bytes: &[u8]) {
    if let Ok(api) = OpenApi::parse(&text(bytes)) {
        black_box((
            api.base(),
            api.harmless_gets(),
            api.described_fields(),
            api.names_scopes(),
        ));
    }
}

/// Hand-made JSON, read as an agent card, a server card, a UCP profile and a catalogue.
pub fn json(bytes: &[u8]) {
    let repaired = formats::json::repair(&text(bytes)).unwrap_or_default();
    let document: &Value = &repaired[0];
    black_box((
        a2a::is_card(document),
        a2a::gaps(document),
        a2a::has_extension(document, "ap2"),
    ));
    black_box((
        mcp::is_card(document),
        mcp::card_gaps(document),
        mcp::is_complete_adopted_card(document),
    ));
    black_box(Profile::read(document).map(|profile| {
        (
            profile.faults(&|_| false),
            profile.capabilities(),
            profile.transports(),
        )
    }));
    black_box(catalogue::parse(document));
}

/// Server-sent events.
pub fn events(bytes: &[u8]) {
    let text = text(bytes);
    black_box((mcp::reply(&text), mcp::endpoint_event(&text)));
}

/// `Link` and `X-Robots-Tag`.
pub fn headers(bytes: &[u8]) {
    let text = text(bytes);
    black_box((
        link_header::parse(&text),
        directives::parse(&text, |agent| agent != "otherbot"),
    ));
}

pub fn prices_and_dates(bytes: &[u8]) {
    let text = text(bytes);
    assert_places(
        &text,
        formats::money::numbers(&text)
            .into_iter()
            .map(|money| money.span),
    );
    black_box(formats::money::read_field(&text).map(formats::money::display));
    black_box((
        crate::site::extract::dates::find_full_date(&text),
        formats::dates::instant(&text, Time::MIN),
    ));
}

/// The first line is the `Content-Type`.
pub fn charset(bytes: &[u8]) {
    let (content_type, body) =
        bytes.split_at(memchr::memchr(b'\n', bytes).map_or(0, |end| end + 1));
    let text = formats::charset::decode(body, &String::from_utf8_lossy(content_type));
    black_box((
        formats::html::is_html(body, "text/html"),
        crate::site::extract::words::Topics::of(&text),
    ));
}
