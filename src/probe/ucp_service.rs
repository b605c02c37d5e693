//! Whether a service answers at the endpoint that a UCP profile names.

use futures_util::future::join_all;
use futures_util::join;
use url::Url;

use super::client::Ask;
use super::served::{is_out_of_reach, skeleton};
use super::{MADE_UP, Probe};
use crate::cassette::Agent;
use crate::formats::ucp::Profile;
use crate::site::{Answer, Cite, End, Fetch, File, Known, Need, Purpose, UcpService, Unavailable};

/// The first path of each capability in the REST binding.
const REST_PATHS: [(&str, &str); 5] = [
    ("checkout", "checkout-sessions"),
    ("cart", "carts"),
    ("search", "catalog/search"),
    ("lookup", "catalog/lookup"),
    ("order", "orders"),
];

impl Probe<'_> {
    /// Tries one endpoint: one on the site, if there is one. A service that the recorder may not go to is unverified.
    pub(super) async fn ucp_service(&self, file: &Known<File>) -> Known<UcpService> {
        let file = file.need()?;
        let profile = Profile::read(file.value());
        let endpoints = profile.into_iter().flat_map(Profile::transports);
        let endpoint = endpoints
            .filter_map(|(transport, endpoint)| {
                Some((transport, self.scope.resolve(file.url(), endpoint)?))
            })
            // An embedded checkout is a page for a person, so it can't show that a service answers.
            .min_by_key(|(transport, url)| (*transport == "embedded", !self.scope.contains(url)));
        let (Some(profile), Some((transport, url))) = (profile, endpoint) else {
            return Err(
                Unavailable::absent("the UCP profile names no endpoint").at(file.cite_start())
            );
        };
        let service = match transport {
            "rest" => self.rest_service(profile, &url).await,
            "mcp" => self.mcp_service(&url).await,
            "a2a" => self.a2a_service(&url).await,
            _ => None,
        };
        service.unwrap_or_else(|| Ok(UcpService::Unverified(file.cite_text("endpoint"))))
    }

    /// A REST endpoint is only a base, and the recorder posts nothing to it. A service shows itself by answering a GET of
    /// UCP's paths otherwise than one of a made-up path: with a 405, or with a complaint of its own.
    async fn rest_service(&self, profile: Profile<'_>, base: &Url) -> Option<Known<UcpService>> {
        let offered = REST_PATHS
            .iter()
            .find(|(capability, _)| profile.offers(capability));
        let (_, path) = offered.unwrap_or(&REST_PATHS[0]);
        let get = |path: String| {
            let mut url = base.clone();
            url.set_path(&format!("{}/{path}", base.path().trim_end_matches('/')));
            self.client.follow(
                Ask::get(Agent::Scanner, url)
                    .named()
                    .purpose(Purpose::GivenByUser),
            )
        };
        let (defined, control) = join!(
            join_all([get((*path).to_owned()), get(format!("{path}/{MADE_UP}"))]),
            get(MADE_UP.to_owned())
        );
        (!is_out_of_reach(&defined[0])).then(|| compare_with_control(&defined, &control))
    }

    async fn mcp_service(&self, url: &Url) -> Option<Known<UcpService>> {
        match Box::pin(self.handshake(url, true)).await {
            // Any JSON-RPC reply shows a service. Some refuse to list their tools to an agent without a profile.
            Ok(handshake) => Some(Ok(UcpService::Answers(handshake.cite()))),
            Err(unavailable) => match unavailable.cites.first() {
                Some(cite)
                    if unavailable.is_absent() && matches!(cite.status(), Some(401 | 403)) =>
                {
                    Some(Ok(UcpService::Unverified(cite.clone())))
                }
                Some(Cite::Unanswered(_)) if is_out_of_reach(&self.open_session(url).await) => None,
                _ => Some(Err(unavailable)),
            },
        }
    }

    /// The endpoint of this binding is an agent card.
    async fn a2a_service(&self, url: &Url) -> Option<Known<UcpService>> {
        let search = self.search(&[], |answer| {
            super::served::json_that(answer, "an agent card", crate::formats::a2a::is_card)
        });
        let card = self.try_each(&search.also([url.clone()])).await.pop()?;
        Some(card.map(|card| UcpService::Answers(card.cite())))
    }
}

fn compare_with_control(defined: &[Fetch], control: &Fetch) -> Known<UcpService> {
    let answers: Vec<Known<&Answer>> = defined.iter().map(|fetch| fetch.unwalled(&[])).collect();
    let speaks_ucp = |answer: &Answer| {
        answer
            .json()
            .is_ok_and(|body| body["ucp"].is_object() || body["messages"].is_array())
    };
    let is_own_answer = |answer: &Answer| {
        let gist = |answer: &Answer| skeleton(answer.text(), answer.url());
        control.answer().is_some_and(|made_up| {
            answer.status() != made_up.status()
                || (answer.json().is_ok() && gist(answer) != gist(made_up))
        })
    };
    let shows_service = |answer: &&&Answer| {
        let is_gone = matches!(answer.status(), 404 | 410) && answer.json().is_err();
        answer.status() < 500
            && !is_page(answer)
            && !is_gone
            && (speaks_ucp(answer) || is_own_answer(answer))
    };
    if let Some(answer) = answers.iter().flatten().find(shows_service) {
        return Ok(UcpService::Answers(answer.cite()));
    }
    crate::site::all_known(&answers)?;
    if !matches!(control.end, End::Loop) {
        control.last()?;
    }
    match answers[0].clone()? {
        // What guards every path may have a service behind it.
        answer if matches!(answer.status(), 400..=403 | 405 | 422) => {
            Ok(UcpService::Unverified(answer.cite()))
        }
        answer => Err(no_service(answer)),
    }
}

fn is_page(answer: &Answer) -> bool {
    answer.is_success() && answer.is_html()
}

fn no_service(answer: &Answer) -> Unavailable {
    let message = format!(
        "{} answers {}, and not as a UCP service would",
        answer.path(),
        answer.status()
    );
    Unavailable::absent(message).at(answer.cite())
}
