//! What a reader is told of a deploy: each event once, with its items, its place and its fix.

use sitetape::diff::MoveKind;
use sitetape::{Diff, Expectations, TextStyle};

use crate::support::Reply;
use crate::support::pages::{PUBLIC, page, prose};
use crate::{Site, TOPICS};

const NOINDEX: &str = "<meta name=\"robots\" content=\"noindex\">\n</head>";

fn between(old: Site, new: Site) -> Diff {
    let baseline = old.record();
    baseline.diff(&new.record_like(&baseline)).unwrap()
}

/// The text, the Markdown, and the page's body.
fn formats(diff: &Diff) -> [String; 3] {
    let html = diff.to_html();
    let body = html[html.find("<main>").unwrap()..].to_owned();
    [diff.to_string(), diff.to_markdown(), body]
}

fn linking(site: Site, path: &str, targets: &[&str]) -> Site {
    let link = |target: &&str| format!("<a href={target}>More</a>\n");
    let links: String = targets.iter().map(link).collect();
    site.replace(path, "</main>", &format!("{links}</main>"))
}

#[test]
fn seven_dead_links_on_two_pages_are_all_named_before_a_page_that_was_mended() {
    let dead = ["/d1", "/d2", "/d3", "/d4", "/d5", "/d6", "/d7"];
    let old = linking(Site::new(), "/blog/assam", &["/old"]);
    let new = linking(Site::new(), "/docs/sencha", &dead[..4]);
    let diff = between(old, linking(new, "/story", &dead[4..]));
    let text = diff.to_string();
    assert!(
        text.contains("\n\nerror: 2 pages have 7 new dead links (page.links)\n"),
        "{text}"
    );
    for text in formats(&diff) {
        let (harm, mended) = text.split_once("Fix:").expect(&text);
        for target in dead {
            assert!(harm.contains(&format!("a href={target}")), "{text}");
        }
        assert!(harm.contains("/docs/sencha") && harm.contains("/story"));
        assert!(!harm.contains("/blog/assam") && mended.contains("/blog/assam"));
    }
}

#[test]
fn a_dead_link_far_along_a_minified_line_is_quoted() {
    let line =
        "<p>Water, leaves and patience.</p>".repeat(200) + "<a href=/nope>The kettle</a></main>";
    let diff = between(Site::new(), Site::new().replace("/story", "</main>", &line));
    for text in formats(&diff) {
        let (harm, _) = text.split_once("Fix:").expect(&text);
        assert!(
            harm.contains("a href=/nope") && harm.contains("The kettle"),
            "{text}"
        );
    }
}

fn with_guides_in(folder: &str) -> Site {
    let mut site = Site::new().without("/docs/");
    let paths = TOPICS.map(|topic| format!("/{folder}/{topic}"));
    for (path, topic) in paths.iter().zip(TOPICS) {
        let text =
            format!("<p>This is all that our guide has to say of {topic}, which is much.</p>");
        site = site.with(path, page(path, &text));
    }
    site.replace("/", "/docs/", "/story").with_sitemap()
}

#[test]
fn a_renamed_section_is_one_event_with_one_redirect() {
    let new = linking(with_guides_in("guides"), "/story", &["/manual/assam"]);
    let diff = between(with_guides_in("manual"), new);
    let text = diff.to_string();
    assert!(
        text.starts_with("The site got worse for agents: 1 error ("),
        "{text}"
    );
    assert!(
        text.contains("error: /manual/ moved to /guides/ without a redirect")
            && text.contains("Still linked at /story")
            && !text.contains("are new"),
        "{text}"
    );
    for text in formats(&diff) {
        assert!(text.contains("/manual/* /guides/:splat 301"), "{text}");
    }
}

#[test]
fn a_folder_that_keeps_a_page_gets_no_redirect_for_all_of_it() {
    let old = with_guides_in("manual");
    let kept = with_guides_in("guides").without("/guides/assam");
    let new = kept.with("/manual/assam", old.answer("/manual/assam"));
    let text = between(old, new.with_sitemap()).to_string();
    assert!(
        text.contains("`/manual/oolong /guides/oolong 301`") && !text.contains(":splat"),
        "{text}"
    );
}

