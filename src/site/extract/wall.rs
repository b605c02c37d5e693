//! Pages that stand in place of the content: bot challenges, closing notices, and age, consent, region and password walls.

use memchr::memmem;
use rust_decimal::Decimal;
use url::Url;

use super::page::Page;
use super::words::Topic;
use crate::formats::html::Dom;
use crate::formats::html::Node;
use crate::formats::{Span, Text, has_word};

/// A page with more text than this has content of its own, whatever else is on it.
const LITTLE_TEXT: usize = 1500;
/// Nor is a page with more links than this a wall.
const FEW_LINKS: usize = 25;

#[derive(Clone, Debug)]
pub(crate) struct Wall {
    pub kind: WallKind,
    pub name: String,
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WallKind {
    /// It keeps machines out.
    Challenge,
    /// It keeps everyone out until they answer.
    Gate,
    /// The site is not open yet, or not now.
    ClosingNotice,
}

impl Wall {
    pub fn is_challenge(&self) -> bool {
        self.kind == WallKind::Challenge
    }

    /// A closing notice under a server's error is an outage, and the status says so.
    pub fn stands_under(&self, status: u16) -> bool {
        self.kind != WallKind::ClosingNotice || status < 500
    }

    fn closing_notice(span: Option<Span>) -> Self {
        Self {
            kind: WallKind::ClosingNotice,
            name: "a notice that the site is closed".to_owned(),
            span,
        }
    }

