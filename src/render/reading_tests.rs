//! What a reader must find in each format.

use scraper::{Html, Selector};

use super::TextStyle;
use crate::cassette::{JourneyVerdict, Persona, StoredVerdict};
use crate::checks::rules::Rules;
use crate::diff::{Diff, History};
use crate::report::{PageReport, Report, State};
use crate::testkit::fixture::{Reply, SampleSite, record, record_at};

fn formats(report: &Report) -> [String; 4] {
    let html = report.to_html();
    let main = html[html.find("</nav>").unwrap()..].replace("&#39;", "'");
    [
        report.to_string(),
        report.to_markdown(),
        main,
        report.to_prompt("a.cassette"),
    ]
}

#[test]
fn every_format_says_the_same_things_in_the_same_order() {
    let mut cassette = record(SampleSite::shop_after_bad_deploy());
    let verdict = StoredVerdict {
        verdict: JourneyVerdict::NotAchieved,
        reason: Some("the basket stayed empty".to_owned()),
        model: None,
    };
    cassette.meta.verdicts.insert(Persona::Assistant, verdict);
    let report = cassette.score().unwrap();
    for text in formats(&report) {
        let said = [
            "home is marked noindex",
            "ARI-100",
            "Home may be indexed",
            "The item ends up in the cart",
            "the basket stayed empty",
        ];
        let places = said.map(|words| text.find(words));
        assert!(
            places[0].is_some() && places.is_sorted(),
            "{places:?} in {text}"
        );
        assert!(
            text.contains("pages found and") && text.contains("page.robots"),
            "{text}"
        );
    }
    let page = Html::parse_document(&report.to_html());
    let all = |selector: &str| {
        page.select(&Selector::parse(selector).unwrap())
            .collect::<Vec<_>>()
    };
    assert!(!all("#fixes a").is_empty());
    for link in all("a") {
        let id = link.attr("href").unwrap().trim_start_matches('#');
        assert_eq!(all(&format!("[id='{id}']")).len(), 1, "{id}");
    }
}

#[test]
fn a_cart_that_hangs_is_said_before_the_scores() {
    let report = record(SampleSite::shop().reply("/cart/add", Reply::default()))
        .score()
        .unwrap();
    for text in formats(&report) {
        assert!(
            text[..text.find("ARI-100").unwrap()].contains("/cart/add"),
            "{text}"
        );
    }
}

#[test]
fn a_site_that_is_no_shop_sees_no_shop() {
    let report = record(SampleSite::brochure().remove("/sitemap.xml"))
        .score()
        .unwrap();
    for text in formats(&report) {
        assert!(text.contains("Serve /sitemap.xml"), "{text}");
        for words in [
            "Add to basket",
            "Find products",
            "every product page",
            "a checkout that",
        ] {
            assert!(!text.contains(words), "{words} in {text}");
        }
    }
}

#[test]
fn a_prompt_repeats_the_options_quotes_paths_and_writes_a_new_file() {
    let mut cassette = record(SampleSite::shop_after_bad_deploy());
    cassette.meta.options.preview = Some("http://127.0.0.1:3000".parse().unwrap());
    let prompt = cassette.score().unwrap().to_prompt("Jo's shop.cassette");
    let command = r"sitetape record http://127.0.0.1:3000/ --as https://tea.example/ --journey --like 'Jo'\''s shop.cassette' -o 'Jo'\''s shop.fixed.cassette'";
    assert!(
        prompt.contains(command) && !prompt.contains("): pass"),
        "{prompt}"
    );
}

#[test]
fn the_page_of_ten_thousand_pages_lists_them_all_and_stays_small() {
    let mut report = record(SampleSite::brochure()).score().unwrap();
    let site = &mut report.site;
    let model = site.pages[0].clone();
    let urls: Vec<String> = (0..10_000)
        .map(|number| {
            format!("https://tea.example/docs/a-rather-long-title-as-real-pages-have-them/{number}")
        })
        .collect();
    site.pages = (urls.iter().cloned())
        .map(|url| PageReport {
            url,
            ..model.clone()
        })
        .collect();
    site.recorded = urls.len();
    site.checks
        .retain(|row| row.template.as_ref() == Some(&model.template));
    // No two pages fail alike, which is the worst case.
    for (bit, row) in site.checks.iter_mut().enumerate() {
        let failing = (0..urls.len()).filter(|number| number >> bit & 1 == 1);
        row.faulty_urls = failing.map(|number| urls[number].as_str().into()).collect();
        (row.result, row.pages) = (State::Fail, row.faulty_urls.len());
    }
    let html = report.to_html();
    assert!(html.contains("have-them/9999</code>"));
    assert_eq!(html.matches("class=\"page").count(), 10_000);
    assert!(html.len() < 6_000_000, "{} bytes", html.len());
}

