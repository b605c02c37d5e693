//! Third-party servers, each started by a `run PORT` script in the folder that `SITETAPE_SITES` names.

use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use sitetape::report::{Availability, State, Status};
use sitetape::{Cassette, Recorder};

use crate::reading::{assert_ari, assert_readiness, assert_replays, assert_unchanged, score};

const FILES: &str =
    "robots-valid sitemap llms-txt llms-full agents-md md-mirror sitemap-md web-bot-auth";
const OAUTH: &str = "oauth-protected-resource oauth-as";

/// It stops when it is dropped.
pub struct RealSite {
    child: Child,
    port: u16,
}

impl RealSite {
    pub fn start(name: &str, options: &[(&str, &str)]) -> Self {
        let folder = PathBuf::from(
            std::env::var_os("SITETAPE_SITES").expect("SITETAPE_SITES names the folder"),
        );
        let port = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let mut command = Command::new("bash");
        command
            .arg(folder.join(name).join("run"))
            .arg(port.to_string())
            .envs(options.iter().copied());
        let child = command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut site = Self { child, port };
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert_eq!(
                site.child.try_wait().unwrap(),
                None,
                "{name} stopped before it served"
            );
            std::thread::sleep(Duration::from_millis(50));
        }
        site
    }

    pub fn recorder(&self) -> Recorder {
        Recorder::new(format!("http://127.0.0.1:{}", self.port)).timeout(Duration::from_secs(60))
    }

    fn record(&self) -> Cassette {
        self.recorder().record().unwrap()
    }
}

impl Drop for RealSite {
    fn drop(&mut self) {
        // `Child::kill` would give a server no chance to stop its workers.
        let asked = Command::new("bash")
            .args(["-c", "kill $0"])
            .arg(self.child.id().to_string())
            .status();
        if !asked.is_ok_and(|status| status.success()) {
            let _ = self.child.kill();
        }
        let _ = self.child.wait();
    }
}

#[track_caller]
fn assert_steady(first: &Cassette, again: Recorder) {
    assert_replays(first);
    assert_unchanged(first, &again.record().unwrap());
}

#[test]
#[ignore = "needs SITETAPE_SITES"]
fn a_single_page_app_gets_no_credit_for_its_catch_all() {
    let site = RealSite::start("spa", &[]);
    let cassette = site.record();
    let report = score(&cassette);
    assert_ari(&report, State::Fail, FILES);
    assert_ari(
        &report,
        State::Fail,
        "real-404 ssr-home no-js-only md-negotiation",
    );
    assert_ari(
        &report,
        State::NotApplicable,
        "openapi a2a-card mcp-live add-to-cart ucp-profile",
    );
    assert_eq!(report.ari.bonus, 0);
    assert_readiness(&report, Status::Fail, "discovery.sitemap");
    assert_readiness(&report, Status::Warn, "discovery.llms_txt");
    assert_steady(&cassette, site.recorder());
}

#[test]
#[ignore = "needs SITETAPE_SITES"]
fn an_api_gets_credit_for_its_interfaces_and_none_for_its_json_404s() {
    let site = RealSite::start("api", &[]);
    let cassette = site.record();
    let report = score(&cassette);
    assert_ari(
        &report,
        State::Pass,
        "openapi mcp-live a2a-card json-errors public-api real-404",
    );
    assert_ari(&report, State::Fail, FILES);
    assert_ari(&report, State::Fail, OAUTH);
    assert_ari(
        &report,
        State::Fail,
        "api-catalog mcp-card agents-json agent-permissions pap nlweb-ask ard",
    );
    assert_steady(&cassette, site.recorder());
}

#[test]
#[ignore = "needs SITETAPE_SITES"]
fn a_protected_mcp_server_leads_to_its_oauth_metadata() {
    let site = RealSite::start("api", &[("MCP_AUTH", "1")]);
    let cassette = site.record();
    let report = score(&cassette);
    assert_ari(&report, State::Pass, OAUTH);
    assert_ari(&report, State::Partial, "mcp-live");
    assert_steady(&cassette, site.recorder());
}

#[test]
#[ignore = "needs SITETAPE_SITES"]
fn an_mcp_server_that_nothing_advertises_is_found() {
    let site = RealSite::start("mcp-ts", &[]);
    let cassette = site.record();
    let report = score(&cassette);
    assert_ari(&report, State::Pass, "mcp-live");
    assert!(
        report
            .ari
            .check("mcp-live")
            .unwrap()
            .evidence
            .contains("13")
    );
    assert_ari(&report, State::Fail, "status-200 mcp-card");
    assert_steady(&cassette, site.recorder());
}

