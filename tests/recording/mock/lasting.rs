//! `sitetape serve` over a long run, and at its end.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use super::SHOP;
use super::client::Client;

struct Served {
    child: Child,
    url: String,
}

impl Served {
    fn start(max_open_files: u32, flags: &[&str]) -> Self {
        let mut child = Command::new("bash")
            .args([
                "-c",
                &format!("ulimit -n {max_open_files} && exec \"$@\""),
                "bash",
            ])
            .args([env!("CARGO_BIN_EXE_sitetape"), "serve", SHOP])
            .args(flags)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let url = lines.next().unwrap().unwrap();
        Self { child, url }
    }

    fn connect(&self) -> std::io::Result<TcpStream> {
        TcpStream::connect(self.url.trim_start_matches("http://"))
    }

    fn resident_kib(&self) -> usize {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let size = status
            .lines()
            .find_map(|line| line.strip_prefix("RssAnon:"));
        size.unwrap().trim_end_matches("kB").trim().parse().unwrap()
    }

    /// Its standard error, once a SIGTERM has ended it in good order.
    fn stop(mut self) -> String {
        let id = self.child.id().to_string();
        Command::new("bash")
            .args(["-c", "kill $0", &id])
            .status()
            .unwrap();
        let mut log = String::new();
        self.child
            .stderr
            .take()
            .unwrap()
            .read_to_string(&mut log)
            .unwrap();
        assert!(self.child.wait().unwrap().success(), "{log}");
        log
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

#[test]
fn each_miss_is_logged_and_summed_up_at_the_end() {
    let served = Served::start(256, &["--strict", "--miss-status", "404"]);
    let mut crawler = Client::of(&served.url).with("user-agent: GPTBot");
    assert_eq!(
        ["/", "/about", "/x", "/x"].map(|path| crawler.get(path).status),
        [200, 404, 404, 404]
    );
    assert_eq!(
        served.stop(),
        "miss: GET /about (crawler:GPTBot): a strict mock gives no stand-in\n\
         miss: GET /x (crawler:GPTBot)\n\
         miss: GET /x (crawler:GPTBot)\n\
         3 misses:\n     2 × GET /x (crawler:GPTBot)\n     1 × GET /about (crawler:GPTBot)\n"
    );
}

#[test]
fn it_accepts_again_after_running_out_of_descriptors() {
    let served = Served::start(48, &[]);
    let mut crowd = Vec::from_iter((0..100).filter_map(|_| served.connect().ok()));
    // The first of them is closed when the server gives up.
    let _ = crowd[0].read(&mut [0]);
    drop(crowd);
    let is_served = (0..600).any(|_| {
        std::thread::sleep(Duration::from_millis(50));
        Client::of(&served.url).get("/about").status == 200
    });
    assert!(is_served);
    assert!(served.stop().contains("raise the limit on open files"));
}

/// Each request is large, so that few are needed to show whether they are kept.
#[test]
fn requests_are_not_kept_and_each_is_answered() {
    let served = Served::start(256, &[]);
    let padding = "x".repeat(100_000);
    let request =
        format!("HEAD /robots.txt HTTP/1.1\r\nhost: mock\r\nx-padding: {padding}\r\n\r\n");
    let ask = |times| {
        let mut stream = BufReader::new(served.connect().unwrap());
        for _ in 0..times {
            stream.get_mut().write_all(request.as_bytes()).unwrap();
            let lines = stream.by_ref().lines().map(Result::unwrap);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            assert_eq!(head[0], "HTTP/1.1 200 OK");
        }
    };
    ask(100);
    let before = served.resident_kib();
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| ask(250)))));
    let growth = served.resident_kib().saturating_sub(before);
    assert!(
        growth < 30_000,
        "100 MB of requests left {growth} KiB behind"
    );
}
