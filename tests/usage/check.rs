//! `init` and `check`, as a team uses them.

use std::fs;
use std::path::Path;

use super::{BAD, SHOP, run, run_in, sitetape};

const HOME: &str = "<!doctype html><html lang=en><title>Leafwright, loose-leaf tea</title><link rel=canonical href=https://tea.example/><h1>Tea</h1>";
const NOINDEX: &str = "<meta name=robots content=noindex>";
const BASELINE: &str = "cassettes/site.baseline.cassette";

fn build(folder: &Path, extra: &str) {
    fs::create_dir_all(folder.join("dist")).unwrap();
    fs::write(folder.join("dist/index.html"), format!("{HOME}\n{extra}")).unwrap();
}

fn initialized() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    build(folder.path(), "");
    let (exit, said, _) = run_in(folder.path(), &["init", "dist"]);
    assert_eq!(exit, 0);
    assert!(said.contains("Next, run `sitetape check`"), "{said}");
    assert!(
        said.contains("site.cassette, which belongs in .gitignore"),
        "{said}"
    );
    folder
}

#[test]
fn a_team_goes_from_nothing_to_a_gate_and_accepts_a_change() {
    let folder = initialized();
    let check = |args: &[&str]| run_in(folder.path(), &[&["check"], args].concat());
    let baseline = || fs::read(folder.path().join(BASELINE)).unwrap();
    let first = baseline();
    let (exit, said, _) = check(&[]);
    assert!(exit == 0 && said.contains("No check moved"), "{said}");

    build(folder.path(), NOINDEX);
    let (exit, said, _) = check(&["--report", "junit=out/junit.xml"]);
    assert!(
        exit == 1 && said.contains(&format!("+ {NOINDEX}")),
        "{said}"
    );
    assert!(
        fs::read_to_string(folder.path().join("out/junit.xml"))
            .unwrap()
            .contains("<failure")
    );
    assert_eq!(check(&["-o", &format!("./{BASELINE}")]).0, 2);
    assert_eq!(run_in(folder.path(), &["init", "dist"]).0, 2);
    assert_eq!(baseline(), first);

    let (exit, accepted, _) = check(&["--update"]);
    assert!(
        accepted.contains("accepted: The home page is noindex") && !accepted.contains("got worse"),
        "{accepted}"
    );
    assert!(accepted.contains(NOINDEX), "{accepted}");
    assert_eq!((exit, check(&[]).0), (0, 0));
    assert_ne!(baseline(), first);
}

#[test]
fn a_named_site_is_recorded_like_its_baseline_and_can_be_piped() {
    let folder = initialized();
    let config = format!("[sites.tea]\nurl = 'dist'\nassert.baseline = '{BASELINE}'");
    fs::write(folder.path().join("sitetape.toml"), config).unwrap();
    let piped = sitetape(&["record", "tea", "-o", "-"])
        .current_dir(&folder)
        .output()
        .unwrap();
    let cassette = sitetape::Cassette::read(&piped.stdout[..]).unwrap();
    assert_eq!(cassette.url(), "https://tea.example/");
    assert!(!folder.path().join("-").exists());
}

#[test]
fn a_diff_has_formats_for_ci() {
    let diff = |format| run(&mut sitetape(&["diff", SHOP, BAD, "--format", format])).1;
    let annotations = diff("github");
    let indexable = annotations
        .lines()
        .find(|line| line.starts_with("::error title=sitetape page.indexable::"));
    assert!(
        indexable
            .unwrap()
            .contains("%0A+ x-robots-tag: noindex%0AFix: ")
    );
    let junit = diff("junit");
    let junit = roxmltree::Document::parse(&junit).unwrap();
    let failures = junit
        .descendants()
        .filter(|node| node.has_tag_name("failure"));
    let errors = annotations.matches("::error").count();
    assert_eq!(
        errors, 3,
        "one for each cause, as the runner keeps only ten"
    );
    for case in failures.filter_map(|failure| failure.parent()?.attribute("name")) {
        let id = case.split(' ').next().unwrap();
        assert!(annotations.contains(id), "{id}: {annotations}");
    }
    assert!(
        annotations.contains("::7 pages are closed to agents by robots.txt ("),
        "{annotations}"
    );
}

