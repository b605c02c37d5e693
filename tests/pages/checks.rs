//! The site checks in expectations and in reports.

use sitetape::Expectations;

use crate::support::pages::product;
use crate::{Site, page};

#[test]
fn an_expectation_holds_on_every_page_but_those_that_are_accepted() {
    let baseline = Site::new().record();
    let cassette = Site::new()
        .replace(
            "/blog/",
            "</head>",
            "<meta name=robots content=noindex></head>",
        )
        .record();
    let holds = |expectations: Expectations| expectations.assess(&cassette).unwrap().holds();
    for strict in [
        Expectations::new().passes("page.indexable"),
        Expectations::new().no_regression_from(baseline),
    ] {
        assert!(!holds(strict.clone()));
        assert!(!holds(
            strict.clone().accept("page.indexable /docs/**", "drafts")
        ));
        assert!(!holds(
            strict
                .clone()
                .accept("page.indexable /blog/assam", "a draft")
        ));
        assert!(holds(
            strict.clone().accept("page.indexable /blog/**", "drafts")
        ));
        assert!(holds(strict.accept("page.indexable", "staging")));
    }
    assert!(
        holds(Expectations::new().passes("page.listed")),
        "pages on which it doesn't apply are no fault"
    );
    assert!(
        !holds(Expectations::new().passes("page.jsonld")),
        "some page must have the state"
    );
}

#[test]
fn a_site_with_flat_urls_is_split_by_what_its_pages_are() {
    let article = r#"<p>Tea<script type="application/ld+json">{"@type":"BlogPosting"}</script>"#;
    let flat = (0..8).fold(
        Site::new().without("/blog").without("/docs/"),
        |site, number| {
            let (tea, post) = (format!("/tea-{number}"), format!("/post-{number}"));
            site.with(&tea, product(&tea, "€8.50", r#""price":"8.50""#))
                .with(&post, page(&post, article))
        },
    );
    let templates = flat.with_sitemap().record().score().unwrap().site.templates;
    let split: Vec<_> = templates
        .iter()
        .map(|template| (&*template.id, template.recorded))
        .collect();
    assert_eq!(
        split,
        [
            ("/", 1),
            ("/*", 1),
            ("/* (article)", 8),
            ("/* (product)", 8)
        ]
    );
}
