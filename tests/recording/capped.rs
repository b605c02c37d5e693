//! The worst that a site or a file can hold, with the command's memory capped at 2 GiB.
//! Only an optimized binary gets through it in time, so `SITETAPE_RELEASE` names one.

use std::io::{self, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

use crate::raw_server::{self, head};
use crate::support::{Request, SampleSite};

const MIB: usize = 1 << 20;

fn capped(folder: &Path, args: &[&str]) -> Output {
    let binary = std::env::var("SITETAPE_RELEASE").expect("SITETAPE_RELEASE is set");
    let script = ["-c", r#"ulimit -v 2097152 && exec "$@""#, "sh", &binary];
    Command::new("sh")
        .args(script)
        .args(args)
        .current_dir(folder)
        .output()
        .unwrap()
}

/// Records the brochure with every answer but home's replaced, and checks that home is still judged.
fn survive(misbehave: impl Fn(&mut TcpStream) -> io::Result<()> + Send + Sync + 'static) {
    let is_bad = |request: &Request| request.path() != "/";
    let url = raw_server::serve_where(SampleSite::brochure(), is_bad, move |_, stream| {
        misbehave(stream)
    });
    let folder = tempfile::tempdir().unwrap();
    let output = capped(
        folder.path(),
        &["record", &url, "-o", "site.cassette", "--format", "json"],
    );
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let checks = report["ari"]["checks"].as_array().unwrap();
    let state = |id: &str| {
        checks.iter().find(|check| check["id"] == id).unwrap()["result"]
            .as_str()
            .unwrap()
    };
    assert_eq!(
        (state("title"), state("sitemap") == "pass"),
        ("pass", false)
    );
}

/// A zstd body that opens with `start`, and goes on with `unit` for so many MiB.
fn packed(
    start: &str,
    unit: &str,
    mebibytes: usize,
) -> impl Fn(&mut TcpStream) -> io::Result<()> + use<> {
    let pack = |text: &str| zstd::encode_all(text.as_bytes(), 1).unwrap();
    let body = [
        pack(start),
        pack(&unit.repeat(MIB / unit.len())).repeat(mebibytes),
    ]
    .concat();
    move |stream| stream.write_all(&[&head(200, "content-encoding: zstd\r\n")[..], &body].concat())
}

#[test]
#[ignore = "needs SITETAPE_RELEASE"]
fn endless_bodies_at_every_path() {
    survive(|stream| {
        stream.write_all(&head(200, ""))?;
        let block = "Tea and more tea.\n".repeat(4096);
        loop {
            stream.write_all(block.as_bytes())?;
        }
    });
}

#[test]
#[ignore = "needs SITETAPE_RELEASE"]
fn bombs_at_every_path() {
    survive(packed("", "a", 10_000));
    let mut file = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    file.write_all(&vec![b'a'; MIB]).unwrap();
    let gzip_file = [head(200, ""), file.finish().unwrap().repeat(60)].concat();
    survive(move |stream| stream.write_all(&gzip_file));
}

#[test]
#[ignore = "needs SITETAPE_RELEASE"]
fn documents_of_tiny_values_at_every_path() {
    survive(packed("[", "[0],", 15));
    survive(packed("<!doctype html>", "<a href=a></a>", 15));
    survive(packed(
        "<rss xmlns:g='http://base.google.com/ns/1.0'>",
        "<item/>",
        30,
    ));
    survive(packed("<urlset>", "<url><loc>a</loc></url>", 25));
    survive(packed("id,price\n", "1,1\n", 15));
    survive(packed("openapi: 3.1.0\na:\n", "- []\n", 15));
}

#[test]
#[ignore = "needs SITETAPE_RELEASE"]
fn a_cassette_or_a_capture_of_tiny_values() {
    let folder = tempfile::tempdir().unwrap();
    let json = format!(r#"{{"format": 1, "log": [{}0]}}"#, "0,".repeat(30 * MIB));
    let (mut archive, mut header) = (tar::Builder::new(Vec::new()), tar::Header::new_ustar());
    header.set_size(json.len() as u64);
    archive
        .append_data(&mut header, "manifest.json", json.as_bytes())
        .unwrap();
    let cassette = zstd::encode_all(&*archive.into_inner().unwrap(), 1).unwrap();
    std::fs::write(folder.path().join("a.cassette"), cassette).unwrap();
    std::fs::write(folder.path().join("a.har"), json).unwrap();
    for args in [
        &["score", "a.cassette"][..],
        &["import", "a.har", "-o", "b.cassette"],
    ] {
        let output = capped(folder.path(), args);
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && error.contains("limit"),
            "{error}"
        );
    }
}
