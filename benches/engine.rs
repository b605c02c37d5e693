//! `cargo bench`: load, score, diff, record and a cached report, on the sample shop and on one of real weight.

#[path = "../samples/support/mod.rs"]
mod support;

use std::io::{Read, Write};
use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use sitetape::{Cassette, Recorder};
use support::{Reply, SampleSite};

/// Brings each page to about 430 kB: a large menu and inline data, as real shops have.
fn heavy(site: SampleSite) -> SampleSite {
    let menu: String = (0..400).map(|n| format!("<li class=\"menu__item menu__item--{n}\"><a class=\"link\" href=\"/collections/range-{n}\"><span>Range {n}</span></a></li>\n")).collect();
    let data: String = (0..4000_u64).map(|n| format!("{{\"id\":{},\"handle\":\"range-{}\",\"available\":true,\"tags\":[\"tea\",\"loose\"],\"position\":{n}}},", n * 7919 % 100_003, n % 400)).collect();
    let padding = format!("<footer><ul>{menu}</ul></footer><script>window.data=[{data}]</script></body>");
    site.rule(move |_, reply| match reply.status {
        200 => Reply { body: String::from_utf8_lossy(&reply.body).replace("</body>", &padding).into(), ..reply }
            .header("content-encoding", ""),
        _ => reply,
    })
}

fn record(site: SampleSite) -> Cassette {
    let server = site.named("https://tea.example").serve();
    Recorder::new(server.url()).public_url("https://tea.example").record().unwrap()
}

fn with_twenty_moves() -> SampleSite {
    let edits = [
        ("lang=\"en\"", "lang=\"en_GB\""),
        ("og:image", "og:picture"),
        ("initial-scale=1", "user-scalable=no"),
        ("max-snippet:-1", "nosnippet"),
        ("twitter:card", "twitter:site"),
    ];
    let site = edits.iter().fold(SampleSite::shop(), |site, (old, new)| site.replace("/", old, new));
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
    let site = files.into_iter().fold(site, SampleSite::remove).header("/", "x-robots-tag", "noindex");
    site.replace("/robots.txt", "Sitemap:", "User-agent: OAI-SearchBot\nDisallow: /\nSitemap:").replace(
        "/product-feed.xml",
        "8.50",
        "7.00",
    )
}

fn offline(c: &mut Criterion) {
    for (name, weigh) in [("sample", std::convert::identity as fn(SampleSite) -> SampleSite), ("heavy", heavy)] {
        let [old, new] = [SampleSite::shop(), with_twenty_moves()].map(|site| record(weigh(site)).to_bytes().unwrap());
        // Kept for measuring the whole process.
        std::fs::write(format!("{}/{name}.cassette", env!("CARGO_TARGET_TMPDIR")), &old).unwrap();
        let load = |bytes: &[u8]| Cassette::read(bytes).unwrap();
        assert!(load(&old).diff(&load(&new)).unwrap().moves.len() >= 20);
        c.bench_function(&format!("{name}/load"), |b| b.iter(|| load(&old)));
        c.bench_function(&format!("{name}/score"), |b| b.iter(|| load(&old).score().unwrap()));
        c.bench_function(&format!("{name}/diff"), |b| b.iter(|| load(&old).diff(&load(&new)).unwrap()));
    }
}

fn online(c: &mut Criterion) {
    let slow = SampleSite::shop().rule(|_, reply| Reply { delay: Duration::from_millis(50), ..reply }).serve();
    drop(Recorder::new(slow.url()).record().unwrap());
    println!("a recording makes {} requests", slow.log().len());
    c.bench_function("record at 50 ms", |b| b.iter(|| Recorder::new(slow.url()).record().unwrap()));

    let (folder, runtime) = (tempfile::tempdir().unwrap(), tokio::runtime::Runtime::new().unwrap());
    let (sender, receiver) = std::sync::mpsc::channel();
    runtime.spawn(
        sitetape::Server::new(folder.path())
            .allow_private(true)
            .serve_http(([127, 0, 0, 1], 0).into(), move |address| sender.send(address).unwrap()),
    );
    let address = receiver.recv().unwrap();
    let request = format!("GET /api/scan?url={} HTTP/1.0\r\nHost: {address}\r\n\r\n", slow.url());
    let scan = || {
        let (mut stream, mut reply) = (std::net::TcpStream::connect(address).unwrap(), String::new());
        stream.write_all(request.as_bytes()).and_then(|()| stream.read_to_string(&mut reply)).unwrap();
        assert!(reply.starts_with("HTTP/1.0 200"));
    };
    scan();
    c.bench_function("cached report", |b| b.iter(scan));
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
    targets = offline, online
}
criterion_main!(benches);
