//! A real Hugo site in a git repository: a week of pull requests, and faults that are planted in its sources.
#![cfg(unix)]

use serde_json::Value;

use crate::project::Project;

const BUILD: &str =
    r#"echo >> "$(git rev-parse --git-common-dir)/builds"; rm -rf public; sh hugo.sh"#;

/// The company's site, with the gate set up on main.
fn company() -> Project {
    let project = Project::new();
    project.sh(
        r#"
        site=$SITETAPE_SITES/company
        bash "$site/run" install
        cp -r --no-preserve=mode "$site/site/." .
        python3 "$site/content.py" 0
        debian=${SITES_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/real-sites}/company/debian
        echo "LD_LIBRARY_PATH=$(echo "$debian"/usr/lib/*-linux-gnu) exec $debian/usr/bin/hugo --quiet" > hugo.sh
        echo 'See [setting up keys](/docs/keys/#set-up-keys) first.' >> content/docs/roles.md
        printf 'public\nresources\n.hugo_build.lock\n' > .gitignore
        printf '# Site\n\nThis repository holds the sources of our public website.\n' > README.md
        git init -qb main; git add -A; git commit -qm Site
        "#,
    );
    project.expect_in("", 0, &["init", "public", "--start", BUILD]);
    project.sh("git add -A; git commit -qm Gate");
    project
}

/// The source of each cause of each error, as `file:line`, or `none`.
fn sources(assessment: &Value) -> Vec<String> {
    let moves = assessment["diff"]["moves"].as_array().unwrap().iter();
    let errors = moves.filter(|moved| moved["severity"] == "error");
    let causes = errors.flat_map(|moved| moved["causes"].as_array().unwrap());
    let place = |source: &Value| {
        source["file"]
            .as_str()
            .map(|file| format!("{file}:{}", source["line"]))
    };
    let mut places =
        Vec::from_iter(causes.map(|cause| place(&cause["source"]).unwrap_or("none".to_owned())));
    places.sort();
    places.dedup();
    places
}

#[test]
#[ignore = "needs SITETAPE_SITES"]
fn a_week_of_pull_requests() {
    let project = company();
    let commit = |branch: &str, edit: &str| {
        project.sh(&format!(
            "git checkout -qb {branch} main; {edit}; git add -A; git commit -qm {branch}"
        ));
    };
    let add_page = |name: &str| {
        format!("sed s/alerts/{name}/g content/docs/alerts.md > content/docs/{name}.md")
    };

    // Two branches add a page each, and merge with no conflict. The second finds their base cached.
    commit("quotas", &add_page("quotas"));
    project.expect(0, "check");
    commit("webhooks", &add_page("webhooks"));
    let builds = project.builds();
    project.expect(0, "check");
    assert_eq!(project.builds(), builds + 1);
    project
        .sh("git checkout -q main; git merge -q --no-edit quotas; git merge -q --no-edit webhooks");

    // A page is guarded as soon as it is merged.
    commit("hide", "sed -i '2i draft: true' content/docs/quotas.md");
    assert_eq!(
        sources(&project.json(1, &["check"])),
        ["content/docs/quotas.md:2"]
    );

    // Main moves on. Its new page is not this branch's loss.
    commit("retire", "rm content/blog/why-alerts-matter.md");
    commit("audits", &add_page("audits"));
    project.sh("git checkout -q main; git merge -q audits; git checkout -q retire");
    assert_eq!(
        sources(&project.json(1, &["check"])),
        ["content/blog/why-alerts-matter.md:1"]
    );

    project.expect_in("", 0, &["accept", "--reason", "The post is out of date"]);
    let entry = r#""page.served /blog/why-alerts-matter/" = "The post is out of date""#;
    assert!(project.config().contains(entry));
    project.sh("git commit -qam Accept");
    assert!(
        project
            .expect(0, "check --format markdown")
            .contains("The post is out of date")
    );

    // The squash has none of the branch's commits, and is green against what main was.
    project.sh("git checkout -q main; git merge -q --squash retire; git commit -qm Retire; git branch -qD retire");
    project.expect(0, "check --base HEAD~1");

    // The acceptance covers no other post, and the next one prunes it.
    commit("again", "rm content/blog/why-jobs-matter.md");
    project.expect(1, "check");
    project.expect(0, "accept --reason Wrong");
    let config = project.config();
    assert!(
        config.contains("why-jobs-matter") && !config.contains(entry),
        "{config}"
    );
    assert_eq!(project.sh("git status --porcelain"), " M sitetape.toml\n");
    assert_eq!(
        project.sh("git log --all --format= --name-only -- '*.cassette'"),
        ""
    );
}

#[test]
#[ignore = "needs SITETAPE_SITES"]
fn each_planted_fault_is_traced_to_its_line_among_harmless_edits() {
    let project = company();
    let harmless = "echo 'Build it first.' >> README.md; echo 'a{color:red}' >> assets/css/main.css; \
                    echo 'Older exports are kept for a full year.' >> content/docs/exports.md";
    let footer = "echo '<p>Made in Lisbon</p>' >> layouts/partials/foot-extra.html";
    #[rustfmt::skip]
    let faults = [
        ("echo 'See [the guide](/docs/no-such-guide/).' >> content/docs/alerts.md", "content/docs/alerts.md:20"),
        ("sed -i '1i <meta name=robots content=noindex>' layouts/partials/head-extra.html", "layouts/partials/head-extra.html:1"),
        ("sed -i '2i slug: charges' content/docs/billing.md", "content/docs/billing.md:2"),
        ("sed -i 's/## Set up keys/## Create a key/' content/docs/keys.md", "content/docs/keys.md:9"),
        ("sed -i '/<title>/d' layouts/_default/baseof.html", "layouts/_default/baseof.html:6"),
        (r#"sed -i 's/"term"]/"term", "sitemap"]/' hugo.toml"#, "hugo.toml:5"),
        // The footer links to it, so every page loses a link.
        ("sed -i '2i draft: true' content/terms.md", "content/terms.md:2"),
        // The section's page is lost by its own setting. For the pages under it, the footer's template is a suspect too.
        ("sed -i '2i cascade: {draft: true}' content/docs/_index.md", "content/docs/_index.md:2 none"),
        // Two templates changed, and neither says what the page lost.
        ("sed -i 's/.Content/.Params.body/' layouts/docs/single.html", "none"),
    ];
    for (fault, source) in faults {
        project.sh(&format!("git checkout -q .; {harmless}; {footer}; {fault}"));
        assert_eq!(
            sources(&project.json(1, &["check"])).join(" "),
            source,
            "{fault}"
        );
    }
}
