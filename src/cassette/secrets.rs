//! Telling secrets from ordinary text.

use url::Url;

use crate::formats::has_word;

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
    let lower = name.to_ascii_lowercase();
    let suggests_one = PARTS.iter().any(|part| lower.contains(part)) || has_word(name, &WORDS);
    suggests_one && !is_a_setting(name)
}

/// Whether a name such as `token_type` or `session_lang` is only about a secret. Its value is ordinary text.
pub(super) fn is_a_setting(name: &str) -> bool {
    const ENDINGS: &str = "type mode lang language locale currency country region theme host domain method count \
        version status policy provider scope time timestamp expires expiry length strength";
    let words = words_of(name);
    words
        .last()
        .is_some_and(|last| ENDINGS.split(' ').any(|ending| ending == last))
}

/// The words of a name in lower case: `user[newPassword2]` has `user`, `new` and `password`.
pub(super) fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(name.len());
    let mut previous = ' ';
    for c in name.chars() {
        if c.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_ascii_alphabetic() { c } else { ' ' });
        previous = c;
    }
    let words = spaced.split_whitespace();
    words.map(str::to_ascii_lowercase).collect()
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
                is_secret_name(name)
                    || (has_word(name, &["hash", "preview", "share"]) && is_opaque(value))
                    || looks_random(value)
                    || looks_like_token(name)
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
        && !is_camel_case(text)
        && (is_one_long_run || (text.len() >= 12 && !text.contains([' ', ':']) && is_jumbled(text)))
}

/// Whether it is words that are run together, as in `myWebSiteApp`. Random letters change case more often.
fn is_camel_case(text: &str) -> bool {
    let words = words_of(text);
    let is_word = |word: &String| word.len() >= 2 && word.contains(['a', 'e', 'i', 'o', 'u', 'y']);
    text.bytes().all(|byte| byte.is_ascii_alphabetic())
        && (2..=text.len() / 3).contains(&words.len())
        && words.iter().all(is_word)
        && !text
            .as_bytes()
            .windows(2)
            .any(|pair| pair.iter().all(u8::is_ascii_uppercase))
}

/// Whether it could be a key, where its place says that one is expected.
fn is_opaque(text: &str) -> bool {
    text.len() >= 8
        && !text.contains('%')
        && text.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
}

/// Whether it is one long run of digits or capitals, as the name of a file is not.
fn is_long_code(text: &str) -> bool {
    text.len() >= 12
        && (text.bytes()).all(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase())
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
    let segments: Vec<&str> = url.path().split('/').collect();
    let secrets = (1..segments.len()).filter_map(|at| {
        let (folder, segment) = (segments[at - 1], segments[at]);
        let is_extension =
            |end: &str| end.len() <= 5 && end.bytes().all(|byte| byte.is_ascii_lowercase());
        let mut stem = segment;
        while let Some((rest, _)) = stem.rsplit_once('.').filter(|(_, end)| is_extension(end)) {
            stem = rest;
        }
        // Django and Laravel put the user's id first, as in `/reset/MQ/KEY`.
        let is_after_an_id = at >= 2
            && announces_a_key(segments[at - 2])
            && has_word(
                segments[at - 2],
                &["reset", "verify", "confirm", "activate"],
            );
        let is_a_feeds_key = rule == PathRule::AnyKey && has_word(folder, &["feed", "feeds"]);
        let is_longer_than_a_word =
            stem.len() >= 16 && stem.bytes().all(|byte| byte.is_ascii_lowercase());
        if (announces_a_key(folder)
            && (is_opaque(stem) || looks_like_token(stem) || is_longer_than_a_word))
            || (is_after_an_id && looks_random(stem))
            || (is_a_feeds_key && is_long_code(stem))
        {
            return Some(stem);
        }
        // A name may be put before the key, as in `google-KEY.xml`.
        let mut parts = std::iter::once(stem).chain(stem.split(['-', '_']));
        parts.find(|part| rule == PathRule::AnyKey && looks_like_token(part))
    });
    secrets.collect()
}

/// Whether a folder's name says that a key follows. `reset-password` does, and `key-rings` doesn't.
fn announces_a_key(folder: &str) -> bool {
    const LABELS: &str = "preview previews share private draft invite invitation reset magic unlisted token secret \
        key password verify confirm activate unsubscribe";
    const COMPANIONS: &str = "access accept account api auth confirmation email feed forgot link links login new \
        page post site url user";
    let is_in = |list: &str, word: &str| list.split_whitespace().any(|own| own == word);
    let words = words_of(folder);
    words.iter().any(|word| is_in(LABELS, word))
        && (words.iter()).all(|word| is_in(LABELS, word) || is_in(COMPANIONS, word))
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

#[cfg(test)]
mod tests {
    use super::*;

    fn in_path(path: &str) -> Vec<String> {
        let url = format!("https://tea.example{path}").parse().unwrap();
        let segments = secret_segments(&url, PathRule::AnyKey);
        segments.into_iter().map(str::to_owned).collect()
    }

    #[test]
    fn a_key_in_a_path_is_known_by_its_folder_or_its_looks() {
        for (path, key) in [
            ("/preview/tok-4711/", "tok-4711"),
            ("/preview/clzcneajnyndbtty/", "clzcneajnyndbtty"),
            ("/reset-password/Abcdefgh", "Abcdefgh"),
            ("/feeds/google-k3J9xQ2mZ8pL.xml.gz", "google-k3J9xQ2mZ8pL"),
            ("/kJxQmZpLvBnWrT/", "kJxQmZpLvBnWrT"),
            ("/feeds/069584830401198036.xml", "069584830401198036"),
        ] {
            assert_eq!(in_path(path), [key]);
        }
    }

    #[test]
    fn an_ordinary_path_has_none() {
        for path in [
            "/key-rings/Leather-01",
            "/secret-garden/tea-100g-tin",
            "/private-label/Assam-2026",
            "/myWebSiteApp/",
            "/preview/about/",
            "/feeds/google-2026.xml",
        ] {
            assert_eq!(in_path(path), [""; 0], "{path}");
        }
    }
}
