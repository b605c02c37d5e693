//! A sample site: its files, its cart and MCP server, and the faults that a test gives it.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use super::{Reply, Request, Server, gzip};

type Rule = Arc<dyn Fn(&Request, Reply) -> Reply + Send + Sync>;

#[derive(Clone)]
pub struct SampleSite {
    /// What `{{origin}}` stands for. Without it, the address that was asked.
    origin: Option<String>,
    files: BTreeMap<String, String>,
    rules: Vec<Rule>,
}

fn read_folder(folder: &Path, prefix: &str, files: &mut BTreeMap<String, String>) {
    for entry in std::fs::read_dir(folder).unwrap().flatten() {
        let path = format!("{prefix}/{}", entry.file_name().to_string_lossy());
        if entry.path().is_dir() {
            read_folder(&entry.path(), &path, files);
        } else {
            let route = path
                .strip_suffix(".html")
                .map_or(path.as_str(), |page| page.trim_end_matches("index"));
            files.insert(
                route.to_owned(),
                std::fs::read_to_string(entry.path()).unwrap(),
            );
        }
    }
}

impl SampleSite {
    fn load(name: &str) -> Self {
        let mut files = BTreeMap::new();
        read_folder(
            &Path::new(env!("CARGO_MANIFEST_DIR"))
                .join("samples")
                .join(name),
            "",
            &mut files,
        );
        Self {
            origin: None,
            files,
            rules: Vec::new(),
        }
    }

    pub fn shop() -> Self {
        Self::load("shop")
    }

    pub fn brochure() -> Self {
        Self::load("brochure")
    }

    /// The shop after a deploy that shut out a crawler, left `noindex` on, and broke the cart.
    pub fn shop_after_bad_deploy() -> Self {
        let shop = Self::shop().replace(
            "/robots.txt",
            "Sitemap:",
            "User-agent: OAI-SearchBot\nDisallow: /\n\nSitemap:",
        );
        shop.header("/", "x-robots-tag", "noindex")
            .reply("/cart/add", Reply::html(500, "<h1>Server error</h1>"))
    }

    pub fn named(self, origin: &str) -> Self {
        Self {
            origin: Some(origin.to_owned()),
            ..self
        }
    }

    pub fn put(mut self, path: &str, text: &str) -> Self {
        self.files.insert(path.to_owned(), text.to_owned());
        self
    }

    pub fn remove(mut self, path: &str) -> Self {
        assert!(self.files.remove(path).is_some(), "there is no {path}");
        self
    }

    pub fn replace(mut self, path: &str, old: &str, new: &str) -> Self {
        assert!(self.files[path].contains(old), "{path} has no {old:?}");
        self.files
            .insert(path.to_owned(), self.files[path].replace(old, new));
        self
    }

    /// Passes every reply through `rule`.
    pub fn rule(mut self, rule: impl Fn(&Request, Reply) -> Reply + Send + Sync + 'static) -> Self {
        self.rules.push(Arc::new(rule));
        self
    }

    pub fn reply(self, path: &'static str, own: Reply) -> Self {
        self.rule(move |request, reply| {
            if request.path() == path {
                own.clone()
            } else {
                reply
            }
        })
    }

    pub fn header(self, path: &'static str, name: &'static str, value: &'static str) -> Self {
        self.rule(move |request, reply| {
            if request.path() == path {
                reply.header(name, value)
            } else {
                reply
            }
        })
    }

    pub fn serve(self) -> Server {
        Server::start(move |request| self.answer(request))
    }

    pub fn answer(&self, request: &Request) -> Reply {
        let mut reply = self
            .rules
            .iter()
            .fold(self.route(request), |reply, rule| rule(request, reply));
        if reply
            .headers
            .iter()
            .any(|(name, value)| name == "content-encoding" && value == "gzip")
        {
            reply.body = gzip(&reply.body);
        }
        reply
    }

