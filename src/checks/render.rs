//! Render and delivery: whether the content arrives in the HTML, whole and in time.

use super::verdict::{Verdict, fail, gone, grade, partial, pass, pass_or_partial, verdict};
use super::{Check, Harm, OfPage, OfSite, PageView};
use crate::formats::has_word;
use crate::formats::media_type;
use crate::formats::prose::count;
use crate::site::{Answer, Known, Need, Site, Unavailable, is_same_page, path_of};

pub(crate) const SSR_HOME: Check<OfPage> = Check {
    id: "ssr-home",
    title: "Home has content without scripts",
    rule: "It has 500 characters of text and an H1. Partial with 200 characters, with or without an H1.",
    why: "Most agents read the HTML as it arrives, and run no scripts.",
    fix: "Render home's heading and text on the server, or at build time.",
    severity: Harm::ErrorIfFailed,
    judge: OfPage(ssr_home),
};

fn ssr_home(view: &PageView<'_>) -> Known<Verdict> {
    let name = view.name();
    let (chars, has_h1) = (
        view.page().text_len(),
        view.page().headings().iter().any(|(level, _)| *level == 1),
    );
    verdict(
        grade(chars >= 500 && has_h1, chars >= 200),
        format!(
            "{name} has {chars} characters of text, and {} H1",
            if has_h1 { "an" } else { "no" }
        ),
        view.cite(),
    )
}

pub(crate) const SSR_INNER: Check<OfSite> = Check {
    id: "ssr-inner",
    title: "Inner pages have content without scripts",
    rule: "Each of the first two pages that home links to is served, with 400 characters of text. Sign-in, the cart and the checkout are passed over. Partial when one of the two is. Not applicable when home links to no page.",
    why: "Agents land on inner pages more often than on home.",
    fix: "Render every page's text on the server, not only home's.",
    severity: Harm::ErrorIfFailed,
    judge: OfSite(ssr_inner),
};

fn ssr_inner(site: &Site) -> Known<Verdict> {
    let home = site.home()?;
    let (mut notes, mut cites, mut full) = (Vec::new(), Vec::new(), 0);
    for (url, page) in &site.pages.inner {
        let chars = page.optional()?.map(|answer| answer.page().text_len());
        full += usize::from(chars >= Some(400));
        notes.push(page.as_ref().map_or_else(
            |unavailable| unavailable.message.clone(),
            |_| {
                format!(
                    "{} has {} characters of text",
                    path_of(url),
                    chars.unwrap_or_default()
                )
            },
        ));
        cites.extend(page.as_ref().map_or_else(
            |unavailable| unavailable.cites.clone(),
            |answer| vec![answer.cite()],
        ));
    }
    if notes.is_empty() {
        gone("home links to no inner page", home.cite())
    } else {
        verdict(
            grade(full == notes.len(), full > 0),
            notes.join("; "),
            cites,
        )
    }
}

pub(crate) const STATUS_200: Check<OfSite> = Check {
    id: "status-200",
    title: "Home answers 200",
    rule: "Home answers 200 within one redirect. A meta refresh counts as a redirect. Partial after more. A bot challenge fails, whatever its status.",
    why: "Agents drop error pages, and follow only a few redirects.",
    fix: "Answer home with a 200, and redirect to its final address in one step.",
    severity: Harm::Error,
    judge: OfSite(status_200),
};

fn status_200(site: &Site) -> Known<Verdict> {
    let (answer, redirects) = (site.home.last()?, &site.home.redirects);
    match answer.wall().filter(|wall| wall.is_challenge()) {
        Some(wall) => fail(
            format!("home answers {} with {}", answer.status(), wall.name),
            answer.cite_wall(&wall),
        ),
        None if answer.status() != 200 => {
            fail(format!("home answers {}", answer.status()), answer.cite())
        }
        None => verdict(
            pass_or_partial(redirects.len() <= 1),
            format!(
                "home answers 200 after {}",
                count(redirects.len(), "redirect")
            ),
            redirects
                .iter()
                .map(|hop| hop.cite_redirect())
                .chain(answer.cite()),
        ),
    }
}

