//! Failures that last are the site's answer.

use std::io::{self, Write};
use std::net::TcpStream;
use std::time::Duration;

use sitetape::diff::MoveKind;
use sitetape::{Level, State};

use super::{BASELINE, at_once, diff_of, is_ai_agent, record, recorder, shop};
use crate::raw_server::{head, serve_where};
use crate::support::{Reply, Request};

type Role = (&'static str, fn(&Request) -> bool);
/// What a cause must say, and how the server misbehaves.
type Way = (&'static str, fn(&mut TcpStream) -> io::Result<()>);

const TIMEOUT: Duration = Duration::from_secs(3);
const CRAWLER: Role = ("one crawler", |request| {
    request.header("user-agent").contains("Claude-User")
});
const ROLES: [Role; 7] = [
    CRAWLER,
    ("a file", |request| request.path() == "/llms.txt"),
    ("an inner page", |request| request.path() == "/about"),
    ("the last product", |request| {
        request.path() == "/products/assam"
    }),
    ("adding to the cart", |request| {
        request.path() == "/cart/add"
    }),
    ("the checkout", |request| request.path() == "/checkout"),
    ("an endpoint", |request| request.path() == "/mcp"),
];
const WAYS: [Way; 7] = [
    ("connection broke before", |_| Ok(())),
    ("timed out", |_| {
        std::thread::sleep(2 * TIMEOUT);
        Ok(())
    }),
    ("502", |stream| stream.write_all(&head(502, ""))),
    ("503", |stream| {
        stream.write_all(&head(503, "retry-after: 0\r\n"))
    }),
    ("429", |stream| stream.write_all(&head(429, ""))),
    ("broke during the body", |stream| {
        stream.write_all(&[&head(200, "content-length: 9000\r\n")[..], b"<html><p>Tea"].concat())
    }),
    ("could not be undone", |stream| {
        stream.write_all(
            &[
                &head(200, "content-encoding: gzip\r\n")[..],
                b"\x1f\x8b\x08 no gzip \xff\xff\xff\xff\xff\xff",
            ]
            .concat(),
        )
    }),
];
const FOR_CRAWLERS: [Way; 4] = [
    ("402", |stream| stream.write_all(&head(402, ""))),
    ("an empty body", |stream| {
        stream.write_all(&head(200, "content-type: text/html\r\n"))
    }),
    ("to /no-bots", |stream| {
        stream.write_all(&head(302, "location: /no-bots\r\n"))
    }),
    ("to https://toll.example", |stream| {
        stream.write_all(&head(302, "location: https://toll.example/\r\n"))
    }),
];

#[test]
fn every_lasting_breakage_is_a_regression_that_says_what_happened() {
    let mut table: Vec<(Role, Way)> = WAYS
        .iter()
        .flat_map(|way| ROLES.map(|role| (role, *way)))
        .collect();
    table.extend(FOR_CRAWLERS.map(|way| (CRAWLER, way)));
    let faults = at_once(&table, |&((role, is_meant), (words, misbehave))| {
        let site = shop().put("/no-bots", "<h1>Sorry</h1><p>People only.</p>");
        let is_bad = move |request: &Request| is_meant(request) && request.path() != "/no-bots";
        let url = serve_where(site, is_bad, move |_, stream| misbehave(stream));
        // On a busy machine a short timeout would also catch the answers that do come.
        let timeout = if words == "timed out" {
            TIMEOUT
        } else {
            10 * TIMEOUT
        };
        let diff = diff_of(recorder(&url).timeout(timeout).retries(1).concurrency(32));
        let mut causes = diff.regressions().flat_map(|moved| &moved.causes);
        (!causes.any(|cause| cause.added.contains(words)))
            .then(|| format!("{role}, {words}:\n{diff}"))
    });
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn hanging_up_on_every_ai_agent_is_an_edge_block() {
    let url = serve_where(shop(), is_ai_agent, |_, _| Ok(()));
    let report = recorder(&url).retries(1).record().unwrap().score().unwrap();
    assert_eq!(
        report.ari.check("no-edge-block").unwrap().result,
        State::Fail
    );
    assert!(
        report.warnings[0].starts_with("The site is closed to crawlers"),
        "{:?}",
        report.warnings
    );
    assert!(report.ari.level < Level::L5);
}

#[test]
fn a_site_that_answers_only_home_has_regressed() {
    let away = Reply::html(503, "<h1>Back soon</h1>").header("retry-after", "3600");
    let site = shop().rule(move |request, reply| {
        if request.path() == "/" {
            reply
        } else {
            away.clone()
        }
    });
    let diff = diff_of(recorder(&site.serve().url()));
    assert!(
        diff.regressions().any(|moved| moved.id == "robots-valid"),
        "{diff}"
    );
    assert!(diff.lost_coverage.is_empty(), "{diff}");
}

#[test]
fn an_outage_is_told_in_twenty_lines() {
    let faults = at_once(&["", "600"], |pause| {
        let site =
            shop().rule(|_, _| Reply::html(503, "<h1>Back soon</h1>").header("retry-after", pause));
        let diff = diff_of(recorder(&site.serve().url()).retries(1));
        let has_regressed = |id| diff.regressions().any(|moved| moved.id == id);
        let is_brief = [diff.to_string(), diff.to_markdown()]
            .iter()
            .all(|text| text.lines().count() <= 20);
        let has_improved = diff
            .moves
            .iter()
            .any(|moved| moved.kind == MoveKind::Improvement);
        (!(has_regressed("status-200") && has_regressed("noop") && is_brief) || has_improved)
            .then(|| format!("{diff}{}", diff.to_markdown()))
    });
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_feed_that_goes_with_its_link_is_a_regression() {
    let site = shop().remove("/product-feed.xml").replace(
        "/llms.txt",
        "- [Product feed](/product-feed.xml)",
        "",
    );
    let diff = BASELINE.diff(&record(site)).unwrap();
    assert!(
        diff.regressions()
            .any(|moved| moved.id == "discovery.merchant-feed"),
        "{diff}"
    );
}

#[test]
fn a_gate_that_closes_is_one_step_and_a_regression_though_the_score_rises() {
    let plain = crate::support::SampleSite::brochure().named(super::ORIGIN);
    let with_docs = plain
        .clone()
        .put("/docs", "<title>Docs</title><h1>Docs</h1>")
        .replace("/", "</footer>", "<a href=\"/docs\">Docs</a></footer>");
    let (old, new) = (record(with_docs), record(plain));
    let diff = old.diff(&new).unwrap();
    let with_points: Vec<_> = diff
        .moves
        .iter()
        .filter(|moved| moved.points != 0.0)
        .collect();
    assert!(diff.ari.delta > Some(0), "{diff}");
    assert_eq!(
        with_points
            .iter()
            .map(|moved| (&*moved.id, moved.kind))
            .collect::<Vec<_>>(),
        [("dev-portal", MoveKind::Regression)],
        "{diff}"
    );
}

#[test]
fn a_redirect_that_adds_a_slash_leaves_the_404_real() {
    let site = shop().rule(|request, reply| match request.path() {
        path if reply.status == 404 && !path.ends_with('/') && !path.contains('.') => {
            Reply::redirect(308, &format!("{path}/"))
        }
        _ => reply,
    });
    assert_eq!(
        record(site)
            .score()
            .unwrap()
            .ari
            .check("real-404")
            .unwrap()
            .result,
        State::Pass
    );
}
