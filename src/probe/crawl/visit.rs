//! All that is asked about one page: the page, its Markdown twin, and the page as agents get it.

use futures_util::future::join_all;
use url::Url;

use crate::cassette::{Agent, Environment};
use crate::probe::MADE_UP;
use crate::probe::client::{Ask, Client};
use crate::probe::products::is_product_page;
use crate::probe::served::served_page;
use crate::site::crawlers::{ASSISTANT, CRAWLERS};
use crate::site::extract::words::Topic;
use crate::site::{
    AgentVisits, Answer, CrawledPage, End, Fetch, Known, PageId, Parsed, Purpose, SiteContext,
    TwinStyle, Unavailable, has_ending, path_of,
};
use crate::transport::Transport;

/// Asks about pages. Recording and scoring share it, so both ask the same.
pub(crate) struct Visitor<'a> {
    client: Client<'a>,
    site: &'a SiteContext,
}

impl<'a> Visitor<'a> {
    pub fn new(transport: &'a dyn Transport, parsed: &'a Parsed, site: &'a SiteContext) -> Self {
        let client = Client::new(transport, parsed, &site.scope);
        Self { client, site }
    }

    pub async fn visit(&self, url: &Url) -> CrawledPage<'a> {
        let fetch = self.fetch_as(Agent::Browser, url).await;
        let content = self.content(&fetch);
        let twin = match &content {
            Ok(answer) => {
                self.twin(answer.url(), declared_twin(answer, self.site))
                    .await
            }
            Err(unavailable) => Err(unavailable.clone()),
        };
        let as_agents = self.as_agents(fetch.final_url(), twin.as_ref().ok()).await;
        let is_product = content.as_ref().is_ok_and(|answer| self.is_product(answer));
        CrawledPage {
            site: self.site,
            fetch,
            content,
            is_product,
            twin,
            as_agents,
        }
    }

    pub async fn fetch_as(&self, agent: Agent, url: &Url) -> Fetch {
        let mut ask = Ask::get(agent, url.clone());
        if self.site.named.contains(&PageId::of(url)) {
            ask = ask.purpose(Purpose::GivenByUser);
        }
        self.client.follow(ask).await
    }

    /// The page's own content. Absent when an error, home, a sign-in form or a catch-all stands in its place.
    pub fn content(&self, fetch: &Fetch) -> Known<Answer> {
        let scope = &self.site.scope;
        let path = path_of(&fetch.url);
        let end = fetch.final_url();
        if let Some(hop) = fetch.redirects.last() {
            let redirect = hop.cite_header("location");
            if Topic::SignIn.is_in(end.path())
                && !Topic::SignIn.is_in(fetch.url.path())
                && is_sign_in(fetch)
            {
                return Err(
                    Unavailable::absent(format!("{path} redirects to a sign-in page")).at(redirect),
                );
            }
            if !scope.contains(end) {
                return Err(Unavailable::not_applicable(format!(
                    "{path} redirects to another site"
                ))
                .at(redirect));
            }
        }
        // Where every path gets home's page, home is still there.
        let catch_all = || {
            self.site
                .catch_all
                .clone()
                .filter(|_| !scope.is_home(&fetch.url))
        };
        served_page(fetch, scope, catch_all)
    }

    fn is_product(&self, answer: &Answer) -> bool {
        if self
            .site
            .sampled_products
            .contains(&PageId::of(answer.url()))
        {
            return true;
        }
        let page = answer.page();
        match self.site.is_shop {
            _ if self.site.scope.is_home(answer.url()) => false,
            true => is_product_page(page),
            false => page.product().is_some_and(|own| !own.offers.is_empty()),
        }
    }

    /// Whether a file is there. A text that agents read is fetched, and any other is only asked about.
    pub async fn fetch_file(&self, url: &Url) -> Fetch {
        if !has_ending(url, &[".md", ".txt"]) {
            let head = self.head(url).await;
            // Some servers refuse every HEAD, so only a GET can show that a file is gone.
            if head.answer().is_some_and(Answer::is_success) {
                return head;
            }
        }
        self.fetch_as(Agent::Scanner, url).await
    }

    /// The same for an image or a script. A server that refuses HEAD is not made to send each of them whole.
    #[cfg(feature = "record")]
    pub async fn ask_about_asset(&self, url: &Url) {
        let head = self.head(url).await;
        if head
            .answer()
            .is_some_and(|answer| matches!(answer.status(), 404 | 410))
        {
            self.fetch_as(Agent::Scanner, url).await;
        }
    }

    async fn head(&self, url: &Url) -> Fetch {
        let ask = Ask::get(Agent::Scanner, url.clone()).method("HEAD");
        self.client.follow(ask).await
    }

    /// What each vendor's search crawler and user-triggered agent gets: the page, its twin, and with home, llms.txt.
    async fn as_agents(&self, page: &Url, twin: Option<&Answer>) -> AgentVisits {
        let site = self.site;
        let was_asked =
            |fetch: &Fetch| !(fetch.redirects.is_empty() && matches!(fetch.end, End::Missed(_)));
        // Most pages are not asked for so, and a folder answers all clients alike.
        let first = async || {
            self.fetch_as(Agent::Crawler(ASSISTANT.to_owned()), page)
                .await
        };
        if site.environment == Environment::Folder || !was_asked(&first().await) {
            return AgentVisits::default();
        }
        let of_all = async |url: &Url| {
            let agents = CRAWLERS
                .iter()
                .filter(|crawler| crawler.is_answer_engine() && !crawler.is_verified);
            let ask = async |token: &'static str| {
                (
                    token,
                    self.fetch_as(Agent::Crawler(token.to_owned()), url).await,
                )
            };
            let mut fetches = join_all(agents.map(|crawler| ask(crawler.token))).await;
            fetches.retain(|(_, fetch)| was_asked(fetch));
            fetches
        };
        let llms = site
            .llms
            .iter()
            .filter(|_| site.scope.is_home(page))
            .map(|llms| &llms.files[0].key.url);
        let mut visits = AgentVisits {
            of_page: of_all(page).await,
            ..AgentVisits::default()
        };
        for file in twin
            .map(Answer::url)
            .filter(|url| *url != page)
            .into_iter()
            .chain(llms)
        {
            visits.of_files.extend(of_all(file).await);
        }
        // A cache that ignores `Vary` now gives a browser what the request for Markdown got.
        if site.twins.as_ref().is_ok_and(|style| style.by_negotiation) {
            self.client
                .follow(Ask::get(Agent::Scanner, page.clone()).markdown())
                .await;
            let again = Ask::get(Agent::Browser, page.clone()).step("after-markdown");
            visits.browser_again = Some(self.client.follow(again).await);
        }
        let sibling = page.join(&format!(
            "{}{MADE_UP}",
            if page.path().ends_with('/') {
                "../"
            } else {
                ""
            }
        ));
        if let Some(sibling) = sibling.ok().filter(|url| {
            site.catch_all.is_none()
                && !site.scope.is_home(page)
                && url.path().matches('/').count() > 1
        }) {
            visits.made_up_sibling = Some(self.fetch_as(Agent::Browser, &sibling).await);
        }
        visits
    }

    /// Tries the declared twin, the usual paths and negotiation in turn, as far as the site has twins of that kind.
    pub(super) async fn twin(&self, page: &Url, declared: Option<Url>) -> Known<Answer> {
        let style = match (&self.site.twins, &declared) {
            (Err(no_twins), None) => {
                return Err(no_twins.clone().absent_as_hidden());
            }
            (style, _) => style.as_ref().ok(),
        };
        let mut paths = style
            .filter(|style| style.by_path)
            .map(|style| twin_paths(page, style))
            .unwrap_or_default();
        let llms = self.site.llms.as_ref();
        let is_listed =
            |url: &Url| llms.is_ok_and(|llms| llms.entries.contains_key(&PageId::of(url)));
        // Quarto names a twin `x.llms.md`, which only llms.txt tells.
        let of_quarto = paths.iter().filter_map(|url| {
            Url::parse(&format!("{}.llms.md", url.as_str().strip_suffix(".md")?)).ok()
        });
        paths.extend(Vec::from_iter(of_quarto.filter(is_listed)));
        paths.retain(|url| Some(url) != declared.as_ref());
        paths.sort_by_key(|url| !is_listed(url));
        let by_url = declared
            .into_iter()
            .chain(paths)
            .map(|url| Ask::get(Agent::Scanner, url));
        let negotiated = style
            .filter(|style| style.by_negotiation)
            .map(|_| Ask::get(Agent::Scanner, page.clone()).markdown());

        let mut absent = Unavailable::absent(format!("{} has no Markdown twin", path_of(page)));
        let mut unknown = None;
        for ask in by_url.chain(negotiated) {
            let fetch = self.client.follow(ask).await;
            match fetch.last() {
                Ok(answer) if is_markdown(answer) => return answer.whole().cloned(),
                Err(unavailable) if !unavailable.is_absent() => {
                    unknown = unknown.or(Some(unavailable))
                }
                _ => absent.cites.push(fetch.cite()),
            }
        }
        Err(unknown.unwrap_or(absent))
    }
}

