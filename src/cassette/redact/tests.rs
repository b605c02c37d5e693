use base64::Engine;

use super::{PLACEHOLDER, Secrets};
use crate::cassette::{
    Agent, Cassette, Cut, Environment, Exchange, ExchangeResult, Headers, Key, Meta, Options,
    Response, coding,
};

fn cassette_of(responses: impl IntoIterator<Item = (String, Response)>) -> Cassette {
    let home: url::Url = "https://tea.example/".parse().unwrap();
    let options = Options::new(home.clone(), Environment::Deployed);
    let mut cassette = Cassette::new(Meta::new(options, Default::default()));
    for (path, response) in responses {
        let key = Key::get(Agent::Browser, home.join(&path).unwrap());
        cassette.insert(Exchange::new(key, ExchangeResult::Response(response)));
    }
    cassette
}

fn page(body: impl Into<Vec<u8>>) -> Response {
    Response::new(200, Headers::default(), body)
}

fn stored(secrets: &Secrets, response: Response) -> Vec<u8> {
    let clean = secrets
        .clone()
        .redact(cassette_of([("/".to_owned(), response)]));
    let exchange = clean.exchanges.values().next().unwrap();
    exchange.response().unwrap().body.bytes().to_vec()
}

fn scrubbed(header: (&str, &str), text: &str) -> String {
    let mut secrets = Secrets::default();
    secrets.add_header(header.0, header.1);
    secrets.scrubber().text(text)
}

#[test]
fn a_secret_is_scrubbed_in_every_spelling() {
    for echo in [
        "a/b",
        "a%2Fb",
        "a%2fb",
        "a%252Fb",
        "a\\/b",
        "a\\u002fb",
        "a&#x2F;b",
        "a&#47;b",
        "YS9i",
    ] {
        assert_eq!(
            scrubbed(("X-Api-Key", "a/b"), &format!("t={echo}&")),
            "t=REDACTED&",
            "{echo}"
        );
    }
}

#[test]
fn a_secret_is_scrubbed_as_each_framework_escapes_it() {
    for echo in [
        r"a\u002Bb/c-\u00FC=",
        r"a+b/c\u002D\u00FC\u003D",
        r"a\u002Bb\u002Fc\u002D\u00FC\u003D",
        r"a+b\/c-\u00fc=",
        "a&#x2B;b/c-&#xFC;=",
        "a+b/c-&#252;=",
        "a+b/c-&uuml;=",
        "a&#x2B;b&#x2F;c-&#xFC;&#x3D;",
        "a&#x2b;b&#x2f;c-&#xfc;&#x3d;",
    ] {
        assert_eq!(scrubbed(("X-Api-Key", "a+b/c-ü="), echo), PLACEHOLDER);
    }
}

#[test]
fn a_secret_inside_longer_base64_is_scrubbed_at_any_alignment() {
    for prefix in ["", "x", "xy"] {
        let echo =
            base64::engine::general_purpose::STANDARD.encode(format!("{prefix}tok-4711-secret!"));
        assert!(scrubbed(("Authorization", "Bearer tok-4711-secret"), &echo).contains(PLACEHOLDER));
    }
}