    fn challenge(vendor: &str, span: Option<Span>) -> Self {
        Self {
            kind: WallKind::Challenge,
            name: format!("a bot challenge ({vendor})"),
            span,
        }
    }
}

/// Text that only a challenge or a block page has. Beacons, SDK scripts and cookies don't count.
const MARKERS: [(&str, &str); 21] = [
    ("_cf_chl_opt", "Cloudflare"),
    ("__cf_chl_jschl_tk__", "Cloudflare"),
    ("__cf_chl_captcha_tk__", "Cloudflare"),
    ("cf-browser-verification", "Cloudflare"),
    ("Sorry, you have been blocked", "Cloudflare"),
    ("error code: 1020", "Cloudflare"),
    ("error code: 1010", "Cloudflare"),
    ("errors.edgesuite.net", "Akamai"),
    ("errors&#46;edgesuite&#46;net", "Akamai"),
    ("sec-if-cpt-container", "Akamai"),
    ("/_sec/cp_challenge/", "Akamai"),
    ("geo.captcha-delivery.com", "DataDome"),
    ("ct.captcha-delivery.com", "DataDome"),
    ("id=\"px-captcha\"", "HUMAN"),
    ("captcha.px-cdn.net", "HUMAN"),
    ("Incapsula incident ID", "Imperva"),
    (IMPERVA_SCRIPT, "Imperva"),
    ("gokuProps", "AWS WAF"),
    ("id=\"anubis_challenge\"", "Anubis"),
    ("id=\"anubis_version\"", "Anubis"),
    ("/.within.website/x/cmd/anubis/", "Anubis"),
];
/// The name of the `meta` element in WooCommerce's coming-soon page, which may keep the shop's whole menu.
const COMING_SOON: &str = "woo-coming-soon-page";
const IMPERVA_SCRIPT: &str = "_Incapsula_Resource?SWJIYLWA=";

const TITLES: [(&str, &str); 7] = [
    ("Just a moment...", "Cloudflare"),
    ("Attention Required!", "Cloudflare"),
    ("Access to this page has been denied", "HUMAN"),
    ("Robot or human?", "HUMAN"),
    ("Pardon Our Interruption", "Imperva"),
    ("Vercel Security Checkpoint", "Vercel"),
    ("Making sure you're not a bot!", "Anubis"),
];

/// A header that a vendor sets only when it steps in.
pub(crate) fn in_header(name: &str, value: &str) -> Option<Wall> {
    let vendor = match (name, value.to_ascii_lowercase().as_str()) {
        ("cf-mitigated", "challenge") => "Cloudflare",
        ("x-amzn-waf-action", "challenge" | "captcha" | "block") => "AWS WAF",
        ("x-vercel-mitigated", "challenge" | "deny") | ("x-vercel-challenge-token", _) => "Vercel",
        ("x-dd-b", _) => "DataDome",
        _ => return None,
    };
    Some(Wall::challenge(vendor, None))
}

fn has_many_links(dom: &Dom) -> bool {
    let mut links = dom.all("a").filter(|link| link.has("href"));
    links.nth(FEW_LINKS).is_some()
}

/// The same as `in_page`, for a page that nothing else reads. The rest of a page can't take its
/// first links away, so most are parsed no further than their menu.
pub(crate) fn in_source(source: &Text, url: &Url) -> Option<Wall> {
    let may_be_closed = memmem::find(source.as_bytes(), COMING_SOON.as_bytes()).is_some();
    if !may_be_closed && has_many_links(&Dom::parse_start(source, FEW_LINKS + 10)) {
        return None;
    }
    in_page(source, &Page::parse(source, url.clone()))
}

/// The wall that a page is, if it is one.
pub(crate) fn in_page(source: &str, page: &Page) -> Option<Wall> {
    if let Some((marker, _)) = page.meta(COMING_SOON) {
        return Some(Wall::closing_notice(Some(marker.span())));
    }
    if let Some(notice) = notice_within_menus(page) {
        return Some(Wall::closing_notice(Some(notice.span())));
    }
    if has_many_links(&page.dom) {
        return None;
    }
    if page.has_more_text_than(LITTLE_TEXT) {
        return long_consent_wall(page);
    }
    // Ordinary pages load Imperva's script with one hash, and its challenge with two.
    let has_two_hashes = |end: usize| {
        source[end..source.floor_char_boundary(end + 200)]
            .split(['"', '\'', '&', ' '])
            .next()
            .is_some_and(|value| value.contains(','))
    };
    let markers = MARKERS.into_iter().filter_map(|(marker, vendor)| {
        let mut places =
            memmem::find_iter(source.as_bytes(), marker).map(|start| start..start + marker.len());
        Some((
            vendor,
            places.find(|place| marker != IMPERVA_SCRIPT || has_two_hashes(place.end))?,
        ))
    });
    if let Some((vendor, place)) = markers.min_by_key(|(_, place)| place.end) {
        return Some(Wall::challenge(vendor, Some(place)));
    }
    let title = page.title();
    let title_text = title.map(|title| title.text()).unwrap_or_default();
    if let Some((_, vendor)) = TITLES
        .iter()
        .find(|(known, _)| title_text.starts_with(known))
    {
        return Some(Wall::challenge(vendor, title.map(|title| title.span())));
    }
    gate(page, &title_text)
}

/// A heading that says that the site is closed, with the site's menus around it and nothing under it.
fn notice_within_menus(page: &Page) -> Option<Node<'_>> {
    let heading = page.dom.all("h1").next()?;
    let text = heading.text_where(|_| true, 300);
    // On an inner page, a bare "Coming soon" speaks of that page.
    let is_of_the_site = page.url.path() == "/" || text.split(' ').count() >= 8;
    if !is_of_the_site || !Topic::Closed.is_in(&text) {
        return None;
    }
    let (_, below) = page.text().split_once(&text)?;
    (below.len() < 200 && page.amounts().iter().all(Decimal::is_zero)).then_some(heading)
}

