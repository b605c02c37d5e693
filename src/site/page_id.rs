//! One name for a page, however its URL is spelled.

use std::fmt;

use url::Url;

use super::Scope;

const TRACKING: [&str; 22] = [
    "gclid", "gbraid", "wbraid", "dclid", "fbclid", "msclkid", "yclid", "ttclid", "twclid",
    "igshid", "srsltid", "mc_cid", "mc_eid", "mkt_tok", "_ga", "_gl", "_hsenc", "_hsmi", "ref",
    "ref_src", "referrer", "trk",
];
const TRACKING_PREFIXES: [&str; 4] = ["utm_", "mtm_", "pk_", "hsa_"];
const SESSION: [&str; 11] = [
    "sid",
    "session",
    "sessid",
    "sessionid",
    "session_id",
    "phpsessid",
    "jsessionid",
    "zenid",
    "oscsid",
    "cfid",
    "cftoken",
];

/// A page's path and query in a normal form. It has no origin, so it is the same on staging and in production.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PageId(String);

impl PageId {
    pub fn of(url: &Url) -> Self {
        let mut id = normal_path(url);
        if let Some(folder) = ["/index.html", "/index.htm"]
            .iter()
            .find_map(|file| id.strip_suffix(file))
        {
            id.truncate(folder.len() + 1);
        }
        if url.query().is_none() {
            return Self(id);
        }
        let mut parameters = own_parameters(url);
        parameters.sort();
        if !parameters.is_empty() {
            id = format!("{id}?{}", parameters.join("&"));
        }
        Self(id)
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

impl Scope {
    /// The URL to ask for a page of the site: at home's origin, without tracking parameters or a session id.
    pub fn page_url(&self, url: &Url) -> Url {
        let mut page = self.home.clone();
        page.set_path(&normal_path(url));
        let query = own_parameters(url).join("&");
        page.set_query((!query.is_empty()).then_some(&query));
        page
    }

    /// The URL that a page's id stands for.
    pub fn url_of(&self, id: &str) -> Url {
        let (path, query) = id
            .split_once('?')
            .map_or((id, None), |(path, query)| (path, Some(query)));
        let mut url = self.home.clone();
        url.set_path(path);
        url.set_query(query);
        url
    }
}

/// Java's servers put the session id after a semicolon, and ASP.NET in a segment such as `(S(…))`.
fn normal_path(url: &Url) -> String {
    let path = url.path();
    if memchr::memchr3(b'%', b';', b'(', path.as_bytes()).is_none() {
        return path.to_owned();
    }
    let without_session = |segment| match str::split_once(segment, ';') {
        Some((name, parameter)) if is_foreign(parameter) => name,
        _ => segment,
    };
    let segments = path
        .split('/')
        .filter(|segment| !(segment.starts_with("(S(") && segment.ends_with("))")));
    normal_escapes(&segments.map(without_session).collect::<Vec<_>>().join("/"))
}

fn own_parameters(url: &Url) -> Vec<String> {
    let pairs = url.query().unwrap_or_default().split('&');
    pairs
        .filter(|pair| !pair.is_empty() && !is_foreign(pair))
        .map(normal_escapes)
        .collect()
}

/// Whether `name=value` is about the visit, and not about the page.
fn is_foreign(pair: &str) -> bool {
    let name = pair
        .split('=')
        .next()
        .unwrap_or_default()
        .to_ascii_lowercase();
    TRACKING.contains(&name.as_str())
        || SESSION.contains(&name.as_str())
        || TRACKING_PREFIXES
            .iter()
            .any(|prefix| name.starts_with(prefix))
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
            ("/docs/index.html", "/docs/"),
            ("/shop;jsessionid=A1B2?b=2&PHPSESSID=x&a=1", "/shop?a=1&b=2"),
            ("/(S(lit3py55t21z5v55vlm25s55))/about.aspx?", "/about.aspx"),
            ("/map;lat=1", "/map;lat=1"),
        ] {
            let url = Url::parse(&format!("https://tea.example{spelled}")).unwrap();
            assert_eq!(PageId::of(&url).as_str(), id);
        }
    }
}
