//! Deploys that lose something for agents, and ordinary work that looks much like them.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sitetape::diff::{Move, Severity};
use sitetape::{Cassette, Diff, Edit, PageLimit, Recorder};

use crate::support::{Reply, Request, Server};
use crate::{PUBLIC, Site, TOPICS, page, recorder};

const NOINDEX: &str = "<meta name=\"robots\" content=\"noindex\">\n</head>";
const TOOLS: &str = r#"[{"name":"brew","inputSchema":{"properties":{"tea":{}},"required":["tea"]}},{"name":"pour"},{"name":"steep","description":"Deprecated"}]"#;
const CARD: &str = r#"{"name":"Tea","url":"https://tea.example/a2a","skills":[{"id":"brew","name":"Brew"},{"id":"pour","name":"Pour"}]}"#;
const PATHS: &str = r#""/teas":{"get":{"operationId":"listTeas"},"post":{"operationId":"addTea"}}"#;

fn intro(topic: &str) -> String {
    format!(
        "Every {topic} from our gardens is picked by hand, and {topic} wants softer water than most."
    )
}

fn sample(topic: &str) -> String {
    format!("<pre><code>kettle.brew(\"{topic}\", minutes=3)</code></pre>\n")
}

fn table(topic: &str) -> String {
    format!("<table><tr><td>A tin of {topic}<td>$49<tr><td>A chest of {topic}<td>$490</table>\n")
}

fn guide(path: &str, topic: &str) -> Reply {
    let main = format!(
        "<p>{}</p>\n<h2 id=\"steps\">Steps</h2>\n{}{}",
        intro(topic),
        sample(topic),
        table(topic)
    );
    page(path, &main)
}

fn twin(topic: &str) -> String {
    format!(
        "# Tea\n\n{}\n\n## Steps\n\n```\nkettle.brew(\"{topic}\", minutes=3)\n```\n\n| A tin of {topic} | $49 |\n|---|---|\n| A chest of {topic} | $490 |\n",
        intro(topic)
    )
}

