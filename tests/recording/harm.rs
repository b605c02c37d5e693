//! What a recording costs the site, and what a page may cost the recorder.

use std::collections::HashSet;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::{Reply, Request, SampleSite, Server};

/// The report that `record` prints.
fn record(server: &Server, flags: &[&str]) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_sitetape"))
        .args(["record", &server.url(), "--format", "json"])
        .args(flags)
        .current_dir(folder.path())
        .output()
        .unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

fn states<'a>(report: &'a Value, rubric: &str, id: &str) -> Vec<&'a str> {
    let checks = report[rubric]["checks"].as_array().unwrap().iter();
    let own = checks.filter(|check| check["id"] == id);
    own.filter_map(|check| check["status"].as_str().or(check["result"].as_str()))
        .collect()
}

/// A shop that gives each new client a session, and fails the first `failures` times that it is sent `form`.
fn shop_that_fails(shop: SampleSite, is_form: fn(&Request) -> bool, failures: usize) -> Server {
    let (sessions, sent) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let shop = shop.rule(move |request, reply| {
        if is_form(request) && sent.fetch_add(1, Ordering::SeqCst) < failures {
            Reply::html(502, "<h1>Bad gateway</h1>")
        } else if request.header("cookie").contains("visit=") {
            reply
        } else {
            let number = sessions.fetch_add(1, Ordering::SeqCst);
            reply.header("set-cookie", &format!("visit={number}; Path=/"))
        }
    });
    shop.serve()
}

/// How many times the form was sent. No session may have sent it twice.
fn times_sent(server: &Server, is_form: fn(&Request) -> bool) -> usize {
    let forms = Vec::from_iter(server.log().into_iter().filter(is_form));
    let sessions: HashSet<_> = forms.iter().map(|form| form.header("cookie")).collect();
    assert_eq!(sessions.len(), forms.len(), "{sessions:?}");
    forms.len()
}

fn is_add(request: &Request) -> bool {
    request.path() == "/cart/add"
}

#[test]
fn a_form_that_fails_once_is_sent_again_only_from_a_fresh_session() {
    let server = shop_that_fails(SampleSite::shop(), is_add, 1);
    let report = record(&server, &["--journey"]);
    assert_eq!(times_sent(&server, is_add), 3);
    assert_eq!(
        states(&report, "readiness", "journey.checkout"),
        ["pass"; 2]
    );
}

#[test]
fn a_form_that_always_fails_is_a_fault_and_fills_no_basket_twice() {
    let by_get = ["oolong", "sencha"]
        .iter()
        .fold(SampleSite::shop(), |shop, tea| {
            shop.replace(
                &format!("/products/{tea}"),
                "method=\"post\"",
                "method=\"get\"",
            )
        });
    for shop in [SampleSite::shop(), by_get] {
        let server = shop_that_fails(shop, is_add, usize::MAX);
        let report = record(&server, &["--journey"]);
        assert_eq!(times_sent(&server, is_add), 8);
        assert_eq!(states(&report, "readiness", "journey.cart"), ["fail"; 2]);
    }
}

#[test]
fn a_journey_under_the_users_own_cookie_is_not_made_again() {
    let server = shop_that_fails(SampleSite::shop(), is_add, usize::MAX);
    record(&server, &["--journey", "-H", "Cookie: customer=ann"]);
    assert_eq!(times_sent(&server, is_add), 2);
}

#[test]
fn retry_after_leaves_the_whole_host_alone() {
    for status in [429, 503] {
        let arrivals = Arc::new(Mutex::new(Vec::new()));
        let in_site = Arc::clone(&arrivals);
        let site = SampleSite::shop().rule(move |_, reply| {
            let mut arrivals = in_site.lock().unwrap();
            arrivals.push(Instant::now());
            match arrivals.len() {
                10 => Reply::html(status, "").header("retry-after", "2"),
                _ => reply,
            }
        });
        // One at a time, so that no request is on its way when the refusal comes.
        let report = record(&site.serve(), &["--concurrency", "1"]);
        let arrivals = arrivals.lock().unwrap();
        assert!(arrivals[10] - arrivals[9] >= Duration::from_secs(2));
        assert_eq!(report["ari"]["counts"]["fail"], 0);
    }
}

#[test]
fn a_host_that_asks_for_an_hours_pause_is_asked_little_more() {
    let asked = AtomicUsize::new(0);
    let site =
        SampleSite::shop().rule(move |_, reply| match asked.fetch_add(1, Ordering::SeqCst) {
            0..10 => reply,
            _ => Reply::html(429, "").header("retry-after", "3600"),
        });
    let server = site.serve();
    sitetape::Recorder::new(server.url())
        .concurrency(1)
        .record()
        .ok();
    // A whole recording takes over 100. Some go out before the control request has shown that home refuses too.
    assert!(server.log().len() < 40, "{}", server.log().len());
}

#[test]
fn a_page_that_would_take_quadratic_time_is_beyond_the_limits() {
    let objects = "<table><tr><td><object></td></tr></table>".repeat(24_000);
    let page = format!(
        "<!doctype html><title>Tea</title>{objects}{}",
        "<b></b>".repeat(24_000)
    );
    let server = SampleSite::brochure().put("/about", &page).serve();
    let report = record(&server, &[]).to_string();
    assert!(report.contains("/about is beyond the limits"), "{report}");
}