#[test]
fn a_diff_says_what_happened_and_keeps_every_deciding_line() {
    let closed = SampleSite::brochure().put("/robots.txt", "User-agent: *\nDisallow: /\n");
    let diff = record(SampleSite::brochure())
        .diff(&record(closed))
        .unwrap();
    let (text, verbose) = (
        diff.to_string(),
        diff.to_text(TextStyle::default().verbose(true)),
    );
    assert!(
        text.starts_with("The site got worse for agents: "),
        "{text}"
    );
    assert!(text.contains("  + Disallow: /\n"), "{text}");
    assert!(!verbose.contains("more line"), "{verbose}");
    let html = diff.to_html();
    for line in diff
        .moves
        .iter()
        .flat_map(|moved| &moved.causes)
        .flat_map(|cause| cause.removed.lines())
    {
        assert!(html.contains(line), "{line}");
    }
}

#[test]
fn a_history_keeps_two_sites_apart_and_gives_each_drop_its_cause() {
    let brochure = |site| record_at(site, "https://quire.example");
    let noindex = SampleSite::brochure().header("/", "x-robots-tag", "noindex");
    let cassettes = [
        brochure(SampleSite::brochure()),
        record(SampleSite::shop()),
        brochure(noindex),
    ];
    let history = History::with_rules(cassettes.map(Ok), &Default::default()).unwrap();
    assert!(history.steps[1].moves.is_empty());
    assert!(
        history.steps[2]
            .moves
            .iter()
            .all(|moved| moved.id.ends_with("indexable") || moved.id == "page.listed")
    );
    assert_eq!(history.to_html().matches("<svg").count(), 2);
    for text in [
        history.to_text(TextStyle::default()),
        history.to_markdown(),
        history.to_html(),
    ] {
        assert!(
            text.contains("got worse") && text.contains("+ x-robots-tag: noindex"),
            "{text}"
        );
    }
}

fn diff_formats(diff: &Diff) -> [String; 4] {
    let html = Html::parse_document(&diff.to_html());
    let main = html
        .select(&Selector::parse("main").unwrap())
        .next()
        .unwrap();
    [
        diff.to_text(TextStyle::default().verbose(true)),
        diff.to_markdown(),
        main.text().collect(),
        diff.to_github(),
    ]
}

fn closed_brochure() -> SampleSite {
    let site = SampleSite::brochure().remove("/sitemap.xml");
    site.put("/robots.txt", "User-agent: *\nDisallow: /\n")
}

#[test]
fn a_shop_a_brochure_and_a_closed_site_list_their_faults_in_one_order() {
    let plain = SampleSite::brochure()
        .remove("/llms.txt")
        .replace("/about", "<h1", "<h2");
    for site in [
        SampleSite::shop_after_bad_deploy(),
        plain,
        closed_brochure(),
    ] {
        let report = record(site).score().unwrap();
        let view = super::report_view::ReportView::of(&report);
        let fixes = view.fixes.iter().take(3).map(|fix| fix.id);
        let faults = view.pages.faults.iter().map(|fault| fault.id);
        let mut said: Vec<&str> = view.shut_outs.iter().map(|told| &told[..20]).collect();
        said.push("ARI-100");
        said.extend(fixes.clone());
        said.extend(view.walks.iter().filter_map(|walk| walk.story?.get(..14)));
        said.push("found and");
        said.extend(faults.clone().take(5));
        for text in &formats(&report)[..3] {
            let mut rest = text.as_str();
            for words in &said {
                let place = rest
                    .find(words)
                    .unwrap_or_else(|| panic!("{words} of {said:?} in {text}"));
                rest = &rest[place + words.len()..];
            }
        }
        #[cfg(feature = "cli")]
        {
            let cases = report.cases();
            let place = |id| {
                cases
                    .iter()
                    .position(|case| case.name.split([' ', ':']).next() == Some(id))
            };
            let places: Vec<_> = fixes.map(place).collect();
            assert!(places[0] == Some(0) && places.is_sorted(), "{places:?}");
        }
    }
}

