//! Telling secrets from ordinary text, and the forms that a secret is echoed in.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use url::Url;

/// Whether the name of a header, cookie or parameter says that its value is a secret.
pub(crate) fn is_secret_name(name: &str) -> bool {
    const PARTS: [&str; 12] = [
        "token",
        "secret",
        "passw",
        "sess",
        "csrf",
        "xsrf",
        "apikey",
        "authoriz",
        "credential",
        "signature",
        "bypass",
        "jwt",
    ];
    const WORDS: [&str; 7] = ["key", "auth", "sid", "sig", "pass", "pwd", "otp"];
    let name = name.to_ascii_lowercase();
    PARTS.iter().any(|part| name.contains(part))
        || name
            .split(|c: char| !c.is_ascii_alphanumeric())
            .any(|word| WORDS.contains(&word))
}

/// Whether text is long, and changes between letters and digits as words and slugs don't.
pub(crate) fn looks_random(text: &str) -> bool {
    text.len() >= 16 && !text.contains([' ', ':']) && is_jumbled(text)
}

pub(crate) fn is_jumbled(text: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let pairs = text
        .as_bytes()
        .windows(2)
        .filter(|pair| pair.iter().all(u8::is_ascii_alphanumeric));
    // A capital followed by lower case starts a word, so it doesn't count.
    let changes = pairs.filter(|pair| {
        class(&pair[0]) != class(&pair[1])
            && !(pair[0].is_ascii_uppercase() && pair[1].is_ascii_lowercase())
    });
    let is_hash = text.len() >= 16
        && text
            .bytes()
            .all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
        && text.contains(|c: char| c.is_ascii_alphabetic());
    is_hash || changes.count() * 5 >= text.len()
}

/// The `name=value` pairs of a query that hold a secret, as they are written.
pub(crate) fn secret_parameters(url: &Url) -> impl Iterator<Item = &str> {
    let pairs = url.query().unwrap_or_default().split('&');
    pairs.filter(|pair| {
        match pair.split_once('=') {
            Some((name, value)) => {
                is_secret_name(name) || looks_random(value) || looks_like_token(name)
            }
            // With no name to go by, only a plain word is let through.
            None => looks_like_token(pair) || is_opaque(pair),
        }
    })
}

/// Whether a part of a URL is a key, and not a word or a slug.
pub(super) fn looks_like_token(text: &str) -> bool {
    let is_one_long_run = text.len() >= 28 && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
    // Words beyond ASCII are escaped into what looks jumbled.
    let is_words = !percent_encoding::percent_decode_str(text).all(|byte| byte.is_ascii());
    !is_words
        && (is_one_long_run || (text.len() >= 12 && !text.contains([' ', ':']) && is_jumbled(text)))
}

/// Whether it could be a key, where its place says that one is expected.
fn is_opaque(text: &str) -> bool {
    text.len() >= 8
        && !text.contains('%')
        && text.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
}

/// Whether a URL that the user gave has a secret in its path or its query.
pub(crate) fn has_secret(url: &Url) -> bool {
    secret_parameters(url).next().is_some() || !secret_segments(url, PathRule::AnyKey).is_empty()
}

/// Which segments of a path count as secrets.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PathRule {
    /// Any that looks like a key. For the start URL and the feed.
    AnyKey,
    /// Only one that follows a folder such as `/preview/`. A product's id looks like a key too.
    AfterItsLabel,
}

/// The segments of a path that are secrets, without their extensions.
pub(crate) fn secret_segments(url: &Url, rule: PathRule) -> Vec<&str> {
    const LABELS: [&str; 9] = [
        "preview", "previews", "share", "private", "draft", "invite", "reset", "magic", "unlisted",
    ];
    let segments: Vec<&str> = url.path().split('/').collect();
    let secrets = segments.windows(2).filter_map(|pair| {
        let (folder, segment) = (pair[0], pair[1]);
        let is_extension =
            |end: &str| end.len() <= 5 && end.bytes().all(|byte| byte.is_ascii_lowercase());
        let mut stem = segment;
        while let Some((rest, _)) = stem.rsplit_once('.').filter(|(_, end)| is_extension(end)) {
            stem = rest;
        }
        let is_labelled = crate::formats::has_word(folder, &LABELS)
            || crate::formats::has_word(folder, &["token", "secret", "key", "password"]);
        if is_labelled && (is_opaque(stem) || looks_like_token(stem)) {
            return Some(stem);
        }
        // A name may be put before the key, as in `google-KEY.xml`.
        let mut parts = std::iter::once(stem).chain(stem.split(['-', '_']));
        parts.find(|part| rule == PathRule::AnyKey && looks_like_token(part))
    });
    secrets.collect()
}

