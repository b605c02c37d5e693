//! Every way into the gate gives the same result on the same pair.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use sitetape::{Cassette, Config, Edit};

use crate::project::{BASELINE, Deployment, NOINDEX, Project, broken_reply};

const NEW: &str = "cassettes/site.cassette";

fn exit_as_result(mut command: Command) -> String {
    let code = command.output().unwrap().status.code().unwrap();
    ["passed", "failed", "undecided"][code as usize].to_owned()
}

fn json_of(project: &Project, args: &[&str]) -> Value {
    serde_json::from_slice(&project.command("", args).output().unwrap().stdout).unwrap()
}

/// Sends one request to a server of the project's `scans`, and gives the whole reply.
fn ask_server(project: &Project, line: &str, body: &str) -> String {
    let mut command = project.command("", &["api", "--port", "0", "--dir", "scans"]);
    let mut server = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let address = lines.next().unwrap().unwrap().replace("http://", "");
    let mut stream = std::net::TcpStream::connect(&address).unwrap();
    let request = format!(
        "{line} HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\nContent-Type: application/json\r\n\
         Accept: application/json, text/event-stream\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
    stream.write_all(request.as_bytes()).unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    server.kill().unwrap();
    server.wait().unwrap();
    reply
}

fn body_of(reply: &str) -> Value {
    serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).expect(reply)
}

/// `assert_site` reads the `sitetape.toml` of its working directory, so `assert_all_agree` runs this test again in a
/// project. Otherwise there is no such file.
#[test]
fn assert_site_finds_the_baseline_in_the_config() {
    if let Ok(path) = std::env::var("SITETAPE_TEST_CASSETTE") {
        sitetape::assert_site(path);
    } else {
        let alone = || drop(sitetape::assert_site("cassettes/shop.cassette"));
        assert!(std::panic::catch_unwind(alone).is_err());
    }
}

/// `check` records the new side, which all the others then read.
fn assert_all_agree(project: &Project, expected: &str) {
    let by_exit =
        |args: &str| exit_as_result(project.command("", &Vec::from_iter(args.split(' '))));
    let mut results = vec![
        ("check", by_exit("check")),
        ("assert", by_exit("assert")),
        (
            "assert a file",
            by_exit(&format!("assert {NEW} --baseline {BASELINE}")),
        ),
        (
            "diff",
            by_exit(&format!("diff {BASELINE} {NEW} --fail-on regression")),
        ),
    ];
    let mut add = |name, result: &Value| results.push((name, result.as_str().unwrap().to_owned()));
    let history = json_of(project, &["history", BASELINE, NEW, "--format", "json"]);
    add("history", &history["steps"][1]["result"]);

    let new = Cassette::open(project.path(NEW)).unwrap();
    let config = Config::open(project.path("sitetape.toml")).unwrap();
    let expectations = config.site("site").unwrap().expectations().unwrap();
    add(
        "Expectations",
        &json!(expectations.assess(&new).unwrap().result),
    );

    let host = new.url().split('/').nth(2).unwrap();
    let [old_scan, new_scan] =
        ["a", "b"].map(|name| format!("{}/{name}.cassette", host.replace(':', "+")));
    project.write(&format!("scans/{old_scan}"), project.read(BASELINE));
    project.write(&format!("scans/{new_scan}"), project.read(NEW));
    let reply = ask_server(project, &format!("GET /diff/{host}.json"), "");
    let header = (reply.lines()).find_map(|line| line.strip_prefix("x-sitetape-result: "));
    add("/diff", &json!(header));
    let history = body_of(&ask_server(
        project,
        &format!("GET /history/{host}.json"),
        "",
    ));
    add("/history", &history["steps"][1]["result"]);
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call",
        "params": {"name": "diff_cassettes", "arguments": {"old": old_scan, "new": new_scan}}});
    let answer = body_of(&ask_server(project, "POST /mcp", &call.to_string()));
    add("MCP", &answer["result"]["structuredContent"]["result"]);
    assert!(
        results.iter().all(|(_, result)| result == expected),
        "{results:?}"
    );

    let test = Command::new(std::env::current_exe().unwrap())
        .args([
            "--exact",
            "entry_points::assert_site_finds_the_baseline_in_the_config",
        ])
        .env("SITETAPE_TEST_CASSETTE", NEW)
        .current_dir(project.path(""))
        .output()
        .unwrap();
    assert_eq!(test.status.success(), expected == "passed", "assert_site");
}

