//! What a report says to fix first, and what it shows of each page.

use sitetape::report::State;
use sitetape::{Cassette, Edit, Recorder, Report};

use crate::support::pages::{PUBLIC, page, prose};
use crate::support::{Reply, SampleSite};
use crate::{Site, TOPICS, recorder};

const FORM: &str =
    "<form action=/search><label>Find <input type=search name=q></label></form></main>";

fn score(site: Site) -> Report {
    site.record().score().unwrap()
}

fn score_sample(site: SampleSite) -> Report {
    let server = site.serve();
    let cassette = recorder(&server).retries(0).journey(true).record();
    cassette.unwrap().score().unwrap()
}

/// The prompt's tasks in order, each as its check and all its text.
fn tasks(report: &Report) -> Vec<(String, String)> {
    let prompt = report.to_prompt("a.cassette");
    let task = |text: &str| {
        let (_, id) = text.split_once("--expect ")?;
        Some((id.split_once('=')?.0.to_owned(), text.to_owned()))
    };
    prompt.split("\n\n").filter_map(task).collect()
}

fn ids(report: &Report) -> Vec<String> {
    tasks(report).into_iter().map(|(id, _)| id).collect()
}

#[test]
fn a_docs_site_starts_with_its_signposts_in_its_generators_terms() {
    let tags = "<meta name=generator content='Astro v5'><meta name=generator content='Starlight v0.4'></head>";
    let long = format!("<p>{}</p></main>", prose("tea").repeat(20));
    let site = Site::new()
        .replace("/", "</head>", tags)
        .replace("/", "</main>", &long);
    let report = score(
        site.replace("/", "</nav>", "<a href=/docs/api/>API reference</a></nav>")
            .with("/docs/api/", page("/docs/api/", &prose("an API")))
            .with_sitemap(),
    );
    let tasks = tasks(&report);
    assert_eq!(
        ids(&report)[..4],
        ["robots-valid", "sitemap", "llms-txt", "md-mirror"]
    );
    assert!(
        tasks[0]
            .1
            .contains("In Starlight: The file goes in `public/`."),
        "{}",
        tasks[0].1
    );
    // The sitemap is there, and only robots.txt doesn't name it.
    assert!(!tasks[1].1.contains("astro.config"), "{}", tasks[1].1);
    for extra in ["a2a-card", "site-search", "web-bot-auth"] {
        assert_eq!(report.ari.check(extra).unwrap().result, State::Fail);
        assert!(!ids(&report).iter().any(|id| id == extra), "{extra}");
    }
    for text in [report.to_string(), report.to_markdown()] {
        assert!(
            text.contains("Optional, since") && !text.contains("readiness-v2"),
            "{text}"
        );
    }
}

#[test]
fn a_section_that_agents_cannot_read_has_a_banner_and_the_first_fix() {
    let draw = |site: Site, topic| {
        let path = format!("/docs/{topic}");
        let shell = page(&path, "<div id=root></div>");
        site.with(&path, shell)
    };
    let drawn = TOPICS.into_iter().fold(Site::new(), draw);
    let closed = Site::new().with_text("/robots.txt", "User-agent: *\nDisallow: /docs/\n");
    for (site, id, banner) in [
        (
            drawn,
            "page.text",
            "! 6 of 15 pages are empty without scripts, in /docs/",
        ),
        (
            closed,
            "page.robots",
            "! 7 of 15 pages are closed to agents by robots.txt, in /docs/",
        ),
    ] {
        let baseline = Site::new().record();
        let cassette = site.record();
        let report = cassette.score().unwrap();
        assert!(report.to_string().contains(banner), "{report}");
        assert_eq!(ids(&report)[0], id);
        let diff = baseline.diff(&cassette).unwrap().to_string();
        assert!(
            diff.contains("pages in /docs/") && !diff.contains("<h1>`"),
            "{diff}"
        );
    }
}

