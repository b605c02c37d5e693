//! What a comparison didn't see is never green.

use std::fs;

use crate::project::{Deployment, NOINDEX, Project};
use crate::support::Reply;

const GATE: &str = "diff old.cassette new.cassette --fail-on regression";

#[test]
fn pages_that_a_whole_recording_lacks_are_gone_and_those_that_a_sample_lacks_are_unknown() {
    let project = Project::new();
    project.build("dist", "https://tea.example", "/");
    for number in 0..24 {
        let page = format!("<title>Note {number}</title><main><p>Note {number} on tea.</main>");
        project.write(&format!("dist/notes/{number}.html"), page);
    }
    let record = "record dist --as https://tea.example";
    project.expect(0, &format!("{record} -o old.cassette"));

    project.expect(0, &format!("{record} -o new.cassette --pages 3"));
    let said = project.expect(2, GATE);
    assert!(said.contains("Record with --like"), "{said}");
    project.expect(0, &format!("{GATE} --allow-coverage-loss"));

    fs::remove_dir_all(project.path("dist/notes")).unwrap();
    project.expect(0, &format!("{record} -o new.cassette"));
    let said = project.expect(1, GATE);
    assert!(said.contains("24 pages in /notes/"), "{said}");
    assert!(said.contains("31 of 31 pages compared"), "{said}");
}

#[test]
fn a_page_that_can_no_longer_be_read_is_not_green() {
    for ballast in ["<div>".repeat(600), "tea ".repeat(17 << 18)] {
        let project = Project::of_folder();
        project.append(
            "dist/docs/page-5/index.html",
            &format!("{NOINDEX}{ballast}"),
        );
        let said = project.expect(2, "check");
        assert!(said.contains("page.served"), "{said}");
        project.expect(2, "check --update");
    }
}

#[test]
fn a_baseline_of_another_site_is_refused_and_one_of_staging_is_not() {
    let project = Project::new();
    project.build("dist", "", "/");
    project.expect(0, "record dist --as https://tea.example -o old.cassette");
    project.expect(
        0,
        "record dist --as https://preview.example -o new.cassette",
    );
    project.expect(0, GATE);

    let other = "<html lang=en><title>Beanery</title><main><h1>Coffee</h1><p>Roasted daily.</main>";
    project.write("coffee/index.html", other);
    for name in [" --as https://coffee.example", ""] {
        project.expect(0, &format!("record coffee -o new.cassette{name}"));
        let said = project.expect(2, GATE);
        assert!(said.contains("another site"), "{said}");
    }
}

#[test]
fn a_credential_that_the_baseline_had_must_be_given_again() {
    let project = Project::new();
    let site = Deployment::new();
    let record = format!("record {} --pages 5", site.server.url());
    project.expect(
        0,
        &format!("{record} -o old.cassette -H X-Preview-Key:k-4711"),
    );
    for closed in ["/", "/products/"] {
        site.answer(
            move |request, reply| match request.path().starts_with(closed) {
                true => Reply::html(401, "Sign in"),
                false => reply,
            },
        );
        let _ = fs::remove_file(project.path("new.cassette"));
        project.expect(0, &format!("{record} -o new.cassette --like old.cassette"));
        let said = project.expect(2, GATE);
        assert!(said.contains("give -H again"), "{said}");
    }
}
