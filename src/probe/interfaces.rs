//! The documents that describe machine interfaces, and a harmless call to the API.

use futures_util::future::join_all;
use futures_util::join;
use serde_json::Value;
use url::Url;

use super::concurrently::concurrently;
use super::oauth::OauthMetadata;
use super::served::{Search, is_json_error, is_out_of_reach, json_that, prose};
use super::{MADE_UP, Probe};
use crate::formats::json::Loose;
use crate::formats::{Unreadable, a2a, mcp, media_type};
use crate::site::{Answer, Fetch, File, Handshake, Interfaces, Known, Parsed, is_page_url};

const OPENAPI_PATHS: [&str; 9] = [
    "/openapi.json",
    "/openapi.yaml",
    "/openapi.yml",
    "/swagger.json",
    "/api/openapi.json",
    "/.well-known/openapi.json",
    "/v3/api-docs",
    "/swagger/v1/swagger.json",
    "/api-docs",
];
const MCP_CARD_PATHS: [&str; 6] = [
    "/.well-known/mcp/server-card.json",
    "/.well-known/mcp.json",
    "/mcp/server-card",
    "/.well-known/mcp/server-card",
    "/.well-known/mcp-server-card",
    "/.well-known/mcp/server-cards.json",
];
const SKILLS_PATHS: [&str; 2] = [
    "/.well-known/agent-skills/index.json",
    "/.well-known/skills/index.json",
];
const PERSONAL_AGENT_PATHS: [&str; 2] = [
    "/.well-known/poppy.json",
    "/.well-known/personal-agent.json",
];
const AI_CATALOG: &str = "application/ai-catalog+json";
const OPENAPI_TYPES: [&str; 4] = [
    "application/vnd.oai.openapi+json",
    "application/vnd.oai.openapi",
    "application/openapi+json",
    "application/openapi+yaml",
];

/// The entries of a catalog that have this media type, each with its index.
fn entries_of<'a>(catalog: &'a File, media_type: &str) -> impl Iterator<Item = (usize, &'a Value)> {
    let is_wanted = move |(_, entry): &(usize, &Value)| {
        let own = entry["type"]
            .text()
            .or(entry["mediaType"].text())
            .map(media_type::essence);
        own.is_some_and(|own| own == media_type || own == media_type.replace("-card", ""))
    };
    catalog.value()["entries"]
        .list()
        .iter()
        .enumerate()
        .filter(is_wanted)
}

/// The documents of this media type that a catalog holds itself, in place of a link.
fn inline_documents(catalog: &File, media_type: &str) -> impl Iterator<Item = File> {
    let outer = catalog.inline_at.as_deref().unwrap_or_default();
    entries_of(catalog, media_type)
        .filter(|(_, entry)| entry["data"].is_object())
        .map(move |(index, _)| File {
            inline_at: Some(format!("{outer}/entries/{index}/data")),
            ..catalog.clone()
        })
}

fn is_catalog(answer: &Answer) -> Result<(), Unreadable> {
    json_that(answer, "a catalog", |catalog| catalog["entries"].is_array())
}

/// The 401 with which an endpoint refused the handshake.
fn refusal(handshake: &Known<Handshake>, parsed: &Parsed) -> Option<Answer> {
    let cite = match handshake {
        Ok(handshake) => handshake.cite(),
        Err(unavailable) => unavailable
            .cites
            .first()
            .filter(|_| unavailable.is_absent())?
            .clone(),
    };
    parsed
        .answer(cite.exchange()?)
        .filter(|answer| answer.status() == 401)
}

fn is_linkset(answer: &Answer) -> Result<(), Unreadable> {
    json_that(answer, "a linkset", |catalog| !catalog["linkset"].is_null())
}

fn is_some_json(answer: &Answer) -> Result<(), Unreadable> {
    json_that(answer, "a document", |value| {
        (value.is_object() || value.is_array()) && !is_json_error(value)
    })
}

fn is_skills_index(answer: &Answer) -> Result<(), Unreadable> {
    json_that(answer, "a skills index", |index| index["skills"].is_array())
}

fn is_answer_to_a_question(answer: &Answer) -> Result<(), Unreadable> {
    if answer.json().is_err_and(|fault| !fault.is_beyond_limits) {
        Ok(())
    } else {
        is_some_json(answer)
    }
}

