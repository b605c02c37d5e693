//! A team's repository, in which the real binary runs.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex};

use crate::support::{Reply, Request, SampleSite, Server};

pub const BASELINE: &str = "cassettes/site.baseline.cassette";
pub const NOINDEX: &str = "<meta name=robots content=noindex>";
const PAGES: usize = 6;

pub struct Project(tempfile::TempDir);

impl Project {
    pub fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        fs::create_dir(project.path(".git")).unwrap();
        project
    }

    /// After `init dist`, for a build of `https://tea.example/`.
    pub fn of_folder() -> Self {
        let project = Self::new();
        project.build("dist", "https://tea.example", "/");
        project.expect(0, "init dist");
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn append(&self, name: &str, text: &str) {
        self.write(name, [self.read(name), text.into()].concat());
    }

    /// Writes a small site that is published at `base`. With no origin, it has no canonical links.
    pub fn build(&self, folder: &str, origin: &str, base: &str) {
        let paths = (0..PAGES).map(|number| format!("docs/page-{number}/"));
        let paths: Vec<String> = paths.chain([String::new()]).collect();
        let link = |path: &String| format!("<a href='{base}{path}'>Read {path}</a>");
        let menu: String = paths.iter().map(link).collect();
        for path in &paths {
            let canonical = match origin {
                "" => String::new(),
                _ => format!("<link rel=canonical href='{origin}{base}{path}'>"),
            };
            let page = format!(
                "<!doctype html><html lang=en><title>Leafwright tea: {path}</title>{canonical}\n\
                 <nav>{menu}</nav><main><h1>About {path}</h1><p>How we brew {path} leaves.</p></main>\n"
            );
            self.write(&format!("{folder}/{path}index.html"), page);
        }
    }

    pub fn command(&self, folder: &str, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sitetape"));
        (command.args(args).current_dir(self.path(folder))).env_remove("SITETAPE_UPDATE");
        command
    }

    /// Runs a command that must end with this code, and gives all that it printed.
    #[track_caller]
    pub fn expect(&self, code: i32, args: &str) -> String {
        self.expect_in("", code, &Vec::from_iter(args.split(' ')))
    }

    #[track_caller]
    pub fn json(&self, code: i32, args: &[&str]) -> serde_json::Value {
        let output = self
            .command("", args)
            .args(["--format", "json"])
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(code), "{output:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    #[track_caller]
    pub fn expect_in(&self, folder: &str, code: i32, args: &[&str]) -> String {
        let output = self.command(folder, args).output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "{args:?}: {said}");
        said
    }
}

type Fault = Arc<dyn Fn(&Request, Reply) -> Reply + Send + Sync>;

/// The sample shop at one address, whose answers a test can change.
pub struct Deployment {
    pub server: Server,
    fault: Arc<Mutex<Fault>>,
}

impl Deployment {
    pub fn new() -> Self {
        let fault: Arc<Mutex<Fault>> = Arc::new(Mutex::new(Arc::new(|_, reply| reply)));
        let current = Arc::clone(&fault);
        let site = SampleSite::shop().rule(move |request, reply| {
            let fault = Arc::clone(&current.lock().unwrap());
            fault(request, reply)
        });
        Self {
            server: site.serve(),
            fault,
        }
    }

    pub fn answer(&self, fault: impl Fn(&Request, Reply) -> Reply + Send + Sync + 'static) {
        *self.fault.lock().unwrap() = Arc::new(fault);
    }

    /// After this many more requests, every one gets `reply`.
    pub fn fail_after(&self, requests: usize, failure: Reply) {
        let left = Mutex::new(requests);
        self.answer(move |_, reply| {
            let mut left = left.lock().unwrap();
            match left.checked_sub(1) {
                Some(fewer) => *left = fewer,
                None => return failure.clone(),
            }
            reply
        });
    }

    pub fn ask_for_sign_in(&self) {
        self.answer(|request, _| match request.path() {
            "/login" => Reply::html(
                200,
                "<title>Welcome</title><form><input type=password></form>",
            ),
            _ => Reply::redirect(302, "/login"),
        });
    }
}

/// What a server that has died sends.
pub fn broken_reply() -> Reply {
    Reply::new(99, "", "")
}