    fn route(&self, request: &Request) -> Reply {
        let is_shop = self.files.contains_key("/cart");
        let item = request
            .header("cookie")
            .split("; ")
            .find_map(|cookie| cookie.strip_prefix("cart="));
        match (request.method.as_str(), request.path()) {
            ("POST", "/cart/add") if is_shop => {
                match request
                    .body
                    .split('&')
                    .find_map(|field| field.strip_prefix("id="))
                {
                    Some(id) => Reply::redirect(303, "/cart")
                        .header("set-cookie", &format!("cart={id}; Path=/")),
                    None => Reply::html(400, "<h1>No such tea</h1>"),
                }
            }
            ("POST", "/cart") if is_shop => Reply::redirect(303, "/checkout"),
            ("GET", "/checkout") if is_shop && item.is_none() => Reply::redirect(302, "/cart"),
            ("POST", "/mcp") if is_shop => mcp(&request.body),
            ("GET", "/mcp") if is_shop => Reply::new(405, "text/plain", "Use POST."),
            ("GET", "/") if request.header("accept").starts_with("text/markdown") => self
                .file("/index.md", request, item)
                .header("vary", "Accept"),
            ("GET", path) => self.file(path, request, item),
            _ => Reply::html(405, "<h1>Not allowed</h1>"),
        }
    }

    fn file(&self, path: &str, request: &Request, item: Option<&str>) -> Reply {
        let Some(template) = self.files.get(path) else {
            return if path.starts_with("/api/") {
                Reply::new(404, "application/json", r#"{"title":"Not Found"}"#)
            } else {
                Reply::html(404, "<h1>Not found</h1>")
            };
        };
        let cart = item.map_or("<p>Your cart is empty.</p>".to_owned(), |id| {
            format!("<p>1 × <a href=\"/products/{id}\">{id}</a></p>")
        });
        let origin = self
            .origin
            .clone()
            .unwrap_or_else(|| format!("http://{}", request.header("host")));
        let body = template
            .replace("{{origin}}", &origin)
            .replace("{{cart}}", &cart)
            .replace(
                "{{nonce}}",
                &format!("{:016x}", RandomState::new().hash_one(0)),
            );
        let reply = match (path.rsplit('.').next(), body.bytes().next()) {
            (Some("md"), _) => Reply::new(200, "text/markdown; charset=utf-8", body),
            (Some("xml"), _) => Reply::new(200, "application/xml", body),
            (_, Some(b'{' | b'[')) => Reply::new(200, "application/json", body)
                .header("cache-control", "public, max-age=3600"),
            (Some("txt" | "tsv"), _) => Reply::new(200, "text/plain; charset=utf-8", body),
            _ => Reply::html(200, body).header("content-encoding", "gzip"),
        };
        let home = [
            ("link", "</llms.txt>; rel=describedby"),
            ("strict-transport-security", "max-age=31536000"),
            ("x-content-type-options", "nosniff"),
            ("ratelimit", "\"site\";r=99;t=60"),
        ];
        home.iter()
            .filter(|_| path == "/")
            .fold(reply, |reply, (name, value)| reply.header(name, value))
    }
}

/// A server of both eras, with one tool.
fn mcp(body: &str) -> Reply {
    let message: Value = serde_json::from_str(body).unwrap_or_default();
    let mut result = match message["method"].as_str() {
        Some("server/discover") => {
            json!({"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}})
        }
        Some("initialize") => {
            json!({"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "leafwright", "version": "1.0.0"}})
        }
        Some("tools/list") => {
            json!({"tools": [{"name": "list_teas", "inputSchema": {"type": "object"}}]})
        }
        _ => return Reply::new(202, "", ""),
    };
    if !message["params"]["_meta"].is_null() {
        (result["resultType"], result["ttlMs"], result["cacheScope"]) =
            (json!("complete"), json!(0), json!("public"));
    }
    Reply::new(
        200,
        "application/json",
        json!({"jsonrpc": "2.0", "id": message["id"], "result": result}).to_string(),
    )
}
