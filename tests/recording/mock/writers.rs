//! Several commands that write one cassette at once.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use sitetape::Cassette;
use tempfile::TempDir;

use super::client::Client;
use crate::inspect::unpacked;
use crate::support::{Reply, SampleSite, Server};

const FILE: &str = "site.cassette";

fn sitetape(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sitetape"));
    command.args(args).current_dir(folder);
    command
}

fn run(folder: &Path, args: &[&str]) {
    let output = sitetape(folder, args).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

fn record(folder: &Path, site: &Server, label: &str) {
    let flags = ["--journey", "--pages", "0", "--label", label, "-o", FILE];
    run(folder, &[&["record", &site.url()], &flags[..]].concat());
}

fn recorded(site: &Server) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    record(folder.path(), site, "first");
    folder
}

fn stored(folder: &TempDir) -> Cassette {
    Cassette::open(folder.path().join(FILE)).unwrap()
}

/// `serve --record-missing`.
struct Serving {
    child: Child,
    client: Client,
}

impl Serving {
    fn start(folder: &TempDir) -> Self {
        let mut command = sitetape(folder.path(), &["serve", FILE, "--record-missing"]);
        let command = command.stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let client = Client::of(&lines.next().unwrap().unwrap());
        Self { child, client }
    }
}

impl Drop for Serving {
    /// A signal that it can catch, so that it saves what it has gathered.
    fn drop(&mut self) {
        let id = self.child.id().to_string();
        let _ = Command::new("sh").args(["-c", "kill $0", &id]).status();
        let _ = self.child.wait();
    }
}

#[test]
fn two_mocks_and_two_verdicts_lose_nothing_and_leave_no_litter() {
    let site = SampleSite::shop().serve();
    let folder = recorded(&site);
    let paths = |name: &str| Vec::from_iter((0..10).map(|number| format!("/{name}-{number}")));
    let mocks = [Serving::start(&folder), Serving::start(&folder)];
    std::thread::scope(|scope| {
        for (mut mock, persona) in mocks.into_iter().zip(["browser", "assistant"]) {
            scope.spawn(move || {
                for path in paths(persona) {
                    assert_eq!(mock.client.get(&path).status, 404);
                }
            });
            let folder = folder.path();
            scope.spawn(move || {
                let reason = format!("--reason=the {persona} erred");
                run(
                    folder,
                    &["verdict", FILE, "partial", "--persona", persona, &reason],
                );
            });
        }
    });
    let text = unpacked(&stored(&folder));
    for persona in ["browser", "assistant"] {
        assert!(text.contains(&format!("the {persona} erred")));
        for path in paths(persona) {
            assert!(text.contains(&path), "{path}");
        }
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_new_recording_stays_while_a_mock_of_the_old_one_runs() {
    let site = SampleSite::shop().serve();
    let folder = recorded(&site);
    let mut mock = Serving::start(&folder);
    record(folder.path(), &site, "second");
    assert_eq!(mock.client.get("/favicon.ico").status, 404);
    drop(mock);
    assert_eq!(stored(&folder).label(), Some("second"));
    assert!(unpacked(&stored(&folder)).contains("/favicon.ico"));
}

#[test]
fn a_file_that_became_something_else_is_left_alone() {
    let site = SampleSite::shop().serve();
    let folder = recorded(&site);
    let path = folder.path().join(FILE);
    let original = std::fs::read(&path).unwrap();
    for other in [
        std::fs::read(super::SHOP).unwrap(),
        b"<<<<<<< HEAD".to_vec(),
    ] {
        std::fs::write(&path, &original).unwrap();
        let mut mock = Serving::start(&folder);
        std::fs::write(&path, &other).unwrap();
        assert_eq!(mock.client.get("/favicon.ico").status, 404);
        drop(mock);
        assert!(std::fs::read(&path).unwrap() == other);
    }
}

#[test]
fn a_passing_error_is_not_kept() {
    let is_down = Arc::new(AtomicBool::new(true));
    let in_site = Arc::clone(&is_down);
    let site = SampleSite::shop().rule(move |request, reply| {
        match request.path().strip_prefix("/status-") {
            Some(status) if in_site.load(Ordering::SeqCst) => {
                Reply::html(status.parse().unwrap(), "")
            }
            Some(_) => Reply::html(200, "Back again"),
            None => reply,
        }
    });
    let site = site.serve();
    let folder = recorded(&site);
    let mut mock = Serving::start(&folder);
    let paths = ["/status-502", "/status-500", "/status-408"];
    assert!(paths.iter().all(|path| mock.client.get(path).is_miss()));
    assert!(!unpacked(&stored(&folder)).contains("/status-"));
    is_down.store(false, Ordering::SeqCst);
    assert!(
        paths
            .iter()
            .all(|path| mock.client.get(path).has("Back again"))
    );
}

#[test]
fn an_update_does_not_overwrite_what_was_written_while_it_recorded() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(FILE);
    let meanwhile = Arc::new(OnceLock::<Cassette>::new());
    let in_site = Arc::clone(&meanwhile);
    let site = SampleSite::shop().rule(move |request, reply| match in_site.get() {
        Some(other) if request.path() == "/llms-full.txt" => {
            other.save(&path).unwrap();
            Reply::html(404, "Gone")
        }
        _ => reply,
    });
    let site = site.serve();
    record(folder.path(), &site, "other");
    let other = stored(&folder);
    record(folder.path(), &site, "first");
    meanwhile.set(other).unwrap();
    let args = ["check", &site.url(), "--baseline", FILE, "--update"];
    let output = sitetape(folder.path(), &args).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(2) && said.contains("meanwhile"),
        "{output:?}"
    );
    assert_eq!(stored(&folder).label(), Some("other"));
}
