//! The state of each site check, on one page for each way to have it. A failure names the page and the check.

use std::collections::HashMap;

use crate::report::{CheckInfo, Rubric};
use crate::testkit::fixture::pages::{PUBLIC, page, product, prose};
use crate::testkit::fixture::verdicts::not_found;
use crate::testkit::fixture::{Reply, Server};
use crate::{PageLimit, Recorder, State};

#[test]
fn each_check_takes_the_states_that_its_rule_names() {
    const OFFER: &str = r#""price":"8.50","priceCurrency":"EUR","availability":"InStock""#;
    let text = format!("<p>{}</p>", prose("tea"));
    let edited = |path: &str, old: &str, new: &str| {
        let reply = page(path, &text);
        Reply {
            body: String::from_utf8_lossy(&reply.body)
                .replace(old, new)
                .into(),
            ..reply
        }
    };
    let with_main = |path, main: &str| page(path, main);
    let menu_of = |entries| {
        format!(
            "<nav>{}",
            "<a href=/story>The story of our tea</a>".repeat(entries)
        )
    };
    let own = |path: &str| format!("{PUBLIC}{path}\"");
    #[rustfmt::skip]
    let rows = [
        ("/t/fine", "page.served=pass page.indexable=pass page.robots=pass page.text=pass page.title=pass page.description=pass page.h1=pass page.lang=pass page.canonical=pass page.jsonld=not_applicable page.markdown=pass page.links=pass page.listed=pass page.product=not_applicable page.feed=not_applicable", page("/t/fine", &text)),
        ("/t/gone", "page.served=fail page.title=inconclusive", Reply::html(404, "No")),
        ("/t/soft", "page.served=fail", Reply::html(200, "<title>Page not found</title><h1>Page not found</h1>")),
        ("/t/home", "page.served=fail", Reply::redirect(302, "/")),
        ("/t/members", "page.served=fail", Reply::redirect(302, "/login")),
        ("/t/wall", "page.served=fail", Reply::html(200, "<title>Just a moment...</title>")),
        ("/t/moved", "page.served=pass", Reply::redirect(301, "/t/fine")),
        ("/t/refresh", "page.served=pass", Reply::html(200, "<meta http-equiv=refresh content='0; url=/t/fine'>")),
        ("/t/away", "page.served=not_applicable", Reply::redirect(301, "https://other.example/")),
        ("/t/noindex", "page.indexable=fail page.listed=not_applicable", page("/t/noindex", &text).header("x-robots-tag", "noindex")),
        ("/t/closed", "page.robots=fail page.markdown=fail", page("/t/closed", &text)),
        ("/t/ajar", "page.robots=partial page.markdown=fail", page("/t/ajar", &text)),
        ("/t/shell", "page.text=fail", with_main("/t/shell", "<div id=app>Loading</div><script src=/a.js></script>")),
        ("/t/short", "page.text=pass", with_main("/t/short", "<p>All is well.</p><script src=/a.js></script>")),
        ("/t/untitled", "page.title=fail", edited("/t/untitled", "Tea at /t/untitled", " ")),
        ("/t/undescribed", "page.description=fail", edited("/t/undescribed", "description", "keywords")),
        ("/t/headless", "page.h1=fail", edited("/t/headless", "h1>", "b>")),
        ("/t/tongueless", "page.lang=fail", edited("/t/tongueless", " lang=\"en\"", "")),
        ("/t/nameless", "page.canonical=partial", edited("/t/nameless", "canonical", "help")),
        ("/t/as-home", "page.canonical=fail page.listed=not_applicable", Reply::html(200, format!("<link rel=canonical href={PUBLIC}/><main><p>Kettles are sold out until spring.</main>"))),
        ("/t/as-gone", "page.canonical=fail", edited("/t/as-gone", &own("/t/as-gone"), &own("/t/gone"))),
        ("/t/garbled", "page.jsonld=fail", with_main("/t/garbled", "<p>Tea<script type=application/ld+json>{]</script>")),
        ("/t/to-gone", "page.links=fail", with_main("/t/to-gone", "<a href=/t/gone>Tea</a>")),
        ("/t/to-soft", "page.links=fail", with_main("/t/to-soft", "<a href=/t/soft>Tea</a>")),
        ("/t/to-others", "page.links=pass", with_main("/t/to-others", "<a href=/t/away>A</a><a href=/t/members>B</a><a href=/t/unlisted>C</a>")),
        ("/t/undefined", "page.content=fail page.text=fail", with_main("/t/undefined", "<p>undefined")),
        ("/t/views", "page.text=fail", with_main("/t/views", "<p>null views")),
        ("/t/long", "page.size=partial", with_main("/t/long", &"Tea leaves. ".repeat(5000))),
        ("/t/endless", "page.size=fail", with_main("/t/endless", &"Tea leaves. ".repeat(9000))),
        ("/t/misread", "page.charset=fail", with_main("/t/misread", "<p>GrÃ¼ner Tee fÃ¼r KÃ¶nige")),
        ("/t/to-nowhere", "page.anchors=fail", with_main("/t/to-nowhere", "<p>Tea <a href=/t/fine#brewing>brewed</a>")),
        ("/t/to-top", "page.anchors=pass", with_main("/t/to-top", "<p id=ü>Tea <a href=#top>up</a> <a href=#%C3%BC>here</a> <a href=#/cart>cart</a>")),
        ("/t/pictured", "page.assets=fail page.links=pass", with_main("/t/pictured", "<p>Tea <img src=/t/leaf.png srcset='/t/gone.png 2x'>")),
        ("/t/drawn", "page.assets=pass", with_main("/t/drawn", "<p>Tea <img src=/t/leaf.png><img src=https://other.example/a.png>")),
        ("/t/scripted", "page.text=fail", with_main("/t/scripted", "<p>This page has moved.<script>location.replace('/t/fine')</script>")),
        ("/t/late", "page.content-start=fail", edited("/t/late", "<nav>", &menu_of(300))),
        ("/t/late-and-long", "page.content-start=partial", Reply::html(200, format!("{}</nav><main>{}", menu_of(300), "Tea leaves. ".repeat(2000)))),
        ("/t/late-twin", "page.content-start=pass page.links=fail", edited("/t/late-twin", "<nav>", &menu_of(300))),
        ("/t/fenced", "page.markdown=partial", page("/t/fenced", &text)),
        ("/t/unlisted", "page.listed=fail", page("/t/unlisted", &text)),
        ("/guarded/one", "page.agents=partial", page("/guarded/one", &text)),
        ("/cloaked/one", "page.agents=fail", page("/cloaked/one", &text)),
        ("/converted/one", "page.agents=pass", page("/converted/one", &text)),
        ("/products/right", "page.product=pass page.feed=pass page.jsonld=pass", product("/products/right", "€8.50", OFFER)),
        ("/products/dear", "page.product=fail page.feed=fail", product("/products/dear", "€9.90", OFFER)),
        ("/products/bare", "page.product=partial", product("/products/bare", "€8.50", r#""price":"8.50""#)),
    ];
    let listed: String = rows
        .iter()
        .filter(|row| row.0 != "/t/unlisted")
        .map(|row| format!("{PUBLIC}{}\n", row.0))
        .collect();
    let item = |path, price| {
        format!(
            "<item><g:id>{path}</g:id><link>{PUBLIC}{path}</link><g:price>{price} EUR</g:price><g:availability>in_stock</g:availability></item>"
        )
    };
    let feed = format!(
        "<rss xmlns:g='http://base.google.com/ns/1.0'><channel>{}{}</channel></rss>",
        item("/products/right", "8.50"),
        item("/products/dear", "7.00")
    );
    let plain = |text: &str| Reply::new(200, "text/plain", text);
    #[rustfmt::skip]
    let others = [
        ("/sitemap.xml", plain(&listed)),
        ("/feed.xml", Reply::new(200, "application/xml", feed)),
        ("/robots.txt", plain("User-agent: *\nDisallow: /t/closed\nUser-agent: Claude-User\nDisallow: /t/closed\nDisallow: /t/ajar\n")),
        ("/llms.txt", plain(&format!("# Tea\n\n- [Fine](/t/fine.md)\n- [Stale](/old/fine.md)\n\n{}", "Tea leaves. ".repeat(9000)))),
        ("/t/leaf.png", Reply::new(200, "image/png", "PNG")),
        ("/t/late-twin.md", plain(&format!("{} [More](more.md)", prose("tea")))),
        ("/t/fine.md", plain(&prose("tea"))),
        ("/t/fenced.md", plain(&format!("# Tea\n\n{}\n\n```sh\nbrew", prose("tea")))),
        ("/t/ajar.md", plain("Something entirely different.")),
        ("/login", Reply::html(200, "<form><input type=password></form>")),
    ];
    let menu = ["/", "/story", "/docs/"].map(|path| (path, page(path, &text)));
    let own = rows.iter().map(|(path, _, reply)| (*path, reply.clone()));
    let files: HashMap<_, _> = own.chain(others).chain(menu).collect();
    let server = Server::start(move |request| {
        let agent = request.header("user-agent");
        match request.path() {
            "/guarded/one" if agent.contains("ChatGPT-User") => Reply::html(403, "No"),
            "/cloaked/one" if !agent.contains("Windows NT 10.0") => {
                Reply::html(200, "<h1>License our content</h1>")
            }
            "/converted/one" if agent.contains("openai") => {
                Reply::new(200, "text/markdown", prose("tea"))
            }
            path => files.get(path).cloned().unwrap_or_else(not_found),
        }
    });
    let site = Recorder::new(server.url())
        .public_url(PUBLIC)
        .pages(PageLimit::All)
        .record()
        .unwrap()
        .score()
        .unwrap()
        .site;

    let mut wrong = Vec::new();
    for (path, expected, _) in &rows {
        let checks = &site
            .pages
            .iter()
            .find(|page| page.url.ends_with(path))
            .expect(path)
            .checks;
        let differing = expected
            .split(' ')
            .filter_map(|pair| pair.split_once('='))
            .filter(|(id, state)| checks[*id].to_string() != *state);
        wrong.extend(
            differing.map(|(id, state)| format!("{path}: {id} is {}, not {state}", checks[id])),
        );
    }
    assert_eq!(wrong, [""; 0]);
    let ids: Vec<_> = CheckInfo::all()
        .into_iter()
        .filter(|info| info.rubric == Rubric::Site)
        .map(|info| info.id)
        .collect();
    assert_eq!(ids.len(), 27);
    // Only a diff can fail `site.interfaces`.
    for id in ids.into_iter().filter(|id| *id != "site.interfaces") {
        let failing = site
            .checks
            .iter()
            .find(|row| row.id == id && row.result == State::Fail);
        assert!(
            failing.is_some_and(|row| !row.sources.is_empty()),
            "no page fails {id} with a source"
        );
    }
    assert!(site.checks.iter().all(|row| !row.evidence.is_empty()));
}
