//! Changes to the sample sites, each with the verdicts that it must get.

use crate::testkit::fixture::prelude::*;

deploys! {
    sources_partial: edit("sources=partial", HOME, "https://guild.example/standard", "#standard"),
    org_completeness_partial: edit("org-completeness=partial", HOME, "legalName", "slogan"),
    https_partial: custom("https=partial discovery.transport_security=warn", HOME, "refused", |site| site.put("/plain-http", "<h1>Open</h1>")),
    mixed_content_fail: edit("mixed-content=fail", HOME, "<img src=\"/logo.svg\"", "<img src=\"http://cdn.example/logo.svg\""),
    security_headers_partial: header("security-headers=partial", HOME, "x-content-type-options", ""),
    security_headers_fail: custom("security-headers=fail", HOME, "strict-transport-security", |site| site.header(HOME, "x-content-type-options", "").header(HOME, "strict-transport-security", "")),
    no_broken_links_fail: reply("no-broken-links=fail", "/shipping", "302", Reply::redirect(302, "/shipping")),
}

#[test]
fn any_candidate_of_an_image_can_be_mixed_content() {
    let image = "<img alt='' srcset='/a.png 1x, http://cdn.example/b.png 2x'></main>";
    assert_each([(
        brochure().replace("/", "</main>", image),
        "mixed-content=fail",
    )]);
}

#[test]
fn a_word_in_passing_names_no_author_and_no_about_page() {
    let no_author = brochure().replace("/", "name=\"author\"", "name=\"generator\"");
    let no_about = brochure()
        .replace("/", "<a href=\"/about\">About</a>", "")
        .replace("/", "<a href=\"/contact\">Contact</a>", "");
    let guide = "<a href=\"/services\">Learn about file filtering</a></main>";
    assert_each([
        (
            no_author.replace("/", "</main>", "<p>\\author</p></main>"),
            "author=partial",
        ),
        (
            no_about.replace("/", "</main>", guide),
            "about-contact=fail",
        ),
    ]);
}
