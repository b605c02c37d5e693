//! The requests that a cassette had no answer for.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use url::Url;

use crate::cassette::{Cassette, Key};
use crate::formats::shorten;
use crate::site::path_of;
use crate::transport::matcher::{first_key_at, was_asked};

/// Marks a miss, whatever its status.
pub(super) const MISS_HEADER: &str = "x-sitetape-miss";
/// Further different requests are only counted, so that a crawler in an endless space can't fill the memory.
const MAX_LISTED: usize = 1000;
const MAX_SHOWN: usize = 20;
/// How many exchanges on each side of a missed URL, in the cassette's order, are searched for the nearest.
const NEIGHBOURS: usize = 64;

/// A request that the cassette had no answer for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Miss {
    /// Its path on the mock, with the query. A value there that looks like a secret is redacted.
    pub path: String,
    /// Its HTTP method.
    pub method: String,
    /// Who asked and how, in the words of `sitetape inspect`: `browser`, or `crawler:GPTBot, markdown`.
    pub client: String,
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} ({})", self.method, self.path, self.client)
    }
}

/// All the misses of a mock. Printing it gives a summary, with the most frequent first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Misses {
    counts: BTreeMap<Miss, usize>,
    total: usize,
}

impl Misses {
    pub(super) fn add(&mut self, miss: Miss) {
        self.total += 1;
        if self.counts.len() < MAX_LISTED || self.counts.contains_key(&miss) {
            *self.counts.entry(miss).or_default() += 1;
        }
    }

    /// Whether every request had an answer.
    pub fn is_empty(&self) -> bool {
        self.total == 0
    }

    /// How many requests had none.
    pub fn total(&self) -> usize {
        self.total
    }

    /// The first 1,000 different requests, by path, each with how often it came.
    pub fn iter(&self) -> impl Iterator<Item = (&Miss, usize)> {
        self.counts.iter().map(|(miss, count)| (miss, *count))
    }
}

impl fmt::Display for Misses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.total {
            0 => f.write_str("No misses.")?,
            1 => f.write_str("1 miss:")?,
            total => write!(f, "{total} misses:")?,
        }
        let mut shown = Vec::from_iter(self.iter());
        shown.sort_by_key(|(_, count)| Reverse(*count));
        shown.truncate(MAX_SHOWN);
        for (miss, count) in &shown {
            write!(f, "\n{count:>6} × {miss}")?;
        }
        match self.total - shown.iter().map(|(_, count)| count).sum::<usize>() {
            0 => Ok(()),
            rest => write!(f, "\n   and {rest} more"),
        }
    }
}

/// The recorded request that is most like a missed one.
pub(super) fn nearest<'a>(cassette: &'a Cassette, url: &Url, method: &str) -> Option<&'a Key> {
    let start = first_key_at(url);
    let before = cassette.exchanges.range(..&start).rev().take(NEIGHBOURS);
    let after = cassette.exchanges.range(&start..).take(NEIGHBOURS);
    let mut keys = Vec::from_iter(
        after
            .chain(before)
            .filter(|exchange| was_asked(exchange))
            .map(|exchange| &exchange.key),
    );
    keys.dedup_by_key(|key| (&key.url, &key.method));
    let path = |url| shorten(path_of(url), 100);
    let wanted = path(url);
    keys.into_iter().min_by_key(|key| {
        let edits = strsim::levenshtein(&path(&key.url), &wanted);
        (edits, key.method != method, *key)
    })
}
