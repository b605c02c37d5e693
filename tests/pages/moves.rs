//! What a diff says of many pages.

use std::sync::LazyLock;

use sitetape::diff::{MoveKind, ProductField};
use sitetape::report::{Rubric, State};
use sitetape::{Cassette, Diff, Edit, PageLimit, Recorder};

use crate::support::{Reply, SampleSite};
use crate::{PUBLIC, Site, TOPICS, page, prose, recorder};

const NOINDEX: &str = "<meta name=\"robots\" content=\"noindex\">\n</head>";

static BASELINE: LazyLock<Cassette> = LazyLock::new(|| Site::new().record());

fn after(site: Site) -> Diff {
    BASELINE.diff(&site.record_like(&BASELINE)).unwrap()
}

/// Each regression of a site check: the check, its template and how many pages.
fn regressions(diff: &Diff) -> Vec<(&str, &str, usize)> {
    let of_site = diff
        .regressions()
        .filter(|moved| moved.rubric == Rubric::Site);
    of_site
        .map(|moved| {
            (
                &*moved.id,
                moved.template.as_deref().unwrap_or_default(),
                moved.urls.len(),
            )
        })
        .collect()
}

#[test]
fn one_line_of_a_template_is_one_move_with_no_points() {
    let diff = after(Site::new().replace("/blog/", "</head>", NOINDEX));
    assert_eq!(regressions(&diff), [("page.indexable", "/blog/*", 6)]);
    assert!(
        diff.moves.iter().all(|moved| moved.points == 0.0) && diff.quiet.is_empty(),
        "{diff}"
    );
    let text = diff.to_string();
    assert!(text.contains("error: 6 pages in /blog/ are noindex (page.indexable)\n  /blog/assam, line 7\n  + <meta name=\"robots\" content=\"noindex\">\n"), "{text}");
}

#[test]
fn pages_with_another_cause_get_another_move_and_a_shared_change_is_told_once() {
    let mut site = Site::new()
        .replace("/", "Kettle Ltd", "Kettle GmbH")
        .replace("/blog/a", "</head>", NOINDEX)
        .replace("/blog/m", "</head>", NOINDEX);
    let by_header = site
        .0
        .remove("/blog/sencha")
        .unwrap()
        .header("x-robots-tag", "noindex");
    let diff = after(site.with("/blog/sencha", by_header).replace(
        "/docs/matcha",
        "patience",
        "a whisk",
    ));
    let mut causes: Vec<_> = diff
        .regressions()
        .map(|moved| (moved.urls.len(), moved.causes[0].added.as_str()))
        .collect();
    causes.sort();
    assert_eq!(
        causes,
        [
            (1, "x-robots-tag: noindex"),
            (2, "<meta name=\"robots\" content=\"noindex\">")
        ]
    );
    let quiet: Vec<_> = diff
        .quiet
        .iter()
        .map(|change| (change.urls.len(), change.added.contains("GmbH")))
        .collect();
    assert_eq!(quiet, [(15, true), (1, false)], "{diff}");
}

#[test]
fn a_cause_with_each_pages_own_url_is_still_one_cause_at_any_origin() {
    let local = |site: Site| {
        let server = site.replace("/", PUBLIC, "").serve();
        Recorder::new(server.url())
            .pages(PageLimit::All)
            .record()
            .unwrap()
    };
    let linked = TOPICS.iter().fold(Site::new(), |site, topic| {
        site.replace(
            "/story",
            "</main>",
            &format!("<a href=/blog/{topic}>Post</a></main>"),
        )
    });
    let staged = linked.clone().replace(
        "/blog/",
        "canonical\" href=\"",
        "canonical\" href=\"http://staging.example",
    );
    let diff = local(linked).diff(&local(staged)).unwrap();
    assert_eq!(
        regressions(&diff),
        [("page.canonical", "/blog/*", 6)],
        "{diff}"
    );
}

