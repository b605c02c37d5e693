//! Which answer a client gets, and what it is told when there is none.

use std::io::Read;

use sitetape::{ErrorKind, Import, MockSite};

use super::client::Client;
use super::shop;
use crate::har_file::{entry, har};

#[test]
fn stand_ins_are_given_unless_strict() {
    for is_strict in [false, true] {
        let mock = shop().strict(is_strict).start(0).unwrap();
        let client = Client::of(mock.url());
        let is_miss = |header: &str, path: &str| client.with(header).get(path).is_miss();
        assert_eq!(is_miss("user-agent: GPTBot", "/about"), is_strict);
        assert_eq!(is_miss("accept: text/markdown", "/about"), is_strict);
        assert_eq!(is_miss("accept: application/json", "/about"), is_strict);
        assert_eq!(is_miss("accept: */*", "/about?utm_source=mail"), is_strict);
        assert!(is_miss("accept: */*", "/about?page=2"));
        for (header, path) in [
            ("user-agent: GPTBot", "/"),
            ("user-agent: curl/8", "/about"),
            ("user-agent: curl/8", "/robots.txt"),
            ("accept: text/markdown", "/"),
            ("accept: text/markdown", "/index.md"),
        ] {
            assert!(!is_miss(header, path), "{header} at {path}");
        }
    }
}

#[test]
fn accept_is_negotiated_by_its_weights() {
    let mock = shop().start(0).unwrap();
    let is_markdown = |accept: &str| {
        let answer = Client::of(mock.url())
            .with(&format!("accept: {accept}"))
            .get("/");
        answer
            .header("content-type")
            .unwrap()
            .starts_with("text/markdown")
    };
    assert!(
        is_markdown("text/html;q=0.4, text/markdown;q=0.5") && is_markdown("text/html;q=0, */*")
    );
    assert!(!is_markdown("text/markdown;q=0.5, */*") && !is_markdown("*/*"));
}

#[test]
fn what_the_site_compressed_is_compressed_for_a_client_that_takes_it() {
    let mock = shop().start(0).unwrap();
    let client = Client::of(mock.url());
    let plain = client.with("accept-encoding: gzip;q=0, br").get("/about");
    let packed = client.with("accept-encoding: br, gzip").get("/about");
    let mut unpacked = Vec::new();
    let mut decoder = flate2::read::GzDecoder::new(&packed.body[..]);
    decoder.read_to_end(&mut unpacked).unwrap();
    assert_eq!(packed.header("content-encoding"), Some("gzip"));
    assert_eq!(
        (plain.header("content-encoding"), &plain.body),
        (None, &unpacked)
    );

    let head = Client::of(mock.url()).send("HEAD", "/about", "");
    let length = plain.body.len().to_string();
    assert_eq!(
        (head.header("content-length"), head.body.len()),
        (Some(&*length), 0)
    );
}

#[test]
fn an_mcp_call_is_matched_by_what_it_means() {
    let mock = shop().start(0).unwrap();
    let call = |rest: &str| {
        Client::of(mock.url()).post(
            "/mcp",
            &format!(r#"{{"id": "mine", "jsonrpc": "2.0", {rest}}}"#),
        )
    };
    let opened = call(r#""method": "initialize", "params": {"clientInfo": {"name": "other"}}"#);
    assert!(opened.has("leafwright") && opened.has(r#""id":"mine""#));
    assert!(call(r#""method": "tools/list""#).has("list_teas"));
    assert!(call(r#""method": "tools/list", "params": {"cursor": "2"}"#).is_miss());
    assert!(call(r#""method": "tools/call", "params": {"name": "list_teas"}"#).is_miss());
}

#[tokio::test]
async fn a_mounted_cassette_tells_its_misses_and_yields_to_other_mocks() {
    let server = wiremock::MockServer::builder().start().await;
    let mock = shop().miss_status(404).mount(&server).await.unwrap();
    wiremock::Mock::given(wiremock::matchers::path("/mine"))
        .respond_with(wiremock::ResponseTemplate::new(418))
        .mount(&server)
        .await;
    let mut client = Client::of(&server.uri());
    let paths = [
        "/mine",
        "/about",
        "/gone?q=1&token=t0p",
        "/gone?q=1&token=t0p",
        "/absent",
    ];
    assert_eq!(
        paths.map(|path| client.get(path).status),
        [418, 200, 404, 404, 404]
    );
    assert_eq!(
        mock.misses().to_string(),
        "3 misses:\n     2 × GET /gone?q=1&token=REDACTED (browser)\n     1 × GET /absent (browser)"
    );
}

#[test]
fn a_status_that_cannot_be_sent_is_refused() {
    let error = shop().miss_status(99).start(0).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::InvalidInput);
}

#[test]
fn a_query_matches_in_any_order_and_with_any_escapes() {
    let search = entry(
        "https://tea.example/search?q=green%20tea&in=a,b",
        "text/html",
        "Sencha",
    );
    let cassette = Import::new().read(&har([search])).unwrap();
    let mock = MockSite::new(&cassette).start(0).unwrap();
    let mut client = Client::of(mock.url());
    for query in [
        "in=a,b&q=green%20tea",
        "q=green+tea&in=a,b",
        "q=green%20tea&in=a%2Cb",
    ] {
        assert!(
            client.get(&format!("/search?{query}")).has("Sencha"),
            "{query}"
        );
    }
    assert!(client.get("/search?q=green&in=a,b").is_miss());
}
