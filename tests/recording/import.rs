//! What an import keeps, drops and scrubs, and what it tells of that.

use serde_json::{Value, json};
use sitetape::report::State;
use sitetape::{Import, Recorder};

use crate::har_file::{HOME, entry, har, with};
use crate::inspect::{entries, states, unpacked};
use crate::support::SampleSite;

#[test]
fn an_import_keeps_what_a_recording_would_have_and_tells_the_rest() {
    let moved = with(
        entry("https://tea.example/robots.txt", "", ""),
        "response",
        "redirectURL",
        json!("https://cdn.example/robots.txt"),
    );
    let file = tempfile::NamedTempFile::new().unwrap();
    let others = [
        with(moved, "response", "status", json!(301)),
        entry(
            "https://cdn.example/robots.txt",
            "text/plain",
            "User-agent: *\nDisallow: /\n",
        ),
        entry(
            "https://cdn.example/other-site.js",
            "text/javascript",
            "go()",
        ),
        entry("https://mail.example/inbox", "text/html", "Dear Ann"),
        entry("https://images.example/logo.svg", "image/svg+xml", "<svg/>"),
        entry(
            "https://tea.example/me",
            "application/json",
            r#"{"token": "tok-4711-abc", "token_type": "Bearer", "key": "description"}"#,
        ),
    ];
    std::fs::write(&file, har(others)).unwrap();
    let (cassette, summary) = Import::new()
        .allow_host("images.example")
        .open(&file)
        .unwrap();
    assert_eq!(
        summary.to_string(),
        "Dropped 2 exchanges with other hosts; --allow-host keeps a host's:\n  1 with cdn.example\n  1 with mail.example\n\
         Kept no cookie's value, and scrubbed 1 secret value:\n  1 in the JSON or script key token"
    );
    assert_eq!(states(&cassette)["no-blanket-disallow"], State::Fail);
    assert_eq!(
        entries(&Import::new().read(&cassette.to_har()).unwrap()),
        entries(&cassette)
    );
}

#[test]
fn our_own_exports_of_a_crawl_and_a_journey_come_back_whole() {
    let server = SampleSite::shop().serve();
    let recorder = Recorder::new(server.url())
        .journey(true)
        .assets(true)
        .label("v1");
    let cassette = recorder.header("X-Api-Key", "key-4711").record().unwrap();
    for export in [cassette.to_har(), cassette.to_warc_gz()] {
        assert!(Import::new().read(&export).unwrap() == cassette);
    }
}

#[test]
fn an_import_tells_where_its_secrets_were_and_never_what() {
    let header = |name: &str, value: &str| json!({"name": name, "value": value});
    let sent = [
        header("Cookie", "lang=en; sid=cookie-4711"),
        header("X-Api-Key", "header-4711"),
    ];
    let signing_in = entry(
        "https://tea.example/callback?code=code-4711&state=state-4711",
        "text/html",
        "<input name=csrf_token value=field-4711>",
    );
    let signing_in = with(signing_in, "request", "headers", json!(sent));
    let entries = [
        with(
            signing_in,
            "request",
            "postData",
            json!({"text": "password=posted-4711"}),
        ),
        entry(
            "https://tea.example/me",
            "application/json",
            r#"{"Ann_token": "json-4711"}"#,
        ),
        entry(
            "https://tea.example/me",
            "application/json",
            r#"{"Ann_token": "json-4712"}"#,
        ),
        entry("https://ads.example/?token=ads-4711", "image/gif", ""),
    ];
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, har(entries)).unwrap();
    let (_, summary) = Import::new().redact("Ann").open(&file).unwrap();
    assert_eq!(
        Vec::from_iter(summary.to_string().lines()),
        [
            "Dropped 1 exchange with other hosts; --allow-host keeps a host's:",
            "  1 with ads.example",
            "Dropped 1 repeated request.",
            "Dropped what was sent in 1 request.",
            "Kept no cookie's value, and scrubbed 10 secret values:",
            "  1 in the request header x-api-key",
            "  1 in the cookie sid",
            "  1 in the URL parameter code",
            "  1 in the URL parameter state",
            "  1 in the posted field password",
            "  2 in the JSON or script key REDACTED_token",
            "  1 in the HTML field csrf_token",
            "  1 named with --redact",
            "  1 in exchanges with the dropped hosts",
        ]
    );
}

#[test]
fn a_plain_password_is_scrubbed_from_the_page_that_answers_it() {
    let signing_in = entry(
        "https://tea.example/login",
        "text/html",
        "<p>hunter is wrong",
    );
    let posted = json!({"text": "user=ann&password=hunter"});
    let other = entry("https://tea.example/boots", "text/html", "<p>For a hunter");
    let file = har([with(signing_in, "request", "postData", posted), other]);
    let cassette = Import::new().read(&file).unwrap();
    let text = |path| crate::inspect::entry(&cassette, path)["response"]["content"]["text"].clone();
    assert_eq!(
        [text("/login"), text("/boots")],
        ["<p>REDACTED is wrong", "<p>For a hunter"]
    );
}

