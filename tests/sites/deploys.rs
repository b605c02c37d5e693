//! Deploys of a real Hugo site and a real Next.js site, through the gate.

use sitetape::{Cassette, Diff, TextStyle};

use crate::real::RealSite;

const MAX_LINES: usize = 40;

fn record(name: &str, public: &str, edit: &str, baseline: Option<&Cassette>) -> Cassette {
    let site = RealSite::start(name, &[("EDIT", edit)]);
    let recorder = site.recorder().public_url(public);
    match baseline {
        Some(baseline) => recorder.like(baseline).record().unwrap(),
        None => recorder.record().unwrap(),
    }
}

/// The diff that a deploy makes. It is told briefly.
fn deployer(name: &'static str, public: &'static str) -> impl Fn(&str) -> Diff {
    let baseline = record(name, public, "", None);
    move |edit| {
        let diff = baseline
            .diff(&record(name, public, edit, Some(&baseline)))
            .unwrap();
        assert!(
            diff.to_string().lines().count() <= MAX_LINES,
            "{edit}\n{diff}"
        );
        diff
    }
}

#[test]
#[ignore = "needs SITETAPE_SITES"]
fn each_harmful_deploy_is_a_regression_with_its_template_and_its_bytes() {
    let deploy = deployer("company", "https://www.acme.example");
    let refusals = ["openai", "anthropic", "perplexity"]
        .map(|name| format!(r#"if ($b ~* "{name}.* /docs/") {{ return 403; }}"#));
    let refuse_agents = format!(
        r#"echo 'set $b "$http_user_agent $uri"; {}' >> server.conf"#,
        refusals.join(" ")
    );
    // The edit, the check, its template, and text that the cause quotes.
    #[rustfmt::skip]
    let rows = [
        (r#"echo '{{ if eq .Section "blog" }}<meta name="robots" content="noindex">{{ end }}' >> layouts/partials/head-extra.html"#, "page.indexable", Some("/blog/*"), "noindex"),
        (r#"echo '{{ define "canonical" }}<link rel="canonical" href="http://localhost:1313/">{{ end }}' >> layouts/docs/single.html"#, "page.canonical", Some("/docs/*"), "localhost:1313"),
        (r#"echo '{{ define "main" }}<div id="root"></div><script src="/app.js"></script>{{ end }}' > layouts/docs/single.html"#, "page.text", Some("/docs/*"), "id=\"root\""),
        ("rm content/blog/why-alerts-matter.md", "page.served", Some("/blog/*"), "404"),
        ("rm -r content/docs", "page.served", Some("/docs/*"), "404"),
        ("mv content/docs content/guides; sed -i s,/docs/,/guides/, hugo.toml", "page.served", Some("/docs/*"), "404"),
        ("mv content/features.md content/product.md; sed -i s,/features/,/product/, hugo.toml", "page.served", Some("/*"), "404"),
        ("sed -i 's,Allow: /$,Disallow: /docs/,' layouts/robots.txt", "page.robots", Some("/docs/*"), "Disallow: /docs/"),
        (r#"sed -i '/"docs"/s,{{ .Permalink }},{{ replace .Permalink "/docs/" "/old/" }},' layouts/index.llms.txt"#, "site.llms-links", None, "/old/"),
        (r#"sed -i 's,^page = .*,page = ["HTML"],' hugo.toml; sed -i 's,index.md),),' layouts/index.llms.txt"#, "page.markdown", Some("/docs/*"), "404"),
        (r#"echo '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>https://www.acme.example/</loc><lastmod>2026-03-04</lastmod></url></urlset>' > layouts/sitemap.xml"#, "page.listed", Some("/blog/*"), "<loc>"),
        (&refuse_agents, "page.agents", Some("/docs/*"), "403"),
    ];
    for (edit, id, template, bytes) in rows {
        let diff = deploy(edit);
        let own: Vec<_> = diff
            .regressions()
            .filter(|moved| moved.id == id && moved.template.as_deref() == template)
            .collect();
        let [moved] = own[..] else {
            panic!("{id} should move once in {template:?}\n{diff}")
        };
        let cause = &moved.causes[0];
        assert!(
            cause.added.contains(bytes) || cause.removed.contains(bytes),
            "{edit}\n{diff}"
        );
        // The short text may leave a section or a check out, if the event has many.
        let section = template.unwrap_or_default().trim_end_matches('*');
        let verbose = diff.to_text(TextStyle::default().verbose(true));
        assert!(
            [id, section, bytes]
                .iter()
                .all(|told| verbose.contains(told)),
            "{edit}\n{verbose}"
        );
    }
}

#[test]
#[ignore = "needs SITETAPE_SITES"]
fn a_harmless_deploy_is_no_regression() {
    let deploy = deployer("company", "https://www.acme.example");
    for edit in [
        "echo 'a{color:red}' >> assets/css/main.css",
        r"printf '[minify]\nminifyOutput = true\n' >> hugo.toml",
        "sed s/agents/tea/g content/blog/why-agents-matter.md > content/blog/why-tea-matters.md",
        "rm content/blog/why-alerts-matter.md; echo 'if ($uri ~ why-alerts-matter) { return 410; }' >> server.conf",
        r##"printf -- '---\ntitle: Status\n---\nAll systems work.\n' > content/status.md; sed -i 's#^ {name="Features"# {name="Status", url="/status/", weight=1},&#' hugo.toml"##,
        "mv content/blog content/articles; mv layouts/blog layouts/articles; sed -i s,/blog/,/articles/, hugo.toml; echo 'rewrite ^/blog/(.*)$ /articles/$1 permanent;' >> server.conf",
        r#"sed -i 's,"/docs/","https://docs.acme.example/",' hugo.toml"#,
    ] {
        let diff = deploy(edit);
        assert_eq!(diff.errors().count(), 0, "{edit}\n{diff}");
    }
}

#[test]
#[ignore = "needs SITETAPE_SITES"]
fn a_rebuild_of_a_next_site_is_no_change_and_last_slashes_are_no_regression() {
    let deploy = deployer("next", "https://acme.example");
    let rebuilt = deploy("");
    assert!(rebuilt.is_unchanged(), "{rebuilt}");
    let slashed = deploy(
        "echo 'export default { trailingSlash: true, experimental: { cpus: 1 } };' > next.config.mjs",
    );
    assert_eq!(slashed.regressions().count(), 0, "{slashed}");
    assert!(!slashed.is_unchanged());
}
