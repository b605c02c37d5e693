//! `inspect` shows any exchange of a URL, with what was sent.

use crate::{SHOP, run, sitetape};

fn inspect(args: &[&str]) -> (i32, String, String) {
    run(sitetape(&["inspect", SHOP]).args(args))
}

#[test]
fn every_exchange_of_a_url_is_shown_with_its_request() {
    let (code, output, _) = inspect(&["/cart/add"]);
    let headlines: Vec<&str> = output.lines().filter(|line| line.contains('→')).collect();
    assert_eq!(code, 0);
    assert_eq!(
        headlines,
        [
            "POST https://tea.example/cart/add (persona:browser, step add) → 303",
            "POST https://tea.example/cart/add (persona:assistant, step add) → 303",
        ]
    );
    let sent: Vec<&str> = output
        .lines()
        .filter_map(|line| line.strip_prefix("> "))
        .collect();
    assert!(sent.contains(&"content-type: application/x-www-form-urlencoded"));
    assert!(sent.iter().any(|line| line.contains("id=oolong")));
    assert!(output.contains("\nlocation: /cart\n"), "{output}");
}

#[test]
fn one_client_can_be_picked_by_its_name_in_any_case() {
    let (_, output, _) = inspect(&["/", "--client", "gptbot"]);
    assert!(output.starts_with("GET https://tea.example/ (crawler:GPTBot) → 200\n"));
    let user_agents: Vec<&str> = output
        .lines()
        .filter(|line| line.starts_with("> user-agent:"))
        .collect();
    assert!(
        matches!(user_agents[..], [only] if only.contains("GPTBot/")),
        "{user_agents:?}"
    );
}

#[test]
fn an_unknown_client_is_answered_with_those_that_asked() {
    let (code, _, error) = inspect(&["/cart/add", "--client", "GPTBot"]);
    assert_eq!(code, 2);
    assert!(
        error.contains("use one of persona:assistant, persona:browser"),
        "{error}"
    );
}