#[test]
#[ignore = "needs SITETAPE_SITES"]
fn a_docs_preview_is_read_in_full_under_its_public_name() {
    let site = RealSite::start("docs", &[]);
    let recorder = || site.recorder().public_url("https://docs.example.test");
    let cassette = recorder().record().unwrap();
    let report = score(&cassette);
    assert_ari(
        &report,
        State::Pass,
        "canonical llms-txt llms-conform llms-full real-404 compression lang one-h1",
    );
    assert_ari(&report, State::Partial, "sitemap md-mirror");
    assert_ari(
        &report,
        State::Fail,
        "robots-valid md-negotiation link-headers jsonld og-tags",
    );
    assert_readiness(
        &report,
        Status::Pass,
        "discovery.llms_txt discovery.sitemap",
    );
    assert_eq!(report.warnings, [""; 0]);
    assert!(
        score(&site.record())
            .warnings
            .iter()
            .any(|warning| warning.contains("https://docs.example.test"))
    );
    assert_steady(&cassette, recorder());
}

#[test]
#[ignore = "needs SITETAPE_SITES"]
fn both_personas_reach_oscars_guest_checkout() {
    let site = RealSite::start("oscar", &[]);
    let cassette = site.recorder().journey(true).record().unwrap();
    let report = score(&cassette);
    assert_ari(
        &report,
        State::Pass,
        "add-to-cart guest-checkout site-search pdp-facts-html robots-valid sitemap",
    );
    assert_ari(
        &report,
        State::Fail,
        "jsonld product-facts canonical llms-txt",
    );
    assert_readiness(
        &report,
        Status::Pass,
        "journey.discovery journey.product_data journey.price journey.inventory",
    );
    assert_readiness(
        &report,
        Status::Pass,
        "journey.cart journey.checkout journey.auth",
    );
    assert_readiness(
        &report,
        Status::Pass,
        "discovery.product_page discovery.sitemap discovery.agent_policy",
    );
    assert_readiness(
        &report,
        Status::Skipped,
        "journey.payment discovery.merchant-feed truth.price",
    );
    assert_readiness(&report, Status::Warn, "journey.refund");
    assert_readiness(
        &report,
        Status::Fail,
        "schema.product schema.offer_price schema.availability",
    );
    assert_replays(&cassette);
}

/// Each basket has its own token and its own line number, both in hidden fields.
#[test]
#[ignore = "needs SITETAPE_SITES"]
fn two_journeys_through_oscar_do_not_differ() {
    let site = RealSite::start("oscar", &[]);
    let record = || site.recorder().journey(true).record().unwrap();
    assert_unchanged(&record(), &record());
}

#[test]
#[ignore = "needs SITETAPE_SITES"]
fn turning_guest_checkout_off_shows_in_the_diff() {
    let [old, new] = ["1", "0"].map(|setting| {
        let site = RealSite::start("oscar", &[("GUEST_CHECKOUT", setting)]);
        site.recorder()
            .journey(true)
            .public_url("https://shop.example.test")
            .record()
            .unwrap()
    });
    let report = score(&new);
    assert_ari(&report, State::Pass, "add-to-cart");
    assert_ari(&report, State::Fail, "guest-checkout");
    assert_readiness(&report, Status::Pass, "journey.cart");
    assert_readiness(&report, Status::Warn, "journey.checkout");
    let diff = old.diff(&new).unwrap();
    for id in ["guest-checkout", "journey.checkout"] {
        let moved = diff.regressions().find(|moved| moved.id == id).expect(id);
        assert!(
            moved.points < 0.0
                && moved
                    .causes
                    .iter()
                    .any(|cause| cause.url.contains("/checkout/")),
            "{moved:#?}"
        );
    }
    assert!(diff.readiness.delta < Some(0));
}

#[test]
#[ignore = "needs SITETAPE_SITES"]
fn oscars_prices_and_stock_are_read_from_the_text() {
    let site = RealSite::start("oscar", &[]);
    let record = |slugs: &[&str]| {
        let recorder = slugs.iter().fold(site.recorder(), |recorder, slug| {
            recorder.product(format!("/catalogue/{slug}/"))
        });
        score(&recorder.journey(true).record().unwrap())
    };
    let report = record(&["copper-kettle_4", "enamel-mug_1", "cedar-canoe_14"]);
    let read: Vec<_> = report
        .products
        .iter()
        .map(|own| {
            (
                own.price.as_deref(),
                own.currency.as_deref(),
                own.availability,
            )
        })
        .collect();
    let expected = [
        ("79.00", Availability::OutOfStock),
        ("12.99", Availability::InStock),
        ("1249.00", Availability::InStock),
    ];
    assert_eq!(
        read,
        expected.map(|(price, stock)| (Some(price), Some("GBP"), Some(stock)))
    );
    assert_readiness(&report, Status::Pass, "journey.cart");
    assert_readiness(
        &record(&["copper-kettle_4"]),
        Status::Skipped,
        "journey.cart journey.checkout",
    );
    assert_readiness(
        &record(&["fisherman-jumper_5"]),
        Status::Pass,
        "journey.inventory journey.cart journey.checkout",
    );
}
