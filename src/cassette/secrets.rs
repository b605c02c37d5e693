//! Telling secrets from ordinary text: the table of names, and what a key looks like.

use percent_encoding::percent_decode_str;
use url::Url;

use crate::formats::has_word;

/// What stands in a cassette where a secret stood.
pub(crate) const PLACEHOLDER: &str = "REDACTED";

/// A cassette says which finder has scrubbed it, and an older one is scrubbed again as it is read. Raise this when the
/// finder learns more, or a baseline would differ from a new recording by what it has learnt.
pub(super) const FINDER_VERSION: u32 = 2;

/// What a name says about its value. The less it says, the more the value must look like a key.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum NameKind {
    /// A person chose the value, so it may look like anything.
    Password,
    Credential,
    /// Whoever holds the value can read and change a cart or an order.
    Basket,
    /// As often an id or a slug.
    Possible,
    /// It means a key only in a link or a form. In JSON, `code` and `state` are an article and a region.
    InLinks,
}

/// How names end. The first row that fits counts, and `_` stands for any break between words, or none.
#[rustfmt::skip]
pub(super) const NAMES: [(NameKind, &str); 5] = [
    (NameKind::Password, "password password_confirmation passwd passwort passcode passphrase pass pw pwd psw pin \
        mot_de_passe kennwort contrasena senha wachtwoord cvv cvc"),
    (NameKind::Credential, "token secret api_key access_key secret_key private_key session_key sess_key form_key \
        session_id sess_id csrf xsrf wp_nonce jwt authorization signature sig hmac assertion verifier otp \
        saml_response saml_request saml_art wresult auth_code authorization_code device_code oob_code reset_code \
        verification_code recovery_code backup_code"),
    (NameKind::Basket, "order_key cart_key cart_id cart_uuid basket_key basket_id basket_uuid checkout_key \
        checkout_id checkout_uuid quote_id"),
    (NameKind::Possible, "key auth sid sess session credential bypass bearer refresh access"),
    (NameKind::InLinks, "code state relay_state ticket invite invitation magic preview share hash t tk k h s bt"),
];

/// How the names end that are only about a secret, such as `token_type`, or that hold a key which opens nothing.
const HARMLESS_NAMES: &str = "type mode lang language locale currency country region theme host domain method count \
    version status policy provider scope time timestamp expires expiry length strength public_key publishable_key \
    site_key cache_key surrogate_key idempotency_key";

/// A name in lower case, such as `user_new_password` for `user[newPassword2]`.
struct Name {
    words: Vec<String>,
    letters: String,
}

impl Name {
    fn new(name: &str) -> Self {
        let words = words_of(name);
        let letters = words.concat();
        Self { words, letters }
    }

    /// A short ending must be a word of its own, since `compass` is no password.
    fn ends_with(&self, ending: &str) -> bool {
        if ending.len() <= 4 {
            return self.words.last().is_some_and(|last| last == ending);
        }
        let mut letters = self.letters.bytes().rev();
        let mut wanted = ending.bytes().rev().filter(|byte| *byte != b'_');
        wanted.all(|byte| letters.next() == Some(byte))
    }

    fn is_harmless(&self) -> bool {
        HARMLESS_NAMES.split(' ').any(|end| self.ends_with(end))
    }

    /// Whether a secret is named anywhere in it, as in `token_value` or `PHPSESSID`.
    fn mentions_a_secret(&self) -> bool {
        const PARTS: &str = "token secret passw session sessid csrf xsrf apikey authoriz credential signature bypass jwt";
        const WORDS: [&str; 8] = ["key", "auth", "sid", "sig", "sess", "ssess", "pwd", "otp"];
        PARTS.split(' ').any(|part| self.letters.contains(part))
            || self.words.iter().any(|word| WORDS.contains(&word.as_str()))
    }