#[test]
fn a_new_page_takes_three_lines_and_any_harmless_change_five() {
    let post = page("/blog/green", &format!("<p>{}</p>", prose("green")));
    let added = Site::new().with("/blog/green", post).with_sitemap();
    let text = between(Site::new(), added.clone()).to_string();
    assert!(
        text.lines().count() <= 3
            && text.contains("1 page is new: /blog/green")
            && !text.contains("ARI-100"),
        "{text}"
    );
    let busy = added
        .replace("/docs/", "</main>", "<p>One more thing to know.</p></main>")
        .replace("/blog/", "<main>", "<main class=post>")
        .with_text("/robots.txt", "User-agent: *\nAllow: /\n");
    let diff = between(Site::new(), busy);
    let text = diff.to_string();
    assert_eq!(diff.regressions().count(), 0, "{text}");
    assert!(
        text.lines().count() <= 5 && text.contains("7 pages were edited"),
        "{text}"
    );
}

/// Each post gets a fault of its own, so that no screen holds them all.
fn with_many_faults() -> Site {
    let site = Site::new()
        .without("/docs/assam")
        .replace("/blog/oolong", "</head>", NOINDEX)
        .replace("/blog/sencha", "<title>", "<!-- <title>")
        .replace("/blog/sencha", "</title>", "</title> -->")
        .replace("/blog/matcha", " lang=\"en\"", "")
        .replace(
            "/blog/assam",
            "</head>",
            "<script type=application/ld+json>{,}</script></head>",
        )
        .replace(
            "/blog/rooibos",
            "rel=\"canonical\" href=\"https://",
            "rel=\"canonical\" href=\"https://x.",
        )
        .with(
            "/blog/darjeeling",
            page("/blog/darjeeling", "<div id=root></div>"),
        )
        .with(
            "/robots.txt",
            Reply::new(200, "text/plain", "User-agent: *\nDisallow: /docs/matcha"),
        );
    linking(site, "/story", &["/d1", "/d2", "/d3"])
}

#[test]
fn every_error_is_in_each_format_or_counted_as_left_out() {
    let diff = between(Site::new(), with_many_faults());
    let [text, markdown, html] = formats(&diff);
    let verbose = diff.to_text(TextStyle::default().verbose(true));
    for error in diff.errors() {
        assert!(
            verbose.contains(&*error.id) && html.contains(&*error.id),
            "{}",
            error.id
        );
        for item in &error.items {
            let path = item.at.url.splitn(4, '/').last().unwrap();
            assert!(verbose.contains(path) && html.contains(path), "{path}");
        }
    }
    let events = verbose.matches("\nerror: ").count();
    assert!(events >= 8, "{verbose}");
    assert_eq!(html.matches(">Error<").count(), events);
    assert_eq!(markdown.matches("\n### Error: ").count(), events);
    for error in diff.errors() {
        assert!(markdown.contains(&*error.id), "{} in {markdown}", error.id);
    }
    let left_out = events - text.matches("\nerror: ").count();
    assert!(text.lines().count() <= 30 && left_out > 0, "{text}");
    assert!(text.contains(&format!("agents: {events} errors")), "{text}");
    assert!(
        text.contains(&format!("Left out: {left_out} error")),
        "{text}"
    );
}

#[test]
fn a_failed_assessment_starts_with_the_harm_and_fits_a_screen() {
    let baseline = Site::new().record();
    let new = with_many_faults().record_like(&baseline);
    let expectations = Expectations::new().no_regression_from(baseline);
    let text = expectations.assess(&new).unwrap().to_string();
    let start: Vec<&str> = text.lines().take(5).collect();
    assert!(
        start.iter().any(|line| line.starts_with("error: ")),
        "{text}"
    );
    assert!(
        text.lines().count() <= 30 && text.contains("FAILED"),
        "{text}"
    );
}

