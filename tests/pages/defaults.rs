//! What the commands see of a site when they are given no options for the crawl.

use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::Value;
use sitetape::Cassette;
use tempfile::TempDir;

use crate::support::{Reply, Server};
use crate::{PUBLIC, Site, paths};

const NOINDEX: &str = "<meta name=\"robots\" content=\"noindex\"></head>";

/// A folder to run commands in.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    /// Adds a file to the build in `dist`.
    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let file = self.path().join("dist").join(name);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, bytes).unwrap();
    }

    /// Runs a command that must exit with `code`, and gives all that it printed.
    #[track_caller]
    fn run(&self, code: i32, args: &str) -> String {
        let output = Command::new(env!("CARGO_BIN_EXE_sitetape"))
            .args(args.split(' '))
            .current_dir(self.path())
            .env_remove("SITETAPE_UPDATE")
            .output()
            .unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "{args}\n{text}");
        text
    }

    #[track_caller]
    fn record(&self, args: &str) -> Cassette {
        self.run(0, &format!("record {args} -o new.cassette"));
        Cassette::open(self.path().join("new.cassette")).unwrap()
    }

    /// The `site` of the last recording's report.
    fn report(&self) -> Value {
        let json = self.run(0, "score new.cassette --format json");
        serde_json::from_str::<Value>(&json).unwrap()["site"].take()
    }
}

/// A server whose site can be changed.
struct Host {
    server: Server,
    site: Arc<Mutex<Site>>,
}

impl Host {
    /// The site's keys may have queries.
    fn start(site: Site) -> Self {
        let site = Arc::new(Mutex::new(site));
        let served = site.clone();
        let server = Server::start(move |request| served.lock().unwrap().answer(&request.target));
        Self { server, site }
    }

    fn deploy(&self, change: impl FnOnce(Site) -> Site) {
        let mut site = self.site.lock().unwrap();
        *site = change(site.clone());
    }

    /// The arguments that reach it under a public name, as a site that is not shown to be the user's.
    fn as_public(&self) -> String {
        let address = self.server.address;
        format!(
            "http://tea.example --connect-to tea.example:80:{address} --connect-to tea.example:443:{address} \
             --dns-server {address} --retries 0 --timeout 2"
        )
    }

    fn times_asked(&self, prefix: &str) -> usize {
        let log = self.server.log();
        log.iter()
            .filter(|request| request.target.starts_with(prefix))
            .count()
    }
}

fn html(title: &str, links: &[String]) -> Reply {
    let links: String = links
        .iter()
        .map(|link| format!("<a href=\"{link}\">Read</a>\n"))
        .collect();
    let html = format!(
        "<!doctype html><html lang=\"en\"><head><title>{title}</title></head>\n\
         <body><main><h1>{title}</h1><p>All about tea, and how to brew it.</p>\n{links}</main></body></html>"
    );
    Reply::html(200, html)
}

fn numbered(pattern: &str, count: usize) -> Vec<String> {
    (1..=count)
        .map(|number| pattern.replace('#', &number.to_string()))
        .collect()
}

/// Home, which links to three pages for the rubrics and then to all of these.
fn site_of(links: &[String]) -> Site {
    let links = [&numbered("/first/#", 3), links].concat();
    let pages = (links.iter().enumerate())
        .map(|(number, path)| (path.clone(), html(&format!("Tea {number}"), &[])));
    Site(pages.collect()).with("/", html("Home", &links))
}

#[test]
fn a_check_sees_every_page_of_a_site_that_is_larger_than_a_sample() {
    let host = Host::start(site_of(
        &[numbered("/kept/#", 50), numbered("/lost/#", 250)].concat(),
    ));
    let project = Project::new();
    project.run(0, &format!("init {}", host.server.url()));
    project.run(0, "check");
    host.deploy(|site| site.without("/lost/"));
    let said = project.run(1, "check");
    assert!(said.contains("250"), "{said}");
}

#[test]
fn a_folders_pages_are_its_files_though_only_a_script_links_to_them() {
    let project = Project::new();
    project.write("index.html", html("Home", &[]).body);
    project.write("404.html", html("Not found", &[]).body);
    let names = [
        numbered("docs/#/index.html", 200),
        vec![
            "docs/login.html".into(),
            "docs/a b#%.htm".into(),
            "docs/logout/index.html".into(),
        ],
    ];
    for name in names.concat() {
        project.write(&name, html(&name, &[]).body);
    }
    let said = project.run(0, "init dist");
    assert!(said.contains("204 pages"), "{said}");
    project.run(0, "check");
    std::fs::remove_dir_all(project.path().join("dist/docs")).unwrap();
    project.run(1, "check");
}

