//! Changes to the sample sites, each with the verdicts that it must get.

use crate::testkit::fixture::prelude::*;

deploys! {
    content_signal_fail: edit("content-signal=fail", ROBOTS, "Content-Signal:", "# Content-Signal:"),
    sitemap_fail: gone("sitemap=fail sitemap-lastmod=fail sitemap-segmented=fail discovery-file-404=fail discovery.sitemap=fail", "/sitemap.xml"),
    sitemap_lastmod_partial: put("sitemap-lastmod=partial sitemap-segmented=partial discovery.sitemap=warn", "/sitemap.xml", "tea.example/about", "{{origin}}/about\n"),
    sitemap_md_fail: gone("sitemap-md=fail", "/sitemap.md"),
    sitemap_md_partial: put("sitemap-md=partial", "/sitemap.md", "[About](/about)", "# Pages"),
    llms_txt_fail: gone("llms-txt=fail llms-conform=fail llms-indexes-agents=fail checkout-permalink=fail agent-instruction=fail discovery.llms_txt=warn", "/llms.txt"),
    llms_txt_fail_2: reply("llms-txt=fail", "/llms.txt", "403", Reply::new(403, "text/plain", "# Shop\n\n> A summary that is long enough to count\n\n- [A](/a)")),
    llms_txt_partial: header("llms-txt=partial", "/llms.txt", "content-type", "application/octet-stream"),
    llms_conform_partial: edit("llms-conform=partial", "/llms.txt", "> Loose", "Only loose"),
    llms_full_fail: gone("llms-full=fail", "/llms-full.txt"),
    md_mirror_fail: gone("md-mirror=fail", "/index.md"),
    md_mirror_partial: header("md-mirror=partial", "/index.md", "content-type", "text/plain"),
    md_negotiation_partial: header("md-negotiation=partial", HOME, "vary", "Accept-Encoding"),
    md_negotiation_fail: header("md-negotiation=fail", HOME, "content-type", "text/html; charset=utf-8"),
    md_alternate_fail: edit("md-alternate=fail", HOME, "text/markdown", "text/x-other"),
    link_headers_fail: header("link-headers=fail", HOME, "link", "</a.css>; rel=preload"),
    describedby_fail: custom("describedby=fail", HOME, "describedby", |site| site.header(HOME, "link", "").replace(HOME, "describedby", "help")),
    dns_aid_pass: custom("dns-aid=pass", "_agent.tea.example", "v=aid2", |site| site.put("/dns/TXT/_agent.tea.example", "")),
    agents_md_fail: gone("agents-md=fail agents-md-depth=fail", "/AGENTS.md"),
    agents_md_depth_partial: edit("agents-md-depth=partial", "/AGENTS.md", "## Example", "## More"),
}

fn redirected(site: SampleSite, path: &'static str, url: &'static str) -> SampleSite {
    moved(site, path, url, Reply::redirect(301, url))
}

#[test]
fn a_document_is_followed_to_another_host() {
    let closed = shop().put("/robots.txt", "User-agent: *\nDisallow: /\n");
    let api = moved(
        shop(),
        "/openapi.json",
        "https://api.tea.example/v1.json",
        not_found(),
    )
    .replace(
        "/.well-known/api-catalog",
        "{{origin}}/openapi.json",
        "https://api.tea.example/v1.json",
    );
    let mcp = moved(
        shop().replace(
            ARD,
            &format!("{{{{origin}}}}{CARD}"),
            "https://mcp.tea.example/card",
        ),
        CARD,
        "https://mcp.tea.example/card",
        not_found(),
    );
    let behind_a_catalog = |path, catalog| {
        let site = moved(
            shop(),
            "/openapi.json",
            "https://api.tea.example/v1.json",
            not_found(),
        );
        site.put(path, catalog)
    };
    let nesting = r#"{"linkset": [{"api-catalog": [{"href": "/inner"}]}]}"#;
    let nested =
        r#"{"linkset": [{"service-desc": [{"href": "https://api.tea.example/v1.json"}]}]}"#;
    let listing = r#"{"entries": [{"type": "application/vnd.oai.openapi+json;version=3.1", "url": "https://api.tea.example/v1.json"}]}"#;
    let to_subdomain = Reply::redirect(307, "https://mcp.tea.example/");
    let moved_endpoint = moved(
        shop().remove(CARD),
        "/mcp",
        "https://mcp.tea.example/",
        to_subdomain,
    );
    let linked_first = shop().replace("/", "<nav>", "<nav><a href=/llms.txt>For agents</a>");
    assert_each([
        (
            redirected(closed, "/robots.txt", "https://cdn.example/tea/robots.txt"),
            CLOSED,
        ),
        (
            redirected(
                linked_first,
                "/llms.txt",
                "https://docs.tea.example/llms.txt",
            ),
            "llms-txt=partial llms-conform=pass",
        ),
        (
            redirected(shop(), "/AGENTS.md", "https://docs.tea.example/AGENTS.md"),
            "agents-md=partial",
        ),
        (
            redirected(shop(), "/.well-known/x402", "https://api.tea.example/x402"),
            "x402=partial",
        ),
        (api, "openapi=pass"),
        (
            behind_a_catalog("/.well-known/api-catalog", nesting).put("/inner", nested),
            "openapi=pass",
        ),
        (behind_a_catalog(ARD, listing), "openapi=pass"),
        (moved_endpoint, "mcp-live=pass"),
        (mcp, "mcp-card=pass mcp-live=pass"),
    ]);
}

