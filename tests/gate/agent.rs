//! A coding agent at work over MCP.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use crate::project::{Deployment, NOINDEX, Project};
use crate::support::Reply;

struct Session {
    server: Child,
    messages: Lines<BufReader<ChildStdout>>,
}

impl Session {
    fn start(project: &Project) -> Self {
        let mut command = project.command("", &["mcp", "--allow-private"]);
        let mut server = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let messages = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut session = Self { server, messages };
        let client = json!({"name": "test", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        session.send(json!({"id": 0, "method": "initialize", "params": hello}));
        session.next();
        session
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn next(&mut self) -> Value {
        serde_json::from_str(&self.messages.next().unwrap().unwrap()).unwrap()
    }

    /// The tool's result, or the text of its error.
    fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.send(json!({"id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}));
        let mut reply = self.next();
        match reply["result"]["structuredContent"].take() {
            Value::Null => json!(reply.to_string()),
            result => result,
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        self.server.wait().unwrap();
    }
}

#[test]
fn an_agent_checks_reads_mends_and_checks_again() {
    let project = Project::in_repository("");
    let file = "site/docs/page-1/index.html";
    project.append(file, NOINDEX);
    let mut agent = Session::start(&project);

    let red = agent.call("check", json!({}));
    assert_eq!(red["result"], "failed", "{red}");
    assert_eq!(
        red["moves"][0]["causes"][0]["source"],
        json!({"file": file, "line": 3})
    );
    let page = agent.call(
        "read_page",
        json!({"path": red["cassette"], "page": "/docs/page-1/"}),
    );
    assert!(
        page["markdown"].as_str().unwrap().contains("How we brew"),
        "{page}"
    );

    project.sh("git checkout site");
    assert_eq!(
        agent.call("check", json!({"folder": "dist"}))["result"],
        "passed"
    );

    let scan = agent.call(
        "scan_site",
        json!({"folder": "dist", "as": "https://tea.example"}),
    );
    assert_eq!(
        [&scan["url"], &scan["site"]["recorded"]],
        [&json!("https://tea.example"), &json!(7)]
    );
    project.sh("cp -r dist other; rm -r other/docs/page-2");
    let other = agent.call(
        "check",
        json!({"folder": "other", "baseline": scan["cassette"]}),
    );
    assert_eq!(other["result"], "failed", "{other}");
}

#[test]
fn an_agent_runs_only_the_configured_command_and_stays_in_the_project() {
    let project = Project::in_repository("");
    let mut agent = Session::start(&project);
    let mut refusal = |tool, arguments| agent.call(tool, arguments).as_str().unwrap().to_owned();
    assert!(refusal("check", json!({"start": "touch ran"})).contains("unknown field"));
    assert!(refusal("check", json!({"base": "--output=ran"})).contains("has no --output=ran"));
    for tool in ["check", "scan_site"] {
        assert!(refusal(tool, json!({"folder": ".."})).contains("outside the project"));
    }
    project.write(
        "sitetape.toml",
        "[sites.site]\nurl = './dist'\nstart = 'touch ran'",
    );
    assert!(refusal("check", json!({})).contains("restart"));
    assert!(!project.path("ran").exists());
}

#[test]
fn a_scan_tells_its_progress_and_stops_when_it_is_cancelled() {
    let project = Project::new();
    let site = Deployment::new();
    let requests = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&requests);
    site.answer(move |_, _| {
        let number = counter.fetch_add(1, Ordering::Relaxed);
        std::thread::sleep(Duration::from_millis(20));
        Reply::html(200, format!("<title>Tea</title><p>Leaf {number}</p><a href='/a{number}'>More</a><a href='/b{number}'>More</a>"))
    });
    let mut agent = Session::start(&project);
    let arguments = json!({"url": site.server.url(), "pages": "all"});
    let call =
        json!({"name": "scan_site", "arguments": arguments, "_meta": {"progressToken": "scan"}});
    agent.send(json!({"id": 1, "method": "tools/call", "params": call}));
    let [first, second] = [agent.next(), agent.next()].map(|note| note["params"].clone());
    assert_eq!(second["progressToken"], "scan");
    assert!(second["progress"].as_f64() > first["progress"].as_f64());

    agent.send(json!({"method": "notifications/cancelled", "params": {"requestId": 1}}));
    let falls_silent = (0..20).any(|_| {
        let before = requests.load(Ordering::Relaxed);
        std::thread::sleep(Duration::from_millis(500));
        requests.load(Ordering::Relaxed) == before
    });
    assert!(falls_silent && !project.path("cassettes").exists());
}