/// A docs page may be about signing in, so a page that can be read must also ask for a password, or say little.
fn is_sign_in(fetch: &Fetch) -> bool {
    let asks = |answer: &Answer| {
        answer.page().password_field().is_some() || answer.page().body_text(400).len() < 300
    };
    fetch.answer().is_none_or(asks)
}

fn is_markdown(answer: &Answer) -> bool {
    answer.status() == 200 && !answer.is_html() && !answer.text().trim().is_empty()
}

pub(super) fn declared_twin(answer: &Answer, site: &SiteContext) -> Option<Url> {
    let declared = answer.related("alternate", Some("text/markdown"));
    declared
        .into_iter()
        .map(|(url, _)| site.scope.normalize(url))
        .find(|url| site.scope.contains(url) && url != answer.url())
}

/// A page that is routed by its query has no path of its own to add an ending to.
fn twin_paths(page: &Url, style: &TwinStyle) -> Vec<Url> {
    if page.query().is_some() {
        return Vec::new();
    }
    let path = page.path();
    let index = if style.keeps_html_ending {
        "index.html.md"
    } else {
        "index.md"
    };
    let paths = match (path.strip_suffix('/'), path.strip_suffix(".html")) {
        (Some(""), _) => vec![format!("/{index}")],
        (Some(folder), _) => vec![format!("{path}{index}"), format!("{folder}.md")],
        (None, Some(stem)) => vec![format!("{stem}.md"), format!("{path}.md")],
        (None, None) => vec![format!("{path}.md"), format!("{path}/{index}")],
    };
    let at = |path: &String| {
        let mut url = page.clone();
        url.set_path(path);
        url
    };
    paths.iter().map(at).collect()
}
