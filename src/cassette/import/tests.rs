use std::path::PathBuf;

use serde_json::{Value, json};

use super::*;
use crate::Import;
use crate::cassette::{Agent, Key, Response, sha256_hex};
use crate::report::State;
use crate::testkit::fixture::{Reply, SampleSite, gzip, record};

const HOME: &str =
    "<!doctype html><html lang=en><title>Tea</title><h1>Tea</h1><p>Loose leaves, by post.</p>";

fn entry(path: &str, response: Value) -> Value {
    json!({"request": {"method": "GET", "url": format!("https://tea.example{path}")}, "response": response})
}

fn home() -> Value {
    entry(
        "/",
        json!({"status": 200, "content": {"mimeType": "text/html", "text": HOME}}),
    )
}

fn har(entries: &[Value]) -> Vec<u8> {
    json!({"log": {"entries": entries}})
        .to_string()
        .into_bytes()
}

fn import(entries: &[Value]) -> Cassette {
    Import::new().read(&har(entries)).unwrap()
}

fn key(agent: Agent, path: &str) -> Key {
    Key::get(agent, format!("https://tea.example{path}").parse().unwrap())
}

fn response<'a>(cassette: &'a Cassette, path: &str) -> Option<&'a Response> {
    let exchange = cassette.exchanges.get(&key(Agent::Browser, path));
    exchange.expect("the request was imported").response()
}

fn warc_response(fields: &str, block: &[u8]) -> Vec<u8> {
    warc_record("response", "/", fields, block)
}

fn warc_record(kind: &str, path: &str, fields: &str, block: &[u8]) -> Vec<u8> {
    let fields =
        format!("WARC-Type: {kind}\r\nWARC-Target-URI: <https://tea.example{path}>\r\n{fields}");
    let head = format!(
        "WARC/1.0\r\n{fields}Content-Length: {}\r\n\r\n",
        block.len()
    );
    [head.as_bytes(), block, b"\r\n\r\n"].concat()
}

#[test]
fn our_own_exports_import_as_the_same_cassette_and_score() {
    let site = SampleSite::shop_after_bad_deploy()
        .reply("/llms-full.txt", Reply::stall())
        .reply(
            "/AGENTS.md",
            Reply::new(200, "text/markdown", *b"\r\n\r\n# Caf\xe9\r\n"),
        );
    let cassette = record(site);
    for export in [cassette.to_har(), cassette.to_warc(), cassette.to_warc_gz()] {
        let imported = Import::new().read(&export).unwrap();
        assert_eq!(imported.score().unwrap(), cassette.score().unwrap());
        assert_eq!(imported, cassette);
    }
}

#[test]
fn a_browser_stands_for_the_scanner_and_never_for_a_crawler() {
    let cassette = import(&[home()]);
    assert!(cassette.answer(&key(Agent::Scanner, "/")).is_some());
    assert!(
        cassette
            .answer(&key(Agent::Crawler("GPTBot".to_owned()), "/"))
            .is_none()
    );
}

#[test]
fn status_0_or_minus_1_is_a_failure() {
    for status in [0, -1] {
        assert!(
            response(
                &import(&[home(), entry("/a", json!({"status": status}))]),
                "/a"
            )
            .is_none()
        );
    }
}

#[test]
fn a_number_may_be_text_or_have_a_point() {
    let mut spelled = entry(
        "/",
        json!({"status": 200.0, "bodySize": "12", "content": {"size": "0"}}),
    );
    spelled["timings"] = json!({"wait": "41.6"});
    let cassette = import(&[spelled]);
    let read = response(&cassette, "/").unwrap();
    assert_eq!(
        (read.status, read.wire_size, read.ttfb_ms, read.cut),
        (200, Some(12), Some(42), None)
    );
}

#[test]
fn a_304_with_a_body_is_the_cached_answer() {
    let cassette = import(&[entry(
        "/",
        json!({"status": 304, "content": {"text": HOME}}),
    )]);
    let cached = response(&cassette, "/").unwrap();
    assert_eq!(
        (cached.status, cached.body.bytes(), cached.cut),
        (200, HOME.as_bytes(), None)
    );
}

#[test]
fn a_cached_answer_says_nothing_about_the_server_and_gives_way_to_a_fresh_one() {
    let compression = |cassette: Cassette| {
        let report = cassette.score().unwrap();
        report.ari.check("compression").unwrap().result
    };
    let fresh = compression(import(&[home()]));
    assert_ne!(fresh, State::Inconclusive);
    for (mark, value) in [("_fromCache", "disk"), ("_fetchType", "Memory Cache")] {
        let mut cached = home();
        cached[mark] = json!(value);
        assert_eq!(
            compression(import(std::slice::from_ref(&cached))),
            State::Inconclusive
        );
        assert_eq!(compression(import(&[cached, home()])), fresh);
    }
    let reload = warc_response("", b"HTTP/1.1 304 Not Modified\r\n\r\n");
    let cassette = Import::new().read(&reload).unwrap();
    let read = response(&cassette, "/").unwrap();
    assert_eq!((read.status, read.cut), (200, Some(Cut::NotCaptured)));
}

