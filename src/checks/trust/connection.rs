//! Whether an agent can rely on the connection, and on the links.

use crate::checks::render::served_home;
use crate::checks::verdict::{Verdict, grade, partial, pass, pass_or_fail, verdict};
use crate::checks::{Check, Harm, OfSite};
use crate::formats::html::Node;
use crate::formats::prose::{count, list};
use crate::formats::{has_word, starts_any_case};
use crate::site::{Known, PlainHttp, Site, all_known};

pub(crate) const HTTPS: Check<OfSite> = Check {
    id: "https",
    title: "HTTPS is enforced",
    rule: "HTTPS is valid, and plain HTTP redirects there with 301 or 308, or is closed. Partial when plain HTTP redirects with another status, or not at all. It fails with no valid HTTPS.",
    why: "Agents refuse to send anything of value over plain HTTP.",
    fix: "Serve a valid certificate, and redirect HTTP to HTTPS with a 301.",
    severity: Harm::Error,
    judge: OfSite(https),
};

fn https(site: &Site) -> Known<Verdict> {
    let (secure, plain) = site.https()?;
    match plain? {
        PlainHttp::Closed => pass("HTTPS is valid, and plain HTTP is closed", secure.cite()),
        PlainHttp::Upgraded => pass(
            "HTTPS is valid, and plain HTTP redirects there for good",
            secure.cite(),
        ),
        PlainHttp::UpgradedForNow(hop) => partial(
            format!(
                "plain HTTP redirects to HTTPS with a {}, not for good",
                hop.status()
            ),
            hop.cite_header("location"),
        ),
        PlainHttp::Open(answer) => partial(
            format!(
                "plain HTTP answers {} without redirecting to HTTPS",
                answer.status()
            ),
            answer.cite(),
        ),
    }
}

pub(crate) const MIXED_CONTENT: Check<OfSite> = Check {
    id: "mixed-content",
    title: "Nothing is loaded over plain HTTP",
    rule: "Home loads no script, style, icon, image, frame, media file or object from an http: URL.",
    why: "Browsers block it, so the page breaks for an agent that drives one.",
    fix: "Load every script, style, image and frame over HTTPS.",
    severity: Harm::Error,
    judge: OfSite(mixed_content),
};

fn mixed_content(site: &Site) -> Known<Verdict> {
    site.needs_deployment("mixed content")?;
    let home = site.home()?;
    let mut plain = home.page().dom.all_of(&[
        "script", "link", "img", "iframe", "source", "track", "video", "audio", "embed", "object",
    ]);
    plain.retain(loads_over_plain_http);
    let resources = count(plain.len(), "resource");
    verdict(
        pass_or_fail(plain.is_empty()),
        format!("home loads {resources} over plain HTTP"),
        home.or_whole(plain.iter().map(|node| home.cite_span(node.tag_span()))),
    )
}

fn loads_over_plain_http(node: &Node<'_>) -> bool {
    const LOADED: [&str; 5] = ["stylesheet", "icon", "preload", "modulepreload", "manifest"];
    let is_loaded = node.tag() != "link" || LOADED.iter().any(|rel| node.lists("rel", rel));
    let candidates = node.value("srcset").unwrap_or_default().split(',');
    let urls = ["src", "href", "poster", "data"].map(|name| node.value(name));
    let mut urls = (urls.into_iter().flatten()).chain(candidates.map(str::trim_start));
    is_loaded && urls.any(|url| starts_any_case(url.as_bytes(), b"http:"))
}

pub(crate) const SECURITY_HEADERS: Check<OfSite> = Check {
    id: "security-headers",
    title: "Security headers are set",
    rule: "Home has Strict-Transport-Security with a max-age above 0, and X-Content-Type-Options with nosniff. Partial with one of them.",
    why: "They keep a client on HTTPS, and from guessing types.",
    fix: "Send `Strict-Transport-Security: max-age=31536000` and `X-Content-Type-Options: nosniff`.",
    severity: Harm::Warning,
    judge: OfSite(security_headers),
};

fn security_headers(site: &Site) -> Known<Verdict> {
    let home = served_home(site, "headers")?;
    let forbids_sniffing = home
        .headers()
        .get("x-content-type-options")
        .is_some_and(|value| has_word(value, &["nosniff"]));
    let headers = [
        ("strict-transport-security", home.has_hsts()),
        ("x-content-type-options", forbids_sniffing),
    ];
    let (sent, missing): (Vec<_>, Vec<_>) = headers.iter().partition(|(_, holds)| *holds);
    let names = |headers: &[(&str, bool)]| list(headers.iter().map(|(name, _)| name));
    let evidence = if missing.is_empty() {
        format!("home sends {}", names(&sent))
    } else {
        format!("home lacks {}", names(&missing))
    };
    verdict(
        grade(missing.is_empty(), !sent.is_empty()),
        evidence,
        headers
            .iter()
            .filter(|(name, _)| home.headers().has(name))
            .map(|(name, _)| home.cite_header(name))
            .chain(sent.is_empty().then(|| home.cite())),
    )
}

pub(crate) const NO_BROKEN_LINKS: Check<OfSite> = Check {
    id: "no-broken-links",
    title: "Home's first links work",
    rule: "None of its first three same-site links answers 404, 410 or 5xx, loops, or fails on every try. A link that could change the site's state is passed over.",
    why: "A dead link at the top of home ends an agent's walk.",
    fix: "Mend or remove the link in the evidence.",
    severity: Harm::Error,
    judge: OfSite(no_broken_links),
};

fn no_broken_links(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    let links = &site.pages.first_links;
    let outcomes: Vec<_> = links.iter().map(|fetch| fetch.breakage()).collect();
    if let Some(broken) = outcomes.iter().flatten().flatten().next() {
        return Err(broken.clone());
    }
    all_known(&outcomes)?;
    pass(
        format!("{} tried, and none is broken", count(links.len(), "link")),
        links.iter().map(|fetch| fetch.cite()).chain(home.cite()),
    )
}