#[test]
fn a_site_under_a_path_keeps_its_files_there() {
    let site = moved(brochure(), "/", "https://tea.example/project/", not_found());
    let site = moved(
        site,
        "/llms.txt",
        "https://tea.example/project/llms.txt",
        not_found(),
    );
    let site = moved(
        site,
        "/sitemap.xml",
        "https://tea.example/project/sitemap.xml",
        not_found(),
    )
    .reply("/robots.txt", not_found());
    let mut cassette = record_from("/project/", site, Recorder::default());
    assert_report(&cassette.score().unwrap(), "llms-txt=pass sitemap=partial");
    // A cassette that never asked there can't say.
    cassette
        .exchanges_mut()
        .retain(|exchange| !exchange.key.url.path().ends_with("/project/llms.txt"));
    assert_report(&cassette.score().unwrap(), "llms-txt=inconclusive");
}

#[test]
fn a_folder_under_a_path_says_nothing_about_the_roots_files() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let score = || {
        Recorder::folder(folder.path())
            .public_url("https://x.example/docs/")
            .record()
            .unwrap()
            .score()
            .unwrap()
    };
    write(
        "index.html",
        "<!doctype html><title>Docs</title><h1>Docs</h1>",
    );
    write("robots.txt", "User-agent: *\nAllow: /\n");
    assert_report(
        &score(),
        "robots-valid=inconclusive llms-txt=fail sitemap=fail",
    );
    write(
        "llms.txt",
        "# Docs\n\n> All that there is to know about brewing tea at home.\n",
    );
    assert_report(&score(), "llms-txt=pass");
}

#[test]
fn a_shop_under_a_path_keeps_its_feed_and_sitemap_there() {
    let site = [
        ("/", "https://tea.example/shop/"),
        (FEED, "https://tea.example/shop/product-feed.xml"),
        ("/sitemap.xml", "https://tea.example/shop/sitemap.xml.gz"),
    ]
    .into_iter()
    .fold(shop().remove("/llms.txt"), |site, (path, url)| {
        moved(site, path, url, not_found())
    });
    let report = record_from("/shop/", site, Recorder::default())
        .score()
        .unwrap();
    assert_report(&report, "discovery.merchant-feed=clean sitemap=partial");
}

#[test]
fn a_sitemap_line_counts_behind_a_warning() {
    let robots = "<br />\n<b>Warning</b>: x<br />\nSitemap: https://tea.example/sitemap.xml\n";
    assert_each([(
        shop().reply("/robots.txt", Reply::html(200, robots)),
        "sitemap=pass",
    )]);
}

#[test]
fn headers_are_read_by_their_rfcs() {
    let hsts = |value| shop().header("/", "strict-transport-security", value);
    let link = |value| {
        shop()
            .replace("/", "describedby", "help")
            .header("/", "link", value)
    };
    let signal = |name, value| {
        shop()
            .put("/robots.txt", "User-agent: *\nAllow: /\n")
            .header("/", name, value)
    };
    assert_each([
        (hsts("max-age=0"), "security-headers=partial"),
        (
            hsts("max-age=600; preload; preload"),
            "security-headers=partial",
        ),
        (hsts("includeSubDomains"), "security-headers=partial"),
        (
            hsts("preload; Max-Age=\"600\""),
            "security-headers=pass discovery.transport_security=clean",
        ),
        (
            link("</llms.txt>; rel=\"describedby\"; anchor=\"/\""),
            "describedby=pass link-headers=pass",
        ),
        (
            link("</llms.txt>; rel=\"describedby\"; anchor=\"/about\""),
            "describedby=fail link-headers=fail",
        ),
        (
            link("</de/>; rel=alternate; hreflang=de; type=\"text/html; charset=utf-8\""),
            "href-lang=pass link-headers=fail",
        ),
        (
            signal("content-signal", "ai-train=no"),
            "content-signal=pass training-policy=pass",
        ),
        (
            signal("content-usage", "train-ai=n"),
            "content-signal=pass training-policy=pass",
        ),
        (
            signal("x-other", "a=b"),
            "content-signal=fail training-policy=fail",
        ),
    ]);
    assert_eq!(
        unmet(
            &score(hsts("max-age=0")),
            "discovery.transport_security=clean"
        )
        .len(),
        1
    );
}

#[test]
fn a_wildcard_is_no_discovery_record() {
    let record = Reply::new(200, "text/plain", "1 edge.cdn.example. alpn=h2");
    let wildcard = brochure().rule(|request, reply| {
        if request.path().starts_with("/dns/HTTPS/") {
            Reply::new(200, "text/plain", "1 edge.cdn.example. alpn=h2")
        } else {
            reply
        }
    });
    assert_each([
        (wildcard, "dns-aid=fail"),
        (
            brochure().reply("/dns/HTTPS/_index._agents.tea.example", record),
            "dns-aid=pass",
        ),
    ]);
}