    fn kind(&self) -> Option<NameKind> {
        let fits = |kind: NameKind, ending: &str| match kind {
            // `product_code` and `w_h` are no keys.
            NameKind::InLinks if ending.len() <= 5 && ending != "share" => self.letters == ending,
            _ => self.ends_with(ending),
        };
        let mut rows = NAMES.into_iter();
        let row = rows.find(|(kind, endings)| endings.split(' ').any(|end| fits(*kind, end)));
        let mentioned = || self.mentions_a_secret().then_some(NameKind::Possible);
        let kind = row.map(|(kind, _)| kind).or_else(mentioned);
        kind.filter(|_| !self.is_harmless())
    }
}

pub(super) fn kind_of(name: &str) -> Option<NameKind> {
    Name::new(name).kind()
}

/// Whether the name of a header, cookie or parameter says that its value is a secret.
pub(crate) fn is_secret_name(name: &str) -> bool {
    let name = Name::new(name);
    match name.kind() {
        Some(NameKind::Password | NameKind::Credential) => true,
        Some(_) => name.mentions_a_secret(),
        None => false,
    }
}

/// Whether the value that a command gives to a variable or a flag is a secret.
pub(crate) fn is_secret_setting(name: &str, value: &str) -> bool {
    let is_plain = value.starts_with(['.', '~']) || is_address(value) || is_placeholder(value);
    let is_credential = matches!(
        kind_of(name),
        Some(NameKind::Password | NameKind::Credential)
    );
    let is_key = looks_random(value) || (is_secret_name(name) && is_opaque(value));
    (is_credential && !value.is_empty()) || (is_key && !is_plain)
}

/// Whether a link with this parameter is made for one visitor to do one thing. Scrubbing never changes the answer, so
/// a replay follows the links that the recording did.
pub(crate) fn is_token_parameter(name: &str, value: &str) -> bool {
    let is_key = || value.contains(PLACEHOLDER) || looks_like_token(value);
    match kind_of(name) {
        Some(NameKind::Password | NameKind::Credential) => true,
        _ if name.to_ascii_lowercase().contains("nonce") => true,
        _ => has_word(name, &["key", "code", "hash", "auth", "token"]) && is_key(),
    }
}