/// A banner asks the same questions, but over content: a page with a menu, or with text of its own.
fn gate(page: &Page, title: &str) -> Option<Wall> {
    let heading = page.dom.all("h1").next();
    let headline = format!(
        "{title} . {}",
        heading.map(|h1| h1.text()).unwrap_or_default()
    );
    let is_bare = page.text_len() < 400
        && page.links().len() <= 5
        && heading.is_none()
        && !page.has_empty_mount_node();
    let asks = |topic: Topic| topic.is_in(&headline) || (is_bare && page.topics().has(topic));
    let span = heading.or(page.title()).map(|element| element.span());
    let has_form_of_its_own =
        page.dom.all("textarea").next().is_some() || page.password_field().is_some();
    if (asks(Topic::HumanCheck) && (page.captcha().is_some() || page.text_len() < 400))
        || (is_bare && page.captcha().is_some() && !has_form_of_its_own)
    {
        return Some(Wall::challenge("CAPTCHA", span));
    }
    let asks_only_for_a_password = page.password_field().is_some()
        && (page.topics().has(Topic::PasswordGate) || page.url.path().ends_with("/password"));
    let is_closed = page.text_len() < 400
        && page.links().len() <= 5
        && heading.is_some_and(|h1| Topic::Closed.is_in(&h1.text()))
        && !page.topics().has(Topic::AddToCart);
    let is_at_an_age_gate =
        has_word(page.url.path(), &["age", "agegate", "gate"]) && page.links().len() <= 5;
    let walls = [
        (asks_only_for_a_password, "a password wall"),
        (
            asks(Topic::AgeGate) || (is_at_an_age_gate && page.topics().has(Topic::AgeGate)),
            "an age wall",
        ),
        (
            asks(Topic::ConsentGate) || asks_only_for_consent(page, title),
            "a consent wall",
        ),
        (asks(Topic::RegionGate), "a region wall"),
    ];
    walls
        .into_iter()
        .find(|(stands, _)| *stands)
        .map(|(_, name)| Wall {
            kind: WallKind::Gate,
            name: name.to_owned(),
            span: span.clone(),
        })
        .or_else(|| is_closed.then(|| Wall::closing_notice(span)))
}

/// The small print of a consent wall can be as long as an article, so its address must give it away too.
fn long_consent_wall(page: &Page) -> Option<Wall> {
    if !(has_way_back(&page.url) || page.links().len() <= 5) {
        return None;
    }
    headed_consent_page(page).map(consent_wall)
}

/// A page for giving consent, however much of the site's menu stands around it. It is a wall only to a visitor who
/// was sent there, so its address is enough where it has a control that gives consent.
pub(crate) fn consent_page(page: &Page) -> Option<Wall> {
    let by_address = || {
        let controls = page.dom.all_of(&["button", "input", "a"]).into_iter();
        let mut own = controls.filter(|control| !control.is_in_frame());
        own.find(|control| control.is_button() || Topic::Accept.is_in(&control.name()))
    };
    let last = page.url.path().trim_end_matches('/').rsplit('/').next()?;
    let is_headed_so =
        |h1: Node<'_>| is_about_consent(&h1.text()) || Topic::ConsentGate.is_in(&h1.text());
    let has_no_other_subject =
        !page.has_more_text_than(LITTLE_TEXT) || page.dom.all("h1").any(is_headed_so);
    // A bakery's home may lead to /cookies.
    let is_at_consent = Topic::Consent.is_in(last)
        && has_no_other_subject
        && page.amounts().iter().all(Decimal::is_zero);
    (headed_consent_page(page).or_else(|| by_address().filter(|_| is_at_consent))).map(consent_wall)
}

fn headed_consent_page(page: &Page) -> Option<Node<'_>> {
    if !(has_way_back(&page.url) || has_wall_path(&page.url)) {
        return None;
    }
    let heading = page.dom.all("h1").next()?;
    let text = heading.text();
    (is_about_consent(&text) && asks_only_for_consent(page, &text)).then_some(heading)
}

fn consent_wall(shown_by: Node<'_>) -> Wall {
    Wall {
        kind: WallKind::Gate,
        name: "a consent wall".to_owned(),
        span: Some(shown_by.span()),
    }
}

fn has_wall_path(url: &Url) -> bool {
    has_word(url.path(), &["consent", "cookiewall", "wall", "gate"])
        || (has_way_back(url) && Topic::Consent.is_in(url.path()))
}

/// Whether a URL says where its visitor was going, as that of a page which stands in the way does.
fn has_way_back(url: &Url) -> bool {
    const NAMES: [&str; 8] = [
        "url",
        "next",
        "return",
        "returnurl",
        "returnto",
        "redirect",
        "callbackurl",
        "continue",
    ];
    url.query_pairs().any(|(name, _)| has_word(&name, &NAMES))
}