#[test]
fn a_key_that_stands_only_in_base64_is_found() {
    let encode = |text: &str| base64::engine::general_purpose::STANDARD.encode(text);
    let key = ["sk_live_", "4eC39HqLyjWDarjtT1zdp7dc"].concat();
    for name in ["a", "ab", "abc"] {
        let settings = format!(r#"{{"theme":"green","{name}":"{key}"}}"#);
        for html in [
            format!("<div data-settings='{}'>", encode(&settings)),
            format!("<div data-list='{}'>", encode(&format!("[{settings}]"))),
            format!(
                "<script>pay(atob('{}'))</script>",
                encode(&format!("{name} {key}"))
            ),
        ] {
            let kept = String::from_utf8(stored(&Secrets::default(), page(html))).unwrap();
            let encoded = kept.split('\'').nth(1).unwrap();
            let decoded = crate::cassette::har_content::from_base64(encoded).unwrap();
            let decoded = String::from_utf8_lossy(&decoded);
            assert!(
                kept.contains(PLACEHOLDER) && !decoded.contains("HqLy"),
                "{decoded}"
            );
        }
    }
    let harmless = format!(
        "<div data-settings='{}'>",
        encode(r#"{"theme":"green","columns":3}"#)
    );
    assert_eq!(
        stored(&Secrets::default(), page(harmless.as_str())),
        harmless.as_bytes()
    );
}

#[test]
fn a_secret_in_utf16_is_scrubbed() {
    let mut secrets = Secrets::default();
    secrets.add_header("X-Api-Key", "tok-4711");
    for write in [u16::to_le_bytes, u16::to_be_bytes] {
        let encoded = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(write));
        assert_eq!(
            stored(&secrets, page(encoded("é tok-4711 茶"))),
            encoded("é REDACTED 茶")
        );
    }
}

#[test]
fn basic_credentials_are_scrubbed_decoded_too() {
    assert_eq!(
        scrubbed(
            ("Authorization", "Basic YW5uOnMzY3JldA=="),
            "ann sent s3cret as YW5uOnMzY3JldA=="
        ),
        "ann sent REDACTED as REDACTED"
    );
}

#[test]
fn a_page_that_a_cookie_or_a_cache_names_is_no_secret() {
    let issued = [
        ("surrogate-key", "products"),
        ("x-cache-key", "tea.example/products/sencha"),
        ("x-auth-return", "/products/sencha"),
        (
            "set-cookie",
            "session_landing=https%3A%2F%2Ftea.example%2F; Path=/",
        ),
        ("set-cookie", "session=/k3J9xQ2mZ8pL5vB7nW4r"),
    ];
    let body = "https://tea.example/products/sencha?x=/k3J9xQ2mZ8pL5vB7nW4r";
    assert_eq!(
        stored(
            &Secrets::default(),
            Response::new(200, issued.into_iter().collect(), body)
        ),
        b"https://tea.example/products/sencha?x=REDACTED"
    );
}

#[test]
fn a_secret_that_is_a_plain_word_is_scrubbed_after_its_label_alone() {
    let mut secrets = Secrets::default();
    secrets.add_query(&"https://tea.example/?token=oolong".parse().unwrap());
    secrets.add_header("Authorization", "Bearer sencha");
    assert_eq!(
        secrets
            .scrubber()
            .text("/oolong?token=oolong, sencha, Bearer sencha"),
        "/oolong?token=REDACTED, sencha, Bearer REDACTED"
    );
}

#[test]
fn ordinary_text_is_spared() {
    let text = "staging lang=en true password enamel-mug-2026-edition Europe/Amsterdam en-GB";
    for header in [
        ("X-Env", "staging"),
        (
            "Cookie",
            "lang=en; auth=true; seen=enamel-mug-2026-edition; tz=Europe/Amsterdam; session_lang=en-GB",
        ),
        ("X-Token", "password"),
    ] {
        assert_eq!(scrubbed(header, text), text);
    }
    assert_eq!(
        scrubbed(("X-Env", "k3J9xQ2mZ8pL5vB7nW4r"), "k3J9xQ2mZ8pL5vB7nW4r"),
        PLACEHOLDER
    );
}

#[test]
fn a_key_within_a_header_is_scrubbed_where_it_is_echoed_alone() {
    for header in [
        ("X-Auth-Token", "Bearer k3J9xQ2mZ8pL5vB7nW4r"),
        ("Authorization", "Token token=\"k3J9xQ2mZ8pL5vB7nW4r\""),
        ("X-Preview", "id=k3J9xQ2mZ8pL5vB7nW4r; lang=en"),
    ] {
        assert_eq!(scrubbed(header, "k3J9xQ2mZ8pL5vB7nW4r"), PLACEHOLDER);
    }
}

#[test]
fn cookies_that_are_joined_in_one_header_are_told_apart() {
    let header = "a=1; Expires=Wed, 21 Oct 2026 07:28:00 GMT; Path=/, b=2, c=3; Secure";
    assert_eq!(
        super::messages::set_cookies(header),
        [
            ("a=1", "; Expires=Wed, 21 Oct 2026 07:28:00 GMT; Path=/, "),
            ("b=2", ", "),
            ("c=3", "; Secure")
        ]
    );
}

const KEY: &str = "k3J9xQ2mZ8pL5vB7nW4r";

fn clean(text: &str) -> String {
    String::from_utf8(stored(&Secrets::default(), page(text))).unwrap()
}

#[test]
fn a_key_is_found_however_it_is_named_and_nothing_else_changes() {
    for place in [
        "%22Cart-Token%22%3A%22KEY%22%2C",
        r#"{"quoteData":{"entity_id":"KEY"}}"#,
        r#"{\"cartId\":\"KEY\"}"#,
        "<div data-checkout-token='KEY'>",
        "/checkouts/cn/KEY/en-us",
        r#"<img src="/a.jpg?w=9&amp;X-Amz-Signature=KEY&amp;h=9">"#,
        r#""/a.jpg?w=9\u0026s=KEY""#,
        "See /a?access_token=KEY.",
        "<tr><th>API key</th><td><code>KEY</code></td>",
        r#"<span class="nt">&quot;api_key&quot;</span><span class="p">:</span> <span>&quot;KEY&quot;</span>"#,
        r#"<script id="__NUXT_DATA__">[["Reactive",1],{"auth":2},{"token":3,"name":4},"KEY","Ann"]</script>"#,
        r#"[{"data":1},{"accessToken":2},["Ref",3],"KEY"]"#,
        r#"<script>window.__NUXT__=(function(a,b,c){return {n:a,auth:{token:c},t:[c]}}(null,"x,y","KEY"));</script>"#,
        "-----BEGIN RSA PRIVATE KEY-----<br>KEY<br>-----END RSA PRIVATE KEY-----",
    ] {
        let expected = place
            .replace("KEY", PLACEHOLDER)
            .replace("PRIVATE REDACTED", "PRIVATE KEY");
        let planted = place
            .replace("KEY", KEY)
            .replace(&format!("PRIVATE {KEY}"), "PRIVATE KEY");
        assert_eq!(clean(&planted), expected);
        assert_eq!(clean(&expected), expected);
    }
}

#[test]
fn a_card_number_is_scrubbed_and_another_number_is_not() {
    for (text, expected) in [
        ("Paid with 4111 1111 1111 1111.", "Paid with REDACTED."),
        ("<td>3782-822463-10005<", "<td>REDACTED<"),
        (
            r#"{"number":"5555555555554444","cvc":"737"}"#,
            r#"{"number":"REDACTED","cvc":"REDACTED"}"#,
        ),
        (r#"{"pan": 4111111111111111}"#, r#"{"pan": 0}"#),
    ] {
        assert_eq!(clean(text), expected);
    }
    for text in [
        "4111 1111 1111 1112",
        "0.4111111111111111",
        "/p/4111111111111111",
        r#"{"productId": 4111111111111111, "gtin13": "4006381333931"}"#,
    ] {
        assert_eq!(clean(text), text);
    }
}

#[test]
fn what_a_manual_writes_for_a_key_stays() {
    for value in [
        "YOUR_API_KEY",
        "YOUR_API_KEY_2",
        "your-api-key-here",
        "&lt;token&gt;",
        "${API_KEY}",
        "$API_KEY",
        "{{api_key}}",
        "INSERT_TOKEN",
        "my-secret-key-123",
        "sk_live_xxxxxxxxxxxxxxxxxxxxxxxx",
        "sk_live_YOUR_SECRET_KEY",
        "sk-ant-api03-your-key-goes-here",
        "ghp_XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX",
        "AKIAIOSFODNN7EXAMPLE",
        "eyJhbGciOiJIUzI1NiJ9...",
        "process.env.STRIPE_SECRET_KEY",
    ] {
        for place in [
            r#"{"api_key": "VALUE"}"#,
            "/v1?token=VALUE",
            "Bearer VALUE",
            "PASSWORD=VALUE",
            "db://ann:VALUE@host",
        ] {
            let text = place.replace("VALUE", value);
            assert_eq!(clean(&text), text);
        }
    }
}

#[test]
fn names_slugs_and_code_are_no_keys() {
    for text in [
        r#"<div data-cart-id="shopping-cart-drawer"><script src=/checkouts/internal-preloads-file.js>"#,
        r#"url += "&token="+encodeURIComponent(t1)+"&a""#,
        r#"{"key": "img_id1416491167107314964.jpeg", "pin": "top-left"} /ad?pw=1280"#,
        "/story.php?sid=20260101123456&key=price-ascending&state=NewSouthWales",
        "/docs/token/OAuth2Guide /preview/Spring-2026 npm_package_devDependencies_typescript",
        r#"<h2 id="reset-password">Reset your password</h2><a href="postgres://user:password@db">"#,
        r#"{"publicKey": "k3J9xQ2mZ8pL5vB7nW4r", "token_endpoint": "https://tea.example/oauth2/token"}"#,
    ] {
        assert_eq!(clean(text), text);
    }
}

#[test]
fn a_body_that_cannot_be_searched_is_not_kept() {
    let text = format!("{} token: {KEY}", "tea ".repeat(9));
    let packed = coding::gzip(text.as_bytes());
    let secrets = Secrets::default();
    assert_eq!(
        stored(&secrets, page(packed.clone())),
        text.replace(KEY, PLACEHOLDER).as_bytes()
    );
    let cut_short = &packed[..packed.len() - 4];
    assert_eq!(stored(&secrets, page(cut_short)), b"\x1f\x8b\x08\0REDACTED");
    let undecodable = Response {
        cut: Some(Cut::Undecodable),
        ..page(&packed[1..])
    };
    assert_eq!(stored(&secrets, undecodable), b"\x8b\x08\0\0REDACTED");
}

#[test]
fn pages_that_only_a_key_tells_apart_stay_apart() {
    let other = "Zq7Lm2Xc9Vb4Nk8Jh3Gf";
    let paths = |bodies: [&str; 2]| {
        let shared = [KEY, other].into_iter().zip(bodies);
        let mut pages =
            Vec::from_iter(shared.map(|(key, body)| (format!("/share/{key}"), page(body))));
        pages.push(("/".to_owned(), page(format!("/share/{KEY} /share/{other}"))));
        let clean = Secrets::default().redact(cassette_of(pages));
        let home = clean.exchanges.values().next().unwrap().response().unwrap();
        let links = String::from_utf8_lossy(home.body.bytes()).into_owned();
        assert!(!links.contains(KEY) && !links.contains(other));
        let answers = links.split(' ').map(|link| {
            let key = Key::get(Agent::Browser, clean.meta.options.url.join(link).unwrap());
            clean
                .exchanges
                .get(&key)
                .unwrap()
                .response()
                .unwrap()
                .body
                .bytes()
        });
        assert!(answers.eq(bodies.map(str::as_bytes)));
        clean.exchanges.len()
    };
    assert_eq!(paths(["Assam", "Sencha"]), 3);
    assert_eq!(paths(["Assam", "Assam"]), 2);
}