#[test]
fn a_page_that_is_gone_is_an_error_unless_it_moved_or_answers_410() {
    let linked = |site: Site| {
        site.replace(
            "/docs/assam",
            "</main>",
            "<a href=/blog/sencha>Post</a></main>",
        )
    };
    let under_new_names = TOPICS
        .iter()
        .fold(Site::new().without("/blog/"), |site, topic| {
            let path = format!("/blog/2026-{topic}");
            site.with(&path, page(&path, &prose(topic)))
        });
    #[rustfmt::skip]
    let rows = [
        ("renamed with all its like", under_new_names.with_sitemap(), true),
        ("unlisted and unlinked", Site::new().without("/blog/sencha").with_sitemap(), true),
        ("answers 410", Site::new().with("/blog/sencha", Reply::html(410, "Gone")), false),
        ("moved", Site::new().with("/blog/sencha", Reply::redirect(301, "/blog/green")).with("/blog/green", page("/blog/green", "<p>Tea.")).with_sitemap(), false),
        ("sent to another site", Site::new().with("/blog/sencha", Reply::redirect(302, "https://staging.example/blog/sencha")), true),
        ("still listed", Site::new().without("/blog/sencha"), true),
        ("still linked", linked(Site::new().without("/blog/sencha").with_sitemap()), true),
        ("with its template", Site::new().without("/blog/").with_sitemap(), true),
        ("from the menu", Site::new().without("/story").replace("/", "<a href=\"/story\">Story</a>", "").with("/a", page("/a", "<p>A.")).with_sitemap(), true),
    ];
    for (name, site, is_error) in rows {
        let diff = after(site);
        assert_eq!(
            diff.errors().any(|moved| moved.id == "page.served"),
            is_error,
            "{name}\n{diff}"
        );
        assert!(
            diff.moves.iter().all(|moved| moved.id != "page.title"),
            "{name}: a page that is gone has one move"
        );
    }
}

#[test]
fn a_page_that_answers_410_is_told_apart_from_the_lost_ones() {
    let site = Site::new()
        .without("/blog/")
        .with("/docs/assam", Reply::html(410, "Gone"));
    let text = after(site.with_sitemap()).to_string();
    let (lost, retired) = text.split_once("warning: /docs/assam is").expect(&text);
    assert!(
        lost.contains("error: 6 pages in /blog/ are no longer served"),
        "{text}"
    );
    assert!(
        !lost.contains("410.") && retired.contains("answers 410"),
        "{text}"
    );
}

#[test]
fn a_page_that_redirects_is_compared_with_its_target() {
    let moved = Site::new()
        .with("/blog/sencha", Reply::redirect(301, "/blog/green"))
        .with("/blog/green", page("/blog/green", ""));
    assert_eq!(
        regressions(&after(moved.with_sitemap())),
        [("page.content", "/blog/*", 1), ("page.text", "/blog/*", 1)]
    );
}

#[test]
fn losing_a_checks_subject_is_a_regression_and_so_is_a_broken_new_page() {
    assert!(
        regressions(&after(Site::new().without("/sitemap.xml"))).contains(&(
            "page.listed",
            "/docs/*",
            6
        ))
    );
    let marked = Site::new()
        .replace(
            "/blog/",
            "</main>",
            "<script type=application/ld+json>{\"@type\":\"Article\"}</script></main>",
        )
        .record();
    assert_eq!(
        regressions(&marked.diff(&BASELINE).unwrap()),
        [("page.jsonld", "/blog/*", 6)]
    );

    let diff = after(
        Site::new()
            .with("/blog/draft", Reply::html(200, "<html><div id=app></div>"))
            .with_sitemap(),
    );
    assert!(
        diff.errors()
            .any(|moved| moved.id == "page.text" && moved.on_new_pages),
        "{diff}"
    );
    assert!(
        diff.quiet
            .iter()
            .any(|change| change.urls == [format!("{PUBLIC}/blog/draft")]),
        "{diff}"
    );
}

#[test]
fn a_dead_link_is_a_regression_only_if_the_site_made_it() {
    let dead = Site::new().replace("/story", "</main>", "<a href=/old/tea>Old</a></main>");
    let diff = after(dead.clone());
    assert_eq!(regressions(&diff), [("page.links", "/*", 1)]);
    assert!(
        diff.moves
            .iter()
            .any(|moved| moved.causes[0].added.contains("/old/tea")),
        "{diff}"
    );

    let unaware = recorder(&dead.clone().serve()).pages(0).record().unwrap();
    let diff = unaware.diff(&dead.record()).unwrap();
    let kinds: Vec<_> = diff
        .moves
        .iter()
        .filter(|moved| moved.id == "page.links")
        .map(|moved| moved.kind)
        .collect();
    assert_eq!(kinds, [MoveKind::Coverage]);
}

