//! Deciding whether a named value in an import is a secret.
//!
//! A secret that is missed leaks. An ordinary value that is scrubbed everywhere damages pages, and may move a check. So
//! the less a name says, the more its value must look like a key.

use percent_encoding::percent_decode_str;

use super::named_values::{NamedValue, Notation};
use crate::cassette::secrets::{
    is_a_setting, is_address, is_secret_name, looks_like_token, looks_random, words_of,
};

/// Who wrote the text that a value stands in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Author {
    /// A URL, in the request or in a header.
    Url,
    /// The URL of a step in signing in, where `code` is no coupon.
    SignInUrl,
    /// What the user sent. A password there is one whatever it looks like.
    Posted,
    /// What the site sent, where `"password": "Passwort"` is a label.
    Answered,
    /// A script's file, where `token: "keyword"` is code.
    Script,
}

/// Where a value must be scrubbed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ScrubExtent {
    Nowhere,
    /// Only under its name, since the same text elsewhere may be ordinary.
    InPlace,
    Everywhere,
}

pub(super) fn extent_of(found: &NamedValue<'_>, author: Author) -> ScrubExtent {
    let NamedValue { name, value, .. } = *found;
    if value.len() < 4 || is_placeholder(value) {
        ScrubExtent::Nowhere
    } else if found.notation == Notation::Beside {
        of_value_beside_name(found, author)
    } else if author == Author::Posted && names_a_password(name) {
        ScrubExtent::Everywhere
    } else if is_link(value) {
        ScrubExtent::Nowhere
    } else if found.notation == Notation::Nested {
        let holds_keys = names_a_credential(name.trim_end_matches('s'))
            || ["auth", "session", "credentials"].contains(&name);
        let holds_codes = ["recoverycodes", "backupcodes"].contains(&&*words_of(name).concat());
        everywhere_if((holds_keys && looks_random(value)) || (holds_codes && is_opaque(value)))
    } else if found.notation == Notation::Parameter && names_a_private_link(name) {
        everywhere_if(looks_like_token(value))
    } else if names_a_credential(name) {
        of_credential(found, author)
    } else if ["code", "state", "ticket", "RelayState"].contains(&name) {
        of_sign_in_code(found, author)
    } else if found.notation != Notation::Element && may_name_a_secret(name) {
        of_possible_secret(found, author)
    } else {
        ScrubExtent::Nowhere
    }
}

fn everywhere_if(is_secret: bool) -> ScrubExtent {
    if is_secret {
        ScrubExtent::Everywhere
    } else {
        ScrubExtent::Nowhere
    }
}

/// A script has names beside names everywhere, and so has a script in a page, as in `token:a.b2.C3`.
fn of_value_beside_name(found: &NamedValue<'_>, author: Author) -> ScrubExtent {
    let is_key = |part: &str| looks_random(part) && looks_like_token(part);
    let is_named = names_a_credential(found.name) || found.name == "sid";
    everywhere_if(
        author != Author::Script
            && is_named
            && !is_link(found.value)
            && found.value.split('.').any(is_key),
    )
}

fn of_credential(found: &NamedValue<'_>, author: Author) -> ScrubExtent {
    let value = found.value;
    let is_capitalised_word =
        value.starts_with(char::is_uppercase) && value.chars().skip(1).all(char::is_lowercase);
    match author {
        // `token=e.next2` is an assignment.
        Author::Script if found.notation == Notation::Parameter => {
            everywhere_if(looks_like_token(value))
        }
        _ if is_opaque(value) => ScrubExtent::Everywhere,
        Author::Posted if value.len() >= 8 => ScrubExtent::Everywhere,
        Author::Script => ScrubExtent::Nowhere,
        Author::Answered if is_capitalised_word => ScrubExtent::Nowhere,
        _ if value.contains(' ') => ScrubExtent::Nowhere,
        _ => ScrubExtent::InPlace,
    }
}

