//! `--record-missing`.

use std::path::PathBuf;
use std::sync::{Arc, Barrier};

use sitetape::{Cassette, MockSite, Recorder, RunningMock};
use tempfile::TempDir;

use super::client::Client;
use crate::inspect::unpacked;
use crate::support::{Reply, SampleSite, Server};

/// A live site, and a file with its recording.
struct Recorded {
    server: Server,
    cassette: Cassette,
    folder: TempDir,
    requests_to_record: usize,
}

impl Recorded {
    fn new(site: SampleSite, configure: impl Fn(Recorder) -> Recorder) -> Self {
        let server = site.serve();
        let recorder = configure(Recorder::new(server.url()).retries(0));
        Self {
            cassette: recorder.record().unwrap(),
            folder: tempfile::tempdir().unwrap(),
            requests_to_record: server.log().len(),
            server,
        }
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("site.cassette")
    }

    fn record_missing(&self) -> RunningMock {
        let mock = MockSite::new(&self.cassette).record_missing(self.path());
        mock.start(0).unwrap()
    }

    fn asked_since(&self) -> Vec<crate::support::Request> {
        self.server.log().split_off(self.requests_to_record)
    }
}

#[test]
fn a_verdict_that_is_stored_meanwhile_is_kept() {
    let recorded = Recorded::new(SampleSite::shop(), |recorder| {
        recorder.journey(true).pages(0)
    });
    recorded.cassette.save(recorded.path()).unwrap();
    let mock = recorded.record_missing();
    Cassette::update(recorded.path(), |cassette| {
        let (persona, verdict) = (
            sitetape::Persona::Browser,
            sitetape::JourneyVerdict::Partial,
        );
        cassette.set_verdict(persona, verdict, Some("the wrong tea"), None)
    })
    .unwrap();
    Client::of(mock.url()).get("/unrecorded");
    mock.stop().unwrap();
    let saved = unpacked(&Cassette::open(recorded.path()).unwrap());
    assert!(saved.contains("/unrecorded") && saved.contains("the wrong tea"));
}

#[test]
fn what_is_fetched_once_is_replayed_for_good_and_moves_no_score() {
    let site = SampleSite::brochure()
        .put("/extra", "<a href='{{origin}}/about'>Extra</a>")
        .rule(|request, reply| {
            match (
                request.path(),
                request.header("accept"),
                request.header("user-agent"),
            ) {
                ("/extra", "text/markdown", _) => Reply::new(200, "text/markdown", "# Extra"),
                ("/extra", "application/json", _) => Reply::new(200, "application/json", "[7]"),
                ("/extra", _, "GPTBot") => Reply::html(403, "No bots"),
                _ => reply,
            }
        });
    let recorded = Recorded::new(site, |recorder| recorder);
    let visit = |mock: &RunningMock| {
        let mut client = Client::of(mock.url());
        assert!(client.get("/extra").has(&format!("{}/about", mock.url())));
        assert!(
            client
                .with("accept: application/json")
                .get("/extra")
                .has("[7]")
        );
        assert!(
            client
                .with("accept: text/markdown")
                .get("/extra")
                .has("# Extra")
        );
        assert_eq!(client.with("user-agent: GPTBot").get("/extra").status, 403);
        assert_eq!(client.send("HEAD", "/other", "").status, 405);
        assert_eq!(
            (client.get("/absent").status, client.get("/about").status),
            (404, 200)
        );
        assert!(mock.misses().is_empty(), "{}", mock.misses());
    };
    let mock = recorded.record_missing();
    visit(&mock);
    visit(&mock);
    mock.stop().unwrap();
    assert_eq!(recorded.asked_since().len(), 6);

    let grown = Cassette::open(recorded.path()).unwrap();
    visit(&MockSite::new(&grown).strict(true).start(0).unwrap());
    assert_eq!(recorded.asked_since().len(), 6);
    assert_eq!(grown.score().unwrap(), recorded.cassette.score().unwrap());
    assert!(recorded.cassette.diff(&grown).unwrap().moves.is_empty());
}

