//! The manual as a reader follows it: its commands run, and its links lead somewhere.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use regex::Regex;
use serde_json::json;

use super::support::{Reply, SampleSite, Server};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The reader's project, with each file that an example takes for granted. Its `npm` builds and serves a site.
const PROJECT: &str = r#"
mkdir bin site public cassettes releases
printf '#!/bin/sh\ncase $1 in run) rm -rf dist; cp -r site dist;; start) exec sitetape serve shop.cassette --port $PORT;; esac\n' > bin/npm
chmod +x bin/npm
echo '<!doctype html><html lang=en><title>Leafwright tea</title><h1>Tea</h1><p>We sell loose leaves.</p>' > site/index.html
echo '# Tea' > public/llms.txt
cp "$ROOT"/cassettes/*.cassette cassettes
for name in shop new cassettes/site.baseline; do cp cassettes/shop.cassette $name.cassette; done
echo dist > .gitignore
git init -qb main; git add -A; git -c user.name=Test -c user.email=test@tea.example commit -qm Site
printf '[sites.shop]\nurl = "dist"\nstart = "npm run build"\nbase = "main"\ncassette = "own.cassette"\nassert.min-ari = 1\n' > sitetape.toml
sitetape check
"#;

fn pages() -> Vec<PathBuf> {
    let docs = Path::new(ROOT).join("docs").read_dir().unwrap();
    let paths = docs.map(|entry| entry.unwrap().path());
    let pages = paths.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    pages
        .chain(["README.md", "CHANGELOG.md"].map(|name| Path::new(ROOT).join(name)))
        .collect()
}

/// The lines of its shell blocks that run sitetape.
fn commands(page: &str) -> Vec<&str> {
    let blocks = page.split("```").skip(1).step_by(2);
    let lines = blocks.flat_map(|block| match block.split_once('\n') {
        Some(("sh", text)) => Vec::from_iter(text.lines()),
        Some(("console", text)) => {
            Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix("$ ")))
        }
        _ => Vec::new(),
    });
    lines
        .filter(|line| line.starts_with("sitetape ") || line.contains("| sitetape "))
        .collect()
}

fn follow(page: &Path, shop: &str, model: &str) {
    let text = fs::read_to_string(page).unwrap();
    let commands = commands(&text);
    let folder = tempfile::tempdir().unwrap();
    let port = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let binary = Path::new(env!("CARGO_BIN_EXE_sitetape")).parent().unwrap();
    let path = format!(
        "{}/bin:{}:{}",
        folder.path().display(),
        binary.display(),
        std::env::var("PATH").unwrap()
    );
    let shell = |script: &str| {
        let mut shell = Command::new("sh");
        shell
            .args(["-ec", script])
            .current_dir(&folder)
            .env("PATH", &path)
            .env("ROOT", ROOT)
            .env("PORT", port.to_string());
        shell
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    if !commands.is_empty() {
        let made = shell(PROJECT).wait_with_output().unwrap();
        assert!(made.status.success(), "{made:?}");
    }
    // Every address that would be asked becomes one on loopback.
    let target = Regex::new(r"^(sitetape (?:record|check)) (?:https?://|[\w-]+\.\w)\S*").unwrap();
    for command in commands {
        let line = (target.replace(command, format!("$1 {shop}")))
            .replace("localhost:3000", &format!("127.0.0.1:{port}"))
            .replace("http://127.0.0.1:8080/v1", model)
            .replace("--port 8100", "--port 0");
        match line.split(' ').nth(1).unwrap() {
            "serve" | "api" => {
                let mut server = shell(&format!("exec {line}"));
                let first = BufReader::new(server.stdout.take().unwrap()).lines().next();
                server.kill().and_then(|()| server.wait()).unwrap();
                assert!(
                    first.is_some_and(|url| url.unwrap().starts_with("http://")),
                    "{command}"
                );
            }
            name => {
                if name == "init" {
                    fs::remove_file(folder.path().join("sitetape.toml")).unwrap();
                }
                let mut running = shell(&line);
                if name == "mcp" {
                    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
                    let request =
                        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello});
                    writeln!(running.stdin.as_mut().unwrap(), "{request}").unwrap();
                }
                let done = running.wait_with_output().unwrap();
                let said = String::from_utf8_lossy(&done.stderr);
                assert!(
                    matches!(done.status.code(), Some(0 | 1)),
                    "{}: {command}\n{said}",
                    page.display()
                );
            }
        }
    }
}

#[test]
fn every_command_of_the_manual_does_its_job() {
    let shop = SampleSite::shop().serve();
    let model = Server::start(|_| {
        let message = json!({"content": r#"{"verdict": "achieved", "reason": "It got there."}"#});
        Reply::new(
            200,
            "application/json",
            json!({"choices": [{"message": message}]}).to_string(),
        )
    });
    for page in pages() {
        follow(&page, &shop.url(), &model.url());
    }
}

#[test]
fn every_link_of_the_manual_leads_to_a_file_and_its_heading() {
    let code = Regex::new(r"(?s)```.*?```|`[^`\n]*`").unwrap();
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    let anchor = |heading: &str| {
        let words = heading
            .trim_start_matches(['#', ' '])
            .to_lowercase()
            .replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    let mut dead = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        for found in link.captures_iter(&code.replace_all(&text, "")) {
            let file = if found[1].is_empty() {
                page.clone()
            } else {
                page.with_file_name(&found[1])
            };
            let has_heading = |fragment: regex::Match<'_>| {
                let target = fs::read_to_string(&file).unwrap();
                target
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == fragment.as_str())
            };
            if !file.exists() || !found.get(2).is_none_or(has_heading) {
                dead.push(format!("{}: {}", page.display(), &found[0]));
            }
        }
    }
    assert_eq!(dead, [""; 0]);
}
