use super::Rules;
use crate::diff::MoveKind;
use crate::report::{Report, Rubric, State};
use crate::testkit::fixture::{Reply, SampleSite, record};
use crate::{Cassette, Expectations, Recorder};

fn page(main: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=en>\n<title>Acme</title>\n<main>\n<h1>Acme</h1>\n{main}\n<p>Acme watches your servers, and tells you when one is down.</p>\n</main>\n<footer>© Acme</footer>"
    )
}

fn post(json_ld: &str) -> String {
    page(&format!(
        "<script type=application/ld+json>\n{json_ld}</script>"
    ))
}

fn company() -> SampleSite {
    let links = [
        "/pricing/",
        "/docs/a/",
        "/docs/b/",
        "/docs/gone/",
        "/blog/one/",
    ]
    .map(|path| format!("<a href={path}>{path}</a>"));
    SampleSite::brochure()
        .put("/", &page(&links.concat()))
        .put("/index.md", "# Acme\n\nAcme watches your servers, and tells you when one is down.")
        .put("/llms.txt", "# Acme\n")
        .put("/plans.json", "{\"plans\": [\n{\"price\": 19, \"trial\": true},\n{\"price\": \"49.00\", \"trial\": true}]}")
        .put("/pricing/", &page("<p class=price>$19 per month</p>\n<p class=price>$49 per month</p>"))
        .put("/docs/a/", &page("<p>Logs</p>"))
        .put("/docs/b/", &page("<p>Alerts</p>"))
        .put("/docs/a/index.md", "# Acme\n\nLogs\n\nAcme watches your servers, and tells you when one is down.")
        .put("/docs/b/index.md", "# Acme\n\nAlerts\n\nAcme watches your servers, and tells you when one is down.")
        .put("/blog/one/", &post(r#"{"@type": "BlogPosting", "datePublished": "2026-03-04"}"#))
        .reply("/plans/", Reply::redirect(301, "/pricing/"))
}

fn record_with(site: SampleSite, options: impl FnOnce(Recorder) -> Recorder) -> Cassette {
    let server = site.named("https://tea.example").serve();
    options(Recorder::new(server.url()).public_url("https://tea.example"))
        .record()
        .unwrap()
}

fn recorded(site: SampleSite, rules: &Rules) -> Cassette {
    record_with(site, |recorder| recorder.rules(rules))
}

fn rule(keys: &str) -> Rules {
    format!("[rules.it]\n{}", keys.replace("; ", "\n"))
        .parse()
        .unwrap()
}

fn result(cassette: &Cassette, rules: &Rules) -> (State, Option<usize>) {
    worst(&cassette.score_with(rules).unwrap(), "rule.it")
}

/// A rule's worst state, with the line that it cites.
fn worst(report: &Report, id: &str) -> (State, Option<usize>) {
    let worst = report
        .rules
        .iter()
        .filter(|row| row.id == id)
        .max_by_key(|row| (row.result == State::Fail, row.result != State::Pass))
        .unwrap();
    (
        worst.result,
        worst.sources.first().and_then(|source| source.line),
    )
}

#[test]
fn each_rule_of_the_manual_holds_until_its_deploy_and_then_shows_the_bytes() {
    let manual = include_str!("../../../docs/rules.md")
        .split("## Ten rules")
        .nth(1)
        .unwrap();
    let rules: Rules = manual
        .split("```")
        .nth(1)
        .unwrap()
        .trim_start_matches("toml")
        .parse()
        .unwrap();
    let company = || company().replace("/", "<a href=/docs/gone/>/docs/gone/</a>", "");
    let good = recorded(company(), &rules);
    let assessment = Expectations::new().rules(&rules).assess(&good).unwrap();
    assert!(assessment.holds(), "{assessment}");

    let bad = company()
        .replace("/pricing/", "$19 per month", "Call us")
        .remove("/docs/a/index.md")
        .reply(
            "/index.md",
            Reply::new(200, "application/octet-stream", "# Acme"),
        )
        .rule(|request, reply| {
            match (
                request.path(),
                request.header("user-agent").contains("Claude-User"),
            ) {
                ("/docs/b/", true) => Reply::html(403, "No"),
                _ => reply,
            }
        })
        .put("/llms.txt", &format!("# Acme\n{}", "More.\n".repeat(9000)))
        .replace("/docs/a/", "<p>Logs</p>", "<h1>Logs</h1>")
        .replace(
            "/docs/b/",
            "<p>Alerts</p>",
            "<a href=https://staging.tea.example/>Alerts</a>",
        )
        .replace("/", "© Acme", "© {{ .Name }}")
        .replace("/blog/one/", "2026-03-04", "last March")
        .reply("/plans/", Reply::html(404, "Gone"));
    let diff = good.diff_with(&recorded(bad, &rules), &rules).unwrap();
    let moves: Vec<_> = diff
        .moves
        .iter()
        .filter(|moved| moved.rubric == Rubric::Rules)
        .collect();
    let expected = [
        ("rule.docs-have-twins", "404"),
        ("rule.docs-open-to-claude", "403"),
        ("rule.index-stays-small", "More."),
        ("rule.no-leaked-templates", "{{ .Name }}"),
        ("rule.no-staging-links", "staging.tea.example"),
        ("rule.old-address-redirects", "404"),
        ("rule.one-h1", "<h1>Logs"),
        ("rule.posts-are-dated", "last March"),
        ("rule.price-in-html", "Call us"),
        ("rule.twins-have-their-type", "octet-stream"),
    ];
    assert_eq!(moves.len(), expected.len(), "{diff}");
    for (moved, (id, bytes)) in moves.iter().zip(expected) {
        assert_eq!((&*moved.id, moved.kind), (id, MoveKind::Regression));
        assert!(moved.causes[0].added.contains(bytes), "{moved:#?}");
    }
}

#[test]
fn queries_and_predicates_decide_and_cite() {
    use State::{Fail, Inconclusive, Pass};
    let cases = [
        ("pages = '/pricing/'; select = '.price'", Pass, Some(6)),
        (
            "pages = '/pricing/'; select = '.price'; count = 2; min = 19; max = 49",
            Pass,
            Some(6),
        ),
        (
            "pages = '/pricing/'; select = '.price'; contains = '$19'",
            Fail,
            Some(7),
        ),
        (
            "pages = '/pricing/'; select = '.price'; count = 1",
            Fail,
            Some(7),
        ),
        (
            "pages = '/pricing/'; select = '.cost'; matches = '.*'",
            Fail,
            None,
        ),
        (
            "pages = '/pricing/'; select = '.cost'; lacks = 'free'",
            Pass,
            None,
        ),
        ("pages = '/pricing/'; select = 'h1'; min = 0", Fail, Some(5)),
        (
            "pages = '/pricing/'; select = 'html'; attribute = 'LANG'; equals = 'en'",
            Pass,
            Some(2),
        ),
        (
            "pages = '/pricing/'; select = 'h1'; attribute = 'id'",
            Fail,
            None,
        ),
        ("pages = '/pricing/'; contains = '© Acme'", Pass, Some(10)),
        ("pages = '/plans/'; contains = '$49'", Pass, Some(7)),
        (
            "pages = '/plans/'; status = true; equals = 301; follow-redirects = false",
            Pass,
            None,
        ),
        (
            "pages = '/plans.json'; json = '$.plans[*].price'; max = 20",
            Fail,
            Some(3),
        ),
        (
            "pages = '/plans.json'; json = '$.plans[1].price'; equals = 49",
            Pass,
            Some(3),
        ),
        (
            "pages = '/plans.json'; json = '$..trial'; equals = true",
            Pass,
            Some(2),
        ),
        (
            "pages = '/llms.txt'; json = '$.x'; count = 0",
            Fail,
            Some(1),
        ),
        ("pages = '/admin'; status = true; equals = 404", Pass, None),
        ("pages = '/admin'; select = 'form'; count = 0", Fail, None),
        ("pages = '/admin'; size = true; max = 100000", Fail, None),
        ("pages = '/docs/*'; select = 'h1'", Pass, Some(5)),
        ("pages = '/docs/*'; status = true; equals = 200", Fail, None),
        (
            "pages = '/docs/*'; except = '/docs/gone/'; check = 'page.served'",
            Pass,
            None,
        ),
        ("pages = '/pricing/'; check = 'page.jsonld'", Fail, None),
        ("pages = '/docs/a/'; check = 'page.agents'", Pass, None),
        (
            "pages = ['/docs/*', '/guides/**']; select = 'h1'",
            Inconclusive,
            None,
        ),
        ("pages = '/*.json'; json = '$.plans'", Inconclusive, None),
    ];
    let tables = cases
        .iter()
        .enumerate()
        .map(|(number, (keys, ..))| format!("[rules.r{number}]; {keys}; "));
    let all = String::from_iter(tables)
        .replace("; ", "\n")
        .parse()
        .unwrap();
    let report = recorded(company(), &all).score_with(&all).unwrap();
    for (number, (keys, state, line)) in cases.into_iter().enumerate() {
        let found = worst(&report, &format!("rule.r{number}"));
        assert_eq!(found.0, state, "{keys}");
        assert!(line.is_none() || found.1 == line, "{keys}: {found:?}");
    }
    let pages = report.site.pages;
    assert!(!pages.iter().any(|page| page.url.ends_with("/admin")));
}

#[test]
fn a_json_ld_path_finds_a_thing_however_it_is_wrapped() {
    let thing = "\n{\"@type\": \"Product\", \"offers\": {\"price\":\n8.5}}";
    let site = company()
        .put("/blog/one/", &post(thing))
        .put("/docs/a/", &post(&format!("[{{}},{thing}]")))
        .put(
            "/docs/b/",
            &post(&format!("{{\"@graph\": [{{}},{thing}]}}")).replace('\n', "\r\n"),
        );
    let cassette = record_with(site, |recorder| recorder);
    for page in ["/blog/one/", "/docs/a/", "/docs/b/"] {
        for path in [
            "$.offers.price",
            "$..price",
            "$[?@['@type']=='Product'].offers.price",
        ] {
            let rules = rule(&format!(
                "pages = '{page}'; jsonld = \"{path}\"; count = 1; equals = 8.5"
            ));
            assert_eq!(
                result(&cassette, &rules),
                (State::Pass, Some(9)),
                "{path} on {page}"
            );
        }
    }
}

#[test]
fn a_new_rule_is_judged_on_what_an_old_cassette_has() {
    let old = record(SampleSite::shop());
    for (keys, state) in [
        ("pages = '/llms.txt'; contains = 'Oolong'", State::Pass),
        (
            "pages = '/products/oolong/'; jsonld = '$.offers.price'; equals = 8.5",
            State::Pass,
        ),
        (
            "pages = '/products/oolong'; client = 'Claude-User'; status = true",
            State::Inconclusive,
        ),
        (
            "pages = '/new'; select = 'form'; count = 0",
            State::Inconclusive,
        ),
    ] {
        assert_eq!(result(&old, &rule(keys)).0, state, "{keys}");
        let holds = Expectations::new()
            .rules(&rule(keys))
            .assess(&old)
            .unwrap()
            .holds();
        assert_eq!(holds, state == State::Pass);
    }
}

#[test]
fn a_sample_holds_pages_for_each_glob_and_a_failure_can_be_accepted_on_some() {
    let rules = rule("pages = '/docs/*'; contains = 'Logs'");
    let cassette = record_with(company(), |recorder| recorder.pages(0).rules(&rules));
    let holds = |accepted| {
        Expectations::new()
            .rules(&rules)
            .accept(accepted, "later")
            .assess(&cassette)
            .map(|found| found.holds())
    };
    assert_eq!(
        [holds("rule.it /docs/b/"), holds("rule.it /docs/a/")],
        [Ok(true), Ok(false)]
    );
    assert!(holds("rule.other").is_err());
}

#[test]
fn a_mistake_is_an_error_with_its_line() {
    for (keys, line, cause) in [
        ("pages = '/'\nselekt = 'a'", 4, "unknown field `selekt`"),
        ("pages = '/'\nselect = 'a['", 4, "not a CSS selector"),
        (
            "pages = '/'\nselect = ':is(a, :hoover)'",
            4,
            "not a CSS selector",
        ),
        ("pages = '/'\njson = '$.@type'", 4, "not a JSONPath"),
        ("pages = '/'\nmatches = '(a'", 4, "unclosed group"),
        ("pages = '/'\nclient = 'ChatGPT'", 4, "ChatGPT-User"),
        ("pages = '/'\ncheck = 'llms-txt'", 4, "page.markdown"),
        (
            "pages = '/'\nheader = 'Vary: Accept'",
            4,
            "not a header's name",
        ),
        ("pages = 'docs/*'", 3, "not a path or a glob"),
        ("select = 'a'", 2, "missing field `pages`"),
        (
            "pages = '/'\nsize = true\nstatus = true",
            2,
            "make a rule of each",
        ),
        ("pages = '/'\ncontains = 'x'\ncount = 0", 2, "lacks"),
    ] {
        let message = format!("\n[rules.it]\n{keys}")
            .parse::<Rules>()
            .unwrap_err()
            .to_string();
        assert!(
            message.starts_with(&format!("line {line}: ")) && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn a_long_text_is_quoted_alike_whether_or_not_a_predicate_reads_all_of_it() {
    let long = format!("<div id=long>{}</div>", "<p>𝄞𝄞𝄞𝄞𝄞𝄞𝄞</p>".repeat(40));
    let site = company().put("/pricing/", &page(&long));
    let keys = "pages = '/pricing/'; select = '#long'";
    let cassette = recorded(site, &rule(keys));
    let evidence = |keys: &str| {
        cassette.score_with(&rule(keys)).unwrap().rules[0]
            .evidence
            .clone()
    };
    let expected = format!("on /pricing/, #long is \"{}…\"", "𝄞𝄞𝄞𝄞𝄞𝄞𝄞 ".repeat(10));
    assert_eq!(evidence(keys), expected);
    assert_eq!(evidence(&format!("{keys}; contains = '𝄞'")), expected);
}