#[test]
fn a_body_that_is_marked_as_base64_is_read_whatever_it_is() {
    use base64::Engine;
    let packed = base64::engine::general_purpose::STANDARD.encode(gzip(b"tea"));
    for (text, body) in [
        ("dGVhPz8/Pg==", "tea???>"),
        ("dGVhPz8_Pg", "tea???>"),
        ("dGVh\r\n  Pz8/Pg==\n", "tea???>"),
        (&packed, "tea"),
        ("pong", "pong"),
        ("Green tea\nBlack tea", "Green tea\nBlack tea"),
        ("<p>café", "\u{feff}<p>café"),
    ] {
        let media_type = "text/html; charset=iso-8859-1";
        let content =
            json!({"encoding": "base64", "mimeType": media_type, "size": body.len(), "text": text});
        let headers = json!([{"name": "Content-Encoding", "value": "gzip"}]);
        let cassette = import(&[entry(
            "/",
            json!({"status": 200, "headers": headers, "content": content}),
        )]);
        assert_eq!(
            response(&cassette, "/").unwrap().body.bytes(),
            body.as_bytes(),
            "{text}"
        );
    }
}

#[test]
fn bodies_beyond_the_room_in_memory_are_whole_and_scrubbed() {
    let filler = "tea ".repeat(2 << 20);
    let text = |number: usize, token: &str| format!("{number} {filler} {{\"token\": \"{token}\"}}");
    let page = |number| {
        let content = json!({"mimeType": "text/plain", "text": text(number, "tok-4711")});
        entry(
            &format!("/{number}"),
            json!({"status": 200, "content": content}),
        )
    };
    let cassette = import(&Vec::from_iter((0..9).map(page)));
    for number in [0, 8] {
        let body = &response(&cassette, &format!("/{number}")).unwrap().body;
        assert!(body.bytes() == text(number, "REDACTED").as_bytes());
    }
}

