//! What came over the wire is what a replay gives.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use serde_json::{Value, json};
use sitetape::report::{CrawlerVerdict, State};
use sitetape::{Cassette, Recorder};

use crate::inspect::{assert_replays_alike, entries, entry, outcome, states};
use crate::raw_server::{self, head};
use crate::support::{Reply, Request, SampleSite, gzip};

fn record_llms_txt_as(wire: Vec<u8>) -> Cassette {
    let url = raw_server::serve(SampleSite::brochure(), "/llms.txt", move |_, stream| {
        stream.write_all(&wire)
    });
    Recorder::new(url).record().unwrap()
}

#[test]
fn gzip_is_decoded_once_and_the_wire_stays_as_evidence() {
    let packed = gzip(b"# Tea\n");
    let cassette =
        record_llms_txt_as([&head(200, "content-encoding: gzip\r\n"), &packed[..]].concat());
    let response = &entry(&cassette, "/llms.txt")["response"];
    assert_eq!(
        (&response["content"]["text"], &response["bodySize"]),
        (&json!("# Tea\n"), &json!(packed.len()))
    );
    assert!(
        response["headers"]
            .as_array()
            .unwrap()
            .contains(&json!({"name": "content-encoding", "value": "gzip"}))
    );
    assert_replays_alike(&cassette);
}

#[tokio::test]
async fn a_served_replay_fits_its_bytes_and_a_miss_prints_no_secret() {
    let site = SampleSite::brochure().serve();
    let cassette = Recorder::new(format!("{}/?token=tok-4711", site.url()))
        .record_async()
        .await
        .unwrap();
    let server = wiremock::MockServer::builder().start().await;
    cassette.mount(&server).await;
    let get = |target: &str| {
        let (mut stream, mut reply) =
            (TcpStream::connect(server.address()).unwrap(), String::new());
        write!(
            stream,
            "GET {target} HTTP/1.1\r\nhost: replay\r\nconnection: close\r\n\r\n"
        )
        .unwrap();
        stream.read_to_string(&mut reply).unwrap();
        reply
    };
    let page = get("/about");
    let (head, body) = page.split_once("\r\n\r\n").unwrap();
    assert!(
        body.starts_with("<!doctype html>") && !head.contains("content-encoding"),
        "{head}"
    );
    assert!(
        head.lines()
            .any(|line| line == format!("content-length: {}", body.len())),
        "{head}"
    );
    let miss = get("/absent?token=tok-4711");
    assert!(
        miss.contains("x-sitetape-miss") && !miss.contains("tok-4711"),
        "{miss}"
    );
}

#[test]
fn no_body_is_not_decoded_and_junk_is_kept() {
    for status in [204, 304] {
        let response = &outcome(
            &record_llms_txt_as(head(status, "content-encoding: gzip\r\n")),
            "/llms.txt",
        )["response"];
        assert_eq!(
            (&response["status"], &response["cut"]),
            (&json!(status), &Value::Null)
        );
    }
    let cassette = record_llms_txt_as(
        [
            head(200, "content-encoding: br\r\n"),
            b"# Not brotli".to_vec(),
        ]
        .concat(),
    );
    assert_eq!(
        outcome(&cassette, "/llms.txt")["response"]["cut"],
        "undecodable"
    );
    assert_eq!(
        entry(&cassette, "/llms.txt")["response"]["content"]["text"],
        "# Not brotli"
    );
}

#[test]
fn repeated_folded_and_many_headers_are_kept() {
    let odd = "link: </a>\r\nlink: </b>\r\nset-cookie: a=1\r\nset-cookie: b=2\r\nx-folded: a\r\n b\r\nx-spaced : c\r\n";
    let cassette = record_llms_txt_as(head(
        200,
        &format!("{odd}{}", "x-robots-tag: all\r\n".repeat(150)),
    ));
    let headers = outcome(&cassette, "/llms.txt")["response"]["headers"].clone();
    let count = |name: &str| {
        headers
            .as_array()
            .unwrap()
            .iter()
            .filter(|pair| pair[0] == name)
            .count()
    };
    assert_eq!(
        ["link", "set-cookie", "x-folded", "x-spaced", "x-robots-tag"].map(count),
        [2, 2, 1, 1, 150]
    );
}

#[test]
fn bytes_that_are_not_utf8_survive() {
    let site = SampleSite::brochure().reply("/caf%E9", Reply::new(200, "text/plain", *b"caf\xe9"));
    let url = raw_server::serve(site, "/llms.txt", |_, stream| {
        stream.write_all(b"HTTP/1.1 302 Found\r\nconnection: close\r\nlocation: /caf\xe9\r\n\r\n")
    });
    let cassette = Recorder::new(url).record().unwrap();
    assert_eq!(
        entry(&cassette, "/llms.txt")["response"]["redirectURL"],
        "/caf\u{e9}"
    );
    assert_eq!(
        entry(&cassette, "/caf%E9")["response"]["content"]["text"],
        "Y2Fm6Q=="
    );
    assert_replays_alike(&cassette);
}

