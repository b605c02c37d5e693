//! The Rust examples of the README and of `docs/`, word for word. A change that breaks one breaks users' programs.
//!
//! This crate runs those that need no feature, and sitetape's `tests/usage` runs them all.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

const MANUAL: [&str; 4] = [
    include_str!("../../../README.md"),
    include_str!("../../../docs/testing.md"),
    include_str!("../../../docs/mock.md"),
    include_str!("../../../docs/rules.md"),
];
const SHOP: &[u8] = include_bytes!("../../../cassettes/shop.cassette");
const CONFIG: &str = r#"
[rules.has-heading]
pages = "/"
select = "h1"

[sites.shop]
url = "${SHOP_URL}"
assert.baseline = "cassettes/shop.cassette"
"#;

#[rustfmt::skip]
fn shop_stays_ready() {
    sitetape::assert_site("cassettes/shop.cassette").ari_at_least(85).passes("llms-txt");
}

#[rustfmt::skip]
fn rules_come_from_the_config() -> sitetape::Result<()> {
    let config = sitetape::Config::open("sitetape.toml")?;
    sitetape::assert_site("cassettes/shop.cassette").rules(config.rules());
    Ok(())
}

#[cfg(all(feature = "record", feature = "mock"))]
#[rustfmt::skip]
mod online {
    use std::sync::LazyLock;

    use crate::support::{SampleSite, Server};

    pub fn start_my_app() -> String {
        static APP: LazyLock<Server> = LazyLock::new(|| SampleSite::shop().named("https://tea.example").serve());
        APP.url()
    }

    pub fn the_app_has_not_regressed() {
        let url = start_my_app();
        sitetape::assert_site(sitetape::Recorder::new(url)).no_regression_from("cassettes/shop.cassette");
    }

    pub fn a_test_reads_the_config() -> sitetape::Result<()> {
        let config = sitetape::Config::open("sitetape.toml")?;
        let shop = config.site("shop")?;
        let assessment = shop.expectations()?.assess(&shop.recorder()?.record()?)?;
        assert!(assessment.holds(), "{assessment}");
        Ok(())
    }

    struct Crawler;

    impl Crawler {
        fn run(&self, url: &str) {
            assert_eq!(crate::get(url, "/", "").0, 200);
        }
    }

    pub fn a_crawler_reads_the_mock() -> sitetape::Result<()> {
        let cassette = sitetape::Cassette::open("cassettes/shop.cassette")?;
        let my_crawler = Crawler;
        let site = sitetape::MockSite::new(&cassette).strict(true).start(0)?;
        my_crawler.run(site.url());
        assert!(site.misses().is_empty(), "{}", site.misses());
        Ok(())
    }
}

/// The examples read files from the working directory, so this test runs itself again in a project.
#[test]
fn the_examples_of_the_manual_pass() -> sitetape::Result<()> {
    if Path::new("sitetape.toml").exists() {
        shop_stays_ready();
        #[cfg(all(feature = "record", feature = "mock"))]
        {
            online::the_app_has_not_regressed();
            online::a_test_reads_the_config()?;
            online::a_crawler_reads_the_mock()?;
        }
        return rules_come_from_the_config();
    }
    let project = tempfile::tempdir().unwrap();
    fs::write(project.path().join("sitetape.toml"), CONFIG).unwrap();
    sitetape::Cassette::read(SHOP)?.save(project.path().join("cassettes/shop.cassette"))?;
    let mut again = Command::new(env::current_exe().unwrap());
    again.arg("the_examples_of_the_manual_pass");
    #[cfg(all(feature = "record", feature = "mock"))]
    again.env("SHOP_URL", online::start_my_app());
    let output = again.current_dir(&project).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(said.contains("ok. 1 passed"), "{said}");
    Ok(())
}

#[test]
fn every_example_of_the_manual_is_here() {
    let words = |code: &str| Vec::from_iter(code.split_whitespace()).join(" ");
    let here = words(include_str!("manual.rs"));
    for page in MANUAL {
        for rest in page.split("```rust\n").skip(1) {
            let block = rest.split("```").next().unwrap().replace("#[test]", "");
            assert!(here.contains(&words(&block)), "add this example:\n{block}");
        }
    }
}