#[test]
fn people_read_no_names_from_the_json() {
    let old = record(SampleSite::shop());
    let new = record(SampleSite::shop_after_bad_deploy());
    let (report, diff) = (new.score().unwrap(), old.diff(&new).unwrap());
    let expectations = crate::Expectations::new().check_is("openapi", State::NotApplicable);
    let assessment = expectations.assess(&new).unwrap();
    assert_eq!(assessment.results[1].name, "openapi is not_applicable");
    let history = History::with_rules([old, new].map(Ok), &Default::default()).unwrap();
    let others = [
        report.to_text(TextStyle::default().verbose(true)),
        report.to_markdown(),
        report.to_prompt("a.cassette"),
        assessment.to_string(),
        assessment.to_markdown(),
        assessment.to_github(),
        history.to_text(TextStyle::default()),
        history.to_markdown(),
    ];
    assert!(diff_formats(&diff)[0].contains("pass → not applicable"));
    for text in diff_formats(&diff).into_iter().chain(others) {
        for name in ["not_applicable", "persona:", "crawler:", "applicability"] {
            assert!(!text.contains(name), "{name} in {text}");
        }
    }
}

#[test]
fn a_diff_of_a_site_that_is_no_shop_sees_no_shop() {
    let old = record(SampleSite::brochure());
    let lost_home = SampleSite::brochure().reply("/", Reply::html(404, "<h1>Not found</h1>"));
    for site in [closed_brochure(), lost_home] {
        for text in diff_formats(&old.diff(&record(site)).unwrap()) {
            for words in [
                "shopping",
                "the products",
                "reached the shop",
                "add-to-cart",
                "UCP",
            ] {
                assert!(!text.contains(words), "{words} in {text}");
            }
        }
    }
    let closed_shop = SampleSite::shop().remove("/sitemap.xml");
    let diff = record(SampleSite::shop())
        .diff(&record(closed_shop))
        .unwrap();
    assert!(diff_formats(&diff)[0].contains("A sitemap lists the products"));
}

#[test]
fn pages_that_were_not_asked_for_because_of_robots_txt_get_a_banner() {
    let mut report = record(SampleSite::brochure()).score().unwrap();
    report.closed_pages = 40;
    for text in formats(&report) {
        let banner = &text[..text.find("ARI-100").unwrap()];
        assert!(banner.contains("40 more pages are closed by"), "{text}");
    }
}

#[test]
fn an_event_leads_with_its_source_and_an_accepted_one_comes_last_with_its_reason() {
    let policy = crate::gate::Policy {
        accept: [
            "journey.cart",
            "journey.checkout",
            "journey.payment",
            "add-to-cart",
            "guest-checkout",
        ]
        .map(|id| (id.to_owned(), "closed for stocktaking".to_owned()))
        .into(),
        ..Default::default()
    };
    let (old, new) = (
        record(SampleSite::shop()),
        record(SampleSite::shop_after_bad_deploy()),
    );
    let mut diff = policy.diff(&old, &new).unwrap();
    let causes = diff.moves.iter_mut().flat_map(|moved| &mut moved.causes);
    for cause in causes.filter(|cause| cause.url.ends_with("/robots.txt")) {
        let file = "public/robots.txt".to_owned();
        cause.source = Some(crate::report::SourceLine { file, line: 15 });
    }
    for text in &diff_formats(&diff)[..3] {
        let said = [
            "2 errors and 1 accepted loss",
            "public/robots.txt:15",
            "OAI-SearchBot",
            "The item was refused",
            "closed for stocktaking",
        ];
        let places = said.map(|words| text.find(words));
        assert!(
            places[0].is_some() && places.is_sorted(),
            "{places:?} in {text}"
        );
    }
}

#[test]
fn a_rule_shows_why_it_matters() {
    let rules: Rules = "[rules.bookish]\nwhy = 'Assistants quote it.'\npages = '/'\nlacks = 'Tea'"
        .parse()
        .unwrap();
    let old = record(SampleSite::brochure());
    let new = record(SampleSite::brochure().replace("/", "</main>", "<p>Tea</p></main>"));
    let (report, diff) = (new.score_with(&rules), old.diff_with(&new, &rules));
    for text in [formats(&report.unwrap()), diff_formats(&diff.unwrap())].concat() {
        assert!(text.contains("Assistants quote it."), "{text}");
    }
}

