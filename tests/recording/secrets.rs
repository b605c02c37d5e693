//! Credentials reach the site, and nothing else.

use sitetape::{Cassette, Recorder};

use crate::inspect::{assert_replays_alike, entry, moved, unpacked};
use crate::support::{Reply, SampleSite};

#[track_caller]
fn assert_holds_none(cassette: &Cassette, secrets: &[&str]) {
    let (file, report) = (
        unpacked(cassette),
        format!("{:?}", cassette.score().unwrap()),
    );
    assert_eq!(
        secrets
            .iter()
            .find(|secret| file.contains(**secret) || report.contains(**secret)),
        None
    );
}

#[test]
fn echoed_secrets_are_nowhere_and_no_state_changes() {
    let site = SampleSite::shop().replace("/about", "</main>", "<p>Ask Ann Example.</p></main>");
    let server = site
        .rule(|request, mut reply| {
            let echo = ["authorization", "x-api-key", "cookie", "x-env"]
                .map(|name| request.header(name))
                .join(" ");
            if reply.body.starts_with(b"<!doctype") {
                reply
                    .body
                    .extend(format!("<!-- {echo} {} issued-4711-sid -->", request.target).bytes());
            }
            let reply = reply.header("x-echo", echo.trim());
            if request.path() == "/" {
                reply.header("set-cookie", "sid=issued-4711-sid; Path=/")
            } else {
                reply
            }
        })
        .serve();
    let plain = Recorder::new(format!("{}/?page=1", server.url()))
        .journey(true)
        .record()
        .unwrap();
    let cassette = Recorder::new(format!(
        "http://ann:pass-4711@{}/?token=query-4711",
        server.address
    ))
    .header("X-Api-Key", "key-4711")
    .header("Cookie", "session=cookie-4711; lang=en")
    .header("X-Env", "staging")
    .redact("Ann Example")
    .journey(true)
    .record()
    .unwrap();
    let secrets = [
        "pass-4711",
        "YW5uOnBhc3MtNDcxMQ",
        "query-4711",
        "key-4711",
        "cookie-4711",
        "issued-4711",
        "Ann Example",
    ];
    assert_holds_none(&cassette, &secrets);
    assert!(unpacked(&cassette).contains("lang=en") && unpacked(&cassette).contains("staging"));
    assert_eq!(moved(&plain, &cassette), [].into());
    assert_eq!(
        cassette.score().unwrap().readiness.score,
        plain.score().unwrap().readiness.score
    );
    assert_replays_alike(&cassette);
}

#[test]
fn a_secret_in_a_redirect_is_scrubbed_and_the_redirect_still_replays() {
    let server = SampleSite::brochure()
        .rule(|request, reply| match request.target.as_str() {
            "/about" => Reply::redirect(302, "/about?t=a%252Fb"),
            _ => reply,
        })
        .replace(
            "/about",
            "</main>",
            r#"<p data-echo="a/b a%2Fb a\/b a&#x2F;b YS9i"></p></main>"#,
        )
        .serve();
    let plain = Recorder::new(server.url()).record().unwrap();
    let cassette = Recorder::new(server.url())
        .header("X-Api-Key", "a/b")
        .record()
        .unwrap();
    assert_holds_none(
        &cassette,
        &["a/b", "a%2Fb", "a%252Fb", r"a\/b", "a&#x2F;b", "YS9i"],
    );
    assert_eq!(
        entry(&cassette, "/about")["response"]["redirectURL"],
        "/about?t=REDACTED"
    );
    assert_eq!(moved(&plain, &cassette), [].into());
}

#[test]
fn credentials_go_with_every_probe() {
    let open = SampleSite::shop().serve();
    let locked = SampleSite::shop()
        .rule(|request, reply| match request.header("authorization") {
            "Basic YW5uOnMzY3JldA==" => reply,
            _ => Reply::html(401, "<h1>Sign in</h1>").header("www-authenticate", "Basic"),
        })
        .serve();
    let cassette = Recorder::new(format!("http://ann:s3cret@{}", locked.address))
        .journey(true)
        .record()
        .unwrap();
    assert!(
        locked
            .log()
            .iter()
            .all(|request| !request.header("authorization").is_empty())
    );
    assert_eq!(
        moved(
            &Recorder::new(open.url()).journey(true).record().unwrap(),
            &cassette
        ),
        [].into()
    );
}

#[test]
fn credentials_never_go_to_another_host() {
    let other = SampleSite::brochure().serve();
    let server = SampleSite::brochure()
        .replace("/robots.txt", "{{origin}}", &other.url())
        .reply(
            "/llms.txt",
            Reply::redirect(302, &format!("{}/llms.txt", other.url())),
        )
        .serve();
    let recorder = Recorder::new(format!("http://ann:pass-4711@{}", server.address));
    let recorder = recorder
        .header("X-Api-Key", "key-4711")
        .header("Cookie", "session=cookie-4711");
    recorder
        .allow_host(&other.address.to_string())
        .record()
        .unwrap();
    let log = other.log();
    assert!(
        ["/sitemap.xml", "/llms.txt"]
            .iter()
            .all(|path| log.iter().any(|request| request.path() == *path))
    );
    for name in ["authorization", "x-api-key", "cookie"] {
        assert!(
            log.iter().all(|request| request.header(name).is_empty()),
            "{name}"
        );
    }
}

#[test]
fn a_password_in_a_product_or_a_public_url_is_not_stored() {
    let server = SampleSite::shop().serve();
    let cassette = Recorder::new(server.url())
        .product(format!(
            "http://ann:pass-4711@{}/products/assam",
            server.address
        ))
        .feed("/product-feed.xml?key=feed-4711")
        .record()
        .unwrap();
    assert_holds_none(&cassette, &["pass-4711", "feed-4711"]);
    let folder = Recorder::folder(concat!(env!("CARGO_MANIFEST_DIR"), "/samples/shop"))
        .public_url("https://ann:pass-4711@tea.example")
        .feed("/product-feed.xml?key=feed-4711")
        .record()
        .unwrap();
    assert_holds_none(&folder, &["pass-4711", "feed-4711"]);
}
