//! The web app's pages, over a site that changes between scans.

use std::sync::{Arc, RwLock};

use crate::support::pages::{PUBLIC, page, prose};
use crate::support::{Reply, Server};
use crate::{Running, get};

const BROWSER: &str = "Accept: text/html\r\n";

/// The app, and a local build of tea.example whose docs a test can edit.
struct App {
    server: Running,
    site: Server,
    docs_edit: Arc<RwLock<(String, String)>>,
    folder: tempfile::TempDir,
}

impl App {
    fn start() -> Self {
        let docs_edit: Arc<RwLock<(String, String)>> = Arc::default();
        let edit = Arc::clone(&docs_edit);
        let site = Server::start(move |request| {
            let path = request.path();
            let links = (1..=8).map(|number| format!("<a href=/docs/{number}>Guide {number}</a>"));
            let links = if path == "/docs/" {
                links.collect()
            } else {
                String::new()
            };
            if !["/", "/story"].contains(&path) && !path.starts_with("/docs/") {
                return Reply::html(404, "<h1>Not found</h1>");
            }
            let mut reply = page(path, &format!("<p>{}</p>{links}", prose(path)));
            let (old, new) = &*edit.read().unwrap();
            if path == "/docs/8" && !old.is_empty() {
                reply.body = String::from_utf8_lossy(&reply.body)
                    .replace(old, new)
                    .into_bytes();
            }
            reply
        });
        let folder = tempfile::tempdir().unwrap();
        let dir = folder.path().to_str().unwrap();
        let server = Running::start(&["api", "--port", "0", "--allow-private", "--dir", dir]);
        Self {
            server,
            site,
            docs_edit,
            folder,
        }
    }

    fn edit(&self, old: &str, new: &str) {
        *self.docs_edit.write().unwrap() = (old.to_owned(), new.to_owned());
    }

    fn page(&self, address: &str) -> String {
        get(&self.server.url, address, BROWSER).1
    }

    /// The address of the new scan's report.
    fn scan(&self, query: &str) -> String {
        let address = format!("/scan?fresh=1&url={}{query}", self.site.url());
        let reply = get(&self.server.url, &address, "").1;
        let location = reply
            .lines()
            .find_map(|line| line.strip_prefix("location: "));
        location.expect(&reply).trim().to_owned()
    }

    fn history(&self) -> String {
        self.page(&format!("/history/{}.html", self.site.address))
    }

    fn id(&self, report: &str) -> String {
        format!(
            "{}/{}",
            self.site.address,
            report.split_once("at=").unwrap().1
        )
    }
}

#[test]
fn a_local_build_is_recorded_as_the_site_that_it_names() {
    let app = App::start();
    let first = app.page(&app.scan("/&pages=50"));
    assert!(first.contains(&format!("<h1>{PUBLIC}")) && !first.contains("record with --as"));
    app.edit(
        "canonical\" href=\"https://tea",
        "canonical\" href=\"https://staging.tee",
    );
    let report = app.scan("/&pages=50");
    for page in [app.page(&report), app.page("/"), app.history()] {
        assert!(
            page.contains(">Worse<") && page.contains("/docs/8 has no sound canonical"),
            "{page}"
        );
    }
    assert_eq!(get(&app.server.url, "/report/tea.example.json", "").0, 404);
}

#[test]
fn a_scan_is_compared_with_the_last_one_that_had_its_pages() {
    let app = App::start();
    let first = app.scan("/&pages=50");
    let scores_only = app.scan("/&pages=0");
    app.edit("</head>", "<meta name=robots content=noindex></head>");
    let last = app.scan("/&pages=50");
    for page in [
        app.page(&last.replace("/report/", "/diff/")),
        app.page("/"),
        app.history(),
    ] {
        assert!(page.contains("/docs/8 is noindex"), "{page}");
    }
    assert_eq!(app.history().matches("class=\"worse\"").count(), 1);

    let form = app.page(&format!("/compare?new={}", app.id(&first)));
    let (earlier, later) = form.split_once("Later scan").unwrap();
    let selected = |report| format!("value=\"{}\" selected", app.id(report));
    assert!(
        earlier.contains(&selected(&first)) && later.contains(&selected(&scores_only)),
        "{form}"
    );
    let reversed = app.page(&format!(
        "/compare?old={}&new={}",
        app.id(&last),
        app.id(&first)
    ));
    assert!(reversed.contains("<h1>The site got worse"), "{reversed}");
}

#[test]
fn a_path_that_is_not_there_is_an_error_that_stays_on_the_start_page() {
    let app = App::start();
    let (status, reply) = get(
        &app.server.url,
        &format!("/api/scan?url={}/nope", app.site.url()),
        "",
    );
    assert!(
        status == 502 && reply.contains("/nope answers 404"),
        "{reply}"
    );
    let start = app.page("/");
    assert!(
        start.contains("/nope failed.") && start.contains("No site has been scanned"),
        "{start}"
    );
}

#[test]
fn scanning_again_asks_for_a_token_that_was_not_stored() {
    let app = App::start();
    let report = app.page(&app.scan("/%3Ftoken%3Dk3J9xQ2mZ8pL5vB7k3J9xQ2m&pages=0"));
    let (before, _) = report.split_once("\">Scan again").unwrap();
    let link = before.rsplit('"').next().unwrap().replace("&#38;", "&");
    let form = app.page(&link);
    assert!(
        form.contains("put it in place of REDACTED") && !form.contains("k3J9"),
        "{form}"
    );
    assert!(
        app.site
            .log()
            .iter()
            .all(|request| !request.target.contains("REDACTED"))
    );
}

#[test]
fn a_history_leads_to_the_scans_before_its_fifty() {
    let app = App::start();
    let report = app.scan("/&pages=0");
    let own = app
        .folder
        .path()
        .join(app.site.address.to_string().replace(':', "+"));
    let name = report.split_once("at=").unwrap().1;
    for copy in 0..52 {
        std::fs::copy(
            own.join(format!("{name}.cassette")),
            own.join(format!("{name}-{copy:02}.cassette")),
        )
        .unwrap();
    }
    let history = app.history();
    let (before, _) = history.split_once("\">Earlier scans").unwrap();
    let earlier = app.page(before.rsplit('"').next().unwrap());
    let steps =
        [history.as_str(), &earlier].map(|page| page.matches("<details class=\"step\"").count());
    assert_eq!(steps, [50, 3]);
    let with_seconds = regex::Regex::new(r"\d\d:\d\d:\d\d UTC").unwrap();
    assert!(with_seconds.is_match(&earlier), "{earlier}");
}