/// Whether a value is a page's URL or path, such as a cookie keeps to return to after a sign-in.
pub(super) fn is_address(value: &str) -> bool {
    let value = percent_encoding::percent_decode_str(value).decode_utf8_lossy();
    ["/", "http://", "https://"]
        .iter()
        .any(|start| value.starts_with(start))
        && !value.contains(['?', '@', '=', '+'])
        && !value.split('/').any(looks_random)
        && !is_jumbled(&value)
}

/// Whether scrubbing this value everywhere would spare ordinary text: `true`, `1` and `password`
/// are on every page.
pub(super) fn is_distinctive(value: &str) -> bool {
    const COMMON: [&str; 14] = [
        "password",
        "username",
        "anonymous",
        "undefined",
        "disabled",
        "accepted",
        "production",
        "development",
        "internal",
        "customer",
        "checkout",
        "required",
        "redacted",
        "security",
    ];
    if value.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return value.len() >= 8 && !COMMON.contains(&value.to_ascii_lowercase().as_str());
    }
    value.len()
        >= if value.bytes().all(|byte| byte.is_ascii_digit()) {
            8
        } else {
            3
        }
}

/// The secret as it is, and as URLs, JSON, HTML and base64 spell it.
pub(super) fn forms(secret: &str) -> Vec<String> {
    let escape = |text: &str, spare: &str, spell: &dyn Fn(char) -> String| -> String {
        text.chars()
            .map(|c| {
                if c.is_ascii_alphanumeric() || spare.contains(c) {
                    c.to_string()
                } else {
                    spell(c)
                }
            })
            .collect()
    };
    let percent = |c: char| {
        c.to_string()
            .bytes()
            .map(|byte| format!("%{byte:02X}"))
            .collect::<String>()
    };
    let mut forms = vec![secret.to_owned()];
    for spare in [
        "",
        "-_.~",
        "-_.*",
        "-_.~/",
        "-_.~!*'()",
        "-_.~!*'();/?:@&=+$,#",
    ] {
        for once in [
            escape(secret, spare, &percent),
            escape(secret, spare, &|c| percent(c).to_lowercase()),
        ] {
            forms.extend([once.replace('%', "%25"), once.replace("%20", "+"), once]);
        }
    }
    let quoted = serde_json::Value::from(secret).to_string();
    let json = &quoted[1..quoted.len() - 1];
    let unicode = |c: char| {
        c.encode_utf16(&mut [0; 2])
            .iter()
            .map(|unit| format!("\\u{unit:04x}"))
            .collect::<String>()
    };
    for unsafe_ascii in ["", "<>&", "<>&'=", "<>&'+", "/<>"] {
        forms.push(
            json.chars()
                .map(|c| {
                    if !c.is_ascii() || unsafe_ascii.contains(c) {
                        unicode(c)
                    } else {
                        c.to_string()
                    }
                })
                .collect(),
        );
    }
    forms.extend([json.to_owned(), json.replace('/', "\\/")]);
    let html = secret
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    for (quote, apostrophe) in [
        ("\"", "'"),
        ("&quot;", "'"),
        ("&quot;", "&#39;"),
        ("&quot;", "&#039;"),
        ("&quot;", "&#x27;"),
        ("&quot;", "&apos;"),
        ("&#34;", "&#39;"),
    ] {
        let html = html.replace('"', quote).replace('\'', apostrophe);
        forms.extend([
            html.replace('/', "&#x2F;"),
            html.replace('/', "&#47;"),
            html.replace('/', "&#x2F;").replace('=', "&#x3D;"),
            html.replace('+', "&#43;"),
            html,
        ]);
    }
    forms.extend(base64_forms(secret.as_bytes()));
    forms.sort();
    forms.dedup();
    forms
}

/// Inside longer base64 a secret falls on one of three alignments; its edges mix with its neighbours.
fn base64_forms(secret: &[u8]) -> Vec<String> {
    let mut forms = Vec::new();
    if secret.len() >= 3 {
        forms.extend([
            STANDARD.encode(secret),
            STANDARD_NO_PAD.encode(secret),
            URL_SAFE_NO_PAD.encode(secret),
        ]);
    }
    for core in (0..3)
        .filter_map(|skip| secret.get(skip..))
        .map(|rest| &rest[..rest.len() / 3 * 3])
        .filter(|core| core.len() >= 6)
    {
        forms.extend([STANDARD.encode(core), URL_SAFE_NO_PAD.encode(core)]);
    }
    forms
}