#[test]
fn what_another_tool_adds_to_our_export_is_held_to_an_imports_rules() {
    let own = record(SampleSite::brochure());
    let mut export: Value = serde_json::from_slice(&own.to_har()).unwrap();
    let mut added = entry(
        "/me",
        json!({"status": 200, "content": {"text": r#"{"token": "tok-4711"}"#}}),
    );
    let entries = export["log"]["entries"].as_array_mut().unwrap();
    entries.push(added.clone());
    added["request"]["url"] = json!("https://mail.example/inbox");
    entries.push(added);
    let cassette = Import::new().read(export.to_string().as_bytes()).unwrap();
    assert_eq!(cassette.exchanges.len(), own.exchanges.len() + 1);
    assert_eq!(
        response(&cassette, "/me").unwrap().body.bytes(),
        br#"{"token": "REDACTED"}"#
    );
}

#[test]
fn a_body_that_was_not_captured_is_inconclusive() {
    let state = |content: Value| {
        let cassette = import(&[
            home(),
            entry("/llms.txt", json!({"status": 200, "content": content})),
        ]);
        cassette
            .score()
            .unwrap()
            .ari
            .check("llms-txt")
            .unwrap()
            .result
    };
    assert_eq!(
        state(json!({"size": 500, "mimeType": "text/plain"})),
        State::Inconclusive
    );
    let text = include_str!("../../../samples/brochure/llms.txt");
    assert_eq!(
        state(json!({"mimeType": "text/plain", "text": text})),
        State::Pass
    );
}

#[test]
fn the_quirks_of_exporters_are_read() {
    let headers =
        json!([{"name": ":status", "value": "200"}, {"name": " Set-Cookie ", "value": "a=1\nb=2"}]);
    let mut quirky = entry(
        "/",
        json!({"status": "200", "headers": headers, "content": {"text": "SURROGATES"}}),
    );
    quirky["timings"] = json!({});
    quirky["request"]["headers"] = json!([{"name": ":path", "value": "/"}]);
    let text = String::from_utf8(har(&[quirky]))
        .unwrap()
        .replace("SURROGATES", r"\ud83c\udf75 \ud83c \\ud83c");
    let cassette = Import::new()
        .read(format!("\u{feff}{text}").as_bytes())
        .unwrap();
    let read = response(&cassette, "/").unwrap();
    assert_eq!(
        read.headers.iter().collect::<Vec<_>>(),
        [("set-cookie", "a=REDACTED"), ("set-cookie", "b=REDACTED")]
    );
    assert_eq!(
        (read.ttfb_ms, read.body.bytes()),
        (None, "🍵 \u{fffd} \\ud83c".as_bytes())
    );
    assert!(
        cassette
            .exchanges
            .values()
            .all(|exchange| exchange.request_headers.is_empty())
    );
}

#[test]
fn text_is_marked_as_utf8_where_the_page_declares_another_charset() {
    for (kind, text, is_marked) in [
        ("text/html; charset=iso-8859-1", "café", true),
        ("text/html", "<meta charset=\"windows-1252\">café", true),
        ("text/html", "<meta charset=\"UTF-8\">café", false),
    ] {
        let cassette = import(&[entry(
            "/",
            json!({"status": 200, "content": {"mimeType": kind, "text": text}}),
        )]);
        assert_eq!(
            response(&cassette, "/")
                .unwrap()
                .body
                .bytes()
                .starts_with(b"\xef\xbb\xbf"),
            is_marked,
            "{text}"
        );
    }
}

#[test]
fn a_body_file_must_be_inside_the_folder() {
    let root = tempfile::tempdir().unwrap();
    let (folder, outside) = (root.path().join("capture"), root.path().join("outside.txt"));
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(&outside, "private").unwrap();
    std::fs::write(folder.join("home.html"), HOME).unwrap();
    let files = [
        ("/", "home.html"),
        ("/up", "../outside.txt"),
        ("/absolute", outside.to_str().unwrap()),
    ];
    let entries =
        files.map(|(path, file)| entry(path, json!({"status": 200, "content": {"_file": file}})));
    std::fs::write(folder.join("site.har"), har(&entries)).unwrap();
    let (cassette, _) = Import::new().open(folder.join("site.har")).unwrap();
    assert_eq!(
        response(&cassette, "/").unwrap().body.bytes(),
        HOME.as_bytes()
    );
    for path in ["/up", "/absolute"] {
        assert_eq!(
            response(&cassette, path).unwrap().cut,
            Some(Cut::NotCaptured)
        );
    }
}

#[test]
fn a_redirect_back_to_the_same_url_is_a_second_visit() {
    let hop = |from, to| entry(from, json!({"status": 302, "redirectURL": to}));
    let cassette = import(&[hop("/", "/set"), hop("/set", "/"), home()]);
    let second = cassette
        .exchanges
        .get(&Key {
            visit: 1,
            ..key(Agent::Browser, "/")
        })
        .unwrap();
    assert_eq!(second.response().unwrap().status, 200);
}

#[test]
fn an_import_is_redacted() {
    let secrets = [
        "tok-4711-bearer",
        "c00kie-4711",
        "query-4711",
        "Ann Example",
        "form-4711",
    ];
    let mut signed_in = entry(
        "/?token=query-4711",
        json!({"status": 200, "content": {"text": secrets[..4].join(" ")}}),
    );
    signed_in["request"]["headers"] =
        json!([{"name": "Authorization", "value": "Bearer tok-4711-bearer"}]);
    signed_in["request"]["cookies"] = json!([{"name": "session", "value": "c00kie-4711"}]);
    signed_in["request"]["postData"] = json!({"text": "password=form-4711"});
    let export = Import::new()
        .redact("Ann Example")
        .read(&har(&[signed_in]))
        .unwrap()
        .to_har();
    let export = String::from_utf8(export).unwrap();
    assert_eq!(
        secrets.iter().find(|secret| export.contains(**secret)),
        None
    );
}

#[test]
fn a_warc_body_is_unchunked_and_decoded() {
    let packed = gzip(HOME.as_bytes());
    let head = format!(
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n\r\n{:x}\r\n",
        packed.len()
    );
    let file = warc_response("", &[head.as_bytes(), &packed, b"\r\n0\r\n\r\n"].concat());
    assert_eq!(
        response(&Import::new().read(&file).unwrap(), "/")
            .unwrap()
            .body
            .bytes(),
        HOME.as_bytes()
    );
    let truncated = warc_response(
        "WARC-Truncated: length\r\n",
        b"HTTP/1.1 200 OK\r\n\r\n<html>",
    );
    assert!(
        response(&Import::new().read(&truncated).unwrap(), "/")
            .unwrap()
            .cut
            .is_some()
    );
}

#[test]
fn a_revisit_has_its_originals_body_or_none_and_a_resource_is_a_200() {
    let (digest, ok) = ("WARC-Payload-Digest: sha1:A\r\n", "HTTP/1.1 200 OK\r\n\r\n");
    let records = [
        warc_response(digest, [ok, HOME].concat().as_bytes()),
        warc_record("revisit", "/same", digest, ok.as_bytes()),
        warc_record(
            "revisit",
            "/elsewhere",
            "WARC-Payload-Digest: sha1:B\r\n",
            ok.as_bytes(),
        ),
        warc_record(
            "resource",
            "/llms.txt",
            "Content-Type: text/plain\r\n",
            b"# Tea",
        ),
    ];
    let cassette = Import::new().read(&records.concat()).unwrap();
    let read = ["/same", "/elsewhere", "/llms.txt"].map(|path| response(&cassette, path).unwrap());
    let expected = [
        (200, HOME.len(), None),
        (200, 0, Some(Cut::NotCaptured)),
        (200, 5, None),
    ];
    assert_eq!(
        read.map(|response| (response.status, response.body.len(), response.cut)),
        expected
    );
}

#[test]
fn a_given_url_is_home_in_our_own_export_too() {
    let export = import(&[home()]).to_har();
    assert_eq!(
        Import::new()
            .url("https://tea.example/a")
            .read(&export)
            .unwrap()
            .url(),
        "https://tea.example/a"
    );
}

#[test]
fn a_file_that_cannot_be_imported_says_why() {
    let warc = warc_response("", b"HTTP/1.1 200 OK\r\n\r\n<html>");
    let cases: [(&[u8], &str); 6] = [
        (b"", "neither WARC nor"),
        (b"[]", "no log.entries"),
        (&har(&[]), "no HTTP exchange"),
        (b"PK\x03\x04", "unzip"),
        (&gzip(&warc)[..20], "gzip"),
        (&warc[..warc.len() - 8], "cut or malformed"),
    ];
    for (file, words) in cases {
        let error = Import::new().read(file).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

/// Each file of a corpus folder, with what is expected of it.
fn corpus(name: &str) -> Vec<(PathBuf, Value)> {
    let folder =
        Path::new(&std::env::var_os("SITETAPE_CORPUS").expect("SITETAPE_CORPUS is set")).join(name);
    let lines = std::fs::read_to_string(folder.join("expected.jsonl")).unwrap();
    let rows = lines
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let cases: Vec<_> = rows
        .map(|row| (folder.join(row["file"].as_str().unwrap()), row))
        .collect();
    assert!(!cases.is_empty());
    cases
}

fn captured(path: &Path) -> Vec<Exchange> {
    read_capture(&std::fs::read(path).unwrap(), path.parent())
        .unwrap()
        .1
        .exchanges
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn the_har_corpus_is_read() {
    for (path, expected) in corpus("har") {
        let exchanges = captured(&path);
        let statuses = exchanges
            .iter()
            .map(|exchange| exchange.response().map_or(0, |response| response.status));
        let listed = expected["statuses"]
            .as_array()
            .unwrap()
            .iter()
            .map(|status| status.as_u64().unwrap() as u16);
        let listed = listed.map(|status| if status == 304 { 200 } else { status });
        assert_eq!(
            statuses.collect::<Vec<_>>(),
            listed.collect::<Vec<_>>(),
            "{path:?}"
        );
        assert_eq!(
            exchanges[0].key.url.as_str(),
            expected["first_url"],
            "{path:?}"
        );
        // Bodies in files beside the HAR come on top of those that the corpus counts.
        let bodies = exchanges
            .iter()
            .filter_map(Exchange::response)
            .filter(|response| response.body.len() > 0);
        assert!(
            bodies.count() as u64 >= expected["with_body"].as_u64().unwrap(),
            "{path:?}"
        );
        let (cassette, _) = Import::new().open(&path).unwrap();
        assert_eq!(
            Cassette::read(&cassette.to_bytes().unwrap()[..])
                .unwrap()
                .score(),
            cassette.score(),
            "{path:?}"
        );
    }
}

#[test]
#[ignore = "needs SITETAPE_CORPUS"]
fn the_warc_corpus_is_read() {
    for (path, expected) in corpus("warc") {
        let describe = |exchange: &Exchange| {
            let Response { status, body, .. } = exchange.response().unwrap();
            let (url, hash) = (&exchange.key.url, sha256_hex(body.bytes()));
            json!({"url": url, "status": status, "body_bytes": body.len(), "body_sha256": hash})
        };
        // The labels list `response` records alone. In these files a revisit repeats one, and a resource is a 200.
        let (read, listed) = (captured(&path), expected["responses"].as_array().unwrap());
        let read: Vec<Value> = read.iter().map(describe).collect();
        assert_eq!(read[..listed.len()], *listed, "{path:?}");
        let others = &read[listed.len()..];
        match (expected["records"]["revisit"].as_u64(), listed.first()) {
            (Some(count), Some(original)) => {
                assert_eq!(others, vec![original.clone(); count as usize], "{path:?}")
            }
            (_, None) => assert_eq!(
                others.len() as u64,
                expected["records"]["resource"],
                "{path:?}"
            ),
            (None, Some(_)) => assert!(others.is_empty(), "{path:?}"),
        }
        Import::new()
            .open(&path)
            .and_then(|(cassette, _)| cassette.score())
            .unwrap();
    }
}
