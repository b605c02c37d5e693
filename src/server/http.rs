//! The HTTP routes, and who may use them.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, Query, Request, State};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use base64::Engine;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::mcp::Tools;
use super::problem::Problem;
use super::store::{Scanned, Store, blocking};
use crate::Cassette;
use crate::cassette::sha256_hex;
use crate::render::page;

type Parameters = Query<HashMap<String, String>>;
type HttpResult = Result<Response, Problem>;

#[derive(askama::Template)]
#[template(path = "index.html")]
struct IndexPage {
    hosts: Vec<(String, Vec<String>)>,
}

pub(super) fn router(store: Arc<Store>, token: Option<String>) -> Router {
    let tools = Tools::new(Arc::clone(&store));
    // `admit` checks the host for every route.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_json_response(true);
    Router::new()
        .route(
            "/",
            get(async |State(store): State<Arc<Store>>| {
                blocking(move || {
                    Ok(Html(page(&IndexPage {
                        hosts: store.hosts(),
                    })))
                })
                .await
            }),
        )
        .route(
            "/scan",
            get(async |store, query| {
                scan(store, query)
                    .await
                    .map(|scan| Redirect::to(&format!("/report/{}.html", scan.host())))
            }),
        )
        .route(
            "/api/scan",
            get(async |store, query| {
                scan(store, query)
                    .await
                    .map(|scan| ([("content-type", "application/json")], scan.json.clone()))
            }),
        )
        .route("/report/{file}", get(report))
        .route("/diff/{file}", get(diff))
        .nest_service(
            "/mcp",
            StreamableHttpService::new(
                move || Ok(tools.clone()),
                Arc::new(LocalSessionManager::default()),
                config,
            ),
        )
        .fallback(async || {
            Problem::new(404, "there is no such route; try /api/scan?url=example.com")
        })
        .method_not_allowed_fallback(async || Problem::new(405, "use GET"))
        .layer(middleware::from_fn_with_state(token, admit))
        .with_state(store)
}

async fn admit(State(token): State<Option<String>>, request: Request, next: Next) -> HttpResult {
    check_caller(&request, token)?;
    Ok((
        [
            ("x-content-type-options", "nosniff"),
            ("x-frame-options", "DENY"),
        ],
        next.run(request).await,
    )
        .into_response())
}

/// Keeps out other sites' pages, which a browser would let call a loopback server.
fn check_caller(request: &Request, token: Option<String>) -> Result<(), Problem> {
    let header = |name: &str| {
        request
            .headers()
            .get(name)
            .map(|value| value.to_str().unwrap_or("?"))
    };
    let host = header("host").unwrap_or_default();
    let is_loopback = url::Url::parse(&format!("http://{host}")).is_ok_and(|url| {
        url.host_str().is_some_and(|name| {
            name == "localhost"
                || name
                    .trim_matches(['[', ']'])
                    .parse::<std::net::IpAddr>()
                    .is_ok_and(|address| address.is_loopback())
        })
    });
    let is_foreign_origin = header("origin").is_some_and(|origin| {
        origin
            .split_once("://")
            .is_none_or(|(_, authority)| authority != host)
    });
    let is_foreign_scan = matches!(header("sec-fetch-site"), Some("cross-site" | "same-site"))
        && request.uri().path().ends_with("/scan");
    if is_foreign_origin || is_foreign_scan || (token.is_none() && !is_loopback) {
        return Err(Problem::new(
            403,
            "the request is from another host or origin; use the address that the server printed",
        ));
    }
    let offered = header("authorization").and_then(|value| match value.split_once(' ')? {
        (scheme, pair) if scheme.eq_ignore_ascii_case("basic") => Some(
            String::from_utf8(
                base64::engine::general_purpose::STANDARD
                    .decode(pair)
                    .ok()?,
            )
            .ok()?
            .split_once(':')?
            .1
            .to_owned(),
        ),
        (_, bearer) => Some(bearer.to_owned()),
    });
    // Comparing hashes tells an attacker nothing by its timing.
    if token.is_some_and(|token| {
        offered.is_none_or(|offered| sha256_hex(offered.as_bytes()) != sha256_hex(token.as_bytes()))
    }) {
        return Err(Problem::new(
            401,
            "send the server's token as a bearer token, or as the password",
        ));
    }
    Ok(())
}

async fn scan(State(store): State<Arc<Store>>, Query(mut query): Parameters) -> Scanned {
    let url = query
        .remove("url")
        .ok_or_else(|| Problem::new(400, "name the site to scan: /api/scan?url=example.com"))?;
    store
        .scan(
            url,
            query
                .get("fresh")
                .is_some_and(|fresh| fresh == "1" || fresh == "true"),
        )
        .await
}

fn in_format(
    format: &str,
    json: impl FnOnce() -> axum::body::Bytes,
    markdown: impl FnOnce() -> String,
    html: impl FnOnce() -> String,
) -> HttpResult {
    match format {
        "json" => Ok(([("content-type", "application/json")], json()).into_response()),
        "md" => Ok((
            [("content-type", "text/markdown; charset=utf-8")],
            markdown(),
        )
            .into_response()),
        "html" => Ok(Html(html()).into_response()),
        _ => Err(Problem::new(404, "ask for HOST.json, HOST.md or HOST.html")),
    }
}

async fn report(
    State(store): State<Arc<Store>>,
    Path(file): Path<String>,
    Query(query): Parameters,
) -> HttpResult {
    blocking(move || {
        let (host, format) = file.rsplit_once('.').unwrap_or((&file, ""));
        let scan = store.load(host, query.get("at").map(String::as_str))?;
        in_format(
            format,
            || scan.json.clone(),
            || scan.report.to_markdown(),
            || scan.report.to_html(),
        )
    })
    .await
}

/// A scan against the one before it.
async fn diff(
    State(store): State<Arc<Store>>,
    Path(file): Path<String>,
    Query(query): Parameters,
) -> HttpResult {
    blocking(move || {
        let (host, format) = file.rsplit_once('.').unwrap_or((&file, ""));
        let scans = store.scans_of(host);
        let pair = scans
            .windows(2)
            .find(|pair| query.get("at").is_none_or(|at| *at == pair[0]))
            .ok_or_else(|| {
                Problem::new(
                    404,
                    "there is no earlier scan to compare with; scan again with fresh=1",
                )
            })?;
        let open = |name: &str| -> Result<Cassette, Problem> {
            Ok(Cassette::open(&store.load(host, Some(name))?.path)?)
        };
        let diff = open(&pair[1])?.diff(&open(&pair[0])?)?;
        in_format(
            format,
            || serde_json::json!(diff).to_string().into(),
            || diff.to_markdown(),
            || diff.to_html(),
        )
    })
    .await
}