/// OAuth's `code` and `state` share their names with coupons, article numbers and regions.
fn of_sign_in_code(found: &NamedValue<'_>, author: Author) -> ScrubExtent {
    let value = found.value;
    let is_handed_over = matches!(found.notation, Notation::Parameter | Notation::Field);
    match author {
        _ if !is_opaque(value) => ScrubExtent::Nowhere,
        Author::SignInUrl => ScrubExtent::Everywhere,
        Author::Url | Author::Posted if value.len() >= 16 => ScrubExtent::Everywhere,
        Author::Url if value.contains(char::is_lowercase) => ScrubExtent::InPlace,
        _ => everywhere_if(is_handed_over && looks_random(value)),
    }
}

fn of_possible_secret(found: &NamedValue<'_>, author: Author) -> ScrubExtent {
    let NamedValue { name, value, .. } = *found;
    match author {
        _ if found.notation != Notation::Parameter => everywhere_if(looks_random(value)),
        _ if looks_like_token(value) => ScrubExtent::Everywhere,
        Author::Answered | Author::Script => ScrubExtent::Nowhere,
        // A key is as often the slug of a list or a sort order.
        _ if name == "key" && is_opaque(value) => ScrubExtent::InPlace,
        _ => everywhere_if(is_opaque(value)),
    }
}

/// PrestaShop names each page's URL by its subject, such as `password`. A secret inside a link is found by its own name.
fn is_link(value: &str) -> bool {
    let plain = percent_decode_str(value)
        .decode_utf8_lossy()
        .replace('\\', "");
    plain.contains("://") || is_address(&plain) || (plain.starts_with('/') && plain.contains('?'))
}

/// Whether a value is more than a word or a short number.
fn is_opaque(value: &str) -> bool {
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    value.len() >= 8
        && !value.contains(' ')
        && (has_digit || value.len() >= 28 || looks_like_token(value))
}

/// Whether it only stands where a secret would: in a manual, a template, a schema or an option.
fn is_placeholder(value: &str) -> bool {
    const WORDS: &str = "true false null none undefined string bearer basic token secret password \
        current-password new-password apikey api_key required optional example redacted";
    let lower = value.to_ascii_lowercase();
    let starts = [
        "your_", "your-", "${", "{{", "<your", "&lt;", "****", "xxxx",
    ];
    WORDS.split(' ').any(|word| word == lower)
        || starts.iter().any(|start| lower.starts_with(start))
}

/// Whether a name leaves no doubt. `token_type` and `key` do.
fn names_a_credential(name: &str) -> bool {
    const ENDINGS: &str = "token secret password passwd passphrase pwd apikey accesskey secretkey privatekey \
        sessionkey sessionid jwt assertion samlresponse samlrequest samlart wresult verifier otp authorization \
        wpnonce authcode authorizationcode devicecode oobcode resetcode verificationcode";
    let letters = words_of(name).concat();
    letters == "pass" || ENDINGS.split(' ').any(|ending| letters.ends_with(ending))
}

fn may_name_a_secret(name: &str) -> bool {
    is_secret_name(name)
        || ["hmac", "bearer", "refresh", "access"].contains(&name)
        || words_of(name).last().is_some_and(|word| word == "key")
}

/// A parameter such as `invite` or `_vercel_share`, whose value lets its holder in.
fn names_a_private_link(name: &str) -> bool {
    const ENDINGS: [&str; 5] = ["invite", "invitation", "magic", "preview", "share"];
    (words_of(name).last()).is_some_and(|word| ENDINGS.contains(&word.as_str()))
}

/// A URL parameter that often holds the key of a link, such as Shopify's `_bt`. In a script these names mean nothing.
pub(super) fn names_a_link_key(name: &str) -> bool {
    ["t", "tk", "k", "h", "hash", "_bt"].contains(&name)
}

/// The field of a sign-in form, such as `pw`, `password1`, `user[password_confirmation]` or `Passwort`.
pub(super) fn names_a_password(name: &str) -> bool {
    const PARTS: [&str; 8] = [
        "passw",
        "passcode",
        "passphrase",
        "motdepasse",
        "kennwort",
        "contrase",
        "senha",
        "wachtwoord",
    ];
    let words = words_of(name);
    let letters = words.concat();
    let is_short_form =
        |last: &String| ["pass", "pw", "pwd", "psw", "pin"].contains(&last.as_str());
    (PARTS.iter().any(|part| letters.contains(part)) || words.last().is_some_and(is_short_form))
        && !is_a_setting(name)
}
