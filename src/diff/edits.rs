//! What a diff should say of an edited cassette.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use futures_util::future::LocalBoxFuture;
use url::Url;

use super::pair::Pair;
use crate::cassette::{Cassette, DnsAnswer, DnsQuestion, Exchange, Key};
use crate::formats::prose::list;
use crate::probe;
use crate::score::Judged;
use crate::transport::{Request, Transport, run_offline};

/// Warns of URLs that a cassette's edits lead to and nobody recorded, and of new ones that no check reads.
pub(super) fn warnings(judged: Pair<&Judged>) -> Vec<String> {
    let (original, edited) = (&judged.old.cassette, &judged.new.cassette);
    if edited.meta.edits == original.meta.edits {
        return Vec::new();
    }
    let Pair {
        old: before,
        new: after,
    } = judged.map(
        |Judged {
             cassette, parsed, ..
         }| {
            let watcher = Watcher {
                cassette,
                asked: RefCell::default(),
            };
            run_offline(probe::run(&watcher, &cassette.meta, parsed));
            watcher.asked.take()
        },
    );
    let missed: BTreeSet<&str> = after
        .difference(&before)
        .filter(|key| edited.answer(key).is_none())
        .map(|key| key.url.as_str())
        .collect();
    let is_unread = |url: &&Url| {
        !after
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
            "The edits lead to URLs that were not recorded, so what depends on them is inconclusive",
            "Put them too, or record again",
        ),
        (
            unread,
            "No check asks for these",
            "Check the path, or link to it",
        ),
    ];
    let warn = |(urls, problem, next): (BTreeSet<&str>, _, _)| {
        (!urls.is_empty()).then(|| format!("{problem}: {}. {next}.", list(&Vec::from_iter(urls))))
    };
    warnings.into_iter().filter_map(warn).collect()
}

/// Replays a cassette, and notes what is asked of it.
struct Watcher<'a> {
    cassette: &'a Cassette,
    asked: RefCell<BTreeSet<Key>>,
}

impl Transport for Watcher<'_> {
    fn send<'a>(&'a self, request: &'a Request) -> LocalBoxFuture<'a, Option<Arc<Exchange>>> {
        self.asked.borrow_mut().insert(request.key.clone());
        self.cassette.send(request)
    }

    fn lookup<'a>(&'a self, question: &'a DnsQuestion) -> LocalBoxFuture<'a, Option<DnsAnswer>> {
        self.cassette.lookup(question)
    }
}
