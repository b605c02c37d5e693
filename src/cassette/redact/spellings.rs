//! The forms that a secret is echoed in.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE_NO_PAD};

/// The secret as it is, and as URLs, JSON, scripts, HTML and base64 spell it.
pub(super) fn forms(secret: &str) -> Vec<String> {
    let mut forms = [
        vec![secret.to_owned()],
        url_forms(secret),
        script_forms(secret),
        html_forms(secret),
        base64_forms(secret.as_bytes()),
    ]
    .concat();
    forms.sort();
    forms.dedup();
    forms
}

/// The text with each character spelled out, but for letters, digits and those of `spare`.
fn escape_all_but(text: &str, spare: &str, spell: impl Fn(char) -> String) -> String {
    let is_spared = |c: char| c.is_ascii_alphanumeric() || spare.contains(c);
    text.chars()
        .map(|c| if is_spared(c) { c.into() } else { spell(c) })
        .collect()
}

/// The text with the characters of `marks`, and those beyond ASCII, spelled out.
fn escape_only(text: &str, marks: &str, spell: impl Fn(char) -> String) -> String {
    let is_spared = |c: char| c.is_ascii() && !marks.contains(c);
    text.chars()
        .map(|c| if is_spared(c) { c.into() } else { spell(c) })
        .collect()
}

fn url_forms(secret: &str) -> Vec<String> {
    let percent = |c: char| -> String {
        (c.to_string().bytes())
            .map(|byte| format!("%{byte:02X}"))
            .collect()
    };
    let mut forms = Vec::new();
    for spare in [
        "",
        "-_.~",
        "-_.*",
        "-_.~/",
        "-_.~!*'()",
        "-_.~!*'();/?:@&=+$,#",
    ] {
        for once in [
            escape_all_but(secret, spare, percent),
            escape_all_but(secret, spare, |c| percent(c).to_lowercase()),
        ] {
            forms.extend([once.replace('%', "%25"), once.replace("%20", "+"), once]);
        }
    }
    forms
}

fn script_forms(secret: &str) -> Vec<String> {
    let quoted = serde_json::Value::from(secret).to_string();
    let json = &quoted[1..quoted.len() - 1];
    let upper = |c: char| -> String {
        (c.encode_utf16(&mut [0; 2]).iter())
            .map(|unit| format!("\\u{unit:04X}"))
            .collect()
    };
    let lower = |c: char| upper(c).to_lowercase();
    let mut forms = vec![
        json.to_owned(),
        json.replace('/', "\\/"),
        // PHP's JSON.
        escape_only(json, "", lower).replace('/', "\\/"),
        // .NET's JSON, Django's `escapejs`, and the escapers of Twig and Magento.
        escape_only(secret, "<>&'\"+`", upper),
        escape_only(secret, "<>&'\"=-;`\\", upper),
        escape_all_but(secret, ",._", upper),
    ];
    let marks = ["", "<>&", "<>&'=", "<>&'+", "/<>"];
    forms.extend(marks.map(|marks| escape_only(json, marks, lower)));
    forms
}

fn html_forms(secret: &str) -> Vec<String> {
    let html = secret
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    let mut forms = Vec::new();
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
    let hex = |c: char| format!("&#x{:02X};", u32::from(c));
    let in_attribute = escape_all_but(secret, ",.-_", |c| match c {
        '&' | '<' | '>' | '"' => entity(c),
        _ => hex(c),
    });
    let quoted = html.replace('"', "&quot;");
    forms.extend([
        // ASP.NET's two encoders, and PHP's `htmlentities`.
        escape_only(&quoted, "'+", hex),
        escape_only(&quoted, "'", |c| format!("&#{};", u32::from(c))),
        escape_only(&quoted, "", entity).replace('\'', "&#039;"),
        // The attributes of Twig and Magento, and OWASP's encoder, which SAML's forms go through.
        in_attribute,
        escape_all_but(secret, ",.-_", |c| hex(c).to_lowercase()),
    ]);
    forms
}

/// A character by its shortest name in HTML, or as it is if it has none.
fn entity(c: char) -> String {
    static NAMES: LazyLock<BTreeMap<&[u8], &[u8]>> = LazyLock::new(|| {
        let mut entities: Vec<_> = (htmlize::ENTITIES.entries())
            .filter(|(name, _)| name.ends_with(b";"))
            .collect();
        // The last one of a character stays, and `&amp;` sorts after `&AMP;`.
        entities.sort_by_key(|(name, _)| (std::cmp::Reverse(name.len()), **name));
        (entities.into_iter().map(|(name, text)| (*text, *name))).collect()
    });
    let text = c.to_string();
    let name = NAMES.get(text.as_bytes());
    name.map_or(text, |name| String::from_utf8_lossy(name).into_owned())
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

/// The text in UTF-8 and in both orders of UTF-16, so that a body is scrubbed without being decoded.
pub(super) fn in_each_encoding(text: &str) -> [Vec<u8>; 3] {
    [
        text.into(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ]
}
