//! The HTTP routes.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{Path, Query, Request, State};
use axum::http::HeaderMap;
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Json, Router};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::json;
use url::Url;

use super::access::check_caller;
use super::app::{self, ScanForm};
use super::folder::{Decided, ScanFile, lock};
use super::links;
use super::mcp::Tools;
use super::problem::Problem;
use super::store::{ScanRequest, Store, blocking};
use crate::record::recorder::parse_url;

/// A history compares each scan with the one before, so it shows no more than these.
const MAX_STEPS: usize = 50;
const PROGRESS_SCRIPT: &str = include_str!("../../../templates/server/progress.js");

type Parameters = std::collections::HashMap<String, String>;
type HttpResult = Result<Response, Problem>;

pub(super) fn router(store: Arc<Store>, token: Option<String>) -> Router {
    let tools = Tools::new(Arc::clone(&store));
    // `admit` checks the host for every route.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_json_response(true);
    let mcp = StreamableHttpService::new(
        move || Ok(tools.clone()),
        Arc::new(LocalSessionManager::default()),
        config,
    );
    Router::new()
        .route("/", get(home))
        .route("/scan", get(scan))
        .route("/jobs/{id}", get(job))
        .route(
            "/progress.js",
            get(([("content-type", "text/javascript")], PROGRESS_SCRIPT)),
        )
        .route("/api/scan", get(api_scan))
        .route("/report/{file}", get(report))
        .route("/diff/{file}", get(diff))
        .route("/history/{file}", get(history))
        .route("/compare", get(compare))
        .nest_service("/mcp", mcp)
        .fallback(async || {
            Problem::new(404, "there is no such route; try /api/scan?url=example.com")
        })
        .method_not_allowed_fallback(async || Problem::new(405, "use GET"))
        .layer(middleware::from_fn_with_state(token, admit))
        .with_state(store)
}

fn is_browser(headers: &HeaderMap) -> bool {
    let accept = headers.get("accept").and_then(|value| value.to_str().ok());
    accept.is_some_and(|accept| accept.contains("text/html"))
}

/// Checks the caller, and shows a browser each problem as a page.
async fn admit(State(token): State<Option<String>>, request: Request, next: Next) -> Response {
    let path = request.uri().path();
    // Some HTTP libraries accept HTML by default, and still expect problem details from a JSON route.
    let is_json_route =
        path.starts_with("/api/") || path.starts_with("/mcp") || path.ends_with(".json");
    let wants_page = is_browser(request.headers()) && !is_json_route;
    let response = match check_caller(&request, token) {
        Ok(()) => next.run(request).await,
        Err(problem) => problem.into_response(),
    };
    let problem = response.extensions().get::<Problem>();
    let page = problem.filter(|_| wants_page).map(app::error);
    let headers = [
        ("x-content-type-options", "nosniff"),
        ("x-frame-options", "DENY"),
        // Else the Back button shows a list without the newest scan.
        ("cache-control", "no-store"),
    ];
    (headers, page.unwrap_or(response)).into_response()
}

/// A link may fill the form in.
async fn home(State(store): State<Arc<Store>>, Query(query): Query<Parameters>) -> HttpResult {
    start_page(store, form_of(&query)).await
}

fn form_of(query: &Parameters) -> ScanForm {
    let blank = ScanForm::default();
    ScanForm {
        target: query.get("url").cloned().unwrap_or(blank.target),
        pages: query.get("pages").cloned().unwrap_or(blank.pages),
        problem: None,
    }
}

async fn start_page(store: Arc<Store>, form: ScanForm) -> HttpResult {
    blocking(move || Ok(app::start(&store, form))).await
}

fn text<'a>(query: &'a Parameters, name: &str) -> Option<&'a str> {
    query.get(name).map(String::as_str)
}

fn scan_request(query: &Parameters) -> Result<ScanRequest, Problem> {
    let target = text(query, "url")
        .ok_or_else(|| Problem::new(400, "name the site to scan: /api/scan?url=example.com"))?;
    let is_fresh = matches!(text(query, "fresh"), Some("1" | "true"));
    let pages = text(query, "pages").map(str::parse).transpose()?;
    ScanRequest::new(target.to_owned(), pages, is_fresh)
}

async fn api_scan(State(store): State<Arc<Store>>, Query(query): Query<Parameters>) -> HttpResult {
    let scan = store.scan(scan_request(&query)?).await?;
    Ok(([("content-type", "application/json")], scan.json.clone()).into_response())
}

/// A browser watches the scan's progress. Any other client waits for the report.
async fn scan(
    State(store): State<Arc<Store>>,
    Query(query): Query<Parameters>,
    headers: HeaderMap,
) -> HttpResult {
    let request = scan_request(&query);
    if !is_browser(&headers) {
        return Ok(Redirect::to(&store.scan(request?).await?.file.report_link()).into_response());
    }
    match request.and_then(|request| store.start(request)) {
        Ok(job) => Ok(Redirect::to(&format!("/jobs/{}", job.id)).into_response()),
        Err(problem) => {
            let form = ScanForm {
                problem: Some(problem),
                ..form_of(&query)
            };
            start_page(store, form).await
        }
    }
}