#[test]
fn a_fault_has_one_fix_that_fits_it() {
    let error = |status| Reply::html(status, "<h1>Server error</h1>");
    let cart = score_sample(SampleSite::shop().reply("/cart/add", error(500)));
    let down = score_sample(SampleSite::shop().rule(move |_, _| error(503)));
    for report in [&cart, &down] {
        let prompt = report.to_prompt("a.cassette");
        assert_eq!(
            prompt.matches("Fix: The server fails").count(),
            1,
            "{prompt}"
        );
        assert!(
            tasks(report)[0].1.contains("The server fails") && !prompt.contains("submit button"),
            "{prompt}"
        );
    }
    assert_eq!(ids(&down), ["status-200"]);

    let index = Reply::new(200, "application/xml", "<sitemapindex></sitemapindex>");
    let prompt = score(Site::new().with("/sitemap.xml", index)).to_prompt("a.cassette");
    assert_eq!(
        prompt
            .matches("Fix: Have the sitemap list every page")
            .count(),
        1,
        "{prompt}"
    );
    assert!(!prompt.contains("Give each entry a lastmod"), "{prompt}");

    let api = r#"{"openapi":"3.1.0","info":{"title":"Tea","version":"1"},"paths":{}}"#;
    let report = score(Site::new().with("/openapi.json", Reply::new(200, "application/json", api)));
    let tasks = tasks(&report);
    let (_, task) = tasks.iter().find(|(id, _)| id == "openapi").unwrap();
    assert!(
        task.contains("lacks paths") && task.contains("Add what it lacks"),
        "{task}"
    );
}

fn search_of(cassette: &Cassette) -> (State, String) {
    let report = cassette.score().unwrap();
    let check = report.ari.check("site-search").unwrap();
    (check.result, check.evidence.clone())
}

#[test]
fn a_search_form_that_leads_nowhere_earns_nothing() {
    let home = Site::new().replace("/", "</main>", FORM).answer("/").body;
    let original = Site::new().record();
    let edited = original.edited([Edit::put("/", home.clone())]).unwrap();
    let (state, evidence) = search_of(&edited);
    assert!(
        state == State::Fail && evidence.contains("stays as it was"),
        "{evidence}"
    );
    assert_eq!(original.diff(&edited).unwrap().ari.delta, Some(0));

    let folder = tempfile::tempdir().unwrap();
    let record = || {
        Recorder::folder(folder.path())
            .public_url(PUBLIC)
            .record()
            .unwrap()
    };
    std::fs::write(folder.path().join("index.html"), home).unwrap();
    assert_eq!(search_of(&record()).0, State::Fail);
    std::fs::write(
        folder.path().join("search.html"),
        page("/search", &prose("results")).body,
    )
    .unwrap();
    assert_eq!(search_of(&record()).0, State::Pass);
}

#[test]
fn each_page_shows_its_own_dead_links_and_its_reading() {
    let link = |site: Site, topic| {
        site.replace(
            &format!("/blog/{topic}"),
            "</main>",
            &format!("<a href=/gone-{topic}>More</a></main>"),
        )
    };
    let html = score(TOPICS.into_iter().fold(Site::new(), link)).to_html();
    for topic in TOPICS {
        let mut rows = html.split("<details class=\"page");
        let row = rows
            .find(|row| row.contains(&format!("<summary><code>/blog/{topic}<")))
            .unwrap();
        let named = TOPICS
            .into_iter()
            .filter(|other| row.contains(&format!("/gone-{other}")));
        assert_eq!(Vec::from_iter(named), [topic]);
        assert!(
            row.contains(&prose(topic)) && row.contains(" characters<"),
            "{row}"
        );
    }
}

#[test]
fn languages_and_versions_are_one_section() {
    let mut site = Site::new();
    for folder in ["/fr/docs", "/docs/v2", "/pt-br/docs/3", "/docs/latest/more"] {
        let path = format!("{folder}/assam");
        site = site.with(
            &path,
            page(
                &path,
                &format!("<p>{}</p><a href=/gone>More</a>", prose(folder)),
            ),
        );
    }
    let text = score(site.with_sitemap()).to_string();
    assert!(text.contains("recorded, in 3 sections."), "{text}");
    assert!(
        text.contains("(page.links), in /docs/ (4 of 11 pages)\n"),
        "{text}"
    );
}

#[test]
fn a_folder_under_a_path_is_no_shop_for_want_of_its_hosts_cart() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("index.html"),
        page("/sdk/", &prose("tea")).body,
    )
    .unwrap();
    let recorder = Recorder::folder(folder.path()).public_url(format!("{PUBLIC}/sdk/"));
    let text = recorder.record().unwrap().score().unwrap().to_string();
    assert!(!text.contains("readiness-v2"), "{text}");
}
