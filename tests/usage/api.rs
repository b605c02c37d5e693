use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::{Arc, RwLock};

use serde_json::{Value, json};

use crate::support::SampleSite;
use crate::{Running, get, run, sitetape};

fn api(folder: &tempfile::TempDir, more: &[&str]) -> Running {
    Running::start(
        &[
            &[
                "api",
                "--port",
                "0",
                "--dir",
                folder.path().to_str().unwrap(),
            ],
            more,
        ]
        .concat(),
    )
}

#[test]
fn two_hundred_requests_share_one_recording_which_survives_a_restart() {
    let (folder, site) = (tempfile::tempdir().unwrap(), SampleSite::shop().serve());
    let recordings = || {
        site.log()
            .iter()
            .filter(|request| request.path() == "/robots.txt")
            .count()
    };
    let (server, scan) = (
        api(&folder, &["--allow-private"]),
        format!("/api/scan?url={}", site.url()),
    );
    std::thread::scope(|scope| {
        for _ in 0..200 {
            scope.spawn(|| {
                assert!(
                    get(&server.url, &scan, "")
                        .1
                        .contains("\"readiness\":{\"score\":")
                )
            });
        }
    });
    drop(server);
    let server = api(&folder, &["--allow-private"]);
    assert_eq!((get(&server.url, &scan, "").0, recordings()), (200, 1));
    assert_eq!(
        (
            get(&server.url, &format!("{scan}&fresh=1"), "").0,
            recordings()
        ),
        (200, 2)
    );
    assert_eq!(
        [
            "report/{}.md",
            "report/{}.json",
            "report/{}.html",
            "diff/{}.html"
        ]
        .map(|route| get(
            &server.url,
            &format!("/{}", route.replace("{}", &site.address.to_string())),
            ""
        )
        .0),
        [200; 4]
    );
    assert!(
        get(&server.url, "/", "").1.contains("What changed")
            && site
                .log()
                .iter()
                .all(|request| request.path() != "/cart/add")
    );
}

#[test]
fn callers_and_targets_that_are_not_welcome_get_problem_details() {
    let (folder, site) = (tempfile::tempdir().unwrap(), SampleSite::brochure().serve());
    let server = api(&folder, &[]);
    let private = format!("/api/scan?url={}", site.url());
    for (path, headers, status) in [
        (private.as_str(), "", 403),
        ("/", "Host: other.example\r\n", 403),
        ("/", "Origin: https://other.example\r\n", 403),
        ("/api/scan", "", 400),
        ("/report/..%2F..%2Fx.json", "", 404),
    ] {
        let (found, reply) = get(&server.url, path, headers);
        assert!(
            found == status && reply.contains("application/problem+json"),
            "{reply}"
        );
    }
    assert!(site.log().is_empty());
    let guarded = api(&folder, &["--token", "t-1"]);
    assert_eq!(
        [
            "",
            "Authorization: Bearer t-2\r\n",
            "Authorization: Bearer t-1\r\n"
        ]
        .map(|headers| get(&guarded.url, "/", headers).0),
        [401, 401, 200]
    );
    assert!(
        run(&mut sitetape(&["api", "--listen", "0.0.0.0"]))
            .2
            .contains("needs a token")
    );
}

#[test]
fn scans_beyond_the_bound_get_429() {
    let gate = Arc::new(RwLock::new(()));
    let (closed, waiting) = (gate.write().unwrap(), Arc::clone(&gate));
    let site = SampleSite::brochure()
        .rule(move |_, reply| waiting.read().map(|_| reply).unwrap())
        .serve();
    let folder = tempfile::tempdir().unwrap();
    let server = api(&folder, &["--allow-private"]);
    let scan = |page: usize, headers: &str| {
        get(
            &server.url,
            &format!("/api/scan?url={}/{page}", site.url()),
            headers,
        )
        .0
    };
    for page in 0..4 {
        while site.log().len() <= page {
            scan(page, "X-Impatient: 1\r\n");
        }
    }
    assert_eq!(scan(4, ""), 429);
    drop(closed);
}

fn location(reply: &str) -> &str {
    let line = reply
        .lines()
        .find_map(|line| line.strip_prefix("location: "));
    line.unwrap_or_else(|| panic!("{reply}")).trim()
}

#[test]
fn each_url_has_its_own_scans_and_stray_files_are_passed_over() {
    let (folder, site) = (tempfile::tempdir().unwrap(), SampleSite::shop().serve());
    let server = api(&folder, &["--allow-private"]);
    let scan = |query: &str| {
        let reply = get(&server.url, &format!("/scan?url={}{query}", site.url()), "").1;
        location(&reply).to_owned()
    };
    let (home, about) = (scan("/"), scan("/about"));
    assert_ne!(home, about);
    assert_eq!((scan("/"), scan("/about")), (home.clone(), about.clone()));
    assert_eq!(
        get(&server.url, &about.replace("/report/", "/diff/"), "").0,
        404
    );

    let own = folder
        .path()
        .join(site.address.to_string().replace(':', "+"));
    let oldest = format!("{}.cassette", home.split_once("at=").unwrap().1);
    let crawled = scan("/&pages=all");
    assert_ne!(crawled, home);
    std::fs::copy(own.join(oldest), own.join("1-baseline.cassette")).unwrap();
    std::fs::copy(crate::SHOP, own.join("other-site.cassette")).unwrap();
    std::fs::write(own.join("damaged.cassette"), "no").unwrap();
    let json = |address: &str| {
        let reply = get(&server.url, address, "").1;
        reply.split_once("\r\n\r\n").unwrap().1.to_owned()
    };
    assert_eq!(
        json(&format!("/report/{}.json", site.address)),
        json(&crawled.replace(".html", ".json"))
    );
    let start = get(&server.url, "/", "").1;
    assert!(
        start.contains("damaged.cassette") && start.contains("it belongs in the folder"),
        "{start}"
    );
}