#[test]
fn a_round_trip_for_a_cookie_is_three_hops_and_no_loop() {
    let server = SampleSite::brochure()
        .rule(
            |request, reply| match (request.path(), request.header("cookie")) {
                ("/", "") => Reply::redirect(302, "/set"),
                ("/set", _) => Reply::redirect(302, "/").header("set-cookie", "seen=1"),
                _ => reply,
            },
        )
        .serve();
    let cassette = Recorder::new(server.url()).record().unwrap();
    let is_browser_at_home = |entry: &&Value| {
        entry["_sitetape"]["request"]["agent"] == "browser"
            && entry["request"]["url"] == cassette.url()
    };
    let all = entries(&cassette);
    let statuses: Vec<_> = all
        .iter()
        .filter(is_browser_at_home)
        .map(|entry| &entry["response"]["status"])
        .collect();
    // The last is the visit that shows whether a cache now gives a browser the Markdown.
    assert_eq!(statuses, [302, 200, 200]);
    let states = states(&cassette);
    assert_eq!(
        ["title", "md-negotiation", "no-edge-block"].map(|id| states[id]),
        [State::Pass; 3]
    );
    assert_replays_alike(&cassette);
}

#[test]
fn each_agent_gets_its_own_answer() {
    let refuses = |request: &Request| request.header("user-agent").contains("OAI-SearchBot");
    let site = SampleSite::brochure().rule(move |request, reply| {
        if refuses(request) {
            Reply::html(403, "<h1>Forbidden</h1>")
        } else {
            reply
        }
    });
    let server = site.serve();
    let cassette = Recorder::new(server.url()).record().unwrap();
    let crawlers = cassette.score().unwrap().ari.crawlers;
    let of = |ua| crawlers.iter().find(|crawler| crawler.ua == ua).unwrap();
    assert_eq!(
        (of("OAI-SearchBot").status, of("PerplexityBot").status),
        (Some(403), Some(200))
    );
    assert_eq!(of("PerplexityBot").verdict, CrawlerVerdict::Allowed);
    assert_replays_alike(&cassette);
}

fn mcp_event(request: &Request) -> String {
    let reply = SampleSite::shop().answer(&Request {
        target: "/mcp".to_owned(),
        ..request.clone()
    });
    format!(
        "event: message\ndata: {}\n\n",
        String::from_utf8_lossy(&reply.body)
    )
}

#[test]
fn an_endless_event_stream_stops_at_the_reply() {
    let url = raw_server::serve(SampleSite::shop(), "/mcp", |request, stream| {
        if !request.body.contains("\"id\"") {
            return stream.write_all(&head(202, ""));
        }
        stream.write_all(&head(200, "content-type: text/event-stream\r\n"))?;
        for event in [": ping\n\n".to_owned(), mcp_event(request)]
            .iter()
            .chain([": ping\n\n".to_owned()].iter().cycle())
        {
            stream.write_all(event.as_bytes())?;
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    });
    let cassette = Recorder::new(url).record().unwrap();
    assert_eq!(states(&cassette)["mcp-live"], State::Pass);
    assert!(
        entries(&cassette)
            .iter()
            .all(|entry| entry["_sitetape"]["outcome"]["response"]["cut"].is_null())
    );
    assert_replays_alike(&cassette);
}

#[test]
fn replies_on_a_held_event_stream_are_recorded() {
    let (sender, receiver) = mpsc::channel::<String>();
    let receiver = Mutex::new(receiver);
    let url = raw_server::serve(SampleSite::shop(), "/mcp", move |request, stream| {
        match (request.method.as_str(), request.target.as_str()) {
            ("GET", _) if request.header("accept") == "text/event-stream" => {
                stream.write_all(&head(200, "content-type: text/event-stream\r\n"))?;
                stream.write_all(b"event: endpoint\ndata: /mcp?post\n\n")?;
                receiver
                    .lock()
                    .unwrap()
                    .iter()
                    .try_for_each(|event| stream.write_all(event.as_bytes()))
            }
            ("POST", "/mcp?post") => {
                if request.body.contains("\"id\"") {
                    sender.send(mcp_event(request)).unwrap();
                }
                stream.write_all(&head(202, ""))
            }
            _ => stream.write_all(&head(405, "")),
        }
    });
    let cassette = Recorder::new(url).record().unwrap();
    assert_eq!(states(&cassette)["mcp-live"], State::Pass);
    assert_replays_alike(&cassette);
}

#[test]
fn throttling_is_asked_again() {
    let throttled = |status| Reply::html(status, "<h1>Slow down</h1>").header("retry-after", "0");
    let asked = AtomicUsize::new(0);
    let server = SampleSite::brochure()
        .rule(move |request, reply| match request.path() {
            "/robots.txt" if asked.fetch_add(1, Ordering::SeqCst) == 0 => throttled(503),
            "/llms.txt" => throttled(429),
            "/about" => throttled(430),
            _ => reply,
        })
        .serve();
    let cassette = Recorder::new(server.url()).record().unwrap();
    let count = |path| {
        server
            .log()
            .iter()
            .filter(|request| request.path() == path)
            .count()
    };
    assert_eq!(["/robots.txt", "/llms.txt", "/about"].map(count), [2, 4, 4]);
    assert_eq!(outcome(&cassette, "/robots.txt")["response"]["status"], 200);
    let states = states(&cassette);
    assert_eq!(
        (states["robots-valid"], states["llms-txt"]),
        (State::Pass, State::Inconclusive)
    );
    // The page is throttled on every try while home answers, so the link to it is broken.
    assert_eq!(states["no-broken-links"], State::Fail);
}
