//! The forms that a secret is echoed in.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE_NO_PAD};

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

/// The text in UTF-8 and in both orders of UTF-16, so that a body is scrubbed without being decoded.
pub(super) fn in_each_encoding(text: &str) -> [Vec<u8>; 3] {
    [
        text.into(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ]
}
