//! The secrets that need no name, since their shape gives them away.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::SecretPlace::{self, BasketKey, KnownShape, WebToken};
use super::pattern::compile;
use crate::cassette::secrets::{is_opaque, is_placeholder, looks_like_token};
use crate::formats::{Span, has_word};

/// Keys that start in a known way.
pub(super) struct Shape {
    pub place: SecretPlace,
    /// Separated by commas.
    pub prefixes: &'static str,
    /// What the rest has besides letters and digits.
    pub marks: &'static str,
    len: RangeInclusive<usize>,
    pub prefix: Prefix,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Prefix {
    /// Only keys start so.
    Telling,
    /// Ordinary names start so too, so the rest must look random.
    Common,
    /// It is no part of the key, and stays. The key must look random.
    Label,
}

const fn shape(
    place: SecretPlace,
    prefix: Prefix,
    marks: &'static str,
    len: RangeInclusive<usize>,
    prefixes: &'static str,
) -> Shape {
    Shape {
        place,
        prefixes,
        marks,
        len,
        prefix,
    }
}

/// The vendors' prefixes and lengths agree with the rules of Gitleaks 8, where it has one.
#[rustfmt::skip]
pub(super) static SHAPES: [Shape; 12] = {
    use Prefix::{Common, Label, Telling};
    const ANY: usize = usize::MAX;
    [
        shape(WebToken, Telling, "._-", 20..=ANY, "eyJ"),
        shape(KnownShape, Telling, "_-", 10..=ANY,
            "sk_live_,sk_test_,sk_prod_,rk_live_,rk_test_,rk_prod_,whsec_,sq0atp-,sq0csp-,FLWSECK-,FLWSECK_TEST-,\
             shpat_,shpss_,shpca_,shppa_,shippo_live_,shippo_test_,duffel_live_,duffel_test_,\
             ghp_,gho_,ghu_,ghs_,ghr_,github_pat_,gldt-,glft-,glptt-,gloas-,glcbt-,glimt-,glagent-,glsoat-,glffct-,\
             xoxa-,xoxb-,xoxe-,xoxo-,xoxp-,xoxr-,xoxs-,xapp-1-,sk-ant-,sk-proj-,sk-svcacct-,sk-admin-,sk-or-v1-,\
             GOCSPX-,dop_v1_,doo_v1_,dor_v1_,HRKU-,pscale_tkn_,pscale_pw_,pscale_oauth_,sb_secret_,dckr_pat_,\
             pypi-AgE,CLOJARS_,lin_api_,PMAK-,xkeysib-,sntryu_,glsa_,AGE-SECRET-KEY-1"),
        shape(KnownShape, Telling, "._-", 20..=ANY, "glpat-,glrt-,ya29.,dp.pt.,dp.st.,dt0c01.,ATATT3"),
        shape(KnownShape, Telling, "+/=_", 32..=ANY, "ops_eyJ,sntrys_,glc_,fm2_,bedrock-api-key-"),
        shape(KnownShape, Telling, "", 16..=16, "AKIA,ASIA,ABIA,ACCA"),
        shape(KnownShape, Telling, "_-", 35..=35, "AIza"),
        shape(KnownShape, Common, "", 30..=ANY,
            "sk-,hf_,api_org_,gsk_,xai-,pplx-,r8_,npm_,rubygems_,ntn_,secret_,sbp_,nfp_,pul-,pnu_,rdme_,sgp_,p8e-,\
             dapi,AKCp,EZAK,EZTK"),
        shape(KnownShape, Common, "._-", 40..=ANY, "SG.,hvs.,hvb.,fo1_,figd_"),
        shape(KnownShape, Label, "._~+/=|-", 12..=ANY, "Bearer ,Basic ,AccountKey="),
        shape(KnownShape, Label, "/:_-", 32..=ANY,
            "hooks.slack.com/services/,hooks.slack.com/workflows/,discord.com/api/webhooks/,api.telegram.org/bot"),
        shape(BasketKey, Label, "_-", 16..=ANY,
            "/checkouts/,/checkouts/c/,/checkouts/cn/,/checkouts/co/,/cart/c/,\"quoteData\":{\"entity_id\":\""),
        shape(BasketKey, Telling, "", 8..=ANY, "wc_order_"),
    ]
};

impl Shape {
    /// Whether what follows the prefix makes it a key.
    pub fn fits(&self, rest: &str) -> bool {
        let is_key = match self.prefix {
            Prefix::Telling => is_opaque(rest),
            Prefix::Common | Prefix::Label => looks_like_token(rest),
        };
        // Any JSON in base64 starts as a web token does.
        let has_its_parts = self.place != WebToken || rest.contains('.');
        self.len.contains(&rest.len()) && is_key && has_its_parts && !is_placeholder(rest)
    }
}

/// The lines of the private key in PEM that the text starts with. They are scrubbed one by one, since each echo spells
/// their ends its own way.
pub(super) fn private_key(text: &[u8]) -> Vec<Span> {
    static BLOCK: LazyLock<Regex> = LazyLock::new(|| {
        compile(r"^-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----((?:[^-]|-[^-])*)(-----END)?")
    });
    static LINE: LazyLock<Regex> = LazyLock::new(|| compile(r"<[^<>]*>|[A-Za-z0-9+/]{4,}=*"));
    let Some(block) = BLOCK.captures(text) else {
        return Vec::new();
    };
    let inside = block.get(1).map_or(0..0, |inside| inside.range());
    let lines = LINE.find_iter(&text[inside.clone()]);
    let lines = lines.filter(|line| !line.as_bytes().starts_with(b"<"));
    let is_random = |line: &[u8]| looks_like_token(&String::from_utf8_lossy(line));
    let lines = lines.skip_while(|line| block.get(2).is_some() && !is_random(line.as_bytes()));
    // With no end to it, the key may be followed by ordinary text.
    lines
        .take_while(|line| block.get(2).is_some() || is_random(line.as_bytes()))
        .map(|line| inside.start + line.start()..inside.start + line.end())
        .collect()
}

/// The numbers of payment cards: an issuer's first digits, the right length and the right check digit.
pub(super) fn card_numbers(text: &[u8]) -> impl Iterator<Item = Span> {
    const OTHER_NUMBERS: [&str; 9] = [
        "id", "ids", "sku", "mpn", "gtin", "order", "tracking", "d", "points",
    ];
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        let sixteen = r"(?:4\d|5[1-5]|2[2-7]|35|6[0245])\d\d(?:\d{12}|(?: \d{4}){3}|(?:-\d{4}){3})";
        compile(&format!(
            r"\b(?:{sixteen}|3[47]\d\d[ -]?\d{{6}}[ -]?\d{{5}})\b"
        ))
    });
    let numbers = NUMBER.find_iter(text).map(|number| number.range());
    numbers.filter(|span| {
        let before = String::from_utf8_lossy(&text[span.start.saturating_sub(16)..span.start]);
        // A fraction, a part of a URL or of a file's name, or a row of numbers.
        let is_part_of_more = before.ends_with(['.', '/', '-', '#'])
            || matches!(&text[span.end..], [b'.' | b'-' | b'/', next, ..] if next.is_ascii_alphanumeric());
        let is_an_id = has_word(&before, &OTHER_NUMBERS) || before.contains("Id");
        !is_part_of_more && !is_an_id && has_its_check_digit(&text[span.clone()])
    })
}

/// Luhn's formula.
fn has_its_check_digit(number: &[u8]) -> bool {
    let digits = number.iter().rev().filter(|byte| byte.is_ascii_digit());
    let weighed = digits.zip([1, 2].into_iter().cycle());
    let products = weighed.map(|(digit, weight)| u32::from(digit - b'0') * weight);
    products
        .map(|product| product / 10 + product % 10)
        .sum::<u32>()
        % 10
        == 0
}
