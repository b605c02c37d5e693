//! Finding the values in a text that stand under a name which may be a secret's.
//!
//! The text may be JSON, a script, a page, XML, a URL or a form, and often is one inside another. So this matches the
//! ways to write a name and its value, and parses nothing.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};

/// A name that is worth a closer look.
const NAME: &str = r"(?<name>[A-Za-z0-9_.\[\]-]*(?i-u:token|secret|pass|pw|psw|kennwort|key|sess|sid|sig|auth|credential|jwt|saml|assertion|ticket|verifier|otp|csrf|xsrf|code|state|bearer|refresh|access|cookie|hmac|wresult|nonce|invit|magic|preview|share|recovery|backup)[A-Za-z0-9_.\[\]-]*)";
const STRING: &str = r#"(?:"((?:[^"\\\n]|\\.)+)"|'([^'\n]+)'|`([^`\n]+)`)"#;
/// A value with nothing to mark its end but its alphabet.
const BARE: &str = r"([A-Za-z0-9_.~+/|-]{16,}=*)";

/// How a name and its value are written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Notation {
    /// `"name": "value"`, or the like in a script.
    Member,
    /// A string inside the object or the list that has the name.
    Nested,
    /// `name=value`, in a URL or a form.
    Parameter,
    /// A form's field or a meta tag.
    Field,
    /// `<name>value</name>`.
    Element,
    /// `://user:value@`.
    UserInfo,
    /// Beside its name in some other way, as in YAML, a shell's command or a dump. Ordinary text can look the same.
    Beside,
}

pub(super) struct NamedValue<'a> {
    pub notation: Notation,
    pub name: &'a str,
    /// What is written just before the value, which tells this place from others with the same text.
    pub label: &'a str,
    pub value: &'a str,
}

pub(super) fn compile(pattern: &str) -> Regex {
    let pattern = (pattern.replace("NAME", NAME))
        .replace("STRING", STRING)
        .replace("BARE", BARE);
    Regex::new(&pattern).expect("the pattern is fixed, and a test compiles it")
}

