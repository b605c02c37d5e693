//! Render and delivery: whether the content arrives in the HTML, whole and in time.

use super::verdict::{Verdict, fail, gone, grade, partial, pass, pass_or_partial, verdict};
use super::{Check, Harm, OfPage, OfSite, PageView};
use crate::formats::has_word;
use crate::formats::media_type;
use crate::formats::prose::count;
use crate::site::{Answer, Known, Site, Unavailable, is_same_page, path_of};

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
    let chars = view.page().text_len();
    let has_h1 = view.page().headings().iter().any(|(level, _)| *level == 1);
    let h1 = if has_h1 { "an H1" } else { "no H1" };
    let state = grade(chars >= 500 && has_h1, chars >= 200);
    let evidence = format!("{name} has {chars} characters of text, and {h1}");
    verdict(state, evidence, view.cite())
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
    let mut notes = Vec::new();
    let mut cites = Vec::new();
    let mut full = 0;
    for (url, page) in &site.pages.inner {
        match page {
            Ok(answer) => {
                let chars = answer.page().text_len();
                full += usize::from(chars >= 400);
                notes.push(format!("{} has {chars} characters of text", path_of(url)));
                cites.push(answer.cite());
            }
            Err(absence) if absence.is_absent() => {
                notes.push(absence.message.clone());
                cites.extend_from_slice(&absence.cites);
            }
            Err(unknown) => return Err(unknown.clone()),
        }
    }
    if notes.is_empty() {
        return gone("home links to no inner page", home.cite());
    }
    let state = grade(full == notes.len(), full > 0);
    verdict(state, notes.join("; "), cites)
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
    let answer = site.home.last()?;
    let status = answer.status();
    if let Some(wall) = answer.wall().filter(|wall| wall.is_challenge()) {
        let evidence = format!("home answers {status} with {}", wall.name);
        return fail(evidence, answer.cite_wall(&wall));
    }
    if status != 200 {
        return fail(format!("home answers {status}"), answer.cite());
    }
    let hops = &site.home.redirects;
    verdict(
        pass_or_partial(hops.len() <= 1),
        format!("home answers 200 after {}", count(hops.len(), "redirect")),
        hops.iter().map(Answer::cite_redirect).chain(answer.cite()),
    )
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
    let size = home.response().size;
    if size < 1_000_000 {
        return pass(format!("home's HTML is {size} bytes"), home.uncut()?.cite());
    }
    let or_more = home.response().cut.map_or("", |_| " or more");
    fail(format!("home's HTML is {size} bytes{or_more}"), home.cite())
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
    let coding = home.headers().get("content-encoding").unwrap_or_default();
    if !has_word(coding, &["gzip", "br", "zstd", "deflate"]) {
        return partial("home is sent uncompressed", home.cite());
    }
    let cite = home.cite_header("content-encoding");
    pass(format!("home is sent with {coding}"), cite)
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
    let permille = view.page().text_len() * 1000 / view.text().chars().count().max(1);
    let percent = format!("{}.{}", permille / 10, permille % 10);
    let evidence = format!("text is {percent}% of {}'s HTML", view.name());
    verdict(grade(permille >= 80, permille >= 30), evidence, view.cite())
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
    if view.page().text_len() < 300
        && let Some(mount) = view.page().empty_mount_node()
    {
        let evidence = format!("{name} is an empty element for a script to fill");
        return fail(evidence, view.cite_node(mount));
    }
    pass(format!("{name} is not an empty mount node"), view.cite())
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
    const CALLS: [&str; 3] = ["document.write(", "document.writeln(", "document.write ("];
    let writes = |code: &str| CALLS.iter().any(|call| code.contains(call));
    let mut scripts = view.page().scripts();
    match scripts.find(|script| writes(&script.raw_text())) {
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
