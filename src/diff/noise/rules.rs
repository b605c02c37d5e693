//! The table of noise: each rule names a place in a page or a file where an unchanged site varies.
//!
//! A rule sees one piece of a text at a time: a tag with the words after it, a line, or a JSON member. Escaped
//! quotes have been undone, so JSON in an attribute or a script reads like any other.

use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::bytes::{Regex, RegexBuilder};

pub(super) struct NoiseRule {
    pub name: &'static str,
    /// The pattern is tried only on a piece that has one of these, which spares compiling most of them.
    cues: &'static [&'static str],
    /// Its groups are the place. Case plays no part.
    pattern: &'static str,
    pub extent: Extent,
    /// With one of these just before it, the place holds content after all.
    pub unless: &'static [&'static str],
    regex: OnceLock<Regex>,
}

/// How much of a place is noise.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    All,
    /// All of it, if it is spelled like a hash and not like a word.
    Hash,
    WordsWithDigits,
    RandomWords,
    /// The order of its items.
    Order,
}

const fn rule(
    name: &'static str,
    cues: &'static [&'static str],
    extent: Extent,
    pattern: &'static str,
    unless: &'static [&'static str],
) -> NoiseRule {
    NoiseRule {
        name,
        cues,
        pattern,
        extent,
        unless,
        regex: OnceLock::new(),
    }
}

impl NoiseRule {
    pub fn regex(&self) -> &Regex {
        self.regex.get_or_init(|| {
            let mut builder = RegexBuilder::new(self.pattern);
            let built = builder.unicode(false).case_insensitive(true).build();
            built.unwrap_or_else(|fault| {
                unreachable!("a test compiles the rule {}: {fault}", self.name)
            })
        })
    }
}

/// The rules that have a cue in a text in lower case, in the table's order.
pub(super) fn cued_by(lower: &str) -> impl Iterator<Item = &'static NoiseRule> {
    static CUES: LazyLock<(AhoCorasick, Vec<usize>)> = LazyLock::new(|| {
        let rows = RULES.iter().enumerate();
        let cues = rows.flat_map(|(row, rule)| rule.cues.iter().map(move |cue| (cue, row)));
        let (cues, rows): (Vec<&&str>, Vec<usize>) = cues.unzip();
        let automaton = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::DFA))
            .build(cues);
        (automaton.expect("the cues are few and short"), rows)
    });
    let (automaton, rows) = &*CUES;
    let mut is_cued = [false; RULES.len()];
    for found in automaton.find_overlapping_iter(lower) {
        is_cued[rows[found.pattern()]] = true;
    }
    RULES
        .iter()
        .zip(is_cued)
        .filter_map(|(rule, is_cued)| is_cued.then_some(rule))
}

/// What names a product, and so is content however random it looks.
const PRODUCT_CODES: &[&str] = &[
    "sku",
    "gtin",
    "mpn",
    "isbn",
    "asin",
    "productid",
    "product_id",
    "model",
    "serial",
];
const ASSETS: &[&str] = &[".js", ".mjs", ".css", ".woff"];
const IMAGES: &[&str] = &[".png", ".jpg", ".jpeg", ".svg", ".webp", ".avif", ".ico"];

