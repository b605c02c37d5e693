//! `check --history`: a deployed site, night after night.

use serde_json::Value;

use crate::project::{Deployment, Project};
use crate::support::Reply;

/// The checks of the alerts in one state.
fn checks(assessment: &Value, state: &str) -> Vec<String> {
    let alerts = assessment["alerts"][state].as_array().unwrap().iter();
    Vec::from_iter(alerts.map(|alert| alert["check"].as_str().unwrap().to_owned()))
}

#[test]
fn each_night_is_compared_with_the_last_green_one() {
    let project = Project::new();
    let site = Deployment::new();
    let url = site.server.url();
    let night = |code, more: &[&str]| {
        project.json(
            code,
            &[
                &["check", &url, "--history", "nights", "--retries", "0"],
                more,
            ]
            .concat(),
        )
    };
    let go_down = || site.answer(|_, _| Reply::html(503, "No"));
    let shut_agents_out = || {
        site.answer(|request, reply| {
            if crate::is_ai_agent(request) {
                Reply::html(403, "No")
            } else {
                reply
            }
        });
    };

    go_down();
    assert_eq!(checks(&night(2, &[]), "new"), ["outage"]);
    site.answer(|_, reply| reply);
    assert_eq!(checks(&night(0, &[]), "resolved"), ["outage"]);

    shut_agents_out();
    let refused = checks(&night(1, &[]), "new");
    assert!(refused.contains(&"page.agents".to_owned()), "{refused:?}");
    let again = night(1, &[]);
    assert_eq!(
        [checks(&again, "new"), checks(&again, "still")],
        [vec![], refused.clone()]
    );

    go_down();
    let outage = night(1, &[]);
    assert_eq!(
        [checks(&outage, "new"), checks(&outage, "still")],
        [vec!["outage".to_owned()], refused.clone()]
    );
    project.expect(
        2,
        &format!("check {url} --history nights --retries 0 --update"),
    );

    shut_agents_out();
    assert_eq!(
        checks(&night(0, &["--update"]), "resolved").len(),
        refused.len() + 1
    );
    night(0, &[]);
    assert_eq!(project.path("nights").read_dir().unwrap().count(), 8 + 1);
    project.expect(0, "history nights");

    drop(site);
    assert_eq!(checks(&night(1, &[]), "new"), ["outage"]);
}

#[test]
fn a_history_that_lost_its_green_recording_is_not_green() {
    let project = Project::new();
    project.build("dist", "https://tea.example", "/");
    let check = "check dist --as https://tea.example --history nights";
    project.expect(0, check);
    std::fs::remove_file(project.path("nights/site.json")).unwrap();
    assert!(project.expect(2, check).contains("--update"));
    project.expect(0, &format!("{check} --update"));
    project.expect(0, check);
}
