//! Building requests, and following their redirects.

use url::Url;

use crate::cassette::{Agent, ExchangeResult, Failure, FailureKind, Headers, Key, Persona, Retry};
use crate::site::crawlers::{ASSISTANT, CRAWLERS};
use crate::site::{Answer, End, Fetch, Parsed, Purpose, Scope};
use crate::transport::{Request, Stream, Transport};

const MAX_REDIRECTS: usize = 10;
const BROWSER: &str = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/155.0.0.0 Safari/537.36";
const SCANNER: &str = concat!(
    "sitetape/",
    env!("CARGO_PKG_VERSION"),
    " (agent-readiness scan)"
);

fn user_agent(agent: &Agent) -> &'static str {
    let of_crawler = |token: &str| {
        CRAWLERS
            .iter()
            .find(|crawler| crawler.token == token)
            .map_or(SCANNER, |crawler| crawler.user_agent)
    };
    match agent {
        Agent::Browser | Agent::Persona(Persona::Browser) => BROWSER,
        Agent::Scanner | Agent::Persona(Persona::Scanner | Persona::Protocol) => SCANNER,
        Agent::Persona(Persona::Assistant) => of_crawler(ASSISTANT),
        Agent::Crawler(token) => of_crawler(token),
    }
}

/// A request in the making.
pub(super) struct Ask {
    request: Request,
    /// It may lead to a public host outside the site.
    is_named: bool,
    purpose: Purpose,
}

impl Ask {
    pub fn get(agent: Agent, url: Url) -> Self {
        let accept = if agent == Agent::Scanner {
            "*/*"
        } else {
            "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
        };
        let headers: Headers = [("user-agent", user_agent(&agent)), ("accept", accept)]
            .into_iter()
            .collect();
        // A persona keeps its cookies. Anyone else has them only along one chain of redirects.
        let session = if matches!(agent, Agent::Persona(_)) {
            agent.to_string()
        } else {
            format!("{agent} {url}")
        };
        let purpose = match agent {
            Agent::Browser | Agent::Crawler(_) => Purpose::Page,
            Agent::Scanner => Purpose::Document,
            Agent::Persona(_) => Purpose::Shopping,
        };
        let request = Request {
            headers,
            session,
            ..Request::new(Key::get(agent, url))
        };
        Self {
            request,
            is_named: false,
            purpose,
        }
    }

    /// The site names this URL, so it may be on another public host.
    pub fn named(mut self) -> Self {
        self.is_named = true;
        self
    }

    pub fn purpose(self, purpose: Purpose) -> Self {
        Self { purpose, ..self }
    }

    pub fn changing_state(self) -> Self {
        let ask = self.purpose(Purpose::Form);
        ask.with(|request| request.changes_state = true)
    }

    fn with(mut self, change: impl FnOnce(&mut Request)) -> Self {
        change(&mut self.request);
        self
    }

    pub fn header(self, name: &str, value: &str) -> Self {
        self.with(|request| request.headers.set(name, value))
    }

    /// As a coding agent's fetch tool asks. None sends a bare `text/markdown`.
    pub fn markdown(self) -> Self {
        self.header("accept", "text/markdown, text/html, */*")
            .with(|request| request.key.markdown = true)
    }

    pub fn bulk(self) -> Self {
        self.with(|request| request.is_bulk = true)
    }

    pub fn step(self, step: &str) -> Self {
        self.with(|request| request.key.step = Some(step.to_owned()))
    }

    pub fn method(self, method: &str) -> Self {
        self.with(|request| method.clone_into(&mut request.key.method))
    }

    pub fn post(self, content_type: &str, body: String) -> Self {
        self.method("POST")
            .header("content-type", content_type)
            .with(|request| request.body = Some(body))
    }

    pub fn rpc(self, method: &str) -> Self {
        self.with(|request| request.key.rpc = Some(method.to_owned()))
    }

    pub fn stream(self, session: &str, stream: Stream) -> Self {
        self.with(|request| (request.session, request.stream) = (session.to_owned(), stream))
    }
}

pub(super) struct Client<'a> {
    pub transport: &'a dyn Transport,
    pub parsed: &'a Parsed,
    pub scope: Scope,
}

impl<'a> Client<'a> {
    pub fn new(transport: &'a dyn Transport, parsed: &'a Parsed, scope: &Scope) -> Self {
        Self {
            transport,
            parsed,
            scope: scope.clone(),
        }
    }

