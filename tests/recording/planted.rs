//! A secret that is planted anywhere in a HAR, a URL or `sitetape.toml` comes out nowhere.

use proptest::prelude::*;
use proptest::test_runner::{Config as Cases, RngSeed};
use serde_json::{Value, json};
use sitetape::report::State;
use sitetape::{Cassette, Import, Recorder, TextStyle};

use crate::har_file::{HOME, entry, har, with};
use crate::inspect::{entries, states, unpacked};
use crate::support::{Reply, SampleSite};

/// As generators make them: long, with letters of both cases and digits throughout.
const SECRET: &str = "([a-z][0-9][A-Z]{1,2}){7,9}";

pub fn seeded(cases: u32) -> Cases {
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
        report.to_sarif("site.cassette"),
        report.to_prompt("site.cassette"),
    ];
    [unpacked(cassette), exports.concat(), reports.concat()].concat()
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
        page("?RelayState=SECRET"),
        answered("<input type=hidden name=RelayState value=SECRET>"),
        page("?t=SECRET"),
        page("/download.php?hash=SECRET"),
        header("response", "Location", "/?_bt=SECRET"),
        header("response", "WWW-Authenticate", "Negotiate SECRET=="),
        header("response", "Authentication-Info", "nextnonce=\"SECRET\""),
        header("request", "Cookie", "connect.sid=s%3ASECRET.c2lnbmVk"),
        header("response", "Set-Cookie", "session=ann|1798000000|SECRET"),
        answered(r#"{"session": {"user": {"name": "Ann"}, "id": "SECRET"}}"#),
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