pub(crate) const REAL_404: Check<OfSite> = Check {
    id: "real-404",
    title: "Unknown paths answer 404",
    rule: "A made-up path answers 404 or 410, also after a redirect that only adds or drops the last slash. Partial if it redirects to another path that does.",
    why: "With a 200 for every path, an agent can't tell a page from a guess.",
    fix: "Send status 404 with the not-found page.",
    severity: Harm::Error,
    judge: OfSite(real_404),
};

fn real_404(site: &Site) -> Known<Verdict> {
    site.needs_server("the status of unknown paths")?;
    let fetch = &site.server.made_up_page;
    let answer = fetch.unwalled(site.home.answer().as_slice())?;
    if matches!(answer.status(), 401 | 403) {
        site.home.ok(&[]).map_err(Unavailable::absent_as_hidden)?;
    }
    let is_not_found = matches!(answer.status(), 404 | 410);
    // A redirect that only adds or drops the last slash is the site's way to spell a path.
    let is_direct = fetch.redirects.is_empty() || is_same_page(answer.url(), &fetch.url);
    let how = if is_direct {
        "answers"
    } else {
        "redirects to a"
    };
    verdict(
        grade(is_not_found && is_direct, is_not_found),
        format!("a made-up path {how} {}", answer.status()),
        answer.cite(),
    )
}

pub(crate) const CONTENT_TYPE: Check<OfSite> = Check {
    id: "content-type",
    title: "Home declares its type and charset",
    rule: "Its Content-Type header is text/html, with a charset. Partial without the charset.",
    why: "A client that guesses the charset garbles names and prices.",
    fix: "Send `Content-Type: text/html; charset=utf-8`.",
    severity: Harm::Error,
    judge: OfSite(content_type),
};

fn content_type(site: &Site) -> Known<Verdict> {
    let home = served_home(site, "headers")?;
    let is_html = home.media_type() == "text/html";
    verdict(
        grade(
            is_html && media_type::charset(home.content_type()).is_some(),
            is_html,
        ),
        format!("home's Content-Type is {:?}", home.content_type()),
        home.cite_header("content-type"),
    )
}

pub(crate) const TTFB: Check<OfSite> = Check {
    id: "ttfb",
    title: "Home answers quickly",
    rule: "The first byte came within 800 ms. Partial within 2,000 ms.",
    why: "An agent fetches several sources at once, and goes on without the slow ones.",
    fix: "Cache home's HTML, at the edge if you can.",
    severity: Harm::Warning,
    judge: OfSite(ttfb),
};

fn ttfb(site: &Site) -> Known<Verdict> {
    let home = served_home(site, "timing")?;
    let millis = home.response().ttfb_ms.ok_or_else(|| {
        Unavailable::unrecorded("the cassette has no timing for home").at(home.cite())
    })?;
    verdict(
        grade(millis <= 800, millis <= 2000),
        format!("the first byte came after {millis} ms"),
        home.cite_timing(),
    )
}

pub(crate) const PAGE_WEIGHT: Check<OfSite> = Check {
    id: "page-weight",
    title: "Home's HTML is not too large",
    rule: "It is under 1,000,000 bytes, after decompression.",
    why: "Fetchers cut long pages, and what comes late is lost.",
    fix: "Move inline scripts, styles and data out of the HTML.",
    severity: Harm::Warning,
    judge: OfSite(page_weight),
};

fn page_weight(site: &Site) -> Known<Verdict> {
    let home = site.home.ok(&[]).map_err(Unavailable::absent_as_hidden)?;
    match home.response().size {
        size @ 1_000_000.. => fail(
            format!(
                "home's HTML is {size} bytes{}",
                if home.response().cut.is_some() {
                    " or more"
                } else {
                    ""
                }
            ),
            home.cite(),
        ),
        size => pass(format!("home's HTML is {size} bytes"), home.uncut()?.cite()),
    }
}