/// The words of a name in lower case: `user[newPassword2]` has `user`, `new` and `password`.
fn words_of(name: &str) -> Vec<String> {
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

/// Whether it is a key, and not a word or a slug. A long run of letters and digits is one even if by chance it is
/// not jumbled.
pub(super) fn looks_like_token(text: &str) -> bool {
    let is_long_run = |run: &str| {
        let has_letter = run.contains(|c: char| c.is_ascii_alphabetic());
        run.len() >= 16 && has_letter && !is_words(run)
    };
    // Words beyond ASCII are escaped into what looks jumbled.
    let is_ascii = || percent_decode_str(text).all(|byte| byte.is_ascii());
    let mut runs = text.split(|c: char| !c.is_ascii_alphanumeric());
    text.len() >= 12
        && !text.contains(' ')
        && (runs.any(is_long_run) || (is_jumbled(text) && !is_words(text) && !text.contains(':')))
        && is_ascii()
}

/// Whether it is words, apart or run together, with a number at most: `myWebSiteApp`, `API_KEY` or `oauth2Settings`.
/// Random letters change case more often, and have fewer vowels.
pub(super) fn is_words(text: &str) -> bool {
    let numbers = text.split(|c: char| !c.is_ascii_digit());
    let words = words_of(text);
    let letters: usize = words.iter().map(String::len).sum();
    let vowels = text.matches(|c| "aeiouyAEIOUY".contains(c)).count();
    let is_word = |word: &String| (2..=24).contains(&word.len());
    let is_mixed_up = |run: &[u8]| {
        run[0].is_ascii_uppercase() && run[1].is_ascii_uppercase() && run[2].is_ascii_lowercase()
    };
    numbers.filter(|digits| !digits.is_empty()).count() <= 1
        && words.iter().all(is_word)
        && letters >= words.len() * 3
        && vowels * 4 >= letters
        && !text.as_bytes().windows(3).any(is_mixed_up)
}

/// Whether it could be a key, where its place says that one is expected.
pub(super) fn is_opaque(text: &str) -> bool {
    let has_digit = text.contains(|c: char| c.is_ascii_digit());
    text.len() >= 8 && text.is_ascii() && !text.contains(' ') && (has_digit || !is_words(text))
}

/// Whether it only stands where a secret would: in a manual, a template, a schema or a scrubbed cassette.
pub(super) fn is_placeholder(value: &str) -> bool {
    const MARKS: &str = "xxxx XXXX **** ... … ${ {{ EXAMPLE";
    const WORDS: &str = "your my example sample placeholder insert replace here dummy changeme";
    const WHOLE: &str = "true false null none undefined string required optional hidden secret password \
        current-password new-password";
    let rest = value.replace(PLACEHOLDER, "");
    let is_variable = value.starts_with(['$', '%', '{', '<', '[', ':'])
        || (value.contains('_') && !value.contains(char::is_lowercase));
    let is_described =
        || (words_of(value).iter()).any(|own| WORDS.split(' ').any(|word| word == own));
    MARKS.split(' ').any(|mark| rest.contains(mark))
        || WHOLE
            .split(' ')
            .any(|word| word.eq_ignore_ascii_case(value))
        || (!looks_like_token(&rest) && (rest != value || is_variable || is_described()))
}

/// The `name=value` pairs that hold a secret in the query of a URL that the user gave, as they are written.
pub(crate) fn secret_parameters(url: &Url) -> impl Iterator<Item = &str> {
    let pairs = url.query().unwrap_or_default().split('&');
    pairs.filter(|pair| {
        match pair.split_once('=') {
            Some((name, value)) => {
                is_secret_name(name)
                    || (has_word(name, &["hash", "preview", "share"]) && may_be_a_key(value))
                    || looks_random(value)
                    || looks_like_token(name)
            }
            // With no name to go by, only a plain word is let through.
            None => may_be_a_key(pair),
        }
    })
}

/// Whether a part of a URL that the user gave is more than a plain word.
fn may_be_a_key(text: &str) -> bool {
    let is_plain = text.contains('%')
        || !text.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase());
    looks_like_token(text) || (text.len() >= 8 && !is_plain)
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
    keys_in_path(url.path(), rule)
}

pub(super) fn keys_in_path(path: &str, rule: PathRule) -> Vec<&str> {
    let segments: Vec<&str> = path.split('/').collect();
    let secrets = (1..segments.len()).filter_map(|at| {
        let folder = segments[at - 1];
        let segment = segments[at];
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
        if (announces_a_key(folder) && (may_be_a_key(stem) || is_longer_than_a_word))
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

/// The words of the folders that a key follows.
pub(super) const KEY_FOLDERS: &str = "preview previews share private draft invite invitation reset magic unlisted \
    token secret key password verify confirm activate unsubscribe";

/// Whether a folder's name says that a key follows. `reset-password` does, and `key-rings` doesn't.
fn announces_a_key(folder: &str) -> bool {
    const COMPANIONS: &str = "access accept account api auth confirmation email feed forgot link links login new \
        page post site url user";
    let is_in = |list: &str, word: &str| list.split_whitespace().any(|own| own == word);
    let words = words_of(folder);
    words.iter().any(|word| is_in(KEY_FOLDERS, word))
        && (words.iter()).all(|word| is_in(KEY_FOLDERS, word) || is_in(COMPANIONS, word))
}

/// Whether a value is a page's URL or path, such as a cookie keeps to return to after a sign-in.
pub(super) fn is_address(value: &str) -> bool {
    let value = percent_decode_str(value).decode_utf8_lossy();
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
    const COMMON: &str = "password username anonymous undefined disabled accepted production development internal \
        customer checkout required redacted security unsigned";
    if value.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return value.len() >= 8
            && !COMMON
                .split(' ')
                .any(|word| word.eq_ignore_ascii_case(value));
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
