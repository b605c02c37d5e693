//! TLS, and both versions of HTTP.

use sitetape::ErrorKind;
use sitetape::report::State;

use crate::inspect::{assert_replays_alike, entries, moved, states};
use crate::support::{Reply, SampleSite};
use crate::tls_server::{Certificate, Deployment, ORIGIN};

#[test]
fn http_1_and_http_2_give_the_same_states() {
    let [old, new] = [("http/1.1", "HTTP/1.1"), ("h2", "HTTP/2.0")].map(|(protocol, version)| {
        let site = Deployment::start(SampleSite::shop(), Certificate::Good, protocol);
        let cassette = site.recorder(ORIGIN).journey(true).record().unwrap();
        let home = entries(&cassette)
            .into_iter()
            .find(|entry| entry["request"]["url"] == "https://tea.example/");
        let home = &home.unwrap()["_sitetape"]["outcome"]["response"];
        assert_eq!(home["version"], version);
        assert_eq!(home["certificate_sha256"].as_str().map(str::len), Some(64));
        assert!(
            site.log()
                .iter()
                .all(|request| request.header("host") == "tea.example")
        );
        cassette
    });
    assert_eq!(states(&new)["https"], State::Pass);
    assert_eq!(moved(&old, &new), [].into());
    assert_replays_alike(&new);
}

#[test]
fn headers_beyond_http_2s_default_limit_are_kept() {
    let policy = "img-src https://cdn.example; ".repeat(1500);
    let shop = SampleSite::brochure()
        .rule(move |_, reply| reply.header("content-security-policy", policy.trim()));
    let site = Deployment::start(shop, Certificate::Good, "h2");
    assert_eq!(
        states(&site.recorder(ORIGIN).record().unwrap())["status-200"],
        State::Pass
    );
}

#[test]
fn a_bad_certificate_is_named_and_nothing_is_sent() {
    for (certificate, words) in [
        (Certificate::Expired, "has expired"),
        (Certificate::WrongName, "another name"),
    ] {
        let site = Deployment::start(SampleSite::brochure(), certificate, "h2");
        let error = site.recorder(ORIGIN).record().unwrap_err();
        assert!(
            error.kind() == ErrorKind::Unreachable && error.to_string().contains(words),
            "{error}"
        );
        assert!(site.log().is_empty() && site.plain.log().is_empty());
    }
}

#[test]
fn an_unknown_authority_suggests_ca_cert() {
    let site = Deployment::of(SampleSite::brochure());
    let error = site.untrusting_recorder(ORIGIN).record().unwrap_err();
    assert!(error.to_string().contains("--ca-cert"), "{error}");
}

#[test]
fn a_plain_site_with_an_expired_certificate_fails_https() {
    let secure = Deployment::start(SampleSite::brochure(), Certificate::Expired, "h2");
    let plain = SampleSite::brochure().serve();
    let recorder = secure.recorder_with_plain_side("tea.example", plain.address);
    let cassette = recorder.record().unwrap();
    assert_eq!(
        (cassette.url(), states(&cassette)["https"]),
        ("http://tea.example/", State::Fail)
    );
}

#[test]
fn a_bare_host_with_credentials_never_falls_back_to_plain_http() {
    let site = Deployment::start(SampleSite::brochure(), Certificate::Expired, "h2");
    assert!(
        site.recorder("tea.example")
            .header("X-Api-Key", "key-4711")
            .record()
            .is_err()
    );
    assert!(
        site.recorder("tea.example/?token=tok-4711")
            .record()
            .is_err()
    );
    assert!(site.plain.log().is_empty());
}

#[test]
fn credentials_go_to_the_www_twin_and_never_down_to_plain_http() {
    let site =
        Deployment::of(SampleSite::brochure().rule(
            |request, reply| match request.header("host") {
                "tea.example" => {
                    Reply::redirect(301, &format!("https://www.tea.example{}", request.target))
                }
                _ => reply,
            },
        ));
    let recorder = site.recorder("https://tea.example/?lang=en&token=tok-4711");
    recorder.header("X-Api-Key", "key-4711").record().unwrap();
    assert!(
        site.log()
            .iter()
            .any(|request| request.header("host") == "www.tea.example")
    );
    assert!(
        site.log()
            .iter()
            .all(|request| request.header("x-api-key") == "key-4711")
    );
    let plain = format!("{:?}", site.plain.log());
    assert!(
        plain.contains("/?lang=en") && !plain.contains("4711"),
        "{plain}"
    );
}