#[test]
fn a_link_that_is_never_followed_stays_a_miss() {
    let links = "<a href=/notes/7 data-method=delete>Note</a><a href=/n/8>Unsubscribe</a>";
    let site = SampleSite::brochure()
        .put("/notes", &format!("<!doctype html>{links}"))
        .put(
            "/llms.txt",
            "# Us\n\n- [Deleting]({{origin}}/docs/delete-a-project)\n",
        );
    let recorded = Recorded::new(site, |recorder| recorder);
    let other = SampleSite::brochure().serve();
    let mock = recorded.record_missing();
    let mut client = Client::of(mock.url());
    assert_eq!(client.get("/notes").status, 200);
    for path in [
        "/logout",
        "/cart/add?id=7",
        "/checkout",
        "/page?token=abc",
        "/page?password=abc",
        "/page/REDACTED",
        "/notes/7",
        "/n/8",
        &format!("/_sitetape/http/{}/", other.address),
    ] {
        assert!(client.get(path).is_miss(), "{path}");
    }
    assert!(client.post("/notes", "a=1").is_miss());
    assert!(!client.get("/docs/delete-a-project.md").is_miss());
    let asked = Vec::from_iter(
        recorded
            .asked_since()
            .into_iter()
            .map(|request| request.target),
    );
    assert_eq!(asked, ["/notes", "/docs/delete-a-project.md"]);
    assert!(other.log().is_empty());
}

#[test]
fn the_recorders_credentials_are_sent_and_scrubbed_and_the_clients_are_not_sent() {
    let site = SampleSite::brochure().rule(|request, reply| match request.path() {
        "/echo" => Reply::html(200, format!("{} issued-4711", request.header("x-api-key")))
            .header("set-cookie", "session=issued-4711"),
        _ => reply,
    });
    let with_key = |recorder: Recorder| recorder.header("X-Api-Key", "ours-4711");
    let recorded = Recorded::new(site, with_key);
    let serve = |recorder| {
        let mock = MockSite::new(&recorded.cassette);
        mock.record_missing_with(recorded.path(), recorder).start(0)
    };
    let error = |recorder| serve(recorder).err().unwrap().to_string();
    assert!(error(Recorder::new(recorded.server.url())).contains("-H 'x-api-key: VALUE'"));
    let other = SampleSite::brochure().serve();
    assert!(error(with_key(Recorder::new(other.url()))).contains("was recorded from"));

    let mock = serve(with_key(Recorder::new(recorded.server.url()))).unwrap();
    let mut client = Client::of(mock.url())
        .with("authorization: Bearer theirs")
        .with("cookie: id=theirs")
        .with("x-token: theirs");
    let path = format!("/_sitetape/http/me:theirs@{}/echo", recorded.server.address);
    assert!(client.get(&path).has("REDACTED REDACTED"));
    mock.stop().unwrap();
    let [request] = &recorded.asked_since()[..] else {
        panic!("one request was due");
    };
    assert_eq!(request.header("x-api-key"), "ours-4711");
    assert_eq!(request.header("authorization"), "");
    assert!(!format!("{request:?}").contains("theirs"), "{request:?}");
    assert!(!unpacked(&Cassette::open(recorded.path()).unwrap()).contains("-4711"));
}

#[test]
fn a_site_that_is_busy_or_silent_leaves_a_miss_and_no_recording() {
    let site = SampleSite::brochure()
        .reply("/busy", Reply::html(429, "Slow down"))
        .reply("/silent", Reply::new(99, "", ""));
    let recorded = Recorded::new(site, |recorder| recorder);
    let mock = recorded.record_missing();
    let mut client = Client::of(mock.url());
    assert!(client.get("/busy").has("throttling") && client.get("/silent").is_miss());
    assert_eq!(mock.stop().unwrap().total(), 2);
    assert!(!recorded.path().exists());
}

#[test]
fn a_slow_fetch_holds_up_no_other_client() {
    let gate = Arc::new(Barrier::new(2));
    let in_site = Arc::clone(&gate);
    let site = SampleSite::brochure().rule(move |request, reply| {
        if request.path() == "/slow" {
            in_site.wait();
            in_site.wait();
        }
        reply
    });
    let recorded = Recorded::new(site, |recorder| recorder);
    let mock = recorded.record_missing();
    std::thread::scope(|scope| {
        let slow = scope.spawn(|| Client::of(mock.url()).get("/slow"));
        gate.wait();
        assert_eq!(Client::of(mock.url()).get("/absent").status, 404);
        gate.wait();
        assert_eq!(slow.join().unwrap().status, 404);
    });
}

#[test]
fn a_cassette_that_cannot_be_saved_is_an_error_at_the_end() {
    let recorded = Recorded::new(SampleSite::brochure(), |recorder| recorder);
    std::fs::create_dir(recorded.path()).unwrap();
    let mock = recorded.record_missing();
    assert_eq!(Client::of(mock.url()).get("/absent").status, 404);
    assert!(
        mock.stop()
            .unwrap_err()
            .to_string()
            .contains("cannot write")
    );
}
