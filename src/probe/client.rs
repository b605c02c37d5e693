//! Building requests, and following their redirects.

use url::Url;

use crate::cassette::{Agent, ExchangeResult, Failure, FailureKind, Headers, Key, Persona, Retry};
use crate::site::crawlers::{ASSISTANT, CRAWLERS};
use crate::site::{Answer, End, Errand, Fetch, Parsed, Scope};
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
    errand: Errand,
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
        let errand = match agent {
            Agent::Browser | Agent::Crawler(_) => Errand::Page,
            Agent::Scanner => Errand::Document,
            Agent::Persona(_) => Errand::Shopping,
        };
        let request = Request {
            headers,
            is_vouched_for: false,
            session,
            ..Request::new(Key::get(agent, url))
        };
        Self {
            request,
            is_named: false,
            errand,
        }
    }

    pub fn named(self) -> Self {
        Self {
            is_named: true,
            ..self
        }
    }

    pub fn changing_state(self) -> Self {
        Self {
            errand: Errand::Form,
            ..self.with(|request| request.changes_state = true)
        }
    }

    pub fn api_call(self) -> Self {
        Self {
            errand: Errand::ApiCall,
            ..self
        }
    }

    /// The user named this URL, so it is fetched whatever it looks like.
    pub fn given_by_user(self) -> Self {
        Self {
            errand: Errand::Named,
            ..self
        }
    }

    /// A file that a page loads.
    pub fn asset(self) -> Self {
        Self {
            errand: Errand::Asset,
            ..self.header("accept", "*/*")
        }
    }

    fn with(mut self, change: impl FnOnce(&mut Request)) -> Self {
        change(&mut self.request);
        self
    }

    pub fn header(self, name: &str, value: &str) -> Self {
        self.with(|request| request.headers.set(name, value))
    }

    pub fn markdown(self) -> Self {
        self.header("accept", "text/markdown")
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

impl Client<'_> {
    pub async fn follow(&self, ask: Ask) -> Fetch {
        let Ask {
            mut request,
            mut is_named,
            mut errand,
        } = ask;
        let url = self.scope.normalize(request.key.url.clone());
        request.key.url = url.clone();
        if !matches!(errand, Errand::Form | Errand::ApiCall) && self.scope.is_named(&url) {
            errand = Errand::Named;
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
            let (end, retry) = if !self.may_ask(&fetch, &request.key.url, errand) {
                let refusal = Failure {
                    kind: FailureKind::OutOfScope,
                    detail: "not fetched: it could change the site's state".to_owned(),
                };
                (End::Failed(request.key.clone(), refusal), None)
            } else {
                self.send(&request).await
            };
            let next = if let End::Answered(answer) = &end {
                // Only what reads pages obeys a refresh.
                let refresh =
                    || (request.key.agent != Agent::Scanner).then(|| answer.refresh_target())?;
                answer
                    .response()
                    .redirect(answer.url())
                    .or_else(refresh)
                    .map(|next| (answer.clone(), next))
            } else {
                None
            };
            let Some((answer, next)) = next else {
                return Fetch {
                    end,
                    retry,
                    ..fetch
                };
            };
            let next = self.scope.normalize(next);
            // The handshake carries nothing of the user's, so it may follow its endpoint to a subdomain.
            let is_handshake = errand == Errand::Document && request.key.rpc.is_some();
            let has_moved = is_handshake
                && matches!(answer.status(), 307 | 308)
                && self.scope.subdomain_of(&next).is_some();
            is_named |= has_moved;
            let keeps_body = has_moved || self.may_post_again(&fetch.url, &answer, &next, errand);
            if errand == Errand::ApiCall && !keeps_body {
                let is_missed = matches!(end, End::Missed(_));
                let fetch = Fetch { end, ..fetch };
                // An older cassette ends at the page that refreshes.
                return if is_missed {
                    fetch.until_refresh()
                } else {
                    fetch
                };
            }
            if request.key.method == "POST" && !keeps_body {
                (request.key.method, request.body) = ("GET".to_owned(), None);
                request.changes_state = false;
                ["content-type", "referer", "origin"]
                    .iter()
                    .for_each(|name| request.headers.remove(name));
            }
            request.key.url = next;
            fetch.redirects.push(answer);
        }
        fetch
    }

    /// Whether the chain so far may go on to `url`.
    fn may_ask(&self, fetch: &Fetch, url: &Url, errand: Errand) -> bool {
        let links = &self.scope.links;
        self.scope.is_home(url)
            || match fetch.redirects.last() {
                Some(hop) => links.allows_redirect(hop.url(), url, errand),
                None if errand == Errand::Asset => links.allows_asset(url),
                None => {
                    matches!(errand, Errand::Named | Errand::Form | Errand::ApiCall)
                        || links.allows_request(url)
                }
            }
    }

    /// A body is sent on only within the site, or the origin that it was first meant for.
    fn may_post_again(&self, first: &Url, hop: &Answer, next: &Url, errand: Errand) -> bool {
        matches!(hop.status(), 307 | 308)
            && (self.scope.contains(next) || next.origin() == first.origin())
            && self.scope.links.allows_repost(hop.url(), next, errand)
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