#[test]
fn junit_tells_of_a_new_dead_link_and_not_of_the_old_one() {
    let folder = initialized();
    let run = |args: &[&str]| run_in(folder.path(), args).1;
    build(folder.path(), "<a href=/old>Old</a>");
    run(&["check", "--update"]);
    build(folder.path(), "<a href=/old>Old</a>\n<a href=/new>New</a>");
    let of_check = run(&["check", "--format", "junit"]);
    let of_diff = run(&["diff", BASELINE, "site", "--format", "junit"]);
    for xml in [of_check, of_diff] {
        let document = roxmltree::Document::parse(&xml).unwrap();
        let is_of_links = |node: &roxmltree::Node<'_, '_>| {
            (node.attribute("name")).is_some_and(|name| name.starts_with("page.links on /"))
        };
        let case = document.descendants().find(is_of_links).expect(&xml);
        let failure = case.first_element_child().unwrap();
        assert!(
            failure
                .attribute("message")
                .unwrap()
                .contains("fail → worse")
        );
        let text = failure.text().unwrap();
        assert!(
            text.contains("/new answers 404") && !text.contains("/old"),
            "{text}"
        );
    }
}

#[cfg(unix)]
mod start {
    use std::io::{BufRead, BufReader, Read};
    use std::net::{TcpListener, TcpStream};
    use std::process::Stdio;

    use super::*;
    use crate::Running;

    /// A URL with nothing behind it, and a command that serves there.
    fn server() -> (String, String) {
        let address = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap();
        let (binary, port) = (env!("CARGO_BIN_EXE_sitetape"), address.port());
        (
            format!("http://{address}"),
            format!("'{binary}' serve '{SHOP}' --port {port}"),
        )
    }

    fn is_stopped(url: &str) -> bool {
        TcpStream::connect(url.trim_start_matches("http://")).is_err()
    }

    #[test]
    fn a_late_server_is_waited_for_and_stopped_though_it_ignores_the_request() {
        let (url, serve) = server();
        let start = format!("trap '' TERM; echo starting; sleep 0.3; {serve} &");
        let (exit, said, told) = run(&mut sitetape(&[
            "check",
            &url,
            "--start",
            &start,
            "--pages=0",
            "--min-ari=1",
            "--format=json",
        ]));
        assert_eq!(exit, 0, "{told}");
        assert!(serde_json::from_str::<serde_json::Value>(&said).is_ok());
        assert!(told.contains("starting") && is_stopped(&url));
    }

    #[test]
    fn a_killed_check_leaves_no_server_behind() {
        let ((silent, _), (url, serve)) = (server(), server());
        let mut check = sitetape(&["check", &silent, "--start", &format!("{serve} & wait")])
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut told = BufReader::new(check.stderr.take().unwrap());
        assert!(told.by_ref().lines().any(|line| line.unwrap() == url));
        check.kill().unwrap();
        check.wait().unwrap();
        // The server shares this pipe, so its end is the server's.
        told.read_to_end(&mut Vec::new()).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(100));
        assert!(is_stopped(&url));
    }

    #[test]
    fn what_goes_wrong_is_named() {
        let running = Running::start(&["serve", SHOP]);
        for (url, start, cause) in [
            (&server().0, "exit 3", "ended (exit status: 3)"),
            (&server().0, "exec sleep 60", "had not answered after 1 s"),
            (&running.url, "true", "already answers"),
        ] {
            let (exit, _, told) = run(&mut sitetape(&[
                "check",
                url,
                "--start",
                start,
                "--start-timeout",
                "1",
            ]));
            assert!(exit == 2 && told.contains(cause), "{told}");
        }
    }

    #[test]
    fn a_folder_is_built_first_beside_its_config() {
        let folder = tempfile::tempdir().unwrap();
        let config = folder.path().join("sitetape.toml");
        let text = format!(
            "[sites.tea]\nurl = 'dist'\nstart = \"mkdir dist; echo '{HOME}' > dist/index.html\""
        );
        fs::write(&config, text).unwrap();
        let (exit, _, told) = run(sitetape(&["check", "--min-ari=1", "--config"]).arg(&config));
        assert_eq!(exit, 0, "{told}");
    }
}
