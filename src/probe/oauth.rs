//! OAuth metadata: the protected resource's (RFC 9728), and that of its authorization server (RFC 8414).

use futures_util::join;
use url::Url;

use super::Probe;
use super::served::json_that;
use crate::formats::json::Loose;
use crate::formats::oauth;
use crate::site::{Answer, File, Known, Need};

const RESOURCE: &str = "/.well-known/oauth-protected-resource";

pub(super) struct OauthMetadata {
    pub resource: Known<File>,
    pub server: Known<File>,
}

impl Probe<'_> {
    /// The metadata for an MCP endpoint. `refusal` is its 401, whose challenge may say where that is.
    pub(super) async fn oauth(&self, endpoint: &Url, refusal: Option<&Answer>) -> OauthMetadata {
        let on_its_origin = |path: &str| self.scope.resolve(endpoint, path);
        let beside_endpoint = on_its_origin(&format!(
            "{RESOURCE}{}",
            endpoint.path().trim_end_matches('/')
        ));
        let search = self.search(&[RESOURCE], |answer| {
            json_that(answer, "resource metadata", |metadata| {
                !metadata["resource"].is_null() || !metadata["authorization_servers"].is_null()
            })
        });
        let search = search
            .also(on_its_origin(RESOURCE))
            .declared(beside_endpoint)
            .declared(refusal.and_then(|answer| self.named_in_challenge(answer)));
        let (resource, here) = join!(
            self.find(search),
            self.authorization_server(self.scope.at("/"))
        );
        let issuer = resource.as_ref().ok().and_then(|file| {
            self.scope
                .resolve(file.url(), file.value()["authorization_servers"][0].text()?)
        });
        let server = match issuer {
            Some(issuer) => {
                let at_issuer = self.authorization_server(issuer).await;
                at_issuer.or_else(|unavailable| here.map_err(|_| unavailable))
            }
            // Unknown resource metadata may name an issuer elsewhere.
            None => here.or_else(|unavailable| resource.optional().and(Err(unavailable))),
        };
        OauthMetadata { resource, server }
    }

    fn named_in_challenge(&self, refusal: &Answer) -> Option<Url> {
        refusal.headers().all("www-authenticate").find_map(|line| {
            self.scope
                .resolve(refusal.url(), oauth::metadata_in_challenge(line)?)
        })
    }

    async fn authorization_server(&self, issuer: Url) -> Known<File> {
        let origin = issuer.origin().ascii_serialization();
        let path = issuer.path().trim_end_matches('/');
        let mut places = vec![
            format!("{origin}/.well-known/oauth-authorization-server{path}"),
            format!("{origin}/.well-known/openid-configuration{path}"),
            format!("{origin}{path}/.well-known/openid-configuration"),
        ];
        places.dedup();
        let places: Vec<&str> = places.iter().map(String::as_str).collect();
        self.find_at(&places, |answer| {
            json_that(answer, "authorization server metadata", |metadata| {
                !metadata["issuer"].is_null() || !metadata["token_endpoint"].is_null()
            })
        })
        .await
    }
}
