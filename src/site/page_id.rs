//! The identity of a page, apart from the URL that is requested for it.
//!
//! Some spellings of a URL are the same to every server, and have one [`PageId`]. Others, such as `/x` and `/x/`, have
//! one [`stem`] and an id each. They are one page where both are served, but either may be dead while the other works.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use url::Url;

use super::extract::template::Parameter;
use super::is_among;
use crate::formats::host::is_same_site;

/// The names that analytics products and web frameworks give to their own parameters. A name that a site could also
/// choose for a page, such as `ref` or `sid`, doesn't belong here.
const VISIT_PARAMETERS: &str = "gclid gbraid wbraid dclid fbclid msclkid yclid ttclid twclid igshid srsltid mc_cid \
    mc_eid mkt_tok _ga _gl _hsenc _hsmi ref_src pk_campaign pk_kwd pk_source pk_medium pk_content pk_cid \
    phpsessid jsessionid zenid oscsid cfid cftoken";
const VISIT_PREFIXES: [&str; 3] = ["utm_", "mtm_", "hsa_"];
/// A shorter value is a page's number or name, whatever its parameter is called.
pub(crate) const MIN_SESSION_ID: usize = 8;

/// A page's path and query in a normal form. It has no origin, so it is the same on staging and in production.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PageId(Arc<str>);

impl PageId {
    pub fn of(url: &Url) -> Self {
        let mut path = path_without_session(url);
        if path.contains('%') {
            path = normal_escapes(&path).into();
        }
        let mut parameters: Vec<String> = own_parameters(url).map(normal_escapes).collect();
        if parameters.is_empty() {
            return Self(path.into());
        }
        parameters.sort();
        Self(format!("{path}?{}", parameters.join("&")).into())
    }

    /// The id without the parameters that filter a page, or choose a variant of a product.
    pub fn of_any_variant(url: &Url) -> Self {
        let is_own = |pair: &&str| {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            Parameter::of(name, value) != Parameter::Facet
        };
        let query = Vec::from_iter(own_parameters(url).filter(is_own)).join("&");
        let mut page = url.clone();
        page.set_query(Some(&query));
        Self::of(&page)
    }

    pub fn path(&self) -> &str {
        self.0.split_once('?').map_or(&self.0, |(path, _)| path)
    }

    /// This id, and then the others under which a server may have the same page.
    pub fn spellings(&self) -> impl Iterator<Item = Self> {
        const ENDINGS: [&str; 7] = [
            "/",
            "",
            ".html",
            "/index.html",
            ".htm",
            "/index.htm",
            "/index.php",
        ];
        let stem = stem(self.path());
        let query = &self.0[self.path().len()..];
        let others = ENDINGS
            .iter()
            .map(move |ending| Self(format!("{stem}{ending}{query}").into()));
        let others = others.filter(move |other| other != self && other.0.starts_with('/'));
        std::iter::once(self.clone()).chain(others)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Its place in an order that looks random, and is the same in every run. Samples are taken in this order, so
    /// that neither the order of a sitemap nor a new page reshuffles them. The hash is FNV-1a, with its bits mixed.
    pub fn rank(&self) -> u64 {
        let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        let hash = self.0.bytes().fold(0xcbf2_9ce4_8422_2325, step);
        (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }
}

impl fmt::Display for PageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A path without the ending that servers add or leave out: `/docs` for `/docs/`, `/docs.html` and `/docs/index.html`.
pub(crate) fn stem(path: &str) -> &str {
    const ENDINGS: [&str; 6] = [
        "/index.html",
        "/index.htm",
        "/index.php",
        ".html",
        ".htm",
        "/",
    ];
    let mut stems = ENDINGS
        .iter()
        .filter_map(|ending| path.strip_suffix(ending));
    stems.next().unwrap_or(path)
}

/// Whether two URLs have one stem on one site, whatever their queries.
pub(crate) fn is_same_page(a: &Url, b: &Url) -> bool {
    is_same_site(a, b) && is_same_path(a.path(), b.path())
}

/// Whether two paths have one stem, however they are escaped.
pub(crate) fn is_same_path(a: &str, b: &str) -> bool {
    let decoded = |path| percent_encoding::percent_decode_str(stem(path));
    decoded(a).eq(decoded(b))
}

/// Whether a parameter's name shows that it tracks a visit or holds a session, and so chooses no page.
pub(crate) fn is_visit_parameter(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    is_among(VISIT_PARAMETERS, &name)
        || VISIT_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// Java's servers put the session id after a semicolon, and ASP.NET in a segment such as `(S(…))`.
pub(super) fn path_without_session(url: &Url) -> Cow<'_, str> {
    let path = url.path();
    if memchr::memchr2(b';', b'(', path.as_bytes()).is_none() {
        return path.into();
    }
    let without_session = |segment| match str::split_once(segment, ';') {
        Some((name, pair)) if is_visit_parameter(name_of(pair)) => name,
        _ => segment,
    };
    let segments = path
        .split('/')
        .filter(|segment| !(segment.starts_with("(S(") && segment.ends_with("))")));
    segments
        .map(without_session)
        .collect::<Vec<_>>()
        .join("/")
        .into()
}

/// Each is `name=value`, as it is written.
pub(super) fn own_parameters(url: &Url) -> impl Iterator<Item = &str> {
    let pairs = url.query().into_iter().flat_map(|query| query.split('&'));
    pairs.filter(|pair| !pair.is_empty() && !is_visit_parameter(name_of(pair)))
}

fn name_of(pair: &str) -> &str {
    pair.split_once('=').map_or(pair, |(name, _)| name)
}

/// RFC 3986, section 6.2.2: escapes are upper case, and unreserved characters are not escaped.
fn normal_escapes(text: &str) -> String {
    let mut parts = text.split('%');
    let mut normal = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let digits = part
            .get(..2)
            .filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        match digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => {
                normal.push(char::from(byte));
                normal.push_str(&part[2..]);
            }
            Some(byte) => normal.push_str(&format!("%{byte:02X}{}", &part[2..])),
            None => normal.push_str(&format!("%{part}")),
        }
    }
    normal
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_page_have_one_id() {
        for (spelled, id) in [
            ("/tea#brewing", "/tea"),
            ("/tea?utm_source=mail&fbclid=1", "/tea"),
            ("/caf%c3%a9/%7Eold", "/caf%C3%A9/~old"),
            ("/café/100%", "/caf%C3%A9/100%"),
            (
                "/story.php?sid=3&ref=A1&pk_id=2",
                "/story.php?pk_id=2&ref=A1&sid=3",
            ),
            ("/shop;jsessionid=A1B2?b=2&PHPSESSID=x&a=1", "/shop?a=1&b=2"),
            ("/(S(lit3py55t21z5v55vlm25s55))/about.aspx?", "/about.aspx"),
            ("/map;lat=1", "/map;lat=1"),
        ] {
            let url = Url::parse(&format!("https://tea.example{spelled}")).unwrap();
            assert_eq!(PageId::of(&url).as_str(), id);
        }
    }
}