#[test]
fn a_fault_that_is_accepted_for_a_glob_is_marked_and_not_offered_as_a_fix() {
    let site = ["/services", "/workshops"]
        .into_iter()
        .fold(SampleSite::brochure(), |site, path| {
            site.header(path, "x-robots-tag", "noindex")
        });
    let report = record(site).score().unwrap();
    let accepting = |glob: &str| {
        let reasons = [(format!("page.indexable {glob}"), "on purpose".to_owned())];
        formats(&report.clone().accepting(&reasons.into()))
    };
    assert!(
        report.to_string().contains("2 of 4 pages are noindex"),
        "{report}"
    );

    let [text, markdown, html, prompt] = accepting("/*");
    assert!(!prompt.contains("page.indexable"), "{prompt}");
    for text in [text, markdown, html] {
        assert!(
            text.contains(", accepted)") && text.contains("on purpose"),
            "{text}"
        );
        assert!(!text.contains("pages are noindex"), "{text}");
    }
    for text in accepting("/services") {
        assert!(
            text.contains(", 1 accepted)") && text.contains("Accepted on some pages"),
            "{text}"
        );
    }
}

#[test]
fn a_timeout_in_a_history_is_no_recovery() {
    // The failing files time out, so their checks are left out and the score rises.
    let poor = [
        "/llms.txt",
        "/llms-full.txt",
        "/AGENTS.md",
        "/sitemap.md",
        "/sitemap.xml",
    ];
    let missing = poor
        .into_iter()
        .fold(SampleSite::brochure(), SampleSite::remove);
    let stalled = (poor.into_iter()).fold(SampleSite::brochure(), |site, path| {
        site.reply(path, Reply::stall())
    });
    let [missing, stalled] = [missing, stalled].map(record);
    let history = History::with_rules(
        [missing.clone(), stalled, missing].map(Ok),
        &Default::default(),
    )
    .unwrap();
    assert!(history.steps[1].ari > history.steps[0].ari);
    let html = history.to_html();
    assert!(html.contains("class=\"hollow\""));
    for text in [
        history.to_text(TextStyle::default()),
        history.to_markdown(),
        html,
    ] {
        assert!(
            text.contains("rose only because fewer checks count"),
            "{text}"
        );
        // No control request was made, so nothing shows that the timeouts were the site's fault.
        assert!(!text.contains("got better for agents"), "{text}");
        let story = [
            "no telling whether the site got worse",
            "The recordings differ",
            "fell only because",
        ];
        let places = story.map(|words| text.find(words));
        assert!(places[0].is_some() && places.is_sorted(), "{text}");
    }
}

#[test]
fn a_home_that_is_down_is_said_once_and_fixed_first() {
    let down = SampleSite::shop().reply("/", Reply::html(500, "<h1>Server error</h1>"));
    let report = record(down).score().unwrap();
    let view = super::report_view::ReportView::of(&report);
    assert_eq!(view.shut_outs, ["Home couldn't be read: / answers 500."]);
    assert_eq!(view.fixes[0].id, "status-200");
    for text in formats(&report) {
        assert_eq!(text.matches("Home couldn't be read").count(), 1, "{text}");
    }
}

#[test]
fn pages_that_could_not_be_judged_are_not_called_sound() {
    let mut report = record(SampleSite::shop()).score().unwrap();
    report.site.checks.retain(|row| row.result == State::Pass);
    assert!(report.to_string().contains("No check fails"), "{report}");
    for row in &mut report.site.checks {
        row.result = State::Inconclusive;
    }
    assert!(
        report.to_string().contains("No check could be decided"),
        "{report}"
    );
}

#[test]
fn a_verdict_is_named_beside_the_score_that_it_holds_down() {
    let mut cassette = record(SampleSite::shop());
    let verdict = StoredVerdict {
        verdict: JourneyVerdict::Partial,
        reason: None,
        model: None,
    };
    cassette.meta.verdicts.insert(Persona::Assistant, verdict);
    let report = cassette.score().unwrap();
    assert_eq!(report.readiness.score, Some(75));
    for text in &formats(&report)[..3] {
        let said = ["holds the assistant's stages to 75", "The browser added"];
        let places = said.map(|words| text.find(words));
        assert!(places[0].is_some() && places.is_sorted(), "{text}");
    }
}

#[test]
fn a_diff_gives_the_fix_of_the_step_that_broke_and_none_for_a_recovery() {
    let (good, bad) = (
        record(SampleSite::shop()),
        record(SampleSite::shop_after_bad_deploy()),
    );
    for text in diff_formats(&good.diff(&bad).unwrap()) {
        assert!(text.contains("The server fails on this request"), "{text}");
        assert!(
            !text.contains(crate::score::advice::action("journey.payment")),
            "{text}"
        );
    }
    for text in diff_formats(&bad.diff(&good).unwrap()) {
        assert!(!text.contains("To fix") && !text.contains("Fix:"), "{text}");
    }
}