fn is_about_consent(text: &str) -> bool {
    Topic::Consent.is_in(text) || Topic::Privacy.is_in(text)
}

/// A page whose one subject is consent, with a control that gives it. A privacy policy under a banner is none.
fn asks_only_for_consent(page: &Page, title: &str) -> bool {
    let headings: Vec<String> = page.dom.all("h1").map(|h1| h1.text()).collect();
    let has_no_other_subject = if headings.is_empty() {
        let first = page.headings().first().map(|(_, heading)| heading.text());
        is_about_consent(title)
            || (first.is_some_and(|text| is_about_consent(&text)) && !page.has_empty_mount_node())
    } else {
        headings.iter().all(|heading| is_about_consent(heading))
    };
    let path = page.url.path();
    let is_at_a_wall = has_wall_path(&page.url);
    let is_titled_as_policy =
        |heading: &String| has_word(heading, &["policy", "notice", "statement"]);
    let is_a_policy = !has_way_back(&page.url)
        && ((is_about_consent(path) && !is_at_a_wall && page.links().len() > 5)
            || headings.iter().any(is_titled_as_policy));
    let heading = page.dom.all("h1").next();
    // A bakery's page about cookies has such a control too, in a layer that lies over the heading.
    let is_overlay = |outer: Node<'_>| {
        let is_layer = outer.tag() == "dialog"
            || outer.lists("role", "dialog")
            || outer.is_styled_as(&["banner", "modal", "popup", "cookie-notice", "cookie-bar"]);
        is_layer && heading.is_some_and(|heading| !outer.contains(heading))
    };
    let gives_consent = |control: &Node<'_>| {
        (control.is_button() || control.tag() == "a")
            && Topic::Accept.is_in(&control.name())
            && (is_at_a_wall || !control.ancestors().any(is_overlay))
    };
    (has_no_other_subject || (is_at_a_wall && Topic::Consent.is_in(page.text())))
        && !is_a_policy
        && !page.topics().has(Topic::AddToCart)
        && page
            .dom
            .all_of(&["button", "input", "a", "div", "span"])
            .iter()
            .any(gives_consent)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wall(source: &str) -> Option<String> {
        in_page(source, &Page::of(source)).map(|wall| wall.name)
    }

    #[test]
    fn vendors_fingerprints_on_ordinary_pages_are_no_wall() {
        let scripts = "<script src='/cdn-cgi/challenge-platform/scripts/jsd/main.js'></script><script src='/_Incapsula_Resource?SWJIYLWA=719d34d'></script><script>window._pxAppId='x';'h-captcha-response'</script>";
        assert_eq!(wall(&format!("<h1>Tea</h1>{scripts}")), None);
        assert_eq!(
            wall("<h1>Contact</h1><form><textarea></textarea><div class=g-recaptcha></div></form>"),
            None
        );
        assert_eq!(
            wall(&format!(
                "<h1>On _cf_chl_opt</h1><p>{}",
                "word ".repeat(400)
            )),
            None
        );
        assert_eq!(
            wall(
                "<h1>Gin</h1><p>Made by hand.<div role=dialog>Are you over 18? Accept all cookies</div>"
            ),
            None
        );
    }

    #[test]
    fn each_kind_of_wall_is_named() {
        assert_eq!(
            wall("<script src='/_Incapsula_Resource?SWJIYLWA=719d,34d'></script>").unwrap(),
            "a bot challenge (Imperva)"
        );
        assert_eq!(
            wall("<div id=sec-if-cpt-container></div>").unwrap(),
            "a bot challenge (Akamai)"
        );
        assert_eq!(
            wall("<h1>Are you human?</h1><div class=h-captcha></div>").unwrap(),
            "a bot challenge (CAPTCHA)"
        );
        assert_eq!(
            wall("<h1>Altersprüfung</h1><button>Ja</button>").unwrap(),
            "an age wall"
        );
        assert_eq!(
            wall("<h1>Opening soon</h1><form><input type=password></form>").unwrap(),
            "a password wall"
        );
    }
}
