use base64::Engine;

use super::spellings::in_each_encoding;
use super::{PLACEHOLDER, Secrets};
use crate::cassette::Body;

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
fn a_secret_in_utf16_is_scrubbed() {
    let mut secrets = Secrets::default();
    secrets.add_header("X-Api-Key", "tok-4711");
    let clean =
        in_each_encoding("é tok-4711 茶").map(|bytes| secrets.scrubber().body(&Body::new(bytes)));
    assert_eq!(clean, in_each_encoding("é REDACTED 茶").map(Body::new));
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
    let mut secrets = Secrets::default();
    secrets.add_issued(&issued.into_iter().collect());
    assert_eq!(
        secrets
            .scrubber()
            .text("https://tea.example/products/sencha?s=/k3J9xQ2mZ8pL5vB7nW4r"),
        "https://tea.example/products/sencha?s=REDACTED"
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
        super::collect::set_cookies(header),
        [
            ("a=1", "; Expires=Wed, 21 Oct 2026 07:28:00 GMT; Path=/, "),
            ("b=2", ", "),
            ("c=3", "; Secure")
        ]
    );
}
