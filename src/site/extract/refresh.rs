//! Whether a page's refresh is a redirect, as static hosts make them.

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::page::Page;
use crate::formats::html::{Dom, Node};
use crate::formats::refresh::Refresh;
use crate::formats::{Span, starts_any_case};

/// A refresh that waits is a redirect only if it is short, and the page has nothing to read meanwhile.
const MAX_DELAY_SECONDS: u32 = 10;
pub(crate) const MAX_NOTICE_CHARS: usize = 300;
/// Enough for one tag with a long URL.
const MAX_TAG_BYTES: usize = 4096;
/// After this many tags that lead nowhere, parsing the page is the cheaper way to know.
const MAX_TAGS: usize = 4;

/// Whether the bytes have a refresh tag that names a target. Nearly all pages have none, and need not be parsed for it.
pub(crate) fn may_have_tag(bytes: &[u8]) -> bool {
    let names_a_target = |at: usize| {
        let start = memchr::memrchr(b'<', &bytes[..at]).unwrap_or(at);
        let tag = String::from_utf8_lossy(&bytes[start..bytes.len().min(at + MAX_TAG_BYTES)]);
        let dom = Dom::parse(&tag.into_owned().into());
        dom.all("meta").any(|meta| refresh_of(meta).is_some())
    };
    let mut tags = refresh_attributes(bytes).enumerate();
    tags.any(|(index, at)| index >= MAX_TAGS || names_a_target(at))
}

/// The places of `equiv="refresh`, however it is quoted. It is sought by its rarest letter, in a quarter of the time
/// that a regular expression takes.
fn refresh_attributes(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let is_filler = |byte: &&u8| byte.is_ascii_whitespace() || b"=\"'".contains(byte);
    let is_followed_by_refresh = move |rest: &[u8]| {
        let value = &rest[rest.iter().take_while(is_filler).count()..];
        starts_any_case(value, b"refresh")
    };
    memchr::memchr2_iter(b'q', b'Q', bytes).filter(move |&at| {
        starts_any_case(&bytes[at..], b"quiv") && is_followed_by_refresh(&bytes[at + 4..])
    })
}

/// Where a page's tag sends a client that runs no scripts, and the tag's place.
pub(crate) fn in_tag(page: &Page) -> Option<(Url, Span)> {
    let (tag, refresh) = page
        .dom
        .all("meta")
        .find_map(|meta| Some((meta, refresh_of(meta)?)))?;
    // On a page or an app, one in `noscript` leads to a notice that scripts are needed. On a stub it backs up a script.
    if tag.is_inside("noscript")
        && (page.has_more_text_than(MAX_NOTICE_CHARS) || page.has_empty_mount_node())
    {
        return None;
    }
    Some((target(&refresh, page)?, tag.span()))
}

/// Where a refresh leads, if it is a redirect. A page that reloads itself sends its reader nowhere.
pub(crate) fn target(refresh: &Refresh<'_>, page: &Page) -> Option<Url> {
    let is_redirect = refresh.seconds == 0
        || (refresh.seconds <= MAX_DELAY_SECONDS && !page.has_more_text_than(MAX_NOTICE_CHARS));
    let target = page.resolve(refresh.target)?;
    (is_redirect && target != page.url && matches!(target.scheme(), "http" | "https"))
        .then_some(target)
}

/// The inline script that sends a browser on. Themes set the location in their menus' handlers too, so on a page with
/// more than a notice, that must be the first thing that the script does.
pub(crate) fn by_script(page: &Page) -> Option<Node<'_>> {
    static GOES_ON: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:(?:window|document|self|top)\.location *=[^=]|(?:[a-z]+\.)?location\.(?:href *=[^=]|(?:replace|assign) *\())").expect("the pattern is valid")
    });
    let is_stub = || {
        page.dom.all("a").count() <= 1
            && !page.has_wordless_content()
            && page.dom.all("button").next().is_none()
    };
    page.scripts().find(|script| {
        let code = script.raw_text();
        let found = GOES_ON.find(code.trim_start());
        found.is_some_and(|found| found.start() == 0 || is_stub())
    })
}

fn refresh_of(meta: Node<'_>) -> Option<Refresh<'_>> {
    Refresh::parse(
        meta.attr("content")
            .filter(|_| meta.lists("http-equiv", "refresh"))?,
    )
}

#[cfg(test)]
mod tests {
    use super::{Page, by_script};

    #[test]
    fn a_redirect_by_script_is_told_from_a_menus_handler() {
        let menu = "<nav><a href=/a>A</a><a href=/b>B</a></nav>";
        for (around, code, is_redirect) in [
            (menu, " window.location = '/new'", true),
            (menu, "location.replace('/new' + location.hash)", true),
            (
                "<a href=/new>Go on</a>",
                "setTimeout(() => { location.href = '/new' }, 0)",
                true,
            ),
            (
                menu,
                "menu.onchange = () => { location.href = menu.value }",
                false,
            ),
            (
                "<form></form>",
                "function done() { location.assign('/') }",
                false,
            ),
            (
                "",
                "if (location.href == '/') track(location.pathname)",
                false,
            ),
        ] {
            let page = Page::of(&format!("{around}<script>{code}</script>"));
            assert_eq!(by_script(&page).is_some(), is_redirect, "{code}");
        }
    }

    #[test]
    fn a_tag_is_noticed_however_it_is_spelled() {
        for (source, has_tag) in [
            ("<meta http-equiv=refresh content='0;url=/en/'>", true),
            ("<META CONTENT='0; /en/' HTTP-EQUIV\n= \" Refresh\">", true),
            ("<meta http-equiv=refresh content=30>", false),
            ("<meta http-equiv=content-type content='0;url=/en/'>", false),
            ("<p>A quiver, a refresh, an equiv", false),
        ] {
            assert_eq!(super::may_have_tag(source.as_bytes()), has_tag, "{source}");
        }
    }
}
