//! Changes to the sample sites, each with the verdicts that it must get.

use crate::testkit::fixture::prelude::*;

deploys! {
    ssr_home_partial: edit("ssr-home=partial one-h1=fail", HOME, "<h1>Loose-leaf tea</h1>", ""),
    no_js_only_fail: put("no-js-only=fail title=fail meta-description=fail canonical=fail lang=fail og-tags=fail viewport=fail author=partial org-entity=fail org-completeness=fail", HOME, "<div id=app>", SHELL),
    ssr_home_fail: put("ssr-home=fail heading-order=fail img-alt=not_applicable ssr-inner=not_applicable visible-date=partial sources=fail about-contact=fail dev-portal=fail policy-links=fail", HOME, "WebPage", SHELL),
    ssr_inner_partial: put("ssr-inner=partial", "/about", "We buy each tea", "<h1>About</h1>"),
    ssr_inner_fail: custom("ssr-inner=fail", "/about /shipping", "404", |site| site.remove("/about").remove("/shipping")),
    status_200_partial: custom("status-200=partial", HOME, "302", |site| site.rule(|request, reply| match request.target.as_str() {
        "/" => Reply::redirect(302, "/?a"),
        "/?a" => Reply::redirect(302, "/?b"),
        _ => reply,
    })),
    real_404_fail: reply("real-404=fail", "/sitetape-no-such-page", "200", Reply::html(200, "<h1>Hello</h1>")),
    real_404_partial: reply("real-404=partial", "/sitetape-no-such-page", "302", Reply::redirect(302, "/404")),
    content_type_partial: header("content-type=partial", HOME, "content-type", "text/html"),
    content_type_fail: header("content-type=fail", HOME, "content-type", "text/plain"),
    ttfb_partial: slow("ttfb=partial", 801),
    ttfb_fail: slow("ttfb=fail", 2001),
    page_weight_fail: pad("page-weight=fail text-ratio=fail", 1_000_000),
    text_ratio_partial: pad("text-ratio=partial", 8000),
    compression_partial: header("compression=partial", HOME, "content-encoding", ""),
    streaming_stable_partial: edit("streaming-stable=partial", HOME, "</main>", "<script>document.write(1)</script></main>"),
}

#[test]
fn a_refresh_is_followed_as_a_redirect() {
    const FOLLOWED: &str = "ssr-home=pass title=pass status-200=pass";
    let stub = |reply: Reply| moved(brochure(), "/", "https://tea.example/en/", reply);
    let at_once = || {
        stub(Reply::html(
            200,
            "<meta http-equiv=\"refresh\" content=\"0; url=/en/\">",
        ))
    };
    let after = |start: &str| {
        stub(Reply::html(
            200,
            format!("{start}<meta http-equiv=refresh content='0\turl=/en/'>"),
        ))
    };
    let in_head = |tag: &str| brochure().replace("/", "</head>", &format!("{tag}</head>"));
    assert_each([
        (at_once(), FOLLOWED),
        (
            after(&format!("<style>{}</style>", "a{b:c}".repeat(15_000))),
            FOLLOWED,
        ),
        (
            after("<script>location = '/en/'</script><noscript>"),
            FOLLOWED,
        ),
        (after("Redirecting… "), FOLLOWED),
        (after("<meta http-equiv=refresh content=600>"), FOLLOWED),
        (after("").header("/", "refresh", "600"), FOLLOWED),
        (
            after("<body><div id=root></div><script src=/a.js></script><noscript>"),
            "no-js-only=fail",
        ),
        (
            stub(Reply::html(
                200,
                "<html><META HTTP-EQUIV=Refresh CONTENT=\"3;URL='en/'\"><p>Redirecting",
            )),
            FOLLOWED,
        ),
        (
            stub(Reply::html(200, "<html>").header("refresh", "0; url=/en/")),
            FOLLOWED,
        ),
        (
            in_head("<meta http-equiv=refresh content='5; url=/gone'>"),
            FOLLOWED,
        ),
        (
            in_head("<noscript><meta http-equiv=refresh content='0; url=/gone'></noscript>"),
            FOLLOWED,
        ),
    ]);
}

#[test]
fn a_declarative_shadow_root_is_part_of_the_page() {
    let in_shadow = |site: SampleSite, path| {
        site.replace(
            path,
            "<main>",
            "<shop-page><template shadowrootmode=\"open\"><main>",
        )
        .replace(path, "</main>", "</main></template></shop-page>")
    };
    assert_each([(
        in_shadow(in_shadow(shop(), "/"), OOLONG),
        "ssr-home=pass one-h1=pass add-to-cart=pass",
    )]);
}
