//! If it didn't look, it is not green, and a baseline must guard something.

use std::fs;
use std::time::Duration;

use crate::project::{BASELINE, Deployment, NOINDEX, Project, broken_reply};
use crate::support::{Reply, SampleSite};

#[test]
fn a_configured_folder_is_its_site_however_it_is_spelled() {
    let project = Project::of_folder();
    project.expect(0, "check dist");
    project.append("dist/docs/page-2/index.html", NOINDEX);
    let absolute = project.path("dist").display().to_string();
    for target in ["site", "dist", "./dist/", "dist/docs/..", &absolute] {
        project.expect_in("", 1, &["check", target]);
    }
    // As the Action calls it.
    project.expect(1, "check --format=github --output=new.cassette -- dist");
    project.expect(1, "assert new.cassette");
    project.expect(1, "assert ./cassettes/site.cassette");

    project.write("src/dist/index.html", "<title>Another folder</title>");
    project.expect_in("src", 1, &["check"]);
    project.expect_in("src", 1, &["check", "../dist"]);
    project.expect_in("dist", 1, &["check", "."]);
    project.expect_in("src", 2, &["check", "dist"]);

    fs::rename(project.path("dist"), project.path("out")).unwrap();
    project.expect(1, "check out");
}

#[test]
fn a_configured_url_is_its_site_however_it_is_spelled() {
    let (project, site) = (Project::new(), Deployment::new());
    let url = site.server.url();
    project.expect(0, &format!("init {url} --pages 0"));
    site.answer(|_, reply| reply.header("x-robots-tag", "noindex"));
    let port = site.server.address.port();
    for target in [
        format!("{url}/"),
        format!("127.0.0.1:{port}"),
        format!("HTTP://LocalHost:{port}/index.html#top"),
    ] {
        project.expect(1, &format!("check {target}"));
    }
}

#[test]
fn a_preview_of_a_site_is_compared_with_its_baseline_and_gets_no_credentials() {
    let project = Project::new();
    let [staging, preview] = [SampleSite::shop(), SampleSite::shop_after_bad_deploy()]
        .map(|site| site.named(crate::ORIGIN).serve());
    let config = format!(
        "[sites.site]\nurl = '{}'\nassert.baseline = '{BASELINE}'\n\
         record = {{ as = 'https://tea.example', pages = 0, header = ['X-Env: staging'] }}",
        staging.url()
    );
    project.write("sitetape.toml", config);
    project.expect(0, "check --update");
    project.expect(1, &format!("check {} --pages 0", preview.url()));
    assert!((preview.log().iter()).all(|request| request.header("x-env").is_empty()));
}

#[test]
fn a_config_outside_the_repository_is_not_read() {
    let project = Project::of_folder();
    project.write("vendor/.git", "");
    let said = project.expect_in("vendor", 2, &["check"]);
    assert!(said.contains("nothing to check"), "{said}");
}

