use std::collections::HashSet;
use std::sync::Arc;

use super::{DOMAINS, entries};
use crate::cassette::{Exchange, ExchangeResult, FailureKind};
use crate::report::{AriReport, CrawlerVerdict, Level, State};
use crate::testkit::fixture::{Reply, SampleSite, deploys, gzip, record, record_at};

fn score(site: SampleSite) -> AriReport {
    record(site).score().unwrap().ari
}

fn unmet(report: &AriReport) -> Vec<&str> {
    report.fixes.iter().map(|fix| fix.id).collect()
}

#[test]
fn the_registry_has_the_published_checks() {
    let sizes: Vec<usize> = DOMAINS.iter().map(|domain| domain.entries.len()).collect();
    assert_eq!(sizes, [15, 11, 14, 12, 18, 27, 13, 10]);
    assert_eq!(
        entries()
            .map(|(_, entry)| entry.check.id)
            .collect::<HashSet<_>>()
            .len(),
        120
    );
}

#[test]
fn the_samples_score_100_and_a_broken_cart_does_not() {
    let (brochure, shop) = (score(SampleSite::brochure()), score(SampleSite::shop()));
    assert_eq!((brochure.score, unmet(&brochure)), (100, vec!["dns-aid"]));
    assert_eq!(
        (shop.score, shop.level, unmet(&shop)),
        (100, Level::L5, vec!["dns-aid"])
    );
    assert!(brochure.gates.iter().all(|gate| gate.applies == Some(true)));
    let broken = score(SampleSite::shop().reply("/cart/add", Reply::html(500, "Oops")));
    assert_eq!((broken.score, broken.level), (99, Level::L4));
}

#[test]
fn every_check_takes_each_state_that_its_rule_names() {
    let mut reports = vec![score(SampleSite::shop()), score(SampleSite::brochure())];
    let mut wrong = Vec::new();
    reports.extend(deploys::all().iter().map(deploys::Deploy::report));
    // With plain HTTP alone, and with nothing but a walled or a missing home.
    let plain = SampleSite::shop()
        .put("/plain-http", "<h1>Tea</h1>")
        .reply("/", Reply::redirect(302, "http://tea.example:81/"));
    reports.push(record_at(plain, "https://tea.example").score().unwrap().ari);
    for home in [Reply::html(500, "Oops"), Reply::html(429, "Slow down")] {
        let mut cassette = record(SampleSite::shop().reply("/", home));
        cassette.exchanges_mut().retain(|own| {
            own.key.url.path() == "/" && own.key.agent == crate::cassette::Agent::Browser
        });
        cassette.dns.clear();
        reports.push(cassette.score().unwrap().ari);
    }
    reports.push(score(
        SampleSite::shop().reply("/", Reply::html(429, "Slow down")),
    ));
    reports.push(score(
        SampleSite::shop().reply("/plain-http", Reply::stall()),
    ));
    let seen: HashSet<_> = reports
        .iter()
        .flat_map(|report| &report.checks)
        .map(|check| (check.id, check.result))
        .collect();
    for check in entries().map(|(_, entry)| entry.check) {
        let rule = check.rule.to_lowercase();
        let never_fails =
            rule.contains("otherwise partial") || (rule.contains("not applicable with none"));
        let states = [
            (State::Pass, true),
            (State::Inconclusive, true),
            (State::Partial, rule.contains("partial")),
            (State::Fail, !never_fails),
            (State::NotApplicable, rule.contains("not applicable")),
        ];
        wrong.extend(
            states
                .iter()
                .filter(|(state, is_named)| *is_named && !seen.contains(&(check.id, *state)))
                .map(|(state, _)| format!("no test has {} {state}", check.id)),
        );
    }
    wrong.extend(
        reports
            .iter()
            .flat_map(|report| &report.checks)
            .filter(|check| check.sources.is_empty())
            .map(|check| format!("{} {} has no source", check.id, check.result)),
    );
    assert_eq!(wrong, Vec::<String>::new());
}

#[test]
fn a_timeout_or_a_miss_is_never_a_fail() {
    let whole = record(SampleSite::shop().put("/dns/TXT/_agent.tea.example", ""));
    for key in whole.exchanges.keys().filter(
        |key| !matches!(&key.agent, crate::cassette::Agent::Crawler(token) if token != "bingbot"),
    ) {
        let (mut missed, mut timed_out) = (whole.clone(), whole.clone());
        missed.exchanges_mut().retain(|own| own.key != *key);
        timed_out.insert(Arc::new(Exchange::new(
            key.clone(),
            ExchangeResult::failure(FailureKind::Timeout, "timed out"),
        )));
        for cassette in [missed, timed_out] {
            let report = cassette.score().unwrap();
            assert_eq!(
                unmet(&report.ari),
                [""; 0],
                "without {} ({})",
                key.url,
                key.description()
            );
        }
    }
}