#[rustfmt::skip]
static RULES: [NoiseRule; 25] = {
    use Extent::{All, Hash, Order, RandomWords, WordsWithDigits};
    [
        rule("nonce", &["nonce"], All, r#"'nonce-([^']*)|nonce"?\s*(?:=\s*["']?|:\s*["'])([^"'&<>\s]*)"#, &[]),
        rule("token", &["token", "srf", "form_key", "sesskey", "integrity", "uenc"], All,
            r#"(?:token|[cx]srf|form_key|sesskey|integrity|uenc)(?:[-_]?(?:value|id|key|hash))?["']?\s*(?:=\s*["']?|:\s*["'])([^"'&<>\s]*)|/(?:form_key|uenc)/([^/"]*)"#, &[]),
        rule("token field", &["<input", "<meta"], All,
            r#"^<(?:input|meta)\b(?:[^>]*?\b(?:name|id)=["']?[\w:-]*(?:token|nonce|[cx]srf|form_key|sesskey|viewstate|time.?stamp|request.?id|trace|baggage|session)[^>]*?\b(?:value|content)=("[^"]*"|'[^']*'|[^\s>]*)|[^>]*?\b(?:value|content)=("[^"]*"|'[^']*')[^>]*?\b(?:name|id)=["']?[\w:-]*(?:token|nonce|[cx]srf|form_key|sesskey|viewstate|time.?stamp|request.?id|trace|baggage|session))"#, &[]),
        rule("token in a hidden element", &["token", "srf", "hid", "none"], RandomWords,
            r"^<(?:div|span|p)\b[^>]*(?:token|[cx]srf|\bhid(?:e|den)\b|none)[^>]*>\s*([\w+/=-]{16,})\s*$", PRODUCT_CODES),
        rule("line of a cart", &["cart", "basket", "qty", "quan", "item", "line", "address_id"], All,
            r#"(?:cart|basket)/[\w/-]*?\b(?:id|item|line)[/=](\d+)|\bname=["']?(?:cart|basket|qty|quan\w*|lines?|items?)\[([\w:]+)\]|\bdata-(?:cart-?)?(?:item|line)-?(?:id|key)=["']?([\w:]+)|address_id\]?["'][^>]*\bvalue=["']?(\d+)"#, &[]),
        rule("hidden return address", &["hidden"], All,
            r#"^(<input\b(?:[^>]*hidden[^>]*\bname=["']?(?:redirect|return|back|next|continue|_?(?:wp_http_)?referr?er)(?:[-_]?(?:to|ur[li]|path))?["'\s][^>]*|[^>]*\bname=["']?(?:redirect|return|back|next|continue|_?(?:wp_http_)?referr?er)(?:[-_]?(?:to|ur[li]|path))?["'\s][^>]*hidden[^>]*)>)"#, &[]),
        rule("request id", &["request", "trace", "ray", "correlation", "build"], All,
            r#"\b(?:request|trace|ray|correlation|build)[-_]?id["']?(?:\s*=\s*["']?|\s*:\s*["']|":\s*|[^<>]*>)([^"'&<>\s,}]+)"#, &[]),
        rule("request id in words", &["request", "trace", "ray id", "correlation", "build", "ref", "session"], WordsWithDigits,
            r"\b(?:(?:request|trace|ray|correlation|build|session)(?:[ -]id[:#]?|[:#])\s*([\w-]{4,})|(?:request|trace|build|session)\s+([\w-]{8,})|ref(?:erence)?[:#]?\s*([0-9a-f]{8}-[0-9a-f-]{27}))", &[]),
        rule("build id", &["\"b\":", "/_next/"], All, r#""b":"([\w-]{21})"|/_next/(?:static|data)/([\w-]{16,})/"#, &[]),
        rule("comment", &["<!--"], WordsWithDigits, r"(?s)<!--(.*?)(?:-->|$)", &[]),
        rule("id in a comment", &["<!--"], All, r"<!--([\w-]{16,})-->", &[]),
        rule("asset hash", ASSETS, Hash, r#"[/"'=](?:[a-z]+[-_.])?([\w.~-]{6,})\.(?:m?js|css|woff2?)\b"#, &[]),
        rule("image hash", IMAGES, Hash, r"[./_-]([0-9a-f]{8,}|[\w]{8})\.(?:png|jpe?g|svg|webp|avif|ico)\b", &[]),
        rule("asset version", &["?"], All, r#"\.(?:m?js|css|woff2?|png|jpe?g|svg|webp|avif|ico)\?([^"'\s<>)]*)"#, &[]),
        rule("generated element id", &["id=", "for=", "target=", "aria-", "\"#"], WordsWithDigits,
            r##"(?:^|\s)(?:(?:id|for|data-[\w-]*(?:target|id)|aria-(?:controls|labelledby|describedby|owns))=("[^"]*"|'[^']*')|href="(#[^"]*)")"##,
            &["product-id", "variant-id", "item-id", "sku-id"]),
        rule("session state", &["session", "order", "cart", "quote", "visitor", "client", "customer", "sid", "zenid"], All,
            r#""(?:(?:session|order|cart|quote|visitor|client|customer)[-_]?(?:id|key|number|hash)|session)"\s*:\s*"?([\w.+/=-]+)|[?&;](?:\w*sess\w*|sid|zenid)=([\w-]+)"#, &[]),
        rule("clock in code", &["time", "date", "now", "modified", "generated", "expires", "at\"", "\"ts\"", "rendered"], All,
            r#"(?:time|timestamp|date|now|modified|generated|rendered|expires|_at|edat|\bts)"?\s*(?:[:=]|content=)\s*["']?(1\d{9}[\d.]*|\d{4}-\d\d-\d\d[t ]\d\d:\d\d:\d\d[\w.:+-]*)"#,
            &["valid", "start", "end", "sale", "until", "open", "close"]),
        rule("date of the build", &["<lastmod", "<lastbuilddate"], All, r"^<(?:lastmod|lastbuilddate)>([^<]*)", &[]),
        rule("date of rendering", &["<meta"], All, r#"^<meta name="(?:created|generated|rendered|build[\w-]*)" content="([^"]*)""#, &[]),
        rule("id of an event in a stream", &["id:"], All, r"^id: ?([\w-]*\d[\w-]*)\s*$", &[]),
        rule("time of rendering", &["generated", "rendered", "cached", "updated", "built", "server time", "as of", "served at"], All,
            r"\b(?:generated|rendered|cached|updated|built|server time|as of|served at)\b:?\s*(?:at |on )?((?:[a-z]{3,9},? ){0,2}\d[^<:]{6,26}?\d:\d\d[\w.:+]*|\d\d?:\d\d:\d\d[\d.]*)", &[]),
        rule("time taken", &["ms", "sec", "took", "elapsed", " s"], All,
            r#"\b(?:in|took|time:?) (\d+\.\d+ ?(?:ms|s|secs?|seconds)|\d+ ?ms)\b|"(?:took|elapsed)\w*"\s*:\s*"?([\d.]+)"#, &[]),
        rule("list of ids in code", &["[\"", "[ \""], Order, r#"\[\s*((?:"\d+",\s*)+"\d+")\s*\]"#, &[]),
        rule("generated value in code", &["\"", "'"], RandomWords, r#"[:=,\[(]\s*["']([\w+/=.:| -]{10,})["']"#,
            &["sku", "gtin", "mpn", "isbn", "asin", "productid", "product_id", "model", "serial", "href", "alt=", "title", "name\"", "description", "url\""]),
        rule("generated value in a query", &["="], RandomWords, r"[?&;][\w-]+=([\w%+/=.-]{10,})", PRODUCT_CODES),
    ]
};

#[cfg(test)]
mod tests {
    #[test]
    fn every_rule_compiles_and_has_a_place() {
        for rule in &super::RULES {
            assert!(rule.regex().captures_len() > 1, "{}", rule.name);
        }
    }
}
