//! Telling from an HTTP request who asks, and for what.

use wiremock::Request;

use crate::cassette::{Agent, Persona};
use crate::formats::contains_any_case;
use crate::site::crawlers::{ASSISTANT, CRAWLERS};
use crate::transport::matcher::{Accept, Itinerary, MockClient, Payload, Progress};

/// Begins the name of the cookie that holds a client's progress.
pub(super) const COOKIE_PREFIX: &str = "sitetape-journey";

/// Empty if it wasn't sent.
pub(super) fn header<'a>(request: &'a Request, name: &str) -> &'a str {
    let value = request.headers.get(name);
    value
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default()
}

pub(super) fn payload(request: &Request) -> Payload {
    Payload::parse(header(request, "content-type"), &request.body)
}

/// Cookies take no notice of ports, so each mock on a machine has a name of its own for this one.
pub(super) fn cookie_name(base: &str) -> String {
    let port = base.rsplit(':').next().unwrap_or_default();
    format!("{COOKIE_PREFIX}-{port}")
}

pub(super) fn read<'a>(
    request: &'a Request,
    cookie: &str,
    itinerary: &'a Itinerary,
) -> MockClient<'a> {
    MockClient {
        agents: agents(header(request, "user-agent")),
        accept: Accept::parse(header(request, "accept")),
        payload: payload(request),
        speaks_modern_mcp: request.headers.contains_key("mcp-method"),
        progress: progress(request, cookie),
        itinerary,
    }
}

fn progress(request: &Request, cookie: &str) -> Progress {
    let lines = request.headers.get_all("cookie").into_iter();
    lines
        .flat_map(|line| line.as_bytes().split(|byte| *byte == b';'))
        .filter_map(|pair| str::from_utf8(pair).ok()?.trim().split_once('='))
        .find(|(name, _)| *name == cookie)
        .map_or(Progress::Empty, |(_, value)| Progress::named(value))
}

/// Whose recorded answers are a client's own, best first.
fn agents(user_agent: &str) -> Vec<Agent> {
    let named = CRAWLERS.iter().filter(|crawler| {
        crawler.user_agent == user_agent
            || contains_any_case(user_agent, &crawler.token.to_ascii_lowercase())
    });
    let crawler =
        named.max_by_key(|crawler| (crawler.user_agent == user_agent, crawler.token.len()));
    let shopper = Agent::Persona(Persona::Browser);
    let mut agents = match crawler.map(|crawler| crawler.token) {
        Some(ASSISTANT) => vec![
            Agent::Crawler(ASSISTANT.to_owned()),
            Agent::Persona(Persona::Assistant),
        ],
        Some(token) => vec![Agent::Crawler(token.to_owned())],
        None if user_agent.starts_with("sitetape/") => {
            vec![Agent::Scanner, Agent::Browser, shopper]
        }
        None => vec![Agent::Browser, Agent::Scanner, shopper],
    };
    // A shop's API is for any agent, under whatever name.
    agents.push(Agent::Persona(Persona::Protocol));
    agents
}
