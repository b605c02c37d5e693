//! The recorder's options, and its errors.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use sitetape::{ErrorKind, Recorder};

use crate::inspect::moved;
use crate::support::{Reply, Request, SampleSite, Server};

#[test]
fn an_unreachable_site_is_an_error_that_holds_no_secret() {
    // Bound and not listening, so the port is ours and refuses connections.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let silent = Server::start(|_| Reply::stall());
    for (address, words) in [
        (closed.local_addr().unwrap(), "refused"),
        (silent.address, "--timeout"),
    ] {
        let recorder = Recorder::new(format!("http://ann:pass-4711@{address}/?token=tok-4711"));
        let error = recorder
            .timeout(Duration::from_millis(500))
            .record()
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unreachable);
        assert!(
            error.to_string().contains(words) && !error.to_string().contains("-4711"),
            "{error}"
        );
    }
}

#[test]
fn a_wrong_option_is_named_before_anything_is_sent() {
    let server = SampleSite::brochure().serve();
    let recorder = || Recorder::new(server.url());
    for (recorder, words) in [
        (
            Recorder::new(format!("ftp://{}", server.address)),
            "use http://",
        ),
        (Recorder::new(""), "not a URL"),
        (recorder().public_url("https://"), "--as"),
        (recorder().timeout(Duration::ZERO), "--timeout"),
        (recorder().concurrency(0), "--concurrency"),
        (recorder().rate(f64::NAN), "--rate"),
        (recorder().header("X Key", "1"), "name"),
        (recorder().header("X-Key", "a\r\nb"), "line break"),
        (recorder().connect_to("tea.example:443"), "--connect-to"),
        (
            recorder().ca_cert(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml")),
            "PEM",
        ),
    ] {
        let error = recorder.record().unwrap_err();
        assert!(
            error.kind() == ErrorKind::InvalidInput && error.to_string().contains(words),
            "{error}"
        );
    }
    assert!(server.log().is_empty());
}

#[test]
fn concurrency_is_a_ceiling_and_progress_counts_every_answer() {
    let (in_flight, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen = Arc::clone(&most);
    let server = SampleSite::brochure()
        .rule(move |_, reply| {
            seen.fetch_max(
                in_flight.fetch_add(1, Ordering::SeqCst) + 1,
                Ordering::SeqCst,
            );
            std::thread::sleep(Duration::from_millis(2));
            in_flight.fetch_sub(1, Ordering::SeqCst);
            reply
        })
        .serve();
    let progress = Arc::new(Mutex::new((0, 0)));
    let last = Arc::clone(&progress);
    let recorder = Recorder::new(server.url()).concurrency(2).rate(2000.0);
    recorder
        .on_progress(move |answered, made| *last.lock().unwrap() = (answered, made))
        .record()
        .unwrap();
    assert!(most.load(Ordering::SeqCst) <= 2);
    assert_eq!(
        *progress.lock().unwrap(),
        (server.log().len(), server.log().len())
    );
}

#[test]
fn like_repeats_the_options_of_a_baseline() {
    let [old, new] = [(); 2].map(|()| SampleSite::shop().named("https://tea.example").serve());
    let baseline = Recorder::new(old.url())
        .public_url("https://tea.example")
        .journey(true)
        .record()
        .unwrap();
    let cassette = Recorder::new(new.url())
        .like(&baseline)
        .label("v2")
        .record()
        .unwrap();
    assert_eq!(
        (cassette.url(), cassette.label()),
        ("https://tea.example/", Some("v2"))
    );
    assert!(
        new.log()
            .iter()
            .any(|request| request.path() == "/cart/add")
    );
    assert_eq!(moved(&baseline, &cassette), [].into());
}

#[test]
fn a_proxy_gets_every_request() {
    let (server, site) = (SampleSite::brochure().serve(), SampleSite::brochure());
    let origin = server.url();
    let proxy = Server::start(move |request| {
        site.answer(&Request {
            target: request.target.replace(&origin, ""),
            ..request.clone()
        })
    });
    Recorder::new(server.url())
        .proxy(proxy.url())
        .record()
        .unwrap();
    assert!(server.log().is_empty() && !proxy.log().is_empty());
}

#[tokio::test]
async fn recording_and_scoring_work_inside_a_runtime() {
    let server = SampleSite::brochure().serve();
    let cassette = Recorder::new(server.address.to_string())
        .record_async()
        .await
        .unwrap();
    assert_eq!(
        cassette.score_via_http().unwrap(),
        cassette.score().unwrap()
    );
}

#[test]
fn a_forgotten_public_name_is_no_regression() {
    let server = SampleSite::shop().named("https://tea.example").serve();
    let named = Recorder::new(server.url())
        .public_url("https://tea.example")
        .record()
        .unwrap();
    let diff = named
        .diff(&Recorder::new(server.url()).record().unwrap())
        .unwrap();
    assert!(
        !diff.moves.is_empty() && diff.regressions().next().is_none(),
        "{diff}"
    );
}