impl Probe<'_> {
    pub(super) async fn interfaces(&self) -> Interfaces {
        const QUESTION: &str = "/ask?query=what+is+this+site&streaming=false";
        concurrently! {
            let (mcp_card, mcp, protected_resource, authorization_server) =
                Box::pin(self.mcp_and_oauth());
            let (openapi, api_calls, made_up_api_path) = Box::pin(self.api());
            let api_catalog = self.api_catalog();
            let ai_catalog = self.ai_catalog();
            let a2a_card = self.a2a_card();
            let skills = self.find_at(&SKILLS_PATHS, is_skills_index);
            let auth_md = self.find(self.search_with_own(&["/auth.md"], &["auth.md"], prose));
            let agents_json = self.find_at(&["/.well-known/agents.json"], is_some_json);
            let permissions = self.permissions();
            let personal_agent = self.find_at(&PERSONAL_AGENT_PATHS, is_some_json);
            let ask = self.find_at(&[QUESTION], is_answer_to_a_question);
        }
        Interfaces {
            openapi,
            api_catalog,
            api_calls,
            made_up_api_path,
            protected_resource,
            authorization_server,
            auth_md,
            mcp_card,
            mcp,
            a2a_card,
            skills,
            ai_catalog,
            agents_json,
            permissions,
            personal_agent,
            ask,
        }
    }

    async fn a2a_card(&self) -> Known<File> {
        let search = self.search(
            &["/.well-known/agent-card.json", "/.well-known/agent.json"],
            |answer| json_that(answer, "an agent card", a2a::is_card),
        );
        self.find_or_listed(search, "application/a2a-agent-card+json")
            .await
    }

    async fn permissions(&self) -> Known<File> {
        let search = self.search(&["/.well-known/agent-permissions.json"], is_some_json);
        self.find(search.declared(self.related("agent-permissions", None)))
            .await
    }

    async fn api_catalog(&self) -> Known<File> {
        let search = self.linkset_search(&["/.well-known/api-catalog"]);
        self.find(search.also(self.related("api-catalog", None)))
            .await
    }

    fn linkset_search(&self, paths: &[&str]) -> Search {
        self.search(paths, is_linkset)
            .accept("application/linkset+json, */*;q=0.8")
    }

    async fn ai_catalog(&self) -> Known<File> {
        self.find(self.catalog_search().await).await
    }

    async fn catalog_search(&self) -> Search {
        let search = |in_robots: Vec<Url>| {
            let on_home = ["ard", "ai-catalog"]
                .into_iter()
                .flat_map(|relation| self.related(relation, None));
            self.search(
                &["/.well-known/ard.json", "/.well-known/ai-catalog.json"],
                is_catalog,
            )
            .declared(on_home.chain(in_robots))
        };
        let (robots, _) = join!(self.robots(), self.find(search(Vec::new())));
        let in_robots = robots.iter().flat_map(|file| self.agent_maps_in(file));
        search(in_robots.collect())
    }

    /// Every catalog that the site serves, and those that they nest.
    async fn catalogs(&self) -> Vec<File> {
        let outer: Vec<File> = self
            .try_each(&self.catalog_search().await)
            .await
            .into_iter()
            .flatten()
            .collect();
        let nested = self
            .search(&[], is_catalog)
            .also(self.listed_in(&outer, AI_CATALOG));
        let linked = self.try_each(&nested).await.into_iter().flatten();
        let inline = outer
            .iter()
            .flat_map(|catalog| inline_documents(catalog, AI_CATALOG).take(3));
        outer.iter().cloned().chain(linked).chain(inline).collect()
    }

    fn listed_in(&self, catalogs: &[File], media_type: &str) -> Vec<Url> {
        let urls = catalogs.iter().flat_map(|catalog| {
            entries_of(catalog, media_type)
                .filter_map(|(_, entry)| self.scope.resolve(catalog.url(), entry["url"].text()?))
        });
        urls.collect()
    }

    /// Looks at the usual places, and at the catalogs' entries of one media type.
    async fn find_or_listed(&self, search: Search, media_type: &str) -> Known<File> {
        let (catalogs, _) = join!(Box::pin(self.catalogs()), self.try_each(&search));
        let (first, others) = catalogs.split_at(catalogs.len().min(1));
        let search = search
            .also(self.listed_in(others, media_type))
            .declared(self.listed_in(first, media_type));
        self.find(search).await.or_else(|unavailable| {
            catalogs
                .iter()
                .find_map(|catalog| inline_documents(catalog, media_type).next())
                .ok_or(unavailable)
        })
    }

    /// The OpenAPI document, the answers to harmless calls, and the answer to a made-up path.
    async fn api(&self) -> (Known<File>, Vec<Fetch>, Fetch) {
        let made_up = self.scope.at(&format!("/api/{MADE_UP}"));
        let (openapi, made_up) = join!(self.openapi(), self.scan(made_up));
        let Some((file, api)) = openapi
            .as_ref()
            .ok()
            .and_then(|file| Some((file, file.openapi().ok()?)))
        else {
            return (openapi, Vec::new(), made_up);
        };
        let base = api.base();
        let under_base = |path: &str| {
            self.scope
                .resolve(file.url(), &format!("{}{path}", base.trim_end_matches('/')))
        };
        let calls = api
            .harmless_gets()
            .into_iter()
            .take(2)
            .filter_map(under_base);
        let (calls, made_up_under_base) = join!(
            join_all(calls.map(|url| self.scan_named(url))),
            self.made_up_call(under_base(&format!("/{MADE_UP}")))
        );
        (openapi, calls, made_up_under_base.unwrap_or(made_up))
    }

    /// `None` unless the API has a base of its own, which the recorder may visit.
    async fn made_up_call(&self, url: Option<Url>) -> Option<Fetch> {
        let url =
            url.filter(|url| !self.scope.contains(url) || url.path().matches('/').count() > 1)?;
        let fetch = self.scan_named(url).await;
        (self.scope.contains(&fetch.url) || !is_out_of_reach(&fetch)).then_some(fetch)
    }

    /// Looks at the usual places, and wherever a catalog, home or llms.txt points.
    async fn openapi(&self) -> Known<File> {
        let search = self.search_with_own(
            &OPENAPI_PATHS,
            &["openapi.json", "openapi.yaml"],
            |answer| answer.openapi().map(drop).map_err(Clone::clone),
        );
        let (catalog, further, in_llms, _) = join!(
            self.api_catalog(),
            Box::pin(self.descriptions_further_on()),
            self.llms_targets(),
            self.try_each(&search)
        );
        let (linked, on_subdomains): (Vec<Url>, Vec<Url>) = self
            .links_of_home()
            .chain(&in_llms)
            .filter(|url| self.may_be_own_openapi(url))
            .map(|url| self.scope.normalize(url.clone()))
            .partition(|url| self.scope.contains(url));
        let in_catalog = catalog
            .iter()
            .flat_map(|file| self.linked_in(file, "service-desc"));
        let declared = self
            .related("service-desc", None)
            .into_iter()
            .chain(in_catalog)
            .chain(linked);
        let search = search.also(further).also(on_subdomains).declared(declared);
        match self.find(search).await {
            Err(unavailable) => Box::pin(self.inline_openapi()).await.ok_or(unavailable),
            found => found,
        }
    }

    async fn inline_openapi(&self) -> Option<File> {
        let catalogs = self.catalogs().await;
        let mut inline = catalogs.iter().flat_map(|catalog| {
            (OPENAPI_TYPES.iter()).flat_map(|media_type| inline_documents(catalog, media_type))
        });
        inline.find(|file| file.openapi().is_ok())
    }

    fn may_be_own_openapi(&self, url: &Url) -> bool {
        (url.path().contains("openapi") || url.path().contains("swagger"))
            && !is_page_url(url)
            && (self.scope.contains(url) || self.scope.subdomain_of(url).is_some())
    }

    /// The OpenAPI documents that a catalog lists by their type, or an API catalog that the site's own nests (RFC 9727, 4.3).
    async fn descriptions_further_on(&self) -> Vec<Url> {
        let (api_catalog, ai_catalogs) = join!(self.api_catalog(), self.catalogs());
        let nested = api_catalog
            .iter()
            .flat_map(|file| self.linked_in(file, "api-catalog"));
        let nested = self.try_each(&self.linkset_search(&[]).also(nested)).await;
        let in_nested = nested
            .iter()
            .flatten()
            .flat_map(|file| self.linked_in(file, "service-desc"));
        let listed = OPENAPI_TYPES
            .iter()
            .flat_map(|media_type| self.listed_in(&ai_catalogs, media_type));
        let by_type = api_catalog
            .iter()
            .flat_map(|file| self.linked_as_openapi(file));
        in_nested.chain(listed).chain(by_type).collect()
    }

    /// The links of any relation whose `type` is OpenAPI's. A catalog may list many other descriptions before them.
    fn linked_as_openapi(&self, catalog: &File) -> Vec<Url> {
        let is_openapi = |link: &&Value| {
            let own = link["type"].text().map(media_type::essence);
            own.is_some_and(|own| OPENAPI_TYPES.contains(&own.as_str()))
        };
        let links = catalog.value()["linkset"].walk().filter(is_openapi);
        let targets = links.filter_map(|link| link["href"].text());
        self.scope.resolve_all(catalog.url(), targets)
    }

    fn linked_in(&self, catalog: &File, relation: &str) -> Vec<Url> {
        let entries = catalog.value()["linkset"].list().iter();
        let links = entries.flat_map(|entry| entry[relation].list());
        let targets = links.filter_map(|link| link["href"].text().or(link.text()));
        self.scope.resolve_all(catalog.url(), targets)
    }

    async fn mcp_and_oauth(&self) -> (Known<File>, Known<Handshake>, Known<File>, Known<File>) {
        let search = self
            .search(&MCP_CARD_PATHS, |answer| {
                json_that(answer, "a server card", mcp::is_card)
            })
            .accept("application/mcp-server-card+json, */*;q=0.8");
        let usual_endpoint = self.scope.at("/mcp");
        let (card, _) = join!(
            self.find_or_listed(search, "application/mcp-server-card+json"),
            self.oauth(&usual_endpoint, None)
        );
        let named = card.as_ref().ok().and_then(|file| {
            self.scope
                .resolve(file.url(), &mcp::card_endpoint(file.value())?)
        });
        let endpoint = named.clone().unwrap_or(usual_endpoint);
        let handshake = self.handshake(&endpoint, named.is_some()).await;
        let refusal = refusal(&handshake, self.client.parsed);
        let OauthMetadata { resource, server } = self.oauth(&endpoint, refusal.as_ref()).await;
        // A client that gets no challenge looks for the metadata at its well-known places.
        let handshake = match refusal.filter(|_| resource.is_ok() || server.is_ok()) {
            Some(answer) => Ok(Handshake::Challenged(answer)),
            None => handshake,
        };
        (card, handshake, resource, server)
    }
}