#[test]
fn with_nothing_to_hold_a_site_to_it_is_undecided() {
    let project = Project::new();
    project.build("dist", "", "/");
    let said = project.expect(2, "check dist -o new.cassette --format json");
    assert!(said.contains(r#""result": "undecided""#), "{said}");
    project.expect(2, "assert new.cassette");
    project.expect(0, "assert new.cassette --min-ari 1");
    let cassette = sitetape::Cassette::open(project.path("new.cassette")).unwrap();
    let assessment = sitetape::Expectations::new().assess(&cassette).unwrap();
    assert!(assessment.is_undecided() && !assessment.holds());
}

#[test]
fn a_build_for_a_sub_path_is_guarded_there() {
    for (origin, base, public) in [
        ("https://tea.example", "/repo/", "https://tea.example/repo/"),
        (
            "https://tea.example",
            "/docs/v2/",
            "https://tea.example/docs/v2/",
        ),
        ("", "/repo/", "http://localhost/repo/"),
    ] {
        let project = Project::new();
        project.build("dist", origin, base);
        let said = project.expect(2, "init dist --as https://tea.example");
        assert!(said.contains("base path"), "{said}");
        project.expect(0, "init dist");
        let config = String::from_utf8(project.read("sitetape.toml")).unwrap();
        assert!(config.contains(&format!("as = \"{public}\"")), "{config}");
        project.expect(0, "check");
        fs::remove_dir_all(project.path("dist/docs")).unwrap();
        project.expect(1, "check");
    }
}

#[test]
fn the_sub_path_is_found_behind_a_root_page_that_only_sends_on() {
    let project = Project::new();
    project.build("dist/en", "https://tea.example", "/repo/en/");
    let refresh = "<!doctype html><meta http-equiv=refresh content='0;url=/repo/en/'>";
    project.write("dist/index.html", refresh);
    let said = project.expect(0, "init dist");
    assert!(said.contains("--as https://tea.example/repo/\n"), "{said}");
}

#[test]
fn a_dead_section_is_no_wrong_base_path() {
    let project = Project::new();
    project.build("dist", "", "/");
    let links = "<a href=/old/>Old</a><a href=/old/a/>A</a><a href=/docs/page-1/>One</a>";
    project.write("dist/index.html", format!("<!doctype html>{links}"));
    assert!(!project.expect(0, "init dist").contains("--as"));
}

#[test]
fn a_baseline_that_guards_nothing_passes_nothing() {
    let project = Project::new();
    project.build("dist", "", "/repo/");
    project.expect(0, "record dist -o old.cassette");
    let said = project.expect(2, "check dist --baseline old.cassette");
    assert!(said.contains("base path"), "{said}");
}

#[test]
fn a_build_for_the_root_is_not_guarded_under_a_path() {
    let project = Project::new();
    project.build("dist", "", "/");
    let said = project.expect(2, "init dist --as https://tea.example/repo/");
    assert!(said.contains("base path"), "{said}");
}

#[test]
fn no_first_baseline_is_made_of_an_outage_or_a_sign_in() {
    let (project, site) = (Project::new(), Deployment::new());
    let url = site.server.url();
    let is_refused = |cause: &str, break_the_site: &dyn Fn()| {
        for command in [
            format!("init {url} --retries 0"),
            format!("check {url} --retries 0 --baseline {BASELINE} --update"),
        ] {
            break_the_site();
            let said = project.expect(2, &command);
            assert!(said.contains(cause), "{said}");
            assert!(!project.path(BASELINE).exists() && !project.path("sitetape.toml").exists());
        }
    };
    let form = "<!doctype html><form><input type=password></form>";
    is_refused("never came", &|| site.fail_after(40, broken_reply()));
    is_refused("outage", &|| site.fail_after(0, Reply::html(503, "")));
    is_refused("sign-in", &|| site.fail_after(0, Reply::html(401, "")));
    is_refused("sign-in", &|| site.fail_after(0, Reply::html(200, form)));
    is_refused("sign-in", &|| site.ask_for_sign_in());
}

#[test]
fn no_update_is_made_while_a_crawled_page_times_out() {
    let (project, site) = (Project::new(), Deployment::new());
    site.answer(|request, reply| match request.path() {
        "/terms" => Reply::html(200, "<title>Terms</title><a href=/notes/old>Old</a>"),
        "/notes/old" => Reply::html(200, "<title>Old notes</title><h1>Notes</h1>"),
        _ => reply,
    });
    project.expect(0, &format!("init {} --timeout 3", site.server.url()));
    let baseline = project.read(BASELINE);
    site.answer(|request, reply| match request.path() {
        "/terms" => Reply::html(200, "<title>Terms</title><a href=/notes/old>Old</a>"),
        "/notes/old" => Reply {
            delay: Duration::from_secs(30),
            ..reply
        },
        _ => reply,
    });
    let said = project.expect(2, "check --update --retries 0");
    assert!(said.contains("/notes/old"), "{said}");
    assert_eq!(project.read(BASELINE), baseline);
}

#[test]
fn one_sites_error_hides_no_other_sites_regression() {
    let project = Project::of_folder();
    project.append("sitetape.toml", "[sites.blog]\nurl = 'public'\n");
    project.expect(2, "check");
    project.append("dist/index.html", NOINDEX);
    let said = project.expect(1, "check --report junit=report.xml");
    assert!(
        said.contains(NOINDEX) && said.contains("site blog: public"),
        "{said}"
    );
    let report = String::from_utf8(project.read("report.xml")).unwrap();
    assert!(report.contains("<testsuite name=\"blog\""), "{report}");
    let said = project.expect(1, "assert");
    assert!(said.contains("blog.cassette is not recorded"), "{said}");
}

#[cfg(unix)]
mod start {
    use std::net::TcpListener;
    use std::process::{Child, Stdio};

    use super::*;

    const SHOP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/cassettes/shop.cassette");

    fn free_port() -> u16 {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.local_addr().unwrap().port()
    }

    /// Returns once the start command runs.
    fn begin_check(project: &Project, port: u16, script: &str) -> Child {
        let url = format!("127.0.0.1:{port}");
        let start = format!("touch started; {script}");
        let args = ["check", &url, "--min-ari=1", "--pages=0", "--start", &start];
        let mut command = project.command("", &args);
        let check = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
        while fs::remove_file(project.path("started")).is_err() {
            std::thread::sleep(Duration::from_millis(20));
        }
        check.unwrap()
    }

    #[test]
    fn of_two_checks_on_one_port_the_second_is_refused() {
        let (project, port) = (Project::new(), free_port());
        let serve = format!(
            "'{}' serve '{SHOP}' --port {port}",
            env!("CARGO_BIN_EXE_sitetape")
        );
        let late = format!("until [ -e go ]; do sleep 0.1; done; exec {serve}");
        let first = begin_check(&project, port, &late);
        let url = format!("localhost:{port}");
        let args = ["check", &url, "--min-ari=1", "--start", &serve];
        let second = project.command("", &args).output().unwrap();
        project.write("go", "");
        assert!(first.wait_with_output().unwrap().status.success());
        assert_eq!(second.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&second.stderr).contains("another sitetape"));
    }

    #[test]
    fn a_server_that_the_command_did_not_start_is_not_taken_for_its_own() {
        for script in ["exec sleep 600", "sleep 1; exit 1"] {
            let (project, port) = (Project::new(), free_port());
            let check = begin_check(&project, port, script);
            let mut other = project.command("", &["serve", SHOP, "--port", &port.to_string()]);
            let mut other = other.stdout(Stdio::null()).spawn().unwrap();
            let output = check.wait_with_output().unwrap();
            other.kill().unwrap();
            other.wait().unwrap();
            let told = String::from_utf8_lossy(&output.stderr);
            assert!(told.contains("start command"), "{told}");
            assert_eq!(output.status.code(), Some(2), "{told}");
        }
    }

    #[test]
    fn the_start_timeout_ends_a_request_that_is_never_answered() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = listener.local_addr().unwrap().to_string();
        // Were the request's own timeout waited for, this would take an hour.
        let args = [
            "check",
            &url,
            "--start=exec sleep 600",
            "--start-timeout=2",
            "--timeout=3600",
        ];
        let said = Project::new().expect_in("", 2, &args);
        assert!(said.contains("had not answered after 2 s"), "{said}");
    }
}

#[test]
fn a_link_that_forgets_a_folders_base_path_is_dead_and_one_to_the_rest_of_the_host_is_not() {
    let project = Project::new();
    project.build("dist", "https://tea.example", "/manual/");
    project.expect(0, "init dist");
    project.append(
        "dist/index.html",
        "<a href='/'>The shop</a><a href='/blog/'>The blog</a>",
    );
    project.expect(0, "check");
    project.append("dist/index.html", "<a href='/docs/page-1/'>Brewing</a>");
    assert!(
        project
            .expect(1, "check")
            .contains("the page is /manual/docs/page-1/")
    );
}
