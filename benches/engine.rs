//! `cargo bench --bench engine`: load, parse, score, diff, record and a cached report,
//! on the sample shop and on that shop inside real markup. `SITETAPE_CORPUS` names the public corpus.

mod support;

use std::io::{Read, Write};
use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use sitetape::{Cassette, Recorder, fuzzing};
use support::{Reply, SampleSite, heavy, real, record_sample};

fn with_twenty_moves() -> SampleSite {
    let edits = [
        ("lang=\"en\"", "lang=\"en_GB\""),
        ("og:image", "og:picture"),
        ("initial-scale=1", "user-scalable=no"),
        ("max-snippet:-1", "nosnippet"),
        ("twitter:card", "twitter:site"),
    ];
    let site = edits.iter().fold(SampleSite::shop(), |site, (old, new)| {
        site.replace("/", old, new)
    });
    let files = [
        "/llms-full.txt",
        "/auth.md",
        "/sitemap.md",
        "/AGENTS.md",
        "/.well-known/acp.json",
        "/.well-known/poppy.json",
        "/.well-known/agents.json",
        "/.well-known/agent-card.json",
    ];
    let site =
        files
            .into_iter()
            .fold(site, SampleSite::remove)
            .header("/", "x-robots-tag", "noindex");
    site.replace(
        "/robots.txt",
        "Sitemap:",
        "User-agent: OAI-SearchBot\nDisallow: /\nSitemap:",
    )
    .replace("/product-feed.xml", "8.50", "7.00")
}

fn parse(c: &mut Criterion) {
    let pages = real::pages();
    let mut group = c.benchmark_group("parse");
    for (name, parser) in [
        (
            "the trees of nine real pages",
            fuzzing::html_tree as fn(&[u8]),
        ),
        ("those trees and every fact", fuzzing::html),
    ] {
        let bytes = pages.iter().map(String::len).sum::<usize>();
        group
            .throughput(Throughput::BytesDecimal(bytes as u64))
            .bench_function(name, |b| {
                b.iter(|| pages.iter().for_each(|page| parser(page.as_bytes())))
            });
    }
    let mut bench = |name: &str, parser: fn(&[u8]), bytes: &[u8]| {
        group
            .throughput(Throughput::BytesDecimal(bytes.len() as u64))
            .bench_function(name, |b| b.iter(|| parser(bytes)));
    };
    bench(
        "a sitemap of 5,000 URLs",
        fuzzing::sitemap,
        heavy::sitemap(5_000).as_bytes(),
    );
    bench(
        "a feed of 10,000 items",
        fuzzing::feed,
        heavy::feed(10_000).as_bytes(),
    );
}

fn offline(c: &mut Criterion) {
    for (name, weigh) in [
        (
            "sample",
            std::convert::identity as fn(SampleSite) -> SampleSite,
        ),
        ("real", real::with_real_markup),
    ] {
        let [old, new] = [SampleSite::shop(), with_twenty_moves()]
            .map(|site| record_sample(weigh(site)).to_bytes().unwrap());
        // For timing `sitetape score` as a whole process.
        std::fs::write(
            format!("{}/{name}.cassette", env!("CARGO_TARGET_TMPDIR")),
            &old,
        )
        .unwrap();
        let load = |bytes: &[u8]| Cassette::read(bytes).unwrap();
        assert!(load(&old).diff(&load(&new)).unwrap().moves.len() >= 20);
        c.bench_function(&format!("{name}/load"), |b| b.iter(|| load(&old)));
        c.bench_function(&format!("{name}/score"), |b| {
            b.iter(|| load(&old).score().unwrap())
        });
        c.bench_function(&format!("{name}/diff"), |b| {
            b.iter(|| load(&old).diff(&load(&new)).unwrap())
        });
    }
}

fn online(c: &mut Criterion) {
    let slow = SampleSite::shop()
        .rule(|_, reply| Reply {
            delay: Duration::from_millis(50),
            ..reply
        })
        .serve();
    drop(Recorder::new(slow.url()).record().unwrap());
    println!("a recording makes {} requests", slow.log().len());
    c.bench_function("record at 50 ms", |b| {
        b.iter(|| Recorder::new(slow.url()).record().unwrap())
    });

    let (folder, runtime) = (
        tempfile::tempdir().unwrap(),
        tokio::runtime::Runtime::new().unwrap(),
    );
    let (sender, receiver) = std::sync::mpsc::channel();
    runtime.spawn(
        sitetape::Server::new(folder.path())
            .allow_private(true)
            .serve_http(([127, 0, 0, 1], 0).into(), move |address| {
                sender.send(address).unwrap()
            }),
    );
    let address = receiver.recv().unwrap();
    let request = format!(
        "GET /api/scan?url={} HTTP/1.0\r\nHost: {address}\r\n\r\n",
        slow.url()
    );
    let scan = || {
        let (mut stream, mut reply) = (
            std::net::TcpStream::connect(address).unwrap(),
            String::new(),
        );
        stream
            .write_all(request.as_bytes())
            .and_then(|()| stream.read_to_string(&mut reply))
            .unwrap();
        assert!(reply.starts_with("HTTP/1.0 200"));
    };
    scan();
    c.bench_function("cached report", |b| b.iter(scan));
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
    targets = parse, offline, online
}
criterion_main!(benches);