/// Six guides with code, tables and twins, six posts, llms.txt with a nested index, and three interfaces.
fn docs() -> Site {
    let mut site = Site::new()
        .replace(
            "/story",
            "</main>",
            "<a href=\"/docs/assam#steps\">How</a> <a href=\"/menu.pdf\">Menu</a></main>",
        )
        .replace(
            "/story",
            "tea takes water, leaves and patience",
            "is all that the Müllers have done since 1902",
        )
        .replace(
            "/docs/",
            "tea takes water, leaves and patience",
            "has a guide here for each of our leaves",
        )
        .replace(
            "/blog/",
            "takes water, leaves and patience",
            "took us a whole summer to learn",
        )
        .with("/menu.pdf", Reply::new(200, "application/pdf", "%PDF-1.4"))
        .with(
            "/openapi.json",
            Reply::new(
                200,
                "application/json",
                format!(r#"{{"openapi":"3.1.0","info":{{"title":"Tea"}},"paths":{{{PATHS}}}}}"#),
            ),
        )
        .with_text("/robots.txt", "User-agent: *\nAllow: /$\n")
        .with_text("/tools", TOOLS)
        .with(
            "/.well-known/agent-card.json",
            Reply::new(200, "application/json", CARD),
        )
        .with_text("/blog/llms.txt", "# Blog\n\n- [Assam](/blog/assam)\n");
    let mut index = format!("# Tea\n\n- [Posts]({PUBLIC}/blog/llms.txt)\n");
    for topic in TOPICS {
        let path = format!("/docs/{topic}");
        site = site
            .with(&path, guide(&path, topic))
            .with_text(&format!("{path}.md"), &twin(topic));
        index += &format!("- [{topic}]({PUBLIC}{path}.md)\n");
    }
    site.with_text("/llms.txt", &index)
        .with_text(
            "/llms-full.txt",
            &format!("# Tea\n\n{}", TOPICS.map(twin).concat()),
        )
        .replace("/", "<head>", "<head><meta charset=\"utf-8\">")
}

type Rule = Arc<dyn Fn(&Request, Reply) -> Reply + Send + Sync>;

struct Deploy {
    site: Site,
    rule: Rule,
}

impl From<Site> for Deploy {
    fn from(site: Site) -> Self {
        with_rule(site, |_, reply| reply)
    }
}

fn with_rule(
    site: Site,
    rule: impl Fn(&Request, Reply) -> Reply + Send + Sync + 'static,
) -> Deploy {
    Deploy {
        site,
        rule: Arc::new(rule),
    }
}

impl Deploy {
    fn serve(self) -> Server {
        Server::start(move |request| {
            let reply = match request.path() {
                "/mcp" if request.method == "POST" => {
                    let tools =
                        String::from_utf8_lossy(&self.site.answer("/tools").body).into_owned();
                    let result = format!(
                        r#"{{"protocolVersion":"2025-06-18","capabilities":{{"tools":{{}}}},"tools":{tools}}}"#
                    );
                    Reply::new(
                        200,
                        "application/json",
                        format!(r#"{{"jsonrpc":"2.0","id":1,"result":{result}}}"#),
                    )
                }
                path => self.site.answer(path),
            };
            (self.rule)(request, reply)
        })
    }
}

static BASELINE: LazyLock<Cassette> = LazyLock::new(|| record(docs()));

fn record(deploy: impl Into<Deploy>) -> Cassette {
    recorder(&deploy.into().serve())
        .pages(PageLimit::All)
        .record()
        .unwrap()
}

fn between(old: &Cassette, new: impl Into<Deploy>) -> Diff {
    old.diff(&recorder(&new.into().serve()).like(old).record().unwrap())
        .unwrap()
}

fn after(deploy: impl Into<Deploy>) -> Diff {
    between(&BASELINE, deploy)
}

/// The check has an error, whose causes quote these bytes.
#[track_caller]
fn assert_error(diff: &Diff, id: &str, bytes: &str) {
    let quotes = |moved: &Move| {
        moved
            .causes
            .iter()
            .any(|cause| cause.removed.contains(bytes) || cause.added.contains(bytes))
    };
    assert!(
        diff.errors().any(|moved| moved.id == id && quotes(moved)),
        "no error of {id} quotes {bytes:?}\n{diff}"
    );
}

#[track_caller]
fn assert_green(diff: &Diff) {
    assert!(
        diff.errors().next().is_none() && diff.doubts.is_empty(),
        "{diff}"
    );
}

fn each_guide(site: Site, change: impl Fn(Site, &str, &str) -> Site) -> Site {
    TOPICS.iter().fold(site, |site, topic| {
        change(site, &format!("/docs/{topic}"), topic)
    })
}

/// Replaces text in the guides' pages, and not in their twins.
fn in_pages(old: impl Fn(&str) -> String, new: impl Fn(&str) -> String) -> Site {
    each_guide(docs(), |site, path, topic| {
        let body = String::from_utf8(site.answer(path).body).unwrap();
        site.with(
            path,
            Reply::html(200, body.replace(&old(topic), &new(topic))),
        )
    })
}

fn guides_become(main: &str) -> Site {
    each_guide(docs(), |site, path, _| site.with(path, page(path, main)))
}

fn with_new_pages(count: usize, main: impl Fn(usize) -> String) -> Site {
    let add = |site: Site, number| {
        let path = format!("/blog/new-{number}");
        site.with(&path, page(&path, &main(number)))
    };
    (0..count).fold(docs(), add).with_sitemap()
}

fn refusing(agents: &'static str, is_closed: fn(&str) -> bool) -> Deploy {
    with_rule(docs(), move |request, reply| {
        let agent = request.header("user-agent");
        match agents.split(' ').any(|name| agent.contains(name)) && is_closed(request.path()) {
            true => Reply::html(403, "Forbidden"),
            false => reply,
        }
    })
}

#[rustfmt::skip]
macro_rules! errors {
    ($($name:ident: $deploy:expr => $id:literal, $bytes:expr;)*) => {
        $(#[test] fn $name() { assert_error(&after($deploy), $id, $bytes); })*
    };
}

macro_rules! greens {
    ($($name:ident: $deploy:expr;)*) => {
        $(#[test] fn $name() { assert_green(&after($deploy)); })*
    };
}

errors! {
    every_canonical_names_the_index: in_pages(|topic| format!("/docs/{topic}\""), |_| "/docs/\"".into()) => "page.canonical", "/docs/\"";
    a_second_canonical_names_staging: docs().replace("/docs/assam", "</head>", "<link rel=canonical href=https://staging.example/docs/assam>\n</head>") => "page.canonical", "staging.example";
    the_canonical_moves_into_the_body: docs().replace("/blog/", "<link rel", "</head><body><link rel") => "page.canonical", "<body>";
    every_page_gets_homes_title: in_pages(|topic| format!("at /docs/{topic}<"), |_| "at /<".into()) => "page.title", "<title>Tea at /";
    pages_get_another_language: docs().replace("/docs/", "lang=\"en\"", "lang=\"de\"") => "page.lang", "lang=\"de\"";
    a_page_loses_its_charset: docs().with("/story", Reply::new(200, "text/html", String::from_utf8(docs().answer("/story").body).unwrap().replace("<meta charset=\"utf-8\">", ""))) => "page.charset", "charset";
    a_pages_text_is_garbled: docs().replace("/story", "Müllers", "MÃ¼llers, BÃ¤ckers and KÃ¶nigs") => "page.charset", "Ã¼";
    a_translation_is_missing: docs().replace("/blog/", "</head>", "<link rel=alternate hreflang=de href=/de/blog>\n</head>") => "page.links", "/de/blog";
    llms_txt_moves_to_localhost: docs().replace("/llms.txt", PUBLIC, "http://localhost:4321") => "site.llms-links", "localhost:4321";
    llms_txt_drops_the_docs: docs().with_text("/llms.txt", "# Tea\n\n- [Posts](/blog/llms.txt)\n- [Assam](/docs/assam.md)\n") => "site.llms-coverage", "/docs/matcha.md";
    a_bare_url_in_llms_txt_is_dead: docs().replace("/llms.txt", "# Tea\n", "# Tea\n\nSee https://tea.example/old_faq.\n") => "site.llms-links", "/old_faq";
    a_nested_index_gets_a_dead_link: docs().replace("/blog/llms.txt", "# Blog\n\n", "# Blog\n\n- [Old](/blog/old)\n") => "site.llms-links", "/blog/old";
    llms_full_keeps_only_its_preamble: docs().with_text("/llms-full.txt", &format!("# Tea\n\n{}", "This file has all of our guides. ".repeat(40))) => "site.llms-coverage", "picked by hand";
    a_link_to_a_missing_markdown_file: docs().replace("/story", "</main>", "<a href=/a.md>A</a></main>") => "page.links", "/a.md";
    a_link_to_a_missing_pdf: docs().replace("/story", "</main>", "<a href=/prices.pdf>A</a></main>") => "page.links", "/prices.pdf";
    a_link_to_a_missing_feed: docs().replace("/story", "</main>", "<a href=/news.xml>A</a></main>") => "page.links", "/news.xml";
    a_linked_pdf_is_deleted: docs().without("/menu.pdf") => "page.links", "404";
    a_link_to_localhost: docs().replace("/story", "</main>", "<a href=http://localhost:1313/docs/>Guides</a></main>") => "page.links", "localhost:1313";
    a_heading_loses_a_linked_anchor: docs().replace("/docs/assam", "id=\"steps\"", "id=\"method\"") => "page.anchors", "id=\"method\"";
    guides_become_an_outage_notice: guides_become("<h1>Temporarily Unavailable</h1>") => "page.content", "picked by hand";
    guides_become_a_not_found_notice: guides_become("<h1>Page not found</h1><p>We looked everywhere for it.") => "page.content", "picked by hand";
    guides_redirect_to_the_index: each_guide(docs(), |site, path, _| site.with(path, Reply::redirect(301, "/docs/"))) => "page.served", "301";
    guides_become_a_sign_in_form: guides_become("<form><p>Sign in to read on.<input type=password></form>") => "page.content", "picked by hand";
    guides_say_undefined: guides_become("undefined") => "page.content", "undefined";
        a_page_says_null_views: docs().with("/story", page("/story", "<p>null views")) => "page.text", "null views";
    guides_are_copies_of_one: each_guide(docs(), |site, path, _| site.with(path, guide(path, "assam"))) => "page.content", "picked by hand";
    guides_lose_their_code: each_guide(in_pages(sample, |_| String::new()), |site, path, topic| site.replace(path, &format!("kettle.brew(\"{topic}\", minutes=3)"), "")) => "page.content", "kettle.brew";
    a_table_gives_way_to_a_script: docs().replace("/docs/assam", &table("assam"), "<price-table></price-table>\n") => "page.content", "$490";
    a_table_moves_into_a_script: docs().without("/docs/assam.md").replace("/docs/assam", &table("assam"), "<script>draw([['A tin of assam','$49'],['A chest of assam','$490']])</script>\n") => "page.content", "$490";
    a_page_outgrows_one_fetch: docs().replace("/story", "</main>", &format!("<p>{}</main>", "More tea. ".repeat(11_000))) => "page.size", "More tea.";
    a_twin_gives_an_old_price: docs().replace("/docs/assam", "<td>$49<", "<td>$59<") => "page.markdown", "$59";
    a_twin_holds_raw_components: docs().replace("/docs/assam.md", "## Steps", "<Steps>\n\n## Steps") => "page.markdown", "<Steps>";
    a_twin_gains_an_import_and_loses_its_text: docs().replace("/docs/assam.md", "# Tea\n", "---\ntitle: Tea\n---\n# Tea\n").replace("/docs/assam.md", "## Steps", "## Steps\n").replace("/docs/assam.md", "| A chest of assam | $490 |\n", "") => "page.markdown", "A chest of assam";
    a_section_answers_for_unknown_paths: with_rule(docs(), |request, reply| if reply.status == 404 && request.path().starts_with("/blog/") { page("/blog/", "<p>Latest posts") } else { reply }) => "page.agents", "200";
    mcp_loses_its_tools: docs().with_text("/tools", "[]") => "site.interfaces", "brew";
    a_tool_loses_its_parameters: docs().replace("/tools", r#""properties":{"tea":{}},"required":["tea"]"#, "") => "site.interfaces", "tea";
    openapi_loses_an_operation: docs().replace("/openapi.json", r#","post":{"operationId":"addTea"}"#, "") => "site.interfaces", "addTea";
    claudes_agents_are_refused_the_docs: refusing("Claude", |path| path.starts_with("/docs/")) => "page.agents", "403";
    agents_are_refused_the_twins: refusing("Claude ChatGPT Perplexity", |path| path.ends_with(".md")) => "page.agents", "403";
    agents_are_refused_llms_txt: refusing("Claude ChatGPT Perplexity", |path| path == "/llms.txt") => "page.agents", "403";
    browsers_get_markdown: docs().with("/docs/assam", Reply::new(200, "text/markdown", twin("assam"))) => "page.served", "content-type: text/markdown";
    the_sitemap_becomes_relative: docs().replace("/sitemap.xml", PUBLIC, "") => "page.listed", "<loc>/";
    the_sitemap_outgrows_its_limit: docs().replace("/sitemap.xml", "</urlset>", &format!("{}</urlset>", "<url><loc>https://a.example/</loc></url>".repeat(60_000))) => "page.listed", "a.example";
    a_page_has_expired: docs().replace("/story", "</head>", "<meta name=robots content='unavailable_after: Fri, 25 Jun 2010 15:00:00 GMT'>\n</head>") => "page.indexable", "unavailable_after";
    robots_txt_closes_without_a_colon: docs().replace("/robots.txt", "Allow", "Disallow /\nAllow") => "page.robots", "Disallow /";
    robots_txt_closes_with_a_typo: docs().replace("/robots.txt", "Allow", "Dissalow: /\nAllow") => "page.robots", "Dissalow: /";
    new_pages_are_empty_shells: with_new_pages(30, |_| "<div id=app></div><script src=/a.js></script>".into()) => "page.text", "id=app";
    pages_gain_broken_json_ld: docs().replace("/blog/", "</main>", "<script type=application/ld+json>{]</script></main>") => "page.jsonld", "{]";
    a_twin_gains_a_dead_link: docs().replace("/docs/assam.md", "## Steps", "[More](../more.md)\n\n## Steps") => "page.links", "../more.md";
    a_twin_links_a_missing_page: docs().replace("/docs/assam.md", "## Steps", "[More](/more/)\n\n## Steps") => "page.links", "/more/";
    a_twins_links_move_to_localhost: docs().replace("/docs/assam.md", "## Steps", "[Story](http://localhost:4321/story)\n\n## Steps") => "page.links", "localhost:4321";
    a_page_moves_by_a_script: docs().with("/blog/assam", page("/blog/assam", "<p>This post is now elsewhere.<script>location.href = '/blog/matcha'</script>")) => "page.text", "location.href";
    llms_txt_outgrows_one_fetch: docs().replace("/llms.txt", "# Tea\n", &format!("# Tea\n\n{}\n", "More tea. ".repeat(11_000))) => "site.llms-size", "More tea.";
    a_paragraph_is_left_only_in_the_twin: docs().replace("/docs/assam", &format!("<p>{}</p>", intro("assam")), "") => "page.content", "picked by hand";
    a_sample_moves_into_an_attribute: docs().without("/docs/assam.md").replace("/docs/assam", &sample("assam"), "<p data-code='kettle.brew(\"assam\", minutes=3)'></p>\n") => "page.content", "kettle.brew";
    a_twin_lacks_its_code: docs().replace("/docs/assam.md", "```\nkettle.brew(\"assam\", minutes=3)\n```\n", "") => "page.markdown", "kettle.brew";
    linked_pages_drop_out_of_the_sitemap: docs().with("/sitemap.xml", docs().without("/story").with_sitemap().answer("/sitemap.xml")) => "page.listed", "/story";
    an_agent_card_loses_a_skill: docs().replace("/.well-known/", r#",{"id":"pour","name":"Pour"}"#, "") => "site.interfaces", "pour";
    a_template_loses_its_descriptions: docs().replace("/blog/", "description", "keywords") => "page.description", "keywords";
}

greens! {
    nothing_changes: docs();
    an_author_rewrites_a_page: docs().replace("/blog/assam", "Brewing assam took us a whole summer to learn.", "We have changed our minds about this malty leaf.");
    an_author_drops_one_sample: docs().replace("/docs/assam", &sample("assam"), "").replace("/docs/assam.md", "kettle.brew(\"assam\", minutes=3)", "");
    an_author_moves_a_text: docs().replace("/blog/assam", "Brewing assam took us a whole summer to learn.", "See our story.").replace("/story", "</main>", "<p>Brewing assam took us a whole summer to learn.</main>");
    a_theme_changes: docs().replace("/", "<p>", "<div class=prose><p class=lead>").replace("/", "</p>", "</p></div>");
    a_sound_page_is_added: with_new_pages(1, |_| "<p>A new leaf came in today.".into());
    a_draft_is_noindex_and_unlisted: docs().with("/blog/draft", Reply::html(200, format!("<head>{NOINDEX}"))).replace("/story", "</main>", "<a href=/blog/draft>Draft</a></main>");
    a_page_is_about_an_error: docs().replace("/blog/assam", "Tea at /blog/assam", "Fixing a 404 Not Found error").replace("/blog/assam", "<h1>Tea", "<h1>Fixing a 404 Not Found error");
    rows_are_made_of_spans: docs().replace("/docs/assam", "</main>", "<div><span>queue</span><span>string</span></div></main>").replace("/docs/assam.md", "## Steps", "`queue` string\n\n## Steps");
    a_copy_of_home_names_home: docs().with("/amp/", docs().answer("/")).replace("/story", "</main>", "<a href=/amp/>AMP</a></main>");
    twins_get_quartos_names: each_guide(docs(), |site, path, topic| site.without(&format!("{path}.md")).with_text(&format!("{path}.llms.md"), &twin(topic))).replace("/llms.txt", ".md)", ".llms.md)");
    a_page_moves_to_one_that_never_had_a_twin: docs().with("/docs/matcha", Reply::redirect(301, "/blog/matcha")).replace("/blog/matcha", "</main>", &format!("<p>{}</p>{}{}</main>", intro("matcha"), sample("matcha"), table("matcha"))).with_sitemap();
    robots_txt_gains_a_comment: docs().replace("/robots.txt", "Allow", "// Disallow: /\nAllow");
    a_tutorial_names_localhost: docs().replace("/story", "</main>", "<a href=http://localhost:3000>localhost:3000</a></main>");
    a_deprecated_tool_goes: docs().replace("/tools", r#",{"name":"steep","description":"Deprecated"}"#, "");
    a_page_answers_410: docs().with("/blog/matcha", Reply::html(410, "Gone")).with_sitemap();
}

/// The ids of a green diff's regressions.
#[track_caller]
fn warnings(diff: &Diff) -> Vec<&str> {
    assert_green(diff);
    let mut ids = Vec::from_iter(diff.regressions().map(|moved| &*moved.id));
    ids.dedup();
    ids
}

/// A deploy from the first site to the second only warns, of these checks.
macro_rules! warnings {
    ($($name:ident: $old:expr, $new:expr => $ids:expr;)*) => {
        $(#[test] fn $name() {
            let diff = between(&record($old), $new);
            assert_eq!(warnings(&diff), $ids, "{diff}");
        })*
    };
}

/// The docs, with one more page that `/story` links.
fn with_linked(path: &str, reply: Reply) -> Site {
    let link = format!("<a href={path}>More</a></main>");
    docs().with(path, reply).replace("/story", "</main>", &link)
}

fn hidden_post(main: &str) -> Site {
    with_linked("/blog/draft", page("/blog/draft", main)).replace("/blog/draft", "</head>", NOINDEX)
}

fn linking_the_story(in_twin: &str) -> Site {
    docs()
        .replace(
            "/docs/assam",
            "</main>",
            "<p>Read <a href=/story>our story</a>.</p></main>",
        )
        .replace(
            "/docs/assam.md",
            "## Steps",
            &format!("Read {in_twin}.\n\n## Steps"),
        )
}

warnings! {
    a_twin_rewords_a_phrase: docs(), docs().replace("/docs/assam.md", "than most", "than many") => ["page.markdown"];
    a_twin_drops_a_link: linking_the_story("[our story](/story)"), linking_the_story("our story") => ["page.markdown"];
    a_tags_only_post_gets_another_tag: with_linked("/tags/green", page("/tags/green", "<ul><li>How we brew sencha and matcha at home</ul><p>See all tags.")), with_linked("/tags/green", page("/tags/green", "<p>See all tags.")) => ["page.content"];
    a_tags_list_goes: with_linked("/tags/green", page("/tags/green", "<p>Sencha and matcha")), docs() => ["page.served"];
    a_noindex_page_gains_a_dead_link: hidden_post("<p>Soon"), hidden_post("<p>Soon <a href=/gone>here</a>") => ["page.links"];
    a_page_that_nothing_leads_to_loses_its_title: with_linked("/blog/old", page("/blog/old", "<p>Old")), docs().with("/blog/old", page("/blog/old", "<p>Old")).replace("/blog/old", "Tea at /blog/old", "") => ["page.title"];
    a_page_drops_out_of_a_hand_picked_llms_txt: docs(), docs().replace("/llms.txt", &format!("- [matcha]({PUBLIC}/docs/matcha.md)\n"), "") => ["site.llms-coverage"];
    a_new_guide_has_no_twin_and_no_listing: docs(), with_linked("/docs/puer", guide("/docs/puer", "puer")) => ["page.listed", "page.markdown"];
}

#[test]
fn a_new_section_needs_what_the_site_has() {
    let add = |site: Site, topic: &&str| {
        let path = format!("/recipes/{topic}");
        let link = format!("<a href={path}>More</a></main>");
        site.with(&path, page(&path, "<p>Add ice."))
            .replace("/story", "</main>", &link)
    };
    let diff = after(TOPICS.iter().fold(docs(), add));
    assert!(
        diff.errors().any(|moved| moved.id == "page.listed"),
        "{diff}"
    );
}

#[test]
fn a_new_page_is_not_blamed_for_a_link_that_was_dead_before() {
    let with_dead_link =
        |site: Site| site.replace("/", "<footer>", "<footer><a href=/gone>Jobs</a>");
    let new = with_new_pages(1, |_| "<p>A new leaf came in today.".into());
    assert_green(&between(
        &record(with_dead_link(docs())),
        with_dead_link(new),
    ));
}

#[test]
fn a_template_loses_its_tables_or_its_hidden_tabs() {
    let without_twins =
        |site: Site| each_guide(site, |site, path, _| site.without(&format!("{path}.md")));
    let tab = |topic: &str| {
        format!("<div role=tabpanel hidden><p>Or steep {topic} cold, overnight.</p></div>")
    };
    let ending = |end: &dyn Fn(&str) -> String| without_twins(in_pages(table, end));
    let old = record(ending(&|topic| table(topic) + &tab(topic)));
    assert_error(&between(&old, ending(&tab)), "page.content", "$490");
    assert_error(&between(&old, ending(&table)), "page.content", "overnight");
}

#[test]
fn a_twin_that_loses_its_text_is_not_blamed_on_the_import_in_its_place() {
    let import = "---\ntitle: Assam\n---\n";
    let diff = after(docs().replace(
        "/docs/assam.md",
        &format!("# Tea\n\n{}\n", intro("assam")),
        import,
    ));
    assert_error(&diff, "page.markdown", "picked by hand");
    let mut causes = diff.errors().flat_map(|moved| &moved.causes);
    assert!(
        causes.all(|cause| !cause.added.contains("title:")),
        "{diff}"
    );
}

#[test]
fn a_cache_must_not_give_a_browser_the_markdown_of_an_agent() {
    let caching = |ignores_vary: bool| {
        let is_cached = AtomicBool::new(false);
        with_rule(docs().without("/llms.txt"), move |request, reply| {
            let markdown = Reply::new(
                200,
                "text/markdown",
                "# Tea\n\nBrewing assam took us a whole summer to learn.",
            );
            let wants_it = request.header("accept").contains("text/markdown");
            match request.path() {
                "/" if wants_it => markdown,
                "/blog/assam" if wants_it => {
                    is_cached.store(ignores_vary, Ordering::SeqCst);
                    markdown
                }
                "/blog/assam" if is_cached.load(Ordering::SeqCst) => markdown,
                _ => reply,
            }
        })
    };
    let only_assam = |deploy: Deploy| Deploy {
        site: deploy
            .site
            .without("/blog/")
            .with("/blog/assam", docs().answer("/blog/assam"))
            .with_sitemap(),
        ..deploy
    };
    let diff = between(
        &record(only_assam(caching(false))),
        only_assam(caching(true)),
    );
    assert_error(&diff, "page.agents", "text/markdown");
}

#[test]
fn a_dead_image_warns_and_each_address_is_asked_about_once() {
    let pictured = docs()
        .replace(
            "/docs/",
            "</main>",
            "<img src=/leaf.png alt=''><script src=/tea.js></script></main>",
        )
        .with("/tea.js", Reply::new(200, "text/javascript", "brew()"));
    let asked = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&asked);
    let whole = pictured
        .clone()
        .with("/leaf.png", Reply::new(200, "image/png", "PNG"));
    let old = record(with_rule(whole, move |request, reply| {
        if ["/leaf.png", "/tea.js"].contains(&request.path()) {
            log.lock().unwrap().push(request.method.clone());
        }
        reply
    }));
    assert_eq!(*asked.lock().unwrap(), ["HEAD", "HEAD"]);
    let diff = between(&old, pictured);
    assert_eq!(warnings(&diff), ["page.assets"], "{diff}");
    assert!(diff.to_string().contains("/leaf.png answers 404"), "{diff}");
}

#[test]
fn what_a_baseline_never_asked_about_is_no_regression() {
    let site = docs()
        .replace("/docs/", "</main>", "<img src=/old/leaf.png alt=''></main>")
        .replace(
            "/docs/assam.md",
            "## Steps",
            "[More](/old/more.md)\n\n## Steps",
        );
    let server = Deploy::from(site.clone()).serve();
    let old = recorder(&server)
        .pages(PageLimit::All)
        .exclude("/old/*")
        .record()
        .unwrap();
    let diff = old.diff(&record(site)).unwrap();
    assert!(
        warnings(&diff).is_empty() && diff.lost_coverage.is_empty(),
        "{diff}"
    );
}

#[test]
fn a_twins_link_to_the_missing_twin_of_a_served_page_warns() {
    let diff = after(docs().replace(
        "/docs/assam.md",
        "## Steps",
        "[Story](/story.md)\n\n## Steps",
    ));
    assert_eq!(warnings(&diff), ["page.links"], "{diff}");
}

#[test]
fn a_menu_that_buries_the_content_warns() {
    let menu = format!(
        "<nav>{}",
        "<a href=/story>The story of our tea</a>".repeat(300)
    );
    let diff = after(docs().replace("/blog/assam", "<nav>", &menu));
    assert_eq!(warnings(&diff), ["page.content-start"], "{diff}");
}

#[test]
fn a_chart_in_place_of_a_traceback_is_no_loss() {
    let ending = |end: &str| docs().replace("/story", "</main>", &format!("{end}</main>"));
    let failed = "<pre>Traceback (most recent call last):\n  File \"plot.py\", line 1\nImportError: plotly</pre>";
    assert_green(&between(
        &record(ending(failed)),
        ending("<div id=chart></div>"),
    ));
}

#[test]
fn a_cause_leaves_out_the_date_beside_a_loss() {
    let dated = |site: Site, date: &str| {
        site.replace(
            "/blog/assam",
            "</main>",
            &format!("<p>Last updated {date}</p></main>"),
        )
    };
    let long = docs().replace(
        "/blog/assam",
        "<p>Brewing",
        &format!("<p>{}</p><p>Brewing", intro("post")),
    );
    let emptied = docs().with("/blog/assam", page("/blog/assam", "<p>Oops</p>"));
    let diff = between(
        &record(dated(long, "in May by Ann")),
        dated(emptied, "on 2 June"),
    );
    assert_error(&diff, "page.content", "picked by hand");
    let causes = diff.errors().flat_map(|moved| &moved.causes);
    assert!(
        causes
            .into_iter()
            .all(|cause| !cause.removed.contains("updated")),
        "{diff}"
    );
}

/// As in hugegraph's deploy `60949ba2`.
#[test]
fn changed_links_are_the_cause_and_not_a_summary_or_a_count_of_words() {
    let post = |words: usize, to: &str| {
        let head = format!(
            "<meta itemprop=wordCount content={words}><meta property=og:description content='{words} words'></head>"
        );
        let links = format!(
            "<a href={to}>One</a><i>{words}</i><a href={to}#top>Two</a><p>Read {words} times</main>"
        );
        docs()
            .replace("/blog/assam", "</head>", &head)
            .replace("/blog/assam", "</main>", &links)
    };
    let sound = record(post(10, "/story"));
    let broken = record(post(12, "/gone"));
    for diff in [sound.diff(&broken).unwrap(), broken.diff(&sound).unwrap()] {
        let moved = diff
            .moves
            .iter()
            .find(|moved| moved.id == "page.links")
            .unwrap();
        assert!(!moved.causes.is_empty());
        for cause in &moved.causes {
            assert!(
                cause.added.starts_with("<a href=") && !cause.added.contains("<i>"),
                "{diff}"
            );
        }
    }
}

#[test]
fn an_edit_hides_neither_a_header_nor_another_file() {
    let guide = |text: &str| {
        docs().with_text(
            "/AGENTS.md",
            &format!("# Agents\n\n{text}, and pour it slowly into a warm cup.\n"),
        )
    };
    let edited = guide("Boil the water")
        .replace("/blog/assam", "whole summer", "whole winter")
        .replace("/docs/matcha.md", "## Steps", "Whisk it well.\n\n## Steps");
    let reply = edited
        .answer("/blog/assam")
        .header("content-language", "de");
    let text = between(
        &record(guide("Warm the water")),
        edited.with("/blog/assam", reply),
    )
    .to_string();
    for news in [
        "1 page was edited",
        "other changes: /AGENTS.md, /blog/assam, /docs/matcha.md",
    ] {
        assert!(text.contains(news), "{news}\n{text}");
    }
}

#[test]
fn renaming_the_docs_is_only_a_move_of_addresses() {
    let old = Site::new().record();
    let mut renamed = Site::new().replace("/", "/docs/", "/guides/");
    let mut redirected = Vec::new();
    for path in Vec::from_iter(
        renamed
            .0
            .keys()
            .filter(|path| path.starts_with("/docs/"))
            .cloned(),
    ) {
        let reply = renamed.0.remove(&path).unwrap();
        let new_path = path.replace("/docs/", "/guides/");
        redirected.push((path, Reply::redirect(301, &new_path)));
        renamed = renamed.with(&new_path, reply);
    }
    let diff = old.diff(&renamed.clone().record_like(&old)).unwrap();
    assert!(
        diff.errors().next().is_some() && diff.errors().all(|moved| moved.id == "page.served"),
        "{diff}"
    );
    assert!(!diff.to_string().contains("openapi"), "{diff}");
    renamed.0.extend(redirected);
    let diff = old.diff(&renamed.record_like(&old)).unwrap();
    assert_eq!(warnings(&diff), [""; 0], "{diff}");

    let unlinked = Site::new().replace("/", "<a href=\"/docs/\">Docs</a>", "");
    let diff = old.diff(&unlinked.record_like(&old)).unwrap();
    assert!(
        diff.errors().any(|moved| moved.id == "dev-portal"),
        "{diff}"
    );
}

#[test]
fn polish_warns() {
    let site = docs()
        .replace("/blog/assam", "description", "keywords")
        .replace("/story", "</main>", "<a href=#nowhere>Up</a></main>");
    let diff = after(site);
    let warnings = diff
        .regressions()
        .map(|moved| (moved.id.to_string(), moved.severity));
    let expected =
        ["page.anchors", "page.description"].map(|id| (id.to_owned(), Some(Severity::Warning)));
    assert_eq!(Vec::from_iter(warnings), expected, "{diff}");
}

#[test]
fn an_edit_that_takes_a_long_page_past_one_fetch_only_warns() {
    let long = |words| {
        docs().replace(
            "/story",
            "</main>",
            &format!("<p>{}</main>", "More tea. ".repeat(words)),
        )
    };
    let diff = between(&record(long(9_000)), long(11_000));
    assert_green(&diff);
    assert!(
        diff.regressions().any(|moved| moved.id == "page.size"),
        "{diff}"
    );
}

#[test]
fn a_first_twin_is_no_loss_whatever_it_lacks() {
    let lacking = docs().replace("/docs/assam.md", "| A chest of assam | $490 |\n", "");
    let diff = between(&record(docs().without("/docs/assam.md")), lacking);
    assert!(
        diff.regressions().all(|moved| moved.id != "page.markdown"),
        "{diff}"
    );
}

#[test]
fn a_page_that_moved_without_a_redirect_gets_one_to_add() {
    let moved = docs()
        .with("/blog/green", docs().answer("/blog/sencha"))
        .without("/blog/sencha");
    let text = after(
        moved
            .replace("/blog/green", "/blog/sencha", "/blog/green")
            .with_sitemap(),
    )
    .to_string();
    assert!(text.contains("`/blog/sencha /blog/green 301`"), "{text}");
}

#[test]
fn a_deleted_page_names_each_link_to_it() {
    let link =
        |site: Site, path| site.replace(path, "</main>", "<a href=/blog/sencha>Post</a></main>");
    let linked = link(link(docs(), "/blog/matcha"), "/blog/oolong");
    let text = between(&record(linked.clone()), linked.without("/blog/sencha")).to_string();
    assert!(
        text.contains("Still linked at /blog/matcha, line 13; /blog/oolong, line 13;"),
        "{text}"
    );
}

#[test]
fn a_first_score_lists_each_dead_link_once() {
    let link = |site: Site, path, to| {
        site.replace(path, "</main>", &format!("<a href={to}>More</a></main>"))
    };
    let site = link(link(docs(), "/blog/", "/old"), "/blog/oolong", "/older");
    let rows = record(site).score().unwrap().site.checks;
    let rows = rows
        .iter()
        .filter(|row| row.id == "page.links" && row.template.as_deref() == Some("/blog/*"));
    let items = rows
        .flat_map(|row| &row.items)
        .map(|item| item.message.as_str());
    assert_eq!(
        Vec::from_iter(items),
        ["/old answers 404", "/older answers 404"]
    );
}

#[test]
fn an_edit_is_told_once_in_terms_of_content() {
    let diff = after(docs().replace("/", "assam wants softer", "assam needs softer"));
    let text = diff.to_string();
    assert!(
        text.contains("1 page was edited: /docs/assam changed 1 paragraph\n"),
        "{text}"
    );
    assert!(
        !text.contains(".md") && !text.contains("llms-full"),
        "{text}"
    );
}

#[test]
fn a_server_must_give_markdown_to_a_real_agents_accept() {
    let negotiating = |wants_markdown: fn(&str) -> bool| {
        with_rule(docs(), move |request, reply| {
            match wants_markdown(request.header("accept")) && request.path() == "/" {
                true => Reply::new(
                    200,
                    "text/markdown",
                    "# Tea\n\nBrewing tea takes water, leaves and patience.\n",
                )
                .header("vary", "accept"),
                false => reply,
            }
        })
    };
    let old = record(negotiating(|accept| accept.contains("text/markdown")));
    let diff = between(&old, negotiating(|accept| accept == "text/markdown"));
    assert!(
        diff.errors().any(|moved| moved.id == "md-negotiation"),
        "{diff}"
    );
}

#[test]
fn a_link_out_of_the_sites_path_must_work_too() {
    let record = |site: Site| {
        let server = site.serve();
        let recorder = Recorder::new(format!("{}/docs/", server.url()));
        recorder
            .public_url(format!("{PUBLIC}/docs/"))
            .pages(PageLimit::All)
            .record()
            .unwrap()
    };
    let new = docs().replace(
        "/docs/assam",
        "</main>",
        "<a href=/install/>Install</a></main>",
    );
    assert_error(
        &record(docs()).diff(&record(new)).unwrap(),
        "page.links",
        "/install/",
    );
}

#[test]
fn a_previews_own_header_is_judged_apart_from_the_pages_tags() {
    let preview = |site| with_rule(site, |_, reply| reply.header("x-robots-tag", "noindex"));
    let tagged = preview(docs().replace("/", "</head>", NOINDEX));
    assert_error(
        &between(&record(preview(docs())), tagged),
        "page.indexable",
        "<meta name=\"robots\"",
    );

    // Production is recorded at its own address.
    let address = Arc::new(std::sync::OnceLock::<String>::new());
    let own = Arc::clone(&address);
    let production = with_rule(docs(), move |_, reply| Reply {
        body: String::from_utf8_lossy(&reply.body)
            .replace(PUBLIC, own.get().unwrap())
            .into(),
        ..reply
    })
    .serve();
    address.set(production.url()).unwrap();
    let old = Recorder::new(production.url())
        .pages(PageLimit::All)
        .record()
        .unwrap();
    assert_green(&between(&old, preview(docs())));
}

#[test]
fn a_folder_is_served_with_its_redirects_and_headers() {
    let record = |files: &[(&str, &str)], like: Option<&Cassette>| {
        let folder = tempfile::tempdir().unwrap();
        let about =
            "<title>About</title><main><h1>About</h1><p>We have sold tea since 1902.</main>";
        for (name, text) in [("about.html", about)].iter().chain(files) {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let recorder = Recorder::folder(folder.path()).public_url(PUBLIC);
        like.into_iter()
            .fold(recorder, Recorder::like)
            .record()
            .unwrap()
    };
    let home = |post: &str| {
        format!(
            "<title>Tea</title><main><p>Read <a href={post}>a post</a>, or <a href=/about/>of us</a>.</main>"
        )
    };
    let post =
        "<title>Post</title><main><h1>Post</h1><p>A first flush came in this morning.</main>";
    let old = record(
        &[
            ("index.html", &home("/blog/a/")),
            ("blog/a/index.html", post),
        ],
        None,
    );
    let links = old.score().unwrap().site.checks;
    assert!(
        links
            .iter()
            .all(|row| row.id != "page.links" || row.result == sitetape::State::Pass)
    );

    let moved = [
        ("index.html", &*home("/news/a/")),
        ("news/a/index.html", post),
    ];
    let with = |file| {
        old.diff(&record(&[&moved[..], &[file]].concat(), Some(&old)))
            .unwrap()
    };
    assert_green(&with(("_redirects", "/blog/* /news/:splat 301")));
    assert_error(
        &with(("_redirects", "/Blog/* /news/:splat 301")),
        "page.served",
        "404",
    );
    assert_error(
        &with(("_headers", "/*\n  X-Robots-Tag: noindex")),
        "page.indexable",
        "noindex",
    );
}

/// Text of a guide, and what takes its place.
const HARMS: [(&str, &str); 6] = [
    ("</head>", NOINDEX),
    ("</main>", "<a href=/AGENTS.md>Gone</a>\n</main>"),
    (" lang=\"en\"", ""),
    ("id=\"steps\"", "id=\"method\""),
    ("<td>$49<", "<td>$59<"),
    (
        "\"canonical\" href=\"https://tea.",
        "\"canonical\" href=\"https://staging.",
    ),
];
/// The first three stand right beside a harm.
const TRIFLES: [(&str, &str); 6] = [
    ("</head>", "<meta name=generator content=Kettle>\n</head>"),
    ("</main>", "<p>Last updated today.</p>\n</main>"),
    ("<head>", "<head class=new>"),
    ("Kettle Ltd", "Kettle GmbH"),
    ("<nav>", "<nav class=menu>"),
    ("<h1>", "<h1 class=big>"),
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_cause_alone_makes_its_move(
        harm in prop::sample::select(&HARMS[..]),
        trifles in prop::sample::subsequence(&TRIFLES[..], 1..=5),
    ) {
        let old = String::from_utf8(docs().answer("/docs/assam").body).unwrap();
        let diff_to = |page: String| BASELINE.diff(&BASELINE.edited([Edit::put("/docs/assam", page)]).unwrap()).unwrap();
        let diff = diff_to(trifles.iter().chain([&harm]).fold(old.clone(), |page, (old, new)| page.replace(old, new)));
        let moved = diff.errors().next().expect("each harm is an error");
        let alone = moved.causes.iter().fold(old, |page, cause| {
            if cause.removed.is_empty() {
                let line: usize = cause.place.rsplit(' ').next().unwrap().parse().unwrap();
                let mut lines = Vec::from_iter(page.lines());
                lines.insert(line - 1, &cause.added);
                lines.join("\n")
            } else {
                page.replacen(&cause.removed, &cause.added, 1)
            }
        });
        prop_assert!(trifles.iter().all(|(_, new)| !alone.contains(new.lines().next().unwrap())), "{}", diff);
        prop_assert!(diff_to(alone).errors().any(|again| again.id == moved.id), "{}", diff);
    }
}
