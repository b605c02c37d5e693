//! Where the recorder goes, and how often.

use std::collections::HashSet;

use sitetape::report::State;
use sitetape::{ErrorKind, Recorder};

use crate::inspect::{assert_replays_alike, entries, states};
use crate::support::{Reply, SampleSite};

#[test]
fn a_loopback_target_leads_nowhere_else() {
    let other = SampleSite::shop().serve();
    let elsewhere = Reply::redirect(302, &format!("{}/llms.txt", other.url()));
    // Its sitemap, feed, issuer, MCP endpoint and canonical links all name the other server.
    let server = SampleSite::shop()
        .named(&other.url())
        .reply("/llms.txt", elsewhere)
        .serve();
    let cassette = Recorder::new(server.url()).journey(true).record().unwrap();
    assert!(other.log().is_empty(), "{:?}", other.log());
    assert_eq!(states(&cassette)["llms-txt"], State::Inconclusive);
}

#[test]
fn a_home_that_redirects_off_a_loopback_target_is_not_followed() {
    let other = SampleSite::brochure().serve();
    let server = SampleSite::brochure()
        .reply("/", Reply::redirect(302, &other.url()))
        .serve();
    let error = Recorder::new(server.url()).record().unwrap_err();
    assert!(error.to_string().contains("--allow-host"), "{error}");
    assert!(other.log().is_empty());
}

#[test]
fn a_preview_is_stored_under_its_public_name_and_production_is_left_alone() {
    let production = SampleSite::shop().serve();
    let preview = SampleSite::shop().named("https://tea.example").serve();
    let cassette = Recorder::new(preview.url())
        .public_url("https://tea.example")
        .connect_to(format!("tea.example:80:{}", production.address))
        .connect_to(format!("tea.example:443:{}", production.address))
        .journey(true)
        .record()
        .unwrap();
    assert!(production.log().is_empty());
    assert!(
        preview
            .log()
            .iter()
            .any(|request| request.path() == "/checkout")
    );
    for entry in entries(&cassette) {
        assert!(
            entry["request"]["url"]
                .as_str()
                .unwrap()
                .starts_with("https://tea.example/"),
            "{}",
            entry["request"]
        );
    }
    let states = states(&cassette);
    assert_eq!(
        ["sitemap", "canonical", "mcp-live"].map(|id| states[id]),
        [State::Pass; 3]
    );
    assert!(!matches!(states["https"], State::Pass | State::Fail));
    assert_replays_alike(&cassette);
}

#[test]
fn a_cookie_for_the_previews_own_domain_is_kept() {
    let cookie =
        Reply::redirect(303, "/cart").header("set-cookie", "cart=oolong; Path=/; Domain=127.0.0.1");
    let preview = SampleSite::shop().reply("/cart/add", cookie).serve();
    Recorder::new(preview.url())
        .public_url("https://tea.example")
        .journey(true)
        .record()
        .unwrap();
    assert!(
        preview
            .log()
            .iter()
            .any(|request| request.header("cookie") == "cart=oolong")
    );
}

#[test]
fn a_private_target_can_be_refused() {
    let server = SampleSite::brochure().serve();
    let port = server.address.port();
    for host in ["127.0.0.1", "2130706433", "0x7f.1", "localhost"] {
        let error = Recorder::new(format!("http://{host}:{port}"))
            .refuse_private(true)
            .record()
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Refused, "{host}");
    }
    assert!(server.log().is_empty());
}

#[test]
fn nothing_is_fetched_twice_and_all_that_was_sent_is_stored() {
    let server = SampleSite::shop().serve();
    let cassette = Recorder::new(server.url())
        .concurrency(100)
        .record()
        .unwrap();
    let log = server.log();
    let distinct: HashSet<String> = log.iter().map(|request| format!("{request:?}")).collect();
    let mut answered = entries(&cassette);
    answered.retain(|entry| entry["response"]["status"] != 0);
    assert_eq!(answered.len(), log.len());
    // A browser asks again on purpose after a request for Markdown, to see what a cache kept.
    answered.retain(|entry| entry["_sitetape"]["request"]["step"] != "after-markdown");
    assert_eq!(answered.len(), distinct.len());
}

#[test]
fn without_a_journey_no_state_is_changed() {
    let links = r#"<nav><a href="/logout">Sign out</a><a href="/?add-to-cart=1">Buy</a>"#;
    let server = SampleSite::shop()
        .replace("/", "<nav>", links)
        .reply("/AGENTS.md", Reply::redirect(302, "/logout"))
        .serve();
    let cassette = Recorder::new(server.url()).record().unwrap();
    for request in server.log() {
        assert!(
            matches!(&*request.method, "GET" | "HEAD") || request.path() == "/mcp",
            "{request:?}"
        );
        assert!(
            !["logout", "add-to-cart", "/cart/oolong"]
                .iter()
                .any(|word| request.target.contains(word))
        );
    }
    assert_ne!(states(&cassette)["agents-md"], State::Pass);
}