#[test]
fn they_agree_on_a_regression_and_on_its_acceptance() {
    let project = Project::of_folder();
    assert_all_agree(&project, "passed");
    project.append("dist/docs/page-5/index.html", NOINDEX);
    let try_it = format!("try {BASELINE} --put /=dist --fail-on regression --format github");
    assert_all_agree(&project, "failed");
    project.expect(1, &try_it);

    project.append(
        "sitetape.toml",
        "[sites.site.accept]\n'page.indexable /docs/page-4/' = 'a draft'\n",
    );
    assert_all_agree(&project, "failed");
    project.append(
        "sitetape.toml",
        "'page.indexable /docs/page-5/' = 'a draft'\n",
    );
    assert_all_agree(&project, "passed");
    let said = project.expect(0, &try_it);
    assert!(
        said.contains("a draft") && !said.contains("::error"),
        "{said}"
    );
}

#[test]
fn they_agree_on_lost_coverage_and_on_allowing_it() {
    let (project, site) = (Project::new(), Deployment::new());
    let config = format!(
        "[sites.site]\nurl = '{}'\nrecord = {{ retries = 0, concurrency = 1, pages = 0 }}\n\
         [sites.site.assert]\nmin-coverage = 0\nbaseline = '{BASELINE}'\n",
        site.server.url()
    );
    project.write("sitetape.toml", config);
    project.expect(0, "check --update");
    let requests = site.server.log().len();
    site.fail_after(requests - 10, broken_reply());
    assert_all_agree(&project, "undecided");
    project.append("sitetape.toml", "allow-coverage-loss = true\n");
    site.fail_after(requests - 10, broken_reply());
    assert_all_agree(&project, "passed");
}

#[test]
fn each_site_has_its_own_noise_and_rules() {
    let project = Project::new();
    let mut config = String::new();
    for site in ["a", "b"] {
        project.build(site, "", "/");
        project.append(
            &format!("{site}/docs/page-1/index.html"),
            "<p>seen by a1</p>\n<p>seen by b1</p>\n",
        );
        config += &format!(
            "[sites.{site}]\nurl = '{site}'\nnoise = ['by {site}\\d']\n\
             rules.of-{site} = {{ pages = '/docs/page-2/', select = 'nav' }}\n"
        );
    }
    project.write("sitetape.toml", config);
    for site in ["a", "b"] {
        project.expect(0, &format!("record {site} -o {site}-1.cassette"));
        let page = format!("{site}/docs/page-1/index.html");
        let text = String::from_utf8(project.read(&page)).unwrap();
        project.write(
            &page,
            text.replace("by a1", "by a2").replace("by b1", "by b2"),
        );
        let page = format!("{site}/docs/page-2/index.html");
        let text = String::from_utf8(project.read(&page)).unwrap();
        project.write(&page, text.replace("nav>", "div>"));
        project.expect(0, &format!("record {site} -o {site}-2.cassette"));
    }
    let history = json_of(&project, &["history", ".", "--format", "json"]);
    let steps = history["steps"].as_array().unwrap();
    let compared: Vec<_> = steps
        .iter()
        .filter(|step| !step["result"].is_null())
        .collect();
    assert_eq!(compared.len(), 2, "{history}");
    for ((own, other), step) in [("a", "b"), ("b", "a")].into_iter().zip(compared) {
        let (old, new) = (format!("{own}-1.cassette"), format!("{own}-2.cassette"));
        let diff = json_of(&project, &["diff", &old, &new, "--format", "json"]);
        let tried = json_of(
            &project,
            &[
                "try",
                &old,
                "--put",
                &format!("/={own}"),
                "--format",
                "json",
            ],
        );
        assert_eq!(step["moves"], diff["moves"]);
        for diff in [diff, tried] {
            let (moves, quiet) = (diff["moves"].to_string(), diff["quiet"].to_string());
            assert!(moves.contains(&format!("rule.of-{own}")), "{moves}");
            assert!(!moves.contains(&format!("rule.of-{other}")), "{moves}");
            assert!(quiet.contains(&format!("{other}2")), "{quiet}");
        }
        // A change that is only the site's own noise is none.
        let page =
            String::from_utf8(project.read(&format!("{own}/docs/page-1/index.html"))).unwrap();
        for (site, is_noise) in [(own, true), (other, false)] {
            let text = page.replace(&format!("by {site}2"), &format!("by {site}3"));
            let cassette = Cassette::open(project.path(&new)).unwrap();
            let edited = cassette.edited([Edit::put("/docs/page-1/", text)]).unwrap();
            edited.save(project.path("edited")).unwrap();
            let diff = json_of(&project, &["diff", &new, "edited", "--format", "json"]);
            assert_eq!(diff["quiet"] == json!([]), is_noise, "{diff}");
        }
    }
}
