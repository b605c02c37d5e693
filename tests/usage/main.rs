//! The product as its users meet it: the commands, the assertions, the mock and the servers.

#[path = "../../samples/support/mod.rs"]
mod support;

mod api;
mod app;
mod check;
mod commands;
mod documented;
mod inspect;
mod judge;
mod layers;
mod library;
#[path = "../../examples/consumer/tests/manual.rs"]
mod manual;
mod read;
mod site_text;
mod snapshots;

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

const SHOP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/cassettes/shop.cassette");
const BAD: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/cassettes/shop-bad-deploy.cassette"
);

fn sitetape(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sitetape"));
    command
        .args(args)
        .env_remove("SITETAPE_UPDATE")
        .env_remove("SITETAPE_TOKEN")
        .env("NO_COLOR", "1");
    command
}

/// The exit code, standard output and standard error.
fn run(command: &mut Command) -> (i32, String, String) {
    let output = command.output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn run_in(folder: &Path, args: &[&str]) -> (i32, String, String) {
    run(sitetape(args).current_dir(folder))
}

/// A command that serves until it is dropped.
struct Running {
    child: Child,
    url: String,
}

impl Running {
    fn start(args: &[&str]) -> Self {
        let mut child = sitetape(args).stdout(Stdio::piped()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        Self { child, url }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

/// The status and the whole reply. The status is 0 if nothing came.
fn get(base: &str, path: &str, headers: &str) -> (u16, String) {
    let address = base.trim_start_matches("http://");
    let mut stream = std::net::TcpStream::connect(address).unwrap();
    let host = if headers.starts_with("Host:") {
        String::new()
    } else {
        format!("Host: {address}\r\n")
    };
    let patience = if headers.contains("X-Impatient") {
        300
    } else {
        60_000
    };
    stream
        .set_read_timeout(Some(std::time::Duration::from_millis(patience)))
        .unwrap();
    stream
        .write_all(
            format!("GET {path} HTTP/1.1\r\n{host}Connection: close\r\n{headers}\r\n").as_bytes(),
        )
        .unwrap();
    let mut reply = String::new();
    let _ = stream.read_to_string(&mut reply);
    (
        reply.get(9..12).map_or(0, |status| status.parse().unwrap()),
        reply,
    )
}
