//! What a diff should say of an edited cassette.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures_util::future::LocalBoxFuture;
use url::Url;

use super::pair::Pair;
use crate::cassette::{Agent, Cassette, DnsAnswer, DnsQuestion, Exchange, Key};
use crate::formats::prose::list;
use crate::probe;
use crate::score::Judged;
use crate::site::PageId;
use crate::transport::{Request, Transport, run_offline};

/// Warns of URLs that a cassette's edits lead to and nobody recorded, of posts whose answers nobody can know,
/// and of new URLs that no check reads.
pub(super) fn warnings(judged: Pair<&Judged>) -> Vec<String> {
    let original = &judged.old.cassette;
    let edited = &judged.new.cassette;
    if edited.meta.edits == original.meta.edits {
        return Vec::new();
    }
    let Pair {
        old: before,
        new: after,
    } = judged.map(|side| &side.asked);
    let missed: BTreeSet<&str> = after
        .difference(before)
        .filter(|key| edited.answer(key).is_none())
        .map(|key| key.url.as_str())
        .collect();
    let is_page = |url: &Url| judged.new.pages().page(&PageId::of(url)).is_some();
    let unknowable = unknowable_posts(judged);
    let is_unread = |url: &&Url| {
        !is_page(url)
            && !after
                .iter()
                .chain(original.exchanges.keys())
                .any(|key| key.url == **url)
    };
    let unread: BTreeSet<&str> = edited
        .exchanges
        .keys()
        .map(|key| &key.url)
        .filter(is_unread)
        .map(Url::as_str)
        .collect();
    let warnings = [
        (
            missed,
            "The edits lead to URLs that were not recorded, so what depends on them is inconclusive, or stays as it was",
            "Put them too, or record again",
        ),
        (
            unknowable.iter().map(Url::as_str).collect(),
            "The edits change what is posted to these, or what stands there, and only the server knows its answer",
            "The recorded answers are kept, so record again to be sure",
        ),
        (
            unread,
            "No check asks for these",
            "Check the path, or link to it",
        ),
    ];
    let warn = |(urls, problem, next): (BTreeSet<&str>, _, _)| {
        (!urls.is_empty()).then(|| format!("{problem}: {}. {next}.", list(urls)))
    };
    warnings.into_iter().filter_map(warn).collect()
}

/// Where a post keeps its recorded answer, though the edits changed its fields or put a file in its place.
fn unknowable_posts(judged: Pair<&Judged>) -> BTreeSet<Url> {
    let cassettes = judged.map(|side| &side.cassette);
    let posts = judged.map(|side| {
        let watcher = PostWatcher {
            cassette: &side.cassette,
            bodies: RefCell::default(),
        };
        run_offline(probe::run(&watcher, &side.cassette.meta, &side.parsed));
        watcher.bodies.take()
    });
    let response = |key: &Key| cassettes.map(|cassette| cassette.answer(key)?.response());
    let is_put = |url: &Url| {
        let files = response(&Key::get(Agent::Scanner, url.clone()))
            .map(|own| own.filter(|own| own.status == 200).map(|own| &own.body));
        files.new.is_some() && files.differs()
    };
    let keeps_its_answer =
        |key: &Key| !response(key).map(|own| own.map(|own| own.status)).differs();
    (posts.new.iter())
        .filter(|(key, body)| {
            posts
                .old
                .get(key)
                .is_some_and(|old| old != *body || is_put(&key.url))
        })
        .filter(|(key, _)| keeps_its_answer(key))
        .map(|(key, _)| key.url.clone())
        .collect()
}

/// Replays a cassette, and notes what is posted to it.
struct PostWatcher<'a> {
    cassette: &'a Cassette,
    bodies: RefCell<BTreeMap<Key, String>>,
}

impl Transport for PostWatcher<'_> {
    fn send<'a>(&'a self, request: &'a Request) -> LocalBoxFuture<'a, Option<Arc<Exchange>>> {
        let post = request.body.clone().map(|body| (request.key.clone(), body));
        self.bodies.borrow_mut().extend(post);
        self.cassette.send(request)
    }

    fn lookup<'a>(&'a self, question: &'a DnsQuestion) -> LocalBoxFuture<'a, Option<DnsAnswer>> {
        self.cassette.lookup(question)
    }
}