pub(crate) const COMPRESSION: Check<OfSite> = Check {
    id: "compression",
    title: "Home is compressed",
    rule: "It is sent with gzip, Brotli, zstd or deflate. Otherwise partial.",
    why: "HTML shrinks to a fraction of its size, and arrives sooner.",
    fix: "Turn on gzip, Brotli or zstd for text/html.",
    severity: Harm::Warning,
    judge: OfSite(compression),
};

fn compression(site: &Site) -> Known<Verdict> {
    let home = served_home(site, "compression")?;
    match home
        .headers()
        .get("content-encoding")
        .filter(|coding| has_word(coding, &["gzip", "br", "zstd", "deflate"]))
    {
        Some(coding) => pass(
            format!("home is sent with {coding}"),
            home.cite_header("content-encoding"),
        ),
        None => partial("home is sent uncompressed", home.cite()),
    }
}

pub(crate) const TEXT_RATIO: Check<OfPage> = Check {
    id: "text-ratio",
    title: "Home is not mostly markup",
    rule: "Its text is at least 8% of the characters in its HTML. Partial from 3%.",
    why: "Markup and inline data use up an agent's context, and say nothing.",
    fix: "Trim wrappers and inline data, or put more of the content in the HTML.",
    severity: Harm::Warning,
    judge: OfPage(text_ratio),
};

fn text_ratio(view: &PageView<'_>) -> Known<Verdict> {
    let name = view.name();
    let permille = view.page().text_len() * 1000 / view.text().chars().count().max(1);
    verdict(
        grade(permille >= 80, permille >= 30),
        format!(
            "text is {}.{}% of {name}'s HTML",
            permille / 10,
            permille % 10
        ),
        view.cite(),
    )
}

pub(crate) const NO_JS_ONLY: Check<OfPage> = Check {
    id: "no-js-only",
    title: "Home is not an empty shell",
    rule: "It has 300 characters of text, or no empty element for a script to fill, such as `<div id=\"root\">`.",
    why: "Without scripts, such a page is blank.",
    fix: "Prerender the app, or render it on the server.",
    severity: Harm::Error,
    judge: OfPage(no_js_only),
};

fn no_js_only(view: &PageView<'_>) -> Known<Verdict> {
    let name = view.name();
    match (view.page().text_len() < 300)
        .then(|| view.page().empty_mount_node())
        .flatten()
    {
        Some(mount) => fail(
            format!("{name} is an empty element for a script to fill"),
            view.cite_node(mount),
        ),
        None => pass(format!("{name} is not an empty mount node"), view.cite()),
    }
}

pub(crate) const STREAMING_STABLE: Check<OfPage> = Check {
    id: "streaming-stable",
    title: "No script writes into the page",
    rule: "No inline script calls document.write. Otherwise partial.",
    why: "What such a script writes exists only in a browser, and shifts what follows.",
    fix: "Put that content in the HTML, or add it with DOM methods.",
    severity: Harm::Warning,
    judge: OfPage(streaming_stable),
};

fn streaming_stable(view: &PageView<'_>) -> Known<Verdict> {
    let calls = |script: &str| {
        ["document.write(", "document.writeln(", "document.write ("]
            .iter()
            .any(|call| script.contains(call))
    };
    match view
        .page()
        .scripts()
        .find(|script| calls(&script.raw_text()))
    {
        Some(script) => partial("a script calls document.write", view.cite_node(script)),
        None => pass("no inline script calls document.write", view.cite()),
    }
}

/// Home, for a check on how the server sent it.
pub(super) fn served_home<'a>(site: &'a Site, what: &str) -> Known<&'a Answer> {
    site.needs_server(what)?;
    let home = site.home.ok(&[]).map_err(Unavailable::absent_as_hidden)?;
    // Some browsers put the cached answer's headers in, of which the content encoding is a sign.
    if home.response().is_revalidated && !home.headers().has("content-encoding") {
        let why = format!(
            "home was captured as a 304 or from a cache, which says nothing about {what}; capture it with the cache off"
        );
        return Err(Unavailable::unrecorded(why).at(home.cite()));
    }
    Ok(home)
}

#[cfg(test)]
pub(crate) mod cases;