/// In each pattern, the value is the last group that took part.
static PATTERNS: LazyLock<Vec<(Notation, Regex)>> = LazyLock::new(|| {
    use Notation::{Beside, Element, Field, Member, Parameter};
    let patterns = [
        (Member, r#"NAME(?:["']\]?)?\s*[:=]\s*STRING"#),
        // `setItem("name", "value")`
        (
            Member,
            r#"(?:setItem|\.set|Header)\(\s*["']NAME["']\s*,\s*STRING"#,
        ),
        (
            Member,
            r#""(?:name|key)"\s*:\s*"NAME"\s*,\s*"value"\s*:\s*STRING"#,
        ),
        (Parameter, r#"(?:^|[?&#;"])NAME=([^\s"'`&<>\\#;(){}]+)"#),
        // A part of a multipart form, after any more headers.
        (
            Field,
            r#"; name="NAME"\r?\n(?:[^\r\n]+\r?\n){0,3}\r?\n([^\r\n]+)"#,
        ),
        (Field, r#"<textarea\s[^<>]*?name=["']?NAME[^<>]*>([^<]+)"#),
        (
            Element,
            r"<(?:[A-Za-z0-9]+:)?NAME(?:\s[^<>]*)?>\s*(?:<!\[CDATA\[)?([^<]+?)(?:\]\]>)?\s*</",
        ),
        (
            Beside,
            r#"NAME(?:["']?\s*(?:=>|[:=])|["']\s*,\s*["']|";s:\d+:)\s*["']?BARE"#,
        ),
        (Beside, r#"\sid=["']?NAME[^<>]*>\s*BARE\s*<"#),
    ];
    patterns
        .map(|(notation, pattern)| (notation, compile(pattern)))
        .into()
});

pub(super) fn find_all(text: &str) -> impl Iterator<Item = NamedValue<'_>> {
    let matches = PATTERNS.iter().flat_map(move |(notation, pattern)| {
        let matches = pattern.captures_iter(text);
        matches.filter_map(move |groups| after_its_name(text, *notation, &groups))
    });
    matches
        .chain(before_its_name(text))
        .chain(nested(text))
        .chain(session_ids(text))
        .chain(in_tags(text))
        .chain(url_passwords(text))
}

fn after_its_name<'a>(
    text: &'a str,
    notation: Notation,
    groups: &Captures<'a>,
) -> Option<NamedValue<'a>> {
    let (name, value) = (groups.name("name")?, groups.iter().flatten().last()?);
    Some(NamedValue {
        notation,
        name: name.as_str(),
        label: &text[name.start()..value.start()],
        value: value.as_str(),
    })
}

/// `{"value": "…", "name": "api_key"}`.
fn before_its_name(text: &str) -> impl Iterator<Item = NamedValue<'_>> {
    static PAIR: LazyLock<Regex> =
        LazyLock::new(|| compile(r#""value"\s*:\s*"BARE"\s*,\s*"(?:name|key)"\s*:\s*"NAME""#));
    PAIR.captures_iter(text).map(|groups| {
        let (_, [value, name]) = groups.extract();
        NamedValue {
            notation: Notation::Beside,
            name,
            label: "",
            value,
        }
    })
}

/// The strings in `"tokens": {"access": "…"}` and `"api_keys": [{"value": "…"}]`.
fn nested(text: &str) -> impl Iterator<Item = NamedValue<'_>> {
    static CONTAINER: LazyLock<Regex> =
        LazyLock::new(|| compile(r#"NAME"\s*:\s*(?:\[\s*\{|\[|\{)([^\[\]{}]*)"#));
    CONTAINER.captures_iter(text).flat_map(|groups| {
        let (_, [name, inside]) = groups.extract();
        let strings = inside.split('"').skip(1).step_by(2);
        strings.map(move |value| NamedValue {
            notation: Notation::Nested,
            name,
            label: "",
            value,
        })
    })
}

/// The id in `"session": {"user": {…}, "id": "…"}`, which `nested` stops short of.
fn session_ids(text: &str) -> impl Iterator<Item = NamedValue<'_>> {
    static SESSION: LazyLock<Regex> =
        LazyLock::new(|| compile(r#""session"\s*:\s*\{(?:[^{}]|\{[^{}]*\})*?"id"\s*:\s*"BARE""#));
    SESSION.captures_iter(text).map(|groups| NamedValue {
        notation: Notation::Nested,
        name: "session",
        label: "",
        value: groups.extract::<1>().1[0],
    })
}

/// The fields and meta tags of a page, whose attributes come in any order.
fn in_tags(text: &str) -> impl Iterator<Item = NamedValue<'_>> {
    // A quoted attribute may hold a `>`.
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| compile(r#"(?i)<(?:input|meta)\s(?:=\s*"[^"]*"|[^<>])*>"#));
    static NAME_ATTRIBUTE: LazyLock<Regex> =
        LazyLock::new(|| compile(r#"\s(?i-u:name)\s*=\s*["']?NAME"#));
    static ID_OR_TYPE: LazyLock<Regex> =
        LazyLock::new(|| compile(r#"\s(?i-u:id|type)\s*=\s*["']?NAME"#));
    static VALUE_ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
        compile(r#"\s(?i-u:value|content)\s*=\s*(?:"([^"]+)"|'([^']+)'|([^\s"'>]+))"#)
    });
    TAG.find_iter(text).filter_map(|tag| {
        let tag = tag.as_str();
        let name_in = |attribute: &Regex| attribute.captures(tag)?.name("name");
        let (notation, name) = match name_in(&NAME_ATTRIBUTE) {
            Some(name) => (Notation::Field, name),
            None => (Notation::Beside, name_in(&ID_OR_TYPE)?),
        };
        let value = VALUE_ATTRIBUTE.captures(tag)?.iter().flatten().last()?;
        Some(NamedValue {
            notation,
            name: name.as_str(),
            label: &tag[..value.start()],
            value: value.as_str(),
        })
    })
}

fn url_passwords(text: &str) -> impl Iterator<Item = NamedValue<'_>> {
    static USER_INFO: LazyLock<Regex> =
        LazyLock::new(|| compile(r#"(://[^\s/?#:@"'<>\\]*:)([^\s/?#@"'<>\\]+)@"#));
    USER_INFO.captures_iter(text).map(|groups| {
        let (_, [label, value]) = groups.extract();
        NamedValue {
            notation: Notation::UserInfo,
            name: "password",
            label,
            value,
        }
    })
}

/// The text with one layer of JSON, HTML and percent escapes undone, if that could bring a name and its value to light.
pub(super) fn unescaped(text: &str) -> Option<String> {
    static ESCAPED_SYNTAX: LazyLock<Regex> = LazyLock::new(|| {
        compile(r#"(?i-u)\\["/]|\\u002[26]|&quot;|&#0?3[49];|&#x2[27];|%(?:25)*(?:22|3D|2F)"#)
    });
    static JSON_ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| compile(r#"\\(?:["\\/]|u00[2-7][0-9A-Fa-f])"#));
    if !ESCAPED_SYNTAX.is_match(text) {
        return None;
    }
    let json = JSON_ESCAPE.replace_all(text, |escape: &Captures<'_>| {
        serde_json::from_str::<String>(&format!("\"{}\"", &escape[0])).unwrap_or_default()
    });
    let html = htmlize::unescape_attribute(json);
    Some(percent_decode_str(&html).decode_utf8_lossy().into_owned())
}
