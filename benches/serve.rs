//! `cargo bench --bench serve`: how `sitetape serve` bears a long run, and a large cassette. It needs Linux.
//!
//! It fails if memory grows, or if the large cassette is served at less than half the small one's rate.
//! `SITETAPE` names another binary to measure.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

const REQUESTS: usize = 100_000;
const WARM_UP: usize = 10_000;
const CLIENTS: usize = 4;
/// Keeping even 100 bytes of each request would be more.
const MAX_GROWTH_MIB: f64 = 8.0;

fn sitetape() -> Command {
    let binary = env::var_os("SITETAPE");
    Command::new(binary.unwrap_or_else(|| env!("CARGO_BIN_EXE_sitetape").into()))
}

/// Records a built site whose pages have 20 kB each.
fn record(pages: usize) -> PathBuf {
    let site = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("serve-{pages}"));
    fs::create_dir_all(site.join("docs")).unwrap();
    let page = |title: &str, body: &str| {
        format!(
            "<!doctype html><html lang=en><title>{title}</title><main><h1>{title}</h1>{body}</main>"
        )
    };
    let mut links = String::new();
    for number in 0..pages {
        let lines = (0..400).map(|line| {
            format!(
                "<p>Step {} of steeping takes a while to do.</p>\n",
                number * line
            )
        });
        let text = page(&format!("Tea {number}"), &lines.collect::<String>());
        fs::write(site.join(format!("docs/{number}.html")), text).unwrap();
        links += &format!("<url><loc>https://tea.example/docs/{number}.html</loc></url>");
    }
    let sitemap =
        format!("<urlset xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'>{links}</urlset>");
    fs::write(site.join("sitemap.xml"), sitemap).unwrap();
    fs::write(
        site.join("index.html"),
        page("Tea", "<a href=/docs/0.html>Docs</a>"),
    )
    .unwrap();
    let cassette = site.with_extension("cassette");
    let mut command = sitetape();
    command
        .arg("record")
        .arg(&site)
        .args(["--as", "https://tea.example", "-o"])
        .arg(&cassette);
    assert!(command.stdout(Stdio::null()).status().unwrap().success());
    fs::remove_dir_all(site).unwrap();
    cassette
}

/// Asks for each of these pages over one connection.
fn ask(address: &str, pages: impl Iterator<Item = usize>) {
    let mut stream = BufReader::new(TcpStream::connect(address).unwrap());
    for page in pages {
        let request = format!(
            "GET /docs/{page}.html HTTP/1.1\r\nhost: {address}\r\nuser-agent: bench\r\n\r\n"
        );
        stream.get_mut().write_all(request.as_bytes()).unwrap();
        let lines = stream.by_ref().lines().map(Result::unwrap);
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        assert_eq!(head[0], "HTTP/1.1 200 OK");
        let length = head
            .iter()
            .find_map(|line| line.strip_prefix("content-length: "));
        stream
            .read_exact(&mut vec![0; length.unwrap().parse().unwrap()])
            .unwrap();
    }
}

fn load(address: &str, pages: usize, requests: usize) {
    std::thread::scope(|scope| {
        for client in 0..CLIENTS {
            // A prime step visits every page, in no order that a cache would like.
            let turns = (client..requests).step_by(CLIENTS);
            scope.spawn(move || ask(address, turns.map(|turn| turn * 7919 % pages)));
        }
    });
}

/// The process's resident MiB, and the seconds of CPU that it has used.
fn usage(process: u32) -> (f64, f64) {
    let read = |name: &str| fs::read_to_string(format!("/proc/{process}/{name}")).unwrap();
    let status = read("status");
    let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    let kib: f64 = resident
        .unwrap()
        .trim_end_matches("kB")
        .trim()
        .parse()
        .unwrap();
    let stat = read("stat");
    let times = stat
        .rsplit(") ")
        .next()
        .unwrap()
        .split(' ')
        .skip(11)
        .take(2);
    let ticks: f64 = times.map(|ticks| ticks.parse::<f64>().unwrap()).sum();
    (kib / 1024.0, ticks / 100.0)
}

/// The requests for each second of the server's CPU, and the MiB that its memory grew by.
fn measure(pages: usize) -> (f64, f64) {
    let mut command = sitetape();
    command
        .arg("serve")
        .arg(record(pages))
        .stdout(Stdio::piped());
    let mut server = command.spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let url = lines.next().unwrap().unwrap();
    let address = url.trim_start_matches("http://");

    load(address, pages, WARM_UP);
    let ((memory_before, cpu_before), started) = (usage(server.id()), Instant::now());
    load(address, pages, REQUESTS);
    let ((memory, cpu), seconds) = (usage(server.id()), started.elapsed().as_secs_f64());
    let _ = (server.kill(), server.wait());

    let rate = REQUESTS as f64 / (cpu - cpu_before);
    println!(
        "{pages:>6} pages: {rate:6.0} requests a second of CPU, {:6.0} on the clock, {memory_before:.1} → {memory:.1} MiB",
        REQUESTS as f64 / seconds
    );
    (rate, memory - memory_before)
}

fn main() {
    let [(small_rate, small_growth), (large_rate, large_growth)] = [10, 10_000].map(measure);
    assert!(
        small_growth.max(large_growth) < MAX_GROWTH_MIB,
        "memory grows"
    );
    assert!(large_rate >= small_rate / 2.0, "a large cassette is slow");
}
