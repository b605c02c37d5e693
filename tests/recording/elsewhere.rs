//! Documents that a public site keeps on other hosts. Each host is a loopback server, named with `--connect-to`.

use sitetape::Recorder;
use sitetape::report::State;

use crate::dns_server::{self, NO_SUCH_NAME};
use crate::inspect::{assert_replays_alike, states};
use crate::support::{Reply, SampleSite, Server};

const ORIGIN: &str = "http://tea.example";
const CARD: &str = "/.well-known/mcp/server-card.json";

#[test]
fn documents_are_followed_to_other_hosts_without_the_sites_credentials() {
    let shop = || SampleSite::shop().named(ORIGIN);
    let others = shop()
        .put("/robots.txt", "User-agent: *\nDisallow: /\n")
        .serve();
    let site = shop()
        .reply(
            "/robots.txt",
            Reply::redirect(301, "http://cdn.example/robots.txt"),
        )
        .reply(
            "/llms.txt",
            Reply::redirect(308, "//docs.tea.example/llms.txt"),
        )
        .reply(
            "/product-feed.xml",
            Reply::redirect(302, "http://cdn.example/product-feed.xml"),
        )
        .reply("/mcp", Reply::redirect(307, "http://mcp.tea.example/mcp"))
        .remove("/openapi.json")
        .replace(
            "/.well-known/api-catalog",
            "{{origin}}/openapi.json",
            "http://api.tea.example/openapi.json",
        )
        .remove(CARD)
        .replace(
            "/.well-known/ard.json",
            &format!("{{{{origin}}}}{CARD}"),
            &format!("http://mcp.tea.example{CARD}"),
        )
        .serve();
    let names = dns_server::serve(|_, _| Err(NO_SUCH_NAME));
    let route = |recorder: Recorder, host: &str, server: &Server| {
        recorder
            .connect_to(format!("{host}:80:{}", server.address))
            .connect_to(format!("{host}:443:{}", server.address))
    };
    let hosts = [
        "cdn.example",
        "docs.tea.example",
        "api.tea.example",
        "mcp.tea.example",
    ];
    let recorder = hosts.iter().fold(Recorder::new(ORIGIN), |recorder, host| {
        route(recorder, host, &others)
    });
    let cassette = route(recorder, "tea.example", &site)
        .dns_server(names)
        .header("Authorization", "Bearer kettle-kettle-kettle")
        .pages(0)
        .record()
        .unwrap();

    let states = states(&cassette);
    for (check, state) in [
        ("ai-search-bots", State::Fail),
        ("no-blanket-disallow", State::Fail),
        ("llms-txt", State::Partial),
        ("llms-conform", State::Pass),
        ("openapi", State::Pass),
        ("mcp-card", State::Pass),
        ("mcp-live", State::Pass),
    ] {
        assert_eq!(states[check], state, "{check}");
    }
    let log = others.log();
    for host in hosts {
        assert!(
            log.iter().any(|request| request.header("host") == host),
            "{host}"
        );
    }
    assert!(
        log.iter()
            .any(|request| request.path() == "/product-feed.xml")
    );
    assert!(
        log.iter()
            .all(|request| request.header("authorization").is_empty())
    );
    assert!(
        site.log()
            .iter()
            .any(|request| !request.header("authorization").is_empty())
    );
    assert_replays_alike(&cassette);
}