#[test]
fn a_dead_link_in_the_footer_hides_no_later_one() {
    let footer =
        |target: &str| Site::new().replace("/", "Kettle Ltd", &format!("<a href={target}>Old</a>"));
    let listing = |site: Site, path: &str| {
        site.replace(
            "/sitemap.xml",
            "</urlset>",
            &format!("<url><loc>{PUBLIC}{path}</loc></url>\n</urlset>"),
        )
    };
    let flawed = || listing(footer("/old/tea"), "/old/pot");
    let baseline = flawed().record();
    let after = |site: Site| baseline.diff(&site.record_like(&baseline)).unwrap();
    assert!(after(flawed()).moves.is_empty());

    let diff = after(flawed().replace("/docs/", "</main>", "<a href=/dcos/>More</a></main>"));
    assert_eq!(
        regressions(&diff),
        [("page.links", "/*", 1), ("page.links", "/docs/*", 6)],
        "{diff}"
    );
    for moved in diff.regressions() {
        assert_eq!(
            (&moved.before, &moved.after),
            (&State::Fail.into(), &State::Fail.into())
        );
        assert!(moved.causes[0].added.contains("/dcos/"), "{diff}");
        assert!(moved.evidence.contains("/dcos/"), "{diff}");
    }
    for text in [diff.to_string(), diff.to_markdown(), diff.to_github()] {
        assert!(
            text.contains("/dcos/") && !text.contains("/old/tea"),
            "{text}"
        );
    }
    assert!(diff.to_html().contains("fail → worse"));

    let diff = after(listing(flawed(), "/new/pot"));
    assert_eq!(regressions(&diff), [("site.sitemap-urls", "", 0)], "{diff}");
    assert!(diff.moves[0].causes[0].added.contains("/new/pot"), "{diff}");

    let with_token = |token: &str| footer(&format!("/old/{token}/tea")).record();
    let diff = with_token("k3J9xQ2mZ8pL5vB7")
        .diff(&with_token("0aB9xW4mZ8pL5vC1"))
        .unwrap();
    assert_eq!(regressions(&diff), [], "{diff}");
}

#[test]
fn try_predicts_a_change_to_any_recorded_page_and_lists_a_new_one() {
    let noindex = Site::new()
        .replace("/blog/", "</head>", NOINDEX)
        .answer("/blog/assam")
        .body;
    let edits = [
        Edit::put("/blog/assam", noindex),
        Edit::drop("/docs/matcha"),
        Edit::put("/blog/new", page("/blog/new", "<p>New.").body),
    ];
    let diff = BASELINE.diff(&BASELINE.edited(edits).unwrap()).unwrap();
    assert_eq!(
        regressions(&diff),
        [
            ("page.indexable", "/blog/*", 1),
            ("page.listed", "/blog/*", 1),
            ("page.served", "/docs/*", 1),
            ("site.sitemap-urls", "", 0)
        ]
    );
    assert!(
        diff.quiet
            .iter()
            .any(|change| change.url.ends_with("/blog/new")),
        "{diff}"
    );
}

#[test]
fn a_products_new_price_is_news_and_no_regression() {
    let record = |site: SampleSite| recorder(&site.serve()).record();
    let [before, dearer] = [("8.50", "8.50"), ("8.50", "9.25")].map(|(old, new)| {
        let site = SampleSite::shop()
            .named(PUBLIC)
            .rule(move |_, reply| Reply {
                body: String::from_utf8_lossy(&reply.body)
                    .replace(old, new)
                    .into(),
                ..reply
            });
        record(site).unwrap()
    });
    let diff = before.diff(&dearer).unwrap();
    let changes: Vec<_> = diff
        .products
        .iter()
        .map(|change| {
            (
                change.field,
                change.before.as_deref(),
                change.after.as_deref(),
            )
        })
        .collect();
    assert_eq!(
        (changes, diff.regressions().count()),
        (vec![(ProductField::Price, Some("8.50"), Some("9.25"))], 0),
        "{diff}"
    );
}

#[test]
fn a_mended_page_is_named_though_others_of_its_template_come_first() {
    let broken = Site::new().replace("/docs/sencha", "</main>", "<a href=/gone>Gone</a></main>");
    let diff = broken.record().diff(&BASELINE).unwrap();
    let mended = diff.moves.iter().find(|moved| moved.id == "page.links");
    assert_eq!(
        mended.unwrap().evidence,
        "/docs/sencha links to no page that is broken"
    );
}

#[test]
fn new_twins_are_the_cause_on_every_page_of_a_template() {
    let menu = format!(
        "<nav>{}</nav><main",
        "<a href=/story>Our story</a> ".repeat(900)
    );
    let twin = |topic| Reply::new(200, "text/markdown", prose(topic));
    let old = Site::new()
        .replace("/docs/", "<main", &menu)
        .with("/index.md", twin("tea"));
    let new = TOPICS.iter().fold(old.clone(), |site, topic| {
        site.with(&format!("/docs/{topic}.md"), twin(topic))
    });
    let diff = old.record().diff(&new.record()).unwrap();
    let moves = diff
        .moves
        .iter()
        .filter(|moved| moved.id == "page.content-start");
    let told = Vec::from_iter(moves.map(|moved| (moved.urls.len(), &*moved.causes[0].summary)));
    assert_eq!(told, [(TOPICS.len(), "/docs/assam.md: 404 → 200")]);
}
