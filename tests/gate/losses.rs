//! No command loses a file under its default settings.

use std::fs;

use sitetape::Cassette;

use crate::project::{BASELINE, Deployment, NOINDEX, Project, broken_reply};
use crate::support::Reply;

#[test]
fn an_outage_is_saved_beside_a_healthy_cassette() {
    let (project, site) = (Project::new(), Deployment::new());
    let record = format!("record {} --retries 0 -o shop.cassette", site.server.url());
    project.expect(0, &record);
    let healthy = project.read("shop.cassette");
    let is_kept = || {
        let said = project.expect(2, &record);
        assert!(said.contains("shop.outage.cassette"), "{said}");
        assert_eq!(project.read("shop.cassette"), healthy);
        Cassette::open(project.path("shop.outage.cassette")).unwrap();
        fs::remove_file(project.path("shop.outage.cassette")).unwrap();
    };
    for status in [502, 401, 403, 404] {
        site.fail_after(0, Reply::html(status, "<h1>No</h1>"));
        is_kept();
    }
    for failure in [broken_reply(), Reply::html(502, "")] {
        site.fail_after(30, failure);
        is_kept();
    }
    site.ask_for_sign_in();
    is_kept();
    site.answer(|request, reply| match request.path() {
        "/" => reply,
        _ => Reply::html(502, ""),
    });
    is_kept();

    // With nothing to lose an outage is recorded, and a mere regression replaces the cassette.
    project.expect(0, &record.replace("shop.cassette", "down.cassette"));
    site.answer(|_, reply| reply.header("x-robots-tag", "noindex"));
    project.expect(0, &record);
    assert_ne!(project.read("shop.cassette"), healthy);
}

#[test]
fn each_folder_gets_a_file_of_its_own() {
    let project = Project::new();
    for folder in ["a", "b", "c/dist", "d/dist"] {
        project.build(folder, "", "/");
    }
    for target in ["a", "b", "c/dist", "d/dist", "./a/", "d/../d/dist"] {
        project.expect(0, &format!("record {target}"));
    }
    project.expect(0, "record a --as https://tea.example/a/");
    project.expect(0, "record b --as https://tea.example/b/");
    let mut names: Vec<_> = (fs::read_dir(project.path("cassettes")).unwrap())
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    let stems = ["a", "b", "dist-2", "dist", "tea.example-2", "tea.example"];
    assert_eq!(names, stems.map(|stem| format!("{stem}.cassette")));
}

#[test]
fn only_an_update_writes_the_baseline() {
    let project = Project::of_folder();
    project.expect(0, &format!("export {BASELINE} -o site.har"));
    let baseline = project.read(BASELINE);
    project.append("dist/index.html", NOINDEX);
    let mut spellings = vec![
        BASELINE.to_owned(),
        format!("dist/../{BASELINE}"),
        project.path(BASELINE).display().to_string(),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(BASELINE, project.path("link.har")).unwrap();
        spellings.push("link.har".to_owned());
    }
    for path in spellings {
        for command in [
            format!("record dist -o {path}"),
            format!("check -o {path}"),
            format!("check --report json={path}"),
            format!("try {BASELINE} --drop /docs/page-1/ -o {path}"),
            format!("import site.har -o {path}"),
            format!("export {BASELINE} -o {path}"),
            format!("serve {path} --record-missing"),
            format!("verdict {path} partial --persona browser"),
        ] {
            let said = project.expect(2, &command);
            assert!(said.contains("only --update writes"), "{said}");
        }
    }
    project.write("sitetape.toml", "sites = 'mistyped'");
    project.expect(2, &format!("check --report json={BASELINE}"));
    assert_eq!(project.read(BASELINE), baseline);
}

#[test]
fn a_report_is_never_an_older_runs() {
    let project = Project::of_folder();
    let check = "check --report junit=report.xml";
    project.expect(0, check);
    fs::rename(project.path("dist"), project.path("gone")).unwrap();
    project.expect(2, check);
    assert!(!project.path("report.xml").exists());

    project.write("report.xml", "older");
    project.append("sitetape.toml", "mistyped");
    project.expect(2, check);
    assert!(!project.path("report.xml").exists());
}

#[cfg(unix)]
#[test]
fn a_report_that_cannot_be_written_whole_is_absent() {
    let project = Project::of_folder();
    project.write("report.html", "older");
    // Files can have 512 bytes at most, and a write beyond that fails.
    let script =
        r#"trap '' XFSZ; ulimit -f 1; exec "$0" check -o /dev/null --report html=report.html"#;
    let output = std::process::Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_sitetape")])
        .current_dir(project.path(""))
        .output()
        .unwrap();
    let told = String::from_utf8_lossy(&output.stderr);
    assert!(told.contains("cannot write report.html"), "{told}");
    assert_eq!(output.status.code(), Some(2));
    assert!(!project.path("report.html").exists());
}
