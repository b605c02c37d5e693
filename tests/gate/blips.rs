//! Failures that pass raise no alarm.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use sitetape::diff::MoveKind;

use super::{BASELINE, at_once, diff_of, recorder, shop};
use crate::raw_server::{head, serve_where};
use crate::support::{Reply, Request};

#[derive(Clone, Copy, Debug)]
enum Fault {
    /// One request in twenty gets this status, or with none a closed connection.
    Random(Option<u16>),
    /// A request that comes within 1/30 s of the last one that was let in gets this status.
    Limiter(u16),
}

const FAULTS: [Fault; 5] = [
    Fault::Random(Some(502)),
    Fault::Random(Some(500)),
    Fault::Random(None),
    Fault::Limiter(429),
    Fault::Limiter(503),
];

fn serve(fault: Fault, seed: u64) -> String {
    let (tries, let_in) = (Mutex::new(HashMap::new()), Mutex::new(None::<Instant>));
    let is_hit = move |request: &Request| match fault {
        // By the request and its try, so that a seed gives the same faults in any order of arrival.
        Fault::Random(_) => {
            let asked = (
                request.target.clone(),
                request.header("user-agent").to_owned(),
            );
            let mut tries = tries.lock().unwrap();
            let count = tries
                .entry(asked.clone())
                .and_modify(|count| *count += 1)
                .or_insert(0);
            let mut hasher = DefaultHasher::new();
            (seed, asked, *count).hash(&mut hasher);
            hasher.finish().is_multiple_of(20)
        }
        Fault::Limiter(_) => {
            let mut last = let_in.lock().unwrap();
            let is_early = last.is_some_and(|last| last.elapsed() < Duration::from_secs(1) / 30);
            *last = if is_early {
                *last
            } else {
                Some(Instant::now())
            };
            is_early
        }
    };
    serve_where(shop(), is_hit, move |_, stream| match fault {
        Fault::Random(None) => Ok(()),
        Fault::Random(Some(status)) | Fault::Limiter(status) => stream.write_all(&head(status, "")),
    })
}

fn assert_no_false_alarm(recordings_of_each: u64) {
    let cases: Vec<_> = FAULTS
        .iter()
        .flat_map(|fault| (0..recordings_of_each).map(|seed| (*fault, seed)))
        .collect();
    let alarms = at_once(&cases, |&(fault, seed)| {
        let diff = diff_of(recorder(&serve(fault, seed)));
        let has_moved = diff
            .moves
            .iter()
            .any(|moved| moved.kind != MoveKind::Timing);
        (has_moved || !diff.quiet.is_empty()).then(|| format!("{fault:?}, seed {seed}:\n{diff}"))
    });
    assert!(alarms.is_empty(), "{}", alarms.join("\n"));
}

#[test]
fn an_unchanged_site_with_faults_raises_no_alarm() {
    assert_no_false_alarm(2);
}

#[test]
#[ignore = "takes over a minute"]
fn nor_does_it_in_forty_recordings_of_each_fault() {
    assert_no_false_alarm(40);
}

#[test]
fn a_healthy_site_is_asked_nothing_twice() {
    let server = shop().serve();
    let cassette = recorder(&server.url()).record().unwrap();
    let har: serde_json::Value = serde_json::from_slice(&cassette.to_har()).unwrap();
    assert_eq!(
        server.log().len(),
        har["log"]["entries"].as_array().unwrap().len()
    );
}

#[test]
fn a_flaky_url_is_named_and_retry_after_is_honoured() {
    let times = std::sync::Arc::new(Mutex::new(Vec::new()));
    let seen = times.clone();
    let site = shop().rule(move |request, reply| {
        let mut seen = seen.lock().unwrap();
        seen.extend((request.path() == "/robots.txt").then(Instant::now));
        match (request.path(), seen.len()) {
            ("/robots.txt", 1) => Reply::html(429, "").header("retry-after", "1"),
            _ => reply,
        }
    });
    let cassette = super::record(site);
    let times = times.lock().unwrap();
    assert!(times[1] - times[0] >= Duration::from_secs(1));
    assert!(
        cassette
            .score()
            .unwrap()
            .warnings
            .iter()
            .any(|warning| warning.contains("flaky") && warning.contains("/robots.txt"))
    );
    assert!(BASELINE.diff(&cassette).unwrap().is_unchanged());
}

#[test]
fn a_restart_in_the_middle_of_a_recording_is_a_blip() {
    let (asked, went_down) = (AtomicUsize::new(0), Mutex::new(None));
    let site = shop().rule(move |_, reply| {
        let is_down = asked.fetch_add(1, Ordering::SeqCst) > 40
            && went_down
                .lock()
                .unwrap()
                .get_or_insert_with(Instant::now)
                .elapsed()
                < Duration::from_millis(2200);
        if is_down {
            Reply::html(502, "<h1>Bad gateway</h1>")
        } else {
            reply
        }
    });
    let diff = diff_of(recorder(&site.serve().url()));
    assert!(diff.is_unchanged(), "{diff}");
}
