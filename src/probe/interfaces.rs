//! The documents that describe machine interfaces, and a harmless call to the API.

use futures_util::future::join_all;
use futures_util::join;
use serde_json::Value;
use url::Url;

use super::served::{is_json_error, json_that, prose};
use super::{MADE_UP, Probe};
use crate::formats::json::Loose;
use crate::formats::{Unreadable, a2a, mcp};
use crate::site::{Answer, Fetch, File, Handshake, Interfaces, Known, Need, is_page_url};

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
const RESOURCE: &str = "/.well-known/oauth-protected-resource";

fn is_some_json(answer: &Answer) -> Result<(), Unreadable> {
    json_that(answer, "a document", |value| {
        (value.is_object() || value.is_array()) && !is_json_error(value)
    })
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
        let a2a_card = async {
            let search = self.search(
                &["/.well-known/agent-card.json", "/.well-known/agent.json"],
                |answer| json_that(answer, "an agent card", a2a::is_card),
            );
            self.find_or_listed(search, "application/a2a-agent-card+json")
                .await
        };
        let skills = self.find_at(
            &[
                "/.well-known/agent-skills/index.json",
                "/.well-known/skills/index.json",
            ],
            |answer| json_that(answer, "a skills index", |index| index["skills"].is_array()),
        );
        let permissions = self
            .search(&["/.well-known/agent-permissions.json"], is_some_json)
            .declared(self.related("agent-permissions", None));
        let (
            (mcp_card, mcp, protected_resource, authorization_server),
            (openapi, api_calls, made_up_api_path),
            api_catalog,
            ai_catalog,
            a2a_card,
            skills,
            auth_md,
            agents_json,
            permissions,
            personal_agent,
            ask,
        ) = join!(
            Box::pin(self.mcp_and_oauth()),
            Box::pin(self.api()),
            self.api_catalog(),
            self.ai_catalog(),
            a2a_card,
            skills,
            self.find_at(&["/auth.md"], prose),
            self.find_at(&["/.well-known/agents.json"], is_some_json),
            self.find(permissions),
            self.find_at(
                &[
                    "/.well-known/poppy.json",
                    "/.well-known/personal-agent.json"
                ],
                is_some_json
            ),
            self.find_at(
                &["/ask?query=what+is+this+site&streaming=false"],
                is_answer_to_a_question
            ),
        );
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

    async fn api_catalog(&self) -> Known<File> {
        let search = self.search(&["/.well-known/api-catalog"], |answer| {
            json_that(answer, "a linkset", |catalog| !catalog["linkset"].is_null())
        });
        self.find(search.accept("application/linkset+json, */*;q=0.8"))
            .await
    }

    async fn ai_catalog(&self) -> Known<File> {
        let search = |more: Vec<Url>| {
            let declared = self
                .related("ard", None)
                .into_iter()
                .chain(self.related("ai-catalog", None))
                .chain(more);
            self.search(
                &["/.well-known/ard.json", "/.well-known/ai-catalog.json"],
                |answer| json_that(answer, "a catalog", |catalog| catalog["entries"].is_array()),
            )
            .declared(declared)
        };
        let (robots, _) = join!(self.robots(), self.find(search(Vec::new())));
        self.find(search(
            robots
                .iter()
                .flat_map(|file| {
                    file.robots()
                        .agent_maps
                        .iter()
                        .filter_map(|url| self.scope.resolve(file.url(), url))
                })
                .collect(),
        ))
        .await
    }

    /// Looks at the usual places, and at the catalog's entries of one media type.
    async fn find_or_listed(&self, search: super::served::Search, media_type: &str) -> Known<File> {
        let (catalog, _) = join!(self.ai_catalog(), self.try_each(&search));
        let is_wanted = |entry: &&Value| {
            entry["type"]
                .text()
                .or(entry["mediaType"].text())
                .is_some_and(|own| own == media_type || own == media_type.replace("-card", ""))
        };
        let listed = catalog.iter().flat_map(|file| {
            file.value()["entries"]
                .list()
                .iter()
                .filter(is_wanted)
                .filter_map(|entry| self.scope.resolve(file.url(), entry["url"].text()?))
        });
        self.find(search.declared(listed)).await
    }

    async fn api(&self) -> (Known<File>, Vec<Fetch>, Fetch) {
        let search = self.search(&OPENAPI_PATHS, |answer| {
            answer.openapi().map(drop).map_err(Clone::clone)
        });
        let made_up = self.scope.at(&format!("/api/{MADE_UP}"));
        let (catalog, in_llms, ..) = join!(
            self.api_catalog(),
            self.llms_targets(),
            self.try_each(&search),
            self.scan(made_up.clone())
        );
        let in_catalog = catalog.iter().flat_map(|file| {
            let links = file.value()["linkset"]
                .list()
                .iter()
                .flat_map(|entry| entry["service-desc"].list());
            links.filter_map(|link| {
                self.scope
                    .resolve(file.url(), link["href"].text().or(link.text())?)
            })
        });
        let is_description = |url: &Url| {
            self.scope.contains(url)
                && ["openapi", "swagger"]
                    .iter()
                    .any(|name| url.path().contains(name))
                && !is_page_url(url)
        };
        let linked = self
            .home_page()
            .into_iter()
            .flat_map(|home| home.page().links())
            .map(|link| &link.url)
            .chain(&in_llms)
            .filter(|url| is_description(url))
            .map(|url| self.scope.normalize(url.clone()));
        let openapi = self
            .find(
                search.declared(
                    self.related("service-desc", None)
                        .into_iter()
                        .chain(in_catalog)
                        .chain(linked),
                ),
            )
            .await;

        let document = openapi
            .as_ref()
            .ok()
            .and_then(|file| Some((file, file.openapi().ok()?)));
        let under_base = |path: &str| {
            document.and_then(|(file, api)| {
                self.scope.resolve(
                    file.url(),
                    &format!("{}{path}", api.base().trim_end_matches('/')),
                )
            })
        };
        let calls = document
            .into_iter()
            .flat_map(|(_, api)| api.harmless_gets())
            .take(2)
            .filter_map(under_base);
        let made_up = under_base(&format!("/{MADE_UP}"))
            .filter(|url| self.scope.contains(url) && url.path().matches('/').count() > 1)
            .unwrap_or(made_up);
        let (calls, made_up) = join!(
            join_all(calls.map(|url| self.scan(url))),
            self.scan(made_up)
        );
        (openapi, calls, made_up)
    }

    async fn mcp_and_oauth(&self) -> (Known<File>, Known<Handshake>, Known<File>, Known<File>) {
        let search = self
            .search(&MCP_CARD_PATHS, |answer| {
                json_that(answer, "a server card", mcp::is_card)
            })
            .accept("application/mcp-server-card+json, */*;q=0.8");
        let (card, _) = join!(
            self.find_or_listed(search, "application/mcp-server-card+json"),
            self.oauth(
                &[RESOURCE, "/.well-known/oauth-protected-resource/mcp"],
                None
            )
        );
        let named = card.as_ref().ok().and_then(|file| {
            self.scope
                .resolve(file.url(), &mcp::card_endpoint(file.value())?)
        });
        let endpoint = named.clone().unwrap_or_else(|| self.scope.at("/mcp"));
        let handshake = self.handshake(&endpoint, named.is_some()).await;

        let in_challenge = match &handshake {
            Ok(Handshake::Challenged(answer)) => {
                answer.headers().all("www-authenticate").find_map(|line| {
                    self.scope.resolve(
                        answer.url(),
                        line.split_once("resource_metadata=")?
                            .1
                            .trim_start_matches('"')
                            .split(['"', ','])
                            .next()?,
                    )
                })
            }
            _ => None,
        };
        let beside_endpoint = self
            .scope
            .resolve(
                &endpoint,
                &format!("{RESOURCE}{}", endpoint.path().trim_end_matches('/')),
            )
            .map(String::from)
            .unwrap_or_default();
        let (resource, server) = self
            .oauth(&[&beside_endpoint, RESOURCE], in_challenge)
            .await;
        (card, handshake, resource, server)
    }

    async fn oauth(
        &self,
        resource_paths: &[&str],
        in_challenge: Option<Url>,
    ) -> (Known<File>, Known<File>) {
        let resource = self.search(resource_paths, |answer| {
            json_that(answer, "resource metadata", |metadata| {
                !metadata["resource"].is_null() || !metadata["authorization_servers"].is_null()
            })
        });
        let (resource, here) = join!(
            self.find(resource.declared(in_challenge).named()),
            self.authorization_server(self.scope.at("/"))
        );
        let issuer = resource.as_ref().ok().and_then(|file| {
            self.scope
                .resolve(file.url(), file.value()["authorization_servers"][0].text()?)
        });
        let server = match issuer {
            Some(issuer) => self
                .authorization_server(issuer)
                .await
                .or_else(|unavailable| here.map_err(|_| unavailable)),
            // Unknown resource metadata may name an issuer elsewhere.
            None => here.or_else(|unavailable| resource.optional().and(Err(unavailable))),
        };
        (resource, server)
    }

    async fn authorization_server(&self, issuer: Url) -> Known<File> {
        let (origin, path) = (
            issuer.origin().ascii_serialization(),
            issuer.path().trim_end_matches('/'),
        );
        let mut places = vec![
            format!("{origin}/.well-known/oauth-authorization-server{path}"),
            format!("{origin}/.well-known/openid-configuration{path}"),
            format!("{origin}{path}/.well-known/openid-configuration"),
        ];
        places.dedup();
        let is_metadata = |answer: &Answer| {
            json_that(answer, "authorization server metadata", |metadata| {
                !metadata["issuer"].is_null() || !metadata["token_endpoint"].is_null()
            })
        };
        self.find(
            self.search(
                &places.iter().map(String::as_str).collect::<Vec<_>>(),
                is_metadata,
            )
            .named(),
        )
        .await
    }
}
