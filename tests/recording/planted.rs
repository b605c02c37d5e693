//! A secret that is planted anywhere in a HAR, a URL or `sitetape.toml` comes out nowhere.

use proptest::prelude::*;
use proptest::test_runner::{Config as Cases, RngSeed};
use serde_json::{Value, json};
use sitetape::report::State;
use sitetape::{Cassette, Import, Recorder, TextStyle};

use crate::inspect::{entries, states, unpacked};
use crate::support::{Reply, SampleSite};

/// As generators make them: long, with letters of both cases and digits throughout.
const SECRET: &str = "([a-z][0-9][A-Z]{1,2}){7,9}";
const HOME: &str = "<!doctype html><html lang=en><title>Tea</title><h1>Tea</h1>";

fn seeded(cases: u32) -> Cases {
    Cases {
        cases,
        rng_seed: RngSeed::Fixed(2026),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Cases::default()
    }
}

/// The cassette, its exports and its reports.
fn all_that_is_written(cassette: &Cassette) -> String {
    let report = cassette.score().unwrap();
    let exports = [cassette.to_har(), cassette.to_warc()]
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let reports = [
        serde_json::to_string(&report).unwrap(),
        report.to_text(TextStyle::default().verbose(true)),
        report.to_html(),
        report.to_markdown(),
        report.to_sarif(),
        report.to_prompt("site.cassette"),
    ];
    [unpacked(cassette), exports.concat(), reports.concat()].concat()
}

fn entry(url: &str, media_type: &str, text: &str) -> Value {
    json!({
        "request": {"method": "GET", "url": url, "headers": []},
        "response": {"status": 200, "headers": [], "content": {"mimeType": media_type, "text": text}},
    })
}

fn with(mut entry: Value, side: &str, member: &str, value: Value) -> Value {
    entry[side][member] = value;
    entry
}

fn har(entries: impl IntoIterator<Item = Value>) -> Vec<u8> {
    let entries: Vec<Value> = [entry("https://tea.example/", "text/html", HOME)]
        .into_iter()
        .chain(entries)
        .collect();
    json!({"log": {"entries": entries}})
        .to_string()
        .into_bytes()
}