#[test]
fn the_page_of_a_diff_shows_a_reading_before_and_after() {
    let edited = Site::new().replace("/story", "</main>", "<ul><li>Warm the pot</ul></main>");
    let html = between(Site::new(), edited).to_html();
    let (_, readings) = html.split_once("What an agent reads").expect(&html);
    assert!(readings.contains("<code>/story</code>"), "{readings}");
    assert!(
        readings.contains("<ins class=\"pass\">- Warm the pot</ins>"),
        "{readings}"
    );
}

#[test]
fn a_new_robots_txt_is_shown_by_the_rule_that_did_the_harm() {
    let rules = "User-agent: *\nDisallow: /tmp/\nDisallow: /docs/\n";
    let diff = between(Site::new(), Site::new().with_text("/robots.txt", rules));
    let text = diff.to_string();
    assert!(
        text.contains(": 1 error (")
            && text.contains("/robots.txt, line 3\n  + Disallow: /docs/\n"),
        "{text}"
    );
    assert!(!text.contains("404"), "{text}");
}

#[test]
fn content_that_a_comment_hides_is_one_event_that_says_so() {
    let more = "<h2 id=pot>The pot</h2><p>Warm the pot first, and then measure one spoon of leaves for each cup.</p>\n</main>";
    let old = linking(Site::new(), "/story", &["/docs/assam#pot"]).replace(
        "/docs/assam",
        "</main>",
        more,
    );
    let new = old
        .clone()
        .replace("/docs/assam", "</h1>", "</h1>\n<!-- TODO");
    let text = between(old, new).to_string();
    assert!(
        text.contains(": 1 error (") && text.contains("an HTML comment hides that"),
        "{text}"
    );
}

#[test]
fn a_page_for_printing_repeats_no_error_and_gets_no_advice() {
    let print = page("/print", &format!("<p>{}</p>", prose("all"))).body;
    let print = String::from_utf8(print)
        .unwrap()
        .replace("</head>", NOINDEX);
    let old = linking(Site::new(), "/story", &["/print"]).with("/print", Reply::html(200, print));
    let with_link = linking(old.clone(), "/docs/assam", &["/nope"]);
    let diff = between(
        old.clone(),
        linking(with_link.clone(), "/print", &["/nope"]),
    );
    let text = diff.to_string();
    assert_eq!(diff.regressions().count(), 2);
    assert!(
        text.contains(": 1 error (") && text.contains("error: /docs/assam has 1 new dead link"),
        "{text}"
    );
    let text = between(old, linking(with_link, "/print", &["/other"])).to_string();
    let (_, warning) = text.split_once("warning: /print").expect(&text);
    assert!(
        warning.contains("/other") && warning.contains("Fix: None is needed"),
        "{text}"
    );
}

#[test]
fn llms_txt_gets_no_better_by_the_loss_of_pages_that_it_lacked() {
    let listing = |folders: &[&str]| {
        let pages = folders
            .iter()
            .flat_map(|folder| TOPICS.map(|topic| format!("/{folder}/{topic}")));
        let pages = pages.chain(["/story".to_owned(), "/docs/".to_owned()]);
        let links: String = pages
            .map(|path| format!("- [Tea]({PUBLIC}{path})\n"))
            .collect();
        Site::new().with_text(
            "/llms.txt",
            &format!("# Tea\n\n> Leaves\n\n## Pages\n\n{links}"),
        )
    };
    let kind_after = |new: Site| {
        let diff = between(listing(&["docs"]), new);
        let coverage = diff
            .moves
            .iter()
            .find(|moved| moved.id == "site.llms-coverage");
        coverage.unwrap().kind
    };
    let hidden = listing(&["docs"]).replace("/blog/", "</head>", NOINDEX);
    assert_eq!(kind_after(hidden), MoveKind::Applicability);
    assert_eq!(
        kind_after(listing(&["docs", "blog"])),
        MoveKind::Improvement
    );
}