#[test]
fn a_password_is_found_in_a_file_beside_the_har() {
    let folder = tempfile::tempdir().unwrap();
    let signing_in = entry("https://tea.example/login", "text/html", "<p>kettle-4711");
    let posted = json!({"text": "", "params": [], "_file": "form.bin"});
    let path = folder.path().join("har.har");
    std::fs::write(
        &path,
        har([with(signing_in, "request", "postData", posted)]),
    )
    .unwrap();
    std::fs::write(folder.path().join("form.bin"), "password=kettle-4711").unwrap();
    assert!(!unpacked(&Import::new().open(path).unwrap().0).contains("kettle-4711"));
}

#[test]
fn an_import_spares_ordinary_values() {
    let at = |path: &str, media_type, text| {
        entry(&format!("https://tea.example{path}"), media_type, text)
    };
    let cookies =
        "session_lang=en-GB; auth_site=tea.example; session=1.0; auth_type=customer_account";
    let ordinary = [
        at(
            "/pages.json",
            "application/json",
            r#"{"password": "http:\/\/tea.example:8080\/index.php?controller=password"}"#,
        ),
        at(
            "/de.json",
            "application/json",
            r#"{"password": "Passwort", "forgotPassword": "Vergessen"}"#,
        ),
        at(
            "/openapi.json",
            "application/json",
            r#"{"token": "string", "token_type": "mac-sha-256"}"#,
        ),
        at(
            "/jwks",
            "application/json",
            r#"{"keys": [{"kid": "k3J9xQ2mZ8pL5vB7nW4r"}]}"#,
        ),
        at(
            "/app.js",
            "text/javascript",
            r#"go({token:"keyword",credentials:"same-origin"});token=e.next2(a)"#,
        ),
        at(
            "/docs",
            "text/html",
            "<pre>/v1?api_key=YOUR_API_KEY</pre><code>a1b2c3d4e5f6a7b8</code>",
        ),
        at(
            "/guide",
            "text/html",
            "<script>go({token:e.a1.B2.c3.D4.e5.F6})</script><pre>Bearer YOUR_ACCESS_TOKEN_HERE</pre>\
             <input id=reset-password type=submit value=パスワードを再設定してください>\
             <a href=/private/tea-ceremonies-2026><span class=token>a1b2c3d4e5f6a7b8</span>",
        ),
        at(
            "/video?t=1798000000123&k=green-tea",
            "text/html",
            "<p>1798000000123",
        ),
        at(
            "/item?id=3f2a9c1e-77b4-4d0a-9e55-0c8d2b6f1a34",
            "text/html",
            "<p>Tea",
        ),
        at("/offers?code=WINTER2026", "text/html", "<p>Use WINTER2026"),
        at(
            "/shops?state=NewSouthWales",
            "text/html",
            r#"{"hasCredential": "ISO9001:2015"}"#,
        ),
        at(
            "/key-rings/Leather-01",
            "text/html",
            "<link href=/site.css?a1b2c3d4e5f6a7b8>",
        ),
        at("/site.css?a1b2c3d4e5f6a7b8", "text/css", "a {}"),
        with(
            at(
                "/en",
                "text/html",
                "<?xml version='1.0'?><html lang=en-GB>customer_account",
            ),
            "request",
            "headers",
            json!([{"name": "Cookie", "value": cookies}]),
        ),
    ];
    let cassette = Import::new().read(&har(ordinary.clone())).unwrap();
    for written in ordinary {
        let is_kept = |kept: &Value| {
            kept["request"]["url"] == written["request"]["url"]
                && kept["response"]["content"]["text"] == written["response"]["content"]["text"]
        };
        assert!(entries(&cassette).iter().any(is_kept), "{written}");
    }
}

#[test]
fn a_reload_says_nothing_about_compression_and_mislabelled_text_is_read() {
    let mut home = with(
        entry("https://tea.example/", "text/html", HOME),
        "response",
        "status",
        json!(304),
    );
    home["response"]["content"]["encoding"] = json!("base64");
    let states = states(
        &Import::new()
            .read(json!({"log": {"entries": [home]}}).to_string().as_bytes())
            .unwrap(),
    );
    assert_eq!(
        (states["compression"], states["one-h1"]),
        (State::Inconclusive, State::Pass)
    );
}

#[test]
fn a_body_that_the_browser_left_out_is_not_an_empty_file() {
    let left_out = json!({
        "request": {"method": "GET", "url": "https://tea.example/robots.txt", "headers": []},
        "response": {
            "status": 200,
            "headers": [{"name": "Content-Length", "value": "16681"}],
            "content": {"mimeType": "text/plain", "size": 0},
        },
    });
    let cassette = Import::new().read(&har([left_out])).unwrap();
    assert_eq!(
        states(&cassette)["no-blanket-disallow"],
        State::Inconclusive
    );
}

#[test]
fn a_whole_answer_outranks_an_earlier_part() {
    let robots = |text| entry("https://tea.example/robots.txt", "text/plain", text);
    let part = with(robots("User-agent: *\n"), "response", "status", json!(206));
    let whole = robots("User-agent: *\nDisallow: /\n");
    let cassette = Import::new().read(&har([part, whole])).unwrap();
    assert_eq!(states(&cassette)["no-blanket-disallow"], State::Fail);
}
