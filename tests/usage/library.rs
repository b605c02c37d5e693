use std::time::Duration;

use sitetape::{Cassette, Level, Recorder, assert_site};

use crate::support::{Reply, SampleSite};
use crate::{BAD, Running, SHOP, get};

fn failure(assertion: impl FnOnce() + std::panic::UnwindSafe) -> String {
    *std::panic::catch_unwind(assertion)
        .unwrap_err()
        .downcast()
        .unwrap()
}

#[tokio::test]
async fn assertions_work_inside_a_runtime() {
    assert_site(SHOP)
        .ari_at_least(100)
        .readiness_at_least(100)
        .level_at_least(Level::L5)
        .passes("llms-txt")
        .passes("journey.cart");
}

#[test]
fn a_failure_names_the_line_and_every_unmet_expectation() {
    let line = line!() + 1;
    let message = failure(|| drop(assert_site(BAD).readiness_at_least(90).passes("indexable")));
    for part in [
        &format!("library.rs:{line}:"),
        "readiness-v2 at least 90: found 64",
        "x-robots-tag: noindex",
        "Fix: Remove `noindex`",
    ] {
        assert!(message.contains(part), "{message}");
    }
    assert!(
        failure(|| drop(assert_site(SHOP).passes("indexible")))
            .contains("did you mean \"indexable\"")
    );
}

#[test]
fn a_running_app_is_held_to_a_committed_cassette() {
    let [good, bad] = [SampleSite::shop(), SampleSite::shop_after_bad_deploy()]
        .map(|site| site.named("https://tea.example").serve());
    assert_site(Recorder::new(good.url())).no_regression_from(SHOP);
    let url = bad.url();
    assert!(
        failure(|| drop(assert_site(Recorder::new(url)).no_regression_from(SHOP)))
            .contains("+ User-agent: OAI-SearchBot")
    );
}

#[test]
fn each_client_gets_its_own_recorded_answer() {
    let site = SampleSite::shop().rule(|request, reply| {
        if request.header("user-agent").contains("GPTBot") {
            Reply::html(403, "No bots")
        } else {
            reply
        }
    });
    let origin = site
        .reply("/auth.md", Reply::stall())
        .reply("/sitemap.md", Reply::new(99, "", ""))
        .reply("/about", Reply::redirect(301, "/terms"))
        .serve();
    let file = tempfile::NamedTempFile::new().unwrap();
    Recorder::new(origin.url())
        .timeout(Duration::from_secs(2))
        .record()
        .unwrap()
        .save(file.path())
        .unwrap();
    let mock = Running::start(&["serve", file.path().to_str().unwrap()]);
    let ask = |path: &str, headers: &str| get(&mock.url, path, headers);
    assert_eq!(
        [
            ask("/", "User-Agent: GPTBot/9\r\n").0,
            ask("/", "User-Agent: curl/8\r\n").0,
            ask("/robots.txt", "User-Agent: GPTBot/9\r\n").0
        ],
        [403, 200, 200]
    );
    assert!(
        ask("/", "Accept: text/markdown\r\n")
            .1
            .contains("# Leafwright Tea")
            && !ask("/", "").1.contains("content-encoding")
    );
    assert!(
        ask("/robots.txt", "")
            .1
            .contains(&format!("Sitemap: {}/sitemap.xml", mock.url))
            && ask("/about", "")
                .1
                .contains(&format!("location: {}/terms", mock.url))
    );
    assert_eq!(
        [
            ask("/auth.md", "X-Impatient: 1\r\n").0,
            ask("/sitemap.md", "").0
        ],
        [0, 0]
    );
    let (status, miss) = ask("/robot.txt?key=secret", "");
    assert!(
        status == 502 && miss.contains("x-sitetape-miss") && !miss.contains("secret"),
        "{miss}"
    );
    assert!(
        ask("/robot.txt", "")
            .1
            .contains("nearest recording is GET /robots.txt")
    );
}

#[test]
fn fifty_mounts_of_one_cassette_do_not_disturb_each_other() {
    let cassette = Cassette::open(SHOP).unwrap();
    let mount_and_read = || {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        let server = runtime.block_on(wiremock::MockServer::builder().start());
        runtime.block_on(cassette.mount(&server));
        assert!(
            get(&server.uri(), "/sitemap.xml", "")
                .1
                .contains(&format!("<loc>{}/sitemap-pages.xml", server.uri()))
        );
    };
    std::thread::scope(|scope| (0..50).for_each(|_| drop(scope.spawn(mount_and_read))));
}