#[test]
fn a_catch_all_earns_no_file_any_credit() {
    for shell in [
        Reply::html(200, "<!doctype html><title>App</title><h1>App</h1>"),
        Reply::new(
            200,
            "text/plain",
            "Everything here is fine, whichever path you may have asked for today. ".repeat(5),
        ),
    ] {
        let report = score(SampleSite::shop().rule(move |request, reply| {
            if request.path().starts_with("/dns/") {
                reply
            } else {
                shell.clone()
            }
        }));
        for id in [
            "robots-valid",
            "sitemap",
            "llms-txt",
            "llms-full",
            "agents-md",
            "md-mirror",
        ] {
            assert_eq!(report.check(id).unwrap().result, State::Fail, "{id}");
        }
        assert_eq!((report.bonus, report.gates[0].applies), (0, Some(true)));
    }
}

#[test]
fn files_as_people_save_them_score_the_same() {
    let resave = |change: fn(&str) -> Vec<u8>| {
        score(SampleSite::shop().rule(move |request, reply| {
            let is_file = request.method == "GET"
                && reply.status == 200
                && !request.path().starts_with("/api");
            if is_file {
                Reply {
                    body: change(str::from_utf8(&reply.body).unwrap()),
                    ..reply
                }
            } else {
                reply
            }
        }))
    };
    let changes: [fn(&str) -> Vec<u8>; 5] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\n\n{text}").replace('\n', "\r").into(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| encoding_rs::WINDOWS_1252.encode(text).0.into(),
        |text| gzip(text.as_bytes()),
    ];
    for change in changes {
        assert_eq!(unmet(&resave(change)), ["dns-aid"]);
    }
}

#[test]
fn a_gzipped_index_that_only_robots_txt_names_is_found_and_read() {
    let index = "<sitemapindex><sitemap><loc>https://tea.example/sitemap-pages.xml</loc></sitemap></sitemapindex>";
    let site = SampleSite::shop()
        .remove("/sitemap.xml")
        .replace("/robots.txt", "/sitemap.xml", "/sitemap_index.xml.gz")
        .reply(
            "/sitemap_index.xml.gz",
            Reply::new(200, "application/octet-stream", gzip(index.as_bytes())),
        );
    let report = score(site);
    assert_eq!(
        ["sitemap", "sitemap-lastmod"].map(|id| report.check(id).unwrap().result),
        [State::Pass; 2]
    );
}

#[test]
fn refusing_googlebots_name_proves_nothing() {
    let report = score(SampleSite::shop().rule(|request, reply| {
        if request.header("user-agent").contains("Googlebot") {
            Reply::html(403, "No")
        } else {
            reply
        }
    }));
    assert_eq!(
        report
            .crawlers
            .iter()
            .find(|crawler| crawler.ua == "Googlebot")
            .unwrap()
            .verdict,
        CrawlerVerdict::Unverifiable
    );
    assert_eq!(
        (report.access_score, unmet(&report)),
        (Some(100), vec!["dns-aid"])
    );
}

#[test]
fn a_challenge_in_a_heavy_template_is_no_copy_of_home() {
    let page = |main: &str| {
        format!(
            "<!doctype html><style>{}</style>{main}",
            "a{color:red}".repeat(30_000)
        )
    };
    for content in [
        "<div id=root></div>".to_owned(),
        format!("<h1>Tea</h1><p>{}", "word ".repeat(400)),
    ] {
        let (home, challenge) = (
            page(&content),
            page("<h1>Are you human?</h1><div class=h-captcha></div>"),
        );
        let report = score(
            SampleSite::shop().rule(move |request, reply| match request.path() {
                "/" if request.header("user-agent").contains("OAI-SearchBot") => {
                    Reply::html(200, challenge.as_str())
                }
                "/" => Reply::html(200, home.as_str()),
                _ => reply,
            }),
        );
        let refused = report
            .crawlers
            .iter()
            .filter(|crawler| crawler.verdict == CrawlerVerdict::BlockedEdge);
        assert_eq!(
            refused.map(|crawler| crawler.ua).collect::<Vec<_>>(),
            ["OAI-SearchBot"]
        );
    }
}
