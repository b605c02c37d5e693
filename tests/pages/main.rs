//! The whole site: which pages are recorded, how they are judged, and what a diff says of them.
#![cfg(feature = "record")]

#[path = "../../samples/support/mod.rs"]
mod support;

mod advice;
mod checks;
mod crawl;
#[cfg(feature = "cli")]
mod defaults;
mod events;
mod losses;
mod moves;

use std::collections::BTreeMap;

use sitetape::{Cassette, PageLimit, Recorder};
use support::pages::{PUBLIC, page, prose};
use support::{Reply, Server};

const TOPICS: [&str; 6] = [
    "oolong",
    "sencha",
    "matcha",
    "assam",
    "darjeeling",
    "rooibos",
];

/// A site as its files, by path.
#[derive(Clone)]
struct Site(BTreeMap<String, Reply>);

impl Site {
    /// Home, two pages at the top level, six docs pages, six posts, and a sitemap of them all.
    fn new() -> Self {
        let inner = TOPICS.iter().flat_map(|topic| {
            ["docs", "blog"].map(|folder| (format!("/{folder}/{topic}"), *topic))
        });
        let top = ["/", "/story", "/docs/"].map(|path| (path.to_owned(), "tea"));
        let pages = inner.chain(top).map(|(path, topic)| {
            (
                path.clone(),
                page(&path, &format!("<p>{}</p>", prose(topic))),
            )
        });
        Self(pages.collect()).with_sitemap()
    }

    /// Lists the pages as they are now.
    fn with_sitemap(self) -> Self {
        let pages = self
            .0
            .iter()
            .filter(|(path, reply)| reply.status == 200 && !path.contains('.'));
        let urls: String = pages
            .map(|(path, _)| format!("<url><loc>{PUBLIC}{path}</loc></url>\n"))
            .collect();
        self.with(
            "/sitemap.xml",
            Reply::new(200, "application/xml", format!("<urlset>\n{urls}</urlset>")),
        )
    }

    fn with(mut self, path: &str, reply: Reply) -> Self {
        self.0.insert(path.to_owned(), reply);
        self
    }

    fn with_text(self, path: &str, text: &str) -> Self {
        self.with(path, Reply::new(200, "text/plain", text))
    }

    fn without(mut self, prefix: &str) -> Self {
        self.0.retain(|path, _| !path.starts_with(prefix));
        self
    }

    /// Edits every file under a prefix.
    fn replace(mut self, prefix: &str, old: &str, new: &str) -> Self {
        for (_, reply) in self
            .0
            .iter_mut()
            .filter(|(path, _)| path.starts_with(prefix))
        {
            reply.body = String::from_utf8_lossy(&reply.body)
                .replace(old, new)
                .into_bytes();
        }
        self
    }

    fn answer(&self, path: &str) -> Reply {
        self.0
            .get(path)
            .cloned()
            .unwrap_or_else(|| Reply::html(404, "<h1>Not found</h1>"))
    }

    fn serve(self) -> Server {
        Server::start(move |request| self.answer(request.path()))
    }

    fn record(self) -> Cassette {
        recorder(&self.serve())
            .pages(PageLimit::All)
            .record()
            .unwrap()
    }

    fn record_like(self, baseline: &Cassette) -> Cassette {
        recorder(&self.serve()).like(baseline).record().unwrap()
    }
}

fn recorder(server: &Server) -> Recorder {
    Recorder::new(server.url()).public_url(PUBLIC)
}

/// The paths of the recorded pages.
fn paths(cassette: &Cassette) -> Vec<String> {
    let pages = cassette.score().unwrap().site.pages;
    pages
        .iter()
        .map(|page| format!("/{}", page.url.splitn(4, '/').nth(3).unwrap()))
        .collect()
}