async fn job(
    State(store): State<Arc<Store>>,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> HttpResult {
    let job = store
        .jobs()
        .into_iter()
        .find(|job| job.id.to_string() == id);
    let job = job.ok_or_else(|| {
        Problem::new(
            404,
            "that scan is no longer running; if it ended well, the list of sites has it",
        )
    })?;
    if !is_browser(&headers) {
        let (answered, made) = *lock(&job.progress);
        return Ok(
            Json(json!({"running": job.is_running(), "answered": answered, "made": made}))
                .into_response(),
        );
    }
    match job.outcome.get() {
        None => Ok(app::progress(&job)),
        Some(Ok(scan)) => Ok(Redirect::to(&scan.file.report_link()).into_response()),
        Some(Err(problem)) => {
            let form = ScanForm {
                target: job.request.target.clone(),
                pages: job.request.pages.to_string(),
                problem: Some(problem.clone()),
            };
            start_page(store, form).await
        }
    }
}

#[derive(Clone, Copy)]
enum ResponseFormat {
    Json,
    Markdown,
    Html,
}

impl ResponseFormat {
    fn respond(
        self,
        json: impl FnOnce() -> Bytes,
        markdown: impl FnOnce() -> String,
        html: impl FnOnce() -> String,
    ) -> Response {
        match self {
            Self::Json => ([("content-type", "application/json")], json()).into_response(),
            Self::Markdown => (
                [("content-type", "text/markdown; charset=utf-8")],
                markdown(),
            )
                .into_response(),
            Self::Html => Html(html()).into_response(),
        }
    }
}

/// What an address such as `/report/HOST.html?at=NAME` asks for.
struct ScanAddress {
    host: String,
    format: ResponseFormat,
    name: Option<String>,
    url: Option<Url>,
}

impl ScanAddress {
    fn parse(file: &str, query: &Parameters) -> Result<Self, Problem> {
        let (host, format) = match file.rsplit_once('.') {
            Some((host, "json")) => (host, ResponseFormat::Json),
            Some((host, "md")) => (host, ResponseFormat::Markdown),
            Some((host, "html")) => (host, ResponseFormat::Html),
            _ => return Err(Problem::new(404, "ask for HOST.json, HOST.md or HOST.html")),
        };
        Ok(Self {
            host: host.to_owned(),
            format,
            name: query.get("at").cloned(),
            url: text(query, "url")
                .map(|url| parse_url(url, "https"))
                .transpose()?,
        })
    }

    fn find(&self, store: &Store) -> Result<Arc<ScanFile>, Problem> {
        store
            .folder
            .find(&self.host, self.name.as_deref(), self.url.as_ref())
    }
}

async fn report(
    State(store): State<Arc<Store>>,
    Path(file): Path<String>,
    Query(query): Query<Parameters>,
) -> HttpResult {
    let address = ScanAddress::parse(&file, &query)?;
    blocking(move || {
        let file = address.find(&store)?;
        if matches!(address.format, ResponseFormat::Html) {
            let navigation = links::of_report(&store.folder, &file);
            return Ok(
                Html(store.folder.whole_report(&file)?.to_html_with(&navigation)).into_response(),
            );
        }
        let scan = store.folder.load(&file)?;
        Ok((address.format).respond(
            || scan.json.clone(),
            || scan.report.to_markdown(),
            String::new,
        ))
    })
    .await
}

/// A scan against the last one that had its pages.
async fn diff(
    State(store): State<Arc<Store>>,
    Path(file): Path<String>,
    Query(query): Query<Parameters>,
) -> HttpResult {
    let address = ScanAddress::parse(&file, &query)?;
    store
        .compare(move |store| {
            let new = address.find(store)?;
            let old = store.folder.before(&new).ok_or_else(|| {
                Problem::new(
                    404,
                    "there is no earlier scan to compare with; scan the site again, with fresh=1 if you use the API",
                )
            })?;
            diff_of(store, &old, &new, address.format)
        })
        .await
}

fn diff_of(store: &Store, old: &ScanFile, new: &ScanFile, format: ResponseFormat) -> HttpResult {
    let Decided { diff, result, .. } = store.folder.diff(old, new)?;
    let response = format.respond(
        || json!(diff).to_string().into(),
        || diff.to_markdown(),
        || diff.to_html_with(&links::of_diff(old, new)),
    );
    Ok(([("x-sitetape-result", result.to_string())], response).into_response())
}

/// Any two scans, each as `HOST/NAME`. Without both, the form that picks them.
async fn compare(
    State(store): State<Arc<Store>>,
    Query(query): Query<Parameters>,
    headers: HeaderMap,
) -> HttpResult {
    let (Some(old), Some(new)) = (query.get("old").cloned(), query.get("new").cloned()) else {
        return blocking(move || Ok(app::compare(&store.folder, text(&query, "new")))).await;
    };
    let format = if is_browser(&headers) {
        ResponseFormat::Html
    } else {
        ResponseFormat::Json
    };
    store
        .compare(move |store| {
            let find = |id: &str| {
                let (host, name) = id.split_once('/').unwrap_or((id, ""));
                store.folder.find(host, Some(name), None)
            };
            let mut scans = [find(&old)?, find(&new)?];
            // The form asks for an earlier and a later scan. A program gets the order that it gives.
            if matches!(format, ResponseFormat::Html) && scans[0].url == scans[1].url {
                scans.sort_by_key(|scan| (scan.recorded_at, scan.name.clone()));
            }
            diff_of(store, &scans[0], &scans[1], format)
        })
        .await
}

/// The scans of one URL, up to the one that the address names.
async fn history(
    State(store): State<Arc<Store>>,
    Path(file): Path<String>,
    Query(query): Query<Parameters>,
) -> HttpResult {
    let address = ScanAddress::parse(&file, &query)?;
    store
        .compare(move |store| {
            let latest = address.find(store)?;
            let mut scans = store.folder.back_from(&latest);
            let mut files: Vec<_> = scans.by_ref().take(MAX_STEPS).collect();
            files.reverse();
            let earlier = scans.next();
            let history = store.folder.history(&files)?;
            Ok(address.format.respond(
                || json!(history).to_string().into(),
                || history.to_markdown(),
                || history.to_html_with(&links::of_history(&files, earlier.as_deref(), &latest)),
            ))
        })
        .await
}