#[test]
fn a_page_of_a_folder_may_be_named_like_a_file_or_a_command() {
    for (link, file) in [
        ("/docs/node.js", "docs/node.js/index.html"),
        ("/docs/package.json", "docs/package.json.html"),
        ("/guides/remove-values/", "guides/remove-values/index.html"),
        ("/checkout/", "checkout/index.html"),
    ] {
        let project = Project::new();
        project.write("index.html", html("Home", &[link.into()]).body);
        project.write(file, html("Page", &[]).body);
        project.run(0, "init dist");
        std::fs::remove_file(project.path().join("dist").join(file)).unwrap();
        let said = project.run(1, "check");
        assert!(said.contains(link), "{said}");
    }
}

#[test]
fn a_private_file_that_a_page_links_to_is_not_stored() {
    let names = [
        ".env",
        ".git/config",
        "app/.env.local",
        "id_rsa",
        "dump.sql",
        "config.php",
    ];
    let links = ["%2Eenv", "settings"]
        .iter()
        .chain(&names)
        .map(|name| format!("/{name}"));
    let home = html("Home", &Vec::from_iter(links));
    let project = Project::new();
    project.write("index.html", &home.body);
    project.write("llms.txt", "# Tea\n\n- [Settings](/.env)\n");
    let mut site = Site::new().with("/", home);
    for name in names {
        project.write(name, "DATABASE=marmalade");
        let reply = Reply::new(200, "application/octet-stream", "DATABASE=marmalade");
        site = site.with(&format!("/{name}"), reply);
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink(".env", project.path().join("dist/settings")).unwrap();
    let host = Host::start(site);
    for target in ["dist".to_owned(), host.server.url()] {
        let har = String::from_utf8(project.record(&target).to_har()).unwrap();
        assert!(
            har.contains("/.git/config") && !har.contains("marmalade"),
            "{target}"
        );
    }
}

#[test]
fn a_parameter_may_name_a_page_whatever_it_is_called() {
    for pattern in [
        "/story.php?sid=#",
        "/part.php?ref=A#",
        "/talks?day=1&session=#",
        "/notes/2026-03-#/",
    ] {
        // The page without the query is served too, as a list of the others often is.
        let mut links = numbered(pattern, 30);
        links.extend(pattern.split_once('?').map(|(path, _)| path.to_owned()));
        let host = Host::start(site_of(&links));
        let project = Project::new();
        let said = project.run(0, &format!("init {}", host.server.url()));
        assert!(
            said.contains(&format!("{} pages found", links.len() + 4)),
            "{said}"
        );
        host.deploy(|site| site.replace(&links[28], "</head>", NOINDEX));
        let said = project.run(1, "check");
        assert!(
            said.contains("page.indexable") && !said.contains("page.links"),
            "{said}"
        );
    }
}

#[test]
fn a_chain_of_pages_is_followed_while_each_has_content_of_its_own() {
    let chapters = numbered("/read?chapter=#", 40);
    let mut site = site_of(&chapters[..1]);
    for (number, path) in chapters.iter().enumerate() {
        let next = &chapters[number + 1..chapters.len().min(number + 2)];
        site = site.with(path, html(&format!("Chapter {number}"), next));
    }
    let project = Project::new();
    project.record(&Host::start(site).server.url());
    assert_eq!(project.report()["recorded"], 44);
}

#[test]
fn a_page_counts_once_however_it_is_spelled_and_a_dead_link_not_at_all() {
    let project = Project::new();
    let spellings = [
        "/docs/#",
        "/docs/#/",
        "/docs/#/index.html",
        "/docs/#/?ref=menu",
        "/gone/#",
        "/gone/#/",
    ];
    let links = Vec::from_iter(spellings.iter().flat_map(|pattern| numbered(pattern, 12)));
    project.write("index.html", html("Home", &links).body);
    for name in numbered("docs/#/index.html", 12) {
        project.write(&name, html(&name, &["/index.html".into()]).body);
    }
    let said = project.run(0, "init dist");
    assert!(said.contains("13 pages found and 13 recorded"), "{said}");
    for name in numbered("docs/#/index.html", 12) {
        let page = String::from_utf8(html(&name, &["/index.html".into()]).body).unwrap();
        project.write(&name, page.replace("</head>", NOINDEX));
    }
    let said = project.run(1, "check");
    assert!(
        said.contains("error: 12 pages") && said.contains("13 of 13 pages"),
        "{said}"
    );
}

#[test]
fn a_dead_spelling_shows_though_another_is_served() {
    for dead in ["/tea", "/tea/index.html"] {
        let site = site_of(&["/tea/".into(), dead.into()]).with(dead, html("Tea 3", &[]));
        let host = Host::start(site);
        let project = Project::new();
        let said = project.run(0, &format!("init {}", host.server.url()));
        assert!(said.contains("5 pages found"), "{said}");
        host.deploy(|site| site.with(dead, Reply::html(404, "")));
        let said = project.run(1, "check");
        assert!(
            said.contains(&format!("error: {dead} is no longer served"))
                && said.contains("page.links"),
            "{said}"
        );
    }
}

#[test]
fn a_page_is_not_lost_when_its_links_change_their_spelling() {
    let project = Project::new();
    project.write("tea.html", html("Tea", &[]).body);
    project.write("index.html", html("Home", &["/tea".into()]).body);
    project.run(0, "record dist -o old.cassette");
    project.write("index.html", html("Home", &["/tea.html".into()]).body);
    project.record("dist");
    let said = project.run(0, "diff old.cassette new.cassette --fail-on regression");
    assert!(said.contains("2 of 2 pages"), "{said}");
}

#[test]
fn links_that_carry_a_session_lead_to_the_same_pages_every_time() {
    for sets_a_cookie in [true, false] {
        let site = Arc::new(Mutex::new(site_of(&numbered("/tea/#", 20))));
        let served = site.clone();
        let visits = AtomicUsize::new(0);
        let server = Server::start(move |request| {
            let session = format!(
                "9f3c7ab1e5d2c4a8{:016x}",
                visits.fetch_add(1, Ordering::SeqCst)
            );
            let site = served.lock().unwrap().clone();
            let reply = site
                .replace("/", "\">Read", &format!("?ceid={session}\">Read"))
                .answer(request.path());
            if sets_a_cookie {
                reply.header("set-cookie", &format!("ceid={session}; Path=/"))
            } else {
                reply
            }
        });
        let project = Project::new();
        project.run(0, &format!("record {} -o old.cassette", server.url()));
        site.lock()
            .unwrap()
            .0
            .insert("/tea/17".into(), Reply::html(500, "<h1>Error</h1>"));
        let cassette = project.record(&format!("{} --like old.cassette --retries 1", server.url()));
        assert_eq!(paths(&cassette).len(), 24);
        let said = project.run(1, "diff old.cassette new.cassette --fail-on regression");
        assert!(
            said.contains("error: /tea/17 is no longer served") && said.contains("page.links"),
            "{said}"
        );
    }
}

#[test]
fn a_site_that_is_shown_to_be_the_users_is_recorded_whatever_robots_txt_says() {
    let host = Host::start(
        site_of(&numbered("/leaf/#", 30)).with_text("/robots.txt", "User-agent: *\nDisallow: /\n"),
    );
    let public = host.as_public();
    for target in [
        host.server.url(),
        format!("{public} --as {PUBLIC}"),
        format!("{public} -H Authorization:Basic"),
    ] {
        let said = Project::new().run(0, &format!("init {target}"));
        assert!(
            said.contains("34 pages found and 34 recorded"),
            "{target}\n{said}"
        );
    }
}

#[test]
fn init_refuses_a_public_site_that_robots_txt_closes_and_not_one_with_a_closed_section() {
    let host = Host::start(
        site_of(&numbered("/leaf/#", 30)).with_text("/robots.txt", "User-agent: *\nDisallow: /\n"),
    );
    let project = Project::new();
    let said = project.run(
        2,
        &format!("init {} -H Accept-Language:de", host.as_public()),
    );
    assert!(
        said.contains("robots.txt") && said.contains("30 pages"),
        "{said}"
    );
    assert_eq!(host.times_asked("/leaf/"), 0);
    host.deploy(|site| {
        site.with_text(
            "/robots.txt",
            "User-agent: *\nDisallow: /leaf/1\nDisallow: /leaf/2\n",
        )
    });
    project.run(0, &format!("init {}", host.as_public()));
}

#[test]
fn a_group_for_sitetape_is_obeyed_even_for_a_baselines_pages() {
    let host = Host::start(site_of(&numbered("/leaf/#", 5)).with_text(
        "/robots.txt",
        "User-agent: *\nDisallow: /\n\nUser-agent: sitetape\nAllow: /\n",
    ));
    let project = Project::new();
    project.run(0, &format!("record {} -o old.cassette", host.as_public()));
    let asked = host.times_asked("/leaf/");
    assert!(asked >= 5);
    host.deploy(|site| {
        site.with_text(
            "/robots.txt",
            "User-agent: *\nAllow: /\n\nUser-agent: SiteTape/0.1\nDisallow: /\n",
        )
    });
    project.record(&host.as_public());
    project.record(&format!("{} --like old.cassette", host.as_public()));
    assert_eq!(host.times_asked("/leaf/"), asked);
}

/// The crawl would never end if it waited a day between requests.
#[test]
fn another_bots_crawl_delay_is_not_ours() {
    let robots = "User-agent: bingbot\nCrawl-delay: 86400\nUser-agent: *\nDisallow: /admin\n";
    let host = Host::start(site_of(&numbered("/leaf/#", 5)).with_text("/robots.txt", robots));
    assert_eq!(paths(&Project::new().record(&host.as_public())).len(), 9);
}