/// An entry for each place, with `SECRET` where one stands. Each page echoes it with no label.
fn places() -> Vec<Value> {
    let page = |target: &str| {
        entry(
            &format!("https://tea.example/PLACE{target}"),
            "text/html",
            "<p>Hello SECRET",
        )
    };
    let header = |side, name: &str, value: &str| {
        with(
            page(""),
            side,
            "headers",
            json!([{"name": name, "value": value}]),
        )
    };
    let posted = |data: Value| {
        with(
            with(page(""), "request", "method", json!("POST")),
            "request",
            "postData",
            data,
        )
    };
    let answered = |text: &str| entry("https://tea.example/PLACE", "application/json", text);
    vec![
        answered(r#"{"refresh_token": "SECRET"}"#),
        answered(r#"{"data": [{"id_token": "SECRET"}]}"#),
        answered(r#"{"api_key":"SECRET"}"#),
        answered(r#"{"state": "{\"accessToken\":\"SECRET\"}"}"#),
        answered("access_token=SECRET&scope=all"),
        answered("<script>const config = {clientSecret: 'SECRET'}</script>"),
        answered("<input type=hidden name=\"SAMLResponse\" value=\"SECRET\">"),
        page("?code=SECRET&state=1"),
        page("?SAMLResponse=SECRET"),
        page("?next=%2Fa%3Ftoken%3DSECRET"),
        page("/reset-password/SECRET"),
        entry(
            "https://ann:SECRET@tea.example/PLACE",
            "text/html",
            "SECRET",
        ),
        header(
            "response",
            "Location",
            "https://tea.example/#access_token=SECRET",
        ),
        header("response", "Set-Cookie", "session=SECRET; Path=/"),
        header("response", "X-Auth-Token", "SECRET"),
        header("request", "Referer", "https://tea.example/?token=SECRET"),
        header("request", "X-Preview", "SECRET"),
        header("request", "Authorization", "Bearer SECRET"),
        header("request", "Cookie", "a=SECRET"),
        with(
            page(""),
            "request",
            "cookies",
            json!([{"name": "sid", "value": "SECRET"}]),
        ),
        posted(json!({"text": "user=ann&password=SECRET"})),
        posted(json!({"text": r#"{"user": {"password": "SECRET"}}"#})),
        posted(
            json!({"params": [{"name": "user[pass]", "value": "SECRET"}, {"name": "pwd", "value": "SECRET"}]}),
        ),
        posted(
            json!({"text": "--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\nSECRET\r\n--b--"}),
        ),
        answered(r#"{"tokens": {"access": "SECRET"}}"#),
        answered(r#"{"api_keys": [{"value": "SECRET"}]}"#),
        answered(r#"[{"name": "api_key", "value": "SECRET"}]"#),
        answered(r#"{"refresh": "SECRET"}"#),
        answered(r#"{"device_code": "SECRET"}"#),
        answered(r#"{"Authorization": "Bearer SECRET"}"#),
        answered(r#"{"database": "postgres:\/\/ann:SECRET@db.example\/shop"}"#),
        answered(r#""{\\\"access_token\\\":\\\"SECRET\\\"}""#),
        answered("decodeURIComponent('%7B%22access_token%22%3A%22SECRET%22%7D')"),
        answered("<div data-user='{&#34;id_token&#34;:&#34;SECRET&#34;}'>"),
        answered("<script>localStorage.setItem('access_token', `SECRET`)</script>"),
        answered("<Credentials><SessionToken>SECRET</SessionToken></Credentials>"),
        answered("<meta content='SECRET' name='csrf-token'>"),
        answered("<input type=hidden name=code value=SECRET>"),
        answered("<textarea name=\"SAMLResponse\">SECRET</textarea>"),
        answered("<a href=\"/reset-password/SECRET\">"),
        answered("<div data-api-key=SECRET>"),
        answered("<INPUT TYPE=HIDDEN NAME=\"SAMLResponse\" VALUE = \"SECRET\">"),
        answered("<input data-action=\"input->form#check\" name=\"api_token\" value=\"SECRET\">"),
        answered("<input id=\"api-key\" readonly value=\"SECRET\">"),
        answered("<input type=password name=p value=SECRET>"),
        answered("<code id=\"api-key\">SECRET</code>"),
        answered("<code>sk_live_SECRET</code>"),
        answered("<pre>curl --oauth2-bearer 'Bearer SECRET'</pre>"),
        answered("<pre>curl -H 'X-API-Key: SECRET'</pre>"),
        answered("APP=tea\nAPI_KEY=SECRET\n"),
        answered("user: ann\naccess_token: SECRET\n"),
        answered("Array ( [access_token] => SECRET )"),
        answered(r#"[["refresh_token", "SECRET"]]"#),
        answered(r#"[{"value": "SECRET", "name": "api_key"}]"#),
        answered(r#"{"licenseKey": "SECRET"}"#),
        answered(r#"{"recovery_codes": ["SECRET"]}"#),
        answered(r#""-----BEGIN PRIVATE KEY-----\nSECRET\n-----END PRIVATE KEY-----""#),
        answered("<token>\n  <![CDATA[SECRET]]>\n</token>"),
        answered("<a href=\"/accounts/reset/MQ/SECRET/\">"),
        answered("<a href=\"/share/SECRET\">"),
        page("/unsubscribe/SECRET"),
        page("?invite=SECRET"),
        header("response", "X-Middleware-Request-Cookie", "a=1; sid=SECRET"),
        header("request", "X-WP-Nonce", "SECRET"),
        header("request", "X-Context", "https://tea.example/ SECRET"),
        posted(json!({"text": r#"{"credentials": {"passcode": "SECRET"}}"#})),
        page("?SAMLart=SECRET"),
        page("?SECRET"),
        entry("https://SECRET@tea.example/PLACE", "text/html", "SECRET"),
        header("response", "Location", "/magic-link/SECRET"),
        header(
            "response",
            "Location",
            "/a?to=%2Fb%3Fto%3D%252Fc%253Ftoken%253DSECRET",
        ),
        header("response", "Authorization", "Bearer SECRET"),
        header("response", "Set-Cookie", "a=1; Path=/, sid=SECRET"),
        header("request", "Referer", "https://ann:SECRET@tea.example/"),
        header("request", "Sec-WebSocket-Protocol", "bearer, SECRET"),
        with(
            page(""),
            "response",
            "cookies",
            json!([{"name": "sid", "value": "SECRET"}]),
        ),
        posted(json!({"text": "user%5Bpassword%5D=SECRET"})),
        posted(json!({"text": "log=ann&pw=SECRET"})),
        posted(json!({"text": r#"{"grant_type": "authorization_code", "code": "SECRET"}"#})),
        posted(json!({"text": "<wsse:Password>SECRET</wsse:Password>"})),
        entry(
            "https://mail.example/PLACE",
            "text/html",
            "<p>Dear Ann, SECRET",
        ),
    ]
}

proptest! {
    #![proptest_config(seeded(3))]

    #[test]
    fn a_secret_in_a_har_comes_out_nowhere(secrets in prop::collection::vec(SECRET, places().len())) {
        let planted = places().into_iter().zip(&secrets).enumerate().map(|(index, (place, secret))| {
            serde_json::from_str(&place.to_string().replace("SECRET", secret).replace("PLACE", &index.to_string())).unwrap()
        });
        let cassette = Import::new().read(&har(planted)).unwrap();
        let written = all_that_is_written(&cassette);
        let leaked: Vec<usize> = (0..secrets.len()).filter(|&index| written.contains(&secrets[index])).collect();
        prop_assert!(leaked.is_empty(), "places {leaked:?}");
        prop_assert_eq!(entries(&cassette).len(), secrets.len());
    }

    #[test]
    fn a_secret_in_a_url_comes_out_nowhere(secrets in prop::collection::vec(SECRET, 6)) {
        let [path, bare, query, feed, product, password] = &secrets[..] else { unreachable!() };
        let site = SampleSite::shop();
        let server = crate::support::Server::start(move |request| {
            let mut asked = request.clone();
            asked.target = match request.path().split('/').collect::<Vec<_>>()[..] {
                ["", "preview", _, ""] => "/".to_owned(),
                ["", "feeds", _] => "/product-feed.xml".to_owned(),
                _ => asked.target,
            };
            site.answer(&asked).header("x-echo", &request.target)
        });
        let url = |address| format!("http://ann:{password}@{address}/preview/{path}/?{bare}&key={query}");
        let recorder = |address| {
            Recorder::new(url(address)).feed(format!("/feeds/{feed}.xml")).product(format!("/products/oolong?token={product}")).retries(0)
        };
        let cassette = recorder(server.address).record().unwrap();
        prop_assert_eq!(states(&cassette)["title"], State::Pass);
        let hanging_up = crate::support::Server::start(|_| Reply::stall());
        let error = recorder(hanging_up.address).timeout(std::time::Duration::from_millis(50)).record().unwrap_err();
        let written = all_that_is_written(&cassette) + &format!("{error} {error:?}");
        prop_assert_eq!(secrets.iter().position(|secret| written.contains(secret)), None);
    }

    #[test]
    fn a_secret_in_the_configuration_comes_out_nowhere(secrets in prop::collection::vec(SECRET, 12)) {
        let server = crate::support::Server::start(|request| {
            let sent = ["authorization", "cookie", "x-preview"].map(|name| request.header(name)).join(" ");
            Reply::html(200, format!("{HOME}<p>{} {sent}", request.target))
        });
        let lines = r#"
            [sites.tea]
            url = "http://ann:SECRET@ADDRESS/?key=SECRET"
            [sites.tea.record]
            header = ["Cookie: a=SECRET", "X-Preview: SECRET"]
            redact = ["SECRET"]
            page = ["/preview/SECRET"]
            product = ["/products/oolong?token=SECRET", "http://tea.example:port/?token=SECRET"]
            feed = "/feeds/SECRET.xml"
            cart = "/cart?session=SECRET#access_token=SECRET"
            checkout = "//ann:SECRET@ADDRESS/checkout"
            pages = 0
        "#;
        let text = secrets.iter().fold(lines.to_owned(), |text, secret| text.replacen("SECRET", secret, 1));
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text.replace("ADDRESS", &server.address.to_string())).unwrap();
        let recorder = sitetape::Config::open(&file).unwrap().site("tea").unwrap().recorder().unwrap();
        let written = all_that_is_written(&recorder.label(&secrets[4]).record().unwrap());
        prop_assert!(server.log().iter().any(|request| request.header("x-preview") == secrets[3]));
        prop_assert_eq!(secrets.iter().position(|secret| written.contains(secret)), None);
    }

    #[test]
    fn a_secret_in_the_configuration_is_in_no_error(secret in SECRET) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("sitetape.toml");
        for line in [
            "header = \"Authorization: Bearer SECRET\"",
            "header = [\"Bearer SECRET\"]",
            "header = {Authorization = \"Bearer SECRET\"}",
            "header = [Authorization: Bearer SECRET]",
            "header = [\"Authorization: Bearer SECRET]",
            "headers = [\"Authorization: Bearer SECRET\"]",
            "\"Authorization: Bearer SECRET\" = true",
            "redact = \"SECRET\"",
            "timeout = \"SECRET\"",
            "feed = [\"/feeds/SECRET.xml\"]",
            "proxy = [\"http://ann:SECRET@proxy.example\"]",
        ] {
            let text = format!("[sites.tea]\nurl = \"https://tea.example\"\n[sites.tea.record]\n{}\n", line.replace("SECRET", &secret));
            std::fs::write(&path, text).unwrap();
            let error = sitetape::Config::open(&path).err().map(|error| format!("{error} {error:?}"));
            prop_assert!(error.as_ref().is_none_or(|error| !error.contains(&secret)), "{error:?}");
        }
    }
}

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
        .open_with_summary(&file)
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
    let (_, summary) = Import::new()
        .redact("Ann")
        .open_with_summary(&file)
        .unwrap();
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
    assert!(!unpacked(&Import::new().open(path).unwrap()).contains("kettle-4711"));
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