    pub async fn follow(&self, ask: Ask) -> Fetch {
        let Ask {
            mut request,
            mut is_named,
            mut purpose,
        } = ask;
        let url = self.scope.normalize(request.key.url.clone());
        request.key.url = url.clone();
        if !matches!(purpose, Purpose::Form | Purpose::ApiCall) && self.scope.is_named(&url) {
            purpose = Purpose::GivenByUser;
        }
        let mut fetch = Fetch {
            url,
            redirects: Vec::new(),
            end: End::Loop,
            retry: None,
        };
        while fetch.redirects.len() <= MAX_REDIRECTS {
            let key = &mut request.key;
            key.visit = fetch
                .redirects
                .iter()
                .filter(|hop| hop.url() == &key.url && hop.key().method == key.method)
                .count() as u8;
            // Coming back once can be a round trip for a cookie. Coming back again is a loop.
            if key.visit > 2 {
                break;
            }
            request.is_vouched_for = is_named || self.scope.contains(&request.key.url);
            if !self.may_ask(&fetch, &request.key.url, purpose) {
                let refusal = Failure {
                    kind: FailureKind::OutOfScope,
                    detail: "not fetched: it could change the site's state".to_owned(),
                };
                fetch.end = End::Failed(request.key, refusal);
                return fetch;
            }
            let (end, retry) = self.send(&request).await;
            let End::Answered(answer) = &end else {
                return Fetch {
                    end,
                    retry,
                    ..fetch
                };
            };
            // Only what reads pages obeys a refresh.
            let refresh =
                || (request.key.agent != Agent::Scanner).then(|| answer.refresh_target())?;
            let Some(next) = answer.response().redirect(answer.url()).or_else(refresh) else {
                return Fetch {
                    end,
                    retry,
                    ..fetch
                };
            };
            let next = self.scope.normalize(next);
            // The handshake carries nothing of the user's, so it may follow its endpoint to a subdomain.
            let is_handshake = purpose == Purpose::Document && request.key.rpc.is_some();
            let has_moved = is_handshake
                && matches!(answer.status(), 307 | 308)
                && self.scope.subdomain_of(&next).is_some();
            is_named |= has_moved;
            let keeps_body = has_moved || self.may_post_again(&fetch.url, answer, &next);
            if purpose == Purpose::ApiCall && !keeps_body {
                return Fetch { end, ..fetch };
            }
            if request.key.method == "POST" && !keeps_body {
                request.key.method = "GET".to_owned();
                request.body = None;
                request.changes_state = false;
                for name in ["content-type", "referer", "origin"] {
                    request.headers.remove(name);
                }
            }
            request.key.url = next;
            fetch.redirects.push(answer.clone());
        }
        fetch
    }

    /// Whether the chain so far may go on to `url`.
    fn may_ask(&self, fetch: &Fetch, url: &Url, purpose: Purpose) -> bool {
        let links = &self.scope.links;
        match (fetch.redirects.last(), purpose) {
            _ if self.scope.is_home(url) => true,
            (Some(hop), _) => links.allows_redirect(hop.url(), url, purpose),
            (None, Purpose::Asset) => links.allows_asset(url),
            (None, Purpose::GivenByUser | Purpose::Form | Purpose::ApiCall) => true,
            (None, Purpose::Page | Purpose::Document | Purpose::Shopping) => {
                links.allows_request(url)
            }
        }
    }

    /// A body is sent on only within the site, or the origin that it was first meant for.
    fn may_post_again(&self, first: &Url, hop: &Answer, next: &Url) -> bool {
        matches!(hop.status(), 307 | 308)
            && (self.scope.contains(next) || next.origin() == first.origin())
            && self.scope.links.allows_repost(hop.url(), next)
    }

    async fn send(&self, request: &Request) -> (End, Option<Retry>) {
        let Some(exchange) = self.transport.send(request).await else {
            return (End::Missed(request.key.clone()), None);
        };
        let end = match (&exchange.outcome, self.parsed.answer(&exchange)) {
            (_, Some(answer)) => End::Answered(answer),
            (ExchangeResult::Failure(failure), _) => {
                End::Failed(exchange.key.clone(), failure.clone())
            }
            (ExchangeResult::Response(_), None) => End::Missed(request.key.clone()),
        };
        (end, exchange.retry)
    }
}
