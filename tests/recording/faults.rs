//! A bad part of a site ends, and touches only the checks that read it.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::net::TcpStream;
use std::sync::LazyLock;
use std::time::Duration;

use sitetape::report::{State, Status};
use sitetape::{Cassette, Recorder};

use crate::inspect::{assert_replays_alike, entries, entry, moved, outcome, states};
use crate::raw_server::{self, head};
use crate::support::{Reply, Request, SampleSite};

/// Long enough for the sound parts of a site on a busy machine.
const TIMEOUT: Duration = Duration::from_millis(1500);
const MARKDOWN: &str = "content-type: text/markdown\r\n";

static SOUND: LazyLock<Cassette> = LazyLock::new(|| {
    let server = SampleSite::brochure().serve();
    Recorder::new(server.url()).record().unwrap()
});

/// Records the brochure with a fault at /AGENTS.md.
fn record_with(
    timeout: Duration,
    fault: fn(&Request, &mut TcpStream) -> io::Result<()>,
) -> Cassette {
    let url = raw_server::serve(SampleSite::brochure(), "/AGENTS.md", fault);
    Recorder::new(url).timeout(timeout).record().unwrap()
}

#[track_caller]
fn assert_only_its_checks_moved(cassette: &Cassette) -> BTreeMap<&'static str, State> {
    let readers = [
        "agents-md",
        "agents-md-depth",
        "llms-indexes-agents",
        "agent-instruction",
        "no-broken-links",
    ];
    let moved = moved(&SOUND, cassette);
    assert!(moved.keys().all(|id| readers.contains(id)), "{moved:?}");
    moved
}

#[track_caller]
fn assert_only_its_checks_are_inconclusive(cassette: &Cassette) {
    let moved = assert_only_its_checks_moved(cassette);
    assert!(
        moved.contains_key("agents-md")
            && moved.values().all(|state| *state == State::Inconclusive),
        "{moved:?}"
    );
}

fn repeat(stream: &mut TcpStream, bytes: &[u8], pause: Duration) -> io::Result<()> {
    loop {
        stream.write_all(bytes)?;
        std::thread::sleep(pause);
    }
}

#[test]
fn a_stall_is_a_recorded_timeout() {
    let cassette = record_with(TIMEOUT, |_, stream| {
        io::copy(stream, &mut io::sink()).map(drop)
    });
    assert_eq!(
        outcome(&cassette, "/AGENTS.md")["failure"]["kind"],
        "timeout"
    );
    assert_only_its_checks_are_inconclusive(&cassette);
    assert_replays_alike(&cassette);
}

#[test]
fn a_trickle_ends_at_the_deadline_and_keeps_what_came() {
    let cassette = record_with(TIMEOUT, |_, stream| {
        stream.write_all(&head(200, MARKDOWN))?;
        repeat(stream, b"#", Duration::from_millis(100))
    });
    assert_eq!(
        outcome(&cassette, "/AGENTS.md")["response"]["cut"],
        "timeout"
    );
    assert!(
        entry(&cassette, "/AGENTS.md")["response"]["content"]["text"]
            .as_str()
            .unwrap()
            .starts_with("##")
    );
    assert_only_its_checks_are_inconclusive(&cassette);
    assert_replays_alike(&cassette);
}

#[test]
fn an_endless_body_and_a_bomb_are_cut_at_the_limit() {
    let endless = record_with(TIMEOUT * 10, |_, stream| {
        stream.write_all(&head(200, MARKDOWN))?;
        repeat(
            stream,
            &b"# Tea and more tea\n".repeat(4096),
            Duration::ZERO,
        )
    });
    let bomb = record_with(TIMEOUT * 10, |_, stream| {
        let mebibyte = zstd::encode_all(&vec![b'a'; 1 << 20][..], 1)?;
        stream.write_all(
            &[
                head(200, "content-encoding: zstd\r\n"),
                mebibyte.repeat(10_000),
            ]
            .concat(),
        )
    });
    for cassette in [endless, bomb] {
        assert_eq!(
            outcome(&cassette, "/AGENTS.md")["response"]["cut"],
            "too_large"
        );
        assert_only_its_checks_moved(&cassette);
    }
}

#[test]
fn a_broken_connection_is_inconclusive() {
    let before_the_head = record_with(TIMEOUT * 10, |_, _| Ok(()));
    let not_http = record_with(TIMEOUT * 10, |_, stream| {
        stream.write_all(b"220 mail ready\r\n\r\n")
    });
    for cassette in [before_the_head, not_http] {
        assert_eq!(outcome(&cassette, "/AGENTS.md")["failure"]["kind"], "reset");
        assert_only_its_checks_are_inconclusive(&cassette);
    }
    let in_the_body = record_with(TIMEOUT * 10, |_, stream| {
        stream.write_all(&[head(200, "content-length: 999\r\n"), b"# Agents".to_vec()].concat())
    });
    assert_eq!(
        outcome(&in_the_body, "/AGENTS.md")["response"]["cut"],
        "reset"
    );
    assert_only_its_checks_are_inconclusive(&in_the_body);
}

#[test]
fn a_redirect_loop_and_an_endless_chain_end() {
    let circle = record_with(TIMEOUT * 10, |_, stream| {
        stream.write_all(&head(302, "location: /AGENTS.md\r\n"))
    });
    let chain = record_with(TIMEOUT * 10, |request, stream| {
        stream.write_all(&head(
            302,
            &format!(
                "location: /AGENTS.md?{}\r\n",
                "n".repeat(request.target.len())
            ),
        ))
    });
    for cassette in [circle, chain] {
        let hops = entries(&cassette)
            .iter()
            .filter(|entry| entry["response"]["status"] == 302)
            .count();
        assert!((2..=11).contains(&hops), "{hops}");
        assert_ne!(states(&cassette)["agents-md"], State::Pass);
        assert_only_its_checks_moved(&cassette);
    }
}

#[test]
fn an_event_stream_with_no_reply_ends_at_the_deadline() {
    let url = raw_server::serve(SampleSite::shop(), "/mcp", |_, stream| {
        stream.write_all(&head(200, "content-type: text/event-stream\r\n"))?;
        repeat(stream, b": ping\n\n", Duration::from_millis(100))
    });
    let cassette = Recorder::new(url).timeout(TIMEOUT).record().unwrap();
    assert!(
        entry(&cassette, "/mcp")["response"]["content"]["text"]
            .as_str()
            .unwrap()
            .starts_with(": ping")
    );
    assert_eq!(states(&cassette)["mcp-live"], State::Inconclusive);
}

#[test]
fn a_lasting_stall_fails_a_step_and_leaves_a_file_undecided() {
    let stalling = SampleSite::shop()
        .reply("/cart/add", Reply::stall())
        .reply("/openapi.json", Reply::stall());
    let [sound, stalled] = [SampleSite::shop(), stalling].map(|site| {
        let server = site.serve();
        Recorder::new(server.url())
            .journey(true)
            .timeout(TIMEOUT)
            .record()
            .unwrap()
    });
    let moved = moved(&sound, &stalled);
    assert_eq!(
        (moved["add-to-cart"], moved["openapi"]),
        (State::Fail, State::Inconclusive)
    );
    let failing = |cassette: &Cassette| -> Vec<_> {
        let checks = cassette.score().unwrap().readiness.checks.into_iter();
        checks
            .filter(|check| check.status == Status::Fail)
            .map(|check| check.id)
            .collect()
    };
    assert!(
        !failing(&sound).contains(&"journey.cart") && failing(&stalled).contains(&"journey.cart")
    );
    assert_replays_alike(&stalled);
}