#[test]
fn a_browser_gets_its_errors_as_pages_but_on_json_routes() {
    let folder = tempfile::tempdir().unwrap();
    let server = api(&folder, &[]);
    for (path, status, kind) in [
        ("/scan?url=htp://tea.example", 400, "text/html"),
        ("/scan?url=tea.example&pages=some", 400, "text/html"),
        ("/jobs/1", 404, "text/html"),
        ("/history/tea.example.html", 404, "text/html"),
        ("/report/tea.example.json", 404, "application/problem+json"),
        ("/api/scan", 400, "application/problem+json"),
    ] {
        let (found, reply) = get(&server.url, path, "Accept: text/html\r\n");
        assert!(
            found == status && reply.contains(&format!("content-type: {kind}")),
            "{path}: {reply}"
        );
    }
}

const TEAM: &str =
    "[rules.two-h1]\nwhy = 'We like pairs.'\npages = '/about'\nselect = 'h1'\ncount = 2\n";

#[test]
fn a_served_report_has_the_teams_rules_and_links_to_the_form_for_more_pages() {
    let (folder, site) = (tempfile::tempdir().unwrap(), SampleSite::shop().serve());
    let config = folder.path().join(".sitetape.toml");
    std::fs::write(&config, TEAM).unwrap();
    let server = api(
        &folder,
        &["--allow-private", "--config", config.to_str().unwrap()],
    );
    let scan = get(&server.url, &format!("/scan?url={}", site.url()), "").1;
    let report = get(&server.url, location(&scan), "").1;
    assert!(
        report.contains("rule.two-h1") && report.contains("We like pairs."),
        "{report}"
    );
    assert!(
        report.contains("Scan every page") && !report.contains("--pages"),
        "{report}"
    );
    let form = get(&server.url, "/?url=tea.example&pages=all", "").1;
    assert!(
        form.contains(r#"value="tea.example""#) && form.contains(r#"value="all" selected"#),
        "{form}"
    );
}

#[test]
fn the_mcp_tools_take_a_number_of_pages_and_know_the_teams_rules() {
    let (folder, site) = (tempfile::tempdir().unwrap(), SampleSite::brochure().serve());
    std::fs::write(folder.path().join("sitetape.toml"), TEAM).unwrap();
    let mut server = sitetape(&["mcp", "--allow-private"])
        .current_dir(&folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut replies = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut ask = |method: &str, params: Value| {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        writeln!(input, "{request}").unwrap();
        serde_json::from_str::<Value>(&replies.next().unwrap().unwrap()).unwrap()["result"].take()
    };
    let client = json!({"name": "test", "version": "1"});
    ask(
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
    );
    let mut call = |name: &str, arguments: Value| {
        ask("tools/call", json!({"name": name, "arguments": arguments}))
    };

    let [sample, all, counted, wrong] = [json!(null), json!("all"), json!(50), json!("some")]
        .map(|pages| call("scan_site", json!({"url": site.url(), "pages": pages})));
    let pages = |scan: &Value, key: &str| scan["structuredContent"]["site"][key].as_u64().unwrap();
    assert!(
        pages(&sample, "recorded") < pages(&all, "recorded"),
        "{sample} {all}"
    );
    assert_eq!(
        [pages(&all, "recorded"), pages(&counted, "recorded")],
        [pages(&all, "found"); 2]
    );
    assert_eq!(wrong["isError"], true, "{wrong}");
    assert!(all.to_string().contains("We like pairs."), "{all}");

    std::fs::copy(crate::SHOP, folder.path().join("cassettes/shop.cassette")).unwrap();
    let read = call(
        "read_page",
        json!({"path": "shop.cassette", "page": "/about"}),
    );
    let markdown = read["structuredContent"]["markdown"].as_str().unwrap();
    assert!(markdown.starts_with("# "), "{read}");

    let rule = call("explain_check", json!({"id": "rule.two-h1"}));
    assert_eq!(
        rule["structuredContent"]["rule"],
        "On /about, h1 must be found 2 times."
    );
    drop(input);
    assert!(server.wait().unwrap().success());
    for args in [&["explain", "rule.two-h1"][..], &["explain"]] {
        assert!(
            crate::run_in(folder.path(), args)
                .1
                .contains("h1 must be found 2 times")
        );
    }
}
